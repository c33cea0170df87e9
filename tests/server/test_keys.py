"""Tokens, sign-in links and cookies."""

import json
import re
import shlex
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from mcp import StdioServerParameters
from support.cli import do
from support.server import bearer, mcp_client

PHRASE = "green kettle song"


@pytest.mark.usefixtures("in_person")
def test_tokens_are_made_once_differ_and_are_not_stored_in_the_clear(cli, home):
    agent, operator = (do(cli, f"token {side}").out for side in ("agent", "operator"))
    assert re.fullmatch(r"\S{40,}\n", agent) and agent != operator
    assert do(cli, "token AGENT --json").json == {"token": agent.strip()}
    stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert agent.strip().encode() not in stored and operator.strip().encode() not in stored


def test_a_new_agent_token_ends_the_old_ones_sessions_and_pictures(server, cli, sim):
    session = server.do("pick")["value"]["session"]
    picture = server.do("screenshot", session=session)["screenshot"]["url"]
    new = server.client(bearer(do(cli, "token agent --rotate").out.strip()))
    assert server.agent.get("/v1/devices").status_code == 401
    assert new.post("/v1/key", json={"key": "home", "session": session}).json()["error"]["code"] == "no_session"
    assert new.get(picture).status_code == 404
    assert new.post("/v1/key", json={"key": "home"}).status_code == 200
    assert len(sim.inputs()) == 1


def test_a_new_operator_token_signs_every_browser_out(server, cli):
    browser, unused = server.client(), server.link()
    browser.get(server.link())
    assert (browser.get("/panel/").status_code, server.owner.get("/panel/").status_code) == (200, 200)
    do(cli, "token operator --rotate")
    assert [each.status_code for each in (browser.get("/panel/"), browser.get(unused))] == [401, 401]
    assert server.owner.get("/panel/").status_code == 401


@pytest.mark.parametrize(
    ("agent", "operator", "said"),
    [("a" * 32, "a" * 32, "are the same"), ("short", "", "at least 32"), ("", "é" * 40, "OPERATOR_TOKEN")],
)
def test_tokens_that_would_be_unsafe_stop_the_start(cli, monkeypatch, agent, operator, said):
    monkeypatch.setenv("PHONEWRIGHT_AGENT_TOKEN", agent)
    monkeypatch.setenv("PHONEWRIGHT_OPERATOR_TOKEN", operator)
    ran = cli("serve", "--port", "0")
    assert ran.code == 1 and said in ran.err


def test_an_agent_with_a_shell_gets_no_way_into_the_panel(server, cli, monkeypatch):
    server.home.passphrase.set(PHRASE)
    assert cli("token", "agent").code == 0
    for line in ("token operator", "token operator --rotate", "token agent --rotate", "panel-link"):
        assert (cli(*line.split()).code, cli(*line.split()).out) == (4, "")
    monkeypatch.setenv("PHONEWRIGHT_OPERATOR_TOKEN", chosen := "c" * 40)
    assert [cli(*line.split()).code for line in ("serve --port 0", "token agent", "connect-info")] == [4, 4, 4]
    assert server.client(bearer(chosen)).get("/panel/").status_code == 401
    assert cli("token", "operator", stdin=PHRASE).out == f"{chosen}\n"
    assert server.client(bearer(chosen)).get("/panel/").status_code == 200


def test_a_way_in_from_before_the_passphrase_was_set_ends_with_it(server, cli):
    browser = server.client()
    browser.get(server.link())
    assert [each.get("/panel/").status_code for each in (browser, server.owner)] == [200, 200]
    assert "panel-link" in cli("passphrase", "set", stdin=PHRASE).out
    assert [each.get("/panel/").status_code for each in (browser, server.owner)] == [401, 401]


def test_a_link_signs_in_one_browser_of_many(server, cli):
    shown = do(cli, "panel-link")
    assert shown.out.startswith(f"{server.url}/panel/enter/") and "█" in shown.err
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda client: client.get(shown.out.strip()), [server.client() for _ in range(8)]))
    assert sorted(each.status_code for each in answers) == [303, *[401] * 7]
    [cookie] = [each.headers["Set-Cookie"] for each in answers if "Set-Cookie" in each.headers]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie


def test_a_preview_does_not_use_a_link_up_and_time_does(server, monkeypatch):
    link, old, browser = server.link(), server.link(), server.client()
    browser.head(link)
    browser.get(link, headers={"User-Agent": "TelegramBot (like TwitterBot)"})
    assert not browser.cookies
    assert browser.get(link).status_code == 303
    for minutes, page in ((11, 200), (7 * 24 * 60, 401)):
        monkeypatch.setattr(time, "time", lambda clock=time.time, minutes=minutes: clock() + minutes * 60)
        assert server.client().get(old).status_code == 401
        assert browser.get("/panel/").status_code == page


def test_a_form_needs_its_own_browsers_csrf_token(server):
    request = server.call("request_human", reason="Help")["handoff_id"]
    mine, other = server.client(), server.client()
    tokens = []
    for browser in (mine, other):
        page = browser.get(server.link(), follow_redirects=True).text
        tokens.append(re.search(r'name="csrf" value="(\w+)"', page)[1])
    for csrf, status, state in (("", 403, "open"), (tokens[1], 403, "open"), (tokens[0], 303, "approved")):
        assert mine.post(f"/panel/requests/{request}", data={"answer": "approve", "csrf": csrf}).status_code == status
        assert server.home.requests.get(request).state == state


def test_signing_in_by_token_leads_only_to_the_panel_and_signing_out_ends_the_cookie(server):
    browser = server.client()
    assert browser.post("/panel/sign-in", data={"token": server.token("agent")}).status_code == 401
    for then, led in (("/panel/requests/r1", "/panel/requests/r1"), ("//elsewhere.example", "/panel/")):
        answer = browser.post("/panel/sign-in", data={"token": f" {server.token('operator')}\n", "then": then})
        assert answer.headers["Location"] == led
    stolen = server.client({"Cookie": answer.headers["Set-Cookie"].partition(";")[0]})
    browser.post(
        "/panel/sign-out", data={"csrf": re.search(r'"csrf" value="(\w+)', stolen.get("/panel/setup").text)[1]}
    )
    assert stolen.get("/panel/").status_code == 401


def test_what_connect_info_prints_connects(server, cli, sim):
    stdio = json.loads(do(cli, "connect-info cursor").out.partition("\n")[2])["mcpServers"]["phone"]
    assert yaml.safe_load(do(cli, "connect-info hermes").out)["mcp_servers"]["phone"] == stdio
    claude = shlex.split(do(cli, "connect-info claude").out, comments=True)
    assert claude[claude.index("--") + 1 :] == [stdio["command"], *stdio["args"]]
    with mcp_client(StdioServerParameters(**stdio)) as client:
        assert not client.call("phone_key", key="home").is_error
    assert len(sim.inputs()) == 1
    http = json.loads(do(cli, "connect-info cursor --http").out.partition("\n")[2])["mcpServers"]["phone"]
    assert http == {"url": f"{server.url}/mcp", "headers": bearer(server.token("agent"))}
    assert server.token("operator") not in do(cli, "connect-info").out + do(cli, "connect-info --json").out
