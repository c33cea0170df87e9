"""One error family. Each class has a stable `code`, and the `status` that it gives an action which sent nothing."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, ClassVar, Literal

if TYPE_CHECKING:
    from pydantic import ValidationError

Status = Literal["done", "failed", "pending", "refused", "unknown"]
EXIT_CODES: dict[Status, int] = {"done": 0, "failed": 1, "pending": 3, "refused": 4, "unknown": 5}


class PhonewrightError(Exception):
    """Something went wrong: `message` names the cause and `remedy` says what to do next."""

    code: ClassVar[str] = "error"
    status: ClassVar[Status] = "failed"

    def __init__(self, message: str, remedy: str = "", **details: Any) -> None:
        super().__init__(message)
        self.message = message
        self.remedy = remedy
        self.details = details
        #: The `Result` of the action, batch or routine that ended with this error, if there was one.
        self.result: Any = None

    def __str__(self) -> str:
        choices = self.choices()
        said = f"{self.message.removesuffix('.')}:" if choices and not self.details.get("nearest") else self.message
        return "\n".join(filter(None, [said, *choices, self.remedy]))

    def choices(self) -> list[str]:
        """The `candidates`, each with the way to name it. They are the `nearest` where none of them matched."""
        lines = [f"  {each['element']}\n      {each['use']}" for each in self.details.get("candidates", ())]
        return ["The nearest:", *lines] if lines and self.details.get("nearest") else lines

    def to_json(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message, "remedy": self.remedy, **self.details}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> PhonewrightError:
        kinds = [cls]
        for kind in kinds:
            kinds += kind.__subclasses__()
        kind = next((each for each in kinds if each.code == stored["code"]), cls)
        return kind(**{name: value for name, value in stored.items() if name != "code"})


class UsageError(PhonewrightError):
    code = "usage"


class SettingsError(PhonewrightError):
    code = "bad_settings"


class StoreError(PhonewrightError):
    code = "store"


class UnreadableDump(PhonewrightError):
    code = "unreadable_dump"


class NotFound(PhonewrightError):
    code = "not_found"


class Ambiguous(PhonewrightError):
    code = "ambiguous"


class Covered(PhonewrightError):
    code = "covered"


class Disabled(PhonewrightError):
    code = "disabled"


class StaleRef(PhonewrightError):
    code = "stale_ref"


class StaleFrame(PhonewrightError):
    code = "stale_frame"


class ScreenChanged(PhonewrightError):
    code = "screen_changed"


class OffScreen(PhonewrightError):
    code = "off_screen"


class ListInDoubt(PhonewrightError):
    code = "list_in_doubt"


class CheckpointMissed(PhonewrightError):
    code = "checkpoint_missed"


class WaitTimedOut(PhonewrightError):
    code = "wait_timed_out"


class TextMismatch(PhonewrightError):
    code = "text_mismatch"


class ValueMismatch(PhonewrightError):
    code = "value_mismatch"


class NoFocus(PhonewrightError):
    code = "no_focus"


class AppNotFound(PhonewrightError):
    code = "app_not_found"


class Locked(PhonewrightError):
    code = "locked"


class DeviceBusy(PhonewrightError):
    code = "device_busy"


class NotDelivered(PhonewrightError):
    """The phone certainly did not act on the input. Any other error during input leaves that in doubt."""


class DeviceUnavailable(NotDelivered):
    code = "device_unavailable"


class WindowChanged(NotDelivered):
    code = ScreenChanged.code


class InputRejected(NotDelivered):
    code = "input_rejected"


class CannotType(NotDelivered):
    code = "cannot_type"


class Unsupported(NotDelivered):
    code = "unsupported"


class LinkLost(PhonewrightError):
    code = "link_lost"


class DeviceTimeout(PhonewrightError):
    code = "device_timeout"


class DeviceError(PhonewrightError):
    code = "device_error"


class SdkError(PhonewrightError):
    """Only its remedy may name a path of this computer."""

    code = "sdk"


class SecretError(PhonewrightError):
    code = "secret"


class NoCode(PhonewrightError):
    code = "no_code"


class MailError(PhonewrightError):
    code = "mail"


class NoticeError(PhonewrightError):
    code = "notice"


class KeyReused(PhonewrightError):
    code = "idempotency_key_reused"


class InProgress(PhonewrightError):
    """The call, or the first with its idempotency key, has not ended."""

    code = "in_progress"
    status = "unknown"


class NoSession(PhonewrightError):
    code = "no_session"


class ServerError(PhonewrightError):
    code = "server"


class FleetError(PhonewrightError):
    code = "fleet"


class Interrupted(PhonewrightError):
    code = "interrupted"


class InternalError(PhonewrightError):
    code = "internal"

    @classmethod
    def of(cls, error: Exception) -> InternalError:
        return cls(f"Phonewright failed inside: {type(error).__name__}: {error}", "Please report this.")


class RoutineError(PhonewrightError):
    code = "routine"


class CodeFailed(RoutineError):
    """The routine's own code raised an error, as it would again if it were given the same answers."""


class ModelError(PhonewrightError):
    code = "model"


class TaskFailed(PhonewrightError):
    code = "task_failed"


class RequestError(PhonewrightError):
    code = "request"


class OutcomeUnknown(PhonewrightError):
    """The caller was stopped after input had been sent, and before it had a result."""

    code = "outcome_unknown"
    status = "unknown"


class Pending(PhonewrightError):
    code = "pending"
    status = "pending"

    @property
    def request_id(self) -> str:
        return str(self.details.get("approval_id") or self.details["handoff_id"])


class Refused(PhonewrightError):
    code = "refused"
    status = "refused"


class LinkNotAllowed(Refused):
    code = "link_not_allowed"


class BadPolicy(Refused):
    code = "bad_policy"


class ObserveOnly(Refused):
    code = "observe_only"


class AppBlocked(Refused):
    code = "app_blocked"


class AppNotAllowed(Refused):
    code = "app_not_allowed"


class BudgetSpent(Refused):
    code = "budget_spent"


class Denied(Refused):
    code = "denied"


class Stopped(Refused):
    code = "stopped"


class ForbiddenNumber(Refused):
    code = "forbidden_number"


class RunUnfinished(Refused):
    code = "run_unfinished"


class WrongPassphrase(Refused):
    code = "passphrase"


def explain(error: ValidationError) -> str:
    """Pydantic's complaints on one line, without the values, which may be private."""
    complaints = []
    for item in error.errors(include_url=False):
        reason = "not a known name" if item["type"] == "extra_forbidden" else item["msg"].removeprefix("Value error, ")
        # Here "input" is what is sent to a phone.
        reason = re.sub(r"^Input should", "it should", reason)
        place = ".".join(str(part) for part in item["loc"] if not str(part).startswith("function-"))
        said = f"{place}: {reason}" if place else reason
        complaints.append(f"{place} is missing" if item["type"] == "missing" else said)
    return "; ".join(dict.fromkeys(complaints))
