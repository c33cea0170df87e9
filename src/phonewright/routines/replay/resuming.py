"""Where a stopped run goes on from. Its code runs again from the top, and is given the answers that it had before."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from phonewright.actions import VERBS
from phonewright.advice import Advice
from phonewright.errors import RoutineError, RunUnfinished
from phonewright.gate import Gate, Home
from phonewright.routines.heal.repairs import Repair
from phonewright.routines.replay.history import Call, Run, Runs
from phonewright.routines.routine import Routine
from phonewright.routines.steps import first_risky
from phonewright.store import Entry, RunKind

#: What to do with the step that the run stopped at: make it again, or take it as done.
StoppedStep = Literal["retry", "skip"]

_PAUSE_SECONDS = 3600
_OF_A_RUN: tuple[RunKind, ...] = ("routine", "fix")


@dataclass(frozen=True)
class Resumption:
    run: Run
    done: list[Call]
    #: The call after those, which is to be taken as done.
    skipped: Call | None = None
    #: What was done by other means just before the next call, and the lines of the calls that it stands for.
    patches: tuple[Repair, ...] = ()
    bridged: tuple[int, ...] = ()
    was_told_to_skip: bool = False


def resumption(runs: Runs, run: Run, stopped_step: StoppedStep | None = None) -> Resumption:
    if run.status == "done":
        raise RoutineError(f"The last run of {run.routine} finished, so there is nothing to resume.")
    calls = runs.calls(run)
    done, stopped = ([*calls], None) if not calls or calls[-1].is_done else (calls[:-1], calls[-1])
    if stopped and stopped.may_have_happened and stopped_step is None:
        raise RoutineError(
            f"The {stopped.verb} on line {stopped.line} may have happened.", Advice.SKIP_OR_RETRY(), line=stopped.line
        )
    if stopped_step == "skip" and (stopped is None or (stopped.verb in VERBS and VERBS[stopped.verb].returns)):
        why = f"the routine needs what {stopped.verb} gives" if stopped else "the run did not stop at a step"
        raise RoutineError(f"There is nothing that can be skipped: {why}.", Advice.RESUME_PLAINLY())
    patches = tuple(replace(each, state="unconfirmed") for each in runs.repairs(run, len(done)) if each.patch)
    return Resumption(run, done, stopped if stopped_step == "skip" else None, patches)


def paused_run(gate: Gate, routine: Routine, values: Mapping[str, Any]) -> Resumption | None:
    """The same run, if it is still waiting for the owner and nobody has touched the phone since."""
    runs = Runs(gate.home)
    run = runs.latest(routine.name, serial=gate.serial)
    if run is None or run.version != routine.version or runs.values(run) != values or run.serial != gate.serial:
        return None
    last_input = gate.home.trace.last_input(gate.serial)
    is_untouched = (
        last_input is None or (last_input.run, last_input.run_kind) == (run.id, "routine") or last_input.at < run.at
    )
    waited = time.time() - run.at - (run.result.seconds if run.result else 0)
    if not (is_untouched and waited < _PAUSE_SECONDS and (calls := runs.calls(run))):
        return None
    if run.result:
        return resumption(runs, run) if run.status == "pending" and not calls[-1].may_have_happened else None
    # A full disk or a kill may have kept it from saying that it waits, but its question is there.
    has_asked = not calls[-1].is_done and gate.home.requests.is_action_unused(run.serial, since=run.at)
    is_safe = has_asked and not risky_input(gate.home, *runs.unfinished(routine.name, gate.serial))
    return resumption(runs, run, "retry") if is_safe else None


def check_may_start(gate: Gate, name: str, *stopped: Run) -> None:
    """Raises if the last run on this phone, or else a run that `stopped`, sent something risky and did not finish."""
    if risky := risky_input(gate.home, *(stopped or Runs(gate.home).unfinished(name, gate.serial))):
        raise RunUnfinished(
            f"The last run of {name} did not finish, and starting again would repeat this: {risky}",
            Advice.RESUME_OR_RESTART(routine=name),
        )


def risky_input(home: Home, *runs: Run) -> str:
    """What was said of a risky input that one of these runs sent, or that a run which it went on from did."""
    return first_risky(entry for run in runs for entry in entries_of(home, run))


def entries_of(home: Home, run: Run) -> list[Entry]:
    """The trace of the run, of those that it went on from, and of any mending of them."""
    runs = Runs(home)
    chain = {run.id}
    while run.result and run.result.run and (earlier := runs.get(run.result.run.get("resumes", ""))):
        run = earlier
        chain.add(run.id)
    entries = (entry for each in chain for kind in _OF_A_RUN for entry in home.trace.of_run(each, kind))
    return sorted(entries, key=lambda entry: entry.id or 0)
