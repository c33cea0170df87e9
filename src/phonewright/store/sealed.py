"""The tables whose values are encrypted: secrets, one-time codes, and the results of keyed calls."""

import json
import time
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from phonewright.store.state import Records

#: A `credential` is Phonewright's own, such as a notifier's address. It is never listed or typed.
SecretKind = Literal["text", "totp", "credential"]


@dataclass(frozen=True)
class Secret:
    name: str
    kind: SecretKind
    #: The only apps that it may be typed into; none means any.
    apps: tuple[str, ...]
    sealed: bytes = field(repr=False)


class SecretTable(Records):
    def all(self) -> list[Secret]:
        rows = self._store.rows("SELECT * FROM secrets WHERE kind != 'credential' ORDER BY name")
        return [Secret(row["name"], row["kind"], tuple(json.loads(row["apps"])), row["sealed"]) for row in rows]

    def sealed(self, name: str) -> bytes | None:
        row = self._store.row("SELECT sealed FROM secrets WHERE name = ?", name)
        return row["sealed"] if row else None

    def put(self, secret: Secret) -> None:
        values = (secret.name, secret.kind, json.dumps(secret.apps), secret.sealed)
        self._store.change("REPLACE INTO secrets VALUES (?, ?, ?, ?)", *values)

    def remove(self, name: str) -> None:
        self._store.change("DELETE FROM secrets WHERE name = ?", name)


class StoredCode(NamedTuple):
    #: A digest of the message that it came in.
    key: str
    serial: str | None
    sender: str
    digest: str
    sealed: bytes
    received: float
    used: float | None = None


class CodeTable(Records):
    def has(self, key: str) -> bool:
        return self._store.row("SELECT 1 FROM codes WHERE key = ?", key) is not None

    def add(self, code: StoredCode, *, same_since: float) -> bool:
        """False if its key is known. It counts as used if the same code, received since then, has been."""
        sql = """INSERT OR IGNORE INTO codes VALUES (?, ?, ?, ?, ?, ?,
            (SELECT max(used) FROM codes WHERE digest = ? AND received >= ?))"""
        return self._store.change(sql, *code[:-1], code.digest, same_since).rowcount == 1

    def replace(self, code: StoredCode) -> None:
        self._store.change("REPLACE INTO codes VALUES (?, ?, ?, ?, ?, ?, ?)", *code)

    def since(self, moment: float) -> list[StoredCode]:
        """The latest first."""
        rows = self._store.rows("SELECT * FROM codes WHERE received >= ? ORDER BY received DESC, rowid", moment)
        return [StoredCode(*row) for row in rows]

    def use(self, digest: str) -> bool:
        sql = "UPDATE codes SET used = ? WHERE digest = ? AND used IS NULL"
        return self._store.change(sql, time.time(), digest).rowcount > 0

    def drop_before(self, moment: float) -> None:
        self._store.change("DELETE FROM codes WHERE received < ?", moment)


class ResultTable(Records):
    def get(self, key: str) -> tuple[str, str] | None:
        """The call's fingerprint, and its sealed result."""
        row = self._store.row("SELECT fingerprint, result FROM idempotency WHERE key = ?", key)
        return (row[0], row[1]) if row else None

    def put(self, key: str, fingerprint: str, sealed: str, writer: str, *, is_final: bool) -> bool:
        """False if the key is another call's, or if another writer has stored a final result under it."""
        changed = self._store.change(
            """INSERT INTO idempotency VALUES (?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE
            SET result = excluded.result, at = excluded.at, writer = excluded.writer
            WHERE fingerprint = excluded.fingerprint AND (writer IS NULL OR writer = ?)""",
            *(key, fingerprint, sealed, time.time(), writer if is_final else None, writer),
        )
        return changed.rowcount == 1
