"""Draws views into a picture."""

from functools import lru_cache

from PIL import Image, ImageChops, ImageColor, ImageDraw

from phonewright.sim.fonts import LINE_HEIGHT, font, wrap
from phonewright.sim.icons import icon_mask
from phonewright.sim.view import INK, LINE, MUTED, WHITE, Editor, Rect, View, clip, is_empty

_FOCUS = "#2f6fed"
FIELD_PADDING, CHARACTER_WIDTH = 40, 24


def paint(image: Image.Image, view: View, focus: Editor | None = None) -> None:
    if is_empty(clip(view.rect, (0, 0, *image.size))):
        return
    focused = view.editor is not None and view.editor is focus
    if view.dims:
        _dim(image)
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


def looks(view: View, focus: Editor | None) -> object:
    """Equal for two views that `paint` draws alike."""
    editor = view.editor and (view.editor.value, view.editor.hint, view.editor.password, view.editor is focus)
    plain = tuple(value for value in vars(view).values() if value is None or isinstance(value, str | int | tuple))
    return plain, editor, bool(view.scroll), tuple(looks(child, focus) for child in view.children)


def _dim(image: Image.Image) -> None:
    image.paste(image.point(lambda level: level * 45 // 100))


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
    if isinstance(fill, str):
        image.paste(fill, rect, _rounded(*size, radius))
    else:
        ends = [Image.new("RGB", (256, 256), ImageColor.getrgb(colour)) for colour in fill]
        gradient = Image.composite(ends[1], ends[0], Image.linear_gradient("L"))
        image.paste(gradient.resize(size, Image.Resampling.BILINEAR), rect, _rounded(*size, radius))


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
    left, middle = rect[0] + FIELD_PADDING, (rect[1] + rect[3]) // 2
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
    lines, room = wrap(view.text, view.size, right - left), max(1, round((bottom - top) / step))
    if len(lines) > room:
        lines = (*lines[: room - 1], f"{lines[room - 1].rpartition(' ')[0] or lines[room - 1]}…")
    x, anchor = ((left + right) / 2, "mm") if view.centred else (left, "lm")
    y = (top + bottom - step * (len(lines) - 1)) / 2
    weight = view.size / 64 if view.bold else 0
    draw = ImageDraw.Draw(image)
    for number, line in enumerate(lines):
        draw.text((x, y + number * step), line, view.ink, font(view.size), anchor, stroke_width=weight)
