"""The rules as an owner meets them: through the policy file and a request, on the simulated phone."""

import pytest
from support.first_uses import allow_codes

SHOP = "com.example.shop"


def shop(sim):
    return sim.state()["apps"][SHOP]


@pytest.fixture
def rewards(phone):
    phone.open_app(SHOP)
    phone.tap("Rewards")
    return phone


def test_a_word_that_the_owner_calls_risky_waits_for_a_yes(rewards, sim, policy, cli):
    policy('[risk]\nrisky = ["CLAI*"]')
    waiting = rewards.tap("Claim")
    assert (waiting.status, shop(sim)["claimed_days"]) == ("pending", [])
    assert cli("approve", waiting.approval_id).code == 0
    assert rewards.tap("Claim").status == "done"
    assert len(shop(sim)["claimed_days"]) == 1


def test_a_warning_that_the_owner_adds_holds_the_button_near_it(rewards, sim, policy):
    policy('[risk]\nwarnings = ["your streak"]')
    assert "your streak" in rewards.tap("Claim").message
    assert shop(sim)["claimed_days"] == []


def test_the_owner_s_words_add_to_the_built_in_ones_and_beat_their_excuses(phone, sim, policy):
    policy('[risk]\nrisky = ["basket"]')
    phone.open_app(SHOP)
    phone.tap("Green tea")
    assert [phone.tap(id=id).status for id in ("add", "buy")] == ["pending", "pending"]
    assert (shop(sim)["basket"], shop(sim)["orders"]) == ([], [])


def test_a_phrase_with_no_word_in_it_is_an_error_that_names_the_line(policy, cli):
    policy('[risk]\nrisky = ["*"]')
    answer = cli("policy")
    assert answer.code != 0
    assert "line 2" in answer.err
    assert "no word in it" in answer.err


def test_a_request_names_the_payee_and_amount_and_a_yes_covers_only_those(phone, sim, cli):
    allow_codes("com.example.bank")
    phone.open_app("com.example.bank")
    phone.type_text("40211873", label="Customer number")
    phone.type_text("2468", label="PIN")
    phone.tap("Log in")
    phone.wait_for_otp(enter=True, label="Code")
    phone.tap("New transfer")
    phone.type_text("Landlord", label="Recipient")
    phone.type_text("90", label="Amount")
    waiting = phone.tap("Send")
    shown = cli("approvals").out
    assert '"Recipient" = "Landlord"' in shown
    assert '"Amount" = "90"' in shown
    assert cli("approve", waiting.approval_id).code == 0

    phone.type_text("900", label="Amount")
    again = phone.tap("Send")
    assert again.status == "pending"
    assert again.approval_id != waiting.approval_id
    assert sim.state()["apps"]["com.example.bank"]["transfers"] == []
