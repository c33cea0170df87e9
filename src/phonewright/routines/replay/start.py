"""Starting and resuming a run: the owner's approval first, then the phone, then the replay."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from phonewright.advice import Advice
from phonewright.errors import PhonewrightError, RoutineError, UsageError
from phonewright.gate import Gate, Result
from phonewright.routines import params
from phonewright.routines.approval import await_approval
from phonewright.routines.library import Library
from phonewright.routines.replay.history import Run, Runs
from phonewright.routines.replay.resuming import Resumption, StoppedStep, check_may_start, paused_run, resumption
from phonewright.routines.replay.run import Replay
from phonewright.routines.routine import Routine, checked_name

DEFAULT_SECONDS = 300.0
_MOST_SECONDS = 86400


def run_routine(
    gate: Gate,
    routine: Routine,
    given: Mapping[str, Any] | None = None,
    *,
    seconds: float = DEFAULT_SECONDS,
    heals: bool = True,
    from_the_top: bool = False,
    idempotency_key: str | None = None,
) -> Result:
    """Made again while it waits for the owner, the same call goes on from the step that waited."""
    values = params.bind(routine.code, given or {})

    def work(earlier: Result | None) -> Result:
        resumed: Resumption | None
        if earlier and earlier.run:
            # Starting again would repeat input under a key that promises not to.
            resumed = resumption(Runs(gate.home), _latest(gate, routine.name, must_be=earlier.run["id"]))
        elif from_the_top:
            resumed = None
        elif (resumed := paused_run(gate, routine, values)) is None:
            check_may_start(gate, routine.name)
        return Replay(gate, routine, values, seconds, heals=heals, resumed=resumed).run()

    return _approved(gate, routine, seconds, idempotency_key, [routine.name, routine.digest, values], work)


def resume_routine(
    gate: Gate,
    name: str,
    *,
    version: int | None = None,
    stopped_step: StoppedStep | None = None,
    seconds: float = DEFAULT_SECONDS,
    heals: bool = True,
    run_id: str | None = None,
    idempotency_key: str | None = None,
) -> Result:
    """Go on with the last run on this phone, by its own version unless another is named."""
    runs = Runs(gate.home)
    library = Library(gate.home)
    run = _latest(gate, library.get(name).name, must_be=run_id)
    routine = library.get(name, version or run.version)
    values = params.bind(routine.code, {key: value for key, value in runs.values(run).items() if value is not None})

    def work(earlier: Result | None) -> Result:
        # Read again now that the phone is held: the run may have been under way, or been resumed by someone else.
        now = _latest(gate, name, must_be=run.id)
        # The same call, made again after the owner's answer, must not skip the step that waited for it.
        is_repeat = earlier is not None or (now.status == "pending" and now.began_with_skip)
        resumed = resumption(runs, now, None if is_repeat else stopped_step)
        resumed = replace(resumed, was_told_to_skip=stopped_step == "skip")
        return Replay(gate, routine, values, seconds, heals=heals, resumed=resumed).run()

    return _approved(gate, routine, seconds, idempotency_key, ["resume", routine.name, routine.digest], work)


def check_timeout(seconds: float) -> None:
    if not 0 < seconds <= _MOST_SECONDS:
        raise UsageError(f"A routine's timeout is more than 0 and at most {_MOST_SECONDS} seconds.")


def _approved(
    gate: Gate,
    routine: Routine,
    seconds: float,
    key: str | None,
    content: object,
    work: Callable[[Result | None], Result],
) -> Result:
    check_timeout(seconds)
    try:
        await_approval(gate, routine)
        return gate.once("routine", key, content, work, writes=True)
    except PhonewrightError as error:
        return Result.of_error("routine", error)


def _latest(gate: Gate, name: str, must_be: str | None) -> Run:
    run = Runs(gate.home).latest(checked_name(name), serial=gate.serial)
    if run is None:
        raise RoutineError(f"{name} has no run on {gate.serial} to resume.", Advice.RUN())
    if must_be not in (None, run.id):
        raise RoutineError(f"{name} has run again since {must_be}, so that run cannot go on.")
    return run
