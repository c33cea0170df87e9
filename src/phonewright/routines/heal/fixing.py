"""Mending a routine with help: someone does the broken step, the replay goes on, and the change is offered."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from phonewright.actions import Checkpoint, Observe
from phonewright.advice import Advice
from phonewright.errors import OutcomeUnknown, RoutineError, RunUnfinished
from phonewright.gate import Gate, Home, Result
from phonewright.routines import params
from phonewright.routines.heal.failure import Failure, ResumePoint, is_broken
from phonewright.routines.heal.repairs import Patch, Repair
from phonewright.routines.library import Library
from phonewright.routines.record.learning import check_repeatable
from phonewright.routines.record.prune_steps import direct
from phonewright.routines.record.writer import Writer
from phonewright.routines.replay.frames import Plan
from phonewright.routines.replay.history import Run, Runs
from phonewright.routines.replay.resuming import Resumption, resumption, risky_input
from phonewright.routines.replay.run import Replay
from phonewright.routines.replay.start import DEFAULT_SECONDS, prepared, run_routine
from phonewright.routines.script import WARNING, Param, PatchScript, call
from phonewright.routines.steps import Step, first_risky, steps_of
from phonewright.screen import Screen
from phonewright.screen.relocate import is_other_screen
from phonewright.screen.select import literal

_STOP_LASTS_SECONDS = 3600


def last_failure(gate: Gate, name: str) -> Failure | None:
    """The routine's last run on this phone, if it broke a short while ago and is still the version to run."""
    library = Library(gate.home, gate.serial)
    routine = library.current(name)
    run = _last_run(gate, name)
    if run is None or not is_broken(run) or run.version != routine.version or not library.is_approved(routine):
        return None
    return Failure(gate.home, run) if time.time() - run.at < _STOP_LASTS_SECONDS else None


def find_failure(gate: Gate, name: str, given: Mapping[str, Any], *, restart: bool = False) -> Failure | Result:
    """The phone is left where the routine breaks. A result is that of a run which ended some other way."""
    routine = Library(gate.home, gate.serial).current(name)
    run = _last_run(gate, name)
    is_same_version = run is not None and run.version == routine.version
    earlier = Runs(gate.home).values(run) if run and is_same_version and run.status != "done" else {}
    values = params.bind(routine.code, given or {key: value for key, value in earlier.items() if value is not None})
    broken = None if restart else last_failure(gate, name)
    if broken and broken.values == values and broken.run.serial == gate.serial and _is_as_it_was_left(gate, broken):
        return broken
    if run and run.status in ("failed", "unknown") and not restart and (risky := _risky_since(gate, run)):
        raise RunUnfinished(
            f"The phone is no longer where {routine.name} stopped, and running it again would repeat this: {risky}",
            Advice.RESTART_FIX(routine=routine.name),
        )
    return after_run(gate, run_routine(gate, routine, values, from_the_top=restart))


def after_run(gate: Gate, result: Result) -> Failure | Result:
    run = Runs(gate.home).get(result.run["id"]) if result.run else None
    return Failure(gate.home, run) if run and is_broken(run) else result


def go_on(gate: Gate, broken: Failure, mended: Resumption | None = None) -> Result:
    """Unless it has been `mended` already, whatever was done since the run broke is the mending. The gate is held."""
    if mended is None:
        looked = gate.perform(Observe())
        if looked.error or gate.last_screen is None:
            return looked
        entries = gate.home.trace.since(gate.serial, broken.last_entry)
        mended = mending(gate, broken, gate.last_screen, steps_of(gate.home, entries))
    plan = prepared(gate, Plan(broken.routine, DEFAULT_SECONDS))
    return Replay(gate, plan, broken.values, broken.run.origin, mended).run()


def check_undisturbed(home: Home, broken: Failure) -> None:
    entries = home.trace.since(broken.run.serial, broken.last_entry)
    if any(entry.touched and entry.run_kind in ("routine", "task") for entry in entries):
        raise RoutineError(
            f"Other work has used the phone since {broken.routine.name} stopped.", "Start the fix again."
        )


def mending(gate: Gate, broken: Failure, screen: Screen, steps: list[Step]) -> Resumption:
    """How the run goes on, now that these steps have led to this screen. It sends nothing."""
    check_undisturbed(gate.home, broken)
    check_repeatable(steps)
    way = broken.resume_point_by_word(screen)
    steps = direct(gate, steps)
    if not steps and not all(isinstance(each.action, Checkpoint) for each in way.replaced):
        raise RoutineError(f"Nothing has been done in place of line {broken.line}, so nothing was changed.")
    broken.check_mending(way, steps)
    resumed = resumption(Runs(gate.home), broken.run, "retry")
    if steps or way.replaced:
        repair = Repair("step", broken.line, _described(way), None, None, state="unconfirmed")
        repair.patch = _patch(gate, broken, way, steps, screen)
        lines = tuple(each.line for each in way.replaced)
        resumed = replace(resumed, patches=(*resumed.patches, repair), bridged=lines)
    return resumed


def is_unconfirmed(result: Result) -> bool:
    """Whether the checkpoint after a mending failed, so that more mending would only build on a mistake."""
    heals = result.run.get("heals", ()) if result.run else ()
    return any((each["kind"], each["state"]) == ("step", "doubted") for each in heals)


def as_fixed(result: Result) -> Result:
    """A run's result, worded for someone who asked for a repair."""
    if result.status == "done" and result.run:
        name = result.run["routine"]
        repair = result.run.get("repair")
        ending = ", and the repair is on offer." if repair else ", with nothing to mend."
        result.message = f"{name} ran to its end{ending}"
        if result.steps and result.steps[-1].passed_over == "replaced":
            result.status = "unknown"
            result.error = OutcomeUnknown(
                f"The last step of {name} was done another way, and no checkpoint confirms it.",
                "Look at the phone before you approve the repair.",
            )
            result.message = result.error.message
    return result


def _risky_since(gate: Gate, run: Run) -> str:
    """An outside agent's try at mending it is traced under no run."""
    loose = (entry for entry in gate.home.trace.since(gate.serial, 0) if entry.run is None and entry.at > run.at)
    return risky_input(gate.home, run) or first_risky(loose)


def _last_run(gate: Gate, name: str) -> Run | None:
    return Runs(gate.home).latest(Library(gate.home).get(name).name, serial=gate.serial)


def _is_as_it_was_left(gate: Gate, broken: Failure) -> bool:
    if any(entry.touched for entry in gate.home.trace.since(gate.serial, broken.last_entry)):
        return False
    # A finger on the phone leaves no trace.
    is_read = gate.perform(Observe()).status == "done"
    now = gate.last_screen
    return bool(is_read and now and broken.screen and now.awake and not is_other_screen(broken.screen, now))


def _patch(gate: Gate, broken: Failure, way: ResumePoint, steps: list[Step], screen: Screen) -> Patch:
    texts = {name: value for name, value in broken.values.items() if isinstance(value, str) and value}
    runs = Runs(gate.home)
    earlier = [each.patch for at in range(len(runs.calls(broken.run))) for each in runs.repairs(broken.run, at)]
    taken = [*broken.routine.images, *(name for patch in earlier if patch for name in patch.images)]
    writer = Writer(gate.home, PatchScript(params=texts), taken)
    last = way.replaced[-1].action if way.replaced else None
    is_rewritten = isinstance(last, Checkpoint) and way.checkpoint is None
    if steps:
        writer.write(steps, checks_start=False, checks_end=not (way.checkpoint or is_rewritten))
    if is_rewritten and isinstance(last, Checkpoint):
        before = steps[-1].before if steps else next((each.before for each in broken.targets(way.replaced[-1])), None)
        writer.checkpoint(last.name, before, screen)
    lines = writer.script.lines
    for name in sorted({name for each in way.replaced for name in each.params}):
        if repr(Param(name)) not in "".join(lines):
            lines.insert(0, f"{WARNING} the step that was here used PARAMS[{literal(name)}].")
    if broken.risk and way.replaced and steps and not any(step.was_risky for step in steps):
        lines.insert(0, f"{WARNING} the step that was here asked the owner first.")
    in_the_way = next(iter(writer.memory.targets), None)
    if not way.replaced and in_the_way and steps[0].verb == "tap" and lines[0].startswith("tap("):
        # What was in the way today may not be there tomorrow.
        condition = call("exists", **writer.script.with_params(in_the_way.selector.to_json()))
        lines = [f"if {condition}:", *(f"    {line}" for line in lines)]
    forgotten = [found[0] for each in way.replaced if len(found := broken.targets(each)) == 1]
    forgets = [at for at, each in enumerate(broken.memory.targets) if any(each is old for old in forgotten)]
    return Patch([each.line for each in way.replaced], lines, writer.memory, writer.images, forgets)


def _described(way: ResumePoint) -> str:
    if not way.replaced:
        return "something else had to be done first"
    return f"{'; '.join(each.source for each in way.replaced)} had to be done another way"
