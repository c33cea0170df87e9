"""Where a run's time went."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from phonewright.gate.hooks import Cost

#: Seconds for one of each: about half as much again as a mid-range phone over USB, or a slow laptop, takes.
BUDGETS: dict[Cost, float] = {
    "tree read": 3,
    "screenshot": 1.5,
    "text recognition": 2,
    "image search": 0.5,
    "target search": 0.25,
}


class Stopwatch:
    """Adds up a run's time by verb, and notes what was over budget."""

    def __init__(self) -> None:
        self._seconds: dict[str, float] = {}
        self._calls: Counter[str] = Counter()
        self._slow: list[dict[str, Any]] = []

    def add(self, verb: str, line: int, seconds: float, costs: Iterable[tuple[Cost, float]] = ()) -> list[str]:
        """Returns, in words, what of it was over budget."""
        self._seconds[verb] = self._seconds.get(verb, 0) + seconds
        self._calls[verb] += 1
        worst = dict(sorted(costs))
        slow = [
            {"verb": verb, "line": line, "what": cost, "seconds": round(took, 3), "budget": BUDGETS[cost]}
            for cost, took in worst.items()
            if took > BUDGETS[cost]
        ]
        self._slow += slow
        return [_in_words(each) for each in slow]

    def report(self, total: float, waited: float) -> dict[str, Any]:
        """The remainder is the routine's own code, starting the sandbox, and keeping the record."""
        verbs = [
            {"verb": verb, "calls": self._calls[verb], "seconds": round(seconds, 3)}
            | {"over_budget": any(each["verb"] == verb for each in self._slow)}
            for verb, seconds in sorted(self._seconds.items(), key=lambda each: -each[1])
        ]
        remainder = max(0, total - waited - sum(self._seconds.values()))
        return {
            "seconds": round(total, 3),
            "verbs": verbs,
            "waiting_for_owner": round(waited, 3),
            "remainder": round(remainder, 3),
            "over_budget": self._slow,
        }


def report_lines(report: dict[str, Any]) -> list[str]:
    rows = [
        (f"{v['verb']} x{v['calls']}", v["seconds"], "  over_budget" if v["over_budget"] else "")
        for v in report["verbs"]
    ]
    if report["waiting_for_owner"]:
        rows.append(("waiting for the owner", report["waiting_for_owner"], ""))
    rows += [("remainder", report["remainder"], "")]
    total = max(report["seconds"], 0.001)
    return [
        f"Time: {report['seconds']:.2f} s",
        *(f"  {name:22}{seconds:7.2f} s {seconds / total:4.0%}{mark}" for name, seconds, mark in rows),
        *(f"  line {each['line']}: {_in_words(each)}" for each in report["over_budget"]),
    ]


def _in_words(slow: dict[str, Any]) -> str:
    return f"{slow['what']} took {slow['seconds']:.2f} s, and should take under {slow['budget']:g} s"
