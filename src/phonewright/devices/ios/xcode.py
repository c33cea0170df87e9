"""`simctl` for simulators and `devicectl` for phones. Neither can read the screen or touch it."""

import json
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from phonewright.config import Settings
from phonewright.devices.ios import parse_xcode
from phonewright.devices.ios.parse_xcode import Handset
from phonewright.devices.protocol import App
from phonewright.errors import DeviceError, DeviceTimeout, DeviceUnavailable, Unsupported

Parsed = TypeVar("Parsed")

INSTALL_REMEDY = "That needs a Mac with Xcode 15 or later; PHONEWRIGHT_XCRUN can name its xcrun."
_SLOW_SECONDS = 300
_SAFARI = "com.apple.mobilesafari"


@dataclass(frozen=True)
class Xcode:
    """Lists, boots and installs on iPhones and simulators by running `xcrun`."""

    #: `xcrun`, or what stands in for it.
    command: tuple[str, ...]
    timeout: float

    @classmethod
    def find(cls, settings: Settings) -> "Xcode | None":
        program = shutil.which(settings.xcrun or "xcrun")
        return cls((program,), settings.command_timeout) if program else None

    def handsets(self) -> list[Handset]:
        listed = self._run("simctl", "list", "devices", "-j")
        found = _parsed(lambda: parse_xcode.parse_simulators(json.loads(listed)))
        # An Xcode before 15 has simulators and no devicectl.
        with suppress(DeviceError):
            found += _parsed(lambda: parse_xcode.parse_phones(self._devicectl("list", "devices")))
        return found

    def apps(self, phone: Handset) -> list[App]:
        if phone.is_simulator:
            return parse_xcode.parse_simulator_apps(self._run("simctl", "listapps", phone.udid))
        result = self._devicectl("device", "info", "apps", "--device", phone.udid, "--include-all-apps")
        return _parsed(lambda: parse_xcode.parse_phone_apps(result))

    def screenshot(self, phone: Handset) -> bytes:
        with _private_file("screen.png") as file:
            self._run("simctl", "io", phone.udid, "screenshot", str(file))
            return _parsed(file.read_bytes)

    def launch(self, phone: Handset, bundle: str, *, fresh: bool) -> None:
        if phone.is_simulator:
            options = ["--terminate-running-process"] if fresh else []
            self._run("simctl", "launch", *options, phone.udid, bundle)
        else:
            options = ["--terminate-existing"] if fresh else []
            self._devicectl("device", "process", "launch", "--device", phone.udid, *options, bundle)

    def open_link(self, phone: Handset, url: str) -> None:
        if phone.is_simulator:
            self._run("simctl", "openurl", phone.udid, url)
        elif url.startswith(("http:", "https:")):
            self._devicectl("device", "process", "launch", "--device", phone.udid, "--payload-url", url, _SAFARI)
        else:
            raise Unsupported("Without WebDriverAgent, an iPhone opens only http and https links.")

    def install(self, phone: Handset, app: Path) -> None:
        if phone.is_simulator:
            self._run("simctl", "install", phone.udid, str(app.absolute()), timeout=_SLOW_SECONDS)
        else:
            words = ("device", "install", "app", "--device", phone.udid, str(app.absolute()))
            self._devicectl(*words, timeout=_SLOW_SECONDS)

    def boot(self, simulator: Handset) -> None:
        """Boots it unless it is up, and returns once it is."""
        self._run("simctl", "bootstatus", simulator.udid, "-b", timeout=_SLOW_SECONDS)

    def shut_down(self, simulator: Handset) -> None:
        if simulator.is_up:
            self._run("simctl", "shutdown", simulator.udid, timeout=_SLOW_SECONDS)

    def _devicectl(self, *words: str, timeout: float | None = None) -> Any:
        """Run `devicectl`, and return the JSON that it writes to a file. Only that is meant for programs."""
        with _private_file("result.json") as file:
            # Whatever follows a bundle's name would be passed to that app.
            at = words.index("--device") if "--device" in words else len(words)
            self._run("devicectl", *words[:at], "--quiet", "--json-output", str(file), *words[at:], timeout=timeout)
            return _parsed(lambda: json.loads(file.read_bytes())["result"])

    def _run(self, *words: str, timeout: float | None = None) -> str:
        timeout = timeout or self.timeout
        try:
            ran = subprocess.run(
                [*self.command, *words], stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout, check=False
            )
        except subprocess.TimeoutExpired:
            raise DeviceTimeout(f"{words[0]} timed out: no answer within {timeout:g} s.", "Try again.") from None
        except OSError as error:
            raise DeviceUnavailable(f"xcrun did not start: {error.strerror}.", INSTALL_REMEDY) from None
        if ran.returncode:
            said = re.sub(r"\s+", " ", ran.stderr.decode(errors="replace")).strip()[:300].rstrip(".")
            remedy = INSTALL_REMEDY if said.startswith(("xcrun: error", "xcode-select")) else ""
            raise DeviceError(f"{words[0]} failed: {said or f'status {ran.returncode}'}.", remedy)
        return ran.stdout.decode(errors="replace")


@contextmanager
def _private_file(name: str) -> Iterator[Path]:
    with TemporaryDirectory(prefix="phonewright-") as folder:
        yield Path(folder, name)


def _parsed(parse: Callable[[], Parsed]) -> Parsed:
    try:
        return parse()
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise DeviceError("Xcode's answer could not be read.", INSTALL_REMEDY) from None
