"""Downloads, and the licences that only the owner accepts."""

import pytest
from support.cli import do

from phonewright.cli import prompts
from phonewright.devices.sdk import packages
from phonewright.policy.approvals import passphrase

pytestmark = pytest.mark.usefixtures("in_person")


def pending(cli, *more):
    ran = cli("up", *more, "--json")
    assert ran.code == 3, ran.out
    return ran.json["approval_id"]


def test_from_bare_tools_to_a_phone_once_the_owner_has_read_and_accepted(bare_sdk, cli, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_API_KEY", "private")
    request = pending(cli)
    assert (bare_sdk.licences(), (bare_sdk.root / "emulator").exists()) == ([], False)
    assert "This is the android-sdk-license." in do(cli, f"approvals {request}").out
    ran = do(cli, f"approve {request}", "up --json")
    assert "Installing: 100%" in ran.err
    assert bare_sdk.attached() == [ran.json["value"][0]["serial"]]
    assert bare_sdk.licences() == ["android-sdk-license"]
    assert "PHONEWRIGHT" not in (bare_sdk.root / "environment").read_text()


def test_a_no_accepts_nothing_and_leaves_nothing(bare_sdk, cli, home):
    do(cli, f"deny {pending(cli)}")
    assert cli("up").code == 4
    assert (bare_sdk.licences(), do(cli, "virtual --json").json, list(home.glob("virtual/*"))) == ([], [], [])


def test_a_yes_is_for_the_text_that_was_shown(bare_sdk, cli):
    do(cli, f"approve {(first := pending(cli))}")
    bare_sdk.quirk("new_terms")
    assert pending(cli) != first
    assert bare_sdk.licences() == []


def test_autonomous_mode_accepts_nothing_and_nor_does_enter_at_a_terminal(bare_sdk, cli, policy, monkeypatch):
    policy('mode = "autonomous"')
    monkeypatch.setattr(prompts, "at_terminal", lambda: True)
    ran = cli("up", "--image", "play", stdin="\n")
    assert (ran.code, bare_sdk.licences()) == (3, [])
    assert "This is the android-sdk-license." in ran.err and "This is the android-sdk-arm-dbt-license." in ran.err


def test_accepting_beforehand_takes_the_passphrase(bare_sdk, cli, home, monkeypatch):
    monkeypatch.setattr(passphrase, "_COST", {"n": 2, "r": 1, "p": 1})
    cli("passphrase", "set", stdin="green kettle")
    assert (cli("up", "--accept-licence", stdin="a guess").code, bare_sdk.calls()) == (4, [])
    assert cli("up", "--accept-licence", "--image", "play", stdin="green kettle").code == 0
    assert len(bare_sdk.licences()) == 2
    assert [line for line in next(home.rglob("config.ini")).read_text().split("\n") if "Play" in line] == [
        "PlayStore.enabled=true"
    ]


def test_tools_that_would_accept_by_themselves_are_not_run_until_the_owner_has(bare_sdk, cli):
    bare_sdk.become_version_23()
    request = pending(cli, "phone", "other")
    assert (bare_sdk.calls(), len(do(cli, "approvals --json").json)) == ([], 1)
    do(cli, f"approve {request}", "up")
    (call,) = bare_sdk.calls("android")
    assert "--no-metrics" in call and ";" not in call


@pytest.mark.parametrize(
    ("quirk", "android", "code", "said"),
    [
        ("none", "16", "unsupported", "It has Android 13, 14"),
        ("arm_linux", "14", "unsupported", "no emulator for this kind of computer"),
        ("offline", "14", "sdk", "Failed to download any source lists"),
        ("no_java", "14", "sdk", "Install Java 17"),
    ],
)
def test_what_cannot_be_installed_is_explained_and_leaves_no_phone(bare_sdk, cli, quirk, android, code, said):
    bare_sdk.quirk(quirk)
    ran = cli("up", "--android", android, "--accept-licence", "--json")
    assert (ran.code, ran.json["error"]["code"]) == (1, code)
    assert said in ran.out
    assert do(cli, "virtual --json").json == []


def test_a_download_that_has_stalled_is_ended(bare_sdk, cli, monkeypatch):
    monkeypatch.setattr(packages, "_SILENCE_SECONDS", 0.2)
    bare_sdk.quirk("slow_download")
    assert "sdkmanager was silent" in cli("up", "--accept-licence").err


def test_without_acceleration_no_image_is_fetched(sdk, cli):
    sdk.quirk("no_kvm")
    ran = cli("up", "--android", "13", "--accept-licence")
    assert (ran.code, sdk.calls()) == (1, ["emulator -accel-check"])
    assert "/dev/kvm is not found" in ran.err
