"""What an action, a batch or a routine gives back."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from phonewright.errors import EXIT_CODES, PhonewrightError, Status
from phonewright.screen.view import Change


@dataclass
class Result:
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
        optional = {
            "error": self.error and self.error.to_json(),
            "approval_id": self.approval_id,
            "handoff_id": self.handoff_id,
            "notes": self.notes or None,
            "value": self.value,
            "screen": self.screen,
            "change": self.change,
            "screenshot": self.screenshot and str(self.screenshot),
            "steps": [step.to_json() for step in self.steps]
            if self.steps or self.action in ("batch", "routine", "task")
            else None,
            "line": self.line,
            "run": self.run,
            "task": self.task,
            "over_budget": self.over_budget or None,
        }
        always = {"status": self.status, "action": self.action, "message": self.message, "touched": self.touched}
        return (
            always
            | {name: value for name, value in optional.items() if value is not None}
            | {"seconds": round(self.seconds, 3)}
        )

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Result:
        plain = {name: value for name, value in stored.items() if name not in ("approval_id", "handoff_id")}
        if details := dict(plain.get("error", {})):
            code = details.pop("code")
            plain["error"] = next((kind for kind in _family(PhonewrightError) if kind.code == code), PhonewrightError)(
                **details
            )
        if "screenshot" in plain:
            plain["screenshot"] = Path(plain["screenshot"])
        plain["steps"] = [cls.from_json(step) for step in plain.get("steps", ())]
        return cls(**plain)


def _family(kind: type[PhonewrightError]) -> Iterator[type[PhonewrightError]]:
    yield kind
    for child in kind.__subclasses__():
        yield from _family(child)
