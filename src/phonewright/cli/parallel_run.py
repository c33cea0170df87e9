"""`routine run` on several phones."""

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from typing import Any

from phonewright.cli.call import Call
from phonewright.cli.progress_table import Row, live_rows, remarks, show_rows
from phonewright.errors import EXIT_CODES
from phonewright.gate import Result
from phonewright.routines.replay.parallel import PhoneRun, run_on_many, tally, worst
from phonewright.routines.routine import Routine


def run_and_show(
    call: Call, routine: Routine, serials: Sequence[str], given: Mapping[str, str], how: Mapping[str, Any]
) -> tuple[int, dict[str, Result]]:
    """Returns the exit code, and each phone's result."""
    with ExitStack() as stack:
        # Not begun until the phones are, so that it draws over no question to the owner.
        board = cache(lambda: stack.enter_context(live_rows()))
        runs = run_on_many(
            *(call.home, routine, serials, given),
            wait_options=call.wait_options(),
            restriction=call.restriction(),
            watch=lambda runs: board()([_row(run, run.result) for run in runs]),
            **how,
        )
    results = {run.serial: run.result_so_far() for run in runs}
    statuses = [result.status for result in results.values()]
    message = f"{routine.name} on {len(runs)} phone{'s' * (len(runs) != 1)}: {tally(statuses)}."
    value = {
        "status": worst(statuses),
        "action": "routine",
        "message": message,
        "touched": any(result.touched for result in results.values()),
        "phones": [{"device": serial} | result.to_json() for serial, result in results.items()],
        "seconds": round(max((run.seconds for run in runs), default=0), 3),
    }
    rows = [_row(run, results[run.serial]) for run in runs]
    advice = remarks(rows, [_advice(routine.name, result) for result in results.values()])
    show_rows(call.output, value, rows, [message, *advice])
    return EXIT_CODES[worst(statuses)], results


def _row(run: PhoneRun, result: Result | None) -> Row:
    if result:
        done = sum(step.status == "done" for step in result.steps)
        return Row(run.serial, result.status, done, run.seconds, _gist(result))
    if request := run.waits_for:
        return Row(run.serial, "waiting", run.steps, run.seconds, f"phonewright approve {request.id}: {request.title}")
    return Row(run.serial, "running", run.steps, run.seconds, "stopping" if run.stopping.is_set() else run.verb)


def _gist(result: Result) -> str:
    if result.error is None:
        return "" if result.value is None else f"value: {json.dumps(result.value, ensure_ascii=False)}"
    said = result.error.message.removesuffix(" The nearest:")
    return f"line {result.line}: {said}" if result.line and not said.startswith("Line ") else said


def _advice(name: str, result: Result) -> list[str]:
    said = [note for note in result.notes if "phonewright routine resume" not in note]
    if result.status == "pending":
        return [*said, f"Answer with `phonewright approve {result.approval_id or result.handoff_id}`."]
    if result.status == "unknown":
        said.append("Input was sent. Look at the screen before acting again.")
    if result.error and result.run and result.touched:
        return [*said, f"`phonewright routine report {name} --run {result.run['id']}` has the rest."]
    return [*said, result.error.remedy] if result.error else said
