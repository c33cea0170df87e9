"""A month's days, laid out to choose from."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.tree import Flag, Role
from phonewright.screen.widgets.dates import dates_in, month_and_year, shows_date
from phonewright.screen.words import plain

_DAY = re.compile(r"(\d\d?)(?:$|[,\n])")
_EARLIER = re.compile(r"prev|last month|anterior|vorherig|précédent|предыдущ|上个?一?月|前月|이전|^[<‹←◀]$")
_LATER = re.compile(r"next|siguiente|próximo|nächst|suivant|следующ|下个?一?月|翌月|다음|^[>›→▶]$")
_FEWEST_DAYS = 28


@dataclass(frozen=True)
class Calendar:
    #: Its first day.
    month: date
    days: tuple[Element, ...]
    earlier: Element | None
    later: Element | None

    @property
    def chosen(self) -> date | None:
        marked = [day for day in self.days if day.flags & {Flag.CHECKED, Flag.SELECTED}]
        return self.date_of(marked[0]) if len(marked) == 1 else None

    def date_of(self, element: Element | None) -> date | None:
        return self.month.replace(day=self.days.index(element) + 1) if element in self.days else None


def calendar_on(screen: Screen) -> Calendar | None:
    """Find a calendar, provided that it says which month it shows."""
    days = _days(screen.in_front)
    if not days:
        return None
    others = [each for each in screen.in_front if each not in days and each.box.top < days[-1].box.bottom]
    others.sort(key=lambda each: abs(each.index - days[0].index))
    described = {day for part in days[0].words for day in dates_in(part.text) if day.day == 1}
    heading, month = (None, described.pop()) if len(described) == 1 else _heading(screen, others)
    if month is None or len(days) != calendar.monthrange(month.year, month.month)[1]:
        return None
    arrows = [each for each in others if each.box.bottom <= days[0].box.centre[1] and "year" not in _names(each)]
    earlier, later = (next((each for each in arrows if way.search(_names(each))), None) for way in (_EARLIER, _LATER))
    if heading and not (earlier or later):
        icons = [each for each in arrows if each.takes_taps and each.is_icon and each.box.shares_row(heading.box)]
        earlier, later = sorted(icons, key=lambda each: each.box.left) if len(icons) == 2 else (None, None)
    return Calendar(month, days, earlier, later)


def has_chosen(before: Screen, after: Screen, day: date) -> bool:
    """Whether the calendar marks the day, or a field or a new text shows it."""
    if (calendar := calendar_on(after)) and calendar.chosen:
        return calendar.chosen == day
    old = {part.text for each in before.in_front for part in each.words}
    texts = (each.value or part.text for each in after.in_front for part in each.words)
    fields = [each.value for each in after.in_front if each.role is Role.FIELD]
    return any(shows_date(text, day) for text in [*fields, *(text for text in texts if text not in old)])


def _days(elements: Sequence[Element]) -> tuple[Element, ...]:
    """The first run from 1 to a month's end. The days of the months around it come before and after."""
    run: list[Element] = []
    for element in elements:
        number = _DAY.match(element.words[0].text) if element.words and element.role is not Role.FIELD else None
        if number and int(number[1]) == len(run) + 1:
            run.append(element)
        elif number and len(run) >= _FEWEST_DAYS:
            break
        elif number and int(number[1]) == 1:
            run = [element]
    is_grid = len(run) >= _FEWEST_DAYS and run[0].box.shares_column(run[7].box)
    return tuple(run) if is_grid else ()


def _heading(screen: Screen, nearest_first: list[Element]) -> tuple[Element | None, date | None]:
    following = dict(pairwise(screen.in_front))
    for element in nearest_first:
        # The month and the year may be two texts, or two drop-downs.
        pair = f"{element.own_name} {following[element].own_name}" if element in following else ""
        if month := month_and_year(element.own_name.replace(" | ", " ")) or month_and_year(pair):
            return element, month
    return None, None


def _names(element: Element) -> str:
    return plain(" ".join(filter(None, [element.own_name, element.label, element.id])))
