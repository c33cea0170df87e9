"""An Android phone that uses the helpers where the owner has turned them on, and the stock commands otherwise."""

import math
import time
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager

from phonewright.config import Settings
from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.device import AndroidDevice
from phonewright.devices.android.keyboard import Keyboard
from phonewright.devices.android.resident import helpers, typing
from phonewright.devices.android.resident.helpers import Unusable
from phonewright.devices.android.resident.reading import Reader, Reading, is_nearly_empty
from phonewright.devices.android.resident.snapshot import TooLarge
from phonewright.devices.android.resident.switch import OLD_PATH_GONE, OLD_PATH_REMEDY, Switch
from phonewright.devices.inputs import Input
from phonewright.devices.protocol import Send
from phonewright.errors import StoreError
from phonewright.screen import Screen

#: After the helper has failed, the stock dump is used for this long.
RETRY_SECONDS = 60
#: A screen has rested for less time than a stock dump waits for, so its read goes stale sooner.
_REUSE_SECONDS = 0.3
_DRAWN_VIEWS = ("SurfaceView", "TextureView")


class ResidentDevice(AndroidDevice):
    def __init__(self, shell: Shell, settings: Settings) -> None:
        super().__init__(shell, settings.home / "cache")
        self.switch = Switch(shell, settings.home)
        self.reuse_seconds = math.inf
        #: Why the snapshot helper was last of no use, until it has worked again.
        self.failure: Unusable | None = None
        self._reader = Reader(shell, settings.quiet_seconds)
        self._retry_at = 0.0
        self._has_looked_for_old_path = False
        #: For each nearly empty screen that was read both ways, whether the stock dump had more.
        self._stock_has_more: dict[Hashable, bool] = {}
        self._notes: list[str] = []

    def take_notes(self) -> list[str]:
        notes, self._notes = self._notes, []
        try:
            return [note for note in notes if self.switch.is_news(note)]
        except StoreError:
            return notes

    def observe(self) -> Screen:
        if self._may_use_helper():
            try:
                self.failure = None
                return self._through_helper()
            except Unusable as error:
                self.failure = error
                self._retry_at = 0 if isinstance(error, TooLarge) else time.monotonic() + RETRY_SECONDS
                self._note(f"{error.message} The slower stock dump is used instead. {error.remedy}".strip())
        elif not self._has_looked_for_old_path:
            self._has_looked_for_old_path = True
            if self.switch.had_old_path():
                self._note(f"{OLD_PATH_GONE}, so the slower stock dump is used. {OLD_PATH_REMEDY}")
        return self._through_stock()

    def observe_if_restless(self) -> Screen | None:
        return None if self._may_use_helper() else super().observe_if_restless()

    @contextmanager
    def prepare(self, what: Input) -> Iterator[Send]:
        with super().prepare(what) as send:
            try:
                yield send
            finally:
                self._reader.note_input()

    def _keyboard(self) -> AbstractContextManager[Keyboard]:
        if helpers.KEYBOARD in self.switch.installed():
            try:
                helpers.check(self.shell, helpers.KEYBOARD)
                return typing.watched(self.shell)
            except Unusable as error:
                self._note(f"{error.message} {error.remedy}")
        return super()._keyboard()

    def _may_use_helper(self) -> bool:
        return time.monotonic() >= self._retry_at and helpers.SNAPSHOT in self.switch.installed()

    def _through_stock(self) -> Screen:
        self.reuse_seconds = math.inf
        return super().observe()

    def _through_helper(self) -> Screen:
        reading = self._reader.read()
        if not _may_lack_content(reading.screen):
            return self._accept(reading)
        which = (reading.screen.app, reading.screen.activity, *((node.kind, node.box) for node in reading.screen.nodes))
        if which in self._stock_has_more:
            return self._through_stock() if self._stock_has_more[which] else self._accept(reading)
        stock = self._through_stock()
        # That took seconds, in which a page may simply have loaded.
        again = self._reader.read()
        if not is_nearly_empty(again.screen):
            return self._accept(again)
        has_more = _worded(stock) > _worded(again.screen) and stock.app == again.screen.app
        # Between two screens there is no window either way, which says nothing of the next time.
        if has_more or reading.screen.nodes:
            self._stock_has_more[which] = has_more
        if not has_more:
            return self._accept(again)
        self._note("The snapshot helper finds almost nothing on some screens. The slower stock dump is used for those.")
        return stock

    def _accept(self, reading: Reading) -> Screen:
        self.reuse_seconds = _REUSE_SECONDS
        self._note_window(reading.state)
        return reading.screen

    def _note(self, note: str) -> None:
        if note not in self._notes:
            self._notes.append(note)


def _may_lack_content(screen: Screen) -> bool:
    """Not where a game or a video fills the screen: the stock dump would take seconds to find nothing either."""
    is_drawn = any(node.kind.endswith(_DRAWN_VIEWS) and node.box.area * 2 > screen.box.area for node in screen.nodes)
    return screen.awake and is_nearly_empty(screen) and not is_drawn


def _worded(screen: Screen) -> int:
    return sum(node.has_words for node in screen.nodes)
