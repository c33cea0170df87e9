"""The helper does not wait for the screen to rest, so the driver must. Where it fails, the stock dump goes on."""

import dataclasses

import pytest
from support.cli import BANK, SHOP, shop, taps
from support.resident import helper_runs, ran

import phonewright
from phonewright.devices.android.device import AndroidDevice
from phonewright.devices.android.resident import device as resident
from phonewright.devices.android.resident import reading, snapshot
from phonewright.screen import Box, Flag, element_line


@pytest.fixture
def stock(device, tmp_path):
    return AndroidDevice(device.shell, tmp_path)


@pytest.mark.parametrize("android", [7, 9, 11, 14, 16])
def test_it_reads_what_the_stock_path_reads(android, fast, sim, device, stock):
    def facts(screen):
        elements = [dataclasses.replace(each, flags=each.flags - {Flag.LONG_CLICKABLE}) for each in screen.elements]
        state = dataclasses.replace(screen, nodes=(), keyboard=None, navigation_bar=None)
        return state, bool(screen.keyboard), [(each.role, each.box, element_line(each)) for each in elements]

    sim.configure(android=android)
    steps = [
        lambda: fast.tap("Catalogue"),
        lambda: sim.pop_up("Offer", "Tom & Jerry's <new>", "Yes"),
        lambda: fast.open_app("com.example.clock"),
        lambda: sim.rotate(1),
        sim.sleep,
    ]
    for step in steps:
        step()
        assert facts(device.observe()) == facts(stock.observe())


def test_the_windows_give_the_keyboard_and_the_bar_with_few_calls(fast, sim, device):
    fast.tap(label="Search the shop")
    device.observe()
    sim.clear_log()
    screen = device.observe()
    assert (screen.keyboard, screen.navigation_bar) == (Box(0, 1488, 1080, 2400), Box(0, 2340, 1080, 2400))
    assert {node.package for node in screen.nodes} == {SHOP}
    assert len(ran(sim, "dumpsys")) == 2 and not ran(sim, "wm")


def test_the_keyboard_is_measured_where_dumpsys_does_not_give_its_frame(fast, sim, device):
    sim.configure(android=8)
    fast.tap(label="Search the shop")
    assert device.observe().keyboard.top == 1488


@pytest.mark.parametrize("fault", ["helper_lists_no_windows", "keyboard_unlisted"])
def test_dumpsys_finds_a_keyboard_that_the_windows_lack(fault, fast, sim, device):
    fast.tap(label="Search the shop")
    sim.fault(fault)
    assert device.observe().keyboard.top == 1488 and not ran(sim, "uiautomator")


def test_reading_a_landscape_app_does_not_leave_the_phone_turned(fast, sim, device):
    # The rotation is noted while the helper starts, which must take some time.
    sim.configure(latency="stock")
    sim.fault("landscape_app")
    screen = device.observe()
    assert (screen.rotation, screen.size, sim.state()["settings"]["user_rotation"]) == (1, (2400, 1080), "0")


def test_a_screen_that_defeats_the_stock_dump_leads_to_the_helper(turn_on, phone, sim):
    sim.fault("not_idle")
    missed = phone.tap("Shop")
    assert missed.status == "failed" and "`phonewright resident on`" in missed.error.message
    turn_on("--yes")
    assert phone.tap("Shop").status == phone.swipe("up").status == "done" and taps(sim) == ["Shop"]


def test_it_is_never_asked_to_listen_or_to_wait_for_idle(fast, sim):
    fast.tap("Rewards")
    for words in helper_runs(sim):
        options = dict(zip(words[4:-1:3], words[5:-1:3], strict=True))
        assert options.keys() == {"waitForIdleTimeoutMs", "maxDepth", "maxNodes"}
        assert options["waitForIdleTimeoutMs"] == "0"


@pytest.mark.parametrize("ticks", [False, True])
def test_a_still_screen_costs_one_run_and_a_new_one_two_even_with_a_clock(ticks, fast, sim):
    if ticks:
        sim.fault("not_idle")
        assert "0:" in fast.observe().screen
        sim.clear_log()
    fast.observe()
    assert len(helper_runs(sim)) == 1
    assert fast.tap("Rewards").status == "done"
    assert len(helper_runs(sim)) == 1 + 1 + 2 and taps(sim) == ["Rewards"] and not ran(sim, "uiautomator")


def test_a_target_that_is_still_moving_is_waited_for(fast, sim):
    sim.fault("sliding_screen", times=4)
    assert fast.tap("Add", inside="Green tea").status == "done"
    assert shop(sim)["basket"] == ["Green tea"]


def test_a_slow_app_is_waited_for_though_a_clock_changes_the_screen(turned_on, sim, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_QUIET_SECONDS", "0.1")
    sim.fault("not_idle")
    with phonewright.connect("sim") as phone:
        sim.fault("slow_screen", "0.25", times=1)
        assert "Corner Shop" in phone.tap("Shop").screen


def test_a_screen_that_never_stops_moving_is_not_tapped(fast, sim, monkeypatch):
    monkeypatch.setattr(reading, "RESTLESS_SECONDS", 0.05)
    sim.fault("sliding_screen")
    assert "keeps moving" in fast.observe().screen
    assert fast.tap("Rewards").status == "failed" and taps(sim) == []
    sim.clear_faults()
    assert fast.tap("Rewards").status == "done"


def test_a_part_that_never_stops_is_not_tapped_and_the_rest_is(fast, sim, monkeypatch):
    monkeypatch.setattr(reading, "PART_SECONDS", 0.05)
    sim.fault("carousel")
    fast.observe()
    monkeypatch.setattr(reading, "PART_SECONDS", 3600)
    missed = fast.tap("Offer")
    assert missed.error.code == "covered" and "keeps changing" in missed.error.message
    assert fast.tap("Rewards").status == "done" and taps(sim) == ["Rewards"]


def test_a_banner_is_neither_shown_nor_tapped(fast, sim):
    fast.tap("Green tea")
    sim.clear_log()
    sim.fault("banner")
    assert "parcel" not in fast.observe().screen
    for missed in (fast.tap("Navigate up"), fast.tap(at=(540, 300))):
        assert (missed.status, missed.error.code) == ("failed", "covered") and "notification" in missed.error.message
    assert sim.inputs() == []


def test_what_a_banner_half_covers_is_tapped_clear_of_it(fast, sim):
    sim.fault("banner")
    assert fast.tap(label="Search the shop").status == "done" and taps(sim) == ["Search the shop"]


@pytest.mark.parametrize("fault", ["null_root", "empty_webview", "helper_sees_nothing"])
def test_an_empty_tree_is_read_again_after_a_pause(fault, fast, sim):
    fast.open_url("https://example.org")
    whole = fast.observe().screen
    sim.fault(fault, times=1)
    again = fast.observe()
    assert (again.screen, again.notes) == (whole, []) and not ran(sim, "uiautomator")
    assert "waitForIdleQuietMs" in helper_runs(sim)[-1]


def test_the_stock_dump_reads_what_the_helper_cannot_and_that_is_said_once(fast, sim):
    sim.fault("helper_sees_nothing")
    seen = fast.observe()
    assert "Corner Shop" in seen.screen and "almost nothing" in seen.notes[0]
    tapped = fast.tap("Rewards")
    assert "Daily rewards" in tapped.screen and tapped.notes == []


def test_a_page_that_was_only_loading_is_not_held_against_the_helper(fast, sim):
    sim.fault("helper_sees_nothing", times=2)
    seen = fast.observe()
    assert "Corner Shop" in seen.screen and seen.notes == [] and len(ran(sim, "uiautomator")) == 1


def test_a_screen_that_is_empty_both_ways_costs_one_stock_dump(turned_on, app, phone, sim, turn_on):
    app([])
    turn_on("--yes")
    assert phone.observe().notes == phone.observe().notes == [] and len(ran(sim, "uiautomator")) == 1


def test_a_game_costs_no_stock_dump(fast, sim):
    fast.open_app("com.example.arcade")
    assert "draws its own" in fast.observe().screen and not ran(sim, "uiautomator")


def test_part_of_a_screen_is_never_taken_for_the_whole(fast, sim, monkeypatch):
    monkeypatch.setattr(snapshot, "_LIMITS", ("-e", "maxNodes", 12))
    seen = fast.observe()
    assert "Find a store" in seen.screen and "only part" in seen.notes[0]


@pytest.mark.parametrize(("fault", "why"), [("helper_crashes", "crashed"), ("automation_taken", "another tool")])
def test_a_helper_that_fails_says_why_and_is_left_alone_for_a_while(fault, why, fast, sim):
    sim.fault(fault, times=1)
    seen = fast.observe()
    assert "Corner Shop" in seen.screen and why in seen.notes[0]
    assert fast.observe().notes == [] and len(helper_runs(sim)) == 1


def test_it_is_then_tried_again(fast, sim, monkeypatch):
    monkeypatch.setattr(resident, "RETRY_SECONDS", 0)
    sim.fault("helper_crashes", times=1)
    fast.observe()
    fast.open_app(BANK)
    assert len(ran(sim, "uiautomator")) == 1


def test_a_helper_that_hangs_is_stopped_so_that_the_stock_dump_can_connect(turned_on, sim, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_COMMAND_TIMEOUT", "1")
    sim.fault("hang", "am instrument")
    with phonewright.connect("sim") as phone:
        seen = phone.observe()
    assert "Shop" in seen.screen and "did not answer" in seen.notes[0]
    assert ["am", "force-stop", "com.callstack.agentdevice.snapshothelper"] in sim.commands()
