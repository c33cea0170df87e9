"""Commands that drive an emulator: its apps, files, log, conditions and video."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Literal

from typer import Argument, Option

from phonewright.actions.android import build
from phonewright.cli.call import GATE, TARGET, Call, Group
from phonewright.cli.commands import actions
from phonewright.cli.output import progress
from phonewright.emu.action import EmulatorOnly
from phonewright.emu.apps import ClearData, Install, Packages, Uninstall
from phonewright.emu.conditions import Battery, Gps, Network, Notify, Screenshot, Sms, Status, not_connected
from phonewright.emu.logcat import Logcat
from phonewright.emu.opening import Deeplink, Launch
from phonewright.emu.transfers import Pull, Push
from phonewright.emu.verbs import Kind, perform
from phonewright.emu.video import StartVideo, StopVideo
from phonewright.errors import DeviceUnavailable, UsageError
from phonewright.gate import Result

app = Group("emu", "Drive an emulator: apps, files, the log, its place, battery and network.")
record = Group("record", "Record a video of the screen.", parent=app)

Overwrite = Annotated[bool, "Replace a file that is there."]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="For all of it; 120 by default.")]
Remote = Annotated[str, Argument(help="A path on the phone, under /sdcard or /data/local/tmp.")]


def _perform(call: Call, kind: Kind, **given: Any) -> Result:
    asked = build(kind, **given)
    with call.gate() as gate:
        return perform(gate, asked, call.key)


def _print(call: Call, result: Result, text: Callable[[Any], str]) -> int:
    """Prints the value as text. Only that goes to standard output, so that it can be piped."""
    if call.output.as_json or result.status != "done":
        return call.output.result(result)
    call.output.text(text(result.value).rstrip("\n"))
    for note in result.notes if text(result.value) else [result.message, *result.notes]:
        progress(f"note: {note}")
    return 0


def _for_emulators(ordinary: Callable[..., int]) -> Callable[..., int]:
    """The same command, but refused on a real phone."""

    @wraps(ordinary)
    def on_emulator(call: Call, **given: Any) -> int:
        call.hooks = EmulatorOnly
        return ordinary(call, **given)

    return on_emulator


@app.command(GATE)
def status(call: Call) -> Result:
    """Say whether it is connected and booted, and give its version, model, screen and free space."""
    try:
        return _perform(call, Status)
    except DeviceUnavailable as error:
        return not_connected(error)


@app.command(GATE)
def screenshot(
    call: Call, file: Annotated[str | None, Argument(help="Save the PNG here.")] = None, overwrite: Overwrite = False
) -> Result:
    """Take a screenshot, with secrets and codes painted out."""
    return _perform(call, Screenshot, file=file, overwrite=overwrite)


for targeted in (actions.tap, actions.swipe, actions.type_):
    app.command(TARGET, GATE)(_for_emulators(targeted))
app.command(GATE)(_for_emulators(actions.key))


@app.command(GATE)
def launch(
    call: Call,
    what: Annotated[str, Argument(metavar="APP | PACKAGE/ACTIVITY | URL")],
    fresh: Annotated[bool, "Start the app at its first screen."] = False,
) -> Result:
    """Open an app, an activity or a link."""
    kind = "url" if re.match(r"\s*[a-z][a-z0-9+.-]*:\S", what, re.I) else "activity" if "/" in what else "app"
    return _perform(call, Launch, **{kind: what}, fresh=fresh)


@app.command(GATE)
def deeplink(call: Call, url: str, package: Annotated[str | None, "The app that should open it."] = None) -> Result:
    """Open a link, which may have a third-party app's own scheme."""
    return _perform(call, Deeplink, url=url, package=package)


@app.command(GATE)
def install(call: Call, file: Annotated[str, Argument(help="An APK.")], timeout: Timeout = None) -> Result:
    """Install or update an app. In guarded mode the owner is asked."""
    return _perform(call, Install, file=file, timeout=timeout)


@app.command(GATE)
def uninstall(call: Call, package: str) -> Result:
    """Remove a third-party app and its data. In guarded mode the owner is asked."""
    return _perform(call, Uninstall, package=package)


@app.command(GATE)
def clear_data(call: Call, package: str) -> Result:
    """Delete a third-party app's data, as if newly installed. In guarded mode the owner is asked."""
    return _perform(call, ClearData, package=package)


@app.command(GATE)
def packages(
    call: Call,
    contains: Annotated[str | None, Argument(help="Only those with this in their name.")] = None,
    system: Annotated[bool, "List the system's too."] = False,
) -> int:
    """List the third-party packages."""
    result = _perform(call, Packages, contains=contains, system=system)
    return _print(call, result, lambda listed: "\n".join(each["package"] for each in listed))


@app.command(GATE)
def push(call: Call, file: str, remote: Remote, overwrite: Overwrite = False, timeout: Timeout = None) -> Result:
    """Copy a file to the phone."""
    return _perform(call, Push, file=file, remote=remote, overwrite=overwrite, timeout=timeout)


@app.command(GATE)
def pull(
    call: Call,
    remote: Remote,
    file: Annotated[str | None, Argument(help="A file or a folder. With none, the text is printed.")] = None,
    overwrite: Overwrite = False,
    timeout: Timeout = None,
) -> int:
    """Copy a file from the phone, with secrets and codes masked."""
    result = _perform(call, Pull, remote=remote, file=file, overwrite=overwrite, timeout=timeout)
    return call.output.result(result) if file else _print(call, result, lambda value: value["output"])


@app.command(GATE)
def logcat(
    call: Call,
    filters: Annotated[list[str] | None, Argument(metavar="TAG:PRIORITY...", help="As in MyApp:D or '*:E'.")] = None,
    package: Annotated[str | None, "Only this app's lines."] = None,
    lines: Annotated[int | None, Option(metavar="N", help="How many; 200 by default.")] = None,
) -> int:
    """Print the end of Android's log, with secrets and codes masked."""
    result = _perform(call, Logcat, filters=filters, package=package, lines=lines)
    return _print(call, result, lambda value: value["output"])


@app.command(GATE, takes_negatives=True)
def gps(
    call: Call,
    place: Annotated[list[str], Argument(metavar="LATITUDE LONGITUDE", help="In degrees, as in 51.5 -0.12.")],
    altitude: Annotated[float | None, Option(metavar="METRES", help="Above the sea.")] = None,
) -> Result:
    """Set where the phone is."""
    # As a map copies it: "51.5, -0.12".
    if len(numbers := re.findall(r"[^\s,]+", " ".join(place).replace("−", "-"))) != 2:
        raise UsageError("Give a latitude and a longitude.", "Write decimals with a point, as in 51.5 -0.12.")
    return _perform(call, Gps, latitude=numbers[0], longitude=numbers[1], altitude=altitude)


@app.command(GATE)
def battery(
    call: Call,
    level: Annotated[str | None, Argument(help="From 0 to 100.")] = None,
    charging: Annotated[bool | None, Option("--charging/--discharging", help="Plug it in, or out.")] = None,
) -> Result:
    """Set the battery's level, and whether it is charging."""
    return _perform(call, Battery, level=level and level.rstrip("% "), charging=charging)


@app.command(GATE)
def network(
    call: Call, profile: Annotated[Literal["offline", "slow", "fast"], Argument(case_sensitive=False)]
) -> Result:
    """Take the phone offline, or make its network slow or fast."""
    return _perform(call, Network, profile=profile)


@app.command(GATE)
def sms(call: Call, sender: Annotated[str, Argument(help="A number.")], text: str) -> Result:
    """Have the phone receive a text."""
    return _perform(call, Sms, sender=sender, text=text)


@app.command(GATE)
def notify(call: Call, text: str, title: Annotated[str | None, "Its heading."] = None) -> Result:
    """Post a notification."""
    return _perform(call, Notify, text=text, title=title)


app.command(GATE)(_for_emulators(actions.shell))


@record.command(GATE)
def start(
    call: Call, seconds: Annotated[int | None, Option(metavar="N", help="End after this long; 180 at most.")] = None
) -> Result:
    """Start a video. In guarded mode the owner is asked."""
    return _perform(call, StartVideo, seconds=seconds)


@record.command(GATE)
def stop(
    call: Call,
    file: Annotated[str | None, Argument(help="Save the MP4 here. With none, it stays on the phone.")] = None,
    overwrite: Overwrite = False,
    discard: Annotated[bool, "Keep nothing."] = False,
    timeout: Timeout = None,
) -> Result:
    """End the video, and save it."""
    return _perform(call, StopVideo, file=file, overwrite=overwrite, discard=discard, timeout=timeout)
