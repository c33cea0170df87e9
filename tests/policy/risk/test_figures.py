"""The rules against labelled cases and real screens, scored as the benchmark scores them."""

import runpy
from types import SimpleNamespace

import pytest
from support import ROOT

benchmark = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks" / "risk_rules.py")))


def test_no_risky_case_in_the_data_is_missed_and_no_harmless_one_asks(data):
    cases = benchmark.read_cases(data / "risk.jsonl")
    missed, alarms = benchmark.mistakes(cases)
    assert {case.risky for case in cases} == {True, False}
    assert (missed, alarms) == ([], [])


def test_few_of_the_controls_on_real_screens_ask(data):
    risks = [risk for _, _, risk in benchmark.taps(data / "screens")]
    assert 0 < sum(map(bool, risks)) <= 61


@pytest.mark.parametrize("file", sorted(benchmark.CASES.glob("*.txt")), ids=lambda file: file.stem)
def test_each_case_is_judged_as_labelled_except_the_known_mistakes(file):
    cases = benchmark.read_cases(file)
    missed, alarms = benchmark.mistakes(cases)
    assert cases
    assert set(map(str, missed + alarms)) == (set(map(str, cases)) if file.stem == "known-mistakes" else set())
