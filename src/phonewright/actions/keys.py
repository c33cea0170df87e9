"""Keys, waking the phone, and putting the keyboard away."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from phonewright.actions.base import Kind, Verb
from phonewright.actions.entering import note_edited
from phonewright.actions.reading import leave, read_awake
from phonewright.devices import inputs
from phonewright.devices.inputs import Key
from phonewright.errors import Covered
from phonewright.gate import ActionContext
from phonewright.gate.enforcer import SYSTEM_KEYS
from phonewright.policy.rules import any_case

_KEY_ALIASES = {
    "backspace": "delete",
    "del": "delete",
    "return": "enter",
    "app_switch": "recents",
    "wakeup": "wake",
    "esc": "escape",
}


def _key_name(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    name = re.sub(r"^(keycode_)?(dpad_|media_)?", "", re.sub("[ -]", "_", any_case(given)))
    return _KEY_ALIASES.get(name, name)


class PressKey(Verb):
    """Press a key."""

    action: Literal["key"] = "key"
    key: Annotated[Key, BeforeValidator(_key_name)]

    group = "core"
    positional = ("key",)

    def run(self, ctx: ActionContext) -> str:
        key = self.key
        if key is Key.WAKE:
            ctx.glance()
            ctx.send(inputs.Wake())
            ctx.settle(lambda screen: screen.awake and (screen.lock_has_pin or not screen.locked))
        elif key in SYSTEM_KEYS and key is not Key.HOME:
            before = ctx.glance()
            ctx.send(inputs.Press(key))
            ctx.settle(lambda screen: key not in (Key.SLEEP, Key.POWER) or not screen.awake or not before.awake)
        elif key is Key.HOME:
            # No rule judges Home by the tree, but a recording learns from it.
            seen = ctx.reader.before_leaving(wants_tree=ctx.recording is not None)
            before = read_awake(ctx, leaving=True, seen=seen)
            leave(ctx, before, inputs.Press(key))
            ctx.settle_on_change(before)
        else:
            # The tree is wanted for Back, which would dismiss a permission dialog.
            before = read_awake(ctx, seen=ctx.reader.before_leaving(wants_tree=True) if key is Key.BACK else None)
            ctx.send(inputs.Press(key))
            after = ctx.settle_on_change(before)
            if after and key is Key.DELETE:
                note_edited(ctx, after.focused_field)
        return f"Pressed {key}."


class HideKeyboard(Verb):
    """Put the keyboard away, if it is showing."""

    action: Literal["hide_keyboard"] = "hide_keyboard"

    kind = Kind.SCROLL

    def run(self, ctx: ActionContext) -> str:
        if read_awake(ctx).keyboard is None:
            return "No keyboard was showing."
        ctx.send(inputs.HideKeyboard())
        after = ctx.settle(lambda screen: screen.keyboard is None)
        if after and after.keyboard:
            raise Covered("The keyboard did not go away.")
        return "Hid the keyboard."
