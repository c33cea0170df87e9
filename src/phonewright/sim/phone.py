"""The state of one simulated phone."""

from __future__ import annotations

import asyncio
import secrets
import time
from collections import Counter, deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from bashkit import FileSystem
from pydantic import Field

from phonewright.sim import apk, system_ui
from phonewright.sim.apps.bank import Bank
from phonewright.sim.apps.base import App
from phonewright.sim.apps.browser import Browser
from phonewright.sim.apps.clock import Clock
from phonewright.sim.apps.game import Game
from phonewright.sim.apps.launcher import Launcher
from phonewright.sim.apps.messages import Messages
from phonewright.sim.apps.playback import Playback
from phonewright.sim.apps.settings import Settings
from phonewright.sim.apps.shop import Shop
from phonewright.sim.apps.wallet import Wallet
from phonewright.sim.faults import LATENCIES, Faults, Latency
from phonewright.sim.hardware import Hardware
from phonewright.sim.keypad import Keypad
from phonewright.sim.ledger import SYSTEM_SERVER_PID, SYSTEM_UID, Ledger, installed, pid_of
from phonewright.sim.resident.state import Resident
from phonewright.sim.snapshots import Snapshot
from phonewright.sim.view import Editor, Handler, Rect, View

STOCK_KEYBOARD = "com.android.inputmethod.latin/.LatinIME"
ADB_KEYBOARD = "com.android.adbkeyboard/.AdbIME"
PANEL = (1080, 2400)
_LOG_LENGTH = 20000


@dataclass
class Build:
    """What kind of phone this is. Any of it can be changed while the phone runs."""

    android: int = 14
    latency: str = "none"
    shop_version: int = 1
    rating_prompt: bool = False
    #: The bank's code goes in six boxes, which may or may not pass the focus on.
    split_code: Literal["", "advancing", "separate"] = ""
    clock_version: int = 1
    #: The present time on the first day, at which a new alarm's wheels start.
    clock_time: Annotated[str, Field(pattern=r"^([01]?[0-9]|2[0-3]):[0-5][0-9]$")] = "16:25"
    #: Only the picture shows whether an alarm is on.
    mute_switches: bool = False
    #: The wallet's keys change places never, at each showing, or after every key.
    keypad: Literal["plain", "shuffled", "reshuffled"] = "plain"
    #: Whether the wallet's hidden field brings the keyboard up.
    amount_keyboard: bool = True
    adb_keyboard: bool = True
    lock_pin: str = ""
    security_patch: str = "2026-10-05"
    emulator: bool = True
    #: Third-party packages without screens, of which the first two share a uid.
    extra_apps: int = 0
    vpn: bool = False
    playback: str = ""
    #: Pixels to a point on `ios:sim`, and the API level of `hdc:sim`.
    ios_scale: float = 3
    harmony_api: int = 20


@dataclass(frozen=True)
class Sms:
    address: str
    body: str
    time: float
    outgoing: bool = False


@dataclass(frozen=True)
class Notification:
    package: str
    title: str
    text: str
    time: float
    tag: str = "null"


@dataclass
class Emulator:
    """The program around the phone."""

    avd: str
    token: str = field(default_factory=lambda: secrets.token_urlsafe(12))
    console_port: int = 0
    #: By the monotonic clock: when adb can reach the phone, and when Android is up.
    online_at: float = 0
    booted_at: float = 0
    snapshots: dict[str, Snapshot] = field(default_factory=dict)
    killed: asyncio.Event = field(default_factory=asyncio.Event)


class Phone:
    def __init__(self, serial: str, build: Build) -> None:
        self.serial = serial
        self.device_port = 0
        self.emulator = Emulator(avd=serial)
        self.last_used = time.monotonic()
        self.reset(build)

    def reset(self, build: Build) -> None:
        playback = Playback(self, Path(build.playback)) if build.playback else None
        self.build = build
        self.faults = Faults()
        self.hardware = Hardware()
        self.ledger = Ledger()
        self.resident = Resident()
        self.disks = {"/data": FileSystem(), "/sdcard": FileSystem(), "/system": FileSystem()}
        self.disks["/data"].mkdir("/local/tmp", recursive=True)
        self.settings = {
            "android_id": secrets.token_hex(8),
            "wifi_on": "1",
            "mobile_data": "1",
            "accelerometer_rotation": "0",
            "user_rotation": "0",
            "default_input_method": STOCK_KEYBOARD,
            "enabled_input_methods": STOCK_KEYBOARD,
        }
        self.panel = playback.size if playback else PANEL
        self.override_size: tuple[int, int] | None = None
        self.awake, self.locked, self.shade_open, self.music_paused, self.dumping = True, False, False, False, False
        self.keypad = Keypad(self)
        self.focus: Editor | None = None
        self.keyboard_shown = False
        self.day = 1
        self.messages = [Sms("Parcel Post", "Your parcel 20481166 arrives on Friday.", time.time() - 86400)]
        self.notifications: list[Notification] = []
        self.inputs: deque[dict[str, Any]] = deque(maxlen=_LOG_LENGTH)
        self.commands: deque[list[str]] = deque(maxlen=_LOG_LENGTH)
        self.counts: Counter[str] = Counter()
        self.last_tap = (0.0, 0.0, 0.0)
        self._due: list[tuple[float, Handler]] = []
        # The shop's own links must be offered to it before the browser takes them.
        apps = [kind(self) for kind in (Launcher, Shop, Bank, Messages, Game, Browser, Settings, Clock, Wallet)]
        self.apps: dict[str, App] = {app.package: app for app in [*apps, *([playback] if playback else [])]}
        self.app: App = playback or apps[0]
        for app in self.apps.values():
            apk.install(self.disks, app)
        installed(self)  # gives out the uids

    @property
    def latency(self) -> Latency:
        return LATENCIES[self.build.latency]

    @property
    def adb_state(self) -> str:
        if time.monotonic() < self.emulator.online_at:
            return "offline"
        return next((state for state in ("offline", "unauthorized") if self.faults.armed(state)), "device")

    @property
    def rotation(self) -> int:
        if self.playback:
            return self.playback.rotation
        chosen = self.settings["user_rotation"]
        return int(chosen) if chosen in ("1", "2", "3") else 0

    @property
    def size(self) -> tuple[int, int]:
        upright = self.override_size or self.panel
        return upright[::-1] if self.rotation % 2 else upright

    @property
    def uses_adb_keyboard(self) -> bool:
        return self.settings["default_input_method"] == ADB_KEYBOARD

    @property
    def keyboard(self) -> Rect | None:
        width, height = self.size
        tall = 160 if self.uses_adb_keyboard else int(height * 0.38)
        return (0, height - tall, width, height) if self.keyboard_shown else None

    @property
    def under_system_ui(self) -> bool:
        return self.locked or self.shade_open

    @property
    def playback(self) -> Playback | None:
        return self.app if isinstance(self.app, Playback) and not self.under_system_ui else None

    @property
    def component(self) -> str:
        """The resumed activity, which stays the same behind the lock screen."""
        if self.app.dialog_owner:
            return f"{self.app.dialog_owner}/com.android.permissioncontroller.permission.ui.GrantPermissionsActivity"
        return f"{self.playback.shown_package if self.playback else self.app.package}/{self.app.activity}"

    @property
    def window_package(self) -> str:
        return system_ui.PACKAGE if self.under_system_ui else self.component.partition("/")[0]

    def window(self) -> View:
        """The active window: the only one that is dumped or touched."""
        if self.under_system_ui:
            if self.keypad.showing:
                return self.keypad.window()
            return system_ui.lock_screen(self) if self.locked else system_ui.shade(self)
        return self.app.dialog or self.app.window()

    def soon(self, change: Handler) -> None:
        """Apps react a moment after the input that caused it."""
        slow = self.faults.strikes("slow_screen")
        delay = float(self.faults.value("slow_screen") or 3) if slow else self.latency.screen_change
        self._due.append((time.monotonic() + delay, change))
        self.catch_up()

    def catch_up(self) -> None:
        self.last_used = time.monotonic()
        while self._due and self._due[0][0] <= time.monotonic():
            self._due.pop(0)[1]()

    def launch(self, package: str) -> None:
        self.app, self.shade_open = self.apps[package], False
        self.ledger.running.add(package)
        self.ledger.write_log(SYSTEM_UID, SYSTEM_SERVER_PID, "I", "ActivityTaskManager", f"Displayed {package}/.Main")
        self.ledger.write_log(self.ledger.uid_of(package), pid_of(package), "D", self.app.label, "onResume")
        self.drop_focus()

    def go_home(self) -> None:
        self.launch(Launcher.package)

    def drop_focus(self) -> None:
        self.focus, self.keyboard_shown = None, False

    def sleep(self) -> None:
        self.awake, self.locked, self.shade_open = False, True, False
        self.keypad.hide()

    def dismiss_keyguard(self) -> None:
        """With a PIN set, this only asks for it."""
        if self.locked and self.awake and self.build.lock_pin:
            self.keypad.show()
        elif self.awake:
            self.locked = False

    def add_sms(self, address: str, body: str, *, outgoing: bool = False) -> None:
        self.messages.append(Sms(address, body, time.time(), outgoing))
        if not outgoing:
            self.notifications.append(Notification(Messages.package, address, body, time.time()))
