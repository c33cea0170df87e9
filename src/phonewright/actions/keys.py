"""Keys, waking the phone, and putting the keyboard away."""

from phonewright.actions.base import HideKeyboard, PressKey
from phonewright.actions.leave_app import leave
from phonewright.devices import inputs
from phonewright.devices.inputs import Key
from phonewright.errors import Covered
from phonewright.gate.context import ActionContext
from phonewright.gate.enforcer import SYSTEM_KEYS


def press(ctx: ActionContext, action: PressKey) -> str:
    key = action.key
    if key is Key.WAKE:
        ctx.glance()
        ctx.send(inputs.Wake())
        ctx.settle(lambda screen: screen.awake and (screen.lock_has_pin or not screen.locked))
    elif key in SYSTEM_KEYS and key is not Key.HOME:
        before = ctx.glance()
        ctx.send(inputs.Press(key))
        ctx.settle(lambda screen: key not in (Key.SLEEP, Key.POWER) or not screen.awake or not before.awake)
    elif key is Key.HOME:
        before = ctx.ready(leaving=True)
        leave(ctx, before, inputs.Press(key))
        ctx.settle_on_change(before)
    else:
        before = ctx.ready()
        ctx.send(inputs.Press(key))
        ctx.settle_on_change(before)
    return f"Pressed {key}."


def hide_keyboard(ctx: ActionContext, action: HideKeyboard) -> str:
    if ctx.ready().keyboard is None:
        return "No keyboard was showing."
    ctx.send(inputs.HideKeyboard())
    after = ctx.settle(lambda screen: screen.keyboard is None)
    if after and after.keyboard:
        raise Covered("The keyboard did not go away.")
    return "Hid the keyboard."
