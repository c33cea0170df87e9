"""`emu ...`"""

import re
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from phonewright.cli.call import GATE, Call, command, group, target_options
from phonewright.cli.commands import actions
from phonewright.cli.output import progress
from phonewright.errors import DeviceUnavailable, UsageError

if TYPE_CHECKING:
    from phonewright.emu.verbs import Kind
    from phonewright.gate import Result

app = group("Drive an emulator: apps, files, the log, its place, battery and network.", name="emu")
record = group(name="record")

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace a file that is there.")]
Timeout = Annotated[float | None, typer.Option(metavar="SECONDS", help="For all of it; 120 by default.")]
Remote = Annotated[str, typer.Argument(help="A path on the phone, under /sdcard or /data/local/tmp.")]


def _perform(call: Call, kind: "Kind", **given: Any) -> "Result":
    from phonewright.actions.android import build
    from phonewright.emu.verbs import perform

    asked = build(kind, **given)
    with call.gate() as gate:
        return perform(gate, asked, call.options.get("idempotency_key"))


def _do(call: Call, kind: "Kind", **given: Any) -> int:
    return call.output.result(_perform(call, kind, **given))


def _print(call: Call, result: "Result", text: Callable[[Any], str]) -> int:
    """Only the text goes to standard output, so that it can be piped."""
    if call.output.as_json or result.status != "done":
        return call.output.result(result)
    call.output.show(None, text(result.value).rstrip("\n"))
    for note in result.notes if text(result.value) else [result.message, *result.notes]:
        progress(f"note: {note}")
    return 0


def _for_emulators(ordinary: Callable[..., int]) -> Callable[..., int]:
    @wraps(ordinary)
    def on_emulator(call: Call, **given: Any) -> int:
        from phonewright.emu.action import EmulatorOnly

        call.hooks = EmulatorOnly
        return ordinary(call, **given)

    return on_emulator


@command(app, GATE)
def status(call: Call) -> int:
    """Say whether it is connected and booted, and give its version, model, screen and free space."""
    from phonewright.emu.status import Status, not_connected

    try:
        return _do(call, Status)
    except DeviceUnavailable as error:
        return call.output.result(not_connected(error))


@command(app, GATE)
def screenshot(
    call: Call,
    file: Annotated[str | None, typer.Argument(help="Save the PNG here.")] = None,
    overwrite: Overwrite = False,
) -> int:
    """Take a screenshot, with secrets and codes painted out."""
    from phonewright.emu.status import Screenshot

    return _do(call, Screenshot, file=file, overwrite=overwrite)


for aimed in (actions.tap, actions.swipe, actions.type_):
    command(app, target_options, GATE)(_for_emulators(aimed))
command(app, GATE)(_for_emulators(actions.key))


@command(app, GATE)
def launch(
    call: Call,
    what: Annotated[str, typer.Argument(metavar="APP | PACKAGE/ACTIVITY | URL")],
    fresh: Annotated[bool, typer.Option("--fresh", help="Start the app at its first screen.")] = False,
) -> int:
    """Open an app, an activity or a link."""
    from phonewright.emu.opening import Launch

    kind = "url" if re.match(r"\s*[a-z][a-z0-9+.-]*:\S", what, re.I) else "activity" if "/" in what else "app"
    return _do(call, Launch, **{kind: what}, fresh=fresh)


@command(app, GATE)
def deeplink(
    call: Call, url: str, package: Annotated[str | None, typer.Option(help="The app that should open it.")] = None
) -> int:
    """Open a link, which may have a third-party app's own scheme."""
    from phonewright.emu.opening import Deeplink

    return _do(call, Deeplink, url=url, package=package)


@command(app, GATE)
def install(call: Call, file: Annotated[str, typer.Argument(help="An APK.")], timeout: Timeout = None) -> int:
    """Install or update an app. In guarded mode the owner is asked."""
    from phonewright.emu.apps import Install

    return _do(call, Install, file=file, timeout=timeout)


@command(app, GATE)
def uninstall(call: Call, package: str) -> int:
    """Remove a third-party app and its data. In guarded mode the owner is asked."""
    from phonewright.emu.apps import Uninstall

    return _do(call, Uninstall, package=package)


@command(app, GATE)
def packages(
    call: Call,
    contains: Annotated[str | None, typer.Argument(help="Only those with this in their name.")] = None,
    system: Annotated[bool, typer.Option("--system", help="List the system's too.")] = False,
) -> int:
    """List the third-party packages."""
    from phonewright.emu.apps import Packages

    result = _perform(call, Packages, contains=contains, system=system)
    return _print(call, result, lambda listed: "\n".join(each["package"] for each in listed))


@command(app, GATE)
def push(call: Call, file: str, remote: Remote, overwrite: Overwrite = False, timeout: Timeout = None) -> int:
    """Copy a file to the phone."""
    from phonewright.emu.transfers import Push

    return _do(call, Push, file=file, remote=remote, overwrite=overwrite, timeout=timeout)


@command(app, GATE)
def pull(
    call: Call,
    remote: Remote,
    file: Annotated[str | None, typer.Argument(help="A file or a folder. With none, the text is printed.")] = None,
    overwrite: Overwrite = False,
    timeout: Timeout = None,
) -> int:
    """Copy a file from the phone, with secrets and codes masked."""
    from phonewright.emu.transfers import Pull

    result = _perform(call, Pull, remote=remote, file=file, overwrite=overwrite, timeout=timeout)
    return call.output.result(result) if file else _print(call, result, lambda value: value["output"])


@command(app, GATE)
def logcat(
    call: Call,
    filters: Annotated[
        list[str] | None, typer.Argument(metavar="TAG:PRIORITY...", help="As in MyApp:D or '*:E'.")
    ] = None,
    package: Annotated[str | None, typer.Option(help="Only this app's lines.")] = None,
    lines: Annotated[int | None, typer.Option(metavar="N", help="How many; 200 by default.")] = None,
) -> int:
    """Print the end of Android's log, with secrets and codes masked."""
    from phonewright.emu.logcat import Logcat

    result = _perform(call, Logcat, filters=filters, package=package, lines=lines)
    return _print(call, result, lambda value: value["output"])


@command(app, GATE, takes_negatives=True)
def gps(
    call: Call,
    place: Annotated[list[str], typer.Argument(metavar="LATITUDE LONGITUDE", help="In degrees, as in 51.5 -0.12.")],
    altitude: Annotated[float | None, typer.Option(metavar="METRES", help="Above the sea.")] = None,
) -> int:
    """Set where the phone is."""
    from phonewright.emu.conditions import Gps

    # As a map copies it: "51.5, -0.12".
    if len(numbers := re.findall(r"[^\s,]+", " ".join(place).replace("−", "-"))) != 2:
        raise UsageError("Give a latitude and a longitude.", "Write decimals with a point, as in 51.5 -0.12.")
    return _do(call, Gps, latitude=numbers[0], longitude=numbers[1], altitude=altitude)


@command(app, GATE)
def battery(
    call: Call,
    level: Annotated[str | None, typer.Argument(help="From 0 to 100.")] = None,
    charging: Annotated[bool | None, typer.Option("--charging/--discharging", help="Plug it in, or out.")] = None,
) -> int:
    """Set the battery's level, and whether it is charging."""
    from phonewright.emu.conditions import Battery

    return _do(call, Battery, level=level and level.rstrip("% "), charging=charging)


@command(app, GATE)
def network(
    call: Call, profile: Annotated[Literal["offline", "slow", "fast"], typer.Argument(case_sensitive=False)]
) -> int:
    """Take the phone offline, or make its network slow or fast."""
    from phonewright.emu.conditions import Network

    return _do(call, Network, profile=profile)


@command(app, GATE)
def sms(call: Call, sender: Annotated[str, typer.Argument(help="A number.")], text: str) -> int:
    """Have the phone receive a text."""
    from phonewright.emu.conditions import Sms

    return _do(call, Sms, sender=sender, text=text)


@command(app, GATE)
def notify(call: Call, text: str, title: Annotated[str | None, typer.Option(help="Its heading.")] = None) -> int:
    """Post a notification."""
    from phonewright.emu.conditions import Notify

    return _do(call, Notify, text=text, title=title)


command(app, GATE)(_for_emulators(actions.shell))


@command(record, default=True)
def _record(call: Call) -> None:
    """Record a video of the screen."""
    raise UsageError("Give one of these commands: start, stop.", "See `phonewright emu record --help`.")


@command(record, GATE)
def start(
    call: Call,
    seconds: Annotated[int | None, typer.Option(metavar="N", help="End after this long; 180 at most.")] = None,
) -> int:
    """Start a video. In guarded mode the owner is asked."""
    from phonewright.emu.video import StartVideo

    return _do(call, StartVideo, seconds=seconds)


@command(record, GATE)
def stop(
    call: Call,
    file: Annotated[str | None, typer.Argument(help="Save the MP4 here. With none, it stays on the phone.")] = None,
    overwrite: Overwrite = False,
    discard: Annotated[bool, typer.Option("--discard", help="Keep nothing.")] = False,
    timeout: Timeout = None,
) -> int:
    """End the video, and save it."""
    from phonewright.emu.video import StopVideo

    return _do(call, StopVideo, file=file, overwrite=overwrite, discard=discard, timeout=timeout)


app.add_typer(record)
