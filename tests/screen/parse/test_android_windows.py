"""Dumps with every window and its layer, as agent-device's snapshot helper writes them."""

import pytest
from support.dumps import WHOLE, button, line, node, pick, text

from phonewright.screen import Box, Flag, Role, element_at, screen_from_json, screen_to_json, tap_point
from phonewright.screen.parse.android_xml import read_android_xml

SYSTEM_UI = "com.android.systemui"


def window(layer, box, *children, type=1, focused=False, bounds=None, **others):
    about = {"window_layer": layer, "window_type": type, "window_active": focused, "window_focused": focused}
    return node("FrameLayout", box, *children, window_bounds="[{},{}][{},{}]".format(*bounds or box), **about | others)


def read(*windows):
    return read_android_xml(f'<hierarchy rotation="0">{"".join(windows)}</hierarchy>'.encode())


def point_for(screen, words):
    element = pick(screen, text=words)
    return tap_point(screen, element, element.box)


PAGE = window(0, WHOLE, button("Top", line(1)), button("Middle", line(9)), button("Last", line(19)), focused=True)


@pytest.mark.parametrize("order", [1, -1])
def test_only_the_app_is_in_the_tree_and_the_other_windows_give_their_places(order):
    bar = window(3, line(19), button("Home", line(19)), type=3, package="com.example.launcher")
    banner = window(2, WHOLE, text("Code 4821", line(1)), type=3, bounds=(0, 0, 1000, 300), package=SYSTEM_UI)
    keys = window(1, WHOLE, button("q", line(13)), type=2, bounds=(0, 1200, 1000, 2000), package="com.example.keys")
    screen = read(*[bar, banner, keys, PAGE][::order])
    assert (screen.app, [each.text for each in screen.nodes]) == ("com.example", ["", "Top", "Middle", "Last"])
    assert (screen.keyboard, screen.navigation_bar) == (Box(0, 1200, 1000, 2000), Box(*line(19)))
    assert [point_for(screen, words) for words in ("Top", "Middle", "Last")] == [None, (500, 950), None]
    assert screen_from_json(screen_to_json(screen)).overlays == screen.overlays


def test_a_bar_at_the_side_is_the_navigation_bar_and_the_status_bar_is_not():
    side, top = (920, 0, 1000, 2000), (0, 0, 1000, 80)
    assert read(window(2, top, type=3), window(1, side, type=3), PAGE).navigation_bar == Box(*side)


def test_a_dialog_hides_the_page_beneath():
    page = window(0, WHOLE, button("Pay", line(1)))
    screen = read(window(1, line(9), button("OK", line(9)), focused=True), page)
    assert [each.text for each in screen.nodes] == ["", "OK"] and screen.overlays == ()


def test_the_apps_own_pop_up_can_be_tapped_and_covers_the_page_even_where_it_is_blank():
    screen = read(window(1, (0, 700, 1000, 1100), button("Paris", line(7))), PAGE)
    assert point_for(screen, "Paris") == (500, 750) and point_for(screen, "Middle") is None
    assert element_at(screen, (500, 950)) is None


def test_another_apps_window_is_avoided_and_its_words_are_not_read():
    screen = read(window(1, (400, 850, 600, 1050), button("Pause", line(9, 400, 600)), package="com.video"), PAGE)
    assert "Pause" not in str(screen) and point_for(screen, "Middle") == (250, 950)


def test_a_window_as_large_as_the_screen_covers_only_where_it_has_something():
    screen = read(window(1, WHOLE, button("Edge", line(1)), type=3, package=SYSTEM_UI), PAGE)
    assert point_for(screen, "Top") is None and point_for(screen, "Middle") == (500, 950)


def test_with_only_the_bars_there_is_no_tree():
    assert read(window(1, line(0), text("12:00", line(0)), type=3, package=SYSTEM_UI)).nodes == ()


def test_its_own_spellings_are_read():
    hidden = node("FrameLayout", line(5), button("Gone", line(5), visible_to_user=True), visible_to_user=False)
    screen = read(
        window(
            0,
            WHOLE,
            node("android.view.View", line(1), text="Agree", checked=False, editable=False, clickable=True),
            hidden,
            node("EditText", line(2), text="Name", hint="Name", hint_showing=True, editable=True),
            node("EditText", line(3), text="City", hint="City", hint_showing=False, editable=True),
            focused=True,
        )
    )
    _, box, empty, filled = screen.nodes
    assert screen.elements[0].role is Role.CHECKBOX and Flag.CHECKED not in box.flags
    assert (empty.text, empty.hint, filled.text, filled.parent) == ("", "Name", "City", 0)
