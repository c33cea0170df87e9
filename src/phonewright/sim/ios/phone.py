"""The simulated iPhone."""

from typing import ClassVar

from phonewright.sim.apps import STOCK_APPS
from phonewright.sim.core import touch
from phonewright.sim.core.skin import PlatformSkin
from phonewright.sim.core.state import Build
from phonewright.sim.core.ui import BUTTON, FRAME, Rect, View

_BAR_HEIGHT = 132


class IPhone(PlatformSkin):
    """Adds WebDriverAgent's session, points, system alerts and the keyboard's Done bar to the phone."""

    app_types = STOCK_APPS
    names: ClassVar = {
        "com.android.launcher3": "com.apple.springboard",
        "com.android.settings": "com.apple.Preferences",
        "com.android.messaging": "com.apple.MobileSMS",
        "com.android.browser": "com.apple.mobilesafari",
    }

    def reset(self, build: Build) -> None:
        super().reset(build)
        self.apps["com.apple.mobilesafari"].label = "Safari"
        self.session: str | None = None
        self.wda_settings: dict[str, object] = {}

    @property
    def scale(self) -> float:
        return self.build.ios_scale

    @property
    def has_system_alert(self) -> bool:
        return bool(self.dialog and self.app.dialog_owner)

    @property
    def active_bundle(self) -> str:
        is_alert_active = self.has_system_alert and not self.faults.armed("alert_not_in_tree")
        return self.home if is_alert_active else self.window_package

    @property
    def done_bar(self) -> View | None:
        """The bar whose Done button hides the keyboard, which has no such key of its own."""
        if not self.keyboard or self.faults.armed("no_done_button"):
            return None
        left, bottom, right, _ = self.keyboard
        rect: Rect = (left, bottom - _BAR_HEIGHT, right, bottom)
        done = View(BUTTON, (right - 210, rect[1], right - 30, bottom), "Done", ink="#0a66ff", bold=True, centred=True)
        return View(FRAME, rect, fill="#eceef3", children=[done])

    def tap(self, x: float, y: float) -> None:
        if not (under := self.done_bar.under(x, y) if self.done_bar else []):
            touch.tap(self, x, y)
        elif touch.log(self, "tap", under[0], x=x, y=y) and len(under) > 1:
            self.drop_focus()

    def dismiss_keyguard(self) -> None:
        """Never asks for the passcode, since WebDriverAgent cannot enter one."""
        self.locked = self.locked and (bool(self.build.lock_pin) or not self.awake)
