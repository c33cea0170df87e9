"""The three changes: each is asked for, read back, and refused where it would be unsafe."""

import pytest
from support.cli import BANK, SHOP, do
from support.device_actions import GAME, answer, approved, changes, on_phone

import phonewright
from phonewright.devices.android import backend, care_commands
from phonewright.devices.android.parse.health import DataPolicies
from phonewright.devices.protocol import Listing

GIB = 2**30
CHANGES = {
    "force-stop": lambda care: care.force_stop(GAME),
    "background-data": lambda care: care.background_data(GAME, "restrict"),
    "trim-caches": lambda care: care.trim_caches("12G"),
}


def game(sim):
    return sim.state()["packages"][GAME]


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_even_autonomous_mode_asks_and_a_no_changes_nothing(phone, sim, policy, change):
    policy('mode = "autonomous"')
    before = sim.state() | {"counts": None}
    answer(change(phone.care), yes=False)
    result = change(phone.care)
    assert (result.status, result.error.code, result.touched) == ("refused", "denied", False)
    assert (changes(sim), sim.state() | {"counts": None}) == ([], before)


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_observe_mode_refuses_without_asking(cli, phone, sim, policy, change):
    policy('mode = "observe"')
    assert (change(phone.care).error.code, sim.commands(), do(cli, "approvals --json").json) == ("observe_only", [], [])


def test_force_stop_ends_one_app_and_its_yes_is_used_once(phone, sim):
    result = approved(phone.care.force_stop, f" {GAME.upper()}\r\n")
    assert result.value == {"package": GAME, "before": {"running": True}, "after": {"running": False}}
    assert (game(sim)["running"], phone.care.force_stop(GAME).status) == (False, "pending")
    assert changes(sim) == [f"am force-stop --user 0 {GAME}"]


def test_a_yes_for_one_app_or_size_is_not_for_another(phone, sim):
    answer(phone.care.force_stop(GAME))
    answer(phone.care.trim_caches("12G"))
    assert (phone.care.force_stop(SHOP).status, phone.care.trim_caches(12 * GIB + 1).status) == ("pending", "pending")
    assert changes(sim) == []


def test_an_app_that_is_still_running_is_not_said_to_have_stopped(phone, sim):
    sim.fault("ignored", "force-stop")
    result = approved(phone.care.force_stop, GAME)
    assert (result.value["after"], result.message.startswith("Sent a force-stop")) == ({"running": True}, True)


@pytest.mark.parametrize(("earlier", "name"), [(0, "default"), (4, "exempt")])
def test_restoring_brings_back_what_the_app_had(cli, sim, earlier, name):
    on_phone(f"cmd netpolicy add restrict-background-whitelist {game(sim)['uid']}" if earlier else "true")
    for change, before, after, policy in (
        ("restrict", name, "restricted", 1),
        ("RESTORE", "restricted", name, earlier),
    ):
        line = ("care", "background-data", GAME, change, "--json")
        do(cli, f"approve {cli(*line).json['approval_id']}")
        value = cli(*line).json["value"]
        assert [value[moment]["background_data"] for moment in ("before", "after")] == [before, after]
        assert game(sim)["policy"] == policy


def test_an_exemption_is_remembered_through_a_lost_answer_and_only_once(phone, sim):
    uid = game(sim)["uid"]
    on_phone(f"cmd netpolicy add restrict-background-whitelist {uid}")
    sim.fault("cut_after", "blacklist", times=1)
    assert approved(phone.care.background_data, GAME, "restrict").status == "unknown"
    again = phone.care.background_data(GAME, "restrict")
    assert (again.status, again.touched) == ("done", False)
    approved(phone.care.background_data, GAME, "restore")
    assert game(sim)["policy"] == 4
    on_phone(f"cmd netpolicy add restrict-background-blacklist {uid}")
    approved(phone.care.background_data, GAME, "restore")
    assert game(sim)["policy"] == 0


def test_restoring_an_app_that_is_not_restricted_keeps_its_exemption(phone, sim):
    on_phone(f"cmd netpolicy add restrict-background-whitelist {game(sim)['uid']}")
    result = phone.care.background_data(GAME, "restore")
    assert (result.status, result.touched, game(sim)["policy"]) == ("done", False, 4)


@pytest.mark.parametrize("fault", ["denied", "ignored"])
def test_a_policy_that_did_not_take_is_not_done(phone, sim, fault):
    sim.fault(fault, "netpolicy add")
    result = approved(phone.care.background_data, GAME, "restrict")
    assert (result.status, result.value["after"]) == ("unknown", {"background_data": "default"})


def test_a_makers_own_policy_is_not_overwritten(phone, sim, monkeypatch):
    monkeypatch.setattr(care_commands, "read_policies", lambda shell: DataPolicies(False, {game(sim)["uid"]: 0x40000}))
    assert (phone.care.background_data(GAME, "restrict").status, changes(sim)) == ("refused", [])


@pytest.mark.parametrize(("free", "is_reached"), [("12 GB", True), ("40G", False)])
def test_a_trim_reports_the_space_that_android_gives(phone, sim, free, is_reached):
    before = sim.state()["free_bytes"]
    result = approved(phone.care.trim_caches, free)
    assert (
        before
        == result.value["before"]["free_bytes"]
        < result.value["after"]["free_bytes"]
        == sim.state()["free_bytes"]
    )
    assert changes(sim) == [f"pm trim-caches {int(free[:2]) * 2**20}K"]
    assert any("was not reached" in note for note in result.notes) != is_reached


def test_a_trim_to_less_than_is_free_sends_nothing_and_explains(phone, sim):
    result = phone.care.trim_caches("500M")
    assert (result.status, changes(sim), "not an amount to delete" in result.notes[0]) == ("done", [], True)


REFUSED = [
    (["force-stop", "com.android.browser"], "refused"),
    (["force-stop", "android"], "refused"),
    (["force-stop", "com.android.settings"], "app_blocked"),
    (["force-stop", GAME, "--only-app", BANK], "app_not_allowed"),
    (["force-stop", "com.example.arcad"], "app_not_found"),
    (["force-stop", f"{GAME}; pm clear {BANK}"], "usage"),
    (["force-stop", "$(id).x"], "usage"),
    (["force-stop", "--", "--user"], "usage"),
    (["background-data", "com.android.messaging", "restrict"], "refused"),
    (["background-data", "com.example.extra1", "restrict"], "refused"),
    (["background-data", GAME, "clear"], "usage"),
    (["trim-caches", "64G"], "refused"),
    (["trim-caches", "12G", "--only-app", BANK], "app_not_allowed"),
    (["trim-caches", "12"], "usage"),
    (["trim-caches", "0G"], "usage"),
    (["trim-caches", "12G internal"], "usage"),
]


def test_what_is_refused_reaches_neither_the_phone_nor_the_owner(cli, sim):
    sim.configure(extra_apps=2)
    for line, code in REFUSED:
        assert cli("--json", "care", *line).json["error"]["code"] == code, line
    assert (changes(sim), do(cli, "approvals --json").json) == ([], [])


@pytest.mark.parametrize(
    ("fault", "change", "code"),
    [
        (["no_trim"], "trim-caches", "unsupported"),
        (["denied", "df"], "trim-caches", "device_error"),
        (["denied", "dumpsys netpolicy"], "background-data", "device_error"),
        (["denied", "pm list"], "force-stop", "device_error"),
    ],
)
def test_nothing_is_changed_blind(phone, sim, fault, change, code):
    sim.fault(*fault)
    assert (CHANGES[change](phone.care).error.code, changes(sim)) == (code, [])


def test_with_two_phones_none_is_picked(cli, sim, monkeypatch):
    monkeypatch.setattr(backend, "list_devices", lambda server: [Listing("sim", "device"), Listing("b", "device")])
    ran = cli("care", "force-stop", GAME)
    assert (ran.code, "Several phones" in ran.err, sim.commands()) == (1, True, [])


def test_python_raises_as_it_does_for_any_action(sim):
    with phonewright.connect("sim") as phone:
        with pytest.raises(phonewright.Pending):
            phone.care.force_stop(GAME)
        with pytest.raises(phonewright.PhonewrightError, match="package name"):
            phone.care.force_stop("Star Catcher")
