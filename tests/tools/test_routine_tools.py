"""Each approved routine as a tool, over MCP and REST."""

import os
import re
from contextlib import nullcontext

import anyio
import pytest
from mcp import Client, StdioServerParameters, types
from support.cli import PROGRAM, install, save, shop
from support.server import mcp_client, over_http

from phonewright.config import load_settings
from phonewright.gate import Home
from phonewright.tools.routine_tools import routine_tools
from phonewright.tools.table import TOOLS
from phonewright.tools.tool import ROUTINE_PREFIX

BUY = '''"""Put a product in the basket."""
PARAMS = {"item": None, "times": 1}
open_app("Shop")
for _ in range(PARAMS["times"]):
    tap("Add", inside=PARAMS["item"])
PARAMS["times"]
'''


def offered(server, query=""):
    with mcp_client(over_http(server, query)) as client:
        return {tool.name: tool for tool in client.tools() if tool.name not in TOOLS}


def test_an_agent_finds_a_routine_with_its_docstring_and_calls_it_once(server, cli, sim):
    install(cli, BUY, "buy")
    tool = offered(server)["run_buy"]
    assert tool.description.startswith("Put a product in the basket.") and tool.input_schema["required"] == ["item"]
    assert tool.input_schema["properties"]["times"] == {"type": "integer", "default": 1}
    with mcp_client(over_http(server)) as client:
        for _ in range(2):
            answer = client.call("run_buy", item="Green tea", times=2, idempotency_key="once")
    assert "value: 2" in answer.content[0].text and shop(sim)["basket"] == ["Green tea"] * 2
    assert "Put a product in the basket." in server.do("routine_list")["message"]
    assert not offered(server, "?tools=core")


def test_it_is_a_route_and_is_in_the_openapi(server, cli, sim):
    install(cli, BUY, "buy")
    post = server.agent.get("/openapi.json").json()["paths"]["/v1/run_buy"]["post"]
    schema = post["requestBody"]["content"]["application/json"]["schema"]
    assert (schema["required"], schema["properties"]["times"]["type"]) == (["item"], "integer")
    for wrong in ({}, {"item": "Green tea", "times": "many"}, {"item": "Green tea", "colour": "red"}):
        assert server.agent.post("/v1/run_buy", json=wrong).status_code == 400
    assert server.agent.get("/v1/run_buy").status_code == 405 and sim.inputs() == []
    assert server.do("run_buy", item="Green tea")["value"] == 1 and shop(sim)["basket"] == ["Green tea"]


def test_any_names_and_types_make_a_tool_that_every_api_takes(server, cli):
    declared = {
        "device": "a",
        "due date": "b",
        "金额": 1.5,
        "action": False,
        "json": ["x"],
        "_by": {"k": 1},
        "model_x": 0,
    }
    for name in ("tap", "routine_list", "查余额", "查账单", "n" * 64):
        install(cli, f"PARAMS = {declared!r}\ndict(PARAMS)\n", name)
    tools = offered(server)
    assert len(tools) == 5 and not any(tool.verb.startswith(ROUTINE_PREFIX) for tool in TOOLS.values())
    properties = tools["run_tap"].input_schema["properties"]
    assert all(re.fullmatch(r"[a-zA-Z0-9_-]{1,44}", name) for name in [*tools, *properties])
    kinds = ["string", "string", "number", "boolean", "array", "object", "integer"]
    assert [each["type"] for each in properties.values()][:7] == kinds
    values = ["c", "d", 2.5, True, ["y", "z"], {"k": 2}, 7]
    for name in tools:
        given = dict(zip(properties, values, strict=False))
        assert server.do(name, **given)["value"] == dict(zip(declared, values, strict=True))


def test_only_a_version_that_is_approved_for_the_phone_is_offered_and_run(server, cli, sim):
    save(cli, BUY, "draft")
    install(cli, '"""First."""\n1\n', "count")
    save(cli, '"""Second."""\n2\n', "count")
    assert [tool.description[:6] for tool in offered(server).values()] == ["First."]
    assert server.do("run_count")["value"] == 1
    assert server.call("run_draft", item="Green tea")["status"] == "failed" and sim.inputs() == []
    with Home(load_settings()) as home:
        assert routine_tools(home, lambda: "R58M12ABCDE") == []


def test_a_repeat_after_the_approval_is_gone_does_not_read_as_failed(server, cli, sim):
    install(cli, BUY, "buy")
    server.do("run_buy", item="Green tea", idempotency_key="k")
    with Home(load_settings()) as home:
        home.routine_approvals.revoke("buy")
    assert server.call("run_buy", item="Green tea", idempotency_key="k")["status"] == "unknown"
    assert shop(sim)["basket"] == ["Green tea"]


@pytest.mark.parametrize("limit", [{"apps": ["com.example.clock"]}, {"mode": "observe"}, {"preset": "care"}])
def test_a_callers_narrowing_holds(server, cli, sim, limit):
    install(cli, BUY, "buy")
    server.do("narrow", **limit)
    assert server.call("run_buy", item="Green tea")["status"] == "refused" and sim.inputs() == []


@pytest.mark.parametrize("damage", [b"def (", b"\xff\xfe\x00\xd8", b"PARAMS = 3"])
def test_a_damaged_routine_does_not_take_the_others_with_it(server, cli, home, damage):
    install(cli, BUY, "buy")
    install(cli, "1\n", "another")
    (home / "routines/another/1/routine.py").write_bytes(damage)
    assert list(offered(server)) == ["run_buy"]
    assert "buy: approved" in server.do("routine_list")["message"]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_client_on_stdio_hears_when_a_routine_is_approved(cli, sim, mode):
    program = StdioServerParameters(command=PROGRAM[0], args=[*PROGRAM[1:], "mcp"], env=dict(os.environ))

    async def names_after_the_notice():
        heard = anyio.Event()

        async def on_message(message):
            if isinstance(message, types.ToolListChangedNotification):
                heard.set()

        async with Client(program, mode=mode, message_handler=on_message) as client:
            await client.list_tools()
            async with client.listen(tools_list_changed=True) if mode == "auto" else nullcontext() as events:
                install(cli, BUY, "buy")
                with anyio.fail_after(30):
                    await (anext(aiter(events)) if events else heard.wait())
            return [tool.name for tool in (await client.list_tools()).tools]

    assert "run_buy" in anyio.run(names_after_the_notice)
