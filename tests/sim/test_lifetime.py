"""`--device sim` starts a simulator as needed, which keeps its state and leaves when idle."""

import json
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.real_adb import closed_port

from phonewright.config import load_settings
from phonewright.devices import simulated
from phonewright.devices.android.adb.client import AdbServer
from phonewright.errors import DeviceUnavailable


@pytest.fixture
def settings():
    settings = load_settings()
    yield settings
    simulated.stop_server(settings)


def program(*arguments):
    return subprocess.run([sys.executable, "-m", "phonewright", *arguments], capture_output=True, check=True).stdout


def has_gone(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def wait_until(condition):
    while not condition():
        time.sleep(0.05)


def test_state_lasts_from_one_command_to_the_next_until_it_is_stopped(settings, cli):
    program("--device", "sim", "open", "com.example.shop")
    assert b"Corner Shop" in program("--device", "sim", "observe")
    assert cli("sim", "stop").code == 0
    assert simulated.running_server(settings) is None
    assert "com.android.launcher3" in cli("--device", "sim", "observe").out


def test_callers_that_start_together_share_one_simulator(settings):
    with ThreadPoolExecutor() as pool:
        assert len({server.port for server in pool.map(simulated.ensure_server, [settings] * 4)}) == 1


def test_a_home_that_is_not_a_folder_is_a_clear_error(settings):
    settings.home.write_text("a file")
    with pytest.raises(DeviceUnavailable, match="PHONEWRIGHT_HOME"):
        simulated.ensure_server(settings)


def test_it_exits_when_idle_and_removes_its_address(tmp_path):
    address = tmp_path / "sim.json"
    done = subprocess.run([sys.executable, "-m", "phonewright.sim", address, "0.2"], capture_output=True)
    assert (done.returncode, done.stderr, address.exists()) == (0, b"", False)


def test_its_shell_answers_however_often_its_threads_take_turns(tmp_path):
    restless = (
        "import gc, runpy, time, phonewright.sim.process;"
        "gc.callbacks.append(lambda *_: time.sleep(0)); gc.set_threshold(1, 10**6); runpy.run_module('phonewright.sim')"
    )
    address = tmp_path / "sim.json"
    with subprocess.Popen([sys.executable, "-c", restless, address, "30"]):
        wait_until(address.exists)
        adb = AdbServer("127.0.0.1", json.loads(address.read_text())["port"], 25, starts=False)
        answers = [adb.shell("sim", "echo a; wm size | cat; echo b; wm size") for _ in range(20)]
        address.unlink()
    assert {(answer.stdout.count(b"Physical size"), answer.stderr) for answer in answers} == {(2, b"")}


def test_it_exits_with_its_home_folder_and_spares_its_successor(settings, sim_address):
    first = simulated.ensure_server(settings)
    successor = json.dumps(sim_address | {"id": "another"})
    shutil.rmtree(settings.home)
    settings.home.mkdir()
    simulated.address_file(settings).write_text(successor)
    wait_until(lambda: has_gone(first.port))
    assert simulated.address_file(settings).read_text() == successor


@pytest.mark.parametrize("left", ["empty", "no object", "dead", "another's port"])
def test_an_address_left_behind_is_not_trusted(settings, sim_address, left):
    settings.home.mkdir()
    with closed_port() as port:
        addresses = {"no object": [], "dead": {"id": "x", "port": port}, "another's port": sim_address | {"id": "x"}}
        simulated.address_file(settings).write_text(json.dumps(addresses[left]) if left in addresses else "")
        assert simulated.running_server(settings) is None
