"""The built-in agent calls approved routines."""

import pytest
from support.cli import BANK, do, facts, install, save, taps
from support.examples import install_examples
from support.fake_model import calls, finishes

PAY = '''"""Pay someone."""
PARAMS = {"to": None}
run_routine("sign-in")
tap("New transfer")
type_text(PARAMS["to"], label="Recipient")
type_text("5", label="Amount")
tap("Send")
checkpoint("sent", text="Transfer sent")
'''


@pytest.fixture(autouse=True)
def _time_for_a_code(no_model_of_the_users, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_SETTLE_TIMEOUT", "0.3")


def routines_in(request):
    return [each["function"]["name"] for each in request["tools"] if each["function"]["name"].startswith("run_")]


def test_asked_for_the_balance_it_calls_the_routine_once_and_is_told_its_value(general, task, cli, sim):
    install_examples(cli, "balance")
    save(cli, PAY, "draft")
    general.will(calls("run_balance"), finishes("It is $2,480.50."))
    result = task("what is my balance?", "--device", "sim")
    assert (result["status"], result["task"]["model_calls"]) == ("done", 2)
    assert routines_in(general.requests[0]) == ["run_balance", "run_sign-in"]
    assert "value: 2480.5" in general.told() and taps(sim).count("Log in") == 1


def test_a_payment_in_a_routine_waits_for_the_owner_and_is_made_once(general, task, cli, sim):
    install_examples(cli)
    install(cli, PAY, "pay")
    general.will(calls("run_pay"), calls("run_pay", to="Ann"), finishes("I am lost.", success=False))
    waiting = task("pay Ann", "--device", "sim")
    assert waiting["status"] == "pending" and facts(sim, BANK)["transfers"] == []
    assert "to" in general.told(1) and "failed" in general.told(1)
    do(cli, f"approve {waiting['approval_id']}")
    assert task("pay Ann", "--device", "sim")["status"] == "failed"
    assert facts(sim, BANK)["transfers"] == [{"to": "Ann", "amount": "5.00"}] and taps(sim).count("Log in") == 1
    # The task did not finish, and starting it again would pay again.
    assert task("pay Ann", "--device", "sim")["error"]["code"] == "run_unfinished"
