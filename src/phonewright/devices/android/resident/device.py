"""An Android phone that uses the resident server while one runs, and the stock commands otherwise."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from phonewright.config import Settings
from phonewright.devices.android import keyboard, observe
from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.device import AndroidDevice
from phonewright.devices.android.resident import rpc, server
from phonewright.devices.android.resident.keeper import Keeper
from phonewright.devices.android.resident.reading import Reader
from phonewright.devices.android.resident.rpc import Absent
from phonewright.devices.inputs import Input, Press, Stroke, Text, Touch
from phonewright.devices.protocol import CommandOutput, Send
from phonewright.errors import DeviceUnavailable, NotDelivered, PhonewrightError
from phonewright.screen import Screen

#: A screen has rested for less time than a stock dump waits for, so its read goes stale sooner.
_REUSE_SECONDS = 0.25


class ResidentDevice(AndroidDevice):
    def __init__(self, shell: Shell, settings: Settings) -> None:
        super().__init__(shell, settings.home / "cache")
        self.keeper = Keeper(shell, settings.home)
        self._reader = Reader(shell, settings.quiet_seconds)

    @property
    def reuse_seconds(self) -> float:
        return _REUSE_SECONDS if self.keeper.may_be_running else math.inf

    def permit(self, is_permitted: Callable[[], bool]) -> None:
        self.keeper.is_permitted = is_permitted

    def take_notes(self) -> list[str]:
        return self.keeper.take_news()

    def release(self) -> None:
        self.keeper.release()

    def uninstall(self) -> None:
        self.keeper.evict()
        server.uninstall(self.shell)

    def observe(self) -> Screen:
        with suppress(PhonewrightError), self.keeper.using(may_start=True):
            return self._reader.observe(self._note_window)
        screen = super().observe()
        return super().observe() if screen.unreadable == observe.TAKEN and self.keeper.clear_stray() else screen

    def screenshot(self) -> bytes:
        if self._is_resident():
            with suppress(PhonewrightError), self.keeper.using():
                if png := self._reader.screenshot():
                    return png
        return super().screenshot()

    @contextmanager
    def prepare(self, what: Input) -> Iterator[Send]:
        if isinstance(what, Text) and self._pastes(what):
            with super().prepare(Text("", what.erase)) as make_room:
                yield partial(self._noted, partial(self._paste, what.text, make_room))
            return
        with super().prepare(what) as stock:
            send = stock
            if isinstance(what, Touch | Stroke | Press) and self._is_resident():
                send = partial(self._gesture, what, stock)
            yield partial(self._noted, send)

    def _is_resident(self) -> bool:
        """Not for the owner's own view and hands: the server would log where they tap, on a keypad too."""
        return self.keeper.may_be_running and self.keeper.is_permitted()

    def _pastes(self, what: Text) -> bool:
        """Only text that nothing else can type, and that may be logged."""
        if not what.is_public or (what.text.isascii() and what.text.isprintable()):
            return False
        return self._is_resident() and not keyboard.is_installed(self.shell)

    def _paste(self, text: str, make_room: Send) -> None:
        with self.keeper.using():
            rpc.paste(self.shell, text, make_room)

    def _gesture(self, what: Touch | Stroke | Press, stock: Send) -> None:
        seen = self._seen
        try:
            with self.keeper.using():
                self._check_window()
                rpc.gesture(self.shell, what)
        except Absent:
            # None of it left this computer, so this is its first sending.
            self._seen = seen
            stock()

    def _check_window(self) -> None:
        try:
            if self._seen:
                self._send_to_window(None, "true", 0)
        except NotDelivered:
            raise
        except PhonewrightError as error:
            raise DeviceUnavailable(f"{error.message} The input was not sent.", error.remedy) from None

    def _noted(self, send: Send) -> CommandOutput | None:
        try:
            return send()
        finally:
            self._reader.note_input()
