"""Each thing that `doctor` can find wrong comes with its remedy."""

import pytest
from support.real_adb import closed_port

from phonewright.config import load_settings
from phonewright.devices.android.adb.client import AdbServer
from phonewright.devices.android.doctor import examine
from phonewright.sim.core.phone import PINYIN_KEYBOARD

TALKBACK = "com.google.android.marvin.talkback/com.google.android.marvin.talkback.TalkBackService"


def troubles(server, only=None):
    return [finding for finding in examine(server, only, load_settings()) if finding.level != "ok"]


def test_a_sound_phone_has_no_trouble_and_is_not_touched(sim, shell, cli):
    assert troubles(shell.server) == []
    result = cli("doctor")
    assert (result.code, sim.inputs()) == (0, [])
    assert "Android 14" in result.out


@pytest.mark.parametrize(
    ("fault", "detail", "remedy"),
    [
        ("unauthorized", "unauthorized", "Allow USB debugging"),
        ("offline", "offline", "Plug the phone in again"),
        ("inject_denied", "Xiaomi", "Security settings"),
        ("automation_taken", "another tool", "stop other automation tools"),
        ("not_idle", "never stops changing", "home screen"),
        ("empty_screenshot", "no screenshot", "may forbid capture"),
        ("cut_before", "link", "cable"),
    ],
)
def test_a_problem_is_named_with_its_remedy(sim, shell, cli, fault, detail, remedy):
    sim.fault(fault)
    (finding,) = troubles(shell.server)
    assert finding.level == "problem"
    assert detail in finding.detail
    assert remedy in finding.remedy
    assert cli("doctor").code == 1


@pytest.mark.parametrize(
    ("build", "command", "detail", "remedy"),
    [
        ({"adb_keyboard": False}, "true", "only printable ASCII", "install ADB Keyboard"),
        ({"lock_pin": "2468"}, "input keyevent 223", "locked", "Unlock it"),
        ({"security_patch": "2025-01-05"}, "true", "never paired", "Update the phone"),
        ({}, "for verb in enable set; do ime $verb com.android.adbkeyboard/.AdbIME; done", "any app", "your own"),
        ({}, "settings put system screen_off_timeout 29000", "turns off after 29 s", "Lengthen"),
        ({}, f"settings put secure enabled_accessibility_services {TALKBACK}", "marvin.talkback", "another phone"),
        (
            {"adb_keyboard": False},
            f"for verb in enable set; do ime $verb {PINYIN_KEYBOARD}; done",
            "Pinyin",
            "resident on",
        ),
    ],
)
def test_a_warning_is_named_with_its_remedy(sim, shell, build, command, detail, remedy):
    sim.configure(**build)
    shell.script(command)
    (finding,) = troubles(shell.server)
    assert finding.level == "warning"
    assert detail in finding.detail
    assert remedy in finding.remedy


@pytest.mark.parametrize(
    ("android", "fault", "remedies"),
    [(16, "old_adb_keyboard", ["v2.5-dev"]), (15, "old_adb_keyboard", []), (14, "sms_denied", ["notifications"])],
)
def test_what_would_fail_only_later_is_warned_of(sim, shell, android, fault, remedies):
    sim.configure(android=android)
    assert troubles(shell.server) == []
    sim.fault(fault)
    assert all(words in each.remedy for words, each in zip(remedies, troubles(shell.server), strict=True))


def test_a_phone_that_is_not_attached_is_a_problem(shell):
    (finding,) = troubles(shell.server, "other")
    assert (finding.detail, "USB debugging" in finding.remedy) == ("other is not attached", True)


def test_a_missing_adb_is_a_problem(tmp_path):
    with closed_port() as port:
        (finding,) = troubles(AdbServer("127.0.0.1", port, 30, tmp_path / "no-adb"))
    assert (finding.subject, "platform-tools" in finding.remedy) == ("adb", True)
