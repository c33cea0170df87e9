"""What is known of an iPhone's apps without Xcode, since WebDriverAgent cannot list them."""

import hashlib
import json
import re
import secrets
from contextlib import suppress
from pathlib import Path

from phonewright.advice import Advice
from phonewright.devices.protocol import App
from phonewright.errors import AppNotFound
from phonewright.screen.parse.ios_screen import SPRINGBOARD

SURFACES = frozenset({SPRINGBOARD, "com.apple.Spotlight"})
_SAFARI = "com.apple.mobilesafari"
_SETTINGS = "com.apple.Preferences"
_MESSAGES = "com.apple.MobileSMS"
_ON_EVERY_IPHONE = {_SAFARI: "Safari", _SETTINGS: "Settings", _MESSAGES: "Messages", "com.apple.mobilephone": "Phone"}
#: The app for each scheme, since iOS cannot be asked. One that claims a web address shows only once open.
LINK_APPS = {
    **dict.fromkeys(("http", "https"), _SAFARI),
    **dict.fromkeys(("prefs", "app-prefs", "app-settings", "settings-navigation"), _SETTINGS),
    "sms": _MESSAGES,
    "tel": "com.apple.mobilephone",
}


def check_bundle(bundle: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]*(\.[\w-]+)+", bundle, re.ASCII):
        raise AppNotFound(f"{bundle!r} is not a bundle id such as com.example.bank.", Advice.LIST_APPS())


class SeenApps:
    """A file of the apps that have been seen in front on one iPhone. `all` adds Apple's own."""

    def __init__(self, cache: Path, serial: str) -> None:
        self._file = cache / f"ios-apps-{hashlib.sha256(serial.encode()).hexdigest()[:16]}.json"

    def all(self) -> list[App]:
        return [App(bundle, (name,)) for bundle, name in sorted((self._stored() | _ON_EVERY_IPHONE).items())]

    def note(self, bundle: str, name: str) -> None:
        stored = self._stored()
        if bundle and name.strip() and bundle not in SURFACES and stored.get(bundle) != name:
            with suppress(OSError):
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                draft = self._file.with_suffix(f".{secrets.token_hex(4)}")
                draft.write_text(json.dumps(stored | {bundle: name}), encoding="utf-8")
                draft.replace(self._file)

    def _stored(self) -> dict[str, str]:
        try:
            return {str(bundle): str(name) for bundle, name in json.loads(self._file.read_bytes()).items()}
        except (OSError, ValueError, AttributeError):
            return {}
