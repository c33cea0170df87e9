"""The link is cut, the process killed and the disk filled at every stage of an action, and the phone keeps count."""

import itertools
import secrets
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.faults import STAGES, Relay, before_write, call, call_and_die, process
from support.phone_state import SHOP, by_hand, facts, launches, outcome, received

from phonewright.errors import StoreError
from phonewright.store.state import Store

ADD = {"action": "tap", "text": "Add to basket"}
BUY = {"action": "tap", "text": "Buy now"}
SHELL = {"action": "shell", "command": "settings put system volume_music 3"}
PRODUCT = (SHOP, "Green tea")
#: Each would be carried out again if it were sent again.
CASES = {
    "tap": (PRODUCT, ADD),
    "approved tap": (PRODUCT, BUY),
    "long press": ((SHOP,), {"action": "long_press", "text": "Green tea"}),
    "swipe": ((SHOP,), {"action": "scroll"}),
    "key": ((), {"action": "key", "key": "volume_up"}),
    "text": ((SHOP,), {"action": "type_text", "text": "tea", "append": True, "selector": {"id": "search"}}),
    "launch": ((), {"action": "open_app", "app": SHOP}),
    "link": ((), {"action": "open_url", "url": "https://shop.example.com/rewards"}),
    "approved command": ((), SHELL),
    "batch": (PRODUCT, [ADD, {"action": "key", "key": "volume_up"}]),
}


class Trial:
    """One action, made again and again from the same start, and compared with an undisturbed run."""

    def __init__(self, case, sim, device, owner, relay):
        (self.start, self.what), self.sim, self.device, self.owner = CASES[case], sim, device, owner
        self.relay, self.grant = relay, None
        self.begin()
        assert call(self.what, self.key).status == "done"
        self.once, self.round_trips = self.sent(), relay.commands
        assert self.once

    def begin(self):
        self.sim.reset()
        self.relay.mend()
        by_hand(self.device, *self.start)
        if self.what in (BUY, SHELL) and not self.has_grant():
            self.grant = self.owner.answer(call(self.what).approval_id, yes=True)
        self.key = secrets.token_hex()
        self.mark = max((entry.id for entry in self.owner.home.trace.latest(1)), default=0)
        self.sim.clear_log()
        self.relay.mend()

    def has_grant(self):
        return self.grant is not None and self.owner.home.requests.get(self.grant.id).state == "approved"

    def sent(self):
        others = [" ".join(each) for each in self.sim.commands() if each[:2] in (["am", "start"], ["settings", "put"])]
        return Counter(received(self.sim) + others)

    def check(self, result):
        """What was reported, and what the trace holds, are true to what the phone received."""
        sent, journal = self.sent(), self.owner.home.trace.since("sim", self.mark)
        assert sent <= self.once
        assert not (sent and self.has_grant())
        assert any(entry.touched for entry in journal) or not sent
        assert all(entry.status in ("done", "unknown") for entry in journal if entry.touched)
        if result is None:
            return
        assert result.status in ("done", "failed", "unknown")
        assert result.touched or not sent
        if result.status == "done":
            assert sent == self.once
        elif result.status == "failed":
            assert sent.total() == sum(step.status == "done" for step in result.steps)

    def repeat(self):
        """With the same key, once all is well again."""
        self.relay.mend()
        before = self.sent()
        result = call(self.what, self.key)
        self.check(result)
        assert self.sent() == before or not before
        return result


@pytest.fixture
def relay(sim, monkeypatch):
    with Relay(sim.port) as started:
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(started.port))
        # One read after each input, so that every run makes the same round trips.
        monkeypatch.setenv("PHONEWRIGHT_SETTLE_TIMEOUT", "0")
        yield started


@pytest.fixture
def trial(request, sim, device, owner, relay):
    return Trial(request.param, sim, device, owner, relay)


def moments(trial):
    return itertools.product(range(1, trial.round_trips + 1), STAGES)


@pytest.mark.parametrize("stays_down", [False, True], ids=["for a moment", "for good"])
@pytest.mark.parametrize("trial", CASES, indirect=True)
def test_a_link_cut_at_any_stage_sends_nothing_twice_and_reports_nothing_sent_as_failed(trial, relay, stays_down):
    seen = set()
    for moment in moments(trial):
        trial.begin()
        relay.cut(*moment, stays_down=stays_down)
        result = call(trial.what, trial.key)
        assert relay.has_struck, moment
        trial.check(result)
        seen.add((result.status, bool(trial.sent())))
        assert trial.repeat().status == result.status, moment
    assert seen >= {("failed", False), ("unknown", True), ("done", True)}


@pytest.mark.parametrize("trial", ["tap", "batch"], indirect=True)
def test_a_process_killed_at_any_stage_of_any_command_is_never_sent_again(trial, relay):
    seen = set()
    for moment in moments(trial):
        trial.begin()
        caller = process(call, trial.what, trial.key)
        relay.cut(*moment, first=caller.kill)
        caller.start()
        caller.join()
        assert caller.exitcode != 0, moment
        trial.check(None)
        seen.add((bool(trial.sent()), trial.repeat().status))
    assert seen == {(False, "done"), (False, "unknown"), (True, "unknown")}


@pytest.mark.parametrize("trial", ["approved tap"], indirect=True)
def test_a_process_killed_before_any_write_to_the_store_is_never_sent_again(trial):
    seen = set()
    for write in itertools.count(1):
        trial.begin()
        caller = process(call_and_die, write, trial.what, trial.key)
        caller.start()
        caller.join()
        if caller.exitcode == 0:
            break
        assert caller.exitcode == 9
        trial.check(None)
        seen.add((bool(trial.sent()), trial.repeat().status))
    assert seen == {(False, "done"), (False, "unknown"), (True, "unknown"), (True, "done")}


@pytest.mark.parametrize("trial", ["tap"], indirect=True)
def test_a_disk_that_fills_at_any_stage_changes_nothing_about_what_is_reported(trial, monkeypatch):
    seen, refused = set(), []

    def full():
        refused.append(True)
        raise StoreError("The disk is full.")

    for write in itertools.count(1):
        trial.begin()
        refused.clear()
        with monkeypatch.context() as patch:
            patch.setattr(Store, "change", before_write(write, full))
            result = call(trial.what, trial.key)
        if not refused:
            break
        trial.check(result)
        seen.add(result.status)
        trial.repeat()
    assert seen >= {"failed", "done"}


def test_a_grant_is_spent_by_a_tap_whose_outcome_is_unknown(product, sim, owner):
    owner.answer(product.tap("Buy now").approval_id, yes=True)
    sim.fault("cut_before", "input tap", times=1)
    assert outcome(product.tap("Buy now")) == ("unknown", "link_lost")
    assert product.tap("Buy now").status == "pending"
    assert facts(sim, SHOP)["orders"] == []


def test_input_that_never_answers_is_unknown_and_is_sent_once(sim, connect, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_COMMAND_TIMEOUT", "3")
    sim.fault("hang", "am start", times=1)
    assert outcome(connect().open_app(SHOP)) == ("unknown", "device_timeout")
    assert launches(sim) == []


def test_an_interrupt_from_the_keyboard_leaves_the_input_in_the_trace_as_unknown(product, sim, owner, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("phonewright.gate.context.ActionContext.settle", interrupt)
        product.tap("Add to basket", idempotency_key="add")
    assert owner.home.trace.latest(1)[0].status == "unknown"
    assert outcome(product.tap("Add to basket", idempotency_key="add")) == ("unknown", "interrupted")
    assert received(sim) == ["Add to basket"]


def test_callers_that_race_with_one_key_tap_once(sim, device, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_BUSY_TIMEOUT", "60")
    by_hand(device, *PRODUCT)
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda _: call(ADD, "one key"), range(6)))
    assert [result.status for result in results] == ["done"] * 6
    assert facts(sim, SHOP)["basket"] == ["Green tea"]
