"""What the owner has agreed to for routines: versions by their digests, and standing consents to risky steps."""

import json
import time
from dataclasses import dataclass

from phonewright.store.state import Records


@dataclass(frozen=True)
class StandingConsent:
    """One risky step of one version of a routine, on one phone, on stated terms."""

    routine: str
    digest: str
    #: A digest of the phone, the control and the terms.
    key: str
    #: What the owner was shown.
    shown: list[str]


class Consents(Records):
    def give(self, consent: StandingConsent) -> None:
        values = (consent.routine, consent.digest, consent.key, json.dumps(consent.shown), time.time())
        self._store.change("REPLACE INTO consents VALUES (?, ?, ?, ?, ?)", *values)

    def of(self, routine: str, digest: str) -> list[StandingConsent]:
        rows = self._store.rows("SELECT * FROM consents WHERE routine = ? AND digest = ? ORDER BY at", routine, digest)
        return [StandingConsent(routine, digest, row["key"], json.loads(row["shown"])) for row in rows]

    def take_back(self, consent: StandingConsent) -> None:
        self._store.change("DELETE FROM consents WHERE routine = ? AND key = ?", consent.routine, consent.key)

    def take_back_for_list(self, list_id: str) -> None:
        self._store.change("DELETE FROM consents WHERE key LIKE ? || ' %'", list_id)

    def take_back_all(self, routine: str) -> None:
        self._store.change("DELETE FROM consents WHERE routine = ?", routine)


class RoutineApprovals(Records):
    """An approval that is not for `everywhere` holds only on the simulator."""

    def holds(self, name: str, digest: str, *, everywhere: bool) -> bool:
        sql = "SELECT 1 FROM routine_approvals WHERE name = ? AND digest = ? AND everywhere >= ?"
        return self._store.row(sql, name, digest, everywhere) is not None

    def revision(self) -> tuple[object, ...]:
        """It differs after any approval is given or taken back."""
        return tuple(self._store.row("SELECT count(*), max(at) FROM routine_approvals") or ())

    def grant(self, name: str, digest: str, *, everywhere: bool = True) -> None:
        sql = """INSERT INTO routine_approvals VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET at = excluded.at, everywhere = max(everywhere, excluded.everywhere)"""
        self._store.change(sql, name, digest, time.time(), everywhere)

    def revoke(self, name: str, digest: str | None = None) -> None:
        self._store.change(
            "DELETE FROM routine_approvals WHERE name = ? AND digest = coalesce(?, digest)", name, digest
        )
