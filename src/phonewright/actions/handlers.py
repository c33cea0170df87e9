"""Temporary."""

from collections.abc import Callable
from typing import Any

from phonewright.actions import (
    apps,
    base,
    codes,
    gestures,
    images,
    keys,
    others,
    owner_input,
    reads,
    typing,
    unlock,
    values,
)
from phonewright.actions.device_action import DeviceAction
from phonewright.gate.context import ActionContext

_HANDLERS: dict[type[base.Action], Callable[[ActionContext, Any], str]] = {
    base.Observe: reads.observe,
    base.Screenshot: reads.screenshot,
    base.WaitFor: reads.wait_for,
    base.Checkpoint: reads.checkpoint,
    base.Exists: reads.exists,
    base.ReadText: reads.read_text,
    base.Tap: gestures.touch,
    base.DoubleTap: gestures.touch,
    base.LongPress: gestures.touch,
    base.TapImage: images.tap_image,
    base.FindImage: images.find_image,
    base.Snap: images.snap,
    base.Swipe: gestures.swipe,
    base.Drag: gestures.drag,
    base.Scroll: gestures.scroll,
    base.ScrollUntil: gestures.scroll_until,
    base.PressKey: keys.press,
    base.HideKeyboard: keys.hide_keyboard,
    base.TypeText: typing.type_text,
    base.TypeSecret: typing.type_secret,
    base.ClearText: typing.clear_text,
    base.SetValue: values.set_value,
    base.WaitForOtp: codes.wait_for_otp,
    base.OpenApp: apps.open_app,
    base.OpenUrl: apps.open_url,
    base.Media: others.media,
    base.Identity: others.identity,
    base.RequestHuman: others.request_human,
    base.Shell: others.shell,
    base.Unlock: unlock.unlock,
    base.ByHand: owner_input.by_hand,
}


def handle(ctx: ActionContext, action: base.Action) -> str:
    return action.carry_out(ctx) if isinstance(action, DeviceAction) else _HANDLERS[type(action)](ctx, action)
