"""`ios ...`"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from phonewright.cli.call import Call, command, group
from phonewright.errors import DeviceUnavailable, UsageError

if TYPE_CHECKING:
    from phonewright.devices.ios.parse_xcode import Handset
    from phonewright.devices.ios.xcode import Xcode

app = group(name="ios", help="List iPhones and simulators, start them and install apps, with Xcode.")

Which = Annotated[str, typer.Argument(metavar="PHONE", help="A name or a UDID from `ios list`.")]


def _xcode(call: Call) -> "Xcode":
    from phonewright.devices.ios.xcode import INSTALL_REMEDY, Xcode

    if xcode := Xcode.find(call.settings):
        return xcode
    raise DeviceUnavailable("Xcode's xcrun was not found.", INSTALL_REMEDY)


def _named(xcode: "Xcode", given: str, *, simulator: bool = False) -> "Handset":
    wanted = " ".join(given.lower().split()).removeprefix("ios:")
    found = [each for each in xcode.handsets() if wanted in (each.udid.lower(), each.name.lower())]
    if not found:
        raise DeviceUnavailable(f"Xcode knows no iPhone called {given!r}.", "`phonewright ios list` names them.")
    if len(found) > 1:
        udids = ", ".join(each.udid for each in found)
        raise UsageError(f"{len(found)} iPhones are called {given!r}.", f"Give one of their UDIDs: {udids}.")
    if simulator and not found[0].is_simulator:
        raise UsageError(f"{found[0].name} is a real phone, and that is only for simulators.")
    return found[0]


@command(app)
def list_(call: Call) -> None:
    """List the simulators and the paired iPhones that Xcode knows."""
    handsets = _xcode(call).handsets()
    states = {(True, True): "booted", (True, False): "shut down", (False, True): "connected", (False, False): "away"}
    rows = [(each.udid, each.name, states[each.is_simulator, each.is_up]) for each in handsets]
    call.output.table(list(map(asdict, handsets)), ("UDID", "NAME", "STATE"), rows, "Xcode knows no iPhone.")


@command(app)
def boot(call: Call, phone: Which) -> None:
    """Start a simulator, and wait until it is up."""
    xcode = _xcode(call)
    xcode.boot(simulator := _named(xcode, phone, simulator=True))
    call.output.done(f"{simulator.name} is up, as ios:{simulator.udid}.", serial=f"ios:{simulator.udid}")


@command(app)
def shutdown(call: Call, phone: Which) -> None:
    """Stop a simulator. Its apps and data are kept."""
    xcode = _xcode(call)
    xcode.shut_down(simulator := _named(xcode, phone, simulator=True))
    call.output.done(f"{simulator.name} is shut down.")


@command(app)
def install(call: Call, phone: Which, file: Annotated[Path, typer.Argument(help="An .app folder or an .ipa.")]) -> None:
    """Owner: install an app."""
    _ = call.owner
    if not (file := file.expanduser()).exists():
        raise UsageError(f"There is no {file}.", "Give the .app folder or the .ipa file that Xcode built.")
    xcode = _xcode(call)
    handset = _named(xcode, phone)
    if not handset.is_up:
        remedy = "Start it with `phonewright ios boot`." if handset.is_simulator else "Plug it in, and unlock it."
        raise DeviceUnavailable(f"{handset.name} is not running or connected.", remedy)
    xcode.install(handset, file)
    call.output.done(f"Installed {file.name} on {handset.name}.")
