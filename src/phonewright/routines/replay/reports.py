"""Reports of a run: where its time went, what it healed, and JUnit."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from lxml import etree

from phonewright.actions import VERBS
from phonewright.gate import Result
from phonewright.gate.hooks import Cost
from phonewright.policy.secrets.masking import CODE_MARK, Scrubber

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


def heals_in(result: Result) -> list[dict[str, Any]]:
    """Each heal of a run, or of any row of a list, once. A pop-up that was declined is one."""
    pop_ups = [
        {"kind": step.heal, "line": step.line, "message": "a pop-up was declined", "state": "confirmed"}
        for step in result.steps
        if step.heal and step.status == "done"
    ]
    found = [*(heal for each in (result, *result.steps) for heal in (each.run or {}).get("heals", ())), *pop_ups]
    # One that is only proposed was not acted on, and has failed its step.
    return list({heal_in_words(each): each for each in found if each["state"] != "proposed"}.values())


def heal_in_words(heal: Mapping[str, Any]) -> str:
    return f"Healed {_place(heal)}: {heal['message']}."


def _place(heal: Mapping[str, Any]) -> str:
    return f"line {heal['line']}" + (f" of {heal['routine']}" if "routine" in heal else "")


def codes_given(results: Iterable[Result | None]) -> list[str]:
    """The one-time codes that the policy handed to these runs. Their code may have printed or typed them."""
    steps = (step for result in results if result for step in result.steps)
    return [step.value for step in steps if step.value and step.action in VERBS and VERBS[step.action].value_is_code]


def junit_xml(runs: Mapping[str, Result | None]) -> bytes:
    """A suite for each run, under its name. None stands for one that was not begun."""
    root = etree.Element("testsuites")
    scrubber = Scrubber(dict.fromkeys(codes_given(runs.values()), CODE_MARK))
    for name, result in runs.items():
        suite = etree.SubElement(root, "testsuite", name=_text(name), time=f"{result.seconds if result else 0:.3f}")
        if result:
            _add_cases(suite, result, lambda text: _text(scrubber.text(text)))
        else:
            etree.SubElement(_case(suite, "01 routine"), "skipped", message="It was not run.")
        suite.set("skipped", str(len(suite.findall(".//skipped"))))
    for element in (*root, root):
        for count, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(count, str(len(element.findall(f".//{tag}"))))
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)


def _add_cases(suite: etree._Element, result: Result, safe: Callable[[str], str]) -> None:
    """A miss is a failure. Anything else that stops a run, such as a refusal or a lost link, is an error."""
    # A pop-up that was declined is listed with the heals, so that the steps keep their names from run to run.
    cases = [step for step in result.steps if not (step.heal and step.status == "done")]
    # A crash in the code, or a version that awaits approval, belongs to no step.
    if not cases or cases[-1].status != result.status:
        cases.append(result)
    for number, step in enumerate(cases, 1):
        case = _case(suite, f"{number:02} {step.action}{f' (line {step.line})' if step.line else ''}", step.seconds)
        said = safe("\n".join([step.message, *step.notes]))
        if step.status != "done":
            kind = "failure" if step.status == "failed" else "error"
            code = step.error.code if step.error else step.status
            problem = etree.SubElement(case, kind, type=code, message=safe(step.message))
            problem.text = safe("\n".join(filter(None, [result.message, str(result.error or ""), result.screen])))
            said += f"\n[[ATTACHMENT|{_text(str(result.screenshot))}]]" if result.screenshot else ""
        elif step.passed_over:
            etree.SubElement(case, "skipped", type=step.passed_over, message=safe(step.message))
        etree.SubElement(case, "system-out").text = said
    # Every CI system shows a skipped case and its message, and none fails the build for it.
    for heal in heals_in(result):
        said = safe(heal_in_words(heal))
        case = _case(suite, f"healed {heal['kind']} ({_place(heal)})")
        etree.SubElement(case, "skipped", type="healed", message=said).text = said


def _case(suite: etree._Element, name: str, seconds: float = 0) -> etree._Element:
    return etree.SubElement(suite, "testcase", classname=suite.get("name", ""), name=name, time=f"{seconds:.3f}")


def _text(text: str) -> str:
    # CI systems would publish any file that a screen named in this form.
    return _NOT_XML.sub("\ufffd", text).replace("[[ATTACHMENT|", "[[ATTACHMENT |")
