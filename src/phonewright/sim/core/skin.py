"""The base of the iPhone and the HarmonyOS phone."""

from typing import ClassVar

from phonewright.sim.core import touch
from phonewright.sim.core.phone import HOME_PACKAGE, Phone
from phonewright.sim.core.screenshot import png
from phonewright.sim.core.state import Build
from phonewright.sim.core.ui import View


class PlatformSkin(Phone):
    """A phone of another platform: the same apps, with the built-in ones under that platform's names."""

    #: What this system calls each of Android's own apps.
    names: ClassVar[dict[str, str]]

    def reset(self, build: Build) -> None:
        if build.playback:
            raise ValueError("only the Android phone plays captures back")
        super().reset(build)
        for app in self.apps.values():
            app.package = self.names.get(app.package, app.package)
        self.apps = {app.package: app for app in self.apps.values()}

    def launch(self, package: str) -> None:
        super().launch(self.names.get(package, package))

    @property
    def home(self) -> str:
        """The launcher's package, which also draws the lock screen."""
        return self.names[HOME_PACKAGE]

    @property
    def window_package(self) -> str:
        return self.home if self.under_system_ui else self.app.package

    @property
    def component(self) -> str:
        return f"{self.app.package}/{self.app.activity}"

    def screenshot(self, *above: View) -> bytes:
        return png(self, *above, dark=not self.awake or self.faults.fires("secure_window"))

    def open_link(self, url: str) -> bool:
        """Opens a link in the first app that takes it, and says whether one did."""
        if app := next((app for app in self.apps.values() if app.takes_link(url)), None):
            self.start(app.package, url)
            app.open_link(url)
        return app is not None

    def start(self, package: str, url: str = "") -> None:
        if touch.log(self, "launch", package=package, url=url):
            self.launch(package)
