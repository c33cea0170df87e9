"""What work on a virtual phone adds to an action: locks, and a lease that it takes only while the phone runs."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from phonewright.advice import Advice
from phonewright.devices.sdk.programs import Watch
from phonewright.errors import DeviceBusy
from phonewright.gate import ActionContext, ApprovalSpec, Gate, Owner
from phonewright.gate.lease import Lease
from phonewright.store.requests import Request
from phonewright.store.trace import Decision
from phonewright.virtual.machine import Machine, machine_named

_LOCK_POLL_SECONDS = 0.1
#: The gate by which a caller itself drives a serial, if it does.
OwnGate = Callable[[str], AbstractContextManager[Gate | None]]


class Operation:
    """One action on a virtual phone, which may be stopped or not yet made."""

    def __init__(self, ctx: ActionContext, watch: Watch, own_gate: OwnGate) -> None:
        self.ctx = ctx
        self.home = ctx.home
        self.notes = ctx.notes
        self.watch = watch
        self._own_gate = own_gate

    @contextmanager
    def alone_with(self, name: str, *, patient: bool = False) -> Iterator[None]:
        # A serial comes and goes, and may pass to another phone, so requests and the trace go by the name.
        self.ctx.entry.serial = f"{self.ctx.serial}:{name}"
        with self.locked(self.home.store.folder("locks") / f"virtual-{name}", name, patient=patient):
            yield

    @contextmanager
    def locked(self, file: Path, subject: str, *, patient: bool) -> Iterator[None]:
        lock = FileLock(file)
        started = time.monotonic()
        has_told = False
        while not lock.is_locked:
            with suppress(Timeout):
                lock.acquire(_LOCK_POLL_SECONDS)
                break
            self.watch.pulse()
            if not patient and time.monotonic() - started >= self.home.settings.busy_timeout:
                raise DeviceBusy(f"Another call is working on {subject}.", "Try again when it has finished.")
            if patient and not has_told:
                self.watch.tell(f"Waiting for another call that is working on {subject}.")
                has_told = True
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def on(self, name: str | None) -> Iterator[Machine]:
        """That phone, as it is once no other call is working on it."""
        name = machine_named(self.home, name).name
        with self.alone_with(name):
            yield machine_named(self.home, name)

    @contextmanager
    def holding(self, machine: Machine, *, disrupts: bool = True) -> Iterator[None]:
        """Takes the lease, as any input would, so that the phone is not pulled from under whoever drives it."""
        if (serial := machine.serial) is None:
            yield
            return
        lease = Lease(self.home.store, serial)
        idle_seconds = self.home.policy().idle_minutes * 60
        with self._own_gate(serial) as gate:
            try:
                if gate:
                    gate.hold()
                else:
                    lease.claim(idle_seconds, self.home.settings.busy_timeout)
                if lease.is_paused:
                    raise DeviceBusy(f"The owner has paused {serial}.", "Try again when they have resumed it.")
                if disrupts and (recording := self.home.recordings.on(serial)):
                    remedy = Advice.END_RECORDING()
                    raise DeviceBusy(f"{serial} is recording {recording.name}.", remedy)
                yield
            finally:
                lease.release()

    def consent(self, spec: ApprovalSpec, owner: Owner | None = None) -> Request | None:
        """The owner's grant. None where it takes none, or where the caller has proved to be the owner."""
        if owner is None:
            return self.ctx.enforcer.clear_change(spec, self.ctx.entry)
        self.ctx.entry.log(Decision("approved", "by the owner's own command"))
        self.withdraw(spec.title)
        return None

    def withdraw(self, title: str) -> None:
        self.home.requests.withdraw("action", self.ctx.entry.serial, self.home.cipher.digest(title))

    def commit(self, grant: Request | None = None, *, for_good: bool = False) -> None:
        """Journal a change that is about to be made. One that is `for_good` cannot then read as `failed`."""
        if self.ctx.entry.id is None:
            # Waiting for a lock or the lease takes time, in which the owner may have changed the policy.
            self.ctx.enforcer.refresh()
            self.ctx.enforcer.check_may_act()
        self.ctx.journal(grant, touches=for_good)
