"""Finding one element, and saying what is wrong when that cannot be done."""

import pytest
from support.dumps import WHOLE, button, field, line, node, pick, product_list, screen_of, text

from phonewright.errors import Ambiguous, NotFound, UnreadableDump, UsageError
from phonewright.screen import dumps
from phonewright.screen.parse.android_xml import read_android_xml
from phonewright.screen.select import find
from phonewright.screen.select.selector import parse_selector
from phonewright.screen.select.selector_for import selector_for

FORM = screen_of(
    text("Sign in", line(0), id="title"),
    field(line(1), "sam@example.com", "Email", id="email"),
    text("City", line(3, 0, 200)),
    field(line(3, 300), id="city"),
    text("Remember me", line(5, 0, 600)),
    node("Switch", line(5, 800), id="remember", checkable=True, checked=True),
    node("ImageButton", line(7, 0, 100), id="help", label="Help", clickable=True),
    button("Sign in", line(9), id="submit"),
)
SHOP = screen_of(product_list("Tea", "Coffee", "Cocoa"), button("Add", line(19), id="new"))


def buttons(*labels):
    return screen_of(*(button(words, line(at)) for at, words in enumerate(labels)))


@pytest.mark.parametrize(
    ("selector", "found"),
    [
        ("Sign in", "submit"),
        ({"text": "Sign in", "role": "text"}, "title"),
        ("sam@example.com", "email"),
        ("Email", "email"),
        ("Help", "help"),
        ({"label": "Email"}, "email"),
        ({"label": "City"}, "city"),
        ({"label": "Remember me"}, "remember"),
        ({"label": "Help"}, "help"),
        ({"id": "city"}, "city"),
        ({"id": "com.example:id/city"}, "city"),
        ({"role": "Switch"}, "remember"),
        ({"role": "switch", "checked": True}, "remember"),
        ({"role": "field", "nth": 2}, "city"),
        ({"role": "field", "right_of": "City"}, "city"),
        ({"role": "field", "below": {"id": "title"}}, "email"),
        ({"role": "field", "below": {"id": "title"}, "nth": 2}, "city"),
    ],
    ids=str,
)
def test_each_kind_of_selector_finds_its_element(selector, found):
    assert pick(FORM, selector).id == found


@pytest.mark.parametrize(
    "selector",
    [
        {"text": "Sign in", "id": "help"},
        {"role": "switch", "checked": False},
        {"role": "field", "nth": 3},
        {"role": "field", "right_of": "Remember me"},
        {"role": "field", "below": "Help"},
        {"role": "field", "inside": "Nowhere"},
        {"id": "cit"},
        {"text": "Sign", "exact": True},
    ],
    ids=str,
)
def test_every_part_of_a_selector_must_hold(selector):
    with pytest.raises(NotFound):
        pick(FORM, selector)


@pytest.mark.parametrize(
    ("relation", "row"),
    [
        ({"inside": "Coffee"}, 2),
        ({"right_of": "Cocoa"}, 3),
        ({"inside": {"id": "list"}, "nth": 2}, 2),
        ({"below": {"text": "Add", "inside": "Tea"}}, 2),
        ({"nth": 4}, 19),
    ],
    ids=str,
)
def test_a_relation_tells_twins_apart(relation, row):
    assert pick(SHOP, text="Add", **relation).box.top == row * 100


def test_a_row_without_the_control_never_lends_the_next_rows():
    sold_out = node("LinearLayout", line(1), text("Tea", line(1, 0, 600)), text("Sold out", line(1, 800)))
    stocked = node("LinearLayout", line(2), text("Cocoa", line(2, 0, 600)), button("Add", line(2, 800)))
    screen = screen_of(node("LinearLayout", WHOLE, sold_out, stocked))
    for relation in ("inside", "right_of"):
        with pytest.raises(NotFound):
            pick(screen, text="Add", **{relation: "Tea"})


def test_below_a_caption_is_its_own_field_even_where_the_hint_repeats_it():
    screen = screen_of(text("Email", line(1)), field(line(2), hint="Email"), field(line(3), hint="Password"))
    assert pick(screen, role="field", below="Email").hint == "Email"


def test_exact_comes_before_loose():
    labels = ["Save", "Save!", "Save as draft"]
    for best in range(3):
        assert pick(buttons(*labels[best:][::-1]), "Save").name == labels[best]


@pytest.mark.parametrize(
    ("shown", "asked"),
    [
        ("LOG IN", "log in"),
        ("Log\u00a0in", " Log  in "),
        ("Log\nin", "Login"),
        ("ＯＫ（１）", "ok(1)"),
        ("ｶﾀｶﾅ", "カタカナ"),
        ("登 录", "登录"),
        ("STRASSE", "Straße"),
        ("Cafe\u0301", "Café"),
        ("Don’t ask", "don't ask"),
        ("\u200eNext", "Next"),
    ],
)
def test_case_width_and_spacing_do_not_matter(shown, asked):
    assert pick(buttons("Other", shown), text=asked, exact=True).name == shown


@pytest.mark.parametrize(
    ("shown", "asked"),
    [
        ("🎉 Party", "Party"),
        (".. Party", "🎉 Party"),
        ("立即领取奖励", "领取"),
        ("No, cancel it", "cancel"),
        ("Casino games", "games"),
        ("Please do not send", "do not send"),
    ],
)
def test_some_of_the_words_will_do(shown, asked):
    assert pick(buttons("Other", shown), asked).name == shown


@pytest.mark.parametrize(
    ("shown", "asked"),
    [
        ("Claimed", "Claim"),
        ("Pay $150", "Pay $1.50"),
        ("Pay €5", "Pay $5"),
        ("Room 12", "Room 1"),
        ("Don’t allow", "Allow"),
        ("Not connected", "Connected"),
        ("不同意", "同意"),
        ("Nicht zulassen", "Zulassen"),
    ],
)
def test_a_loose_match_never_means_something_else(shown, asked):
    with pytest.raises(NotFound):
        pick(buttons(shown), asked)


def test_a_heading_is_not_the_named_field_beneath_it():
    screen = screen_of(text("Corner Shop", line(1), id="title"), field(line(2), hint="Search"))
    assert pick(screen, "Corner Shop").id == "title"


def test_a_title_is_not_the_icon_beside_it():
    screen = screen_of(text("Alice", line(1, 0, 500), id="name"), node("ImageView", line(1, 900), clickable=True))
    assert pick(screen, "Alice").id == "name"


@pytest.mark.parametrize("screen", [SHOP, buttons("Add", "Add", "Add", "Add")], ids=["rows", "identical"])
def test_ambiguity_lists_candidates_that_each_pick_one(screen):
    with pytest.raises(Ambiguous, match="4 elements match") as raised:
        pick(screen, "Add")
    listed = raised.value.details["candidates"]
    assert [pick(screen, each["selector"]) for each in listed] == [e for e in screen.elements if e.name == "Add"]
    assert all(each["use"] in str(raised.value) for each in listed)


def test_a_long_list_of_candidates_is_cut_short():
    with pytest.raises(Ambiguous, match=r"18 elements .* \(the first 12 follow\)"):
        pick(buttons(*["Add"] * 18), "Add")


@pytest.mark.parametrize(("selector", "meant"), [("Remembr me", "Remember me"), ({"id": "submt"}, "Sign in")], ids=str)
def test_no_match_suggests_the_nearest(selector, meant):
    with pytest.raises(NotFound, match="The nearest") as raised:
        pick(FORM, selector)
    assert pick(FORM, raised.value.details["candidates"][0]["selector"]).name == meant


@pytest.mark.parametrize(
    ("screen", "remedy"),
    [
        (screen_of(), "screenshot"),
        (screen_of(text("Top", line(1)), text("Xylophone", (0, 0, 0, 0))), "Scroll until"),
        (buttons("Back"), "Observe"),
    ],
)
def test_with_nothing_near_a_miss_says_what_to_try(screen, remedy):
    with pytest.raises(NotFound, match=remedy):
        pick(screen, "Xylophone")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "needs text"),
        ({"nth": 1}, "needs text"),
        (" \u200b", "blank"),
        ({"txt": "OK"}, "txt: not a known name"),
        ({"role": "knob"}, "one of text, image"),
        ({"text": "OK", "nth": 0}, "counts from 1"),
        ({"text": "OK", "inside": {}}, "inside"),
    ],
    ids=str,
)
def test_a_bad_selector_is_a_usage_error(given, cause):
    with pytest.raises(UsageError, match=cause):
        parse_selector(given)


def test_the_selector_made_for_an_element_is_one_that_should_last():
    screen = screen_of(
        button("Pay $4.50", line(0), id="pay"), product_list("Tea", "Cocoa"), field(line(19), "Oslo", "City")
    )
    made = [selector_for(screen, element).to_json() for element in screen.elements if element.takes_taps]
    assert made == [
        {"id": "pay"},
        {"text": "Add", "inside": "Tea"},
        {"text": "Add", "inside": "Cocoa"},
        {"label": "City"},
    ]


def test_a_filter_on_one_search_does_not_narrow_the_next():
    screen = screen_of(button("Add", line(0)), button("Add", line(1)))
    add = parse_selector("Add")
    assert find(screen, add, lambda element: element is screen.elements[1]) == find(screen, add)[1:]
    assert len(find(screen, add)) == 2


def test_below_is_the_nearest_of_all_columns_and_never_the_anchor():
    screen = screen_of(text("Top", line(0)), text("Far", line(3, 0, 300)), text("Near", line(2, 500)))
    names = [
        [match.element.name for match in find(screen, parse_selector({"role": "text", "below": "Top", "nth": nth}))]
        for nth in (None, 1, 2, 3)
    ]
    assert names == [["Near"], ["Far"], ["Near"], []]


def test_the_limit_on_nodes_holds_for_a_saved_dump_and_not_for_a_phone(monkeypatch):
    dump = b"<hierarchy>" + b'<node text="a" bounds="[0,0][9,9]"/>' * 3 + b"</hierarchy>"
    monkeypatch.setattr(dumps, "MAX_NODES", 3)
    assert len(dumps.read_dump(dump).nodes) == 3
    monkeypatch.setattr(dumps, "MAX_NODES", 2)
    with pytest.raises(UnreadableDump, match="has 3 nodes, and the limit is 2"):
        dumps.read_dump(dump)
    assert len(read_android_xml(dump).nodes) == 3
