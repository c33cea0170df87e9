"""The trace shows every action, decision and screen, and what is kept is bounded."""

import time
from pathlib import Path

import pytest

from phonewright.config import load_settings
from phonewright.gate.home import Home
from phonewright.screen.model import Screen
from phonewright.store.requests import Question
from phonewright.store.trace import Entry

SHOP = "com.example.shop"
DAY = 86400


@pytest.fixture
def kept(home):
    """A home that keeps ten entries."""
    with Home(load_settings(trace_entries=10)) as opened:
        yield opened


def log(kept, count, *, days_ago=0, message=""):
    for _ in range(count):
        screen = kept.screens.keep(Screen((), (1, 1), app=f"app.{time.perf_counter_ns()}"))
        entry = Entry("sim", {"action": "observe"}, time.time() - days_ago * DAY, message=message, after=screen)
        kept.trace.write(entry)
        kept.trace.prune_if_due(entry.id)


def prune_after(kept, days, monkeypatch):
    now = time.time() + days * DAY
    monkeypatch.setattr(time, "time", lambda: now)
    log(kept, 1)


def count(kept, table):
    return kept.store.row(f"SELECT count(*) FROM {table}")[0]


def test_the_trace_shows_each_action_with_its_decisions_and_screens(phone, cli, sim):
    phone.open_app(SHOP), phone.tap("Nowhere"), phone.open_app("Settings"), phone.tap("Green tea")
    request_id = phone.tap("Buy now").approval_id
    cli("approve", request_id)
    phone.tap("Buy now")
    sim.fault("cut_after", "input keyevent", times=1)
    phone.key("back")
    entries = cli("trace", "--json").json
    assert [(each["status"], each["touched"]) for each in entries] == [
        *[("done", True), ("failed", False), ("refused", False), ("done", True)],
        *[("pending", False), ("done", True), ("unknown", True)],
    ]
    asked, bought = entries[4:6]
    assert asked["decisions"][0].startswith("risky: ")
    assert (asked["decisions"][-1], bought["decisions"][-1]) == (f"asked: {request_id}", f"approved: {request_id}")
    assert "Buy now" in bought["before"]
    assert "Order placed" in bought["after"]
    assert "Order placed" in cli("trace", bought["id"]).out


def test_a_call_that_is_turned_away_is_in_the_trace(phone, cli):
    cli("takeover")
    phone.key("home")
    assert [(each["action"]["action"], each["code"]) for each in cli("trace", "--json").json] == [
        ("key", "device_busy")
    ]


def test_the_steps_of_a_batch_are_marked_as_one_run(phone, cli):
    phone.batch([{"action": "key", "key": "volume_up"}] * 2)
    phone.observe()
    first, second, alone = (each["run"] for each in cli("trace", "--json").json)
    assert first == second != alone


def test_the_same_screen_is_stored_once(phone, kept):
    phone.open_app(SHOP)
    before = count(kept, "screens")
    assert [phone.observe().status for _ in range(3)] == ["done"] * 3
    assert count(kept, "screens") == before


def test_a_damaged_screen_costs_only_that_screen(phone, kept, cli):
    phone.observe()
    kept.store.change("UPDATE screens SET body = x'00'")
    assert "Shop" in phone.observe().screen
    assert "Shop" in cli("trace", "--screens").out


def test_entries_and_their_screens_are_bounded_by_count(kept):
    log(kept, 95)
    assert 10 <= count(kept, "trace") == count(kept, "screens") < 20
    assert kept.trace.latest(1)[0].id == 95


def test_the_bound_holds_for_real_use_and_refs_outlive_it(sim, cli, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_TRACE_ENTRIES", "2")
    ref = next(line.split()[0] for line in cli("observe").out.splitlines() if '"Shop"' in line)
    for _ in range(7):
        cli("identity"), cli("key", "volume_up")
    assert len(cli("trace", "--json").json) < 4
    assert (cli("tap", "--ref", ref).code, sim.inputs()[-1]["hit"]) == (0, "Shop")


def test_old_entries_go_and_leave_nothing_in_the_file(kept, home, monkeypatch):
    log(kept, 3, message="a private matter")
    prune_after(kept, 29, monkeypatch)
    assert count(kept, "trace") == 4
    prune_after(kept, 2, monkeypatch)
    assert count(kept, "trace") == count(kept, "screens") == 2
    kept.store.close()
    assert not any(b"private matter" in path.read_bytes() for path in home.glob("phonewright.db*"))


def test_a_recording_keeps_its_entries_but_not_for_ever(kept, monkeypatch):
    kept.recordings.start("sim", "long")
    log(kept, 40)
    assert count(kept, "trace") == 40
    prune_after(kept, 31, monkeypatch)
    assert (count(kept, "trace"), kept.recordings.all()) == (1, [])


def test_old_requests_go_unless_they_still_wait_or_their_answer_holds(kept, monkeypatch):
    kinds = {"lapsed": "action", "waiting": "app", "answered late": "app", "withdrawn": "app"}
    ids = {name: kept.requests.add(Question(kind, "sim", name, "", name), {}).id for name, kind in kinds.items()}
    kept.requests.withdraw("app", "sim", "withdrawn")
    kept.requests.answer(ids["answered late"], yes=False, lasts_seconds=40 * DAY)
    prune_after(kept, 31, monkeypatch)
    assert {row["title"] for row in kept.store.rows("SELECT title FROM requests")} == {"waiting", "answered late"}


def test_screenshots_are_bounded_but_one_that_the_owner_has_yet_to_see_is_kept(kept, home, monkeypatch):
    awaited = kept.screens.keep_picture(b"png")
    kept.requests.add(Question("handoff", "sim", "", "", "Help"), {"screenshot": str(awaited)})
    for number in range(320):
        Path(awaited.parent, f"{awaited.stem}z{number}.png").touch()
    newest = kept.screens.keep_picture(b"png")
    assert (len(list(awaited.parent.iterdir())) <= 302, awaited.exists(), newest.exists()) == (True, True, True)
    prune_after(kept, 31, monkeypatch)
    assert list(awaited.parent.iterdir()) == [awaited]


def test_what_is_pruned_gives_its_disk_space_back(kept, home):
    for _ in range(10):
        kept.trace.write(Entry("sim", {"action": "tap"}, at=time.time() - 400 * DAY, message="x" * 500_000))
    kept.trace.prune_if_due(0)
    assert sum(file.stat().st_size for file in home.glob("phonewright.db*")) < 500_000
