"""Takes operations on virtual phones through the gate, with their locks, leases and approvals."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NoReturn

from filelock import FileLock, Timeout
from pydantic import Field

from phonewright.advice import Advice
from phonewright.devices.inputs import Input, Key
from phonewright.devices.protocol import Capability, Device, Focus, lacking
from phonewright.devices.sdk.programs import Watch
from phonewright.errors import AppNotAllowed, DeviceBusy, Interrupted, OutcomeUnknown, PhonewrightError, SdkError
from phonewright.gate import Action, ActionContext, ApprovalSpec, Gate, Home, Owner, Result, WaitOptions
from phonewright.gate.hooks import Cancellable
from phonewright.gate.lease import Lease
from phonewright.policy.rules import Restrictions
from phonewright.screen import Screen
from phonewright.store import Decision, Request
from phonewright.virtual.machine import Machine, VirtualPhone, machine_named, machines
from phonewright.virtual.registry import Registry

_LOCK_POLL_SECONDS = 0.1


class _Host(Device):
    """The gate's device for these operations: this computer, which has no screen and takes no input."""

    serial = "virtual"
    capabilities = frozenset[Capability]()
    keys = frozenset[Key]()

    def is_virtual(self) -> bool:
        return True

    def observe(self) -> Screen:
        raise lacking(Capability.TREE)

    def focus(self) -> Focus:
        raise lacking(Capability.TREE)

    def system_surfaces(self) -> frozenset[str]:
        return frozenset()

    def prepare(self, what: Input) -> NoReturn:
        raise lacking(Capability.INPUT)


class _HostAction(Action):
    """Runs an operation, and reports a failure after its first change as an unknown outcome."""

    work: Callable[[ActionContext], str] = Field(exclude=True)

    holds_phone = False
    is_resumable = True
    is_scrubbed = False

    def run(self, ctx: ActionContext) -> str:
        _check_policy(ctx)
        try:
            return self.work(ctx)
        except PhonewrightError as cause:
            error = cause
        except OSError as cause:
            said = f"A file of the SDK or of the virtual phone cannot be used: {cause.strerror}."
            where = cause.filename or "its folder"
            error = SdkError(said, f"Check the free disk space, and the permissions of {where}.")
        except KeyboardInterrupt:
            error = _CtrlC("Interrupted.")
        if ctx.entry.touched:
            remedy = f"It may be partly done, so look before asking again. {error.remedy}".strip()
            raise OutcomeUnknown(error.message, remedy, cause=error.code)
        raise error


def _check_policy(ctx: ActionContext) -> None:
    ctx.enforcer.rules.check_preset(None)
    ctx.enforcer.check_may_act()
    if any(restriction.apps is not None for restriction in ctx.enforcer.rules.restrictions):
        raise AppNotAllowed("This work is limited to certain apps, and a whole phone is more than those.")


class _CtrlC(Interrupted):
    """Carries a `KeyboardInterrupt` through the gate, so that it is journalled."""


@dataclass
class EmulatorManager:
    """Starts, stops and deletes emulators for one caller, under the owner's policy."""

    home: Home
    restrictions: Restrictions = field(default_factory=Restrictions)
    wait_options: WaitOptions = field(default_factory=WaitOptions)
    watch: Watch = field(default_factory=Watch)
    #: An agent also asks before it takes gigabytes of the owner's disk.
    is_agent: bool = False

    def own_gate(self, serial: str) -> AbstractContextManager[Gate | None]:
        """The gate by which this caller is itself driving that phone, if it is."""
        return nullcontext()

    def check_preset(self) -> None:
        """Raises unless this caller may list virtual phones."""
        self.restrictions.over(self.home.policy()).check_preset(None)

    def phones(self) -> list[VirtualPhone]:
        self.check_preset()
        return [machine.describe() for machine in machines(self.home)]

    def perform(self, verb: str, work: Callable[["Operation"], str]) -> Result:
        """Anything but `done` is raised, with its result in the error."""
        action = _HostAction(action=f"virtual_{verb}", work=lambda ctx: work(Operation(ctx, self)))
        gate = Gate(self.home, _Host(), self.wait_options, restrictions=self.restrictions)
        with gate.hooked(Cancellable(self.watch.pulse)):
            result = gate.perform(action)
        if isinstance(result.error, _CtrlC):
            raise KeyboardInterrupt
        if result.error:
            result.error.result = result
            raise result.error
        return result

    def perform_on(self, name: str | None, verb: str, work: Callable[["Operation", Machine], str]) -> Result:
        """Performs `work` on an existing phone, whose state is read once its lock is held."""

        def locked(operation: Operation) -> str:
            meant = machine_named(self.home, name).name
            with operation.lock_phone(meant):
                return work(operation, machine_named(self.home, meant))

        return self.perform(verb, locked)


class Operation:
    """One action on a virtual phone, which may be stopped or not yet made."""

    def __init__(self, ctx: ActionContext, manager: EmulatorManager) -> None:
        self.ctx = ctx
        self.home = ctx.home
        self.notes = ctx.notes
        self.registry = Registry(ctx.home.store)
        self.watch = manager.watch
        self._own_gate = manager.own_gate

    def lock_phone(self, name: str, *, patient: bool = False) -> AbstractContextManager[None]:
        # A serial comes and goes, and may pass to another phone, so requests and the trace go by the name.
        self.ctx.entry.serial = f"{self.ctx.serial}:{name}"
        return self.locked(self.home.store.folder("locks") / f"virtual-{name}", name, patient=patient)

    @contextmanager
    def locked(self, file: Path, subject: str, *, patient: bool) -> Iterator[None]:
        lock = FileLock(file)
        started = time.monotonic()
        for attempt in count():
            with suppress(Timeout):
                lock.acquire(_LOCK_POLL_SECONDS)
                break
            self.watch.pulse()
            if not patient and time.monotonic() - started >= self.home.settings.busy_timeout:
                raise DeviceBusy(f"Another call is working on {subject}.", "Try again when it has finished.")
            if patient and attempt == 0:
                self.watch.tell(f"Waiting for another call that is working on {subject}.")
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def holding(self, serial: str | None, *, disrupts: bool = True) -> Iterator[None]:
        """Takes the lease, as any input would, so that the phone is not pulled from under whoever drives it."""
        if serial is None:
            yield
            return
        lease = Lease(self.home.store, serial)
        with self._own_gate(serial) as gate:
            try:
                if gate:
                    gate.hold()
                else:
                    lease.claim(self.home.policy().idle_minutes * 60, self.home.settings.busy_timeout)
                if lease.is_paused:
                    raise DeviceBusy(f"The owner has paused {serial}.", "Try again when they have resumed it.")
                if disrupts and (recording := self.home.recordings.on(serial)):
                    raise DeviceBusy(f"{serial} is recording {recording.name}.", Advice.END_RECORDING())
                yield
            finally:
                lease.release()

    @contextmanager
    def irreversible(
        self, machine: Machine, title: str, reason: str, owner: Owner | None, *summary: str, disrupts: bool = True
    ) -> Iterator[None]:
        """Asks the owner, takes the lease and journals, ahead of a change that cannot be undone."""
        grant = self.consent(ApprovalSpec(title, reason, "always", summary, bound_to=machine.record.id), owner)
        with self.holding(machine.serial, disrupts=disrupts):
            self.commit(grant, for_good=True)
            yield

    def consent(self, spec: ApprovalSpec, owner: Owner | None = None) -> Request | None:
        """The owner's grant, or None if none is needed or the caller is the owner."""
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
            _check_policy(self.ctx)
        self.ctx.journal(grant, touches=for_good)
