"""Only the owner turns it on, knowing the risk, and the server runs no longer than the phone is in use."""

import subprocess
import sys

import pytest
from support.cli import SHOP, do, taps
from support.resident import calls, is_running, ran
from support.server import eventually

import phonewright
from phonewright.cli import prompts
from phonewright.config import load_settings
from phonewright.devices.android.resident import keeper, server
from phonewright.devices.discovery import open_device
from phonewright.devices.inputs import Touch


def test_it_is_off_until_the_owner_has_been_warned_and_says_yes(sim, cli, monkeypatch):
    unasked = cli("resident", "on")
    assert unasked.code == 2 and "no authentication" in unasked.err and "--yes" in unasked.err
    monkeypatch.setattr(prompts, "at_terminal", lambda: True)
    assert cli("resident", "on", stdin="\n").code == 4
    do(cli, "tap Shop")
    assert cli("resident", "--json").json == {"devices": []} and not ran(sim, "app_process") + ran(sim, "pkill")
    assert "no authentication" in cli("resident", "on", "--json", stdin="y\n").json["warning"]
    assert cli("resident", "--json").json == {"devices": ["sim"]} and not is_running(sim)
    do(cli, "tap Rewards")
    assert "click" in calls(sim) and not is_running(sim)


def test_it_needs_android_and_the_extra(sim, cli, monkeypatch):
    assert "only for Android" in cli("resident", "on", "--yes", "-d", "ios:sim").err
    monkeypatch.setattr(server, "find_spec", lambda name: None)
    assert ".[resident]" in cli("resident", "on", "--yes").err
    assert cli("resident", "--json").json == {"devices": []}


def test_it_is_for_that_phone_alone_and_only_a_gate_starts_it(turned_on, sim, cli, device):
    device.observe()
    assert "resident path: it is on for sim" in do(cli, "apps", "doctor").out
    assert not ran(sim, "app_process")
    assert "It is on for sim" in cli("resident", "off", "-d", "smi").err


def test_off_stops_a_running_server_and_removes_its_jar(fast, sim, cli, device):
    do(cli, "resident off")
    assert not is_running(sim) and "jar" not in device.shell.run("ls", "/data/local/tmp").text
    assert fast.tap("Rewards").status == "done" and not is_running(sim)


def test_off_is_for_every_phone_whichever_is_the_default(turned_on, cli, monkeypatch):
    monkeypatch.setenv("ANDROID_SERIAL", "another")
    do(cli, "resident off")
    assert cli("resident", "--json").json == {"devices": []}


def test_off_holds_for_a_phone_that_cannot_be_reached(turned_on, sim, cli):
    sim.fault("offline")
    assert "offline" in do(cli, "resident off").err
    assert cli("resident", "--json").json == {"devices": []}


def test_closing_stops_it_even_where_android_would_not(fast, sim):
    sim.fault("resident_outlives")
    fast.close()
    assert not is_running(sim)


def test_it_stops_when_the_owner_takes_over(fast, sim, cli):
    do(cli, "takeover")
    eventually(lambda: not is_running(sim))
    do(cli, "handback")
    assert fast.observe().notes == [] and is_running(sim)


def test_it_stops_when_idle_and_comes_back_with_the_next_read(fast, sim, monkeypatch):
    monkeypatch.setattr(keeper, "IDLE_SECONDS", 0)
    eventually(lambda: not is_running(sim))
    monkeypatch.setattr(keeper, "IDLE_SECONDS", 60)
    assert fast.tap("Rewards").notes == [] and calls(sim).count("click") == 1


def test_others_read_through_it_and_leave_it_running(fast, sim, cli):
    assert "Corner Shop" in do(cli, "observe").out
    assert "the screen can be read" in cli("doctor").out
    assert is_running(sim) and not ran(sim, "uiautomator") + ran(sim, "app_process")


def test_the_owners_own_taps_never_pass_through_it(fast, sim, device):
    with device.prepare(Touch((900, 2250))) as send:
        send()
    assert taps(sim) == ["Rewards"] and calls(sim) == []


def test_a_writer_goes_on_when_the_reader_that_started_it_leaves(turned_on, sim):
    with phonewright.connect("sim") as writer:
        with phonewright.connect("sim") as reader:
            reader.observe()
            writer.open_app(SHOP)
        writer.tap("Rewards")
        assert taps(sim) == ["Rewards"] and len(ran(sim, "app_process")) == 2 and not ran(sim, "input")


@pytest.mark.parametrize("android_notices", [True, False])
def test_a_crashed_process_leaves_no_server(android_notices, turned_on, sim, cli):
    if not android_notices:
        sim.fault("resident_outlives")
    crash = "import os, phonewright; phonewright.connect('sim').observe(); os._exit(9)"
    assert subprocess.run([sys.executable, "-c", crash]).returncode == 9 and "dumpWindowHierarchy" in calls(sim)
    if not android_notices:
        assert is_running(sim) and not open_device(load_settings(), "sim").observe().unreadable
    eventually(lambda: not is_running(sim))


def test_one_that_nobody_here_knows_of_is_ended_when_it_blocks_the_dump(turned_on, sim, cli, device):
    do(cli, "resident off")
    sim.fault("resident_outlives")
    server.Process(device.shell).hang_up()
    assert "Shop" in do(cli, "observe").out and not is_running(sim)
