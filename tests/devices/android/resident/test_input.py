"""Input through the server is sent once, `failed` means untouched, and nothing private passes through it."""

import pytest
from support.cli import BANK, do, shop, taps
from support.resident import calls, is_running, ran

import phonewright
from phonewright.devices.android.resident import rpc, server
from phonewright.devices.android.resident.device import ResidentDevice

WORDS = "Zoë 你好 🙂"


@pytest.fixture
def before_sending(monkeypatch):
    def arrange(event):
        prepare = ResidentDevice.prepare

        def once(device, what):
            monkeypatch.setattr(ResidentDevice, "prepare", prepare)
            event(device)
            return prepare(device, what)

        monkeypatch.setattr(ResidentDevice, "prepare", once)

    return arrange


def test_each_gesture_arrives_with_no_stock_command(fast, sim):
    fast.long_press("Green tea")
    fast.tap("Close")
    fast.tap("Green tea")
    fast.double_tap("Photo")
    fast.key("back")
    fast.tap("Catalogue")
    assert fast.scroll_until("Mint cocoa").status == "done"
    kinds = [each["kind"] for each in sim.inputs()]
    assert kinds[:7] == ["long_press", "tap", "tap", "tap", "tap", "key", "tap"] and set(kinds[7:]) == {"swipe"}
    assert shop(sim)["favourites"] == ["Green tea"] and not ran(sim, "input") + ran(sim, "uiautomator")


def test_a_risky_tap_still_waits_for_the_owner(fast, sim, cli):
    fast.tap("Green tea")
    asked = fast.tap("Buy now")
    assert asked.status == "pending" and shop(sim)["orders"] == []
    do(cli, f"approve {asked.approval_id}")
    assert fast.tap("Buy now").status == "done" and shop(sim)["orders"] == ["Green tea"]


@pytest.mark.parametrize(
    ("fault", "value", "landed"),
    [
        ("resident_dies", "click", 1),
        ("cut_after", "click", 1),
        ("cut_before", "click", 0),
        ("unconfirmed_input", "", 1),
    ],
)
def test_a_tap_in_doubt_is_unknown_and_the_stock_path_takes_over(fault, value, landed, fast, sim):
    sim.fault(fault, value, times=1)
    doubtful = fast.tap("Add", inside="Green tea")
    assert doubtful.status == "unknown" and "stock path" in " ".join(doubtful.notes)
    assert fast.tap("Rewards").status == "done" and not is_running(sim)
    assert shop(sim)["basket"] == ["Green tea"] * landed and len(ran(sim, "input")) == 1


def test_a_server_that_hangs_is_ended_so_that_its_tap_cannot_land_later(turned_on, sim, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_COMMAND_TIMEOUT", "2")
    sim.fault("hang", "click")
    with phonewright.connect("sim", check=False) as phone:
        assert phone.tap("Shop").status == "unknown" and not is_running(sim)
    assert not ran(sim, "input")


def test_a_tap_that_finds_no_server_goes_by_the_stock_path_once(fast, sim, before_sending):
    before_sending(lambda device: server.kill(device.shell))
    assert fast.tap("Rewards").status == "done"
    assert taps(sim) == ["Rewards"] and "click" not in calls(sim)


def test_half_a_double_tap_is_not_made_up_for(fast, sim, device, monkeypatch):
    fast.tap("Green tea")
    inject = rpc._inject
    monkeypatch.setattr(rpc, "_inject", lambda *words: (inject(*words), server.kill(device.shell)))
    assert fast.double_tap("Photo").status == "unknown"
    assert taps(sim)[1:] == ["Photo"]


def test_a_phone_that_refuses_input_names_its_setting(fast, sim):
    sim.fault("inject_denied")
    refused = fast.tap("Rewards")
    assert (refused.status, refused.touched, taps(sim)) == ("failed", False, [])
    assert "Security settings" in refused.error.remedy


def test_a_dialog_that_comes_after_the_read_is_not_tapped(fast, sim, before_sending):
    before_sending(lambda _: sim.pop_up("Offer", "Subscribe?", "Yes"))
    assert fast.tap(at=(540, 1300)).status == "failed"
    assert sim.inputs() == [] and is_running(sim)


def test_any_language_is_pasted_where_there_is_no_adb_keyboard(fast, sim):
    sim.configure(adb_keyboard=False)
    fast.type_text("old", label="Search the shop")
    assert fast.type_text(WORDS).status == fast.type_text("é", append=True).status == "done"
    assert sim.state()["fields"]["search"] == f"{WORDS}é" and sim.state()["resident"]["clipboard"] == ""


def test_the_clipboard_is_left_alone_where_adb_keyboard_can_type(fast, sim):
    assert fast.type_text(WORDS, label="Search the shop").status == "done"
    assert "setClipboard" not in calls(sim)


def test_a_clipboard_that_did_not_take_the_text_is_not_pasted(fast, sim):
    sim.configure(adb_keyboard=False)
    fast.tap(label="Search the shop")
    sim.fault("clipboard_ignored")
    refused = fast.type_text(WORDS)
    assert (refused.status, refused.error.code) == ("failed", "cannot_type") and "pasteClipboard" not in calls(sim)


@pytest.mark.parametrize(
    ("value", "has_keyboard", "status"),
    [("s3same", False, "done"), ("s3sämé", True, "done"), ("s3sämé", False, "failed")],
)
def test_nothing_private_reaches_the_server_which_logs_all(value, has_keyboard, status, fast, sim, cli, device):
    sim.configure(adb_keyboard=has_keyboard)
    assert cli("secret", "set", "word", stdin=value).code == 0
    fast.open_app(BANK)
    typed = [
        fast.type_secret("word", label="Customer number"),
        fast.type_text(value, label="Customer number"),
        fast.type_text(f"{value[:3]}{value[-1]}", label="PIN"),
    ]
    assert [each.status for each in typed] == [status] * 3
    log = device.shell.run("logcat", "-d").text
    assert "dumpWindowHierarchy" in log and "s3s" not in log and "setClipboard" not in calls(sim)
