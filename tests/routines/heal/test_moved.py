"""Updates mostly move things: behind a menu, a drawer or a tab, or nearer by a page."""

import pytest
from support.cli import CLOCK, do, facts, install, shop, taps
from support.dumps import button, line, node, text

pytestmark = pytest.mark.usefixtures("impatient")

CLAIM_IF_THERE = 'open_app("Shop", fresh=True)\ntap("Rewards")\nif exists({0}):\n    tap({0})\n'


def changes(result):
    return [each for each in result["run"]["repair"]["diff"].splitlines() if each[1:4] == "tap" and each[0] != " "]


@pytest.mark.parametrize(("version", "opener"), [(2, "More options"), (3, "Open navigation drawer")])
def test_a_target_is_found_behind_a_menu_or_a_drawer(cli, sim, teach, run, version, opener):
    teach("open Clock", "tap Timer", "tap Start")
    sim.reset(clock_version=version)
    result = run()
    assert (result["status"], facts(sim, CLOCK)["timer_running"]) == ("done", True)
    assert changes(result) == [f'+tap(label="{opener}", exact=True)']
    do(cli, "routine approve task --yes")
    sim.reset(clock_version=version)
    assert (run()["run"]["heals"], taps(sim)) == ([], [opener, "Timer", "Start"])


def test_without_healing_no_menu_is_opened(sim, teach, run):
    teach("open Clock", "tap Timer", "tap Start")
    sim.reset(clock_version=2)
    assert (run("--no-heal")["status"], taps(sim)) == ("failed", [])


def test_tabs_that_do_not_have_it_are_left_as_they_were(claim, sim, run):
    sim.configure(shop_version=3)
    result = run()
    assert (result["error"]["code"], taps(sim)) == ("not_found", ["Catalogue", "Home", "Account", "Home"])
    assert "Corner Shop" in result["screen"]


def tabs(current, *content):
    names = enumerate(["Home", "Library", "You"])
    bar = [button(name, line(19, at * 333, at * 333 + 333), selected=name == current) for at, name in names]
    return [text(f"{current} page", line(0)), *content, node("LinearLayout", line(19), *bar)]


@pytest.mark.parametrize(("name", "page", "is_found"), [("Downloads", "Downloads", True), ("Add", "New song", False)])
def test_a_way_in_is_found_on_another_tab_and_a_command_is_not(app, sim, teach, run, name, page, is_found):
    opened = [text(page, line(0)), button("Sort", line(2)), button("Select", line(3))]
    app(tabs("Home", button(name, line(4))), opened)
    teach(f"tap {name}")
    app(tabs("Home"), tabs("Library", button(name, line(6))), opened)
    assert (run()["status"], len(taps(sim))) == (("done", 2) if is_found else ("failed", 0))


def test_a_page_that_was_dropped_is_passed_over(cli, sim, teach, run):
    teach("open Clock", "tap 'More options'", "tap Settings", "tap 'Alarm settings'", "set on Vibrate")
    sim.reset(clock_version=2)
    result = run()
    assert (result["status"], facts(sim, CLOCK)["vibrate"]) == ("done", True)
    assert changes(result) == ['-tap("Alarm settings")']
    do(cli, "routine approve task --yes")
    sim.reset(clock_version=2)
    assert (run()["run"]["heals"], facts(sim, CLOCK)["vibrate"]) == ([], True)


@pytest.mark.parametrize("name", ["Add to basket", "In den Warenkorb"])
def test_a_step_that_does_something_is_never_passed_over(app, sim, teach, run, name):
    start = [text("Shop", line(0)), button("View tea", line(2)), button("Help", line(3))]
    product = [text("About this product", line(0)), button(name, line(5)), button("Reviews", line(6))]
    basket = [text("Basket", line(0)), button("Delivery", line(7)), button("Vouchers", line(8))]
    app(start, product, basket, [text("Where to", line(0))])
    teach("tap 'View tea'", f"tap '{name}'", "tap Delivery")
    app(start, basket, [text("Where to", line(0))])
    assert (run()["status"], len(taps(sim))) == ("failed", 1)


@pytest.mark.parametrize("selector", ['id="claim"', '"Claim", exact=True'])
def test_a_condition_heals_like_a_tap(cli, sim, run, selector):
    install(cli, CLAIM_IF_THERE.format(selector))
    run()
    sim.next_day()
    sim.configure(shop_version=2)
    result = run()
    assert (result["status"], shop(sim)["claimed_days"]) == ("done", [1, 2])
    assert '+if exists("Claim reward"):' in result["run"]["repair"]["diff"]


def test_a_condition_that_has_turned_into_its_opposite_is_false_and_says_so(cli, sim, run):
    install(cli, CLAIM_IF_THERE.format('"Claim", exact=True'))
    run()
    sim.clear_log()
    result = run()
    assert (result["status"], taps(sim), result["run"]["heals"]) == ("done", ["Rewards"], [])
    assert "earlier run" in result["steps"][-1]["notes"][0]


def test_a_condition_that_is_in_doubt_stops_the_run(cli, sim, app, run):
    def page(name):
        return [text("Daily gift", line(0)), text("Come back every day", line(1)), button(name, line(5))]

    install(cli, 'exists("Claim")')
    app(page("Claim"))
    assert run()["value"] is True
    app(page("Collect"))
    assert run()["error"]["code"] == "not_found"


@pytest.mark.parametrize("label", ["Add to list", "Mark as read", "Continue"])
def test_the_tap_that_does_the_work_is_never_skipped(sim, app, teach, run, label):
    plan = [text("Your choice", line(0)), text("The gold colour", line(2)), button(label, line(5))]
    account = [text("Profile", line(0)), text("Signed in", line(2)), button("Help", line(8))]
    app(plan, account)
    teach(f'tap "{label}"')
    app(account)
    assert (run()["status"], taps(sim)) == ("failed", [])


def test_a_command_that_has_gained_a_qualifier_is_another(sim, app, teach, run):
    def form(label):
        return [text("New expense", line(0)), text("Fill in the form", line(2)), button(label, line(5), id="go")]

    app(form("Save"), [text("Saved", line(0))])
    teach("tap Save")
    app(form("Save draft"), [text("Saved", line(0))])
    assert (run()["status"], sim.inputs()) == ("failed", [])
