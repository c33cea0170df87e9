"""Plays a folder of captured screens as if it were an app.

With a `steps.json`, only the input that it lists moves on to the next screen. Without one, any input does.
"""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from PIL import Image

from phonewright.sim.core.app import App, Host
from phonewright.sim.core.ui import Page, Rect

_LARGEST_ROW = 0.4
_BOUNDS = r'bounds="\[(-?\d+),(-?\d+)\]\[(-?\d+),(-?\d+)\]"'


class Playback(App):
    label = "Playback"
    colour = "#526079"
    icon = "forward"

    def __init__(self, phone: Host, folder: Path) -> None:
        self._folder = folder
        self._steps = _listed_steps(folder / "steps.json") or [
            {"xml": path.name, "screenshot": f"{path.stem}.png"}
            for path in sorted(folder.glob("*.xml"), key=_by_number)
        ]
        if not self._steps:
            raise ValueError(f"{folder} holds no .xml screen dumps")
        self._dumps: list[bytes] = [(folder / step["xml"]).read_bytes() for step in self._steps]
        self._packages = [_main_package(dump) for dump in self._dumps]
        self.package = Counter(self._packages).most_common(1)[0][0]
        corners = [
            (bottom, right) if _rotation(dump) % 2 else (right, bottom)
            for dump in self._dumps
            for _, _, right, bottom in _rects(dump)
        ] or [(1080, 2400)]
        #: Upright, as `wm size` gives it.
        self.size = (max(x for x, _ in corners), max(y for _, y in corners))
        super().__init__(phone)

    def restart(self) -> None:
        super().restart()
        self.position = 0

    def main(self, page: Page) -> None:
        """Nothing to lay out: the captures stand in for views."""

    def back(self) -> None:
        """Does nothing, since the screen behind was not captured."""

    def facts(self) -> dict[str, Any]:
        return {"position": self.position, "screens": len(self._steps)}

    @property
    def shown_package(self) -> str:
        return self._packages[self.position]

    @property
    def xml(self) -> bytes:
        return self._dumps[self.position]

    @property
    def rotation(self) -> int:
        return _rotation(self.xml)

    def picture(self) -> Image.Image:
        path = self._folder / (self._steps[self.position].get("screenshot") or "")
        size = self.phone.size
        return Image.open(path).convert("RGB").resize(size) if path.is_file() else Image.new("RGB", size, "grey")

    def receive(self, kind: str, x: float = -1, y: float = -1) -> bool:
        """Moves to the next screen if the capture expects this input, and says whether it did."""
        step = self._steps[self.position]
        expected = step.get("action", kind).replace("type", "text") == kind
        if expected and kind == "tap" and step.get("bounds"):
            left, top, right, bottom = self._row(_rects(f'bounds="{step["bounds"]}"'.encode())[0])
            expected = left <= x < right and top <= y < bottom
        if expected:
            self.position = min(self.position + 1, len(self._steps) - 1)
        return bool(expected)

    def _row(self, target: Rect) -> Rect:
        """The clickable view around the target, anywhere on which a tap does the same."""
        tags = re.findall(rb'<[^<>]* clickable="true"[^<>]*>', self.xml)
        around = [
            rect
            for rect in _rects(b"".join(tags))
            if rect[0] <= target[0] and rect[1] <= target[1] and rect[2] >= target[2] and rect[3] >= target[3]
            if _area(rect) <= self.size[0] * self.size[1] * _LARGEST_ROW
        ]
        return min(around, key=_area, default=target)


def _listed_steps(script: Path) -> list[dict[str, Any]]:
    if not script.exists():
        return []
    try:
        return [{**step, "xml": step["xml"]} for step in json.loads(script.read_bytes())["steps"]]
    except (ValueError, KeyError, TypeError):
        raise ValueError(f'{script} is not JSON of the form {{"steps": [{{"xml": FILE}}, ...]}}') from None


def _by_number(path: Path) -> str:
    """So that 10.xml comes after 9.xml."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)


def _rects(xml: bytes) -> list[Rect]:
    return [(int(a), int(b), int(c), int(d)) for a, b, c, d in re.findall(_BOUNDS.encode(), xml)]


def _rotation(dump: bytes) -> int:
    found = re.search(rb'<hierarchy[^<>]* rotation="([0-3])"', dump)
    return int(found[1]) if found else 0


def _area(rect: Rect) -> int:
    return (rect[2] - rect[0]) * (rect[3] - rect[1])


def _main_package(dump: bytes) -> str:
    named = Counter(name.decode() for name in re.findall(rb' package="([\w.]+)"', dump))
    return max(named, key=lambda name: (name != "com.android.systemui", named[name]), default="com.example.playback")
