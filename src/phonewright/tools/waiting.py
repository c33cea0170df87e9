"""The tool that waits: for the owner's answer, or for a call that is still running. It grants nothing."""

import time
from dataclasses import replace
from typing import Annotated

from pydantic import AliasChoices, Field

from phonewright.errors import Denied, Pending, RequestError
from phonewright.gate import Result
from phonewright.policy.budget import Budget
from phonewright.store import Request
from phonewright.tools.long_calls import is_call_id
from phonewright.tools.pending_calls import PendingCall
from phonewright.tools.tool import Arguments, ToolContext, tool

_POLL_SECONDS = 0.2
_ID_NAMES = AliasChoices("id", "approval_id", "handoff_id", "call_id")
_REPEAT = "This is the result of an earlier wait; nothing was done again."
_UNUSED = "The owner's yes was not used, so this is not the action that they approved. The screen may have changed."
_MAY_RETRY = "Nothing was carried out. The same wait tries it again."


class Waiting(Arguments):
    id: str = Field(validation_alias=_ID_NAMES, max_length=40)
    proceed: bool = Field(default=False, description="On a yes, finish that call")
    timeout: Annotated[float, Field(ge=0, le=600)] = 45


@tool("core", sends_input=True)
def wait_for_approval(context: ToolContext, waiting: Waiting) -> Result:
    """After a pending result, tell the user and wait here. Also waits for a running call."""
    deadline = min(time.monotonic() + waiting.timeout, context.deadline)
    asked = waiting.id.strip().lower()
    if is_call_id(asked):
        return context.long_calls.wait(asked, context.check_wanted, deadline)
    calls = context.caller.pending_calls
    request = _answer(context, calls.latest(asked) if waiting.proceed else asked, deadline)
    if waiting.proceed and (call := calls.get(request.id)):
        with call.lock:
            if call.outcome is None:
                _check_yes(request)
                # Another call may have come between the look-up and the lock.
                if calls.get(request.id) is call:
                    return _proceed(context, call, request)
            elif running := call.outcome.error and call.outcome.error.details.get("call_id"):
                return context.long_calls.wait(running, context.check_wanted, deadline)
            else:
                return replace(call.outcome, notes=[*call.outcome.notes, _REPEAT])
    _check_yes(request)
    said = f"The owner has {'finished' if request.kind == 'handoff' else 'said yes'}"
    if not waiting.proceed:
        return Result("done", "wait_for_approval", f"{said}. Make the call that was pending again.")
    if request.kind == "routine":
        return Result("done", "wait_for_approval", f"{said}, so the routine can run. It has not been started.")
    raise RequestError(
        f"{said}, but nothing was carried out: the call that asked was not the last to act in this session.",
        "Observe. If it is still wanted, make that call again.",
    )


def _answer(context: ToolContext, request_id: str, deadline: float) -> Request:
    home = context.home
    started = time.monotonic()
    request = home.requests.get(request_id)
    home.requests.keep_open(request, time.time() + deadline - started)
    while request.state == "open" and time.monotonic() < deadline:
        context.check_wanted()
        context.caller.keep_hold()
        time.sleep(_POLL_SECONDS)
        request = home.requests.get(request.id)
    Budget(home.store, request.serial, context.caller.restrictions).excuse(home.policy(), time.monotonic() - started)
    return request


def _check_yes(request: Request) -> None:
    ids = {"handoff_id" if request.kind == "handoff" else "approval_id": request.id}
    match request.state:
        case "approved":
            return
        case "open":
            raise Pending("The owner has not answered yet.", **ids)
        case "denied":
            raise Denied("The owner said no.", "Do not try another way to do the same thing.", **ids)
        case "used":
            raise RequestError("That answer has been used, by a call that went through.", "Observe; do not repeat it.")
    fate = "has expired" if request.state == "expired" else "was withdrawn, because what it asked about changed"
    raise RequestError(f"The request {fate}.", "Observe. If it is still wanted, the same call asks again.")


def _proceed(context: ToolContext, call: PendingCall, request: Request) -> Result:
    """The call goes through the gate again, where the yes holds once, and only for the screen that it was for."""
    context.check_wanted()
    result = context.call_again(call)
    if result.status == "failed" and not (result.touched or result.run):
        return replace(result, notes=[*result.notes, _MAY_RETRY])
    is_for_one_input = request.kind == "action" and request.binding
    if result.status == "done" and is_for_one_input and context.home.requests.get(request.id).state == "approved":
        result.notes.append(_UNUSED)
    call.outcome = result
    return result
