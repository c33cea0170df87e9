"""Objects and lists that a client sends as strings of JSON."""

import json

import pytest
from support.cli import install, shop, taps
from support.dumps import node

ADD = {"text": "Add", "inside": "Green tea"}
ANCHOR = json.dumps({"text": "Green tea", "exact": True})


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("phone_tap", {"selector": json.dumps(ADD)}),
        ("phone_tap", {"selector": f" {json.dumps(ADD, indent=1)}\n", "spot": "[0.5, 0.5]"}),
        ("phone_tap", {"selector": {"text": "Add", "inside": ANCHOR}}),
        ("phone_tap", {"text": "Add", "inside": ANCHOR}),
        ("phone_batch", {"steps": json.dumps([{"action": "tap", **ADD}])}),
        ("phone_batch", {"steps": [json.dumps({"action": "Tap", "selector": json.dumps(ADD)})]}),
        ("phone_routine_run", {"name": "task", "params": '{"items": ["Green tea"]}'}),
        ("run_task", {"items": '["Green tea"]'}),
    ],
)
def test_they_are_understood(tool, given, agent, cli, sim):
    if "run" in tool:
        install(cli, 'PARAMS = {"items": ["Mint tea"]}\nfor item in PARAMS["items"]:\n    tap("Add", inside=item)\n')
    agent.call("phone_open_app", {"app": "Shop"})
    assert (agent.call(tool, given).status, shop(sim)["basket"]) == ("done", ["Green tea"])


def test_the_calls_from_a_public_report(agent, app, data, sim):
    for tool, given in json.loads((data / "faults" / "arguments-as-strings.json").read_text()):
        app([node("Button", (40, 1800, 1000, 1950), text="Next", clickable=True)])
        result = agent.call(tool, given)
        assert (result.touched, len(taps(sim))) == (True, 1)


def test_text_that_looks_like_json_stays_text(agent, sim):
    agent.call("phone_open_app", {"app": "Shop"})
    result = agent.call("phone_type_text", {"text": '{"a": [1]}', "selector": '{"label": "Search the shop"}'})
    assert result.status == "done" and '{"a": [1]}' in sim.state()["fields"].values()
    for words in ("{name}", "[2]"):
        assert agent.call("phone_tap", {"selector": words}).error.code == "not_found"


@pytest.mark.parametrize(
    ("given", "why"),
    [('{"text": "Add"', "not valid JSON"), ("{'text': 'Add'}", "not valid JSON"), ('{"id": "a", "id": "b"}', "twice")],
)
def test_broken_json_is_named_as_that(given, why, agent, sim):
    result = agent.call("phone_tap", {"selector": given})
    assert (result.error.code, sim.inputs()) == ("usage", []) and why in result.message
