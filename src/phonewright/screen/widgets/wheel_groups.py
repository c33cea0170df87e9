"""Wheels side by side, which together are a time of day or a date."""

import re
from datetime import date, time

from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.tree import Role
from phonewright.screen.widgets.dates import month_named
from phonewright.screen.widgets.wheels import wheel_at
from phonewright.screen.words import fold

_HALVES = {"am": 0, "a.m.": 0, "上午": 0, "午前": 0, "오전": 0, "pm": 1, "p.m.": 1, "下午": 1, "午後": 1, "오후": 1}


def ordinal(value: str) -> int | None:
    """A value's place in the order of its wheel: 9 for "09", "9月" and "Sep", and 1 for "PM"."""
    if numbers := re.findall(r"-?\d+", value):
        return int(numbers[0]) if len(numbers) == 1 else None
    return _HALVES.get(fold(value), month_named(value))


def wheels_beside(screen: Screen, wheel: Element) -> list[Element]:
    row = [each for each in screen.in_front if each.role is Role.WHEEL and each.box.shares_row(wheel.box)]
    return sorted(row, key=lambda each: each.box.left)


def value_of(screen: Screen, wheels: list[Element]) -> date | time | None:
    try:
        if parts := _year_month_day(wheels):
            return date(*(ordinal(each.value) or 0 for each in parts))
        if parts := _time_wheels(screen, wheels):
            hour, minute, *half = (ordinal(each.value) or 0 for each in parts)
            return time(hour % 12 + 12 * half[0] if half else hour, minute)
    except ValueError:
        pass
    return None


def settings_for(screen: Screen, wheels: list[Element], value: date | time) -> list[tuple[Element, int]]:
    """What to turn each wheel to, in a safe order: the month sets the days. Empty if they cannot show it."""
    if isinstance(value, date):
        return list(zip(_year_month_day(wheels), (value.year, value.month, value.day), strict=False))
    parts = _time_wheels(screen, wheels)
    hour = (value.hour % 12 or 12) if len(parts) == 3 else value.hour
    # Passing the top of the hour turns the hour's wheel, and passing noon turns AM to PM.
    settings = list(zip(parts, (hour, value.minute, value.hour // 12), strict=False))
    return settings[1:2] + settings[:1] + settings[2:]


def _year_month_day(wheels: list[Element]) -> list[Element]:
    years = [each for each in wheels if (ordinal(each.value) or 0) > 1000]
    if len(wheels) != 3 or len(years) != 1:
        return []
    rest = [each for each in wheels if each is not years[0]]
    named = [e for e in rest if month_named(e.value) or re.search("[月월]|month", fold(e.value + e.name))]
    if len(named) == 1:
        return [years[0], named[0], *(each for each in rest if each is not named[0])]
    # Two bare numbers before a year could be in either order.
    return wheels if years[0] is wheels[0] else []


def _time_wheels(screen: Screen, wheels: list[Element]) -> list[Element]:
    """The hour's and the minute's, and that for AM and PM if there is one."""
    halves = [each for each in wheels if fold(each.value) in _HALVES]
    clock = [each for each in wheels if each not in halves]
    if len(clock) != 2 or any(ordinal(each.value) is None for each in clock):
        return []
    minutes = wheel_at(screen.tree, clock[1].index, screen.box)
    is_minutes = minutes and all(re.match(r"[0-5]\d(?!\d)", value) for value in minutes.values)
    return clock + halves if is_minutes else []
