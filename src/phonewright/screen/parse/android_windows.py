"""Makes one screen of a dump that has all of Android's windows, each with its layer."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from phonewright.screen.geometry import Box
from phonewright.screen.model import Overlay, Screen
from phonewright.screen.parse import common
from phonewright.screen.tree import Flag, Node

# AccessibilityWindowInfo's types.
APPLICATION = "1"
KEYBOARD = "2"
SYSTEM = "3"
_THICKEST_BAR = 0.15
#: A window's bounds are the box around all that takes touches, so those of an edge panel can be the whole screen.
_LARGEST_SOLID = 0.8


@dataclass(frozen=True)
class Window:
    #: Its root's position among the nodes.
    root: int
    type: str
    layer: int
    box: Box
    is_focused: bool
    is_active: bool

    @classmethod
    def of(cls, root: int, attributes: Mapping[str, str]) -> "Window":
        return cls(
            root,
            attributes.get("window-type", ""),
            common.parse_number(attributes.get("window-layer", "")),
            common.parse_bounds(attributes.get("window-bounds") or attributes.get("bounds", "")),
            attributes.get("window-focused") == "true",
            attributes.get("window-active") == "true",
        )


def arranged(whole: Screen, windows: Sequence[Window]) -> Screen:
    """The window in front and its app's pop-ups. Of other windows only the place is kept: a banner has private text."""
    keyboard = next((each.box for each in windows if each.type == KEYBOARD and each.box.area), None)
    others = sorted((each for each in windows if each.type != KEYBOARD), key=lambda each: each.layer)
    eligible = [each for each in others if each.is_focused or each.is_active or each.type == APPLICATION]
    if not eligible:
        return Screen((), whole.size, keyboard=keyboard)
    front = max(eligible, key=lambda each: (each.is_focused, each.is_active, each.layer))
    app = whole.nodes[front.root].package
    above = [each for each in others if each.layer > front.layer]
    pop_ups = [each for each in above if each.type == APPLICATION and whole.nodes[each.root].package == app]
    bar = next((each for each in above if _is_navigation_bar(each, whole.box)), None)
    nodes: list[Node] = []
    for rank, window in enumerate([front, *pop_ups]):
        root = len(nodes)
        nodes += _shown(whole, window, root)
        if rank:
            nodes[root] = nodes[root]._replace(layer=nodes[0].layer + rank)
    overlays = [
        Overlay(box, "a system window, such as a notification" if each.type == SYSTEM else "another app's window")
        for each in above
        if each is not bar and each not in pop_ups
        for box in _solid_parts(whole, each)
        if box.overlap(front.box).area
    ]
    return dataclasses.replace(
        whole,
        nodes=tuple(nodes),
        app=app,
        keyboard=keyboard,
        navigation_bar=bar.box if bar else None,
        overlays=tuple(overlays),
    )


def _shown(whole: Screen, window: Window, first: int) -> Iterator[Node]:
    """A window's nodes, numbered from `first`. As in the stock dump, a hidden one is left out with its children."""
    places = {-1: -1}
    for index in whole.tree.subtree(window.root):
        node = whole.nodes[index]
        if node.parent in places and (index == window.root or Flag.HIDDEN not in node.flags):
            places[index] = first + len(places) - 1
            yield node._replace(parent=places[node.parent])


def _is_navigation_bar(window: Window, screen: Box) -> bool:
    box = window.box
    is_along_bottom = box.width == screen.width and box.bottom == screen.bottom
    is_along_side = box.height == screen.height and (box.left == screen.left or box.right == screen.right)
    return window.type == SYSTEM and (is_along_bottom or is_along_side) and 0 < box.area < screen.area * _THICKEST_BAR


def _solid_parts(whole: Screen, window: Window) -> list[Box]:
    if window.box.area < whole.box.area * _LARGEST_SOLID:
        return [window.box]
    return [node.box for node in _shown(whole, window, 0) if Flag.CLICKABLE in node.flags or node.has_words]
