"""What to do on this system about a missing SDK, Java or hypervisor."""

import platform

_DOWNLOADS = "https://developer.android.com/studio#command-line-tools-only"
_STUDIO = "With Android Studio, tick SDK Manager > SDK Tools > Android SDK Command-line Tools instead of step 2."
_JAVA = {
    "Linux": "sudo apt install default-jre-headless, or your distribution's equivalent",
    "Darwin": "brew install --cask temurin",
    "Windows": "winget install EclipseAdoptium.Temurin.21.JRE",
}
_TOOLS = {
    "Linux": (
        f"Download the command-line tools for Linux from {_DOWNLOADS}, then:",
        "   mkdir -p ~/Android/Sdk/cmdline-tools",
        "   unzip commandlinetools-linux-*.zip && mv cmdline-tools ~/Android/Sdk/cmdline-tools/latest",
    ),
    "Darwin": ("Install the command-line tools: brew install --cask android-commandlinetools",),
    "Windows": (
        f"Download the command-line tools for Windows from {_DOWNLOADS}, then in PowerShell:",
        r"   Expand-Archive commandlinetools-win-*.zip $env:LOCALAPPDATA\Android\Sdk\cmdline-tools",
        r"   Rename-Item $env:LOCALAPPDATA\Android\Sdk\cmdline-tools\cmdline-tools latest",
    ),
}
_ACCELERATION = {
    "Linux": "Switch on KVM: run `sudo usermod -aG kvm $USER` and sign in again. If there is no /dev/kvm, enable "
    "virtualisation in the firmware or, on a VM, nested virtualisation.",
    "Darwin": "Use macOS itself, and not a VM of it: the emulator needs Apple's Hypervisor framework.",
    "Windows": "Switch on Windows Hypervisor Platform in Windows Features, and restart. Virtualisation must be enabled "
    "in the firmware.",
}


def recipe() -> str:
    first, *commands = _TOOLS[_system()]
    return "\n".join(
        [
            f"1. {java_remedy()}",
            f"2. {first}",
            *commands,
            f"3. {acceleration_remedy()}" if _system() != "Darwin" else "3. Open a new terminal.",
            "4. Run `phonewright up`, which installs the rest.",
            f"{_STUDIO} For an SDK in another place, set ANDROID_HOME.",
        ]
    )


def java_remedy() -> str:
    return f"Install Java 17 or later ({_JAVA[_system()]})."


def acceleration_remedy() -> str:
    return _ACCELERATION[_system()]


def _system() -> str:
    return platform.system() if platform.system() in _TOOLS else "Linux"
