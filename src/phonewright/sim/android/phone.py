"""The simulated Android phone."""

import posixpath

from bashkit import FileSystem

from phonewright.sim.android import apk
from phonewright.sim.apps import STOCK_APPS
from phonewright.sim.core.app import App
from phonewright.sim.core.phone import Phone
from phonewright.sim.core.state import Build

MODEL = "Phonewright Sim"


class AndroidPhone(Phone):
    """A phone whose apps have APKs on its disks, and processes."""

    app_types = STOCK_APPS

    def reset(self, build: Build) -> None:
        super().reset(build)
        for app in self.apps.values():
            self.install(app)

    def install(self, app: App) -> None:
        self.apps[app.package] = app
        for path, content in apk.installed(app).files.items():
            self.write_file(path, content)

    def stop(self, package: str) -> None:
        self.system.running.discard(package)
        super().stop(package)

    def locate(self, path: str) -> tuple[FileSystem, str]:
        """The disk that holds a path, and the path on that disk."""
        top, _, rest = posixpath.normpath(path).lstrip("/").partition("/")
        return (self.disks[f"/{top}"], f"/{rest}") if f"/{top}" in self.disks else (FileSystem(), path)

    def write_file(self, path: str, content: bytes) -> None:
        disk, path = self.locate(path)
        disk.mkdir(posixpath.dirname(path), recursive=True)
        disk.write_file(path, content)
