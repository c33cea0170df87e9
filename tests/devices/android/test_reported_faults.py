"""Faults that users of other tools reported, on a phone that was written apart from the simulator."""

import json
import re

import pytest

import phonewright
from phonewright.gate.context import ActionContext


def just_before_input(monkeypatch, device, displays):
    deliver = ActionContext.deliver
    late = {"dumpsys window displays": displays}
    monkeypatch.setattr(ActionContext, "deliver", lambda *given: device.canned.update(late) or deliver(*given))


@pytest.fixture
def faults(data):
    return data / "faults"


@pytest.fixture
def play(data, faults, monkeypatch):
    """Shows dumps, given as XML or by name. Any swipe moves on to the next."""
    monkeypatch.syspath_prepend(data.parent / "tools")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    from playback_phone import Phone

    class Scrolling(Phone):
        def input(self, args):
            self.at += "swipe" in args and self.at + 1 < len(self.screens)
            return super().input(args)

        def inputs(self):
            return [call.split()[1:] for call in self.calls if call.startswith("input ")]

    opened = []

    def show(*dumps):
        device = Scrolling([each if "<" in each else (faults / f"{each}.xml").read_text("utf-8") for each in dumps])
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(device.port))
        opened.append((device, phonewright.connect(check=False)))
        return opened[-1]

    yield show
    for device, phone in opened:
        phone.close()
        device.loop.call_soon_threadsafe(device.server.close)


def test_the_opposite_of_what_was_asked_for_is_never_tapped(play, faults):
    device, phone = play("tab-bar-clear")
    more = [["Salli", "Älä salli"], ["Ruhusu", "Hapana ruhusu"], ["Leyfa", "Ekki leyfa"], ["अनुमति", "अनुमति न दें"]]
    for asked, shown in [*json.loads((faults / "negated-buttons.json").read_bytes()), *more]:
        device.screens = [(faults / "tab-bar-clear.xml").read_text("utf-8").replace("Show reviews", shown)]
        assert (phone.tap(asked).error.code, device.taps) == ("not_found", []), shown


def test_a_button_under_the_navigation_bar_is_tapped_where_it_is_clear(play, faults):
    device, phone = play("button-under-navigation-bar")
    device.canned["dumpsys window displays"] = (faults / "button-under-navigation-bar.txt").read_text()
    phone.tap("Begin")
    assert [2230 <= y < 2274 for _, y in device.taps] == [True]


def test_a_keyboard_that_draws_no_keys_is_not_sent_back(play, faults):
    device, phone = play("keyboard-with-no-view")
    device.canned |= json.loads((faults / "keyboard-with-no-view.json").read_bytes())
    phone.tap("Next")
    assert device.inputs() == [["tap", "540", "1875"]]


def test_the_apps_own_screen_is_opened_and_not_a_librarys(play, faults):
    device, phone = play("tab-bar-clear")
    device.canned["cmd package query-activities"] = (faults / "two-launchers.txt").read_text()
    phone.open_app("com.example.shop")
    assert [call.split()[-1] for call in device.calls if call.startswith("am start")] == ["com.example.shop/.Main"]


def test_nothing_is_tapped_under_the_dialog_of_a_frozen_app(play):
    device, phone = play("tab-bar-clear")
    device.focus = "Application Not Responding: com.example.shop"
    result = phone.tap("Show reviews")
    assert (result.status, "Application Not Responding" in result.message, device.taps) == ("failed", True, [])


@pytest.mark.parametrize("first", ["tab-bar-under", "tab-bar-sliver"])
@pytest.mark.parametrize("scrolls_first", [True, False])
def test_a_row_under_the_tab_bar_is_scrolled_clear(play, first, scrolls_first):
    device, phone = play(first, "tab-bar-clear")
    if scrolls_first:
        assert (phone.scroll_until("Show reviews").status, device.at) == ("done", 1)
    assert (phone.tap("Show reviews").status, device.taps) == ("done", [(540, 1270)])


def test_the_gap_under_a_tab_bars_buttons_is_the_bars_too(play, data):
    device, phone = play((data / "live/row-under-tabbar.xml").read_text("utf-8"))
    assert (phone.tap("Download").error.code, device.taps) == ("covered", [])


def test_a_scroll_starts_on_the_page_and_not_on_its_map(play):
    device, phone = play("map-in-page")
    phone.scroll("down")
    phone.scroll("up")
    down, up = ([int(number) for number in each[1:5]] for each in device.inputs())
    assert not 900 <= down[1] <= 2000 and down[3] < down[1] - 500
    assert not 900 <= up[1] <= 2000 and up[3] > up[1] + 500


def test_a_tap_is_not_sent_to_another_of_vivos_windows(play, data, monkeypatch):
    device, phone = play("tab-bar-clear")
    capture = (data / "outputs/dumpsys_window_windows/recent-vivo-nofocus.txt").read_text("utf-8")
    read, later = re.findall(r"Window\{[\w.]+:\w+ u0 SideSlide.*?\}", capture)[:2]
    device.canned["dumpsys window displays"] = f"  mCurrentFocus={read}\n"
    just_before_input(monkeypatch, device, f"  mCurrentFocus={later}\n")
    assert (phone.tap(at=(540, 1270)).error.code, device.taps) == ("screen_changed", [])


@pytest.mark.parametrize("title", ["Import/export contacts", "On/Off", "example.com/index.html", "Page 1/2"])
def test_a_dialog_with_a_slash_in_its_title_is_read_pictured_and_tapped(play, title):
    device, phone = play("tab-bar-clear")
    device.focus = title
    seen = phone.observe(screenshot=True)
    assert (seen.screen.startswith("com.example.shop/.Main"), bool(seen.screenshot)) == (True, True)
    assert (phone.tap("Show reviews").status, device.taps) == ("done", [(540, 1270)])


def two_displays(focus="Window{1a2b u0 com.example.shop/com.example.shop.Main}", rotation=0):
    """As a Xiaomi 17 Pro lists them: the rear one first."""
    rear = "com.xiaomi.subscreencenter"
    return (
        f"  Display: mDisplayId=1 rootTasks=1\n\n  mCurrentFocus=Window{{9f1 u0 {rear}/{rear}.SubScreenLauncher}}\n"
        f"  mFocusedApp=ActivityRecord{{237241408 u0 {rear}/.SubScreenLauncher t4}}\n"
        "    mAwake=false mScreenOnEarly=false mScreenOnFully=false\n    mRotation=0 mDeferredRotationPauseCount=0\n"
        f"  Display: mDisplayId=0 rootTasks=6\n\n  mCurrentFocus={focus}\n"
        "  mFocusedApp=ActivityRecord{221032814 u0 com.example.shop/.Main t13}\n"
        f"    mAwake=true mScreenOnEarly=true mScreenOnFully=true\n"
        f"    mRotation={rotation} mDeferredRotationPauseCount=0\n"
    )


def test_a_rear_display_that_is_listed_first_is_passed_over(play):
    device, phone = play("tab-bar-clear")
    device.canned = {"dumpsys window displays": two_displays(), "dumpsys window": ""}
    assert phone.screenshot().status == "done"
    assert (phone.tap("Show reviews").status, device.inputs()) == ("done", [["tap", "540", "1270"]])


def test_a_rear_displays_rotation_does_not_pass_for_the_main_ones(play, monkeypatch):
    device, phone = play("tab-bar-clear")
    device.canned = {"dumpsys window displays": two_displays(), "dumpsys window": ""}
    just_before_input(monkeypatch, device, two_displays(rotation=1))
    assert (phone.tap(at=(540, 1270)).error.code, device.taps) == ("screen_changed", [])


def test_the_tree_of_another_display_is_not_tapped_on_the_main_one(play, faults):
    rear = (faults / "tab-bar-clear.xml").read_text("utf-8").replace("com.example.shop", "com.xiaomi.subscreencenter")
    device, phone = play(rear)
    device.canned = {"dumpsys window displays": two_displays(focus="null"), "dumpsys window": ""}
    assert ("another display" in phone.tap("Show reviews").message, device.taps) == (True, [])


def test_back_is_not_sent_for_keys_that_went_away_as_a_hardware_keyboard_came(play, faults, monkeypatch):
    device, phone = play("keyboard-with-no-view")
    device.canned["dumpsys input_method"] = "  mInputShown=true\n  mIsInputViewShown=true\n"
    device.canned["dumpsys window displays"] = "  mCurrentFocus=Window{1a2b u0 com.example.shop/.Main}\n"
    late = json.loads((faults / "keyboard-with-no-view.json").read_bytes())
    deliver = ActionContext.deliver
    monkeypatch.setattr(ActionContext, "deliver", lambda *given: device.canned.update(late) or deliver(*given))
    assert (phone.hide_keyboard().message, device.inputs()) == ("Hid the keyboard.", [])
