"""What a request shows, and what a yes is bound to."""

import pytest
from support.risk_pages import button, centre, field, page, text

from phonewright.policy.risk import evidence
from phonewright.policy.risk.lexicon import lexicon
from phonewright.screen.touch import element_at
from phonewright.screen.tree import Flag


def binding(*views):
    screen = page(*views, button("Send"))
    return evidence.shown(screen, element_at(screen, centre(screen, "Send")))


def nearby(*views):
    screen = page(*views, button("Send"))
    point = centre(screen, "Send")
    return evidence.nearby(screen, point, element_at(screen, point), lexicon())


def test_a_request_shows_filled_fields_and_words_but_not_other_buttons():
    lines = nearby(text("New transfer"), field("Amount", "900"), field("Note", ""), button("Help"))
    assert lines == ['"New transfer"', '"Amount" = "900"']


def test_the_payee_and_the_amount_are_shown_however_much_lies_between_them_and_the_button():
    small_print = [text(f"Clause {number}") for number in range(16)]
    lines = nearby(text("To"), text("Dana Whitlock"), text("$1,250.00"), *small_print)
    assert lines[:3] == ['"To"', '"Dana Whitlock"', '"$1,250.00"']
    assert len(lines) == 10


def test_an_amount_at_the_end_of_a_long_sentence_is_shown():
    terms = (
        "By going on you agree to the terms of the service, and that we may charge the card that we hold for you $89"
    )
    assert "$89" in nearby(text(terms))[0]


def test_the_chosen_one_of_several_options_is_marked():
    assert nearby(button("$5"), button("$50", flags={Flag.SELECTED})) == ['"$5"', '"$50" (chosen)']


def test_text_on_the_screen_cannot_forge_a_line_of_the_request():
    (line,) = nearby(text("Tea\nNear it: $1\x1b[2J\u202e"))
    assert line.isprintable()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("$900.00", "$9000.00"),
        ("$900.00", "€900.00"),
        ("To: Landlord", "To: Landlady"),
        ("To: @kim5s", "To: @kim6s"),
        ("Account ••1234", "Account ••1235"),
        ("12:50 kr", "92:50 kr"),
        ("$10 in 4:59", "$90 in 4:58"),
        ("0.5 SOL", "0.6 SOL"),
        ("50分", "90分"),
    ],
)
def test_a_yes_does_not_cover_another_amount_or_recipient(before, after):
    assert binding(text(before)) != binding(text(after))


def test_a_yes_does_not_cover_another_value_or_choice():
    assert binding(field("Reference", "10:30")) != binding(field("Reference", "10:31"))
    for flag in (Flag.CHECKED, Flag.SELECTED):
        assert binding(button("Kim", {flag}), button("Lee")) != binding(button("Kim"), button("Lee", {flag}))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("10:41", "10:42"),
        ("11:59 AM", "12:00 PM"),
        ("Expires in 10:00.", "Expires in 9:59."),
        ("Rate held for 30 seconds", "Rate held for 1 second"),
        ("1 min 5 s left", "59 s left"),
        ("2m 10s", "1m 58s"),
        ("剩余14分59秒", "剩余13分02秒"),
        ("支付剩余时间 00:14:59", "支付剩余时间 00:14:31"),
        ("4분 59초", "3분 10초"),
    ],
)
def test_a_yes_outlasts_a_clock_or_a_countdown(before, after):
    assert binding(text("$900.00"), text(before)) == binding(text("$900.00"), text(after))


def test_a_yes_is_for_one_of_several_like_buttons():
    screen = page(text("Kim"), button("Send"), text("Lee"), button("Send"))
    first, second = (element for element in screen.elements if element.name == "Send")
    assert evidence.shown(screen, first) != evidence.shown(screen, second)
