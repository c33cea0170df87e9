"""The screen stays on while a caller holds the phone, and no setting is changed for that."""

import gc
import time

import pytest

import phonewright
from phonewright.config import load_settings
from phonewright.devices.android import awake
from phonewright.devices.android.awake import Power, parse_power
from phonewright.gate.home import Home
from phonewright.gate.owner import Owner

TIMEOUT = 0.5


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(awake, "_SOONEST_SECONDS", 0.05)
    monkeypatch.setattr(awake, "_LATEST_SECONDS", 0.05)


def shorten_timeout(shell, seconds=TIMEOUT):
    shell.script(f"input keyevent 25; settings put system screen_off_timeout {int(seconds * 1000)}")


def test_the_timer_is_read_from_real_captures(data):
    folder = data / "outputs" / "dumpsys_power"
    assert [parse_power(file.read_text("utf-8")) for file in sorted(folder.iterdir())] == [
        Power(is_in_use=False, timeout=10, idle=63.72),
        Power(is_in_use=True, timeout=2147483.647, idle=0.146),
    ]
    assert parse_power("  mStayOn=true\nScreen off timeout: 60000 ms").timeout is None


def test_it_stays_on_while_the_phone_is_held_and_turns_off_afterwards(sim, shell):
    with phonewright.connect("sim") as phone:
        phone.key("home")
        shorten_timeout(shell, 2)
        settings = sim.state()["settings"]
        sim.clear_log()
        time.sleep(3)
        assert (sim.state()["awake"], sim.state()["settings"]) == (True, settings)
        assert {each["key"] for each in sim.inputs()} == {"0"}
    shorten_timeout(shell)
    time.sleep(TIMEOUT)
    assert not sim.state()["awake"]


@pytest.mark.parametrize("end", ["observe mode", "narrowed", "idle", "paused", "taken over", "asleep", "dropped"])
def test_nothing_is_sent_once_the_caller_may_not_act(sim, shell, policy, home, end):
    policy("idle_minutes = 0.001" if end == "idle" else "")
    phone = phonewright.connect("sim")
    phone.key("home")
    with Home(load_settings()) as opened:
        owner = Owner(opened, ask_passphrase=str)
        match end:
            case "observe mode":
                policy('mode = "observe"')
            case "narrowed":
                phone.narrow(mode="observe")
            case "paused":
                owner.pause("sim", paused=True)
            case "taken over":
                owner.take_over("sim")
            case "asleep":
                sim.sleep()
            case "dropped":
                phone = None
                gc.collect()
    shorten_timeout(shell)
    sim.clear_log()
    time.sleep(TIMEOUT)
    assert (sim.inputs(), sim.state()["awake"]) == ([], False)
    if phone:
        phone.close()


def test_looking_alone_keeps_nothing_on(phone, sim, shell):
    phone.observe()
    shorten_timeout(shell)
    time.sleep(TIMEOUT)
    assert not sim.state()["awake"]
