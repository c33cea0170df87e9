"""Calls that are cancelled, cut off or repeated at a bad moment."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from mcp import StdioServerParameters
from support.cli import PROGRAM, do, install, shop, taps
from support.server import as_a_program, bearer, eventually, mcp_client, over_http

#: It waits in the middle until the test sends a code, and then has more input to send.
STEPS = [{"action": "open_app", "app": "Shop"}, {"action": "wait_for_otp"}, {"action": "tap", "text": "Rewards"}]


@pytest.fixture(autouse=True)
def _codes_may_be_waited_for(policy):
    policy("reveal_codes = true")


def let_it_go_on(server, sim):
    """The status of the step at which it ended."""
    sim.sms("Acme", "Your code is 482913")
    [last] = eventually(lambda: [e for e in server.home.trace.latest(9, "sim") if e.code or e.verb == "tap"])
    return last.status


@pytest.mark.parametrize("way", ["stdio", "http"])
def test_a_cancelled_batch_sends_no_more_input(way, server, sim):
    stdio = StdioServerParameters(command=PROGRAM[0], args=[*PROGRAM[1:], "mcp"], env=dict(os.environ))
    with mcp_client(stdio if way == "stdio" else over_http(server)) as client:
        call = client.start("phone_batch", {"steps": STEPS})
        eventually(sim.inputs)
        call.cancel()
        client.tools()
        assert (let_it_go_on(server, sim), taps(sim)) == ("failed", [])
        assert not client.call("phone_tap", text="Rewards").is_error


def test_a_batch_ends_with_its_token_though_nobody_has_used_the_new_one(server, sim, cli):
    with ThreadPoolExecutor() as pool:
        batch = pool.submit(server.call, "batch", steps=STEPS)
        eventually(sim.inputs)
        do(cli, "token agent --rotate")
        assert (let_it_go_on(server, sim), taps(sim)) == ("failed", [])
    assert batch.result()["error"]["code"] == "server"


def test_a_request_whose_body_comes_after_its_token_was_replaced_is_turned_away(server, sim, cli):
    body, address = b'{"key": "home"}', urlsplit(server.url)
    head = f"Authorization: Bearer {server.token('agent')}\r\nContent-Length: {len(body)}\r\nExpect: 100-continue"
    with socket.create_connection((address.hostname, address.port)) as link, link.makefile("rb") as answer:
        link.sendall(f"POST /v1/key HTTP/1.1\r\nHost: 127.0.0.1\r\n{head}\r\n\r\n".encode())
        assert b" 100 " in answer.readline() + answer.readline()
        server.client(bearer(do(cli, "token agent --rotate").out.strip())).get("/v1/devices")
        link.sendall(body)
        assert b" 401 " in answer.readline()
    assert sim.inputs() == []


def test_a_server_that_stops_answers_every_call_and_never_with_5xx(sim, capfd):
    with as_a_program() as (server, process, _), ThreadPoolExecutor() as pool:
        request = server.call("request_human", reason="Help")["handoff_id"]
        waiting = pool.submit(server.call, "wait_for_approval", id=request)
        batch = pool.submit(server.agent.post, "/v1/batch", json={"steps": STEPS})
        eventually(sim.inputs)
        process.send_signal(signal.SIGINT)
        assert "stopping" in waiting.result()["message"]
        assert (batch.result().status_code, batch.result().json()["touched"], taps(sim)) == (409, True, [])
        assert process.wait(20) == 0
    assert "Traceback" not in capfd.readouterr().err


def test_a_repeat_that_cannot_reach_the_phone_does_not_say_failed(server, sim):
    server.do("open_app", app="Shop")
    session, add = server.do("pick")["value"]["session"], {"text": "Add", "inside": "Green tea", "idempotency_key": "k"}
    server.do("tap", session=session, **add)
    server.do("release", session=session)
    assert server.call("tap", session=session, **add)["status"] == "unknown"
    sim.fault("offline")
    assert [server.call("tap", **add | {"idempotency_key": key})["status"] for key in "kn"] == ["unknown", "failed"]
    sim.clear_faults()
    server.do("tap", **add)
    assert shop(sim)["basket"] == ["Green tea"]


def test_one_sessions_key_does_not_stand_for_anothers_narrowing(server):
    first = server.do("pick")["value"]["session"]
    server.do("narrow", mode="observe", session=first, idempotency_key="k")
    server.do("release", session=first)
    second = server.do("pick")["value"]["session"]
    assert server.call("narrow", mode="observe", session=second, idempotency_key="k")["status"] == "failed"


def test_a_run_form_that_is_sent_again_during_its_run_leads_to_that_run(server, sim, cli):
    install(cli, 'open_app("Shop")\nwait_for_otp()\n')
    page = server.press("routines/task/run", nonce="n")["location"]
    eventually(sim.inputs)
    assert server.press("routines/task/run", nonce="n")["location"] == page
    sim.sms("Acme", "Your code is 482913")
    eventually(lambda: "ran to its end" in server.owner.get(page).text)
    assert len(sim.inputs()) == 1
