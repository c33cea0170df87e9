"""Lays an app's widgets out from the top of the screen down."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache

from PIL import ImageFont

from phonewright.sim.core.ui.view import INK, LINE, MUTED, PAPER, WHITE, Editor, Handler, Rect, Scroll, View

STATUS_BAR = 96
NAVIGATION_BAR = 60
MARGIN = 48
GAP = 32
TEXT = "android.widget.TextView"
LAYOUT = "android.widget.LinearLayout"
BUTTON = "android.widget.Button"
FRAME = "android.widget.FrameLayout"
IMAGE = "android.widget.ImageView"
VIEW = "android.view.View"
_TAB_BAR = 180
LINE_HEIGHT = 1.35


class Page:
    """Builds a window of views, placing each widget below the last, at `y` between `left` and `right`."""

    def __init__(self, size: tuple[int, int], accent: str) -> None:
        self.width, self.height = size
        self.accent = accent
        self.root = View(FRAME, (0, 0, *size), fill=PAPER)
        self.parent = View(FRAME, (0, 0, *size), id="android:id/content")
        self.root.children.append(self.parent)
        self.left = MARGIN
        self.right = self.width - MARGIN
        self.y = STATUS_BAR
        self.bottom = self.height - NAVIGATION_BAR

    def add(self, view: View) -> View:
        self.parent.children.append(view)
        return view

    def take(self, height: int, gap: int = GAP) -> Rect:
        rect = (self.left, self.y, self.right, self.y + height)
        self.y += height + gap
        return rect

    def bar(self, title: str, back: Handler | None = None) -> View:
        top = STATUS_BAR
        bottom = STATUS_BAR + 168
        bar = self.add(View("android.view.ViewGroup", (0, 0, self.width, bottom), id="toolbar", fill=self.accent))
        if back:
            arrow = View("android.widget.ImageButton", (16, top + 20, 144, bottom - 20), description="Navigate up")
            arrow.on_tap = back
            arrow.icon = "back"
            arrow.ink = WHITE
            bar.children.append(arrow)
        rect = (160 if back else MARGIN, top + 44, self.right, bottom - 44)
        bar.children.append(View(TEXT, rect, title, "title", ink=WHITE, size=58, bold=True))
        self.y = bottom + MARGIN
        return bar

    def text(
        self, text: str, id: str = "", *, size: int = 42, ink: str = INK, bold: bool = False, gap: int = GAP
    ) -> View:
        height = round(len(wrap(text, size, self.right - self.left)) * size * LINE_HEIGHT)
        return self.add(View(TEXT, self.take(height, gap), text, id, size=size, ink=ink, bold=bold))

    def button(self, text: str, id: str, on_tap: Handler, *, quiet: bool = False, enabled: bool = True) -> View:
        fill, ink = (LINE, MUTED) if not enabled else (WHITE, self.accent) if quiet else (self.accent, WHITE)
        button = View(BUTTON, self.take(136), text, id, on_tap=on_tap, enabled=enabled, size=44, bold=True)
        button.fill = fill
        button.ink = ink
        button.radius = 68
        button.centred = True
        button.outline = LINE if quiet else ""
        return self.add(button)

    def field(self, editor: Editor, id: str, rect: Rect | None = None) -> View:
        field = View("android.widget.EditText", rect or self.take(144), id=id, editor=editor, fill=WHITE, radius=28)
        field.outline = LINE
        return self.add(field)

    def boxes(self, count: int) -> list[Rect]:
        """Takes a line, and divides it into a box for each digit of a code."""
        left, top, right, bottom = self.take(160)
        width = (right - left + 24) // count
        return [(left + place * width, top, left + (place + 1) * width - 24, bottom) for place in range(count)]

    def picture(self, icon: str, colour: str, height: int, description: str = "") -> View:
        picture = View(IMAGE, self.take(height), description=description, icon=icon, ink=WHITE, radius=40)
        picture.fill = (colour, self.accent)
        return self.add(picture)

    def row(
        self, title: str, detail: str = "", on_tap: Handler | None = None, icon: str = "", colour: str = ""
    ) -> View:
        left, top, right, bottom = rect = self.take(184, gap=16)
        row = self.add(View(LAYOUT, rect, on_tap=on_tap, fill=WHITE, radius=32))
        if icon:
            badge = (left + 32, top + 36, left + 144, bottom - 36)
            row.children.append(View(IMAGE, badge, icon=icon, fill=colour or self.accent, ink=WHITE, radius=32))
        start = left + (176 if icon else 40)
        first = top + (32 if detail else 62)
        row.children.append(View(TEXT, (start, first, right - 240, first + 60), title, "name", size=44))
        if detail:
            line = (start, first + 66, right - (40 if len(detail) > 30 else 240), first + 116)
            row.children.append(View(TEXT, line, detail, "detail", size=36, ink=MUTED))
        return row

    def row_button(self, row: View, text: str, id: str, on_tap: Handler) -> None:
        _, top, right, bottom = row.rect
        button = View(BUTTON, (right - 212, top + 44, right - 32, bottom - 44), text, id, on_tap=on_tap, centred=True)
        button.outline = self.accent
        button.ink = self.accent
        button.radius = 48
        button.size = 38
        button.bold = True
        row.children.append(button)

    def tabs(self, tabs: Sequence[tuple[str, str, Handler]], current: str) -> None:
        top = self.bottom - _TAB_BAR
        width = self.width // len(tabs)
        bar = self.add(View(LAYOUT, (0, top, self.width, self.height), id="tabs", fill=WHITE))
        for place, (title, icon, on_tap) in enumerate(tabs):
            left = place * width
            ink = self.accent if title == current else MUTED
            middle = left + width // 2
            tab = View(FRAME, (left, top, left + width, self.bottom), on_tap=on_tap, selected=title == current)
            tab.children = [
                View(IMAGE, (middle - 52, top + 12, middle + 52, top + 116), icon=icon, ink=ink),
                View(TEXT, (left, top + 116, left + width, top + 164), title, size=34, ink=ink, centred=True),
            ]
            bar.children.append(tab)
        self.bottom = top

    @contextmanager
    def within(self, view: View, padding: int = 0) -> Iterator[View]:
        outer = self.parent
        self.parent = self.add(view)
        self.left = self.left + padding
        self.right = self.right - padding
        yield view
        self.parent = outer
        self.left = self.left - padding
        self.right = self.right + padding

    @contextmanager
    def card(self, id: str = "", fill: str | tuple[str, str] = WHITE) -> Iterator[View]:
        top = self.y
        self.y += MARGIN
        with self.within(View(LAYOUT, (0, 0, 0, 0), id=id, fill=fill, radius=40), MARGIN) as card:
            yield card
        card.rect = (self.left, top, self.right, self.y + MARGIN - GAP)
        self.y = card.rect[3] + GAP

    @contextmanager
    def scrolling(self, scroll: Scroll) -> Iterator[None]:
        """What is added inside scrolls in the space that is left."""
        rect = (0, self.y, self.width, self.bottom)
        self.y -= scroll.offset
        with self.within(View("androidx.recyclerview.widget.RecyclerView", rect, id="list", scroll=scroll)):
            yield
        scroll.limit = max(0, self.y + scroll.offset - self.bottom)


def dialog(
    size: tuple[int, int], accent: str, title: str, message: str, buttons: Sequence[tuple[str, str, Handler]]
) -> View:
    """An alert, which is a window of its own, so that a dump shows it alone."""
    page = Page(size, accent)
    page.left = size[0] // 2 - 440
    page.right = size[0] // 2 + 440
    page.y = max(STATUS_BAR, size[1] // 2 - 400)
    with page.card() as card:
        page.text(title, "android:id/alertTitle", size=54, bold=True)
        page.text(message, "android:id/message", ink=MUTED, gap=MARGIN)
        for place, (text, id, on_tap) in enumerate(buttons):
            page.button(text, id, on_tap, quiet=place > 0)
    card.dims = True
    return card


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own typeface, so that screenshots are the same on every machine."""
    return ImageFont.load_default(size)


@lru_cache(maxsize=4096)
def wrap(text: str, size: int, width: int) -> tuple[str, ...]:
    lines: list[str] = []
    for paragraph in text.split("\n"):
        lines.append("")
        for word in paragraph.split(" "):
            longer = f"{lines[-1]} {word}".strip()
            if lines[-1] and font(size).getlength(longer) > width:
                lines.append(word)
            else:
                lines[-1] = longer
    return tuple(lines)
