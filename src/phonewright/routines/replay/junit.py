"""A run as a JUnit report, with a test case for each step."""

import re
from collections.abc import Mapping

from lxml import etree

from phonewright.gate import Result

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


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
