"""One routine on several phones at once."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from lxml import etree
from support.cli import do, install, save, shop, taps
from support.several_phones import BUY, CLAIM, simulator, statuses, until
from support.terminal import terminal

import phonewright
from phonewright.cli import prompts
from phonewright.config import load_settings
from phonewright.devices.android.backend import twin_among
from phonewright.devices.discovery import open_device
from phonewright.gate.home import Home
from phonewright.gate.owner import Owner
from phonewright.routines.library import Library
from phonewright.routines.replay.parallel import PhoneRun, run_on_many
from phonewright.routines.replay.start import run_routine


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    with simulator(4, os.environ | {"PHONEWRIGHT_HOME": str(tmp_path_factory.mktemp("crowd"))}) as started:
        yield started


@pytest.fixture
def sims(crowd, home, monkeypatch):
    address, remotes = crowd
    home.mkdir(exist_ok=True)
    (home / "sim.json").write_text(json.dumps(address))
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(address["port"]))
    for remote in remotes.values():
        remote.reset()
    return remotes


@pytest.fixture
def run(cli, sims):
    return lambda *options: cli("routine", "run", "task", *options, "--json")


def test_every_phone_gets_each_step_once_and_a_key_repeats_nothing(cli, sims, run, tmp_path):
    install(cli, CLAIM)
    ran = run("--all", "--idempotency-key", "monday", "--junit", tmp_path / "junit.xml")
    assert (ran.code, ran.json["status"], statuses(ran)) == (0, "done", dict.fromkeys(sims, "done"))
    assert run("--all", "--idempotency-key", "monday").code == 0
    assert [taps(each) for each in sims.values()] == [["Rewards", "Claim"]] * 4
    report = etree.parse(tmp_path / "junit.xml").getroot()
    assert ([suite.get("name") for suite in report], report.get("tests")) == ([f"task on {s}" for s in sims], "12")


def test_a_list_runs_on_those_named_and_one_name_is_a_plain_run(cli, sims, run):
    install(cli, 'key("home")')
    assert list(statuses(run("-d", " sim-3, sim", "-d", "sim-3"))) == ["sim-3", "sim"]
    assert [len(each.inputs()) for each in sims.values()] == [1, 0, 1, 0]
    alone = run("-d", "sim-2", "-d", "sim-2").json
    assert (alone["status"], "phones" in alone, len(alone["steps"])) == ("done", False, 1)


@pytest.mark.parametrize("options", [("--all", "-d", "sim"), ("-d", "sim,"), ("-d", ""), ("--all", "-p", "no=such")])
def test_a_mistake_is_said_once_and_touches_no_phone(cli, sims, run, options):
    install(cli, CLAIM)
    ran = run(*options)
    assert (ran.code, ran.json["error"]["code"]) == (2, "usage")
    assert [each.inputs() for each in sims.values()] == [[]] * 4


def test_each_phone_says_how_it_ended_and_doubt_sets_the_exit_code(cli, sims, run):
    install(cli, CLAIM)
    sims["sim-2"].configure(lock_pin="2468")
    sims["sim-2"].sleep()
    sims["sim-3"].fault("cut_after", "input tap", times=1)
    with phonewright.connect("sim-4") as other:
        other.key("home")
        ran = run("-d", "sim,sim-2,sim-3,sim-4,absent")
    codes = [each.get("error", {}).get("code") for each in ran.json["phones"]]
    assert codes == [None, "locked", "link_lost", "device_busy", "device_unavailable"]
    assert (ran.code, ran.json["status"], statuses(ran)["sim-3"]) == (5, "unknown", "unknown")
    assert [taps(each) for each in sims.values()] == [["Rewards", "Claim"], [], ["Rewards"], []]


def test_a_phone_that_hangs_holds_up_no_other_and_ctrl_c_does_not_wait_for_it(cli, sims, monkeypatch):
    install(cli, CLAIM)
    monkeypatch.setattr("phonewright.routines.replay.parallel.STOP_SECONDS", 0)
    sims["sim"].fault("hang", "input tap", times=1)

    def watch(runs):
        if runs[1].result and runs[0].steps:
            raise KeyboardInterrupt

    with Home(load_settings()) as home:
        hung, other = run_on_many(home, Library(home).get("task"), ["sim", "sim-2"], watch=watch)
        assert (hung.result_so_far().status, other.result.status) == ("unknown", "done")
    assert shop(sims["sim-2"])["claimed_days"] == [1]


def test_each_phone_waits_for_its_own_approval(cli, sims, run):
    install(cli, BUY)

    def answer():
        with Home(load_settings()) as home:
            asked = until(lambda: len(found := home.requests.open()) == 2 and {r.serial: r.id for r in found})
            Owner(home, str).answer(asked["sim-2"], yes=True)
            until(lambda: shop(sims["sim-2"])["orders"])
            Owner(home, str).answer(asked["sim"], yes=False)

    with ThreadPoolExecutor() as pool:
        owner = pool.submit(answer)
        ran = run("-d", "sim,sim-2", "--wait", "60")
        owner.result()
    assert (ran.code, statuses(ran)) == (4, {"sim": "refused", "sim-2": "done"})
    assert (shop(sims["sim"])["orders"], shop(sims["sim-2"])["orders"]) == ([], ["Green tea"])


def test_the_table_says_how_to_go_on_with_only_those_that_wait(cli, sims):
    install(cli, BUY)
    ran = cli("routine", "run", "task", "-d", "sim,sim-2,absent")
    assert (ran.code, [line.split()[:3] for line in ran.out.splitlines()[1:4]]) == (
        3,
        [["sim", "pending", "2"], ["sim-2", "pending", "2"], ["absent", "failed", "0"]],
    )
    assert ran.out.endswith("--device sim,sim-2\n")
    for request in do(cli, "approvals --json").json:
        assert f"Ask the owner to answer request {request['id']}" in ran.out
        do(cli, f"approve {request['id']}")
    do(cli, "routine run task --device sim,sim-2")
    assert [taps(sims[serial]) for serial in ("sim", "sim-2")] == [["Green tea", "Buy now $3.50"]] * 2


def test_an_unapproved_routine_is_asked_about_once(cli, sims, run, monkeypatch):
    save(cli, 'key("home")')
    ran = run("--all")
    (request,) = do(cli, "approvals --json").json
    assert (ran.code, {each["approval_id"] for each in ran.json["phones"]}) == (3, {request["id"]})
    assert [each.inputs() for each in sims.values()] == [[]] * 4
    asked = []
    monkeypatch.setattr(prompts, "at_terminal", lambda: True)
    monkeypatch.setattr(prompts, "ask_about", lambda request: asked.append(request.id) or True)
    assert (cli("routine", "run", "task", "--all").code, asked) == (0, [request["id"]])


def test_targets_are_learnt_once_and_an_update_brings_one_repair(cli, sims, run):
    install(cli, CLAIM)
    run("--all")
    with Home(load_settings()) as home:
        learnt = [(each.verb, each.line) for each in Library(home).learnt(Library(home).get("task"))]
    assert learnt and len(learnt) == len(set(learnt))
    for each in sims.values():
        each.reset(shop_version=2)
    ran = run("--all")
    (request,) = do(cli, "approvals --json").json
    offers = {(each["run"]["repair"]["version"], each["run"]["repair"]["approval_id"]) for each in ran.json["phones"]}
    assert (ran.code, offers) == (0, {(2, request["id"])})


def test_a_narrowed_policy_holds_on_every_phone(cli, sims, run):
    install(cli, CLAIM)
    assert set(statuses(run("--all", "--mode", "observe")).values()) == {"refused"}
    assert [each.inputs() for each in sims.values()] == [[]] * 4


def test_a_phone_on_both_a_cable_and_wifi_is_known_for_one(sims):
    device = open_device(load_settings(), "sim-2")
    assert twin_among(device, ["sim", "sim-2"]) is None
    device.serial = "phone.invalid:5555"
    assert twin_among(device, ["sim-2", device.serial]) == "sim-2"
    assert twin_among(device, ["sim", device.serial]) is None


def test_of_a_phones_several_wireless_names_just_one_runs(sims):
    device = open_device(load_settings(), "sim-2")
    names = ["phone.invalid:5555", *(f"adb-sim-2-x{copy}._adb-tls-connect._tcp" for copy in ("", " (2)"))]
    for beside, running in ((names, 1), ([*names, "sim-2"], 0), ([names[0], "adb-sim-3-x._adb-tls-connect._tcp"], 1)):
        twins = []
        for device.serial in set(names) & set(beside):
            twins.append(twin_among(device, beside))
        assert twins.count(None) == running


def test_the_live_table_shows_who_waits_and_ctrl_c_stops_before_the_next_step(cli, sims, monkeypatch):
    install(cli, BUY)
    monkeypatch.setenv("TERM", "xterm")
    with terminal("routine", "run", "task", "-d", "sim,sim-2", "--wait", "100") as shown:
        shown.wait_for("2 waiting")
        shown.process.send_signal(signal.SIGINT)
        code, text = shown.end()
    assert (code, "request r" in text, "2 phones: 2 failed" in text) == (1, True, True)
    assert [taps(sims[serial]) for serial in ("sim", "sim-2")] == [["Green tea"]] * 2


@pytest.mark.parametrize("is_resumed", [True, False])
def test_a_run_that_is_stopped_during_a_pause_sends_nothing(cli, sims, is_resumed):
    install(cli, CLAIM)
    do(cli, "observe -d sim")
    with Home(load_settings()) as home:
        Owner(home, str).pause("sim", paused=True)
        run = PhoneRun(home, "sim", lambda gate: run_routine(gate, Library(home).current("task"), None))
        until(lambda: run.verb)
        run.stopping.set()
        Owner(home, str).pause("sim", paused=not is_resumed)
        until(lambda: run.result)
    assert (run.result.error.code, run.result.touched, sims["sim"].inputs()) == ("interrupted", False, [])
