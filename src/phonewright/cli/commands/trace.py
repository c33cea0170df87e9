"""`trace`"""

import re
import time
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from phonewright.cli.call import DEVICE, Call, command, group
from phonewright.errors import UsageError

if TYPE_CHECKING:
    from phonewright.store.trace import Entry

app = group()


@command(app, DEVICE)
def trace(
    call: Call,
    number: Annotated[
        int | None, typer.Argument(metavar="ENTRY", min=1, max=2**62, help="Show this one, with its screens.")
    ] = None,
    last: Annotated[int, typer.Option("--last", "-n", min=1, max=10**6, help="How many entries.")] = 50,
    screens: Annotated[bool, typer.Option("--screens", help="Show every entry's screens.")] = False,
) -> None:
    """Show each action, what the gate decided, and the screens before and after."""
    store = call.home.trace
    serial = call.options.get("device")
    entries = store.latest(last, serial) if number is None else list(filter(None, [store.entry(number)]))
    if number is not None and not entries:
        raise UsageError(
            f"The trace has no entry {number}.", "Old entries are dropped; `phonewright trace` lists the latest."
        )
    with_screens = screens or number is not None
    # A value may have been made a secret since it was seen.
    listed = call.home.scrubber().data([_facts(call, entry, with_screens or call.output.as_json) for entry in entries])
    lines = []
    for entry, each in zip(entries, listed, strict=True):
        when = time.strftime("%m-%d %H:%M:%S", time.localtime(each["at"]))
        # The candidates that such a message leads up to are not kept.
        message = re.sub(r"( The nearest)?:$", "", each["message"])
        lines.append(
            f"{each['id']:>5}  {when}  {each['serial']}  {each['status']:8} {each['action']['action']}: {message}"
        )
        lines += [f"{'':7}{remark}" for remark in call.home.scrubber().data(entry.remarks)]
        for moment in ("before", "after") if with_screens else ():
            lines += (
                [f"{'':7}{moment}:", *(f"{'':9}{line}" for line in each[moment].split("\n"))] if each[moment] else []
            )
    empty = f"Nothing has been done{f' on {serial}' if serial else ''} yet."
    call.output.show(listed if number is None else listed[0], "\n".join(lines) or empty)


def _facts(call: Call, entry: "Entry", with_screens: bool) -> dict[str, Any]:
    from phonewright.screen.render import render

    loaded = {
        moment: call.home.screens.load(getattr(entry, moment)) if with_screens else None
        for moment in ("before", "after")
    }
    return (
        asdict(entry)
        | {"decisions": list(map(str, entry.decisions))}
        | {moment: screen and render(screen) for moment, screen in loaded.items()}
    )
