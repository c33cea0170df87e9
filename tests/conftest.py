"""Each test gets its own home folder and a freshly reset simulated phone. Nothing uses adb's usual port."""

import io
import itertools
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from functools import cache, lru_cache
from types import SimpleNamespace

import pytest
import typer
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from support import QUICK, ROOT, SHARED_DATA, need, real_shell
from support.browser import browser, tab, window  # noqa: F401
from support.dumps import WHOLE, node
from support.every_line import EveryLine
from support.notifier import hook  # noqa: F401

import phonewright
from phonewright.cli import run
from phonewright.config import load_settings
from phonewright.devices.android.resident import helpers
from phonewright.devices.discovery import open_device
from phonewright.screen.images import pixels
from phonewright.sim.remote import Remote
from phonewright.store import Store
from phonewright.store.state import Helpers

SIMULATOR = [sys.executable, "-m", "phonewright.sim"]
SLOW = set((ROOT / "tests" / "slow.txt").read_text(encoding="utf-8").splitlines())

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")
# Building the tree of commands is most of what a command costs.
typer.main.get_command = cache(typer.main.get_command)
# Decoding is most of what a screenshot costs, and the simulator gives the same few again and again.
pixels.is_blacked_out = lru_cache(maxsize=64)(pixels.is_blacked_out)


def pytest_addoption(parser):
    parser.addoption("--every-line", action="store_true", help="run each of the driver's lines in Android's shell")
    parser.addoption("--resident", action="store_true", help="hardware tests use the resident path, once installed")


def pytest_configure(config):
    if config.getoption("--every-line"):
        config.pluginmanager.register(EveryLine())
    # A run that was started in the background ignores Ctrl+C, and so would the programs that tests interrupt.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker("browser")
    file = item.path.relative_to(ROOT / "tests").as_posix()
    if file in SLOW or f"{file}::{item.originalname}" in SLOW:
        item.add_marker("slow")


def simulator(program, file):
    # One that few tests use may lie idle for most of a slow run.
    process = subprocess.Popen([*program, str(file), "5400"])
    while not file.exists():
        assert process.poll() is None, "the simulator did not start"
        time.sleep(0.02)
    yield json.loads(file.read_text())
    process.terminate()
    process.wait()


@pytest.fixture(scope="session")
def sim_address(tmp_path_factory):
    yield from simulator(SIMULATOR, tmp_path_factory.mktemp("sim") / "sim.json")


@pytest.fixture(scope="session")
def real_shell_address(tmp_path_factory):
    """A simulator whose shell is Android's own."""
    need(real_shell.is_available(), real_shell.NEEDS)
    file = tmp_path_factory.mktemp("real-shell") / "sim.json"
    for address in simulator(real_shell.PROGRAM, file):
        yield address | {"captures": str(file.with_name("captures.json"))}


@pytest.fixture(scope="session")
def closed_port():
    """It is ours for the whole session, and refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(autouse=True)
def home(request, tmp_path, monkeypatch, closed_port):
    for name in [name for name in os.environ if name.startswith("PHONEWRIGHT_")]:
        monkeypatch.delenv(name)
    folder = tmp_path / "home"
    monkeypatch.setenv("PHONEWRIGHT_HOME", str(folder))
    if not request.node.get_closest_marker("hardware"):
        monkeypatch.delenv("ANDROID_SERIAL", raising=False)
        monkeypatch.delenv("ANDROID_ADB_SERVER_HOST", raising=False)
        # A test that forgets the simulator must fail, not start adb or find someone's phone.
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(closed_port))
        monkeypatch.setenv("PHONEWRIGHT_ADB", str(tmp_path / "no-adb"))
        monkeypatch.setenv("PHONEWRIGHT_SDK", str(tmp_path / "no-sdk"))
        monkeypatch.delenv("OHOS_HDC_SERVER_PORT", raising=False)
        monkeypatch.setenv("PHONEWRIGHT_HDC", str(tmp_path / "no-hdc"))
        monkeypatch.setenv("PHONEWRIGHT_XCRUN", str(tmp_path / "no-xcrun"))
        for name, value in QUICK.items():
            monkeypatch.setenv(name, value)
    elif request.config.getoption("--resident"):
        # The test's own home folder does not know that the helpers are on the phone.
        with closing(Store(folder)) as store:
            store.helpers.set(open_device(load_settings(), None).serial, Helpers([h.package for h in helpers.BOTH]))
    return folder


@pytest.fixture
def user_folder(tmp_path, monkeypatch):
    """Stands for the user's own home folder, where coding agents keep their settings."""
    (folder := tmp_path / "user").mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    elsewhere = "CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME VSCODE_PORTABLE VSCODE_APPDATA XDG_CONFIG_HOME APPDATA"
    for name in elsewhere.split():
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def sim(sim_address, home, monkeypatch):
    """The inside of the simulated phone, which is also the only phone attached."""
    home.mkdir(exist_ok=True)
    (home / "sim.json").write_text(json.dumps(sim_address))
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(sim_address["port"]))
    remote = Remote(sim_address["port"])
    remote.reset()
    return remote


@pytest.fixture
def app(sim, tmp_path):
    """Shows made-up screens, each given as its nodes. Any input moves on to the next."""
    numbers = itertools.count()

    def show(*screens):
        folder = tmp_path / f"screens-{next(numbers)}"
        folder.mkdir()
        for number, nodes in enumerate(screens):
            dump = f'<hierarchy rotation="0">{node("FrameLayout", WHOLE, *nodes)}</hierarchy>'
            (folder / f"{number}.xml").write_text(dump, encoding="utf-8")
        sim.reset(playback=str(folder))

    return show


@pytest.fixture
def device(sim):
    return open_device(load_settings(), "sim")


@pytest.fixture
def phone(sim):
    """A session that returns every result, whatever its status."""
    with phonewright.connect("sim", check=False) as session:
        yield session


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the program in this process, with no terminal. `json` is set where --json was given."""

    def invoke(*arguments, stdin=""):
        given = stdin if isinstance(stdin, bytes) else stdin.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
        capsys.readouterr()
        code = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err, json=json.loads(out) if "--json" in arguments else None)

    return invoke


@pytest.fixture
def server(sim):
    # The servers' libraries are slow to import, and most tests need none.
    from support.server import in_this_process

    with in_this_process() as running:
        yield running


@pytest.fixture
def in_person(monkeypatch):
    """The owner's commands run as they do at a terminal, so what they grant holds on every phone."""
    monkeypatch.setattr("phonewright.cli.prompts.is_person_present", lambda: True)


@pytest.fixture
def policy(home):
    """Writes the owner's policy file."""

    def write(text):
        home.mkdir(exist_ok=True)
        (home / "policy.toml").write_text(text, encoding="utf-8")

    return write


@pytest.fixture
def impatient(monkeypatch):
    """A missed checkpoint waits ten seconds, which tells nothing where the screen never changes by itself."""
    monkeypatch.setattr("phonewright.routines.replay.run.Replay._time_left", lambda self: 0.3)


@pytest.fixture(scope="session")
def data():
    need(SHARED_DATA.is_dir(), f"the captures are not in {SHARED_DATA}; PHONEWRIGHT_TEST_DATA can name their folder")
    return SHARED_DATA
