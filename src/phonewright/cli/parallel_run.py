"""Runs on several phones, with a row for each: live on standard error, and as a table when they have ended."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.live import Live
from rich.text import Text

from phonewright.advice import Advice, Remedy
from phonewright.cli.call import Call
from phonewright.cli.output import Output, progress
from phonewright.errors import EXIT_CODES
from phonewright.gate import Result
from phonewright.routines.replay.parallel import PhoneRun, run_on_many, tally, worst
from phonewright.routines.routine import Routine
from phonewright.screen import printable
from phonewright.units import counted

_HEADS = ("PHONE", "STATUS", "STEPS", "TIME", "")
_COLOURS = {
    "done": "green",
    "failed": "red",
    "refused": "red",
    "unknown": "magenta",
    "pending": "yellow",
    "waiting": "yellow",
}
#: The heads, the summary, the count of rows left out, and the cursor.
_OTHER_LINES = 4


class Row(NamedTuple):
    """How one phone's run stands."""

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
    output.text("\n".join(["", *below]))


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


def _drawn(rows: Sequence[Row], height: int) -> Text:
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
    if len(rows) > room:
        text.append(f"and {len(rows) - room} more\n")
    return text.append(tally(row.status for row in rows) or "Finding the phones...")


def run_and_show(
    call: Call, routine: Routine, serials: Sequence[str], given: Mapping[str, str], how: Mapping[str, Any]
) -> tuple[int, dict[str, Result]]:
    """Returns the exit code, and each phone's result."""
    with ExitStack() as stack:
        # Not begun until the phones are, so that it draws over no question to the owner.
        table = cache(lambda: stack.enter_context(live_rows()))
        runs = run_on_many(
            *(call.home, routine, serials, given),
            wait_options=call.wait_options(),
            restriction=call.restriction(),
            watch=lambda runs: table()([_row(run, run.result) for run in runs]),
            **how,
        )
    results = {run.serial: run.result_so_far() for run in runs}
    statuses = [result.status for result in results.values()]
    message = f"{routine.name} on {counted(len(runs), 'phone')}: {tally(statuses)}."
    value = {
        "status": worst(statuses),
        "action": "routine",
        "message": message,
        "touched": any(result.touched for result in results.values()),
        "phones": [{"device": serial} | result.to_json() for serial, result in results.items()],
        "seconds": round(max((run.seconds for run in runs), default=0), 3),
    }
    rows = [_row(run, results[run.serial]) for run in runs]
    advice = remarks(rows, [_advice(routine.name, result) for result in results.values()])
    show_rows(call.output, value, rows, [message, *advice])
    return EXIT_CODES[worst(statuses)], results


def _row(run: PhoneRun, result: Result | None) -> Row:
    if result:
        done = sum(step.status == "done" for step in result.steps)
        return Row(run.serial, result.status, done, run.seconds, _gist(result))
    if request := run.waits_for:
        return Row(run.serial, "waiting", run.steps, run.seconds, f"request {request.id}: {request.title}")
    return Row(run.serial, "running", run.steps, run.seconds, "stopping" if run.stopping.is_set() else run.verb)


def _gist(result: Result) -> str:
    if result.error is None:
        return "" if result.value is None else f"value: {json.dumps(result.value, ensure_ascii=False)}"
    said = result.error.message
    # An error that carries its line has named it already.
    return f"line {result.line}: {said}" if result.line and not result.error.details.get("line") else said


def _advice(name: str, result: Result) -> list[str]:
    said = [note for note in result.notes if not (isinstance(note, Remedy) and note.advice is Advice.RESUME)]
    if result.status == "pending":
        return [*said, f"Ask the owner to answer request {result.approval_id or result.handoff_id}."]
    if result.status == "unknown":
        said.append("Input was sent. Look at the screen before acting again.")
    if result.error and result.run and result.touched:
        return [*said, f"`phonewright routine report {name} --run {result.run['id']}` has the rest."]
    return [*said, result.error.remedy] if result.error else said
