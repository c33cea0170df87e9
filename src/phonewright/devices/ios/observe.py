"""Reads an iPhone's tree, state and screenshots."""

import base64
import dataclasses
import re
from functools import partial
from io import BytesIO
from typing import Any, NamedTuple

from phonewright.devices.ios.wda import Wda, WdaError
from phonewright.devices.protocol import Focus
from phonewright.errors import DeviceError, DeviceTimeout, UnreadableDump
from phonewright.screen import Box, Flag, Node, Point, Role, Screen, fold
from phonewright.screen.parse.ios_screen import SPRINGBOARD, screen_of
from phonewright.screen.parse.ios_views import View, parse_views, pixel_box

#: A long list can keep XCTest busy for minutes. The rest of the time is left for the screenshot.
_TREE_SHARE_OF_TIMEOUT = 0.4
_ATTEMPTS = 3
_TOO_SLOW = "iOS took too long to list it, as it does with a very long list"
_FIELDS = ("TextField", "SearchField", "TextView")


class Observation(NamedTuple):
    screen: Screen
    #: What the app calls itself.
    name: str = ""
    #: As `front_window` gave it. Empty where there was no tree.
    front: str = ""


def observe(wda: Wda, scale: float, size: tuple[int, int]) -> Observation:
    for _ in range(_ATTEMPTS):
        observation = _read(wda, scale, size)
        if observation.screen.unreadable in ("", _TOO_SLOW) or observation.screen.locked:
            break
    return observation


def front_app(wda: Wda) -> str:
    info = wda.read("/wda/activeAppInfo")
    return str(info.get("bundleId") or "") if isinstance(info, dict) else ""


def front_window(wda: Wda) -> str:
    return _window_key(front_app(wda), wda.read_if_any("/alert/text"))


def _window_key(app: str, alert: object) -> str:
    # Without digits, so that an alert that counts down is still the same alert.
    return f"{app} {re.sub(r'[0-9]', '', repr(alert))}"


def active_element(wda: Wda) -> dict[str, Any]:
    found = wda.read_if_any("/element/active")
    return found if isinstance(found, dict) else {}


def focus(wda: Wda) -> Focus:
    app = front_app(wda)
    element = active_element(wda)
    # A system alert takes the keys, whichever app WebDriverAgent calls active.
    window = "alert" if app != SPRINGBOARD and wda.read_if_any("/alert/text") is not None else "main"
    is_secure = str(element.get("type")).endswith("SecureTextField")
    return Focus(f"{app}/{window}" if app else "", str(element.get("ELEMENT", "")), bool(element), is_secure)


def read_tree(wda: Wda, scale: float) -> View:
    return parse_views(wda.read("/source?format=json", wda.timeout * _TREE_SHARE_OF_TIMEOUT), scale)


def _read(wda: Wda, scale: float, size: tuple[int, int]) -> Observation:
    # WebDriverAgent serves one request at a time, so after a read that timed out nothing more can be asked.
    app = front_app(wda)
    locked = wda.read("/wda/locked") is True
    blank = partial(Screen, nodes=(), size=size, app=app, locked=locked)
    try:
        root = read_tree(wda, scale)
    except DeviceTimeout:
        return Observation(blank(unreadable=_TOO_SLOW))
    except (WdaError, UnreadableDump):
        return Observation(blank(unreadable="WebDriverAgent gave no tree, as it does between apps"))
    has_field = any(view.kind.endswith(_FIELDS) for view in root.walk())
    rect = active_element(wda).get("rect") if has_field else None
    alert = wda.read_if_any("/alert/text")
    if (now := front_app(wda)) != app:
        why = "another app came to the front while it was being read"
        return Observation(blank(app=now, unreadable=why))
    if alert is not None and not _holds_alert(root, app, str(alert)):
        return Observation(blank(nodes=_system_alert(str(alert), size)), front=_window_key(app, alert))
    try:
        screen = screen_of(root, app, pixel_box(rect, scale) if isinstance(rect, dict) else None)
    except UnreadableDump:
        return Observation(blank(unreadable="its tree is nested too deeply"))
    screen = dataclasses.replace(screen, size=size, locked=locked, rotation=int(size[0] > size[1]))
    return Observation(screen, root.label, _window_key(app, alert))


def _holds_alert(root: View, app: str, alert: str) -> bool:
    """Whether the alert in front is in this tree. The system's are often not, and a tap would land on them unseen."""
    # Safari draws a page's alerts with ordinary views.
    holders = [root] if app == "com.apple.mobilesafari" else [v for v in root.walk() if v.kind in ("Alert", "Sheet")]
    shown = fold("".join(view.label + view.value for holder in holders for view in holder.walk()))
    return bool(holders) and all(fold(line) in shown for line in alert.splitlines())


def _system_alert(text: str, size: tuple[int, int]) -> tuple[Node, ...]:
    box = Box(0, 0, *size)
    alert = Node(-1, Role.LAYOUT, "Alert", box, package=SPRINGBOARD, flags=frozenset({Flag.PERMISSION}))
    return alert, Node(0, Role.TEXT, "StaticText", box, text or "A system alert", package=SPRINGBOARD)


class Display:
    """Takes screenshots, and knows the ratio of their pixels to the points that all else is in."""

    def __init__(self, wda: Wda) -> None:
        self._wda = wda
        self._long_side = 0

    def measure(self) -> tuple[float, tuple[int, int]]:
        """Pixels to a point, and the size in pixels. Under Display Zoom the scale that iOS reports is not this one."""
        if not self._long_side:
            self._capture()
        width, height = self._points()
        scale = self._long_side / max(width, height)
        return scale, (round(width * scale), round(height * scale))

    def screenshot(self) -> bytes:
        png, (across, down) = self._capture()
        width, height = self._points()
        # What must be painted out would be painted somewhere else.
        if (across > down) != (width > height):
            raise DeviceError("The screenshot is not turned the way that the app is.", "Hold the iPhone upright.")
        return png

    def _points(self) -> tuple[float, float]:
        match self._wda.read("/window/size"):
            case {"width": int() | float() as width, "height": int() | float() as height} if min(width, height) > 0:
                return width, height
        raise DeviceError("WebDriverAgent gave no size for the screen.", "Try again, or restart it.")

    def _capture(self) -> tuple[bytes, tuple[int, int]]:
        from PIL import Image

        try:
            data = base64.b64decode(self._wda.read("/screenshot"))
            image = Image.open(BytesIO(data))
            if image.format != "PNG":
                image.save(buffer := BytesIO(), "PNG", compress_level=1)
                data = buffer.getvalue()
            Image.open(BytesIO(data)).verify()
        except (OSError, ValueError, TypeError, SyntaxError):
            raise DeviceError("The iPhone gave no screenshot.", "Try again, or restart WebDriverAgent.") from None
        self._long_side = max(image.size)
        return data, image.size


def in_points(point: Point, scale: float) -> dict[str, float]:
    return {"x": round(point[0] / scale, 2), "y": round(point[1] / scale, 2)}
