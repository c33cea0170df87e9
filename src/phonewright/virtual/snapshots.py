"""A running phone's whole state, saved under a name."""

from phonewright.advice import Advice
from phonewright.devices.android.adb.console import Console
from phonewright.errors import DeviceUnavailable, InputRejected, NotDelivered, NotFound, PhonewrightError, UsageError
from phonewright.gate import ApprovalSpec, Owner, Result
from phonewright.virtual.machine import Machine, machine_named
from phonewright.virtual.manager import EmulatorManager, Operation
from phonewright.virtual.registry import checked_name

#: The emulator's own, which it writes when it stops.
_QUICK_BOOT = "default_boot"
_SECONDS = 300
#: How many there may be before an agent must ask for another.
_UNASKED_SNAPSHOTS = 5
_LOAD = "Taking the virtual phone {} back to the snapshot {}"


def snapshots(manager: EmulatorManager, name: str | None) -> list[str]:
    manager.check_preset()
    return _names(_console(machine_named(manager.home, name)))


def save(manager: EmulatorManager, name: str | None, snapshot: str) -> Result:
    """Save a running virtual phone's whole state under a new name."""
    snapshot = _checked(snapshot)

    def work(operation: Operation, machine: Machine) -> str:
        kept = _names(console := _console(machine))
        if snapshot in kept:
            raise UsageError(f"{machine.name} has a snapshot {snapshot}.", "Give another name, or delete it first.")
        title = f"Saving the snapshot {snapshot} of the virtual phone {machine.name}"
        grant = None
        if manager.is_agent and len(kept) >= _UNASKED_SNAPSHOTS:
            reason = f"it has {len(kept)} already, and each can take gigabytes"
            grant = operation.consent(ApprovalSpec(title, reason, "always", bound_to=machine.record.id))
        with operation.holding(machine.serial, disrupts=False):
            operation.commit(grant, for_good=True)
            _send(operation, console, f"save {snapshot}")
        if snapshot not in _names(console):
            raise InputRejected("The emulator said OK, but has no such snapshot.", "Check the free disk space.")
        return f"Saved {machine.name} as {snapshot}."

    return manager.perform_on(name, "snapshot_save", work)


def load(manager: EmulatorManager, name: str | None, snapshot: str, owner: Owner | None = None) -> Result:
    """Take a virtual phone back to a snapshot. It waits for the owner."""
    snapshot = _checked(snapshot)

    def work(operation: Operation, machine: Machine) -> str:
        console = _console_with(machine, snapshot)
        title = _LOAD.format(machine.name, snapshot)
        with operation.irreversible(machine, title, "all that has changed on it since is lost", owner):
            _send(operation, console, f"load {snapshot}")
            operation.home.requests.withdraw_all(console.serial)
            try:
                # adb loses the phone for a moment.
                machine.await_boot(operation.watch)
            except PhonewrightError as error:
                operation.notes.append(f"It is not ready. {error.message}")
        return f"{machine.name} is back at {snapshot}."

    return manager.perform_on(name, "snapshot_load", work)


def delete(manager: EmulatorManager, name: str | None, snapshot: str, owner: Owner | None = None) -> Result:
    """Delete a snapshot. It waits for the owner."""
    snapshot = _checked(snapshot)

    def work(operation: Operation, machine: Machine) -> str:
        console = _console_with(machine, snapshot)
        title = f"Deleting the snapshot {snapshot} of the virtual phone {machine.name}"
        with operation.irreversible(machine, title, "it cannot be brought back", owner, disrupts=False):
            # A yes to loading this one is not a yes to the next of that name.
            operation.withdraw(_LOAD.format(machine.name, snapshot))
            _send(operation, console, f"delete {snapshot}")
        if snapshot in _names(console):
            raise InputRejected("The emulator said OK, but still has that snapshot.")
        return f"Deleted the snapshot {snapshot} of {machine.name}."

    return manager.perform_on(name, "snapshot_delete", work)


def _checked(snapshot: str) -> str:
    if (name := checked_name(snapshot, "snapshot")) == _QUICK_BOOT:
        raise UsageError(f"{name} is the emulator's own snapshot.", "Give another name.")
    return name


def _names(console: Console) -> list[str]:
    return [name for name in console.snapshots() if name != _QUICK_BOOT]


def _console(machine: Machine) -> Console:
    if not (machine.is_ready() and (console := machine.console())):
        raise DeviceUnavailable(
            f"{machine.name} is {machine.describe().state}, and snapshots are reached through a phone that is ready.",
            Advice.START_EMULATOR(name=machine.name),
        )
    return console


def _console_with(machine: Machine, snapshot: str) -> Console:
    if snapshot not in (kept := _names(console := _console(machine))):
        remedy = f"It has: {', '.join(kept)}." if kept else "It has none."
        raise NotFound(f"{machine.name} has no snapshot {snapshot}.", remedy)
    return console


def _send(operation: Operation, console: Console, command: str) -> None:
    """Sends the command once. If it was surely not delivered, nothing was touched."""
    try:
        console.run(f"avd snapshot {command}", _SECONDS)
    except NotDelivered:
        operation.ctx.entry.touched = False
        raise
