"""Settings stays blocked until it is allowed by name, and a misspelt package is reported."""

import pytest
from support.cli import BANK, do

SETTINGS = "com.android.settings"


def opening_settings(cli):
    return cli("open", SETTINGS, "--json").json.get("error", {}).get("code")


@pytest.mark.parametrize("rule", ["blocked_apps = []", f'blocked_apps = ["{BANK}"]', 'allowed_apps = ["com.*"]'])
def test_no_list_unblocks_settings_by_the_way(cli, sim, policy, rule):
    policy(rule)
    assert (opening_settings(cli), sim.inputs()) == ("app_blocked", [])
    assert SETTINGS in do(cli, "policy --json").json["policy"]["blocked_apps"]


def test_it_is_allowed_by_name_in_the_file_unless_the_owners_own_list_blocks_it(cli, sim, policy):
    policy(f'allowed_apps = ["{SETTINGS}"]\nblocked_apps = ["com.android.*"]')
    assert (opening_settings(cli), sim.inputs()) == ("app_blocked", [])
    policy(f'allowed_apps = ["{SETTINGS}"]')
    assert (opening_settings(cli), sim.state()["foreground"].startswith(SETTINGS)) == (None, True)


def test_it_is_allowed_by_command_and_blocked_again(cli, sim):
    do(cli, f"apps allow {SETTINGS}", f"open {SETTINGS}", "key home", f"apps revoke {SETTINGS}")
    sim.clear_log()
    assert (opening_settings(cli), sim.inputs()) == ("app_blocked", [])


def test_a_package_that_no_phone_has_is_reported_with_the_nearest(cli, sim, policy):
    policy(f'blocked_apps = ["com.exmaple.bank", "com.example.*"]\nallowed_apps = ["{BANK}"]')
    cli("secret", "set", "pin", "--app", "com.example.shpo", stdin="tulip-5831")
    blocked, bound = do(cli, "policy --json").json["warnings"]
    assert "com.exmaple.bank" in blocked and BANK in blocked
    assert "com.example.shpo" in bound and "com.example.shop" in bound
    findings = cli("doctor", "--json").json["findings"]
    assert [each["detail"] for each in findings if each["subject"] == "apps"] == [blocked, bound]
