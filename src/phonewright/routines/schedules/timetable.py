"""Adding and finding schedules, and working out which of their times are due."""

import json
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from phonewright.advice import Advice
from phonewright.errors import UsageError
from phonewright.gate import Home, Owner
from phonewright.routines import params
from phonewright.routines.library import Library
from phonewright.routines.replay.start import check_timeout
from phonewright.routines.schedules.times import due_after, in_zone, latest_due
from phonewright.store.schedules import Schedule, ScheduleStore

DEFAULT_LATE_MINUTES = 60
_TIMES_COMPARED = 100


class Schedules(ScheduleStore):
    """The stored schedules, with what their times mean."""

    def __init__(self, home: Home) -> None:
        super().__init__(home.store)
        self._cipher = home.cipher

    def add(self, draft: Schedule, params: Mapping[str, Any]) -> Schedule:
        """Two schedules that share a due time would do the task twice."""

        def coming(schedule: Schedule) -> set[float]:
            return set(islice(due_after(schedule.cron, schedule.zone, draft.since), _TIMES_COMPARED))

        with self._store.transaction(durable=True):
            for other in self.all():
                is_alike = (other.routine, other.serial) == (draft.routine, draft.serial)
                if is_alike and self.params(other) == params and (shared := coming(other) & coming(draft)):
                    raise UsageError(
                        f"Schedule {other.id} already runs {draft.routine} on {in_zone(min(shared), draft.zone)}.",
                        Advice.REMOVE_SCHEDULE(schedule=other.id),
                    )
            number = self.insert(replace(draft, params=self._cipher.seal(json.dumps(params)), paused=False))
        return self.find(str(number))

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

    def params(self, schedule: Schedule) -> dict[str, Any]:
        return dict(json.loads(self._cipher.unseal(schedule.params)))

    def unclaimed(self, schedule: Schedule, now: float) -> list[float]:
        """The first and the last two of the times that have fallen due since the last one that was claimed.

        Claims that lie ahead, because the clock has been set back, do not hold up the times before them.
        """
        start = max(schedule.since, self.last_claimed(schedule, now))
        first = next(due_after(schedule.cron, schedule.zone, start), None)
        if first is None or first > now:
            return []
        return sorted({first, *latest_due(schedule.cron, schedule.zone, start, now, count=2)})

    def next_due(self, schedule: Schedule, now: float) -> float | None:
        claimed = self.claimed_after(schedule, now)
        times = due_after(schedule.cron, schedule.zone, max(now, schedule.since))
        return None if schedule.paused else next((due for due in times if due not in claimed), None)


def add_schedule(owner: Owner, draft: Schedule, given: Mapping[str, str]) -> Schedule:
    owner.check_reaches(draft.serial)
    home = owner.home
    library = Library(home, draft.serial)
    routine = library.latest_approved(draft.routine) or library.current(draft.routine)
    values = [value.strip() for value in given.values()]
    # Anyone else would be told whether a guess is right.
    is_short_secret = owner.is_proven and not home.vault.values().keys().isdisjoint(values)
    if is_short_secret or home.scrubber().holds_secret(json.dumps(values, ensure_ascii=False)):
        raise UsageError("A parameter holds the value of a secret.", "Use type_secret(NAME) in the routine instead.")
    params.bind(routine.code, given)
    check_timeout(draft.timeout)
    return Schedules(home).add(draft, given)
