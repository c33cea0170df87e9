"""The figures that the docs give for real app updates."""

import re
import shlex
import subprocess
import sys

from support import ROOT, need


def test_the_matcher_meets_its_marks(data):
    scorer = data.parent / "tools" / "score_heal.py"
    need(scorer.exists(), f"{scorer} is missing")
    matcher = shlex.join([sys.executable, str(ROOT / "benchmarks" / "relocate.py")])
    said = subprocess.run([sys.executable, scorer, "--run", matcher], capture_output=True, text=True, check=True).stdout
    share = {name: int(count) / int(total) for name, count, total in re.findall(r"(\w+) (\d+)/(\d+)", said)}
    assert share["kept"] >= 0.97 and share["changed"] >= 52 / 62 and share["swapped"] >= 0.95, said
    assert share["taps"] < 0.01, said
