"""One routine calls another."""

import pytest
from support.cli import do, install, save, shop, taps

REWARDS = 'PARAMS = {"code": "TEA10"}\nopen_app("Shop", fresh=True)\ntap("Rewards")\nPARAMS["code"]\n'
CLAIM = 'open_app("Shop", fresh=True)\ntap("Rewards")\ntap("Claim")\ncheckpoint("claimed", text="Reward claimed")\n'
BUY = 'open_app("Shop", fresh=True)\ntap("Green tea")\ntap("Buy now")\n'


def run(cli, name="task", verb="run", *more):
    return cli("routine", verb, name, "--json", *more).json


def test_it_takes_parameters_and_gives_its_value(cli, sim):
    install(cli, REWARDS, "rewards")
    install(cli, 'code = run_routine("Rewards", code="MINT5")\ntype_text(code, label="Promo code")\n[code]\n')
    assert "Runs the latest approved version of: rewards" in do(cli, "routine show task").out
    ran = run(cli)
    assert (ran["value"], sim.state()["fields"]["promo"]) == (["MINT5"], "MINT5")
    assert [step["line"] for step in ran["steps"]] == [1, 1, 2]


def test_only_an_approved_version_runs_and_none_is_begun_without_one(cli, sim):
    save(cli, CLAIM, "claim")
    install(cli, 'key("home")\nrun_routine("claim")\n')
    assert (run(cli)["status"], sim.inputs()) == ("pending", [])
    do(cli, "routine approve claim --yes")
    save(cli, BUY, "claim")
    assert (run(cli)["status"], shop(sim)["claimed_days"], shop(sim)["orders"]) == ("done", [1], [])


def test_it_heals_once_for_all_that_call_it(cli, sim):
    install(cli, CLAIM, "claim")
    for name in ("first", "second"):
        install(cli, 'run_routine("claim")\n', name)
    run(cli, "first")
    sim.reset(shop_version=2)
    repair = run(cli, "first")["run"]["repair"]
    assert (repair["routine"], repair["version"], '+tap("Claim reward")' in repair["diff"]) == ("claim", 2, True)
    do(cli, f"approve {repair['approval_id']}")
    sim.reset(shop_version=2)
    assert (run(cli, "second")["run"]["heals"], shop(sim)["claimed_days"]) == ([], [1])


def test_a_heal_in_one_makes_a_later_payment_in_the_other_ask(cli, sim):
    install(cli, CLAIM, "claim")
    install(cli, f'run_routine("claim")\n{BUY}')
    do(cli, f"approve {run(cli)['approval_id']} --always")
    assert run(cli)["status"] == "done"
    sim.next_day()
    assert run(cli)["status"] == "done"
    sim.reset(shop_version=2)
    assert (run(cli)["status"] != "done", shop(sim)["orders"]) == (True, [])


def test_a_consent_is_the_callers_and_ends_with_a_new_version_of_either(cli, sim):
    install(cli, BUY, "buy")
    install(cli, 'run_routine("buy")\n')
    install(cli, 'run_routine("buy")\n', "other")
    do(cli, f"approve {run(cli)['approval_id']} --always")
    assert [run(cli, name)["status"] for name in ("task", "task", "other")] == ["done", "done", "pending"]
    install(cli, f"{BUY}# edited\n", "buy")
    assert (run(cli)["status"], shop(sim)["orders"]) == ("pending", ["Green tea"] * 2)


def test_a_consent_is_good_once_in_a_run_however_often_it_calls(cli, sim):
    install(cli, BUY, "buy")
    install(cli, 'for _ in range(2):\n    run_routine("buy")\n')
    do(cli, f"approve {run(cli)['approval_id']} --always")
    assert (run(cli)["status"], shop(sim)["orders"]) == ("pending", ["Green tea"])


def test_a_run_that_stops_inside_a_call_resumes_there(cli, sim, impatient):
    install(cli, 'open_app("Shop", fresh=True)\ntap("Catalogue")\ntap("Claim")\n', "claim")
    install(cli, 'key("home")\nrun_routine("claim")\ntap("Home")\n')
    stopped = run(cli)
    assert stopped["message"] == 'task stopped at line 2, in claim at line 3: tap("Claim")'
    assert "routine fix claim" in str(stopped["notes"])
    do(cli, "tap Rewards")
    sim.clear_log()
    assert (run(cli, "task", "resume")["status"], taps(sim)) == ("done", ["Claim", "Home"])


def test_a_called_routine_is_held_to_its_own_summary(cli, sim):
    cli("secret", "set", "pin", "--app", "com.example.shop", stdin="7391")
    install(cli, 'open_app("Shop")\ntype_secret("p" + "in", id="search")\n', "inner")
    install(cli, 'run_routine("inner")\ntype_secret("pin", id="search")\n')
    assert (run(cli)["status"], sim.state()["fields"]["search"]) == ("pending", "")


@pytest.mark.parametrize(
    ("name", "code", "said"),
    [
        ("task", 'run_routine("task")', "task calls task"),
        ("rewards", 'run_routine("outer")', "rewards calls outer calls rewards"),
        ("task", '\nrun_routine("rewrads")', "Line 2: There is no routine rewrads. Did you mean rewards?"),
        ("task", 'run_routine("rewards", cdoe="x")', "no parameter 'cdoe'"),
        ("task", 'run_routine("rewards", code=["x"])', "must be text"),
        ("task", 'run_routine("re" + "wards")', "must name its routine"),
        ("task", "call = run_routine", "must name its routine"),
    ],
)
def test_a_call_that_could_not_work_is_refused_when_it_is_saved(cli, name, code, said):
    save(cli, REWARDS, "rewards")
    save(cli, 'run_routine("rewards")', "outer")
    error = save(cli, code, name).json["error"]
    assert said in f"{error['message']} {error['remedy']}"
