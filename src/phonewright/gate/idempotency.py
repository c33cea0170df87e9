"""Results stored under a caller's key, so that a repeated call does nothing twice."""

import json
import secrets
from dataclasses import dataclass, field

from phonewright.errors import Interrupted, KeyReused
from phonewright.gate.home import Home
from phonewright.gate.results import Result
from phonewright.store.sealed import ResultTable

_REPEAT = "This is the stored result of the first call with this key; nothing was done again."


@dataclass(frozen=True)
class KeyedCall:
    """One call that has an idempotency key. The `fingerprint` is a digest of its arguments."""

    home: Home
    key: str
    action: str
    fingerprint: str
    #: Two calls can be under way with one key. The first to send, or to end for good, keeps it.
    _writer: str = field(default_factory=lambda: secrets.token_hex(8))

    def stored(self) -> Result | None:
        found = stored_under(self.home, self.key)
        if found is None:
            return None
        fingerprint, result = found
        if fingerprint != self.fingerprint:
            raise KeyReused("That idempotency key was used for a different call.", "Give each call a key of its own.")
        if result.status != "pending":
            result.notes.append(_REPEAT)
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
        cipher = self.home.cipher
        table = ResultTable(self.home.store)
        sealed = cipher.seal(json.dumps(result.to_stored())).decode()
        return table.put(
            cipher.digest(self.key), self.fingerprint, sealed, self._writer, is_final=result.status != "pending"
        )


def stored_under(home: Home, key: str) -> tuple[str, Result] | None:
    """The fingerprint of the call that has this key, and its result."""
    row = ResultTable(home.store).get(home.cipher.digest(key))
    return row and (row[0], Result.from_stored(json.loads(home.cipher.unseal(row[1].encode()))))
