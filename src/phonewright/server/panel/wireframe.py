"""A screen drawn from its tree, for where there is no screenshot or the app blocks capture."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rich.cells import cell_len, chop_cells

from phonewright.screen import Box, Element, Flag, Role, Screen
from phonewright.server.panel.templating import render

#: A letter's width, and a line's height, as shares of the size of the type.
_LETTER = 0.55
_LEADING = 1.2
_MOST_ELEMENTS = 400


@dataclass(frozen=True)
class _Line:
    """A line of text, placed and sized."""

    text: str
    x: int
    y: int
    size: int
    style: str


def wireframe(screen: Screen, mark: Box | None = None) -> str:
    elements = screen.elements[:_MOST_ELEMENTS]
    unit = max(1, min(screen.size) // 90)
    shapes = [(_shape(e), e.box) for e in elements if _shape(e) and e.box.area * 2 < screen.box.area]
    lines = [line for element in elements for line in _words(element, unit)]
    if screen.is_blank:
        lines += _fitted(screen.gap, Box(unit * 8, 0, screen.size[0] - unit * 8, screen.size[1]), unit, "faint middle")
    return render("wireframe.svg", screen=screen, shapes=shapes, lines=lines, mark=mark, unit=unit)


def _shape(element: Element) -> str:
    if element.role in (Role.FIELD, Role.IMAGE):
        return element.role.lower()
    if not element.takes_taps:
        return ""
    return "chosen" if element.flags & {Flag.CHECKED, Flag.SELECTED} else "control"


def _words(element: Element, unit: int) -> Iterator[_Line]:
    box = element.box
    if element.role is Role.FIELD:
        within = Box(box.left + unit * 3, box.top, box.right - unit * 3, box.bottom)
        yield from _fitted(element.value or element.hint, within, unit, "" if element.value else "faint")
        return
    for part in element.texts or element.descriptions[:1]:
        is_centred = element.takes_taps and len(element.texts) < 2 and abs(part.box.centre[0] - box.centre[0]) <= unit
        style = f"{'' if element.texts else 'faint'} {'middle' if is_centred else ''}"
        yield from _fitted(part.text, part.box, unit, style.strip())


def _fitted(text: str, box: Box, unit: int, style: str) -> Iterator[_Line]:
    """The text in the largest type that fits the box."""
    for size in range(max(min(int(box.height / _LEADING), unit * 5), unit * 2), unit * 2 - 1, -max(1, unit // 4)):
        rows = _wrapped(text[:400], max(2, int(box.width / (size * _LETTER))))
        if len(rows) * size * _LEADING <= box.height:
            break
    rows = rows[: max(1, int(box.height / (size * _LEADING)))]
    x = box.centre[0] if "middle" in style else box.left
    top = box.centre[1] - len(rows) * size * _LEADING / 2
    for number, row in enumerate(rows):
        yield _Line(row, x, int(top + size * (number * _LEADING + 0.95)), size, style)


def _wrapped(text: str, width: int) -> list[str]:
    rows: list[str] = []
    # XML has no way to write the last two characters.
    for word in re.sub("[\ufffe\uffff]", "", text).split():
        if rows and cell_len(f"{rows[-1]} {word}") <= width:
            rows[-1] += f" {word}"
        else:
            rows += chop_cells(word, width)
    return rows
