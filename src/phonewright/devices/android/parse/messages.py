"""The output of `content query` and `dumpsys notification`.

Neither escapes anything, so a message can imitate the lines around it. Each is therefore read against an outline: the
same listing without the messages' own words, which says what is really there.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from phonewright.devices.android.parse.health import FIRST_APP_UID

_ROW = re.compile(r"^Row: \d+ (.*)", re.M)
_RECORD = re.compile(r"^ +NotificationRecord\((0x[0-9a-f]+: pkg=\S+) ", re.M)
_FIELD = re.compile(r"^ +android\.(title|text|bigText)=", re.M)
# A value's closing bracket is the one before the next extra, or before the end of the extras.
_VALUE = re.compile(r"[\w$]* \((.*?)\)(?=\n {6,}(?:[^\s=]{1,200}=|\})|\n?\Z)", re.S)
_LINE = re.compile(r"(\d\d-\d\d \d\d:\d\d:\d\d\.\d+) +(\w+):? +((\d+) +\d+ [VDIWEFS] .*)")
_UIDS_FOR_EACH_USER = 100_000


@dataclass(frozen=True)
class Sms:
    id: int
    address: str
    date_ms: int
    body: str = field(repr=False)


@dataclass(frozen=True)
class Notification:
    """A posted notification. A text is None where it is absent or redacted."""

    package: str
    id: int
    key: str
    #: The time that the app gave it, and the time that Android last saw it posted. Either may be 0.
    when_ms: int
    updated_ms: int
    title: str | None = field(repr=False)
    text: str | None = field(repr=False)
    big_text: str | None = field(repr=False)


def parse_hex_sms(text: str) -> list[Sms]:
    """Rows whose last column is `hex(body)`."""
    found = []
    for row in _ROW.findall(text):
        columns, _, body = row.rpartition(", hex(body)=")
        if re.fullmatch(r"(?:[0-9A-Fa-f]{2})+", body):
            found.append(_sms(columns, bytes.fromhex(body).decode(errors="replace")))
    return [sms for sms in found if sms]


def parse_plain_sms(text: str, outline: str) -> list[Sms]:
    """Rows whose last column is `body`. `outline` is the same query without that column."""
    real = set(_ROW.findall(outline))
    starts = [row for row in re.finditer(r"^Row: \d+ (.*?), body=", text, re.M) if row[1] in real]
    seen = Counter(row[1] for row in starts)
    ends = [*(row.start() for row in starts[1:]), len(text)]
    found = []
    for row, end in zip(starts, ends, strict=False):
        body = text[row.end() : end].removesuffix("\n")
        # Where a body has guessed another row to the millisecond, there is no telling which is which.
        if seen[row[1]] == 1 and body not in ("", "NULL"):
            found.append(_sms(row[1], body))
    return [sms for sms in found if sms]


def _sms(row: str, body: str) -> Sms | None:
    pairs = [column.partition("=") for column in re.split(r", (?=\w+=)", row)]
    columns = {name: value for name, _, value in reversed(pairs)}
    number, date, address = (columns.get(name, "NULL") for name in ("_id", "date", "address"))
    if not (number.isdecimal() and date.isdecimal()):
        return None
    return Sms(int(number), "" if address == "NULL" else address, int(date), body)


def parse_notifications(text: str, outline: str) -> list[Notification]:
    """Parse `text`, the dump with `--noredact`, checked against `outline`, the dump without."""
    # A record's first line holds the hash of an object in the system's memory, which no sender can know.
    outlines = _records(outline, list(_RECORD.finditer(outline)))
    records = _records(text, [start for start in _RECORD.finditer(text) if start[1] in outlines])
    found = [_notification(record, outlines[name]) for name, record in records.items()]
    return [notification for notification in found if notification]


def _records(text: str, starts: list[re.Match[str]]) -> dict[str, str]:
    ends = [*(start.start() for start in starts[1:]), len(text)]
    return {start[1]: text[start.start() : end] for start, end in zip(starts, ends, strict=False)}


def _notification(record: str, outline: str) -> Notification | None:
    head = re.search(r"pkg=(\S+) .*?\bid=(-?\d+) .*?\bkey=(\S+?):?(?:\s|$)", outline)
    # A text can add lines but not remove them, so an imitation shows as a field too many.
    if not head or _FIELD.findall(record) != _FIELD.findall(outline):
        return None
    # What follows is the stand-in for the lock screen, with a title and a time of its own.
    own = re.split(r"^ +publicNotification=", outline, maxsplit=1, flags=re.M)[0]
    pieces = _FIELD.split(record)[1:][: 2 * len(_FIELD.findall(own))]
    values = {name: _VALUE.match(rest) for name, rest in zip(pieces[::2], pieces[1::2], strict=True)}
    title, text, big_text = (value[1] if value else None for value in map(values.get, ("title", "text", "bigText")))
    when = _number("when", own)
    updated = _number("mUpdateTimeMs", outline)
    return Notification(head[1], int(head[2]), head[3], when, updated, title, text, big_text)


def _number(name: str, text: str) -> int:
    found = re.search(rf"^ +{name}=(\d+)", text, re.M)
    return int(found[1]) if found else 0


class LogLine(NamedTuple):
    #: The same for an app's copy in a work profile. None for one of the system's that has a short name.
    uid: int | None
    pid: int
    #: As `threadtime` alone would print it.
    text: str


def parse_log_line(line: str) -> LogLine | None:
    if (found := _LINE.match(line)) is None:
        return None
    time, user, rest, pid = found.groups()
    # A user's name stands for its number if it has five characters or fewer.
    uid = int(user) % _UIDS_FOR_EACH_USER if user.isdecimal() else None
    if named := re.fullmatch(r"u\d+_a(\d+)", user):
        uid = FIRST_APP_UID + int(named[1])
    return LogLine(uid, int(pid), f"{time} {' ' * (5 - len(pid))}{rest.rstrip()}")
