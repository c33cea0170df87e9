"""One caller drives a phone at a time, and the owner comes before any of them."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support.faults import call, process
from support.phone_state import SHOP, must, outcome, received

from phonewright.actions import Observe, PressKey
from phonewright.devices.discovery import open_device
from phonewright.gate import Gate

BUSY = ("failed", "device_busy")


def test_a_second_caller_may_read_but_not_write_until_the_first_has_closed(product, connect, sim):
    other = connect()
    assert outcome(other.key("home")) == BUSY
    assert "Buy now" in other.observe().screen
    product.close()
    must(other.key("volume_up"))
    assert received(sim) == ["VOLUME_UP"]


def test_a_caller_that_has_only_looked_holds_nothing(phone, connect):
    must(phone.observe(), connect().key("volume_up"))


def test_another_process_holds_the_phone_until_it_is_killed(phone, sim, home):
    sim.fault("hang", "am start", times=1)
    holder = process(call, [{"action": "key", "key": "volume_down"}, {"action": "open_app", "app": SHOP}])
    holder.start()
    while not received(sim):
        assert holder.is_alive()
        time.sleep(0.02)
    turned_away = phone.key("volume_up")
    holder.kill()
    holder.join()
    assert outcome(turned_away) == BUSY
    assert f"process {holder.pid}" in turned_away.message
    must(phone.key("volume_up"))
    assert received(sim) == ["VOLUME_DOWN", "VOLUME_UP"]
    phone.close()
    assert list((home / "locks").glob("holder-*")) == []


def test_batches_from_several_processes_never_interleave(sim, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_BUSY_TIMEOUT", "120")
    keys = ("volume_up", "volume_down", "mute")
    callers = [process(call, [{"action": "key", "key": key}] * 4) for key in keys]
    for caller in callers:
        caller.start()
    for caller in callers:
        caller.join()
    sent = received(sim)
    assert (len(sent), len(set(sent))) == (12, 3)
    assert sent == [key for key in sent[::4] for _ in range(4)]


def test_threads_that_share_a_connection_take_turns(phone, sim):
    with ThreadPoolExecutor(2) as pool:
        must(*pool.map(lambda key: phone.batch([{"action": "key", "key": key}] * 3), ("volume_up", "volume_down")))
    assert received(sim) == [key for key in received(sim)[::3] for _ in range(3)]


def test_an_idle_holder_loses_the_phone_after_twenty_minutes(product, connect, sim, skip_minutes):
    other = connect()
    skip_minutes(15)
    assert outcome(other.key("volume_down")) == BUSY
    skip_minutes(6)
    must(other.key("volume_down"))
    assert outcome(product.key("volume_up")) == BUSY
    assert received(sim) == ["VOLUME_DOWN"]


def test_a_holder_that_keeps_looking_is_not_idle(product, connect, skip_minutes):
    for _ in range(2):
        skip_minutes(15)
        must(product.observe())
    assert outcome(connect().key("volume_down")) == BUSY


@pytest.mark.parametrize(
    "act",
    [
        lambda phone: phone.tap("Add to basket"),
        lambda phone: phone.batch([{"action": "key", "key": "home"}]),
        lambda phone: phone.observe(),
        lambda phone: phone.screenshot(),
        lambda phone: phone.wait_for("Buy now"),
        lambda phone: phone.wait_for_otp(enter=True, timeout=0),
        lambda phone: phone.shell("ls"),
    ],
)
def test_while_the_owner_has_taken_over_the_phone_is_neither_driven_nor_read(product, sim, owner, act):
    owner.take_over("sim")
    result = act(product)
    assert (outcome(result), result.screen, result.screenshot, sim.commands()) == (BUSY, None, None, [])


def test_the_owner_takes_over_and_hands_back_from_the_command_line(product, sim, cli):
    assert cli("takeover").code == 0
    assert outcome(product.tap("Add to basket")) == BUSY
    assert cli("handback").code == 0
    must(product.tap("Add to basket"))
    assert received(sim) == ["Add to basket"]


def test_taking_over_stops_a_batch_between_two_steps(connect, sim, owner):
    def take_over(request):
        owner.take_over("sim")
        owner.answer(request.id, yes=True)

    steps = [{"action": "open_app", "app": SHOP}, *({"action": "tap", "text": t} for t in ("Green tea", "Buy now"))]
    result = connect(on_request=take_over).batch(steps)
    assert (outcome(result), len(result.steps), len(received(sim))) == (BUSY, 3, 1)


def test_taking_over_between_the_read_and_the_tap_stops_the_tap(product, sim, owner, just_before_input):
    just_before_input(lambda: owner.take_over("sim"))
    assert (outcome(product.tap("Add to basket")), received(sim)) == (BUSY, [])


@pytest.mark.parametrize("name", ["phone.invalid:5555", "adb-sim-x._adb-tls-connect._tcp"])
@pytest.mark.parametrize("is_on_cable", [True, False])
def test_a_phone_on_a_cable_and_on_wi_fi_is_one_phone(sim, owner, name, is_on_cable):
    home = owner.home
    cable, wireless = (open_device(home.settings, "sim") for _ in range(2))
    wireless.serial = name
    first, second = (cable, wireless) if is_on_cable else (wireless, cable)
    owner.take_over(home.recognise(first))
    with closing(Gate(home, first)) as one, closing(Gate(home, second)) as other:
        assert [outcome(other.perform(each)) for each in (PressKey(key="home"), Observe())] == [BUSY] * 2
        owner.hand_back(second.serial)
        must(one.perform(PressKey(key="volume_up")))
        assert outcome(other.perform(PressKey(key="home"))) == BUSY
    assert received(sim) == ["VOLUME_UP"]
