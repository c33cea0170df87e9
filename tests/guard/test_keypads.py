"""Secrets and codes go into an app's own keypad, and amounts into a hidden field. No digit or point is kept."""

import json
import re
import sqlite3
from contextlib import closing

import pytest
from driving import WALLET, do, facts

from phonewright.sim.apps.wallet import PIN

PAYING = ["open Wallet --fresh", "tap 'Chen Wei'", "type 12.50"]


@pytest.fixture
def pin(cli, sim):
    assert cli("secret", "set", "pin", stdin=PIN).code == 0


def approved(cli, *words):
    """Make the call, with the owner's yes. Returns the request as the owner saw it."""
    request = do(cli, "approvals --json").json if cli(*words).code == 3 else None
    do(cli, f"approve {request[-1]['id']}")
    assert cli(*words).code == 0
    return request[-1]


def kept(home):
    """What is stored of the actions and of the requests."""
    with closing(sqlite3.connect(home / "phonewright.db")) as database:
        trace = database.execute("SELECT action, targets, message, decisions FROM trace").fetchall()
        return json.dumps([trace, database.execute("SELECT title, details FROM requests").fetchall()])


def assert_no_key_is_kept(home, sim):
    points = [(round(each["x"]), round(each["y"])) for each in sim.inputs() if each["hit"].isdigit()]
    text = kept(home)
    assert len(points) >= len(PIN)
    assert not [point for point in points if re.search("{}, ?{}".format(*point), text)]
    assert not re.search(r'\\"\d\\"', text)
    assert not [file for file in home.rglob("*") if file.is_file() and PIN.encode() in file.read_bytes()]


@pytest.mark.parametrize("layout", ["plain", "shuffled", "reshuffled"])
def test_a_payments_pin_is_entered_with_one_request(cli, sim, home, pin, layout):
    sim.configure(keypad=layout)
    do(cli, *PAYING)
    approved(cli, "tap", "Pay")
    request = approved(cli, "type", "--secret", "pin")
    assert "the secret pin" in request["title"]
    assert facts(sim, WALLET)["payments"] == [{"to": "Chen Wei", "amount": "12.50"}]
    assert_no_key_is_kept(home, sim)


def test_a_pin_that_pays_nothing_needs_no_request(cli, sim, pin):
    do(cli, "open Wallet", "tap 'Show card'", "type --secret pin")
    assert facts(sim, WALLET)["card_shown"]


def test_a_lost_key_stops_the_entry_before_it_makes_a_wrong_pin(cli, sim, pin):
    do(cli, "open Wallet", "tap 'Show card'")
    key = re.search(rf'"{PIN[2]}" @(\d+),(\d+)', do(cli, "observe").out)
    sim.fault("ignored", f"input tap {key[1]} {key[2]}")
    assert cli("type", "--secret", "pin").code == 5
    assert (facts(sim, WALLET)["entered"], facts(sim, WALLET)["pin_attempts"]) == (PIN[:2], [])


def test_digits_that_are_there_already_are_not_added_to(cli, sim, pin):
    do(cli, "open Wallet", "tap 'Show card'", "tap 5")
    assert (cli("type", "--secret", "pin").code, facts(sim, WALLET)["entered"]) == (1, "5")


def test_a_code_is_entered_on_a_keypad_and_its_echo_is_hidden(cli, sim):
    do(cli, "open Wallet", "tap 'Verify phone'", "tap 4")
    assert 'Text "4"' not in do(cli, "observe").out
    do(cli, "open Wallet --fresh", "tap 'Verify phone'", "type --otp")
    assert facts(sim, WALLET)["verified"]


def test_a_pin_that_is_tapped_out_is_recorded_as_a_secret(cli, sim, home):
    sim.configure(keypad="shuffled")
    do(cli, "routine record task", "open Wallet", "tap 'Show card'", f"tap {PIN[0]}", "tap 0", "tap --at 893,2244")
    code = do(cli, *(f"tap {digit}" for digit in PIN[1:]), "routine stop --json").json["code"]
    assert (code.count("tap("), 'type_secret("wallet_pin")' in code) == (1, True)
    assert_no_key_is_kept(home, sim)
    sim.reset(keypad="reshuffled")
    do(cli, "routine approve task --yes", "routine run task")
    assert [each["pin"] for each in facts(sim, WALLET)["pin_attempts"]] == [PIN]


def test_a_request_for_a_tapped_key_does_not_say_which(cli, sim, home):
    do(cli, *PAYING)
    approved(cli, "tap", "Pay")
    for digit in PIN:
        approved(cli, "tap", digit)
    assert len(facts(sim, WALLET)["payments"]) == 1
    assert_no_key_is_kept(home, sim)


def test_a_discarded_recording_keeps_no_digits(cli, sim, home):
    do(cli, "routine record task", "open Wallet", "tap 'Show card'", "tap 7", "tap 3", "routine stop --discard")
    with closing(sqlite3.connect(home / "phonewright.db")) as database:
        assert database.execute("SELECT name FROM secrets").fetchall() == []


@pytest.mark.parametrize("has_keyboard", [True, False])
def test_an_amount_goes_into_a_hidden_field_and_replaces_what_was_there(cli, sim, has_keyboard):
    sim.configure(amount_keyboard=has_keyboard)
    assert '"$7.25"' in do(cli, *PAYING, "type 7.25").out


def test_an_amount_that_the_page_does_not_show_is_unknown(cli, sim):
    do(cli, *PAYING[:2])
    sim.fault("doubled_text", times=1)
    result = cli("type", "12.50", "--json").json
    assert (result["status"], result["error"]["code"], "$112.50" in result["message"]) == (
        "unknown",
        "text_mismatch",
        True,
    )
