"""Commands that only read: the screen, and the trace of what was done."""

import sys
import time
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from phonewright.actions import Observe
from phonewright.cli.call import DEVICE, GATE, SELECTOR, TARGET, Call, command
from phonewright.cli.csv_output import csv_text
from phonewright.cli.output import aligned, progress
from phonewright.errors import UsageError
from phonewright.phone import Phone
from phonewright.screen import Screen, element_line
from phonewright.screen.dumps import read_dump
from phonewright.screen.parse.common import MAX_BYTES
from phonewright.screen.render import Refs, render
from phonewright.screen.select import Selector, parse_selector
from phonewright.screen.select.resolve import resolve
from phonewright.screen.select.selector_for import element_to_json
from phonewright.store import Entry

Words = Annotated[str | None, Argument(metavar="TEXT", help="The same as --text.")]
App = Annotated[str | None, Option("--app", metavar="APP", help="This app is in front.")]
Image = Annotated[str | None, Option("--image", metavar="FILE", help="A piece of a screenshot to look for.")]
Gone = Annotated[bool, "It is not there."]
Changed = Annotated[bool, "It reads otherwise than before the last input."]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="How long to wait; 10 by default.")]


@command(SELECTOR, GATE)
def observe(
    call: Call,
    source: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Read a saved dump (- for standard input), with no phone.")
    ] = None,
    screenshot: Annotated[bool, "Attach a screenshot."] = False,
) -> int:
    """Show the screen as compact text. With a selector, show the one element that it finds."""
    selector = parse_selector(parts) if (parts := call.selector()) else None
    if source is not None:
        screen = _read_file(source)
        return _show_elements(call, screen, {each.index: n for n, each in enumerate(screen.in_front, 1)}, selector)
    if selector is None:
        return call.act("observe", screenshot=screenshot)
    with call.gate() as gate:
        result = gate.perform(Observe(screenshot=screenshot))
        shown = call.home.screens.last_view(gate.view)
    if result.error or shown is None:
        return call.output.result(result)
    for note in result.notes:
        progress(f"note: {note}")
    return _show_elements(call, shown[0].screen, shown[0].refs, selector, result.screenshot)


def _read_file(source: Path) -> Screen:
    try:
        with nullcontext(sys.stdin.buffer) if str(source) == "-" else source.open("rb") as file:
            return read_dump(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise UsageError(f"{source} cannot be read: {error.strerror}.") from None


def _show_elements(
    call: Call, screen: Screen, refs: Refs, selector: Selector | None, picture: Path | None = None
) -> int:
    found = [resolve(screen, selector).element] if selector else screen.in_front
    text = f"e{refs[found[0].index]} {element_line(found[0])}" if selector else render(screen, refs)
    elements = [{"ref": f"e{refs[e.index]}", **element_to_json(screen, e)} for e in found if call.output.as_json]
    facts = {"app": screen.app, "size": screen.size, "screen": text, "elements": elements}
    if picture:
        facts["screenshot"] = str(picture)
        text += f"\nscreenshot: {picture}"
    call.output.show({"status": "done", "action": "observe", **facts}, text)
    return 0


@command(TARGET, GATE)
def read_text(call: Call, words: Words = None) -> int:
    """Print an element's words or a field's value. A recording keeps it as the run's value."""
    return call.act("read_text", **call.target(words))


@command(SELECTOR, GATE)
def read_list(
    call: Call,
    words: Words = None,
    limit: Annotated[int | None, Option(metavar="ROWS", help="The most rows to read; 1000 by default.")] = None,
    csv: Annotated[bool, "Print the rows as CSV."] = False,
) -> int:
    """Scroll through the main list, or the one that a selector is in, and print its rows."""
    if csv and call.output.as_json:
        raise UsageError("The rows are printed with --csv or with --json, not both.")
    result = call.perform("read_list", selector=call.selector(words) or None, limit=limit)
    if call.output.as_json or result.error:
        return call.output.result(result)
    call.output.text(csv_text(result.value).removesuffix("\n") if csv else aligned(result.value))
    # Only the rows go to standard output, so that it can be sent to a file.
    progress("\n".join([result.message, *(f"note: {note}" for note in result.notes)]))
    return result.exit_code


@command(GATE)
def screenshot(call: Call, file: Annotated[Path | None, Argument(help="Copy the PNG here.")] = None) -> int:
    """Take a screenshot, with secrets and codes painted out."""
    if file and file.suffix.lower() in (".jpg", ".jpeg", ".webp", ".gif", ".bmp"):
        raise UsageError("A screenshot is a PNG.", f"Name the file {file.with_suffix('.png')}.")
    with call.gate() as gate:
        result = Phone(gate, check=False).screenshot(file)
    if file and result.screenshot:
        result.screenshot = file.absolute()
    return call.output.result(result)


@command(SELECTOR, GATE)
def wait_for(
    call: Call, words: Words = None, app: App = None, image: Image = None, gone: Gone = False, timeout: Timeout = None
) -> int:
    """Wait until some text or an image is on the screen, or an app is in front."""
    return call.act("wait_for", selector=call.selector(words) or None, app=app, image=image, gone=gone, timeout=timeout)


@command(SELECTOR, GATE)
def checkpoint(
    call: Call, name: str, app: App = None, gone: Gone = False, changed: Changed = False, timeout: Timeout = None
) -> int:
    """A named wait, which a recording keeps."""
    condition = {"selector": call.selector() or None, "app": app, "gone": gone, "changed": changed}
    return call.act("checkpoint", name=name, **condition, timeout=timeout)


@command(GATE)
def media(call: Call) -> int:
    """Say what is playing."""
    return call.act("media")


@command(DEVICE)
def trace(
    call: Call,
    number: Annotated[
        int | None, Argument(metavar="ENTRY", min=1, max=2**62, help="Show this one, with its screens.")
    ] = None,
    last: Annotated[int, Option("--last", "-n", min=1, max=10**6, help="How many entries.")] = 50,
    screens: Annotated[bool, "Show every entry's screens."] = False,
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
        lines.append(f"{entry.id:>5}  {when}  {entry.serial}  {entry.status:8} {entry.verb}: {each['message']}")
        lines += [f"{'':7}{remark}" for remark in call.home.scrubber().data(entry.remarks)]
        for moment in ("before", "after"):
            if with_screens and each[moment]:
                lines += [f"{'':7}{moment}:", *(f"{'':9}{line}" for line in each[moment].split("\n"))]
    empty = f"Nothing has been done{f' on {serial}' if serial else ''} yet."
    call.output.show(listed if number is None else listed[0], "\n".join(lines) or empty)


def _facts(call: Call, entry: Entry, with_screens: bool) -> dict[str, Any]:
    loaded = {
        moment: call.home.screens.load(getattr(entry, moment)) if with_screens else None
        for moment in ("before", "after")
    }
    return (
        asdict(entry)
        | {"decisions": list(map(str, entry.decisions))}
        | {moment: screen and render(screen) for moment, screen in loaded.items()}
    )
