"""When a schedule is due. Clock changes are cronsim's job: a skipped time moves on, and a repeated one counts once."""

import math
import re
import unicodedata
from collections.abc import Iterator
from datetime import datetime
from itertools import takewhile
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from phonewright.advice import Advice
from phonewright.errors import UsageError

_DAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_DAY_WORDS = {
    r"\b(?:weekdays?|workdays?)\b": "mon-fri",
    r"\bweekends?\b": "sat-sun",
    r"^(?:daily|every ?day|all|\*)$": "mon-sun",
    r" ?(?:[-–—]|\.\.|\b(?:to|through)\b) ?": "-",
    r"\b(?:and|every|on)\b|[.;/&+]": ",",
    r"(?<=day)s\b|(?<=wed)s\b": "",
}
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_TIME = re.compile(r"(\d{1,2})(?:[:.h]?(\d\d)(?::00)?)? ?(?:([ap])\.?m\.?|(h))?")
_LOOK_BACK_DAYS = (1, 70, 800, math.inf)


def cron_at(time: str, days: str | None = None) -> str:
    plain = _plain(time)
    found = _TIME.fullmatch({"noon": "12:00", "midnight": "0:00"}.get(plain, plain))
    hour, minute = (int(found[1]), int(found[2] or 0)) if found else (0, 0)
    if found is None or minute > 59 or hour > (12 if found[3] else 23) or (found[3] and not hour):
        remedy = Advice.WRITE_TIME()
        raise UsageError(f"{time!r} is not a time of day.", remedy)
    if 1 <= hour <= 12 and not (found[2] or found[3] or found[4]):
        raise UsageError(f"{time!r} could be morning or evening.", "Write it as 08:00, 20:00 or 8pm.")
    hour = hour % 12 + 12 * (found[3] == "p") if found[3] else hour
    return f"{minute} {hour} * * {_weekdays(days) if days is not None else '*'}"


def cron_edited(cron: str, time: str | None, days: str | None) -> str:
    """With another time of day, other days, or both."""
    fields = cron.split()
    given = cron_at("0:00" if time is None else time, days).split()
    return " ".join([*(fields if time is None else given)[:2], *(fields if days is None else given)[2:]])


def time_and_days(cron: str) -> tuple[str, list[str]] | None:
    """As in ("08:00", ["mon", "tue"]). None for a line that says more than one time on some days of each week."""
    minute, hour, day, month, weekdays = cron.split()
    if not (minute.isdecimal() and hour.isdecimal() and day == month == "*") or re.search(r"#|\dl", weekdays):
        return None
    chosen = CronSim(cron, datetime(2000, 1, 1)).weekdays
    return f"{hour:0>2}:{minute:0>2}", [name[:3] for at, name in enumerate(_DAYS) if {at, at + 7} & chosen]


def checked_cron(line: str) -> str:
    plain = _NICKNAMES.get(_plain(line), _plain(line))
    remedy = "Give minute, hour, day of the month, month and day of the week, as in '0 8 * * 1-5'."
    if len(plain.split()) != 5:
        raise UsageError(f"A cron line has five fields, and {line!r} has {len(plain.split())}.", remedy)
    try:
        next(CronSim(plain, datetime(2000, 1, 1)))
    except CronSimError as error:
        raise UsageError(f"{line!r} is not a cron line: {str(error).lower()}.", remedy) from None
    except StopIteration:
        raise UsageError(f"{line!r} is never due.", remedy) from None
    return plain


def zone_named(name: str | None) -> str:
    """This computer's, if none is named. It is stored, so that a schedule does not shift when a laptop travels."""
    from tzlocal import get_localzone_name

    remedy = Advice.NAME_ZONE()
    try:
        wanted = get_localzone_name() if name is None else name
    except (LookupError, ValueError):
        wanted = None
    if wanted is None:
        # A container often has no zone's name, and keeps UTC all year.
        if any(datetime(datetime.now().year, month, 1).astimezone().utcoffset() for month in (1, 7)):
            raise UsageError("This computer's time zone could not be told.", remedy)
        return "UTC"
    zones = {zone.lower(): zone for zone in available_timezones() if name is None or _is_unmistakable(zone)}
    plain = _plain(wanted).replace(" ", "_")
    if plain not in zones:
        cities = sorted(zone for key, zone in zones.items() if key.endswith(f"/{plain}"))
        raise UsageError(
            f"{wanted!r} is not the name of a time zone.", f"Did you mean {cities[0]}?" if cities else remedy
        )
    return zones[plain]


def due_after(cron: str, zone: str, moment: float) -> Iterator[float]:
    times = (each.timestamp() for each in CronSim(cron, datetime.fromtimestamp(moment, ZoneInfo(zone))))
    return (each for each in times if each > moment)


def latest_due(cron: str, zone: str, after: float, until: float, count: int) -> list[float]:
    """The last few times in a span. It looks back no further than it must: a clock can jump by decades."""
    for days in _LOOK_BACK_DAYS:
        start = max(after, until - days * 86400)
        # A set, because two skipped times can move to the same moment.
        times = set(takewhile(lambda due: due <= until, due_after(cron, zone, start)))
        if len(times) >= count or start == after:
            break
    return sorted(times)[-count:]


def in_zone(moment: float, zone: str) -> str:
    return datetime.fromtimestamp(moment, ZoneInfo(zone)).strftime("%a %Y-%m-%d %H:%M")


def in_words(cron: str) -> str:
    """As in "at 08:00 every day". It shows the owner a line that says other than they meant."""
    words = CronSim(cron, datetime(2000, 1, 1)).explain()
    return words[0].lower() + words[1:]


def _is_unmistakable(zone: str) -> bool:
    """Abbreviations mean other zones in other countries, and Etc/GMT+8 is eight hours behind GMT."""
    return zone in ("UTC", "GMT") or ("/" in zone and not re.search(r"GMT[+-]", zone))


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def _weekdays(days: str) -> str:
    plain = _plain(days)
    for pattern, meaning in _DAY_WORDS.items():
        plain = re.sub(pattern, meaning, plain)

    def number(word: str) -> int:
        named = [at for at, day in enumerate(_DAYS) if len(word) > 1 and day.startswith(word)]
        if len(named) != 1:
            raise UsageError(f"{word!r} is not a day of the week.", "Write days as mon-fri, sat,sun or weekdays.")
        return named[0]

    chosen: set[int] = set()
    for part in re.split(r"[, ]+", plain.replace(",-", "-").strip(", ")):
        first, dash, last = part.partition("-")
        start = number(first)
        chosen |= {(start + step) % 7 for step in range((number(last if dash else first) - start) % 7 + 1)}
    names = ",".join(_DAYS[at][:3] for at in sorted(chosen, key=lambda at: (at - 1) % 7))
    return "*" if len(chosen) == len(_DAYS) else names.replace("mon,tue,wed,thu,fri", "mon-fri")
