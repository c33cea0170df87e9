"""The server does not wait for the screen to rest, so the driver must."""

import pytest
from PIL import Image
from support.cli import BANK, shop, taps
from support.resident import calls, is_running, ran

import phonewright
from phonewright.devices.android.resident import keeper, reading


def test_it_reads_what_the_stock_path_reads(turned_on, sim, device):
    with phonewright.connect("sim") as phone:
        phone.open_app(BANK)
        phone.tap(label="PIN")
        resident = device.observe()
    assert not ran(sim, "uiautomator") and resident.keyboard and resident == device.observe()


def test_a_target_that_is_still_moving_is_waited_for(fast, sim):
    sim.fault("sliding_screen", times=4)
    assert fast.tap("Add", inside="Green tea").status == "done"
    assert shop(sim)["basket"] == ["Green tea"]


def test_a_slow_app_and_a_missing_window_are_waited_for(turned_on, sim, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_QUIET_SECONDS", "0.1")
    monkeypatch.setenv("PHONEWRIGHT_SETTLE_TIMEOUT", "0")
    with phonewright.connect("sim") as phone:
        sim.fault("null_root", times=3)
        assert "Shop" in phone.observe().screen
        sim.fault("slow_screen", "0.25", times=1)
        assert "Corner Shop" in phone.tap("Shop").screen


def test_a_screen_that_never_stops_moving_is_not_tapped(fast, sim, monkeypatch):
    monkeypatch.setattr(reading, "RESTLESS_SECONDS", 0.05)
    sim.fault("sliding_screen")
    assert "never stops changing" in fast.observe().screen
    assert fast.tap("Rewards").status == "failed" and taps(sim) == []


def test_a_still_screen_costs_one_read_and_a_new_one_two(fast, sim):
    fast.observe()
    assert calls(sim) == ["dumpWindowHierarchy"]
    fast.tap("Rewards")
    assert calls(sim)[1:] == ["dumpWindowHierarchy", "click", "dumpWindowHierarchy", "dumpWindowHierarchy"]


def test_a_ticking_clock_does_not_hide_a_screen_as_it_does_from_the_stock_dump(fast, sim):
    sim.fault("not_idle")
    assert "0:" in fast.observe().screen


@pytest.mark.parametrize("fault", ["null_root", "empty_webview"])
def test_an_empty_tree_is_read_again(fault, fast, sim):
    fast.open_url("https://example.org")
    whole = fast.observe().screen
    sim.fault(fault, times=2)
    assert fast.observe().screen == whole


def test_the_keyboard_is_measured_where_android_does_not_report_its_frame(fast, sim, device):
    sim.configure(android=8)
    fast.tap(label="Search the shop")
    assert 2400 * 0.62 <= device.observe().keyboard.top < 2400 * 0.64


def test_a_screenshot_is_a_png_with_secrets_painted_out(fast, sim, cli):
    assert cli("secret", "set", "word", stdin="open sesame").code == 0
    fast.type_secret("word", label="Search the shop")
    x, y = next((each["x"], each["y"]) for each in sim.inputs() if each["kind"] == "tap")
    with Image.open(fast.screenshot().screenshot) as picture:
        assert (picture.format, picture.size) == ("PNG", (1080, 2400))
        assert len(picture.crop((x - 400, y - 30, x, y + 30)).getcolors()) == 1
    assert not ran(sim, "screencap")


def test_a_protected_window_is_said_to_be_black(fast, sim):
    sim.fault("secure_window")
    assert "blocks capture" in " ".join(fast.screenshot().notes) and is_running(sim)


def test_a_server_that_dies_in_a_read_is_replaced_by_the_dump_for_a_while(fast, sim, monkeypatch):
    monkeypatch.setattr(keeper, "RETRY_SECONDS", 3600)
    sim.fault("resident_dies", "dumpWindowHierarchy", times=1)
    seen = fast.observe()
    assert "Corner Shop" in seen.screen and "stock path" in seen.notes[0]
    assert fast.observe().notes == [] and not ran(sim, "app_process")


@pytest.mark.parametrize(
    ("fault", "why"), [("resident_aborts", "quit as it started"), ("automation_taken", "Another tool")]
)
def test_a_server_that_does_not_start_says_why_and_is_tried_later(fault, why, turned_on, phone, sim, monkeypatch):
    monkeypatch.setattr(keeper, "RETRY_SECONDS", 0)
    sim.fault(fault, times=1)
    seen = phone.observe()
    assert "Shop" in seen.screen and why in seen.notes[0]
    assert phone.observe().notes == [] and is_running(sim)
