"""Where the SDK is, and which of its parts are there."""

import os
import platform
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from phonewright.config import Settings
from phonewright.devices.sdk.advice import recipe
from phonewright.errors import SdkError

_HOMEBREW = ("/opt/homebrew/share/android-commandlinetools", "/usr/local/share/android-commandlinetools")


@dataclass(frozen=True)
class Sdk:
    """An Android SDK's folder, and the programs and packages in it."""

    root: Path

    @property
    def emulator(self) -> Path:
        # Not the one in `tools`, which is too old to boot today's images.
        return self.root / "emulator" / _file_name("emulator", ".exe")

    @property
    def tools(self) -> Path | None:
        """The newest command-line tools. Android Studio installs none unless it is asked to."""
        scripts = self.root.glob(f"cmdline-tools/*/bin/{_file_name('avdmanager', '.bat')}")
        return max((each.parent.parent for each in scripts), key=_newness, default=None)

    @property
    def asks_about_licences(self) -> bool:
        # From version 23, sdkmanager is a front for the Android CLI, which accepts every licence unasked.
        return self.tools is not None and (self.tools / "lib" / "sdkmanager-classpath.jar").is_file()

    def script(self, name: str) -> Path:
        if self.tools is None:
            raise SdkError("The Android SDK has no command-line tools.", f"It is in {self.root}.\n{recipe()}")
        return self.tools / "bin" / _file_name(name, ".bat")

    @property
    def android_cli(self) -> Path:
        return self.script("sdkmanager").with_name(_file_name("android", ".exe"))

    def has(self, package: str) -> bool:
        """Whether a package is installed. A download that was cut short leaves only its folder."""
        folder = self.root.joinpath(*package.split(";"))
        return (folder / "package.xml").is_file() or (folder / "source.properties").is_file()

    def environment(self, **more: str) -> dict[str, str]:
        """The environment for the SDK's programs, without our tokens and keys."""
        theirs = {name: value for name, value in os.environ.items() if not name.startswith("PHONEWRIGHT_")}
        return theirs | {"ANDROID_HOME": str(self.root), "ANDROID_SDK_ROOT": str(self.root)} | more


def find_sdk(settings: Settings) -> Sdk:
    """Find the first SDK that has the command-line tools or, failing that, the first with an emulator."""
    places = [Sdk(root) for root in ([settings.sdk] if settings.sdk else _places())]
    usable = [sdk for sdk in places if sdk.tools] or [sdk for sdk in places if sdk.has("emulator")]
    if not usable:
        named = f"PHONEWRIGHT_SDK names {settings.sdk}, which holds none. Correct it, or unset it and:\n"
        raise SdkError("No Android SDK was found.", named + recipe() if settings.sdk else recipe())
    return usable[0]


def _places() -> Iterator[Path]:
    for variable in ("ANDROID_HOME", "ANDROID_SDK_ROOT"):
        # `set ANDROID_HOME="C:\Sdk"` keeps its quotes.
        if named := os.environ.get(variable, "").strip().strip('"'):
            yield Path(os.path.expanduser(named)).absolute()  # noqa: PTH111  (Path's raises for an unknown user)
    match platform.system():
        case "Windows":
            yield Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local") / "Android" / "Sdk"
        case "Darwin":
            yield from (Path.home() / "Library" / "Android" / "sdk", *map(Path, _HOMEBREW))
        case _:
            yield Path.home() / "Android" / "Sdk"
    if on_path := shutil.which("avdmanager"):
        yield from Path(on_path).resolve().parents[3:4]


def _file_name(program: str, windows_suffix: str) -> str:
    return program + windows_suffix if platform.system() == "Windows" else program


def _newness(tools: Path) -> tuple[bool, list[int]]:
    return tools.name == "latest", [int(number) for number in re.findall(r"\d+", tools.name)]
