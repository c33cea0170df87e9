"""Remembers, across processes, a screen on which the dump gave up, because each such dump takes ten seconds."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from phonewright.devices.android import observe
from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.gestures import Seen
from phonewright.errors import DeviceError
from phonewright.screen import Screen

#: A page can come to rest while something on it, such as a video, still moves.
_TRUSTED_SECONDS = 60
#: A screen that the dump gives up on changes at least once a second.
_TICK_SECONDS = 1.1


class _Failure(NamedTuple):
    window: str
    at: float
    #: A digest of the screenshot that was taken in place of the tree. There is none of an app that may not be seen.
    picture: str = ""


class RestlessMemory:
    """Reads the screen by the stock dump, except while the dump is sure to fail again."""

    def __init__(self, shell: Shell, cache: Path, note_state: Callable[[str], object]) -> None:
        self._shell = shell
        self._file = cache / f"restless-{hashlib.sha256(shell.serial.encode()).hexdigest()[:16]}.json"
        self._tell_state = note_state
        self._seen = Seen()
        self._awaits_picture = False

    def observe(self) -> Screen:
        failure = self._load()
        same = self.recognise() if failure else None
        compressed = same is not None
        if failure and same:
            age = abs(time.time() - failure.at)
            if age < _TICK_SECONDS:
                return same
            if failure.picture and age < _TRUSTED_SECONDS:
                # The pictures take time, so what is in front is asked again.
                if not self._has_come_to_rest(failure.picture) and (same := self.recognise()):
                    return same
                compressed = False
        # A compressed dump ignores the changes of views that mean nothing, so it is the second thing to try.
        screen = observe.observe(self._shell, self._note_state, compressed=compressed)
        if screen.unreadable == observe.RESTLESS and self._seen.has_window:
            self._save(_Failure(self._name(screen), time.time()))
            self._awaits_picture = True
        elif failure:
            self.forget()
        return screen

    def recognise(self) -> Screen | None:
        """The screen without a tree, if its window is the one that is remembered."""
        if (failure := self._load()) is None:
            return None
        screen = observe.without_tree(self._shell, observe.RESTLESS, self._note_state)
        return screen if self._name(screen) == failure.window else None

    def note_picture(self, png: bytes) -> None:
        """Only the first one after this process's own failed dump, which still shows what that was tried on."""
        if self._awaits_picture and (failure := self._load()) and not failure.picture:
            self._save(failure._replace(picture=_digest(png)))
        self._awaits_picture = False

    def expire(self) -> None:
        if failure := self._load():
            self._save(failure._replace(at=0))

    def forget(self) -> None:
        with suppress(OSError):
            self._file.unlink()

    def _has_come_to_rest(self, then: str) -> bool:
        """Whether the screen now shows something else, and holds still. It may then have a secret to paint out."""
        started = time.monotonic()
        try:
            if (now := _digest(observe.capture(self._shell))) == then:
                return False
            time.sleep(max(started + _TICK_SECONDS - time.monotonic(), 0))
            return _digest(observe.capture(self._shell)) == now
        except DeviceError:
            return True

    def _note_state(self, state: str) -> None:
        self._seen = Seen.in_state(state)
        self._tell_state(state)

    def _name(self, screen: Screen) -> str:
        return repr((self._seen.facts, screen.app, screen.activity, screen.keyboard, screen.awake, screen.locked))

    def _load(self) -> _Failure | None:
        try:
            window, at, picture = json.loads(self._file.read_bytes())
            return _Failure(str(window), float(at), str(picture))
        except (OSError, ValueError, TypeError):
            return None

    def _save(self, failure: _Failure) -> None:
        with suppress(OSError):
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file.write_text(json.dumps(failure))


def _digest(png: bytes) -> str:
    """Of all below the status bar. Empty for a secure window's black, which says nothing of what is on the screen."""
    from phonewright.screen.images import pixels

    return "" if pixels.is_blacked_out(png) else hashlib.sha256("".join(pixels.bands(png)).encode()).hexdigest()
