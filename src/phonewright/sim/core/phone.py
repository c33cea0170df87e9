"""One simulated phone, whatever its platform."""

import asyncio
import secrets
import time
from collections import Counter, deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from bashkit import FileSystem

from phonewright.sim.core.app import App
from phonewright.sim.core.faults import LATENCIES, Faults, Latency
from phonewright.sim.core.playback import Playback
from phonewright.sim.core.state import Build, Emulator, Hardware, Notification, Package, Sms, SystemState
from phonewright.sim.core.ui import Editor, Handler, Rect, View, system_ui

STOCK_KEYBOARD = "com.android.inputmethod.latin/.LatinIME"
PINYIN_KEYBOARD = "com.google.android.inputmethod.pinyin/.PinyinIME"
ADB_KEYBOARD = "com.android.adbkeyboard/.AdbIME"
HELPER_KEYBOARD = "com.callstack.agentdevice.imehelper/.TestInputMethodService"
HOME_PACKAGE = "com.android.launcher3"
SMS_PACKAGE = "com.android.messaging"
PANEL = (1080, 2400)
_LOG_LENGTH = 20000
_NEVER = 2**31 - 1


class Phone:
    """Holds a phone's apps, screen, settings, disks and logs. Each platform subclasses it and names its apps."""

    app_types: ClassVar[Sequence[type[App]]]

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
        self.system = SystemState()
        self.disks = {"/data": FileSystem(), "/sdcard": FileSystem(), "/system": FileSystem()}
        self.disks["/data"].mkdir("/local/tmp", recursive=True)
        self.settings = {
            "android_id": secrets.token_hex(8),
            "wifi_on": "1",
            "mobile_data": "1",
            "accelerometer_rotation": "0",
            "user_rotation": "0",
            # As an emulator's is.
            "screen_off_timeout": str(_NEVER),
            "default_input_method": STOCK_KEYBOARD,
            "enabled_input_methods": STOCK_KEYBOARD,
        }
        self.panel = playback.size if playback else PANEL
        self.override_size: tuple[int, int] | None = None
        self.awake = True
        self.last_activity = time.monotonic()
        self.locked = self.shade_open = self.music_paused = self.dumping = False
        self.pin_prompt = system_ui.PinPrompt(self._unlock)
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
        apps = [app_type(self) for app_type in self.app_types]
        self.apps: dict[str, App] = {app.package: app for app in [*apps, playback] if app}
        self.app: App = playback or apps[0]
        self.packages()  # assigns the uids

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
        chosen = "1" if self.faults.armed("landscape_app") else self.settings["user_rotation"]
        return int(chosen) if chosen in ("1", "2", "3") else 0

    @property
    def size(self) -> tuple[int, int]:
        upright = self.override_size or self.panel
        return upright[::-1] if self.rotation % 2 else upright

    @property
    def uses_adb_keyboard(self) -> bool:
        return self.settings["default_input_method"] == ADB_KEYBOARD

    @property
    def uses_helper_keyboard(self) -> bool:
        return self.settings["default_input_method"] == HELPER_KEYBOARD

    @property
    def adb_keyboard_listens(self) -> bool:
        return self.uses_adb_keyboard and not (self.build.android >= 16 and self.faults.armed("old_adb_keyboard"))

    @property
    def screen_off_ms(self) -> int:
        chosen = self.settings["screen_off_timeout"]
        return int(chosen) if chosen.isdecimal() else _NEVER

    @property
    def keyboard(self) -> Rect | None:
        if self.uses_helper_keyboard:
            return None
        width, height = self.size
        tall = 160 if self.uses_adb_keyboard else int(height * 0.38)
        return (0, height - tall, width, height) if self.keyboard_shown else None

    @property
    def under_system_ui(self) -> bool:
        return self.locked or self.shade_open

    @property
    def never_idle(self) -> bool:
        return self.app.never_idle and not self.under_system_ui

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
    def dialog(self) -> View | None:
        """The app's dialog, unless the lock screen or the shade hides it."""
        return None if self.under_system_ui else self.app.dialog

    @property
    def window_package(self) -> str:
        return system_ui.PACKAGE if self.under_system_ui else self.component.partition("/")[0]

    def window(self) -> View:
        """The active window: the only one that is dumped or touched."""
        if self.locked:
            return self.pin_prompt.window(self.size) if self.pin_prompt.showing else system_ui.lock_screen(self.size)
        if self.shade_open:
            return system_ui.shade(self.size, self.notifications, self.launch)
        return self.app.dialog or self.app.window()

    def packages(self) -> dict[str, Package]:
        """Every installed package, including those without screens."""
        return self.system.packages({app.package: app.is_system for app in self.apps.values()}, self.build)

    def free_bytes(self) -> int:
        return self.system.free_bytes(self.packages().values())

    def soon(self, change: Handler) -> None:
        """Makes a change after the screen's delay, since apps react a moment after the input."""
        delay = self.faults.number("slow_screen", 3) if self.faults.fires("slow_screen") else self.latency.screen_change
        self._due.append((time.monotonic() + delay, change))
        self.catch_up()

    async def wait(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        self.catch_up()

    def catch_up(self) -> None:
        """Makes the delayed changes that are now due."""
        self.last_used = time.monotonic()
        while self._due and self._due[0][0] <= time.monotonic():
            self._due.pop(0)[1]()
        if self.awake and (self.last_used - self.last_activity) * 1000 >= self.screen_off_ms:
            self.sleep()

    def launch(self, package: str) -> None:
        self.app = self.apps[package]
        self.shade_open = False
        self.system.record_launch(package, self.app.label)
        self.drop_focus()

    def stop(self, package: str) -> None:
        if app := self.apps.get(package):
            app.restart()
            if app is self.app:
                self.go_home()

    def go_home(self) -> None:
        self.launch(HOME_PACKAGE)

    def drop_focus(self) -> None:
        self.focus = None
        self.keyboard_shown = False

    def sleep(self) -> None:
        self.awake = False
        self.locked = True
        self.shade_open = False
        self.hide_pin_prompt()

    def dismiss_keyguard(self) -> None:
        """With a PIN set, this only asks for it."""
        if self.awake and not self.build.lock_pin:
            self.locked = False
        elif self.awake and self.locked and not self.pin_prompt.showing:
            self.pin_prompt.show()
            self.focus = self.pin_prompt.entry

    def hide_pin_prompt(self) -> None:
        self.pin_prompt.hide()
        self.drop_focus()

    def _unlock(self, pin: str) -> bool:
        if pin == self.build.lock_pin:
            self.locked = False
            self.hide_pin_prompt()
        return not self.locked

    def add_sms(self, address: str, body: str, *, outgoing: bool = False) -> None:
        self.messages.append(Sms(address, body, time.time(), outgoing))
        if not outgoing:
            self.notifications.append(Notification(SMS_PACKAGE, address, body, time.time()))
