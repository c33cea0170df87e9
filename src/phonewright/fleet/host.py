"""A host's side of the fleet. An attempt is an ordinary run, under this home folder's policy, approvals and secrets."""

import asyncio
import json
import socket
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from temporalio import activity
from temporalio.client import AsyncActivityCancelledError
from temporalio.service import RPCError

from phonewright.advice import Advice
from phonewright.devices.discovery import all_phones
from phonewright.devices.inputs import Key
from phonewright.errors import DeviceBusy, Interrupted, PhonewrightError, RoutineError, UsageError
from phonewright.fleet import messages
from phonewright.fleet.messages import Attempt, Outcome, Phone
from phonewright.gate import Gate, Home, Hooks, Result
from phonewright.policy.rules import Restriction
from phonewright.routines import params
from phonewright.routines.approval import await_approval
from phonewright.routines.library import Library
from phonewright.routines.replay.parallel import STOP_SECONDS, PhoneRun
from phonewright.routines.replay.resuming import check_may_start
from phonewright.routines.replay.start import check_timeout, run_routine
from phonewright.routines.schedules.unattended import while_awake
from phonewright.store import Entry

_BEAT_SECONDS = 0.1
_LISTING_SECONDS = 1


@dataclass(frozen=True)
class Offer:
    """What the host's owner has put at the fleet's disposal."""

    name: str
    #: Each serial, with its tags.
    phones: Mapping[str, Sequence[str]]
    #: None means every approved one.
    routines: Sequence[str] | None = None
    restriction: Restriction | None = None
    unlocks: bool = False


class NoSuchRoutine(RoutineError):
    """The host offers no such routine. It has a class because error messages stay on the host."""


class _StillWanted(Hooks):
    """Asks the cluster before each input whether the attempt is still open.

    The library's own heartbeats find that out in the background, which is too late for a worker that was suspended.
    """

    def __init__(self, serial: str) -> None:
        info = activity.info()
        #: Each heartbeat replaces the last one's details, so these must carry them too.
        self.progress = Outcome(serial, "running")
        self._handle = activity.client().get_async_activity_handle(task_token=info.task_token)
        self._silence = info.heartbeat_timeout or timedelta()
        self._loop = asyncio.get_running_loop()
        self._is_open = True
        self._is_locking = False

    def before_action(self, entry: Entry) -> None:
        super().before_action(entry)
        if not entry.preparatory:
            self._is_locking = entry.run is None and entry.action.get("key") == Key.SLEEP

    def before_input(self) -> None:
        # A phone that this attempt has unlocked must not be left so.
        if not self._is_locking:
            self.check()
        super().before_input()

    def check(self) -> None:
        """Raises unless the cluster confirms the attempt, and always after that. It blocks the calling thread."""
        self._is_open = self._is_open and self._is_confirmed()
        if not self._is_open:
            raise Interrupted("The fleet has given up on this attempt, or cannot be reached.")

    def _is_confirmed(self) -> bool:
        # The monotonic clock stands still while a computer sleeps.
        asked = datetime.now(UTC)
        beat = self._handle.heartbeat(self.progress, rpc_timeout=self._silence)
        try:
            # A cancelled run still waits for its outcome, so the step that has begun may finish.
            with suppress(AsyncActivityCancelledError):
                asyncio.run_coroutine_threadsafe(beat, self._loop).result()
        except RPCError:
            return False
        return datetime.now(UTC) - asked < self._silence


@dataclass
class Host:
    """Lists this host's phones for the cluster, and runs routines on them."""

    home: Home
    offer: Offer
    tell: Callable[[str], None]
    _states: dict[str, str] = field(default_factory=dict)

    @property
    def identity(self) -> str:
        """Two computers may be given one name, and must still never get each other's attempts."""
        mark = self.home.cipher.digest("fleet", socket.gethostname(), str(self.home.settings.home))
        return f"{self.offer.name}#{mark[:8]}"

    @activity.defn(name=messages.OFFER)
    async def phones(self) -> list[Phone]:
        # If listing them hangs, the states last seen will do: an attempt finds out for itself.
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.to_thread(self._list), _LISTING_SECONDS)
        return [
            Phone(serial, self.identity, self._states.get(serial, "absent"), list(tags))
            for serial, tags in self.offer.phones.items()
        ]

    @activity.defn(name=messages.ATTEMPT)
    async def attempt(self, attempt: Attempt) -> Outcome:
        """It raises nothing, because an exception's text would enter the history."""
        serial = attempt.serial
        run_id = activity.info().workflow_id
        if serial not in self.offer.phones:
            return Outcome(serial, "failed", code="not_offered")
        # Should the cluster deliver this again, as after a workflow's reset, the first result is given back.
        key = f"fleet {run_id} on {serial}"
        wanted = _StillWanted(serial)

        def work(gate: Gate) -> Result:
            wanted.check()
            with gate.hooked(wanted):
                return self._carry_out(gate, attempt, key)

        try:
            run = PhoneRun(
                *(self.home, serial, work),
                wait=attempt.job.wait,
                restriction=self.offer.restriction,
                beside=list(self.offer.phones),
            )
        except UsageError as error:
            return Outcome(serial, "failed", code=error.code)
        deadline = float("inf")
        while run.result is None and time.monotonic() < deadline:
            request = asked.id if (asked := run.waits_for) else None
            status = "waiting" if request else "running"
            wanted.progress = Outcome(serial, status, steps=run.steps, seconds=round(run.seconds, 1), request=request)
            activity.heartbeat(wanted.progress)
            try:
                await asyncio.sleep(_BEAT_SECONDS)
            except asyncio.CancelledError:
                run.stopping.set()
                deadline = min(deadline, time.monotonic() + STOP_SECONDS)
        result = run.result_so_far()
        said = f"{run_id}: {attempt.job.routine} on {serial}: {result.status}. {result.error or result.message}"
        # What cannot be scrubbed cannot be shown.
        with suppress(PhonewrightError):
            self.tell(self.home.scrubber().text(said))
        return _outcome(run, result)

    def _list(self) -> None:
        try:
            self._states = {row.serial: row.state for row in all_phones(self.home.settings)}
        except PhonewrightError:
            self._states = {}

    def _carry_out(self, gate: Gate, attempt: Attempt, key: str) -> Result:
        job = attempt.job
        library = Library(self.home, gate.serial)
        if job.routine not in library.names() or job.routine not in (self.offer.routines or [job.routine]):
            raise NoSuchRoutine(f"This worker offers no routine {job.routine}.")
        if recording := self.home.recordings.on(gate.serial):
            raise DeviceBusy(f"{gate.serial} is recording {recording.name}.", Advice.END_RECORDING())
        # A draft that the owner has not approved does not stop the version that they have.
        routine = library.latest_approved(job.routine) or library.current(job.routine)
        # The phone is not unlocked for a run that could not start.
        params.bind(routine.code, job.params)
        check_timeout(job.timeout)
        await_approval(gate, routine)
        # A schedule always begins at the top, which nobody has chosen for this one time.
        if attempt.is_scheduled:
            check_may_start(gate, routine.name)
        self._check_for_secrets([each.strip() for each in job.params.values()])

        def run() -> Result:
            how: dict[str, Any] = {"heals": job.heals, "from_the_top": job.restart}
            return run_routine(gate, routine, job.params, seconds=job.timeout, idempotency_key=key, **how)

        return while_awake(gate, run) if self.offer.unlocks else run()

    def _check_for_secrets(self, values: list[str]) -> None:
        if self.home.scrubber().holds_secret(json.dumps(values, ensure_ascii=False)):
            raise UsageError(
                "A parameter holds the value of a secret, which is now in Temporal's history.", "Change it."
            )


def _outcome(run: PhoneRun, result: Result) -> Outcome:
    facts = result.run or {}
    error = result.error
    return Outcome(
        run.serial,
        result.status,
        touched=result.touched or run.touched,
        code="no_such_routine" if isinstance(error, NoSuchRoutine) else error.code if error else None,
        steps=sum(step.status == "done" for step in result.steps),
        line=result.line,
        seconds=round(run.seconds, 1),
        run=facts.get("id"),
        version=facts.get("version"),
        request=result.approval_id or result.handoff_id if result.status == "pending" else None,
    )
