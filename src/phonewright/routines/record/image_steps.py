"""Turns the pictures that were kept during a recording into images, and the calls that press and check by them."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonewright.errors import UsageError
from phonewright.routines.script import Script, Source, call
from phonewright.screen import Box, Screen

if TYPE_CHECKING:
    from phonewright.screen.images.picture import Picture
    from phonewright.screen.images.reference import Reference


@dataclass(frozen=True)
class Press:
    verb: str
    #: What the trace noted of it: its point, and the names of its pictures.
    target: dict[str, Any]
    screen: Screen
    #: Its other arguments, such as how long it was held.
    options: dict[str, Any]


@dataclass(frozen=True)
class Cutting:
    reference: Reference
    #: Where in it the finger landed, if not near its centre.
    spot: tuple[float, float] | None


class ScreenshotCache:
    """Opens the screenshots that a recording kept, each once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def png(self, target: dict[str, Any], which: str = "photo") -> bytes | None:
        file = self._folder / (target.get(which) or "none")
        return file.read_bytes() if file.is_file() else None

    def cutting(self, press: Press) -> Cutting | None:
        """None where nothing distinctive lay under the finger."""
        from phonewright.screen.images.reference import cut, cut_around

        target = press.target
        if (picture := self._picture(target)) is None:
            return None
        x, y = target["point"]
        point = picture.from_screen(Box(x, y, x, y), press.screen.size)[:2]
        try:
            box = picture.from_screen(Box(*target["box"]), press.screen.size) if "box" in target else None
            made = (cut(picture, box), box) if box else None
        except UsageError:
            made = None
        # Any press but a tap is replayed at the image's centre, so that is where the finger must have been.
        if (made := made or cut_around(picture, point, centred=press.verb != "tap")) is None:
            return None
        reference, box = made
        spot = (round((point[0] - box.left) / box.width, 2), round((point[1] - box.top) / box.height, 2))
        is_central = max(abs(a - b) for a, b in zip(point, box.centre, strict=True)) < 8 * picture.dp
        return Cutting(reference, None if is_central else spot)

    def shows(self, target: dict[str, Any], cutting: Cutting) -> bool:
        """Whether an image was on the screen already, before this press."""
        picture = self._picture(target)
        return picture is None or bool(cutting.reference.find(picture))

    def changed(self, target: dict[str, Any]) -> bool:
        """Whether the press changed the picture."""
        from phonewright.screen.images.compare import has_changed

        before = self._picture(target)
        after = self._picture(target, "photo_after")
        return bool(before and after and has_changed(before, after))

    def _picture(self, target: dict[str, Any], which: str = "photo") -> Picture | None:
        from phonewright.screen.images.picture import Picture

        png = self.png(target, which)
        return Picture.of(png) if png else None


class ImageWriter:
    """Writes a press on a screen with no tree as a call that finds its place by an image."""

    def __init__(self, screenshots: ScreenshotCache, script: Script, taken: Collection[str] = ()) -> None:
        self._screenshots = screenshots
        self._lines = script.lines
        self._names = (name for number in count(1) if (name := f"tap-{number}") not in taken)
        self.images: dict[str, bytes] = {}

    def write(self, press: Press, following: Press | None, *, needs_check: bool) -> str:
        """Returns a name for the checkpoint after it."""
        screenshots = self._screenshots
        lines = self._lines
        cutting = screenshots.cutting(press)
        held = press.options
        name = next(self._names) if cutting else ""
        # Waiting for the next image is the better check, unless that was showing all along.
        next_image = screenshots.cutting(following) if following else None
        is_checked = not needs_check or (next_image is not None and not screenshots.shows(press.target, next_image))
        checks_change = not is_checked and screenshots.changed(press.target)
        if cutting:
            self.images[name] = cutting.reference.to_png()
        # The picture is kept once its target is there, or the screen's arrival would pass for the change.
        if cutting and (checks_change or press.verb != "tap"):
            lines.append(call("wait_for", image=name))
        if checks_change:
            lines.append("before = snap()")
        if cutting is None:
            lines.append(
                call(press.verb, at=tuple(press.target["point"]), **held) + "  # nothing distinctive was there"
            )
        elif press.verb == "tap":
            lines.append(call("tap_image", name, **({"spot": cutting.spot} if cutting.spot else {}), **held))
        else:
            lines.append(call(press.verb, at=Source(call("find_image", name)), **held))
        label = f"after {name if cutting else 'the tap'}"
        if checks_change:
            lines.append(call("checkpoint", label, changed_from=Source("before")))
        return label
