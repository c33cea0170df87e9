"""What passes between the loop and the model: observations, replies, moves and their history."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, Self

from phonewright.errors import ModelError
from phonewright.gate import Action
from phonewright.screen import Screen

_MOST_RECALLED = 25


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
    """A model's answer as it arrived."""

    text: str
    reasoning: str = ""
    tool_calls: tuple[dict[str, Any], ...] = ()
    #: It ran out of tokens or was stopped, so whatever it holds may be a thought and not a decision.
    is_cut: bool = False
    seconds: float = 0
    first_token_seconds: float | None = None


@dataclass(frozen=True)
class Move:
    """What a reply asks the loop to do."""

    #: The call, as the model would write it.
    said: str
    actions: tuple[Action, ...] = ()
    #: A routine's tool, and the arguments for it.
    routine: tuple[str, dict[str, Any]] | None = None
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

    @classmethod
    def of_call(cls, said: str, name: str, arguments: dict[str, Any], thinking: str) -> Self:
        kind = {"_metadata": "finish"} if name == "finish" else {"_metadata": "do", "action": name}
        return cls(said, parsed=kind | arguments, thinking=thinking)


class Unusable(Exception):
    """A reply that cannot be acted on. Its text goes back to the model."""


class EndpointDown(ModelError):
    """The endpoint cannot be reached, or turns requests away for now."""


class TooLong(ModelError):
    """The request does not fit the model's context."""


class TakesNoPictures(ModelError):
    """The model does not accept images."""


@dataclass
class Exchange:
    """One screen that the model was shown, and its reply."""

    #: The screen in words, and what the model was told with it of the move before.
    shown: str
    told: str
    #: The reply, as a message to send back.
    answer: dict[str, Any] = field(default_factory=dict)
    #: The move in a line, for when the rest no longer fits.
    said: str = ""


@dataclass
class History:
    """What has been said in a task."""

    task: str
    exchanges: list[Exchange] = field(default_factory=list)
    #: The screens that the model asked to have remembered.
    notes: list[str] = field(default_factory=list)

    def within(self, tokens: int, screens_kept: int) -> tuple[list[Exchange], list[str]]:
        """The first exchange and the latest that fit, and a line for each of the last that were left out between."""
        first_shown = len(self.exchanges) - screens_kept
        every = [each if at >= first_shown else replace(each, shown="") for at, each in enumerate(self.exchanges)]
        if len(every) <= 2:
            return every, []
        start = len(every) - 1
        room = tokens - tokens_in([self.task, vars(every[0]), vars(every[-1])])
        while start > 1:
            room -= tokens_in(vars(every[start - 1]))
            if room < tokens_in(_recalled(every[1 : start - 1])):
                break
            start -= 1
        return [every[0], *every[start:]], _recalled(every[1:start])


def _recalled(left_out: list[Exchange]) -> list[str]:
    return [each.said[:100] for each in left_out[-_MOST_RECALLED:] if each.said]


def tokens_in(value: object) -> int:
    """An estimate: on the high side for English, and about right for Chinese."""
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace")) // 3
