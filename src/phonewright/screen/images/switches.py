"""The two looks of a switch whose state the tree does not give."""

import base64
from dataclasses import dataclass
from typing import Any

import numpy as np

from phonewright.screen.geometry import Box
from phonewright.screen.images.picture import Picture, Pixels
from phonewright.screen.model import Screen

_SWATCH = (12, 8)
_GRID = (96, 24)
#: In levels of a colour. A press's highlight or a focus ring changes less than a switch does.
_CHANGED = 40
_LEAST_DIFFERENCE = 20


@dataclass(frozen=True)
class SwitchLooks:
    """Small pictures of one switch, on and off."""

    #: Where in its control the switch is drawn, as fractions of the width and the height.
    part: tuple[float, float, float, float]
    on: bytes
    off: bytes

    def is_on(self, png: bytes, screen: Screen, control: Box) -> bool | None:
        """Read the switch's state from a screenshot. None where it is plainly like neither picture."""
        now = _swatch(Picture.of(png), screen, control, self.part)
        from_on, from_off = (_difference(now, each) for each in (self.on, self.off))
        is_plain = min(from_on, from_off) * 3 < _difference(self.on, self.off)
        return from_on < from_off if is_plain else None

    def to_json(self) -> dict[str, Any]:
        return {"part": self.part, "on": base64.b64encode(self.on).decode(), "off": base64.b64encode(self.off).decode()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "SwitchLooks":
        left, top, right, bottom = map(float, stored["part"])
        return cls((left, top, right, bottom), base64.b64decode(stored["on"]), base64.b64decode(stored["off"]))


def looks_from(before: bytes, after: bytes, screen: Screen, control: Box) -> SwitchLooks | None:
    """Learn both looks from screenshots around a tap; the more colourful is "on". None if nothing changed."""
    pictures = [Picture.of(before), Picture.of(after)]
    first, second = (each.patch(each.from_screen(control, screen.size), _GRID) for each in pictures)
    changed = np.abs(first - second).max(axis=2) > _CHANGED
    rows = np.flatnonzero(changed.any(axis=1))
    columns = np.flatnonzero(changed.any(axis=0))
    if not rows.size:
        return None
    edges = (columns[0], rows[0], columns[-1] + 1, rows[-1] + 1)
    left, top, right, bottom = (round(float(edge) / side, 3) for edge, side in zip(edges, _GRID * 2, strict=True))
    part = (left, top, right, bottom)
    off, on = sorted((_swatch(each, screen, control, part) for each in pictures), key=_vividness)
    return SwitchLooks(part, on, off) if _difference(on, off) >= _LEAST_DIFFERENCE else None


def _swatch(picture: Picture, screen: Screen, control: Box, part: tuple[float, float, float, float]) -> bytes:
    box = picture.from_screen(control, screen.size)
    left, right = (box.left + box.width * share for share in part[::2])
    top, bottom = (box.top + box.height * share for share in part[1::2])
    return picture.patch((left, top, right, bottom), _SWATCH).astype(np.uint8).tobytes()


def _pixels(swatch: bytes) -> Pixels:
    return np.frombuffer(swatch, np.uint8).astype(np.float32).reshape(-1, 3)


def _difference(one: bytes, other: bytes) -> float:
    return float(np.abs(_pixels(one) - _pixels(other)).max(axis=1).mean())


def _vividness(swatch: bytes) -> float:
    # Between two greys, the darker counts as on.
    pixels = _pixels(swatch)
    return float(np.ptp(pixels, axis=1).mean() - pixels.mean() / 16)
