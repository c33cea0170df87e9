"""The simulator as an Android phone: adb, the shell, APKs, XML dumps, the emulator console and uiautomator2."""
