"""One run with nobody at hand: wake and unlock the phone, run the routine, and leave the phone as it was found."""

import time
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import partial
from typing import Any

from phonewright.actions import PressKey
from phonewright.actions.unlock import Unlock
from phonewright.advice import Advice
from phonewright.devices.discovery import open_device
from phonewright.devices.inputs import Key
from phonewright.errors import DeviceBusy, InternalError, PhonewrightError
from phonewright.gate import Gate, Home, Result
from phonewright.routines import params
from phonewright.routines.approval import await_approval
from phonewright.routines.library import Library
from phonewright.routines.replay.resuming import check_may_start
from phonewright.routines.replay.start import resume_routine, run_routine
from phonewright.routines.schedules.timetable import Schedules
from phonewright.store.schedules import Claim, Schedule


class LeftUnlocked(str):
    """A note that the owner is sent however little else a schedule reports."""


def run_unattended(home: Home, schedule: Schedule, claim: Claim | None = None) -> Result:
    """Never raises. A `claim` may have a run to go on with, or an event's values."""
    try:
        if recording := home.recordings.on(schedule.serial):
            # Its steps would become part of the recording.
            raise DeviceBusy(f"{schedule.serial} is recording {recording.name}.", Advice.END_RECORDING())
        with closing(Gate(home, open_device(home.settings, schedule.serial))) as gate:
            gate.budget_afresh()
            if claim and claim.run:
                return _resume(gate, schedule, claim.run)
            return _begin(gate, schedule, Schedules(home).params(claim) if claim else {})
    except PhonewrightError as error:
        return Result.of_error("routine", error)
    except Exception as error:  # nobody can say what a bug has sent
        return Result.of_error("routine", InternalError.of(error), touched=True)


def _begin(gate: Gate, schedule: Schedule, from_event: Mapping[str, Any]) -> Result:
    """A draft that the owner has not approved does not stop the version that they have."""
    library = Library(gate.home, gate.serial)
    given = Schedules(gate.home).params(schedule) | dict(from_event)
    current = library.current(schedule.routine)
    routine = library.latest_approved(schedule.routine) or current
    # The phone is not unlocked for a run that could not start.
    params.bind(routine.code, given)
    await_approval(gate, routine)
    check_may_start(gate, routine.name)
    run = partial(run_routine, gate, routine, given, seconds=schedule.timeout, heals=schedule.heals, from_the_top=True)
    result = while_awake(gate, partial(run, from_outside=bool(from_event)))
    if result.run and current.version != routine.version:
        result.notes.append(f"This was version {routine.version}, because version {current.version} is not approved.")
    return result


def _resume(gate: Gate, schedule: Schedule, run: str) -> Result:
    name = schedule.routine
    seconds = schedule.timeout
    result = while_awake(gate, partial(resume_routine, gate, name, run_id=run, seconds=seconds, heals=schedule.heals))
    if result.status == "failed" and result.steps and not result.steps[-1].touched:
        result.notes.append("The phone may have been used while this waited, by a person or by another schedule.")
    return result


def while_awake(gate: Gate, run: Callable[[], Result]) -> Result:
    """Unlock the phone for a run, and put it back to sleep if it was asleep."""
    started = time.time()
    waking = None
    try:
        waking = gate.perform(Unlock())
        # Whatever became of the PIN, the routine itself has certainly not run.
        result = Result.of_error("routine", waking.error) if waking.error else run()
    finally:
        # Ctrl+C can come after the PIN has gone in and before there is a result.
        last = None if waking else gate.home.trace.last_input(gate.serial)
        was_woken = waking.touched if waking else last is not None and last.at >= started
        warnings = _put_to_sleep(gate) if was_woken else []
    result.notes += warnings
    return result


def _put_to_sleep(gate: Gate) -> list[str]:
    gate.budget_afresh()
    pressed = gate.perform(PressKey(key=Key.SLEEP))
    screen = gate.last_screen
    if screen and (screen.locked or not (screen.awake or screen.lock_has_pin)) and not pressed.error:
        return []
    why = pressed.error.message if pressed.error else "It was told to sleep, and was not seen to lock."
    return [LeftUnlocked(f"The phone may have been left unlocked. {why}")]
