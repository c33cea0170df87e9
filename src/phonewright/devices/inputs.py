"""Everything that can be sent to a phone. Only the gate sends these."""

from dataclasses import dataclass, field
from enum import StrEnum

from phonewright.screen import Point


class Key(StrEnum):
    """Keys that type no character: text has one way in, where it can be checked."""

    BACK = "back"
    HOME = "home"
    RECENTS = "recents"
    NOTIFICATIONS = "notifications"
    MENU = "menu"
    SEARCH = "search"
    ENTER = "enter"
    TAB = "tab"
    ESCAPE = "escape"
    DELETE = "delete"
    UP = "up"
    DOWN = "down"
    LEFT = "left"
    RIGHT = "right"
    PAGE_UP = "page_up"
    PAGE_DOWN = "page_down"
    VOLUME_UP = "volume_up"
    VOLUME_DOWN = "volume_down"
    MUTE = "mute"
    PLAY_PAUSE = "play_pause"
    NEXT = "next"
    PREVIOUS = "previous"
    POWER = "power"
    WAKE = "wake"
    SLEEP = "sleep"


@dataclass(frozen=True)
class Touch:
    point: Point
    hold_seconds: float = 0
    twice: bool = False


@dataclass(frozen=True)
class Stroke:
    start: Point
    end: Point
    seconds: float
    #: Hold before moving, so that the item under the finger is picked up.
    picks_up: bool = False


@dataclass(frozen=True)
class Press:
    key: Key


@dataclass(frozen=True)
class Text:
    """Characters for the focused field, after erasing up to `erase` on each side of its cursor."""

    text: str = field(repr=False)
    erase: int = 0
    #: The field holds text, and these characters go after all of it.
    appends: bool = False


@dataclass(frozen=True)
class Launch:
    app: str
    fresh: bool = False


@dataclass(frozen=True)
class OpenLink:
    url: str


@dataclass(frozen=True)
class Wake:
    """Turn the screen on and pass a lock screen that has no PIN."""


@dataclass(frozen=True)
class HideKeyboard:
    """Does nothing unless the keyboard is showing at that instant."""


@dataclass(frozen=True)
class Command:
    """A raw line for the phone's shell."""

    line: str


Input = Command | Touch | Stroke | Press | Text | Launch | OpenLink | Wake | HideKeyboard
