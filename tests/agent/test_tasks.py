"""Whole tasks in each dialect: done by the model, learnt, approved, and replayed with no model."""

import base64
import json
from datetime import date

import pytest
from support.cli import BANK, do, shop, taps
from support.fake_model import FINISH, calls, does, finishes
from support.first_uses import allow_codes, allow_secret

from phonewright.screen.images.pixels import size_of

PIN = "739146"
CLAIM, TRANSFER = "claim today's reward in the shop", "send 25.50 to Ann from the bank"


def claiming(model, dialect):
    if dialect == "autoglm":
        return [does("Launch", app="Shop"), model.taps("Rewards"), model.taps("Claim"), FINISH]
    tapping = [calls("phone_tap", selector={"text": text}) for text in ("Rewards", "Claim")]
    return [calls("phone_open_app", app="Shop"), *tapping, finishes(evidence="Reward claimed")]


def transferring(model, dialect):
    """Up to the tap that needs the owner, and what comes after it."""
    if dialect == "autoglm":

        def fills(label, text):
            return [model.taps(label=label), does("Type", text=text)]

        signing_in = [*fills("Customer number", "40211873"), *fills("PIN", "[secret bank_pin]"), model.taps("Log in")]
        form = [model.taps("New transfer"), *fills("Recipient", "Ann"), *fills("Amount", "25.50"), does("Back")]
        return [
            does("Launch", app="Bank"),
            *signing_in,
            *fills("Code", "[one-time code]"),
            *form,
            model.taps("Send"),
        ], FINISH
    return [
        calls("phone_open_app", app="Bank"),
        calls("phone_type_text", text="40211873", selector={"label": "Customer number"}),
        calls("phone_type_secret", name="bank_pin", selector={"label": "PIN"}),
        calls("phone_tap", selector={"text": "Log in"}),
        calls("phone_wait_for_otp", enter=True),
        calls("phone_tap", selector={"text": "New transfer"}),
        calls("phone_type_text", text="Ann", selector={"label": "Recipient"}),
        calls("phone_type_text", text="25.50", selector={"label": "Amount"}),
        calls("phone_tap", selector={"text": "Send"}),
    ], finishes(evidence="Transfer sent")


@pytest.mark.parametrize("dialect", ["autoglm", "tools"])
def test_the_shop_task_is_learnt_and_its_second_run_asks_no_model(cli, sim, model, task, dialect):
    model.will(*claiming(model, dialect))
    first = task(CLAIM, "--dialect", dialect)
    assert (first["message"], first["task"]["model_calls"], taps(sim)) == ("It is done.", 4, ["Rewards", "Claim"])
    assert 'tap("Claim")' in first["task"]["draft"]["code"] and "at=" not in first["task"]["draft"]["code"]
    do(cli, f"approve {first['task']['draft']['approval_id']}")
    sim.next_day()
    model.will()
    second = task("Please claim today’s  reward in the Shop.", "--dialect", dialect)
    assert (second["status"], model.requests, len(shop(sim)["claimed_days"])) == ("done", [], 2)
    assert (second["task"]["model_calls"], second["task"]["saved"]["model_calls"]) == (0, 4)


@pytest.mark.parametrize("dialect", ["autoglm", "tools"])
def test_the_bank_task_waits_for_the_owner_shows_no_secret_and_replays_with_other_values(
    cli, sim, model, task, dialect
):
    allow_codes()
    allow_secret("bank_pin", BANK)

    def bank():
        return sim.state()["apps"][BANK]

    cli("secret", "set", "bank_pin", stdin=PIN)
    before, after = transferring(model, dialect)
    model.will(*before, after)
    waiting = task(TRANSFER, "--dialect", dialect)
    assert (waiting["status"], bank()["pin"], bank()["transfers"]) == ("pending", PIN, [])
    assert task(TRANSFER, "--dialect", dialect)["approval_id"] == waiting["approval_id"]
    do(cli, f"approve {waiting['approval_id']}")
    done = task(TRANSFER, "--dialect", dialect)
    assert (done["status"], bank()["transfers"]) == ("done", [{"to": "Ann", "amount": "25.50"}])
    assert (len(model.requests), taps(sim).count("Log in")) == (len(before) + 1, 1)
    said = json.dumps(
        [[model.told(at) for at in range(len(model.requests))], done, model.requests[-1]["messages"][:-1]]
    )
    assert "bank_pin" in said and PIN not in said and bank()["code"] not in said

    do(cli, f"approve {done['task']['draft']['approval_id']}")
    model.will()
    again = task("send 7 to Bob Ray from the bank")
    do(cli, f"approve {again['approval_id']}")
    assert task("send 7 to Bob Ray from the bank")["status"] == "done"
    assert (model.requests, bank()["transfers"][1:]) == ([], [{"to": "Bob Ray", "amount": "7.00"}])


def test_autoglm_gets_the_messages_that_it_was_trained_on(sim, model, task):
    model.will(does("Launch", app="Shop"), 'Now the tab.\ndo(action="Back")</answer>', FINISH)
    task("打开商店", "--apikey", "sk-1")
    last, (system, first, answer, second, _, third) = model.requests[-1], model.requests[-1]["messages"]
    sampling = {"stream": True, "max_tokens": 3000, "temperature": 0.0, "top_p": 0.85, "frequency_penalty": 0.2}
    assert {key: last[key] for key in last if key != "messages"} == {"model": "autoglm-phone-9b", **sampling}
    assert (model.heads[0]["path"], model.heads[0]["authorization"]) == ("/v1/chat/completions", "Bearer sk-1")
    assert system["role"] == "system" and system["content"].startswith(f"今天的日期是：{date.today().year}年")
    assert first == {
        "role": "user",
        "content": [{"type": "text", "text": '打开商店\n\n{"current_app": "System Home"}'}],
    }
    assert answer["content"] == '<think>Next comes Launch.</think><answer>do(action="Launch", app="Shop")</answer>'
    assert second["content"] == [{"type": "text", "text": '** Screen Info **\n\n{"current_app": "Shop"}'}]
    assert last["messages"][4]["content"] == '<think>Now the tab.</think><answer>do(action="Back")</answer>'
    assert [part["type"] for part in third["content"]] == ["image_url", "text"]
    assert [len(model.pictures(at)) for at in range(3)] == [1, 1, 1]
    assert size_of(base64.b64decode(model.pictures()[0].removeprefix("data:image/png;base64,"))) == (1080, 2400)


def test_a_general_model_gets_text_and_a_picture_only_when_it_asks_or_the_tree_is_empty(sim, general, task):
    opens = [calls("phone_open_app", app=name) for name in ("Shop", "Star Catcher")]
    general.will(opens[0], calls("phone_observe", screenshot=True), calls("phone_scroll"), opens[1], finishes())
    task("look around", "--no-learn")
    assert [len(general.pictures(at)) for at in range(5)] == [0, 0, 1, 0, 1]
    answer, result = general.requests[1]["messages"][-2:]
    assert (result["role"], result["tool_call_id"]) == ("tool", answer["tool_calls"][0]["id"])
    assert 'Text "Corner Shop"' in result["content"]
    assert not {"phone_shell", "phone_routine_save"} & {
        each["function"]["name"] for each in general.requests[0]["tools"]
    }


def test_every_gesture_of_autoglm_reaches_the_phone(cli, sim, model, task, monkeypatch):
    monkeypatch.setattr("phonewright.agent.dialects.autoglm._HOLD_SECONDS", 0.6)
    do(cli, "open Shop")
    model.will(
        model.taps("Green tea", action="Long Press"),
        model.taps("Close"),
        does("Swipe", start=[500, 800], end=[500, 600]),
        does("Wait", duration="0.1 seconds"),
        model.taps("Search the shop"),
        does("Type", text="wrong"),
        does("Type_Name", text="茶"),
        does("Tap", element=[940, 950]),
        does("Home"),
        does("Double Tap", element=[500, 100]),
        FINISH,
    )
    result = task("try it all", "--no-learn")
    assert [step["status"] for step in result["steps"]] == ["done"] * 9
    assert shop(sim)["query"] == "茶"
    kinds = [each["kind"] for each in sim.inputs()]
    assert (kinds[:4], kinds[-3:]) == (["launch", "long_press", "tap", "swipe"], ["key", "tap", "tap"])
    assert "launcher" in sim.state()["foreground"]


def test_noted_pages_come_back_when_the_model_calls_for_them(cli, sim, model, task):
    do(cli, "open Shop")
    model.will(
        does("Note", message="True"),
        does("Home"),
        does("Call_API", instruction="List prices"),
        FINISH,
    )
    result = task("what does tea cost?")
    assert "Green tea" in model.told() and "List prices" in model.told() and "Green tea" not in model.told(-2)
    assert "draft" not in result["task"] and "a replay could not give it" in result["notes"][0]


def test_the_owner_is_handed_the_phone_and_the_task_goes_on(cli, sim, model, task):
    model.will(does("Take_over", message="Solve the puzzle"), does("Interact"), does("Launch", app="Shop"), FINISH)
    for asked, reason in enumerate(["Solve the puzzle", "Choose among the options"], 1):
        waiting = task("open the shop")
        assert (reason in waiting["message"], len(model.requests)) == (True, asked)
        do(cli, f"approve {waiting['handoff_id']}")
    assert (task("open the shop")["status"], [each["kind"] for each in sim.inputs()]) == ("done", ["launch"])


def test_from_python_a_task_is_done_once_for_its_key(sim, phone, model):
    model.will(*claiming(model, "tools"))
    results = [phone.do(CLAIM, base_url=model.url, model="m", idempotency_key="k") for _ in range(2)]
    assert [(each.status, each.task["model_calls"]) for each in results] == [("done", 4)] * 2
    assert (len(model.requests), taps(sim)) == (4, ["Rewards", "Claim"])
