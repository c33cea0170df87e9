"""The wait for an approval, where it also makes the pending call again."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.cli import SHOP, do, install, save, shop, taps
from support.dumps import line, node
from support.server import SEND, TRANSFER, mcp_client, over_http, transfers

from phonewright.tools.reply import as_text

TO_BUY = [
    {"action": "open_app", "app": "Shop"},
    {"action": "tap", "text": "Add", "inside": "Green tea"},
    {"action": "tap", "text": "Green tea"},
]
BUY = {"action": "tap", "text": "Buy now"}
HOME = {"action": "key", "key": "home"}
ROUTINE = 'open_app("Shop")\ntap("Add", inside="Green tea")\n{}\ntap("Green tea")\ntap("Buy now")\nkey("home")\n'


def proceed(agent, request, **more):
    return agent.call("phone_wait_for_approval", {"id": request, "proceed": True, "timeout": 0} | more)


def approved(cli, result):
    assert result.status == "pending", result
    do(cli, f"approve {(request := result.approval_id or result.handoff_id)}")
    return request


def bought(sim):
    return shop(sim)["basket"], shop(sim)["orders"]


@pytest.fixture
def asked(agent):
    agent.call("phone_batch", {"steps": TO_BUY})
    return agent.call("phone_tap", {"text": "Buy now"})


def test_it_acts_only_on_a_yes_and_only_once_however_many_wait(agent, asked, cli, sim):
    assert f"id {asked.approval_id} and proceed=true" in as_text(asked)
    assert (proceed(agent, asked.approval_id).status, shop(sim)["orders"]) == ("pending", [])
    before = len(taps(sim))
    with ThreadPoolExecutor() as pool:
        waits = [pool.submit(proceed, agent, asked.approval_id, timeout=30) for _ in range(3)]
        approved(cli, asked)
    results = [*(each.result() for each in waits), proceed(agent, asked.approval_id)]
    assert [(each.status, each.action) for each in results] == [("done", "tap")] * 4
    assert (shop(sim)["orders"], len(taps(sim))) == (["Green tea"], before + 1)
    assert agent.home.requests.open() == []


def test_a_no_sends_nothing(agent, asked, cli, sim):
    do(cli, f"deny {asked.approval_id}")
    assert (proceed(agent, asked.approval_id).status, shop(sim)["orders"]) == ("refused", [])


def test_a_wait_that_is_not_told_to_proceed_sends_nothing(agent, asked, cli, sim):
    waited = agent.call("phone_wait_for_approval", {"id": approved(cli, asked)})
    assert (waited.status, shop(sim)["orders"]) == ("done", [])
    assert agent.call("phone_tap", {"text": "Buy now"}).status == "done"
    assert (proceed(agent, asked.approval_id).status, shop(sim)["orders"]) == ("failed", ["Green tea"])


def test_a_yes_does_not_hold_for_a_screen_that_has_changed(server, sim, cli):
    server.reach_send()
    request = server.call("tap", **SEND)["approval_id"]
    do(cli, f"approve {request}", "type --label Amount 900.00")
    again = server.call("wait_for_approval", id=request, proceed=True)
    assert (again["status"], transfers(sim)) == ("pending", []) and again["approval_id"] != request
    do(cli, f"approve {again['approval_id']}")
    # The first id leads on to the second.
    server.do("wait_for_approval", id=request, proceed=True)
    assert transfers(sim) == [TRANSFER | {"amount": "900.00"}]


def test_a_yes_that_went_unused_is_pointed_out(agent, cli, sim, app):
    app([node("Button", line(5), text="Pay now", clickable=True)])
    asked = agent.call("phone_tap", {"at": [500, 550]})
    app([node("Button", line(5), text="Details", clickable=True)], [node("TextView", line(5), text="More")])
    assert "not the action that they approved" in proceed(agent, approved(cli, asked)).notes[-1]


def test_a_new_app_is_opened_on_a_yes(agent, policy, cli, sim):
    policy("ask_before_apps = true")
    request = approved(cli, agent.call("phone_open_app", {"app": "Shop"}))
    assert (proceed(agent, request).status, len(sim.inputs())) == ("done", 1)


def test_limits_that_came_since_still_hold(agent, asked, cli, sim):
    agent.call("phone_narrow", {"mode": "observe"})
    assert (proceed(agent, approved(cli, asked)).status, shop(sim)["orders"]) == ("refused", [])


@pytest.mark.parametrize("between", [("phone_release", {}), ("phone_hide_keyboard", {})])
def test_nothing_is_carried_out_for_an_agent_that_has_moved_on(between, agent, asked, cli, sim):
    agent.call(*between)
    result = proceed(agent, approved(cli, asked))
    assert (result.status, shop(sim)["orders"]) == ("failed", []) and "nothing was carried out" in result.message


def test_one_session_cannot_finish_anothers_call(server, sim, cli):
    session = server.do("pick")["value"]["session"]
    request = server.call("batch", steps=[*TO_BUY, BUY], session=session)["approval_id"]
    do(cli, f"approve {request}")
    assert (server.call("wait_for_approval", id=request, proceed=True)["status"], shop(sim)["orders"]) == ("failed", [])
    server.do("wait_for_approval", id=request, proceed=True, session=session)
    assert shop(sim)["orders"] == ["Green tea"]


def test_it_can_be_tried_again_where_the_phone_was_out_of_reach(agent, asked, cli, sim):
    approved(cli, asked)
    sim.fault("offline")
    assert proceed(agent, asked.approval_id).status == "failed"
    sim.clear_faults()
    assert (proceed(agent, asked.approval_id).status, shop(sim)["orders"]) == ("done", ["Green tea"])


@pytest.mark.parametrize("key", [None, "k"])
def test_a_batch_goes_on_from_the_step_that_waited(key, agent, cli, sim):
    steps = [*TO_BUY, {"action": "request_human", "reason": "Look"}, BUY, HOME]
    halted = proceed(agent, approved(cli, agent.call("phone_batch", {"steps": steps, "idempotency_key": key})))
    assert halted.message.startswith("Step 5 of 6")
    agent.call("phone_observe", {})
    assert proceed(agent, approved(cli, halted)).message == "All 6 steps were carried out."
    assert (bought(sim), sim.inputs()[-1]["kind"]) == ((["Green tea"], ["Green tea"]), "key")


@pytest.mark.parametrize(
    "call",
    [
        ("phone_routine_run", {"name": "task"}),
        ("phone_routine_run", {"name": "task", "idempotency_key": "k"}),
        ("run_task", {}),
    ],
)
def test_a_routine_goes_on_though_the_phone_was_touched_while_it_waited(call, server, cli, sim):
    install(cli, ROUTINE.format('request_human("Look")'))
    request = server.call(call[0], **call[1])["handoff_id"]
    do(cli, "key volume_up", f"approve {request}")
    request = server.call("wait_for_approval", id=request, proceed=True)["approval_id"]
    do(cli, f"approve {request}")
    server.do("wait_for_approval", id=request, proceed=True)
    assert bought(sim) == (["Green tea"], ["Green tea"])


@pytest.mark.usefixtures("impatient")
def test_a_resume_goes_on_and_skips_no_second_step(agent, cli, sim):
    install(cli, ROUTINE.format('tap("No such button")'))
    assert agent.call("phone_routine_run", {"name": "task", "heal": False}).error.code == "not_found"
    resumed = agent.call("phone_routine_resume", {"name": "task", "stopped_step": "skip"})
    assert proceed(agent, approved(cli, resumed)).status == "done"
    assert bought(sim) == (["Green tea"], ["Green tea"])


def test_a_routine_that_waits_for_its_own_approval_is_started_only_if_it_was_called(agent, cli, sim):
    request = agent.call("phone_routine_save", {"name": "saved", "code": 'key("home")'}).value["approval_id"]
    do(cli, f"approve {request}")
    assert (proceed(agent, request).status, sim.inputs()) == ("done", [])
    save(cli, f'open_app("{SHOP}")')
    assert proceed(agent, approved(cli, agent.call("phone_routine_run", {"name": "task"}))).status == "done"
    assert len(sim.inputs()) == 1


def test_clients_are_not_told_that_the_wait_only_reads(server):
    with mcp_client(over_http(server)) as client:
        [wait] = [tool for tool in client.tools() if tool.name == "phone_wait_for_approval"]
    assert wait.annotations is None
