"""Sliders and steppers, and the number that each is set to."""

import re
from dataclasses import dataclass
from decimal import Decimal

from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.tree import Role
from phonewright.screen.words import plain

_NUMBER = re.compile(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?|-?\d+(?:[.,]\d+)?")
_LESS = re.compile(r"^-$|minus|decre|less|fewer|减")
_MORE = re.compile(r"^\+$|plus|incre|加")
_LONGEST_READING = 24


@dataclass(frozen=True)
class Stepper:
    """A number between a minus and a plus."""

    less: Element
    reading: Element
    more: Element

    @property
    def value(self) -> Decimal | None:
        return number_in(self.reading.value or self.reading.own_name)


def number_in(text: str) -> Decimal | None:
    """The one number in a short text, such as "60%" or "Volume: 7"."""
    found = _NUMBER.findall(plain(text)) if len(text) <= _LONGEST_READING else []
    if len(found) != 1:
        return None
    is_grouped = re.search(r",\d{3}(?!\d)", found[0])
    return Decimal(found[0].replace(",", "" if is_grouped else "."))


def slider_value(screen: Screen, slider: Element) -> Decimal | None:
    """Read a slider from its own words, or else from the one number near it that does not label an end."""
    if own := [number for part in slider.words if (number := number_in(part.text)) is not None]:
        return own[0]
    sliders = [each for each in screen.in_front if each.role is Role.SLIDER]

    def gap(one: Element, other: Element) -> int:
        return max(0, one.box.top - other.box.bottom, other.box.top - one.box.bottom)

    near = [
        each
        for each in screen.in_front
        if each.role is Role.TEXT and number_in(each.own_name) is not None
        if gap(each, slider) <= each.box.height * 1.5 and gap(each, slider) == min(gap(each, s) for s in sliders)
    ]
    middle = slider.box.centre[0]
    ends = [(a, b) for a in near for b in near if a.box.shares_row(b.box) and a.box.right < middle < b.box.left]
    readings = [each for each in near if not ends or each not in ends[-1]]
    return number_in(readings[0].own_name) if len(readings) == 1 else None


def steppers_on(screen: Screen) -> list[Stepper]:
    elements = screen.in_front
    rows = (Stepper(*elements[at : at + 3]) for at in range(len(elements) - 2))
    return [
        each
        for each in rows
        if (_is_called(each.less, _LESS) and _is_called(each.more, _MORE)) or _is_between_twin_icons(each)
        if each.value is not None
        if each.less.box.shares_row(each.reading.box) and each.more.box.shares_row(each.reading.box)
    ]


def _is_between_twin_icons(stepper: Stepper) -> bool:
    # Only a field, since a count of likes stands between two icons too.
    less = stepper.less.box
    field = stepper.reading.box
    more = stepper.more.box
    are_icons = all(each.is_icon and each.role is Role.BUTTON for each in (stepper.less, stepper.more))
    gaps = (field.left - less.right, more.left - field.right, less.width - more.width)
    is_tight = all(abs(gap) * 2 < less.width for gap in gaps)
    return stepper.reading.role is Role.FIELD and are_icons and is_tight


def _is_called(element: Element, way: re.Pattern[str]) -> bool:
    return any(way.search(plain(name)) for name in (element.own_name, element.label, element.id))
