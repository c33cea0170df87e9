"""Waking and unlocking. The PIN gets one try, goes only to the lock screen, and is nobody else's to use."""

from dataclasses import replace

import pytest
from support.cli import SHOP, do, save
from support.schedules import ADD, OPEN, QUICK, basket, quick_runs, statuses

from phonewright.devices.android.device import AndroidDevice
from phonewright.devices.inputs import Key, Press, Text

# Long enough not to turn up by chance in a digest or a time.
PIN = "8642097531"


@pytest.fixture
def lock(cli, sim):
    """Locks the phone, and stores a PIN for it."""

    def with_stored(pin=PIN):
        sim.configure(lock_pin=PIN)
        sim.sleep()
        sim.clear_log()
        if pin:
            assert cli("schedule", "pin", "set", "-d", "sim", stdin=pin).code == 0

    return with_stored


@pytest.fixture
def before(monkeypatch):
    """Has something happen once, when an input of some kind is about to be sent."""

    def arrange(is_it, event):
        prepare = AndroidDevice.prepare

        def after_event(device, what):
            if is_it(what):
                monkeypatch.setattr(AndroidDevice, "prepare", prepare)
                event()
            return prepare(device, what)

        monkeypatch.setattr(AndroidDevice, "prepare", after_event)

    return arrange


def is_text(what):
    return isinstance(what, Text)


def typed(sim):
    return [(each["app"], each["text"]) for each in sim.inputs() if each["kind"] == "text"]


def send(device, what):
    with device.prepare(what) as deliver:
        deliver()


def test_an_awake_phone_is_left_awake_and_a_sleeping_one_goes_back_to_sleep(schedule, tick, sim):
    schedule(ADD)
    assert (statuses(tick("08:00")), sim.state()["awake"]) == (["done"], True)
    sim.sleep()
    assert (statuses(tick("+1 08:00")), sim.state()["awake"], basket(sim)) == (["done"], False, ["Green tea"] * 2)


def test_a_locked_phone_with_no_stored_pin_is_reported_and_not_touched(schedule, lock, tick, sim, notices):
    schedule(QUICK)
    lock(None)
    assert (statuses(tick("08:00")), sim.inputs()) == (["failed"], [])
    assert ("is locked" in notices[0].body, "phonewright schedule pin set" in notices[0].body) == (True, True)


def test_the_phone_is_unlocked_for_each_run_and_locked_again(schedule, lock, tick, sim):
    schedule(ADD)
    lock(f"{PIN} \r\n")
    for day in (0, 1):
        [outcome] = tick(f"+{day} 08:00")
        assert (outcome.status, "unlocked" in outcome.message, sim.state()["locked"]) == ("done", False, True)
    assert (typed(sim), len(basket(sim))) == ([("com.android.systemui", PIN)] * 2, 2)


def test_a_wrong_pin_is_tried_once_until_the_owner_says_otherwise(schedule, lock, tick, sim, cli, notices):
    schedule(QUICK)
    schedule(QUICK, name="other")
    lock("1111")
    assert statuses([*tick("08:00"), *tick("+1 08:00")]) == ["failed"] * 4
    assert (sim.state()["wrong_pins"], sim.state()["awake"], quick_runs(sim)) == (1, False, 0)
    assert all("will not be tried again" in each.body and "pin retry" in each.body for each in notices)
    do(cli, "schedule pin retry -d sim")
    assert (statuses(tick("+2 08:00")), sim.state()["wrong_pins"]) == (["failed"] * 2, 2)
    do(cli, "schedule remove other")
    lock()
    assert (statuses(tick("+3 08:00")), sim.state()["wrong_pins"]) == (["done"], 2)


def test_a_crash_during_the_try_brings_no_second_try(schedule, lock, tick, sim, before):
    def crash():
        raise SystemExit

    schedule(QUICK)
    lock()
    before(lambda what: what == Press(Key.ENTER), crash)
    with pytest.raises(SystemExit):
        tick("08:00")
    assert (statuses(tick("+1 08:00")), len(typed(sim)), sim.state()["locked"]) == (["unknown", "failed"], 1, True)


@pytest.mark.parametrize("fault", [None, "doubled_text", "cut_before", "cut_after"])
def test_the_pin_shows_nowhere_and_a_try_in_doubt_counts(schedule, lock, tick, sim, cli, home, notices, fault):
    schedule(QUICK)
    lock()
    if fault:
        sim.fault(fault, "input text", times=1)
    outcomes = [*tick("08:00"), *tick("+1 08:00")]
    assert statuses(outcomes) == ["failed" if fault else "done"] * 2
    assert len(typed(sim)) == {None: 2, "cut_before": 0}.get(fault, 1)
    lines = ("trace --json", "trace", "schedule list --json", "secret list", "observe -d sim")
    shown = [[each.to_json() for each in outcomes], notices, [do(cli, line) for line in lines]]
    assert PIN not in str(shown)
    assert [path for path in home.rglob("*") if path.is_file() and PIN.encode() in path.read_bytes()] == []


def test_the_pin_is_not_typed_if_the_owner_unlocks_the_phone_first(schedule, lock, tick, sim, cli, device, before):
    def unlock_by_hand():
        for what in (Text(PIN), Press(Key.ENTER)):
            send(device, what)
        sim.clear_log()

    schedule(QUICK)
    do(cli, "open Shop -d sim", "tap --id search -d sim")
    lock()
    before(is_text, unlock_by_hand)
    assert statuses(tick("08:00")) == ["done"]
    assert [each.get("key", "text") for each in sim.inputs()] == ["VOLUME_UP", "SLEEP"]


def test_a_pin_that_was_never_sent_keeps_its_try(schedule, lock, tick, sim, cli, before, opened):
    schedule(QUICK)
    lock()
    sim.fault("no_focus_lines")
    [outcome] = tick("08:00")
    assert (outcome.status, "PIN was not tried" in outcome.message, typed(sim)) == ("failed", True, [])
    sim.clear_faults()
    before(is_text, lambda: opened.store.takeovers.set("sim", 1))
    assert (statuses(tick("+1 08:00")), typed(sim)) == (["busy"], [])
    do(cli, "handback -d sim")
    assert (statuses(tick("+1 08:01")), sim.state()["wrong_pins"]) == (["done"], 0)


def test_digits_left_in_the_prompt_do_not_make_the_pin_wrong(schedule, lock, tick, sim, device, before):
    schedule(QUICK)
    lock()
    before(is_text, lambda: send(device, Text("55")))
    assert (statuses(tick("08:00")), sim.state()["wrong_pins"]) == (["done"], 0)


def test_a_slow_unlock_with_no_tree_is_not_taken_for_a_wrong_pin(schedule, lock, tick, sim, before, monkeypatch):
    def go_slow():
        sim.fault("slow_screen", "1.5", times=1)
        sim.fault("null_root", times=3)

    monkeypatch.setenv("PHONEWRIGHT_FIND_TIMEOUT", "60")
    schedule(QUICK)
    lock()
    before(lambda what: what == Press(Key.ENTER), go_slow)
    assert (statuses(tick("08:00")), len(typed(sim))) == (["done"], 1)


def test_no_agent_or_routine_can_use_the_pin(lock, sim, phone, cli):
    lock()
    assert (phone.open_app(SHOP).error.code, do(cli, "secret list --json").json) == ("locked", [])
    assert {phone.type_secret(name).status for name in ("unlock sim", ":unlock sim")} == {"failed"}
    phone.close()
    assert cli("batch", "-", "-d", "sim", stdin='[{"action": "unlock"}]').code == 2
    assert save(cli, "unlock()\n").code == 1
    assert save(cli, OPEN).code == 0
    do(cli, "routine approve task --yes")
    assert (cli("routine", "run", "task", "-d", "sim").code, typed(sim), sim.state()["locked"]) == (1, [], True)


@pytest.mark.parametrize(
    "rules", ['blocked_apps = ["com.example.bank"]', f'ask_before_apps = true\nallowed_apps = ["{SHOP}"]']
)
def test_an_app_left_open_behind_the_lock_is_not_read_or_asked_about(schedule, lock, tick, sim, cli, policy, rules):
    schedule(ADD)
    do(cli, "open com.example.bank -d sim")
    seen = len(do(cli, "trace --json").json)
    policy(rules)
    lock()
    assert (statuses(tick("08:00")), basket(sim), sim.state()["locked"]) == (["done"], ["Green tea"], True)
    assert do(cli, "approvals --json").json == []
    assert "Customer number" not in str(do(cli, "trace --json").json[seen:])


def test_the_phone_is_not_unlocked_for_a_run_that_cannot_start(schedule, lock, tick, sim, cli, policy):
    schedule(QUICK)
    lock()
    policy('mode = "observe"')
    assert statuses(tick("08:00")) == ["refused"]
    policy("")
    save(cli, f'PARAMS = {{"item": None}}\n{QUICK}')
    do(cli, "routine approve task --yes")
    assert (statuses(tick("+1 08:00")), sim.inputs()) == (["failed"], [])


def test_the_owner_is_told_if_the_phone_could_not_be_locked_again(schedule, lock, tick, sim, notices):
    schedule(QUICK)
    lock()
    sim.fault("cut_before", "keyevent 223")
    assert (statuses(tick("08:00")), sim.state()["locked"]) == (["done"], False)
    assert (notices[0].title, "may have been left unlocked" in notices[0].body) == ("Phonewright: task finished", True)


def test_a_pin_is_for_one_phone_and_can_be_removed(schedule, lock, tick, sim, cli):
    schedule(QUICK)
    lock()
    cli("schedule", "pin", "set", "-d", "sim-2", stdin=PIN)
    do(cli, "schedule pin remove -d sim")
    assert (statuses(tick("08:00")), sim.inputs(), cli("schedule", "pin", "retry", "-d", "sim").code) == (
        ["failed"],
        [],
        2,
    )


@pytest.mark.parametrize("pin", ["", "123", "２４６８", "    ", "2468\n2468"])
def test_what_cannot_be_a_pin_is_not_stored(cli, pin):
    assert cli("schedule", "pin", "set", "-d", "sim", stdin=pin).code > 0
    assert "No PIN is stored" in cli("schedule", "pin", "retry", "-d", "sim").err


def with_entry(monkeypatch, id):
    """The lock screen's entry goes by another of the ids in Android's own layouts."""
    observe = AndroidDevice.observe

    def renamed(device):
        screen = observe(device)
        return replace(screen, nodes=tuple(n._replace(id=id) if n.id == "pinEntry" else n for n in screen.nodes))

    monkeypatch.setattr(AndroidDevice, "observe", renamed)


@pytest.mark.parametrize(("id", "said"), [("simPinEntry", "SIM"), ("pukEntry", "PUK"), ("lockPatternView", "pattern")])
def test_the_pin_is_not_typed_into_another_lock_and_keeps_its_try(schedule, lock, tick, sim, monkeypatch, id, said):
    schedule(QUICK)
    lock()
    with monkeypatch.context() as patch:
        with_entry(patch, id)
        [outcome] = tick("08:00")
    assert (outcome.status, said in outcome.message, typed(sim)) == ("failed", True, [])
    assert statuses(tick("+1 08:00")) == ["done"]


@pytest.mark.parametrize(("times", "status", "tries"), [(1, "done", 1), (2, "failed", 0)])
def test_the_pin_waits_for_the_prompt(schedule, lock, tick, sim, times, status, tries):
    schedule(QUICK)
    lock()
    sim.fault("ignored", "dismiss-keyguard", times=times)
    assert (statuses(tick("08:00")), len(typed(sim))) == ([status], tries)
    assert (statuses(tick("+1 08:00")), sim.state()["wrong_pins"]) == (["done"], 0)
