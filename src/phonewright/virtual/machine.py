"""Finding, waiting for and stopping the emulator process of a virtual phone."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import psutil

from phonewright.advice import Advice
from phonewright.devices.android.adb.console import Console, console_of
from phonewright.devices.android.backend import adb_server
from phonewright.devices.sdk.emulator import SAVE_SECONDS, EmulatorProcess, running_emulators
from phonewright.devices.sdk.parse import last_words
from phonewright.devices.sdk.programs import Ran, Watch
from phonewright.errors import DeviceUnavailable, PhonewrightError, SdkError, UsageError, WaitTimedOut
from phonewright.gate import Home
from phonewright.virtual.registry import Record, Registry, serial_on

State = Literal["ready", "starting", "stopped", "unfinished"]

_POLL_SECONDS = 0.05
_SLOWEST_POLL_SECONDS = 1
_PROBE_SECONDS = 5
_END_SECONDS = 10


@dataclass(frozen=True)
class VirtualPhone:
    """A virtual phone's name, state and image, as callers see them."""

    name: str
    state: State
    #: What `connect` and `--device` take. None unless it runs.
    serial: str | None
    android: str
    image: str


class Machine:
    """Controls one phone's emulator, which it knows by the AVD's name on the command line and on the console."""

    def __init__(self, home: Home, record: Record, emulators: Sequence[EmulatorProcess] | None = None) -> None:
        self.record = record
        self.name = record.name
        self.avd = Registry(home.store).avd(record)
        self._settings = home.settings
        self._server = adb_server(home.settings)
        emulators = running_emulators() if emulators is None else emulators
        self._processes = [each for each in emulators if each.avd == self.avd.name]

    @property
    def is_running(self) -> bool:
        return any(each.is_alive for each in self._processes)

    @property
    def serial(self) -> str | None:
        return next((serial_on(each.port) for each in self._processes if each.port and each.is_alive), None)

    def console(self) -> Console | None:
        """None until it answers, and if it is another emulator that answers on that port."""
        with suppress(PhonewrightError):
            if serial := self.serial:
                console = console_of(self._server, serial)
                if console.run("avd name", _PROBE_SECONDS) == self.avd.name:
                    return console
        return None

    def is_ready(self) -> bool:
        with suppress(PhonewrightError):
            if console := self.console():
                answer = self._server.shell(console.serial, "getprop sys.boot_completed", _PROBE_SECONDS)
                return answer.text.strip() == "1"
        return False

    def describe(self) -> VirtualPhone:
        state: State = "stopped" if self.record.is_made or self.record.port else "unfinished"
        if self.is_running:
            state = "ready" if self.is_ready() else "starting"
        return VirtualPhone(self.name, state, self.serial, self.record.image.android, self.record.image.package)

    def await_boot(self, watch: Watch, until: Callable[[], object] | None = None) -> None:
        """Whatever ends the wait, the emulator is left as it is."""
        limit = self._settings.boot_timeout
        if not _wait(lambda: not self.is_running or (until or self.is_ready)(), limit, watch):
            raise WaitTimedOut(
                f"{self.name} has not started within {limit:g} s, and is still trying. {self._why_not_ready()}".strip(),
                Advice.WAIT_FOR_BOOT(name=self.name),
            )
        if not self.is_running:
            log = self.avd.log.read_text(encoding="utf-8", errors="replace") if self.avd.log.exists() else ""
            said = f"{self.name} stopped while it was starting."
            raise Ran("The emulator", 0, last_words(log)).failure(said, f"Its log is {self.avd.log}.")

    def stop(self, *, saving: bool = True) -> bool:
        """False if it had to be forced, which may lose what Android had not yet written."""
        if console := self.console():
            with suppress(PhonewrightError):
                if saving:
                    self._server.shell(console.serial, "sync", _PROBE_SECONDS)
            # It may close the link instead of answering.
            with suppress(PhonewrightError):
                console.run("kill")
            if _wait(lambda: not self.is_running, SAVE_SECONDS + _END_SECONDS if saving else _END_SECONDS, Watch()):
                return True
        for end in (psutil.Process.terminate, psutil.Process.kill):
            # The launcher may have started QEMU since we looked.
            self._processes += [each for each in running_emulators() if each.avd == self.avd.name]
            for each in self._processes:
                with suppress(psutil.Error):
                    end(each.process)
            if _wait(lambda: not self.is_running, _END_SECONDS, Watch()):
                return False
        raise SdkError(f"The emulator of {self.name} does not stop.", f"End process {self._processes[0].process.pid}.")

    def _why_not_ready(self) -> str:
        if not (serial := self.serial):
            return "It was started by hand, without -port."
        try:
            if console_of(self._server, serial).run("avd name", _PROBE_SECONDS) != self.avd.name:
                return f"Another emulator has taken {serial}."
            self._server.shell(serial, "true", _PROBE_SECONDS)
        except PhonewrightError as error:
            return error.message
        return ""


def machines(home: Home) -> list[Machine]:
    records = Registry(home.store).all()
    emulators = running_emulators() if records else []
    return [Machine(home, record, emulators) for record in records]


def machine_named(home: Home, given: str | None) -> Machine:
    """By its name, or by its serial while it runs. With neither, the only one: never one picked from several."""
    ours = machines(home)
    wanted = given and given.strip().lower()
    meant = [each for each in ours if wanted in (None, each.name) or (wanted == each.serial and each.console())]
    listed = ", ".join(each.name for each in ours)
    if len(meant) > 1:
        raise UsageError(f"There are several virtual phones: {listed}.", "Give the name of one.")
    if not meant:
        said = "There is no virtual phone."
        if given is not None:
            said = f"{given[:60]!r} is not a virtual phone that Phonewright made, and it touches no other."
        raise DeviceUnavailable(said, f"It has made: {listed}." if ours else Advice.MAKE_EMULATOR())
    return meant[0]


def _wait(condition: Callable[[], object], seconds: float, watch: Watch) -> bool:
    started = time.monotonic()
    while not condition():
        watch.pulse()
        if (waited := time.monotonic() - started) >= seconds:
            return False
        time.sleep(min(_SLOWEST_POLL_SECONDS, _POLL_SECONDS + waited / 10))
    return True
