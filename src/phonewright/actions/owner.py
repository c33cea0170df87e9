"""What comes from the owner: their details to sign up with, a hand on the phone, and their input in the panel."""

from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field

from phonewright.actions.base import Verb
from phonewright.actions.targets import Target, note_target
from phonewright.actions.typing import takes_a_password
from phonewright.devices.inputs import Input, Key, Launch, Press, Stroke, Text, Touch
from phonewright.errors import NoFocus, NotFound, PhonewrightError, UsageError
from phonewright.gate import Action, ActionContext
from phonewright.policy.forbidden_numbers import forbidden_kind
from phonewright.policy.secrets.masking import is_marked
from phonewright.screen import Box, Flag, Role, quote
from phonewright.screen.effects import turned_the_page
from phonewright.screen.readback import find_field
from phonewright.screen.select import Words
from phonewright.screen.widgets.secret_entry import secret_prompt

_MOST_DIGITS = 8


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
        if isinstance(self.what, Text):
            _check_focus(ctx)
        ctx.send_for_owner(self.what)
        match self.what:
            case Press(key):
                return f"The owner pressed {key}."
            case Launch():
                return "The owner opened an app."
            case Touch() | Stroke() | Text():
                return "The owner typed." if isinstance(self.what, Text) else "The owner touched the screen."
        return "The owner woke the phone."


class OnKeyboard(Action):
    """The owner's finger on the phone's own keyboard, while teaching.

    Another keyboard has its keys elsewhere, so the trace keeps what the key did: the field's new text, or Enter.
    """

    action: Literal["on_keyboard"] = "on_keyboard"
    what: Touch | Stroke = Field(exclude=True, repr=False)

    is_preparatory = True

    def run(self, ctx: ActionContext) -> str:
        before = ctx.before = ctx.glance()
        field = before.focused_field
        target = Target(before, field.box.centre, field) if field else None
        if not (field and target) or takes_a_password(ctx, target) or is_marked(field.value):
            raise UsageError(
                "What is typed here cannot be read back, so the routine would lack it.",
                "Use the typing box, or Type secret.",
            )
        is_enter = (
            isinstance(self.what, Touch) and before.keyboard and _enter_key(before.keyboard).holds(self.what.point)
        )
        if not is_enter and sum(map(str.isdigit, field.value)) >= _MOST_DIGITS:
            # Each key is kept, so all but the last digit of a card number would be, before it could be known for one.
            raise UsageError("A long number is checked as a whole before it is kept.", "Put it in the typing box.")
        ctx.send_for_owner(self.what)
        after = ctx.settle(lambda now: now != before, ctx.settings.settle_timeout / 4)
        again = after and find_field(before, field, after)
        text = again.value if again else field.value
        # Send empties a chat's field at once, and Delete takes one character.
        was_sent = not text and len(field.value) > 1
        if (
            is_enter
            and after
            and after != before
            and (text == field.value or was_sent or turned_the_page(before, after))
        ):
            ctx.entry.action = {"action": "key", "key": Key.ENTER.value}
            ctx.entry.preparatory = False
            return "Pressed enter."
        if text == field.value:
            return "Tapped the keyboard."
        if is_marked(text) or forbidden_kind(text):
            raise UsageError("That is a secret or a private number, which a routine does not keep as text.")
        ctx.entry.action = {"action": "type_text", "text": text}
        ctx.entry.preparatory = False
        note_target(ctx, target)
        return f"Typed {quote(text[:80])} into {target}."


def _enter_key(keyboard: Box) -> Box:
    """Where keyboards put Enter, Search or Send."""
    return Box(*keyboard.at(0.75, 0.55), keyboard.right, keyboard.bottom)


def _check_focus(ctx: ActionContext) -> None:
    """Text that no field takes is lost without a sign. Where that cannot be told, it is sent with a note."""
    if ctx.focus().keyboard_shown:
        return
    with suppress(PhonewrightError):
        ctx.reader.read()
    screen = ctx.reader.last
    if screen is None or screen.locked or screen.gap or secret_prompt(screen):
        ctx.notes.append("The phone shows no selected field, so look whether the text arrived.")
    elif not any(node.role is Role.FIELD and Flag.FOCUSED in node.flags for node in screen.nodes):
        raise NoFocus("No text field has the focus.", "Tap one first.")
