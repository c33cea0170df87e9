import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonewright.policy.secrets.masking import Scrubber

MARK = "[secret s]"
VALUES = st.text(st.characters(categories=("L", "N", "P", "S"), include_characters=" "), min_size=8, max_size=20)


@given(VALUES.filter(lambda value: value == " ".join(value.split()) and len(value.replace(" ", "")) >= 8))
def test_any_value_is_hidden_as_itself_in_a_link_in_json_and_in_markup(value):
    scrubber = Scrubber({value: MARK})
    for written in (value, quote(value, safe=""), quote_plus(value), json.dumps(value)[1:-1], html.escape(value)):
        once = scrubber.text(f"\0{written}\0")
        assert MARK in once
        assert scrubber.text(once) == once


@pytest.mark.parametrize(
    ("value", "text", "shown"),
    [
        ("7391", "PIN:7391.", f"PIN:{MARK}."),
        ("7391", "7 3 9 1", MARK),
        ("7391", "?a=%207391", f"?a=%20{MARK}"),
        ("7391", "Order 20739155", "Order 20739155"),
        ("7391", "$73.91", "$73.91"),
        ("hunter2!", "xHUNTER2!x", f"x{MARK}x"),
        ("19850412", "19/85/0412", MARK),
        ("4829135577", "(482) 913-5577", f"({MARK}"),
        ("ab", "about ab", f"about {MARK}"),
        ("secret", "a secret", f"a {MARK}"),
        (" ", "Pay, now", "Pay, now"),
    ],
)
def test_a_value_is_hidden_as_apps_write_it_and_its_neighbours_are_not(value, text, shown):
    assert Scrubber({value: MARK}).text(text) == shown


def test_the_longer_of_two_values_is_hidden_whole():
    assert Scrubber({"kettle": "[a]", "kettle-drum9": "[b]"}).data({"x": ["kettle-drum9", 1]}) == {"x": ["[b]", 1]}
