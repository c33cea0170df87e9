"""One call's way to a change: the locks, the lease, the owner's yes and the trace."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from phonewright.errors import (
    AppNotAllowed,
    Denied,
    DeviceBusy,
    ObserveOnly,
    Pending,
    RequestError,
    StoreError,
)
from phonewright.gate.consent import ApprovalSpec
from phonewright.gate.lease import Lease
from phonewright.gate.owner import Owner
from phonewright.gate.results import Result
from phonewright.policy.budget import Budget
from phonewright.store.requests import Question, Request
from phonewright.store.trace import Entry
from phonewright.virtual.machine import Machine, machine_named

if TYPE_CHECKING:
    from phonewright.virtual.manager import EmulatorManager

_LOCK_POLL_SECONDS = 0.1
#: Stands where a serial would, in requests and the trace. A serial comes and goes, and may pass to another phone.
_LABEL = "virtual"


class Operation:
    def __init__(self, manager: EmulatorManager, action: str) -> None:
        self.manager, self.home, self.watch, self.action = manager, manager.home, manager.watch, action
        self.entry = Entry(_LABEL, {"action": action})
        self.budget = Budget(self.home.store, _LABEL, manager.restrictions)
        self.notes: list[str] = []
        self.value: Any = None
        self._has_begun = False

    def check_policy(self) -> None:
        rules = self.manager.rules()
        if rules.mode == "observe":
            raise ObserveOnly("The mode is observe, so no virtual phone is changed.", "Only the owner can change that.")
        if any(restriction.apps is not None for restriction in rules.restrictions):
            raise AppNotAllowed("This work is limited to certain apps, and a whole phone is more than those.")
        self.budget.check(rules.policy)

    @contextmanager
    def alone_with(self, name: str, *, patient: bool = False) -> Iterator[None]:
        self.entry.serial = f"{_LABEL}:{name}"
        with self.locked(self.home.store.folder("locks") / f"virtual-{name}", name, patient=patient):
            yield

    @contextmanager
    def locked(self, file: Path, subject: str, *, patient: bool) -> Iterator[None]:
        lock, started, has_told = FileLock(file), time.monotonic(), False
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
        lease, idle_seconds = Lease(self.home.store, serial), self.home.policy().idle_minutes * 60
        with self.manager.own_gate(serial) as gate:
            try:
                gate.hold() if gate else lease.claim(idle_seconds, self.home.settings.busy_timeout)
                if lease.is_paused:
                    raise DeviceBusy(f"The owner has paused {serial}.", "Try again when they have resumed it.")
                if disrupts and (recording := self.home.recordings.on(serial)):
                    remedy = "End that with `phonewright routine stop` first."
                    raise DeviceBusy(f"{serial} is recording {recording.name}.", remedy)
                yield
            finally:
                lease.release()

    def consent(self, change: ApprovalSpec, owner: Owner | None = None, text: str = "") -> Request | None:
        """The owner's grant. None where it takes none, or where the caller has proved to be the owner."""
        if change.asks == "never" or (change.asks == "guarded" and self.manager.rules().mode == "autonomous"):
            return None
        question = self._question(change)
        if owner:
            self.entry.decisions.append("approved: by the owner's own command")
            self.home.requests.withdraw(question.kind, question.serial, question.subject)
            return None
        # What is under `code` is shown in full before the owner answers, and left out of lists and notices.
        details = {"reason": change.reason, "summary": list(change.summary), **({"code": text} if text else {})}
        request = self.home.requests.standing(question) or self.home.ask(question, details)
        if request.state == "denied":
            remedy = "Do not try another way to do the same thing."
            raise Denied(f"The owner said no: {request.title}.", remedy, approval_id=request.id)
        if request.state == "open":
            self.home.announce(request)
            raise Pending(
                f"{change.title} needs the owner's approval: {change.reason}.",
                f"When the owner has run `phonewright approve {request.id}`, make the same call again.",
                approval_id=request.id,
            )
        return request

    def withdraw(self, title: str) -> None:
        self.home.requests.withdraw("action", self.entry.serial, self.home.cipher.digest(title))

    def withdraw_all(self, serial: str) -> None:
        """A yes that was given about a phone as it was does not hold for what takes its place."""
        self.home.store.change(
            """UPDATE requests SET state = 'withdrawn'
            WHERE serial = ? AND kind IN ('action', 'handoff') AND state IN ('open', 'approved')""",
            serial,
        )

    def commit(self, grant: Request | None = None, *, for_good: bool = False) -> None:
        """The last step before a change. Once one that is `for_good` is on the disk, it cannot read as `failed`."""
        self.watch.pulse()
        if not self._has_begun:
            # Waiting for a lock or the lease takes time, in which the owner may have changed the policy.
            self.check_policy()
        with self.home.store.transaction(durable=True):
            if grant and not self.home.requests.use(grant):
                raise RequestError("The approval ran out before it could be used.", "Make the call again.")
            self.entry.decisions += [f"approved: {grant.id}"] if grant else []
            if not self._has_begun:
                self.budget.spend(self.home.policy())
            self.entry.touched |= for_good
            self.entry.message = "It was begun, and no outcome was recorded."
            self.home.trace.write(self.entry)
        self._has_begun = True

    def finish(self, result: Result) -> Result:
        entry = self.entry
        result.notes, result.value, result.seconds = self.notes, self.value, time.time() - entry.at
        entry.status, entry.message, entry.seconds = result.status, result.message, result.seconds
        entry.code = result.error.code if result.error else None
        try:
            self.home.trace.write(entry)
            self.home.trace.prune_if_due(entry.id or 0)
        except StoreError as error:
            result.notes.append(f"This could not be recorded. {error.message}")
        return result

    def _question(self, change: ApprovalSpec) -> Question:
        digest = self.home.cipher.digest
        binding = digest(change.summary, change.bound_to)
        return Question("action", self.entry.serial, digest(change.title), binding, change.title)
