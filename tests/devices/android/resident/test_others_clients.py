"""The real uiautomator2 client drives the simulator's server, and our driver works behind the real adb."""

import adbutils
import pytest
import uiautomator2
from support.cli import SHOP, do, taps
from support.real_adb import adb_server
from support.resident import calls, is_running
from support.server import eventually

import phonewright

pytestmark = pytest.mark.outside


@pytest.fixture
def client(sim):
    theirs = uiautomator2.connect(adbutils.AdbClient("127.0.0.1", sim.port).device("sim"))
    yield theirs
    theirs.stop_uiautomator(wait=False)


def test_the_real_client_reads_taps_pastes_and_photographs(client, sim):
    client.xpath("Shop").click()
    client.xpath("Search the shop").click()
    client.set_clipboard("你好")
    client.jsonrpc.pasteClipboard()
    assert sim.state()["fields"]["search"] == "你好" and client.info["currentPackageName"] == SHOP
    assert "inputmethod" in client.dump_hierarchy() and "inputmethod" not in client.dump_hierarchy(root_in_active=True)
    assert client.screenshot().size == (1080, 2400)
    client.stop_uiautomator(wait=False)
    eventually(lambda: not is_running(sim))


def test_someone_elses_server_is_neither_used_nor_ended(client, turned_on, phone, sim):
    sim.clear_log()
    seen = phone.observe()
    assert "Another tool" in seen.notes[0] and "automation connection" in seen.screen
    assert sim.state()["resident"]["port"] == 9008 and calls(sim) == []


def test_behind_the_real_adb_with_the_real_jar(sim, sim_address, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_QUIET_SECONDS", "0")
    with adb_server(tmp_path) as adb:
        serial = adb.attach(sim_address["devices"]["sim"])
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(adb.port))
        do(cli, f"resident on --yes -d {serial}")
        with phonewright.connect(serial) as phone:
            assert phone.tap("Shop").notes == []
            assert adb("-s", serial, "shell", "ls /data/local/tmp").stdout.split() == [b"phonewright-u2.jar"]
    assert taps(sim) == ["Shop"] and "click" in calls(sim) and not is_running(sim)
