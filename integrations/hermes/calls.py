"""Handles a model's tool call. Only the program's result can lead to a prompt, never the call's arguments."""

import re
from typing import Any

from . import approvals, prompt
from .approvals import Request
from .program import PluginError
from .sessions import Reply, Session, Sessions, conversation_of

#: One call can lead to a second question, as when what it would change has changed meanwhile.
_MOST_PROMPTS = 3
_BY_COMMAND = (
    "owner: ask them to look at request {0}, with /phone in this chat or in the panel. Then end your turn, since "
    "Hermes hears them only between turns. Never answer for them."
)
_BY_PASSPHRASE = (
    "owner: they have set a passphrase, so they answer request {0} in the panel or at their own terminal. Tell them. "
    "Never ask for the passphrase."
)
#: In place of the advice to wait: while the model waits in a tool, the owner's slash commands wait for the model.
_AFTERWARDS = "next: Tell the user. Once they have answered, make the same call again."


def call(sessions: Sessions, tool: dict[str, Any], arguments: dict[str, Any], **about: Any) -> str | dict[str, Any]:
    try:
        session = sessions.of(conversation_of(about))
    except PluginError as error:
        return f"failed: {error}\ncode: {error.code}\ntouched: false\nnext: Tell the user."
    try:
        reply = _call_with_approval(session, tool, arguments)
    except PluginError as error:
        if tool["only_reads"]:
            return f"failed: {error}\ncode: {error.code}\ntouched: false\nnext: Call it again."
        return f"unknown: {error}\ntouched: true\nnext: It may have happened. Observe before acting again."
    if not reply.images:
        return reply.text
    images = [{"type": "image_url", "image_url": {"url": url}} for url in reply.images]
    return {"_multimodal": True, "content": [{"type": "text", "text": reply.text}, *images], "text_summary": reply.text}


def _call_with_approval(session: Session, tool: dict[str, Any], arguments: dict[str, Any]) -> Reply:
    reply = session.call(tool["name"], arguments)
    for _ in range(_MOST_PROMPTS):
        if not (request_id := _waits_for(tool["name"], reply.facts)):
            break
        answer, note = _ask(tool, request_id)
        if answer == "none" or reply.facts["status"] != "pending":
            return _with_note(reply, note)
        # The gate now lets it through once, or refuses it.
        reply = session.call(tool["name"], arguments)
    return reply


def _waits_for(tool: str, facts: dict[str, Any]) -> str | None:
    if facts["status"] == "pending" or facts.get("error", {}).get("code") == "app_not_allowed":
        about = facts
    elif tool == "phone_routine_fix":
        # The owner asked for this repair. One that a run came upon by itself does not interrupt them.
        about = facts.get("run", {}).get("repair", {})
    else:
        about = facts.get("value", {}) if tool in ("phone_routine_save", "phone_routine_stop") else {}
    return about.get("approval_id") or about.get("handoff_id")


def _ask(tool: dict[str, Any], request_id: str) -> tuple[prompt.Answer, str]:
    """The answer that Phonewright now has, and what to tell the model."""
    try:
        request = approvals.request(request_id)
        if request.state == "denied":
            return "no", "owner: they have said no to this. Do not try another way."
        if request.needs_passphrase:
            return "none", _BY_PASSPHRASE.format(request.id)
        answer = prompt.put(tool["name"], request) if _is_for_the_prompt(tool, request) else "none"
        if answer == "none":
            return answer, _BY_COMMAND.format(request.id)
        request.answer(yes=answer == "yes")
    except PluginError as error:
        return "none", f"owner: no answer was recorded. {error}"
    return answer, "owner: they have now approved it." if answer == "yes" else "owner: they said no, so it cannot run."


def _is_for_the_prompt(tool: dict[str, Any], request: Request) -> bool:
    """Whether Hermes's prompt may ask it. Not risky taps, shell commands or apps: a yes there is one Enter."""
    return request.state == "open" and (request.kind == "routine" or (request.is_chore and tool["group"] == "care"))


def _with_note(reply: Reply, note: str) -> Reply:
    """Put a note straight after the status, apart from the screen, whose text anyone may have written."""
    text = reply.text
    if reply.facts["status"] == "pending":
        text = re.sub(r"(?m)^next: .*", _AFTERWARDS, text, count=1)
    status, *rest = text.split("\n")
    return Reply("\n".join([status, note, *rest]), reply.facts, reply.images)
