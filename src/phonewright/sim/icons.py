"""Line icons, as strokes and rings on a grid of 24."""

from collections.abc import Sequence
from functools import lru_cache

from PIL import Image, ImageDraw

_STAR = [12, 3, 14.7, 9, 21, 9.6, 16.2, 14, 17.6, 20.5, 12, 17.2, 6.4, 20.5, 7.8, 14, 3, 9.6, 9.3, 9, 12, 3]
#: Three numbers are a ring's centre and radius; more are the points of a line.
_ICONS: dict[str, Sequence[Sequence[float]]] = {
    "back": [[20, 12, 4, 12], [11, 5, 4, 12, 11, 19]],
    "forward": [[4, 12, 20, 12], [13, 5, 20, 12, 13, 19]],
    "home": [[3, 11, 12, 3, 21, 11], [5.5, 9.5, 5.5, 21, 18.5, 21, 18.5, 9.5], [10, 21, 10, 15, 14, 15, 14, 21]],
    "list": [[9, y, 21, y] for y in (6, 12, 18)] + [[4, y, 1.2] for y in (6, 12, 18)],
    "star": [_STAR],
    "bag": [[5, 8, 19, 8, 20, 21, 4, 21, 5, 8], [9, 11, 9, 5, 10.5, 3, 13.5, 3, 15, 5, 15, 11]],
    "bank": [[3, 9, 12, 3, 21, 9, 3, 9], [3, 21, 21, 21], *([x, 12, x, 18] for x in (6, 12, 18))],
    "chat": [[3, 4, 21, 4, 21, 17, 9, 17, 3, 21, 3, 4], [7, 9, 17, 9], [7, 12.5, 13, 12.5]],
    "sliders": [[3, 7, 13, 7], [16, 7, 3], [19, 7, 21, 7], [3, 17, 5, 17], [8, 17, 3], [11, 17, 21, 17]],
    "globe": [[12, 12, 9.5], [3, 12, 21, 12], [12, 3, 8.5, 8, 8.5, 16, 12, 21, 15.5, 16, 15.5, 8, 12, 3]],
    "cup": [[4, 9, 17, 9, 16, 20, 5, 20, 4, 9], [17, 11, 21, 11, 20.5, 16, 16.5, 16], [8, 3, 8, 6], [13, 3, 13, 6]],
    "check": [[4, 13, 9.5, 18.5, 20, 6]],
    "close": [[5, 5, 19, 19], [19, 5, 5, 19]],
    "plus": [[12, 4, 12, 20], [4, 12, 20, 12]],
    "more": [[12, y, 1] for y in (5, 12, 19)],
    "menu": [[3, y, 21, y] for y in (6, 12, 18)],
    "down": [[7, 10, 12, 15, 17, 10]],
    "clock": [[12, 12, 9.5], [12, 6.5, 12, 12, 16, 14.5]],
    "erase": [[2, 12, 8, 5, 22, 5, 22, 19, 8, 19, 2, 12], [12, 9, 18, 15], [18, 9, 12, 15]],
    "card": [[2, 5, 22, 5, 22, 19, 2, 19, 2, 5], [2, 10, 22, 10], [6, 15, 10, 15]],
    "lock": [[5, 11, 19, 11, 19, 21, 5, 21, 5, 11], [8, 11, 8, 6, 10, 3.5, 14, 3.5, 16, 6, 16, 11]],
    "wifi": [[2, 9, 7, 5.8, 12, 5, 17, 5.8, 22, 9], [6, 13.5, 9, 11.6, 12, 11, 15, 11.6, 18, 13.5], [12, 18, 1]],
    "bluetooth": [[6.5, 7.5, 17, 16.5, 12, 21.5, 12, 2.5, 17, 7.5, 6.5, 16.5]],
    "plane": [[12, 2.5, 12, 19], [3, 15, 12, 8, 21, 15], [8, 21.5, 12, 18.5, 16, 21.5]],
    "rotate": [[8, 6, 16, 6, 16, 18, 8, 18, 8, 6], [2.5, 15, 2.5, 21.5, 9, 21.5], [15, 2.5, 21.5, 2.5, 21.5, 9]],
    "signal": [[4 + 5.3 * bar, 20, 4 + 5.3 * bar, 16 - 4 * bar] for bar in range(4)],
    "battery": [[2, 7, 19, 7, 19, 17, 2, 17, 2, 7], [22, 10.5, 22, 13.5], *([x, 10.5, x, 13.5] for x in (6, 9.5, 13))],
}
_OVERSAMPLE = 4


@lru_cache(maxsize=128)
def icon_mask(name: str, size: int) -> Image.Image:
    mask = Image.new("L", (size * _OVERSAMPLE,) * 2)
    draw, unit = ImageDraw.Draw(mask), size * _OVERSAMPLE / 24
    width = round(unit * 1.9)
    for stroke in _ICONS[name]:
        numbers = [number * unit for number in stroke]
        if len(numbers) == 3:
            draw.circle(numbers[:2], numbers[2] + width / 2, outline=255, width=width)
            continue
        draw.line(numbers, fill=255, width=width)
        for corner in zip(numbers[::2], numbers[1::2], strict=True):
            draw.circle(corner, width / 2, fill=255)
    return mask.reduce(_OVERSAMPLE)
