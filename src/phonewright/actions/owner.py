"""What comes from the owner: their details to sign up with, a hand on the phone, and their input in the panel."""

from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field

from phonewright.actions.base import Verb
from phonewright.devices.inputs import Input, Launch, Press, Stroke, Text, Touch
from phonewright.errors import NotFound, PhonewrightError
from phonewright.gate import Action, ActionContext
from phonewright.screen.select import Words


class Identity(Verb):
    """The phone number and e-mail to sign up with."""

    action: Literal["identity"] = "identity"

    group = "core"
    writes = False
    shows = "nothing"
    returns = "dict[str, str]"

    def run(self, ctx: ActionContext) -> str:
        ctx.value = ctx.home.store.identity.all()
        if not ctx.value:
            raise NotFound("No identity is stored.", "Ask the owner for one.")
        return "Sign up with " + ", ".join(f"{name} {value}" for name, value in ctx.value.items()) + "."


class RequestHuman(Verb):
    """Ask the owner for a hand: a CAPTCHA, a fingerprint, card details. Pending until done."""

    action: Literal["request_human"] = "request_human"
    reason: Annotated[Words, Field(max_length=500)]

    group = "core"
    writes = False
    positional = ("reason",)
    runs_during_takeover = True
    is_always_recorded = True

    def run(self, ctx: ActionContext) -> str:
        screen = None
        # The owner may be needed for the very reason that the phone cannot be read.
        with suppress(PhonewrightError):
            screen = ctx.reader.current()
        ctx.enforcer.approver.for_hand(self.reason, screen)
        return "The owner has finished."


class ByHand(Action):
    """The owner's own finger, through the panel. It is no `Verb`, and any other gate refuses it.

    Neither the text, the place nor the screen is kept: taps on a keypad would spell out a PIN.
    """

    action: Literal["by_hand"] = "by_hand"
    what: Input = Field(exclude=True, repr=False)

    is_preparatory = True

    def run(self, ctx: ActionContext) -> str:
        ctx.send_for_owner(self.what)
        match self.what:
            case Press(key):
                return f"The owner pressed {key}."
            case Launch():
                return "The owner opened an app."
            case Touch() | Stroke() | Text():
                return "The owner typed." if isinstance(self.what, Text) else "The owner touched the screen."
        return "The owner woke the phone."
