"""An image ref: a distinctive piece of a screenshot, which remembers the size of the screen that it came from."""

import re
from dataclasses import dataclass
from io import BytesIO

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from phonewright.errors import UsageError
from phonewright.screen.geometry import Box, Point
from phonewright.screen.images.compare import contrast
from phonewright.screen.images.picture import Picture, as_pixels, decode
from phonewright.screen.images.search import Found, is_same_place, search

_SCREEN_KEY = "phonewright-screen"
_LEAST_SIDE = 12
_LEAST_CONTRAST = 40
#: Detail is counted on a copy whose shorter side has this many pixels: so many must be on an edge, each way.
_DETAIL_SIDE = 48
_LEAST_EDGES = 24
_RIM = 0.15
_MOST_TRANSPARENT = 0.01
#: How far from the expected scale to look: for another display size setting, and for a screen turned or unknown.
_NEAR = 1.45
_FAR = 2.3
#: In density-independent pixels: how far a cut may reach from the finger, and the gap that ends a word or a shape.
_REACH = (110, 48)
_LEAST_REACH = 14
_GAP = 7
_WIDENINGS = (0, 12, 28, 52)


@dataclass(frozen=True)
class Reference:
    """A picture to look for on screens of any size."""

    picture: Picture
    #: None for a picture that someone cut out by other means.
    screen_size: tuple[int, int] | None = None

    @classmethod
    def of(cls, data: bytes, source: str) -> "Reference":
        image = decode(data, source)
        _check_opaque(image, source)
        size = re.fullmatch(r"([1-9]\d{1,4})x([1-9]\d{1,4})", str(image.info.get(_SCREEN_KEY)))
        reference = cls(Picture(image), (int(size[1]), int(size[2])) if size else None)
        _check_detail(reference.picture, source)
        return reference

    def to_png(self) -> bytes:
        info = PngInfo()
        buffer = BytesIO()
        if self.screen_size:
            info.add_text(_SCREEN_KEY, "{}x{}".format(*self.screen_size))
        self.picture.colour.save(buffer, "PNG", pnginfo=info)
        return buffer.getvalue()

    def find(self, screen: Picture) -> list[Found]:
        then = self.screen_size or screen.size
        scale = min(screen.size) / min(then)
        is_turned = (then[0] > then[1]) != (screen.size[0] > screen.size[1])
        reach = _FAR if is_turned or not self.screen_size else _NEAR
        return search(screen, self.picture, list(dict.fromkeys([scale, 1])), (scale / reach, scale * reach))


def cut(screen: Picture, box: Box, source: str = "That part of the screenshot") -> Reference:
    """Cut a reference out of a screenshot. Raises unless it can be told from all else there."""
    if not box.area or box.overlap(Box(0, 0, *screen.size)) != box:
        raise UsageError(
            "{} is not within the screenshot, which is {}x{}.".format(source, *screen.size),
            "Give its box in pixels, as LEFT,TOP,RIGHT,BOTTOM.",
        )
    reference = Reference(Picture(screen.colour.crop(box)), screen.size)
    _check_detail(reference.picture, source)
    found = reference.find(screen)
    if others := [each.box for each in found if not is_same_place(each.box, box)]:
        raise UsageError(
            "{} has a second match on its own screen, at {},{}.".format(source, *others[0].centre),
            "Cut a larger piece, with something in it that sets it apart.",
        )
    if not found:
        raise _too_plain(source)
    return reference


def cut_around(screen: Picture, point: Point, *, centred: bool = False) -> tuple[Reference, Box] | None:
    """The smallest distinctive piece that holds the whole word or shape at a point, if there is one."""
    whole = Box(0, 0, *screen.size)
    tight = _shape_at(screen, point)
    if centred:
        # Each is mirrored about the point: the shape to grow, and the screen to shrink.
        whole = whole.overlap(_mirrored(whole, point))
        tight = _enclosing(tight, _mirrored(tight, point))
    for widening in _WIDENINGS:
        more = round(widening * screen.dp)
        box = Box(tight.left - more, tight.top - more, tight.right + more, tight.bottom + more).overlap(whole)
        try:
            return cut(screen, box), box
        except UsageError:
            continue
    return None


def _mirrored(box: Box, about: Point) -> Box:
    x, y = about
    return Box(2 * x - box.right, 2 * y - box.bottom, 2 * x - box.left, 2 * y - box.top)


def _enclosing(one: Box, other: Box) -> Box:
    return Box(*map(min, one[:2], other[:2]), *map(max, one[2:], other[2:]))


def _shape_at(screen: Picture, point: Point) -> Box:
    """The box of the word or shape at a point, grown until its sides cut through nothing."""
    dp = screen.dp
    size = (round(screen.size[0] / dp), round(screen.size[1] / dp))
    down, across = np.gradient(screen.grey_patch((0, 0, *screen.size), size))
    # What a side would cut through is what varies along it, so a button's straight rim does not count.
    busy_across = np.abs(across) > 12
    busy_down = np.abs(down) > 12
    x, y = (min(int(at / dp), side - 1) for at, side in zip(point, size, strict=True))
    top = max(0, y - _LEAST_REACH)
    bottom = y + _LEAST_REACH
    left, right = _span(busy_across[top:bottom].any(axis=0), x, _REACH[0])
    top, bottom = _span((busy_across & busy_down)[:, left:right].any(axis=1), y, _REACH[1])
    return Box(*(round(edge * dp) for edge in (left, top, right, bottom)))


def _span(busy: np.ndarray, middle: int, reach: int) -> tuple[int, int]:
    ends = []
    for step in (-1, 1):
        distance = 0
        quiet = 0
        while distance < reach and 0 < middle + step * distance < len(busy) - 1:
            distance += 1
            quiet = 0 if busy[middle + step * distance] else quiet + 1
            if quiet >= _GAP and distance >= _LEAST_REACH:
                break
        ends.append(middle + step * distance)
    return ends[0], ends[1] + 1


def _check_opaque(image: Image.Image, source: str) -> None:
    if (np.asarray(image.convert("RGBA").getchannel("A")) < 240).mean() > _MOST_TRANSPARENT:
        raise UsageError(
            f"{source} has transparent parts, so it would match no screen.",
            "Cut it from a screenshot, with its background.",
        )


def _check_detail(picture: Picture, source: str) -> None:
    """Raise for a plain patch, a gradient or one straight edge, which would match in many places.

    What lies along the rim does not count: it is scraps of the neighbours, and too little to line a match up by.
    """
    if min(picture.size) < _LEAST_SIDE:
        raise _too_plain(source)
    width, height = picture.size
    shrink = min(picture.size) / _DETAIL_SIDE
    middle = (width * _RIM, height * _RIM, width * (1 - _RIM), height * (1 - _RIM))
    size = (round(width * (1 - 2 * _RIM) / shrink), round(height * (1 - 2 * _RIM) / shrink))
    spread = contrast(as_pixels(picture.colour.crop(middle)))
    grey = picture.grey_patch(middle, size)
    edges = [int((np.abs(slope) > max(4, spread / 12)).sum()) for slope in np.gradient(grey)]
    if spread < _LEAST_CONTRAST or min(edges) < _LEAST_EDGES:
        raise _too_plain(source)


def _too_plain(source: str) -> UsageError:
    return UsageError(
        f"{source} has too little detail to be found again.",
        "Cut a piece with a whole icon or word in its middle, and a little room around that.",
    )
