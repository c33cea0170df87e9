"""Reads the text on a screenshot, with the `ocr` extra, and lays it over a screen whose tree has none."""

import dataclasses
import math
import os
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any

from phonewright.errors import SettingsError
from phonewright.screen.geometry import Box, Point
from phonewright.screen.model import Screen
from phonewright.screen.touch import element_at
from phonewright.screen.tree import Flag, Node, Role

HOW_TO_INSTALL = 'To select its text, install the ocr extra: `pip install ".[ocr]"` in a checkout.'
_LONGEST_SIDE = 1280
_LEAST_CONFIDENCE = 0.7
_STATUS_BAR_SHARE = 0.04
_KIND = "RecognisedText"
_REACH_ACROSS = 3
_REACH_DOWN = 1.5


@cache
def is_installed() -> bool:
    return all(find_spec(name) for name in ("rapidocr", "onnxruntime"))


@lru_cache(maxsize=2)
def read_lines(png: bytes, screen_size: tuple[int, int]) -> tuple[tuple[str, Box], ...]:
    """Read each line, with its box on a screen of that size. The status bar is left out, as from a tree."""
    from phonewright.screen.images.picture import Picture, rescaled

    image = Picture.of(png).colour
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    found = _engine()(image)
    lines = []
    for text, corners in zip(found.txts or (), found.boxes if found.txts else (), strict=True):
        box = Box(*(int(edge) for edge in (*corners.min(axis=0), *corners.max(axis=0))))
        if box.centre[1] > image.height * _STATUS_BAR_SHARE and text.strip():
            lines.append((text.strip(), rescaled(box, image.size, screen_size)))
    return tuple(lines)


@cache
def _engine() -> Any:
    # ONNX Runtime reports to its makers unless this is set before it loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    settings = {"use_cls": False, "text_score": _LEAST_CONFIDENCE, "log_level": "error"}
    try:
        from rapidocr import RapidOCR

        return RapidOCR(params={f"Global.{name}": value for name, value in settings.items()})
    except (ImportError, OSError) as error:
        # Going on without it would quietly switch the risk rules off where the owner counts on them.
        raise SettingsError(
            f"The ocr extra is installed, but cannot be loaded: {error}.",
            "Install what it lacks (on a Linux server, often libgl1), or set PHONEWRIGHT_OCR=false.",
        ) from None


def with_text(screen: Screen, lines: Iterable[tuple[str, Box]]) -> Screen:
    root = len(screen.nodes)
    found = [Node(root, Role.TEXT, _KIND, box, text, package=screen.app) for text, box in lines]
    top = max((screen.nodes[at].layer for at in screen.tree.windows), default=0)
    window = Node(-1, Role.LAYOUT, _KIND, screen.box, package=screen.app, layer=top)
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
