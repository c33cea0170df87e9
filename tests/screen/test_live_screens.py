"""Screens of live apps, and of faults that users of other tools reported."""

import json
from dataclasses import replace

import pytest
from support.dumps import button, field, line, node, pick, screen_of, text

from phonewright.errors import Covered
from phonewright.routines.record.landmarks import landmark
from phonewright.routines.script import Param, Script
from phonewright.routines.targets import lasting_selector
from phonewright.screen.parse.android_xml import read_android_xml
from phonewright.screen.parse.common import lasting_id
from phonewright.screen.readback import holds_text
from phonewright.screen.render import called, render
from phonewright.screen.select.match import find, rest_is_harmless, shown
from phonewright.screen.select.selector import Selector
from phonewright.screen.widgets.secret_entry import keypad_on


@pytest.fixture
def load(data):
    return lambda name: read_android_xml((data / f"{name}.xml").read_bytes())


def at(screen, index):
    return next(each for each in screen.elements if each.index == index)


def test_a_wheel_shows_its_value_and_the_page_under_its_sheet_is_set_apart(load):
    screen = load("live/wheel")
    *front, behind = render(screen).splitlines()
    assert any(each.endswith('Wheel "时" value="16" @380,828') for each in front)
    assert ("04:30" in behind, "04:30" in "".join(front), shown(screen, Selector(text="04:30"))) == (True, False, [])
    with pytest.raises(Covered):
        pick(screen, "04:30")


@pytest.mark.parametrize(
    "name", ["react-aria8587163418-:r12:", "ember452", "«r1f»", "radix-_r_4_", "mat-input-3", "ui-id-7", "x9f3a2b71c0"]
)
def test_a_generated_id_is_no_id(name):
    assert lasting_id(name) == ""


@pytest.mark.parametrize("name", ["username", "ch1", "send-forward", "line2", "com.example:id/ember452"])
def test_an_id_that_someone_chose_is_kept(name):
    assert lasting_id(name) == name.rpartition("/")[2]


def test_below_is_the_nearest_element(load):
    assert pick(load("live/below-skips-text"), below="可用余额(元)").name == "100,003.96"


def test_an_icon_is_only_near_the_word_beside_it(load):
    assert called(at(load("live/icon-named-by-neighbour"), 5)) == 'Button near "微信"'


@pytest.mark.parametrize(
    ("name", "label"), [("faults/tab-label-at-zero", "Games"), ("screens/com.android.vending/02", "游戏")]
)
def test_a_label_of_no_size_names_the_control_that_holds_it(load, name, label):
    assert pick(load(name), label).takes_taps


def test_a_sentence_in_several_nodes_is_one():
    parts = [("Your order", 0, 300), ("has been", 310, 560), ("placed", 570, 750), (".", 750, 760)]
    screen = screen_of(*(text(words, line(3, left, right)) for words, left, right in parts), text("Help", line(3, 900)))
    assert 'Text "Your order has been placed."\ne5 Text "Help"' in render(screen)
    assert find(screen, Selector(text="Your order has been placed.", exact=True))
    assert not find(screen, Selector(text="placed Help"))


@pytest.mark.parametrize(
    ("name", "index"), [("fab-nth", 43), ("nth-wrong-target", 62), ("nth-wrong-target", 93), ("wheel", 22)]
)
def test_an_icon_is_never_recorded_by_a_count(load, name, index):
    screen = load(f"live/{name}")
    selector = lasting_selector(screen, at(screen, index), asked=Selector(role="button", nth=14))
    assert (selector.nth, selector.icon is None, pick(screen, selector).index) == (None, False, index)
    assert (selector.inside is not None) == (index == 62)


@pytest.mark.parametrize("asked", [Selector(text="31"), None])
def test_a_day_is_recorded_by_its_number(load, asked):
    screen = load("live/day-as-lunar")
    assert lasting_selector(screen, at(screen, 137), asked=asked) == Selector(text="31")


def test_a_label_that_was_typed_is_tied_to_its_parameter():
    assert Script(params={"name": "张伟"}).with_params({"label": "张伟"}) == {"label": Param("name")}


def test_a_chats_checkpoint_is_its_title_and_no_message(load):
    chats = screen_of(text("微信", line(0)), button("张伟", line(2)), button("李四", line(3)))
    chats = replace(chats, app=load("live/checkpoint-chat-message").app)
    assert landmark(chats, load("live/checkpoint-chat-message"), tapped=pick(chats, "张伟"))["text"] == "张伟"


@pytest.mark.parametrize(
    "passing", ["No search history", "暂无搜索记录", "Today", "Network error", "Loading your feed…"]
)
def test_a_checkpoint_is_never_on_an_empty_state_a_date_or_an_error(passing):
    before = screen_of(text("Home", line(0)), button("Find", line(2)), button("More", line(3)))
    after = screen_of(text(passing, line(0)), field(line(2), hint="Name or number"))
    assert landmark(before, after) == {"text": "Name or number"}


def test_a_pins_keypad_is_private_and_an_amounts_or_a_calendar_is_not(load):
    keys = [button(key, line(10 + n // 3, n % 3 * 300, n % 3 * 300 + 300)) for n, key in enumerate("123456789.0")]
    assert keypad_on(load("live/pin-keypad")).is_private
    assert not keypad_on(screen_of(text("Amount", line(1)), node("GridLayout", (0, 1000, 900, 1400), *keys))).is_private
    assert keypad_on(load("live/day-as-lunar")) is None


def test_a_field_may_add_a_prefix_and_separators_but_not_lose_a_character(data):
    empty = pick(screen_of(field(line(1), hint="Number")), "Number")
    for case in json.loads((data / "faults/masks.json").read_bytes()):
        digits = iter(case["type"])
        held = "".join(next(digits) if char == "#" else char for char in case["mask"])
        assert holds_text(empty, held, case["type"], "", append=False) == case["done"], case


@pytest.mark.parametrize(
    ("label", "part", "is_harmless"),
    [
        ("Claim now", "Claim", True),
        ("Add to basket", "Add", True),
        ("Buy now $3.50", "Buy now", True),
        ("Wi-Fi, connected", "Wi-Fi", True),
        ("立即领取", "领取", True),
        ("Cancel order", "order", False),
        ("Send to all", "Send", False),
        ("Usiruhusu programu", "programu", False),
        ("अनुमति न दें", "अनुमति", False),
        ("Ann Smith", "Ann", False),
    ],
)
def test_part_of_a_label_is_a_guess_unless_the_rest_is_known_to_be_harmless(label, part, is_harmless):
    assert rest_is_harmless(label, part) == is_harmless
