"""`doctor --self-test`: what it sends, what it leaves behind, and what its report gives away."""

import getpass
import tempfile
from contextlib import nullcontext
from dataclasses import replace
from types import SimpleNamespace

import pytest
from support.cli import BANK, do
from support.dumps import button, node, pick, screen_of

import phonewright
from phonewright.config import load_settings
from phonewright.devices import conformance
from phonewright.devices.android.device import AndroidDevice
from phonewright.devices.inputs import Launch, Text, Touch
from phonewright.gate import Home, Owner
from phonewright.screen.parse.android_xml import read_android_xml
from phonewright.selftest.settings_app import search_button

RUN = ("doctor", "--self-test", "--yes", "--json")
SETTINGS = "com.android.settings"
SEARCH = "com.google.android.settings.intelligence"


@pytest.fixture
def before(monkeypatch):
    """Has something happen once, when the driver is first asked to prepare some kind of input."""

    def arrange(kind, event):
        prepare = AndroidDevice.prepare

        def after_event(device, what):
            if isinstance(what, kind):
                monkeypatch.setattr(AndroidDevice, "prepare", prepare)
                event()
            return prepare(device, what)

        monkeypatch.setattr(AndroidDevice, "prepare", after_event)

    return arrange


def verdicts(ran, verdict):
    return [each["check"] for each in ran.json["report"]["outcomes"] if each["verdict"] == verdict]


def typed(sim):
    return [(each["app"], each["text"]) for each in sim.inputs() if each["kind"] == "text"]


def test_it_passes_and_leaves_the_phone_and_the_home_folder_as_they_were(cli, sim, home, tmp_path, monkeypatch):
    (temporary := tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    sim.sleep()
    was = sim.state()
    ran = cli(*RUN)
    assert (ran.code, verdicts(ran, "failed")) == (0, []), ran.err
    named = {check.__name__.replace("_", " ") for check in conformance.CHECKS}
    assert named < {*verdicts(ran, "passed"), *verdicts(ran, "skipped")}
    assert {"a routine is taught and replayed", "text arrives exactly or not at all"} < set(verdicts(ran, "passed"))
    assert {app for app, _ in typed(sim)} == {SETTINGS}
    assert [text for _, text in typed(sim)][-2:] == ["orange river", "purple meadow"]
    now = sim.state()
    assert (now["settings"], now["apps"], "launcher" in now["foreground"]) == (was["settings"], was["apps"], True)
    assert [do(cli, f"{each} --json").json for each in ("routine list", "approvals", "trace")] == [[], [], []]
    assert list(temporary.iterdir()) == []
    assert "0 failed" in (home / "self-test.txt").read_text("utf-8")
    assert cli("open", SETTINGS, "--json").json["error"]["code"] == "app_blocked"


def test_it_passes_where_the_search_is_another_app_behind_a_button(cli, sim, data, monkeypatch):
    """As from Android 9. The first screen is a real one, and the simulator's own Settings stands for the search."""
    first = read_android_xml((data / "screens" / SETTINGS / "01.xml").read_bytes())
    observe, focus, prepare = AndroidDevice.observe, AndroidDevice.focus, AndroidDevice.prepare
    state = SimpleNamespace(is_searching=False, presses=0)

    def observed(device):
        screen = observe(device)
        if screen.app != SETTINGS:
            return screen
        if not state.is_searching:
            return replace(screen, nodes=first.nodes)
        return replace(screen, app=SEARCH, nodes=tuple(each._replace(package=SEARCH) for each in screen.nodes))

    def focused(device):
        found = focus(device)
        return replace(found, window=found.window.replace(SETTINGS, SEARCH)) if state.is_searching else found

    def prepared(device, what):
        if isinstance(what, Touch) and not state.is_searching:
            assert pick(first, "Search settings").box.holds(what.point)
            return nullcontext(lambda: vars(state).update(is_searching=True, presses=state.presses + 1))
        if isinstance(what, Launch) and what.app == SETTINGS:
            state.is_searching = False
        return prepare(device, what)

    for name, method in {"observe": observed, "focus": focused, "prepare": prepared}.items():
        monkeypatch.setattr(AndroidDevice, name, method)
    ran = cli(*RUN)
    assert (ran.code, "a routine is taught and replayed" in verdicts(ran, "passed")) == (0, True), ran.err
    assert (state.presses > 10, typed(sim)[-1][1]) == (True, "purple meadow")


@pytest.mark.parametrize("serial", ["ios:sim", "hdc:sim"])
def test_it_passes_on_the_other_kinds_of_phone(cli, sim, serial):
    ran = cli(*RUN, "-d", serial)
    assert (ran.code, "a routine is taught and replayed" in verdicts(ran, "passed")) == (0, True), ran.err


def test_nothing_is_sent_without_a_yes_and_the_passphrase(cli, sim):
    unasked = cli("doctor", "--self-test")
    assert (unasked.code, "--yes" in unasked.err, "opens Settings" in unasked.err) == (2, True, True)
    assert cli("doctor", "--yes").code == 2
    cli("passphrase", "set", stdin="correct horse battery")
    assert cli(*RUN, stdin="a guess").json["error"]["code"] == "passphrase"
    assert sim.inputs() == []


def test_a_real_phone_needs_a_terminal_or_the_passphrase(cli, sim, sim_address):
    address = f"127.0.0.1:{sim_address['devices']['sim']}"
    do(cli, f"connect {address}")
    try:
        assert (cli(*RUN, "-d", address).json["error"]["code"], sim.inputs()) == ("passphrase", [])
        cli("passphrase", "set", stdin="correct horse battery")
        assert cli(*RUN, "-d", address, stdin="correct horse battery\n").code == 0
    finally:
        cli("disconnect", address)


def test_at_a_terminal_it_asks_first(sim):
    from support.terminal import terminal

    with terminal("doctor", "--self-test") as program:
        program.answer("Run it on sim?", "n")
        assert (program.end()[0], sim.inputs()) == (4, [])


@pytest.mark.parametrize("command", ["takeover", "routine record lesson"])
def test_it_does_not_begin_during_a_takeover_or_a_recording(cli, sim, command):
    do(cli, command)
    sim.clear_log()
    assert (cli(*RUN).json["error"]["code"], sim.inputs(), sim.state()["counts"]["tree_reads"]) == (
        "device_busy",
        [],
        0,
    )


def test_it_does_not_begin_while_another_caller_has_the_phone(cli, sim, phone):
    phone.open_app(BANK)
    sim.clear_log()
    assert (cli(*RUN).json["error"]["code"], sim.inputs()) == ("device_busy", [])


def test_it_keeps_others_out_and_stops_at_a_takeover(cli, sim, before):
    turned_away = []

    def meanwhile():
        with phonewright.connect(check=False) as other, Home(load_settings()) as home:
            turned_away.append(other.key("home").error.code)
            Owner.signed_in(home, is_proven=True).take_over("sim")
        sim.clear_log()

    before(Touch, meanwhile)
    ran = cli(*RUN)
    assert (ran.code, turned_away, sim.inputs(), sim.state()["counts"]["tree_reads"]) == (1, ["device_busy"], [], 0)
    assert ran.json["report"]["outcomes"][-1]["why"][-1] == "the self-test stopped here"


def test_nothing_is_typed_into_an_app_that_comes_to_the_front(cli, sim, device, before):
    def open_the_bank():
        with device.prepare(Launch(BANK)) as send:
            send()
        with device.prepare(Touch(pick(device.observe(), label="Customer number").box.centre)) as send:
            send()
        sim.clear_log()

    before(Text, open_the_bank)
    ran = cli(*RUN)
    assert (ran.code, sim.inputs(), "came to the front" in ran.err) == (1, [], True)


def test_ctrl_c_stops_it_and_the_report_is_still_written(cli, sim, home, before):
    def interrupt():
        sim.clear_log()
        raise KeyboardInterrupt

    before(Touch, interrupt)
    assert (cli(*RUN).code, sim.inputs()) == (1, [])
    assert "stopped here" in (home / "self-test.txt").read_text("utf-8")


def test_a_locked_phone_is_left_alone(cli, sim):
    sim.configure(lock_pin="2468")
    sim.sleep()
    ran = cli(*RUN)
    assert (verdicts(ran, "failed"), verdicts(ran, "passed")) == (["the phone is awake and unlocked"], [])
    assert (typed(sim), sim.state()["locked"], "The phone is locked" in ran.err) == ([], True, True)


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        ("doubled_text", "text arrives exactly or not at all"),
        ("empty_screenshot", "a screenshot has the shape of the tree and belongs to its app"),
    ],
)
def test_a_fault_of_the_phone_fails_its_check_and_the_rest_still_run(cli, sim, fault, check):
    sim.fault(fault)
    ran = cli(*RUN)
    assert (ran.code, ran.json["status"], check in verdicts(ran, "failed")) == (1, "failed", True)
    assert "no setting has changed" in verdicts(ran, "passed")


def test_a_setting_that_was_left_changed_is_named(cli, sim, device, before, home):
    before(Text, lambda: device.shell.run("settings", "put", "system", "accelerometer_rotation", "7"))
    assert verdicts(cli(*RUN), "failed") == ["no setting has changed"]
    assert "system accelerometer_rotation" in (home / "self-test.txt").read_text("utf-8")


PRIVATE = ("Zebulon", "quokka", "5550187", "739402", "owner@example.org")


@pytest.mark.parametrize("trouble", ["none", "dialog", "error", "bug"])
def test_the_report_has_none_of_the_private_text_on_the_phone(cli, sim, home, before, monkeypatch, trouble):
    text = " ".join(PRIVATE)
    sim.sms("5550187", f"Your code is 739402. {text}")
    do(cli, f"emu notify 'Lunch with {PRIVATE[0]}' --title {PRIVATE[1]}", "open Messages")

    def fail(kind):
        raise kind(f"It says {text}.")

    events = {
        "none": lambda: None,
        "dialog": lambda: monkeypatch.setattr(AndroidDevice, "observe", with_a_dialog),
        "error": lambda: fail(phonewright.errors.DeviceError),
        "bug": lambda: fail(AssertionError),
    }
    observe = AndroidDevice.observe

    def with_a_dialog(device):
        sim.pop_up(text, text, PRIVATE[0])
        return observe(device)

    before(Text, events[trouble])
    ran = cli(*RUN)
    assert ran.code == (trouble != "none")
    shared = (home / "self-test.txt").read_text("utf-8") + str(ran.json["report"])
    ours = (str(home), f"/{getpass.getuser()}/", BANK, "com.android.messaging", "Search settings")
    assert [each for each in (*PRIVATE, *ours) if each in shared] == []
    assert ("last screen: Settings, 1080x2400" in shared) == (trouble != "none")
    assert (PRIVATE[0] in ran.err) == (trouble in ("error", "bug"))


def test_the_search_button_is_found_on_real_screens_of_settings_and_nothing_else_is(data):
    found = {}
    for file in sorted((data / "screens" / SETTINGS).glob("*.xml")):
        found[file.stem] = getattr(search_button(read_android_xml(file.read_bytes())), "name", None)
    assert set(found.values()) == {None, "Search settings"}
    assert (found["01"], found["11"], found["13"], found["09"]) == (*["Search settings"] * 3, None)


def test_the_search_bar_is_known_by_its_id_in_any_language_and_not_taken_for_its_microphone():
    microphone = node("ImageButton", (900, 100, 1000, 200), id="search_voice_btn", label="Sesle ara", clickable=True)
    bar = button("Ayarlarda ara", (40, 100, 890, 200), id="search_action_bar")
    elsewhere = screen_of(microphone, bar)
    assert (search_button(replace(elsewhere, app=SETTINGS)).name, search_button(elsewhere)) == ("Ayarlarda ara", None)
