"""Runs files through the gate with an agent's rights. Only the trace keeps anything of them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from phonewright.advice import Advice, Remedy
from phonewright.errors import OutcomeUnknown, PhonewrightError, Stopped
from phonewright.gate import Gate, Result
from phonewright.gate.redaction import scrub_result
from phonewright.routines.builtins import Builtin
from phonewright.routines.replay.frames import Plan
from phonewright.routines.replay.history import Origin, Runs
from phonewright.routines.replay.resuming import check_may_start
from phonewright.routines.replay.run import Replay
from phonewright.routines.replay.start import check_timeout, prepared
from phonewright.routines.steps import first_risky
from phonewright.routines.trials.trial import Trial
from phonewright.store.runs import CallRow, RunRow, RunTable


def run_trials(gate: Gate, trials: Sequence[Trial], *, seconds: float, heals: bool) -> Iterator[Trial]:
    """Yields each as it ends. None is run unless all can start.

    None follows one that the owner stopped, or one that waits, since it would leave the screen that they are shown.
    """
    check_timeout(seconds)
    plans = []
    for trial in trials:
        assert trial.routine
        try:
            plans.append(prepared(gate, Plan(trial.routine, seconds, heals, is_trial=True)))
            for name in plans[-1].called:
                check_may_start(gate, name)
        except PhonewrightError as error:
            trial.result = Result.of_error("routine", error)
            yield trial
            return
    for trial, plan in zip(trials, plans, strict=True):
        # What the reports say of it after Ctrl+C.
        trial.result = Result.of_error("routine", OutcomeUnknown("It was interrupted."), touched=True)
        trial.result = gate.once("routine", None, None, partial(_run, gate, plan, trial.values), writes=True)
        yield trial
        if trial.result.status == "pending" or isinstance(trial.result.error, Stopped):
            return


def _run(gate: Gate, plan: Plan, values: Mapping[str, Any], _earlier: Result | None) -> Result:
    result = _TrialReplay(gate, plan, values).run()
    saved_only = (Advice.RESUME, Advice.FIX)
    result.notes = [note for note in result.notes if not (isinstance(note, Remedy) and note.advice in saved_only)]
    if result.status == "pending":
        result.notes.append("Another try starts from the top. With --wait, it goes on once the owner has answered.")
    return result


class _TrialReplay(Replay):
    """A run that is not stored. The file's own notices are not sent, and what it remembers ends with it."""

    def __init__(self, gate: Gate, plan: Plan, values: Mapping[str, Any]) -> None:
        super().__init__(gate, plan, values, Origin())
        self._runs = Runs(gate.home, _NoTable(gate.home.store))
        self._remembered: dict[str, Any] = {}

    def _carry_out(self, action: Builtin) -> Result:
        # An approved routine that forgot what it has really done would do it again.
        if self._frame.routine is not self._routine:
            return super()._carry_out(action)
        result = action.carry_out_on(self._remembered)
        scrub_result(result, self._gate.home.scrubber(), keeps_value=True)
        return result

    def _warn_of_risky_input(self, result: Result) -> None:
        if result.status != "done" and (risky := first_risky(self._gate.home.trace.of_run(self._id, "routine"))):
            result.status = "unknown" if result.status == "failed" else result.status
            result.notes.append(f"Trying it again would repeat this: {risky}")


class _NoTable(RunTable):
    """Takes a run and its calls, and stores nothing."""

    def add(self, run: RunRow) -> None:
        pass

    def put_call(self, call: CallRow) -> None:
        pass
