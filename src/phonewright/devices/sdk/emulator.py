"""The emulator program, and its processes."""

import platform
import subprocess
import threading
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import psutil

from phonewright.devices.sdk.advice import acceleration_remedy
from phonewright.devices.sdk.avd import OwnAvd
from phonewright.devices.sdk.locate import Sdk
from phonewright.devices.sdk.parse import parse_acceleration
from phonewright.devices.sdk.programs import Watch, cannot_run, run
from phonewright.errors import SdkError

#: How long it may take to save its state when it is told to stop.
SAVE_SECONDS = 60
_HEADLESS = ("-no-window", "-no-audio", "-no-boot-anim", "-gpu", "swiftshader_indirect")
_CREATE_NO_WINDOW = 0x08000000
_CREATE_NEW_PROCESS_GROUP = 0x200


@dataclass(frozen=True)
class EmulatorProcess:
    """A running emulator, found by its command line, since a stored process id could have been reused."""

    process: psutil.Process
    avd: str
    port: int | None

    @property
    def is_alive(self) -> bool:
        with suppress(psutil.NoSuchProcess):
            return self.process.is_running() and self.process.status() != psutil.STATUS_ZOMBIE
        return False


def running_emulators() -> list[EmulatorProcess]:
    """This user's emulators. On Windows each has two processes: the launcher, and QEMU."""
    found = []
    user = psutil.Process().username()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            words = process.cmdline()
            options = dict(pairwise(words))
            if "-avd" in options and process.username() == user:
                port = options.get("-port", "")
                found.append(EmulatorProcess(process, options["-avd"], int(port) if port.isdecimal() else None))
    return found


def check_acceleration(sdk: Sdk, watch: Watch) -> str:
    """Return the emulator's words for its hardware acceleration. Raises without any: it would be too slow."""
    ran = run([sdk.emulator, "-accel-check"], sdk.environment(), watch)
    if "accel:" not in ran.output:
        raise ran.failure("The emulator does not run on this computer.", "Install what it lacks, or update it.")
    usable, said = parse_acceleration(ran.output)
    if not usable:
        raise SdkError(
            "This computer gives the emulator no hardware acceleration.",
            f"The emulator said: {said}\n{acceleration_remedy()}",
        )
    return said


def launch(
    sdk: Sdk, avd: OwnAvd, port: int, adb_port: int, watch: Watch, *, window: bool, cold: bool
) -> EmulatorProcess:
    """Start an emulator that outlives this process, and that Ctrl+C does not reach."""
    command = [str(sdk.emulator), "-avd", avd.name, "-port", str(port), *(() if window else _HEADLESS)]
    if cold:
        command.append("-no-snapshot-load")
    # An older one does not start if it is given an option that it does not know.
    if "-no-metrics" in run([sdk.emulator, "-help"], sdk.environment(), watch).output:
        command.append("-no-metrics")
    environment = avd.environment(
        sdk, ANDROID_ADB_SERVER_PORT=str(adb_port), ANDROID_EMULATOR_WAIT_TIME_BEFORE_KILL=str(SAVE_SECONDS)
    )
    # Some versions do not take a folder for an SDK unless it has this in it.
    with suppress(OSError):
        (sdk.root / "platforms").mkdir(exist_ok=True)
    avd.prepare_boot()
    with avd.log.open("wb") as log:
        try:
            child = subprocess.Popen(
                command,
                cwd=avd.folder.parent,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                creationflags=_CREATE_NO_WINDOW | _CREATE_NEW_PROCESS_GROUP if platform.system() == "Windows" else 0,
            )
        except OSError as error:
            raise cannot_run(sdk.emulator, error) from None
    launched = EmulatorProcess(psutil.Process(child.pid), avd.name, port)
    # A server that runs for months must not collect zombies.
    threading.Thread(target=child.wait, daemon=True).start()
    return launched
