"""What live processes have registered: who holds each phone's lease, and which servers are running."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from filelock import FileLock, Timeout

from phonewright.store.state import Records, RunningServer


class Hold(NamedTuple):
    holder: str
    pid: int
    at: float


class Holds(Records):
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


class Servers(Records):
    @contextmanager
    def running_at(self, url: str, *, is_public: bool) -> Iterator[None]:
        name = secrets.token_hex(8)
        try:
            # The system frees the lock when its process dies.
            with self._lock(name):
                self._store.servers.set(name, RunningServer(url, is_public))
                yield
        finally:
            self._forget(name)

    def url(self) -> str | None:
        """One that another device can reach, if there is any."""
        alive = [server for name, server in self._store.servers.all().items() if self._is_alive(name)]
        return max(alive, key=lambda server: server.is_public).url if alive else None

    def _is_alive(self, name: str) -> bool:
        try:
            with self._lock(name):
                pass
        except Timeout:
            return True
        self._forget(name)
        return False

    def _forget(self, name: str) -> None:
        self._store.servers.set(name, None)
        with suppress(OSError):
            (self._store.folder("locks") / f"server-{name}").unlink()

    def _lock(self, name: str) -> FileLock:
        return FileLock(self._store.folder("locks") / f"server-{name}", timeout=0)
