"""A client of adb's protocol: the server, a phone's shell and files, Wi-Fi, and an emulator's console."""
