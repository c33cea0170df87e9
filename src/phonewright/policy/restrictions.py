"""The restrictions that a caller has laid on itself. They can outlive a gate, and hold on every phone."""

from __future__ import annotations

import time
from collections.abc import Iterator

from phonewright.policy.rules import Policy, Restriction, Rules
from phonewright.store.state import Usage


class Restrictions:
    """A caller's restrictions, each with how much of its budget has been used."""

    def __init__(self, inherited: Restrictions | None = None) -> None:
        """What is `inherited` holds here too, and its budgets are shared."""
        self._inherited = inherited
        self._own: list[tuple[Restriction, Usage]] = []

    def __iter__(self) -> Iterator[tuple[Restriction, Usage]]:
        yield from self._inherited or ()
        yield from self._own

    def over(self, policy: Policy) -> Rules:
        return Rules(policy, [restriction for restriction, _ in self])

    def add(self, restriction: Restriction, policy: Policy) -> None:
        self.over(policy).check(restriction)
        self._own.append((restriction, Usage(time.time(), time.time())))

    def lift(self) -> None:
        self._own = []
