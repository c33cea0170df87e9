"""The phones that the owner can choose from, which every page shows."""

import threading
from contextlib import suppress

from phonewright.config import Settings
from phonewright.devices.discovery import all_phones
from phonewright.devices.protocol import Listing
from phonewright.errors import PhonewrightError

_PATIENCE_SECONDS = 1


class PhoneList:
    """Lists the phones one caller at a time. If that is slow it gives the last list, so no page waits on adb."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._listing: threading.Thread | None = None
        self._rows: list[Listing] = []

    def latest(self, settings: Settings, device: str | None) -> list[Listing]:
        with self._lock:
            if not (self._listing and self._listing.is_alive()):
                self._listing = threading.Thread(target=self._list, args=(settings, device), daemon=True)
                self._listing.start()
            listing = self._listing
        listing.join(_PATIENCE_SECONDS)
        return self._rows

    def _list(self, settings: Settings, device: str | None) -> None:
        rows: list[Listing] = []
        with suppress(PhonewrightError):
            rows = all_phones(settings, device)
        self._rows = rows
