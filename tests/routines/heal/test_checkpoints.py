"""A checkpoint tolerates a reworded or rearranged screen, and not a different one."""

import pytest
from support.cli import do, install
from support.dumps import button, line, text

pytestmark = pytest.mark.usefixtures("impatient")

HOME = [text("Home", line(0)), button("Account", line(2)), button("Offers", line(3))]


def page(title, *names):
    return [text(title, line(0), id="heading"), *(button(name, line(at)) for at, name in enumerate(names, 2))]


@pytest.fixture
def replay_on(app, teach, run):
    def replay(then, now):
        app(HOME, then)
        teach("tap Account")
        app(HOME, now)
        return run("--timeout", "4")

    return replay


@pytest.mark.parametrize(
    "now",
    [
        page("My details", "Name", "Address", "Email", "Phone"),
        page("Your personal details", "Phone", "Email", "Address", "Name", "Language"),
    ],
)
def test_a_page_that_is_reworded_or_rearranged_is_reached_and_the_new_words_are_offered(replay_on, now):
    result = replay_on(page("Personal details", "Name", "Address", "Email", "Phone"), now)
    assert result["status"] == "done"
    assert [(each["kind"], each["state"]) for each in result["run"]["heals"]] == [("checkpoint", "confirmed")]
    assert '-checkpoint("after Account", text="Personal details")\n+checkpoint(' in result["run"]["repair"]["diff"]


@pytest.mark.parametrize(
    "now",
    [
        page("Today's offers", "Tea", "Coffee", "Cocoa", "Biscuits"),
        [*page("Today's offers", "Tea", "Coffee", "Cocoa"), button("Personal details", line(9))],
        HOME,
    ],
    ids=["another page", "another page with the same words on it", "the page before"],
)
def test_another_page_is_not_reached(replay_on, now):
    result = replay_on(page("Personal details", "Name", "Address", "Email", "Phone"), now)
    assert (result["status"], result["error"]["code"]) == ("failed", "checkpoint_missed")


@pytest.mark.parametrize("title", ["Booking failed", "Booking not confirmed", "Booking pending", "预订失败"])
def test_a_page_that_reports_trouble_is_not_the_one_that_reported_success(replay_on, title):
    result = replay_on(page("Booking confirmed", "Details", "Help", "Close"), page(title, "Details", "Help", "Close"))
    assert (result["status"], result["error"]["code"]) == ("failed", "checkpoint_missed")


def test_where_a_step_stays_on_its_page_other_words_are_another_outcome(app, teach, run):
    def status(words):
        return [*page("Garage", "Toggle", "History", "Help", "About"), text(words, line(8), id="door_status")]

    app(status("Moving"), status("Locked"))
    teach("tap Toggle")
    app(status("Moving"), status("Jammed"))
    assert run()["error"]["code"] == "checkpoint_missed"


def test_a_checkpoint_on_a_value_takes_no_other_value(app, cli, run):
    def receipt(total):
        return [*page("Receipt", "Details", "Help", "Close"), text(f"Total ${total}", line(8), id="total")]

    assert cli("routine", "save", "task", "-", stdin='checkpoint("paid", text="Total $25")').code == 0
    do(cli, "routine approve task --yes")
    app(receipt(25))
    assert run()["status"] == "done"
    app(receipt(2500))
    assert run()["error"]["code"] == "checkpoint_missed"


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("Order placed", "Review order"),
        ("Transfer sent", "Transfer scheduled"),
        ("Alarm on", "Alarm off"),
        ("Chat with Ann", "Chat with Ann Smith"),
        ("All set", "Verify your identity"),
    ],
)
def test_another_outcome_or_person_on_a_page_built_alike_is_not_reached(replay_on, then, now):
    result = replay_on(page(then, "Details", "Help", "Close"), page(now, "Details", "Help", "Close"))
    assert (result["status"], result["error"]["code"]) == ("failed", "checkpoint_missed")


@pytest.mark.parametrize(("words", "status"), [("Your card was declined", "failed"), ("Don't miss our sale", "done")])
def test_its_words_do_not_make_up_for_a_failure_beneath_them(replay_on, words, status):
    receipt = page("Receipt", "Details", "Print", "Help", "Close")
    assert replay_on([*receipt, text("Thank you", line(7))], [*receipt, text(words, line(7))])["status"] == status


def test_a_sister_page_does_not_confirm_a_heal(app, teach, run):
    def menu(choice):
        return [text("Home", line(0)), button(choice, line(2)), button("Offers", line(3))]

    app(menu("Address"), page("Delivery", "Street", "Town", "Postcode"))
    teach("tap Address")
    app(menu("Billing address"), page("Invoices", "Street", "Town", "Postcode"))
    result = run()
    assert (result["error"]["code"], "repair" in result["run"]) == ("checkpoint_missed", False)


@pytest.mark.parametrize(("who", "shown"), [("Ann", "Dee"), ("Ann", "Ann Smith"), ("Bo", "Bo Jones")])
def test_a_checkpoint_on_a_parameter_takes_nothing_else(app, cli, run, who, shown):
    install(cli, 'PARAMS = {"who": "Ann"}\ncheckpoint("theirs", text=PARAMS["who"])')
    app(page("Ann", "Call", "Photos", "Notes"))
    assert run()["status"] == "done"
    app(page(shown, "Call", "Photos", "Notes"))
    assert run("-p", f"who={who}")["error"]["code"] == "checkpoint_missed"
