"""Every read of a phone passes here, where what the caller may not see is taken out."""

import dataclasses
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from phonewright.devices.protocol import Capability, Device, MayHideMessages, Message, Resident, SlowTree, lacking
from phonewright.errors import DeviceError, Unsupported
from phonewright.gate import system_screens
from phonewright.gate.home import Home
from phonewright.gate.hooks import Cost
from phonewright.gate.lease import Lease
from phonewright.gate.screen_masking import masked
from phonewright.inbox.inbox import KEPT_SECONDS
from phonewright.inbox.on_screen import shows_messages, suspect_numbers
from phonewright.policy.app_access import Access
from phonewright.screen import Box, Flag, Screen, fold
from phonewright.screen.images import ocr
from phonewright.store.state import PrivateBoxes

_WITHHELD: dict[Access, str] = {
    "blocked": "the owner has blocked this app",
    "excluded": "this app is not among those allowed",
    "unasked": "the owner has not allowed this app yet",
}
#: For this long, a code may be in a banner or among the keyboard's suggestions, neither of which is in the tree.
_BANNER_SECONDS = 20
_BANNER_SHARE = 0.2
_SUGGESTION_SECONDS = 300
_SHOT_ATTEMPTS = 2


class ScreenReader:
    """Reads the tree and takes screenshots, masking secrets and codes and withholding apps that are not allowed."""

    def __init__(
        self,
        home: Home,
        device: Device,
        lease: Lease,
        access: Callable[[str], Access],
        limits: Callable[[], bool],
        spent: Callable[[Cost, float], None],
    ) -> None:
        """`limits` says whether any app is kept from this caller, apart from Settings."""
        self._limits = limits
        self._home = home
        self._device = device
        self._lease = lease
        self._access = access
        self._spent = spent
        self._resident = device if isinstance(device, Resident) else None
        self._slow_tree = device if isinstance(device, SlowTree) else None
        self._timed = 0.0
        #: The latest screen, until input makes it out of date.
        self.last: Screen | None = None
        #: The same with nothing hidden. It has the same nodes in the same order, and never leaves the gate.
        self.raw: Screen | None = None
        self._read_at = 0.0
        self._looked_up: set[str] = set()
        self._shade: Screen | None = None
        #: On the latest screen, the notifications of apps that are not allowed.
        self.withheld: list[Box] = []
        self._posted: list[Message] = []

    def read(self) -> Screen:
        self.forget()
        self._lease.check_takeover()
        with self._lease.reading(self._home.settings.command_timeout * 2), self.timing("tree read"):
            raw = self._device.observe()
        raw = self._with_drawn_text(raw)
        # The owner may have taken over, and begun to type, while the read was under way.
        self.keep_watch()
        self._read_at = time.monotonic()
        return self._filtered(raw)

    def current(self) -> Screen:
        """The read that verified one step also locates the next, while it is young."""
        young = self._home.settings.reuse_read_seconds
        if self._resident:
            young = min(young, self._resident.reuse_seconds)
        if self.raw is None or time.monotonic() - self._read_at >= young:
            return self.read()
        return self._filtered(self.raw)

    def before_leaving(self, *, wants_tree: bool) -> Screen:
        """The screen for an input that leaves it, with no dump where that is not wanted or is known to fail."""
        if self._slow_tree is None or time.monotonic() - self._read_at < self._home.settings.reuse_read_seconds:
            return self.current()
        self._lease.check_takeover()
        raw = self._slow_tree.observe_if_restless()
        if raw is None and not wants_tree:
            raw = self._slow_tree.observe_without_tree()
            # From the home screen, only the tree can show where Home leads.
            raw = None if raw.app in self._device.system_surfaces() else raw
        if raw is None:
            return self.current()
        screen = self._filtered(raw)
        # It is never shown or pictured, because nobody has looked for secrets on it.
        self.forget()
        return screen

    def insist_on_tree(self) -> None:
        """The next read tries for a tree, though the last one failed."""
        if self._slow_tree:
            self._slow_tree.try_tree_again()
            if self.raw and self.raw.unreadable:
                self.age()

    def unmasked(self, screen: Screen) -> Screen:
        """What the gate judges. It never leaves the gate."""
        is_latest = self.raw and (self.raw.app, len(self.raw.nodes)) == (screen.app, len(screen.nodes))
        return self.raw if self.raw and is_latest else screen

    @contextmanager
    def timing(self, cost: Cost) -> Iterator[None]:
        """A cost within another, such as a screenshot that a search asks for, is counted once."""
        started = time.monotonic()
        timed_before = self._timed
        try:
            yield
        finally:
            own = time.monotonic() - started - (self._timed - timed_before)
            self._timed += own
            self._spent(cost, own)

    def keep_watch(self) -> None:
        """During a long wait: stop if the owner has taken over, and show that the holder is not idle."""
        self._lease.check_takeover()
        self._lease.renew()

    def age(self) -> None:
        """Keep the latest screen for showing, but act on nothing without reading again."""
        self._read_at = float("-inf")

    def forget(self) -> None:
        self.last = self.raw = None

    def check_messages(self) -> None:
        if Capability.MESSAGES in self._device.capabilities:
            messages = self._device.messages()
            self._posted = [each for each in messages if each.app]
            self._home.inbox.add(messages, self._device.serial)

    def why_messages_are_missing(self) -> str:
        return self._device.why_messages_are_missing() if isinstance(self._device, MayHideMessages) else ""

    def expect_private(self, app: str, boxes: Iterable[Box]) -> None:
        """Paint these out from now, because the read after the typing may fail and leave only a screenshot."""
        self._set_private(app, [*self._known_private(app), *boxes])

    def may_see(self, screen: Screen) -> bool:
        return screen.unreadable not in _WITHHELD.values()

    def picture(self) -> bytes:
        """A screenshot of the latest screen, with secrets and codes painted out."""
        from phonewright.screen.images import pixels

        if Capability.SCREENSHOT not in self._device.capabilities:
            raise lacking(Capability.SCREENSHOT)
        for _ in range(_SHOT_ATTEMPTS):
            screen = self.last or self.read()
            if not self.may_see(screen):
                raise DeviceError(f"There is no screenshot: {screen.unreadable}.")
            self._lease.check_takeover()
            with self.timing("screenshot"):
                png = self._device.screenshot()
            # What to paint out, and whether the app may be seen at all, was decided for that window.
            window = self._device.focus().window
            if "/" not in window or not screen.app or f"{screen.app}/" in window:
                self.check_messages()
                private = self._private_boxes(self._filtered(self.raw or screen), window)
                return pixels.marked(png, screen.size, blank=private) if private else png
            self.forget()
        raise DeviceError("The app in front kept changing during the screenshot.", "Try again.")

    def save_picture(self, notes: list[str], outline: Box | None = None) -> Path:
        from phonewright.screen.images import pixels

        png = self.picture()
        if pixels.is_blacked_out(png):
            awake = self.last is None or self.last.awake
            notes.append(
                "The screenshot is black: "
                + ("this app blocks capture, so go by the tree." if awake else "the screen is off.")
            )
        if outline and self.last:
            png = pixels.marked(png, self.last.size, outline=outline)
        return self._home.screens.keep_picture(png)

    def _with_drawn_text(self, raw: Screen) -> Screen:
        """Not where the dump failed: such a page has a tree, and every tap on it asks."""
        is_treeless = raw.is_blank and not raw.unreadable and raw.awake and not raw.locked
        if not (is_treeless and self._home.settings.ocr and ocr.is_installed() and self._access(raw.app) == "allowed"):
            return raw
        with suppress(DeviceError, Unsupported):
            with self.timing("screenshot"):
                png = self._device.screenshot()
            # Another app, perhaps a blocked one, may have come to the front since the tree was read.
            if f"{raw.app}/" in self._device.focus().window:
                with self.timing("text recognition"):
                    return ocr.with_text(raw, ocr.read_lines(png, raw.size))
        return raw

    def _filtered(self, raw: Screen) -> Screen:
        for app in dict.fromkeys([raw.app, *(node.package for node in raw.nodes if node.package and node.parent < 0)]):
            if why := _WITHHELD.get(self._access(app)):
                self.raw = raw
                self.last = dataclasses.replace(raw, nodes=(), app=app, activity="", unreadable=why)
                return self.last
        # A code must be hidden even if nobody has asked for it yet, and even if the inbox cannot be read.
        suspects = suspect_numbers(raw)
        if suspects - self._looked_up:
            self.check_messages()
        self._looked_up = suspects
        rows = self._withheld_rows(raw)
        self.withheld = [raw.nodes[row].box for row in rows]
        self.raw = raw
        self.last = masked(self._home, self._device.serial, system_screens.without_rows(raw, rows))
        if not (raw.unreadable or raw.has_empty_web_view):
            self._remember_private(raw, self.last)
        return self.last

    def _withheld_rows(self, raw: Screen) -> list[int]:
        if not system_screens.may_show_notifications(raw):
            return []
        if raw != self._shade:
            with suppress(DeviceError):
                self.check_messages()
            self._shade = raw
        return system_screens.withheld_rows(raw, self._posted, self._allows, self._allows_named, doubts=self._limits())

    def _allows(self, app: str) -> bool:
        return self._access(app) == "allowed"

    def _allows_named(self, label: str) -> bool | None:
        """None where no app is known by that label."""
        with suppress(DeviceError, Unsupported):
            if named := [app for app in self._device.apps(named=True) if fold(label) in map(fold, app.names)]:
                return all(self._allows(app.package) for app in named)
        return None

    def _remember_private(self, raw: Screen, shown: Screen) -> None:
        """So that the same places are painted out if this app's tree can no longer be read."""
        private = [
            node.box
            for node, seen in zip(raw.nodes, shown.nodes, strict=True)
            if node != seen or (Flag.PASSWORD in node.flags and node.text)
        ]
        self._set_private(raw.app, private)

    def _set_private(self, app: str, boxes: list[Box]) -> None:
        known = PrivateBoxes(app, boxes) if boxes else None
        if known != self._home.store.private_boxes.get(self._device.serial):
            self._home.store.private_boxes.set(self._device.serial, known)

    def _known_private(self, app: str) -> list[Box]:
        known = self._home.store.private_boxes.get(self._device.serial)
        return known.boxes if known and known.app == app else []

    def _private_boxes(self, screen: Screen, window: str) -> list[Box]:
        boxes = [*self._known_private(screen.app), *system_screens.thumbnails(screen)]
        withheld = [each for each in self._posted if not self._allows(each.app)]
        width, height = screen.size
        may_miss_codes = Capability.MESSAGES not in self._device.capabilities
        if screen.keyboard and (boxes or may_miss_codes or self._home.inbox.arrived_within(_SUGGESTION_SECONDS)):
            boxes.append(screen.keyboard)
        if self._home.inbox.arrived_within(_BANNER_SECONDS) or any(each.age < _BANNER_SECONDS for each in withheld):
            boxes.append(Box(0, 0, width, int(height * _BANNER_SHARE)))
        # With no tree, the screen is named after the app behind the shade.
        is_shade = "NotificationShade" in window or "StatusBar" in window
        has_codes = (screen.locked or is_shade or shows_messages(screen.app)) and self._home.inbox.arrived_within(
            KEPT_SECONDS
        )
        has_other_apps = ((screen.locked or is_shade) and withheld) or (
            (is_shade or system_screens.is_launcher(screen.app)) and self._limits()
        )
        if screen.gap and (has_codes or has_other_apps):
            boxes.append(screen.box)
        return boxes
