"""The owner's commands, with no terminal."""

import pytest
from support.cli import BANK, SHOP, do, shop


@pytest.fixture
def request_id(cli, sim):
    do(cli, "open Shop", "tap 'Green tea'")
    return cli("tap", "Buy now", "--json").json["approval_id"]


def test_an_approved_call_goes_through_once(cli, sim, request_id):
    assert f"Ask the owner to answer request {request_id}" in cli("tap", "Buy now").err
    assert [each["id"] for each in do(cli, "approvals --json").json] == [request_id]
    assert "$3.50" in do(cli, f"approvals {request_id}").out
    do(cli, f"approve {request_id}")
    assert shop(sim)["orders"] == []
    do(cli, "tap 'Buy now'", "key back")
    assert do(cli, "approvals").out == "Nothing is waiting.\n"
    assert cli("tap", "Buy now").code == 3
    assert shop(sim)["orders"] == ["Green tea"]


def test_a_denied_call_is_refused(cli, sim, request_id):
    do(cli, f"deny {request_id}")
    assert (cli("tap", "Buy now").code, shop(sim)["orders"]) == (4, [])


def test_an_unknown_request_says_where_to_look(cli):
    ran = cli("approve", "r00000000")
    assert ran.code == 1
    assert "phonewright approvals" in ran.err


def test_with_a_passphrase_set_only_the_owner_can_approve(cli, sim, request_id):
    assert cli("passphrase", "set", stdin="correct horse\n").code == 0
    for given in ("", "wrong horse\n"):
        assert cli("approve", request_id, stdin=given).code == 4
    assert cli("passphrase", "remove").code == 4
    assert cli("tap", "Buy now").code == 3
    assert cli("approve", request_id, stdin="correct horse\n").code == 0
    do(cli, "tap 'Buy now'")
    assert shop(sim)["orders"] == ["Green tea"]


def test_a_shell_command_prints_its_output_once_approved(cli, sim):
    asked = cli("shell", "getprop ro.build.version.release", "--json")
    do(cli, f"approve {asked.json['approval_id']}")
    assert do(cli, "shell 'getprop ro.build.version.release'").out.endswith("\n14\n")


def test_a_phone_that_is_taken_over_is_busy_until_it_is_handed_back(cli, sim):
    do(cli, "takeover")
    assert cli("open", "Shop", "--json").json["error"]["code"] == "device_busy"
    assert sim.inputs() == []
    do(cli, "handback", "open Shop")
    assert cli("handback").code == 1


def test_a_request_for_a_hand_is_pending_until_the_owner_hands_back(cli, sim):
    asked = cli("request-human", "Solve the puzzle", "--json")
    assert asked.code == 3
    assert f"{asked.json['handoff_id']} " in do(cli, "approvals").out
    do(cli, "handback", "request-human 'Solve the puzzle'")


def test_apps_lists_what_the_owner_has_allowed(cli, sim, policy):
    def access():
        return {each["package"]: each["access"] for each in do(cli, "apps --json").json}

    policy("ask_before_apps = true")
    do(cli, f"apps allow {SHOP}")
    assert [access()[app] for app in (SHOP, BANK, "com.android.settings")] == ["allowed", "unasked", "blocked"]
    do(cli, f"apps revoke {SHOP}")
    assert access()[SHOP] == "unasked"
    policy(f'blocked_apps = ["{BANK}"]')
    assert cli("apps", "allow", BANK).code == 2


def test_a_secret_is_never_taken_as_an_argument_or_listed(cli):
    refused = cli("secret", "set", "pin", "739146")
    assert refused.code == 2
    assert cli("secret", "set", "pin", "--app", BANK, stdin="739146").code == 0
    listed = do(cli, "secret list --json")
    assert [(each["name"], each["apps"]) for each in listed.json] == [("pin", [BANK])]
    assert "739146" not in refused.err + listed.out
    assert do(cli, "secret remove pin", "secret list --json").json == []


@pytest.mark.usefixtures("in_person")
def test_a_code_that_is_added_to_the_inbox_comes_back_from_otp(cli):
    do(cli, "inbox add 'Your Acme code is 482913'")
    assert do(cli, "otp").out == "482913\n"
