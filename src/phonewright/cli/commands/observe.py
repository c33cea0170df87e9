"""Commands that only read."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from phonewright.cli.call import GATE, Call, command, group, selector_options, target_options
from phonewright.errors import UsageError

app = group()

Words = Annotated[str | None, typer.Argument(metavar="TEXT", help="The same as --text.")]
App = Annotated[str | None, typer.Option("--app", metavar="APP", help="This app is in front.")]
Image = Annotated[str | None, typer.Option("--image", metavar="FILE", help="A piece of a screenshot to look for.")]
Gone = Annotated[bool, typer.Option("--gone", help="It is not there.")]
Changed = Annotated[bool, typer.Option("--changed", help="It reads otherwise than before the last input.")]
Timeout = Annotated[float | None, typer.Option(metavar="SECONDS", help="How long to wait; 10 by default.")]


@command(app, selector_options, GATE)
def observe(
    call: Call,
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="Read a saved dump (- for standard input), with no phone."),
    ] = None,
    screenshot: Annotated[bool, typer.Option("--screenshot", help="Attach a screenshot.")] = False,
) -> int:
    """Show the screen as compact text. With --from, a selector shows the one element that it finds."""
    if source is not None:
        return _observe_file(call, source)
    if call.selector():
        raise UsageError(
            "A selector goes with --from.", "On a phone, use `phonewright wait-for` to look for something."
        )
    return call.act("observe", screenshot=screenshot)


def _observe_file(call: Call, source: Path) -> int:
    from phonewright.screen import element_line
    from phonewright.screen.dumps import read_dump
    from phonewright.screen.parse.common import MAX_BYTES
    from phonewright.screen.render import render
    from phonewright.screen.select import parse_selector
    from phonewright.screen.select.resolve import resolve
    from phonewright.screen.select.selector_for import element_to_json

    try:
        with nullcontext(sys.stdin.buffer) if str(source) == "-" else source.open("rb") as file:
            screen = read_dump(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise UsageError(f"{source} cannot be read: {error.strerror}.") from None
    numbered = list(enumerate(screen.in_front, 1))
    text = render(screen)
    if parts := call.selector():
        found = resolve(screen, parse_selector(parts)).element
        numbered = [(number, element) for number, element in numbered if element is found]
        text = f"e{numbered[0][0]} {element_line(found)}"
    elements = [{"ref": f"e{n}", **element_to_json(screen, e)} for n, e in numbered if call.output.as_json]
    facts = {"app": screen.app, "size": screen.size, "screen": text, "elements": elements}
    call.output.show({"status": "done", "action": "observe", **facts}, text)
    return 0


@command(app, target_options, GATE)
def read_text(call: Call, words: Words = None) -> int:
    """Print an element's words or a field's value. A recording keeps it as the run's value."""
    return call.act("read_text", **call.target(words))


@command(app, GATE)
def screenshot(call: Call, file: Annotated[Path | None, typer.Argument(help="Copy the PNG here.")] = None) -> int:
    """Take a screenshot, with secrets and codes painted out."""
    from phonewright.phone import Phone

    if file and file.suffix.lower() in (".jpg", ".jpeg", ".webp", ".gif", ".bmp"):
        raise UsageError("A screenshot is a PNG.", f"Name the file {file.with_suffix('.png')}.")
    with call.gate() as gate:
        result = Phone(gate, check=False).screenshot(file)
    if file and result.screenshot:
        result.screenshot = file.absolute()
    return call.output.result(result)


@command(app, selector_options, GATE)
def wait_for(
    call: Call, words: Words = None, app: App = None, image: Image = None, gone: Gone = False, timeout: Timeout = None
) -> int:
    """Wait until some text or an image is on the screen, or an app is in front."""
    return call.act("wait_for", selector=call.selector(words) or None, app=app, image=image, gone=gone, timeout=timeout)


@command(app, selector_options, GATE)
def checkpoint(
    call: Call, name: str, app: App = None, gone: Gone = False, changed: Changed = False, timeout: Timeout = None
) -> int:
    """A named wait, which a recording keeps."""
    sights = {"selector": call.selector() or None, "app": app, "gone": gone, "changed": changed}
    return call.act("checkpoint", name=name, **sights, timeout=timeout)


@command(app, GATE)
def media(call: Call) -> int:
    """Say what is playing."""
    return call.act("media")
