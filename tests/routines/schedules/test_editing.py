"""Editing a schedule, what it reports, and versions that would break it."""

import shlex

import pytest
from support.cli import do, install, save
from support.schedules import QUICK, moment, quick_runs, statuses

ECHO = f'PARAMS = {{"item": "tea", "count": 1}}\n{QUICK}PARAMS\n'


def test_what_is_not_given_stays(schedule, cli, tick, monkeypatch):
    schedule(ECHO, "--at 08:00 --days mon-fri --tz UTC -p item=milk -p count=2 --heal --late 5")
    monkeypatch.setenv("ANDROID_SERIAL", "elsewhere")
    edited = do(cli, "schedule edit task --at 9:30 -p Count=3 --json").json
    kept = {"id": 1, "cron": "30 9 * * mon-fri", "device": "sim", "heal": True, "late_minutes": 5, "tz": "UTC"}
    assert edited.items() >= kept.items()
    assert (tick("08:00"), tick("09:30")[0].result.value) == ([], {"item": "milk", "count": 3})
    edited = do(cli, "schedule edit 1 --days sat --no-heal --unset item --json").json
    assert (edited["next"], edited["heal"], edited["params"]) == (moment("+5 09:30"), False, {"Count": "3"})


def test_an_edit_neither_makes_up_a_time_nor_drops_one_that_is_due(schedule, cli, tick, set_clock, sim):
    schedule(ECHO)
    set_clock("07:45")
    do(cli, "schedule edit 1 --at 07:30")
    assert tick("07:46") == []
    set_clock("+1 07:31")
    do(cli, "schedule edit 1 -p item=milk")
    assert (statuses(tick("+1 07:32")), quick_runs(sim)) == (["done"], 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-p itme=x", "no parameter"),
        ("--unset item", "gives no value"),
        ("--at 09:00", "Schedule 2 already runs"),
        ("--at 10:00 --cron @daily", "in one way"),
        ("--match hello", "only for a trigger"),
        ("--new-token", "not a webhook"),
        ("-d R5CT1234", "Only the owner"),
    ],
)
def test_a_mistake_changes_nothing(schedule, cli, options, cause):
    schedule(ECHO)
    before = do(cli, "schedule add task --at 09:00 --tz UTC", "schedule list --json").json
    ran = cli("schedule", "edit", "1", *shlex.split(options))
    assert (cause in ran.err, do(cli, "schedule list --json").json) == (True, before), ran.err


def test_with_no_proof_a_real_phones_schedule_is_not_edited(cli, sim, monkeypatch):
    install(cli, ECHO)
    with monkeypatch.context() as patch:
        patch.setattr("phonewright.cli.prompts.is_person_present", lambda: True)
        do(cli, "schedule add task --at 08:00 -d R5CT1234")
    for options in ("-p item=gold", "-d sim"):
        assert "Only the owner" in cli("schedule", "edit", "1", *options.split()).err


@pytest.mark.parametrize(
    ("report", "told"), [("always", [1, 1, 1, 1, 1]), ("change", [1, 0, 1, 1, 0]), ("failure", [0, 0, 0, 1, 0])]
)
def test_it_reports_only_news(schedule, cli, tick, notices, report, told):
    schedule(f'PARAMS = {{"n": 1}}\n{QUICK}6 // PARAMS["n"]\n', f"--at 08:00 --tz UTC --report {report}")
    counts = []
    for day, number in enumerate([1, 1, 2, 0, 2]):
        do(cli, f"schedule edit 1 -p n={number}")
        notices.clear()
        tick(f"+{day} 08:00")
        counts.append(len(notices))
        assert do(cli, "schedule list --json").json[0]["last"]["quiet"] == (not notices)
    assert counts == told


def test_a_change_whose_notice_failed_is_told_at_the_next_run(schedule, tick, hook):
    schedule(f"{QUICK}5\n", "--at 08:00 --tz UTC --report change")
    hook.refuses = lambda _: 500
    tick("08:00")
    hook.refuses = lambda _: None
    tick("+1 08:00")
    tick("+2 08:00")
    assert len(hook.notices) == 1


def test_a_phone_that_is_left_unlocked_is_always_reported(schedule, tick, notices, sim, monkeypatch):
    schedule(QUICK, "--at 08:00 --tz UTC --report failure")
    sim.sleep()
    monkeypatch.setattr("phonewright.routines.schedules.unattended.Key", type("Key", (), {"SLEEP": "volume_down"}))
    assert (statuses(tick("08:00")), "left unlocked" in notices[0].body) == (["done"], True)


def test_a_version_that_would_break_a_schedule_says_so_before_it_is_approved(schedule, cli, server):
    schedule(ECHO, "--at 08:00 -p item=milk")
    do(cli, "schedule add task --on text --match 'order {count}'", "schedule add task --at 09:00")
    request = save(cli, f'PARAMS = {{"thing": "tea"}}\n{QUICK}').json["approval_id"]
    page = server.owner.get(f"/panel/requests/{request}", headers={"Accept": "text/html"}).text
    for shown in (do(cli, f"approvals {request}").out, cli("routine", "approve", "task").err, page):
        assert [f"schedule {number} (the routine has no parameter" in shown.lower() for number in (1, 2, 3)] == [
            True,
            True,
            False,
        ]


def test_a_request_that_is_open_learns_of_a_new_schedule(cli, sim):
    install(cli, ECHO)
    save(cli, f'PARAMS = {{"payee": None}}\n{QUICK}')
    assert "Schedules" not in do(cli, "approvals").out
    assert "needs a value for payee" in do(cli, "schedule add task --at 08:00", "approvals").out
