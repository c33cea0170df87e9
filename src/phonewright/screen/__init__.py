"""A screen as data: its tree, its elements, its compact text, and how it changed. Nothing here talks to a phone."""

from phonewright.screen.element import FORM_ROLES, Element
from phonewright.screen.geometry import Box, Point
from phonewright.screen.model import Overlay, Screen, screen_from_json, screen_to_json
from phonewright.screen.render import called, element_line
from phonewright.screen.touch import bar_over, covers, element_at, overlays_on, tap_point
from phonewright.screen.tree import Flag, Node, Role
from phonewright.screen.words import (
    as_whole_words,
    fold,
    has_words,
    is_stable,
    plain,
    printable,
    quote,
    same_words,
    tokens,
)
