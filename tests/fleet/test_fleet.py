"""Two workers and a real Temporal server. What counts is what the phones received, and what the history holds."""

import json
import signal
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from support.cli import shop, taps
from support.several_phones import statuses, until
from temporalio.client import ScheduleBackfill, ScheduleOverlapPolicy

from phonewright.config import load_settings
from phonewright.fleet import messages
from phonewright.fleet.dispatch import Fleet
from phonewright.gate.home import Home
from phonewright.gate.lock_pin import LockPin
from phonewright.gate.owner import Owner
from phonewright.routines.library import Library
from phonewright.routines.routine import Content

pytestmark = pytest.mark.temporal


@pytest.fixture
def cluster(fleet):
    with Home(load_settings()) as home, Fleet(home) as connected:
        yield connected


def codes(ran):
    return {each["device"]: each["code"] for each in ran.json["phones"]}


def standing(fleet, run, status):
    """The run's phones, once all have that status."""
    return until(lambda: set(statuses(ran := fleet(f"status {run}")).values()) == {status} and ran.json["phones"])


@contextmanager
def frozen(host):
    if not hasattr(signal, "SIGSTOP"):
        pytest.skip("This system cannot suspend a process")
    host.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        host.process.send_signal(signal.SIGCONT)


def test_a_tag_reaches_the_phones_of_both_hosts_and_a_key_repeats_nothing(hosts, sims, fleet):
    ran = fleet("run Claim --tag Shop --idempotency-key monday")
    assert (ran.code, statuses(ran)) == (0, {"sim@a": "done", "sim-2@a": "done", "sim-3@b": "done"})
    assert fleet("run claim --tag shop --idempotency-key monday").json == ran.json
    assert fleet("run claim --all --idempotency-key monday").json["error"]["code"] == "idempotency_key_reused"
    assert [taps(each) for each in sims.values()] == [["Rewards", "Claim"]] * 3 + [[]]
    seen = until(lambda: ran.json["id"] in str((found := fleet("status").json)["runs"]) and found)
    assert {"device": "sim@a", "state": "device", "tags": ["blue", "shop"]} in seen["phones"]
    assert {"device": "twin@b", "state": "absent", "tags": []} in seen["phones"]


def test_what_nobody_offers_or_several_do_is_an_error_that_holds_up_no_other(hosts, sims, fleet, monkeypatch):
    ran = fleet("run home -d sim-2@A,sim-4,twin,twin@a,sim@b --tag shop,red")
    assert (ran.code, codes(ran)) == (
        1,
        {"sim-2@a": None, "twin@a": "device_unavailable", "sim-4": "not_offered", "twin": "several_offer"}
        | {"sim@b": "not_offered", "tag red+shop": "none_offered"},
    )
    assert [len(each.inputs()) for each in sims.values()] == [0, 1, 0, 0]
    assert fleet("status fleet-0").code == 2
    monkeypatch.setenv("PHONEWRIGHT_FLEET_NAMESPACE", "empty")
    assert fleet("run home --all").json["message"] == "No worker is running."
    monkeypatch.setenv("PHONEWRIGHT_FLEET_NAMESPACE", "misspelt")
    assert "misspelt" in fleet("status").json["message"]


def test_each_host_has_its_own_policy_routines_and_approvals(hosts, sims, fleet):
    (hosts.a.folder / "policy.toml").write_text('mode = "observe"')
    assert statuses(fleet("run home -d sim,sim-3")) == {"sim@a": "refused", "sim-3@b": "done"}
    (hosts.a.folder / "policy.toml").unlink()
    sims["sim-3"].clear_log()
    ran = fleet("run draft --tag shop")
    assert (ran.code, len({each["request"] for each in ran.json["phones"]})) == (3, 2)
    hosts.b.home.routine_approvals.grant("own", Library(hosts.b.home).add("own", Content('key("back")')).digest)
    assert set(codes(fleet("run own --tag shop")).values()) == {"no_such_routine"}
    assert [each.inputs() for each in sims.values()] == [[]] * 4


def test_a_risky_step_waits_for_the_owner_of_that_host(hosts, sims, fleet):
    run = fleet("run buy -d sim,sim-3 --wait 100 --detach").json["id"]
    first, _ = standing(fleet, run, "waiting")
    Owner(hosts.a.home, str).answer(first["request"], yes=True)
    until(lambda: statuses(fleet(f"status {run}"))["sim@a"] == "done")
    assert codes(fleet(f"cancel {run}")) == {"sim@a": None, "sim-3@b": "interrupted"}
    assert (shop(sims["sim"])["orders"], shop(sims["sim-3"])["orders"]) == (["Green tea"], [])


def test_only_an_attempt_that_surely_sent_nothing_is_made_again(hosts, sims, fleet):
    sims["sim"].fault("offline")
    (owner := Owner(hosts.a.home, str)).take_over("sim-2")
    try:
        assert statuses(fleet("run home --tag shop --any")) == {"sim-3@b": "done"}
        standing(fleet, run := fleet("run home -d sim-2 --detach").json["id"], "queued")
    finally:
        owner.hand_back("sim-2")
    assert (fleet(f"status {run} --follow").code, [len(each.inputs()) for each in sims.values()]) == (0, [0, 1, 1, 0])
    for each in sims.values():
        each.reset()
        each.fault("cut_after", "input tap", times=1)
    ran = fleet("run claim --tag shop --any")
    assert (ran.code, [tap for each in sims.values() for tap in taps(each)]) == (5, ["Rewards"])


def test_a_stored_pin_is_used_only_where_the_worker_was_told_to(hosts, sims, fleet):
    for host, serial in ((hosts.a, "sim"), (hosts.b, "sim-3")):
        LockPin(host.home, serial).set("2468")
        sims[serial].configure(lock_pin="2468")
        sims[serial].sleep()
    assert codes(fleet("run claim -d sim,sim-3")) == {"sim@a": "locked", "sim-3@b": None}
    assert [(shop(sims[s])["claimed_days"], sims[s].state()["locked"]) for s in ("sim", "sim-3")] == [
        ([], True),
        ([1], True),
    ]


def test_the_history_holds_nothing_from_a_screen_and_delivery_again_repeats_nothing(hosts, sims, fleet, cluster):
    secret = next(iter(hosts.a.home.vault.values()))
    ran = fleet("run private -d sim")
    assert (codes(ran), sims["sim"].state()["fields"]["search"]) == ({"sim@a": "not_found"}, secret)
    history = cluster.call(cluster.client.get_workflow_handle(ran.json["id"]).fetch_history())
    kept = b"".join(event.SerializeToString() for event in history.events).decode(errors="replace")
    assert "not_found" in kept
    private = (secret, "Green", "Nothing like it", "com.example", ".png", str(hosts.a.folder))
    assert [each for each in private if each in kept] == []
    sims["sim"].clear_log()
    order = cluster.report(ran.json["id"]).order
    again = cluster.client.execute_workflow(messages.RUN, order, id=ran.json["id"], task_queue=messages.QUEUE)
    assert (cluster.call(again)[0]["run"], sims["sim"].inputs()) == (ran.json["phones"][0]["run"], [])


def test_a_parameter_that_holds_a_secret_is_refused_wherever_that_is_known(hosts, sims, fleet, cli):
    assert fleet("run search -d sim -p word=cocoa").code == 0
    assert sims["sim"].state()["fields"]["search"] == "cocoa"
    sims["sim"].clear_log()
    cli("secret", "set", "pin", stdin="tulip-5831-fern")
    for line in ("run search -d sim", "schedule add search -d sim --at 08:00"):
        assert "would stay in Temporal" in fleet(f"{line} -p word=pin:tulip-5831-fern").json["message"]
        assert fleet(f"{line} -p word=4111111111111111").json["error"]["code"] == "forbidden_number"
    secret = next(iter(hosts.a.home.vault.values()))
    assert codes(fleet(f"run search -d sim -p word={secret}")) == {"sim@a": "usage"}
    assert ("holds the value of a secret" in hosts.a.said(), secret in hosts.a.said()) == (True, False)
    assert sims["sim"].inputs() == []
    hosts.a.home.vault.set("pin", "7391")
    assert codes(fleet("run search -d sim -p word=7391")) == {"sim@a": None}
    hosts.a.home.vault.remove("pin")


def test_a_schedule_runs_and_makes_up_no_old_time(hosts, sims, fleet, cli, cluster):
    line = ["fleet", "schedule", "add", "home", "--tag", "blue", "--tz", "UTC", "--json"]
    now = datetime.now(UTC)
    # Every ten minutes of an hour that is far from this one, so that only the test sets it off.
    added = cli(*line, "--cron", f"*/10 {(now.hour + 12) % 24} * * *").json
    assert (added["late_minutes"] < 10, added["next"] > time.time(), cli(*line, "--at", "08:00").code) == (
        True,
        True,
        2,
    )
    handle = cluster.client.get_schedule_handle("phonewright-home")
    policy = cluster.call(handle.describe()).schedule.policy
    assert (policy.overlap, policy.catchup_window < timedelta(minutes=10)) == (ScheduleOverlapPolicy.SKIP, True)

    def last(code):
        return until(lambda: [s for s in fleet("schedule list").json if code in json.dumps(s["last"])])

    cluster.call(handle.backfill(ScheduleBackfill(now - timedelta(days=1), now, ScheduleOverlapPolicy.ALLOW_ALL)))
    last('"missed"')
    assert sims["sim"].inputs() == []
    cluster.call(handle.trigger(overlap=ScheduleOverlapPolicy.ALLOW_ALL))
    last('"done"')
    assert [len(each.inputs()) for each in sims.values()] == [1, 0, 0, 0]
    for verb, paused in (("pause", [True]), ("resume", [False]), ("remove", [])):
        assert (fleet(f"schedule {verb} Home").code, [s["paused"] for s in fleet("schedule list").json]) == (0, paused)


def test_a_killed_workers_attempt_is_unknown_and_is_made_nowhere_else(start_hosts, sims, fleet, monkeypatch):
    hosts = start_hosts("dying", a="-d sim", b="-d sim-2")
    workers = {"sim": hosts.a, "sim-2": hosts.b}
    monkeypatch.setenv("PHONEWRIGHT_FLEET_NAMESPACE", "dying")
    monkeypatch.setenv("PHONEWRIGHT_FLEET_TIMEOUT", "3")

    def under_way(line):
        run = fleet(f"run slow {line} --detach").json["id"]
        return run, until(lambda: next((serial for serial in workers if taps(sims[serial])), None))

    run, killed = under_way("--all --any")
    until(lambda: fleet(f"status {run}").json["phones"][0]["steps"] == 2)
    workers.pop(killed).process.kill()
    ran = fleet(f"status {run} --follow")
    assert (ran.code, ran.json["touched"], list(codes(ran).values())) == (5, True, ["host_lost"])
    assert ran.json["phones"][0]["steps"] == 2
    assert (taps(sims[killed]), [sims[serial].inputs() for serial in workers]) == (["Add"], [[]])

    # One that is asked to stop says how far it got.
    run, stopped = under_way("--all --any")
    (process := workers.pop(stopped).process).terminate()
    ran = fleet(f"status {run} --follow")
    assert (process.wait(), ran.code, list(codes(ran).values()), len(ran.json["notes"])) == (0, 1, ["interrupted"], 1)

    # With both gone, though still listed, a run ends and cannot begin later.
    monkeypatch.setenv("PHONEWRIGHT_FLEET_TIMEOUT", "2")
    ran = fleet("run home --all")
    assert (ran.code, ran.json["touched"], codes(ran)) == (1, False, {"all": "not_begun"})


def test_a_silent_host_fails_a_run_that_may_have_meant_its_phones(start_hosts, sims, fleet, monkeypatch):
    hosts = start_hosts("silent", a="-d sim --tag shop", b="-d sim-2 --tag shop")
    monkeypatch.setenv("PHONEWRIGHT_FLEET_NAMESPACE", "silent")
    monkeypatch.setenv("PHONEWRIGHT_FLEET_TIMEOUT", "3")
    hosts.b.process.terminate()
    hosts.b.process.wait()
    for which in ("--tag shop", "--all"):
        ran = fleet(f"run home {which}")
        assert (ran.code, codes(ran)) == (1, {"sim@a": None, "*@b": "host_silent"})
    ran = fleet("run home --all --any")
    assert (ran.code, codes(ran), len(ran.json["notes"])) == (0, {"sim@a": None}, 1)
    assert [len(each.inputs()) for each in sims.values()] == [3, 0, 0, 0]


def test_a_worker_does_not_start_with_a_routine_that_is_not_there(cli):
    with Home(load_settings()) as home:
        Library(home).add("claim", Content('key("back")'))
    ran = cli("fleet", "worker", "-d", "sim", "--routine", "claim,clam")
    assert (ran.code, "There is no routine clam." in ran.err, "Did you mean claim?" in ran.err) == (1, True, True)


def test_a_frozen_worker_does_not_begin_an_attempt_that_was_given_up(hosts, sims, fleet, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_FLEET_TIMEOUT", "3")
    (owner := Owner(hosts.a.home, str)).take_over("sim")
    try:
        run = fleet("run home -d sim@a --detach").json["id"]
        # After the second refusal there are two seconds before the next attempt.
        until(lambda: hosts.a.said().count(run) == 2)
        standing(fleet, run, "queued")
        with frozen(hosts.a):
            owner.hand_back("sim")
            standing(fleet, run, "unknown")
    finally:
        owner.hand_back("sim")
    until(lambda: hosts.a.said().count(run) == 3)
    assert (sims["sim"].inputs(), "given up" in hosts.a.said().splitlines()[-1]) == ([], True)


def test_a_worker_frozen_within_a_step_only_locks_the_phone_again(hosts, sims, fleet, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_FLEET_TIMEOUT", "3")
    phone = sims["sim-3"]
    LockPin(hosts.b.home, "sim-3").set("2468")
    phone.configure(lock_pin="2468")
    phone.sleep()
    run = fleet("run pause -d sim-3@b --detach").json["id"]
    until(lambda: [each["steps"] for each in fleet(f"status {run}").json["phones"]] == [2])
    # The tap's own read of the screen now lasts long enough to be caught.
    phone.configure(latency="stock")
    phone.clear_log()
    until(lambda: "uiautomator" in str(phone.commands()))
    with frozen(hosts.b):
        phone.configure(latency="none")
        standing(fleet, run, "unknown")
    until(lambda: run in hosts.b.said())
    assert (taps(phone), len(phone.inputs()), phone.state()["locked"]) == ([], 1, True)


def test_tls_checks_the_cluster_and_shows_it_a_certificate(cli, pem, tls_port, monkeypatch):
    given = {"ADDRESS": f"127.0.0.1:{tls_port}", "NAMESPACE": "empty", "API_KEY": "key-5f3a\r\n", "TIMEOUT": 3}
    for name, value in (given | {"CERT": pem[0], "CERT_KEY": pem[1]}).items():
        monkeypatch.setenv(f"PHONEWRIGHT_FLEET_{name}", str(value))
    untrusted = cli("fleet", "status")
    assert (untrusted.code, "with TLS" in untrusted.err, "key-5f3a" in untrusted.err) == (1, True, False)
    monkeypatch.setenv("PHONEWRIGHT_FLEET_CA", str(pem[0]))
    assert cli("fleet", "status", "--json").json == {"phones": [], "silent_hosts": [], "runs": []}
