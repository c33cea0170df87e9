"""The self-test's report, which strangers will read.

It is made of our own words, numbers, and the phone's make and version. An error's message can quote the screen, so
an error is given by its class and the lines of ours that it came through.
"""

import platform
import statistics
import traceback
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from phonewright.devices.android import observe
from phonewright.devices.conformance import BrokenPromise
from phonewright.screen import Screen
from phonewright.selftest.settings_app import is_settings

Verdict = Literal["passed", "failed", "skipped"]

_PACKAGE = Path(__file__).parents[1]
_MOST_FRAMES = 4
#: The other reasons can quote a dialog's title.
_FIXED_REASONS = (observe.RESTLESS, observe.TAKEN, observe.NO_WINDOW)


@dataclass(frozen=True)
class Outcome:
    check: str
    verdict: Verdict
    seconds: float = 0
    why: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"\n{'':9}".join([f"{self.verdict:8} {self.check} ({self.seconds:.1f} s)", *self.why])


@dataclass
class Report:
    about: dict[str, str]
    outcomes: list[Outcome] = field(default_factory=list)
    #: For each kind of call to the phone: how many there were, and their median and longest in seconds.
    timings: dict[str, tuple[int, float, float]] = field(default_factory=dict)

    @property
    def has_passed(self) -> bool:
        return all(each.verdict != "failed" for each in self.outcomes)

    @property
    def summary(self) -> str:
        counts = Counter(each.verdict for each in self.outcomes)
        return f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped."

    def set_timings(self, seconds: Mapping[str, Sequence[float]]) -> None:
        for kind, each in sorted(seconds.items()):
            self.timings[kind] = len(each), round(statistics.median(each), 3), round(max(each), 3)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        timings = [f"{kind:16} {n:5} {median:8.3f} {most:8.3f}" for kind, (n, median, most) in self.timings.items()]
        parts = [
            [f"Phonewright self-test: {self.summary}"],
            [f"{name:16} {value}" for name, value in self.about.items()],
            list(map(str, self.outcomes)),
            [f"{'call':16} count median s longest s", *timings],
        ]
        return "\n\n".join("\n".join(part) for part in parts)


def about_this_computer() -> dict[str, str]:
    return {
        "phonewright": version("phonewright"),
        "python": platform.python_version(),
        "computer": f"{platform.system()} {platform.machine()}",
    }


def describe_error(error: BaseException) -> list[str]:
    if isinstance(error, BrokenPromise):
        return [f"expected: {error}"]
    frames = [each for each in traceback.extract_tb(error.__traceback__) if _PACKAGE in Path(each.filename).parents]
    places = [f"{Path(each.filename).relative_to(_PACKAGE).as_posix()}:{each.lineno}" for each in frames]
    return [f"raised: {type(error).__name__} at {' < '.join(places[::-1][:_MOST_FRAMES])}"]


def describe_screen(screen: Screen) -> str:
    """Its shape, with none of its words, ids or app names."""
    roles = Counter(element.role.value for element in screen.elements)
    facts = [
        "Settings" if is_settings(screen.app) else "another app" if screen.app else "no app",
        "{}x{}".format(*screen.size),
        f"rotation {screen.rotation}",
        f"keyboard {tuple(screen.keyboard) if screen.keyboard else 'none'}",
        f"{len(screen.nodes)} nodes",
        *(f"{count} {role}" for role, count in sorted(roles.items())),
    ]
    states = {"a field has the focus": screen.focused_field, "asleep": not screen.awake, "locked": screen.locked}
    facts += [name for name, holds in states.items() if holds]
    if screen.unreadable:
        facts.append(f"unreadable: {screen.unreadable}" if screen.unreadable in _FIXED_REASONS else "unreadable")
    return f"last screen: {', '.join(facts)}"
