"""What an action, a batch or a routine gives back."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from phonewright.advice import Remedy, restored
from phonewright.errors import EXIT_CODES, PhonewrightError, Status
from phonewright.screen.view import Change


@dataclass
class Result:
    """How an action, a batch, a routine or a task ended."""

    status: Status
    action: str
    message: str
    #: Whether input may have reached the phone. Never true of a single action that `failed`.
    touched: bool = False
    error: PhonewrightError | None = None
    notes: list[str] = field(default_factory=list)
    value: Any = None
    #: The screen afterwards, as compact text: whole, only what changed, or one line, as `change` says.
    screen: str | None = None
    change: Change | None = None
    screenshot: Path | None = None
    #: For a batch or a routine: each step that was tried, in order. Only the last can be other than `done`.
    steps: list[Result] = field(default_factory=list)
    #: The line of the routine that this step, or the stop, is on.
    line: int | None = None
    seconds: float = 0
    #: For a routine: the run's id, what it healed, the repair that is on offer, and where the time went.
    run: dict[str, Any] | None = None
    #: For a task: its model calls and their time, the routine that it became or used, and what that saved.
    task: dict[str, Any] | None = None
    #: For a routine's step: the reads and searches that were slower than they should be.
    over_budget: list[str] = field(default_factory=list)
    #: For a routine's step that was not made: the caller said to take it as done, or something else took its place.
    passed_over: Literal["skipped", "replaced"] | None = None
    #: For an input that a run added to heal a step, and that no repair accounts for: what it was for.
    heal: Literal["pop-up"] | None = None
    #: True where there was more to read than the value holds. The message says why.
    cut_short: bool | None = None

    @classmethod
    def of_error(cls, action: str, error: PhonewrightError, *, touched: bool = False) -> Result:
        status = "unknown" if touched and error.status == "failed" else error.status
        return cls(status, action, error.message, touched, error)

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]

    @property
    def approval_id(self) -> str | None:
        return self.error.details.get("approval_id") if self.error else None

    @property
    def handoff_id(self) -> str | None:
        return self.error.details.get("handoff_id") if self.error else None

    def __str__(self) -> str:
        said = [f"{self.status}: {self.error or self.message}", *(f"note: {note}" for note in self.notes)]
        return "\n".join(
            filter(None, [*said, self.screen, f"screenshot: {self.screenshot}" if self.screenshot else ""])
        )

    def to_json(self) -> dict[str, Any]:
        """What is not set is left out."""
        given = {name: value for name, value in vars(self).items() if value not in (None, []) or name == "value"}
        given |= {
            "error": self.error and self.error.to_json(),
            "approval_id": self.approval_id,
            "handoff_id": self.handoff_id,
            "screenshot": self.screenshot and str(self.screenshot),
            "seconds": round(self.seconds, 3),
        }
        if self.steps or self.action in ("batch", "routine", "task"):
            given["steps"] = [step.to_json() for step in self.steps]
        return {name: value for name, value in given.items() if value is not None}

    def to_stored(self) -> dict[str, Any]:
        """As `to_json`, with the data behind its advice, so that another front end can word that later."""
        texts = [*self.notes, self.error and self.error.remedy]
        advice = {text: (text.advice.name, text.values) for text in texts if isinstance(text, Remedy)}
        return self.to_json() | {"advice": advice, "steps": [step.to_stored() for step in self.steps]}

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Result:
        known = {text: restored(text, *data) for text, data in stored.get("advice", {}).items()}
        result = cls(**{name: value for name, value in stored.items() if name in cls.__dataclass_fields__})
        result.notes = [known.get(note, note) for note in result.notes]
        result.screenshot = result.screenshot and Path(result.screenshot)
        result.steps = list(map(cls.from_stored, stored.get("steps", ())))
        if error := stored.get("error"):
            result.error = PhonewrightError.from_json(error | {"remedy": known.get(error["remedy"], error["remedy"])})
        return result


@contextmanager
def noting_store_errors(result: Result) -> Iterator[None]:
    """A full disk after the input, or a bug in keeping the record, does not change what happened to the phone."""
    try:
        yield
    except Exception as error:
        logging.getLogger(__name__).debug("%s was not recorded", result.action, exc_info=True)
        result.notes.append(f"This could not be recorded. {getattr(error, 'message', type(error).__name__)}")
