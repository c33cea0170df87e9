"""A clock to set, the owner's notifier on loopback, and a scheduler that is started afresh for every tick."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from support.cli import do, install
from support.schedules import ADD, moment

from phonewright.config import load_settings
from phonewright.gate.home import Home
from phonewright.routines.schedules.scheduler import Scheduler


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        pictures = [base64.b64decode(each["base64"]) for each in sent.get("attachments", ())]
        if status := self.server.refuses(pictures):
            self.send_response(status)
        else:
            self.server.notices.append(SimpleNamespace(title=sent["title"], body=sent["message"], pictures=pictures))
            self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def received():
    return []


@pytest.fixture
def hook(cli, monkeypatch, received):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.notices, server.refuses = received, lambda pictures: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        assert cli("notify", "add", stdin=f"json://127.0.0.1:{server.server_port}/").code == 0
        yield server
        server.shutdown()


@pytest.fixture
def notices(hook):
    return hook.notices


@pytest.fixture
def opened(home):
    with Home(load_settings()) as opened:
        yield opened


@pytest.fixture
def set_clock(monkeypatch):
    """Sets the time that the `schedule` commands see. It is Monday 2030-01-07 at 07:00 UTC to begin with."""

    def set_to(when):
        monkeypatch.setattr("phonewright.cli.commands.schedules.time", SimpleNamespace(time=lambda: moment(when)))

    set_to("07:00")
    return set_to


@pytest.fixture
def schedule(cli, sim, set_clock, received):
    """Approves a routine and schedules it on the simulated phone."""

    def add(code=ADD, options="--at 08:00 --tz UTC", name="task"):
        install(cli, code, name)
        do(cli, f"schedule add {name} --device sim {options}")
        received.clear()

    return add


@pytest.fixture
def tick(home):
    def at(when):
        with Home(load_settings()) as opened:
            return list(Scheduler(opened, lambda: moment(when)).tick())

    return at
