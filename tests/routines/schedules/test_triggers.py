"""Routines that start on a text or a notification."""

import shlex
import time
from dataclasses import replace

import pytest
from support.cli import do, facts, install, shop
from support.examples import EXAMPLES
from support.schedules import QUICK, quick_runs, statuses

from phonewright.devices.android.messages import read_messages
from phonewright.routines.schedules.scheduler import Scheduler
from phonewright.sim.core.phone import SMS_PACKAGE

ANN = "+15550100199"
POSTER = "com.android.shell"
#: Its value is what it was given.
ECHO = f'PARAMS = {{"said": "nothing"}}\n{QUICK}PARAMS["said"]\n'
ANSWER = (EXAMPLES / "answer_text.py").read_text(encoding="utf-8")
BUY = 'PARAMS = {"item": "Green tea"}\nopen_app("Shop", fresh=True)\ntap(PARAMS["item"])\ntap("Buy now")\n'


def values(outcomes):
    return [each.result.value for each in outcomes]


def sent(sim):
    return facts(sim, SMS_PACKAGE)["sent"]


def approve(cli, *options):
    do(cli, f"approve {do(cli, 'approvals --json').json[-1]['id']} {' '.join(options)}")


@pytest.fixture
def post(device):
    """Shows a notification."""
    return lambda title, text, tag="tag": device.shell.script(
        shlex.join(["cmd", "notification", "post", "-t", title, tag, text])
    )


def test_the_example_answers_a_text_when_it_arrives(cli, sim, set_clock, tick, notices):
    install(cli, ANSWER, "answer-text")
    do(cli, next(line for line in ANSWER.splitlines() if "schedule add" in line).partition("phonewright ")[2])
    sim.sms("+15550100111", "Dinner at eight")
    sim.sms(ANN, "Where are you?")
    assert (statuses(tick("07:01")), tick("07:02"), sent(sim)) == (["pending"], [], [])
    approve(cli)
    assert (statuses(tick("07:03")), tick("07:04")) == (["done"], [])
    assert sent(sim) == [{"to": ANN, "body": "I am driving, and will call you back."}]
    assert notices[-1].body.startswith(f"A text from {ANN} came")


def test_each_new_message_runs_once_and_in_order(schedule, sim, tick):
    sim.sms(ANN, "say old")
    schedule(ECHO, "--on text --from '555 010 0199' --match 'say {said}'")
    for sender, text in [
        (ANN, "say 007"),
        ("+15550100111", "say no"),
        (ANN, "hello"),
        (ANN, "say 1,50"),
        (ANN, "say 1,50"),
    ]:
        sim.sms(sender, text)
    assert (values(tick("07:01")), tick("07:02"), quick_runs(sim)) == (["007", "1,50", "1,50"], [], 3)


def test_messages_from_before_do_not_fire_where_the_phone_could_not_be_read_then(cli, sim, tick, monkeypatch, home):
    install(cli, QUICK)
    sim.sms(ANN, "old")
    with monkeypatch.context() as patch:
        patch.setattr("phonewright.routines.schedules.timetable._messages_so_far", lambda *_: None)
        do(cli, "schedule add task --on text -d sim")
    assert tick(time.time()) == []
    sim.sms(ANN, "new")
    assert (statuses(tick(time.time())), quick_runs(sim)) == (["done"], 1)


def test_what_came_during_a_pause_or_before_an_edit_does_not_fire(schedule, cli, sim, tick, set_clock):
    schedule(ECHO, "--on text --match 'say {said}'")
    do(cli, "schedule pause 1")
    sim.sms(ANN, "say paused")
    assert tick("07:01") == []
    set_clock("07:02")
    do(cli, "schedule resume 1")
    assert tick("07:03") == []
    sim.sms(ANN, "tell early")
    set_clock("07:04")
    do(cli, "schedule edit 1 --match 'tell {said}'")
    sim.sms(ANN, "tell this")
    assert values(tick("07:05")) == ["this"]


def test_a_text_and_its_notification_start_a_task_once(schedule, cli, sim, tick):
    schedule(QUICK, "--on notification")
    do(cli, "schedule add task --on text", "schedule add task --on text --match hello")
    sim.sms(ANN, "hello")
    assert (statuses(tick("07:01")), tick("07:02"), quick_runs(sim)) == (["done"], [], 1)


def test_a_notification_that_is_posted_again_is_one_event(schedule, sim, tick, post):
    schedule(ECHO, f"--on notification --app {POSTER} --from Parcels --match 'at {{said}}'")
    sim.sms("Parcels", "at another app")
    post("Parcels", "It is at the door")
    assert values(tick("07:01")) == ["the door"]
    for when in ("07:01:40", "07:02:20"):
        post("Parcels", "It is at the door")
        assert tick(when) == []
    post("Parcels", "It is at the depot")
    assert values(tick("07:02:40")) == ["the depot"]


@pytest.mark.parametrize(
    "rule", [f'blocked_apps = ["{POSTER}"]', 'only_apps = ["com.example.*"]', "ask_before_apps = true"]
)
def test_an_app_that_is_not_allowed_is_not_read(schedule, sim, tick, post, policy, rule):
    schedule(QUICK, "--on notification")
    policy(rule)
    post("Bank", "You have $5")
    assert tick("07:01") == []
    policy("")
    assert (tick("07:02"), sim.inputs()) == ([], [])


def test_codes_links_and_secrets_reach_no_parameter_notice_or_file(schedule, cli, sim, tick, post, notices, home):
    cli("secret", "set", "pin", stdin="tulip-739146")
    code = 'PARAMS = {"who": "", "said": ""}\nopen_app("Shop")\n'
    code += 'type_text(PARAMS["said"], label="Search the shop")\nPARAMS\n'
    schedule(code, "--on notification --from {who} --match {said}")
    post("482913 is your code", "Or sign in at https://bank.example/l/a8Fk29xQ with tulip-739146")
    [outcome] = tick("07:01")
    assert outcome.result.value["who"] == "[one-time code] is your code"
    [typed] = sim.state()["fields"].values()
    assert typed.startswith("Or sign in at [sign-in link to bank.example] with [")
    seen = str([outcome.to_json(), notices, sim.inputs(), do(cli, "schedule list --json").out]).encode()
    seen += b"".join(file.read_bytes() for file in home.glob("phonewright.db*"))
    assert [each for each in (b"482913", b"a8Fk29xQ", b"tulip-739146") if each in seen] == []


def test_a_pattern_cannot_pick_a_code_out(schedule, sim, tick):
    schedule(ECHO, "--on text --match 'code is 48{said}'")
    sim.sms("Bank", "Your code is 482913")
    assert tick("07:01") == []


def test_events_wait_for_a_busy_phone(schedule, cli, sim, tick, post):
    schedule(ECHO, "--on notification --match {said}")
    do(cli, "takeover")
    post("Ann", "one")
    assert statuses(tick("07:01")) == ["busy"]
    # This takes the first off the phone.
    post("Ann", "two")
    tick("07:02")
    assert sim.inputs() == []
    do(cli, "handback")
    assert values(tick("07:03")) == ["one", "two"]


def test_an_event_whose_turn_never_comes_is_reported(schedule, cli, sim, tick, notices):
    schedule(QUICK, "--on text --late 5")
    do(cli, "takeover")
    sim.sms(ANN, "one")
    sim.sms(ANN, "two")
    tick("07:01")
    do(cli, "handback")
    assert (statuses(tick("07:10")), len(notices), sim.inputs()) == (["failed", "missed"], 2, [])


def test_messages_that_are_noticed_too_late_are_reported_once(schedule, sim, tick, monkeypatch):
    schedule(QUICK, "--on text")
    sim.sms(ANN, "one")
    sim.sms(ANN, "two")
    monkeypatch.setattr(
        "phonewright.devices.android.device.read_messages",
        lambda shell: [replace(each, age=7200) for each in read_messages(shell)],
    )
    assert (statuses(tick("12:00")), tick("12:01"), sim.inputs()) == (["missed"], [], [])


def test_a_run_that_was_killed_is_not_made_again(schedule, sim, tick, monkeypatch):
    schedule(QUICK, "--on text")
    sim.sms(ANN, "go")

    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Scheduler, "_report", die)
        tick("07:01")
    assert (statuses(tick("07:02")), tick("07:03"), quick_runs(sim)) == (["unknown"], [], 1)


def test_a_flood_is_cut_off_with_one_notice(schedule, sim, tick, notices):
    schedule(QUICK, "--on text --limit 2 --report failure")
    for number in range(5):
        sim.sms(ANN, f"go {number}")
    assert sorted(statuses(tick("07:01"))) == ["done", "done", "limited"]
    sim.sms(ANN, "more")
    assert (tick("07:30"), quick_runs(sim), len(notices)) == ([], 2, 1)
    sim.sms(ANN, "later")
    assert statuses(tick("08:02")) == ["done"]


def test_its_own_reply_and_our_notices_start_nothing(schedule, cli, sim, tick, post, policy):
    policy('mode = "autonomous"')
    schedule(ANSWER, "--on text --from {sender} -p 'reply=Back soon'")
    install(cli, QUICK, "other")
    do(cli, "schedule add other --on notification --match soon")
    sim.sms(ANN, "hello")
    assert statuses(tick("07:01")) == ["done"]
    sim.sms(ANN, "Back soon")
    post("Ann", "You: Back soon", "chat")
    post("Phonewright: task finished", "Value: soon", "notice")
    assert (tick("07:02"), len(sent(sim))) == ([], 1)
    post("Ann", "See you soon", "chat")
    assert statuses(tick("07:03")) == ["done"]


def test_a_later_event_does_not_take_the_phone_from_one_that_waits_for_the_owner(schedule, cli, sim, tick):
    schedule(ANSWER, "--on text --from {sender}")
    sim.sms(ANN, "hello")
    assert statuses(tick("07:01")) == ["pending"]
    sim.sms("+15550100111", "hi")
    assert (tick("07:02"), do(cli, "schedule list --json").json[0]["last"]["status"]) == ([], "pending")
    approve(cli)
    assert statuses(tick("07:03")) == ["done", "pending"]
    approve(cli)
    assert (statuses(tick("07:04")), [each["to"] for each in sent(sim)]) == (["done"], [ANN, "+15550100111"])


def test_no_standing_consent_covers_a_value_from_a_message(schedule, cli, sim, tick):
    schedule(BUY, "--on text --match 'buy {item}'")
    assert cli("routine", "run", "task").code == 3
    approve(cli, "--always")
    do(cli, "routine run task", "routine run task")
    sim.sms(ANN, "buy Green tea")
    assert (statuses(tick("07:01")), len(shop(sim)["orders"])) == (["pending"], 2)


def test_a_value_of_the_wrong_type_is_reported_and_touches_nothing(schedule, sim, tick):
    schedule(f'PARAMS = {{"count": 1}}\n{QUICK}', "--on text --match 'order {count}'")
    sim.sms(ANN, "order lots")
    [outcome] = tick("07:01")
    assert (outcome.status, "whole number" in outcome.message, sim.inputs()) == ("failed", True, [])


@pytest.mark.usefixtures("in_person")
def test_a_phone_that_is_away_is_reported_once(cli, sim, tick, set_clock):
    install(cli, QUICK)
    do(cli, "schedule add task --on text -d elsewhere")
    assert (statuses(tick("07:01")), tick("07:02")) == (["failed"], [])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--on text --at 08:00", "in one way"),
        ("--at 08:00 --match hello", "only for a trigger"),
        ("--on text --app com.example.shop", "has no app"),
        ("--on text --from ''", "is empty"),
        ("--on text --from 'Ann*'", "not a sender"),
        ("--on text --field said", "only for a webhook"),
        ("--on webhook --match hello", "--field"),
        ("--on notification --app WhatsApp", "not a package"),
        ("--on notification --app com.android.settings", "is blocked"),
        (r"--on text --match '(?P<said>\d+)'", "regular expression"),
        ("--on text --match 'say {said'", "brace"),
        ("--on text --match '{said}*'", "nothing between"),
        ("--on text --match 'say {siad}'", "no parameter 'siad'"),
        ("--on text --match 'say {said}' -p said=x", "twice"),
        ("--on text --limit 0", "--limit"),
        ("--on text -d ios:sim", "cannot be read"),
        ("--on text -d R5CT1234", "Only the owner"),
        ("--on webhook -d R5CT1234", "Only the owner"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_added(cli, sim, options, cause):
    install(cli, ECHO)
    ran = cli("schedule", "add", "task", *shlex.split(options))
    assert (ran.code > 0, cause in ran.err, do(cli, "schedule list --json").json) == (True, True, []), ran.err


def test_the_list_and_the_panel_say_what_starts_it(schedule, cli, server, sim, tick, post):
    schedule(ECHO, f"--on notification --app {POSTER} --match '<b>{{said}}' --limit 3 --report change")
    said = f'on a notification of {POSTER} that says "<b>{{said}}" (at most 3 an hour), reports each change'
    assert said in do(cli, "schedule list").out
    post("Ann", "<b>hello")
    tick("07:01")
    for path in ("routines", "routines/task"):
        page = server.owner.get(f"/panel/{path}", headers={"Accept": "text/html"}).text
        assert (f"On a notification of {POSTER}" in page, "&lt;b&gt;{said}" in page, "not due" in page) == (
            True,
            True,
            False,
        )
    for change in ("pause", "resume", "remove"):
        assert server.press("schedules/1", change=change)["status"] == "done"
