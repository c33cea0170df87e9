"""Each due time runs once, whatever becomes of the processes and the clock."""

import json
import subprocess
import sys
import time

import pytest
from support.cli import PROGRAM, do
from support.schedules import QUICK, moment, quick_runs, statuses

# It says when it is ready and waits for a line, so that several can be let go together.
TICK = """
import sys
from phonewright.config import load_settings
from phonewright.routines.schedules.scheduler import Scheduler
from phonewright.gate.home import Home
scheduler = Scheduler(Home(load_settings()), lambda: float(sys.argv[1]))
print(flush=True)
input()
print(*(outcome.status for outcome in scheduler.tick()))
"""
SLOW = f"import time\n{QUICK}time.sleep(200)\n{QUICK}"


@pytest.fixture
def start():
    processes = []

    def process(*command):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        processes.append(subprocess.Popen(command, text=True, **pipes))
        return processes[-1]

    yield process
    for each in processes:
        with each:
            each.kill()


def ticking(start, when, count=1):
    processes = [start(sys.executable, "-c", TICK, str(moment(when))) for _ in range(count)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    return processes


def await_first_step(process, sim):
    while not quick_runs(sim):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)


def test_a_restart_does_not_run_a_time_again(schedule, tick, sim):
    schedule(QUICK)
    ended = [statuses(tick(when)) for when in ("07:59:59", "08:00", "08:00", "08:30", "+1 08:00")]
    assert (ended, quick_runs(sim)) == ([[], ["done"], [], [], ["done"]], 2)


def test_two_processes_run_a_time_once(schedule, start, sim, notices):
    schedule(QUICK)
    said = [process.communicate()[0].strip() for process in ticking(start, "08:00", count=2)]
    assert (sorted(said), quick_runs(sim), len(notices)) == (["", "done"], 1, 1)


def test_a_killed_run_is_reported_and_not_made_again(schedule, start, tick, sim, notices):
    schedule(SLOW)
    [process] = ticking(start, "08:00")
    await_first_step(process, sim)
    assert tick("+1 07:00") == [], "a slow run was taken for a dead one"
    process.kill()
    process.wait()
    assert (statuses(tick("08:01")), tick("08:02"), quick_runs(sim)) == (["unknown"], [], 1)
    assert [(each.title, "not made again" in each.body) for each in notices] == [
        ("Phonewright: task ended in doubt", True)
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
def test_stopping_the_service_during_a_run_locks_the_phone_again(schedule, set_clock, start, sim, cli):
    set_clock(time.time() - 61)
    schedule(SLOW, "--cron '* * * * *'")
    cli("schedule", "pin", "set", "-d", "sim", stdin="2468")
    sim.configure(lock_pin="2468")
    sim.sleep()
    process = start(*PROGRAM, "schedule", "run", "--json")
    await_first_step(process, sim)
    assert not sim.state()["locked"]
    process.terminate()
    out, err = process.communicate()
    assert (process.returncode, json.loads(out)["status"], sim.state()["locked"]) == (0, "done", True), err


def test_a_late_time_still_runs_within_its_allowance(schedule, tick, sim):
    schedule(QUICK, "--at 08:00 --tz UTC --late 15")
    assert (statuses(tick("08:15")), statuses(tick("+1 08:15:01")), quick_runs(sim)) == (["done"], ["missed"], 1)


def test_days_that_were_missed_make_one_notice_and_only_the_latest_runs(schedule, tick, sim, notices):
    schedule(QUICK)
    assert (statuses(tick("+3 08:59")), tick("+3 09:00"), quick_runs(sim)) == (["missed", "done"], [], 1)
    assert notices[0].title == "Phonewright: task was missed"
    assert "Due Wed 2030-01-09 08:00" in notices[0].body
    assert "each from Mon 2030-01-07 08:00 on" in notices[0].body


def night(tick, day):
    """The hours in UTC at which something ran, with a tick every half hour."""
    times = [f"{hour:02}:{minute}" for hour in range(4) for minute in ("00", "30")]
    return [(time, outcome.status) for time in times for outcome in tick(f"{day} {time}")]


@pytest.mark.parametrize("when", ["--at 02:30", "--cron '0,30 2,3 * * *'"])
def test_a_time_that_summer_time_skips_runs_as_the_gap_ends(schedule, set_clock, tick, sim, when):
    set_clock("2030-03-30 12:00")
    schedule(QUICK, f"{when} --tz Europe/Berlin")
    expected = [("01:00", "done")] + [("01:30", "done")] * ("cron" in when)
    assert (night(tick, "2030-03-31"), quick_runs(sim)) == (expected, len(expected))


def test_a_time_that_comes_twice_as_summer_time_ends_runs_once(schedule, set_clock, tick, sim):
    set_clock("2030-10-26 12:00")
    schedule(QUICK, "--at 02:30 --tz Europe/Berlin")
    assert (night(tick, "2030-10-27"), quick_runs(sim)) == ([("00:30", "done")], 1)
    assert (tick("2030-10-28 01:29"), statuses(tick("2030-10-28 01:30"))) == ([], ["done"])


def test_a_clock_that_is_set_back_repeats_nothing(schedule, tick, sim):
    schedule(QUICK)
    ended = [statuses(tick(when)) for when in ("08:00", "+1 08:00", "07:30", "08:00", "+1 08:00", "+2 08:00")]
    assert (ended, quick_runs(sim)) == ([["done"], ["done"], [], [], [], ["done"]], 3)


def test_a_clock_that_is_set_back_past_the_record_repeats_nothing(schedule, tick, sim, cli, monkeypatch):
    monkeypatch.setattr("phonewright.store.schedules._CLAIMS_KEPT", 2)
    schedule(QUICK)
    for day in (0, 1, 2, 3, 0, 0, 1, 2, 3):
        tick(f"+{day} 08:00")
    assert (quick_runs(sim), do(cli, "schedule list --json").json[0]["next"]) == (4, moment("+4 08:00"))


def test_a_clock_that_was_decades_ahead_does_not_hold_up_the_schedule(schedule, tick, sim):
    schedule(QUICK, "--cron '* * * * *'")
    assert statuses(tick("2099-01-01 00:00")) == ["missed", "done"]
    assert (statuses(tick("07:01")), quick_runs(sim)) == (["done"], 2)
