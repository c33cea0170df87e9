"""Reports of a run: where its time went, and JUnit."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from lxml import etree

from phonewright.gate import Result
from phonewright.gate.hooks import Cost

#: Seconds for one of each: about half as much again as a mid-range phone over USB, or a slow laptop, takes.
BUDGETS: dict[Cost, float] = {
    "tree read": 3,
    "screenshot": 1.5,
    "text recognition": 2,
    "image search": 0.5,
    "target search": 0.25,
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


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


def junit_xml(runs: Mapping[str, Result]) -> bytes:
    """A suite for each run, under its name."""
    root = etree.Element("testsuites")
    for name, result in runs.items():
        _add_suite(root, _text(name), result)
    for element in (*root, root):
        for count, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(count, str(len(element.findall(f".//{tag}"))))
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)


def _add_suite(root: etree._Element, name: str, result: Result) -> None:
    """A miss is a failure. Anything else that stops a run, such as a refusal or a lost link, is an error."""
    suite = etree.SubElement(root, "testsuite", name=name, time=f"{result.seconds:.3f}")
    cases = list(result.steps)
    # A crash in the code, or a version that awaits approval, belongs to no step.
    if not cases or cases[-1].status != result.status:
        cases.append(result)
    for number, step in enumerate(cases, 1):
        title = f"{number:02} {step.action}{f' (line {step.line})' if step.line else ''}"
        case = etree.SubElement(suite, "testcase", classname=name, name=title, time=f"{step.seconds:.3f}")
        said = [step.message, *step.notes]
        if step.status != "done":
            kind = "failure" if step.status == "failed" else "error"
            code = step.error.code if step.error else step.status
            problem = etree.SubElement(case, kind, type=code, message=_text(step.message))
            problem.text = _text("\n".join(filter(None, [result.message, str(step.error or ""), result.screen])))
            if result.screenshot:
                said.append(f"[[ATTACHMENT|{result.screenshot}]]")
        etree.SubElement(case, "system-out").text = _text("\n".join(said))


def _text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
