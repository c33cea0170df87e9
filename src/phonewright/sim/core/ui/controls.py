"""Controls that hold a value, and the sheets, menus and pickers that open over a page, shaped as in real dumps."""

from calendar import monthrange
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

from phonewright.sim.core.ui.page import BUTTON, FRAME, IMAGE, LAYOUT, MARGIN, STATUS_BAR, TEXT, VIEW, Page
from phonewright.sim.core.ui.view import INK, LINE, MUTED, WHITE, Editor, Handler, Rect, Scroll, View

WHEEL_ROW = 126
_TRACK_PADDING = 42
Items = Sequence[tuple[str, Handler]]

ITEM = 126
DROP_DOWN_ROWS = 6
_LIST = "android.widget.ListView"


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

        right = left + 168
        middle = top + WHEEL_ROW
        field = View("android.widget.EditText", (left, middle, right, middle + WHEEL_ROW), editor=self.editor)
        field.id = "android:id/numberpicker_input"
        field.outline = LINE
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

    start = rect[0] + _TRACK_PADDING
    end = rect[2] - _TRACK_PADDING
    y = (rect[1] + rect[3]) // 2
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
    less.enabled = number.value > number.lowest
    more.enabled = number.value < number.highest
    parts = [less, View(TEXT, (left + side, top, right - side, bottom), str(number.value), id), more]
    for part in parts:
        part.centred = True
        part.size = 52
        part.radius = side
    return View(LAYOUT, rect, children=parts)


def checkbox(rect: Rect, text: str, id: str, on: bool, toggle: Handler, accent: str) -> View:
    right = rect[2]
    y = (rect[1] + rect[3]) // 2
    box = View(VIEW, (right - 96, y - 32, right - 32, y + 32), outline=MUTED, radius=10, pixels_only=True)
    if on:
        box.fill = accent
        box.outline = ""
        box.icon = "check"
        box.ink = WHITE
    return View("android.widget.CheckBox", rect, text, id, children=[box], checked=on, on_tap=toggle)


def add_switch(row: View, id: str, on: bool, accent: str, toggle: Handler | None = None, *, mute: bool = False) -> None:
    """With `mute`, the tree has only a bare clickable view, and the state is only drawn."""
    _, top, right, bottom = row.rect
    rect = (right - 176, top + 52, right - 40, bottom - 52)
    drawn = View("android.widget.Switch", rect, id=id, checked=on, ink=accent, pixels_only=mute)
    view = View(VIEW, rect, children=[drawn]) if mute else drawn
    view.on_tap = toggle
    row.children.append(view)


def icon_button(rect: Rect, icon: str, on_tap: Handler, ink: str = INK) -> View:
    """A button with no text, id or description."""
    return View(BUTTON, rect, on_tap=on_tap, children=[View(IMAGE, rect, icon=icon, ink=ink)])


def keypad(rect: Rect, digits: str, press: Callable[[str], object], erase: Handler) -> View:
    """Ten digits in a telephone's places, and a backspace."""
    left, top, right, bottom = rect
    wide = (right - left - 16) // 3
    tall = (bottom - top - 16) // 4
    pad = View(VIEW, rect, fill="#dfe3ec")
    for place, digit in [*enumerate(digits[:9]), (10, digits[9]), (11, "")]:
        x, y = left + 16 + place % 3 * wide, top + 16 + place // 3 * tall
        cap = (x, y, x + wide - 16, y + tall - 16)
        key = View(BUTTON, cap, digit, on_tap=partial(press, digit), fill=WHITE, radius=16, size=60, centred=True)
        pad.children.append(key if digit else icon_button(cap, "erase", erase))
    return pad


@contextmanager
def sheet(page: Page, height: int, close: Handler) -> Iterator[int]:
    """What is added inside lies on a sheet at the foot of the screen, above a scrim. Yields the sheet's top."""
    top = max(STATUS_BAR, page.height - height)
    page.add(View(VIEW, page.root.rect, on_tap=close, dims=True))
    with page.within(View(VIEW, (0, top, page.width, page.height), on_tap=lambda: None, fill=WHITE)):
        yield top


def drawer(page: Page, items: Items, close: Handler) -> None:
    """A navigation drawer. As in a DrawerLayout, its scrim is not in the tree."""
    page.add(View(VIEW, page.root.rect, on_tap=close, dims=True, pixels_only=True))
    rows = _rows(items, 0, STATUS_BAR + MARGIN, 735, "design_menu_item_text")
    panel = View(FRAME, (0, 0, 735, page.height), id="navigation", children=rows, on_tap=lambda: None, fill=WHITE)
    page.add(panel).reports = {"clickable": False}


def menu(width: int, items: Items) -> View:
    left = width - 526
    top = STATUS_BAR + 12
    right = width - 12
    rect = (left, top, right, top + ITEM * len(items))
    return _window(View(_LIST, rect, children=_rows(items, left, top, right, "title")))


def drop_down(anchor: Rect, height: int, items: Items, chosen: str, scroll: Scroll) -> View:
    """A spinner's list, which covers the spinner."""
    left, top, right, _ = anchor
    top = min(top, height - ITEM * DROP_DOWN_ROWS)
    scroll.limit = max(0, len(items) - DROP_DOWN_ROWS) * ITEM
    scroll.offset = min(scroll.offset, scroll.limit)
    rows = View(_LIST, (left, top, right, top + ITEM * DROP_DOWN_ROWS), scroll=scroll)
    for place, (text, on_tap) in enumerate(items):
        y = top + place * ITEM - scroll.offset
        row = View("android.widget.CheckedTextView", (left, y, right, y + ITEM), text, "android:id/text1")
        row.checked = text == chosen
        row.on_tap = on_tap
        row.centred = True
        row.fill = LINE if row.checked else ""
        rows.children.append(row)
    return _window(rows)


def _rows(items: Items, left: int, top: int, right: int, id: str) -> list[View]:
    rows = []
    for place, (text, on_tap) in enumerate(items):
        y = top + place * ITEM
        title = View(TEXT, (left + MARGIN, y + 34, right - MARGIN, y + ITEM - 34), text, id)
        rows.append(View(LAYOUT, (left, y, right, y + ITEM), children=[title], on_tap=on_tap))
    return rows


def _window(rows: View) -> View:
    rows.reports = {"clickable": True, "focusable": True, "focused": True}
    return View(FRAME, rows.rect, children=[rows], fill=WHITE, outline=LINE, radius=12)


class Calendar:
    """Android's date picker dialog. The shown month's name is only drawn, and the header gives the chosen day."""

    def __init__(self, chosen: date, accent: str, accept: Callable[[date], object], cancel: Handler) -> None:
        self._chosen = chosen
        self._month = chosen.replace(day=1)
        self._accent = accent
        self._accept = accept
        self._cancel = cancel

    def window(self, size: tuple[int, int]) -> View:
        def at(x: int, y: int, wide: int, tall: int) -> Rect:
            return left + x, top + y * height // 1400, left + x + wide, top + (y + tall) * height // 1400

        height = min(1400, size[1] - 2 * STATUS_BAR)
        left = size[0] // 2 - 430
        top = (size[1] - height) // 2
        chosen = self._chosen
        header = View(LAYOUT, at(0, 0, 860, 250), id="android:id/date_picker_header", fill=self._accent)
        day = f"{chosen:%a, %b} {chosen.day}"
        header.children = [
            View(TEXT, at(60, 36, 200, 64), str(chosen.year), "android:id/date_picker_header_year", ink=WHITE),
            View(TEXT, at(60, 100, 740, 120), day, "android:id/date_picker_header_date", ink=WHITE, size=88),
        ]
        month = View(VIEW, at(0, 250, 860, 980), id="android:id/month_view")
        names = [(f"{self._month:%B %Y}", at(200, 270, 460, 126))]
        names += [(letter, at(38 + column * 112, 400, 112, 100)) for column, letter in enumerate("SMTWTFS")]
        first, days = monthrange(self._month.year, self._month.month)
        for number in range(days):
            row, column = divmod((first + 1) % 7 + number, 7)
            rect = at(38 + column * 112, 520 + row * 112, 112, 112)
            month.children.append(self._day(rect, self._month + timedelta(number)))
        month.children += [View(TEXT, rect, name, ink=MUTED, centred=True, pixels_only=True) for name, rect in names]
        picker = View("android.widget.DatePicker", at(0, 0, 860, 1230), id="android:id/datePicker")
        picker.children = [header, month]
        for id, name, icon, x, step in (("prev", "Previous", "back", 38, -1), ("next", "Next", "forward", 696, 31)):
            arrow = View("android.widget.ImageButton", at(x, 270, 126, 126), "", f"android:id/{id}", f"{name} month")
            arrow.icon = icon
            arrow.on_tap = partial(self._turn, step)
            picker.children.append(arrow)
        cancel = View(BUTTON, at(440, 1244, 210, 140), "Cancel", "android:id/button2", on_tap=self._cancel)
        ok = View(BUTTON, at(660, 1244, 170, 140), "OK", "android:id/button1", on_tap=partial(self._accept, chosen))
        for button in (cancel, ok):
            button.ink = self._accent
            button.bold = True
            button.centred = True
        return View(FRAME, at(0, 0, 860, 1400), children=[picker, cancel, ok], fill=WHITE, dims=True)

    def _day(self, rect: Rect, day: date) -> View:
        view = View(VIEW, rect, str(day.day), description=f"{day:%d %B %Y}", centred=True, radius=56)
        view.on_tap = partial(setattr, self, "_chosen", day)
        view.reports = {"checkable": False}
        if day == self._chosen:
            view.checked = True
            view.fill = self._accent
            view.ink = WHITE
        return view

    def _turn(self, days: int) -> None:
        self._month = (self._month + timedelta(days)).replace(day=1)
