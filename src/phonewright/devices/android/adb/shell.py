"""One phone's shell. Every word from outside reaches it through `line`, the only place that quotes."""

import secrets
import shlex
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from phonewright.devices.android.adb.client import AdbServer, Output
from phonewright.devices.connection import Connection
from phonewright.errors import DeviceError, DeviceTimeout

_EXIT = 3
_PIECE = 2**16


def line(*words: object) -> str:
    return shlex.join(str(word) for word in words)


@dataclass(frozen=True)
class Shell:
    """Runs commands on one phone through the adb server."""

    server: AdbServer
    serial: str

    def run(self, *words: object) -> Output:
        return self.script(line(*words))

    def script(self, script: str, extra_seconds: float = 0) -> Output:
        """Run our own shell text, built from constants and `line`."""
        return self.server.shell(self.serial, script, self.server.timeout + extra_seconds)

    def exec_out(self, *words: object) -> bytes:
        return self.server.raw(self.serial, f"exec:{line(*words)}")


class TooLong(DeviceError):
    """A command printed more than its caller allowed."""


@dataclass(frozen=True)
class TimedShell(Shell):
    """A shell whose commands all share one deadline."""

    seconds: float
    #: How a caller gets more time.
    remedy: str = "Check the link."
    started: float = field(default_factory=time.monotonic)

    @property
    def left(self) -> float:
        self.check_time()
        return max(self.started + self.seconds - time.monotonic(), 0.001)

    def check_time(self) -> None:
        if time.monotonic() >= self.started + self.seconds:
            raise self._timed_out()

    def script(self, script: str, extra_seconds: float = 0) -> Output:
        try:
            return self.server.shell(self.serial, script, self.left)
        except DeviceTimeout:
            raise self._timed_out() from None

    @contextmanager
    def service(self, name: str) -> Iterator[Connection]:
        try:
            with self.server.service(self.serial, name, self.left) as connection:
                yield connection
        except DeviceTimeout:
            raise self._timed_out() from None

    def lines(self, script: str, most_bytes: int) -> Iterator[str]:
        """Yield output lines as they come, each cut at 64 KiB. Raises `TooLong` beyond `most_bytes`."""
        rest = b""
        received = 0
        with self.service(f"shell,v2,raw:{script}") as connection:
            while (packet := struct.unpack("<BI", connection.read(5)))[0] != _EXIT:
                if (received := received + packet[1]) > most_bytes:
                    raise TooLong(f"The phone's answer is longer than {most_bytes >> 20} MiB.")
                for at in range(0, packet[1], _PIECE):
                    *whole, rest = (rest[:_PIECE] + connection.read(min(_PIECE, packet[1] - at))).split(b"\n")
                    yield from (each[:_PIECE].decode(errors="replace") for each in whole)
        if rest:
            yield rest.decode(errors="replace")

    def _timed_out(self) -> DeviceTimeout:
        return DeviceTimeout(f"{self.serial} timed out: it had not finished after {self.seconds:g} s.", self.remedy)


def run_each(shell: Shell, *scripts: str) -> list[str]:
    """Run our own scripts in one round trip, and return what each printed. No app can guess the divider."""
    divider = secrets.token_hex(8)
    said = shell.script("".join(f"{{ {script}; }} 2>&1; echo {divider}; " for script in scripts)).stdout
    parts = said.decode(errors="replace").split(f"{divider}\n")[:-1]
    if len(parts) != len(scripts):
        raise DeviceError("The phone did not finish its answer.", "Try again.")
    return parts
