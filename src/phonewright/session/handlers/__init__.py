"""What each action does with its turn. A handler returns a sentence that says what happened."""

from collections.abc import Callable
from typing import Any

from phonewright.session import actions
from phonewright.session.chores import Chore
from phonewright.session.handlers import (
    apps,
    by_hand,
    codes,
    gestures,
    keys,
    looking,
    others,
    pictures,
    typing,
    unlock,
    values,
)
from phonewright.session.turn import Turn

_HANDLERS: dict[type[actions.Action], Callable[[Turn, Any], str]] = {
    actions.Observe: looking.observe,
    actions.Screenshot: looking.screenshot,
    actions.WaitFor: looking.wait_for,
    actions.Checkpoint: looking.checkpoint,
    actions.Exists: looking.exists,
    actions.ReadText: looking.read_text,
    actions.Tap: gestures.touch,
    actions.DoubleTap: gestures.touch,
    actions.LongPress: gestures.touch,
    actions.TapImage: pictures.tap_image,
    actions.FindImage: pictures.find_image,
    actions.Snap: pictures.snap,
    actions.Swipe: gestures.swipe,
    actions.Drag: gestures.drag,
    actions.Scroll: gestures.scroll,
    actions.ScrollUntil: gestures.scroll_until,
    actions.PressKey: keys.press,
    actions.HideKeyboard: keys.hide_keyboard,
    actions.TypeText: typing.type_text,
    actions.TypeSecret: typing.type_secret,
    actions.ClearText: typing.clear_text,
    actions.SetValue: values.set_value,
    actions.WaitForOtp: codes.wait_for_otp,
    actions.OpenApp: apps.open_app,
    actions.OpenUrl: apps.open_url,
    actions.Media: others.media,
    actions.Identity: others.identity,
    actions.RequestHuman: others.request_human,
    actions.Shell: others.shell,
    actions.Unlock: unlock.unlock,
    actions.ByHand: by_hand.by_hand,
}


def handle(turn: Turn, action: actions.Action) -> str:
    return action.carry_out(turn) if isinstance(action, Chore) else _HANDLERS[type(action)](turn, action)
