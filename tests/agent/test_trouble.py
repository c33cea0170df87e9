"""Replies that cannot be used, models that go round in circles, and endpoints that fail."""

import json
import time

import pytest
from support.cli import do, shop, taps
from support.fake_model import FINISH, Raw, calls, does, finishes, says, stream

from phonewright.agent.conversation import tokens_in
from phonewright.config import load_settings
from phonewright.gate.home import Home

KEY = "sk-0123456789"


def error(status, message, **headers):
    return Raw(status, json.dumps({"error": {"message": message}}), {"Content-Type": "application/json", **headers})


def test_unusable_replies_go_back_three_times_and_are_never_a_success(sim, model, task):
    model.will(does("Tap", element=[500, 1200]), "", says(FINISH, finish="length"), FINISH)
    result = task("anything")
    assert (result["status"], result["error"]["code"], model.script, sim.inputs()) == ("failed", "model", [FINISH], [])
    assert "[500, 1200] is not on the screen" in model.told(1) and "No action could be read" in model.told(2)


def test_thinking_is_never_acted_on_and_an_error_reaches_the_model(sim, model, task):
    thought = stream({"reasoning_content": does("Home")}, {"content": does("Launch", app="Shopp")})
    model.will(thought, 'finish(message="FAILED: there is no such app")')
    result = task("open it")
    assert (result["status"], result["error"]["code"], sim.inputs()) == ("failed", "task_failed", [])
    assert "No app that can be opened" in model.told() and "com.example.shop" in model.told()


def test_a_general_model_is_told_what_was_wrong_with_its_call(sim, general, task):
    broken = stream({"tool_calls": [{"index": 0, "id": "a", "function": {"name": "phone_tap", "arguments": '{"te'}}]})
    two = [
        {"id": app, "function": {"name": "phone_open_app", "arguments": json.dumps({"app": app})}}
        for app in ("Shop", "Bank")
    ]
    as_text = '<tool_call>{"name": "phone_tap", "arguments": {"text": "Rewards"}}</tool_call>'
    general.will(
        "All done!", broken, stream({"tool_calls": two}), calls("phone_tap", txet="x"), as_text, finishes("No", False)
    )
    result = task("open the rewards")
    hints = ["calls no tool", "not a JSON object", "Only the first", "txet", "done: Tapped"]
    assert all(hint in general.told(at) for at, hint in enumerate(hints, 1))
    assert (result["status"], [each["kind"] for each in sim.inputs()]) == ("failed", ["launch", "tap"])
    asked = [call["id"] for each in general.requests[-1]["messages"] for call in each.get("tool_calls", ())]
    assert asked == [each["tool_call_id"] for each in general.requests[-1]["messages"] if each["role"] == "tool"]


def test_a_move_that_changes_nothing_is_sent_twice_and_then_ends_the_task(cli, sim, general, task):
    do(cli, "open Shop")
    general.will(*(calls("phone_tap", at=[300 + nudge, 150]) for nudge in range(9)))
    result = task("tap the title")
    assert (result["error"]["code"], len(sim.inputs()), len(general.requests)) == ("task_failed", 3, 4)
    assert "Try another way" in general.told()


def test_going_to_and_fro_is_noticed_and_repeats_that_get_somewhere_are_not(cli, sim, general, task):
    do(cli, "open Shop")
    general.will(
        *[calls("phone_tap", text="Add", inside="Green tea")] * 4,
        *[calls("phone_tap", text=tab) for tab in ("Rewards", "Home")] * 9,
    )
    assert "kept repeating" in task("add four")["message"]
    assert taps(sim).count("Add") == 4 and len(general.requests) < 13


@pytest.mark.parametrize("dialect", ["autoglm", "tools"])
def test_history_is_trimmed_to_fit_and_the_steps_are_bounded(sim, model, task, dialect):
    thought = "I am thinking it over. " * 150

    def move(n):
        waits = {"name": "phone_wait_for", "arguments": json.dumps({"text": f"n{n}", "timeout": 0})}
        as_tool = stream({"content": thought}, {"tool_calls": [{"id": f"c{n}", "function": waits}]})
        return stream({"content": f'{thought}\ndo(action="Note", message="{n}")'}) if dialect == "autoglm" else as_tool

    model.will(*map(move, range(6)))
    result = task("the errand", "--dialect", dialect, "--max-steps", "5", "--context-tokens", "9000")
    last = model.requests[-1]["messages"]
    assert (result["status"], len(model.requests)) == ("failed", 5) and result["error"]["max_steps"] == 5
    assert "the errand" in str(last[1]) and "shortened" in str(last[3]) and len(last) < 10
    assert tokens_in([last[:-1], model.requests[-1].get("tools")]) < 9000 - 2000


def test_a_request_that_is_too_long_is_cut_and_a_model_without_eyes_goes_by_text(sim, general, task):
    looks = [calls("phone_wait_for", text=f"n{n}", timeout=0) for n in range(3)]
    too_long = error(400, "This model's maximum context length is 4096 tokens")
    no_eyes = error(400, "image input is not supported")
    general.will(*looks, too_long, calls("phone_observe", screenshot=True), no_eyes, finishes())
    assert task("look")["task"]["model_calls"] == 5
    assert len(str(general.requests[4])) < len(str(general.requests[3]))
    assert (len(general.pictures(5)), general.pictures(6)) == (1, [])


def test_passing_failures_are_retried_and_no_input_is_repeated(sim, general, task, monkeypatch):
    monkeypatch.setattr("phonewright.agent.endpoint.time.sleep", (pauses := []).append)
    midway = Raw(200, 'data: {"error": {"message": "overloaded"}}\n\n', {"Content-Type": "text/event-stream"})
    whole = Raw(
        200,
        json.dumps(
            {
                "choices": [
                    {"message": {"content": '{"name": "finish", "arguments": {"success": true, "message": "ok"}}'}}
                ]
            }
        ),
    )
    general.will(
        calls("phone_key", key="volume_up"),
        error(429, "slow down", **{"Retry-After": "7"}),
        error(503, "busy"),
        None,
        midway,
        whole,
    )
    assert (task("louder", "--no-learn")["status"], len(sim.inputs()), 7 in pauses) == ("done", 1, True)


@pytest.mark.parametrize(
    ("answer", "tries", "said"),
    [
        (error(401, f"Incorrect API key: {KEY}"), 1, "Check the API key"),
        (error(404, "no such model"), 1, "serves a-general-model"),
        (error(429, "insufficient_quota"), 1, "Add credit"),
        (error(429, "slow down", **{"Retry-After": "3600"}), 1, "rate limit"),
        (error(500, "boom"), 5, "tried 5 times"),
        (error(400, '"auto" tool choice requires --enable-auto-tool-choice'), 1, "tool calling on"),
        (Raw(200, "<html>Welcome</html>", {"Content-Type": "text/html"}), 1, "not a chat completion"),
        (Raw(200, "data: {oops\n\n", {"Content-Type": "text/event-stream"}), 1, "not a chat completion"),
    ],
)
def test_a_lasting_failure_is_explained(sim, general, cli, answer, tries, said):
    general.will(*[answer] * 9)
    ran = cli("do", "anything", "--apikey", KEY)
    assert (ran.code, len(general.requests), said in ran.err, KEY in ran.err + ran.out) == (1, tries, True, False)


def test_a_task_that_was_held_up_goes_on_and_repeats_nothing(cli, sim, general, task):
    def taking_over():
        with Home(load_settings()) as home:
            home.store.takeovers.set("sim", time.time())
        return calls("phone_tap", text="Rewards")

    do(cli, "open Shop")
    no_credit = error(429, "insufficient_quota")
    general.will(
        calls("phone_tap", text="Add", inside="Green tea"), no_credit, taking_over, finishes(evidence="1 in basket")
    )
    assert "the same command goes on" in task("add one")["notes"][0]
    assert task("add one")["error"]["code"] == "device_busy"
    do(cli, "handback")
    assert (task("add one")["status"], taps(sim)) == ("done", ["Add"])
    assert [each["role"] for each in general.requests[-1]["messages"][1:]] == ["user", *["assistant", "tool"] * 2]


def test_a_task_that_has_paid_and_waited_too_long_is_not_begun_again_unasked(sim, general, task, policy, monkeypatch):
    policy('mode = "autonomous"')
    buying = [calls("phone_open_app", app="Shop"), *(calls("phone_tap", text=t) for t in ("Green tea", "Buy now"))]
    general.will(*buying, calls("phone_request_human", reason="Sign for it"))
    assert 'it did this: Tapped Button "Buy now' in task("buy tea")["notes"][0]
    monkeypatch.setattr("phonewright.agent.progress._PAUSE_SECONDS", 0)
    assert "may repeat this: Tapped" in task("buy tea")["message"]
    assert (len(general.requests), shop(sim)["orders"]) == (4, ["Green tea"])


def test_a_task_that_paid_and_did_not_finish_starts_again_only_with_restart(sim, general, task, policy):
    policy('mode = "autonomous"')
    opening = calls("phone_open_app", app="Shop", fresh=True)
    buying = [opening, *(calls("phone_tap", text=text) for text in ("Green tea", "Buy now"))]
    general.will(*buying, finishes(success=False), *[*buying, finishes(evidence="Order placed")] * 2)
    task("buy tea")
    assert [task("buy tea").get("error", {}).get("code") for _ in range(2)] == ["run_unfinished"] * 2
    assert shop(sim)["orders"] == ["Green tea"]
    assert [task("buy tea", "--no-learn", *more)["status"] for more in (["--restart"], [])] == ["done"] * 2
    assert shop(sim)["orders"] == ["Green tea"] * 3


def test_an_endpoint_that_is_not_there_is_named(sim, task, closed_port):
    failure = task("anything")["error"]
    assert f"127.0.0.1:{closed_port}" in failure["message"] and "--base-url" in failure["remedy"]


def test_neither_a_proxy_nor_the_key_for_another_service_is_used_for_a_local_model(
    sim, general, task, monkeypatch, closed_port
):
    for name, value in {"http_proxy": f"http://127.0.0.1:{closed_port}", "no_proxy": "", "OPENAI_API_KEY": KEY}.items():
        monkeypatch.setenv(name, value)
    general.will(finishes(evidence="Shop"))
    assert (task("what is there?")["status"], general.heads[0]["authorization"]) == ("done", "Bearer EMPTY")
