"""Where a slash command came from, and how to write to there. Hermes gives a command nothing but its words."""

import os
import re
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from .approvals import IMPERSONAL_PLATFORMS

#: The start of what would end a fence, or of what Hermes cuts out of a reply, even from inside one.
_SIGNS = re.compile(r"`(?=`)|MEDIA(?=:)|!(?=\[)|<(?=img)|\[(?=\[(?:as_document|audio_as_voice))", re.I)


@dataclass(frozen=True)
class Chat:
    """Where a slash command came from."""

    #: As Hermes's cron names a place to deliver to. Empty at a terminal.
    address: str = ""
    is_person: bool = True
    is_private: bool = True

    def verbatim(self, text: str) -> str:
        return fenced(text) if self.address else text


#: The latest command and its words, with where it came from. A task inherits this, so each is taken out when used.
_latest: ContextVar[dict[tuple[str, str], Chat] | None] = ContextVar("latest", default=None)


def note_sender(event: Any = None, **_: Any) -> None:
    """The `pre_gateway_dispatch` hook. Hermes calls it in the task that goes on to run the command."""
    sent: dict[tuple[str, str], Chat] = {}
    _latest.set(sent)
    if event.is_command():
        source = event.source
        platform = event.source.platform.value
        address = ":".join(str(each) for each in (platform, source.chat_id, source.thread_id) if each)
        is_person = platform not in IMPERSONAL_PLATFORMS and not source.is_bot
        chat = Chat(address, is_person, is_private=source.chat_type == "dm")
        sent[event.get_command(), event.get_command_args().strip()] = chat


def chat_of(command: str, words: str) -> Chat:
    if (sent := _latest.get()) is not None:
        return sent.pop((command, words.strip()), Chat(is_person=False))
    # In the gateway, a command with no sender is one of Hermes's own events, or the hook has failed.
    return Chat(is_person=os.environ.get("_HERMES_GATEWAY") != "1" or bool(os.environ.get("HERMES_INTERACTIVE")))


def fenced(text: str) -> str:
    """Put text in a code block, so that an app's or a model's words cannot become a link or go missing."""
    return "```\n{}\n```".format(_SIGNS.sub(r"\g<0> ", text))
