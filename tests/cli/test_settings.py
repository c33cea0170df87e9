"""The environment: which phone, which home folder, and settings that are not valid."""

import pytest
from support.cli import do, taps


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PHONEWRIGHT_FIND_TIMEOUT", "5s"),
        ("PHONEWRIGHT_FIND_TIMEOUT", "-1"),
        ("PHONEWRIGHT_SETTLE_TIMEOUT", "nan"),
        ("PHONEWRIGHT_COMMAND_TIMEOUT", "0"),
        ("PHONEWRIGHT_COMMAND_TIMEOUT", "inf"),
        ("PHONEWRIGHT_TRACE_ENTRIES", "1" + "0" * 30),
        ("ANDROID_ADB_SERVER_PORT", "70000"),
    ],
)
def test_a_bad_setting_is_named_by_its_variable_and_nothing_is_sent(cli, sim, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    ran = cli("tap", "Shop", "--json")
    assert (ran.code, ran.json["error"]["code"]) == (1, "bad_settings")
    assert f" {name}: " in ran.json["message"]
    assert sim.inputs() == []


def test_doctor_reports_a_bad_setting_as_a_finding(cli, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_FIND_TIMEOUT", "soon")
    ran = cli("doctor", "--json")
    (finding,) = ran.json["findings"]
    assert (ran.code, finding["level"]) == (1, "problem")
    assert "PHONEWRIGHT_FIND_TIMEOUT" in finding["detail"]


def test_an_empty_variable_is_as_good_as_unset(cli, sim, monkeypatch):
    for name in ("ANDROID_SERIAL", "PHONEWRIGHT_FIND_TIMEOUT", "PHONEWRIGHT_MODE"):
        monkeypatch.setenv(name, "")
    do(cli, "tap Shop")
    assert taps(sim) == ["Shop"]


@pytest.mark.parametrize("line", ["observe", "doctor", "sim state", "approvals", "takeover", "routine record a"])
def test_a_home_that_is_a_file_is_explained(cli, home, line):
    home.write_text("mine")
    ran = cli(*line.split(), "--device", "sim")
    assert ran.code == 1
    assert "PHONEWRIGHT_HOME" in ran.out + ran.err
    assert home.read_text() == "mine"


def test_a_tilde_in_the_home_is_the_users_folder(cli, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("PHONEWRIGHT_HOME", "~/my phones/状态")
    do(cli, "policy init")
    assert (tmp_path / "my phones" / "状态" / "policy.toml").exists()


def test_the_option_wins_over_android_serial(cli, sim, monkeypatch):
    monkeypatch.setenv("ANDROID_SERIAL", "R58M123")
    missing = cli("tap", "Shop")
    assert missing.code == 1
    assert "R58M123" in missing.err
    assert "Attached: sim" in missing.err
    do(cli, "tap Shop --device sim")
    assert taps(sim) == ["Shop"]


@pytest.mark.parametrize(("name", "value"), [("MODE", "observe"), ("ONLY_APP", "com.example.bank")])
def test_the_environment_can_narrow_the_policy(cli, sim, monkeypatch, name, value):
    monkeypatch.setenv(f"PHONEWRIGHT_{name}", value)
    assert cli("open", "Shop").code == 4
    assert sim.inputs() == []
