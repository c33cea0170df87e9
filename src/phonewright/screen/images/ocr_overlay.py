"""Text that was read from a screenshot, laid over a screen whose tree has none."""

import dataclasses
import math
from collections.abc import Iterable

from phonewright.screen.geometry import Box, Point
from phonewright.screen.model import Screen
from phonewright.screen.touch import element_at
from phonewright.screen.tree import Flag, Node, Role

_KIND = "RecognisedText"
_REACH_ACROSS = 3
_REACH_DOWN = 1.5


def with_text(screen: Screen, lines: Iterable[tuple[str, Box]]) -> Screen:
    root = len(screen.nodes)
    found = [Node(root, Role.TEXT, _KIND, box, text, package=screen.app) for text, box in lines]
    window = Node(-1, Role.LAYOUT, _KIND, screen.box, package=screen.app)
    return dataclasses.replace(screen, nodes=(*screen.nodes, window, *found)) if found else screen


def is_recognised(screen: Screen) -> bool:
    return bool(screen.nodes) and screen.nodes[-1].kind == _KIND


def without_text(screen: Screen) -> Screen:
    if not is_recognised(screen):
        return screen
    return dataclasses.replace(screen, nodes=tuple(node for node in screen.nodes if node.kind != _KIND))


def shows_only_pixels(screen: Screen, point: Point) -> bool:
    """Whether the tree says nothing of what is drawn at a point, as in a game or an empty web view."""
    under = element_at(bare := without_text(screen), point)
    return bare.is_blank or under is None or under.role is Role.WEB


def with_buttons_at(screen: Screen, point: Point) -> Screen:
    """Make buttons of the recognised words near a point, since pixels do not say what is a button.

    A wide button may be pressed far from its label, so the nearest words on the finger's level count at any distance.
    """

    def gaps(node: Node) -> tuple[float, ...]:
        """From the finger, across and down, in heights of the line."""
        box = node.box
        return tuple(max(box[axis] - at, at - box[axis + 2], 0) / max(box.height, 1) for axis, at in enumerate(point))

    level = [node for node in screen.nodes if node.kind == _KIND and node.text and gaps(node)[1] <= _REACH_DOWN]
    nearest = min(level, key=lambda node: math.hypot(*gaps(node)) * node.box.height, default=None)
    near = [node for node in level if node is nearest or gaps(node)[0] <= _REACH_ACROSS]

    def pressed(node: Node) -> Node:
        left, top, right, bottom = node.box
        x, y = point
        box = Box(min(left, x), min(top, y), max(right, x + 1), max(bottom, y + 1))
        return node._replace(role=Role.BUTTON, box=box, flags=frozenset({Flag.CLICKABLE}))

    return dataclasses.replace(screen, nodes=tuple(pressed(node) if node in near else node for node in screen.nodes))
