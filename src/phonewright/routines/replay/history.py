"""Runs, kept step by step as they happen, so that one that stopped or was killed can be read and resumed."""

import json
import secrets
import sqlite3
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from phonewright.actions.base import Action
from phonewright.gate.home import Home
from phonewright.gate.results import Result
from phonewright.routines.heal.repairs import Repair
from phonewright.routines.routine import Routine


@dataclass(frozen=True)
class Call:
    """One call that a routine made."""

    #: A digest of the action, with its arguments.
    fingerprint: str
    verb: str
    line: int
    writes: bool
    #: What made way for it, and last its own result. Empty if the process died during it.
    results: list[Result]
    answer: Any

    @property
    def is_done(self) -> bool:
        return bool(self.results) and self.results[-1].status == "done"

    @property
    def may_have_happened(self) -> bool:
        """Scrolling can be done again whatever came of it, and a value that waited halfway is read first."""
        if self.verb.startswith("scroll") or (
            self.verb == "set_value" and self.results[-1:] and self.results[-1].status == "pending"
        ):
            return False
        return self.results[-1].touched and self.results[-1].action == self.verb if self.results else self.writes


@dataclass(frozen=True)
class Run:
    id: str
    routine: str
    version: int
    serial: str
    at: float
    #: None while it is under way, and for good if its process died.
    result: Result | None

    @property
    def status(self) -> str:
        return self.result.status if self.result else "unknown"

    @property
    def began_with_skip(self) -> bool:
        return bool(self.result and self.result.run and self.result.run.get("skip"))


class Runs:
    def __init__(self, home: Home) -> None:
        self._store, self._cipher = home.store, home.cipher

    def begin(self, routine: Routine, serial: str, values: Mapping[str, Any], after: Run | None, kept: int) -> str:
        """A resumed run starts with the first `kept` calls of the one that it comes `after`."""
        run = f"run-{secrets.token_hex(4)}"
        row = (run, routine.name, routine.version, serial, time.time(), self._cipher.seal(json.dumps(values)))
        with self._store.transaction(durable=True):
            self._store.change("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, NULL)", *row)
            self._store.change(
                """INSERT INTO run_steps SELECT ?, number, call, verb, line, writes, results, answer, repairs
                FROM run_steps WHERE run = ? AND number < ?""",
                *(run, after and after.id, kept),
            )
        return run

    def fingerprint(self, action: Action) -> str:
        return self._cipher.digest(action.model_dump(mode="json"))

    def begin_call(self, run: str, number: int, action: Action, line: int) -> None:
        """The gate's own "about to send" follows this, and takes it to the disk."""
        values = (run, number, self.fingerprint(action), action.action, line, action.writes)
        self._store.change("REPLACE INTO run_steps VALUES (?, ?, ?, ?, ?, ?, NULL, NULL, NULL)", *values)

    def end_call(self, run: str, number: int, results: Sequence[Result], repairs: Sequence[Repair]) -> None:
        self._store.change(
            "UPDATE run_steps SET results = ?, answer = ?, repairs = ? WHERE run = ? AND number = ?",
            json.dumps([_without_codes(each.to_json()) for each in results]),
            self._cipher.seal(json.dumps(results[-1].value)),
            json.dumps([each.to_json() for each in repairs]) if repairs else None,
            *(run, number),
        )

    def end(self, run: str, result: Result) -> None:
        self._store.change("UPDATE runs SET result = ? WHERE id = ?", json.dumps(_without_codes(result.to_json())), run)

    def discard(self, run: str) -> None:
        self._store.change("DELETE FROM runs WHERE id = ?", run)

    def of(self, routine: str, count: int = 1, serial: str | None = None) -> list[Run]:
        """The latest first, in the order that they began, whatever the clock said."""
        sql = "SELECT * FROM runs WHERE routine = ? AND serial = coalesce(?, serial) ORDER BY rowid DESC LIMIT ?"
        return [self._run(row) for row in self._store.rows(sql, routine, serial, count)]

    def get(self, run: str) -> Run | None:
        row = self._store.row("SELECT * FROM runs WHERE id = ?", run.strip().lower())
        return self._run(row) if row else None

    def values(self, run: Run) -> dict[str, Any]:
        rows = self._store.rows("SELECT params FROM runs WHERE id = ?", run.id)
        return dict(json.loads(self._cipher.unseal(rows[0]["params"])))

    def calls(self, run: Run) -> list[Call]:
        return [
            Call(
                *(row["call"], row["verb"], row["line"], bool(row["writes"])),
                [Result.from_json(each) for each in self._store.parsed(row["results"] or "[]")],
                row["answer"] and json.loads(self._cipher.unseal(row["answer"])),
            )
            for row in self._store.rows("SELECT * FROM run_steps WHERE run = ? ORDER BY number", run.id)
        ]

    def repairs(self, run: Run, number: int) -> list[Repair]:
        row = self._store.row("SELECT repairs FROM run_steps WHERE run = ? AND number = ?", run.id, number)
        return [Repair.from_json(each) for each in self._store.parsed(row["repairs"] or "[]")] if row else []

    def result(self, run: Run) -> Result:
        """For a run that has not reported an end, what it had done when it was last heard from."""
        if run.result:
            return run.result
        steps = [result for call in self.calls(run) for result in call.results]
        message = f"{run.routine} has not reported an end: it is under way, or its process died."
        facts = {"id": run.id, "routine": run.routine, "version": run.version}
        return Result("unknown", "routine", message, any(step.touched for step in steps), steps=steps, run=facts)

    def _run(self, row: sqlite3.Row) -> Run:
        result = Result.from_json(self._store.parsed(row["result"])) if row["result"] else None
        return Run(row["id"], row["routine"], row["version"], row["serial"], row["at"], result)


def _without_codes(result: dict[str, Any]) -> dict[str, Any]:
    """Where the policy hands one-time codes over, they are still not kept in the clear."""
    kept = {name: value for name, value in result.items() if (name, result["action"]) != ("value", "wait_for_otp")}
    return kept | ({"steps": [_without_codes(step) for step in kept["steps"]]} if "steps" in kept else {})
