"""Refs, and the next screen told as a change from the last."""

import dataclasses

import pytest
from support.dumps import button, field, line, node, pick, product_list, screen_of, text

from phonewright.errors import StaleRef
from phonewright.screen.geometry import Box
from phonewright.screen.render import render
from phonewright.screen.view import advance


def form(value="", last=()):
    return screen_of(
        *(text(words, line(at)) for at, words in enumerate(["Profile", "Name", "Address"])),
        field(line(4), value, "City"),
        button("Save", line(5)),
        *last,
    )


def question(words):
    return screen_of(node("LinearLayout", (0, 500, 1000, 700), text(words, line(5)), button("OK", line(6))))


def shown(screen):
    return advance(None, screen)[0]


def ref(view, **selector):
    return f"e{view.refs[pick(view.screen, **selector).index]}"


def test_the_first_screen_is_shown_whole():
    assert advance(None, form())[1:] == ("whole", render(form()))


def test_an_unchanged_screen_is_one_line_unless_the_whole_is_asked_for():
    assert advance(shown(form()), form())[1:] == ("none", "com.example 1000x2000 (unchanged)")
    assert advance(shown(form()), form(), whole=True)[1:] == ("whole", render(form()))


def test_a_small_change_lists_only_what_went_changed_and_came():
    before, after = form(last=[text("Unsaved", line(7))]), form("Oslo", [button("Undo", line(7))])
    _, change, said = advance(shown(before), after)
    assert change == "little"
    assert said.splitlines()[1:] == [
        '- e6 Text "Unsaved"',
        '~ e4 Field "City" value="Oslo" @500,450',
        '+ e7 Button "Undo" @500,750',
    ]


def test_a_keyboard_coming_up_is_a_change():
    after = dataclasses.replace(form(), keyboard=Box(*line(19)))
    assert advance(shown(form()), after)[1:] == ("little", "com.example 1000x2000 keyboard (changes only)")


@pytest.mark.parametrize("after", [question("Leave?"), dataclasses.replace(form(), activity="Other")])
def test_navigation_shows_the_whole_tree_and_retires_the_old_refs(after):
    view, change, said = advance(shown(form()), after)
    assert (change, len(said.splitlines())) == ("whole", len(after.elements) + 1)
    with pytest.raises(StaleRef, match="not on the screen"):
        view.element("e1", after)


def test_a_ref_follows_its_row_when_the_list_moves():
    view = shown(screen_of(product_list("Tea", "Cocoa")))
    now = screen_of(product_list("Mint", "Tea", "Cocoa"))
    assert view.element(ref(view, text="Add", inside="Cocoa"), now) is pick(now, text="Add", inside="Cocoa")


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (product_list("Tea", "Cocoa"), product_list("Tea", "Whisky")),
        (product_list("Cocoa"), product_list("Whisky")),
        (product_list("Room 11", "Room 12"), product_list("Room 13", "Room 14")),
        (product_list("Room 12"), product_list("Room 14")),
    ],
)
def test_a_ref_is_not_handed_to_the_row_that_took_its_place(before, now):
    view = shown(screen_of(before))
    last = f"e{len(view.refs)}"
    with pytest.raises(StaleRef, match="has changed"):
        view.element(last, screen_of(now))


@pytest.mark.parametrize(("before", "now"), [("Save?", "Delete?"), ("Send $5?", "Send $500?")])
def test_an_ok_under_another_question_is_another_ok(before, now):
    with pytest.raises(StaleRef):
        shown(question(before)).element("e2", question(now))


@pytest.mark.parametrize(("before", "now"), [("Ends in 4:59", "Ends in 4:51"), ("Wait 30 s", "Wait 28 s")])
def test_a_ticking_clock_does_not_spoil_a_ref(before, now):
    assert shown(question(before)).element("e2", question(now)).name == "OK"
