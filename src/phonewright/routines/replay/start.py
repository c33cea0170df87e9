"""Starting and resuming a run: the owner's approval first, then the phone, then the replay."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from phonewright.advice import Advice
from phonewright.errors import PhonewrightError, RoutineError, SecretError, UsageError
from phonewright.gate import Gate, Result
from phonewright.routines import params
from phonewright.routines.approval import await_approval
from phonewright.routines.calls import called_by
from phonewright.routines.library import Library
from phonewright.routines.replay.each_row import checked_rows, list_for, run_rows
from phonewright.routines.replay.frames import Plan
from phonewright.routines.replay.history import Origin, Run, Runs
from phonewright.routines.replay.resuming import Resumption, StoppedStep, check_may_start, paused_run, resumption
from phonewright.routines.replay.row_list import Row, RowList
from phonewright.routines.replay.run import Replay
from phonewright.routines.replay.stopping import last_stop
from phonewright.routines.routine import Routine, checked_name
from phonewright.routines.summary import missing_secrets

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
    from_outside: bool = False,
    each: Sequence[Mapping[str, Any]] | None = None,
    idempotency_key: str | None = None,
) -> Result:
    """Made again while it waits for the owner, the same call goes on from the step that waited.

    With `each`, it runs once for each row. No standing consent covers a run whose values are `from_outside`.
    """
    if each is not None:
        rows = checked_rows(routine, each, given or {})

        def work_through(_earlier: Result | None, plan: Plan) -> Result:
            listed = list_for(gate, routine, rows, from_the_top=from_the_top)
            restarts = iter([from_the_top])
            return run_rows(
                gate, routine, listed, lambda row: _run_row(gate, plan, listed, None, next(restarts, False), row)
            )

        return _approved(
            gate, Plan(routine, seconds, heals), idempotency_key, [routine.name, routine.digest, rows], work_through
        )
    values = params.bind(routine.code, given or {})

    def work(earlier: Result | None, plan: Plan) -> Result:
        resumed: Resumption | None = None
        if earlier and earlier.run:
            # Starting again would repeat input under a key that promises not to.
            resumed = resumption(Runs(gate.home), _latest(gate, routine.name, must_be=earlier.run["id"]))
        elif not from_the_top and (resumed := paused_run(gate, routine, values)) is None:
            _check_may_start(gate, plan)
        result = Replay(gate, plan, values, Origin(from_outside), resumed).run()
        library = Library(gate.home)
        if (latest := library.get(routine.name)).version != routine.version and library.is_declined(latest):
            result.notes.append(f"This was version {routine.version}, because the owner said no to {latest.version}.")
        return result

    return _approved(gate, Plan(routine, seconds, heals), idempotency_key, [routine.name, routine.digest, values], work)


def _run_row(
    gate: Gate, plan: Plan, rows: RowList, resumed: Resumption | None, from_the_top: bool, values: Row
) -> Result:
    """`resumed` and `from_the_top` are for the row that stopped. One that has since been corrected cannot go on."""
    origin = Origin(rows=rows.key, row=rows.progress.done, of=len(rows.rows))
    if resumed is None or resumed.run.id != rows.progress.run or Runs(gate.home).values(resumed.run) != values:
        resumed = paused_run(gate, plan.routine, values) if rows.progress.run and not from_the_top else None
    if resumed is None and not from_the_top:
        _check_may_start(gate, plan)
        # Another run of the routine may have come since.
        check_may_start(gate, plan.routine.name, *filter(None, [Runs(gate.home).get(rows.progress.run or "")]))
    return Replay(gate, plan, values, origin, resumed, rows).run()


def _check_may_start(gate: Gate, plan: Plan) -> None:
    for name in (plan.routine.name, *plan.called):
        check_may_start(gate, name)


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

    def work(earlier: Result | None, plan: Plan) -> Result:
        # Read again now that the phone is held: the run may have been under way, or been resumed by someone else.
        now = _latest(gate, name, must_be=run.id)
        key = RowList.key_for(gate.home, routine.name, gate.serial)
        rows = RowList.stored(gate.home, key) if now.origin.rows else None
        resumed = None
        # A list may have stopped between two rows.
        if not (rows and now.status == "done"):
            # The same call, made again after the owner's answer, must not skip the step that waited for it.
            is_repeat = earlier is not None or (now.status == "pending" and now.began_with_skip)
            resumed = resumption(runs, now, None if is_repeat else stopped_step)
            resumed = replace(resumed, was_told_to_skip=stopped_step == "skip")
        if rows:
            return run_rows(gate, routine, rows, partial(_run_row, gate, plan, rows, resumed, False))
        return Replay(gate, plan, values, now.origin, resumed).run()

    return _approved(
        gate, Plan(routine, seconds, heals), idempotency_key, ["resume", routine.name, routine.digest], work
    )


def check_timeout(seconds: float) -> None:
    if not 0 < seconds <= _MOST_SECONDS:
        raise UsageError(f"A routine's timeout is more than 0 and at most {_MOST_SECONDS} seconds.")


def prepared(gate: Gate, plan: Plan) -> Plan:
    """With the routines that it calls, once all are approved and have the secrets that they name."""
    library = Library(gate.home, gate.serial)
    if not plan.is_trial:
        await_approval(gate, plan.routine)
    called = called_by(
        plan.routine.name, plan.routine.code, lambda name: library.latest_approved(name) or library.current(name)
    )
    for routine in (plan.routine, *called.values()):
        if routine is not plan.routine:
            await_approval(gate, routine)
        if missing := missing_secrets(gate.home, routine):
            raise SecretError(
                f"{routine.name} types the secret {missing[0]}, which is not stored.", Advice.ADD_SECRET()
            )
    return replace(plan, called=called, last_stop=last_stop(gate))


def _approved(
    gate: Gate, plan: Plan, key: str | None, content: object, work: Callable[[Result | None, Plan], Result]
) -> Result:
    check_timeout(plan.seconds)
    try:
        plan = prepared(gate, plan)
        return gate.once("routine", key, content, lambda earlier: work(earlier, plan), writes=True)
    except PhonewrightError as error:
        return Result.of_error("routine", error)


def _latest(gate: Gate, name: str, must_be: str | None) -> Run:
    run = Runs(gate.home).latest(checked_name(name), serial=gate.serial)
    if run is None:
        raise RoutineError(f"{name} has no run on {gate.serial} to resume.", Advice.RUN())
    if must_be not in (None, run.id):
        raise RoutineError(f"{name} has run again since {must_be}, so that run cannot go on.")
    return run
