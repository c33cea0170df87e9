"""The owner's own finger, through the panel."""

from phonewright.actions.base import ByHand
from phonewright.devices.inputs import Launch, Press, Stroke, Text, Touch
from phonewright.gate.context import ActionContext


def by_hand(ctx: ActionContext, action: ByHand) -> str:
    """Neither the text, the place nor the screen is kept: taps on a keypad would spell out a PIN."""
    # A recording leaves such an entry out, as it would a finger on the glass.
    ctx.entry.preparatory = True
    ctx.send_for_owner(action.what)
    match action.what:
        case Press(key):
            return f"The owner pressed {key}."
        case Launch():
            return "The owner opened an app."
        case Touch() | Stroke() | Text():
            return "The owner typed." if isinstance(action.what, Text) else "The owner touched the screen."
    return "The owner woke the phone."
