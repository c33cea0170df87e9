"""A screenshot that clients and models will take."""

import math
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from PIL import Image

#: Models shrink anything longer, and their coordinates then mean something else.
_LONGEST_SIDE = 1568
#: Under 1 MiB once it is base64, which is the least that clients allow for a result.
_MOST_BYTES = 700_000


@dataclass(frozen=True)
class ScaledScreenshot:
    """A JPEG that is small enough to send, and how far it was shrunk."""

    jpeg: bytes
    size: tuple[int, int]
    #: A whole number, so that a model can convert its coordinates without a slip.
    scale: int

    @property
    def caption(self) -> str:
        how = "in the phone's pixels" if self.scale == 1 else f"so multiply its coordinates by {self.scale} for at"
        return "The screenshot is {}x{}, {}.".format(*self.size, how)


def scaled_file(file: Path) -> ScaledScreenshot | None:
    """None where it has been dropped, as the picture of an old idempotency key's result may have been."""
    try:
        return scaled(file.read_bytes())
    except OSError:
        return None


def scaled(png: bytes) -> ScaledScreenshot:
    image = Image.open(BytesIO(png)).convert("RGB")
    scale = math.ceil(max(image.size) / _LONGEST_SIDE)
    while True:
        smaller = image.reduce(scale)
        buffer = BytesIO()
        smaller.save(buffer, "JPEG", quality=80)
        if buffer.tell() <= _MOST_BYTES:
            return ScaledScreenshot(buffer.getvalue(), smaller.size, scale)
        scale += 1
