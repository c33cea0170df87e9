"""Stopping a run at the owner's word, from any process."""

from collections.abc import Collection

from phonewright.errors import Stopped
from phonewright.gate import Gate, Hooks
from phonewright.routines.routine import Routine
from phonewright.store import Entry


def last_stop(gate: Gate) -> float | None:
    return gate.home.store.stops.get(gate.home.store.main_name(gate.serial))


class StopCheck(Hooks):
    """Refuses everything once the owner has made a newer request to stop than `known`, or has revoked a routine."""

    def __init__(self, gate: Gate, known: float | None, approved: Collection[Routine] = ()) -> None:
        self._approved = approved
        self._gate = gate
        self._known = known

    def before_action(self, entry: Entry) -> None:
        super().before_action(entry)
        self._check()

    def before_input(self) -> None:
        super().before_input()
        self._check()

    def while_waiting(self) -> None:
        super().while_waiting()
        self._check()

    def _check(self) -> None:
        if last_stop(self._gate) != self._known:
            raise Stopped("The owner stopped this run.", "Do not run it again unless they ask.")
        for routine in self._approved:
            if not self._gate.home.routine_approvals.holds(routine.name, routine.digest, everywhere=False):
                raise Stopped(f"The owner has taken back their approval of {routine.name}.", "Do not run it again.")
