"""Keeps the schedules going. Any number of these may run at once."""

import dataclasses
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from filelock import FileLock, Timeout

from phonewright.errors import DeviceBusy, InternalError, RequestError, StoreError
from phonewright.gate import Home
from phonewright.routines.replay.history import Runs
from phonewright.routines.schedules.outcome import Outcome
from phonewright.routines.schedules.times import in_zone
from phonewright.routines.schedules.timetable import Schedules
from phonewright.routines.schedules.unattended import run_unattended
from phonewright.store.schedules import Claim, Schedule

#: Each try at a busy phone is a line in the trace.
_RETRY_SECONDS = 30
_TICK_SECONDS = 5


class Scheduler:
    """Claims each time that falls due, runs its routine once, and tells the owner how that went."""

    def __init__(self, home: Home, clock: Callable[[], float] = time.time) -> None:
        self._home = home
        self._schedules = Schedules(home)
        self._clock = clock
        #: When this process last found a due time's phone busy.
        self._busy_at: dict[tuple[int, float], float] = {}
        self.has_sent_input = False

    def watch(self, tell: Callable[[str], None], goes_on: Callable[[], bool] = lambda: True) -> None:
        trouble = ""
        while goes_on():
            try:
                for outcome in self.tick():
                    tell(f"{outcome}\n")
                trouble = ""
            except StoreError as error:
                # A disk that is full for a while must not end tomorrow's runs.
                if trouble != str(error):
                    tell(f"error: {error}")
                trouble = str(error)
            time.sleep(_TICK_SECONDS)

    def tick(self) -> Iterator[Outcome]:
        """Do all that is due now. Each outcome is stored, and sent to the owner, before it is yielded."""
        for schedule in self._schedules.all():
            try:
                # The system frees this lock when its process dies, which tells a dead run from a slow one.
                with suppress(Timeout), FileLock(self._home.store.folder("locks") / f"schedule-{schedule.id}", 0):
                    for claim in self._schedules.unsettled(schedule):
                        yield from self._follow_up(schedule, claim)
                    yield from self._start(schedule)
            except StoreError:
                raise
            except Exception as error:  # one schedule's trouble must not end the others
                yield from self._report_trouble(schedule, InternalError.of(error))

    def _start(self, schedule: Schedule) -> Iterator[Outcome]:
        """Of the times that have passed, only the latest can run, and only if it is not too late."""
        now = self._clock()
        times = [] if schedule.paused else self._schedules.unclaimed(schedule, now)
        runs = times.pop() if times and not self._is_too_late(schedule, times[-1]) else None
        if times and self._schedules.claim(schedule, times[-1], now):
            others = f", as was each from {in_zone(times[0], schedule.zone)} on" if len(times) > 1 else ""
            why = "The scheduler was not running or was held up by another run, or the clock was set forward."
            yield self._end(schedule, times[-1], "missed", f"This time was missed{others}. {why}")
        if runs is not None and self._schedules.claim(schedule, runs, now):
            yield from self._run(schedule, runs)

    def _run(self, schedule: Schedule, due: float, resumes: str | None = None) -> Iterator[Outcome]:
        was_busy = self._busy_at.pop((schedule.id, due), None) is not None
        result = run_unattended(self._home, schedule, resumes)
        self.has_sent_input |= result.touched
        outcome = Outcome.of(schedule, due, in_zone(due, schedule.zone), result)
        if not isinstance(result.error, DeviceBusy) or result.steps or self._is_too_late(schedule, due):
            yield self._report(outcome, resumes)
            return
        self._schedules.settle(schedule, due, "busy", result.message, resumes, None)
        self._busy_at[schedule.id, due] = self._clock()
        if not was_busy:
            said = f"{result.message} It is tried again until {in_zone(due + schedule.late_seconds, schedule.zone)}."
            yield dataclasses.replace(outcome, status="busy", message=said)

    def _follow_up(self, schedule: Schedule, claim: Claim) -> Iterator[Outcome]:
        """For a time that found the phone busy, waits for the owner, or never reported back."""
        if claim.status is not None and schedule.paused:
            return
        state = self._state_of(claim.request) if claim.status == "pending" else None
        if ending := self._ending(schedule, claim, state):
            self._busy_at.pop((schedule.id, claim.due), None)
            yield self._end(schedule, claim.due, *ending, claim.run)
            return
        is_too_soon = abs(self._clock() - self._busy_at.get((schedule.id, claim.due), 0)) < _RETRY_SECONDS
        if state != "open" and not is_too_soon and self._schedules.reopen(claim):
            yield from self._run(schedule, claim.due, claim.run)

    def _ending(self, schedule: Schedule, claim: Claim, state: str | None) -> tuple[str, str] | None:
        """The status and the reason, if this time can go no further. `state` is that of the request it waits for."""
        see = f"See `phonewright routine report {schedule.routine}`."
        if claim.status is None:
            return "unknown", f"The scheduler was stopped during this run, which is not made again. {see}"
        if state == "denied":
            return "refused", "The owner said no, so it went no further."
        latest = Runs(self._home).of(schedule.routine, serial=schedule.serial)
        if claim.run and [run.id for run in latest] != [claim.run]:
            return "superseded", f"The routine was run or resumed while this waited, so this went no further. {see}"
        if claim.run and state not in (None, "open", "approved"):
            fate = "has expired" if state == "expired" else f"was {state}"
            return "failed", f"The request that it waited for {fate}, so it went no further."
        is_overtaken = claim != self._schedules.last(schedule) or self._schedules.unclaimed(schedule, self._clock())
        # A run that has not begun is held to the rule for lateness. One that has, to its request's own life.
        if is_overtaken or claim.due <= schedule.since or (not claim.run and self._is_too_late(schedule, claim.due)):
            why = claim.message if claim.status == "busy" else "It waited for the owner."
            return "failed", f"{why} Its time has now passed, so it went no further."
        return None

    def _state_of(self, request_id: str | None) -> str:
        try:
            return self._home.requests.get(request_id or "").state
        except RequestError:
            return "expired"

    def _is_too_late(self, schedule: Schedule, due: float) -> bool:
        return self._clock() - due > schedule.late_seconds

    def _end(self, schedule: Schedule, due: float, status: str, message: str, run: str | None = None) -> Outcome:
        return self._report(Outcome(schedule, due, in_zone(due, schedule.zone), status, message), run)

    def _report(self, outcome: Outcome, earlier_run: str | None) -> Outcome:
        result = outcome.result
        # A run that has begun must never be taken for one that has not, and be made again from the top.
        run = result.run["id"] if result and result.run else earlier_run
        request = result.approval_id or result.handoff_id if result else None
        try:
            self._schedules.settle(outcome.schedule, outcome.due, outcome.status, outcome.message, run, request)
        finally:
            # With the disk full, the notice is the only record.
            outcome = self._tell(outcome)
        return outcome

    def _report_trouble(self, schedule: Schedule, error: InternalError) -> Iterator[Outcome]:
        """It would recur at every tick, so it is said once."""
        if self._schedules.is_new_trouble(schedule, error.message):
            now = self._clock()
            yield self._tell(Outcome(schedule, now, f"{in_zone(now, 'UTC')} UTC", "failed", str(error)))

    def _tell(self, outcome: Outcome) -> Outcome:
        return dataclasses.replace(outcome, is_delivered=all(self._home.notices.send(*outcome.notice())))
