"""Calls that take longer than their client will wait."""

import os
import time

import pytest
from mcp import StdioServerParameters
from support.cli import PROGRAM, do, taps
from support.server import eventually, mcp_client

from phonewright.errors import ServerError
from phonewright.tools import long_calls

#: It waits in the middle until the test sends a code, and then has more input to send.
BATCH = {
    "steps": [{"action": "open_app", "app": "Shop"}, {"action": "wait_for_otp"}, {"action": "tap", "text": "Rewards"}]
}


@pytest.fixture(autouse=True)
def _quick(policy, monkeypatch):
    policy("reveal_codes = true")
    monkeypatch.setattr(long_calls, "_LEAST_SECONDS", 0)


def call(agent, name, given, seconds=30, check=lambda: None):
    return agent.call(name, given, check, time.monotonic() + seconds)


def send_code(sim):
    sim.sms("Acme", "Your code is 482913")


@pytest.fixture
def running(agent, sim):
    result = call(agent, "phone_batch", BATCH, 0.05)
    assert (result.status, result.error.code, result.touched) == ("unknown", "in_progress", True)
    eventually(sim.inputs)
    return {"id": result.error.details["call_id"]}


def test_the_work_goes_on_and_its_result_can_be_fetched_again(agent, running, sim):
    assert call(agent, "phone_wait_for_approval", running, 0.05).error.details["call_id"] == running["id"]
    send_code(sim)
    eventually(lambda: taps(sim))
    assert [call(agent, "phone_wait_for_approval", running).status for _ in range(2)] == ["done", "done"]
    assert len(taps(sim)) == 1


def test_the_same_call_made_in_place_of_waiting_is_not_done_again(agent, running, sim):
    assert call(agent, "phone_batch", BATCH, 0.05).error.details["call_id"] == running["id"]
    send_code(sim)
    eventually(lambda: taps(sim))
    result = call(agent, "phone_batch", BATCH)
    assert (result.status, len(sim.inputs())) == ("done", 2) and "nothing was done again" in result.notes[-1]
    assert call(agent, "phone_batch", BATCH, 0.05).error.details["call_id"] != running["id"]
    call(agent, "phone_release", {}, 0)
    send_code(sim)


def test_another_action_is_turned_away_and_does_not_happen_later(agent, running, sim):
    busy = call(agent, "phone_key", {"key": "home"})
    assert (busy.status, busy.error.code, busy.error.details["call_id"]) == ("failed", "device_busy", running["id"])
    assert call(agent, "phone_secrets", {}).status == "done"
    send_code(sim)
    call(agent, "phone_wait_for_approval", running)
    assert "key" not in [each["kind"] for each in sim.inputs()]


@pytest.mark.parametrize("how", ["release", "cancel"])
def test_it_can_be_stopped(how, agent, running, sim):
    def cancelled():
        raise ServerError("Cancelled.")

    if how == "release":
        call(agent, "phone_release", {}, 0.3)
    else:
        call(agent, "phone_wait_for_approval", running, 0.3, cancelled)
    send_code(sim)
    assert (call(agent, "phone_wait_for_approval", running).error.code, taps(sim)) == ("server", [])


def test_a_pause_for_a_new_app_is_made_known(agent, policy, cli, sim):
    policy("ask_before_apps = true")
    running = {"id": call(agent, "phone_batch", {"steps": BATCH["steps"][::2]}, 0).error.details["call_id"]}
    [request] = eventually(agent.home.requests.open)
    assert "Ask the owner" in call(agent, "phone_wait_for_approval", running, 0).notes[0]
    do(cli, f"approve {request.id}")
    assert (call(agent, "phone_wait_for_approval", running).status, len(taps(sim))) == ("done", 1)


def test_an_id_from_before_a_restart_does_not_say_failed(agent):
    assert call(agent, "phone_wait_for_approval", {"id": "c0123456789abcdef"}).status == "unknown"


def test_what_a_yes_sets_going_may_be_long_too(agent, cli, sim):
    steps = [{"action": "request_human", "reason": "Look"}, *BATCH["steps"]]
    wait = {"id": call(agent, "phone_batch", {"steps": steps}).handoff_id, "proceed": True}
    do(cli, f"approve {wait['id']}")
    assert call(agent, "phone_wait_for_approval", wait, 0.05).error.code == "in_progress"
    eventually(sim.inputs)
    send_code(sim)
    assert (call(agent, "phone_wait_for_approval", wait).status, len(sim.inputs())) == ("done", 2)


def test_over_stdio_a_call_that_queues_behind_a_long_one_is_answered_too(sim):
    settings = dict(os.environ, PHONEWRIGHT_CALL_SECONDS="1")
    with mcp_client(StdioServerParameters(command=PROGRAM[0], args=[*PROGRAM[1:], "mcp"], env=settings)) as client:
        first = client.start("phone_batch", BATCH)
        eventually(sim.inputs)
        second = client.call("phone_key", key="home").content[0].text
        assert "code: in_progress" in first.result().content[0].text and "code: device_busy" in second
    send_code(sim)
    assert len(sim.inputs()) == 1
