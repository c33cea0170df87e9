"""Runs a routine once for each row of a list. Each row is a run of its own, and the first that is not done stops."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from phonewright.actions.base import typeable
from phonewright.advice import Advice
from phonewright.errors import PhonewrightError, RunUnfinished, Stopped, UsageError
from phonewright.gate import Gate, Result
from phonewright.policy.forbidden_numbers import refuse_forbidden
from phonewright.routines import params
from phonewright.routines.replay.history import Runs
from phonewright.routines.replay.reports import heals_in
from phonewright.routines.replay.row_list import Row, RowList
from phonewright.routines.routine import Routine
from phonewright.routines.rows_file import MOST_ROWS
from phonewright.units import counted


def checked_rows(routine: Routine, rows: Sequence[Mapping[str, Any]], fixed: Mapping[str, Any]) -> list[Row]:
    """Each row's values, once all are known to be usable."""
    if not 0 < len(rows) <= MOST_ROWS:
        raise UsageError(f"A list has 1 to {MOST_ROWS:,} rows, and this has {len(rows):,}.", "Split it.")
    checked = []
    for number, row in enumerate(rows, 1):
        try:
            checked.append(params.bind(routine.code, {**fixed, **row}))
            for name, value in checked[-1].items():
                refuse_forbidden(typeable(str(value)), name)
        except PhonewrightError as error:
            error.message = f"Row {number}: {error.message} No row was run."
            raise
        except ValueError as error:
            raise UsageError(f"Row {number}: {error}. No row was run.") from None
    return checked


def list_for(gate: Gate, routine: Routine, rows: list[Row], *, from_the_top: bool) -> RowList:
    """The one that is under way, if these rows begin with those of it that are done. Even `from_the_top` keeps it."""
    key = RowList.key_for(gate.home, routine.name, gate.serial)
    if (earlier := RowList.stored(gate.home, key)) is None:
        return RowList.begin(gate.home, key, rows)
    done = earlier.progress.done + _is_next_row_done(gate, earlier)
    if rows == earlier.rows:
        return earlier
    if rows[:done] == earlier.rows[:done] and len(rows) > done:
        return earlier.with_rows(rows)
    if from_the_top:
        return RowList.begin(gate.home, key, rows)
    raise RunUnfinished(
        f"Another list for {routine.name} stopped after {counted(done, 'row')}, which this one might repeat.",
        Advice.RESUME_OR_RESTART(routine=routine.name),
    )


def run_rows(gate: Gate, routine: Routine, rows: RowList, run_row: Callable[[Row], Result]) -> Result:
    """Its steps are the rows that were run, and its value has the value of each row that is done."""
    if _is_next_row_done(gate, rows):
        rows.finish_row()
    earlier = rows.progress.done
    values = Runs(gate.home).values_of_rows(rows.progress.series, earlier)
    steps: list[Result] = []
    last = Result("done", "routine", "")
    while last.status == "done" and (number := rows.progress.done + 1) <= len(rows.rows):
        try:
            last = run_row(rows.rows[number - 1])
        except PhonewrightError as error:
            last = Result.of_error("routine", error)
        steps.append(
            Result(
                last.status,
                "routine",
                f"Row {number}: {last.message if last.steps or not last.error else last.status}",
                last.touched,
                value=last.value,
                seconds=last.seconds,
                run={"heals": heals} if (heals := heals_in(last)) else None,
            )
        )
        if last.status == "done":
            rows.finish_row()
    if isinstance(last.error, Stopped):
        # The owner's yes to the list must not outlive their Stop.
        (RowList.stored(gate.home, rows.key) or rows).with_rows(rows.rows)
    done = rows.progress.done
    total = len(rows.rows)
    result = replace(last, steps=steps, value=values + [each.value for each in steps if each.status == "done"])
    result.touched = any(each.touched for each in steps)
    result.seconds = sum(each.seconds for each in steps)
    result.run = (last.run and last.run | {"rows": total, "rows_done": done}) or None
    result.notes = [*([f"Went on from row {earlier + 1}, repeating none before it."] if earlier else []), *last.notes]
    if last.status == "done":
        result.message = f"{routine.name} finished all {counted(total, 'row')}, with no model."
    else:
        result.message = f"Row {done + 1} of {total} stopped, with {done} done."
    return result


def _is_next_row_done(gate: Gate, rows: RowList) -> bool:
    """Its run may have ended just before the process died, or been mended to its end."""
    run = rows.progress.run and Runs(gate.home).get(rows.progress.run)
    return bool(run and run.status == "done")
