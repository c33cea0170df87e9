"""The emulator toolbox: apps, files, logs, video and conditions such as the battery, for an app's developer."""
