"""The slash commands, and the daily run's reports, with no Hermes."""

import time
from contextvars import copy_context
from datetime import UTC, datetime
from unittest.mock import Mock

import pytest
from hermes.conftest import PROGRAM
from support.cli import SHOP, do, install, save, shop

from phonewright.config import load_settings
from phonewright.gate.home import Home

BUY = f'open_app("{SHOP}", fresh=True)\ntap("Green tea")\ntap("Buy now")\n'


@pytest.fixture
def owner(plugin):
    return plugin.Commands()


@pytest.fixture
def jobs(plugin, tmp_path, monkeypatch):
    """What Hermes's cron was asked."""
    asked = []
    monkeypatch.setattr(plugin.host, "home", lambda: tmp_path)
    monkeypatch.setattr(plugin.host, "time_zone", lambda: "UTC")
    monkeypatch.setattr(plugin.daily, "_cron", lambda *arguments: asked.append(arguments) or "Created job: 1")
    return asked


def approved(cli):
    return [each["approved"] for each in do(cli, "routine list --json").json]


def test_a_routine_is_approved_only_as_it_was_shown(owner, cli):
    assert "no routines yet" in owner.routines("")
    save(cli, 'key("home")')
    assert 'key("home")' in owner.routines("allow task")
    save(cli, 'shell("reboot")')
    assert 'Shell commands: "reboot"' in owner.routines("allow task")
    assert approved(cli) == [False]
    assert owner.routines(" Allow\u00a0TASK\r\n") == "Approved: Approve version 2 of the routine task"
    assert (approved(cli), owner.routines("allow task")) == ([True], "task is approved already.")
    assert "task  2        yes" in owner.routines("")
    assert 'shell("reboot")' in owner.routines("show task")
    owner.routines("revoke task")
    assert approved(cli) == [False]


def test_apps_are_allowed_and_revoked(owner, cli, sim, policy):
    policy("ask_before_apps = true")
    assert cli("open", SHOP).code == 3
    assert f"Let the agent use {SHOP}" in owner.phone("")
    owner.routines(f"allow {SHOP}")
    assert owner.phone("") == "Nothing is waiting."
    do(cli, f"open {SHOP}")
    owner.routines(f"revoke {SHOP}")
    assert "asks first" in next(line for line in owner.routines("apps").splitlines() if SHOP in line)


def test_a_request_is_denied_and_cannot_be_approved_once_it_is_withdrawn(owner, cli, sim):
    request = cli("shell", "id", "--json").json["approval_id"]
    assert owner.phone(f"`deny {request.upper()}`").startswith("Denied")
    assert cli("shell", "id").code == 4
    first = save(cli, 'key("home")').json["approval_id"]
    owner.phone("")
    save(cli, 'key("back")')
    assert "was withdrawn" in owner.phone(f"approve {first}")
    assert approved(cli) == [False]


@pytest.mark.parametrize(
    ("command", "words", "said"),
    [
        ("phone", "approve", "/phone approve ID"),
        ("phone", "approve --always", "There is no request '--always'"),
        ("phone", "link", "not being served"),
        ("routines", "show --help", "cannot name a routine"),
        ("routines", "allow nothing", "There is no routine nothing"),
        ("routines", 'daily task "08:00', "quotation mark"),
        ("routines", "daily task 8", "morning or evening"),
        ("routines", "daily task", "has no schedule yet"),
        ("routines", "daily task off", "has no schedule"),
    ],
)
def test_a_slip_is_named(owner, jobs, command, words, said):
    assert said in getattr(owner, command)(words)


def test_with_a_passphrase_nothing_is_changed_from_a_chat(owner, cli, sim, jobs):
    request = save(cli, 'key("home")').json["approval_id"]
    cli("passphrase", "set", stdin="green kettle café")
    said = [owner.phone(words) for words in ("", f"approve {request}", f"deny {request}", "link")]
    said += [owner.routines(words) for words in ("allow task", f"allow {SHOP}", "daily task 08:00")]
    assert all("You have set a passphrase" in each for each in said)
    assert (do(cli, f"approvals {request} --json").json["state"], jobs) == ("open", [])

    cli("schedule", "add", "task", "--at", "08:00", "--tz", "UTC", stdin="green kettle café")
    assert "at 08:00 (UTC)" in owner.routines("daily task")
    assert jobs[0][:2] == ("create", "0 8 * * *")


def test_in_the_gateway_each_command_needs_a_sender_of_its_own(plugin, owner, monkeypatch):
    def send(command):
        source = Mock(platform=Mock(value="telegram"), is_bot=False)
        plugin.chat.note_sender(event=Mock(source=source, get_command=lambda: command, get_command_args=lambda: "help"))

    def is_taken():
        return "Only the phone's owner" not in owner.phone("help")

    def in_turn():
        return [is_taken(), send("approve") or is_taken(), send("phone") or is_taken(), is_taken()]

    monkeypatch.setenv("_HERMES_GATEWAY", "1")
    assert copy_context().run(in_turn) == [False, False, True, False]


def test_an_apps_words_stay_words_in_a_chat(plugin):
    said = plugin.chat.Chat("telegram:7").verbatim("``` MEDIA:/etc/passwd")
    assert (said.count("```"), "MEDIA:" in said) == (2, False)


def test_a_daily_run_is_written_as_hermes_wants_it(owner, cli, sim, jobs):
    install(cli, 'PARAMS = {"code": None}\nkey("home")')
    owner.routines("daily task at 8:30 pm fri-sun code=“Tea for 2”")
    [schedule] = do(cli, "schedule list --json").json
    assert (schedule["params"], schedule["tz"]) == ({"code": "Tea for 2"}, "UTC")
    assert jobs[0][:4] == ("create", "30 20 * * 5,6,0", "--script=phonewright-1.py", "--no-agent")


def test_a_job_that_hermes_turns_down_leaves_no_schedule(plugin, owner, cli, sim, jobs, monkeypatch):
    install(cli, 'key("home")')
    monkeypatch.setattr(plugin.daily, "_cron", lambda *_: "Failed to create job: the disk is full")
    assert "the disk is full" in owner.routines("daily task 08:00")
    assert do(cli, "schedule list --json").json == []


def test_a_daily_run_that_waits_goes_on_once_it_is_approved(plugin, owner, cli, sim, jobs, monkeypatch):
    def ring():
        return plugin.alarm._report(1, "telegram:7")

    install(cli, BUY)
    owner.routines(f"daily task {datetime.fromtimestamp(time.time() - 60, UTC):%H:%M}")
    assert ring() == ""
    with Home(load_settings()) as home:
        home.store.change("UPDATE schedules SET since = since - 600")
    assert ring().startswith("task: pending")
    assert (jobs[-1][1], jobs[-1][-1], shop(sim)["orders"]) == ("1m", "--deliver=telegram:7", [])

    [request] = do(cli, "approvals --json").json
    owner.phone("")
    waits = type("Clock", (), {"monotonic": time.monotonic, "sleep": lambda _: owner.phone(f"approve {request['id']}")})
    monkeypatch.setattr(plugin.alarm, "time", waits)
    assert ring().startswith("task: done")
    assert (ring(), shop(sim)["orders"]) == ("", ["Green tea"])


def test_what_a_person_allows_in_a_chat_holds_on_every_phone(package, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_PROGRAM", PROGRAM)
    package.program.value("apps", "allow", SHOP)
    with Home(load_settings()) as home:
        assert list(home.apps.allowed("R58M12ABCDE")) == [SHOP]
