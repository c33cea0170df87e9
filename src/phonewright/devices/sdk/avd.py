"""An Android Virtual Device, alone in a folder of its own, where neither Android Studio nor its user will meet it."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from phonewright.devices.sdk.images import Image
from phonewright.devices.sdk.locate import Sdk
from phonewright.devices.sdk.parse import parse_avds
from phonewright.devices.sdk.programs import Watch, run
from phonewright.errors import SdkError

_HARDWARE = "pixel_6"


@dataclass(frozen=True)
class OwnAvd:
    """The files of one virtual device that Phonewright made."""

    name: str
    folder: Path

    @property
    def content(self) -> Path:
        return self.folder / f"{self.name}.avd"

    @property
    def log(self) -> Path:
        return self.folder / "emulator.log"

    def environment(self, sdk: Sdk, **more: str) -> dict[str, str]:
        return sdk.environment(ANDROID_AVD_HOME=str(self.folder), **more)

    def create(self, sdk: Sdk, image: Image, watch: Watch) -> None:
        """Make the device, replacing whatever an earlier try left."""
        avdmanager = sdk.script("avdmanager")
        environment = self.environment(sdk)
        self.erase()
        # The SDK ignores an ANDROID_AVD_HOME that does not exist.
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Without -d, it would ask a question.
        command = [str(avdmanager), "create", "avd", "-n", self.name, "-k", image.package, "-d", _HARDWARE]
        ran = run(command, environment, watch)
        if ran.status or not (self.content / "config.ini").is_file():
            raise ran.failure("The virtual phone could not be made.", "Update the SDK's command-line tools.")
        if "playstore" in image.tag:
            _set_ini_value(self.content / "config.ini", "PlayStore.enabled", "true")
        ran = run([avdmanager, "list", "avd"], environment, watch)
        listed = next((avd for avd in parse_avds(ran.output) if avd.name == self.name), None)
        if listed is None or listed.error:
            raise SdkError(
                "The SDK cannot load the virtual phone that it has just made.",
                f"avdmanager said: {listed.error if listed else 'nothing of it'}\nUpdate the SDK's command-line tools.",
            )

    def prepare_boot(self) -> None:
        """Mend its path and clear stale locks. Call this only while no emulator has it."""
        # In a home folder that was copied, this would still lead to the original's disks.
        _set_ini_value(self.folder / f"{self.name}.ini", "path", str(self.content))
        # An emulator that was killed leaves these, and the next takes them for a running twin's.
        for lock in self.content.glob("*.lock"):
            if lock.is_dir():
                shutil.rmtree(lock)
            else:
                lock.unlink()

    def erase(self) -> None:
        # Not by `avdmanager delete`, which needs Java, and deletes whichever folder a text file names.
        if self.content.exists():
            shutil.rmtree(self.content)
        # On Windows, a helper that outlives the emulator may still have the log open.
        shutil.rmtree(self.folder, ignore_errors=True)


def _set_ini_value(ini: Path, key: str, value: str) -> None:
    lines = ini.read_text(encoding="utf-8", errors="replace").splitlines()
    wanted = [*(line for line in lines if not re.match(rf"{re.escape(key)}\s*=", line)), f"{key}={value}"]
    if sorted(wanted) != sorted(lines):
        draft = ini.with_suffix(".tmp")
        draft.write_text("\n".join([*wanted, ""]), encoding="utf-8")
        draft.replace(ini)
