"""Stored screens, each once, and the one that each phone's caller saw last."""

import hashlib
import json
import secrets
import time
import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from phonewright.errors import StoreError
from phonewright.screen import Screen, screen_from_json, screen_to_json
from phonewright.screen.view import View
from phonewright.store.state import Store

_MOST_SCREENSHOTS = 300
#: A view is kept under a serial and, for a caller that has its own, that caller's name.
_VIEWERS_LAST_SECONDS = 86400


class Screens:
    def __init__(self, store: Store) -> None:
        self._store = store
        #: The latest view's screen by its digest, so that the next step need not find its elements again.
        self._shown: dict[str | None, Screen] = {}

    def keep(self, screen: Screen) -> str:
        body, digest = _encoded(screen)
        if not self._store.row("SELECT 1 FROM screens WHERE digest = ?", digest):
            self._store.change("INSERT OR IGNORE INTO screens VALUES (?, ?)", digest, zlib.compress(body, 1))
        return digest

    def load(self, digest: str | None) -> Screen | None:
        row = self._store.row("SELECT body FROM screens WHERE digest = ?", digest)
        if row is None:
            return None
        try:
            body = zlib.decompress(row["body"])
        except zlib.error:
            # Left in place, it would stand in for every later sight of the same screen.
            self._store.change("DELETE FROM screens WHERE digest = ?", digest)
            return None
        return self._shown.get(digest) or screen_from_json(json.loads(body))

    def last_view(self, serial: str) -> tuple[View, float] | None:
        """The view, and its age in seconds."""
        row = self._store.row("SELECT * FROM views WHERE serial = ?", serial)
        if row is None:
            return None
        screen = self.load(row["screen"])
        refs = dict(self._store.parsed(row["refs"]))
        # Another release may have found other elements in the same tree. The numbers still run on.
        if screen is None or refs.keys() != {element.index for element in screen.in_front}:
            screen = Screen((), (0, 0))
            refs = {}
        return View(screen, refs, row["next_ref"]), time.time() - row["at"]

    def set_view(self, serial: str, view: View) -> None:
        refs = json.dumps(list(view.refs.items()))
        with self._store.transaction():
            values = (serial, digest := self.keep(view.screen), refs, view.next_ref, time.time())
            self._store.change("REPLACE INTO views VALUES (?, ?, ?, ?, ?)", *values)
        self._shown = {digest: view.screen}

    def keep_picture(self, png: bytes) -> Path:
        """We choose the name, so that no caller can have a file written where it likes."""
        folder = self._store.folder("screenshots")
        path = folder / f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(3)}.png"
        try:
            path.write_bytes(png)
        except OSError as error:
            raise StoreError(f"The screenshot could not be saved: {error}.", "Free some disk space.") from error
        self._drop_old_pictures(folder, spare=path)
        return path

    def drop_unused(self, older_than: float) -> None:
        self._store.change("DELETE FROM views WHERE at < ? AND serial LIKE '% %'", time.time() - _VIEWERS_LAST_SECONDS)
        self._store.change(
            """DELETE FROM screens WHERE digest NOT IN (
                SELECT before FROM trace WHERE before NOT NULL UNION SELECT after FROM trace WHERE after NOT NULL
                UNION SELECT screen FROM views)"""
        )
        self._drop_old_pictures(self._store.folder("screenshots"), older_than)

    def _drop_old_pictures(self, folder: Path, older_than: float = 0, spare: Path | None = None) -> None:
        pictures = sorted(folder.glob("*.png"))
        oldest_kept = time.strftime("%Y%m%d-%H%M%S", time.gmtime(max(0, older_than)))
        if surplus := {*pictures[:-_MOST_SCREENSHOTS], *(path for path in pictures if path.name < oldest_kept)}:
            sql = "SELECT details FROM requests WHERE state = 'open' AND (expires IS NULL OR expires > ?)"
            awaited = "".join(row[0] for row in self._store.rows(sql, time.time()))
            for path in surplus:
                # After the clock has been put back, the newest picture sorts first.
                if path != spare and path.name not in awaited:
                    # Windows will not remove a picture that someone has open.
                    with suppress(OSError):
                        path.unlink()


@lru_cache(maxsize=4)
def _encoded(screen: Screen) -> tuple[bytes, str]:
    """Each screen is kept several times: after one step, as a view, and before the next."""
    body = json.dumps(screen_to_json(screen), separators=(",", ":")).encode()
    return body, hashlib.sha256(body).hexdigest()[:24]
