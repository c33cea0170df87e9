"""Looks for a missing target behind a page's menus, drawers and tabs, and closes each again where it is not there."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from phonewright.devices.inputs import Key, Touch
from phonewright.errors import Ambiguous, Covered, NotFound
from phonewright.guard.risk.inputs import assess
from phonewright.guard.risk.lexicon import Lexicon
from phonewright.routines.memory import Sighting
from phonewright.routines.recall import exactly, recall
from phonewright.routines.targets import lasting_selector
from phonewright.screen.effects import has_changed
from phonewright.screen.element import Element
from phonewright.screen.match import find, shown
from phonewright.screen.model import Screen
from phonewright.screen.navigation import is_tab, opens_a_menu, tabs_beside
from phonewright.screen.relocate import is_other_screen
from phonewright.screen.relocate.rows import Rows
from phonewright.screen.selector import Selector
from phonewright.screen.touch import tap_point
from phonewright.screen.tree import Flag, Role
from phonewright.screen.words import plain
from phonewright.session.actions import Action, PressKey, Tap

_MOST_PLACES = 6
_CLOSES = re.compile(r"(close|hide|dismiss)( \w+){0,2}|[×✕✖]|关闭")


class Found(NamedTuple):
    #: What had to be tapped first.
    opener: Sighting
    screen: Screen
    target: Element


def look_behind(
    missing: Sighting, screen: Screen, words: Lexicon, perform: Callable[[Action], Screen | None], *, in_tabs: bool
) -> Found | None:
    """`perform` makes an input and gives the screen after it, or None if it was not done."""
    start = screen
    for selector, way_back in _places(missing, screen, words, in_tabs=in_tabs)[:_MOST_PLACES]:
        openers = shown(screen, selector)
        if len(openers) != 1:
            continue
        opener = Sighting("tap", selector, screen, openers[0].element.index, openers[0].box.centre)
        if (opened := perform(Tap(selector=selector))) is None:
            return None
        if target := _target(missing, screen, opened, is_tab=way_back is not None):
            return Found(opener, opened, target)
        closed = perform(_undoing(selector, way_back, screen, opened)) if has_changed(screen, opened) else opened
        if closed is None or is_other_screen(start, closed):
            return None
        screen = closed
    return None


def _places(
    missing: Sighting, screen: Screen, words: Lexicon, *, in_tabs: bool
) -> list[tuple[Selector, Selector | None]]:
    """What opens each, and for a tab, the tab that leads back."""
    old, element = missing.screen, missing.element
    if element is None or old.app != screen.app:
        return []
    rows = Rows(screen)
    harmless = [
        each
        for each in screen.in_front
        if each.takes_taps and (opens_a_menu(each) or is_tab(screen, each))
        if (point := tap_point(screen, each, each.box)) and assess(screen, Touch(point), words) is None
    ]
    # A row's menu acts on that row, and another page's menu on that page.
    is_its_page = not is_other_screen(old, screen, element) and not Rows(old).of(element).is_entry
    menus = [each for each in harmless if opens_a_menu(each) and is_its_page and not rows.of(each).is_entry]
    places: list[tuple[Selector, Selector | None]] = [(exactly(lasting_selector(screen, each)), None) for each in menus]
    for tab in harmless if in_tabs else ():
        current = [each for each in tabs_beside(screen, tab) if Flag.SELECTED in each.flags]
        if is_tab(screen, tab) and len(current) == 1 and current[0] is not tab:
            places.append((exactly(lasting_selector(screen, tab)), exactly(lasting_selector(screen, current[0]))))
    return places


def _target(missing: Sighting, closed: Screen, opened: Screen, *, is_tab: bool) -> Element | None:
    """In a menu, the one new control with its very words. Another tab's "Add" adds something else."""
    element = missing.element
    assert element
    if is_tab and not is_other_screen(missing.screen, opened, element):
        with suppress(NotFound, Ambiguous, Covered):
            return recall(missing, opened).element
    if not element.words or element.role is Role.FIELD:
        return None
    name = Selector(text=element.words[0].text, exact=True)
    found = find(opened, name, lambda each: each.takes_taps and not each.is_behind)
    if len(found) != 1 or any(match.element.takes_taps for match in shown(closed, name)):
        return None
    return found[0].element if not is_tab or _was_a_way_in(missing) else None


def _was_a_way_in(missing: Sighting) -> bool:
    element = missing.element
    return element is not None and (element.role is Role.ITEM or is_tab(missing.screen, element))


def _undoing(opener: Selector, way_back: Selector | None, closed: Screen, opened: Screen) -> Action:
    if way_back:
        return Tap(selector=way_back)
    # Back would leave a page whose menu is only a part of it.
    for match in shown(opened, opener):
        if tap_point(opened, match.element, match.box):
            return Tap(selector=opener)
    fresh = (each for each in opened.in_front if each.takes_taps and each.own_name)
    closers = [each for each in fresh if _CLOSES.fullmatch(plain(each.own_name))]
    closers = [
        each for each in closers if each.is_icon or not each.texts if not shown(closed, Selector(text=each.own_name))
    ]
    return Tap(selector=exactly(lasting_selector(opened, closers[0]))) if len(closers) == 1 else PressKey(key=Key.BACK)
