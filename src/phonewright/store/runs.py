"""Routines' runs, and each call that they made, as they are stored."""

from collections.abc import Collection
from typing import NamedTuple

from phonewright.store.state import Records


class RunRow(NamedTuple):
    id: str
    routine: str
    version: int
    serial: str
    at: float
    params: bytes
    result: str | None
    origin: str
    #: Shared by a run and those that go on from it, and by the rows of a list.
    series: str


class CallRow(NamedTuple):
    run: str
    number: int
    fingerprint: str
    verb: str
    line: int
    writes: bool
    results: str | None = None
    answer: bytes | None = None
    repairs: str | None = None


class RunTable(Records):
    def add(self, run: RunRow) -> None:
        self._store.change("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *run)

    def end(self, run: str, result: str) -> None:
        self._store.change("UPDATE runs SET result = ? WHERE id = ?", result, run)

    def remove(self, run: str) -> None:
        self._store.change("DELETE FROM runs WHERE id = ?", run)

    def get(self, run: str) -> RunRow | None:
        row = self._store.row("SELECT * FROM runs WHERE id = ?", run)
        return RunRow(*row) if row else None

    def of(self, routine: str, count: int, serials: Collection[str]) -> list[RunRow]:
        """On those phones, or with none on any. The latest first, as they began, whatever the clock said."""
        on = f"AND serial IN ({', '.join('?' * len(serials))})" if serials else ""
        sql = f"SELECT * FROM runs WHERE routine = ? {on} ORDER BY rowid DESC LIMIT ?"
        return [RunRow(*row) for row in self._store.rows(sql, routine, *serials, count)]

    def in_series(self, series: str, count: int) -> list[RunRow]:
        """The latest first. A count of -1 is all."""
        sql = "SELECT * FROM runs WHERE series = ? ORDER BY rowid DESC LIMIT ?"
        return [RunRow(*row) for row in self._store.rows(sql, series, count)]

    def start_of(self, series: str) -> float | None:
        row = self._store.row("SELECT at FROM runs WHERE series = ? ORDER BY rowid LIMIT 1", series)
        return row["at"] if row else None

    def last_of_each_series(self, routine: str, count: int) -> list[RunRow]:
        sql = """SELECT * FROM runs WHERE rowid IN (SELECT max(rowid) FROM runs WHERE routine = ? GROUP BY series)
            ORDER BY rowid DESC LIMIT ?"""
        return [RunRow(*row) for row in self._store.rows(sql, routine, count)]

    def put_call(self, call: CallRow) -> None:
        self._store.change("REPLACE INTO run_steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *call)

    def calls(self, run: str, number: int | None = None) -> list[CallRow]:
        sql = "SELECT * FROM run_steps WHERE run = ? AND number BETWEEN ? AND ? ORDER BY number"
        rows = self._store.rows(sql, run, number or 0, 2**62 if number is None else number)
        return [CallRow(*row) for row in rows]
