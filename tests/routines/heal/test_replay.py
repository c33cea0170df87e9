"""A routine on an app that has changed: what the phone receives, and what the owner is told and offered."""

import pytest
from support.cli import do, install, shop, taps
from support.dumps import button, field, line, node, text

CLAIM = """open_app("Shop", fresh=True)
tap("Rewards")
tap(id="claim")  # today's
checkpoint("got it", text="Reward claimed")
"""

OPENED = [text("Details", line(0))]


def heals(result):
    return [(each["kind"], each["state"]) for each in result["run"]["heals"]]


def versions(home):
    return sorted(folder.name for folder in (home / "routines" / "task").iterdir())


def tapped_lines(sim):
    return [int(each["y"]) // 100 for each in sim.inputs() if each["kind"] == "tap"]


def test_an_update_is_healed_confirmed_and_offered_and_nothing_is_rewritten(claim, sim, run, home, cli):
    before = (home / "routines/task/1/routine.py").read_text()
    sim.configure(shop_version=2)
    result = run()
    assert (result["status"], shop(sim)["claimed_days"]) == ("done", [1, 2])
    assert taps(sim) == ["Rewards", "Promo code", "Claim reward"]
    assert heals(result) == [("checkpoint", "confirmed"), ("target", "confirmed")]
    offer = result["run"]["repair"]
    assert '-tap("Claim")\n+tap("Claim reward")' in offer["diff"]
    assert (home / "routines/task/1/routine.py").read_text() == before
    assert offer["diff"].splitlines()[-1] in do(cli, f"approvals {offer['approval_id']}").out


def test_the_approved_version_goes_on_running_and_the_same_repair_is_offered_once(claim, sim, run, home, cli):
    sim.configure(shop_version=2)
    first = run()
    sim.next_day()
    second = run()
    assert (second["status"], second["run"]["version"]) == ("done", 1)
    assert second["run"]["repair"]["approval_id"] == first["run"]["repair"]["approval_id"]
    assert versions(home) == ["1", "2"]
    assert "repair 2 is on offer" in do(cli, "routine list").out


def test_once_approved_the_repair_runs_with_nothing_to_heal(claim, sim, run, cli):
    sim.configure(shop_version=2)
    do(cli, f"approve {run()['run']['repair']['approval_id']}")
    sim.next_day()
    result = run()
    assert (result["status"], result["run"]["version"], heals(result)) == ("done", 2, [])
    assert shop(sim)["claimed_days"] == [1, 2, 3]


def test_without_healing_it_stops_at_the_first_miss_with_the_repair_ready(claim, sim, run, cli):
    sim.configure(shop_version=2)
    result = run("--no-heal")
    assert (result["status"], shop(sim)["claimed_days"]) == ("failed", [1])
    assert heals(result)[-1] == ("target", "proposed")
    do(cli, "routine approve task --yes")
    assert (run("--no-heal")["status"], shop(sim)["claimed_days"]) == ("done", [1, 2])


def test_a_heal_that_the_next_checkpoint_does_not_bear_out_is_not_offered(
    claim, sim, run, home, monkeypatch, impatient
):
    monkeypatch.setattr(
        "phonewright.routines.replay.hooks.checkpoints.is_reached", lambda s, *_, **__: "claimed" not in str(s.selector)
    )
    monkeypatch.setattr("phonewright.routines.replay.hooks.checkpoints.is_reworded", lambda *_, **__: False)
    sim.configure(shop_version=2)
    result = run()
    assert (result["error"]["code"], heals(result)) == ("checkpoint_missed", [("target", "doubted")])
    assert "may have been the wrong thing" in " ".join(result["notes"])
    assert versions(home) == ["1"]


def test_a_hand_written_routine_learns_on_its_first_good_run_and_then_heals(cli, sim, run):
    install(cli, CLAIM)
    sim.configure(shop_version=2)
    assert (run()["error"]["code"], shop(sim)["claimed_days"]) == ("not_found", [])
    sim.configure(shop_version=1)
    assert run()["status"] == "done"
    sim.next_day()
    sim.configure(shop_version=2)
    result = run()
    assert (result["status"], result["run"]["version"], shop(sim)["claimed_days"]) == ("done", 1, [1, 2])
    assert '+tap("Claim reward")  # today\'s' in result["run"]["repair"]["diff"]


def test_what_was_learnt_goes_with_an_export(cli, sim, run, tmp_path):
    install(cli, CLAIM)
    run()
    do(
        cli,
        f"routine export task {tmp_path / 'copy'}",
        f"routine import {tmp_path / 'copy'}",
        "routine approve copy -y",
    )
    sim.next_day()
    sim.configure(shop_version=2)
    do(cli, "routine run copy")
    assert shop(sim)["claimed_days"] == [1, 2]


def test_a_computed_selector_is_repaired_in_the_memory_alone(cli, sim, run):
    install(cli, 'button = "claim"\n' + CLAIM.replace('id="claim"', "id=button"))
    run()
    sim.next_day()
    sim.configure(shop_version=2)
    diff = run()["run"]["repair"]["diff"]
    assert ("tap(" not in diff, 'in place of id="claim"' in diff) == (True, True)
    do(cli, "routine approve task --yes")
    sim.next_day()
    assert (heals(run()), shop(sim)["claimed_days"]) == ([], [1, 2, 3])


def test_the_first_row_stays_the_first_row_whatever_it_was_yesterday(cli, sim, app, run):
    def inbox(*subjects):
        return [text("Inbox", line(0)), *(button(s, line(at), id="row") for at, s in enumerate(subjects, 1))]

    install(cli, 'tap(id="row", nth=1)')
    app(inbox("Invoice", "Holiday"))
    run()
    app(inbox("Tickets", "Invoice", "Holiday"), OPENED)
    assert (run()["status"], tapped_lines(sim)) == ("done", [1])


def test_a_target_that_has_moved_off_the_screen_is_scrolled_to(cli, sim, teach, run, home):
    code = teach("open Shop", "tap Catalogue", "scroll --until 'Lemon cocoa'", "tap 'Lemon cocoa'")
    install(cli, "".join(each for each in code.splitlines(True) if not each.startswith("scroll_until")))
    sim.clear_log()
    result = run()
    assert (result["status"], taps(sim)[-1].startswith("Lemon cocoa")) == ("done", True)
    assert '+scroll_until("Lemon cocoa")\n tap("Lemon cocoa")' in result["run"]["repair"]["diff"]


def test_a_target_that_is_nowhere_in_the_list_ends_the_search_with_nothing_tapped(cli, sim, teach, run, home):
    teach("open Shop", "tap Catalogue", "tap 'Green cocoa'")
    for name in ("routine.py", "memory.json"):
        file = home / "routines/task/1" / name
        file.write_text(file.read_text().replace("Green cocoa", "Plum jam"))
    do(cli, "routine approve task --yes")
    sim.clear_log()
    result = run()
    assert (result["status"], result["error"]["code"], taps(sim)) == ("failed", "not_found", ["Catalogue"])


def test_a_rating_prompt_is_put_off(claim, sim, run, home):
    sim.configure(rating_prompt=True)
    assert run()["status"] == "done"
    assert (taps(sim), versions(home)) == (["Rewards", "Not now", "Promo code", "Claim"], ["1"])


def test_a_pop_up_that_is_slow_to_close_is_not_tapped_again(cli, sim, run):
    install(cli, 'tap("Rewards")\n')
    do(cli, "open Shop")
    sim.pop_up("Enjoying the app?", "Leave us a rating.", "Rate us", "Not now")
    sim.fault("slow_screen", "600")
    assert (run()["status"], taps(sim)) == ("failed", ["Not now"])


def test_without_healing_a_pop_up_stops_the_run_and_the_repair_closes_it(claim, sim, run):
    sim.configure(rating_prompt=True)
    result = run("--no-heal")
    assert (result["status"], taps(sim)) == ("failed", ["Rewards"])
    assert '+if exists("Not now"):\n+    tap("Not now")' in result["run"]["repair"]["diff"]


@pytest.mark.parametrize(
    ("words", "buttons", "is_put_off"),
    [
        ("A new version is here", ["Update", "Later"], True),
        ("喜欢的话，给个好评吧", ["去好评", "下次再说"], True),
        ("Enjoying the app?", ["Rate us", "Cancel"], False),
        ("We saw a sign-in from Lagos. Was it you?", ["Review", "Not now"], False),
        ("New version: your plan renews at $9.99", ["Manage", "Later"], False),
        ("Finish setting up", ["Continue", "Not now"], False),
    ],
)
def test_only_a_plainly_harmless_pop_up_is_touched(cli, sim, app, run, words, buttons, is_put_off):
    choices = (button(name, line(at)) for at, name in enumerate(buttons, 10))
    dialog = node("LinearLayout", (0, 800, 1000, 1200), text(words, line(8)), *choices)
    install(cli, 'tap("Account")')
    app([dialog], [button("Account", line(2))], OPENED)
    assert (run()["status"], tapped_lines(sim)) == (("done", [11, 2]) if is_put_off else ("failed", []))


def form(words, *more):
    return [text("Gift card", line(0)), button(words, line(5), id="gift_primary"), button("Help", line(6)), *more]


@pytest.mark.parametrize("now", ["Send gift", "Go"], ids=["still risky", "no longer sounds risky"])
def test_a_healed_step_that_is_risky_asks_even_where_nothing_else_would(policy, app, teach, run, sim, cli, now):
    policy('mode = "autonomous"')
    done = [text("On its way", line(0))]
    app(form("Send"), done)
    teach("tap Send")
    app(form(now), done)
    result = run()
    assert (result["status"], tapped_lines(sim)) == ("pending", [])
    assert "has changed since the routine was approved" in result["error"]["message"]
    assert cli("approve", result["approval_id"], "--always").code == 1
    do(cli, f"approve {result['approval_id']}")
    assert (run()["status"], tapped_lines(sim)) == ("done", [5])


def test_a_risky_step_asks_while_an_earlier_heal_is_unconfirmed(policy, app, cli, run, sim):
    policy('mode = "autonomous"')
    install(cli, 'tap(text="Small", exact=True)\ntap("Send")')
    app(*[form("Send", button("Small", line(2)))] * 2, OPENED)
    assert run()["status"] == "done"
    app(*[form("Send", button("Small box", line(2)))] * 2, OPENED)
    assert (run()["status"], tapped_lines(sim)) == ("pending", [2])


def test_it_still_asks_once_a_checkpoint_has_confirmed_the_page(policy, app, cli, run, sim):
    policy('mode = "autonomous"')
    install(cli, 'tap(text="Small", exact=True)\ncheckpoint("chosen", text="Gift card")\ntap("Send")')
    app(*[form("Send", button("Small", line(2)))] * 2, OPENED)
    assert run()["status"] == "done"
    app(*[form("Send", button("Small box", line(2)))] * 2, OPENED)
    result = run()
    assert (result["status"], heals(result), tapped_lines(sim)) == ("pending", [("target", "confirmed")], [2])


def results(*names):
    rows = (button(name, line(at)) for at, name in enumerate(names, 2))
    return [text("Results", line(0)), field(line(1), hint="Search"), *rows]


@pytest.mark.parametrize(
    ("value", "shown", "tapped"),
    [
        ("Oslo", ["Paris", "Oslo East", "Rome"], []),
        ("Bergen", ["Paris", "Oslo", "Rome"], []),
        ("Bergen", ["Paris", "Bergen East", "Rome"], []),
        ("Bergen", ["Bergen East", "Oslo", "Bergen"], [4]),
    ],
)
@pytest.mark.parametrize("is_exported", [False, True])
def test_a_parameter_finds_its_own_row_whole_or_none(app, cli, run, sim, tmp_path, value, shown, tapped, is_exported):
    install(cli, 'PARAMS = {"to": "Oslo"}\ntap(PARAMS["to"])')
    app(results("Paris", "Oslo", "Rome"), OPENED)
    assert run()["status"] == "done"
    if is_exported:
        folder = tmp_path / "task"
        do(cli, f"routine export task {folder}", f"routine import {folder}", "routine approve task --yes")
    app(results(*shown), OPENED)
    assert (run("-p", f"to={value}")["status"], tapped_lines(sim)) == ("done" if tapped else "failed", tapped)
