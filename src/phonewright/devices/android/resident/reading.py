"""Trees and screenshots from the server. Unlike the stock dump it does not wait for the screen to rest, so we do."""

import base64
import dataclasses
import re
import time
from collections.abc import Callable
from io import BytesIO

from phonewright.devices.android import observe
from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.parse.state import parse_keyboard_box
from phonewright.devices.android.resident import rpc
from phonewright.errors import UnreadableDump
from phonewright.screen import Box, Screen
from phonewright.screen.parse.android_xml import read_android_xml
from phonewright.screen.parse.common import MAX_DEPTH

#: Longer than a list coasts after a fling.
RESTLESS_SECONDS = 5
#: In quiet periods: the wait for an app to react, for a clock in a still layout to stop, and for a window.
_REACTION = 4
_TICKING = 6
_ARRIVAL = 10
_BOUNDS = re.compile(r' bounds="[^"]*"')
_JPEG_QUALITY = 95


class Reader:
    """Reads the screen through the resident server, once it has stopped moving."""

    def __init__(self, shell: Shell, quiet_seconds: float) -> None:
        self._shell = shell
        self._quiet = quiet_seconds
        #: The latest dump of a screen at rest.
        self._rested = ""
        self._input_at: float | None = None
        self._read_seconds = 0.0

    def note_input(self) -> None:
        self._input_at = time.monotonic()

    def observe(self, note_state: Callable[[str], object]) -> Screen:
        tree = self._tree_at_rest()
        deadline = time.monotonic() + _ARRIVAL * self._quiet
        # Asking is what makes a web view build its tree, and between two screens there is no window.
        while tree.has_empty_web_view or tree.unreadable == observe.NO_WINDOW:
            time.sleep(self._quiet)
            tree = self._tree_at_rest()
            if tree.has_empty_web_view or time.monotonic() >= deadline:
                break
        note_state(state := self._shell.script(observe.STATE).stdout.decode(errors="replace"))
        screen = observe.with_state(tree, state)
        if screen.keyboard and not parse_keyboard_box(state):
            return dataclasses.replace(screen, keyboard=self._keyboard_box(screen) or screen.keyboard)
        return screen

    def screenshot(self) -> bytes | None:
        """A PNG, or None where the server gives none, as for some protected windows."""
        from PIL import Image

        encoded = rpc.call(self._shell, "takeScreenshot", 1, _JPEG_QUALITY)
        png = BytesIO()
        try:
            with Image.open(BytesIO(base64.b64decode(encoded or "")), formats=["JPEG"]) as image:
                image.save(png, "PNG", compress_level=1)
        except (OSError, ValueError):
            return None
        return png.getvalue()

    def _tree_at_rest(self) -> Screen:
        deadline = time.monotonic() + RESTLESS_SECONDS
        dump = self._dump()
        if self._input_at is not None:
            while dump == self._rested and time.monotonic() - self._input_at < _REACTION * self._quiet:
                dump = self._dump(not_before=time.monotonic() + self._quiet / _REACTION)
        elif dump == self._rested:
            return _tree(dump)
        self._input_at = None
        self._rested = ""
        read_at = moved_at = time.monotonic()
        while (again := self._dump(not_before=read_at + self._quiet)) != dump:
            read_at = time.monotonic()
            if _BOUNDS.findall(again) != _BOUNDS.findall(dump):
                moved_at = read_at
                if read_at >= deadline:
                    # Whatever were aimed at would be elsewhere by the time of the tap.
                    return Screen((), (0, 0), unreadable=observe.RESTLESS)
            elif read_at - moved_at >= _TICKING * self._quiet:
                break
            dump = again
        self._rested = again
        return _tree(again)

    def _dump(self, *, not_before: float = 0, active_only: bool = True) -> str:
        # The active window alone is what the stock dump gives: no keys, and no banner with someone's message.
        # It should end no sooner than `not_before`, so a read that is slow is its own pause.
        time.sleep(max(not_before - self._read_seconds - time.monotonic(), 0))
        started = time.monotonic()
        dump = str(rpc.call(self._shell, "dumpWindowHierarchy", False, MAX_DEPTH, active_only) or "")
        self._read_seconds = time.monotonic() - started
        return dump

    def _keyboard_box(self, screen: Screen) -> Box | None:
        # The keyboard's window is often as large as the screen, so it is measured by what is in it.
        package = self._shell.run("settings", "get", "secure", "default_input_method").text.partition("/")[0]
        windows = _tree(self._dump(active_only=False))
        tops = [
            node.box.top
            for index, node in enumerate(windows.nodes)
            if node.package == package and node.box.area and len(windows.tree.subtree(index)) == 1
        ]
        return screen.box._replace(top=min(tops)) if tops else None


def _tree(dump: str) -> Screen:
    if "<node" not in dump:
        return Screen((), (0, 0), unreadable=observe.NO_WINDOW)
    try:
        return read_android_xml(dump.encode(errors="replace"))
    except UnreadableDump:
        return Screen((), (0, 0), unreadable="the resident server's dump was malformed")
