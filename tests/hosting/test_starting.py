"""The commands in the unit and the Dockerfile start the real server, on a free port of loopback."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager, suppress
from string import Template

import pytest
from support import ROOT, need
from support.real_adb import adb_server, free_port

pytestmark = pytest.mark.outside


@contextmanager
def running(command, environment):
    server = subprocess.Popen(command, env=environment, start_new_session=True)
    try:
        yield server
        server.terminate()
        assert server.wait() in (0, -signal.SIGTERM)
    finally:
        # As systemd and Docker do with whatever is left.
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def wait_until(condition, server):
    while not condition():
        assert server.poll() is None, "the server has ended"
        time.sleep(0.1)


@pytest.fixture
def on_path(machine):
    """An environment in which `serve.sh` and `phonewright` are found, as in the image."""
    folders = [machine.folder / "bin", ROOT / "deploy", sysconfig.get_path("scripts"), os.environ["PATH"]]
    return machine.environment(PATH=":".join(map(str, folders)))


def test_the_unit_starts_a_server_that_the_installed_command_belongs_to(installed):
    need(shutil.which("curl"), "curl is not installed")
    port = str(free_port())
    (installed.root / "etc/phonewright.env").write_text(f"PHONEWRIGHT_PORT='{port}'\n")
    unit = installed.read("etc/systemd/system/phonewright.service").replace("\\\n", " ")

    def words(key):
        return shlex.split(" ".join(re.findall(rf"^{key}=(.*)", unit, re.M)))

    environment = os.environ | dict(each.split("=") for each in words("Environment")) | {"PHONEWRIGHT_PORT": port}
    start, check = (
        [Template(word).substitute(environment) for word in words(key)] for key in ("ExecStart", "ExecStartPost")
    )
    with running(start, environment):
        assert subprocess.run(check).returncode == 0
        assert f":{port}/" in installed.command("panel-link", "--device", "sim").stdout
        token = installed.command("token", "agent").stdout.strip()
        asking = [*check[:-1], "--header", f"Authorization: Bearer {token}", f"http://127.0.0.1:{port}/openapi.json"]
        assert subprocess.run(asking).returncode == 0


def test_the_images_command_starts_a_server_that_passes_its_health_check(on_path):
    text = (ROOT / "deploy/Dockerfile").read_text().replace("8470", str(free_port())).replace("0.0.0.0", "127.0.0.1")
    check, start = map(json.loads, re.findall(r"CMD (\[.*)", text))

    def is_healthy():
        return subprocess.run([sys.executable, *check[1:]], capture_output=True).returncode == 0

    assert not is_healthy()
    with running(start, on_path | {"PHONEWRIGHT_URL": "https://phone.example.com"}) as server:
        wait_until(is_healthy, server)


def test_a_phone_that_adb_forgets_is_attached_again_though_another_is_away(
    machine, on_path, sim_address, tmp_path, closed_port
):
    machine.stand_in("sleep", f"exec {shutil.which('sleep')} 0.1")
    phone = f"127.0.0.1:{sim_address['devices']['sim']}"
    with adb_server(tmp_path) as adb:
        settings = {"ANDROID_ADB_SERVER_PORT": str(adb.port), "PHONEWRIGHT_CONNECT": f"127.0.0.1:{closed_port},{phone}"}

        def is_attached():
            return f"{phone}\tdevice" in adb("devices").stdout.decode()

        with running(["serve.sh", "--port", str(free_port())], on_path | settings) as server:
            wait_until(is_attached, server)
            assert adb("disconnect", phone).returncode == 0
            wait_until(is_attached, server)
