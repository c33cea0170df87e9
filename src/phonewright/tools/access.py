"""Tools for what an agent may use: approvals, secrets, apps, phones and its own limits. None grants anything."""

import time
from dataclasses import asdict
from typing import Annotated

from pydantic import AliasChoices, Field

from phonewright.devices.discovery import all_phones, open_device
from phonewright.errors import Denied, Pending, RequestError, UsageError
from phonewright.gate import Result
from phonewright.policy.budget import Budget
from phonewright.policy.rules import Packages, Restriction
from phonewright.screen import quote
from phonewright.tools.tool import Arguments, ToolContext, tool

_POLL_SECONDS = 0.2
_ID_NAMES = AliasChoices("id", "approval_id", "handoff_id")


class Waiting(Arguments):
    id: str = Field(validation_alias=_ID_NAMES, max_length=40, description="approval_id or handoff_id")
    #: The default is short of the minute after which many clients give up.
    timeout: Annotated[float, Field(ge=0, le=600)] = 45


@tool("core", only_reads=True)
def wait_for_approval(context: ToolContext, waiting: Waiting) -> Result:
    """After a pending result, tell the user and wait here. On a yes, repeat that call."""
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
    """The names for phone_type_secret."""
    stored = context.home.vault.all()
    said = [f"{each.name} ({each.kind}, for {', '.join(each.apps) or 'any app'})" for each in stored]
    listed = [{"name": each.name, "kind": each.kind, "apps": each.apps} for each in stored]
    return Result("done", "secrets", "\n".join(said) or "The owner has stored no secrets.", value=listed)


@tool("phones", only_reads=True)
def devices(context: ToolContext, _: Arguments) -> Result:
    """The phones."""
    phones = all_phones(context.home.settings, context.caller.device)
    said = [" ".join(filter(None, [each.serial, each.state, each.model, each.remedy])) for each in phones]
    message = "\n".join(said) or "No phone is attached. Ask the owner to plug one in, with USB debugging on."
    return Result("done", "devices", message, value=list(map(asdict, phones)))


@tool("core", only_reads=True)
def apps(context: ToolContext, _: Arguments) -> Result:
    """The apps that may be opened."""
    device = open_device(context.home.settings, context.device or context.caller.device)
    rules = context.caller.restrictions.over(context.home.policy(device.serial))
    listed = [
        {"package": app.package, "name": "".join(app.names[:1]), "asks_first": access == "unasked"}
        for app in device.apps(named=True)
        if (access := context.home.apps.of(app.package, device.serial, rules, tuple)) in ("allowed", "unasked")
    ]
    said = [f"{a['package']} {quote(str(a['name']))}{' (asks first)' if a['asks_first'] else ''}" for a in listed]
    return Result("done", "apps", "\n".join(said) or "No app may be opened.", value=listed)


@tool("phones")
def pick(context: ToolContext, _: Arguments) -> Result:
    """Choose a phone, and keep others off it until released. Optional with one."""
    if context.caller.keeps_phone:
        serial = context.caller.pick(context.device)
        return Result("done", "pick", f"{serial} is yours until phone_release.", value={"device": serial})
    handle, serial = context.sessions.begin(context.device)
    message = f'{serial} is yours until phone_release. Pass session="{handle}" with every call.'
    return Result("done", "pick", message, value={"device": serial, "session": handle})


@tool("phones")
def release(context: ToolContext, _: Arguments) -> Result:
    """Let go of the phone after the task."""
    if not context.caller.keeps_phone:
        raise UsageError("No session was given, and without one no phone is kept.", "Pass what phone_pick returned.")
    serial = context.sessions.end(context.caller)
    return Result("done", "release", f"{serial} is free for others." if serial else "No phone was held.")


class Limits(Restriction):
    apps: Packages | None = Field(default=None, description="Packages")


@tool("phones")
def narrow(context: ToolContext, restriction: Limits) -> Result:
    """Limit yourself beyond the owner's policy, for good."""
    if not (asked := restriction.model_dump(mode="json", exclude_none=True)):
        raise UsageError("Nothing to narrow was given.", "Give mode, apps, max_actions or max_minutes.")
    context.caller.restrictions.add(restriction, context.home.policy())
    whose = "this session" if context.caller.keeps_phone else "every call with this token"
    return Result("done", "narrow", f"The policy is narrowed for {whose}.", value=asked)
