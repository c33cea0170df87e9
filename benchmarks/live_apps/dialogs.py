"""The windows that Android draws for a web page: the list of a `<select>`, and `confirm()`."""

import io
from dataclasses import dataclass

from PIL import Image, ImageDraw

_LEFT, _RIGHT, _MIDDLE, _ROW = 90, 990, 1200, 144


@dataclass(frozen=True)
class Part:
    kind: str
    text: str
    id: str
    bounds: tuple
    #: What a tap on it answers. None where it cannot be tapped.
    answer: object = None
    checked: bool | None = None


@dataclass(frozen=True)
class Dialog:
    """As on Android, it is the only window in a dump while it shows."""

    kind: str
    bounds: tuple
    parts: list

    @classmethod
    def choice(cls, options, chosen):
        top = _MIDDLE - len(options) * _ROW // 2
        rows = [(_LEFT, top + at * _ROW, _RIGHT, top + (at + 1) * _ROW) for at in range(len(options))]
        parts = [Part("CheckedTextView", text, "text1", rows[at], at, at == chosen) for at, text in enumerate(options)]
        return cls("ListView", (_LEFT, top, _RIGHT, rows[-1][3]), parts)

    @classmethod
    def question(cls, message):
        parts = [
            Part("TextView", message, "message", (150, 1020, 930, 1230)),
            Part("Button", "Cancel", "button2", (510, 1260, 735, 1404), False),
            Part("Button", "OK", "button1", (750, 1260, 960, 1404), True),
        ]
        return cls("LinearLayout", (_LEFT, 960, _RIGHT, 1440), parts)

    def holds(self, point):
        return _within(point, self.bounds)

    def answer_at(self, point):
        return next((part.answer for part in self.parts if _within(point, part.bounds)), None)

    def xml(self, node, package):
        def line(part):
            flags = {"clickable": part.answer is not None, "checkable": part.checked is not None}
            flags = {name: str(bool(on)).lower() for name, on in (flags | {"checked": part.checked}).items()}
            return node(part.kind, part.bounds, part.text, "", package, resource_id=f"android:id/{part.id}", **flags)

        return node(self.kind, self.bounds, "", "".join(map(line, self.parts)), package)

    def picture(self, size):
        image = Image.new("RGBA", size, "gray")
        draw = ImageDraw.Draw(image)
        draw.rectangle(self.bounds, "white")
        for part in self.parts:
            words = part.text + " (o)" * bool(part.checked)
            draw.text((part.bounds[0] + 40, part.bounds[1] + 48), words, "black", font_size=40)
        return image

    def png(self, size):
        self.picture(size).save(data := io.BytesIO(), "PNG", compress_level=1)
        return data.getvalue()


def _within(point, box):
    return box[0] <= point[0] < box[2] and box[1] <= point[1] < box[3]
