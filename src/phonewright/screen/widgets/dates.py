"""Dates and times of day, as callers give them and as screens show them."""

import re
from contextlib import suppress
from datetime import date, time

from phonewright.errors import UsageError
from phonewright.screen.words import plain

#: English, Spanish, Portuguese, French, Italian, German and Russian.
_MONTHS = (
    "january enero janeiro janvier gennaio januar январь января",
    "february febrero fevereiro février febbraio februar февраль февраля",
    "march marzo março mars märz март марта",
    "april abril avril aprile апрель апреля",
    "may mayo maio mai maggio май мая",
    "june junio junho juin giugno juni июнь июня",
    "july julio julho juillet luglio juli июль июля",
    "august agosto août август августа",
    "september septiembre setembro septembre settembre сентябрь сентября",
    "october octubre outubro octobre ottobre oktober октябрь октября",
    "november noviembre novembro novembre ноябрь ноября",
    "december diciembre dezembro décembre dicembre dezember декабрь декабря",
)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)")
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)[-/.](\d\d?)[-/.](\d{4})")
_IN_A_DATE = re.compile(r"st|nd|rd|th|of|de|г|[年月日년월일]|(mon|tue|wed|thu|fri|sat|sun)(\w*day)?")
_CLOCK = re.compile(r"(\d\d?):(\d\d) ?(?:([ap])\.?m\.?)?")


def month_named(word: str) -> int | None:
    """A month's number, from its name or the first three letters or more of it."""
    start = plain(word).strip(" .,")
    found = [number for number, names in enumerate(_MONTHS, 1) if any(n.startswith(start) for n in names.split())]
    return found[0] if len(start) > 2 and len(found) == 1 else None


def dates_in(text: str) -> set[date]:
    """Each date that the text may mean. 01/02/2027 is two."""
    text = plain(text)
    readings: list[tuple[int, ...]] = []
    if found := _YEAR_FIRST.search(text):
        readings = [tuple(map(int, found.groups()))]
    elif found := _YEAR_LAST.search(text):
        first, second, year = map(int, found.groups())
        readings = [(year, first, second), (year, second, first)]
    elif (month := _month_in(text)) and (years := re.findall(r"(?<!\d)\d{4}(?!\d)", text)):
        readings = [(int(years[0]), month, int(day)) for day in re.findall(r"(?<![\d:])\d\d?(?![\d:])", text)]
    dates = set()
    for reading in readings:
        with suppress(ValueError):
            dates.add(date(*reading))
    return dates


def is_only_a_date(text: str) -> bool:
    words = re.findall(r"[^\W\d]+", plain(text))
    is_worded = not all(month_named(word) or _IN_A_DATE.fullmatch(word) for word in words)
    return bool(dates_in(text)) and not is_worded and not _CLOCK.search(text)


def given_time(value: str) -> time | None:
    return time_in(value) if _CLOCK.fullmatch(plain(value).strip()) else None


def given_date(value: str) -> date | None:
    dates = sorted(dates_in(value)) if is_only_a_date(value) else []
    if len(dates) > 1:
        raise UsageError(f"{value} could be {dates[0]} or {dates[1]}.", "Write the date as YEAR-MONTH-DAY.")
    return dates[0] if dates else None


def shows_date(text: str, day: date) -> bool:
    """Whether the text may mean that day, with or without its year."""
    if dates := dates_in(text):
        return day in dates
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    return day.day in numbers and (_month_in(text) == day.month or sorted(numbers[:2]) == sorted([day.month, day.day]))


def month_and_year(text: str) -> date | None:
    """The first of the month, for a calendar's heading such as "March 2027"."""
    text = plain(text).strip()
    if found := re.fullmatch(r"([12]\d{3}) ?[-/.年년] ?(0?[1-9]|1[0-2]) ?[月월]?", text):
        return date(int(found[1]), int(found[2]), 1)
    found = re.fullmatch(r"([^\W\d]+)\.?,?(?: de)? (?:([12]\d{3})|'(\d\d))(?: г\.)?", text)
    month = month_named(found[1]) if found else None
    return date(int(found[2] or f"20{found[3]}"), month, 1) if found and month else None


def time_in(text: str) -> time | None:
    if (found := _CLOCK.search(plain(text))) is None:
        return None
    hour = int(found[1])
    if found[3]:
        hour = hour % 12 + (12 if found[3] == "p" else 0)
    return time(hour, int(found[2])) if hour < 24 and int(found[2]) < 60 else None


def _month_in(text: str) -> int | None:
    # The last, since Spanish shortens Tuesday to "mar".
    return next(filter(None, map(month_named, reversed(re.findall(r"[^\W\d]+", text)))), None)
