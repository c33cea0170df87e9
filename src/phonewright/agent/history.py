"""What has been said in a task, and as much of it as fits a request."""

import json
from dataclasses import dataclass, field
from typing import Any

_MOST_RECALLED = 25


@dataclass
class Exchange:
    #: The screen in words, and what the model was told with it of the move before.
    shown: str
    told: str
    #: The reply, as a message to send back.
    answer: dict[str, Any] = field(default_factory=dict)
    #: The move in a line, for when the rest no longer fits.
    said: str = ""


@dataclass
class History:
    task: str
    exchanges: list[Exchange] = field(default_factory=list)
    #: The screens that the model asked to have remembered.
    notes: list[str] = field(default_factory=list)

    def within(self, tokens: int, screens_kept: int) -> tuple[list[Exchange], list[str]]:
        """The first exchange and the latest that fit, and a line for each of the last that were left out between."""
        is_recent = len(self.exchanges) - screens_kept
        every = [
            each if at >= is_recent else Exchange("", each.told, each.answer, each.said)
            for at, each in enumerate(self.exchanges)
        ]
        if len(every) <= 2:
            return every, []
        start = len(every) - 1
        room = tokens - tokens_in([self.task, vars(every[0]), vars(every[-1])])
        while start > 1 and (room := room - tokens_in(vars(every[start - 1]))) >= tokens_in(
            _recalled(every[1 : start - 1])
        ):
            start -= 1
        return [every[0], *every[start:]], _recalled(every[1:start])


def _recalled(left_out: list[Exchange]) -> list[str]:
    return [each.said[:100] for each in left_out[-_MOST_RECALLED:] if each.said]


def tokens_in(value: object) -> int:
    """On the high side for English, and about right for Chinese."""
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace")) // 3
