"""What comes up over a page. Sheets and drawers share its window; menus, drop-downs and calendars have their own."""

from calendar import monthrange
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial

from phonewright.sim.core.ui.page import BUTTON, FRAME, LAYOUT, MARGIN, STATUS_BAR, TEXT, VIEW, Page
from phonewright.sim.core.ui.view import LINE, MUTED, WHITE, Handler, Rect, Scroll, View

Items = Sequence[tuple[str, Handler]]

ITEM, DROP_DOWN_ROWS = 126, 6
_LIST = "android.widget.ListView"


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
    left, top, right = width - 526, STATUS_BAR + 12, width - 12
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
        row.checked, row.on_tap, row.centred = text == chosen, on_tap, True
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
        self._chosen, self._month = chosen, chosen.replace(day=1)
        self._accent, self._accept, self._cancel = accent, accept, cancel

    def window(self, size: tuple[int, int]) -> View:
        def at(x: int, y: int, wide: int, tall: int) -> Rect:
            return left + x, top + y * height // 1400, left + x + wide, top + (y + tall) * height // 1400

        height = min(1400, size[1] - 2 * STATUS_BAR)
        left, top, chosen = size[0] // 2 - 430, (size[1] - height) // 2, self._chosen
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
            arrow.icon, arrow.on_tap = icon, partial(self._turn, step)
            picker.children.append(arrow)
        cancel = View(BUTTON, at(440, 1244, 210, 140), "Cancel", "android:id/button2", on_tap=self._cancel)
        ok = View(BUTTON, at(660, 1244, 170, 140), "OK", "android:id/button1", on_tap=partial(self._accept, chosen))
        for button in (cancel, ok):
            button.ink, button.bold, button.centred = self._accent, True, True
        return View(FRAME, at(0, 0, 860, 1400), children=[picker, cancel, ok], fill=WHITE, dims=True)

    def _day(self, rect: Rect, day: date) -> View:
        view = View(VIEW, rect, str(day.day), description=f"{day:%d %B %Y}", centred=True, radius=56)
        view.on_tap, view.reports = partial(setattr, self, "_chosen", day), {"checkable": False}
        if day == self._chosen:
            view.checked, view.fill, view.ink = True, self._accent, WHITE
        return view

    def _turn(self, days: int) -> None:
        self._month = (self._month + timedelta(days)).replace(day=1)
