"""Faults that real phones are known for, each played by the simulator."""

from dataclasses import replace
from io import BytesIO

import pytest
from PIL import Image

import phonewright
from phonewright.devices.android.device import AndroidDevice
from phonewright.errors import DeviceError, DeviceTimeout, DeviceUnavailable
from phonewright.gate.context import ActionContext

SHOP = "com.example.shop"
REWARDS_TAB = (900, 2250)


def picture(png):
    return Image.open(BytesIO(png)).convert("RGB")


def below_the_clock(png):
    return picture(png).crop((0, 100, 1080, 2400)).tobytes()


def test_a_failed_dump_never_gives_an_earlier_screen(device, sim, shell, start):
    shell.run("uiautomator", "dump")
    device.observe()
    start("shop")
    sim.fault("null_root")
    screen = device.observe()
    assert (screen.app, screen.nodes, sim.state()["counts"]["tree_reads"]) == (SHOP, (), 3)
    assert "no window" in screen.unreadable


def test_a_dump_that_fails_between_screens_is_tried_again(device, sim):
    sim.fault("null_root", times=2)
    assert device.observe().elements


@pytest.mark.parametrize(("fault", "cause"), [("emoji_crash", "emoji"), ("automation_taken", "another tool")])
def test_a_dump_that_is_killed_names_the_cause(phone, sim, fault, cause):
    sim.fault(fault)
    result = phone.tap("Shop")
    assert (result.status, sim.inputs()) == ("failed", [])
    assert cause in result.message
    assert result.screenshot


def test_words_are_matched_though_their_emoji_are_read_as_dots(phone, sim, start):
    sim.sms("Sam 🎉", "Hello")
    start("com.android.messaging")
    sim.fault("emoji_dots")
    assert phone.tap("Sam 🎉").status == "done"
    assert [each["hit"] for each in sim.inputs()] == ["Sam 🎉"]


def test_an_empty_web_view_is_read_again_then_flagged_with_a_picture(phone, sim, start):
    start("com.android.browser")
    sim.fault("empty_webview", times=1)
    assert "A simulated page" in phone.observe().screen
    sim.fault("empty_webview")
    result = phone.observe()
    assert "incomplete" in result.screen
    assert result.screenshot


def test_a_row_whose_words_are_in_its_children_is_tapped_by_them(phone, start, received):
    start("shop")
    assert 'Item "Green tea | $3.50"' in phone.observe().screen
    phone.tap("Green tea")
    assert received() == [("tap", "Green tea")]


def test_fields_with_no_words_are_listed_and_told_apart_by_order(phone, sim, start):
    sim.configure(split_code="separate")
    start("bank")
    phone.type_text("40211873", label="Customer number")
    phone.type_text("2468", label="PIN")
    assert phone.tap("Log in").screen.count(" Field ") == 6
    assert phone.type_text("7", role="field", nth=3).status == "done"
    assert sim.state()["fields"]["digit2"] == "7"


def test_a_match_on_part_of_a_merged_label_is_called_weak(phone, sim, start):
    sim.sms("Kembali\nLanjut", "Hello")
    start("com.android.messaging")
    assert "merged label" in " ".join(phone.tap("Lanjut").notes)


def test_a_field_that_shows_its_hint_as_text_can_still_be_cleared(phone, sim, start):
    sim.configure(android=9)
    start("shop")
    phone.type_text("tea", label="Search the shop")
    assert phone.clear_text(id="search").status == "done"
    assert sim.state()["fields"]["search"] == ""


@pytest.mark.parametrize(("fault", "value"), [("two_displays", ""), ("crlf_screenshot", "1"), ("crlf_screenshot", "2")])
def test_a_screenshot_survives_a_second_panel_and_mangled_line_ends(device, sim, start, fault, value):
    start("shop")
    sound = device.screenshot()
    sim.fault(fault, value)
    assert below_the_clock(device.screenshot()) == below_the_clock(sound)


def test_a_secure_window_is_said_to_block_capture_and_its_tree_still_works(phone, sim, start):
    start("bank")
    sim.fault("secure_window")
    result = phone.observe(screenshot=True)
    assert "blocks capture" in " ".join(result.notes)
    assert "Log in" in result.screen


def test_a_missing_screenshot_is_an_error_and_never_a_black_picture(device, sim):
    sim.fault("empty_screenshot")
    with pytest.raises(DeviceError, match="no screenshot"):
        device.screenshot()


@pytest.mark.parametrize("read", ["screenshot", "observe", "focus", "apps", "media", "messages"])
def test_a_read_that_hangs_times_out(sim, shell, home, read):
    impatient = AndroidDevice(replace(shell, server=replace(shell.server, timeout=0.3)), home)
    sim.fault("hang")
    # On a loaded machine, even the choice of phone can take longer than that.
    with pytest.raises((DeviceTimeout, DeviceUnavailable), match=r"timed out|No adb server answers"):
        getattr(impatient, read)()


@pytest.mark.parametrize(
    ("change", "size"), [("wm size 720x1600", (720, 1600)), ("settings put system user_rotation 3", (2400, 1080))]
)
def test_size_and_rotation_come_from_each_observation(phone, sim, shell, start, received, change, size):
    start("shop")
    phone.observe()
    shell.script(change)
    assert phone.observe().screen.splitlines()[0].endswith("{}x{}".format(*size))
    phone.tap("Catalogue")
    phone.swipe("left")
    assert received()[0] == ("tap", "Catalogue")
    assert sim.inputs()[1]["start"] == [size[0] * 0.8, size[1] / 2]


@pytest.mark.parametrize("fault", ["two_displays", "no_focus_lines"])
def test_the_app_in_front_is_known_without_a_tree_or_a_first_focus_line(device, sim, start, fault):
    start("shop")
    sim.fault(fault)
    sim.fault("not_idle")
    assert device.observe().app == SHOP


def test_an_app_that_cannot_be_named_fails_an_allow_list(phone, sim, start, policy):
    policy(f'only_apps = ["{SHOP}"]')
    start("shop")
    sim.fault("no_foreground")
    sim.fault("not_idle")
    assert (phone.tap(at=REWARDS_TAB).status, sim.inputs()) == ("refused", [])


def test_a_phone_that_fell_asleep_is_woken_and_read_again_before_the_tap(phone, sim, start, received):
    start("shop")
    phone.observe()
    sim.sleep()
    assert phone.tap("Rewards").status == "done"
    assert received() == [("key", "WAKEUP"), ("tap", "Rewards")]


def test_a_lock_with_a_pin_is_left_to_a_person(phone, sim, start, received):
    start("shop")
    sim.configure(lock_pin="2468")
    sim.sleep()
    result = phone.tap(at=REWARDS_TAB)
    assert (result.status, result.error.code) == ("failed", "locked")
    assert received() == [("key", "WAKEUP")]


@pytest.mark.parametrize("verb", ["tap", "double_tap", "long_press"])
def test_a_phone_that_refuses_input_stops_at_once_and_names_the_setting(phone, sim, policy, verb):
    policy('mode = "autonomous"')
    sim.fault("inject_denied")
    result = getattr(phone, verb)("Shop")
    assert (result.status, result.touched) == ("failed", False)
    assert "USB debugging (Security settings)" in result.error.remedy
    assert sum(command[0] == "input" for command in sim.commands()) == 1 + (verb == "double_tap")


def test_without_adb_keyboard_other_languages_are_refused_before_anything_is_touched(phone, sim, start):
    sim.configure(adb_keyboard=False)
    start("shop")
    result = phone.type_text("café", id="search")
    assert (result.status, result.error.code, sim.inputs()) == ("failed", "cannot_type", [])
    assert "install ADB Keyboard" in result.error.remedy


@pytest.mark.parametrize(("fault", "cause"), [("ime_unknown", "did not switch"), ("ime_denied", "does not let adb")])
def test_nothing_is_sent_to_a_keyboard_that_is_not_active_and_it_is_not_called_missing(phone, sim, start, fault, cause):
    start("shop")
    before = sim.state()["settings"]
    sim.fault(fault)
    result = phone.type_text("café", id="search")
    assert (result.status, sim.inputs(), sim.state()["settings"]) == ("failed", [], before)
    assert f"is installed, but the phone {cause}" in result.message


def test_empty_text_is_never_broadcast(phone, sim, start):
    start("shop")
    assert phone.type_text("é", id="search").status == "done"
    sim.clear_log()
    assert phone.type_text("", id="search").status == "done"
    assert sim.state()["fields"]["search"] == ""
    assert not any(command[0] == "am" for command in sim.commands())


def test_a_doubled_character_is_caught_by_reading_back(phone, sim, start):
    start("shop")
    sim.fault("doubled_text", times=1)
    result = phone.type_text("tea", id="search")
    assert (result.status, result.error.code) == ("unknown", "text_mismatch")
    assert '"ttea"' in result.message


def test_the_keyboard_is_put_away_before_a_tap_on_what_it_covers(phone, start, received):
    start("shop", (540, 380))
    assert phone.tap("Rewards").status == "done"
    assert received() == [("key", "BACK"), ("tap", "Rewards")]


def test_a_point_under_the_keyboard_is_refused(phone, sim, start):
    start("shop", (540, 380))
    assert (phone.tap(at=REWARDS_TAB).error.code, sim.inputs()) == ("covered", [])


def test_back_is_pressed_only_for_a_keyboard_that_shows_at_that_instant(sim, shell, start, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_REUSE_READ_SECONDS", "600")
    start("shop", (540, 380))
    with phonewright.connect("sim") as phone:
        assert "keyboard" in phone.tap(id="search").screen
        shell.run("input", "keyevent", 4)
        sim.clear_log()
        for _ in ("believed to show", "known not to"):
            assert phone.hide_keyboard().status == "done"
    assert sim.inputs() == []


@pytest.mark.parametrize(("fault", "value"), [("slow_screen", "600"), ("lost_input", "")])
def test_a_tap_with_no_visible_effect_is_never_repeated(phone, sim, start, received, fault, value):
    start("shop")
    sim.fault(fault, value)
    result = phone.tap("Rewards")
    assert (result.status, received()) == ("done", [("tap", "Rewards")])
    assert "No visible change" in " ".join(result.notes)


def test_opening_an_app_leaves_auto_rotate_alone(phone, sim):
    assert phone.open_app(SHOP).status == "done"
    assert sim.state()["settings"]["accelerometer_rotation"] == "0"
    assert "monkey" not in [command[0] for command in sim.commands()]


def test_an_app_that_does_not_come_to_the_front_is_reported(phone, sim):
    sim.fault("lost_input")
    assert f"is in front, not {SHOP}" in " ".join(phone.open_app(SHOP).notes)


def test_output_is_read_as_utf_8_whatever_it_holds(shell):
    cut_in_a_character = "printf '登录好' | head -c 7"
    assert shell.script(cut_in_a_character).text == "登录\ufffd"


def test_a_scroll_that_loses_sight_of_the_list_does_not_call_that_its_end(phone, sim, monkeypatch):
    phone.open_app("Shop")
    deliver = ActionContext.deliver
    monkeypatch.setattr(ActionContext, "deliver", lambda *arguments: sim.fault("not_idle") or deliver(*arguments))
    assert "1 time, to where the screen could not be read" in phone.scroll_until("Winter syrup").message


def test_an_older_foldable_gives_no_warning_and_its_lit_panel_is_still_taken(device, sim, start):
    sim.configure(android=12)
    start("shop")
    sound = device.screenshot()
    sim.fault("two_displays")
    assert below_the_clock(device.screenshot()) == below_the_clock(sound)


@pytest.mark.parametrize("auto_rotate", ["0", "1"])
def test_reading_a_landscape_app_leaves_the_owners_rotation_as_it_was(device, sim, shell, auto_rotate):
    shell.run("settings", "put", "system", "accelerometer_rotation", auto_rotate)
    before = sim.state()["settings"]
    # The rotation is noted while the dump starts, which must take some time.
    sim.configure(latency="stock")
    sim.fault("landscape_app")
    assert (device.observe().size, sim.state()["settings"]) == ((2400, 1080), before)
    shell.run("uiautomator", "dump")
    assert (sim.state()["settings"] == before) == (auto_rotate == "1")


def test_a_web_link_that_a_blocked_app_would_open_is_refused(phone, sim, policy):
    policy(f'blocked_apps = ["{SHOP}"]')
    assert (phone.open_url("https://shop.example.com/rewards").error.code, sim.inputs()) == ("app_blocked", [])


def test_a_wait_for_a_code_says_when_text_messages_are_refused(phone, sim):
    assert "text messages" not in phone.wait_for_otp(enter=True, timeout=0).message
    sim.fault("sms_denied")
    assert "does not let adb read its text messages" in phone.wait_for_otp(enter=True, timeout=0).message


@pytest.mark.parametrize(
    ("android", "points", "asked"),
    [
        (14, [], "displays policy"),
        (14, [(540, 380)], "displays input_method policy windows"),
        (9, [], "displays input_method policy windows"),
    ],
)
def test_a_read_asks_only_for_what_it_lacks(device, sim, start, android, points, asked):
    sim.configure(android=android)
    start("shop", *points)
    assert (device.observe().app, sim.state()["counts"]["round_trips"]) == (SHOP, 1)
    assert sorted(command[-1] for command in sim.commands() if command[0] == "dumpsys") == asked.split()
