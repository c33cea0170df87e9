"""One phone's shell. Every word from outside reaches it through `line`."""

import secrets
from dataclasses import dataclass

from phonewright.devices.android.adb.shell import line
from phonewright.devices.harmony.hdc import HdcServer


@dataclass(frozen=True)
class Shell:
    server: HdcServer
    key: str

    def run(self, *words: object, extra_seconds: float = 0) -> str:
        return self.server.shell(self.key, line(*words), extra_seconds)

    def each(self, *scripts: str) -> list[str]:
        """The output of each of our own scripts, in one round trip. No app can guess the divider."""
        divider = secrets.token_hex(8)
        parts = self.server.shell(self.key, f"; echo {divider}; ".join(scripts)).split(f"{divider}\n")
        return [*parts, *[""] * len(scripts)][: len(scripts)]


def scratch_file(suffix: str) -> str:
    """A new name each time, so that a failed capture cannot leave an old one to be read."""
    return f"/data/local/tmp/phonewright-{secrets.token_hex(4)}{suffix}"
