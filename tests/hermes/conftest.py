"""The real Hermes, with the plugin installed from a git URL. It is slow to start, so the tests share one."""

import importlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import ROOT, need

from phonewright.config import load_settings
from phonewright.gate.home import Home

PLUGIN = ROOT / "integrations" / "hermes"
PYTHON = ROOT / ".venv" / "hermes" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PROGRAM = shutil.which("phonewright", path=sysconfig.get_path("scripts"))
CONFIG = {
    "security": {"allow_lazy_installs": False, "tirith_enabled": False},
    "model_catalog": {"enabled": False},
    # The worst case: Hermes's own verdict on a cron job's request is yes.
    "approvals": {"cron_mode": "approve"},
    "timezone": "Asia/Kolkata",
}


class Hermes:
    def __init__(self, folder, sim_port, closed_port):
        self.home, self.phonewright_home = folder / "hermes", folder / "phonewright"
        nowhere = f"http://127.0.0.1:{closed_port}"
        self.environment = {
            **{name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "TMPDIR") if name in os.environ},
            **{f"PHONEWRIGHT_{name}_TIMEOUT": "0.3" for name in ("SETTLE", "FIND", "BUSY")},
            # Whatever Hermes would fetch, such as news of an update, stays on this computer.
            "HTTP_PROXY": nowhere,
            "HTTPS_PROXY": nowhere,
            "NO_PROXY": "127.0.0.1",
            "HOME": str(folder),
            "HERMES_HOME": str(self.home),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "ANDROID_ADB_SERVER_PORT": str(sim_port),
            "PHONEWRIGHT_ADB": str(folder / "no-adb"),
            "PHONEWRIGHT_HOME": str(self.phonewright_home),
            "PHONEWRIGHT_PROGRAM": PROGRAM,
            "PHONEWRIGHT_REUSE_READ_SECONDS": "0",
            "PHONEWRIGHT_OCR": "false",
        }
        self._process = None

    def start(self, *arguments, **options):
        return subprocess.Popen([PYTHON, *arguments], env=self.environment, cwd=self.home, encoding="utf-8", **options)

    def install(self):
        clone = self.home.parent / "repository"
        shutil.copytree(PLUGIN, clone / "integrations" / "hermes", ignore=shutil.ignore_patterns("__pycache__"))
        for words in ("init", "add .", "-c user.name=Test -c user.email=test@example.com commit -m Test"):
            subprocess.run(["git", *words.split()], cwd=clone, env=self.environment, check=True, capture_output=True)
        self.home.mkdir()
        (self.home / "config.yaml").write_text(json.dumps(CONFIG), encoding="utf-8")
        line = ["-m", "hermes_cli.main", "plugins", "install", f"{clone.as_uri()}#integrations/hermes", "--enable"]
        assert self.start(*line, stdin=subprocess.DEVNULL).wait() == 0

    def do(self, function, /, **arguments):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = self._process or self.start(Path(__file__).with_name("inside.py"), **pipes)
        print(json.dumps([function, arguments]), file=self._process.stdin, flush=True)
        answer = json.loads(self._process.stdout.readline())
        assert "crash" not in answer, answer["crash"]
        return answer["value"]

    def call(self, name, arguments=None, task="one", **how):
        return SimpleNamespace(**self.do("call", name=name, arguments=arguments or {}, task=task, **how))

    def command(self, line, **source):
        return self.do("command", line=line, **source)

    def end_turn(self, task="one"):
        self.do("hook", name="on_session_end", task_id=task, session_id="compressed since")

    def stop(self):
        if self._process:
            self._process.communicate()


@pytest.fixture(scope="session")
def installed(tmp_path_factory, sim_address, closed_port):
    need(PYTHON.exists(), "Hermes is not installed: python scripts/install_hermes.py")
    need(shutil.which("git"), "git is not installed")
    hermes = Hermes(tmp_path_factory.mktemp("hermes"), sim_address["port"], closed_port)
    hermes.install()
    hermes.phonewright_home.mkdir()
    (hermes.phonewright_home / "sim.json").write_text(json.dumps(sim_address))
    yield hermes
    hermes.stop()


@pytest.fixture
def hermes(installed, sim, monkeypatch):
    """The `cli` fixture then works on the same home folder as the plugin."""
    monkeypatch.setenv("PHONEWRIGHT_HOME", str(installed.phonewright_home))
    yield installed
    if installed._process:
        installed.end_turn()
    with Home(load_settings()) as home:
        home.passphrase.set(None)
        home.store.change("DELETE FROM requests WHERE kind != 'routine'")
        home.store.takeovers.set("sim", None)
    (installed.phonewright_home / "policy.toml").unlink(missing_ok=True)


@pytest.fixture
def shared(hermes):
    with Home(load_settings()) as home:
        yield home


@pytest.fixture(scope="session")
def package():
    spec = importlib.util.spec_from_file_location("hermes_plugin", PLUGIN / "__init__.py")
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    for name in ("alarm", "pane"):
        importlib.import_module(f"{spec.name}.{name}")
    return module


@pytest.fixture
def plugin(package, cli, in_person, monkeypatch):
    """The plugin with no Hermes, and with the program's short commands run in this process, which is far quicker."""

    def start(*arguments, **_):
        ran = cli(*arguments)
        return SimpleNamespace(communicate=lambda: (ran.out, ran.err), returncode=ran.code)

    monkeypatch.setattr(package.program, "start", start)
    return package
