"""Each kind of input as requests to WebDriverAgent."""

import re
from functools import partial
from typing import Any

from phonewright.devices.inputs import HideKeyboard, Input, Key, Launch, OpenLink, Press, Stroke, Text, Touch, Wake
from phonewright.devices.ios.apps import check_bundle
from phonewright.devices.ios.observe import active_element, in_points, read_tree
from phonewright.devices.ios.wda import Wda, WdaError
from phonewright.devices.protocol import Capability, Send, lacking, lacking_key
from phonewright.devices.sending import check_typable, in_turn
from phonewright.errors import CannotType, InputRejected, PhonewrightError
from phonewright.screen import Box
from phonewright.screen.parse.ios_views import find_keyboard

_TYPED_KEYS = {Key.ENTER: "\n", Key.TAB: "\t", Key.DELETE: "\b"}
_BUTTONS = {Key.VOLUME_UP: "volumeUp", Key.VOLUME_DOWN: "volumeDown"}
KEYS = frozenset({Key.BACK, Key.HOME, Key.WAKE, Key.SLEEP, *_TYPED_KEYS, *_BUTTONS})

_TAP_SECONDS = 0.05
_PICK_UP_SECONDS = 1
_BACK_SECONDS = 0.3
_SECONDS_PER_KEY = 0.05
#: Level with the navigation bar, where the swipe cannot catch a row or a slider.
_BACK_HEIGHT = 0.08
#: In points, the shorter side of any iPad is above this and that of any iPhone below it.
_TABLET_SIDE = 700
_NO_SUCH_APP = re.compile(r"unknown to FrontBoard|is not installed|FBSApplicationLibrary returned nil")


def sender(wda: Wda, what: Input, scale: float, size: tuple[int, int]) -> Send:
    match what:
        case Touch(point, twice=True):
            return partial(_post, wda, "/wda/doubleTap", in_points(point, scale))
        case Touch(point, hold_seconds):
            return partial(_gesture, wda, in_points(point, scale), hold_seconds or _TAP_SECONDS)
        case Stroke(start, end, seconds, picks_up):
            # `dragfromtoforduration` cannot set the speed, which decides how far a list is flung.
            held = _PICK_UP_SECONDS if picks_up else 0
            return partial(_gesture, wda, in_points(start, scale), held, in_points(end, scale), seconds)
        case Press(Key.BACK):
            edge, across = (Box(0, 0, *size).at(share, _BACK_HEIGHT) for share in (0, 0.7))
            return sender(wda, Stroke(edge, across, _BACK_SECONDS), scale, size)
        case Wake() | Press(Key.WAKE):
            return partial(_unlock, wda)
        case Press(key):
            return _key(wda, key)
        case Text():
            check_typable(what.text)
            return partial(_type, wda, what)
        case HideKeyboard():
            return _hide_keyboard(wda, scale, size)
        case Launch(app, fresh):
            check_bundle(app)
            return partial(_launch, wda, app, fresh=fresh)
        case OpenLink(url):
            return partial(_post, wda, "/url", {"url": url})
    raise lacking(Capability.SHELL)


def _post(wda: Wda, path: str, body: dict[str, Any], extra_seconds: float = 0, *, in_session: bool = True) -> None:
    wda.send(path, body, extra_seconds, in_session=in_session)


def _gesture(
    wda: Wda, start: dict[str, float], held: float, end: dict[str, float] | None = None, travel: float = 0
) -> None:
    """Press, hold, move and lift one finger, as W3C actions, which every release spells alike."""
    actions = [{"type": "pointerMove", "duration": 0, **start}, {"type": "pointerDown", "button": 0}]
    if held:
        actions.append({"type": "pause", "duration": round(held * 1000)})
    if end:
        actions.append({"type": "pointerMove", "duration": round(travel * 1000), **end})
    actions.append({"type": "pointerUp", "button": 0})
    finger = {"type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}, "actions": actions}
    wda.send("/actions", {"actions": [finger]}, held + travel)


def _key(wda: Wda, key: Key) -> Send:
    if key in _TYPED_KEYS:
        return partial(_type, wda, Text(_TYPED_KEYS[key]))
    if key in _BUTTONS:
        return partial(_post, wda, "/wda/pressButton", {"name": _BUTTONS[key]})
    if key not in (Key.HOME, Key.SLEEP):
        raise lacking_key(key, KEYS)
    return partial(_post, wda, "/wda/homescreen" if key is Key.HOME else "/wda/lock", {}, in_session=False)


def _type(wda: Wda, what: Text) -> None:
    try:
        # Only now: the field is tapped after the text has been prepared.
        element = active_element(wda).get("ELEMENT")
    except PhonewrightError as error:
        raise CannotType(f"{error.message} Nothing was typed.", error.remedy) from None
    if not element:
        raise CannotType("An iPhone takes keys only while a field has the keyboard.", "Tap a field first.")
    parts = []
    if what.erase:
        parts.append(partial(wda.send, f"/element/{element}/clear", {}, what.erase * _SECONDS_PER_KEY))
    if what.text:
        parts.append(partial(wda.send, "/wda/keys", {"value": [what.text]}, len(what.text) * _SECONDS_PER_KEY))
    in_turn(parts)


def _unlock(wda: Wda) -> None:
    try:
        wda.send("/wda/unlock", {})
    except WdaError as error:
        # It has pressed Home and met the passcode, which the next read shows.
        if "Timed out" not in error.said:
            raise


def _hide_keyboard(wda: Wda, scale: float, size: tuple[int, int]) -> Send:
    # Never by the Return key, as other tools do: that submits the form, and nobody would have judged it.
    keyboard = find_keyboard(read_tree(wda, scale))
    if keyboard is None:
        return lambda: None
    if keyboard.done:
        return sender(wda, Touch(keyboard.done), scale, size)
    if min(size) / scale > _TABLET_SIDE:
        return partial(_post, wda, "/wda/keyboard/dismiss", {})
    raise InputRejected(
        "An iPhone has no key that hides the keyboard, and this app offers no Done button.",
        "Tap a blank part of the page, scroll it, or press enter.",
    )


def _launch(wda: Wda, bundle: str, *, fresh: bool) -> None:
    def start() -> None:
        try:
            wda.send("/wda/apps/launch", {"bundleId": bundle, "shouldWaitForQuiescence": False})
        except WdaError as error:
            if _NO_SUCH_APP.search(error.said):
                raise InputRejected(f"{bundle} is not installed.", "Check its bundle id.") from None
            raise

    was_stopped = fresh and wda.send("/wda/apps/terminate", {"bundleId": bundle})
    # Stopping the app was the input's first part, so a failure after it has touched the phone.
    in_turn([lambda: None, start] if was_stopped else [start])
