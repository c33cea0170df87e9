"""Selecting by a pattern, and by being enabled."""

import fnmatch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.dumps import button, field, line, pick, product_list, screen_of, text

from phonewright.actions import parse_action
from phonewright.errors import Ambiguous, NotFound, UsageError
from phonewright.screen.select import find, parse_selector
from phonewright.screen.select.pattern import fits

PAGE = screen_of(
    text("Order 4021 has shipped", line(0), id="shipped"),
    text("Order 4022 (gift)?", line(2), id="gift"),
    text("Total:", line(4, 0, 200)),
    text("$12.50", line(4, 210, 400)),
    field(line(6), "sam@example.com", "Email", id="email"),
    text("余额 ８８ 元", line(8), id="balance"),
    button("Pay", line(10), id="pay", enabled=False),
    button("Pay later", line(12), id="later", enabled=True),
)


@pytest.mark.parametrize(
    ("selector", "found"),
    [
        ({"pattern": "order * HAS  shipped"}, "shipped"),
        ({"pattern": "*(gift)?"}, "gift"),
        ({"pattern": "Total: $*"}, "Total:"),
        ({"pattern": "Total: $12.*"}, "Total:"),
        ({"pattern": "*@example.com", "role": "field"}, "email"),
        ({"pattern": "余额 8＊元"}, "balance"),
        ({"pattern": "Order *", "nth": 2}, "gift"),
        ({"pattern": "Order *", "text": "shipped"}, "shipped"),
        ({"pattern": "Pay *"}, "later"),
        ({"role": "field", "below": {"pattern": "Total*"}}, "email"),
        ({"text": "Pay", "enabled": False}, "pay"),
        ({"role": "button", "enabled": True}, "later"),
    ],
)
def test_it_finds(selector, found):
    element = pick(PAGE, selector)
    assert (element.id or element.name) == found


@pytest.mark.parametrize(
    "selector",
    [{"pattern": "Order 4021"}, {"pattern": "Order *", "id": "email"}, {"text": "Pay", "enabled": True}],
)
def test_part_of_a_text_is_a_miss_and_a_wrong_state_is_no_reason_to_pick_another(selector):
    with pytest.raises(NotFound):
        pick(PAGE, selector)


def test_two_patterns_on_one_screen_get_their_own_answers():
    shop = screen_of(product_list("Green tea", "Mint tea", "Cocoa"))
    assert [len(find(shop, parse_selector({"pattern": each}))) for each in ("* tea", "Co*", "x*")] == [2, 1, 0]
    with pytest.raises(Ambiguous):
        pick(shop, text="Add", inside={"pattern": "* tea"})


@given(st.text("ab", min_size=1, max_size=8), st.text("ab*", min_size=1, max_size=6))
def test_it_agrees_with_the_standard_librarys_wildcards(words, pattern):
    assert fits(words, pattern) == fnmatch.fnmatchcase(words, pattern)


def test_what_would_make_a_regular_expression_backtrack_for_ever_ends():
    assert not fits("a" * 1_000_000, "*a" * 240 + "*b*")


@pytest.mark.parametrize("pattern", [r"\d+ points", "Order .*", "^Order", "[0-9]+", "(?i)order", "*" * 501, " "])
def test_a_regular_expression_is_refused_and_does_not_just_miss(pattern):
    with pytest.raises(UsageError, match="pattern"):
        parse_selector({"pattern": pattern})


def test_an_action_without_them_is_known_by_the_same_dump_as_in_stored_runs():
    dumped = parse_action({"action": "tap", "text": "OK"}).model_dump(mode="json")["selector"]
    assert list(dumped) == "text label id role checked inside right_of below nth exact".split()
