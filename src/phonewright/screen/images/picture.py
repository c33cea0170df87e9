"""A decoded picture, and the smaller copies of it that a search works on."""

from functools import cached_property
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from phonewright.errors import UsageError
from phonewright.screen.geometry import Box

Pixels = NDArray[np.float32]
#: Left, top, right and bottom, to a fraction of a pixel.
Frame = tuple[float, float, float, float]

#: A phone's shorter side is about this many of Android's density-independent pixels.
_DP_ACROSS = 360


def decode(data: bytes, source: str = "The picture") -> Image.Image:
    try:
        image = Image.open(BytesIO(data))
        image.load()
    except (OSError, ValueError, Image.DecompressionBombError):
        raise UsageError(f"{source} is not a picture that can be read.", "Give a PNG or JPEG file.") from None
    return image


def as_pixels(image: Image.Image) -> Pixels:
    return np.asarray(image, dtype=np.float32)


class Picture:
    """An RGB image that resamples parts of itself, and caches its reduced grey copies."""

    def __init__(self, image: Image.Image) -> None:
        self.colour = image if image.mode == "RGB" else image.convert("RGB")
        self.size = image.size
        self._halves: dict[int, Image.Image] = {}

    @classmethod
    def of(cls, data: bytes, source: str = "The picture") -> "Picture":
        return cls(decode(data, source))

    @property
    def dp(self) -> float:
        """Roughly how many pixels make one density-independent pixel, if this is a whole screen."""
        return min(self.size) / _DP_ACROSS

    @cached_property
    def grey(self) -> Image.Image:
        return self.colour.convert("L")

    def reduced(self, factor: int) -> Image.Image:
        """A grey copy, smaller by `factor`, which is a power of two."""
        if factor > 1 and factor not in self._halves:
            self._halves[factor] = self.reduced(factor // 2).reduce(2)
        return self._halves.get(factor, self.grey)

    def patch(self, frame: Frame | Box, size: tuple[int, int]) -> Pixels:
        return as_pixels(self.colour.resize(size, Image.Resampling.BILINEAR, tuple(frame)))  # type: ignore[arg-type]

    def grey_patch(self, frame: Frame | Box, size: tuple[int, int]) -> Pixels:
        shrinks_by = (frame[2] - frame[0]) / size[0]
        factor = 2 ** max(0, int(np.log2(max(shrinks_by, 1))) - 1)
        left, top, right, bottom = (edge / factor for edge in frame)
        return as_pixels(self.reduced(factor).resize(size, Image.Resampling.BILINEAR, (left, top, right, bottom)))

    def from_screen(self, box: Box, screen_size: tuple[int, int]) -> Box:
        """Convert a box on the screen to this picture's pixels, which may have another resolution."""
        return rescaled(box, screen_size, self.size).overlap(Box(0, 0, *self.size))


def rescaled(box: Box, size: tuple[int, int], to: tuple[int, int]) -> Box:
    factors = (to[0] / max(size[0], 1), to[1] / max(size[1], 1)) * 2
    return Box(*(round(edge * factor) for edge, factor in zip(box, factors, strict=True)))
