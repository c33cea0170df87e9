"""Secrets and codes go into an app's own keypad, and amounts into a hidden field. No digit or point is kept."""

import json
import re
import sqlite3
from contextlib import closing

import pytest
from support.cli import WALLET, do, facts, install
from support.dumps import button, field, keypad, line, text
from support.first_uses import allow_codes

from phonewright.sim.apps.wallet import PIN

PAYING = ["open Wallet --fresh", "tap 'Chen Wei'", "type 12.50"]


@pytest.fixture
def pin(cli, sim):
    assert cli("secret", "set", "pin", "--app", WALLET, "--app", "com.example", stdin=PIN).code == 0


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
    stored = kept(home)
    assert len(points) >= len(PIN)
    assert not [point for point in points if re.search("{}, ?{}".format(*point), stored)]
    assert not re.search(r'\\"\d\\"', stored)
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
    allow_codes(WALLET, sender="Wallet")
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


def large(words):
    return text(words, (0, 400, 1000, 700))


def test_a_pin_asks_where_its_page_shows_a_payment(cli, sim, app, pin):
    app([text("Enter your PIN", line(1)), text("To Alice", line(2)), text("Total $500", line(3)), *keypad()])
    assert (cli("type", "--secret", "pin").code, sim.inputs()) == (3, [])


@pytest.mark.parametrize(
    "page",
    [
        [text("Have a promo code?", line(1)), large("$0"), *keypad()],
        [text("No PIN is needed under $50", line(1)), large("$0"), *keypad(".")],
        [text("Never tell anyone your PIN", line(1)), button("Next", line(3))],
    ],
)
def test_a_secret_is_not_typed_unasked_where_a_page_only_mentions_one(cli, sim, app, pin, page):
    app(page)
    assert (cli("type", "--secret", "pin").code, sim.inputs()) == (3, [])


def test_a_secret_stops_at_the_first_key_that_shows_as_an_amount(cli, sim, app, pin):
    app(*([text("Enter your PIN", line(1)), large(figure), *keypad()] for figure in ("$0", "$7", "$73")))
    assert (cli("type", "--secret", "pin").code, len(sim.inputs())) == (5, 1)


def test_a_lost_last_key_is_not_done(cli, sim, app, pin):
    app(*([text("Enter your PIN", line(1)), text("•" * count, line(3)), *keypad()] for count in range(len(PIN))))
    assert (cli("type", "--secret", "pin").code, len(sim.inputs())) == (5, len(PIN))


@pytest.mark.parametrize(
    ("prompt", "signs"),
    [
        *((each, "*#") for each in ("Enter MPIN", "请输入PIN码", "PINを入力", "Voer je pincode in", "Şifrenizi girin")),
        ("Tunnus", ""),
    ],
)
@pytest.mark.parametrize("press", ["tap 5", "swipe 500,1550 502,1551"])
def test_no_digit_of_a_pin_is_shown_or_kept(cli, sim, app, home, prompt, signs, press):
    app([text(prompt, line(1)), large("739"), *keypad(*signs)])
    assert "739" not in do(cli, "observe").out
    assert ("Tapped a key of the keypad." in do(cli, press).out, len(sim.inputs())) == (True, 1)
    assert not re.search(r'1550|\\"5', kept(home))


def test_a_digit_or_two_on_a_keypad_with_no_prompt_is_no_secret(cli, sim, app):
    app([text("Timer", line(1)), *keypad()], [text("Timer", line(1)), text("5 s", line(3)), *keypad()])
    code = do(cli, "routine record task", "tap 5", "routine stop --json").json["code"]
    assert ("type_text(" in code, "secret" in code) == (True, False)


def test_a_look_between_the_keys_does_not_split_the_pin(cli, sim):
    keys = [f"tap {digit}" for digit in PIN]
    keys.insert(2, "wait-for 'Enter your PIN'")
    code = do(cli, "routine record task", "open Wallet", "tap 'Show card'", *keys, "routine stop --json").json["code"]
    assert code.count("type_secret(") == 1


def test_a_run_whose_pin_is_refused_is_not_done(cli, sim):
    assert cli("secret", "set", "pin", "--app", WALLET, stdin="111222").code == 0
    install(cli, 'open_app("Wallet", fresh=True)\ntap("Show card")\ntype_secret("pin")')
    assert (cli("routine", "run", "task", "--json").json["status"], facts(sim, WALLET)["card_shown"]) == (
        "unknown",
        False,
    )


def test_a_password_that_its_app_shows_is_still_a_secret(cli, app, home):
    app(*([field(line(2), value, "Password", focused=True)] for value in ("", "Tulip-7743y")))
    said = do(cli, "routine record task", "type Tulip-7743y").out + do(cli, "routine stop").out
    assert ("Tulip" in said + kept(home), "type_secret(" in said) == (False, True)
