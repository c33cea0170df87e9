"""Checks, in the same command as an input, that the window that was read is still the one in front.

A dialog, a call, the lock screen or a turn of the phone can come between a read and its tap.
"""

import re
from dataclasses import dataclass

from phonewright.devices.android.adb.client import Output
from phonewright.devices.android.adb.shell import line
from phonewright.errors import WindowChanged

_VETO = "phonewright-window-changed"
_LINES = line("grep", "-E", "mCurrentFocus=|^ *(mCurrentRotation|mRotation)=")
# Up to Android 9 these lines are in the longer dump.
_LOOK = (
    f'now=$(dumpsys window displays | {_LINES}); case "$now" in *mCurrentFocus=Window*) ;; '
    f'*) now="$now $(dumpsys window windows | {_LINES})";; esac'
)


@dataclass(frozen=True)
class Seen:
    """The focused window and the rotation at the time of a read."""

    #: For each fact, the key that reports it and all that it said.
    facts: tuple[tuple[str, str], ...] = ()

    @classmethod
    def in_state(cls, state: str) -> "Seen":
        # The word after the brace is the window's own id, so a dialog differs from the page under it.
        # While one window gives way to another the value is null, and input would go to the one that comes.
        windows = re.finditer(r"(mCurrentFocus=)Window\{\w+ ", state)
        rotation = re.search(r"^ *(mCurrentRotation=|mRotation=)\w+", state, re.M)
        return cls(tuple((found[1], found[0].strip()) for found in (*windows, rotation) if found))

    def before(self, script: str) -> str:
        """Prefix a script with the check. Only another value stops it, so an unknown format still works."""
        checks = [
            f'case "$now" in *{line(said)}*) ;; *{line(key)}*) echo {_VETO}; exit;; esac' for key, said in self.facts
        ]
        return "; ".join([_LOOK, *checks, script]) if checks else script


def check_window(output: Output) -> Output:
    if output.stdout.strip() == _VETO.encode():
        raise WindowChanged(
            "Another window came to the front, or the phone was turned, just before the input. It was not sent.",
            "Observe, and go by what is on the screen.",
        )
    return output
