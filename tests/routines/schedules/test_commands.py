"""Adding, listing, pausing, resuming and removing schedules."""

import shlex

import pytest
from support.cli import do, install, shop
from support.schedules import ADD, QUICK, basket, moment, quick_runs, statuses

pytestmark = pytest.mark.usefixtures("in_person")

SEARCH = 'PARAMS = {"item": None, "times": 1}\nopen_app("Shop")\ntype_text(PARAMS["item"], label="Search the shop")\n'


def test_a_schedule_says_when_it_runs_and_then_does(cli, sim, set_clock, tick):
    install(cli, ADD)
    said = do(cli, "schedule add Task --at 9:30am --days tue --days thu --tz europe/berlin -d sim").out
    assert "runs task on sim at 09:30 on Tuesday and Thursday (Europe/Berlin)" in said
    assert "next due Tue 2030-01-08 09:30" in said
    assert (tick("08:30"), tick("+1 08:29:59"), sim.inputs()) == ([], [], [])
    assert (statuses(tick("+1 08:30")), basket(sim)) == (["done"], ["Green tea"])
    set_clock("+1 09:00")
    [listed] = do(cli, "schedule list --json").json
    assert (listed["next"], listed["last"]["status"]) == (moment("+3 08:30"), "done")
    assert "Thu 2030-01-10 09:30  done, Tue 2030-01-08 09:30" in do(cli, "schedule list").out


def test_a_cron_line_is_said_back_in_words(cli, set_clock):
    install(cli, QUICK)
    assert "every minute from 08:00 through 08:59" in do(cli, "schedule add task --cron '* 8 * * *' -d sim").out


def test_a_time_that_passed_before_it_was_added_is_not_due(schedule, tick, sim):
    schedule(QUICK, "--at 06:59 --tz UTC")
    assert (tick("07:00:05"), sim.inputs()) == ([], [])


def test_parameters_reach_the_phone(schedule, tick, sim, cli):
    schedule(SEARCH + 'key("enter")\n', "--at 08:00 --tz UTC -p 'Item=a=b café' -p times=2")
    assert (statuses(tick("08:00")), shop(sim)["query"]) == (["done"], "a=b café")
    assert "Item=a=b café" in do(cli, "schedule list").out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("task -p item=tea", "Say when it runs"),
        ("task -p item=tea --at 08:00 --at 20:00", "another schedule"),
        ("task -p item=tea --at 08:00 --cron @daily", "in one way"),
        ("task -p item=tea --cron @daily --days mon", "in one way"),
        ("task -p item=tea --at 8:00 pm", "Put quotes"),
        ("task -p item=tea --at 08:00 --late 0", "--late"),
        ("task -p item=tea --at 08:00 --timeout nan", "timeout"),
        ("task --at 08:00", "needs a value for item"),
        ("task --at 08:00 -p item=tea -p itme=tea", "no parameter 'itme'"),
        ("task --at 08:00 -p item=tea -p times=1.000", "whole number"),
        ("tusk --at 08:00", "Did you mean task?"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_added(cli, options, cause):
    install(cli, SEARCH)
    ran = cli("schedule", "add", "-d", "sim", *shlex.split(options))
    assert (ran.code > 0, cause in ran.err, do(cli, "schedule list --json").json) == (True, True, []), ran.err


def test_a_secret_cannot_be_a_parameter(cli):
    install(cli, SEARCH)
    cli("secret", "set", "bank_pin", stdin="7391")
    ran = cli(*shlex.split("schedule add task --at 08:00 -d sim -p item=7391"))
    assert (ran.code, "value of a secret" in ran.err, "7391" in ran.err) == (2, True, False)


def test_two_schedules_that_would_do_the_task_twice_are_refused(schedule, cli):
    schedule(SEARCH, "--at 08:00 --days weekdays --tz UTC -p item=tea")
    ran = cli(*shlex.split("schedule add task --cron '0 8 * * 3' --tz Etc/UTC -d sim -p item=tea"))
    assert (ran.code, "Schedule 1 already runs task on Wed 2030-01-09 08:00" in ran.err) == (2, True)
    do(cli, "schedule add task --at 08:00 --tz UTC -d sim -p item=cocoa")
    assert "several schedules: 1, 2" in cli("schedule", "pause", "task").err


def test_what_falls_due_in_a_pause_is_not_made_up(schedule, cli, tick, sim, set_clock):
    schedule(QUICK)
    do(cli, "schedule pause task")
    assert (tick("08:00"), "paused" in do(cli, "schedule list").out) == ([], True)
    set_clock("08:10")
    do(cli, "schedule resume 1")
    assert (tick("08:11"), statuses(tick("+1 08:00")), quick_runs(sim)) == ([], ["done"], 1)


def test_a_removed_schedule_does_not_run_and_its_routine_stays(schedule, cli, tick, sim):
    schedule(QUICK)
    do(cli, "schedule remove task", "routine show task")
    assert (tick("08:00"), sim.inputs()) == ([], [])
    assert "no schedule '1'" in cli("schedule", "remove", "1").err


@pytest.mark.parametrize(
    "line", ["add task --at 09:00", "pause 1", "resume 1", "remove 1", "pin set", "pin retry", "pin remove"]
)
def test_only_the_owner_changes_schedules_and_pins(schedule, cli, line):
    schedule(QUICK)
    before = do(cli, "schedule list --json").json
    assert cli("passphrase", "set", stdin="correct horse").code == 0
    assert cli("schedule", *line.split(), "-d", "sim", stdin="a wrong guess\n2468").code == 4
    assert do(cli, "schedule list --json").json == before


def test_run_once_exits_as_its_runs_ended(schedule, cli, set_clock, sim):
    assert do(cli, "schedule run --once").out == "Nothing is due.\n"
    set_clock("2020-01-01 00:00")
    schedule(QUICK + "1 / 0\n", "--cron '* * * * *'")
    ran = cli("schedule", "run", "--once", "--json")
    assert (ran.code, [each["status"] for each in ran.json], quick_runs(sim)) == (1, ["missed", "failed"], 1)
