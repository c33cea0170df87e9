"""The `routine` commands that run a routine, resume or fix it, and report on its runs."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from phonewright.advice import Advice
from phonewright.cli.call import DEVICES, GATE, KEY, MODEL, RESTRICTIONS, WAIT, Call, Group, option
from phonewright.cli.csv_output import csv_text
from phonewright.cli.output import minute, progress
from phonewright.devices.discovery import all_phones
from phonewright.errors import DeviceUnavailable, RoutineError, UsageError
from phonewright.gate import Result
from phonewright.routines import params
from phonewright.routines.library import Library
from phonewright.routines.replay.history import Runs
from phonewright.routines.replay.reports import junit_xml, report_lines
from phonewright.routines.replay.start import resume_routine, run_routine
from phonewright.routines.rows_file import read_rows

app = Group()

_FORMS = [option("value", bool, "Print only the value."), option("csv", bool, "Print only the value, as rows of CSV.")]

Version = Annotated[int | None, Option(min=1, help="The latest by default.")]
Params = Annotated[list[str] | None, Option("--param", "-p", metavar="K=V", help="A value for one of PARAMS.")]
Timeout = Annotated[float, Option(min=0.1, max=86400, help="Seconds, not counting waits for the owner.")]
Junit = Annotated[Path | None, Option(metavar="FILE", help="Also write a JUnit report.", dir_okay=False)]
Restart = Annotated[bool, "From the top, even if the last run waits, or sent something risky and stopped."]
NoHeal = Annotated[bool, "Stop at the first target that has changed."]


def parse_params(pairs: list[str] | None) -> dict[str, str]:
    given: dict[str, str] = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals or key in given:
            raise UsageError(
                f"--param {key} {'is given twice' if equals else 'has no value'}.", "Write it as NAME=VALUE."
            )
        given[key] = value
    return given


def check_writable(report: Path | None) -> None:
    """Checked before the run, which cannot be made again just for its report."""
    # As `--junit *.py` would have it.
    if report and report.suffix.lower() == ".py":
        raise UsageError(f"{report} would be replaced by a report.", "Name the report, as in --junit report.xml.")
    try:
        if report:
            report.parent.mkdir(parents=True, exist_ok=True)
            report.touch()
    except OSError as error:
        raise UsageError(f"{report} cannot be written: {error.strerror}.") from None


def write_report(report: Path, content: bytes) -> None:
    try:
        report.write_bytes(content)
    except OSError as error:
        progress(f"{report} could not be written: {error.strerror}.")


def _write_junit(junit: Path | None, runs: Mapping[str, Result]) -> None:
    if junit:
        write_report(junit, junit_xml(runs))


def _show(call: Call, name: str, result: Result, junit: Path | None, *, with_time: bool = False) -> int:
    _write_junit(junit, {name: result})
    if call.options.keys() & {"value", "csv"}:
        return _show_value(call, result)
    code = call.output.result(result)
    facts = result.run or {}
    is_timed = "time" in facts and (with_time or facts["time"]["over_budget"])
    extras = [facts.get("repair", {}).get("diff", ""), "\n".join(report_lines(facts["time"])) if is_timed else ""]
    call.output.text("".join(f"\n{extra}\n" for extra in extras if extra).rstrip())
    return code


def _check_form(call: Call) -> None:
    if len(call.options.keys() & {"value", "csv", "json"}) > 1:
        raise UsageError("Give only one of --value, --csv and --json.")


def _show_value(call: Call, result: Result) -> int:
    """All else goes to standard error. A list that stopped still gives the values of the rows that are done."""
    value = result.value
    if value is not None and "csv" in call.options:
        call.output.text(csv_text(value if isinstance(value, list) else [value]).removesuffix("\n"))
    elif value is not None:
        call.output.text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
    if result.status != "done":
        progress(f"{result.status}: " + "\n".join(dict.fromkeys([result.message, str(result.error or "")])))
    for note in [*(note for step in result.steps for note in step.notes), *result.notes]:
        progress(f"note: {note}")
    return result.exit_code


def attached(call: Call) -> list[str]:
    """Every attached phone, even one that is not ready, so that none is passed over in silence."""
    if not (listings := all_phones(call.settings)):
        raise DeviceUnavailable("No phone is attached.", Advice.ATTACH())
    return list(dict.fromkeys(row.serial for row in listings))


@app.command(DEVICES, WAIT, KEY, RESTRICTIONS, _FORMS)
def run(
    call: Call,
    name: str,
    on_all: Annotated[bool, Option("--all", help="On every phone that is attached, at once.")] = False,
    param: Params = None,
    each: Annotated[
        Path | None, Option(metavar="CSV", help="Once for each row, with the columns as parameters.")
    ] = None,
    version: Version = None,
    timeout: Timeout = 300,
    no_heal: NoHeal = False,
    restart: Restart = False,
    junit: Junit = None,
) -> int:
    """Replay an approved routine, healing what has changed. On several phones, it runs on all at once."""
    given = parse_params(param)
    serials = call.serials()
    if on_all and serials:
        raise UsageError("Give --all or --device, not both.")
    routine = Library(call.home).get(name, version) if version else Library(call.home).current(name)
    check_writable(junit)
    how: dict[str, Any] = {
        "seconds": timeout,
        "heals": not no_heal,
        "from_the_top": restart,
        "idempotency_key": call.key,
    }
    _check_form(call)
    if (on_all or len(serials) > 1) and (each or call.options.keys() & {"value", "csv"}):
        raise UsageError("--each, --value and --csv are for one phone.", "Pick it with --device.")
    if each:
        how["each"] = read_rows(each, params.defaults(routine.code) or {}, given)
    if on_all or len(serials) > 1:
        # The live table's library is slow to import, and one phone does not need it.
        from phonewright.cli.parallel_run import run_and_show

        code, results = run_and_show(call, routine, serials or attached(call), given, how)
        _write_junit(junit, {f"{routine.name} on {serial}": result for serial, result in results.items()})
        return code
    call.options["device"] = next(iter(serials), None)
    with call.gate() as gate:
        return _show(call, routine.name, run_routine(gate, routine, given, **how), junit)


@app.command(GATE, _FORMS)
def resume(
    call: Call,
    name: str,
    skip: Annotated[bool, "Take the step that stopped it as done."] = False,
    retry: Annotated[bool, "Make that step again, though it may have happened."] = False,
    version: Annotated[int | None, Option(min=1, help="A corrected version; by default, the run's own.")] = None,
    timeout: Timeout = 300,
    no_heal: NoHeal = False,
    junit: Junit = None,
) -> int:
    """Go on from where the last run stopped, repeating nothing that it did."""
    if skip and retry:
        raise UsageError("Give --skip or --retry, not both.")
    name = Library(call.home).get(name).name
    _check_form(call)
    check_writable(junit)
    with call.gate() as gate:
        result = resume_routine(
            gate,
            name,
            version=version,
            stopped_step="skip" if skip else "retry" if retry else None,
            seconds=timeout,
            heals=not no_heal,
            idempotency_key=call.key,
        )
        return _show(call, name, result, junit)


@app.command(MODEL, GATE)
def fix(
    call: Call,
    name: str,
    param: Params = None,
    restart: Annotated[bool, "Run it from the top, to find where it breaks."] = False,
) -> int:
    """Have a model do the step that a routine breaks at, and offer that as a repair."""
    # A replay should not wait for the model's code to load.
    from phonewright.agent.fix import MOST_STEPS_TO_MEND, fix_routine
    from phonewright.cli.commands.agent import setup_of, show_task

    given = parse_params(param)
    name = Library(call.home).get(name).name
    setup = setup_of(call, MOST_STEPS_TO_MEND)
    with call.gate() as gate:
        return show_task(call, fix_routine(gate, name, given, setup, restart=restart, key=call.key))


@app.command()
def runs(call: Call, name: str, count: Annotated[int, Option(min=1, max=10000, help="How many.")] = 20) -> None:
    """List a routine's latest runs."""
    kept = Runs(call.home)
    found = [(each, kept.result(each)) for each in kept.of(Library(call.home).get(name).name, count)]
    listed = [
        {"id": run.id, "version": run.version, "device": run.serial, "at": run.at, "status": run.status}
        | {"message": result.message, "value": result.value}
        for run, result in found
    ]
    rows = [(run.id, minute(run.at), run.version, run.status, result.message) for run, result in found]
    call.output.table(listed, ("RUN", "STARTED", "VERSION", "STATUS", "OUTCOME"), rows, f"{name} has not run yet.")


@app.command()
def report(
    call: Call,
    name: str,
    run_id: Annotated[str | None, Option("--run", metavar="ID", help="The latest by default.")] = None,
    junit: Junit = None,
) -> None:
    """Show a run's steps, what it healed, and where its time went."""
    kept = Runs(call.home)
    name = Library(call.home).get(name).name
    found = kept.get(run_id) if run_id else kept.latest(name)
    if found is None or found.routine != name:
        said = f"{name} has no run {run_id}." if run_id else f"{name} has not run yet."
        raise RoutineError(said, f"`phonewright routine runs {name}` lists its runs.")
    check_writable(junit)
    _show(call, name, kept.result(found), junit, with_time=True)
