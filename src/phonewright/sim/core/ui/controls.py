"""Controls that hold a value, in the shapes that they have in real dumps."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from phonewright.sim.core.ui.page import BUTTON, IMAGE, LAYOUT, TEXT, VIEW
from phonewright.sim.core.ui.view import INK, LINE, MUTED, WHITE, Editor, Handler, Rect, View

WHEEL_ROW = 126
_TRACK_PADDING = 42


@dataclass
class Number:
    value: int
    lowest: int
    highest: int
    wraps: bool = False

    def after(self, steps: int) -> int:
        if self.wraps:
            return self.lowest + (self.value + steps - self.lowest) % (self.highest - self.lowest + 1)
        return max(self.lowest, min(self.highest, self.value + steps))

    def step(self, steps: int) -> None:
        self.value = self.after(steps)

    def turn(self, travel: float) -> None:
        """Dragging down brings the rows above to the middle, and the nearest one snaps into place."""
        self.step(-round(travel / WHEEL_ROW))


class NumberPicker:
    """Android's number picker. A typed number counts once Enter is pressed or the field loses the focus."""

    def __init__(self, number: Number) -> None:
        self.number = number
        self.editor = Editor(str(number.value), on_enter=self.commit, selects_on_focus=True)

    def commit(self) -> None:
        typed = self.editor.value
        if typed == str(self.number.value):
            return
        if typed.isdecimal() and len(typed) <= len(str(self.number.highest)):
            self.number.value = max(self.number.lowest, min(self.number.highest, int(typed)))
        self.editor.set(str(self.number.value))

    def view(self, left: int, top: int, id: str) -> View:
        def button(steps: int, y: int) -> View:
            view = View(BUTTON, (left, y, right, y + WHEEL_ROW), str(self.number.after(steps)), ink=MUTED, centred=True)
            view.on_tap = partial(self._turn, -steps * WHEEL_ROW)
            view.reports = {"focusable": False, "long-clickable": True}
            return view

        right, middle = left + 168, top + WHEEL_ROW
        field = View("android.widget.EditText", (left, middle, right, middle + WHEEL_ROW), editor=self.editor)
        field.id, field.outline = "android:id/numberpicker_input", LINE
        parts = [button(-1, top), field, button(1, middle + WHEEL_ROW)]
        rect = (left, top, right, top + 3 * WHEEL_ROW)
        return View("android.widget.NumberPicker", rect, id=id, children=parts, on_turn=self._turn)

    def _turn(self, travel: float) -> None:
        self.commit()
        self.number.turn(travel)
        self.editor.set(str(self.number.value))


def wheel(left: int, top: int, number: Number) -> View:
    """A custom picker of five texts, in which only position and colour mark the chosen one."""
    view = View(VIEW, (left, top, left + 250, top + 5 * WHEEL_ROW), on_turn=number.turn)
    for row in range(5):
        rect = (left + 72, top + row * WHEEL_ROW + 7, left + 178, top + (row + 1) * WHEEL_ROW - 8)
        ink, size = (INK, 80) if row == 2 else (MUTED, 60)
        view.children.append(View(TEXT, rect, f"{number.after(row - 2):02}", ink=ink, size=size, centred=True))
    return view


def seek_bar(rect: Rect, id: str, number: Number, accent: str) -> View:
    """A slider. It is not clickable, its value is not in the tree, and its track is shorter than its bounds."""

    def seek(x: float) -> None:
        number.value = number.lowest + round(max(0, min(1, (x - start) / (end - start))) * span)

    start, end, y = rect[0] + _TRACK_PADDING, rect[2] - _TRACK_PADDING, (rect[1] + rect[3]) // 2
    span = number.highest - number.lowest
    at = start + (end - start) * (number.value - number.lowest) // span
    parts = [
        View(VIEW, (start, y - 5, end, y + 5), fill=LINE, pixels_only=True),
        View(VIEW, (start, y - 5, at, y + 5), fill=accent, pixels_only=True),
        View(VIEW, (at - 24, y - 24, at + 24, y + 24), fill=accent, radius=24, pixels_only=True),
    ]
    return View("android.widget.SeekBar", rect, id=id, children=parts, on_seek=seek, reports={"focusable": True})


def spinner(rect: Rect, id: str, chosen: str, open_list: Handler) -> View:
    left, top, right, bottom = rect
    parts = [
        View(TEXT, (left + 32, top, right - 100, bottom), chosen, "android:id/text1"),
        View(IMAGE, (right - 100, top, right, bottom), icon="down", pixels_only=True),
    ]
    return View("android.widget.Spinner", rect, id=id, children=parts, on_tap=open_list, reports={"scrollable": True})


def stepper(rect: Rect, id: str, number: Number) -> View:
    left, top, right, bottom = rect
    side = bottom - top
    less = View(BUTTON, (left, top, left + side, bottom), "-", on_tap=partial(number.step, -1), fill=LINE)
    more = View(BUTTON, (right - side, top, right, bottom), "+", on_tap=partial(number.step, 1), fill=LINE)
    less.enabled, more.enabled = number.value > number.lowest, number.value < number.highest
    parts = [less, View(TEXT, (left + side, top, right - side, bottom), str(number.value), id), more]
    for part in parts:
        part.centred, part.size, part.radius = True, 52, side
    return View(LAYOUT, rect, children=parts)


def checkbox(rect: Rect, text: str, id: str, on: bool, toggle: Handler, accent: str) -> View:
    right, y = rect[2], (rect[1] + rect[3]) // 2
    box = View(VIEW, (right - 96, y - 32, right - 32, y + 32), outline=MUTED, radius=10, pixels_only=True)
    if on:
        box.fill, box.outline, box.icon, box.ink = accent, "", "check", WHITE
    return View("android.widget.CheckBox", rect, text, id, children=[box], checked=on, on_tap=toggle)


def switch(rect: Rect, id: str, on: bool, toggle: Handler, accent: str, *, mute: bool) -> View:
    """With `mute`, the tree has only a bare clickable view, whose state is only drawn."""
    drawn = View("android.widget.Switch", rect, id=id, checked=on, ink=accent, pixels_only=mute)
    view = View(VIEW, rect, children=[drawn]) if mute else drawn
    view.on_tap = toggle
    return view


def icon_button(rect: Rect, icon: str, on_tap: Handler, ink: str = INK) -> View:
    """A button with no text, id or description."""
    return View(BUTTON, rect, on_tap=on_tap, children=[View(IMAGE, rect, icon=icon, ink=ink)])


def keypad(rect: Rect, digits: str, press: Callable[[str], object], erase: Handler) -> View:
    """Ten digits in a telephone's places, and a backspace."""
    left, top, right, bottom = rect
    wide, tall = (right - left - 16) // 3, (bottom - top - 16) // 4
    pad = View(VIEW, rect, fill="#dfe3ec")
    for place, digit in [*enumerate(digits[:9]), (10, digits[9]), (11, "")]:
        x, y = left + 16 + place % 3 * wide, top + 16 + place // 3 * tall
        cap = (x, y, x + wide - 16, y + tall - 16)
        key = View(BUTTON, cap, digit, on_tap=partial(press, digit), fill=WHITE, radius=16, size=60, centred=True)
        pad.children.append(key if digit else icon_button(cap, "erase", erase))
    return pad
