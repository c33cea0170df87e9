"""Touches, keys and pasted text, through the server."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.gestures import KEY_CODES
from phonewright.devices.android.keyboard import INSTALL_REMEDY
from phonewright.devices.android.resident import rpc
from phonewright.devices.inputs import Press, Stroke, Touch
from phonewright.devices.sending import in_turn
from phonewright.errors import CannotType, DeviceError, PhonewrightError

# Longer than a frame, for games that look once in each.
_TAP_MS = 20
# Android takes two taps less than 40 ms apart for a bounce.
_DOUBLE_TAP_GAP = 0.06
# The least that a step of a swipe takes. On a busy phone it can be several times as long.
_STEP_SECONDS = 0.005
_SLOWEST = 5


def gesture(shell: Shell, what: Touch | Stroke | Press) -> None:
    match what:
        case Touch(point, hold_seconds) if hold_seconds:
            _inject(shell, "click", *point, round(hold_seconds * 1000), lasts=hold_seconds)
        case Touch(point, twice=twice):
            tap = partial(_inject, shell, "click", *point, _TAP_MS)
            in_turn([tap, partial(time.sleep, _DOUBLE_TAP_GAP), tap] if twice else [tap])
        case Stroke(start, end, seconds, picks_up):
            steps = max(round(seconds / _STEP_SECONDS), 2)
            _inject(shell, "drag" if picks_up else "swipe", *start, *end, steps, lasts=seconds * _SLOWEST)
        case Press(key):
            _inject(shell, "pressKeyCode", KEY_CODES[key])


def paste(shell: Shell, text: str, make_room: Callable[[], object]) -> None:
    """Type by way of the clipboard. What it held is not put back: the server would log it, password or not."""
    try:
        _copy(shell, text)
        in_turn([make_room, partial(rpc.call, shell, "pasteClipboard")])
    finally:
        with suppress(PhonewrightError):
            # The app answers this only after it has handled the keys, and so has taken the text.
            rpc.call(shell, "dumpWindowHierarchy", False, 1, True)
            rpc.call(shell, "setClipboard", None, "")


def _copy(shell: Shell, text: str) -> None:
    """Set the clipboard and check it. Some phones ignore the call, and the owner's last copy would be pasted."""
    with suppress(PhonewrightError):
        rpc.call(shell, "setClipboard", None, text)
        if rpc.call(shell, "getClipboard") == text:
            return
    raise CannotType("The text could not be put on the phone's clipboard, so nothing was typed.", INSTALL_REMEDY)


def _inject(shell: Shell, method: str, *params: object, lasts: float = 0) -> None:
    # False tells of the last event alone, so the finger may well have come down.
    if rpc.call(shell, method, *params, extra_seconds=lasts) is not True:
        raise DeviceError("Android did not confirm the input.")
