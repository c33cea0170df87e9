"""What an agent may learn of the owner's answers and set-up. No tool can give an answer."""

import time
from typing import Annotated

from pydantic import AliasChoices, Field

from phonewright.errors import Denied, Pending, RequestError
from phonewright.gate import Result
from phonewright.policy.budget import Budget
from phonewright.tools.tool import Arguments, ToolContext, tool

_POLL_SECONDS = 0.2
_ID_NAMES = AliasChoices("id", "approval_id", "handoff_id")


class Waiting(Arguments):
    id: str = Field(validation_alias=_ID_NAMES, max_length=40, description="The approval_id or handoff_id")
    #: The default is short of the minute after which many clients give up.
    timeout: Annotated[float, Field(ge=0, le=600)] = 45


@tool("core", only_reads=True)
def wait_for_approval(context: ToolContext, waiting: Waiting) -> Result:
    """After a pending result, tell the user, then wait here. On a yes, repeat the pending call."""
    home = context.home
    started = time.monotonic()
    request = home.requests.get(waiting.id)
    home.requests.keep_open(request, time.time() + waiting.timeout)
    while request.state == "open" and time.monotonic() - started < waiting.timeout:
        context.check_wanted()
        context.caller.keep_hold()
        time.sleep(_POLL_SECONDS)
        request = home.requests.get(request.id)
    Budget(home.store, request.serial, context.caller.restrictions).excuse(home.policy(), time.monotonic() - started)
    ids = {"handoff_id" if request.kind == "handoff" else "approval_id": request.id}
    match request.state:
        case "approved":
            said = "finished" if request.kind == "handoff" else "said yes"
            return Result("done", "wait_for_approval", f"The owner has {said}. Make the call that was pending again.")
        case "open":
            raise Pending("The owner has not answered yet.", **ids)
        case "denied":
            raise Denied("The owner said no.", "Do not try another way to do the same thing.", **ids)
        case "used":
            raise RequestError("That answer has been used, by a call that went through.", "Observe; do not repeat it.")
    fate = "has expired" if request.state == "expired" else "was withdrawn, because what it asked about changed"
    raise RequestError(f"The request {fate}.", "Observe. If it is still wanted, the same call asks again.")


@tool("core", only_reads=True)
def secrets(context: ToolContext, _: Arguments) -> Result:
    """The names that phone_type_secret takes."""
    stored = context.home.vault.all()
    said = [f"{each.name} ({each.kind}, for {', '.join(each.apps) or 'any app'})" for each in stored]
    listed = [{"name": each.name, "kind": each.kind, "apps": each.apps} for each in stored]
    return Result("done", "secrets", "\n".join(said) or "The owner has stored no secrets.", value=listed)
