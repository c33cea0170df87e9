"""Renaming and deleting a routine, and going back to an earlier version."""

import pytest
from support.cli import do, install, save, shop
from support.schedules import QUICK, quick_runs, statuses

from phonewright.gate.lease import Lease
from phonewright.routines.library import Library
from phonewright.store.routine_records import RoutineRecords

COUNT = f'{QUICK}n = recall("n", 0) + 1\nremember("n", n)\nn\n'
BUY = 'PARAMS = {"item": "Green tea"}\nopen_app("Shop", fresh=True)\ntap(PARAMS["item"])\ntap("Buy now")\n'
CALLER = '# Not this "task".\n["é", run_routine("Task"), run_routine(\'task\')]\n'


def approve(cli, option=""):
    do(cli, f"approve {do(cli, 'approvals --json').json[-1]['id']} {option}")


def names(cli):
    return [each["name"] for each in do(cli, "routine list --json").json]


def value(cli, name):
    return do(cli, f"routine run {name} --json").json["value"]


def stop_after_buying(cli):
    install(cli, f"{BUY}1 // 0\n")
    cli("routine", "run", "task")
    approve(cli)
    assert cli("routine", "run", "task", "--json").json["status"] == "unknown"


def test_schedules_approvals_runs_state_and_callers_follow_a_rename(schedule, cli, tick):
    schedule(COUNT)
    install(cli, CALLER, "caller")
    assert value(cli, "task") == 1
    save(cli, f"{COUNT}# a draft\n")
    assert do(cli, "routine rename Task tally --json").json["callers"] == ["caller"]
    assert (names(cli), len(do(cli, "routine runs tally --json").json)) == (["caller", "tally"], 1)
    assert (tick("08:00")[0].result.value, value(cli, "caller")) == (2, ["é", 3, 4])
    assert (
        do(cli, "routine show caller --json").json["code"].startswith('# Not this "task".\n["é", run_routine("tally")')
    )
    assert [(each["routine"], each["version"]) for each in do(cli, "approvals --json").json] == [("tally", 2)]
    install(cli, COUNT)
    assert value(cli, "task") == 1


def test_a_rename_approves_no_callers_draft(cli, sim):
    install(cli, COUNT)
    install(cli, CALLER, "caller")
    save(cli, f"{CALLER}{QUICK}", "caller")
    do(cli, "routine rename task tally")
    assert cli("routine", "run", "caller").code == 3
    assert do(cli, "routine run caller --version 3 --json").json["value"] == ["é", 1, 2]


def test_a_waiting_run_and_its_standing_consent_follow(schedule, cli, sim, tick):
    schedule(BUY)
    assert statuses(tick("08:00")) == ["pending"]
    do(cli, "routine rename task buy")
    approve(cli, "--always")
    assert statuses(tick("08:01")) == ["done"]
    do(cli, "routine rename buy order", "routine run order")
    assert shop(sim)["orders"] == ["Green tea"] * 2


def test_a_list_of_rows_goes_on_under_the_new_name(cli, sim, tmp_path):
    install(cli, f'PARAMS = {{"n": 1}}\nif PARAMS["n"] == 2:\n    request_human("Help")\n{QUICK}')
    (rows := tmp_path / "rows.csv").write_text("n\n1\n2\n3\n")
    assert cli("routine", "run", "task", "--each", rows).code == 3
    do(cli, "routine rename task rows")
    approve(cli)
    do(cli, "routine resume rows")
    assert quick_runs(sim) == 3


def test_the_bar_on_an_unfinished_risky_run_outlasts_a_rename_and_a_delete(cli, sim):
    stop_after_buying(cli)
    do(cli, "routine rename task buy")
    assert cli("routine", "run", "buy", "--json").json["error"]["code"] == "run_unfinished"
    assert "still bars" in do(cli, "routine delete buy --yes").out
    install(cli, BUY, "buy")
    assert cli("routine", "run", "buy", "--json").json["error"]["code"] == "run_unfinished"
    assert shop(sim)["orders"] == ["Green tea"]


@pytest.mark.parametrize(
    "dies_in", [(Library, "copy"), (Library, "add"), (RoutineRecords, "move"), (Library, "learn"), (Library, "remove")]
)
def test_a_rename_that_dies_loses_nothing_and_a_repeat_finishes_it(schedule, cli, tick, monkeypatch, dies_in):
    schedule(COUNT)
    install(cli, CALLER, "caller")
    assert value(cli, "task") == 1

    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(*dies_in, die)
        assert cli("routine", "rename", "task", "tally").code
    assert tick("08:00")[0].result.value == 2
    do(cli, "routine rename task tally")
    assert (names(cli), value(cli, "caller"), tick("+1 08:00")[0].result.value) == (["caller", "tally"], ["é", 3, 4], 5)


def test_what_stands_in_the_way_is_named(schedule, cli, sim):
    schedule(BUY)
    install(cli, BUY, "twin")
    install(cli, 'run_routine("task")\n', "caller")
    assert cli("routine", "run", "caller").code == 3
    for line, cause in {
        "rename task twin": "There is a routine twin already",
        "rename task Task": "already",
        "rename task ../up": "cannot name",
        "rename tusk other": "Did you mean task?",
        "rename task other": "caller calls task, and has a run that has not finished",
        "delete task --yes": "schedule 1 runs it, caller calls it",
        "delete twin": "--yes",
        "revert task": "no approved version before 1",
        "revert task 7": "no version 7",
    }.items():
        assert cause in cli("routine", *line.split()).err, line
    assert names(cli) == ["caller", "task", "twin"]


def test_a_routine_that_is_running_stays(cli, sim, opened):
    install(cli, QUICK)
    do(cli, "routine run task")
    opened.store.change("UPDATE runs SET result = NULL")
    (lease := Lease(opened.store, "sim")).claim(60, 0)
    assert ["is running" in cli("routine", *line.split()).err for line in ("rename task a", "delete task -y")] == [
        True
    ] * 2
    lease.release()
    do(cli, "routine rename task a")


def test_a_deleted_routine_leaves_nothing_to_the_next_of_its_name(cli, sim, home):
    install(cli, COUNT)
    value(cli, "task")
    save(cli, QUICK)
    do(cli, "routine delete task --yes")
    assert (list((home / "routines").rglob("*.py")), do(cli, "approvals --json").json) == ([], [])
    assert not save(cli, COUNT).json["approved"]
    assert do(cli, "routine runs task --json").json == []
    do(cli, "routine approve task --yes")
    assert value(cli, "task") == 1


def test_going_back_keeps_every_version_and_schedules_follow(schedule, cli, tick):
    schedule(f'{QUICK}"one"\n')
    save(cli, f'{QUICK}"never approved"\n')
    install(cli, f'PARAMS = {{"n": 1}}\n{QUICK}"three"\n')
    do(cli, "schedule edit 1 -p n=2")
    assert "schedule 1 (This routine takes no parameters.)" in cli("routine", "revert", "task").err
    reverted = do(cli, "schedule edit 1 --unset n", "routine revert task --json").json
    assert (reverted["version"], value(cli, "task"), tick("08:00")[0].result.value) == (4, "one", "one")
    assert do(cli, "routine revert task 2 --json").json["approval_id"]
    assert (tick("+1 08:00")[0].result.value, value(cli, "task --version 3")) == ("one", "three")


def test_with_no_proof_a_routine_that_is_approved_for_real_phones_stays(cli, sim, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("phonewright.cli.prompts.is_person_present", lambda: True)
        install(cli, QUICK)
        install(cli, COUNT)
    for line in ("rename task other", "delete task --yes", "revert task"):
        assert "Only the owner" in cli("routine", *line.split()).err
    assert [(each["name"], each["version"]) for each in do(cli, "routine list --json").json] == [("task", 2)]
