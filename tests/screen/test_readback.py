"""Whether a field holds what was typed."""

import pytest
from support.dumps import field, line, node, screen_of

from phonewright.screen.readback import find_field, holds_text

(PLAIN,) = screen_of(field(line(1), hint="Amount")).elements


@pytest.mark.parametrize(
    ("typed", "now"),
    [
        ("ab", "AB"),
        ("Amount", ""),
        ("5551234567", "(555) 123-4567"),
        ("1200", "$1,200.00"),
        ("12.5", "12.50"),
        ("hi 😀", "hi .."),
    ],
)
def test_an_app_may_format_what_was_typed(typed, now):
    assert holds_text(PLAIN, now, typed, "", append=False)


@pytest.mark.parametrize(
    ("typed", "now"), [("12.50", "1250"), ("-5", "5"), ("007", "7"), ("tea", "ttea"), ("tea", ""), ("", "tea")]
)
def test_an_app_may_not_change_its_meaning(typed, now):
    assert not holds_text(PLAIN, now, typed, "", append=False)


def test_a_password_is_checked_by_its_length():
    (password,) = screen_of(field(line(1), hint="PIN", password=True)).elements
    assert [holds_text(password, "•" * n, "34", "••", append=True) for n in (2, 4)] == [False, True]


def test_a_cleared_field_may_show_its_hint_where_the_phone_does_not_tell_them_apart():
    (old_style,) = screen_of(node("EditText", line(1), text="sam")).elements
    assert holds_text(old_style, "Username", "", "sam", append=False)


def test_a_field_is_found_after_it_moved_and_lost_its_hint():
    before = screen_of(node("EditText", line(8), text="First"), node("EditText", line(9), text="Last"))
    after = screen_of(node("EditText", line(2), text="First"), node("EditText", line(3), text="Smith"))
    assert find_field(before, before.elements[1], after).value == "Smith"
