"""Commands that send input."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from phonewright.actions.batch import parse_steps, run_batch
from phonewright.cli import prompts
from phonewright.cli.call import GATE, TARGET, Call, command, parse_json, point
from phonewright.cli.commands.observe import Image, Words
from phonewright.errors import UsageError
from phonewright.inbox import links
from phonewright.textfile import read_text

Seconds = Annotated[float | None, Option(metavar="N", help="How long the finger stays down.")]
_REF = re.compile(r"e\d+")
_POINT = re.compile(r"@?-?\d+, ?-?\d+")


@command(TARGET, GATE)
def tap(
    call: Call,
    words: Words = None,
    double: Annotated[bool, "Tap twice."] = False,
    long: Annotated[bool, "Press and hold."] = False,
    seconds: Seconds = None,
    image: Image = None,
) -> int:
    """Tap the one element that matches, a ref, a point, or an image."""
    if image is not None:
        if double or long or seconds is not None or any(call.target(words).values()):
            raise UsageError("--image is one plain tap, and takes no other target.", "Leave the other options out.")
        return call.act("tap_image", image=image)
    if double and long:
        raise UsageError("A tap is --double or --long, not both.")
    if seconds is not None and not long:
        raise UsageError("--seconds goes with --long.")
    if words and (option := "--ref" if _REF.fullmatch(words) else "--at" if _POINT.fullmatch(words) else ""):
        raise UsageError(
            f"{words} could be {'a ref' if option == '--ref' else 'a point'}, or words on the screen.",
            f"Say which: {option} {words}, or --text {words}.",
        )
    return call.act("double_tap" if double else "long_press" if long else "tap", seconds=seconds, **call.target(words))


@command(TARGET, GATE)
def type_(
    call: Call,
    value: Annotated[str | None, Argument(metavar="TEXT", help="Put -- before text that starts with a dash.")] = None,
    secret: Annotated[str | None, Option(metavar="NAME", help="Type a stored secret.")] = None,
    otp: Annotated[bool, "Wait for a one-time code, and type it."] = False,
    clear: Annotated[bool, "Only empty the field."] = False,
    append: Annotated[bool, "Add to what the field holds."] = False,
    sender: Annotated[str | None, "With --otp: only a code from this sender."] = None,
    timeout: Annotated[float | None, "With --otp: seconds to wait; 60 by default."] = None,
) -> int:
    """Replace what a field holds, and read it back. With no selector, the field that has the focus."""
    if [value is not None, secret is not None, otp, clear].count(True) != 1:
        raise UsageError(
            "Give one of TEXT, --secret NAME, --otp and --clear.",
            "--text picks the field; what to type is the argument.",
        )
    if (append and value is None) or (not otp and (sender or timeout is not None)):
        raise UsageError("--append goes with TEXT; --sender and --timeout go with --otp.")
    action = "type_secret" if secret is not None else "wait_for_otp" if otp else "clear_text" if clear else "type_text"
    given = {
        "text": value,
        "name": secret,
        "enter": otp or None,
        "append": append or None,
        "sender": sender,
        "timeout": timeout,
    }
    return call.act(action, **given, **call.target())


@command(TARGET, GATE, takes_negatives=True)
def set_(
    call: Call,
    value: Annotated[str, Argument(help="on or off, a number, an option's words, 19:30 or 2027-03-15.")],
    words: Words = None,
) -> int:
    """Set a switch, wheel, slider, stepper, drop-down or date picker, and read it back."""
    return call.act("set_value", value=value, **call.target(words))


@command(TARGET, GATE)
def swipe(
    call: Call,
    path: Annotated[list[str], Argument(metavar="DIRECTION | X,Y X,Y", help="up, down, left or right; or two points.")],
    seconds: Seconds = None,
) -> int:
    """Move a finger across the screen or an element."""
    if len(path) > 2 or (len(path) == 1 and _POINT.fullmatch(path[0])):
        raise UsageError("Give a direction, or two points such as 540,1800 540,600.")
    way = {"direction": path[0]} if len(path) == 1 else {"start": point(path[0]), "end": point(path[1])}
    return call.act("swipe", **way, seconds=seconds, **call.target())


@command(GATE)
def drag(call: Call, source: str, destination: str, seconds: Seconds = None) -> int:
    """Pick one thing up and drop it on another. Each is a text, a ref or X,Y."""

    def place(given: str) -> object:
        if _POINT.fullmatch(given):
            return {"at": point(given)}
        return {"ref": given} if _REF.fullmatch(given) else given

    return call.act("drag", source=place(source), destination=place(destination), seconds=seconds)


@command(TARGET, GATE)
def scroll(
    call: Call,
    direction: Annotated[str, Argument(help="Where the content lies: down, up, left or right.")] = "down",
    until: Annotated[str | None, Option(metavar="TEXT", help="Go on until this is visible.")] = None,
) -> int:
    """Scroll the largest list, or the one that a selector picks."""
    if until is None:
        return call.act("scroll", direction=direction, **call.target())
    if call.options.keys() & {"ref", "at"}:
        raise UsageError("With --until, pick the list by a selector, because refs and points do not outlast a scroll.")
    return call.act("scroll_until", selector=until, direction=direction, within=call.selector() or None)


@command(GATE)
def key(call: Call, name: str) -> int:
    """Press back, home, enter, recents, volume_up or another key."""
    return call.act("key", key=name)


@command(GATE)
def hide_keyboard(call: Call) -> int:
    """Put the keyboard away, if it is showing."""
    return call.act("hide_keyboard")


@command(GATE)
def open_(
    call: Call,
    what: Annotated[str, Argument(metavar="APP | URL", help="A package, an app's name, or a link.")],
    fresh: Annotated[bool, "Start the app at its first screen."] = False,
) -> int:
    """Open an app or a link."""
    is_link = re.match(r"\s*[a-z][a-z0-9+.-]*:\S", what, re.I) or links.NAME.fullmatch(what)
    return call.act("open_url", url=what) if is_link else call.act("open_app", app=what, fresh=fresh)


@command(GATE)
def batch(call: Call, file: Annotated[Path, Argument(help="A JSON list of actions, or - for standard input.")]) -> int:
    """Carry out several actions, halting at the first that is not done."""
    steps = parse_steps(parse_json(prompts.standard_input() if str(file) == "-" else read_text(file), "The batch"))
    with call.gate() as gate:
        return call.output.result(run_batch(gate, steps, call.key))


@command(GATE)
def shell(call: Call, line: Annotated[str, Argument(metavar="COMMAND", help="One argument, quoted.")]) -> int:
    """Run a raw command on the phone, with the owner's approval."""
    return call.act("shell", command=line)


@command(GATE)
def request_human(call: Call, reason: str) -> int:
    """Ask the owner to do something on the phone. Pending until they have finished."""
    return call.act("request_human", reason=reason)
