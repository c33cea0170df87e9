"""The journal of every action, and the recordings that mark a stretch of it.

An entry says `unknown` from just before its input until its outcome is known.
"""

import json
import sqlite3
import time
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple

from phonewright.advice import Advice
from phonewright.config import Settings
from phonewright.errors import RoutineError, Status
from phonewright.store.screens import Screens
from phonewright.store.state import RecordingNotes, Records, Store

_JSON_COLUMNS = ("action", "decisions", "targets")
_PRUNE_EVERY_ENTRIES = 50
_PRUNE_EVERY_SECONDS = 3600
_KEYS_LAST_DAYS = 7

#: The work that an action is a step of. A "fix" is a model's or an agent's mending of the routine's run of that id.
RunKind = Literal["batch", "routine", "task", "fix"]


class Decision(NamedTuple):
    """One thing that the gate decided. For "asked" and "approved", the detail is the request's id."""

    kind: Literal["allowed", "risky", "asked", "approved", "by the owner", "licences accepted"]
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}" if self.detail else self.kind


@dataclass
class Entry:
    """One action: what was asked, what the gate decided, and the screens before and after."""

    serial: str
    action: dict[str, Any]
    at: float = field(default_factory=time.time)
    status: Status = "unknown"
    touched: bool = False
    message: str = ""
    code: str | None = None
    #: None while the action is under way, and for good if its process died.
    seconds: float | None = None
    decisions: list[Decision] = field(default_factory=list)
    #: For each place that the action aimed at: its point, and the index of the element on the screen before.
    targets: list[dict[str, Any]] = field(default_factory=list)
    before: str | None = None
    after: str | None = None
    run: str | None = None
    run_kind: RunKind | None = None
    #: Done by the gate to make way for another action, such as waking the phone.
    preparatory: bool = False
    id: int | None = None

    @property
    def verb(self) -> str:
        return str(self.action["action"])

    @property
    def was_risky(self) -> bool:
        return bool(self.details_of("risky"))

    @property
    def remarks(self) -> list[str]:
        """The decisions that are worth showing: all but a plain yes."""
        return [str(decision) for decision in self.decisions if decision != Decision("allowed")]

    def details_of(self, kind: str) -> set[str]:
        return {decision.detail for decision in self.decisions if decision.kind == kind}

    def log(self, decision: Decision) -> None:
        if decision not in self.decisions:
            self.decisions.append(decision)


_COLUMNS = [each.name for each in fields(Entry)]


class Trace:
    """Writes and finds entries, and drops them as they age."""

    def __init__(self, store: Store, screens: Screens, settings: Settings) -> None:
        self._store = store
        self._screens = screens
        self._settings = settings

    def write(self, entry: Entry) -> None:
        values = [json.dumps(getattr(entry, c)) if c in _JSON_COLUMNS else getattr(entry, c) for c in _COLUMNS]
        sql = f"REPLACE INTO trace ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
        entry.id = self._store.change(sql, *values).lastrowid

    def entry(self, number: int) -> Entry | None:
        return next(iter(self._select("id = ?", number)), None)

    def latest(self, count: int, serial: str | None = None) -> list[Entry]:
        return self._select("(? IS NULL OR serial = ?) ORDER BY id DESC LIMIT ?", serial, serial, count)[::-1]

    def since(self, serial: str, after_entry: int) -> list[Entry]:
        return self._select("serial = ? AND id > ? ORDER BY id", serial, after_entry)

    def last_input(self, serial: str) -> Entry | None:
        """The owner's hand in the panel does not count, any more than their finger on the phone does."""
        condition = "serial = ? AND touched AND json_extract(action, '$.action') != 'by_hand' ORDER BY id DESC LIMIT 1"
        return next(iter(self._select(condition, serial)), None)

    def page(self, count: int, before: int | None = None, *, without: str = "") -> list[Entry]:
        """The latest first, `without` those of one verb."""
        condition = "(? IS NULL OR id < ?) AND json_extract(action, '$.action') != ? ORDER BY id DESC LIMIT ?"
        return self._select(condition, before, before, without, count)

    def risky_inputs(self, serial: str, since: float, count: int) -> list[Entry]:
        """The latest first."""
        condition = """serial = ? AND at > ? AND touched AND instr(decisions, '["risky",') ORDER BY id DESC LIMIT ?"""
        return self._select(condition, serial, since, count)

    def about_request(self, request_id: str) -> list[Entry]:
        """The actions that asked it, or went ahead on its yes."""
        return self._select("instr(decisions, ?) ORDER BY id", json.dumps(request_id))

    def of_run(self, run: str, kind: RunKind) -> list[Entry]:
        return self._select("run = ? AND run_kind = ? ORDER BY id", run, kind)

    def prune_if_due(self, newest: int) -> None:
        """Bound what is kept, by count and by age. A recording under way keeps its entries until they are too old."""
        every = min(_PRUNE_EVERY_ENTRIES, self._settings.trace_entries)
        if newest % every and time.time() - (self._store.pruned_at.get() or 0) < _PRUNE_EVERY_SECONDS:
            return
        oldest = time.time() - self._settings.trace_days * 86400
        with self._store.transaction():
            # Without its first steps, a forgotten recording would become a routine that does something else.
            self._store.change(
                """DELETE FROM recordings WHERE EXISTS (
                    SELECT 1 FROM trace WHERE recordings.serial = trace.serial AND after_entry < id AND at < ?)""",
                oldest,
            )
            self._store.change("DELETE FROM runs WHERE at < ?", oldest)
            # The risky input of a run that did not finish is what keeps it from being made again.
            self._store.change(
                """DELETE FROM trace WHERE (id <= ? OR at < ?) AND NOT EXISTS (
                    SELECT 1 FROM recordings WHERE recordings.serial = trace.serial AND after_entry < trace.id)
                AND NOT (touched AND instr(decisions, '["risky",') AND EXISTS (
                    SELECT 1 FROM runs WHERE runs.id = trace.run
                    AND CASE WHEN json_valid(result) THEN json_extract(result, '$.status') END IS NOT 'done'))""",
                newest - self._settings.trace_entries,
                oldest,
            )
            self._store.change(
                "DELETE FROM requests WHERE created < ? AND coalesce(expires < ?, state != 'open')", oldest, time.time()
            )
            self._store.change("DELETE FROM idempotency WHERE at < ?", time.time() - _KEYS_LAST_DAYS * 86400)
            self._screens.drop_unused(oldest)
            self._store.pruned_at.set("", time.time())
        self._store.shrink()

    def _select(self, condition: str, *values: object) -> list[Entry]:
        return [self._entry(row) for row in self._store.rows(f"SELECT * FROM trace WHERE {condition}", *values)]

    def _entry(self, row: sqlite3.Row) -> Entry:
        stored = {name: self._store.parsed(row[name]) if name in _JSON_COLUMNS else row[name] for name in _COLUMNS}
        stored.update(touched=bool(row["touched"]), preparatory=bool(row["preparatory"]))
        stored["decisions"] = [Decision(*each) for each in stored["decisions"]]
        return Entry(**stored)


@dataclass(frozen=True)
class Recording:
    serial: str
    name: str
    after_entry: int


class Recordings(Records):
    def start(self, serial: str, name: str) -> None:
        with self._store.transaction():
            if current := self.on(serial):
                raise RoutineError(f"{serial} is already recording {current.name}.", Advice.END_RECORDING())
            self._store.change("INSERT INTO recordings SELECT ?, ?, coalesce(max(id), 0) FROM trace", serial, name)
            self._store.recording_notes.set(serial, None)

    def notes(self, serial: str) -> RecordingNotes:
        return self._store.recording_notes.get(serial) or RecordingNotes()

    def note(self, serial: str, **changes: Any) -> None:
        self._store.recording_notes.set(serial, replace(self.notes(serial), **changes))

    def all(self) -> list[Recording]:
        return [Recording(*row) for row in self._store.rows("SELECT serial, name, after_entry FROM recordings")]

    def on(self, serial: str) -> Recording | None:
        return next((recording for recording in self.all() if recording.serial == serial), None)

    def end(self, serial: str) -> None:
        with self._store.transaction():
            self._store.change("DELETE FROM recordings WHERE serial = ?", serial)
            self._store.recording_notes.set(serial, None)
            # The digits of a PIN that was tapped during it.
            self._store.change("DELETE FROM secrets WHERE name = ?", f":keys {serial}")
