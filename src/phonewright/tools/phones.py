"""Choosing a phone, letting it go, and narrowing the policy."""

from dataclasses import asdict

from phonewright.devices.discovery import all_phones, open_device
from phonewright.errors import UsageError
from phonewright.gate import Result
from phonewright.policy.rules import Restriction
from phonewright.screen import quote
from phonewright.tools.tool import Arguments, Tool, ToolContext


def _devices(context: ToolContext, _: Arguments) -> Result:
    phones = all_phones(context.home.settings, context.caller.device)
    said = [" ".join(filter(None, [each.serial, each.state, each.model, each.remedy])) for each in phones]
    message = "\n".join(said) or "No phone is attached. Ask the owner to plug one in, with USB debugging on."
    return Result("done", "devices", message, value=list(map(asdict, phones)))


def _apps(context: ToolContext, _: Arguments) -> Result:
    device = open_device(context.home.settings, context.device or context.caller.device)
    rules = context.caller.restrictions.over(context.home.policy())
    listed = [
        {"package": app.package, "name": "".join(app.names[:1]), "asks_first": access == "unasked"}
        for app in device.apps(named=True)
        if (access := context.home.apps.of(app.package, rules, tuple)) in ("allowed", "unasked")
    ]
    said = [f"{app['package']} {quote(str(app['name']))}{' (asks first)' * bool(app['asks_first'])}" for app in listed]
    return Result("done", "apps", "\n".join(said) or "No app may be opened.", value=listed)


def _pick(context: ToolContext, _: Arguments) -> Result:
    if context.caller.keeps_phone:
        serial = context.caller.pick(context.device)
        return Result("done", "pick", f"{serial} is yours until phone_release.", value={"device": serial})
    handle, serial = context.sessions.begin(context.device)
    message = f'{serial} is yours until phone_release. Pass session="{handle}" with every call.'
    return Result("done", "pick", message, value={"device": serial, "session": handle})


def _release(context: ToolContext, _: Arguments) -> Result:
    if not context.caller.keeps_phone:
        raise UsageError("No session was given, and without one no phone is kept.", "Pass what phone_pick returned.")
    serial = context.sessions.end(context.caller)
    return Result("done", "release", f"{serial} is free for others." if serial else "No phone was held.")


def _narrow(context: ToolContext, restriction: Restriction) -> Result:
    if not (asked := restriction.model_dump(mode="json", exclude_none=True)):
        raise UsageError("Nothing to narrow was given.", "Give mode, apps, max_actions or max_minutes.")
    context.caller.restrictions.add(restriction, context.home.policy())
    whose = "this session" if context.caller.keeps_phone else "every call with this token"
    return Result("done", "narrow", f"The policy is narrowed for {whose}.", value=asked)


TOOLS = [
    Tool("apps", "core", "The apps that may be opened.", Arguments, _apps, only_reads=True),
    Tool("devices", "phones", "List the phones.", Arguments, _devices, only_reads=True),
    Tool(
        "pick",
        "phones",
        "Choose a phone, and keep others off it until you release it. Optional with one phone.",
        Arguments,
        _pick,
    ),
    Tool("release", "phones", "Let go of the phone when the task is over.", Arguments, _release),
    Tool(
        "narrow",
        "phones",
        "Hold yourself to less than the owner allows, for good.",
        Restriction,
        _narrow,
        hints={"apps": "Packages"},
    ),
]
