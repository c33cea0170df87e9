"""Finding and checking phones, and steering the simulated one."""

import json
import socket
import subprocess

import pytest
from support.cli import PROGRAM, SHOP, do, shop

from phonewright.sim.android.adb.server import PAIRING_CODE


@pytest.fixture
def own_sim(cli):
    """For a test that starts a simulator in its own home folder."""
    yield
    cli("sim", "stop")


def serials(cli):
    return [row["serial"] for row in do(cli, "devices --json").json]


def test_with_no_adb_the_remedy_is_named(cli):
    for line in ("devices", "observe", "doctor"):
        ran = cli(line)
        assert ran.code == 1
        assert "platform-tools" in ran.out + ran.err


def test_devices_gives_the_remedy_for_a_phone_that_is_not_ready(cli, sim):
    assert do(cli, "devices").out.splitlines()[1].split()[:2] == ["sim", "device"]
    sim.fault("unauthorized")
    row = do(cli, "devices").out.splitlines()[1]
    assert "unauthorized" in row
    assert "prompt" in row


def test_doctor_passes_a_healthy_phone_and_recommends_a_passphrase(cli, sim):
    findings = do(cli, "doctor --json").json["findings"]
    assert [each["subject"] for each in findings if each["level"] != "ok"] == ["passphrase"]
    assert sim.inputs() == []


def test_each_of_doctors_complaints_has_a_remedy(cli, sim, policy):
    sim.configure(adb_keyboard=False)
    sim.fault("not_idle")
    policy("mode = ")
    ran = cli("doctor", "--json")
    complaints = [each for each in ran.json["findings"] if each["level"] != "ok"]
    assert (ran.code, ran.json["status"], len(complaints)) == (1, "failed", 3)
    assert all(each["remedy"] for each in complaints)


def test_a_phone_is_paired_connected_and_disconnected(cli, own_sim, home, monkeypatch):
    monkeypatch.setenv("ANDROID_SERIAL", "sim")
    do(cli, "sim state")
    address = f"127.0.0.1:{json.loads((home / 'sim.json').read_text())['devices']['sim']}"
    assert cli("pair", address, "000000").code == 1
    assert cli("pair", address, stdin=PAIRING_CODE).code == 0
    do(cli, f"connect {address}")
    assert serials(cli) == ["sim", address]
    do(cli, f"disconnect {address}")
    assert serials(cli) == ["sim"]
    assert cli("disconnect", address).code == 1

    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    assert "not encrypted" in do(cli, f"connect --tcpip --port {port}").out
    assert serials(cli) == ["sim", f"127.0.0.1:{port}"]


def test_device_sim_starts_a_phone_whose_state_lasts_until_it_is_stopped(cli, own_sim, home):
    do(cli, "-d sim open Shop")
    assert do(cli, "-d sim observe").out.startswith(SHOP)
    assert serials(cli) == ["sim"]
    do(cli, "sim stop")
    assert not (home / "sim.json").exists()
    assert cli("sim", "stop").code == 1
    assert do(cli, "-d sim observe").out.startswith("com.android.launcher3")


def test_sim_serves_several_phones_and_none_is_picked_by_guess(cli, own_sim, monkeypatch):
    line = [*PROGRAM, "sim", "--phones", "2", "--set", "android=11", "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as process:
        try:
            monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(json.loads(process.stdout.readline())["port"]))
            assert "running" in cli("sim").err
            several = cli("open", "Shop")
            assert several.code == 1
            assert "sim-2" in several.err
            do(cli, "open Shop --device sim-2")
            states = [do(cli, f"sim state --device {serial} --json").json for serial in ("sim", "sim-2")]
            assert [(each["build"]["android"], SHOP in each["foreground"]) for each in states] == [
                (11, False),
                (11, True),
            ]
            do(cli, "sim stop")
            assert process.wait(60) == 0
        finally:
            process.kill()


def test_sim_set_keeps_the_state_and_reset_does_not(cli, sim):
    do(cli, "open Shop", "tap Rewards", "tap Claim", "sim next-day", "sim set shop-version=2")
    assert (sim.state()["day"], sim.state()["build"]["shop_version"], shop(sim)["claimed_days"]) == (2, 2, [1])
    assert [each["hit"] for each in do(cli, "sim inputs --json").json][1:] == ["Rewards", "Claim"]
    do(cli, "sim reset android=9")
    assert (sim.state()["day"], sim.state()["build"]["android"], shop(sim)["claimed_days"]) == (1, 9, [])


def test_sim_fault_lists_arms_and_clears(cli, sim):
    assert "inject_denied" in do(cli, "sim fault").out
    do(cli, "sim fault inject_denied")
    assert cli("tap", "Shop").code == 1
    do(cli, "sim fault --clear", "tap Shop")
    assert SHOP in sim.state()["foreground"]


def test_a_text_message_sent_to_the_simulator_gives_the_owner_its_code_once(cli, sim):
    do(cli, "sim sms Acme 'Your Acme code is 482913'")
    assert do(cli, "otp --json").json == {"code": "482913"}
    assert cli("otp", "--json").code == 1
