"""Where a finger reaches an element, and when it cannot."""

import pytest
from support.dumps import WHOLE, button, line, node, pick, screen_of, text

from phonewright.errors import Covered
from phonewright.screen.touch import covers, element_at, tap_point

DRAWER_LAYOUT = "androidx.drawerlayout.widget.DrawerLayout"


def point(screen, selector):
    element = pick(screen, selector)
    return tap_point(screen, element, element.box)


def test_a_free_control_is_tapped_at_its_centre():
    assert point(screen_of(button("OK", line(1))), "OK") == (500, 150)


def test_a_row_is_tapped_beside_the_button_in_its_middle():
    row = node("LinearLayout", line(1), button("Delete", line(1, 400, 600)), label="Row", clickable=True)
    screen = screen_of(row)
    assert element_at(screen, point(screen, "Row")).name == "Row"


def test_a_control_under_a_sheet_has_no_point():
    screen = screen_of(button("Pay", line(15)), button("Accept cookies", (0, 1400, 1000, 2000)))
    assert point(screen, "Pay") is None
    assert [each.name for each in covers(screen, pick(screen, "Pay"))] == ["Accept cookies"]
    assert element_at(screen, (500, 1550)).name == "Accept cookies"


def test_drawing_order_beats_the_order_in_the_dump():
    screen = screen_of(button("New", line(1, 800), drawing_order=2), button("Row", line(1), drawing_order=1))
    assert element_at(screen, point(screen, "New")).name == "New"


def test_of_two_twins_the_uncovered_one_is_meant():
    behind, scrim = button("OK", line(1), id="behind"), node("android.view.View", WHOLE, clickable=True)
    assert pick(screen_of(behind, scrim, button("OK", line(9), id="front")), "OK").id == "front"


def test_a_docks_background_does_not_cover_its_icons():
    screen = screen_of(button("Phone", line(19, 0, 200)), node("ImageView", line(19), clickable=True))
    assert element_at(screen, point(screen, "Phone")).name == "Phone"


@pytest.mark.parametrize("order", [1, -1], ids=["drawer last", "drawer first"])
def test_an_open_drawer_is_on_top_and_takes_all_taps(order):
    content = node("FrameLayout", WHOLE, button("Delete", line(3)), button("New", line(18, 850)))
    drawer = node("FrameLayout", (0, 0, 800, 2000), button("Inbox", line(3, 0, 800)))
    screen = screen_of(node(DRAWER_LAYOUT, WHOLE, *[content, drawer][::order]))
    assert point(screen, "Inbox") == (400, 350)
    assert element_at(screen, (400, 350)).name == "Inbox"
    for name in ("Delete", "New"):
        with pytest.raises(Covered):
            pick(screen, name)


@pytest.mark.parametrize(
    ("content", "panel"), [(WHOLE, (0, 0, 0, 2000)), ((300, 0, 1000, 2000), (0, 0, 300, 2000))], ids=["shut", "docked"]
)
def test_a_drawer_that_is_not_over_the_content_covers_nothing(content, panel):
    parts = node("FrameLayout", content, button("New", line(18, 800))), node("FrameLayout", panel)
    assert point(screen_of(node(DRAWER_LAYOUT, WHOLE, *parts)), "New") == (900, 1850)


def test_a_point_with_no_control_gives_its_text_or_nothing():
    screen = screen_of(text("Hello", line(1)))
    assert (element_at(screen, (5, 150)).name, element_at(screen, (5, 900))) == ("Hello", None)
