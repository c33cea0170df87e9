"""The database that processes share. Its `user_version` is the number of migrations applied."""

import json
import re
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from phonewright.errors import StoreError
from phonewright.store.schema import MIGRATIONS

_FILE = "phonewright.db"
_MIGRATION_LOCK = "migrate.lock"
_LOCK_WAIT_SECONDS = 30
_HEADER_BYTES = 100
_FEWEST_PAGES_TO_FREE = 256
# These have no error code of their own.
_WRONG_TABLES = re.compile("no such table|already exists")


class Database:
    """One connection, with transactions, migrations, and errors that say what to do."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._lock = threading.RLock()
        self._is_closed = False
        with self.explained():
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            path = home / _FILE
            if not path.exists() or path.stat().st_size < _HEADER_BYTES:
                self._create(path)
            self._db = sqlite3.connect(path, _LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
            self._db.row_factory = sqlite3.Row
            try:
                self._migrate()
                self._db.execute("PRAGMA synchronous = NORMAL")
                # On macOS an ordinary sync stops at the drive's cache.
                self._db.execute("PRAGMA fullfsync = ON")
                # What retention drops, or the owner removes, must not stay behind in a free page.
                self._db.execute("PRAGMA secure_delete = ON")
            except BaseException:
                self._db.close()
                raise

    def _create(self, path: Path) -> None:
        """SQLite would take an empty file for a new store, which has no passphrase and no takeover."""
        with FileLock(self.home / _MIGRATION_LOCK):
            if not path.exists():
                path.touch(mode=0o600)
                with closing(sqlite3.connect(path)) as fresh:
                    fresh.execute("PRAGMA journal_mode = WAL")
            if path.stat().st_size < _HEADER_BYTES:
                raise self.damaged("it is empty, or cut short")

    def check(self) -> None:
        """Reads every page, and raises if one is damaged."""
        if (found := self.rows("PRAGMA quick_check(1)")[0][0]) != "ok":
            raise self.damaged(found.splitlines()[-1])

    def shrink(self) -> None:
        """Gives unused pages back to the disk, once they are worth rewriting the file for."""
        with self._lock:
            free, pages = (self.rows(f"PRAGMA {name}")[0][0] for name in ("freelist_count", "page_count"))
            if free > max(pages // 4, _FEWEST_PAGES_TO_FREE) and not self._db.in_transaction:
                self.change("VACUUM")
                self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._db.close()

    def folder(self, name: str) -> Path:
        with self.explained():
            (self.home / name).mkdir(mode=0o700, exist_ok=True)
        return self.home / name

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._lock, self.explained():
            return self._db.execute(sql, values).fetchall()

    def row(self, sql: str, *values: object) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, *values)), None)

    def change(self, sql: str, *values: object) -> sqlite3.Cursor:
        with self._lock, self.explained():
            return self._db.execute(sql, values)

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[None]:
        """Holds the write lock throughout. A durable one is on the disk, not just in its cache, when it returns."""
        with self._lock:
            if not self._is_closed and self._db.in_transaction:
                yield
                return
            self.change(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self.change("BEGIN IMMEDIATE")
            try:
                # A process that runs for days may outlast an upgrade.
                self._refuse_newer()
                yield
                self.change("COMMIT")
            finally:
                with self.explained():
                    self._db.rollback()
                self.change("PRAGMA synchronous = NORMAL")

    def parsed(self, stored: str) -> Any:
        """The JSON in a column. SQLite has no checksums, so damage within a value shows only here."""
        try:
            return json.loads(stored)
        except ValueError:
            raise self.damaged("a stored value cannot be read") from None

    def _version(self) -> int:
        return int(self.rows("PRAGMA user_version")[0][0])

    def _migrate(self) -> None:
        if self._version() < 0:
            raise self.damaged("its version is not one that Phonewright writes")
        if self._version() < len(MIGRATIONS):
            # Switching to WAL does not wait for another process that is doing the same.
            with FileLock(self.home / _MIGRATION_LOCK):
                self._db.execute("PRAGMA journal_mode = WAL")
                for number in range(self._version(), len(MIGRATIONS)):
                    with self.transaction(durable=True):
                        for statement in (*MIGRATIONS[number], f"PRAGMA user_version = {number + 1}"):
                            self._db.execute(statement)
        self._refuse_newer()

    def _refuse_newer(self) -> None:
        if (version := self._version()) > len(MIGRATIONS):
            raise StoreError(
                f"The store in {self.home} was written by a newer Phonewright: "
                f"its format is {version}, and this release knows up to {len(MIGRATIONS)}.",
                "Upgrade Phonewright, or set PHONEWRIGHT_HOME to another folder.",
            )

    def damaged(self, sign: str) -> StoreError:
        return StoreError(
            f"{self.home / _FILE} is damaged: {sign}.",
            "Restore it from a backup, or move it and its -wal and -shm files aside to start afresh. The policy and "
            "the routines are separate files; the passphrase, secrets and approvals would have to be set again.",
        )

    def _explanation(self, error: Exception) -> StoreError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if self._is_closed:
            return StoreError("This connection has been closed.", "Connect again.")
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or _WRONG_TABLES.search(str(error)):
            return self.damaged(str(error))
        if code == sqlite3.SQLITE_BUSY:
            return StoreError(
                f"Another process has kept the store in {self.home} locked for too long.",
                "Resume or end any Phonewright process that is suspended, and close other programs that have it open.",
            )
        return StoreError(
            f"The store in {self.home} cannot be used: {error}.",
            "Check that the folder is writable and the disk has space, or set PHONEWRIGHT_HOME to another folder.",
        )

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Trouble with the database, or with a file beside it, as a `StoreError`."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise self._explanation(error) from error
