"""Adding, changing and finding schedules, and working out which of their times are due."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from phonewright.advice import Advice
from phonewright.errors import PhonewrightError, RoutineError, Unsupported, UsageError
from phonewright.gate import Home, Owner
from phonewright.policy.rules import Restrictions
from phonewright.routines.approval import request_approval
from phonewright.routines.library import Library
from phonewright.routines.replay.start import check_timeout
from phonewright.routines.routine import Routine
from phonewright.routines.schedules.fit import check_fit
from phonewright.routines.schedules.messages import Listing, MessageEvents, read_listing
from phonewright.routines.schedules.times import due_after, in_zone, latest_due
from phonewright.routines.schedules.triggers import check_trigger, when
from phonewright.store.schedules import Claim, Schedule, ScheduleStore

DEFAULT_LATE_MINUTES = 60
_TIMES_COMPARED = 100


class Schedules(ScheduleStore):
    """The stored schedules, with what their times mean."""

    def __init__(self, home: Home) -> None:
        super().__init__(home.store)
        self._cipher = home.cipher

    def add(self, draft: Schedule, params: Mapping[str, Any]) -> Schedule:
        with self._store.transaction(durable=True):
            self._check_alone(draft, params, draft.since)
            number = self.insert(replace(draft, params=self._cipher.seal(json.dumps(params)), paused=False))
        return self.find(str(number))

    def change(self, old: Schedule, draft: Schedule, params: Mapping[str, Any], now: float) -> Schedule:
        with self._store.transaction(durable=True):
            if self.get(old.id) != old:
                raise UsageError(f"Schedule {old.id} has just been changed by someone else.", "Try again.")
            self._check_alone(draft, params, now)
            self.update(replace(draft, params=self._cipher.seal(json.dumps(params))))
        return self.find(str(old.id))

    def _check_alone(self, draft: Schedule, params: Mapping[str, Any], now: float) -> None:
        """Two schedules that share a due time would do the task twice."""

        def coming(schedule: Schedule) -> set[float]:
            times = due_after(schedule.cron, schedule.zone, now) if schedule.cron else ()
            return set(islice(times, _TIMES_COMPARED))

        for other in self.all():
            is_alike = other.id != draft.id and (other.routine, other.serial) == (draft.routine, draft.serial)
            if not is_alike or self.params(other) != params:
                continue
            shared = coming(other) & coming(draft)
            if shared or (draft.trigger and draft.trigger == other.trigger):
                said = f"on {in_zone(min(shared), draft.zone)}" if shared else when(other)
                raise UsageError(
                    f"Schedule {other.id} already runs {draft.routine} {said}.",
                    Advice.REMOVE_SCHEDULE(schedule=other.id),
                )

    def find(self, which: str) -> Schedule:
        """By its number or, where that is the only one, by its routine's name."""
        wanted = which.strip().lower()
        known = self.all()
        found = [s for s in known if str(s.id) == wanted] or [s for s in known if s.routine == wanted]
        if len(found) > 1:
            numbers = ", ".join(str(each.id) for each in found)
            raise UsageError(f"{wanted} has several schedules: {numbers}.", "Give the number of one.")
        if not found:
            raise UsageError(f"There is no schedule {which!r}.", "`phonewright schedule list` shows them.")
        return found[0]

    def params(self, holder: Schedule | Claim) -> dict[str, Any]:
        return dict(json.loads(self._cipher.unseal(holder.params))) if holder.params else {}

    def unclaimed(self, schedule: Schedule, now: float) -> list[float]:
        """The first and the last two of the times that have fallen due since the last one that was claimed.

        Claims that lie ahead, because the clock has been set back, do not hold up the times before them.
        """
        if schedule.trigger:
            return []
        start = max(schedule.since, self.last_claimed(schedule, now))
        first = next(due_after(schedule.cron, schedule.zone, start), None)
        if first is None or first > now:
            return []
        return sorted({first, *latest_due(schedule.cron, schedule.zone, start, now, count=2)})

    def next_due(self, schedule: Schedule, now: float) -> float | None:
        if schedule.trigger:
            return None
        claimed = self.claimed_after(schedule, now)
        times = due_after(schedule.cron, schedule.zone, max(now, schedule.since))
        return None if schedule.paused else next((due for due in times if due not in claimed), None)


def version_to_run(home: Home, schedule: Schedule) -> Routine:
    library = Library(home, schedule.serial)
    return library.latest_approved(schedule.routine) or library.current(schedule.routine)


def add_schedule(owner: Owner, draft: Schedule, given: Mapping[str, str]) -> Schedule:
    home = owner.home
    _check(owner, draft, given)
    listing = _messages_so_far(home, draft)
    with home.store.transaction(durable=True):
        added = Schedules(home).add(draft, given)
        _pass_over(home, added, listing)
    _renew_requests(home, added)
    return added


def edit_schedule(owner: Owner, old: Schedule, draft: Schedule, given: Mapping[str, str], now: float) -> Schedule:
    """Other times, events or another phone count from `now`, so that nothing from before falls due."""

    def cause(schedule: Schedule) -> object:
        events = schedule.trigger and replace(schedule.trigger, per_hour=0)
        return schedule.serial, events or (schedule.cron, schedule.zone)

    home = owner.home
    owner.check_reaches(old.serial)
    _check(owner, draft, given)
    listing = None
    if cause(draft) != cause(old):
        draft = replace(draft, since=now)
        listing = _messages_so_far(home, draft)
    with home.store.transaction(durable=True):
        edited = Schedules(home).change(old, draft, given, now)
        _pass_over(home, edited, listing)
    _renew_requests(home, edited)
    return edited


def resume_schedule(owner: Owner, schedule: Schedule, now: float) -> None:
    home = owner.home
    owner.check_reaches(schedule.serial)
    listing = _messages_so_far(home, schedule) if schedule.paused else None
    with home.store.transaction(durable=True):
        Schedules(home).resume(schedule, now)
        _pass_over(home, replace(schedule, since=now), listing)


def _check(owner: Owner, draft: Schedule, given: Mapping[str, str]) -> None:
    owner.check_reaches(draft.serial)
    home = owner.home
    routine = version_to_run(home, draft)
    values = [value.strip() for value in given.values()]
    # Anyone else would be told whether a guess is right.
    is_short_secret = owner.is_proven and not home.vault.values().keys().isdisjoint(values)
    if is_short_secret or home.scrubber().holds_secret(json.dumps(values, ensure_ascii=False)):
        raise UsageError("A parameter holds the value of a secret.", "Use type_secret(NAME) in the routine instead.")
    if trigger := draft.trigger:
        check_trigger(trigger)
        if trigger.app and Restrictions().over(home.policy(draft.serial)).blocks(trigger.app):
            raise UsageError(f"{trigger.app} is blocked, so its notifications are not read.", Advice.LIST_APPS())
    check_fit(routine.code, draft, given)
    check_timeout(draft.timeout)


def _messages_so_far(home: Home, schedule: Schedule) -> Listing | None:
    """None where it takes no messages, or its phone is not attached yet."""
    if schedule.trigger and schedule.trigger.on != "webhook":
        try:
            return read_listing(home, schedule.serial, time.time)
        except Unsupported:
            raise UsageError(f"The messages of {schedule.serial} cannot be read.", "Use --on webhook.") from None
        except PhonewrightError:
            return None
    return None


def _pass_over(home: Home, schedule: Schedule, listing: Listing | None) -> None:
    if listing:
        MessageEvents(home, schedule, listing).pass_over_all()


def _renew_requests(home: Home, schedule: Schedule) -> None:
    """A request to approve a version says which schedules it would break."""
    library = Library(home)
    for request in home.requests.open():
        if (request.kind, request.subject) == ("routine", schedule.routine):
            with suppress(RoutineError):
                request_approval(home, library.get(schedule.routine, request.details["version"]))
