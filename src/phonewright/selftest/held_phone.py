"""The phone as the self-test may use it: only while it holds the lease, and with input only for Settings."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from phonewright.devices.inputs import Input, Key, Launch, Press, Wake
from phonewright.devices.protocol import App, CommandOutput, Device, Focus, MediaSession, Message, Resident, Send
from phonewright.errors import DeviceBusy, PhonewrightError, ScreenChanged
from phonewright.gate.lease import Lease
from phonewright.screen import Screen
from phonewright.selftest.settings_app import is_settings


class HeldPhone(Device):
    """Passes each call on to a device and times it. Once it has `stopped`, it neither reads nor sends."""

    def __init__(self, device: Device, lease: Lease, seconds_to_read: float) -> None:
        self.serial = device.serial
        self.capabilities = device.capabilities
        self.keys = device.keys
        self._device = device
        self._lease = lease
        self._seconds_to_read = seconds_to_read
        self.stopped: PhonewrightError | None = None
        self.last: Screen | None = None
        #: For each kind of call, how long each took.
        self.seconds: dict[str, list[float]] = defaultdict(list)

    def confirm(self) -> None:
        """Raises unless the self-test may go on."""
        if self.stopped is None:
            try:
                self._lease.confirm()
                if self._lease.is_paused:
                    raise DeviceBusy(f"The owner has paused {self.serial}.", "Resume it, and run the self-test again.")
            except DeviceBusy as error:
                self.stopped = error
        if self.stopped:
            raise self.stopped

    def observe(self) -> Screen:
        with self._lease.reading(self._seconds_to_read):
            self.confirm()
            started = time.monotonic()
            self.last = self._device.observe()
        # Only a read that went through the helper goes stale sooner than the settings say.
        self.seconds["resident read" if self.reuse_seconds < math.inf else "read"].append(time.monotonic() - started)
        return self.last

    @property
    def reuse_seconds(self) -> float:
        return self._device.reuse_seconds if isinstance(self._device, Resident) else math.inf

    def take_notes(self) -> list[str]:
        """They are said only once, so they are left for the owner's next command."""
        return []

    def focus(self) -> Focus:
        with self._call("focus"):
            return self._device.focus()

    def screenshot(self) -> bytes:
        with self._call("screenshot"):
            return self._device.screenshot()

    def apps(self, *, named: bool = False) -> list[App]:
        with self._call("apps with names" if named else "apps"):
            return self._device.apps(named=named)

    def media(self) -> list[MediaSession]:
        with self._call("media"):
            return self._device.media()

    def messages(self) -> list[Message]:
        with self._call("messages"):
            return self._device.messages()

    def is_virtual(self) -> bool:
        return self._device.is_virtual()

    def system_surfaces(self) -> frozenset[str]:
        return self._device.system_surfaces()

    @contextmanager
    def prepare(self, what: Input) -> Iterator[Send]:
        self.confirm()
        with self._device.prepare(what) as send:

            def checked() -> CommandOutput | None:
                if not (isinstance(what, Launch | Wake) or what in (Press(Key.HOME), Press(Key.WAKE))):
                    self._check_in_settings()
                with self._call(type(what).__name__.lower()):
                    return send()

            yield checked

    def _check_in_settings(self) -> None:
        """The checks type and erase with no gate in the way, and a call or a finger can bring up another app."""
        if not is_settings(self.focus().window.partition("/")[0]):
            self.stopped = ScreenChanged(
                "Something other than Settings came to the front, so the input was not sent.",
                "Run the self-test again, and leave the phone alone meanwhile.",
            )
            raise self.stopped

    @contextmanager
    def _call(self, kind: str) -> Iterator[None]:
        self.confirm()
        started = time.monotonic()
        yield
        self.seconds[kind].append(time.monotonic() - started)
