"""A back end from another package, written as the docs say, and discovery with several."""

import re
import socket
import sys

import pytest
from support import ROOT
from support.cli import do
from support.platforms import inside
from support.server import in_this_process

from phonewright.devices import backends


@pytest.fixture
def provide(tmp_path, monkeypatch):
    """Installs a module as the back end `farm`."""

    def provide(code):
        (info := tmp_path / "farm-1.0.dist-info").mkdir()
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: farm\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text("[phonewright.backends]\nfarm = farm_phones\n")
        (tmp_path / "farm_phones.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path)
        backends._entry_points.cache_clear()

    yield provide
    sys.modules.pop("farm_phones", None)
    backends._entry_points.cache_clear()


def test_the_example_in_the_docs_is_found_and_driven_behind_the_gate(cli, provide, monkeypatch):
    page = (ROOT / "docs/writing-a-backend.md").read_text(encoding="utf-8")
    provide(re.search(r"```python\n(.*?)```", page, re.S)[1])
    touches = []
    node = '<node package="com.example.shop" class="android.widget.Button" clickable="true" text="{}" bounds="{}"/>'
    dump = (
        f"<hierarchy>{node.format('Rewards', '[0,0][400,100]')}{node.format('Buy now', '[0,700][400,800]')}</hierarchy>"
    )
    monkeypatch.setitem(sys.modules, "farm_api", api := type(sys)("farm_api"))
    api.phones, api.dump, api.tap = lambda: ["7"], lambda id: dump.encode(), lambda *given: touches.append(given)
    api.front_app = lambda id: "com.example.shop"

    assert [row["serial"] for row in do(cli, "devices --json").json] == ["farm:7"]
    do(cli, "doctor", "tap Rewards", "--device FARM: tap Rewards")
    assert cli("tap", "Buy now").code == 3
    assert touches == [("7", 200, 50)] * 2
    for command, capability in (("screenshot", "screenshot"), ("open Shop", "apps")):
        error = cli(*command.split(), "--json").json["error"]
        assert (error["code"], error["capability"]) == ("unsupported", capability)
    assert "Attached: farm:7" in cli("--device", "farm:8", "observe").err


@pytest.mark.parametrize("code", ["raise ImportError('no sdk')", "def listings(s): 1 / 0\ndef examine(s, n): 1 / 0"])
def test_a_broken_back_end_hides_no_other_phone_and_doctor_names_it(cli, sim, provide, code):
    provide(code)
    assert [row["serial"] for row in do(cli, "devices --json").json] == ["sim"]
    (problem,) = [each for each in cli("doctor", "--json").json["findings"] if each["level"] == "problem"]
    assert (problem["subject"], "uninstall" in problem["remedy"]) == ("farm", True)


def test_a_computer_that_is_not_set_up_dials_nothing_but_adb(cli, sim, monkeypatch):
    dialled, connect = set(), socket.socket.connect

    def only_the_simulator(self, address):
        dialled.add(address[1])
        if address[1] != sim.port:
            raise ConnectionRefusedError
        connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", only_the_simulator)
    do(cli, "devices", "doctor")
    errors = [cli("--device", serial, "observe").err for serial in ("ios:", "hdc:", "ios:abc")]
    assert ["PHONEWRIGHT_WDA_URL" in errors[0], "PHONEWRIGHT_HDC" in errors[1], dialled] == [True, True, {sim.port}]


def test_naming_a_phone_of_another_kind_starts_no_adb_server(cli, sim, closed_port, tmp_path, monkeypatch):
    (adb := tmp_path / "adb").write_text(f"#!/bin/sh\ntouch {tmp_path}/started\n")
    adb.chmod(0o755)
    monkeypatch.setenv("PHONEWRIGHT_ADB", str(adb))
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(closed_port))
    inside(sim, "hdc:sim")
    assert "hdc:sim" in do(cli, "devices --device hdc:sim").out
    assert not (tmp_path / "started").exists()


def test_of_phones_of_several_kinds_none_is_picked(cli, sim, sim_address, closed_port, monkeypatch):
    for serial in ("ios:sim", "hdc:sim"):
        inside(sim, serial)
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(closed_port))
    monkeypatch.setenv("PHONEWRIGHT_WDA_URL", f"http://127.0.0.1:{sim_address['wda']}")
    assert "com.apple.springboard" in do(cli, "observe").out
    monkeypatch.setenv("OHOS_HDC_SERVER_PORT", str(sim_address["hdc"]))
    assert "Several phones" in cli("observe").err
    assert "com.ohos.sceneboard" in do(cli, "--device hdc: observe").out


def test_the_panel_shows_only_the_keys_that_a_phone_has(sim):
    iphone = inside(sim, "ios:sim")
    with in_this_process() as server:

        def keys(serial):
            return re.findall(r'<button[^>]* data-key="(\w+)"', server.owner.get(f"/panel/phone?device={serial}").text)

        assert keys("sim") == ["back", "home", "recents", "wake"]
        server.press("phone/take-over", device="ios:sim")
        assert keys("ios:sim") == ["back", "home", "wake", "enter", "delete"]
        frame = server.owner.get("/panel/phone/state?device=ios:sim").json()["frame"]
        server.press("phone/input", device="ios:sim", action="tap", frame=frame, x=170, y=850)
    assert [each["hit"] for each in iphone.inputs()] == ["Shop"]
