"""From what a selector found, such as a caption or a row, to the control that holds the value."""

from collections.abc import Sequence

from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.tree import Flag, Role
from phonewright.screen.widgets.numbers import steppers_on
from phonewright.screen.words import fold

_TALLEST_ROW = 0.25


def is_switch(element: Element) -> bool:
    """Whether the tree says if it is on."""
    return Flag.CHECKABLE in element.flags or element.role in (Role.SWITCH, Role.CHECKBOX, Role.RADIO)


def switch_for(screen: Screen, element: Element) -> Element | None:
    return _control_for(screen, element, [each for each in screen.in_front if is_switch(each)])


def holder_for(screen: Screen, element: Element) -> Element | None:
    """The control whose value an element stands for: a wheel, slider, drop-down, field or stepper."""
    for stepper in (steppers := steppers_on(screen)):
        if element in (stepper.less, stepper.more):
            return stepper.reading
    wheels = [each for each in screen.in_front if each.role is Role.WHEEL]
    on_wheels = {index for wheel in wheels for index in screen.tree.subtree(wheel.index)}
    if element.index in on_wheels:
        return next(wheel for wheel in wheels if element.index in screen.tree.subtree(wheel.index))
    roles = (Role.SLIDER, Role.DROPDOWN, Role.FIELD)
    others = [each for each in screen.in_front if each.role in roles and each.index not in on_wheels]
    return _control_for(screen, element, list(dict.fromkeys([*wheels, *others, *(each.reading for each in steppers)])))


def is_caption(screen: Screen, element: Element) -> bool:
    """Whether it only names a control that stands apart from it, so that its words stay as the value changes."""
    holder = holder_for(screen, element)
    return holder is not None and not holder.box.overlap(element.box).area


def same_control(old: Screen, control: Element, new: Screen) -> Element | None:
    """The control after its value has changed, which may be all that it was called by."""
    kind = (control.role, control.id)
    before, after = ([e for e in screen.in_front if (e.role, e.id) == kind] for screen in (old, new))
    if (old.app, old.activity) != (new.app, new.activity):
        return None
    if control.id and len(before) == len(after) == 1:
        return after[0]
    # A ticked row may move down its list, and leave another in its place.
    if is_switch(control) and control.neighbour:
        after = [each for each in after if fold(each.neighbour) == fold(control.neighbour)]
    named = [each for each in after if control.name and each.name == control.name]
    if len(named) == 1 and sum(each.name == control.name for each in before) == 1:
        return named[0]
    there = [each for each in after if each.box.overlap(control.box).area * 2 > min(each.box.area, control.box.area)]
    if not there and len(before) == len(after) and control in before and not is_switch(control):
        # The page may shift by a line as it takes the value.
        moved = after[before.index(control)]
        return moved if abs(moved.box.top - control.box.top) <= control.box.height * 2 else None
    return min(there, key=lambda each: abs(each.box.area - control.box.area), default=None)


def _control_for(screen: Screen, element: Element, controls: Sequence[Element]) -> Element | None:
    if element in controls:
        return element
    tree = screen.tree
    named = [each for each in controls if element.own_name and fold(each.neighbour) == fold(element.own_name)]
    if len(named) == 1 and not element.takes_taps:
        return named[0]
    for holder in tree.lineage(element.index):
        inside = [each for each in controls if each.index in tree.subtree(holder)]
        is_own = holder == element.index or (tree.is_row(holder) and tree.nodes[holder].parent >= 0)
        if len(inside) == 1 and is_own and tree.nodes[holder].box.height <= screen.size[1] * _TALLEST_ROW:
            return inside[0]
        if inside:
            beside = [each for each in inside if each.box.shares_row(element.box)]
            if len(beside) == 1:
                return beside[0]
            return None if element.takes_taps else _control_after(screen, element, inside)
        if is_own and holder != element.index:
            break
    return None


def _control_after(screen: Screen, caption: Element, controls: Sequence[Element]) -> Element | None:
    after = screen.in_front[screen.in_front.index(caption) + 1 :][:2]
    return next((each for each in after if each in controls and (each is after[0] or after[0].is_icon)), None)
