"""A run says `done` only where the screen showed that its input took effect."""

import pytest
from support.cli import do, install, shop, taps
from support.dumps import button, field, line, node, text

pytestmark = pytest.mark.usefixtures("impatient")

ADDING = 'open_app("Shop", fresh=True)\ntap("Catalogue")\ntap("Add", inside="Green tea")\n'


def run(cli):
    return cli("routine", "run", "task", "--json").json


def test_a_recorded_checkpoint_tests_what_its_step_changed(cli, sim):
    steps = ["open Shop", "tap Catalogue", "tap Add --inside 'Green tea'"]
    code = do(cli, "routine record task", *steps, "routine stop --json").json["code"]
    assert code.endswith('checkpoint("after Add", text="Green tea", changed=True)\n')
    do(cli, "routine approve task --yes")
    assert (run(cli)["status"], len(shop(sim)["basket"])) == ("done", 2)
    sim.fault("ignored", "tap 910")
    assert (run(cli)["error"]["code"], len(shop(sim)["basket"])) == ("checkpoint_missed", 2)


@pytest.mark.parametrize("ending", ["", 'checkpoint("added", text="All products")', 'key("home")', "scroll()"])
def test_a_last_input_that_showed_nothing_is_unknown(cli, sim, ending):
    install(cli, ADDING + ending)
    sim.fault("ignored", "tap 910")
    result = run(cli)
    assert (result["status"], result["error"]["code"], shop(sim)["basket"]) == ("unknown", "outcome_unknown", [])
    sim.reset()
    assert (run(cli)["status"], shop(sim)["basket"]) == ("done", ["Green tea"])


def test_a_tab_that_is_open_already_need_not_change(cli, sim):
    install(cli, 'open_app("Shop", fresh=True)\ntap("Home")')
    assert (run(cli)["status"], taps(sim)) == ("done", ["Home"])


@pytest.mark.parametrize("ending", ["", 'checkpoint("gone on", changed=True)'])
def test_a_failure_after_the_last_input_is_not_done(cli, sim, app, ending):
    form = [text("Survey", line(0)), button("Go", line(3))]
    install(cli, f'tap("Go")\n{ending}')
    app(form, [*form, text("Something went wrong", line(5))])
    assert run(cli)["status"] == "unknown"


def test_a_screen_with_no_tree_proves_nothing_absent(phone):
    phone.open_app("Star Catcher")
    assert phone.wait_for("Loading", gone=True, timeout=0.3).error.code == "wait_timed_out"
    assert phone.batch([{"action": "exists", "text": "Loading"}]).error.code == "device_error"


def test_the_report_of_a_run_that_waited_covers_all_of_it(cli, sim):
    install(cli, 'open_app("Shop", fresh=True)\ntap("Green tea")\ntap("Buy now")')
    do(cli, f"approve {run(cli)['approval_id']}")
    result = run(cli)
    assert ([step["line"] for step in result["steps"]], "3 steps" in result["message"]) == ([1, 2, 3], True)
    assert {each["verb"]: each["calls"] for each in result["run"]["time"]["verbs"]} == {"open_app": 1, "tap": 2}
    assert "Green tea" in do(cli, "routine report task").out


def teach(cli, *lines):
    code = do(cli, "routine record task", *lines, "routine stop --json").json["code"]
    do(cli, "routine approve task --yes")
    return code


def test_a_refused_form_does_not_pass_for_the_row_that_it_would_add(cli, app):
    def form(amount, *more):
        return [
            text("New expense", line(0)),
            field(line(2), amount, "Miles", focused=True),
            button("Save", line(4)),
            *more,
        ]

    app(form(""), form(""), form("20"), form("", text("Taxi 20", line(6))))
    assert 'text=PARAMS["miles"], changed=True' in teach(cli, "type 20", "tap Save")
    app(form(""), form(""), form("20"), form("20", text("Please pick a date", line(6))))
    assert run(cli)["status"] == "failed"


def test_a_menu_that_only_closes_has_not_archived_its_row(cli, app):
    def inbox(*subjects):
        rows = [
            node("LinearLayout", line(at), text(subject, line(at, 0, 700)), button("More", line(at, 800)))
            for at, subject in enumerate(subjects, 2)
        ]
        return [text("Inbox", line(0)), *rows]

    whole = inbox("Invoice", "Team lunch", "Holiday plan")
    menu = [*whole, button("Star", line(7, 500)), button("Archive", line(8, 500))]
    app(whole, menu, inbox("Invoice", "Holiday plan"))
    assert teach(cli, "tap More --inside 'Team lunch'", "tap Archive").endswith('text="Team lunch", gone=True)\n')
    app(whole, menu, whole)
    assert run(cli)["status"] == "failed"
