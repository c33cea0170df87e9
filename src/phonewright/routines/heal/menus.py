"""Looks for a missing target behind a page's menus, drawers and tabs, and closes each again where it is not there."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from phonewright.actions import PressKey, Tap
from phonewright.devices.inputs import Key, Touch
from phonewright.errors import Ambiguous, Covered, NotFound
from phonewright.gate import Action
from phonewright.policy.risk.inputs import assess
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.routines.heal.find_target import exactly, find_target
from phonewright.routines.memory import RecordedTarget
from phonewright.routines.targets import lasting_selector
from phonewright.screen import Element, Flag, Role, Screen, plain, tap_point
from phonewright.screen.effects import has_changed
from phonewright.screen.navigation import is_tab, opens_a_menu, tabs_beside
from phonewright.screen.relocate import is_other_screen, is_same_screen
from phonewright.screen.relocate.entries import is_data
from phonewright.screen.relocate.rows import Rows
from phonewright.screen.select import Selector, find, shown
from phonewright.screen.widgets.settable import is_switch

_MOST_PLACES = 6
_CLOSES = re.compile(r"(close|hide|dismiss)( \w+){0,2}|[×✕✖]|关闭")


class Found(NamedTuple):
    #: What had to be tapped first.
    opener: RecordedTarget
    screen: Screen
    target: Element


def look_behind(
    missing: RecordedTarget,
    screen: Screen,
    words: Lexicon,
    perform: Callable[[Action], Screen | None],
    *,
    in_tabs: bool,
    is_a_way_in: bool,
) -> Found | None:
    """`perform` makes an input and gives the screen after it, or None if it was not done.

    Another tab's "Add" adds something else. So on another tab only the remembered page is looked for, unless the
    target is a setting or `is_a_way_in` to a page, which are the same wherever they stand.
    """
    old = missing.screen
    element = missing.element
    if element is None or old.app != screen.app or opens_a_menu(element):
        return None
    is_entry = Rows(old).of(element).is_entry
    is_its_page = not is_other_screen(old, screen, element)
    goes_by_name = (is_a_way_in or missing.verb == "set_value") and not (is_entry and is_data(old, element))
    # A row's button belongs to its row, and another page's menu to that page.
    in_menus = is_its_page and (goes_by_name or not is_entry)
    places = _places(screen, words, in_menus=in_menus, in_tabs=in_tabs and (goes_by_name or not is_its_page))
    start = screen
    for selector, way_back in places[:_MOST_PLACES]:
        openers = shown(screen, selector)
        if len(openers) != 1:
            continue
        opener = RecordedTarget("tap", selector, screen, openers[0].element.index, openers[0].box.centre)
        if (opened := perform(Tap(selector=selector))) is None:
            return None
        target = _on_its_page(missing, opened) if way_back and not is_its_page else None
        if target := target or (_by_name(element, screen, opened) if goes_by_name or not way_back else None):
            return Found(opener, opened, target)
        closed = perform(_undoing(selector, way_back, screen, opened)) if has_changed(screen, opened) else opened
        if closed is None or is_other_screen(start, closed):
            return None
        screen = closed
    return None


def _places(screen: Screen, words: Lexicon, *, in_menus: bool, in_tabs: bool) -> list[tuple[Selector, Selector | None]]:
    """What opens each, and for a tab, the tab that leads back."""
    rows = Rows(screen)
    harmless = [
        each
        for each in screen.in_front
        if each.takes_taps and (opens_a_menu(each) or is_tab(screen, each))
        if (point := tap_point(screen, each, each.box)) and assess(screen, Touch(point), words) is None
    ]
    menus = [each for each in harmless if in_menus and opens_a_menu(each) and not rows.of(each).is_entry]
    places: list[tuple[Selector, Selector | None]] = [(exactly(lasting_selector(screen, each)), None) for each in menus]
    for tab in harmless if in_tabs else ():
        current = [each for each in tabs_beside(screen, tab) if Flag.SELECTED in each.flags]
        if is_tab(screen, tab) and len(current) == 1 and current[0] is not tab:
            places.append((exactly(lasting_selector(screen, tab)), exactly(lasting_selector(screen, current[0]))))
    return places


def _on_its_page(missing: RecordedTarget, screen: Screen) -> Element | None:
    with suppress(NotFound, Ambiguous, Covered):
        return find_target(missing, screen).element if is_same_screen(missing.screen, screen) else None
    return None


def _by_name(element: Element, closed: Screen, opened: Screen) -> Element | None:
    """The one control with its very words that has come up."""
    if not element.name or element.role is Role.FIELD or (element.is_icon and not is_switch(element)):
        return None
    name = Selector(text=element.words[0].text if element.words else element.name, exact=True)
    before, after = (find(each, name, lambda e: e.takes_taps and not e.is_behind) for each in (closed, opened))
    return after[0].element if len(after) == 1 and not before else None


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
