"""Draws views into a picture."""

from collections.abc import Sequence
from functools import lru_cache

from PIL import Image, ImageChops, ImageDraw

from phonewright.sim.core.ui.page import LINE_HEIGHT, font, wrap
from phonewright.sim.core.ui.view import INK, LINE, MUTED, WHITE, Editor, Rect, View, clip, is_empty

_FOCUS = "#2f6fed"
FIELD_PADDING = 40
CHARACTER_WIDTH = 24
_STAR = [12, 3, 14.7, 9, 21, 9.6, 16.2, 14, 17.6, 20.5, 12, 17.2, 6.4, 20.5, 7.8, 14, 3, 9.6, 9.3, 9, 12, 3]
#: Strokes on a grid of 24. Three numbers are a ring's centre and radius; more are the points of a line.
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


def paint(image: Image.Image, view: View, focus: Editor | None = None) -> None:
    if is_empty(clip(view.rect, (0, 0, *image.size))):
        return
    focused = view.editor is not None and view.editor is focus
    if view.dims:
        image.paste(image.point(lambda level: level * 45 // 100))
    if view.fill:
        _fill(image, view.rect, view.fill, view.radius)
    if view.outline:
        _outline(image, view.rect, _FOCUS if focused else view.outline, view.radius, 5 if focused else 3)
    if view.icon:
        _icon(image, view)
    if view.kind.endswith("Switch"):
        _switch(image, view)
    if view.editor:
        _editor(image, view.rect, view.editor)
    elif view.text:
        _text(image, view)
    # A list's rows are drawn on a copy, so that only what lies inside the list is kept.
    canvas = image.copy() if view.scroll else image
    for child in view.children:
        paint(canvas, child, focus)
    if view.scroll:
        image.paste(canvas.crop(view.rect), view.rect[:2])


def appearance(view: View, focus: Editor | None) -> object:
    """A cache key, equal for two views that `paint` draws alike."""
    editor = view.editor and (view.editor.value, view.editor.hint, view.editor.password, view.editor is focus)
    plain = tuple(value for value in vars(view).values() if value is None or isinstance(value, str | int | tuple))
    return plain, editor, bool(view.scroll), tuple(appearance(child, focus) for child in view.children)


@lru_cache(maxsize=64)
def _rounded(width: int, height: int, radius: int) -> Image.Image:
    """Pillow does not smooth edges, so the corners come from a larger circle scaled down."""
    mask = Image.new("L", (width, height), 255)
    if radius := min(radius, width // 2, height // 2):
        large = Image.new("L", (radius * 8,) * 2)
        ImageDraw.Draw(large).ellipse((0, 0, radius * 8 - 1, radius * 8 - 1), fill=255)
        circle = large.reduce(4)
        for across in (0, 1):
            for down in (0, 1):
                corner = circle.crop((across * radius, down * radius, (across + 1) * radius, (down + 1) * radius))
                mask.paste(corner, (across * (width - radius), down * (height - radius)))
    return mask


def _fill(image: Image.Image, rect: Rect, fill: str | tuple[str, str], radius: int) -> None:
    size = (rect[2] - rect[0], rect[3] - rect[1])
    # Blending through a mask is many times slower than copying, and square corners need none.
    mask = _rounded(*size, radius) if radius else None
    image.paste(fill if isinstance(fill, str) else _gradient(fill, size), rect, mask)


@lru_cache(maxsize=4)
def _gradient(colours: tuple[str, str], size: tuple[int, int]) -> Image.Image:
    top, bottom = (Image.new("RGB", (256, 256), colour) for colour in colours)
    return Image.composite(bottom, top, Image.linear_gradient("L")).resize(size, Image.Resampling.BILINEAR)


def _outline(image: Image.Image, rect: Rect, colour: str, radius: int, line: int) -> None:
    width, height = rect[2] - rect[0], rect[3] - rect[1]
    hole = Image.new("L", (width, height))
    hole.paste(_rounded(width - 2 * line, height - 2 * line, max(0, radius - line)), (line, line))
    image.paste(colour, rect, ImageChops.subtract(_rounded(width, height, radius), hole))


def _icon(image: Image.Image, view: View) -> None:
    left, top, right, bottom = view.rect
    size = int(min(right - left, bottom - top) * 0.56)
    image.paste(view.ink, ((left + right - size) // 2, (top + bottom - size) // 2), icon_mask(view.icon, size))


def _switch(image: Image.Image, view: View) -> None:
    left, top, right, bottom = view.rect
    knob = bottom - top - 20
    start = right - 10 - knob if view.checked else left + 10
    _fill(image, view.rect, view.ink if view.checked else LINE, 99)
    _fill(image, (start, top + 10, start + knob, bottom - 10), WHITE, 99)


def _editor(image: Image.Image, rect: Rect, editor: Editor) -> None:
    left = rect[0] + FIELD_PADDING
    middle = (rect[1] + rect[3]) // 2
    room = max(1, (rect[2] - left - FIELD_PADDING) // CHARACTER_WIDTH)
    if editor.password and editor.value:
        for place in range(min(len(editor.value), room * 2 // 3)):
            _fill(image, (left + place * 36, middle - 10, left + place * 36 + 20, middle + 10), INK, 10)
    elif rect[2] - rect[0] < rect[3] - rect[1]:
        ImageDraw.Draw(image).text(((rect[0] + rect[2]) / 2, middle), editor.value[-1:], INK, font(64), anchor="mm")
    else:
        shown, ink = (editor.value[-room:], INK) if editor.value else (editor.hint, MUTED)
        ImageDraw.Draw(image).text((left, middle), " ".join(shown.split()), ink, font(44), anchor="lm")


def _text(image: Image.Image, view: View) -> None:
    left, top, right, bottom = view.rect
    step = view.size * LINE_HEIGHT
    lines = wrap(view.text, view.size, right - left)
    room = max(1, round((bottom - top) / step))
    if len(lines) > room:
        lines = (*lines[: room - 1], f"{lines[room - 1].rpartition(' ')[0] or lines[room - 1]}…")
    x, anchor = ((left + right) / 2, "mm") if view.centred else (left, "lm")
    y = (top + bottom - step * (len(lines) - 1)) / 2
    weight = view.size / 64 if view.bold else 0
    draw = ImageDraw.Draw(image)
    for number, line in enumerate(lines):
        draw.text((x, y + number * step), line, view.ink, font(view.size), anchor, stroke_width=weight)


@lru_cache(maxsize=128)
def icon_mask(name: str, size: int) -> Image.Image:
    mask = Image.new("L", (size * _OVERSAMPLE,) * 2)
    draw = ImageDraw.Draw(mask)
    unit = size * _OVERSAMPLE / 24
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
