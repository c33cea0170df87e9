"""What passes between the loop, a dialect and the endpoint."""

from dataclasses import dataclass
from typing import Any

from phonewright.errors import ModelError
from phonewright.gate import Action
from phonewright.screen import Screen


@dataclass(frozen=True)
class Observation:
    """What the model is shown. Secrets and codes are out of all of it."""

    screen: Screen
    text: str = ""
    #: The package's name as people know it; empty for the home screen.
    app_name: str = ""
    png: bytes | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    reasoning: str = ""
    tool_calls: tuple[dict[str, Any], ...] = ()
    #: It ran out of tokens or was stopped, so whatever it holds may be a thought and not a decision.
    is_cut: bool = False
    seconds: float = 0
    first_token_seconds: float | None = None


@dataclass(frozen=True)
class Move:
    """What a reply comes to."""

    #: The call, as the model would write it.
    said: str
    actions: tuple[Action, ...] = ()
    wait_seconds: float = 0
    #: What the model is told next, besides what came of the actions.
    remark: str = ""
    wants_picture: bool = False
    #: The model's last word, and whether it says that the task was done.
    closing: str | None = None
    is_success: bool = True
    #: For those who step through a task: the call as data, and what led to it.
    parsed: dict[str, Any] | None = None
    thinking: str = ""


class Unusable(Exception):
    """A reply that cannot be acted on. Its text goes back to the model."""


class EndpointDown(ModelError):
    """It cannot be reached, or turns requests away for now."""


class TooLong(ModelError):
    """The request does not fit the model's context."""


class TakesNoPictures(ModelError):
    pass
