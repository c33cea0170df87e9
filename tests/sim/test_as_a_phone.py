"""The simulator is as awkward as Android, so that a driver cannot pass by its kindness."""

import asyncio
from dataclasses import astuple

import pytest

from phonewright.sim.android import shell as phones_shell
from phonewright.sim.android.phone import AndroidPhone
from phonewright.sim.core.faults import LATENCIES
from phonewright.sim.core.state import Build
from phonewright.sim.remote import SimError

INTO_A_FIELD = "am start -n com.example.shop/.Main >/dev/null; input tap 540 380"


@pytest.mark.parametrize(
    ("arguments", "typed"),
    [("green tea", "green"), ("green%stea", "green tea"), ("%%s", "% "), ("a$a", "a"), ("'a$a'", "a$a"), ("café", "")],
)
def test_input_text_has_androids_traps(sim, shell, arguments, typed):
    output = shell.script(f"{INTO_A_FIELD}; input text {arguments}")
    assert (sim.state()["fields"]["search"], output.status) == (typed, 0 if typed else 255)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("input pinch 1 2", "Unknown command"),
        ("input tap 1", "Invalid arguments"),
        ("input keyevent HOEM", ""),
        ("am broadcast -a ADB_INPUT_TEXT --es msg unheard", "Broadcast completed"),
        ("am start -n no.such/.App", "does not exist"),
        ("uiautomator dump /no/such/folder.xml", "UI hierchary dumped"),
    ],
)
def test_many_failures_exit_with_zero(sim, shell, command, said):
    sim.configure(android=9)
    output = shell.script(command)
    assert (output.status, said in output.text) == (0, True)


def test_a_failed_dump_leaves_the_old_file(sim, shell):
    shell.script(f"uiautomator dump; {INTO_A_FIELD}")
    sim.fault("null_root")
    assert shell.script("uiautomator dump").status == 0
    assert "com.android.launcher3" in shell.script("cat /sdcard/window_dump.xml").text


def test_monkey_turns_auto_rotate_on(sim, shell):
    shell.script("monkey -p com.example.shop -c android.intent.category.LAUNCHER 1")
    assert sim.state()["settings"]["accelerometer_rotation"] == "1"


def test_a_tap_under_the_keyboard_hits_the_keyboard(sim, shell):
    shell.script(f"{INTO_A_FIELD}; input tap 900 2250")
    assert sim.inputs()[-1]["hit"] == "keyboard"


def test_its_shell_sees_none_of_this_computers_files(shell, tmp_path):
    (tmp_path / "private").write_text("private words")
    output = shell.run("cat", (tmp_path / "private").as_posix())
    assert (output.status, output.stdout) == (1, b"")


def test_a_fault_strikes_as_often_as_it_was_told_to(sim, shell):
    sim.fault("automation_taken", times=2)
    assert [shell.run("uiautomator", "dump").status for _ in range(3)] == [137, 137, 0]


@pytest.mark.parametrize(
    ("steer", "cause"),
    [
        (lambda sim: sim.fault("gremlins"), "the faults are not_idle"),
        (lambda sim: sim.fault("slow_screen", "soon"), "is a number"),
        (lambda sim: sim.configure(colour="red"), "the settings are android"),
        (lambda sim: sim.configure(latency="slow"), "one of none, stock"),
        (lambda sim: sim.configure(android="new"), "android"),
    ],
)
def test_bad_steering_names_the_choices(sim, steer, cause):
    with pytest.raises(SimError, match=cause):
        steer(sim)


@pytest.mark.parametrize(
    ("command", "fault", "waits"),
    [
        ("uiautomator dump", "", "dump"),
        ("uiautomator dump", "not_idle", "idle_timeout"),
        ("input tap 5 5", "", "input"),
        ("screencap -p /sdcard/a.png", "", "screenshot"),
    ],
)
def test_the_stock_profile_charges_each_command_its_latency(monkeypatch, command, fault, waits):
    slept = []

    async def note(seconds):
        slept.append(seconds)

    async def discard(_):
        pass

    phone = AndroidPhone("sim", Build(latency="stock"))
    if fault:
        phone.faults.arm(fault)
    monkeypatch.setattr(asyncio, "sleep", note)
    assert asyncio.run(phones_shell.run(phone, command, None, discard, discard, has_terminal=False)) == 0
    assert slept == [getattr(LATENCIES["stock"], waits)]
    assert all(astuple(LATENCIES["stock"]))


def test_with_the_stock_profile_a_screen_reacts_late_and_the_driver_still_taps_once(sim, phone):
    sim.configure(latency="stock")
    assert "Corner Shop" in phone.tap("Shop").screen
    assert (len(sim.inputs()), sim.state()["counts"]["tree_reads"]) == (1, 2)
