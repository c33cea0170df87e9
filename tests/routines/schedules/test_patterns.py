"""Matching a message's sender and words, and masking what must not be matched."""

import pytest

from phonewright.policy.secrets.origins import Entered
from phonewright.routines.schedules.masking import EventMask
from phonewright.routines.schedules.patterns import is_from, match


@pytest.mark.parametrize(
    ("pattern", "text", "values"),
    [
        ("", "anything", {}),
        ("where are you", "Hi! WHERE  are\nyou?", {}),
        ("I'm home", "I’m home", {}),
        ("paid", "Your bill is unpaid", None),
        ("stop", "stopwatch", None),
        ("pay 25", "pay 25.90", None),
        ("{text}", " two\nlines ", {"text": "two\nlines"}),
        (
            "Paid {amount} to {payee}.",
            "Paid $1,012.50 to Tomato Co. Thanks",
            {"amount": "$1,012.50", "payee": "Tomato Co"},
        ),
        ("Balance: {amount}.", "Balance: 12.50. Bye.", {"amount": "12.50"}),
        ("{who} sent you ${amount} *", "Ann Lee sent you $5 today", {"who": "Ann Lee", "amount": "5"}),
        ("card * spent {amount}", "Card ending 12 spent 007", {"amount": "007"}),
        ("order {item}", "order ", None),
        ("收款{amount}元", "【银行】您收款12.50元。", {"amount": "12.50"}),
        ("order {item}", 'order {item}"); shell("id', {"item": '{item}"); shell("id'}),
    ],
)
def test_a_pattern_finds_its_parts(pattern, text, values):
    assert match(pattern, text) == values


@pytest.mark.timeout(20)
@pytest.mark.parametrize("filler", ["a", "a ", " ", "1.", "\n"])
def test_no_message_makes_a_pattern_backtrack(filler):
    assert match("* a " * 100 + "{rest} b", filler * 20_000) is None


@pytest.mark.parametrize(
    ("wanted", "sender", "is_same"),
    [
        ("harbourbank", "HarbourBank", True),
        ("Ann", "\u2068Ann\u2069", True),
        ("HarbourBank", "NotHarbourBank", False),
        ("Ann", "Ann Smith", False),
        ("+1 (555) 010-0199", "+15550100199", True),
        ("07700 900123", "+447700900123", True),
        ("+44 (0)7700 900123", "07700900123", True),
        ("00447700900123", "+447700900123", True),
        ("+15550100199", "+445550100199", False),
        ("+15550100199", "0100199", False),
        ("22000", "+15550122000", False),
    ],
)
def test_a_sender_is_meant_whole(wanted, sender, is_same):
    assert is_from(wanted, sender) == is_same


@pytest.mark.parametrize(
    ("title", "text", "hidden"),
    [
        ("", "Your code is 482913", "482"),
        ("", "Your code is 482 913. Do not share it.", "913"),
        ("", "Your code is 48\u200b2913", "2913"),
        ("", "Your code is ٤٨٢٩١٣", "٤٨٢"),
        ("", "Your code is 482913. Your backup code is 771204.", "771204"),
        ("", "Your code is 482913. Your backup code is 771204.", "482913"),
        ("", "G-482913 ist Ihr Google-Bestätigungscode", "482913"),
        ("", "Your verification code is X7K-9QP", "9QP"),
        ("Your verification code", "482913", "482913"),
        ("is your verification code", "482913", "482913"),
        ("", "Sign in: https://bank.example/l/a8Fk29xQ", "a8Fk29xQ"),
        ("Sign in", "bank.example/l/a8Fk29xQ", "a8Fk29xQ"),
        ("", "try Correct Horse Battery", "Horse"),
    ],
)
def test_what_is_private_is_masked(opened, title, text, hidden):
    opened.vault.set("phrase", "correct horse battery")
    masked = EventMask(opened).text(text, title)
    assert (hidden in masked, "[" in masked) == (False, True), masked


def test_ordinary_figures_stay_and_a_short_secret_is_masked_only_where_its_app_repeats_it(opened):
    opened.vault.set("pin", "7391")
    mask = EventMask(opened)
    ordinary = "You paid $1500 to Dana on 12 May 2030, ref 884213. See bank.example/help"
    assert mask.text(ordinary) == ordinary
    opened.origins.note_entered("com.example.bank", Entered("7391", "[secret pin]", "", "", True, 0))
    assert mask.text("7390 or 7391") == "7390 or 7391"
    assert mask.text("Member 7391 signed in", app="com.example.bank") == "Member [secret pin] signed in"
