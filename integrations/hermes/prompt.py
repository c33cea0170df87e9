"""Putting a request to the owner in Hermes's own approval prompt.

Hermes also says "approved" under /yolo, for a remembered key, and for cron jobs and sub-agents that are set to
approve themselves. So its verdict is never enough: the answer itself must have been seen on its way back, from the
terminal's prompt or from a chat's.
"""

import logging
import re
import shutil
import textwrap
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal

from . import host
from .approvals import IMPERSONAL_PLATFORMS, Request

Answer = Literal["yes", "no", "none"]

_YESES = ("once", "session", "always")
#: Hermes's own stand-ins for a person, and editors, which can be set to allow everything.
_ANSWERS_BY_ITSELF = ("tools", "agent", "cron", "acp_adapter")
#: How many characters each chat's prompt shows before it cuts the rest off.
_ROOM = {"discord": 300, "telegram": 3000, "matrix": 3000}
_USUAL_ROOM = 500
#: A chat would show these as a link or a spoiler, without what they hold.
_HIDING_MARKUP = re.compile(r"\]\(|\|\||<\S[^>]*>")
_log = logging.getLogger(__name__)


@dataclass
class _Prompt:
    key: str
    text: str
    choices: list[object] = field(default_factory=list)


_open_prompt: ContextVar[_Prompt | None] = ContextVar("open_prompt", default=None)


def put(tool: str, request: Request) -> Answer:
    """Ask the owner. The answer is "none" wherever there is doubt that a person saw all of it and answered."""
    try:
        return _put(tool, request)
    except Exception:
        _log.warning("Hermes's prompt failed, so request %s is still open", request.id, exc_info=True)
        return "none"


def note_chats_answer(**said: Any) -> None:
    """The `post_approval_response` hook. Hermes calls it in the thread that asked."""
    shown = _open_prompt.get()
    about = (said.get("surface"), said.get("pattern_key"), said.get("description"))
    if shown and about == ("gateway", f"plugin_rule:{shown.key}", shown.text):
        shown.choices.append(said.get("choice"))


def _put(tool: str, request: Request) -> Answer:
    ask = host.find("tools.approval.request_tool_approval")
    redact = host.find("agent.redact.redact_sensitive_text")
    # The terminal's box is broken by line ends.
    text = " · ".join([f"Phonewright: {request.heading}", *request.lines])
    platform = host.platform()
    if not (ask and redact) or redact(text) != text or not _is_shown_whole(text, platform):
        return "none"
    # With the id in the key, "always" cannot answer the same question when it is next asked.
    shown = _Prompt(f"phonewright:{request.id}:{request.digest}", text)
    started = time.monotonic()
    token = _open_prompt.set(shown)
    try:
        verdict = ask(tool, text, rule_key=shown.key, approval_callback=_watched_terminal(shown))
    finally:
        _open_prompt.reset(token)
    if len(shown.choices) != 1:
        return "none"
    if shown.choices[0] in _YESES and verdict["approved"] is True:
        return "yes"
    # The terminal gives "deny" for silence too.
    is_in_time = time.monotonic() - started < float(host.configured("approvals", "timeout") or 60)
    return "no" if shown.choices == ["deny"] and is_in_time else "none"


def _is_shown_whole(text: str, platform: str) -> bool:
    if platform in IMPERSONAL_PLATFORMS:
        return False
    if platform not in ("", "cli"):
        return len(text) <= _ROOM.get(platform, _USUAL_ROOM) and not _HIDING_MARKUP.search(text)
    columns, rows = shutil.get_terminal_size((100, 24))
    return len(textwrap.wrap(text, max(8, min(62, columns - 8)), drop_whitespace=False)) <= min(10, rows - 16)


def _watched_terminal(shown: _Prompt) -> Callable[..., str]:
    get_prompt = host.find("tools.terminal_tool._get_approval_callback")
    prompt = get_prompt() if get_prompt else None
    maker = str(getattr(getattr(prompt, "func", prompt), "__module__", "")).partition(".")[0]

    def watched(command: str, description: str, **options: Any) -> str:
        if prompt is None or maker in _ANSWERS_BY_ITSELF or description != shown.text:
            return "deny"
        shown.choices.append(choice := prompt(command, description, **options | {"allow_permanent": False}))
        return "once" if choice in _YESES else "deny"

    return watched
