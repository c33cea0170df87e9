"""Budgets of actions and minutes.

They belong to a phone's stretch of work, not to a caller, so that connecting again does not refill them.
"""

import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Self

from phonewright.errors import BudgetSpent
from phonewright.policy.rules import Policy, Restriction
from phonewright.store.database import Store


@dataclass
class Usage:
    started: float
    last: float
    actions: int = 0
    #: The end of the latest wait that was taken off the minutes.
    excused: float = 0

    @classmethod
    def from_now(cls) -> Self:
        return cls(time.time(), time.time())

    def excuse(self, seconds: float) -> None:
        """A wait that has just ended counts once, and only for as long as nobody acted."""
        now = time.time()
        self.started += max(0, min(seconds, now - max(self.last, self.excused)))
        self.excused = now

    def check(self, limits: Policy | Restriction, remedy: str) -> None:
        if limits.max_actions and self.actions >= limits.max_actions:
            raise BudgetSpent(f"The budget of {limits.max_actions} actions is spent.", remedy)
        if limits.max_minutes and time.time() - self.started > limits.max_minutes * 60:
            raise BudgetSpent(f"The budget of {limits.max_minutes:g} minutes is spent.", remedy)


class Budget:
    def __init__(self, store: Store, serial: str, own: Iterable[tuple[Restriction, Usage]] = ()) -> None:
        self._store, self._serial, self._own = store, serial, own

    def check(self, policy: Policy) -> None:
        remedy = (
            f"It refills after {policy.idle_minutes:g} idle minutes, or by the owner's `phonewright policy refill`."
        )
        self._usage(policy).check(policy, remedy)
        for restriction, usage in self._own:
            usage.check(restriction, "This session set that limit on itself.")

    def spend(self, policy: Policy) -> None:
        shared = self._usage(policy)
        for usage in (shared, *(own for _, own in self._own)):
            usage.actions, usage.last = usage.actions + 1, time.time()
        self._store.set_fact("usage", self._serial, asdict(shared))

    def excuse(self, policy: Policy, seconds: float) -> None:
        """Time spent waiting for the owner is not the agent's."""
        # A caller that only reads can wait while another spends.
        with self._store.transaction():
            shared = self._usage(policy)
            for usage in (shared, *(own for _, own in self._own)):
                usage.excuse(seconds)
            if shared.actions:
                self._store.set_fact("usage", self._serial, asdict(shared))

    def _usage(self, policy: Policy) -> Usage:
        stored = self._store.fact("usage", self._serial)
        is_current = stored and time.time() - stored["last"] < policy.idle_minutes * 60
        return Usage(**stored) if is_current else Usage.from_now()


def refill(store: Store) -> None:
    for serial in store.facts("usage"):
        store.set_fact("usage", serial, None)
