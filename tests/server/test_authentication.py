"""Who gets in, on every route."""

import re
import socket
from urllib.parse import urlsplit

import pytest
from support.server import bearer, in_this_process

from phonewright.server.address import Address
from phonewright.server.agents import ToolConfig
from phonewright.server.app import App
from phonewright.tools.table import TOOLS

#: Written out, so that a route cannot be opened to strangers without this list changing.
OPEN = {"/", "/panel", "/agent.md", "/healthz", "/panel/static/base.css", "/panel/enter/x", "/panel/sign-in"}


def every_route(server):
    for group in App(server.home, Address("127.0.0.1", 0), ToolConfig()).groups:
        for route in group.routes:
            if "{verb" in route.path:
                yield from (("POST", f"/v1/{tool.verb}") for tool in TOOLS.values())
            elif hasattr(route, "methods"):
                methods = (route.methods or {"GET", "POST"}) - {"HEAD"}
                yield from ((method, re.sub(r"\{\w+}", "x", route.path)) for method in methods)
            else:
                yield "GET", f"{route.path}/base.css"


def side_of(path):
    if path in OPEN or path.startswith("/webhooks/"):
        return None
    return "operator" if path.startswith("/panel/") else "agent"


def test_every_route_with_no_token_each_token_a_cookie_and_from_elsewhere(server, sim):
    signed_in = server.client()
    signed_in.get(server.link())
    cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in signed_in.cookies.items())}
    keys = {None: {}, "wrong": bearer("x" * 50), "cookie": cookie}
    keys |= {side: bearer(server.token(side)) for side in ("agent", "operator")}
    routes, client = list(every_route(server)), server.client()
    assert len(routes) > 90
    for method, path in routes:

        def status(headers, method=method, path=path):
            # No tool and no form takes this, so nothing waits.
            return client.request(method, path, headers=headers, content=b"[").status_code

        side = side_of(path)
        for foreign in ("https://elsewhere.example", "null", "http://127.0.0.1"):
            assert status(keys[side] | cookie | {"Origin": foreign}) == 403, path
        assert status(keys[side] | {"Host": "elsewhere.example"}) == 421, path
        if path.startswith("/webhooks/"):
            assert {status(headers) for headers in keys.values()} == {403}, path
        elif side:
            admitted = {side, "cookie"} if side == "operator" else {side}
            assert {status(keys[name]) for name in keys.keys() - admitted} == {401}, path
            assert status(keys[side] | {"Origin": server.url}) in (200, 303, 400, 404, 405, 406), path
            if side == "operator" and method == "POST":
                assert status(cookie) == 403, path
    assert sim.inputs() == []


def test_a_token_in_the_address_opens_nothing(server):
    for path, side in (("/v1/devices", "agent"), ("/panel/", "operator")):
        assert server.client().get(path, params={"token": server.token(side)}).status_code == 401


def test_every_answer_forbids_other_sites_and_inline_code(server):
    for response in (server.owner.get("/panel/"), server.client().get("/nowhere"), server.client().get("/v1/devices")):
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert not re.search(r"unsafe|https?:|\*|data:", policy)
        assert "Access-Control-Allow-Origin" not in response.headers
        assert response.headers["Cache-Control"] == "no-store"


def test_a_public_address_is_answered_to_and_gets_a_secure_cookie(sim):
    with in_this_process(public="https://phone.example.com") as server:
        through_proxy = {"Host": "phone.example.com", "Origin": "https://phone.example.com"}
        assert server.agent.get("/v1/devices", headers=through_proxy).status_code == 200
        assert "https://phone.example.com/v1/observe" in server.client(through_proxy).get("/agent.md").text
        assert "; Secure" in server.client(through_proxy).get(server.link()).headers["Set-Cookie"]
        for host in ("phone.example.com.evil.example", "evil.example@phone.example.com", "127.0.0.1/x"):
            assert server.agent.get("/v1/devices", headers={"Host": host}).status_code == 421


@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_body_over_the_limit_reaches_no_tool(server, sim, is_chunked):
    body = b'{"key": "home"}'.ljust(1024 * 1024 + 1)
    assert server.agent.post("/v1/key", content=iter([body]) if is_chunked else body).status_code == 413
    assert sim.inputs() == []
    assert server.agent.post("/v1/key", content=body[:-1]).status_code == 200


def test_neither_a_stranger_nor_an_agent_can_use_up_the_owners_rate(sim, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_REQUESTS_PER_MINUTE", "3")
    with in_this_process() as server:
        stranger = server.client()
        assert [stranger.get("/panel/").status_code for _ in range(4)] == [401, 401, 401, 429]
        assert [server.agent.get("/v1/devices").status_code for _ in range(3)] == [200] * 3
        limited = server.agent.post("/v1/key", json={"key": "home"})
        assert (limited.status_code, sim.inputs()) == (429, [])
        assert 0 < int(limited.headers["Retry-After"]) <= 60
        assert server.owner.get("/panel/").status_code == 200
        # Behind a proxy, everyone can have one address.
        assert stranger.get(server.link()).status_code == 303
        assert [server.client().get("/panel/static/base.css").status_code for _ in range(3)] == [200, 200, 429]
        assert stranger.get("/panel/static/base.css").status_code == 200
        assert server.client().post("/webhooks/sms").status_code == 403


def test_asking_for_a_websocket_goes_round_no_check(server):
    address = urlsplit(server.url)
    with socket.create_connection((address.hostname, address.port)) as link:
        link.sendall(
            b"GET /panel/phone/state HTTP/1.1\r\nHost: 127.0.0.1\r\nOrigin: https://elsewhere.example\r\n"
            b"Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
        )
        assert link.recv(100).startswith(b"HTTP/1.1 403")
