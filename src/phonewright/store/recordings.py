"""A recording is a mark in the trace, so that it takes in every process and front end."""

from dataclasses import dataclass

from phonewright.advice import Advice
from phonewright.errors import RoutineError
from phonewright.store.state import Store


@dataclass(frozen=True)
class Recording:
    serial: str
    name: str
    after_entry: int


class Recordings:
    def __init__(self, store: Store) -> None:
        self._store = store

    def start(self, serial: str, name: str) -> None:
        with self._store.transaction():
            if current := self.on(serial):
                raise RoutineError(
                    f"{serial} is already recording {current.name}.",
                    Advice.END_RECORDING(),
                )
            self._store.change("INSERT INTO recordings SELECT ?, ?, coalesce(max(id), 0) FROM trace", serial, name)

    def all(self) -> list[Recording]:
        return [Recording(*row) for row in self._store.rows("SELECT serial, name, after_entry FROM recordings")]

    def on(self, serial: str) -> Recording | None:
        return next((recording for recording in self.all() if recording.serial == serial), None)

    def end(self, serial: str) -> None:
        with self._store.transaction():
            self._store.change("DELETE FROM recordings WHERE serial = ?", serial)
            # The digits of a PIN that was tapped during it.
            self._store.change("DELETE FROM secrets WHERE name = ?", f":keys {serial}")
