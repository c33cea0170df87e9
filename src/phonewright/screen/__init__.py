"""A screen as data: its tree, its elements, its compact text, and how it changed. Nothing here talks to a phone."""

from phonewright.screen.element import Element
from phonewright.screen.geometry import Box, Point
from phonewright.screen.model import Screen
from phonewright.screen.render import called, element_line
from phonewright.screen.tree import Flag, Role
from phonewright.screen.words import fold, has_words, plain, printable, quote, same_words, tokens

__all__ = [
    "Box",
    "Element",
    "Flag",
    "Point",
    "Role",
    "Screen",
    "called",
    "element_line",
    "fold",
    "has_words",
    "plain",
    "printable",
    "quote",
    "same_words",
    "tokens",
]
