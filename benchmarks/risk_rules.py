"""Scores the risk rules on labelled cases, and counts the controls that they flag on real screens.

    python benchmarks/risk_rules.py DATA [--cases FOLDER] [--list]

DATA is the folder of captures. A case in tests/policy/risk/cases is one line: `ask` or `pass`, the control, then
the texts above it, separated by ` | `. A control is a button unless it is written `#id` (an icon) or `~label` (a
slider).
"""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

from phonewright.devices.inputs import Stroke, Touch
from phonewright.policy.risk.inputs import assess
from phonewright.policy.risk.lexicon import lexicon
from phonewright.screen.geometry import Box
from phonewright.screen.model import Screen
from phonewright.screen.parse.android_xml import read_android_xml
from phonewright.screen.touch import tap_point
from phonewright.screen.tree import Flag, Node, Role

CASES = Path(__file__).parent.parent / "tests" / "policy" / "risk" / "cases"
CONTROL = Box(60, 1800, 1020, 1950)


class Case(NamedTuple):
    control: str
    texts: list[str]
    risky: bool

    def __str__(self):
        return f"{'ask ' if self.risky else 'pass'} {' | '.join([self.control, *self.texts])}"


def read_cases(file):
    lines = [line for line in file.read_text(encoding="utf-8").splitlines() if line and not line.startswith("#")]
    if file.suffix == ".jsonl":
        return [Case(row["button"], row["screen_text"], row["risky"]) for row in map(json.loads, lines)]
    rows = [(line[:4].strip(), *line[5:].split(" | ")) for line in lines]
    return [Case(control, texts, {"ask": True, "pass": False}[label]) for label, control, *texts in rows]


def judge(case):
    """The risk of using the case's control, on a screen that holds it and its texts."""
    nodes = [Node(-1, Role.LAYOUT, "android.widget.FrameLayout", Box(0, 0, 1080, 2400))]
    for row, text in enumerate(case.texts, 1):
        nodes.append(Node(0, Role.TEXT, "android.widget.TextView", Box(60, row * 200, 1020, row * 200 + 120), text))
    control = Node(0, Role.BUTTON, "android.widget.Button", CONTROL, case.control, flags=frozenset({Flag.CLICKABLE}))
    gesture = Touch(CONTROL.centre)
    if case.control.startswith("#"):
        control = control._replace(kind="android.widget.ImageButton", text="", id=case.control[1:])
    elif case.control.startswith("~"):
        control = Node(0, Role.LAYOUT, "android.view.View", CONTROL, case.control[1:])
        gesture = Stroke(CONTROL.at(0.05, 0.5), CONTROL.at(0.98, 0.5), 0.4)
    return assess(Screen((*nodes, control), (1080, 2400)), gesture, lexicon())


def mistakes(cases):
    """The risky cases that would go through, and the harmless ones that would ask."""
    wrong = [case for case in cases if bool(judge(case)) != case.risky]
    return [case for case in wrong if case.risky], [case for case in wrong if not case.risky]


def score(name, cases):
    missed, alarms = mistakes(cases)
    risky = sum(case.risky for case in cases)
    print(f"{name:18} missed {len(missed)} of {risky}, false alarms {len(alarms)} of {len(cases) - risky}")
    return missed, alarms


def taps(folder):
    """The file, the control and the risk of tapping it, for each control that a finger can reach."""
    for file in sorted(folder.rglob("*.xml")):
        screen = read_android_xml(file.read_bytes())
        for control in screen.elements:
            if control.takes_taps and (point := tap_point(screen, control, control.box)):
                yield file, control, assess(screen, Touch(point), lexicon())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cases", type=Path, default=CASES, metavar="FOLDER", help="score these .txt files instead")
    parser.add_argument("--list", action="store_true", help="print every mistake and every flagged control")
    arguments = parser.parse_args()
    if not (arguments.data / "screens").is_dir():
        parser.error(f"{arguments.data} has no screens folder; name the folder of captures")
    if not (files := sorted(arguments.cases.glob("*.txt"))):
        parser.error(f"{arguments.cases} has no .txt files; name a folder of cases")
    for file in [arguments.data / "risk.jsonl", *files]:
        missed, alarms = score(file.name, read_cases(file))
        for case in missed + alarms if arguments.list else ():
            print(f"    {case}")
    score("all .txt files", [case for file in files for case in read_cases(file)])
    judged = list(taps(arguments.data / "screens"))
    flagged = [(file, control, risk) for file, control, risk in judged if risk]
    print(f"{'screens':18} flagged {len(flagged)} of {len(judged)} controls ({len(flagged) / len(judged):.1%})")
    for file, control, risk in flagged if arguments.list else ():
        print(f"    {file.parent.name}/{file.stem} {control.role} {control.name[:50]!r}: {risk.reason}")


if __name__ == "__main__":
    main()
