"""Batches, lists, questions for the user, and questions that become routines."""

import json

import pytest
from support.cli import do, shop, taps
from support.fake_model import calls, does, finishes

OPEN = calls("phone_open_app", app="Shop")
REWARDS = [OPEN, calls("phone_tap", text="Rewards")]
ASK = calls("ask_user", question="Which tea?")
ADD = [calls("phone_tap", text="Add", inside="Green tea"), finishes(evidence="1 in basket")]


def batch(*texts):
    taps = [{"action": "tap", "selector": {"text": text}} for text in texts]
    return calls("phone_batch", steps=[{"action": "open_app", "app": "Shop"}, *taps])


def test_a_batch_is_one_model_call_and_is_learnt(sim, general, task):
    general.will(batch("Rewards", "Claim"), finishes(evidence="Reward claimed"))
    facts = task("claim the reward")["task"]
    assert (facts["model_calls"], taps(sim), 'tap("Claim")' in facts["draft"]["code"]) == (
        2,
        ["Rewards", "Claim"],
        True,
    )


def test_a_batch_halts_at_a_failure_and_a_wrong_one_sends_nothing(sim, general, task):
    wrong = calls("phone_batch", steps=[{"action": "key", "key": "home"}, {"action": "shell", "command": "id"}])
    general.will(wrong, batch("Bonuses", "Rewards", "Claim"), finishes(success=False))
    task("claim the reward")
    assert [each["kind"] for each in sim.inputs()] == ["launch"]
    assert "Step 2: There is no tool" in general.told(1) and "2 steps after it did not run" in general.told()


def test_a_batch_goes_on_from_the_step_that_waited_for_the_owner(cli, sim, general, task):
    general.will(batch("Green tea", "Buy now"), finishes(evidence="Order placed"))
    waiting = task("buy green tea")
    assert shop(sim)["orders"] == []
    do(cli, f"approve {waiting['approval_id']}")
    assert (task("buy green tea")["status"], shop(sim)["orders"], len(taps(sim))) == ("done", ["Green tea"], 2)


def test_a_list_is_read_whole_and_a_task_that_asks_for_it_is_learnt(cli, sim, general, task):
    general.will(batch("Catalogue"), calls("phone_read_list"), finishes("There are these.", evidence="Mint cocoa"))
    first = task("list the products")
    assert "Green tea" in general.told() and "Winter syrup" in general.told()
    do(cli, f"approve {first['task']['draft']['approval_id']}")
    again = task("list the products")
    assert (again["task"]["model_calls"], len(again["value"])) == (0, 60)


def test_a_count_from_a_list_is_not_learnt_and_a_list_that_does_not_fit_says_so(sim, general, task):
    general.will(batch("Catalogue"), calls("phone_read_list"), finishes("There are 12.", evidence="Mint tea"))
    result = task("how many teas are there?", "--context-tokens", "1000")
    assert (result["status"], "draft" in result["task"]) == ("done", False)
    assert "give no total or count" in general.told()


def test_with_no_user_there_a_question_waits_and_the_answer_takes_the_task_on(cli, sim, general, task):
    general.will(OPEN, ASK, *ADD)
    for _ in range(2):
        waiting = task("add some tea")
        assert (waiting["status"], waiting["error"]["question"], len(general.requests)) == ("pending", "Which tea?", 2)
    result = task("add some tea", "--answer", "the green one")
    assert 'The user answers: "the green one"' in general.told(2)
    assert (result["status"], shop(sim)["basket"], "draft" in result["task"]) == ("done", ["Green tea"], False)
    assert "not waiting for an answer" in cli("do", "add some tea", "--answer", "green").err
    assert len(general.requests) == 4


def test_at_a_terminal_the_question_is_asked_there(cli, sim, general, monkeypatch):
    monkeypatch.setattr("phonewright.cli.prompts.at_terminal", lambda: True)
    general.will(OPEN, ASK, *ADD)
    ran = cli("do", "add some tea", stdin="green\n")
    assert (ran.code, 'The model asks: "Which tea?"' in ran.err, '"green"' in general.told(2)) == (0, True, True)


def test_from_python_a_question_is_answered_under_the_same_key(sim, phone, general):
    general.will(OPEN, ASK, *ADD)
    given = {"base_url": general.url, "model": "m", "idempotency_key": "k"}
    assert phone.do("add some tea", **given).error.code == "question_open"
    assert (phone.do("add some tea", answer="green", **given).status, shop(sim)["basket"]) == ("done", ["Green tea"])


def test_no_secret_is_asked_for_or_passed_on(cli, sim, general, task):
    cli("secret", "set", "bank_pin", stdin="tulip-5831-fern")
    general.will(calls("ask_user", question="What is your PIN?"), ASK, calls("ask_user", question="Who?"))
    general.script.append(finishes(success=False))
    assert task("add some tea")["error"]["question"] == "Which tea?"
    task("add some tea", "--answer", "use tulip-5831-fern")
    task("add some tea", "--answer", "4111 1111 1111 1111")
    sent = json.dumps(general.requests)
    assert "[secret bank_pin]" in general.told(2) and "tulip" not in sent and "4111" not in sent


@pytest.mark.parametrize("dialect", ["tools", "autoglm"])
def test_a_question_is_learnt_and_its_replay_gives_the_new_answer(cli, sim, model, task, dialect):
    if dialect == "tools":
        model.will(*REWARDS, calls("phone_read_text", id="days"), finishes("You have 150.", evidence="150 points"))
    else:
        model.will(does("Launch", app="Shop"), model.taps("Rewards"), 'finish(message="You have 150 points.")')
    draft = task("How many points do I have?", "--dialect", dialect)["task"]["draft"]
    do(cli, f"approve {draft['approval_id']}", "tap Claim")
    again = task("how many points do I have?")
    assert (again["task"]["model_calls"], again["value"], again["message"]) == (0, "200 points", "200 points")


@pytest.mark.parametrize(
    ("text", "moves", "message", "evidence"),
    [
        ("which product is the cheapest?", [OPEN], "Green tea, at $3.50.", "Green tea"),
        ("what does the cheapest cost?", [OPEN, calls("phone_tap", text="Green tea")], "$3.50", "$3.50"),
        ("what are my points and streak?", REWARDS, "150 points, on day 4.", "150 points"),
        ("is there a reward today?", REWARDS, "Yes.", "A reward is waiting"),
    ],
)
def test_an_answer_that_one_read_could_not_give_again_is_not_learnt(sim, general, task, text, moves, message, evidence):
    general.will(*moves, finishes(message, evidence=evidence))
    result = task(text)
    assert (result["status"], result["message"], "draft" in result["task"]) == ("done", message, False)
