"""Measures and marks screenshots, without NumPy."""

import hashlib
from collections.abc import Sequence
from io import BytesIO

from PIL import Image, ImageDraw

from phonewright.screen.geometry import Box

# The status and navigation bars stay visible over a secure window.
_BAR_SHARE = 0.07
STATUS_BAR_SHARE = 0.045
_BANDS = 120


def size_of(png: bytes) -> tuple[int, int]:
    return Image.open(BytesIO(png)).size


def is_blacked_out(png: bytes) -> bool:
    """Whether the picture is the pure black that a secure window or a dark panel gives."""
    return _is_black(Image.open(BytesIO(png)).convert("RGB"))


def _is_black(image: Image.Image) -> bool:
    dx, dy = int(image.width * _BAR_SHARE), int(image.height * _BAR_SHARE)
    return image.crop((dx, dy, image.width - dx, image.height - dy)).getbbox() is None


def marked(png: bytes, size: tuple[int, int], *, blank: Sequence[Box] = (), outline: Box | None = None) -> bytes:
    """The picture with boxes painted out or outlined. They are given for a screen of `size`."""
    image = Image.open(BytesIO(png)).convert("RGB")
    scale = (image.width / max(size[0], 1), image.height / max(size[1], 1)) * 2
    # A secure window must still be known for one afterwards.
    draw = ImageDraw.Draw(image)
    paint = "black" if _is_black(image) else "#3a3f4b"
    for box in blank:
        if box.area:
            draw.rectangle([edge * factor for edge, factor in zip(box, scale, strict=True)], fill=paint)
    if outline and outline.area:
        edges = [edge * factor for edge, factor in zip(outline, scale, strict=True)]
        draw.rectangle(edges, outline="#ff2d55", width=max(2, image.width // 120))
    buffer = BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()


def bands(png: bytes) -> list[str]:
    """A digest of each thin strip below the status bar, so that two pictures can be compared strip by strip."""
    image = Image.open(BytesIO(png)).convert("RGB")
    top = int(image.height * STATUS_BAR_SHARE)
    edges = [top + (image.height - top) * number // _BANDS for number in range(_BANDS + 1)]
    strips = (image.crop((0, edges[at], image.width, edges[at + 1])) for at in range(_BANDS))
    return [hashlib.sha256(strip.tobytes()).hexdigest()[:12] for strip in strips]
