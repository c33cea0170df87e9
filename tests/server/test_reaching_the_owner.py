"""From a risky step to the owner's answer: notices and `serve --public`, against listeners on loopback."""

import json
import re
import stat
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import httpx2
import pytest
from playwright.sync_api import expect
from support.cli import do, shop
from support.owner import press
from support.server import PIN, SEND, TRANSFER, as_a_program, bearer, transfers

PUBLIC = "https://quiet-green-kettle.trycloudflare.com"
#: It announces an address as cloudflared does, and relays what reaches its own port on loopback to `--url`.
TUNNEL = f"""
import asyncio, pathlib, sys

async def pipe(reader, writer):
    while data := await reader.read(65536):
        writer.write(data)
    writer.close()

async def relay(reader, writer):
    theirs = await asyncio.open_connection("127.0.0.1", int(sys.argv[-1].rpartition(":")[2]))
    await asyncio.gather(pipe(reader, theirs[1]), pipe(theirs[0], writer), return_exceptions=True)

async def main():
    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    pathlib.Path(sys.argv[0]).with_name("port").write_text(str(server.sockets[0].getsockname()[1]))
    print("INF |  {PUBLIC}  |", file=sys.stderr, flush=True)
    await server.serve_forever()

asyncio.run(main())
"""


class Listener(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def listener(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Listener) as server:
        server.posts = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_notice_reaches_each_service_and_its_link_leads_to_the_answer(panel, server, sim, listener):
    at = f"127.0.0.1:{listener.server_port}"
    for url in (f"ntfy://{at}/phone?mode=private&image=no", f"gotify://{at}/AppToken"):
        assert server.press("setup/notices", url=url)["status"] == "done"
    server.reach_send()
    server.call("tap", **SEND)
    (_, ntfy), (path, gotify) = listener.posts
    assert (ntfy["topic"], path) == ("phone", "/message")
    for notice in (ntfy, gotify):
        assert "Send" in notice["title"] and "Ada Lovelace" in notice["message"] and PIN not in str(notice)
    panel.goto(ntfy["message"].split()[-1])
    assert transfers(sim) == []
    press(panel, "Approve")
    expect(panel.locator("#toast")).to_have_text("Approved.")
    server.do("tap", **SEND)
    assert (transfers(sim), len(listener.posts)) == ([TRANSFER], 2)


@pytest.mark.usefixtures("in_person")
def test_through_the_tunnel_an_agent_asks_and_only_the_owner_answers(sim, cli, hook, tmp_path, monkeypatch):
    (tmp_path / "cloudflared").write_text(f"#!{sys.executable}\n{TUNNEL}")
    (tmp_path / "cloudflared").chmod(stat.S_IRWXU)
    monkeypatch.setenv("PATH", str(tmp_path))
    with as_a_program("--public") as (server, _, _):
        edge = f"http://127.0.0.1:{(tmp_path / 'port').read_text()}"
        forwarded = {"Host": urlsplit(PUBLIC).netloc, "X-Forwarded-Proto": "https"}
        with httpx2.Client(base_url=edge, headers=forwarded, trust_env=False, timeout=60) as outside:

            def call(verb, **arguments):
                return outside.post(f"/v1/{verb}", json=arguments, headers=bearer(server.token("agent"))).json()

            call("open_app", app="Shop")
            call("tap", text="Green tea")
            request = call("tap", text="Buy now")["approval_id"]
            page = f"/panel/requests/{request}"
            assert hook.notices[-1].endswith(f"\n{PUBLIC}{page}")
            assert outside.get(page).status_code == 401

            entered = outside.get(do(cli, "panel-link").out.split()[0].removeprefix(PUBLIC))
            assert "; Secure" in entered.headers["set-cookie"]
            owner = {"Cookie": entered.headers["set-cookie"].partition(";")[0], "Origin": PUBLIC}
            csrf = re.search(r'name="csrf" value="(.*?)"', outside.get(page, headers=owner).text)[1]
            form = {"csrf": csrf, "answer": "approve"}
            assert outside.post(page, data=form, headers=bearer(server.token("agent"))).status_code == 401
            assert (call("tap", text="Buy now")["status"], shop(sim)["orders"]) == ("pending", [])
            assert outside.post(page, data=form, headers=owner).status_code == 303
            assert (call("tap", text="Buy now")["status"], shop(sim)["orders"]) == ("done", ["Green tea"])
