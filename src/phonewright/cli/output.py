"""What reaches the terminal. With --json, standard output gets one JSON value and nothing else."""

from __future__ import annotations

import json
import os
import re
import shlex
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, TextIO

from phonewright.errors import PhonewrightError
from phonewright.screen import printable

if TYPE_CHECKING:
    from phonewright.gate import Result


def progress(text: str) -> None:
    _write(sys.stderr, text)


def minute(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))


def aligned(rows: Iterable[Sequence[object]]) -> str:
    """The rows as a table, each on one line. A row may have fewer cells than the others."""
    # Most commands print no table, and should not wait for this.
    from rich.cells import cell_len

    cells = [[str(cell).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip_longest(*cells, fillvalue="")]
    padded = (
        [cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=False)] for row in cells
    )
    return "\n".join("  ".join(row).rstrip() for row in padded)


def _write(stream: TextIO, text: str) -> None:
    try:
        print(printable(text), file=stream, flush=True)
    except OSError as error:
        # The exit code says what happened to the phone, so a closed pipe or a full disk must not change it.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            progress(f"The output could not be written: {error.strerror}.")


def _for_a_shell(error: PhonewrightError) -> str:
    """The error, with each candidate's selector as options that can be pasted into the next command."""
    candidates = [
        each | {"use": " ".join(_as_option(*part) for part in each["selector"].items())} if "selector" in each else each
        for each in error.details.get("candidates", ())
    ]
    return str(PhonewrightError(error.message, error.remedy, **error.details | {"candidates": candidates}))


def _as_option(name: str, value: object) -> str:
    option = f"--{name.replace('_', '-')}"
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else str(value)
    if value is True:
        return option
    # Double quotes work in every shell, Windows's included, but do not protect these characters.
    if re.search(r'["$`\\!]', text):
        return f"{option} {shlex.quote(text)}"
    return f"{option} {text}" if re.fullmatch(r"\w+", text) else f'{option} "{text}"'


@dataclass(frozen=True)
class Output:
    """Prints each outcome as text or as JSON."""

    as_json: bool

    def show(self, value: object, text: str) -> None:
        if self.as_json or text:
            _write(sys.stdout, json.dumps(value, ensure_ascii=False) if self.as_json else text)

    def text(self, text: str) -> None:
        """Prints what only a person needs, so nothing with --json."""
        if not self.as_json:
            self.show(None, text)

    def done(self, message: str, **facts: object) -> None:
        self.show({"status": "done", "message": message, **facts}, message)

    def table(self, value: object, heads: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
        cells = list(rows)
        self.show(value, aligned([heads, *cells]) if cells else empty)

    def error(self, error: PhonewrightError) -> None:
        if self.as_json:
            facts = {"status": error.status, "message": error.message, "touched": error.status == "unknown"}
            self.show(facts | {"error": error.to_json()}, "")
        else:
            progress(f"{'error' if error.status == 'failed' else error.status}: {_for_a_shell(error)}")

    def result(self, result: Result) -> int:
        """Shows the result, and returns the exit code that goes with it."""
        if self.as_json:
            self.show(result.to_json(), "")
            return result.exit_code
        lines = []
        for number, step in enumerate(result.steps, 1):
            place = f"line {step.line}" if step.line else f"step {number}"
            is_row = step.action == result.action == "routine"
            lines += [
                step.message if is_row else f"{place:>8}  {step.message if step.status == 'done' else step.status}"
            ]
            lines += [f"{'':10}note: {note}" for note in step.notes]
            if result.action == "batch" and step.action == "read_list" and step.value:
                lines += [f"{'':10}{row}" for row in aligned(step.value).split("\n")]
        if result.status == "done":
            lines += [] if result.action in ("observe", "screenshot") else [result.message]
        else:
            self.text("\n".join(lines))
            said = [result.message] if result.error is None or result.message != result.error.message else []
            # A batch or a routine is corrected in its own file, where a selector is not written as options.
            error = _for_a_shell(result.error) if result.error and not result.steps else str(result.error or "")
            progress(f"{result.status}: " + "\n".join([*said, error]))
            lines = []
        lines += [f"note: {note}" for note in result.notes]
        if result.action == "shell" and result.value:
            lines.append(result.value["output"].rstrip("\n"))
        elif result.action in ("routine", "wait_for_otp") and result.value is not None:
            lines.append(f"value: {json.dumps(result.value, ensure_ascii=False)}")
        lines += [result.screen or "", f"screenshot: {result.screenshot}" if result.screenshot else ""]
        self.text("\n".join(filter(None, lines)))
        return result.exit_code
