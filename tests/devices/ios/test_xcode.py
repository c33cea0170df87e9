"""`simctl` and `devicectl`, against a script that answers as they are documented to."""

import pytest
from support.cli import do
from support.platforms import PHONE, SHUT_DOWN, SIMULATOR, fake_xcode

from phonewright.config import load_settings
from phonewright.gate import Home, Owner

APP = "com.example.my-bank"


@pytest.fixture
def calls(monkeypatch):
    return fake_xcode(monkeypatch)


def test_phones_and_simulators_are_listed(cli, calls):
    assert [(row["name"], row["is_up"]) for row in do(cli, "ios list --json").json] == [
        ("iPhone 16", True),
        ("iPhone SE", False),
        ("iPhone 15 Pro", True),
        ("iPhone 11", False),
    ]
    rows = [(row["serial"], row["state"]) for row in do(cli, "devices --json").json]
    assert rows == [(f"ios:{SIMULATOR}", "limited"), (f"ios:{PHONE}", "limited")]


def test_simulators_are_started_and_stopped_and_apps_installed(cli, calls, tmp_path):
    (app := tmp_path / "-My Bank.app").mkdir()
    do(cli, "ios boot 'iphone  se'", f"ios shutdown ios:{SIMULATOR}", f"ios shutdown {SHUT_DOWN}")
    do(cli, f"ios install 'iPhone 16' '{app}'", f"ios install {PHONE} '{app}'")
    assert calls() == [
        ["simctl", "bootstatus", SHUT_DOWN, "-b"],
        ["simctl", "shutdown", SIMULATOR],
        ["simctl", "install", SIMULATOR, str(app)],
        ["devicectl", "device", "install", "app", "--device", PHONE, str(app)],
    ]


def test_a_mistake_is_named_and_nothing_is_done(cli, calls, tmp_path, monkeypatch):
    (broken := tmp_path / "broken.ipa").touch()
    assert "only for simulators" in cli("ios", "shutdown", PHONE).err
    assert "ios list" in cli("ios", "boot", "iPhone 3G").err
    assert "ios boot" in cli("ios", "install", "iPhone SE", broken).err
    assert "There is no" in cli("ios", "install", "iPhone 16", tmp_path / "none.app").err
    assert "simctl failed: An error" in cli("ios", "install", "iPhone 16", broken).err
    assert calls() == []
    monkeypatch.setenv("PHONEWRIGHT_XCRUN", str(tmp_path / "none"))
    assert "Mac with Xcode" in cli("ios", "list").err


def test_a_simulator_without_webdriveragent_opens_apps_and_links_and_says_what_it_cannot(cli, calls, monkeypatch):
    monkeypatch.setenv("ANDROID_SERIAL", f"ios:{SIMULATOR.lower()}")
    assert do(cli, "screenshot --json").json["screenshot"].endswith(".png")
    do(cli, "open '银行 One' --fresh", "open https://example.com/a?b=c")
    assert cli("open", "Settings").code == 4
    assert cli("tap", "--at", "50,50", "--json").json["error"]["capability"] == "input"
    assert "reading the screen, taps and typing do not" in do(cli, "doctor").out
    assert calls() == [
        ["simctl", "launch", "--terminate-running-process", SIMULATOR, APP],
        ["simctl", "openurl", SIMULATOR, "https://example.com/a?b=c"],
    ]


@pytest.mark.usefixtures("in_person")
def test_a_phone_without_webdriveragent_has_no_screenshots(cli, calls, monkeypatch):
    monkeypatch.setenv("ANDROID_SERIAL", f"ios:{PHONE}")
    do(cli, f"apps allow {APP}", "open Bank")
    assert cli("screenshot", "--json").json["error"]["capability"] == "screenshot"
    assert calls() == [["devicectl", "device", "process", "launch", "--device", PHONE, APP]]


def test_with_its_udid_given_an_iphone_has_both(cli, calls, url, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_WDA_URL", f"{PHONE}={url}")
    rows = {row["serial"]: (row["state"], row["model"]) for row in do(cli, "devices --json").json}
    assert rows[f"ios:{PHONE}"] == ("device", "iPhone 15 Pro")
    assert APP in do(cli, "--device ios: apps").out
    assert "com.apple.springboard" in do(cli, "--device ios: observe").out


def test_the_policy_and_a_takeover_hold_for_simulators_and_each_change_is_traced(cli, calls, policy):
    lines = [("ios", "boot", "iPhone SE", "--json"), ("ios", "shutdown", "iPhone 16", "--json")]
    policy('mode = "observe"')
    assert [cli(*line).json["error"]["code"] for line in lines] == ["observe_only"] * 2
    policy("")
    with Home(load_settings()) as home:
        Owner(home, str).take_over(f"ios:{SIMULATOR}")
        assert (cli(*lines[1]).json["error"]["code"], calls()) == ("device_busy", [])
        assert cli(*lines[0]).json["serial"] == f"ios:{SHUT_DOWN}"
        [entry] = home.trace.latest(1)
    assert (entry.verb, entry.serial, entry.status) == ("virtual_ios_boot", f"ios:{SHUT_DOWN}", "done")
