"""Those who watch a task as it goes: one that hears nothing, and one that tells a person at a terminal."""

import sys
from contextlib import suppress

from phonewright.agent.conversation import Move, Reply
from phonewright.gate import Result
from phonewright.screen import printable

_INDENT = " " * 5


class Listener:
    """Is told of each event in a task. This base class ignores them all."""

    def asking(self, number: int) -> None:
        """A request to the model begins."""

    def thinking(self, text: str) -> None:
        """The next piece of its thinking."""

    def answered(self, reply: Reply, move: Move | None) -> None:
        """With no move, the reply could not be used."""

    def acted(self, result: Result) -> None:
        """An action has been through the gate."""

    def remark(self, text: str) -> None:
        """Anything else that a person would want to know."""


class ConsoleReporter(Listener):
    """Prints a task's progress, indented so that nothing a model writes can pass for a request to the owner."""

    _margin = _INDENT
    _is_mid_line = False

    def asking(self, number: int) -> None:
        self._margin = f"{number:3}  "

    def thinking(self, text: str) -> None:
        for number, piece in enumerate(text.split("\n")):
            if number:
                self._end_line()
            if piece.strip() or self._is_mid_line:
                self._write(piece if self._is_mid_line else f"{self._take_margin()}| {piece.lstrip()}")
                self._is_mid_line = True

    def answered(self, reply: Reply, move: Move | None) -> None:
        first = "" if reply.first_token_seconds is None else f", first word after {reply.first_token_seconds:.1f} s"
        self._line(f"> {move.said[:300] if move else 'no usable action'}  ({reply.seconds:.1f} s{first})")

    def acted(self, result: Result) -> None:
        status = "" if result.status == "done" else f"{result.status}: "
        self._line(f"  {status}{result.message}  ({result.seconds:.1f} s)")

    def remark(self, text: str) -> None:
        self._line(f"  {text}")

    def _line(self, text: str) -> None:
        self._end_line()
        self._write(f"{self._take_margin()}{' '.join(text.splitlines())}\n")

    def _end_line(self) -> None:
        if self._is_mid_line:
            self._write("\n")
        self._is_mid_line = False

    def _take_margin(self) -> str:
        margin = self._margin
        self._margin = _INDENT
        return margin

    @staticmethod
    def _write(text: str) -> None:
        # A closed pipe must not stop a task halfway.
        with suppress(OSError):
            print(printable(text), end="", file=sys.stderr, flush=True)
