"""The emulator toolbox: actions on an emulator's apps, files, log, video, and conditions such as its battery."""
