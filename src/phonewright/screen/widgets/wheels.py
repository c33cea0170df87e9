"""Picker wheels: a short column of values, of which the one in the middle is chosen."""

import re
from dataclasses import dataclass
from itertools import pairwise

from phonewright.screen.geometry import Box
from phonewright.screen.tree import Flag, Role, Tree

_WHEEL_CLASS = re.compile(r"NumberPicker|WheelView|WheelPicker|PickerView|TextPicker")
_MOST_ROWS = 9
_MOST_NODES = 40
_LONGEST_VALUE = 24
#: In rows: how far a value may be from its place.
_SLACK = 0.3


@dataclass(frozen=True)
class Wheel:
    #: From top to bottom.
    values: tuple[str, ...]
    boxes: tuple[Box, ...]
    chosen: int

    @property
    def value(self) -> str:
        return self.values[self.chosen]

    @property
    def row_height(self) -> int:
        nearest = self.chosen + 1 if self.chosen + 1 < len(self.boxes) else self.chosen - 1
        return abs(self.boxes[nearest].centre[1] - self.boxes[self.chosen].centre[1])


def wheel_at(tree: Tree, index: int, screen: Box) -> Wheel | None:
    """The wheel that this node is, by its class or by its shape."""
    node = tree.nodes[index]
    inner = tree.subtree(index)[1:]
    is_named = bool(_WHEEL_CLASS.search(node.kind))
    if not (is_named or Flag.SCROLLABLE in node.flags) or len(inner) > _MOST_NODES:
        return None
    rows = [tree.nodes[at] for at in inner if tree.nodes[at].visible and tree.nodes[at].text.strip()]
    rows.sort(key=lambda row: row.box.top)
    if not 2 <= len(rows) <= _MOST_ROWS or any(above.box.shares_row(below.box) for above, below in pairwise(rows)):
        return None
    x, y = node.box.centre
    chosen = min(range(len(rows)), key=lambda at: abs(rows[at].box.centre[1] - y))
    wheel = Wheel(tuple(row.text.strip() for row in rows), tuple(row.box for row in rows), chosen)
    if is_named:
        return wheel
    slack = wheel.row_height * _SLACK
    is_small = node.box.width * 10 < screen.width * 7 and node.box.height <= wheel.row_height * _MOST_ROWS
    is_centred = abs(rows[chosen].box.centre[1] - y) <= slack and all(
        abs(row.box.centre[0] - x) <= slack and len(row.text) <= _LONGEST_VALUE for row in rows
    )
    # A menu has the same shape, but its rows are buttons and none of them is chosen.
    is_menu = any(Flag.CLICKABLE in tree.nodes[at].flags or tree.nodes[at].role is Role.ITEM for at in inner)
    is_counting = node.role is not Role.LIST and all(value[0].isdigit() for value in wheel.values)
    return wheel if is_small and is_centred and (is_counting or not is_menu) else None
