"""The servers that are running on this home folder, so that links can point at one."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from phonewright.store.state import RunningServer, Store


class Servers:
    def __init__(self, store: Store) -> None:
        self._store = store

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
