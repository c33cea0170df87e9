"""How one due time or event ended, in words for the owner."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from phonewright.errors import EXIT_CODES
from phonewright.gate import Result
from phonewright.store.schedules import Schedule

NOTICE_PREFIX = "Phonewright: "
_TITLES = {
    "done": "finished",
    "failed": "failed",
    "pending": "waits for you",
    "refused": "was refused",
    "unknown": "ended in doubt",
    "missed": "was missed",
    "limited": "reached its limit",
    "superseded": "was left to a later run",
}
_OWN_EXIT_CODES = {"busy": 0, "superseded": 0, "missed": EXIT_CODES["failed"], "limited": EXIT_CODES["refused"]}
_EXIT_CODES = _OWN_EXIT_CODES | {**EXIT_CODES}
#: Some services turn away a message of more than 2000 characters.
_LONGEST_NOTICE = 1700


@dataclass(frozen=True)
class Outcome:
    schedule: Schedule
    due: float
    #: The due time on the schedule's own clock.
    when: str
    #: A result's status, "busy", "missed", "limited" or "superseded".
    status: str
    message: str
    result: Result | None = None
    #: For an event, what it was.
    source: str | None = None
    #: False if one of the owner's services did not take the notice.
    is_delivered: bool = True

    @classmethod
    def of(cls, schedule: Schedule, due: float, when: str, result: Result, source: str | None) -> Self:
        return cls(schedule, due, when, result.status, _in_words(result), result, source)

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.status]

    def notice(self) -> tuple[str, str, Path | None]:
        cause = f"{self.source} came" if self.source else "Due"
        body = f"{cause} {self.when} on {self.schedule.serial}.\n{self.message}"
        if len(body) > _LONGEST_NOTICE:
            body = f"{body[:_LONGEST_NOTICE]}...\n`phonewright schedule list --json` has the rest."
        return f"{NOTICE_PREFIX}{self.schedule.routine} {_TITLES[self.status]}", body, self._screenshot

    def to_json(self) -> dict[str, Any]:
        facts = {"schedule": self.schedule.id, "routine": self.schedule.routine, "due": self.due}
        facts |= {"event": self.source} if self.source else {}
        return facts | {"status": self.status, "message": self.message, "result": self.result and self.result.to_json()}

    def __str__(self) -> str:
        head = f"{self.when}  {self.schedule.routine} on {self.schedule.serial}: {self.status}"
        lines = [head, *([f"{self.source} came."] if self.source else []), self.message]
        lines += [f"screenshot: {self._screenshot}"] if self._screenshot else []
        lines += [] if self.is_delivered else ["The notice did not go out. Check with `phonewright notify-test`."]
        return "\n".join(lines)

    @property
    def _screenshot(self) -> Path | None:
        return self.result.screenshot if self.result and self.status != "done" else None


def _in_words(result: Result) -> str:
    error = result.error
    is_pending = result.status == "pending"
    diff = (result.run or {}).get("repair", {}).get("diff")
    lines = [] if error and error.message == result.message else [result.message]
    if error and is_pending:
        # The error's own remedy is for a caller, who has to come back.
        lines += [error.message, f"It goes on once the owner answers {result.approval_id or result.handoff_id}."]
    elif error:
        # A repair says more than a list of near misses.
        lines.append(error.message if diff or result.approval_id else str(error))
    if result.value is not None:
        value = result.value if isinstance(result.value, str) else json.dumps(result.value, ensure_ascii=False)
        lines.append(f"Value: {value}")
    lines += [note for note in result.notes if not (is_pending and "routine resume" in note)]
    return "\n".join(filter(None, [*lines, diff and f"\n{diff}"]))
