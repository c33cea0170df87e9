"""What changed between two reads, leaving out clocks, counters and the dots after "Loading"."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

from phonewright.screen import Box, Node, Screen

_TICKING = re.compile(r"[\d\s.,:…]+")
#: Digits differ in width, so a clock pushes what is beside it. This is a share of the screen's width.
_MOST_PUSH = 0.04
_MOST_PARTS = 50


def changed_nodes(earlier: Screen, later: Screen) -> list[Node]:
    """Those of either read that are not in the other, at the same place."""
    if earlier.nodes == later.nodes:
        return []
    then, now = list(earlier.nodes), list(later.nodes)
    if len(then) == len(now):
        pairs = list(zip(then, now, strict=True))
        clocks = [new.box for old, new in pairs if _words(old) != _words(new) and _gist(old) == _gist(new)]
        most = later.size[0] * _MOST_PUSH
        then = [old._replace(box=new.box) if _is_pushed(old.box, new.box, clocks, most) else old for old, new in pairs]
    counts = Counter((_gist(node), node.box) for node in then)
    counts.subtract((_gist(node), node.box) for node in now)
    return [node for node in (*then, *now) if counts[_gist(node), node.box] and node.box.area]


def outermost(nodes: Sequence[Node]) -> list[Box]:
    """Their boxes, without those that lie within another; or, where there are many, one box around them all."""
    boxes: list[Box] = []
    for box in sorted({node.box for node in nodes}, key=lambda box: (-box.area, box)):
        if not any(outer.overlap(box) == box for outer in boxes):
            boxes.append(box)
        if len(boxes) > _MOST_PARTS:
            return [around([node.box for node in nodes])]
    return boxes


def around(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def _words(node: Node) -> str:
    return f"{node.text}\0{node.description}"


def _gist(node: Node) -> Hashable:
    return node.kind, node.id, node.package, node.flags, _TICKING.sub("", _words(node))


def _is_pushed(old: Box, new: Box, clocks: Sequence[Box], most: float) -> bool:
    is_level = (old.top, old.bottom) == (new.top, new.bottom)
    is_near = max(abs(old.left - new.left), abs(old.right - new.right)) <= most
    return old != new and is_level and is_near and any(new.shares_row(clock) for clock in clocks)
