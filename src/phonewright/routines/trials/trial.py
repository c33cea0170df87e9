"""Reads the files to try, and names every mistake that can be found before the first step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from phonewright.advice import Advice
from phonewright.errors import PhonewrightError, SecretError, UsageError
from phonewright.gate import Home, Result
from phonewright.routines import params
from phonewright.routines.library import Library
from phonewright.routines.routine import CODE_FILE, Routine
from phonewright.routines.saving import read_unsaved
from phonewright.routines.summary import missing_secrets


@dataclass
class Trial:
    """One file, and what came of it."""

    #: Its path, which is never a saved routine's name.
    name: str
    #: None if it could not be read.
    routine: Routine | None = None
    values: dict[str, Any] = field(default_factory=dict)
    #: None while it has not been run, unless it has a mistake.
    result: Result | None = None


def read_trials(home: Home, paths: Sequence[Path], given: Mapping[str, str]) -> list[Trial]:
    """Each file gets those of the `given` parameters that it declares. A folder is an export."""
    trials = []
    unused = dict(given)
    for file in dict.fromkeys(path / CODE_FILE if path.is_dir() else path for path in paths):
        trials.append(trial := Trial(_name_of(file)))
        try:
            trial.routine = routine = read_unsaved(Library(home), file, trial.name)
            declared = params.defaults(routine.code) or {}
            own = {name: value for name, value in given.items() if len(paths) == 1 or params.named(declared, name)}
            unused = {name: value for name, value in unused.items() if name not in own}
            trial.values = params.bind(routine.code, own)
            if missing := missing_secrets(home, routine):
                raise SecretError(f"It types the secret {missing[0]}, which is not stored.", Advice.ADD_SECRET())
        except PhonewrightError as error:
            trial.result = Result.of_error("routine", error)
    if unused and not any(each.result for each in trials):
        raise UsageError(f"None of the files has a parameter {next(iter(unused))!r}.", "Declare it in PARAMS.")
    return trials


def _name_of(file: Path) -> str:
    name = file.as_posix()
    return name if "." in name or "/" in name else f"./{name}"
