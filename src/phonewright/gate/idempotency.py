"""Results stored under a caller's key, so that a repeated call does nothing twice."""

import json
import secrets
import time
from dataclasses import dataclass, field

from phonewright.errors import Interrupted, KeyReused
from phonewright.gate.home import Home
from phonewright.gate.results import Result

_REPEAT = "This is the stored result of the first call with this key; nothing was done again."


@dataclass(frozen=True)
class KeyedCall:
    home: Home
    key: str
    action: str
    fingerprint: str
    #: Two calls can be under way with one key. The first to send, or to end for good, keeps it.
    _writer: str = field(default_factory=lambda: secrets.token_hex(8))

    def stored(self) -> Result | None:
        row = self.home.store.row("SELECT * FROM idempotency WHERE key = ?", self.home.cipher.digest(self.key))
        if row is None:
            return None
        if row["fingerprint"] != self.fingerprint:
            raise KeyReused("That idempotency key was used for a different call.", "Give each call a key of its own.")
        result = Result.from_json(json.loads(self.home.cipher.unseal(row["result"].encode())))
        result.notes += [_REPEAT] * (result.status != "pending")
        return result

    def about_to_send(self) -> None:
        """What a repeat gets if this process dies before it can store the real result."""
        error = Interrupted("The first call with this key stopped after sending input.", "Observe before acting again.")
        if not self._keep(Result.of_error(self.action, error, touched=True)):
            raise KeyReused("Another call with this idempotency key has gone ahead of this one.")

    def finish(self, result: Result) -> Result:
        """The key's result: this one, unless another call got there first."""
        return result if self._keep(result) else self.stored() or result

    def _keep(self, result: Result) -> bool:
        sealed = self.home.cipher.seal(json.dumps(result.to_json())).decode()
        writer = None if result.status == "pending" else self._writer
        changed = self.home.store.change(
            """INSERT INTO idempotency VALUES (?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE
            SET result = excluded.result, at = excluded.at, writer = excluded.writer
            WHERE fingerprint = excluded.fingerprint AND (writer IS NULL OR writer = ?)""",
            *(self.home.cipher.digest(self.key), self.fingerprint, sealed, time.time(), writer, self._writer),
        )
        return changed.rowcount == 1
