"""The simulator as an Android phone: adb, the shell, APKs, XML dumps, and the emulator console."""
