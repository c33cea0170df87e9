"""Whether a schedule's parameters fit a version of its routine."""

import json
from collections.abc import Mapping
from typing import Any

from phonewright.errors import RoutineError, SecretError, UsageError
from phonewright.gate import Home
from phonewright.routines import params
from phonewright.routines.library import Library
from phonewright.routines.routine import Routine
from phonewright.routines.schedules.triggers import filled_by
from phonewright.store.schedules import Schedule, ScheduleStore

BROKEN_SCHEDULES = "Schedules that would fail until they are edited"


def check_fit(code: str, schedule: Schedule, given: Mapping[str, Any]) -> None:
    filled = filled_by(schedule.trigger)
    if twice := [name for name in filled if name in given or filled.count(name) > 1]:
        raise UsageError(f"The parameter {twice[0]} is given twice.", "An event fills it, so it takes no other value.")
    params.bind(code, {**given, **dict.fromkeys(filled, params.COMPUTED)})


def schedules_broken_by(home: Home, routine: Routine, *, as_newest: bool = False) -> list[str]:
    """What is wrong with each schedule that would run this version, were it approved."""
    broken = []
    for schedule in ScheduleStore(home.store).all():
        if schedule.routine != routine.name:
            continue
        in_use = Library(home, schedule.serial).latest_approved(routine.name)
        try:
            if as_newest or in_use is None or in_use.version <= routine.version:
                check_fit(routine.code, schedule, json.loads(home.cipher.unseal(schedule.params)))
        except (UsageError, RoutineError, SecretError) as error:
            broken.append(f"schedule {schedule.id} ({error.message})")
    return broken
