"""Stopping, wiping and destroying a virtual phone."""

from dataclasses import asdict, replace

from phonewright.advice import Advice
from phonewright.errors import PhonewrightError
from phonewright.gate import Owner, Result
from phonewright.gate.lock_pin import LockPin
from phonewright.virtual.machine import Machine
from phonewright.virtual.manager import EmulatorManager, Operation
from phonewright.virtual.registry import is_free, serial_on
from phonewright.virtual.starting import EmulatorSpec, start


def down(manager: EmulatorManager, name: str | None) -> Result:
    """Stop a virtual phone. It keeps its data."""

    def work(operation: Operation, machine: Machine) -> str:
        with operation.holding(machine.serial):
            if was_running := machine.is_running:
                operation.commit()
                if not machine.stop():
                    operation.notes.append("It did not answer, and was ended by force. Its latest changes may be lost.")
            operation.ctx.value = asdict(machine.describe())
        return f"{machine.name} is stopped, and keeps its data." if was_running else f"{machine.name} was not running."

    return manager.perform_on(name, "down", work)


def wipe(manager: EmulatorManager, name: str | None, owner: Owner | None = None, *, waits: bool = True) -> Result:
    """Its files are deleted now. With -wipe-data, they would stay on the disk until it was next started."""

    def work(operation: Operation, machine: Machine) -> str:
        was_running = machine.is_running
        _erase(operation, machine, f"Wiping the virtual phone {machine.name}", owner)
        machine = Machine(operation.home, operation.registry.keep(machine.record.afresh()), [])
        try:
            if was_running:
                machine = start(operation, machine.record, EmulatorSpec())
                if waits:
                    machine.await_boot(operation.watch)
        except PhonewrightError as error:
            operation.notes.append(Advice.EMULATOR_NOT_READY(cause=error.message, name=machine.name))
        operation.ctx.value = asdict(now := machine.describe())
        states = {"ready": f", and is ready as {now.serial}", "starting": ", and is starting"}
        return f"{machine.name} is wiped{states.get(now.state, '')}."

    return manager.perform_on(name, "wipe", work)


def destroy(manager: EmulatorManager, name: str | None, owner: Owner | None = None) -> Result:
    """Delete a virtual phone for good. It waits for the owner."""

    def work(operation: Operation, machine: Machine) -> str:
        _erase(operation, machine, f"Destroying the virtual phone {machine.name}", owner)
        operation.registry.drop(machine.record)
        if machine.record.port and (serial := serial_on(machine.record.port)) in operation.registry.scheduled():
            operation.notes.append(f"Schedules still name {serial}. `phonewright schedule list` shows them.")
        return f"{machine.name} is destroyed."

    return manager.perform_on(name, "destroy", work)


def _erase(operation: Operation, machine: Machine, title: str, owner: Owner | None) -> None:
    record = machine.record
    reason = "its apps, accounts, files and snapshots are deleted for good"
    with operation.irreversible(machine, title, reason, owner, str(record.image)):
        operation.home.requests.withdraw_all(operation.ctx.entry.serial)
        if machine.serial:
            operation.home.requests.withdraw_all(machine.serial)
        if machine.is_running:
            machine.stop(saving=False)
        # First, so that what an interruption leaves is made again and not booted.
        operation.registry.keep(replace(record, is_made=False))
        machine.avd.erase()
        # If something else has its port, the PIN may be that phone's.
        if record.port and (machine.serial or is_free(record.port)):
            LockPin(operation.home, serial_on(record.port)).set(None)
