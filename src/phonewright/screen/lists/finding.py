"""Which node of a screen is a list that runs down the page."""

import re
from collections import Counter

from phonewright.screen.model import Screen
from phonewright.screen.tree import Flag, Node, Role

_SIDEWAYS = re.compile("Pager|Horizontal|Gallery|ScreenView|Swiper")
#: A list that scrolls within another is the main one if it holds this share of that one's texts.
_INNER_SHARE = 0.6


def is_list(screen: Screen, index: int) -> bool:
    """Android calls a list scrollable only while it has more than fits."""
    node = screen.nodes[index]
    may_be = Flag.SCROLLABLE in node.flags or node.role is Role.LIST or node.kind.endswith("ScrollView")
    is_control = node.role in (Role.DROPDOWN, Role.FIELD, Role.WHEEL) or "NumberPicker" in node.kind
    return may_be and node.visible and not is_control and not runs_sideways(screen, index)


def runs_sideways(screen: Screen, index: int) -> bool:
    node = screen.nodes[index]
    boxes = [screen.nodes[child].box for child in screen.tree.children(index) if screen.nodes[child].visible]
    is_one_line = len(boxes) > 1 and all(b.shares_row(boxes[0]) and not b.shares_column(boxes[0]) for b in boxes[1:])
    is_filled = is_one_line and max(box.height for box in boxes) * 2 > node.box.height
    return bool(_SIDEWAYS.search(node.kind)) or (is_filled and Flag.SCROLLABLE in node.flags)


def scroller_of(screen: Screen, index: int) -> int | None:
    """The list itself or, where it is laid out whole on a page that scrolls, that page."""
    scrolling = (at for at in screen.tree.lineage(index) if Flag.SCROLLABLE in screen.nodes[at].flags)
    return next((at for at in scrolling if is_list(screen, at)), None)


def main_list(screen: Screen) -> int | None:
    """The list that shows the most texts."""
    texts = {at: _texts_in(screen, at) for at in _in_front(screen) if is_list(screen, at)}
    best = max(texts, key=lambda at: (texts[at], screen.nodes[at].box.area if not texts[at] else at), default=None)
    if best is None:
        return _longest_column(screen, _in_front(screen))
    for at in screen.tree.subtree(best)[1:]:
        if texts.get(at, 0) > texts[best] * _INNER_SHARE and Flag.SCROLLABLE in screen.nodes[at].flags:
            best = at
    return best


def list_around(screen: Screen, index: int) -> int | None:
    """The list that this node is, or is in."""
    lineage = list(screen.tree.lineage(index))
    found = next((at for at in lineage if is_list(screen, at)), None)
    return found if found is not None else _longest_column(screen, lineage)


def same_list(old: Node, screen: Screen) -> int | None:
    """The list on a later screen. It may have grown, as a toolbar folded away."""
    alike = [
        at
        for at in _in_front(screen)
        if (node := screen.nodes[at]).visible and (node.kind, node.id) == (old.kind, old.id)
        if node.flags & {Flag.SCROLLABLE} == old.flags & {Flag.SCROLLABLE} or (node.id and is_list(screen, at))
        if node.box.overlap(old.box).area * 2 > min(node.box.area, old.box.area)
    ]
    return min(alike, key=lambda at: _distance(screen.nodes[at], old), default=None)


def _distance(one: Node, other: Node) -> int:
    return sum(abs(a - b) for a, b in zip(one.box, other.box, strict=True))


def _in_front(screen: Screen) -> list[int]:
    return [at for at in range(len(screen.nodes)) if at not in screen.tree.behind]


def _texts_in(screen: Screen, index: int) -> int:
    return sum(screen.nodes[at].visible and screen.nodes[at].has_words for at in screen.tree.subtree(index)[1:])


def _longest_column(screen: Screen, among: list[int]) -> int | None:
    """A short list on a web page has no mark of its own, and is known by its rows of one shape and height."""

    def rows(index: int) -> int:
        inner = (at for at in screen.tree.children(index) if screen.tree.is_row(at) and _texts_in(screen, at) > 1)
        return max(Counter(screen.nodes[at].box.height // 8 for at in inner).values(), default=0)

    best = max(among, key=rows, default=None)
    return best if best is not None and rows(best) > 1 else None
