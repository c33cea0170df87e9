"""The tree of views that makes up a screen."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

Rect = tuple[int, int, int, int]
Handler = Callable[[], object]

INK = "#1b1f27"
MUTED = "#687082"
PAPER = "#f4f5f9"
WHITE = "#ffffff"
LINE = "#d5d9e2"
DANGER = "#c5283d"


@dataclass
class Editor:
    """The state of a text field, which outlives each drawing of it."""

    value: str = ""
    cursor: int = 0
    hint: str = ""
    password: bool = False
    on_change: Handler | None = None
    on_enter: Handler | None = None
    selects_on_focus: bool = False
    all_selected: bool = False

    def set(self, value: str) -> None:
        self.value = value
        self.cursor = len(value)
        self.all_selected = False

    def insert(self, text: str) -> None:
        if self.all_selected:
            self.set("")
        self.value = self.value[: self.cursor] + text + self.value[self.cursor :]
        self.cursor += len(text)
        if self.on_change:
            self.on_change()

    def to_end_of_line(self, *, below: bool) -> None:
        """Of the cursor's line, or of the one below: a field is one line tall."""
        rest = self.value[self.cursor :].split("\n")
        self.cursor += len("\n".join(rest[: 1 + below]))
        self.all_selected = False

    def erase(self, *, forwards: bool) -> None:
        at = self.cursor if forwards else self.cursor - 1
        if self.all_selected:
            self.set("")
        elif at >= 0:
            self.value = self.value[:at] + self.value[at + 1 :]
            self.cursor = at

    @property
    def shown(self) -> str:
        return "•" * len(self.value) if self.password else self.value


@dataclass
class Scroll:
    offset: int = 0
    limit: int = 0


@dataclass
class View:
    """A rectangle of the screen: what a dump says of it, how it answers touches, and how it is drawn."""

    kind: str
    rect: Rect
    text: str = ""
    id: str = ""
    description: str = ""
    children: list[View] = field(default_factory=list)
    enabled: bool = True
    selected: bool = False
    checked: bool | None = None
    editor: Editor | None = None
    scroll: Scroll | None = None
    #: Drawn and touchable, but unknown to accessibility, like everything in a game.
    pixels_only: bool = False
    #: Darkens what was drawn before it, and keeps touches from its earlier siblings.
    dims: bool = False
    #: Flags in Android's dump that do not follow from what the view does.
    reports: dict[str, bool] = field(default_factory=dict)

    on_tap: Handler | None = None
    on_double_tap: Handler | None = None
    on_long_press: Handler | None = None
    on_slide: Handler | None = None
    on_drop: Callable[[View], object] | None = None
    #: Given the x at which a tap or a sideways drag ends.
    on_seek: Callable[[float], object] | None = None
    #: Given how far down a swipe and its fling carry a wheel, in pixels.
    on_turn: Callable[[float], object] | None = None

    fill: str | tuple[str, str] = ""
    outline: str = ""
    radius: int = 0
    ink: str = INK
    size: int = 42
    bold: bool = False
    centred: bool = False
    icon: str = ""

    def walk(self) -> Iterator[View]:
        yield self
        for child in self.children:
            yield from child.walk()

    def under(self, x: float, y: float) -> list[View]:
        """The views under a point, the topmost first."""
        left, top, right, bottom = self.rect
        if not (left <= x < right and top <= y < bottom):
            return []
        first = max((place for place, child in enumerate(self.children) if child.dims), default=0)
        return [view for child in reversed(self.children[first:]) for view in child.under(x, y)] + [self]

    @property
    def short_kind(self) -> str:
        return self.kind.rpartition(".")[2]

    @property
    def own_id(self) -> str:
        """The id, unless it is one of Android's, which other platforms lack."""
        return "" if ":" in self.id else self.id

    @property
    def label(self) -> str:
        own = self.editor.hint if self.editor else self.text
        return own or self.description or next((child.label for child in self.children if child.label), "")


def clip(rect: Rect, to: Rect) -> Rect:
    return max(rect[0], to[0]), max(rect[1], to[1]), min(rect[2], to[2]), min(rect[3], to[3])


def is_empty(rect: Rect) -> bool:
    return rect[2] <= rect[0] or rect[3] <= rect[1]
