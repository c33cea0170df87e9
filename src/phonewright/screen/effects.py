"""Whether an input changed what a screen says, as against a clock that ticked or a focus that moved."""

from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.select.match import shown
from phonewright.screen.select.selector import Selector
from phonewright.screen.tree import Flag, Role
from phonewright.screen.view import advance, setting
from phonewright.screen.words import without_clocks

_STATES = frozenset({Flag.CHECKED, Flag.SELECTED, Flag.DISABLED})


def has_changed(before: Screen, after: Screen, selector: Selector | None = None) -> bool:
    """Whether the content differs. With a selector, only what it finds and the row around that count."""
    if before.unreadable or after.unreadable:
        return False
    if (before.app, before.activity) != (after.app, after.activity):
        return True
    if selector is None:
        return _content(before) != _content(after)
    then, now = ([match.element for match in shown(each, selector)] for each in (before, after))
    if any(element.role is not Role.FIELD for element in now):
        then, now = ([element for element in each if element.role is not Role.FIELD] for each in (then, now))
    return [_in_its_row(before, each) for each in then] != [_in_its_row(after, each) for each in now]


def turned_the_page(before: Screen, after: Screen) -> bool:
    """Whether so much is new that it is another page, or a sheet or a menu over this one."""
    return advance(advance(None, before)[0], after)[1] == "whole"


def _content(screen: Screen) -> list[object]:
    return [_state(each) for each in screen.in_front if each.role not in (Role.LIST, Role.PROGRESS)]


def _in_its_row(screen: Screen, element: Element) -> object:
    return _state(element), setting(screen, element, without_clocks)


def _state(element: Element) -> object:
    words = [without_clocks(part.text) for part in element.texts + element.descriptions]
    return element.role, words, element.value, element.flags & _STATES
