"""A row for each phone: live on standard error while they run, and as a table when they have ended."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from phonewright.cli.output import Output, progress
from phonewright.errors import EXIT_CODES
from phonewright.screen import printable

if TYPE_CHECKING:
    from rich.console import RenderableType

_HEADS = ("PHONE", "STATUS", "STEPS", "TIME", "")
_COLOURS = {"done": "green", "failed": "red", "refused": "red", "unknown": "magenta", "pending": "yellow"}
_COLOURS["waiting"] = "yellow"
#: The heads, the summary, the count of rows left out, and the cursor.
_OTHER_LINES = 4


class Row(NamedTuple):
    phone: str
    #: A result's status or, until there is one, "queued", "running" or "waiting".
    status: str
    steps: int
    seconds: float
    detail: str

    def cells(self) -> list[str]:
        detail = " ".join(self.detail.split())
        return [printable(cell) for cell in (self.phone, self.status, str(self.steps), f"{self.seconds:.1f} s", detail)]


def show_rows(output: Output, value: object, rows: Sequence[Row], below: Sequence[str]) -> None:
    output.table(value, _HEADS, map(Row.cells, rows), "No phone has been found for it yet.")
    if not output.as_json:
        output.show(None, "\n".join(["", *below]))


def remarks(rows: Sequence[Row], advice: Sequence[Sequence[str]]) -> list[str]:
    """What there is to say of each row. Each thing is said once, after the phones that it is about."""
    about: dict[str, list[str]] = {}
    for row, said in zip(rows, advice, strict=True):
        for text in dict.fromkeys(filter(None, said)):
            about.setdefault(text, []).append(row.phone)
    lines = [text if len(on) == len(rows) else f"{', '.join(on)}: {text}" for text, on in about.items()]
    if 0 < len(pending := [row.phone for row in rows if row.status == "pending"]) < len(rows):
        # The whole command, given again, would start afresh on the phones that are done.
        lines.append(f"After the answer, run it again only where it is pending: --device {','.join(pending)}")
    return lines


@contextmanager
def live_rows() -> Iterator[Callable[[Sequence[Row]], None]]:
    """Where there is no terminal to draw on, a line is written as each phone ends or begins to wait."""
    from rich.console import Console
    from rich.live import Live

    console = Console(stderr=True)
    if sys.stderr.isatty() and not console.is_dumb_terminal:
        with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
            yield lambda rows: live.update(_drawn(rows, console.height), refresh=True)
        return
    said: set[str] = set()

    def say_changes(rows: Sequence[Row]) -> None:
        for phone, status, *_, detail in map(Row.cells, rows):
            if status != "running" and (line := f"{phone}: {status}. {detail}".rstrip()) not in said:
                said.add(line)
                progress(line)

    yield say_changes


def _drawn(rows: Sequence[Row], height: int) -> "RenderableType":
    from rich.cells import cell_len, set_cell_size
    from rich.text import Text

    from phonewright.routines.replay.parallel import tally

    room = max(1, height - _OTHER_LINES)
    # Where they do not all fit, those that need the owner come first, and those that are done last.
    urgent = sorted(rows, key=lambda row: (row.status != "waiting", row.status == "done", row.status not in EXIT_CODES))
    shown = rows if len(rows) <= room else urgent[:room]
    cells = [list(_HEADS), *map(Row.cells, shown)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    text = Text(no_wrap=True, overflow="ellipsis")
    for line in cells:
        phone, status, steps, seconds = map(set_cell_size, line[:-1], widths)
        text.append(f"{phone}  ").append(status, _COLOURS.get(line[1])).append(f"  {steps}  {seconds}  {line[-1]}\n")
    text.append(f"and {len(rows) - room} more\n" * (len(rows) > room))
    return text.append(tally(row.status for row in rows) or "Finding the phones...")
