"""The real adb program and adbutils drive the simulator, over both of adb's protocols."""

import random
from io import BytesIO

import adbutils
import pytest
from PIL import Image
from support.real_adb import RealAdb, adb_program, adb_server, closed_port, free_port, isolation

import phonewright
from phonewright.devices.android.adb.client import AdbServer
from phonewright.devices.android.backend import list_devices

pytestmark = pytest.mark.outside


@pytest.fixture(scope="module")
def behind_adb(sim_address, tmp_path_factory):
    with adb_server(tmp_path_factory.mktemp("adb")) as adb:
        yield adb, adb.attach(sim_address["devices"]["sim"])


@pytest.fixture(params=["as a device", "as a server"])
def route(request, sim, behind_adb):
    """An adb client, and the serial by which the server that it talks to knows the phone."""
    adb, _ = behind_adb
    return behind_adb if request.param == "as a device" else (RealAdb(adb.program, sim.port, adb.environment), "sim")


@pytest.fixture
def adb(route):
    client, serial = route
    return lambda *arguments: client("-s", serial, *arguments)


def test_adb_lists_the_phone(route):
    client, serial = route
    (row,) = client("devices", "-l").stdout.decode().strip().splitlines()[1:]
    assert row.split()[:2] == [serial, "device"]
    assert "model:Phonewright_Sim" in row


def test_adb_shell_keeps_the_streams_and_the_status_apart(adb):
    done = adb("shell", "getprop ro.build.version.sdk | tr 3 x; echo oops >&2; exit 7")
    assert (done.stdout, done.stderr, done.returncode) == (b"x4\n", b"oops\n", 7)


def test_adb_taps_and_reads_the_screen_that_follows(adb, sim):
    adb("shell", "input", "tap", 170, 850)
    dumped = adb("exec-out", "uiautomator", "dump", "/dev/tty").stdout
    assert [each["hit"] for each in sim.inputs()] == ["Shop"]
    assert b'text="Corner Shop"' in dumped
    assert dumped.endswith(b"</hierarchy>UI hierchary dumped to: /dev/tty\n")
    assert Image.open(BytesIO(adb("exec-out", "screencap", "-p").stdout)).size == (1080, 2400)


def test_adb_pushes_and_pulls_files(adb, tmp_path):
    (tmp_path / "sent").write_bytes(content := random.Random(0).randbytes(700_000))
    assert adb("push", tmp_path / "sent", "/sdcard/new/file").returncode == 0
    assert adb("pull", "/sdcard/new/file", tmp_path / "back").returncode == 0
    assert (tmp_path / "back").read_bytes() == content
    assert adb("pull", "/sdcard/missing", tmp_path / "none").returncode == 1


def test_adbutils_drives_it(route, sim):
    client, serial = route
    device = adbutils.AdbClient("127.0.0.1", client.port).device(serial)
    device.click(170, 850)
    device.click(540, 380)
    device.send_keys("green tea")
    assert device.app_current().package == "com.example.shop"
    assert 'text="green tea"' in device.dump_hierarchy()
    assert device.screenshot(error_ok=False).size == tuple(device.window_size()) == (1080, 2400)
    assert "com.example.bank" in device.list_packages()


@pytest.mark.parametrize(("fault", "taps"), [("cut_before", 0), ("cut_after", 1)])
def test_behind_the_real_adb_a_cut_link_is_unknown_and_the_tap_is_not_resent(sim, behind_adb, monkeypatch, fault, taps):
    adb, serial = behind_adb
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(adb.port))
    sim.fault(fault, "input tap", times=1)
    with phonewright.connect(serial, check=False) as phone:
        assert (phone.tap("Shop").status, len(sim.inputs())) == ("unknown", taps)


def test_our_commands_connect_and_disconnect_through_the_real_adb(sim, sim_address, cli, tmp_path, monkeypatch):
    address = f"127.0.0.1:{sim_address['devices']['sim']}"
    with adb_server(tmp_path) as adb:
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(adb.port))
        assert cli("connect", address).code == 0
        assert cli("doctor").code == 0
        assert cli("disconnect", address).code == 0
        assert cli("disconnect", address).code == 1
        with closed_port() as port:
            assert cli("connect", f"127.0.0.1:{port}").code == 1


def test_the_real_adb_is_started_on_our_port_when_nothing_listens_there(tmp_path, monkeypatch):
    monkeypatch.delenv("ADB_SERVER_SOCKET", raising=False)
    for name, value in isolation(tmp_path).items():
        monkeypatch.setenv(name, value)
    server = AdbServer("127.0.0.1", free_port(), 60, adb_program())
    try:
        assert list_devices(server) == []
    finally:
        RealAdb(adb_program(), server.port, None)("kill-server")
