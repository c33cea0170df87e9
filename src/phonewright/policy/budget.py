"""Budgets of actions and minutes.

They belong to a phone's stretch of work, not to a caller, so that connecting again does not refill them.
"""

import time
from collections.abc import Iterable

from phonewright.errors import BudgetSpent
from phonewright.policy.rules import Policy, Restriction
from phonewright.store import Store
from phonewright.store.state import Usage


class Budget:
    """Counts a phone's actions and minutes against the policy, and a caller's against its `own` restrictions."""

    def __init__(self, store: Store, serial: str, own: Iterable[tuple[Restriction, Usage]] = ()) -> None:
        self._store = store
        self._serial = serial
        self._own = own

    def check(self, policy: Policy) -> None:
        remedy = f"It refills after {policy.idle_minutes:g} idle minutes. To go on sooner, ask the owner."
        _check(self._usage(policy), policy, remedy)
        for restriction, usage in self._own:
            _check(usage, restriction, "This session set that limit on itself.")

    def spend(self, policy: Policy) -> None:
        shared = self._usage(policy)
        for usage in (shared, *(own for _, own in self._own)):
            usage.actions += 1
            usage.last = time.time()
        self._store.usage.set(self._serial, shared)

    def excuse(self, policy: Policy, seconds: float) -> None:
        """Take a wait for the owner off the minutes. It counts once, and only for as long as nobody acted."""
        # A caller that only reads can wait while another spends.
        with self._store.transaction():
            shared = self._usage(policy)
            for usage in (shared, *(own for _, own in self._own)):
                usage.started += max(0, min(seconds, time.time() - max(usage.last, usage.excused)))
                usage.excused = time.time()
            if shared.actions:
                self._store.usage.set(self._serial, shared)

    def _usage(self, policy: Policy) -> Usage:
        stored = self._store.usage.get(self._serial)
        now = time.time()
        return stored if stored and now - stored.last < policy.idle_minutes * 60 else Usage(now, now)


def _check(usage: Usage, limits: Policy | Restriction, remedy: str) -> None:
    if limits.max_actions and usage.actions >= limits.max_actions:
        raise BudgetSpent(f"The budget of {limits.max_actions} actions is spent.", remedy)
    if limits.max_minutes and time.time() - usage.started > limits.max_minutes * 60:
        raise BudgetSpent(f"The budget of {limits.max_minutes:g} minutes is spent.", remedy)
