"""Many clients on one phone, and a server that is stopped at a bad moment."""

import os
import re
import socket
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import pytest
from support.cli import do, install, shop
from support.server import SEND, TRANSFER, as_a_program, eventually, in_this_process, mcp_client, over_http, transfers

from phonewright.server.agents import MOST_CALLS


def test_twenty_clients_never_interleave_their_input(sim, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_BUSY_TIMEOUT", "200")
    with in_this_process() as server, mcp_client(over_http(server)) as mcp:
        server.do("open_app", app="Shop")

        def client(number):
            steps = [{"action": "type_text", "id": "search", "text": f"client{number}part{part}"} for part in range(3)]
            if number % 3 == 0:
                return server.do("batch", steps=steps)
            if number % 3 == 1:
                assert not mcp.call("phone_batch", steps=steps).is_error
                return None
            session = server.do("pick")["value"]["session"]
            for step in steps:
                server.do("type_text", session=session, **step)
            return server.do("release", session=session)

        with ThreadPoolExecutor(20) as pool:
            list(pool.map(client, range(20)))
    typed = re.findall(r"client(\d+)part(\d)", str([each for each in sim.inputs() if each["kind"] == "text"]))
    turns = [[part for _, part in parts] for _, parts in groupby(typed, key=lambda each: each[0])]
    assert turns == [["0", "1", "2"]] * 20


def test_agents_that_wait_cannot_keep_the_owner_from_answering(server):
    request = server.call("request_human", reason="Help")["handoff_id"]
    with ThreadPoolExecutor(MOST_CALLS + 1) as pool:
        waits = [pool.submit(server.call, "wait_for_approval", id=request, timeout=30) for _ in range(MOST_CALLS + 1)]
        [turned_away] = eventually(lambda: [each for each in waits if each.done()])
        assert turned_away.result()["error"]["code"] == "device_busy"
        assert server.press(f"requests/{request}", answer="approve")["status"] == "done"
    assert [each.result()["status"] for each in waits].count("done") == MOST_CALLS


def test_a_server_killed_mid_approval_loses_neither_the_request_nor_the_answer(sim):
    with as_a_program() as (server, process, _), ThreadPoolExecutor() as pool:
        server.reach_send()
        session = server.do("pick")["value"]["session"]
        request = server.call("tap", session=session, idempotency_key="pay", **SEND)["approval_id"]
        pool.submit(server.call, "wait_for_approval", id=request, session=session)
        process.kill()
    with as_a_program() as (server, process, _):
        assert "Ada Lovelace" in server.owner.get("/panel/").text
        assert server.home.servers.url() == server.url
        assert server.press(f"requests/{request}", answer="approve")["status"] == "done"
        process.kill()
    with in_this_process() as server:
        assert transfers(sim) == []
        server.do("wait_for_approval", id=request)
        for _ in range(2):
            server.do("tap", idempotency_key="pay", **SEND)
    assert transfers(sim) == [TRANSFER]


def test_the_server_runs_schedules_and_stops_tidily(sim, cli):
    install(cli, 'open_url("https://shop.example.com/rewards")\ntap("Claim")\n')
    do(cli, "schedule add task --cron '* * * * *'")
    with in_this_process() as server:
        server.home.store.change("UPDATE schedules SET since = since - 60")
    with as_a_program() as (server, process, _):
        eventually(lambda: shop(sim)["claimed_days"])
        process.terminate()
        assert process.wait() == 0
        assert server.home.servers.url() is None


@pytest.fixture
def cloudflared(tmp_path, monkeypatch):
    """A stand-in, alone on the path, that says what the real one does."""

    def put(body):
        file = tmp_path / "cloudflared"
        notes = f"open({str(tmp_path / 'started')!r}, 'w').write(' '.join([str(os.getpid()), *sys.argv[1:]]))"
        file.write_text(f"#!{sys.executable}\nimport os, sys, time\n{notes}\n{body}\n")
        file.chmod(stat.S_IRWXU)

    monkeypatch.setenv("PATH", str(tmp_path))
    return put


@pytest.mark.usefixtures("in_person")
def test_public_opens_a_tunnel_and_closes_it(cloudflared, cli, tmp_path):
    url = "https://quiet-green-kettle.trycloudflare.com"
    cloudflared(f"print('INF |  {url}  |', file=sys.stderr, flush=True); time.sleep(200)")
    with as_a_program("--public") as (server, _, said):
        pid, *arguments = (tmp_path / "started").read_text().split()
        assert (said["url"], arguments) == (url, ["tunnel", "--no-autoupdate", "--url", server.url])
        assert server.agent.get("/agent.md", headers={"Host": url.removeprefix("https://")}).status_code == 200
        assert do(cli, "panel-link").out.startswith(f"{url}/panel/enter/")
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)


def test_a_start_that_fails_names_the_cause(cloudflared, cli):
    assert "not installed" in cli("serve", "--port", "0", "--public").err
    cloudflared("""sys.exit('failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel": no host')""")
    assert "no host" in cli("serve", "--port", "0", "--public").err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in cli("serve", "--port", taken.getsockname()[1]).err
    assert cli("serve", "--url", "phone.example.com/panel").code == 2
    assert "no group of tools" in cli("serve", "--tools", "everything").err
