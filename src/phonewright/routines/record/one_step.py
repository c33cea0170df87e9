"""A recording in which the owner shows a single step: one to replace, or one that a run stopped at."""

from phonewright.errors import RoutineError
from phonewright.gate import Gate, Home
from phonewright.routines import params
from phonewright.routines.editing import Editor
from phonewright.routines.heal.failure import Failure
from phonewright.routines.heal.fixing import mending
from phonewright.routines.record.learning import check_repeatable
from phonewright.routines.record.recorder import end_recording, recorded_steps, replayable
from phonewright.routines.record.writer import Writer
from phonewright.routines.replay.resuming import Resumption
from phonewright.routines.routine import Routine
from phonewright.routines.script import PatchScript
from phonewright.routines.steps import Step
from phonewright.screen import Screen
from phonewright.screen.relocate import is_same_screen


def steps_from(home: Home, serial: str, screen: Screen | None) -> list[Step]:
    """The recording, less the way to the screen on which the step begins. Nothing risky counts as part of the way."""
    steps = recorded_steps(home, serial)
    for at, step in enumerate(steps):
        if screen and step.before and is_same_screen(screen, step.before):
            return steps[at:]
        if step.was_risky:
            break
    return steps


def replace_step(home: Home, serial: str, editor: Editor, line: int) -> Routine:
    """End the recording, and save a version that has its steps in place of the one on that line."""
    steps = steps_from(home, serial, editor.screen_of(line))
    if not steps:
        raise RoutineError("Nothing has been done in place of that step.", "Do it on the phone first.")
    check_repeatable(steps)
    defaults = params.defaults(editor.routine.code) or {}
    texts = {name: value for name, value in defaults.items() if isinstance(value, str) and value}
    writer = Writer(home, PatchScript(params=texts), editor.routine.images)
    writer.write(replayable(home, serial, steps, keeps_pins=True), checks_start=False)
    edited = editor.replace(line, writer.script.lines, writer.memory, writer.images)
    end_recording(home, serial, edited.code)
    return edited


def mend_run(gate: Gate, broken: Failure, screen: Screen) -> Resumption:
    """End the recording, and return how the run goes on from this screen. If it cannot, the recording goes on."""
    steps = replayable(gate.home, gate.serial, steps_from(gate.home, gate.serial, broken.screen), keeps_pins=True)
    mended = mending(gate, broken, screen, steps)
    written = (line for each in mended.patches if each.patch for line in each.patch.lines)
    end_recording(gate.home, gate.serial, "\n".join(written))
    return mended
