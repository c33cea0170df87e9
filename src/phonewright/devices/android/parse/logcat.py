"""A line of `logcat -v threadtime -v uid`."""

import re
from typing import NamedTuple

from phonewright.devices.android.parse.health import FIRST_APP_UID

_LINE = re.compile(r"(\d\d-\d\d \d\d:\d\d:\d\d\.\d+) +(\w+):? +((\d+) +\d+ [VDIWEFS] .*)")
_UIDS_FOR_EACH_USER = 100_000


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
