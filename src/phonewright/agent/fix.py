"""`routine fix`: the model is given a routine's broken step, and nothing else of it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from phonewright.agent.conversation import History
from phonewright.agent.loop import Loop, Setup
from phonewright.agent.progress import Progress
from phonewright.agent.stale_screen import StaleScreenCheck
from phonewright.errors import PhonewrightError
from phonewright.gate import Gate, Result
from phonewright.routines import params
from phonewright.routines.heal import fixing
from phonewright.routines.heal.failure import Failure
from phonewright.store import Recording

MOST_STEPS_TO_MEND = 10
_MOST_FAILURES = 5
_DOUBT = "a model is doing it in a routine's place"


def fix_routine(
    gate: Gate, name: str, given: Mapping[str, Any], setup: Setup, *, restart: bool = False, key: str | None = None
) -> Result:
    """Made again while it waits for the owner, the same call goes on from the step that waited."""
    attempts: list[Progress] = []

    def work(_: Result | None) -> Result:
        broken = None if restart else fixing.last_failure(gate, name)
        paused = broken and _paused(gate, broken, given)
        found = broken if broken and paused else fixing.find_failure(gate, name, given, restart=restart)
        while isinstance(found, Failure):
            progress = paused or Progress(_key(found), found.run.id, History(found.brief), found.last_entry, "fix")
            attempts.append(progress)
            result = _mend(gate, found, setup, progress)
            line = found.line
            paused = None
            found = fixing.after_run(gate, result)
            is_no_further = isinstance(found, Failure) and (found.line == line or fixing.is_unconfirmed(result))
            found = result if is_no_further or len(attempts) == _MOST_FAILURES else found
        return found

    try:
        result = gate.once("routine", key, ["fix", name, dict(given)], work, writes=True)
    except PhonewrightError as error:
        result = Result.of_error("routine", error)
    result.touched = result.touched or any(each.touched for each in attempts)
    calls = sum(each.calls for each in attempts)
    seconds = round(sum(each.model_seconds for each in attempts), 3)
    result.task = result.task or {"model_calls": calls, "model_seconds": seconds}
    return fixing.as_fixed(result)


def _key(broken: Failure) -> str:
    return f"fix-{broken.run.id}"


def _paused(gate: Gate, broken: Failure, given: Mapping[str, Any]) -> Progress | None:
    """The mending of this very run, with these values, if it waits for the owner."""
    if given and params.bind(broken.routine.code, given) != broken.values:
        return None
    paused = Progress.take(gate.home, gate.serial, _key(broken))
    return None if paused is None or paused.has_lapsed else replace(paused, run=broken.run.id, kind="fix")


def _mend(gate: Gate, broken: Failure, setup: Setup, progress: Progress) -> Result:
    setup.listener.remark(f"{broken.routine.name} breaks at line {broken.line}. The model takes that step.")
    caution = broken.risk and f"it stands for a risky step: {broken.risk}"[:300]
    doubt = f"{_DOUBT}, after the run had already done this: {broken.committed}" if broken.committed else _DOUBT
    stale_check = StaleScreenCheck(Recording(gate.serial, progress.run, progress.after_entry), doubt, caution)
    result = Loop(gate, setup, progress, stale_check, lambda screen: broken.resume_point(screen) is not None).run()
    if result.status != "done":
        return gate.present(replace(result, line=broken.line), whole=True)
    return fixing.go_on(gate, broken)
