"""One phone's shell. Every word from outside reaches it through `line`, the only place that quotes."""

import shlex
from dataclasses import dataclass

from phonewright.devices.android.adb.client import AdbServer, Output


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
