"""The emulator's console, and the simulated emulator that a stand-in program boots."""

import socket
import threading
import time

import pytest
from support.emulator import run_emulator

from phonewright.devices.android.adb.client import AdbServer
from phonewright.devices.android.adb.console import TOKEN_FILE, Console, console_of, parse_snapshots
from phonewright.errors import DeviceUnavailable, InputRejected, Unsupported, UsageError
from phonewright.sim.remote import Remote


@pytest.fixture
def server(sim):
    return AdbServer("127.0.0.1", sim.port, 10, starts=False)


@pytest.fixture
def boot(server, tmp_path, monkeypatch):
    """Starts the AVD `pixel`, and gives its console and the thread that stands for the program."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    (folder := tmp_path / "pixel.avd").mkdir()
    started = []

    def start(**options):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        program = threading.Thread(target=run_emulator, args=(server.port, folder, port), kwargs=options, daemon=True)
        program.start()
        while f"emulator-{port}" not in server.query("host:devices"):
            assert program.is_alive()
            time.sleep(0.005)
        started.append((Console("", port, 10, (tmp_path / TOKEN_FILE).read_text()), program))
        return console_of(server, f"emulator-{port}"), program

    yield start
    for console, program in started:
        if program.is_alive():
            console.run("kill")
            program.join()


def test_an_emulator_is_offline_while_it_boots_and_leaves_when_killed(boot, server):
    console, program = boot(boot_seconds=600)
    assert f"{console.serial}\toffline" in server.query("host:devices")
    assert console.run("avd name") == "pixel"
    console.run("kill")
    program.join()
    assert console.serial not in server.query("host:devices")
    with pytest.raises(DeviceUnavailable, match="No console"):
        console.run("ping")


def test_a_snapshot_brings_back_files_and_apps_and_outlives_a_restart_but_not_a_wipe(boot, server):
    console, program = boot(boot_seconds=0)
    server.shell(console.serial, "echo one > /sdcard/note")
    console.run("avd snapshot save clean")
    server.shell(console.serial, "echo two > /sdcard/note; am start -n com.example.shop/.Main")
    console.run("kill")
    program.join()

    console, program = boot(boot_seconds=0)
    assert server.shell(console.serial, "cat /sdcard/note").text == "two\n"
    assert console.snapshots() == ["clean"]
    console.run("avd snapshot load clean")
    assert server.shell(console.serial, "cat /sdcard/note").text == "one\n"
    assert "launcher" in Remote(server.port, console.serial).state()["foreground"]
    with pytest.raises(InputRejected, match="requested snapshot"):
        console.run("avd snapshot load other")
    console.run("kill")
    program.join()
    assert boot(boot_seconds=0, wipe=True)[0].snapshots() == []


def test_a_wrong_or_missing_token_is_explained_and_nothing_is_sent(boot, server, tmp_path):
    console, _ = boot(boot_seconds=0)
    (tmp_path / TOKEN_FILE).write_text("wrong")
    with pytest.raises(DeviceUnavailable, match="does not accept the token"):
        console.run("power capacity 5")
    (tmp_path / TOKEN_FILE).unlink()
    with pytest.raises(DeviceUnavailable, match="cannot be read"):
        console.run("power capacity 5")
    assert Remote(server.port, console.serial).commands() == []


def test_a_command_cannot_carry_a_second_one(server, sim):
    with pytest.raises(UsageError, match="one line"):
        console_of(server, "sim").run("sms send 1 hello\nkill")
    assert sim.commands() == []


@pytest.mark.parametrize("host, serial", [("127.0.0.1", "R58M123ABC"), ("phones.invalid", "emulator-5554")])
def test_only_an_emulator_on_this_computer_has_a_console(host, serial, closed_port):
    with pytest.raises(Unsupported):
        console_of(AdbServer(host, closed_port, 1, starts=False), serial)


def test_snapshots_are_read_whether_or_not_they_are_numbered():
    table = (
        "ID  TAG  VM SIZE  DATE  VM CLOCK\n--  clean  68M 2026-11-21 23:04:30  0:02\n1  boot  1.2 GiB 2026-11-21 08:35"
    )
    assert parse_snapshots(table) == ["clean", "boot"]
