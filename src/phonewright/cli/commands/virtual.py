"""Commands that start, stop and delete Android emulators, keep their snapshots, and work Xcode's simulators."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from phonewright.cli.call import DEVICE, RESTRICTIONS, WAIT, Call, Group, command
from phonewright.cli.output import progress
from phonewright.devices.ios.parse_xcode import Handset
from phonewright.devices.ios.xcode import INSTALL_REMEDY, Xcode
from phonewright.devices.sdk.images import Image
from phonewright.devices.sdk.programs import Watch
from phonewright.errors import DeviceUnavailable, PhonewrightError, UsageError
from phonewright.gate import Owner, Result
from phonewright.virtual import snapshots, starting, stopping
from phonewright.virtual.machine import machine_named
from phonewright.virtual.manager import EmulatorManager, Operation

virtual = Group("virtual")
snapshot = Group("snapshot", "Save a running virtual phone's whole state, and go back to it.", parent=virtual)
ios = Group("ios", "List iPhones and simulators, start them and install apps, with Xcode.")

_OPTIONS = [*DEVICE, *WAIT, *RESTRICTIONS]
Name = Annotated[str | None, Argument(metavar="NAME", help="The phone. With only one, it can be left out.")]
Names = Annotated[list[str] | None, Argument(metavar="NAME", help="The phones. With only one, it can be left out.")]
Snapshot = Annotated[str, Argument(metavar="SNAPSHOT")]
Yes = Annotated[bool, Option("--yes", "-y", help="For the owner: do not ask. It needs the passphrase, if any.")]

Which = Annotated[str, Argument(metavar="PHONE", help="A name or a UDID from `ios list`.")]


@command(_OPTIONS)
def up(
    call: Call,
    names: Names = None,
    android: Annotated[str | None, Option(metavar="VERSION", help="For a new phone. By default, 14.")] = None,
    image: Annotated[
        str | None, Option(metavar="KIND", help="google (the default), play, plain, or a package of the SDK.")
    ] = None,
    window: Annotated[bool, "Show the emulator's window."] = False,
    cold: Annotated[bool, "Boot Android afresh. Its data is kept."] = False,
    accept_licence: Annotated[
        bool,
        Option(
            "--accept-licence",
            "--accept-license",
            help="For the owner: accept Google's licences unread. It needs the passphrase, if any.",
        ),
    ] = False,
) -> int:
    """Start a virtual phone, installing and making what it needs. It is safe to repeat."""
    manager = _manager(call)
    spec = starting.EmulatorSpec(android, image, window, cold, _owner(call, accept_licence))
    spec.of(Image.default())
    meant = [starting.name_for_up(manager, name) for name in _all_meant(call, names)]
    return _each(call, meant, lambda name: starting.up(manager, name, spec), halts=True)


@command(_OPTIONS)
def down(call: Call, names: Names = None, every: Annotated[bool, Option("--all", help="Every one.")] = False) -> int:
    """Stop a virtual phone. It keeps its data."""
    if every and (names or call.options.get("device")):
        raise UsageError("Give names or --all, not both.")
    manager = _manager(call)
    if every:
        meant = [phone.name for phone in manager.phones() if phone.state in ("ready", "starting")]
    else:
        meant = [machine_named(call.home, name).name for name in _all_meant(call, names)]
    return _each(call, meant, lambda name: stopping.down(manager, name))


@command(_OPTIONS)
def destroy(call: Call, name: Name = None, yes: Yes = False) -> Result:
    """Delete a virtual phone and all that is on it. It asks first."""
    return _outcome(lambda: stopping.destroy(_manager(call), _meant(call, name), _owner(call, yes)))


@virtual.default(DEVICE, RESTRICTIONS)
def _alone(call: Call) -> None:
    """List the virtual phones, wipe one, or work with its snapshots."""
    list_(call)


@virtual.command(DEVICE, RESTRICTIONS)
def list_(call: Call) -> None:
    """List the virtual phones that Phonewright has made."""
    phones = _manager(call).phones()
    rows = [(each.name, each.state, each.serial or "", each.android, each.image) for each in phones]
    heads = ("NAME", "STATE", "SERIAL", "ANDROID", "IMAGE")
    call.output.table(list(map(asdict, phones)), heads, rows, "There are none. `phonewright up` makes one.")


@virtual.command(_OPTIONS)
def wipe(call: Call, name: Name = None, yes: Yes = False) -> Result:
    """Delete a virtual phone's data and snapshots, so that it is as new. It asks first."""
    return _outcome(lambda: stopping.wipe(_manager(call), _meant(call, name), _owner(call, yes)))


@snapshot.command(DEVICE, RESTRICTIONS, name="list")
def list_snapshots(call: Call, name: Name = None) -> None:
    """List its snapshots."""
    kept = snapshots.snapshots(_manager(call), _meant(call, name))
    call.output.show(kept, "\n".join(kept) or "It has none. `phonewright virtual snapshot save SNAPSHOT` makes one.")


@snapshot.command(_OPTIONS)
def save(call: Call, label: Snapshot, name: Name = None) -> Result:
    """Save its whole state under a new name."""
    return _outcome(lambda: snapshots.save(_manager(call), _meant(call, name), label))


@snapshot.command(_OPTIONS)
def load(call: Call, label: Snapshot, name: Name = None, yes: Yes = False) -> Result:
    """Take it back to a snapshot, losing what has changed since. It asks first."""
    return _outcome(lambda: snapshots.load(_manager(call), _meant(call, name), label, _owner(call, yes)))


@snapshot.command(_OPTIONS)
def delete(call: Call, label: Snapshot, name: Name = None, yes: Yes = False) -> Result:
    """Delete a snapshot. It asks first."""
    return _outcome(lambda: snapshots.delete(_manager(call), _meant(call, name), label, _owner(call, yes)))


def _manager(call: Call) -> EmulatorManager:
    manager = EmulatorManager(call.home, wait_options=call.wait_options(), watch=Watch(progress))
    if restriction := call.restriction():
        manager.restrictions.add(restriction, call.home.policy())
    return manager


def _owner(call: Call, is_claimed: bool) -> Owner | None:
    return call.owner if is_claimed else None


def _meant(call: Call, name: str | None) -> str | None:
    return _by_device(call) if name is None else name


def _all_meant(call: Call, names: list[str] | None) -> Sequence[str | None]:
    return names if names else [_by_device(call)]


def _by_device(call: Call) -> str | None:
    """The virtual phone that --device names. Any other serial is an error, so that no phone is picked by guess."""
    return machine_named(call.home, device).name if (device := call.options.get("device")) else None


def _outcome(work: Callable[[], Result]) -> Result:
    """The result of the work, even where it raised an error that carries one."""
    try:
        return work()
    except PhonewrightError as error:
        if error.result is None or isinstance(error, UsageError):
            raise
        failed: Result = error.result
        return failed


def _each(call: Call, names: Sequence[str], work: Callable[[str], Result], *, halts: bool = False) -> int:
    """Works on each phone, and shows one result, whose value lists the phones that were dealt with."""
    results = []
    for name in dict.fromkeys(names):
        results.append(_outcome(partial(work, name)))
        if halts and results[-1].error:
            break
    if not results:
        call.output.done("No virtual phone is running.", value=[])
        return 0
    done = [each for each in results if each.status == "done"]
    first, *others = [each for each in results if each.status != "done"] or [
        replace(done[0], message="\n".join(each.message for each in done))
    ]
    notes = [each.message for each in [*done, *others]] if first.error else []
    notes += dict.fromkeys(note for each in results for note in each.notes)
    seconds = sum(each.seconds for each in results)
    return call.output.result(replace(first, notes=notes, value=[each.value for each in done], seconds=seconds))


def _xcode(call: Call) -> Xcode:
    if xcode := Xcode.find(call.settings):
        return xcode
    raise DeviceUnavailable("Xcode's xcrun was not found.", INSTALL_REMEDY)


def _iphone_named(xcode: Xcode, given: str, *, simulator: bool = False) -> Handset:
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


@ios.command(name="list")
def list_iphones(call: Call) -> None:
    """List the simulators and the paired iPhones that Xcode knows."""
    handsets = _xcode(call).handsets()
    states = {(True, True): "booted", (True, False): "shut down", (False, True): "connected", (False, False): "away"}
    rows = [(each.udid, each.name, states[each.is_simulator, each.is_up]) for each in handsets]
    call.output.table(list(map(asdict, handsets)), ("UDID", "NAME", "STATE"), rows, "Xcode knows no iPhone.")


@ios.command(RESTRICTIONS)
def boot(call: Call, phone: Which) -> None:
    """Start a simulator, and wait until it is up."""
    _on_simulator(call, phone, "ios_boot", Xcode.boot, "{name} is up, as {serial}.")


@ios.command(RESTRICTIONS)
def shutdown(call: Call, phone: Which) -> None:
    """Stop a simulator. Its apps and data are kept."""
    _on_simulator(call, phone, "ios_shutdown", Xcode.shut_down, "{name} is shut down.")


def _on_simulator(call: Call, phone: str, verb: str, change: Callable[[Xcode, Handset], None], said: str) -> None:
    """Makes the change under the policy, with the simulator's lease held, and traces it."""
    xcode = _xcode(call)
    simulator = _iphone_named(xcode, phone, simulator=True)
    serial = f"ios:{simulator.udid}"

    def work(operation: Operation) -> str:
        operation.ctx.entry.serial = serial
        with operation.holding(serial if simulator.is_up else None):
            operation.commit()
            change(xcode, simulator)
        return said.format(name=simulator.name, serial=serial)

    call.output.done(_manager(call).perform(verb, work).message, serial=serial)


@ios.command()
def install(call: Call, phone: Which, file: Annotated[Path, Argument(help="An .app folder or an .ipa.")]) -> None:
    """Owner: install an app."""
    _ = call.owner
    if not (file := file.expanduser()).exists():
        raise UsageError(f"There is no {file}.", "Give the .app folder or the .ipa file that Xcode built.")
    xcode = _xcode(call)
    handset = _iphone_named(xcode, phone)
    if not handset.is_up:
        remedy = "Start it with `phonewright ios boot`." if handset.is_simulator else "Plug it in, and unlock it."
        raise DeviceUnavailable(f"{handset.name} is not running or connected.", remedy)
    xcode.install(handset, file)
    call.output.done(f"Installed {file.name} on {handset.name}.")
