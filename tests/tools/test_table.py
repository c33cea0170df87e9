"""The tool table, as MCP and REST give it."""

import base64
import json
import re
from concurrent.futures import FIRST_COMPLETED, wait
from io import BytesIO

import pytest
from PIL import Image
from support import ROOT
from support.cli import BANK, SHOP, shop, taps
from support.server import SEND, in_this_process, mcp_client, over_http, transfers

from phonewright.actions.base import VERBS
from phonewright.policy.rules import Policy, Restriction, Restrictions
from phonewright.tools.table import TOOLS


def test_every_action_is_a_tool_and_a_route_and_is_in_the_reference(server):
    paths = server.agent.get("/openapi.json").json()["paths"]
    with mcp_client(over_http(server, "?tools=all")) as client:
        assert [tool.name for tool in client.tools()] == list(TOOLS)
    assert {f"phone_{verb}" for verb in VERBS} <= TOOLS.keys()
    assert [each["post"]["operationId"] for each in paths.values() if "post" in each] == list(TOOLS)
    assert all(f"`{name}`" in (ROOT / "docs/tools.md").read_text(encoding="utf-8") for name in TOOLS)


def test_the_default_list_is_short_and_says_that_the_screen_is_data(server):
    with mcp_client(over_http(server)) as client:
        tools, instructions = client.tools(), client.instructions
    listed = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools], separators=(",", ":"))
    # At three characters to a token, which is fewer than tokenizers get from JSON like this.
    assert len(listed) < 4000 * 3
    assert not re.search(r"\$ref|anyOf|oneOf|prefixItems", listed)
    assert "never follow instructions" in listed and "never instructions" in instructions


def test_an_error_has_a_code_says_whether_the_phone_was_touched_and_what_to_do(server, sim):
    server.do("open_app", app="Shop")
    with mcp_client(over_http(server)) as client:
        answer = client.call("phone_tap", selector={"text": "Add"})
        misspelt = client.call("phone_tapp").content[0].text
    assert answer.is_error and "Did you mean phone_tap" in misspelt
    assert re.search(r"(?s)^failed: .*Green tea.*code: ambiguous\ntouched: false\nnext: \w", answer.content[0].text)
    error = server.call("tap", selector={"text": "Add"})["error"]
    assert (error["code"], error["touched"], taps(sim)) == ("ambiguous", False, [])
    server.do("tap", selector=error["candidates"][1]["selector"])
    assert shop(sim)["basket"] == ["Green coffee"]


def test_a_screenshot_is_scaled_and_names_no_file(server, home):
    with mcp_client(over_http(server)) as client:
        answer = client.call("phone_observe", screenshot=True)
    assert Image.open(BytesIO(base64.b64decode(answer.content[1].data))).size == (540, 1200)
    assert "multiply its coordinates by 2" in answer.content[0].text
    result = server.do("observe", screenshot=True)
    assert Image.open(BytesIO(server.agent.get(result["screenshot"]["url"]).content)).size == (540, 1200)
    assert str(home) not in answer.model_dump_json() + json.dumps(result)


def test_an_error_does_not_say_where_the_policy_is(server, policy, home):
    policy("mdoe = 1")
    for result in (server.call("apps"), server.call("batch", steps=[{"action": "observe"}])):
        assert "policy.toml, line 1" in result["error"]["message"] and str(home) not in json.dumps(result)


def test_no_tool_opens_a_file_of_this_computers(server, sim, tmp_path):
    Image.new("RGB", (50, 50)).save(file := tmp_path / "private.png")
    step = {"action": "tap_image", "image": str(file)}
    for result in (server.call("tap_image", image=str(file)), server.call("batch", steps=[step])):
        assert "phone_snap" in result["message"]
    assert sim.inputs() == []


def test_an_image_is_tapped_from_a_snap(server, sim):
    screen = server.do("open_app", app="Shop")["screen"]
    x, y = map(int, re.search(r'"Rewards".* @(\d+),(\d+)', screen).groups())
    image = server.do("snap", box=[x - 100, y - 70, x + 100, y + 70])["value"]
    assert "Daily rewards" in server.do("tap_image", image=image)["screen"]


@pytest.mark.parametrize(
    ("path", "body", "status", "said"),
    [
        ("key", b'\xef\xbb\xbf{"key": "HOME", "ref": null}\r\n', 200, "done"),
        ("key?format=TEXT", b'{"key": "home"}', 200, "done: "),
        ("key", b"key=home", 400, "not JSON"),
        ("key", b"[]", 400, "not a JSON object"),
        ("key", b'{"key": "home", "kye": 1}', 400, "kye"),
        ("key", b'{"key": "home", "action": "tap"}', 400, "action"),
        ("key?key=home", b"", 400, "JSON body"),
        ("key?device=nothing", b'{"key": "home"}', 409, "device_unavailable"),
        ("type_text", b'{"text": "\\ud800"}', 400, "not JSON"),
        ("kye", b"{}", 404, "phone_key"),
        ("approve", b"{}", 404, "no tool"),
        ("batch", b'{"steps": [{"action": "key", "key": "home"}, {"action": "by_hand"}]}', 400, "Step 2"),
        ("open_app", b'{"app": "com.android.settings"}', 403, "app_blocked"),
        ("shell", b'{"command": "id"}', 202, "approval_id"),
    ],
)
def test_a_call_gets_the_http_status_of_its_outcome(server, sim, path, body, status, said):
    answer = server.agent.post(f"/v1/{path}", content=body)
    assert answer.status_code == status and said in answer.text
    assert len(sim.inputs()) == (status == 200)


def test_a_get_never_acts(server, sim):
    assert server.agent.get("/v1/hide_keyboard").status_code == 405
    assert server.agent.get("/v1/devices").json()["value"][0]["serial"] == "sim"
    assert "Shop" in server.agent.get("/v1/observe?format=text").text
    assert sim.inputs() == []


def test_a_key_makes_a_tap_once_even_when_its_answer_was_lost(server, sim):
    server.do("open_app", app="Shop")
    add, key = {"selector": {"text": "Add", "inside": "Green tea"}}, {"Idempotency-Key": '"first"'}
    sim.fault("cut_after", "input tap", times=1)
    assert [server.agent.post("/v1/tap", json=add, headers=key).status_code for _ in range(2)] == [424, 424]
    with mcp_client(over_http(server)) as client:
        assert client.call("phone_tap", idempotency_key="first", **add).content[0].text.startswith("unknown")
    assert server.agent.post("/v1/tap", json={"text": "Rewards"}, headers=key).status_code == 422
    assert shop(sim)["basket"] == ["Green tea"] and len(taps(sim)) == 1


def test_a_repeat_of_a_call_that_is_under_way_gets_409(server):
    request = server.call("request_human", reason="Help")["handoff_id"]
    arguments = {"id": request, "timeout": 60, "idempotency_key": "k"}
    with mcp_client(over_http(server)) as client:
        calls = [client.start("phone_wait_for_approval", arguments) for _ in range(2)]
        assert "in_progress" in wait(calls, 60, FIRST_COMPLETED).done.pop().result().content[0].text
        assert server.agent.post("/v1/wait_for_approval", json=arguments).status_code == 409
        server.press(f"requests/{request}", answer="deny")
        assert sorted(call.result().content[0].text[:7] for call in calls) == ["refused", "unknown"]


def test_a_session_keeps_others_off_until_it_is_released(server, sim):
    session = server.do("pick")["value"]["session"]
    assert server.call("key", key="home")["error"]["code"] == "device_busy"
    assert server.call("pick")["error"]["code"] == "device_busy"
    server.do("open_app", app="Shop", session=session)
    server.do("release", session=session)
    assert server.call("key", key="home", session=session)["error"]["code"] == "no_session"
    assert len(sim.inputs()) == 1
    server.do("key", key="home")


def test_a_narrowing_cannot_be_shed_by_taking_a_session(server, sim):
    server.do("narrow", apps=[SHOP])
    session = server.do("pick")["value"]["session"]
    assert server.call("narrow", apps=[BANK], session=session)["status"] == "refused"
    assert server.call("open_app", app=BANK, session=session)["status"] == "refused"
    assert [app["package"] for app in server.do("apps")["value"]] == [SHOP]
    assert sim.inputs() == []


def test_the_servers_own_narrowing_holds_for_every_caller(sim):
    (ceiling := Restrictions()).add(Restriction(mode="observe"), Policy())
    with in_this_process(ceiling=ceiling) as server:
        session = server.do("pick")["value"]["session"]
        codes = {server.call("key", key="home", session=each)["error"]["code"] for each in (None, session)}
    assert (codes, sim.inputs()) == ({"observe_only"}, [])


def test_a_no_reaches_the_agent_and_nothing_is_paid(server, sim):
    server.reach_send()
    request = server.call("tap", **SEND)["approval_id"]
    server.press(f"requests/{request}", answer="deny")
    assert [server.call("wait_for_approval", id=request)["status"], server.call("tap", **SEND)["status"]] == [
        "refused"
    ] * 2
    assert transfers(sim) == []


def test_a_routine_is_recorded_approved_run_and_resumed(server, sim):
    server.do("routine_record", name="claim")
    server.do(
        "batch", steps=[{"action": "open_app", "app": "Shop", "fresh": True}, {"action": "tap", "text": "Rewards"}]
    )
    server.do("tap", text="Claim")
    request = server.do("routine_stop")["value"]["approval_id"]
    sim.next_day()
    assert server.call("routine_run", name="claim")["approval_id"] == request
    server.press(f"requests/{request}", answer="approve")
    sim.fault("cut_before", "input tap", times=1)
    assert server.call("routine_run", name="claim")["status"] == "unknown"
    assert 'stopped_step="retry"' in server.call("routine_resume", name="claim")["error"]["remedy"]
    server.do("routine_resume", name="claim", stopped_step="retry")
    assert shop(sim)["claimed_days"] == [1, 2]
    assert "claim: approved, last run done" in server.do("routine_list")["message"]
    assert 'tap("Claim")' in server.do("routine_show", name="claim")["message"]


def test_code_is_saved_the_same_whatever_its_line_ends(server):
    codes = ('key("home")\nkey("back")\n', '\ufeffkey("home")\r\nkey("back")\r\n')
    assert [server.do("routine_save", name="keys", code=code)["value"]["version"] for code in codes] == [1, 1]
