"""What the gate needs from a phone."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, Protocol, runtime_checkable

from phonewright.devices.inputs import Input, Key
from phonewright.errors import Unsupported
from phonewright.screen import Screen


class Capability(StrEnum):
    TREE = "tree"
    SCREENSHOT = "screenshot"
    INPUT = "input"
    #: Opening apps and links.
    APPS = "apps"
    #: `apps` lists every app. Without it, a package that is not listed is still tried.
    APP_LIST = "app-list"
    MEDIA = "media"
    MESSAGES = "messages"
    SHELL = "shell"
    #: `open_shell` gives an Android shell, for device care and the emulator toolbox.
    UPKEEP = "upkeep"


def lacking(capability: Capability) -> Unsupported:
    message = f"This phone lacks the {capability} capability."
    return Unsupported(message, "`phonewright doctor` says what it can do.", capability=capability.value)


def lacking_key(key: Key, keys: frozenset[Key]) -> Unsupported:
    return Unsupported(f"This phone has no {key} key.", f"It has: {', '.join(sorted(keys)) or 'none'}.", key=key.value)


@dataclass(frozen=True)
class Listing:
    """A row of `devices`. `remedy` is empty for a phone that is ready."""

    serial: str
    state: str
    model: str | None = None
    remedy: str = ""

    @property
    def ready(self) -> bool:
        return self.state == "device"


@dataclass(frozen=True)
class Finding:
    """A line of `doctor`. Every one that is not fine names its remedy."""

    level: Literal["ok", "warning", "problem"]
    subject: str
    detail: str
    remedy: str = ""


@dataclass(frozen=True)
class App:
    package: str
    #: What the launcher calls it, the default language first.
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Focus:
    """Where typed text would go. Only a change in `window` or `editor` has meaning.

    An app's own window is named APP/ANYTHING, which ties a screenshot to the app that the gate allowed.
    """

    window: str
    editor: str
    keyboard_shown: bool
    is_password: bool


@dataclass(frozen=True)
class MediaSession:
    app: str
    state: str
    title: str | None
    artist: str | None
    position_ms: int | None


@dataclass(frozen=True)
class Message:
    """A text message or a notification. `key` is the same each time that the same one is read."""

    key: str
    sender: str
    text: str = field(repr=False)
    #: Seconds since it arrived, by the phone's own clock.
    age: float
    #: For a notification, the app that posted it.
    app: str = ""


@dataclass(frozen=True)
class CommandOutput:
    text: str
    status: int


Send = Callable[[], CommandOutput | None]


class Device(Protocol):
    """A class that inherits this gets a refusal for each capability that it leaves out."""

    serial: str
    capabilities: frozenset[Capability]
    #: Those that `Press` can send, and `WAKE` if `Wake` works.
    keys: frozenset[Key]

    def observe(self) -> Screen:
        """The screen now, never an earlier one. Without a tree, `Screen.unreadable` says why."""

    def focus(self) -> Focus:
        """A quick look at the input focus, with no tree read."""

    def screenshot(self) -> bytes:
        """A PNG. A failure is an error, never a stand-in picture."""
        raise lacking(Capability.SCREENSHOT)

    def apps(self, *, named: bool = False) -> list[App]:
        """The apps that can be opened. Their names may be slow to read the first time."""
        raise lacking(Capability.APPS)

    def app_for_link(self, url: str) -> str | None:
        """The app that would open it, if any: one of the system's surfaces where the phone would offer a choice."""
        raise lacking(Capability.APPS)

    def media(self) -> list[MediaSession]:
        raise lacking(Capability.MEDIA)

    def messages(self) -> list[Message]:
        """The latest text messages and the notifications that are showing."""
        raise lacking(Capability.MESSAGES)

    def open_shell(self) -> Any:
        """The back end's own handle on the phone's shell, which device care and the emulator toolbox work through."""
        raise lacking(Capability.UPKEEP)

    def is_virtual(self) -> bool:
        """True only where the phone is known to be an emulator or a simulator."""
        return False

    def system_surfaces(self) -> frozenset[str]:
        """The packages that draw the home screen, the shade and the system's dialogs."""

    def prepare(self, what: Input) -> AbstractContextManager[Send]:
        """Check that the input can be sent, and yield the function that sends it, once.

        That function raises `NotDelivered` only when it is sure that the phone did not act.
        """


@runtime_checkable
class Wireless(Protocol):
    """What a `Device` adds if one phone can be listed under several serials."""

    def cable_serial(self) -> str:
        """The serial that it has on a cable."""


@runtime_checkable
class SlowTree(Protocol):
    """What a `Device` adds if its tree is slow to read, and slower still to fail on a screen that never rests."""

    def observe_without_tree(self) -> Screen:
        """The app, lock, keyboard and size, as an unreadable screen."""

    def observe_if_restless(self) -> Screen | None:
        """The same, but only if the tree of the window in front could not be read and no input has been sent since."""

    def try_tree_again(self) -> None:
        """Make the next `observe` try for a tree, though it has just failed on this screen."""


@runtime_checkable
class KeepsAwake(Protocol):
    """What a `Device` adds if it can keep its screen from turning off."""

    def keep_awake(self, is_wanted: Callable[[], bool]) -> None:
        """Until `is_wanted`, which another thread calls, says no. It never wakes or unlocks the phone."""


@runtime_checkable
class MayHideMessages(Protocol):
    """What a `Device` adds if `messages` can miss some."""

    def why_messages_are_missing(self) -> str:
        """A sentence, or an empty string."""


@runtime_checkable
class Resident(Protocol):
    """What a `Device` adds if it can read through a helper on the phone, to be quicker."""

    #: For how long a read may be reused.
    @property
    def reuse_seconds(self) -> float: ...

    def take_notes(self) -> list[str]:
        """What the caller should hear of it, once."""
