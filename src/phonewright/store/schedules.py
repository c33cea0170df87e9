"""The schedules, and each due time that has been claimed. A claim is on the disk before its run begins."""

import sqlite3
from dataclasses import astuple, dataclass

from phonewright.store.state import Records

_CLAIMS_KEPT = 1000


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


class ScheduleStore(Records):
    def insert(self, draft: Schedule) -> int | None:
        sql = "INSERT INTO schedules VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        return self._store.change(sql, *astuple(draft)[1:]).lastrowid

    def all(self) -> list[Schedule]:
        return [_schedule(row) for row in self._store.rows("SELECT * FROM schedules ORDER BY id")]

    def pause(self, schedule: Schedule) -> None:
        self._store.change("UPDATE schedules SET paused = 1 WHERE id = ?", schedule.id)

    def resume(self, schedule: Schedule, now: float) -> None:
        """What fell due during the pause is not made up."""
        self._store.change("UPDATE schedules SET paused = 0, since = ? WHERE id = ? AND paused", now, schedule.id)

    def remove(self, schedule: Schedule) -> None:
        with self._store.transaction(durable=True):
            self._store.change("DELETE FROM schedules WHERE id = ?", schedule.id)
            self._store.change("DELETE FROM due_times WHERE schedule = ?", schedule.id)
            self._store.schedule_troubles.set(str(schedule.id), None)

    def last_claimed(self, schedule: Schedule, now: float) -> float:
        row = self._store.row("SELECT max(due) FROM due_times WHERE schedule = ? AND due <= ?", schedule.id, now)
        return (row and row[0]) or 0

    def claimed_after(self, schedule: Schedule, now: float) -> set[float]:
        return {claim.due for claim in self._claims("schedule = ? AND due > ?", schedule.id, now)}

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
        trouble = (message, last.due if last else None)
        known = self._store.schedule_troubles.get(str(schedule.id))
        self._store.schedule_troubles.set(str(schedule.id), trouble)
        return trouble != known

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
