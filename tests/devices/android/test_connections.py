"""Choosing a phone, reaching one over the network, and what happens when adb does not answer."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import pytest
from support.real_adb import closed_port, free_port

import phonewright
from phonewright.devices.android.adb.client import AdbServer
from phonewright.errors import DeviceTimeout, DeviceUnavailable, LinkLost
from phonewright.sim.android.adb.server import PAIRING_CODE
from phonewright.sim.remote import Remote


@pytest.fixture
def address(sim, sim_address, cli):
    yield f"127.0.0.1:{sim_address['devices']['sim']}"
    assert cli("disconnect").code == 0


@pytest.fixture
def two_phones(home, monkeypatch):
    command = [sys.executable, "-m", "phonewright", "sim", "--phones", "2"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            while not (home / "sim.json").exists():
                assert process.poll() is None, "the simulator did not start"
                time.sleep(0.02)
            port = json.loads((home / "sim.json").read_bytes())["port"]
            monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(port))
            yield Remote(port, "sim"), Remote(port, "sim-2")
        finally:
            process.terminate()


@contextmanager
def server_that(*answers, timeout=30, then=lambda link: None):
    """A stand-in for adb's server, which gives one answer to each request and then closes."""

    def serve():
        with listener.accept()[0] as link, suppress(OSError):
            for answer in answers:
                link.recv(4096)
                link.sendall(answer)
            then(link)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        yield AdbServer("127.0.0.1", listener.getsockname()[1], timeout, starts=False)
        thread.join()


def serials(cli):
    return [row["serial"] for row in cli("devices", "--json").json]


def test_the_only_phone_is_used_without_being_named(sim):
    with phonewright.connect() as phone:
        assert phone.serial == "sim"


def test_of_several_phones_none_is_guessed_and_input_goes_to_the_named_one_alone(two_phones, monkeypatch):
    with pytest.raises(DeviceUnavailable, match=r"Several phones are attached: sim \(device\), sim-2"):
        phonewright.connect()
    with pytest.raises(DeviceUnavailable, match="No phone has the serial 'other'"):
        phonewright.connect("other")
    monkeypatch.setenv("ANDROID_SERIAL", "sim-2")
    with phonewright.connect() as phone:
        phone.tap("Shop")
        assert [len(each.inputs()) for each in two_phones] == [0, 1]
        two_phones[1].fault("offline")
        with pytest.raises(DeviceUnavailable, match="sim-2 cannot be reached"):
            phone.key("home")
    assert [len(each.inputs()) for each in two_phones] == [0, 1]


def test_a_phone_that_is_not_ready_is_listed_with_its_remedy_and_hides_no_other(two_phones, cli):
    for state, remedy in [("unauthorized", "Allow USB debugging"), ("offline", "Plug the phone in again")]:
        two_phones[0].fault(state)
        ailing, healthy = cli("devices", "--json").json
        assert (ailing["state"], healthy["state"], healthy["remedy"]) == (state, "device", "")
        assert remedy in ailing["remedy"]
        with phonewright.connect() as phone:
            assert phone.serial == "sim-2"
        with pytest.raises(DeviceUnavailable, match=remedy):
            phonewright.connect("sim")


def test_a_phone_is_connected_driven_and_disconnected(sim, cli, address, received):
    for _ in ("first", "again"):
        assert cli("connect", address, "--json").json["serial"] == address
    assert serials(cli) == ["sim", address]
    assert cli("--device", address, "key", "home").code == 0
    assert received() == [("key", "HOME")]
    assert cli("disconnect", address).code == 0
    assert serials(cli) == ["sim"]
    assert "is not connected" in cli("disconnect", address, "--json").json["message"]


def test_a_refused_connection_fails_although_adb_says_okay(sim, cli):
    with closed_port() as port:
        result = cli("connect", f"127.0.0.1:{port}", "--json")
    assert (result.code, "Connection refused" in result.json["message"]) == (1, True)


@pytest.mark.parametrize("bad", ["127.0.0.1:0", "127.0.0.1:70000", "127.0.0.1:five", "a b", "emu:1,2"])
def test_a_malformed_address_is_a_usage_error(sim, cli, bad):
    assert cli("connect", bad).code == 2


@pytest.mark.parametrize(("code", "exit_code"), [(PAIRING_CODE, 0), ("482 913", 0), ("000000", 1), ("48291", 2)])
def test_pairing_takes_only_the_right_code(cli, address, code, exit_code):
    assert cli("pair", address, code).code == exit_code


def test_tcpip_mode_finds_the_wifi_address_and_connects_to_it(cli, address):
    port = free_port()
    result = cli("connect", "--tcpip", "--port", port, "--json")
    assert result.json["serial"] == f"127.0.0.1:{port}"
    assert serials(cli) == ["sim", f"127.0.0.1:{port}"]


def test_tcpip_mode_needs_wifi(cli, shell):
    shell.run("settings", "put", "global", "wifi_on", "0")
    assert "no Wi-Fi address" in cli("connect", "--tcpip", "--port", free_port(), "--json").json["message"]


def test_a_missing_adb_program_names_the_remedy(monkeypatch):
    with closed_port() as port:
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(port))
        with pytest.raises(DeviceUnavailable, match="platform-tools"):
            phonewright.connect()


@pytest.mark.parametrize("answer", [b"", b"HTTP/1.1 400 Bad Request", b"FAIL000edevice offline", b"FAILoops"])
def test_a_failure_before_the_command_is_sent_says_that_it_was_not(answer):
    with server_that(answer) as server, pytest.raises(DeviceUnavailable):
        server.shell("serial", "input tap 1 1")


@pytest.mark.parametrize(
    "answer", [b"", b"FAIL0006closed", b"FAILoops", b"OKAY", b"OKAY\x01\x09\0\0\0half", b"OKAY\x03\0\0\0\0"]
)
def test_a_failure_after_the_command_is_sent_leaves_it_in_doubt(answer):
    with server_that(b"OKAY", answer) as server, pytest.raises(LinkLost):
        server.shell("serial", "input tap 1 1")


def test_a_trickle_of_output_does_not_put_off_the_timeout():
    def trickle(link):
        while True:
            link.sendall(b"\x01\x01\0\0\0x")

    with (
        server_that(b"OKAY", b"OKAY", timeout=0.3, then=trickle) as server,
        pytest.raises((DeviceTimeout, DeviceUnavailable)),
    ):
        server.shell("serial", "logcat")
