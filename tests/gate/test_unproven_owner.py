"""With neither a terminal nor the passphrase, nothing is widened or revealed but on the simulator."""

import json
import re
import shlex
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.cli import SHOP, do, install, save, shop
from support.emulator import run_emulator
from support.server import bearer
from support.several_phones import CLAIM, until

from phonewright.sim.remote import Remote, exchange
from phonewright.store.sealed import Secret, SecretTable


@pytest.fixture
def real(sim, tmp_path, monkeypatch):
    """The inside of an emulator, which like a real phone may hold real accounts."""
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    (tmp_path / ".emulator_console_auth_token").write_text("")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with ThreadPoolExecutor() as pool:
        pool.submit(run_emulator, sim.port, tmp_path, port, boot_seconds=0)
        until(lambda: f"emulator-{port}\tdevice".encode() in exchange(sim.port, "host:devices", 5))
        yield Remote(sim.port, f"emulator-{port}")
        with socket.create_connection(("127.0.0.1", port)) as console:
            console.sendall(b"kill\n")
            until(lambda: b"emulator" not in exchange(sim.port, "host:devices", 5))


def on(serial, cli, line, **more):
    return cli("--device", serial, *shlex.split(line), "--json", **more)


def test_an_agent_is_told_to_ask_the_owner_and_cannot_approve(cli, real):
    for line in ("open Shop", "tap 'Green tea'"):
        on(real.serial, cli, line)
    asked = on(real.serial, cli, "tap 'Buy now'").json
    assert "Ask the owner" in asked["error"]["remedy"] and "phonewright" not in asked["error"]["remedy"]
    for serial in (real.serial, "sim"):
        refused = on(serial, cli, f"approve {asked['approval_id']}")
        assert (refused.code, "phonewright" in refused.out) == (4, False)
    assert (on(real.serial, cli, "tap 'Buy now'").code, shop(real)["orders"]) == (3, [])
    assert cli("passphrase", "set", stdin="correct horse").code == 0
    assert cli("approve", asked["approval_id"], stdin="correct horse").code == 0
    assert (on(real.serial, cli, "tap 'Buy now'").code, shop(real)["orders"]) == (0, ["Green tea"])


@pytest.mark.parametrize(
    "line",
    [
        "routine approve task --yes",
        f"apps allow {SHOP}",
        "policy refill",
        "schedule add task --at 08:00 --tz UTC",
        "schedule pin set",
        "otp",
        "token operator",
        "panel-link",
        "inbox webhook sms",
        "hermes panel",
    ],
)
@pytest.mark.parametrize("device", [[], ["--device", "R58M12ABCDE"]])
def test_what_widens_or_reveals_is_refused(cli, line, device):
    save(cli, CLAIM)
    ran = cli(*device, *line.split(), "--json", stdin="1234")
    assert ran.json["error"]["code"] == ("device_unavailable" if "schedule" in line and not device else "passphrase")


def test_what_takes_back_still_works_but_a_takeover_is_not_ended(cli, real):
    save(cli, CLAIM)
    for line in (f"apps revoke {SHOP}", "routine revoke task", "takeover"):
        assert on(real.serial, cli, line).code == 0
    assert (on(real.serial, cli, "handback").code, on(real.serial, cli, "observe").json["error"]["code"]) == (
        4,
        "device_busy",
    )


def test_a_routine_that_is_approved_on_the_simulator_runs_only_there(cli, sim, real):
    save(cli, CLAIM)
    assert "only on the simulator" in on("sim", cli, "routine approve task --yes").err
    assert "on the simulator" in do(cli, "routine list").out
    asked = on(real.serial, cli, "routine run task")
    assert on("sim", cli, f"approve {asked.json['approval_id']}").code == 0
    assert [on(serial, cli, "routine run task").code for serial in (real.serial, "sim")] == [3, 0]
    assert (real.inputs(), shop(sim)["claimed_days"]) == ([], [1])


@pytest.mark.parametrize("app", [SHOP, "com.android.settings"])
def test_an_app_that_is_allowed_on_the_simulator_is_allowed_only_there(cli, real, policy, app):
    policy("ask_before_apps = true")
    assert on("sim", cli, f"apps allow {app}").code == 0
    assert [on(serial, cli, f"open {app}").code == 0 for serial in ("sim", real.serial)] == [True, False]
    assert real.inputs() == []


def test_a_secret_that_is_allowed_on_the_simulator_asks_again_elsewhere(cli, real):
    cli("secret", "set", "pin", stdin="7391")
    for serial in ("sim", real.serial):
        on(serial, cli, "open Shop")
    do(cli, f"approve {on('sim', cli, 'type --secret pin --id search').json['approval_id']}")
    assert [on(serial, cli, "type --secret pin --id search").code for serial in ("sim", real.serial)] == [0, 3]


@contextmanager
def at_a_terminal(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("phonewright.cli.prompts.is_person_present", lambda: True)
        yield


@pytest.mark.parametrize("how", ["stored by the owner", "used on a real phone"])
def test_a_real_secret_reaches_the_simulator_only_with_the_owners_own_yes(cli, sim, real, monkeypatch, how):
    typing = "type --secret pin --id search"
    on("sim", cli, "open Shop")
    cli("secret", "set", "pin", stdin="7391")
    # A yes that was given for a value which the agent knew does not pass to the owner's.
    do(cli, f"approve {on('sim', cli, typing).json['approval_id']}")
    with at_a_terminal(monkeypatch):
        if how == "stored by the owner":
            cli("secret", "set", "pin", stdin="7391")
        else:
            on(real.serial, cli, "open Shop")
            do(cli, f"approve {on(real.serial, cli, typing).json['approval_id']}")
    request = on("sim", cli, typing).json["approval_id"]
    assert "Only the owner" in on("sim", cli, f"approve {request}").out
    assert (on("sim", cli, typing).json["approval_id"], sim.state()["fields"]["search"]) == (request, "")
    with at_a_terminal(monkeypatch):
        do(cli, f"approve {request}")
    assert (on("sim", cli, typing).code, sim.state()["fields"]["search"]) == (0, "7391")


@pytest.mark.parametrize("sender", ["--sender HarbourBank", ""])
def test_a_code_that_the_owner_passed_on_reaches_the_simulator_only_with_their_own_yes(cli, sim, monkeypatch, sender):
    with at_a_terminal(monkeypatch):
        on("sim", cli, f"inbox add 481516 {sender}")
    on("sim", cli, "open Shop")
    request = on("sim", cli, "type --otp --id search").json["approval_id"]
    assert "Only the owner" in on("sim", cli, f"approve {request}").out
    assert (on("sim", cli, "type --otp --id search").code, sim.state()["fields"]["search"]) == (3, "")


def test_a_secret_that_an_earlier_release_stored_counts_as_real(server, cli, sim):
    SecretTable(server.home.store).put(Secret("pin", "text", (), server.home.cipher.seal("7391")))
    on("sim", cli, "open Shop")
    request = on("sim", cli, "type --secret pin --id search").json["approval_id"]
    assert "Only the owner" in on("sim", cli, f"approve {request}").out
    assert (on("sim", cli, "type --secret pin --id search").code, sim.state()["fields"]["search"]) == (3, "")


@pytest.mark.parametrize(
    ("step", "value"), [({"action": "type_secret", "name": "pin"}, "7391"), ({"action": "wait_for_otp"}, "481516")]
)
def test_the_simulators_panel_types_no_real_secret_or_code(server, cli, sim, monkeypatch, step, value):
    with at_a_terminal(monkeypatch):
        cli("secret", "set", "pin", stdin="7391")
        on("sim", cli, "inbox add 481516 --sender HarbourBank")
    do(cli, "open Shop", "tap --id search")
    unproven = server.client(bearer(on("sim", cli, "token operator").json["token"]) | {"Accept": "application/json"})

    def typed_by(client):
        client.post("/panel/phone/take-over")
        client.post("/panel/phone/input", data=step | {"frame": client.get("/panel/phone/state").json()["frame"]})
        return sim.state()["fields"]["search"]

    assert (typed_by(unproven), typed_by(server.owner)) == ("", value)


def test_on_the_simulator_only_its_own_codes_are_shown(cli, sim, real):
    real.sms("HarbourBank", "Your verification code is 481516")
    on(real.serial, cli, "open Messages")
    assert on(real.serial, cli, "inbox add 234298").code == 0
    assert on("sim", cli, "otp").code == 1
    on("sim", cli, "inbox add 108642")
    assert on("sim", cli, "otp").json == {"code": "108642"}


@pytest.mark.parametrize("way", ["token", "link"])
def test_the_simulators_panel_reaches_no_other_phone_and_no_policy(server, cli, real, home, way):
    request = on(real.serial, cli, "shell id").json["approval_id"]
    if way == "token":
        client = server.client(bearer(on("sim", cli, "token operator").json["token"]))
    else:
        (client := server.client()).get(on("sim", cli, "panel-link").json["url"])
    csrf = re.search(r'name="csrf" (?:value|content)="(\w+)"', client.get("/panel/setup/policy").text)[1]

    def status(path, **fields):
        return client.post(
            f"/panel/{path}", data=fields | {"csrf": csrf}, headers={"Accept": "application/json"}
        ).status_code

    assert status(f"requests/{request}", answer="approve") == 403
    assert status("setup/policy", text='mode = "autonomous"') == 403
    assert [status("phone/take-over", device=serial) for serial in (real.serial, "sim")] == [403, 200]
    assert client.get(f"/panel/phone/state?device={real.serial}").status_code == 403
    assert (json.loads(do(cli, f"approvals {request} --json").out)["state"], (home / "policy.toml").exists()) == (
        "open",
        False,
    )


def test_the_owners_panel_does_not_take_the_simulators_approval_for_the_owners(server, cli, real):
    install(cli, CLAIM)
    assert "Not approved" in server.owner.get("/panel/routines/task").text
