"""The `care` preset, and care as an agent's tools."""

import pytest
from support.cli import do
from support.device_actions import GAME, answer, changes, dispatcher

from phonewright.config import load_settings
from phonewright.gate.home import Home
from phonewright.server import mcp
from phonewright.tools.reply import as_text
from phonewright.tools.schemas import input_schema
from phonewright.tools.table import TOOLS, tools_in

CARE = ["care_doctor", "care_scan", "care_force_stop", "care_background_data", "care_trim_caches"]
AROUND = ["phone_wait_for_approval", "phone_devices", "phone_pick", "phone_release"]
#: Arguments that are valid, so that it is the policy which refuses.
VALID = {"key": "home", "url": "https://example.com", "package": GAME, "remote": "/sdcard/a", "profile": "fast"}
VALID |= {"sender": "1", "latitude": 1, "longitude": 1, "steps": [{"action": "observe"}], "selector": {"text": "a"}}
VALID |= {"source": "a", "destination": "b"}
BESIDES = {"swipe": {"direction": "up"}, "launch": {"app": "a"}, "push": {"text": "a"}, "battery": {"level": 5}}


@pytest.fixture
def agent(sim):
    with Home(load_settings()) as home:
        opened = dispatcher(home)
        yield opened
        opened.sessions.close()


@pytest.mark.parametrize("way", ["policy", "narrowing"])
def test_every_other_tool_is_refused_and_the_phone_is_not_even_read(agent, sim, policy, way):
    policy('preset = " Care"' if way == "policy" else "")
    assert agent.call("phone_narrow", {"preset": "care"} if way == "narrowing" else {"max_actions": 9}).status == "done"
    passed = {}
    for name, tool in TOOLS.items():
        if name not in (*CARE, *AROUND, "phone_narrow"):
            schema, verb = input_schema(tool), name.partition("_")[2]
            given = {key: VALID.get(key, "a") for key in schema.get("required", ())} | BESIDES.get(verb, {})
            given |= {"selector": "a"} if "selector" in schema["properties"] and verb != "swipe" else {}
            # An image that no snap made is turned away sooner still.
            if "image" not in given and "allows only the care tools" not in (result := agent.call(name, given)).message:
                passed[name] = result.message
    assert (passed, sim.commands()) == ({}, [])


def test_an_agent_under_it_can_do_the_whole_job(agent, sim, policy):
    policy('preset = "care"')
    assert {agent.call(name, {}).status for name in ("phone_devices", "phone_pick", "care_doctor")} == {"done"}
    said = as_text(agent.call("care_scan", {}))
    assert f'care_background_data {{"package": "{GAME}", "change": "restrict"}}' in said
    assert f"Star Catcher ({GAME}) 4.2 GiB" in said
    asked = {"package": GAME, "change": "restrict", "idempotency_key": "k"}
    request = answer(agent.call("care_background_data", asked))
    assert agent.call("phone_wait_for_approval", {"id": request.id}).status == "done"
    results = [agent.call("care_background_data", asked) for _ in range(2)]
    assert [(each.status, each.screen) for each in results] == [("done", None)] * 2
    assert (len(changes(sim)), sim.state()["packages"][GAME]["policy"]) == (1, 1)


def test_the_command_line_and_python_are_held_to_it(cli, phone, sim):
    lines = (["observe"], ["shell", "ls"], ["emu", "tap", "Shop"], ["emu", "status"])
    assert {cli(*line, "--preset", "care").code for line in lines} == {4}
    phone.narrow(preset="care")
    assert (phone.tap("Shop").status, sim.commands(), phone.care.scan().status) == ("refused", [], "done")


def test_policy_init_writes_it(cli, sim):
    do(cli, "policy init --preset CARE")
    assert (do(cli, "policy --json").json["policy"]["preset"], cli("observe").code) == ("care", 4)
    assert 'preset = "care"' in cli("policy", "init", "--preset", "care").err


@pytest.mark.parametrize(
    ("text", "options", "listed"),
    [
        ('preset = "care"', "", "care"),
        ("", "--preset care", "care"),
        ('preset = "care"', "--tools all", "all"),
        ("", "", "default"),
        ("broken", "", "default"),
    ],
)
def test_a_server_under_it_lists_the_care_tools(cli, policy, monkeypatch, text, options, listed):
    async def serve(dispatcher, groups):
        served.append(groups)

    served = []
    policy(text)
    monkeypatch.setattr(mcp, "serve_stdio", serve)
    do(cli, f"mcp {options}")
    assert served == [listed]


def test_the_groups_bring_what_they_need_and_the_default_list_has_neither():
    assert {tool.name for tool in tools_in("care")} == {*CARE, *AROUND}
    assert {"emu_tap", "phone_observe", *AROUND} <= {tool.name for tool in tools_in("emu")}
    assert not [tool for tool in tools_in("default") if tool.name.startswith(("care_", "emu_"))]
