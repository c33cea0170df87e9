"""`routine try`, which runs files as they are, for someone who is writing them or testing an app."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from phonewright.cli.call import DEVICE, RESTRICTIONS, WAIT, Call, Group
from phonewright.cli.commands.runs import Junit, NoHeal, Params, Timeout, check_writable, parse_params, write_report
from phonewright.cli.output import progress
from phonewright.errors import EXIT_CODES, PhonewrightError, UsageError
from phonewright.gate import Result
from phonewright.routines.replay.parallel import tally, worst
from phonewright.routines.replay.reports import heals_in, junit_xml
from phonewright.routines.trials.run import run_trials
from phonewright.routines.trials.trial import Trial, read_trials
from phonewright.units import counted

if TYPE_CHECKING:
    from phonewright.routines.trials.html_report import StepScreen

app = Group()

Html = Annotated[
    Path | None, Option(metavar="FILE", help="Also write a report with each step's screen.", dir_okay=False)
]


@app.command(DEVICE, WAIT, RESTRICTIONS)
def try_(
    call: Call,
    files: Annotated[list[Path], Argument(metavar="FILE", help="Python source, or an exported folder.")],
    param: Params = None,
    timeout: Timeout = 300,
    no_heal: NoHeal = False,
    junit: Junit = None,
    html: Html = None,
) -> int:
    """Run files now, with no save or approval, and with only an agent's rights."""
    trials = read_trials(call.home, files, parse_params(param))
    _check_reports(files, list(filter(None, (junit, html))))
    screens: dict[int, StepScreen] = {}
    if html:
        # Its libraries are slow to import.
        from phonewright.routines.trials.html_report import ScreenCapture, html_report
    try:
        if mistaken := [trial for trial in trials if trial.result and trial.result.error]:
            for trial in [] if call.output.as_json else mistaken:
                progress(f"error: {trial.name}: {trial.result and trial.result.error}")
        else:
            with call.gate() as gate, gate.hooked(ScreenCapture(gate, screens)) if html else nullcontext():
                for trial in run_trials(gate, trials, seconds=timeout, heals=not no_heal):
                    _show_one(call, trial, is_alone=len(trials) == 1)
    except PhonewrightError as error:
        # With no phone, the reports must still say why nothing ran.
        trials[0].result = trials[0].result or Result.of_error("routine", error)
        raise
    finally:
        if junit:
            write_report(junit, junit_xml({trial.name: trial.result for trial in trials}))
        if html:
            write_report(html, html_report(call.home, trials, screens, _summary(trials)))
    return _show_all(call, trials, html)


def _check_reports(files: Sequence[Path], reports: Sequence[Path]) -> None:
    taken = {file.resolve() for file in files}
    for report in reports:
        if report.resolve() in taken:
            raise UsageError(f"{report} is named twice.", "Give each report a file of its own.")
        taken.add(report.resolve())
        check_writable(report)


def _show_one(call: Call, trial: Trial, *, is_alone: bool) -> None:
    if trial.result and not call.output.as_json:
        call.output.text("" if is_alone else f"\n{trial.name}")
        # Among several, only the screens on which something went wrong are worth their room.
        is_brief = not is_alone and trial.result.status == "done"
        call.output.result(replace(trial.result, screen=None) if is_brief else trial.result)


def _show_all(call: Call, trials: Sequence[Trial], html: Path | None) -> int:
    results = [trial.result for trial in trials if trial.result]
    status = worst(each.status for each in results)
    value = {
        "status": status,
        "action": "routine",
        "message": _summary(trials),
        "touched": any(each.touched for each in results),
        "files": [{"file": each.name} | (each.result.to_json() if each.result else {}) for each in trials],
    }
    lines = [f"\n{_summary(trials)}"] if len(trials) > 1 else []
    for trial in trials if lines else ():
        if (standing := _standing(trial)) != "done":
            lines.append(f"  {standing:8} {trial.name}")
    call.output.show(value, "\n".join([*lines, *([f"report: {html}"] if html else [])]))
    return EXIT_CODES[status]


def _standing(trial: Trial) -> str:
    if trial.result is None:
        return "not run"
    return "healed" if trial.result.status == "done" and heals_in(trial.result) else trial.result.status


def _summary(trials: Sequence[Trial]) -> str:
    return f"{counted(len(trials), 'file')}: {tally(map(_standing, trials))}."
