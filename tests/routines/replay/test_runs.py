"""What a run keeps, returns and reports, and going on with one that stopped."""

import subprocess
import time

import pytest
from lxml import etree
from support.cli import PROGRAM, do, install, shop, taps

from phonewright.routines.replay import reports

BASKET = """open_app("Shop", fresh=True)
tap("Add", inside="Green tea")
price = read_text("Green coffee")
tap(PARAMS["tab"])
tap("Claim")
price
"""


@pytest.fixture
def run(cli):
    return lambda *options, verb="run": cli("routine", verb, "task", *options, "--json").json


@pytest.fixture
def stopped(cli, sim, run):
    """A run that put tea in the basket, and stopped on the catalogue, where there is nothing to claim."""
    install(cli, 'PARAMS = {"tab": "Rewards"}\n' + BASKET)
    result = run("-p", "tab=Catalogue")
    assert (result["status"], result["line"]) == ("failed", 6)
    sim.clear_log()
    return result


def test_a_resumed_run_repeats_nothing_and_keeps_what_it_had_read(stopped, cli, sim, run):
    do(cli, "tap Rewards")
    result = run(verb="resume")
    assert (result["status"], result["run"]["resumes"]) == ("done", stopped["run"]["id"])
    assert result["value"].startswith("Green coffee | $")
    assert (taps(sim), shop(sim)["basket"]) == (["Rewards", "Claim"], ["Green tea"])
    assert "nothing to resume" in run(verb="resume")["message"]


def test_it_can_be_resumed_again_after_stopping_again(stopped, cli, sim, run):
    assert run(verb="resume")["line"] == 6
    do(cli, "tap Rewards")
    assert (run(verb="resume")["status"], shop(sim)["basket"]) == ("done", ["Green tea"])


def test_a_step_that_the_owner_did_by_hand_is_skipped(stopped, sim, run):
    assert (run("--skip", verb="resume")["status"], sim.inputs()) == ("done", [])


def test_a_corrected_version_goes_on_where_the_old_one_stopped(stopped, cli, sim, run):
    code = 'PARAMS = {"tab": "Rewards"}\n# Mended.\n' + BASKET.replace('tap("Claim")', 'tap("Rewards")\ntap("Claim")')
    assert cli("routine", "save", "task", "-", stdin=code).code == 0
    assert (run("--version", "2", verb="resume")["status"], sim.inputs()) == ("pending", [])
    do(cli, "routine approve task --yes")
    assert (run("--version", "2", verb="resume")["status"], taps(sim)) == ("done", ["Rewards", "Claim"])


def test_code_that_now_does_otherwise_before_the_stop_is_not_resumed_and_the_run_is_kept(stopped, cli, sim, run):
    install(cli, 'PARAMS = {"tab": "Rewards"}\n' + BASKET.replace('"Green tea"', '"Green cocoa"'))
    result = run("--version", "2", verb="resume")
    assert (result["status"], "now does otherwise" in result["message"], sim.inputs()) == ("failed", True, [])
    assert run(verb="report")["run"]["id"] == stopped["run"]["id"]


@pytest.mark.parametrize(("choice", "added"), [("--skip", 1), ("--retry", 2)])
def test_a_step_that_may_have_happened_is_never_repeated_unasked(cli, sim, run, choice, added):
    install(cli, 'open_app("Shop")\ntap("Add", inside="Green tea")\ntap("Rewards")')
    sim.fault("cut_after", "input tap", times=1)
    assert run()["status"] == "unknown"
    refusal = run(verb="resume")
    assert ("--skip" in refusal["error"]["remedy"], shop(sim)["basket"]) == (True, ["Green tea"])
    assert (run(choice, verb="resume")["status"], len(shop(sim)["basket"])) == ("done", added)


def test_a_killed_run_has_kept_its_steps_and_can_go_on(cli, sim, run):
    install(
        cli, 'open_app("Shop")\ntap("Add", inside="Green tea")\nwait_for("Daily rewards", timeout=200)\ntap("Claim")'
    )
    with subprocess.Popen([*PROGRAM, "routine", "run", "task"]) as process:
        while len((live := run(verb="report")).get("steps", ())) < 2:
            assert process.poll() is None
            time.sleep(0.1)
        process.kill()
    assert (live["status"], [step["action"] for step in live["steps"]]) == ("unknown", ["open_app", "tap"])
    do(cli, "tap Rewards")
    assert run(verb="resume")["status"] == "done"
    assert (shop(sim)["basket"], shop(sim)["claimed_days"]) == (["Green tea"], [1])


BUY = 'open_app("Shop", fresh=True)\ntap("Add", inside="Green tea")\ntap("Green coffee")\ntap("Buy now")'


@pytest.mark.parametrize("key", [[], ["--idempotency-key", "monday"]])
def test_the_same_call_goes_on_from_the_step_that_waited_for_the_owner(cli, sim, run, key):
    install(cli, BUY)
    request = run(*key)["approval_id"]
    assert run(*key)["approval_id"] == request
    do(cli, f"approve {request}")
    assert run(*key)["status"] == "done"
    assert (shop(sim)["basket"], shop(sim)["orders"]) == (["Green tea"], ["Green coffee"])


@pytest.mark.parametrize("between", ["key home", "routine run task --restart"])
def test_it_starts_again_if_told_to_or_if_the_phone_was_used_meanwhile(cli, sim, run, between):
    install(cli, BUY)
    run()
    cli(*between.split())
    assert (run()["status"], shop(sim)["basket"]) == ("pending", ["Green tea"] * 2)


def test_the_time_report_ranks_the_verbs_and_accounts_for_all_of_the_time(cli, sim, run):
    install(cli, 'import time\nopen_app("Shop")\ntap("Rewards")\ntap("Home")\ntime.sleep(0.2)')
    report = run()["run"]["time"]
    costs = [each["seconds"] for each in report["verbs"]]
    assert {each["verb"]: each["calls"] for each in report["verbs"]} == {"open_app": 1, "tap": 2, "sleep": 1}
    assert costs == sorted(costs, reverse=True)
    assert sum(costs) + report["remainder"] == pytest.approx(report["seconds"], abs=0.01)
    assert "remainder" in do(cli, "routine report task").out


def test_a_slow_read_is_marked_on_its_step_and_in_the_report(cli, sim, run, monkeypatch):
    monkeypatch.setattr(reports, "BUDGETS", dict.fromkeys(reports.BUDGETS, 600) | {"screenshot": 0})
    install(cli, 'open_app("Shop")\nsnap()')
    result = run()
    assert [(each["line"], each["what"]) for each in result["run"]["time"]["over_budget"]] == [(2, "screenshot")]
    assert ["over_budget" in step for step in result["steps"]] == [False, True]
    assert "over_budget" in do(cli, "routine run task").out


def test_the_junit_report_has_a_case_for_each_step_and_the_miss_as_a_failure(cli, sim, run, tmp_path):
    install(cli, 'open_app("Shop")\ntap("<Nothing> & \\x01 such")')
    run("--junit", tmp_path / "reports/run.xml")
    suite = etree.parse(tmp_path / "reports/run.xml").find("testsuite")
    assert [suite.get(name) for name in ("name", "tests", "failures", "errors")] == ["task", "2", "1", "0"]
    failure = suite.find("testcase[@name='02 tap (line 2)']/failure")
    assert ("<Nothing> &" in failure.get("message"), "Corner Shop" in failure.text) == (True, True)


def test_a_crash_between_steps_fails_the_junit_report_too(cli, sim, run, tmp_path):
    install(cli, 'open_app("Shop")\nassert read_text("Corner Shop") == "Bazaar"')
    run("--junit", tmp_path / "run.xml")
    assert etree.parse(tmp_path / "run.xml").getroot().get("failures") == "1"


def test_a_report_that_cannot_be_written_is_found_out_before_the_run(cli, sim, tmp_path):
    install(cli, 'open_app("Shop")')
    (tmp_path / "file").touch()
    assert (cli("routine", "run", "task", "--junit", tmp_path / "file/run.xml").code, sim.inputs()) == (2, [])


def test_runs_are_listed_with_what_they_returned(cli, sim, run):
    install(cli, 'open_app("Shop", fresh=True)\ntap("Rewards")\ntap("Claim")\nread_text(id="points")')
    run()
    run()
    assert [(each["status"], each["value"]) for each in run(verb="runs")] == [("failed", None), ("done", "200 points")]


def test_skip_that_is_made_again_after_an_approval_does_not_skip_the_approved_step(cli, sim):
    install(cli, 'open_app("Shop")\ntap("Green tea")\ntap("Gift wrap")\ntap("Buy now")\n')
    assert cli("routine", "run", "task").code == 1
    waiting = [cli("routine", "resume", "task", "--skip", "--json").json for _ in range(2)]
    assert [each["status"] for each in waiting] == ["pending"] * 2
    do(cli, f"approve {waiting[0]['approval_id']}", "routine resume task --skip")
    assert shop(sim)["orders"] == ["Green tea"]
