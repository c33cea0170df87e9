"""Virtual phones."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from phonewright.cli.call import DEVICE, GATE, RESTRICTIONS, Call, command, group
from phonewright.cli.output import progress
from phonewright.errors import PhonewrightError, UsageError

if TYPE_CHECKING:
    from phonewright.gate import Owner, Result
    from phonewright.virtual.manager import EmulatorManager

app = group()
virtual = group(name="virtual")
snapshot = group("Save a running virtual phone's whole state, and go back to it.", name="snapshot")

_OPTIONS = [option for option in GATE if option.name != "idempotency_key"]
Name = Annotated[str | None, typer.Argument(metavar="NAME", help="The phone. With only one, it can be left out.")]
Names = Annotated[
    list[str] | None, typer.Argument(metavar="NAME", help="The phones. With only one, it can be left out.")
]
Snapshot = Annotated[str, typer.Argument(metavar="SNAPSHOT")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="For the owner: do not ask. It needs the passphrase, if any.")]


@command(app, _OPTIONS)
def up(
    call: Call,
    names: Names = None,
    android: Annotated[str | None, typer.Option(metavar="VERSION", help="For a new phone. By default, 14.")] = None,
    image: Annotated[
        str | None, typer.Option(metavar="KIND", help="google (the default), play, plain, or a package of the SDK.")
    ] = None,
    window: Annotated[bool, typer.Option("--window", help="Show the emulator's window.")] = False,
    cold: Annotated[bool, typer.Option("--cold", help="Boot Android afresh. Its data is kept.")] = False,
    accept_licence: Annotated[
        bool,
        typer.Option(
            "--accept-licence",
            "--accept-license",
            help="For the owner: accept Google's licences unread. It needs the passphrase, if any.",
        ),
    ] = False,
) -> int:
    """Start a virtual phone, installing and making what it needs. It is safe to repeat."""
    from phonewright.devices.sdk.images import Image
    from phonewright.virtual import starting

    manager = _manager(call)
    spec = starting.EmulatorSpec(android, image, window, cold, _owner(call, accept_licence))
    spec.of(Image.default())
    meant = [starting.name_for_up(manager, name) for name in _all_meant(call, names)]
    return _each(call, meant, lambda name: starting.up(manager, name, spec), halts=True)


@command(app, _OPTIONS)
def down(
    call: Call, names: Names = None, every: Annotated[bool, typer.Option("--all", help="Every one.")] = False
) -> int:
    """Stop a virtual phone. It keeps its data."""
    from phonewright.virtual import stopping
    from phonewright.virtual.machine import machine_named

    if every and (names or call.options.get("device")):
        raise UsageError("Give names or --all, not both.")
    manager = _manager(call)
    if every:
        meant = [phone.name for phone in manager.phones() if phone.state in ("ready", "starting")]
    else:
        meant = [machine_named(call.home, name).name for name in _all_meant(call, names)]
    return _each(call, meant, lambda name: stopping.down(manager, name))


@command(app, _OPTIONS)
def destroy(call: Call, name: Name = None, yes: Yes = False) -> int:
    """Delete a virtual phone and all that is on it. It asks first."""
    from phonewright.virtual import stopping

    return _show(call, lambda: stopping.destroy(_manager(call), _meant(call, name), _owner(call, yes)))


@command(virtual, DEVICE, RESTRICTIONS, default=True)
def _alone(call: Call) -> None:
    """List the virtual phones, wipe one, or work with its snapshots."""
    list_(call)


@command(virtual, DEVICE, RESTRICTIONS)
def list_(call: Call) -> None:
    """List the virtual phones that Phonewright has made."""
    phones = _manager(call).phones()
    rows = [(each.name, each.state, each.serial or "", each.android, each.image) for each in phones]
    heads = ("NAME", "STATE", "SERIAL", "ANDROID", "IMAGE")
    call.output.table(list(map(asdict, phones)), heads, rows, "There are none. `phonewright up` makes one.")


@command(virtual, _OPTIONS)
def wipe(call: Call, name: Name = None, yes: Yes = False) -> int:
    """Delete a virtual phone's data and snapshots, so that it is as new. It asks first."""
    from phonewright.virtual import stopping

    return _show(call, lambda: stopping.wipe(_manager(call), _meant(call, name), _owner(call, yes)))


@command(snapshot, DEVICE, RESTRICTIONS, name="list")
def list_snapshots(call: Call, name: Name = None) -> None:
    """List its snapshots."""
    from phonewright.virtual import snapshots

    kept = snapshots.snapshots(_manager(call), _meant(call, name))
    call.output.show(kept, "\n".join(kept) or "It has none. `phonewright virtual snapshot save SNAPSHOT` makes one.")


@command(snapshot, _OPTIONS)
def save(call: Call, label: Snapshot, name: Name = None) -> int:
    """Save its whole state under a new name."""
    from phonewright.virtual import snapshots

    return _show(call, lambda: snapshots.save(_manager(call), _meant(call, name), label))


@command(snapshot, _OPTIONS)
def load(call: Call, label: Snapshot, name: Name = None, yes: Yes = False) -> int:
    """Take it back to a snapshot, losing what has changed since. It asks first."""
    from phonewright.virtual import snapshots

    return _show(call, lambda: snapshots.load(_manager(call), _meant(call, name), label, _owner(call, yes)))


@command(snapshot, _OPTIONS)
def delete(call: Call, label: Snapshot, name: Name = None, yes: Yes = False) -> int:
    """Delete a snapshot. It asks first."""
    from phonewright.virtual import snapshots

    return _show(call, lambda: snapshots.delete(_manager(call), _meant(call, name), label, _owner(call, yes)))


def _manager(call: Call) -> "EmulatorManager":
    from phonewright.devices.sdk.programs import Watch
    from phonewright.virtual.manager import EmulatorManager

    manager = EmulatorManager(call.home, wait_options=call.wait_options(), watch=Watch(progress))
    if restriction := call.restriction():
        manager.restrictions.add(restriction, call.home.policy())
    return manager


def _owner(call: Call, is_claimed: bool) -> "Owner | None":
    return call.owner if is_claimed else None


def _meant(call: Call, name: str | None) -> str | None:
    return _by_device(call) if name is None else name


def _all_meant(call: Call, names: list[str] | None) -> Sequence[str | None]:
    return names if names else [_by_device(call)]


def _by_device(call: Call) -> str | None:
    """A --device that is not ours must not fall to the only phone that is."""
    from phonewright.virtual.machine import machine_named

    return machine_named(call.home, device).name if (device := call.options.get("device")) else None


def _outcome(work: Callable[[], "Result"]) -> "Result":
    try:
        return work()
    except PhonewrightError as error:
        if error.result is None or isinstance(error, UsageError):
            raise
        failed: Result = error.result
        return failed


def _show(call: Call, work: Callable[[], "Result"]) -> int:
    return call.output.result(_outcome(work))


def _each(call: Call, names: Sequence[str], work: Callable[[str], "Result"], *, halts: bool = False) -> int:
    """One result, whose value lists the phones that were dealt with."""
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


virtual.add_typer(snapshot)
app.add_typer(virtual)
