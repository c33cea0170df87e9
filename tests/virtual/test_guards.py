"""What cannot be undone waits for the owner, and nothing pulls a phone from under its holder."""

import shlex

import pytest
from support.cli import SHOP, do

import phonewright
from phonewright.cli import prompts
from phonewright.config import load_settings
from phonewright.devices.android.adb.console import Console
from phonewright.errors import LinkLost
from phonewright.gate.home import Home
from phonewright.gate.lock_pin import LockPin
from phonewright.policy.approvals import passphrase
from phonewright.virtual.manager import EmulatorManager

pytestmark = pytest.mark.usefixtures("in_person")

DESTRUCTIVE = ["destroy", "virtual wipe", "virtual snapshot load clean", "virtual snapshot delete clean"]
CHANGES = ["down", "virtual snapshot save other", *(f"{line} --yes" for line in DESTRUCTIVE)]


@pytest.fixture
def used(sdk, serial, cli):
    """The inside of a phone that has a snapshot, and has had the shop opened since."""
    do(cli, "virtual snapshot save clean", f"open {SHOP} -d {serial}")
    return sdk.inside(serial)


def is_untouched(inside):
    return inside.state()["snapshots"] == ["clean"] and inside.state()["foreground"].startswith(SHOP)


def call(cli, line, **more):
    return cli(*shlex.split(line), "--json", **more).json


def approved(cli, line):
    do(cli, f"approve {call(cli, line)['approval_id']}")


def codes(cli, lines, more=""):
    return {call(cli, f"{line} {more}").get("error", {}).get("code") for line in lines}


def test_each_asks_even_in_autonomous_mode_and_a_no_changes_nothing(used, cli, policy):
    policy('mode = "autonomous"')
    for line in DESTRUCTIVE:
        do(cli, f"deny {call(cli, line)['approval_id']}")
    assert codes(cli, DESTRUCTIVE) == {"denied"}
    assert is_untouched(used)


def test_yes_takes_the_passphrase(used, cli, monkeypatch):
    monkeypatch.setattr(passphrase, "_COST", {"n": 2, "r": 1, "p": 1})
    cli("passphrase", "set", stdin="green kettle")
    assert codes(cli, DESTRUCTIVE, "--yes") == {"passphrase"}
    assert is_untouched(used)


def test_the_policy_and_a_narrowing_hold_even_with_yes(sdk, used, cli, policy):
    calls, changes = sdk.calls(), ["up other", *CHANGES]
    assert codes(cli, changes, "--mode observe") == {"observe_only"}
    assert codes(cli, changes, f"--only-app {SHOP}") == {"app_not_allowed"}
    policy("max_actions = 1")
    assert codes(cli, changes) == {"budget_spent"}
    policy('preset = "care"')
    assert codes(cli, [*changes, "virtual list", "virtual snapshot list"]) == {"refused"}
    policy('mode = "observe"')
    assert do(cli, "virtual list", "virtual snapshot list").out == "clean\n"
    assert is_untouched(used) and sdk.calls() == calls


def test_a_phone_that_is_held_taken_over_or_recording_is_left_alone(used, serial, cli, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_BUSY_TIMEOUT", "0")
    approved(cli, "destroy")
    with phonewright.connect(serial) as holder:
        holder.open_app(SHOP)
        assert codes(cli, ["destroy", "down", "virtual wipe -y", *CHANGES[1:2], *CHANGES[-2:]]) == {"device_busy"}
    do(cli, f"takeover -d {serial}")
    assert codes(cli, ["destroy", "down"]) == {"device_busy"}
    do(cli, "handback", f"routine record task -d {serial}")
    assert codes(cli, ["destroy", "down", "virtual snapshot load clean -y"]) == {"device_busy"}
    assert is_untouched(used)
    # The yes was not spent on any of that.
    do(cli, f"routine stop --discard -d {serial}", "destroy")


def test_a_snapshot_is_loaded_once_for_one_yes_and_is_never_overwritten(used, cli):
    assert call(cli, "virtual snapshot save CLEAN")["error"]["code"] == "usage"
    approved(cli, "virtual snapshot load clean")
    do(cli, "virtual snapshot load clean")
    assert not used.state()["foreground"].startswith(SHOP)
    approved(cli, "virtual snapshot load clean")
    do(cli, "virtual snapshot delete clean --yes")
    assert codes(cli, DESTRUCTIVE[2:]) == {"not_found"}
    do(cli, "virtual snapshot save clean")
    assert call(cli, "virtual snapshot load clean")["status"] == "pending"
    assert used.commands().count(["console", "avd", "snapshot", "load", "clean"]) == 1
    assert codes(cli, [f"virtual snapshot save '{name}'" for name in ("7", "a\nkill", "default_boot")]) == {"usage"}


def test_a_load_whose_answer_was_lost_is_unknown(used, cli, monkeypatch):
    run = Console.run

    def cut(console, command, timeout=None):
        said = run(console, command, timeout)
        if "load" in command:
            raise LinkLost("The link broke.")
        return said

    monkeypatch.setattr(Console, "run", cut)
    assert cli("virtual", "snapshot", "load", "clean", "--yes").code == 5
    assert do(cli, "trace --json").json[-1]["status"] == "unknown"


def test_wipe_deletes_the_data_now_and_no_earlier_yes_outlives_it(sdk, used, serial, cli, home):
    (disk,) = home.rglob("userdata-qemu.img")
    shell = f"shell id -d {serial}"
    for line in (shell, "destroy", "virtual wipe"):
        approved(cli, line)
    assert do(cli, "virtual wipe --json").json["value"]["serial"] == serial
    assert (disk.exists(), used.state()["snapshots"], used.inputs()) == (False, [], [])
    assert codes(cli, [shell, "destroy", "virtual wipe"]) == {"pending"}
    do(cli, "down", "virtual wipe --yes")
    assert (list(home.glob("virtual/*")), sdk.attached()) == ([], [])


def test_destroy_asks_at_a_terminal_and_needs_no_sdk(sdk, serial, cli, home, monkeypatch):
    cli("schedule", "pin", "set", "-d", serial, stdin="2468")
    monkeypatch.setattr(prompts, "at_terminal", lambda: True)
    monkeypatch.setenv("PHONEWRIGHT_SDK", str(home))
    assert (cli("destroy", stdin="\n").code, sdk.attached()) == (3, [serial])
    assert cli("destroy", stdin="y\n").code == 0
    assert (sdk.processes(), list(home.glob("virtual/*")), call(cli, "virtual")) == ([], [], [])
    with Home(load_settings()) as opened:
        assert not LockPin(opened, serial).is_set


def test_a_preset_that_comes_while_it_waits_for_a_lock_holds(policy):
    def work(operation):
        policy('preset = "care"')
        operation.commit(for_good=True)

    with Home(load_settings()) as home, pytest.raises(phonewright.Refused):
        EmulatorManager(home).perform("destroy", work)
