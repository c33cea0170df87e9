"""Who holds each phone's lease, and when they were last heard from."""

import os
import time
from typing import NamedTuple

from phonewright.store.state import Store


class Hold(NamedTuple):
    holder: str
    pid: int
    at: float


class Holds:
    def __init__(self, store: Store) -> None:
        self._store = store

    def on(self, serial: str) -> Hold | None:
        row = self._store.row("SELECT holder, pid, at FROM holds WHERE serial = ?", serial)
        return Hold(*row) if row else None

    def take(self, serial: str, holder: str) -> None:
        self._store.change("REPLACE INTO holds VALUES (?, ?, ?, ?)", serial, holder, os.getpid(), time.time())

    def renew(self, serial: str, holder: str) -> bool:
        sql = "UPDATE holds SET at = ? WHERE serial = ? AND holder = ?"
        return self._store.change(sql, time.time(), serial, holder).rowcount == 1

    def drop(self, serial: str, holder: str | None = None) -> None:
        self._store.change("DELETE FROM holds WHERE serial = ? AND holder = coalesce(?, holder)", serial, holder)
