"""Tools for what an agent may use: secrets, apps, phones and its own limits. None grants anything."""

from dataclasses import asdict

from pydantic import Field

from phonewright.devices.discovery import all_phones, open_device
from phonewright.errors import UsageError
from phonewright.gate import Result
from phonewright.policy.rules import Packages, Restriction
from phonewright.screen import quote
from phonewright.tools.tool import Arguments, ToolContext, tool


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
        context.long_calls.check_free(context.session)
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
    context.long_calls.stop(context.session)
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
