"""A phone that cannot be had, what the owner is told, and one schedule's trouble beside another."""

import io
import shutil
import time
from functools import partial
from types import SimpleNamespace

import pytest
from PIL import Image
from support.cli import do
from support.schedules import ADD, OPEN, QUICK, basket, moment, quick_runs, statuses

from phonewright.errors import StoreError
from phonewright.routines.schedules.scheduler import Scheduler

MISS = f'{OPEN}tap("No such button")\n'


def test_the_owner_is_told_that_it_finished_and_what_it_read(schedule, tick, notices):
    schedule('open_url("https://shop.example.com/rewards")\nread_text(id="points")\n', "--at 09:00 --tz Europe/Berlin")
    tick("08:00")
    [notice] = notices
    assert (notice.title, notice.pictures) == ("Phonewright: task finished", [])
    assert notice.body.splitlines()[:3] == [
        "Due Mon 2030-01-07 09:00 on sim.",
        "task finished: 2 steps, with no model.",
        "Value: 150 points",
    ]


def test_a_failure_comes_with_its_line_and_the_screen_that_it_stopped_on(schedule, tick, notices, sim, cli):
    schedule(MISS)
    sim.sleep()
    [outcome], [notice] = tick("08:00"), notices
    assert (notice.title, 'line 2: tap("No such button")' in notice.body) == ("Phonewright: task failed", True)
    [picture] = [Image.open(io.BytesIO(each)) for each in notice.pictures]
    assert (picture.size, picture.convert("L").getextrema()[1] > 200, sim.state()["awake"]) == (
        (1080, 2400),
        True,
        False,
    )
    assert f"screenshot: {outcome.result.screenshot}" in str(outcome)
    assert "Schedule 1, failed: task stopped at line 2" in do(cli, "schedule list").out


def test_a_service_that_takes_no_picture_still_gets_the_words(schedule, tick, hook):
    hook.refuses = lambda pictures: 413 if pictures else None
    schedule(MISS)
    tick("08:00")
    assert [(each.title, each.pictures) for each in hook.notices] == [("Phonewright: task failed", [])]


def test_a_notice_that_fails_is_mentioned_and_does_not_bring_a_second_run(schedule, tick, hook, sim):
    hook.refuses = lambda pictures: 500
    schedule(QUICK)
    [outcome] = tick("08:00")
    assert ("notice did not go out" in str(outcome), tick("08:01"), quick_runs(sim)) == (True, [], 1)


def test_a_notice_is_short_enough_for_any_service_and_holds_no_secret(schedule, tick, notices, cli):
    cli("secret", "set", "word", stdin="tulip-5831-fern")
    schedule('"tulip" + "-5831-fern " + "long " * 2000\n')
    tick("08:00")
    assert (len(notices[0].body) < 2000, "Value: [secret word] long" in notices[0].body) == (True, True)


@pytest.mark.parametrize("fault", ["offline", "unauthorized"])
def test_a_phone_that_is_not_ready_is_reported_once_and_tried_the_next_day(schedule, tick, sim, notices, fault):
    schedule(QUICK)
    sim.fault(fault)
    assert (statuses(tick("08:00")), f"sim is {fault}" in notices[0].body) == (["failed"], True)
    sim.clear_faults()
    assert (tick("08:01"), statuses(tick("+1 08:00")), quick_runs(sim)) == ([], ["done"], 1)


def test_an_absent_phone_is_reported_and_no_other_is_used(schedule, tick, sim, notices):
    schedule(QUICK, "--at 08:00 --tz UTC --device sim-7")
    assert (statuses(tick("08:00")), sim.inputs()) == (["failed"], [])
    assert "No phone has the serial 'sim-7'" in notices[0].body


def test_a_phone_that_an_agent_holds_is_waited_for(schedule, tick, sim, phone, notices):
    schedule(QUICK)
    phone.open_app("Shop")
    [outcome] = tick("08:00")
    assert (outcome.status, "until Mon 2030-01-07 09:00" in outcome.message, notices) == ("busy", True, [])
    phone.close()
    assert (statuses(tick("08:59")), tick("08:59:30"), quick_runs(sim), len(notices)) == (["done"], [], 1, 1)


def test_a_phone_that_stays_taken_over_is_left_alone_and_reported_once(schedule, opened, sim, cli, notices):
    schedule(QUICK)
    do(cli, "takeover -d sim")
    clock = SimpleNamespace()
    scheduler, ended = Scheduler(opened, lambda: moment(clock.says)), []
    for when in ("08:00", "08:00:05", "08:30", "09:00:05", "09:05"):
        clock.says = when
        ended += statuses(scheduler.tick())
    assert (ended, sim.inputs(), len(do(cli, "trace --json").json)) == (["busy", "failed"], [], 2)
    assert ["taken over" in each.body for each in notices] == [True]


def test_a_run_does_not_get_into_a_recording(schedule, tick, sim, cli):
    schedule(QUICK)
    do(cli, "routine record lesson -d sim", "open Shop -d sim")
    assert (statuses(tick("08:00")), quick_runs(sim)) == (["busy"], 0)
    assert "volume_up" not in do(cli, "routine stop -d sim").out
    assert (statuses(tick("08:01")), quick_runs(sim)) == (["done"], 1)


def test_a_tap_whose_answer_was_lost_is_not_sent_again(schedule, tick, sim):
    schedule(ADD)
    sim.fault("cut_after", "input tap", times=1)
    assert (statuses(tick("08:00")), tick("08:01"), basket(sim)) == (["unknown"], [], ["Green tea"])


@pytest.mark.parametrize("trouble", ["deleted", "crashes", "endless", "lost its zone"])
def test_one_schedules_trouble_does_not_stop_the_next(schedule, tick, sim, home, opened, notices, cli, trouble):
    code = {"crashes": "1 / 0\n", "endless": "while True:\n    pass\n"}.get(trouble, OPEN)
    schedule(code, "--at 08:00 --tz UTC --timeout 0.2", name="bad")
    schedule(QUICK)
    if trouble == "deleted":
        shutil.rmtree(home / "routines" / "bad")
    if trouble == "lost its zone":
        opened.store.change("UPDATE schedules SET zone = 'Europe/Atlantis' WHERE id = 1")
    assert (statuses(tick("08:00")), tick("08:01"), quick_runs(sim)) == (["failed", "done"], [], 1)
    assert [each.title for each in notices] == ["Phonewright: bad failed", "Phonewright: task finished"]
    do(cli, "schedule list", "schedule remove bad")


def test_a_frequent_schedule_does_not_run_out_of_budget(schedule, tick, sim, policy, monkeypatch):
    policy("max_minutes = 15")
    schedule(QUICK, "--cron '*/10 * * * *'")
    real = time.time
    for minutes in (10, 20, 30):
        monkeypatch.setattr(time, "time", lambda: real() + minutes * 60)  # noqa: B023
        tick(f"07:{minutes}")
    assert quick_runs(sim) == 3


def test_a_spent_budget_does_not_leave_the_phone_awake(schedule, tick, sim, policy):
    policy("max_actions = 2")
    schedule(QUICK * 3)
    sim.sleep()
    assert (statuses(tick("08:00")), sim.state()["awake"]) == (["refused"], False)


def test_a_run_whose_outcome_cannot_be_stored_is_not_said_to_have_sent_nothing(cli, sim, schedule, monkeypatch):
    def full(*_):
        raise StoreError("The disk is full.")

    schedule()
    monkeypatch.setattr("phonewright.store.schedules.ScheduleStore.settle", full)
    monkeypatch.setattr(
        "phonewright.cli.commands.schedules.Scheduler", partial(Scheduler, clock=lambda: moment("08:00"))
    )
    said = cli("schedule", "run", "--once", "--json").json
    assert (said["status"], said["touched"], basket(sim)) == ("unknown", True, ["Green tea"])
