"""Runs, kept step by step as they happen, so that one that stopped or was killed can be read and resumed."""

import json
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from phonewright.actions import VERBS, Kind
from phonewright.errors import Status
from phonewright.gate import Action, Home, Result
from phonewright.routines.builtins import Builtin
from phonewright.routines.heal.repairs import Repair
from phonewright.routines.routine import Routine
from phonewright.store.runs import CallRow, RunRow, RunTable

_MOST_KILLED_IN_A_ROW = 50
_REPAIRS = TypeAdapter(list[Repair], config=ConfigDict(defer_build=True))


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
        if (verb := VERBS.get(self.verb)) is None:
            return False
        waited = bool(self.results) and self.results[-1].status == "pending"
        if verb.kind is Kind.SCROLL or (verb.is_resumable and waited):
            return False
        return self.results[-1].touched and self.results[-1].action == self.verb if self.results else self.writes


@dataclass(frozen=True)
class Origin:
    """Where a run's values came from. A run that resumes another has the same."""

    #: From a message or a webhook, so that no standing consent covers it.
    is_outside: bool = False
    #: For one row of a list: the list's key, the row's place in it, and its length.
    rows: str | None = None
    row: int = 0
    of: int = 0


@dataclass(frozen=True)
class Run:
    id: str
    routine: str
    version: int
    serial: str
    at: float
    sealed_params: bytes
    #: None while it is under way, and for good if its process died.
    result: Result | None
    origin: Origin
    #: Shared by a run and those that go on from it, and by the rows of a list.
    series: str

    @property
    def status(self) -> Status:
        return self.result.status if self.result else "unknown"

    @property
    def began_with_skip(self) -> bool:
        return bool(self.result and self.result.run and self.result.run.get("skip"))


class Runs:
    """Stores each run and its calls as they happen, and reads them back."""

    def __init__(self, home: Home, table: RunTable | None = None) -> None:
        self._store = home.store
        self._cipher = home.cipher
        self._table = table or RunTable(home.store)

    def begin(
        self, routine: Routine, serial: str, values: Mapping[str, Any], origin: Origin, after: Run | None, kept: int
    ) -> str:
        """A resumed run starts with the first `kept` calls of the one that it comes `after`."""
        run = f"run-{secrets.token_hex(4)}"
        params = self._cipher.seal(json.dumps(values))
        with self._store.transaction(durable=True):
            progress = self._store.row_progress.get(origin.rows) if origin.rows else None
            series = (progress and progress.series) or (after.series if after else run)
            began = (routine.name, routine.version, serial, time.time())
            self._table.add(RunRow(run, *began, params, None, json.dumps(asdict(origin)), series))
            if origin.rows and progress:
                self._store.row_progress.set(origin.rows, replace(progress, run=run))
            for call in self._table.calls(after.id)[:kept] if after else ():
                self._table.put_call(call._replace(run=run))
        return run

    def fingerprint(self, action: Action | Builtin) -> str:
        return self._cipher.digest(action.model_dump(mode="json"))

    def begin_call(self, run: str, number: int, action: Action | Builtin, line: int) -> CallRow:
        """The gate's own "about to send" follows this, and takes it to the disk."""
        call = CallRow(run, number, self.fingerprint(action), action.action, line, action.writes)
        self._table.put_call(call)
        return call

    def end_call(self, call: CallRow, results: Sequence[Result], repairs: Sequence[Repair]) -> None:
        ended = call._replace(
            results=json.dumps([_without_codes(each).to_stored() for each in results]),
            answer=self._cipher.seal(json.dumps(results[-1].value)),
            repairs=_REPAIRS.dump_json(list(repairs)).decode() if repairs else None,
        )
        self._table.put_call(ended)

    def end(self, run: str, result: Result) -> None:
        self._table.end(run, json.dumps(_without_codes(result).to_stored()))

    def discard(self, run: str) -> None:
        self._table.remove(run)

    def of(self, routine: str, count: int = 1, serial: str | None = None) -> list[Run]:
        """The latest first, under any of the phone's names."""
        serials = self._store.names_of(serial) if serial else ()
        return [self._run(row) for row in self._table.of(routine, count, serials)]

    def latest(self, routine: str, serial: str | None = None) -> Run | None:
        return next(iter(self.of(routine, serial=serial)), None)

    def series(self, run: Run, count: int) -> list[Run]:
        """Its last runs, in the order that they began."""
        return [self._run(row) for row in self._table.in_series(run.series, count)[::-1]] or [run]

    def values_of_rows(self, series: str, count: int) -> list[Any]:
        """What a list's first rows gave. None for one whose run is no longer kept."""
        runs = map(self._run, self._table.in_series(series, -1)) if count else ()
        given = {run.origin.row: run.result.value for run in runs if run.result and run.status == "done"}
        return [given.get(row) for row in range(count)]

    def last_part(self, run: Run) -> Run:
        return self.series(run, 1)[0]

    def began(self, run: Run) -> float:
        """When its series did."""
        return self._table.start_of(run.series) or run.at

    def last_of_each_series(self, routine: str, count: int) -> list[Run]:
        return [self._run(row) for row in self._table.last_of_each_series(routine, count)]

    def unfinished(self, routine: str, serial: str) -> Iterator[Run]:
        """The last run, unless it is done, and each before it that it went on from. One that was killed may have."""
        for run in map(self._run, self._table.of(routine, _MOST_KILLED_IN_A_ROW, self._store.names_of(serial))):
            if run.status == "done":
                return
            yield run
            if run.result and "resumes" not in (run.result.run or {}):
                return

    def get(self, run: str) -> Run | None:
        row = self._table.get(run.strip().lower())
        return self._run(row) if row else None

    def values(self, run: Run) -> dict[str, Any]:
        return dict(json.loads(self._cipher.unseal(run.sealed_params)))

    def calls(self, run: Run) -> list[Call]:
        return [
            Call(
                *(row.fingerprint, row.verb, row.line, bool(row.writes)),
                [Result.from_stored(each) for each in self._store.parsed(row.results or "[]")],
                row.answer and json.loads(self._cipher.unseal(row.answer)),
            )
            for row in self._table.calls(run.id)
        ]

    def repairs(self, run: Run, number: int) -> list[Repair]:
        rows = self._table.calls(run.id, number)
        return _REPAIRS.validate_json(rows[0].repairs) if rows and rows[0].repairs else []

    def result(self, run: Run) -> Result:
        """For a run that has not reported an end, what it had done when it was last heard from."""
        if run.result:
            return run.result
        steps = [result for call in self.calls(run) for result in call.results]
        message = f"{run.routine} has not reported an end: it is under way, or its process died."
        facts = {"id": run.id, "routine": run.routine, "version": run.version}
        return Result("unknown", "routine", message, any(step.touched for step in steps), steps=steps, run=facts)

    def _run(self, row: RunRow) -> Run:
        result = Result.from_stored(self._store.parsed(row.result)) if row.result else None
        return Run(
            row.id,
            row.routine,
            row.version,
            row.serial,
            row.at,
            row.params,
            result,
            Origin(**self._store.parsed(row.origin)),
            row.series,
        )


def _without_codes(result: Result) -> Result:
    """Where the policy hands one-time codes over, they are still not kept in the clear."""
    is_code = result.action in VERBS and VERBS[result.action].value_is_code
    return replace(result, value=None if is_code else result.value, steps=list(map(_without_codes, result.steps)))
