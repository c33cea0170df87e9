"""Risky steps, versions that are not approved, and repairs after an app update."""

import pytest
from support.cli import do, save, shop, taps
from support.schedules import ADD, BUY, QUICK, basket, quick_runs, statuses


@pytest.fixture
def asked(schedule, tick, sim, cli, notices):
    """The request of a run on a locked phone, which has added to the basket and waits to buy."""
    schedule(BUY)
    cli("schedule", "pin", "set", "-d", "sim", stdin="2468")
    sim.configure(lock_pin="2468")
    sim.sleep()
    [outcome] = tick("08:00")
    assert (outcome.status, shop(sim)["orders"], sim.state()["locked"]) == ("pending", [], True)
    return outcome.result.approval_id


@pytest.fixture
def updated(cli, sim, set_clock):
    """A recorded routine whose app has since been updated."""
    steps = ("routine record claim", "open Shop", "tap Rewards", "tap Claim", "routine stop")
    do(cli, *(f"{step} -d sim" for step in steps), "routine approve claim --yes")
    sim.configure(shop_version=2)
    sim.next_day()
    sim.clear_log()


def test_a_risky_step_waits_and_goes_on_after_a_yes_repeating_nothing(asked, tick, sim, cli, notices):
    assert [each.title for each in notices] == [
        'Phonewright: Tap "Buy now $3.50" in com.example.shop',
        "Phonewright: task waits for you",
    ]
    assert f"phonewright approve {asked}" in notices[0].body and asked in notices[1].body
    sim.clear_log()
    assert (tick("08:05"), sim.inputs()) == ([], [])
    do(cli, f"approve {asked}")
    assert (statuses(tick("09:30")), tick("09:31"), sim.state()["locked"]) == (["done"], [], True)
    assert (basket(sim), shop(sim)["orders"]) == (["Green tea"], ["Green tea"])


def test_a_no_ends_the_run(asked, tick, sim, cli):
    do(cli, f"deny {asked}")
    assert (statuses(tick("08:05")), tick("08:06"), shop(sim)["orders"]) == (["refused"], [], [])


def test_silence_ends_the_run_when_its_request_expires(asked, tick, sim, opened, notices):
    opened.store.change("UPDATE requests SET expires = 1 WHERE id = ?", asked)
    assert (statuses(tick("09:01")), shop(sim)["orders"], "has expired" in notices[-1].body) == (["failed"], [], True)


def test_yesterdays_run_ends_when_todays_is_due(asked, tick, sim, cli):
    do(cli, f"approve {asked}")
    assert statuses(tick("+1 08:00"))[0] == "failed"
    assert (len(basket(sim)), len(shop(sim)["orders"]) <= 1) == (2, True)


def test_a_run_that_waited_through_a_pause_does_not_go_on(asked, tick, sim, cli, set_clock):
    do(cli, "schedule pause task", f"approve {asked}")
    assert tick("08:05") == []
    set_clock("+5 09:00")
    do(cli, "schedule resume task")
    assert (statuses(tick("+5 09:01")), shop(sim)["orders"]) == (["failed"], [])


def test_a_run_that_the_owner_finished_by_hand_is_left_at_that(schedule, tick, sim, cli):
    schedule(BUY)
    [outcome] = tick("08:00")
    do(cli, f"approve {outcome.result.approval_id}", "routine resume task -d sim")
    assert (statuses(tick("08:05")), shop(sim)["orders"]) == (["superseded"], ["Green tea"])


def test_a_run_that_waits_holds_up_no_other_and_taps_nothing_on_another_screen(schedule, tick, sim, cli):
    schedule(BUY)
    schedule('open_app("com.example.bank")\n', name="other")
    waiting, other = tick("08:00")
    do(cli, f"approve {waiting.result.approval_id}")
    sim.clear_log()
    [ended] = tick("08:01")
    assert (other.status, ended.status, sim.inputs(), "another schedule" in ended.message) == (
        "done",
        "failed",
        [],
        True,
    )


def test_standing_consent_lets_it_buy_every_morning(asked, tick, sim, cli):
    do(cli, f"approve {asked} --always")
    assert (statuses([*tick("08:01"), *tick("+1 08:00")]), len(shop(sim)["orders"])) == (["done", "done"], 2)


def test_a_routine_that_is_not_approved_runs_only_if_the_yes_comes_in_time(cli, sim, set_clock, tick):
    save(cli, QUICK)
    assert "not approved yet" in do(cli, "schedule add task --at 08:00 --tz UTC -d sim").out
    assert (statuses([*tick("08:00"), *tick("09:01"), *tick("+1 08:00")]), sim.inputs()) == (
        ["pending", "failed", "pending"],
        [],
    )
    save(cli, QUICK * 2)
    do(cli, "routine approve task --yes")
    assert (statuses(tick("+1 08:30")), quick_runs(sim)) == (["done"], 2)


def test_a_draft_does_not_replace_or_stop_the_approved_version(schedule, tick, sim, cli, notices):
    schedule(QUICK)
    save(cli, ADD)
    assert (statuses(tick("08:00")), quick_runs(sim), basket(sim)) == (["done"], 1, [])
    assert "version 1, because version 2 is not approved" in notices[-1].body
    do(cli, "routine approve task --yes")
    assert (statuses(tick("+1 08:00")), quick_runs(sim), basket(sim)) == (["done"], 1, ["Green tea"])


def test_a_routine_that_was_edited_in_place_does_not_run(schedule, tick, sim, home):
    schedule(QUICK)
    [file] = (home / "routines" / "task").rglob("*.py")
    file.write_text(ADD)
    assert (statuses(tick("08:00")), sim.inputs()) == (["pending"], [])


def test_it_stops_at_the_first_miss_and_offers_the_repair_once(updated, tick, sim, cli, notices):
    do(cli, "schedule add claim --at 08:00 --tz UTC -d sim")
    assert (statuses([*tick("08:00"), *tick("+1 08:00")]), taps(sim)) == (["failed"] * 2, ["Rewards"] * 2)
    assert [each.title.removeprefix("Phonewright: ") for each in notices] == [
        "Approve version 2 of the routine claim, a repair",
        *["claim failed"] * 2,
    ]
    for part in ('+tap("Claim reward")', "Version 2 has the repair"):
        assert part in notices[-1].body
    [request] = do(cli, "approvals --json").json
    do(cli, f"approve {request['id']}")
    assert (statuses(tick("+2 08:00")), shop(sim)["claimed_days"]) == (["done"], [1, 2])


def test_with_healing_on_it_finishes_and_still_rewrites_nothing(updated, tick, sim, cli, notices):
    do(cli, "schedule add claim --at 08:00 --tz UTC --heal -d sim")
    [outcome] = tick("08:00")
    assert (outcome.status, outcome.result.run["version"], shop(sim)["claimed_days"]) == ("done", 1, [1, 2])
    assert 'Button "Claim" is now Button "Claim reward"' in notices[-1].body
    assert [each["version"] for each in do(cli, "approvals --json").json] == [2]


def test_a_run_that_paid_and_stopped_holds_up_the_next_day(schedule, tick, sim, cli):
    schedule('open_app("Shop", fresh=True)\ntap("Green tea")\ntap("Buy now")\nwait_for("Never", timeout=0)')
    do(cli, f"approve {tick('08:00')[0].result.approval_id} --always")
    assert statuses(tick("08:05")) == ["unknown"]
    sim.clear_log()
    assert (statuses(tick("+1 08:00")), sim.inputs(), shop(sim)["orders"]) == (["refused"], [], ["Green tea"])
