"""The owner's notifier, as a server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

TOKEN = "s3cr3t-webhook-token"


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        notice = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.notices.append(f"{notice['title']}\n{notice['message']}")
        if self.server.status:
            self.send_response(self.server.status)
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook(cli, monkeypatch):
    """The owner's notifier. It answers with its `status`, or hangs up if that is None."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.status, server.notices = 200, []
        server.url = f"json://127.0.0.1:{server.server_port}/{TOKEN}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        assert cli("notify", "add", stdin=server.url).code == 0
        yield server
        server.shutdown()
