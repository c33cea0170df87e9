"""A run that paid and did not finish is not made again unasked."""

import sqlite3
import subprocess
from contextlib import closing

import pytest
from support.cli import PROGRAM, do, install, shop
from support.several_phones import until

import phonewright
from phonewright.config import load_settings
from phonewright.errors import RunUnfinished
from phonewright.fleet.host import Host, Offer
from phonewright.fleet.messages import Attempt, Job
from phonewright.gate import Gate, Home
from phonewright.policy.rules import Restrictions
from phonewright.routines.library import Library
from phonewright.routines.replay.start import resume_routine, run_routine
from phonewright.tools.dispatcher import Dispatcher

BUY = 'open_app("Shop", fresh=True)\ntap("Green tea")\ntap("Buy now")\n'


@pytest.fixture
def run(cli):
    return lambda *options, verb="run": cli("routine", verb, "task", *options, "--json").json


def with_standing_consent(cli, run, ending):
    install(cli, BUY + ending)
    do(cli, f"approve {run()['approval_id']} --always")


@pytest.fixture
def paid(cli, sim, run):
    with_standing_consent(cli, run, 'checkpoint("rewards", text="Daily rewards", timeout=0)')
    result = run()
    assert shop(sim)["orders"] == ["Green tea"]
    sim.clear_log()
    return result


def test_a_miss_after_a_payment_is_unknown_and_no_front_end_pays_again(paid, sim, run):
    assert (paid["status"], paid["error"]["code"]) == ("unknown", "checkpoint_missed")
    assert (run()["status"], run()["error"]["code"]) == ("refused", "run_unfinished")
    with phonewright.connect("sim") as phone, pytest.raises(phonewright.Refused):
        phone.run_routine("task")
    with Home(load_settings()) as home:
        dispatcher = Dispatcher(home, "sim", Restrictions(), is_shared=False)
        assert dispatcher.call("routine_run", {"name": "task"}).error.code == "run_unfinished"
    assert sim.inputs() == []


def test_a_resumed_run_that_stops_again_still_bars_a_new_one(paid, cli, sim, run):
    assert run(verb="resume")["status"] == "unknown"
    install(cli, BUY)
    assert (run()["error"]["code"], sim.inputs()) == ("run_unfinished", [])


def test_once_it_is_resumed_to_its_end_it_can_run_again(paid, sim, run):
    assert run("--skip", verb="resume")["status"] == "done"
    run()
    assert shop(sim)["orders"] == ["Green tea"] * 2


def test_restart_pays_again(paid, sim, run):
    run("--restart")
    with phonewright.connect("sim") as phone, pytest.raises(phonewright.PhonewrightError):
        phone.run_routine("task", restart=True)
    assert shop(sim)["orders"] == ["Green tea"] * 3


def test_a_run_that_is_killed_as_it_pays_is_not_made_again(cli, sim, run):
    with_standing_consent(cli, run, 'wait_for("Daily rewards", timeout=200)')
    with subprocess.Popen([*PROGRAM, "routine", "run", "task"]) as process:
        until(lambda: shop(sim)["orders"])
        process.kill()
    assert (run()["error"]["code"], shop(sim)["orders"]) == ("run_unfinished", ["Green tea"])


def test_a_fleets_schedule_does_not_pay_again(paid, sim, device):
    due = Attempt("sim", Job("task", restart=True), is_scheduled=True)
    with Home(load_settings()) as home, closing(Gate(home, device)) as gate, pytest.raises(RunUnfinished):
        Host(home, Offer("host", {"sim": []}, None, None, False), print)._carry_out(gate, due, "key")
    assert sim.inputs() == []


def test_a_busy_trace_does_not_forget_the_payment(paid, cli, sim, run, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_TRACE_ENTRIES", "4")
    do(cli, *["observe"] * 9)
    assert (run()["error"]["code"], sim.inputs()) == ("run_unfinished", [])


def test_over_wi_fi_the_same_phone_is_barred_too_and_can_resume(in_person, paid, sim, device):
    device.serial = "phone.invalid:5555"
    with Home(load_settings()) as home, closing(Gate(home, device)) as gate:
        assert run_routine(gate, Library(home).current("task")).error.code == "run_unfinished"
        assert resume_routine(gate, "task", stopped_step="skip").status == "done"
    assert sim.inputs() == []


def test_a_resume_that_cannot_go_on_does_not_invite_a_retry(paid, cli, sim, run):
    install(cli, 'key("home")')
    assert (run("--version", "2", verb="resume")["status"], sim.inputs()) == ("unknown", [])


def test_a_run_that_could_not_store_that_it_waits_still_goes_on_from_there(cli, sim, home):
    install(cli, 'open_app("Shop")\ntap("Add", inside="Green tea")\ntap("Green tea")\ntap("Buy now")\n')
    request = cli("routine", "run", "task", "--json").json["approval_id"]
    with closing(sqlite3.connect(home / "phonewright.db", isolation_level=None)) as database:
        database.execute("UPDATE runs SET result = NULL")
        database.execute("UPDATE run_steps SET results = NULL WHERE number = 3")
    do(cli, f"approve {request}", "routine run task")
    assert (shop(sim)["basket"], shop(sim)["orders"]) == (["Green tea"], ["Green tea"])
