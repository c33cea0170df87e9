"""Keeps the screen from turning off, by restarting Android's idle timer. No setting is changed, so none is put back."""

import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from phonewright.devices.android.adb.shell import Shell, line
from phonewright.devices.android.parse.state import parse_awake, parse_locked
from phonewright.errors import PhonewrightError

_POWER_LINES = "mWakefulness=|mStayOn=|mLastInteractivePowerHintTime=|^Screen off timeout:"
_POWER = f"dumpsys power | {line('grep', '-E', _POWER_LINES)}; dumpsys window policy | grep -E '^ *showing='"
# The key that means nothing. Android counts only a key that it passes on as activity, which Wake-up is not.
_NO_KEY = line("input", "keyevent", 0)
#: Half of the shortest timeout that Android allows by default.
_SOONEST_SECONDS = 5.0
_LATEST_SECONDS = 30.0


@dataclass(frozen=True)
class Power:
    #: Awake and unlocked.
    is_in_use: bool
    #: After how many idle seconds the screen turns off. None if it stays on, or the phone does not say.
    timeout: float | None
    #: Seconds since the last touch or key, the owner's or ours.
    idle: float | None


def read_power(shell: Shell) -> Power:
    return parse_power(shell.script(_POWER).text)


def parse_power(text: str) -> Power:
    timeout = None if "mStayOn=true" in text else re.search(r"^Screen off timeout: (\d+) ms", text, re.M)
    idle = re.search(r"mLastInteractivePowerHintTime=\d+ \((\d+) ms ago\)", text)
    seconds = (int(found[1]) / 1000 if found else None for found in (timeout, idle))
    return Power(parse_awake(text) and not parse_locked(text), *seconds)


class ScreenKeeper:
    """Sends a key that does nothing whenever half of the screen's timeout has passed with no input."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._lock = threading.Lock()
        self._is_wanted: Callable[[], bool] | None = None

    def start(self, is_wanted: Callable[[], bool]) -> None:
        with self._lock:
            if self._is_wanted is None:
                threading.Thread(target=self._keep, name="keep-awake", daemon=True).start()
            self._is_wanted = is_wanted

    def _keep(self) -> None:
        due = 0.0
        while True:
            time.sleep(_SOONEST_SECONDS)
            if not self._goes_on():
                return
            # A broken link is for the next action to report.
            with suppress(PhonewrightError):
                if time.monotonic() >= due:
                    due = time.monotonic() + min(self._restart_timer_if_due(), _LATEST_SECONDS) - _SOONEST_SECONDS

    def _restart_timer_if_due(self) -> float:
        """Returns the seconds until it is next due."""
        power = read_power(self._shell)
        if not (power.is_in_use and power.timeout):
            return 0 if power.timeout else _LATEST_SECONDS
        half = power.timeout / 2
        if power.idle is not None and power.idle < half - _SOONEST_SECONDS / 2:
            return half - power.idle
        if self._is_wanted and self._is_wanted():
            self._shell.script(_NO_KEY)
        return half

    def _goes_on(self) -> bool:
        with self._lock:
            with suppress(PhonewrightError):
                if self._is_wanted and self._is_wanted():
                    return True
            self._is_wanted = None
            return False
