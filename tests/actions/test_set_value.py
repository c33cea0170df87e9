"""`set` brings a control to a value, reads it back, and sends nothing where the value holds."""

import pytest
from support.cli import CLOCK, do, facts
from support.dumps import button, field, line, node


@pytest.fixture
def settings(cli, sim):
    do(cli, "open Clock", "tap 'More options'", "tap Settings", "tap 'Alarm settings'")
    sim.clear_log()


@pytest.fixture
def editor(cli, sim):
    do(cli, "open Clock", "tap --at 912,2180")
    sim.clear_log()


@pytest.mark.parametrize(
    ("line", "fact", "value"),
    [
        ("set on Vibrate", "vibrate", True),
        ("set 14 'Snooze minutes'", "snooze_minutes", 14),
        ("set 2 --id numberpicker_input", "snooze_minutes", 2),
        ("set 35 Volume", "volume", 35),
        ("set 100 --role slider", "volume", 100),
        ("set 0 --label Volume", "volume", 0),
        ("set zinc Sound", "sound", "Zinc"),
        ("set Barium --id sound", "sound", "Barium"),
        ("set 6 Repeats", "repeats", 6),
        ("set 1 Repeats", "repeats", 1),
        ("set 2027-05-02 'Pause until'", "pause_until", "2027-05-02"),
        ("set '28 February 2027' 'Pause until'", "pause_until", "2027-02-28"),
    ],
)
def test_each_kind_of_control_is_set_and_then_left_alone(cli, sim, settings, line, fact, value):
    others = {name: held for name, held in facts(sim, CLOCK).items() if name != fact}
    do(cli, line)
    assert facts(sim, CLOCK) == others | {fact: value}
    sim.clear_log()
    assert (do(cli, f"{line} --json").json["touched"], sim.inputs()) == (False, [])


@pytest.mark.parametrize("lines", [["set 19:30"], ["set '7:30 pm' --label Hour"], ["set 19 Hour", "set 30 Minute"]])
def test_wheels_are_turned_to_a_time(cli, sim, editor, lines):
    assert 'Wheel "Minute" value="30"' in do(cli, *lines, "observe").out
    do(cli, "tap --at 976,1396")
    assert "19:30" in [alarm["time"] for alarm in facts(sim, CLOCK)["alarms"]]


def test_a_rows_words_name_its_switch(cli, sim):
    do(cli, "open Clock", "set on Gym", "set off 06:30", "set off Weekend")
    assert [alarm["on"] for alarm in facts(sim, CLOCK)["alarms"]] == [False, True, False]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("set loud Volume", "usage"),
        ("set maybe Vibrate", "usage"),
        ("set 01/02/2027 'Pause until'", "usage"),
        ("set 5 'Alarm settings'", "not_found"),
        ("set on Nothing", "not_found"),
    ],
)
def test_a_value_that_does_not_fit_sends_nothing(cli, sim, settings, line, code):
    with pytest.raises(AssertionError, match=f'"code": "{code}"'):
        do(cli, f"{line} --json")
    assert sim.inputs() == []


@pytest.mark.parametrize(("value", "name"), [("99", "Repeats"), ("150", "Volume"), ("Gold", "Sound")])
def test_a_value_that_the_control_lacks_is_never_done(cli, sim, settings, value, name):
    result = cli("set", value, name, "--json").json
    assert (result["status"], value in result["message"], facts(sim, CLOCK)["sound"]) == ("unknown", True, "Argon")
    assert "Snooze minutes" in do(cli, "observe").out


def test_a_switch_that_ignores_the_tap_is_tapped_once(cli, sim, settings):
    sim.fault("ignored", "input tap")
    result = cli("set", "on", "Vibrate", "--json").json
    assert (result["status"], result["error"]["code"]) == ("unknown", "value_mismatch")
    assert sum(command[:2] == ["input", "tap"] for command in sim.commands()) == 1


def test_a_switch_whose_state_is_not_in_the_tree_is_left_alone(cli, sim):
    sim.configure(mute_switches=True)
    do(cli, "open Clock")
    sim.clear_log()
    assert (cli("set", "on", "--at", "924,404", "--json").json["status"], sim.inputs()) == ("failed", [])


def test_a_password_is_neither_set_nor_kept(cli, sim):
    do(cli, "open Bank")
    assert cli("set", "Zq7walrus", "--label", "PIN").code == 4
    assert "Zq7walrus" not in do(cli, "trace --json").out


def drop_down(choice):
    return node("Spinner", line(2), text=choice, id="it", clickable=True)


@pytest.mark.parametrize(
    ("control", "value"),
    [
        (drop_down("A+"), "A-"),
        (drop_down("C++"), "C#"),
        (field(line(2), "Call Ann at 10:30", id="it"), "Dentist at 10:30"),
        (field(line(2), "Call Ann at 10:30", id="it"), "10:30"),
        (field(line(2), "Rent due 2027-05-02", id="it"), "Tax due 2027-05-02"),
        (field(line(2), "2027-05-02 09:00", id="it"), "2027-05-02 18:00"),
    ],
)
def test_a_value_that_is_only_alike_does_not_hold_already(cli, sim, app, control, value):
    app([control])
    assert (cli("set", value, "--id", "it", "--json").json["status"], bool(sim.inputs())) == ("unknown", True)


def test_a_plain_button_is_not_pressed(cli, sim, app):
    app([button("Add to basket", line(2))])
    assert (cli("set", "2", "Add to basket", "--json").json["error"]["code"], sim.inputs()) == ("not_found", [])


def test_a_slider_that_does_not_reach_the_value_is_put_back(cli, sim, settings):
    was = facts(sim, CLOCK)["volume"]
    assert (cli("set", "150", "Volume").code, facts(sim, CLOCK)["volume"]) == (5, was)


def test_a_wheel_of_one_unit_does_not_hold_a_value_of_another(cli, sim, editor):
    do(cli, "set 10 Hour")
    assert cli("set", "10 days", "Hour").code != 0


def test_a_field_between_two_wordless_buttons_is_stepped_and_never_typed_past_its_limit(cli, sim, app):
    def stepper(count):
        return [button("", line(2, 700, 800)), field(line(2, 800, 900), count, id="adults"), button("", line(2, 900))]

    app(stepper("7"), stepper("8"), stepper("8"))
    assert cli("set", "12", "--id", "adults").code == 5
    assert [(each["kind"], each["x"]) for each in sim.inputs()] == [("tap", 950)] * 2


def test_a_box_inside_its_own_label_is_ticked(cli, sim, app):
    def todo(is_done):
        box = node("CheckBox", line(2, 0, 100), checkable=True, checked=is_done, clickable=True)
        return [node("LinearLayout", line(2), box, button("Walk dog", line(2)))]

    app(todo(False), todo(True))
    do(cli, "set on 'Walk dog'")
    assert [each["x"] < 100 for each in sim.inputs()] == [True]
