"""What a simulated program is given and what it returns."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

from bashkit import FileSystem

from phonewright.sim.android.phone import AndroidPhone


@dataclass(frozen=True)
class Call:
    phone: AndroidPhone
    args: list[str]
    files: FileSystem
    has_terminal: bool

    @property
    def verb(self) -> str:
        return self.args[0] if self.args else ""

    def option(self, name: str, skip: int = 0) -> str:
        """The argument after an option, or an empty string."""
        return self.args[self.args.index(name) + 1 + skip] if name in self.args[: -1 - skip] else ""


@dataclass(frozen=True)
class Reply:
    out: str | bytes = ""
    err: str = ""
    status: int = 0
    #: More output than the interpreter carries. It goes straight to the client, past any pipe.
    bulk: Iterable[bytes] = ()


Program = Callable[[Call], Awaitable[Reply]]


def lines(*texts: str) -> Reply:
    return Reply("".join(f"{text}\n" for text in texts))


def unknown_command(call: Call) -> Reply:
    return Reply(err=f"Unknown command: {call.verb}\n", status=255)
