"""A recording keeps what each step achieved, and says where it cannot."""

import ast

import pytest
from support.cli import CLOCK, WALLET, do, facts, shop, taps
from support.dumps import button, line, text
from support.first_uses import allow_codes

from phonewright.routines.script import name_from

SETTINGS = ["open Clock", "tap 'More options'", "tap Settings", "tap 'Alarm settings'"]


def record(cli, *lines, stop=""):
    code = do(cli, "routine record task", *lines, f"routine stop --json {stop}").json["code"]
    do(cli, "routine approve task --yes")
    return code


def replay(cli, sim, *options):
    sim.clear_log()
    return do(cli, " ".join(["routine run task --json", *options])).json


def params(code):
    return ast.literal_eval(ast.parse(code).body[0].value)


def alarms(sim):
    return {alarm["time"]: alarm["on"] for alarm in facts(sim, CLOCK)["alarms"]}


def test_swipes_on_a_wheel_become_the_time_that_they_set(cli, sim):
    swipe = "swipe 380,2100 380,1722 --seconds 2"
    code = record(cli, "open Clock", "tap --at 912,2180", swipe, "tap --at 976,1396")
    assert (params(code), "swipe" in code, "nth" in code, "at=" in code) == ({"time": "19:25"}, False, False, False)
    sim.reset(clock_time="08:03")
    replay(cli, sim)
    replay(cli, sim, "-p time=05:45")
    assert {"19:25", "05:45"} <= alarms(sim).keys()


def test_taps_on_each_kind_of_control_become_its_value(cli, sim):
    calendar = ["tap 'Pause until'", "tap 'Next month'", "tap 15", "tap OK"]
    gestures = ["tap 11", "tap --role slider", "tap --id sound", "tap Iron", "tap +", "tap +", "tap Vibrate", *calendar]
    code = record(cli, *SETTINGS, *gestures)
    taught = facts(sim, CLOCK)
    assert list(params(code).items()) == [
        ("snooze_minutes", "11"),
        ("volume", "50"),
        ("sound", "Iron"),
        ("repeats", "5"),
        ("date", "2027-04-15"),
    ]
    sim.reset()
    do(
        cli,
        *SETTINGS,
        "set 20 Snooze",
        "set 9 Repeats",
        "set on Vibrate",
        "set Zinc Sound",
        "set 2027-08-01 'Pause until'",
    )
    replay(cli, sim)
    assert facts(sim, CLOCK) == taught


@pytest.mark.parametrize("is_mute", [False, True], ids=["in the tree", "only drawn"])
def test_a_switch_is_not_tapped_where_it_is_as_wanted(cli, sim, is_mute):
    sim.configure(mute_switches=is_mute)
    assert 'set_value("on"' in record(cli, "open Clock", "tap --at 924,772")
    replay(cli, sim)
    assert (alarms(sim)["07:15"], taps(sim)) == (True, [])
    sim.reset(mute_switches=is_mute)
    replay(cli, sim)
    assert alarms(sim) == {"06:30": True, "07:15": True, "09:00": False}


def test_what_was_read_is_the_runs_value(cli, sim):
    code = record(cli, "open Shop", "tap Rewards", "tap Claim", "read-text '200 points'")
    assert "200" not in code
    sim.next_day()
    assert replay(cli, sim)["value"] == "250 points"


def test_several_reads_are_given_by_name_though_steps_follow(cli, sim):
    record(cli, "open Shop", "tap Rewards", "read-text --id points", "read-text --id state", "tap Home")
    assert replay(cli, sim)["value"] == {"points": "150 points", "state": "A reward is waiting"}


def test_below_is_the_nearest_element_and_a_list_gives_its_words(cli, sim):
    allow_codes()
    do(cli, "open Bank", "type 40211873 --id customer", "type 7391 --id pin", "tap 'Log in'", "type --otp")
    assert do(cli, "read-text --below Balance --json").json["value"] == "$2,480.50"
    do(cli, "open Shop", "tap Catalogue")
    assert do(cli, "read-text --role list --json").json["value"].startswith("Green tea | $3.50\nAdd\nGreen coffee")


@pytest.mark.parametrize(
    "correction",
    [
        ["type TEA10"],
        ["key delete", "type --append 0"],
        ["type --clear", "tap --id promo", "type TEA1", "type --append 0"],
    ],
)
def test_a_corrected_field_is_one_parameter_with_its_last_text(cli, sim, correction):
    code = record(cli, "open Shop", "tap Rewards", "type TEA19 --id promo", *correction, "tap Claim")
    assert (params(code), code.count("type_text"), "key(" in code) == ({"promo_code": "TEA10"}, 1, False)
    sim.next_day()
    replay(cli, sim, "-p promo_code=MINT5")
    assert sim.state()["fields"]["promo"] == "MINT5"


def test_an_app_that_is_opened_by_its_icon_starts_afresh(cli, sim):
    do(cli, "open Shop", "tap Catalogue", "key home")
    code = record(cli, "tap Shop", "tap Rewards", "tap Claim")
    assert code.startswith('open_app("com.example.shop", fresh=True)')
    sim.next_day()
    replay(cli, sim)
    assert shop(sim)["claimed_days"] == [1, 2]


def test_a_tapped_name_becomes_a_parameter_when_asked(cli, sim):
    code = record(cli, "open Wallet", "tap 'Chen Wei'", "type 12.50", stop="--param 'payee=Chen Wei'")
    assert params(code) == {"payee": "Chen Wei", "amount": "12.50"}
    result = replay(cli, sim, "-p 'payee=Dana Novak' -p amount=3.20")
    assert (taps(sim), '"$3.20"' in result["screen"], result["run"]["heals"]) == (["Dana Novak"], True, [])
    assert (cli("routine", "run", "task", "-p", "payee=Dana").code, facts(sim, WALLET)["payments"]) == (1, [])


def test_another_row_is_scrolled_to_and_is_no_repair(cli, sim):
    record(cli, "open Shop", "tap Catalogue", "tap Add --inside 'Green tea'", stop="-p 'item=Green tea'")
    result = replay(cli, sim, "-p 'item=Ginger cocoa'")
    assert (shop(sim)["basket"], result["run"]["heals"]) == (["Green tea", "Ginger cocoa"], [])


def test_a_parameter_for_something_that_was_not_done_is_refused_and_nothing_is_lost(cli, sim):
    do(cli, "routine record task", "open Wallet", "tap 'Chen Wei'")
    refused = cli("routine", "stop", "--param", "payee=Ben Okafor")
    assert (refused.code, '"Chen Wei"' in refused.err) == (2, True)
    assert 'tap("Chen Wei")' in do(cli, "routine stop").out


def test_a_recording_whose_step_still_waits_is_not_saved_as_whole(cli, sim):
    do(cli, "routine record task", "open Shop", "tap 'Green tea'")
    request = cli("tap", "Buy now", "--json").json["approval_id"]
    do(cli, "key back")
    stopped = cli("routine", "stop", "--json").json
    assert (stopped["status"], "Buy now" in stopped["error"]["missing"][0]) == ("failed", True)
    assert do(cli, "routine list --json").json == []
    do(cli, f"deny {request}")
    assert "request_human(" in do(cli, "routine stop --incomplete --json").json["code"]
    do(cli, "routine approve task --yes")
    assert (cli("routine", "run", "task").code, shop(sim)["orders"]) == (3, [])


def test_a_step_whose_outcome_is_unknown_is_missing_too(cli, sim):
    do(cli, "routine record task", "open Shop")
    sim.fault("cut_after", "input tap", times=1)
    assert cli("tap", "Add", "--inside", "Green tea").code == 5
    do(cli, "tap Rewards")
    assert cli("routine", "stop").code == 1


@pytest.mark.parametrize(
    ("lines", "warning"),
    [
        (["tap 'Green tea'", "tap 'Add to basket'"], "will end as unknown"),
        (["swipe 900,1300 200,1300"], "raw coordinates"),
    ],
)
def test_stop_says_what_a_replay_cannot_do_faithfully(cli, sim, lines, warning):
    saved = do(cli, "routine record task", "open Shop", *lines, "routine stop --json").json
    assert warning in " ".join(saved["notes"]) and warning in saved["code"]


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        (["请输入金额"], "金额"),
        (["Enter your e-mail"], "e_mail"),
        (["What needs to be done?", "new todo"], "new_todo"),
        (["Type the text for this tiddler", "Body"], "body"),
        (["0.00", "Amount (USD)"], "amount"),
    ],
)
def test_a_parameter_is_named_for_its_field_and_not_for_the_prompting(labels, name):
    assert name_from(*labels) == name


def test_a_control_that_was_named_by_its_caption_keeps_that_name(cli, sim):
    code = record(cli, *SETTINGS, "set 35 Volume")
    assert code.endswith('set_value(PARAMS["volume"], "Volume")\n')
    sim.reset()
    replay(cli, sim, "-p volume=80")
    assert facts(sim, CLOCK)["volume"] == 80


def test_another_risky_tap_does_not_make_good_one_that_waits(cli, sim, app):
    app([button("Send", line(2)), button("Delete", line(4))], [text("Deleted", line(2))])
    do(cli, "routine record task")
    request = cli("tap", "Delete", "--json").json["approval_id"]
    assert cli("tap", "Send").code == 3
    do(cli, f"approve {request}", "tap Delete")
    assert 'Tap "Send"' in cli("routine", "stop").err


def test_a_number_that_changed_is_checked_by_its_caption(cli, sim, app):
    app(*([text("Glasses", line(2, 0, 400)), text(count, line(2, 500)), button("Drink", line(5))] for count in "34"))
    assert record(cli, "tap Drink").endswith('right_of="Glasses", changed=True)\n')
