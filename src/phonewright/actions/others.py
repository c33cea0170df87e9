"""Actions that are not aimed at the screen: media state, identity, a hand from the owner, and the shell."""

from contextlib import suppress
from dataclasses import asdict

from phonewright.actions.base import Identity, Media, RequestHuman, Shell
from phonewright.devices.inputs import Command
from phonewright.devices.protocol import Capability
from phonewright.errors import NotFound, PhonewrightError
from phonewright.gate.context import ActionContext
from phonewright.screen.words import quote

_MOST_OUTPUT = 32_000


def media(ctx: ActionContext, action: Media) -> str:
    sessions = [session for session in ctx.media() if ctx.enforcer.access(session.app) == "allowed"]
    ctx.value = [asdict(session) for session in sessions]
    playing = [f"{quote(each.title or 'something')} in {each.app}" for each in sessions if each.state == "playing"]
    return f"Playing {', '.join(playing)}." if playing else "Nothing is playing."


def identity(ctx: ActionContext, action: Identity) -> str:
    ctx.value = ctx.home.store.facts("identity")
    if not ctx.value:
        raise NotFound("No identity is stored.", "The owner sets one with `phonewright identity set`.")
    return "Sign up with " + ", ".join(f"{name} {value}" for name, value in ctx.value.items()) + "."


def request_human(ctx: ActionContext, action: RequestHuman) -> str:
    screen = None
    # The owner may be needed for the very reason that the phone cannot be read.
    with suppress(PhonewrightError):
        screen = ctx.reader.current()
    ctx.enforcer.consent.for_hand(action.reason, screen)
    return "The owner has finished."


def shell(ctx: ActionContext, action: Shell) -> str:
    ctx.need(Capability.SHELL)
    output = ctx.send(Command(action.command))
    assert output is not None
    try:
        # The command may have printed a code that nobody has asked for yet.
        ctx.reader.check_messages()
        text = ctx.reader.scrubber().text(output.text)
    except PhonewrightError as error:
        text = ""
        ctx.notes.append(f"The output is withheld, because it could not be checked for codes. {error.message}")
    if len(text) > _MOST_OUTPUT:
        ctx.notes.append(f"The output was cut to its first {_MOST_OUTPUT} characters.")
    ctx.value = {"output": text[:_MOST_OUTPUT], "exit_status": output.status}
    return f"The command ran, and exited with status {output.status}."
