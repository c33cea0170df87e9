"""The clock's and the wallet's controls, worked by `input` and read from `uiautomator dump`."""

import re
from xml.etree import ElementTree

import pytest

from phonewright.sim.apps.wallet import PIN
from phonewright.sim.core.screenshot import picture
from phonewright.sim.core.state import Build
from phonewright.sim.core.touch import tap
from phonewright.sim.harmony.layout import layout
from phonewright.sim.harmony.phone import HarmonyPhone
from phonewright.sim.ios.phone import IPhone
from phonewright.sim.ios.tree import application
from phonewright.sim.remote import SimError

ADD, TICK, BACKSPACE = (912, 2180), (976, 1396), (890, 2240)
SETTINGS = ("Clock", "More options", "Settings", "Alarm settings")


def bounds(node):
    return [int(edge) for edge in re.findall(r"\d+", node.get("bounds"))]


def centre(node):
    left, top, right, bottom = bounds(node)
    return (left + right) // 2, (top + bottom) // 2


class Hand:
    def __init__(self, sim, shell):
        self.sim, self.run = sim, shell.run

    def dump(self):
        self.run("uiautomator", "dump", "/sdcard/window.xml")
        return self.run("cat", "/sdcard/window.xml").text

    def nodes(self, kind=""):
        return [node for node in ElementTree.fromstring(self.dump()).iter("node") if node.get("class").endswith(kind)]

    def texts(self, kind=""):
        return [node.get("text") for node in self.nodes(kind) if node.get("text")]

    def find(self, words):
        return [node for node in self.nodes() if words in (node.get("text"), node.get("content-desc"))][-1]

    def tap(self, *targets):
        for target in targets:
            self.run("input", "tap", *(centre(self.find(target)) if isinstance(target, str) else target))

    def swipe(self, node, down, milliseconds=1000):
        x, y = centre(node)
        self.run("input", "swipe", x, y, x, y + down, milliseconds)

    def wheels(self):
        return [node for node in self.nodes(".View") if node.get("scrollable") == "true"]

    def keys(self):
        return "".join(text for text in self.texts("Button") if text.isdecimal())

    def facts(self, app):
        return self.sim.state()["apps"][f"com.example.{app}"]


@pytest.fixture
def hand(sim, shell):
    return Hand(sim, shell)


def test_wheels_follow_a_swipe_wrap_round_and_ignore_taps(sim, hand):
    sim.configure(clock_time="23:01")
    hand.tap("Clock", ADD, "22")
    hours, minutes = hand.wheels()
    assert [row.get("text") for row in hours] == ["21", "22", "23", "00", "01"]
    assert 'selected="true"' not in hand.dump()
    hand.swipe(hours, -270)
    hand.swipe(minutes, 378)
    hand.tap(TICK)
    assert hand.facts("clock")["alarms"][0] == {"time": "01:58", "label": "Alarm", "on": True}


def test_a_fast_swipe_flings_a_wheel_which_starts_elsewhere_the_next_day(sim, hand):
    sim.next_day()
    hand.tap("Clock", ADD)
    assert [wheel[2].get("text") for wheel in hand.wheels()] == ["19", "32"]
    hand.swipe(hand.wheels()[1], -252, 100)
    assert hand.wheels()[1][2].get("text") == "38"


def test_the_page_under_a_sheet_is_in_the_dump_and_out_of_reach(sim, hand):
    hand.tap("Clock", ADD)
    assert hand.texts().index("Gym") < hand.texts().index("Add alarm")
    hand.swipe(hand.find("Gym"), -300)
    assert sim.inputs()[-1]["id"] == ""
    hand.tap(centre(hand.nodes("Switch")[0]))
    assert "Add alarm" not in hand.texts()
    assert [alarm["on"] for alarm in hand.facts("clock")["alarms"]] == [True, False, False]


@pytest.mark.parametrize("mute", [False, True])
def test_a_mute_switch_changes_the_picture_and_not_the_dump(sim, hand, device, mute):
    sim.configure(mute_switches=mute)
    hand.tap("Clock")
    dump, screenshot = hand.dump(), device.screenshot()
    hand.tap((920, centre(hand.find("Gym"))[1] - 30))
    assert hand.facts("clock")["alarms"][1]["on"]
    assert (hand.dump() == dump, device.screenshot() == screenshot) == (mute, False)


def test_the_number_picker_steps_turns_and_takes_a_typed_number(hand):
    hand.tap(*SETTINGS, "11")
    (picker,) = hand.nodes("NumberPicker")
    assert [part.get("text") for part in picker] == ["10", "11", "12"]
    hand.swipe(picker, -252)
    hand.tap("13")
    hand.run("input", "text", "25")
    assert hand.facts("clock")["snooze_minutes"] == 13
    hand.run("input", "keyevent", "ENTER")
    assert hand.facts("clock")["snooze_minutes"] == 25


def test_the_seek_bar_stepper_and_checkbox(hand):
    hand.tap(*SETTINGS, "+", "+", "-", "Vibrate")
    (bar,) = hand.nodes("SeekBar")
    assert (bar.get("clickable"), bar.get("text"), hand.find("Vibrate").get("checked")) == ("false", "", "true")
    hand.tap(centre(bar))
    assert "50" in hand.texts()
    hand.run("input", "swipe", *centre(bar), 10, centre(bar)[1])
    assert [hand.facts("clock")[name] for name in ("volume", "repeats", "vibrate")] == [0, 4, True]


def test_the_drop_down_is_a_window_that_scrolls_and_closes_at_a_tap_outside(hand):
    hand.tap(*SETTINGS, "Argon")
    assert hand.texts() == ["Argon", "Barium", "Carbon", "Cesium", "Helium", "Iron"]
    hand.swipe(hand.nodes("ListView")[0], -700)
    hand.tap("Zinc", "Zinc")
    assert hand.find("Zinc").get("checked") == "true"
    hand.tap((80, 180))
    assert ("Volume" in hand.texts(), hand.facts("clock")["sound"]) == (True, "Zinc")


@pytest.mark.parametrize(("button", "kept"), [("OK", "2027-04-05"), ("Cancel", None)])
def test_the_calendar_keeps_a_day_only_at_ok(hand, button, kept):
    hand.tap(*SETTINGS, "Pause until", "Previous month", "Next month", "Next month", "05 April 2027")
    (day,) = (node for node in hand.nodes() if node.get("checked") == "true")
    assert (day.get("text"), day.get("checkable"), hand.texts()[:2]) == ("5", "false", ["2027", "Mon, Apr 5"])
    hand.tap(button)
    assert hand.facts("clock")["pause_until"] == kept


@pytest.mark.parametrize(("version", "way"), [(1, []), (2, ["More options"]), (3, ["Open navigation drawer"])])
def test_each_version_moves_the_timer_and_later_ones_drop_a_page(sim, hand, version, way):
    sim.configure(clock_version=version)
    hand.tap("Clock")
    assert ("Timer" in hand.texts()) == (version == 1)
    hand.tap(*way, "Timer", "Start", "Navigate up", "More options", "Settings")
    assert hand.facts("clock")["timer_running"]
    assert ("Volume" in hand.texts()) == (version > 1)


@pytest.mark.parametrize("change", [{"clock_time": "24:00"}, {"clock_version": 4}, {"keypad": "round"}])
def test_a_bad_setting_is_refused(sim, change):
    with pytest.raises(SimError, match=next(iter(change))):
        sim.configure(**change)


@pytest.mark.parametrize("keyboard", [True, False])
def test_the_hidden_field_takes_keys_and_is_not_in_the_dump(sim, hand, keyboard):
    sim.configure(amount_keyboard=keyboard)
    hand.tap("Wallet", "Chen Wei")
    hand.run("input", "text", "12x.509")
    assert ("$12.50" in hand.texts(), hand.nodes("EditText"), 'focused="true"' in hand.dump()) == (True, [], False)
    assert ("mInputShown=true" in hand.run("dumpsys", "input_method").text) == keyboard


@pytest.mark.parametrize(("keypad", "layouts"), [("plain", 1), ("shuffled", 2), ("reshuffled", 3)])
def test_the_keypad_ignores_typed_text_and_pays_at_the_right_pin(sim, hand, keypad, layouts):
    sim.configure(keypad=keypad)
    hand.tap("Wallet", "Chen Wei")
    hand.run("input", "text", "8")
    hand.tap("Pay")
    hand.run("input", "text", PIN)
    seen = {"1234567890", hand.keys()}
    hand.tap("1", "2", BACKSPACE)
    assert ("•" in hand.texts(), len(seen | {hand.keys()})) == (True, layouts)
    hand.tap(*"00000")
    assert ("Wrong PIN" in hand.texts(), "•" in hand.dump()) == (True, False)
    hand.tap(*PIN)
    wallet = hand.facts("wallet")
    assert wallet["payments"] == [{"to": "Chen Wei", "amount": "8.00"}]
    assert [(each["pin"], each["right"]) for each in wallet["pin_attempts"]] == [("100000", False), (PIN, True)]


def test_the_keypad_also_shows_the_card_and_takes_a_code(sim, hand):
    hand.tap("Wallet", "Show card", *PIN)
    assert (hand.facts("wallet")["card_shown"], hand.facts("wallet")["payments"]) == (True, [])
    hand.tap("Navigate up", "Verify phone")
    code = re.search(r"\d{6}", sim.state()["messages"][-1][1])[0]
    hand.tap(*code[:5])
    assert hand.texts("TextView")[-5:] == list(code[:5])
    hand.tap(code[5])
    assert hand.facts("wallet")["verified"]


@pytest.mark.parametrize(
    ("kind", "tree"), [(IPhone, lambda phone: application(phone).to_xml(3)), (HarmonyPhone, layout)]
)
@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (("Clock", ADD), "Add alarm"),
        ((*SETTINGS, "Argon"), "Barium"),
        ((*SETTINGS, "Pause until"), "15 March 2027"),
        (("Wallet", "Chen Wei"), "$0.00"),
        (("Wallet", "Show card", "7"), "Enter your PIN"),
    ],
)
def test_the_other_phones_show_the_same_pages(kind, tree, steps, words):
    phone = kind("other", Build())
    for step in steps:
        rects = [view.rect for view in phone.window().walk() if step in (view.text, view.description)]
        tap(phone, *(rects[-1][:2] if rects else step))
    assert words in str(tree(phone))
    assert picture(phone).size == phone.size
