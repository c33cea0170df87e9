"""Keeps the schedules going. Any number of these may run at once."""

import dataclasses
import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from filelock import FileLock, Timeout

from phonewright.errors import DeviceBusy, InternalError, PhonewrightError, RequestError, StoreError
from phonewright.gate import Home
from phonewright.routines.replay.history import Runs
from phonewright.routines.schedules.events import HOUR
from phonewright.routines.schedules.messages import Listing, MessageEvents, read_listing
from phonewright.routines.schedules.outcome import Outcome
from phonewright.routines.schedules.times import in_zone
from phonewright.routines.schedules.timetable import Schedules
from phonewright.routines.schedules.unattended import LeftUnlocked, run_unattended
from phonewright.store.schedules import Claim, Schedule

#: Each try at a busy phone is a line in the trace.
_RETRY_SECONDS = 30
_TICK_SECONDS = 5
#: Listing its messages costs a phone some battery.
_LISTING_SECONDS = 10


def schedule_lock(home: Home, schedule: Schedule, seconds: float = 0) -> FileLock:
    """The system frees it when its process dies, which tells a dead run from a slow one."""
    return FileLock(home.store.folder("locks") / f"schedule-{schedule.id}", seconds)


class Scheduler:
    """Claims each time that falls due and each event, runs its routine once, and tells the owner how that went."""

    def __init__(self, home: Home, clock: Callable[[], float] = time.time) -> None:
        self._home = home
        self._schedules = Schedules(home)
        self._clock = clock
        #: When this process last found a due time's phone busy.
        self._busy_at: dict[tuple[int, float], float] = {}
        #: By phone: when its messages were last asked for, and what came of that.
        self._listings: dict[str, tuple[float, Listing | PhonewrightError]] = {}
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
                with suppress(Timeout), schedule_lock(self._home, schedule):
                    # It may have been edited, or its routine renamed, during an earlier run of this tick.
                    if current := self._schedules.get(schedule.id):
                        yield from self._collect(current)
                        for claim in self._schedules.unsettled(current):
                            yield from self._follow_up(current, claim)
                        yield from self._start(current)
            except StoreError:
                raise
            except Exception as error:  # one schedule's trouble must not end the others
                yield from self._report_trouble(schedule, InternalError.of(error))

    def _collect(self, schedule: Schedule) -> Iterator[Outcome]:
        """Queue a trigger's new messages. The server queues webhooks."""
        if schedule.paused or schedule.trigger is None or schedule.trigger.on == "webhook":
            return
        listing = self._listing(schedule)
        if isinstance(listing, PhonewrightError):
            said = f"The messages of {schedule.serial} cannot be read, so none starts it for now. {listing.message}"
            yield from self._report_trouble(schedule, PhonewrightError(said, listing.remedy))
            return
        for each in MessageEvents(self._home, schedule, listing).collect():
            when = in_zone(each.due, schedule.zone)
            yield self._tell(Outcome(schedule, each.due, when, each.status, each.message, source=each.source))

    def _listing(self, schedule: Schedule) -> Listing | PhonewrightError:
        """One read serves all of a phone's triggers."""
        now = self._clock()
        known = self._listings.get(schedule.serial)
        if known is None or abs(now - known[0]) >= _LISTING_SECONDS or known[0] < schedule.since <= now:
            try:
                known = now, read_listing(self._home, schedule.serial, self._clock)
            except StoreError:
                raise
            except PhonewrightError as error:
                known = now, error
            self._listings[schedule.serial] = known
        return known[1]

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

    def _run(self, schedule: Schedule, due: float, claim: Claim | None = None) -> Iterator[Outcome]:
        resumes, source = (claim.run, claim.source) if claim else (None, None)
        was_busy = self._busy_at.pop((schedule.id, due), None) is not None
        result = run_unattended(self._home, schedule, claim)
        self.has_sent_input |= result.touched
        outcome = Outcome.of(schedule, due, in_zone(due, schedule.zone), result, source)
        if not isinstance(result.error, DeviceBusy) or result.steps or self._is_too_late(schedule, due):
            yield self._report(outcome, resumes)
            return
        self._schedules.settle(schedule, due, "busy", result.message, resumes, None)
        self._busy_at[schedule.id, due] = self._clock()
        if not was_busy:
            said = f"{result.message} It is tried again until {in_zone(due + schedule.late_seconds, schedule.zone)}."
            yield dataclasses.replace(outcome, status="busy", message=said)

    def _follow_up(self, schedule: Schedule, claim: Claim) -> Iterator[Outcome]:
        """For a claim that waits for its turn or for the owner, found the phone busy, or never reported back."""
        if claim.status is not None and schedule.paused:
            return
        state = self._state_of(claim.request) if claim.status == "pending" else None
        if ending := self._ending(schedule, claim, state):
            self._busy_at.pop((schedule.id, claim.due), None)
            yield self._end(schedule, claim.due, *ending, claim)
            return
        is_too_soon = abs(self._clock() - self._busy_at.get((schedule.id, claim.due), 0)) < _RETRY_SECONDS
        if state != "open" and not is_too_soon and self._has_turn(schedule, claim) and self._schedules.reopen(claim):
            yield from self._run(schedule, claim.due, claim)

    def _has_turn(self, schedule: Schedule, claim: Claim) -> bool:
        """Events run in order, and none takes the phone from a run that is waiting there for the owner's answer."""
        if schedule.trigger is None or claim.run:
            return True
        # One that was just edited waits for the next tick, which reads it afresh.
        if self._schedules.get(schedule.id) != schedule or self._schedules.unsettled(schedule)[0].due != claim.due:
            return False
        others = (each for each in self._schedules.all() if each.serial == schedule.serial and not each.paused)
        waiting = (each for other in others for each in self._schedules.unsettled(other) if each.run)
        return not any(self._clock() - each.claimed < HOUR for each in waiting)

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
        if schedule.trigger:
            # No later time ends a wait for the owner's hand, which has no end of its own.
            is_overtaken = state == "open" and self._clock() - claim.due > schedule.late_seconds + HOUR
        else:
            is_last = claim == self._schedules.last(schedule)
            is_overtaken = not is_last or bool(self._schedules.unclaimed(schedule, self._clock()))
        # A run that has not begun is held to the rule for lateness. One that has, to its request's own life.
        if is_overtaken or claim.due <= schedule.since or (not claim.run and self._is_too_late(schedule, claim.due)):
            if claim.status == "waiting":
                return "missed", "Its turn did not come in time, or before the trigger was paused or edited."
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

    def _end(self, schedule: Schedule, due: float, status: str, message: str, claim: Claim | None = None) -> Outcome:
        run, source = (claim.run, claim.source) if claim else (None, None)
        return self._report(Outcome(schedule, due, in_zone(due, schedule.zone), status, message, source=source), run)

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

    def _report_trouble(self, schedule: Schedule, error: PhonewrightError) -> Iterator[Outcome]:
        """It would recur at every tick, so it is said once."""
        if self._schedules.is_new_trouble(schedule, error.message):
            now = self._clock()
            yield self._tell(Outcome(schedule, now, f"{in_zone(now, 'UTC')} UTC", "failed", str(error)))

    def _tell(self, outcome: Outcome) -> Outcome:
        """Only a run that is done, and leaves nothing to warn of, can go unreported."""
        schedule, result = outcome.schedule, outcome.result
        reported = self._home.store.reported_values
        value = None
        if result and result.status == "done":
            value = self._home.cipher.digest(json.dumps(result.value, sort_keys=True))
            has_changed = value != reported.get(str(schedule.id))
            is_news = schedule.report == "always" or (schedule.report == "change" and has_changed)
            if not (is_news or any(isinstance(note, LeftUnlocked) for note in result.notes)):
                self._schedules.mark_quiet(schedule, outcome.due)
                return outcome
        is_delivered = all(self._home.notices.send(*outcome.notice()))
        # A change whose notice did not go out is still news at the next run.
        if value and is_delivered:
            reported.set(str(schedule.id), value)
        return dataclasses.replace(outcome, is_delivered=is_delivered)
