"""Something comes between a read and its input."""

import pytest
from support.cli import SHOP, shop, taps

from phonewright.devices.android import gestures
from phonewright.devices.android.gestures import Seen
from phonewright.devices.android.parse import state
from phonewright.gate.context import ActionContext

MISHAPS = {
    "dialog": lambda sim: sim.pop_up("Special offer", "Only today.", "Buy now $9.99"),
    "rotation": lambda sim: sim.rotate(1),
    "sleep": lambda sim: sim.sleep(),
}


@pytest.fixture
def just_before_input(sim, monkeypatch):
    def arrange(mishap, number=1):
        deliver, due = ActionContext.deliver, [None] * (number - 1) + [mishap]

        def late(*arguments):
            if due and (now := due.pop(0)):
                now(sim)
            return deliver(*arguments)

        monkeypatch.setattr(ActionContext, "deliver", late)

    return arrange


@pytest.mark.parametrize(
    ("android", "mishap"), [(14, "dialog"), (14, "sleep"), (14, "rotation"), (9, "rotation"), (9, "dialog")]
)
def test_a_tap_on_a_point_is_not_sent(phone, sim, just_before_input, android, mishap):
    sim.configure(android=android)
    phone.open_app(SHOP)
    just_before_input(MISHAPS[mishap])
    result = phone.tap(at=(910, 956))
    assert (result.status, result.touched, result.error.code, taps(sim)) == ("failed", False, "screen_changed", [])


@pytest.mark.parametrize("mishap", ["rotation", "sleep"])
def test_a_selector_is_aimed_again_and_sent_once(phone, sim, just_before_input, mishap):
    phone.open_app(SHOP)
    just_before_input(MISHAPS[mishap])
    assert (phone.tap("Rewards").status, taps(sim)) == ("done", ["Rewards"])


def test_text_is_not_typed_into_a_window_that_came_after_the_fields_tap(phone, sim, just_before_input):
    phone.open_app(SHOP)
    just_before_input(MISHAPS["dialog"], number=2)
    assert phone.type_text("tea", label="Search the shop").status == "unknown"
    assert ([each["kind"] for each in sim.inputs()], shop(sim)["query"]) == (["launch", "tap"], "")


def test_a_phone_that_names_no_window_still_takes_input(phone, sim, just_before_input):
    phone.open_app(SHOP)
    just_before_input(lambda sim: sim.fault("no_focus_lines"))
    assert (phone.tap(at=(910, 956)).status, shop(sim)["basket"]) == ("done", ["Green tea"])


def test_input_is_not_sent_between_two_windows(phone, sim, monkeypatch):
    sim.fault("two_displays")
    phone.open_app(SHOP)
    assert phone.tap(at=(910, 956)).status == "done"
    # Of the two displays' lines, only the null is left.
    monkeypatch.setattr(gestures, "_LOOK", gestures._LOOK.replace("| grep", "| grep -v Focus=Window | grep"))
    result = phone.tap(at=(910, 956))
    assert (result.status, result.error.code, shop(sim)["basket"]) == ("failed", "screen_changed", ["Green tea"])


def test_the_window_is_found_in_real_captures(data):
    texts = [
        each.read_text(encoding="utf-8", errors="replace")
        for each in (data / "outputs").rglob("*.txt")
        if each.is_file()
    ]
    focused = [text for text in texts if state.parse_foreground(text).window]
    assert focused and all(Seen.in_state(text).facts[0][1].startswith("mCurrentFocus=Window{") for text in focused)
