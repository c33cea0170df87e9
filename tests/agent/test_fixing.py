"""Routines that are broken beyond healing, mended by the built-in agent or by another."""

import pytest
from support.cli import do, install, shop, taps
from support.fake_model import FINISH, calls, finishes

from phonewright.config import load_settings
from phonewright.gate.home import Home
from phonewright.policy.rules import Restrictions
from phonewright.tools.dispatcher import Dispatcher


def tapping(*texts):
    return [calls("phone_tap", text=text) for text in texts]


#: A replay tries each tab before it stops.
LOOKING = ["Catalogue", "Home", "Account", "Home"]


@pytest.fixture
def broken(cli, sim):
    """The routine `claim`, recorded before the rewards moved to another page."""
    do(
        cli,
        "routine record claim",
        "open Shop",
        "tap Rewards",
        "tap Claim",
        "routine stop",
        "routine approve claim --yes",
    )
    sim.configure(shop_version=3)
    sim.next_day()
    sim.clear_log()


def fix(cli, name="claim", *options):
    return cli("routine", "fix", name, "--json", *options).json


def test_the_model_gets_one_step_the_replay_goes_on_and_the_diff_awaits_approval(cli, sim, model, broken):
    assert "routine fix claim" in cli("routine", "run", "claim").out
    model.will(model.taps("Account"), model.taps("Loyalty club"))
    result = fix(cli)
    assert (result["status"], result["task"]["model_calls"], len(model.requests)) == ("done", 2, 2)
    assert (taps(sim), len(shop(sim)["claimed_days"])) == ([*LOOKING, "Account", "Loyalty club", "Claim"], 2)
    assert [each["kind"] for each in sim.inputs()].count("launch") == 1
    assert 'tap("Rewards")' in model.told(0) and "Daily rewards" in model.told(0) and "Claim" not in model.told(0)
    repair = result["run"]["repair"]
    assert [line for line in repair["diff"].splitlines() if line[1:4] == "tap"] == [
        '-tap("Rewards")',
        '+tap("Account")',
        '+tap("Loyalty club")',
        ' tap("Claim")',
    ]
    sim.next_day()
    assert cli("routine", "run", "claim").code == 1
    do(cli, f"approve {repair['approval_id']}", "routine run claim")
    assert (len(shop(sim)["claimed_days"]), len(model.requests)) == (3, 2)


def test_a_model_that_only_says_it_is_done_mends_nothing(cli, sim, general, broken):
    for wrong in ([], ["Account"]):
        sim.clear_log()
        general.will(*tapping(*wrong), finishes())
        result = fix(cli)
        assert (result["status"], taps(sim), general.script) == ("failed", LOOKING * (not wrong) + wrong, [])
    assert do(cli, "routine list --json").json[0]["repair_on_offer"] is None


def test_an_outside_agent_mends_it_through_the_tools(cli, sim, broken):
    with Home(load_settings()) as home:
        dispatcher = Dispatcher(home, None, Restrictions(), is_shared=False)
        assert "not waiting" in dispatcher.call("phone_routine_fix", {"name": "claim", "finished": True}).message
        told = dispatcher.call("phone_routine_fix", {"name": "claim"})
        assert 'tap("Rewards")' in told.message and "Account" in told.screen
        for text in ("Catalogue", "Home", "Account", "Loyalty club"):
            dispatcher.call("phone_tap", {"text": text})
        result = dispatcher.call("phone_routine_fix", {"name": "claim", "finished": True})
    assert (result.status, len(shop(sim)["claimed_days"])) == ("done", 2)
    assert '+tap("Loyalty club")' in result.run["repair"]["diff"] and "Catalogue" not in result.run["repair"]["diff"]


def test_what_another_routine_did_meanwhile_is_no_mending(cli, sim):
    install(cli, 'open_app("Shop")\ntap("Bonuses")')
    install(cli, 'tap("Catalogue")', "other")
    assert [cli("routine", "run", name).code for name in ("task", "other")] == [1, 0]
    with Home(load_settings()) as home:
        dispatcher = Dispatcher(home, None, Restrictions(), is_shared=False)
        assert "Other work" in dispatcher.call("phone_routine_fix", {"name": "task", "finished": True}).message


def test_parameters_comments_and_blocks_survive_two_mendings(cli, sim, general):
    code = """PARAMS = {"item": "tea"}
open_app("Shop")
if True:
    # Look for it.
    type_text(
        PARAMS["item"], label="Query")
    key("enter")
    tap("First hit")
checkpoint("open", text="Product details")
"""
    install(cli, code)
    general.will(
        calls("phone_type_text", text="cocoa", label="Search the shop"), finishes(), *tapping("Green cocoa"), finishes()
    )
    result = fix(cli, "task", "--param", "item=cocoa")
    assert (result["status"], shop(sim)["query"], len(general.requests)) == ("done", "cocoa", 4)
    assert 'is "cocoa"' in general.told(0)
    assert do(cli, "routine show task --version 2 --json").json["code"].splitlines()[3:7] == [
        "    # Look for it.",
        '    type_text(PARAMS["item"], label="Search the shop")',
        '    key("enter")',
        '    tap("Green cocoa")',
    ]


def test_after_a_mending_a_risky_step_asks_and_the_repair_outlasts_the_wait(cli, sim, general, policy):
    policy('mode = "autonomous"')
    install(cli, 'open_app("Shop")\ntap("Oolong")\ntap("Buy now")\ncheckpoint("bought", text="Order placed")\n')
    general.will(*tapping("Green tea"), finishes())
    waiting = fix(cli, "task")
    assert (waiting["status"], shop(sim)["orders"]) == ("pending", [])
    do(cli, f"approve {waiting['approval_id']}")
    result = fix(cli, "task")
    assert (result["status"], shop(sim)["orders"], len(general.requests)) == ("done", ["Green tea"], 2)
    assert '+tap("Green tea")' in result["run"]["repair"]["diff"]


def test_whatever_is_tapped_in_place_of_a_risky_step_asks(cli, sim, general):
    install(cli, 'open_app("Shop")\ntap("Pay now")\ncheckpoint("paid", text="Daily rewards")\n')
    general.will(*tapping("Rewards"))
    waiting = fix(cli, "task")
    assert (waiting["status"], taps(sim)) == ("pending", [])
    do(cli, f"approve {waiting['approval_id']}")
    result = fix(cli, "task")
    assert (result["status"], taps(sim), len(general.requests)) == ("done", ["Rewards"], 1)
    assert 'tap("Rewards", sensitive=' in result["run"]["repair"]["diff"]


def test_a_later_checkpoint_does_not_stand_for_a_button_on_the_way(cli, sim, general):
    steps = 'tap("Teas")\ntap("Add", inside="Green tea")\ntap("Rewards")\ncheckpoint("there", text="Daily rewards")'
    install(cli, f'open_app("Shop")\n{steps}')
    general.will(*tapping("Rewards"), finishes())
    assert (fix(cli, "task")["status"], shop(sim)["basket"]) == ("failed", [])


def test_the_routine_does_not_go_on_without_the_text_that_it_types(cli, sim, general):
    install(cli, 'open_app("Shop")\ntype_text("tea", label="Query")\nkey("enter")')
    general.will(calls("phone_type_text", text="cocoa", label="Search the shop"), finishes())
    assert ("was not entered" in fix(cli, "task")["message"], shop(sim)["query"]) == (True, "")


def test_a_payment_that_the_model_went_on_to_make_is_not_made_again(cli, sim, general):
    install(cli, 'open_app("Shop")\ntap("Oolong")\ntap("Buy now")')
    general.will(*tapping("Green tea", "Buy now"), calls("phone_key", key="back"), finishes())
    do(cli, f"approve {fix(cli, 'task')['approval_id']}")
    assert ("line 3 would repeat" in fix(cli, "task")["message"], shop(sim)["orders"]) == (True, ["Green tea"])


def test_a_last_step_that_only_the_model_vouches_for_is_not_done(cli, sim, general):
    install(cli, 'open_app("Shop")\ntap("Bonuses")')
    general.will(*tapping("Catalogue"), finishes())
    result = fix(cli, "task")
    assert (result["status"], '+tap("Catalogue")' in result["run"]["repair"]["diff"]) == ("unknown", True)


def test_a_run_that_has_paid_is_not_made_again_to_find_its_break(cli, sim, model):
    install(cli, 'open_app("Shop", fresh=True)\ntap("Green tea")\ntap("Buy now")\ntap("Receipt")\n')
    do(cli, f"approve {cli('routine', 'run', 'task', '--json').json['approval_id']}")
    assert cli("routine", "run", "task").code == 5
    do(cli, "key home")
    model.will(FINISH)
    assert ("--restart" in fix(cli, "task")["error"]["remedy"], model.requests, len(shop(sim)["orders"])) == (
        True,
        [],
        1,
    )


def test_a_routine_that_works_needs_no_model(cli, sim, model):
    install(cli, 'open_app("Shop")\n')
    assert ("nothing to mend" in fix(cli, "task")["message"], model.requests) == (True, [])
