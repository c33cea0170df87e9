"""Up and down: repeated, interrupted, twice at once, and beside emulators that are not ours."""

import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support import fake_sdk
from support.cli import SHOP, do, install

import phonewright
from phonewright.config import load_settings
from phonewright.devices.sdk.programs import Watch
from phonewright.gate.home import Home
from phonewright.gate.owner import Owner
from phonewright.virtual import VirtualPhones, starting
from phonewright.virtual.manager import EmulatorManager


def states(cli):
    return {each["name"]: each["state"] for each in do(cli, "virtual list --json").json}


@pytest.fixture
def stranger(sdk, tmp_path, monkeypatch):
    """Starts someone else's emulator, from an AVD in the usual place."""
    started = []

    def start(name, port):
        folder = tmp_path / f"user/.android/avd/{name}.avd"
        fake_sdk.write(folder / "config.ini", "image.sysdir.1=theirs")
        fake_sdk.write(folder.with_suffix(".ini"), f"path={folder}")
        started.append(subprocess.Popen([sdk.root / "emulator/emulator", "-avd", name, "-port", str(port)]))
        sdk.until(lambda: f"emulator-{port}" in sdk.attached())
        return sdk.inside(f"emulator-{port}")

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_up_waits_for_android_is_safe_to_repeat_and_down_keeps_the_data(sdk, cli, tmp_path):
    sdk.quirk("boot", 0.4)
    serial = do(cli, "up --json").json["value"][0]["serial"]
    do(cli, f"open {SHOP} -d {serial}", f"tap Add --inside 'Green tea' -d {serial}")
    calls = sdk.calls()
    assert {"-no-window", "-no-metrics"} <= set(calls[-1].split())
    assert (do(cli, "up --json").json["value"][0]["serial"], sdk.calls()) == (serial, calls)
    assert not (tmp_path / "user/.android").exists()

    do(cli, "down", "down")
    assert (states(cli), sdk.attached(), sdk.processes()) == ({"phone": "stopped"}, [], [])
    sdk.mend("boot"), sdk.quirk("old")
    do(cli, "up --cold --window")
    assert sdk.calls()[-1].endswith(f"-port {serial.split('-')[1]} -no-snapshot-load")
    assert sdk.inside(serial).state()["apps"][SHOP]["basket"] == ["Green tea"]
    assert len(sdk.calls("avdmanager create")) == 1


def test_several_come_up_and_none_is_picked_for_you(sdk, cli):
    a, b = (each["serial"] for each in do(cli, "up a ' B ' --json").json["value"])
    assert sdk.attached() == [a, b]
    assert [cli(*line.split()).code for line in ("down", "up", "destroy --yes", "down a nobody")] == [2, 2, 2, 1]
    do(cli, f"down --device {a}")
    assert states(cli) == {"a": "stopped", "b": "ready"}
    do(cli, "down --all", "down --all")
    assert sdk.attached() == []


def test_twice_at_once_makes_one_phone_and_another_gets_its_own_port(sdk):
    with ThreadPoolExecutor(3) as pool:
        one, same, other = pool.map(VirtualPhones().up, ["a", "a", "b"])
    assert one == same and sorted(sdk.attached()) == sorted([one.serial, other.serial])
    assert (len(sdk.calls("avdmanager create")), len(sdk.calls("emulator -avd"))) == (2, 2)


def test_interrupted_at_each_step_it_leaves_no_program_behind_and_goes_on(bare_sdk, cli):
    for step in ("slow_download", "slow_create", "hang"):
        bare_sdk.quirk(step)

        def press_ctrl_c(step=step):
            if bare_sdk.stalled(step):
                raise KeyboardInterrupt

        with Home(load_settings()) as home, pytest.raises(KeyboardInterrupt):
            wish = starting.EmulatorSpec(licensee=Owner(home, str))
            starting.up(EmulatorManager(home, watch=Watch(pulse=press_ctrl_c)), None, wish)
        is_booting = step == "hang"
        assert psutil.pid_exists(bare_sdk.stalled(step)) == is_booting
        assert states(cli) == {"phone": "starting" if is_booting else "unfinished"}
        bare_sdk.mend(step)
    do(cli, "up")
    assert (states(cli), len(bare_sdk.calls("emulator -avd"))) == ({"phone": "ready"}, 1)


def test_a_start_that_hangs_times_out_and_can_be_stopped_and_tried_again(sdk, cli, monkeypatch):
    sdk.quirk("hang")
    with monkeypatch.context() as impatient:
        impatient.setenv("PHONEWRIGHT_BOOT_TIMEOUT", "0.1")
        assert cli("up", "--json").json["error"]["code"] == "wait_timed_out"
    sdk.until(lambda: sdk.stalled("hang"))
    assert "by force" in do(cli, "down").out
    sdk.mend("hang")
    do(cli, "up")


@pytest.mark.parametrize(("quirk", "said"), [("full_disk", "Not enough space"), ("unloadable", "no longer exists")])
def test_a_phone_that_cannot_start_says_why(sdk, cli, quirk, said):
    sdk.quirk(quirk)
    ran = cli("up")
    assert (ran.code, sdk.attached()) == (1, [])
    assert said in ran.err


def test_a_namesake_on_our_old_port_is_never_touched(sdk, serial, stranger, cli, tmp_path):
    sdk.pull_the_plug()
    theirs = stranger("phone", int(serial.split("-")[1]))
    assert states(cli) == {"phone": "stopped"}
    for line in (f"down {serial}", f"destroy -y -d {serial}", f"up {serial}", "virtual snapshot save x", "down -d sim"):
        assert cli(*line.split()).code == 1, line
    moved = do(cli, "down", "up --json").json
    assert moved["value"][0]["serial"] != serial and "now taken" in moved["notes"][0]
    do(cli, "virtual wipe -y", "destroy -y")
    assert (sdk.attached(), theirs.commands()) == ([serial], [])
    assert (tmp_path / "user/.android/avd/phone.avd/config.ini").exists()


def test_an_emulator_that_wins_our_port_is_not_taken_for_ours(sdk, ports, stranger, cli, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_BOOT_TIMEOUT", "0.1")
    sdk.quirk("hang")
    cli("up")
    sdk.until(lambda: sdk.stalled("hang"))
    ours = psutil.Process(sdk.stalled("hang"))
    ours.suspend()
    sdk.mend("hang")
    theirs = stranger("theirs", ports[0])
    assert "Another emulator has taken" in cli("up").err
    monkeypatch.setattr(psutil.Process, "terminate", psutil.Process.kill)
    do(cli, "down")
    assert sdk.attached() == [f"emulator-{ports[0]}"]
    assert {tuple(each) for each in theirs.commands()} == {("console", "avd", "name")}


@pytest.mark.usefixtures("in_person")
def test_a_port_in_use_or_a_serial_with_schedules_is_passed_over(sdk, serial, ports, cli):
    install(cli, 'key("home")')
    do(cli, f"schedule add task --at 09:00 -d {serial}")
    assert f"Schedules still name {serial}" in do(cli, "destroy --yes").out
    with socket.create_server(("127.0.0.1", ports[1] + 1)):
        assert VirtualPhones().up().serial == f"emulator-{ports[2]}"


def test_a_copy_of_the_home_folder_boots_its_own_disks(sdk, serial, cli, home, tmp_path):
    do(cli, "down")
    shutil.copytree(home, tmp_path / "copy")
    VirtualPhones(home=tmp_path / "copy").up()
    assert (list(home.rglob("multiinstance.lock")), len(list(tmp_path.glob("copy/**/multiinstance.lock")))) == ([], 1)


def test_a_phone_is_not_silently_another_version(sdk, serial, cli):
    ran = cli("up", "--android", "13")
    assert ran.code == 2 and "has Android 14" in ran.err
    assert do(cli, "up --android 14 --image google --json").json["value"][0]["serial"] == serial


@pytest.mark.parametrize("words", [["../x"], ["a b"], [""], ["a", "9"], ["--android", "99"], ["--image", "a&b"]])
def test_a_bad_name_or_image_runs_nothing(sdk, cli, words):
    assert (cli("up", *words).code, sdk.calls()) == (2, [])


def test_from_python(sdk):
    phones = VirtualPhones()
    made = phones.up("test", android=14)
    with phonewright.connect(made.serial) as phone:
        phone.open_app(SHOP)
    phones.save_snapshot("shop")
    for destructive in (phones.destroy, phones.wipe, lambda: phones.load_snapshot("shop")):
        with pytest.raises(phonewright.Pending) as pending:
            destructive()
        assert pending.value.result.approval_id
    assert (phones.all(), phones.snapshots()) == ([made], ["shop"])
    assert (phones.down().status, sdk.attached()) == ("done", [])


def test_a_pin_that_happens_to_be_the_port_leaves_the_serial_whole(sdk, serial, cli):
    assert cli("secret", "set", "pin", stdin=serial.removeprefix("emulator-")).code == 0
    assert VirtualPhones().up().serial == serial
