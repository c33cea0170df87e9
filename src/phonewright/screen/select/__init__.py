"""Selectors: finding the element that one describes, and writing one for an element."""

from phonewright.screen.select.match import Accept, find, shown
from phonewright.screen.select.matches import Match
from phonewright.screen.select.selector import Selector, Words, literal, parse_selector
