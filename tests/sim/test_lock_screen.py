"""The lock screen, driven by the commands that work on a phone."""

import pytest

from phonewright.screen.images.pixels import is_blacked_out

WAKE_AND_ASK = "input keyevent 224; wm dismiss-keyguard"


@pytest.fixture
def locked(sim):
    sim.configure(lock_pin="2468")
    sim.sleep()


def lock(sim):
    state = sim.state()
    return {name for name in ("awake", "locked", "asks_for_pin") if state[name]}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [("223", {"locked"}), ("26", {"locked"}), ("223 224", {"awake", "locked"}), ("26 26", {"awake", "locked"})],
)
def test_sleeping_locks_and_waking_does_not_unlock(sim, shell, keys, expected):
    shell.script(f"input keyevent {keys}")
    assert lock(sim) == expected


def test_a_dark_screen_is_black_and_takes_no_input(sim, shell, device):
    sim.sleep()
    shell.script("wm dismiss-keyguard; input swipe 540 2000 540 600; input tap 170 900")
    assert lock(sim) == {"locked"}
    assert is_blacked_out(device.screenshot())


@pytest.mark.parametrize("way", ["wm dismiss-keyguard", "input swipe 540 2000 540 600"])
@pytest.mark.parametrize(("pin", "expected"), [("", {"awake"}), ("2468", {"awake", "locked", "asks_for_pin"})])
def test_dismissing_the_lock_only_prompts_where_there_is_a_pin(sim, shell, way, pin, expected):
    sim.configure(lock_pin=pin)
    shell.script(f"input keyevent 223 224; {way}")
    assert lock(sim) == expected


def test_digits_typed_before_the_prompt_go_nowhere(sim, shell, locked):
    shell.script("input keyevent 224; input text 2468; input keyevent 66")
    assert (lock(sim), sim.state()["wrong_pins"]) == ({"awake", "locked"}, 0)


@pytest.mark.parametrize("entry", ["input text 2468; input keyevent 66", "input keyevent 9 11 13 15 66"])
def test_the_right_pin_opens_the_app_that_was_in_front(sim, shell, device, entry):
    sim.configure(lock_pin="2468")
    shell.script(f"am start -n com.example.shop/.Main; input keyevent 223; {WAKE_AND_ASK}")
    prompt = device.observe()
    assert (prompt.app, prompt.locked, prompt.lock_has_pin) == ("com.android.systemui", True, True)
    assert (prompt.focused_field.id, prompt.keyboard) == ("pinEntry", None)
    shell.script(entry)
    assert lock(sim) == {"awake"}
    assert device.observe().app == "com.example.shop"


def test_the_keypad_can_be_tapped(sim, shell, device, locked):
    shell.script(WAKE_AND_ASK)
    keys = {element.id: element.box.centre for element in device.observe().elements}
    for key in ("key2", "key4", "key9", "delete_button", "key6", "key8", "key_enter"):
        shell.run("input", "tap", *keys[key])
    assert lock(sim) == {"awake"}


def test_wrong_pins_are_counted_and_five_bring_a_pause(sim, shell, device, locked):
    shell.script(f"{WAKE_AND_ASK}; input text 1111; input keyevent 66")
    assert sim.state()["wrong_pins"] == 1
    assert "Wrong PIN" in [element.name for element in device.observe().elements]
    shell.script("input text 1111; input keyevent 66; " * 4 + "input text 2468; input keyevent 66")
    assert (sim.state()["locked"], sim.state()["wrong_pins"]) == (True, 5)


@pytest.mark.parametrize("leave", ["4", "223"])
def test_leaving_the_prompt_forgets_what_was_typed(sim, shell, locked, leave):
    shell.script(f"{WAKE_AND_ASK}; input text 99; input keyevent {leave}")
    assert "asks_for_pin" not in lock(sim)
    shell.script(f"{WAKE_AND_ASK}; input text 2468; input keyevent 66")
    assert lock(sim) == {"awake"}


def test_neither_home_nor_starting_an_app_passes_the_lock(shell, device, locked):
    shell.script("input keyevent 224 3 4; am start -n com.example.bank/.Main")
    screen = device.observe()
    assert (screen.app, screen.locked) == ("com.android.systemui", True)
