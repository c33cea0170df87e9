"""A dump takes ten seconds to give up on a screen that keeps moving, so it is tried as seldom as is safe."""

import time

import pytest
from support.cli import SHOP, do

from phonewright.devices.android import restless
from phonewright.devices.android.adb.shell import Shell


def dumps(sim):
    return [command[2:-1] for command in sim.commands() if command[0] == "uiautomator"]


@pytest.fixture(autouse=True)
def no_pause_between_pictures(monkeypatch):
    monkeypatch.setattr(restless, "_TICK_SECONDS", 0)


@pytest.fixture
def failed(phone, sim, start):
    """The first read of a page of the shop that looks still, and never stops sending events."""
    start("shop", (900, 2250))
    sim.fault("not_idle")
    result = phone.observe()
    assert ("never stops changing" in result.screen, bool(result.screenshot), dumps(sim)) == (True, True, [[]])
    sim.clear_log()


def test_later_commands_make_no_dump_and_still_give_a_picture(failed, sim, cli):
    seen = do(cli, "observe --json").json
    assert (seen["screen"].startswith(SHOP), bool(seen["screenshot"])) == (True, True)
    assert do(cli, "screenshot --json").json["screenshot"]
    assert dumps(sim) == []


def test_a_picture_that_keeps_changing_makes_no_dump(failed, phone, sim, monkeypatch):
    pictures = iter(range(9))
    monkeypatch.setattr(restless, "_digest", lambda png: str(next(pictures)))
    assert ("never stops changing" in phone.observe().screen, dumps(sim)) == (True, [])


@pytest.mark.parametrize(
    ("leave", "arrives"),
    [
        (lambda phone: phone.key("back"), "com.android.launcher3"),
        (lambda phone: phone.key("home"), "com.android.launcher3"),
        (lambda phone: phone.open_app("com.example.clock"), "com.example.clock"),
    ],
)
def test_leaving_it_makes_no_dump_however_late(failed, phone, sim, monkeypatch, leave, arrives):
    monkeypatch.setattr(restless, "_TRUSTED_SECONDS", 0)
    sim.clear_faults()
    result = leave(phone)
    ran = [command[0] for command in sim.commands() if command[0] in ("input", "am", "uiautomator", "screencap")]
    assert (result.status, ran[1:], "could not be read" in result.screen) == ("done", ["uiautomator"], False)


def test_home_needs_no_dump_from_a_screen_that_was_never_read(phone, sim, start, received):
    start("shop")
    assert "Shop" in phone.key("home").screen
    assert (received(), dumps(sim)) == ([("key", "HOME")], [[]])


def test_back_is_judged_by_the_tree_once_another_window_has_come(failed, phone, sim):
    sim.clear_faults()
    sim.pop_up("Leave?", "Your basket is not empty.", "Stay")
    phone.key("back")
    assert next(command[0] for command in sim.commands() if command[0] in ("input", "uiautomator")) == "uiautomator"


def test_the_last_look_guards_an_input_that_had_no_dump(failed, phone, sim, monkeypatch):
    script = Shell.script

    def late(shell, text, *more):
        if "input keyevent" in text:
            sim.pop_up("Special offer", "Only today.", "Buy now")
        return script(shell, text, *more)

    monkeypatch.setattr(Shell, "script", late)
    assert (phone.key("back").error.code, sim.inputs()) == ("screen_changed", [])


def test_a_blocked_app_is_neither_pictured_nor_sent_back(phone, sim, start, policy):
    policy(f'blocked_apps = ["{SHOP}"]')
    start("shop")
    sim.fault("not_idle")
    results = [phone.observe(), phone.screenshot(), phone.key("back")]
    assert {result.error.code for result in results} == {"app_blocked"}
    assert (sim.inputs(), sim.state()["counts"]["screenshots"]) == ([], 0)


def test_a_page_that_comes_to_rest_is_read_and_its_secret_hidden(phone, sim, start, shell, cli):
    assert cli("secret", "set", "word", stdin="Zq7-walrus-and-carpenter").code == 0
    start("shop", (540, 380))
    sim.fault("not_idle", times=1)
    assert "never stops changing" in phone.observe().screen
    shell.run("input", "text", "Zq7-walrus-and-carpenter")
    assert "[secret word]" in phone.observe().screen
    assert dumps(sim) == [[], []]


def test_a_black_picture_is_no_sign_that_it_is_still_restless(phone, sim, start):
    start("bank")
    sim.fault("secure_window")
    sim.fault("not_idle", times=1)
    phone.observe()
    assert "Log in" in phone.observe().screen


def test_it_is_tried_again_after_a_minute(failed, phone, sim, monkeypatch):
    sim.clear_faults()
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 61)
    assert "Daily rewards" in phone.observe().screen


def test_a_selector_gets_one_new_try_which_is_compressed(phone, sim, start, received):
    start("shop")
    sim.fault("not_idle_unless_compressed")
    assert "never stops changing" in phone.observe().screen
    assert (phone.tap("Rewards").status, received()) == ("done", [("tap", "Rewards")])
    assert dumps(sim)[:2] == [[], ["--compressed"]]


def test_a_read_straight_after_a_failed_one_is_not_repeated(device, sim, monkeypatch):
    monkeypatch.setattr(restless, "_TICK_SECONDS", 600)
    sim.fault("not_idle")
    assert (device.observe() == device.observe(), dumps(sim)) == (True, [[]])


@pytest.mark.parametrize("damage", ["", "[1]", "null", '["a", "b", "c"]'])
def test_a_damaged_note_is_ignored(failed, phone, sim, home, damage):
    sim.clear_faults()
    (note,) = (home / "cache").glob("restless-*")
    note.write_text(damage)
    assert "Daily rewards" in phone.observe().screen
