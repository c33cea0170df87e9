"""The schedules, and each due time that has been claimed. A claim is on the disk before its run begins."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from phonewright.errors import UsageError
from phonewright.gate.home import Home
from phonewright.gate.owner import Owner
from phonewright.routines import params
from phonewright.routines.library import Library
from phonewright.routines.replay.start import check_timeout
from phonewright.routines.schedules.times import due_after, in_zone, latest_due

DEFAULT_LATE_MINUTES = 60
_CLAIMS_KEPT = 1000
_TIMES_COMPARED = 100


@dataclass(frozen=True)
class Schedule:
    id: int
    routine: str
    cron: str
    zone: str
    serial: str
    params: bytes
    heals: bool
    late_minutes: float
    timeout: float
    paused: bool
    #: No time up to this is due: it was added or resumed then, or the claims from before have been dropped.
    since: float

    @property
    def late_seconds(self) -> float:
        return self.late_minutes * 60


@dataclass(frozen=True)
class Claim:
    schedule: int
    due: float
    claimed: float
    #: An outcome's status. None while the run is under way.
    status: str | None
    message: str | None
    run: str | None
    #: What a pending run waits for.
    request: str | None


class ScheduleStore:
    def __init__(self, home: Home) -> None:
        self._store, self._cipher = home.store, home.cipher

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
                        f"To change it, first run `phonewright schedule remove {other.id}`.",
                    )
            number = self._store.change(
                "INSERT INTO schedules VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?)",
                *(draft.routine, draft.cron, draft.zone, draft.serial, self._cipher.seal(json.dumps(params))),
                *(draft.heals, draft.late_minutes, draft.timeout, draft.since),
            ).lastrowid
        return self.find(str(number))

    def all(self) -> list[Schedule]:
        return [_schedule(row) for row in self._store.rows("SELECT * FROM schedules ORDER BY id")]

    def find(self, which: str) -> Schedule:
        """By its number or, where that is the only one, by its routine's name."""
        wanted, known = which.strip().lower(), self.all()
        found = [s for s in known if str(s.id) == wanted] or [s for s in known if s.routine == wanted]
        if len(found) > 1:
            numbers = ", ".join(str(each.id) for each in found)
            raise UsageError(f"{wanted} has several schedules: {numbers}.", "Give the number of one.")
        if not found:
            raise UsageError(f"There is no schedule {which!r}.", "`phonewright schedule list` shows them.")
        return found[0]

    def params(self, schedule: Schedule) -> dict[str, Any]:
        return dict(json.loads(self._cipher.unseal(schedule.params)))

    def pause(self, schedule: Schedule) -> None:
        self._store.change("UPDATE schedules SET paused = 1 WHERE id = ?", schedule.id)

    def resume(self, schedule: Schedule, now: float) -> None:
        """What fell due during the pause is not made up."""
        self._store.change("UPDATE schedules SET paused = 0, since = ? WHERE id = ? AND paused", now, schedule.id)

    def remove(self, schedule: Schedule) -> None:
        with self._store.transaction(durable=True):
            self._store.change("DELETE FROM schedules WHERE id = ?", schedule.id)
            self._store.change("DELETE FROM due_times WHERE schedule = ?", schedule.id)
            self._store.set_fact("schedule_trouble", str(schedule.id), None)

    def unclaimed(self, schedule: Schedule, now: float) -> list[float]:
        """The first and the last two of the times that have fallen due since the last one that was claimed.

        Claims that lie ahead, because the clock has been set back, do not hold up the times before them.
        """
        row = self._store.row("SELECT max(due) FROM due_times WHERE schedule = ? AND due <= ?", schedule.id, now)
        start = max(schedule.since, (row and row[0]) or 0)
        first = next(due_after(schedule.cron, schedule.zone, start), None)
        if first is None or first > now:
            return []
        return sorted({first, *latest_due(schedule.cron, schedule.zone, start, now, count=2)})

    def next_due(self, schedule: Schedule, now: float) -> float | None:
        claimed = {claim.due for claim in self._claims("schedule = ? AND due > ?", schedule.id, now)}
        times = due_after(schedule.cron, schedule.zone, max(now, schedule.since))
        return None if schedule.paused else next((due for due in times if due not in claimed), None)

    def claim(self, schedule: Schedule, due: float, now: float) -> bool:
        """Of any number of processes, one gets True."""
        with self._store.transaction(durable=True):
            added = self._store.change(
                """INSERT OR IGNORE INTO due_times (schedule, due, claimed)
                SELECT id, ?, ? FROM schedules WHERE id = ? AND NOT paused""",
                *(due, now, schedule.id),
            )
            sql = "SELECT due FROM due_times WHERE schedule = ? AND due <= ? ORDER BY due DESC LIMIT 1 OFFSET ?"
            if old := self._store.row(sql, schedule.id, due, _CLAIMS_KEPT):
                self._store.change("DELETE FROM due_times WHERE schedule = ? AND due <= ?", schedule.id, old[0])
                # Or a clock that is set far back would bring those times round again.
                self._store.change("UPDATE schedules SET since = max(since, ?) WHERE id = ?", old[0], schedule.id)
        return added.rowcount == 1

    def reopen(self, claim: Claim) -> bool:
        """Mark a claim as under way again, unless its schedule has just been paused or removed."""
        with self._store.transaction(durable=True):
            changed = self._store.change(
                """UPDATE due_times SET status = NULL
                WHERE due = ? AND schedule = (SELECT id FROM schedules WHERE id = ? AND NOT paused)""",
                *(claim.due, claim.schedule),
            )
        return changed.rowcount == 1

    def settle(
        self, schedule: Schedule, due: float, status: str, message: str, run: str | None, request: str | None
    ) -> None:
        self._store.change(
            "UPDATE due_times SET status = ?, message = ?, run = ?, request = ? WHERE schedule = ? AND due = ?",
            *(status, message, run, request, schedule.id, due),
        )

    def is_new_trouble(self, schedule: Schedule, message: str) -> bool:
        """False if the same has been noted since the schedule's last claim."""
        last = self.last(schedule)
        trouble, known = [message, last and last.due], self._store.fact("schedule_trouble", str(schedule.id))
        self._store.set_fact("schedule_trouble", str(schedule.id), trouble)
        return bool(trouble != known)

    def last(self, schedule: Schedule) -> Claim | None:
        return next(iter(self._claims("schedule = ? ORDER BY rowid DESC LIMIT 1", schedule.id)), None)

    def unsettled(self, schedule: Schedule) -> list[Claim]:
        return self._claims("schedule = ? AND coalesce(status, 'busy') IN ('busy', 'pending')", schedule.id)

    def _claims(self, condition: str, *values: object) -> list[Claim]:
        return [Claim(*row) for row in self._store.rows(f"SELECT * FROM due_times WHERE {condition}", *values)]


def _schedule(row: sqlite3.Row) -> Schedule:
    stored = dict(row)
    stored.update(heals=bool(row["heals"]), paused=bool(row["paused"]))
    return Schedule(**stored)


def add_schedule(owner: Owner, draft: Schedule, given: Mapping[str, str]) -> Schedule:
    """It takes an `Owner`, because the check for secrets would confirm anyone's guess at one."""
    home, library = owner.home, Library(owner.home)
    routine = library.latest_approved(draft.routine) or library.current(draft.routine)
    if home.scrubber().holds_secret(json.dumps([value.strip() for value in given.values()], ensure_ascii=False)):
        raise UsageError("A parameter holds the value of a secret.", "Use type_secret(NAME) in the routine instead.")
    params.bind(routine.code, given)
    check_timeout(draft.timeout)
    return ScheduleStore(home).add(draft, given)
