"""Switching an app off or on changes that in the policy file, and nothing else."""

import pytest
from support.cli import BANK, SHOP

from phonewright.errors import BadPolicy, UsageError, WrongPassphrase
from phonewright.gate import Owner
from phonewright.gate.owner_setup import ask_before_apps, block_app, unblock_app
from phonewright.policy.file import load_policy, policy_text
from phonewright.policy.rules import Policy, Rules

SETTINGS = "com.android.settings"


@pytest.fixture
def me(owned):
    return Owner(owned, str)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# Mine\nblocked_apps = []  # none yet\n", f'# Mine\nblocked_apps = ["{BANK}"]  # none yet\n'),
        ("Blocked-Apps = ['A.b']\n", f"Blocked-Apps = ['A.b', \"{BANK}\"]\n"),
        ('blocked_apps = "a.b" # one\n', f'blocked_apps = ["a.b", "{BANK}"] # one\n'),
        ('blocked_apps = [\n  "a.b",  # work\n]\n', f'blocked_apps = [\n  "a.b",  # work\n  "{BANK}",\n]\n'),
        ('# Words\n[risk]\nrisky = ["打赏"]', f'blocked_apps = ["{BANK}"]\n# Words\n[risk]\nrisky = ["打赏"]'),
        ("\ufeff# blocked_apps = []\r\n", f'blocked_apps = ["{BANK}"]\n# blocked_apps = []\n'),
    ],
)
def test_blocking_keeps_the_rest_of_the_file(me, home, policy, before, after):
    policy(before)
    (home / "policy.toml").chmod(0o600)
    mode = (home / "policy.toml").stat().st_mode
    for _ in range(2):
        block_app(me, BANK.upper())
    assert (policy_text(home), (home / "policy.toml").stat().st_mode) == (after, mode)


def test_with_no_file_the_explained_one_is_written_and_unblocking_restores_it(me, home):
    template = policy_text(home)
    block_app(me, BANK)
    assert load_policy(home) == Policy(blocked_apps=(BANK,))
    unblock_app(me, BANK)
    assert (home / "policy.toml").read_text() == template


def test_unblocking_keeps_the_comments_of_the_other_entries(me, home, policy):
    policy('blocked_apps = [\n  # money\n  "a.b", # one\n  "Com.Example.Bank",\n  # work\n  "c.d", # two\n]\n')
    unblock_app(me, BANK)
    assert policy_text(home) == 'blocked_apps = [\n  # money\n  "a.b", # one\n  # work\n  "c.d", # two\n]\n'


def test_under_only_apps_an_app_is_let_in_alone(me, home, policy):
    policy(f'only_apps = ["{SHOP}"]\nblocked_apps = ["{BANK}"]')
    unblock_app(me, BANK)
    assert load_policy(home) == Policy(only_apps=(SHOP, BANK))


def test_a_wildcard_is_not_lifted_for_one_app(me, home, policy):
    policy(text := f'blocked_apps = ["com.example.*", "{BANK}"]')
    with pytest.raises(UsageError, match=r"com\.example\.\*"):
        unblock_app(me, BANK)
    assert policy_text(home) == text


def test_settings_is_allowed_only_by_its_own_name_and_blocked_however_it_was_allowed(me, home):
    block_app(me, BANK)
    unblock_app(me, BANK)
    assert Rules(me.home.policy()).blocks(SETTINGS)
    unblock_app(me, SETTINGS)
    rules = Rules(me.home.policy())
    assert (rules.blocks(SETTINGS), rules.blocks("com.miui.securitycenter")) == (False, True)
    me.allow_app(SETTINGS)
    block_app(me, SETTINGS)
    assert me.home.policy() == Policy()


def test_a_broken_or_misnamed_file_is_not_edited(me, home, policy):
    (home / "policy.yaml").write_text("mode: observe")
    with pytest.raises(BadPolicy):
        ask_before_apps(me, asks=True)
    assert not (home / "policy.toml").exists()
    policy("mode = observe")
    with pytest.raises(BadPolicy):
        block_app(me, BANK)
    assert policy_text(home) == "mode = observe"


def test_someone_unproven_can_narrow_and_not_widen(owned, home):
    someone = Owner(owned, str, is_present=False)
    block_app(someone, BANK)
    ask_before_apps(someone, asks=True)
    with pytest.raises(WrongPassphrase):
        unblock_app(someone, BANK)
    with pytest.raises(WrongPassphrase):
        ask_before_apps(someone, asks=False)
    assert load_policy(home) == Policy(blocked_apps=(BANK,), ask_before_apps=True)
