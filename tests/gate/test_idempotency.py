"""A repeat with the same key gets the first result, and touches nothing."""

import pytest
from support.phone_state import SHOP, by_hand, facts, must, outcome, received


def test_a_repeat_from_another_command_returns_the_stored_result(cli, sim, device):
    by_hand(device, SHOP, "Green tea")
    first, again = (cli("tap", "Add to basket", "--idempotency-key", "k", "--json").json for _ in range(2))
    assert "nothing was done again" in again.pop("notes")[-1]
    first.pop("notes", None)
    assert (again, facts(sim, SHOP)["basket"]) == (first, ["Green tea"])


def test_another_key_is_another_action(product, sim):
    must(*(product.tap("Add to basket", idempotency_key=key) for key in ("one", "two")))
    assert len(received(sim)) == 2


def test_a_key_cannot_be_used_for_a_different_call(product, sim):
    must(product.tap("Add to basket", idempotency_key="k"))
    assert outcome(product.key("home", idempotency_key="k")) == ("failed", "idempotency_key_reused")
    assert received(sim) == ["Add to basket"]


def test_a_stored_failure_stays_one_even_if_the_call_would_now_work(phone, sim):
    assert phone.tap("Rewards", idempotency_key="k").status == "failed"
    must(phone.open_app(SHOP))
    assert (outcome(phone.tap("Rewards", idempotency_key="k")), received(sim)) == (("failed", "not_found"), [])


def test_a_pending_call_goes_through_once_with_the_same_key(product, sim, owner):
    owner.answer(product.tap("Buy now", idempotency_key="k").approval_id, yes=True)
    must(*(product.tap("Buy now", idempotency_key="k") for _ in range(2)))
    assert facts(sim, SHOP)["orders"] == ["Green tea"]


def test_being_turned_away_does_not_use_up_a_key(product, sim, owner):
    owner.take_over("sim")
    assert outcome(product.tap("Add to basket", idempotency_key="k")) == ("failed", "device_busy")
    owner.hand_back("sim")
    must(product.tap("Add to basket", idempotency_key="k"))
    assert received(sim) == ["Add to basket"]


@pytest.mark.parametrize("obstacle", ["take-over", "broken policy", "spent budget", "another holder", "no link"])
def test_nothing_that_would_stop_a_new_call_makes_a_repeat_read_as_failed(
    product, sim, owner, policy, connect, obstacle
):
    other = connect()
    must(product.tap("Add to basket", idempotency_key="k"))
    {
        "take-over": lambda: owner.take_over("sim"),
        "broken policy": lambda: policy("mode ="),
        "spent budget": lambda: policy("max_actions = 1"),
        "another holder": lambda: None,
        "no link": lambda: sim.fault("offline"),
    }[obstacle]()
    must(other.tap("Add to basket", idempotency_key="k"))
    assert received(sim) == ["Add to basket"]


def test_a_key_lasts_a_week(product, sim, skip_minutes):
    must(product.tap("Add to basket", idempotency_key="k"))
    for days, taps in ((6, 1), (2, 2)):
        skip_minutes(days * 24 * 60)
        must(product.observe(), product.tap("Add to basket", idempotency_key="k"))
        assert len(received(sim)) == taps
