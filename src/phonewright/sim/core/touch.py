"""What the phone does with touches, keys and text. Each is logged with what it landed on."""

import math
import time
from functools import partial
from typing import Any

from phonewright.sim.core.phone import PINYIN_KEYBOARD, Phone
from phonewright.sim.core.ui import STATUS_BAR, Rect, View
from phonewright.sim.core.ui.paint import CHARACTER_WIDTH, FIELD_PADDING
from phonewright.sim.core.ui.system_ui import BANNER, DELETE_KEY, ENTER_KEY, keyboard

Point = tuple[float, float]

_DOUBLE_TAP_SECONDS = 0.3
_LONG_PRESS_MS = 500
_TOUCH_SLOP = 24
# The finger lifts at full speed, so a list travels on for about this long.
_FLING_MS = 120
# A wheel flings as Android's Scroller does at 420 dpi. Speeds are in pixels a second.
_FRICTION = 2043
_INFLEXION = 0.35
_FLING_POWER = 1.736
_FASTEST_FLING = 8000


def log(phone: Phone, kind: str, view: View | None = None, **details: Any) -> bool:
    """Records an input. False means that a fault loses it."""
    hit = {"hit": view.label, "id": view.id} if view else {"hit": "", "id": ""}
    phone.inputs.append({"kind": kind, "app": phone.window_package, **hit, **details})
    # Android's idle timer starts again with input that reaches a window, and on waking.
    if kind != "launch" and not (details.get("key") == "WAKEUP" and phone.awake):
        phone.last_activity = time.monotonic()
    return not phone.faults.fires("lost_input")


def _under(phone: Phone, point: Point) -> list[View]:
    if not phone.awake:
        return []
    if phone.keyboard and point[1] >= phone.keyboard[1]:
        return [View("keyboard", phone.keyboard, "keyboard", on_tap=partial(_tap_key, phone, phone.keyboard, point))]
    if phone.faults.armed("banner") and point[1] < BANNER:
        return [View("banner", (0, 0, phone.size[0], BANNER), "banner", on_tap=lambda: None)]
    views = phone.window().under(*point)
    if not views and phone.app.popup and not phone.app.alert:
        return [View("outside", (0, 0, *phone.size), on_tap=phone.app.back)]
    return views


def _tap_key(phone: Phone, board: Rect, point: Point) -> None:
    for key in keyboard(board, is_adb=phone.uses_adb_keyboard).children:
        left, top, right, bottom = key.rect
        if not (phone.focus and left <= point[0] < right and top <= point[1] < bottom):
            continue
        if key.text == DELETE_KEY:
            phone.focus.erase(forwards=False)
        elif key.text == ENTER_KEY:
            _enter(phone)
        else:
            phone.focus.insert(key.text)


def tap(phone: Phone, x: float, y: float) -> None:
    if phone.playback:
        log(phone, "tap", x=x, y=y, screen=phone.playback.position, expected=phone.playback.receive("tap", x, y))
        return
    views = _under(phone, (x, y))
    view = next((view for view in views if view.on_tap or view.on_double_tap or view.on_seek or view.editor), None)
    again = phone.last_tap[1:] == (x, y) and time.monotonic() - phone.last_tap[0] < _DOUBLE_TAP_SECONDS
    phone.last_tap = (time.monotonic(), x, y)
    if not log(phone, "tap", view, x=x, y=y) or view is None or not view.enabled:
        return
    if view.editor:
        column = int(x - view.rect[0] - FIELD_PADDING) // CHARACTER_WIDTH
        view.editor.cursor = max(0, min(len(view.editor.value), column))
        view.editor.all_selected = view.editor.selects_on_focus and view.editor is not phone.focus
        phone.soon(partial(_focus, phone, view))
    elif view.on_seek:
        phone.soon(partial(view.on_seek, x))
    elif handler := view.on_double_tap if again and view.on_double_tap else view.on_tap:
        phone.soon(handler)


def _focus(phone: Phone, view: View) -> None:
    # The lock screen has keys of its own.
    phone.focus = view.editor
    phone.keyboard_shown = not phone.locked


def swipe(phone: Phone, start: Point, end: Point, milliseconds: int) -> None:
    views = _under(phone, start)
    dx, dy = end[0] - start[0], end[1] - start[1]
    if max(abs(dx), abs(dy)) < _TOUCH_SLOP:
        # A swipe that goes nowhere is a press, and a view with no use for a long one takes it as a tap.
        held = next((view for view in views if view.on_long_press or view.on_tap or view.editor), None)
        if milliseconds < _LONG_PRESS_MS or not (held and held.on_long_press):
            tap(phone, *start)
        elif log(phone, "long_press", held, x=start[0], y=start[1]):
            phone.soon(held.on_long_press)
        return
    if abs(dx) > abs(dy):
        view = next((view for view in views if view.on_slide or view.on_seek), None)
    else:
        view = next((view for view in views if view.scroll or view.on_turn), None)
    if not log(phone, "swipe", view, start=start, end=end, ms=milliseconds):
        return
    if phone.playback:
        phone.playback.receive("swipe")
    elif phone.locked or not phone.awake:
        if -dy > abs(dx):
            phone.dismiss_keyguard()
    elif phone.shade_open or start[1] < STATUS_BAR:
        phone.shade_open = dy > 0
    elif view and view.on_slide and dx > (view.rect[2] - view.rect[0]) * 0.6:
        phone.soon(view.on_slide)
    elif view and view.on_seek:
        phone.soon(partial(view.on_seek, end[0]))
    elif view and view.on_turn:
        speed = min(abs(dy) * 1000 / max(milliseconds, 1), _FASTEST_FLING)
        fling = _FRICTION * (_INFLEXION * speed / _FRICTION) ** _FLING_POWER
        phone.soon(partial(view.on_turn, dy + math.copysign(fling, dy)))
    elif view and view.scroll:
        travel = dy + dy / max(milliseconds, 1) * _FLING_MS
        view.scroll.offset = int(max(0, min(view.scroll.limit, view.scroll.offset - travel)))


def drag(phone: Phone, start: Point, end: Point) -> None:
    dragged, onto = (next((view for view in _under(phone, at) if view.on_drop), None) for at in (start, end))
    if log(phone, "drag", dragged, start=start, end=end) and dragged and dragged.on_drop and onto:
        phone.soon(partial(dragged.on_drop, onto))


def type_text(phone: Phone, text: str, *, by_keys: bool) -> None:
    if not log(phone, "text", text=text, field=phone.focus.hint if phone.focus else None):
        return
    if phone.playback:
        phone.playback.receive("text")
    if phone.faults.fires("doubled_text"):
        text = text[:1] + text
    is_password = phone.focus is not None and phone.focus.password
    if by_keys and phone.settings["default_input_method"] == PINYIN_KEYBOARD and not is_password:
        # The keyboard holds small letters back, to offer characters for them.
        text = "".join(each for each in text if not each.islower())
    for piece in text if by_keys else [text]:
        if by_keys and piece == "\n":
            _enter(phone)
        elif phone.focus:
            phone.focus.insert(piece)


def _enter(phone: Phone) -> None:
    if phone.focus and phone.focus.on_enter:
        phone.soon(phone.focus.on_enter)


def _back(phone: Phone) -> None:
    if phone.keyboard_shown or phone.shade_open:
        phone.keyboard_shown = phone.shade_open = False
    elif phone.locked:
        phone.hide_pin_prompt()
    else:
        phone.soon(phone.app.back)


KEYS = {
    "HOME": 3,
    "BACK": 4,
    "VOLUME_UP": 24,
    "VOLUME_DOWN": 25,
    "POWER": 26,
    "ENTER": 66,
    "DEL": 67,
    "NOTIFICATION": 83,
    "MEDIA_PLAY_PAUSE": 85,
    "PAGE_DOWN": 93,
    "FORWARD_DEL": 112,
    "MOVE_END": 123,
    "APP_SWITCH": 187,
    "SLEEP": 223,
    "WAKEUP": 224,
}
_DIGIT_KEYS = range(7, 17)
_KEY_NAMES = {code: name for name, code in KEYS.items()}


def press(phone: Phone, code: int, *, with_ctrl: bool = False) -> None:
    name = "CTRL+" * with_ctrl + _KEY_NAMES.get(code, str(code))
    if not log(phone, "key", key=name) or (phone.playback and phone.playback.receive(name.lower())):
        return
    match name:
        case "WAKEUP" | "POWER" if not phone.awake:
            phone.awake = True
        case "SLEEP" | "POWER":
            phone.sleep()
        case "MEDIA_PLAY_PAUSE":
            phone.music_paused = not phone.music_paused
        case "BACK" if phone.awake:
            _back(phone)
        case "ENTER" if phone.awake:
            _enter(phone)
        case "HOME" if not phone.locked:
            phone.soon(phone.go_home)
        case "NOTIFICATION" if not phone.locked:
            phone.shade_open = not phone.shade_open
        case "DEL" | "FORWARD_DEL" if phone.focus:
            phone.focus.erase(forwards=name == "FORWARD_DEL")
        case "CTRL+MOVE_END" if phone.focus:
            phone.focus.set(phone.focus.value)
        case "MOVE_END" | "PAGE_DOWN" if phone.focus:
            phone.focus.to_end_of_line(below=name == "PAGE_DOWN")
        case _ if phone.focus and code in _DIGIT_KEYS:
            phone.focus.insert(str(_DIGIT_KEYS.index(code)))
