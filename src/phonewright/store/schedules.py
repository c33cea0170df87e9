"""The schedules, and each due time or event that has been claimed. A claim is on the disk before its run begins."""

import json
import sqlite3
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal

from phonewright.store.state import Records

Report = Literal["always", "change", "failure"]
Source = Literal["text", "notification", "webhook"]

_CLAIMS_KEPT = 1000
_UNSETTLED = "coalesce(status, 'busy') IN ('waiting', 'busy', 'pending')"


@dataclass(frozen=True)
class Trigger:
    """The events that start a schedule which has no times."""

    on: Source
    sender: str = ""
    app: str = ""
    pattern: str = ""
    #: The fields of a webhook's body that fill parameters.
    fields: tuple[str, ...] = ()
    per_hour: int = 10
    #: Of a webhook's token.
    token_digest: str = ""


@dataclass(frozen=True)
class Schedule:
    id: int
    routine: str
    #: Empty for a trigger.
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
    report: Report = "always"
    trigger: Trigger | None = None

    @property
    def late_seconds(self) -> float:
        return self.late_minutes * 60


@dataclass(frozen=True)
class Claim:
    schedule: int
    due: float
    claimed: float
    #: An outcome's status, or "waiting" for an event's turn. None while the run is under way.
    status: str | None
    message: str | None
    run: str | None
    #: What a pending run waits for.
    request: str | None
    #: Whether its outcome was no news to the owner.
    is_quiet: bool
    #: For an event: what it was, in words, and the sealed values that it gave to parameters.
    source: str | None
    params: bytes | None


class ScheduleStore(Records):
    def insert(self, draft: Schedule) -> int | None:
        values = _columns(draft).values()
        return self._store.change(f"INSERT INTO schedules VALUES (NULL{', ?' * len(values)})", *values).lastrowid

    def update(self, schedule: Schedule) -> None:
        columns = _columns(schedule)
        sql = "UPDATE schedules SET {} WHERE id = ?".format(", ".join(f'"{name}" = ?' for name in columns))
        self._store.change(sql, *columns.values(), schedule.id)

    def get(self, number: int) -> Schedule | None:
        row = self._store.row("SELECT * FROM schedules WHERE id = ?", number)
        return _schedule(row) if row else None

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
            self._store.change("DELETE FROM seen_events WHERE schedule = ?", schedule.id)
            self._store.schedule_troubles.set(str(schedule.id), None)
            self._store.reported_values.set(str(schedule.id), None)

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

    def claim_event(
        self, schedule: Schedule, due: float, now: float, source: str, params: bytes | None, status: str, message: str
    ) -> float:
        """Within a transaction. Returns the due time that names it. One with no `params` is only to be reported."""
        while self._claims("schedule = ? AND due = ?", schedule.id, due):
            due += 0.001
        self._store.change(
            """INSERT INTO due_times (schedule, due, claimed, status, message, source, params)
            VALUES (?, ?, ?, ?, ?, ?, ?)""",
            *(schedule.id, due, now, status, message, source, params),
        )
        self._store.change(
            f"""DELETE FROM due_times WHERE NOT {_UNSETTLED} AND rowid IN (
                SELECT rowid FROM due_times WHERE schedule = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)""",
            *(schedule.id, _CLAIMS_KEPT),
        )
        return due

    def claimed_since(self, schedule: Schedule, moment: float) -> list[Claim]:
        return self._claims("schedule = ? AND claimed > ?", schedule.id, moment)

    def seen_at(self, schedule: Schedule, key: str) -> float | None:
        row = self._store.row("SELECT at FROM seen_events WHERE schedule = ? AND key = ?", schedule.id, key)
        return float(row[0]) if row else None

    def note_seen(self, schedule: Schedule, keys: Iterable[str], at: float) -> None:
        for key in keys:
            self._store.change("REPLACE INTO seen_events VALUES (?, ?, ?)", schedule.id, key, at)

    def forget_seen(self, schedule: Schedule, before: float, keeps: Collection[str] = ()) -> None:
        self._store.change(
            "DELETE FROM seen_events WHERE schedule = ? AND at < ? AND key NOT IN (SELECT value FROM json_each(?))",
            *(schedule.id, before, json.dumps(list(keeps))),
        )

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

    def mark_quiet(self, schedule: Schedule, due: float) -> None:
        self._store.change("UPDATE due_times SET is_quiet = 1 WHERE schedule = ? AND due = ?", schedule.id, due)

    def is_new_trouble(self, schedule: Schedule, message: str) -> bool:
        """False if the same has been noted since the schedule's last claim."""
        last = self.last(schedule)
        trouble = (message, last.due if last else None)
        known = self._store.schedule_troubles.get(str(schedule.id))
        self._store.schedule_troubles.set(str(schedule.id), trouble)
        return trouble != known

    def last(self, schedule: Schedule) -> Claim | None:
        """Of a trigger whose events are not all settled, the one whose turn it is."""
        unsettled = self.unsettled(schedule) if schedule.trigger else []
        return next(iter(unsettled or self._claims("schedule = ? ORDER BY rowid DESC LIMIT 1", schedule.id)), None)

    def unsettled(self, schedule: Schedule) -> list[Claim]:
        return self._claims(f"schedule = ? AND {_UNSETTLED} ORDER BY rowid", schedule.id)

    def _claims(self, condition: str, *values: object) -> list[Claim]:
        return [Claim(*row) for row in self._store.rows(f"SELECT * FROM due_times WHERE {condition}", *values)]


def _schedule(row: sqlite3.Row) -> Schedule:
    stored = dict(row)
    stored.update(heals=bool(row["heals"]), paused=bool(row["paused"]))
    if row["trigger"]:
        trigger = json.loads(row["trigger"])
        stored["trigger"] = Trigger(**trigger | {"fields": tuple(trigger["fields"])})
    return Schedule(**stored)


def _columns(schedule: Schedule) -> dict[str, Any]:
    """All but the id."""
    columns = asdict(schedule)
    del columns["id"]
    return columns | {"trigger": schedule.trigger and json.dumps(columns["trigger"])}
