"""A batch halts at the first step that is not done, and says how far it got."""

import json

import pytest
from support.phone_state import SHOP, facts, launches, must, outcome, received, ref_of

from phonewright.errors import UsageError

OPEN = {"action": "open_app", "app": SHOP}


def tap(text):
    return {"action": "tap", "text": text}


def statuses(result):
    return [step.status for step in result.steps]


def test_each_step_finds_its_target_on_the_screen_that_the_last_one_left(phone, sim):
    result = phone.batch([OPEN, tap("Rewards"), tap("Claim")])
    assert (result.status, statuses(result)) == ("done", ["done"] * 3)
    assert facts(sim, SHOP)["claimed_days"] == [1]
    assert "Reward claimed" in result.screen


def test_a_miss_halts_the_batch_and_reports_what_was_carried_out(cli, sim):
    ran = cli("batch", "-", "--json", stdin=json.dumps([OPEN, tap("Rewards"), tap("Nowhere"), tap("Claim")]))
    assert (ran.code, [step["status"] for step in ran.json["steps"]]) == (1, ["done", "done", "failed"])
    assert "Steps 1 to 2 were carried out" in ran.json["message"]
    assert received(sim) == ["Rewards"]


def test_a_step_that_needs_the_owner_halts_the_batch(product, sim):
    result = product.batch([tap("Add to basket"), tap("Buy now"), {"action": "key", "key": "home"}])
    assert (result.exit_code, statuses(result), received(sim)) == (3, ["done", "pending"], ["Add to basket"])
    assert result.approval_id == result.steps[1].approval_id


def test_with_its_key_a_pending_batch_goes_on_from_the_step_that_waited(product, sim, owner):
    steps = [tap("Add to basket"), tap("Buy now"), {"action": "key", "key": "home"}]
    first = product.batch(steps, idempotency_key="tea")
    assert product.batch(steps, idempotency_key="tea").approval_id == first.approval_id
    owner.answer(first.approval_id, yes=True)
    for _ in range(2):
        assert statuses(product.batch(steps, idempotency_key="tea")) == ["done"] * 3
    assert received(sim) == ["Add to basket", "Buy now $3.50", "HOME"]


def test_a_batch_that_waits_goes_on_after_the_yes(connect, sim, owner, when_asked):
    when_asked(lambda request: owner.answer(request.id, yes=True))
    must(connect(wait=60).batch([OPEN, tap("Green tea"), tap("Buy now"), {"action": "key", "key": "home"}]))
    assert (facts(sim, SHOP)["orders"], received(sim)[-1]) == (["Green tea"], "HOME")


def test_a_step_whose_outcome_is_unknown_halts_the_batch(product, sim):
    sim.fault("cut_after", "input tap", times=1)
    result = product.batch([tap("Add to basket"), tap("Add to basket")])
    assert (result.status, received(sim)) == ("unknown", ["Add to basket"])
    assert "may have happened" in " ".join(result.notes)


def test_refs_keep_the_meaning_that_the_caller_was_shown(phone, sim):
    shown = phone.open_app(SHOP).screen
    result = phone.batch([{"action": "tap", "ref": ref_of(shown, each)} for each in ("Green tea", "Green coffee")])
    assert (statuses(result), outcome(result)) == (["done", "failed"], ("failed", "stale_ref"))
    assert len(received(sim)) == 1


def test_a_last_step_that_looks_gives_the_whole_screen_and_its_picture(product):
    result = product.batch([tap("Add to basket"), {"action": "observe", "screenshot": True}])
    assert "Buy now" in result.screen
    assert result.screenshot.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("steps", "complaint"),
    [
        ([], "1 to 200"),
        (OPEN, "1 to 200"),
        ([OPEN] * 201, "1 to 200"),
        ([OPEN, "tap"], "Step 2"),
        ([OPEN, {"action": "approve", "id": "r1"}], "Step 2"),
        ([OPEN, {"action": "tap", "txet": "OK"}], "Step 2: tap: txet"),
        ([OPEN | {"idempotency_key": "k"}, tap("Rewards") | {"idempotency_key": "k"}], "same idempotency key"),
    ],
)
def test_a_mistake_in_any_step_is_found_before_the_first_runs(phone, sim, steps, complaint):
    with pytest.raises(UsageError, match=complaint):
        phone.batch(steps)
    assert launches(sim) == []


def test_an_empty_key_is_an_error_and_not_the_same_as_none(phone, sim):
    with pytest.raises(UsageError, match="idempotency key"):
        phone.batch([OPEN], idempotency_key="")
    assert launches(sim) == []
