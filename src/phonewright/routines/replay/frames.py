"""The routines that take part in one run: the one that was started, and each call that it makes to another."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from phonewright.gate import ApprovedScope, Gate
from phonewright.routines.heal.recovery import Recovery
from phonewright.routines.library import Library
from phonewright.routines.replay.hooks import ReplayHooks
from phonewright.routines.routine import Routine
from phonewright.routines.summary import approved_scope


@dataclass(frozen=True)
class Plan:
    """What is to run, and how."""

    routine: Routine
    seconds: float
    heals: bool = True
    #: The version of each routine that it may call, by name.
    called: Mapping[str, Routine] = field(default_factory=dict)
    #: It is a file that nobody has approved, so it has only an agent's rights, and leaves the library as it was.
    is_trial: bool = False
    #: The owner's last request to stop from before it began, which is not meant for it.
    last_stop: float | None = None


class Frame:
    """One routine's part in a run. It has its own memory and repairs, and shares the run's consents and doubts."""

    def __init__(
        self,
        gate: Gate,
        plan: Plan,
        routine: Routine,
        values: Mapping[str, Any],
        scope: ApprovedScope,
        run: list[ReplayHooks],
    ) -> None:
        self.routine = routine
        own = approved_scope(routine)
        scope = replace(scope, commands=own.commands, secrets=own.secrets, takes_codes=own.takes_codes)
        memory = Library(gate.home).memory(routine)
        self.hooks = ReplayHooks(routine, memory, values, gate.home.settings.settle_timeout, heals=plan.heals)
        self.hooks.scope = scope
        self.is_trial = plan.is_trial
        if plan.is_trial:
            # A routine that it calls has what was approved for that routine, as when an agent runs it, less consents.
            self.hooks.scope = None if routine is plan.routine else replace(own, takes_consent=False)
        self.hooks.whole_run = run
        run.append(self.hooks)
        self.recovery = Recovery(gate, self.hooks, heals=plan.heals)
        self.line = 0
        #: The lines of the next calls, which something else has taken the place of.
        self.bridged: list[int] = []

    def source(self, line: int) -> str:
        return "".join(self.routine.code.split("\n")[line - 1 : line]).strip() if line else ""
