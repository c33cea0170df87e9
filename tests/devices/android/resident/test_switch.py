"""Only the owner installs the helpers, only the pinned files are installed or run, and `off` leaves nothing."""

import tarfile

import pytest
from support.cli import do, taps
from support.resident import helper_runs, installed, ran, sideload

from phonewright.cli import prompts
from phonewright.config import load_settings
from phonewright.devices.android.resident import doctor, release
from phonewright.devices.android.resident.helpers import BOTH, KEYBOARD, SNAPSHOT
from phonewright.devices.discovery import examine_phones
from phonewright.gate.home import Home
from phonewright.sim.android import apk


def packed(folder, members):
    with tarfile.open(file := folder / "package.tgz", "w:gz") as package:
        for name, path in members.items():
            package.add(path, name)
    return file


def test_it_is_off_until_the_owner_says_yes(turn_on, sim, cli, monkeypatch):
    unasked = turn_on()
    assert unasked.code == 2 and "installs two small apps" in unasked.err and "--yes" in unasked.err
    monkeypatch.setattr(prompts, "at_terminal", lambda: True)
    assert turn_on(stdin="\n").code == 4
    do(cli, "tap Shop")
    assert cli("resident", "--json").json == {"devices": []} and installed(sim) == helper_runs(sim) == []
    assert turn_on("--json", stdin="y\n").json["device"] == "sim"
    assert cli("resident", "status", "--json").json == {"devices": ["sim"]} and installed(sim) == [*BOTH]
    sim.clear_log()
    do(cli, "tap Rewards")
    assert taps(sim) == ["Rewards"] and helper_runs(sim) and not ran(sim, "uiautomator")


def test_nothing_is_fetched_before_the_yes(sim, cli, monkeypatch):
    monkeypatch.setattr(release, "fetch", lambda: pytest.fail("fetched"))
    assert cli("resident", "on").code == 2
    assert "only for Android" in cli("resident", "on", "--yes", "-d", "ios:sim").err


def test_without_npm_it_says_how_to_get_the_package(sim, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    failed = cli("resident", "on", "--yes")
    assert failed.code and "npm pack agent-device@" in failed.err and "--from" in failed.err


def test_the_npm_package_serves_for_both(apks, sim, cli, tmp_path):
    do(cli, f"resident on --yes --from {packed(tmp_path, {helper.member: file for helper, file in apks.items()})}")
    assert installed(sim) == [*BOTH]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("absent", "No such file"),
        ("folder", "cannot be read"),
        ("altered", "SHA-256 differs"),
        ("one", "keyboard helper is missing"),
        ("altered package", "snapshot helper is missing, or its SHA-256 differs"),
        ("cut package", "damaged"),
    ],
)
def test_other_files_are_not_installed(given, said, apks, sim, cli, tmp_path):
    (altered := tmp_path / "altered.apk").write_bytes(apk.sample(SNAPSHOT.package, version=2))
    package = packed(tmp_path, {KEYBOARD.member: apks[KEYBOARD], SNAPSHOT.member: altered})
    (cut := tmp_path / "cut.tgz").write_bytes(package.read_bytes()[:-200])
    files = {"absent": tmp_path / "absent", "folder": tmp_path, "altered": altered, "one": apks[SNAPSHOT]}
    failed = cli("resident", "on", "--yes", "--from", (files | {"altered package": package, "cut package": cut})[given])
    assert failed.code == 2 and said in failed.err and ran(sim, "pm") == []


def test_a_refused_install_leaves_the_stock_path_and_is_said_once(turn_on, sim, cli, device):
    sim.fault("install_refused")
    refused = turn_on("--yes")
    assert refused.code and "USER_RESTRICTED" in refused.err and "Install via USB" in refused.err
    assert cli("resident", "--json").json == {"devices": []} and device.shell.run("ls", "/data/local/tmp").text == ""
    assert do(cli, "tap Shop --json").json.get("notes", []) == [] and not helper_runs(sim)


def test_the_reader_serves_where_only_the_keyboard_is_refused(turn_on, sim, cli):
    sim.fault("install_refused", KEYBOARD.package)
    assert "refused the keyboard helper" in turn_on("--yes").out
    do(cli, "tap Shop")
    assert installed(sim) == [SNAPSHOT] and not ran(sim, "uiautomator")


def test_a_helper_that_was_replaced_is_never_run_and_that_is_said_once(fast, turn_on, sim, cli, device):
    sideload(device, apk.sample(SNAPSHOT.package, version=2))
    seen = fast.observe()
    assert "Corner Shop" in seen.screen and "not the file that was installed" in seen.notes[0]
    assert fast.observe().notes == do(cli, "observe --json").json.get("notes", []) == helper_runs(sim) == []
    assert turn_on("--yes").code == 0
    assert do(cli, "observe --json").json.get("notes", []) == [] and helper_runs(sim)


def test_a_helper_that_was_uninstalled_is_said_to_be(fast, device):
    device.shell.run("pm", "uninstall", SNAPSHOT.package)
    assert "is not installed" in fast.observe().notes[0]


def test_turning_it_on_again_installs_nothing(turned_on, turn_on, sim):
    assert turn_on("--yes").code == 0 and [words[1] for words in ran(sim, "pm")] == ["path", "path"]


def test_a_session_that_is_open_follows_the_owner(turn_on, phone, sim, cli, device):
    phone.observe()
    turn_on("--yes")
    assert phone.observe().notes == [] and helper_runs(sim)
    do(cli, "resident off")
    sim.clear_log()
    assert phone.observe().notes == [] and installed(sim) == helper_runs(sim) == []
    assert device.shell.run("ls", "/data/local/tmp").text == ""


def test_it_holds_under_each_of_the_phones_names(turned_on, sim, cli):
    with Home(load_settings()) as home:
        home.store.helpers.set("192.0.2.7:5555", home.store.helpers.get("sim"))
        home.store.helpers.set("sim", None)
        home.store.cable_serials.set("192.0.2.7:5555", "sim")
    do(cli, "observe", "resident off -d sim")
    assert helper_runs(sim) and cli("resident", "--json").json == {"devices": []}


def test_off_is_for_every_phone_whichever_is_the_default(turned_on, sim, cli, monkeypatch):
    assert "It is on for sim" in cli("resident", "off", "-d", "smi").err
    monkeypatch.setenv("ANDROID_SERIAL", "another")
    do(cli, "resident off")
    assert cli("resident", "--json").json == {"devices": []} and installed(sim) == []


def test_off_holds_for_a_phone_that_cannot_be_reached_and_tidies_it_later(turned_on, sim, cli):
    sim.fault("offline")
    assert "resident off --device sim" in do(cli, "resident off").err
    assert cli("resident", "--json").json == {"devices": []}
    sim.clear_faults()
    do(cli, "resident off --device sim")
    assert installed(sim) == []


@pytest.mark.parametrize("choice", ["on", "off"])
def test_a_home_that_had_the_old_path_is_told_what_to_do(choice, turn_on, sim, cli, device):
    with Home(load_settings()) as home:
        home.store.old_resident_phones.set("sim", True)
    device.shell.script("echo PK > /data/local/tmp/phonewright-u2.jar")
    assert "`phonewright resident on`" in do(cli, "observe --json").json["notes"][0]
    assert do(cli, "observe --json").json.get("notes", []) == [] and installed(sim) == []
    assert "old resident path" in cli("resident").out and "old resident path" in cli("doctor").out
    assert (turn_on("--yes") if choice == "on" else cli("resident", "off")).code == 0
    assert "old resident path" not in cli("resident").out + cli("doctor").out
    assert device.shell.run("ls", "/data/local/tmp").text == "" and ran(sim, "pkill")


def test_doctor_offers_it_on_a_phone_that_is_not_the_simulator_and_then_checks_it(turn_on, sim, device, monkeypatch):
    def findings():
        return [f"{each.level} {each.detail} {each.remedy}" for each in examine_phones(load_settings(), "sim")]

    assert not any("resident on" in each for each in findings())
    monkeypatch.setattr(doctor, "SIMULATOR", "another")
    sim.configure(adb_keyboard=False)
    assert "`phonewright resident on`" in findings()[-1]
    turn_on("--yes")
    assert all(each.startswith("ok") for each in findings()) and "any language" in findings()[-1]
    for helper in BOTH:
        sideload(device, apk.sample(helper.package, version=2))
    assert all("not the file that was installed" in each and "resident on" in each for each in findings()[-2:])
