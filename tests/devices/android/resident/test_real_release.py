"""Our constants against the real APKs, our stand-in against agent-device's own client, and the fetch against npm."""

import hashlib
import json
import os
import shutil
import subprocess
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from support import AGENT_DEVICE, need
from support.cli import SHOP, do, taps
from support.real_adb import adb_program, adb_server, isolation
from support.resident import installed, ran

import phonewright
from phonewright.cli import prompts
from phonewright.devices.android.resident import helpers, snapshot, typing
from phonewright.devices.android.resident.helpers import BOTH, KEYBOARD, SNAPSHOT

pytestmark = pytest.mark.outside


@pytest.fixture
def unpacked(tarball, tmp_path):
    with tarfile.open(tarball) as package:
        package.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def node(monkeypatch):
    need((AGENT_DEVICE / "bin" / "node").exists(), f"Node 22 is not in {AGENT_DEVICE}; .ci/run installs it")
    monkeypatch.setenv("PATH", f"{AGENT_DEVICE / 'bin'}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def registry(monkeypatch):
    """An npm registry on the loopback interface. It serves the files that are put in the dictionary."""
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in files else 404)
            self.end_headers()
            self.wfile.write(files.get(self.path, b"{}"))

        def log_message(self, *words):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("npm_config_registry", url)
        version = {"name": "agent-device", "version": helpers.VERSION, "dist": {"tarball": f"{url}/package.tgz"}}
        files["/agent-device"] = json.dumps({"name": "agent-device", "versions": {helpers.VERSION: version}}).encode()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield files
        server.shutdown()


def test_our_constants_are_the_real_apks(unpacked):
    need(shutil.which("aapt"), "aapt is not installed")
    ours = {
        SNAPSHOT: ("instrumentation", snapshot.RUNNER, [snapshot.PROTOCOL, "IncompleteCaptureException"]),
        KEYBOARD: ("service", typing.IME, [typing.ACTION, "android.permission.WRITE_SECURE_SETTINGS"]),
    }
    for helper, (element, component, texts) in ours.items():
        file = unpacked / helper.member
        listed = json.loads(file.with_suffix(".manifest.json").read_text())
        assert hashlib.sha256(file.read_bytes()).hexdigest() == listed["sha256"] == helpers.SHA256[helper]
        assert component == (listed.get("instrumentationRunner") or listed["serviceComponent"])
        manifest = subprocess.check_output(["aapt", "dump", "xmltree", file, "AndroidManifest.xml"], text=True)
        package, name = component.split("/")
        assert f'package="{package}"' in manifest and package == helper.package
        assert f'="{name}"' in manifest.partition(f"E: {element}")[2]
        # Nothing in them starts by itself, or can be started by an app.
        assert not any(f"E: {each}" in manifest for each in ("receiver", "activity", "provider"))
        code = zipfile.ZipFile(file).read("classes.dex")
        assert [text for text in texts if text.encode() not in code] == []


def test_the_helper_knows_each_name_that_we_send_it_or_read_from_it(really_on, unpacked, sim, phone, device):
    phone.open_app("com.example.bank")
    phone.tap(label="PIN")
    said = device.shell.run("am", "instrument", "-w", snapshot.RUNNER).text
    names = {*snapshot._fields(said, "RESULT"), *snapshot._fields(said, "STATUS")}
    names |= {word.partition("=")[0] for word in snapshot._xml(said).decode().split() if '="' in word}
    names |= {word for word in (*snapshot._LIMITS, *snapshot._AFTER_A_PAUSE) if str(word).isalpha()}
    code = zipfile.ZipFile(unpacked / SNAPSHOT.member).read("classes.dex")
    assert {"window-layer", "hint-showing", "displayWidth", "maxNodes"} <= names
    assert [name for name in names - {"rotation"} if f"{chr(len(name))}{name}\0".encode() not in code] == []


def test_their_client_reads_and_types_through_our_stand_in(really_on, node, unpacked, sim, phone):
    phone.open_app(SHOP)
    phone.type_text("old", label="Search the shop")
    adb_program()
    quiet = {"AGENT_DEVICE_NO_UPDATE_NOTIFIER": "1", "DO_NOT_TRACK": "1"}
    environment = os.environ | isolation(unpacked) | quiet | {"AGENT_DEVICE_ANDROID_SNAPSHOT_HELPER_SESSION": "0"}
    command = ["node", Path(__file__).with_name("their_client.mjs"), unpacked / "package", "sim", "Zoë 你好 🙂"]
    client = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert client.returncode == 0, client.stderr[-2000:]
    seen = json.loads(client.stdout)
    assert {"Corner Shop", "Green tea"} <= {each.get("label") for each in seen["nodes"]}
    assert seen["androidSnapshot"]["captureMode"] == "interactive-windows"
    assert seen["keyboard"]["frame"]["y"] == 1488
    assert sim.state()["fields"]["search"] == "Zoë 你好 🙂"


def test_npm_fetches_the_package_and_only_the_pinned_one_is_installed(node, registry, tarball, unpacked, sim, cli):
    failed = cli("resident", "on", "--yes")
    assert failed.code and "E404" in failed.err and "--from" in failed.err
    (unpacked / SNAPSHOT.member).write_bytes(b"PK")
    with tarfile.open(unpacked / "altered.tgz", "w:gz") as altered:
        for name in ("package/package.json", SNAPSHOT.member, KEYBOARD.member):
            altered.add(unpacked / name, name)
    registry["/package.tgz"] = (unpacked / "altered.tgz").read_bytes()
    assert "SHA-256 differs" in cli("resident", "on", "--yes").err and installed(sim) == []
    registry["/package.tgz"] = tarball.read_bytes()
    do(cli, "resident on --yes")
    assert installed(sim) == [*BOTH]


def test_behind_the_real_adb(tarball, sim, sim_address, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(prompts, "at_terminal", lambda: True)
    with adb_server(tmp_path) as adb:
        serial = adb.attach(sim_address["devices"]["sim"])
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(adb.port))
        do(cli, f"resident on --yes -d {serial} --from {tarball}")
        with phonewright.connect(serial) as phone:
            assert phone.tap("Shop").notes == []
        assert adb("forward", "--list").stdout.strip() == b""
    assert taps(sim) == ["Shop"] and not ran(sim, "uiautomator")
