"""What is particular to driving a HarmonyOS phone."""

import pytest
from support.cli import BANK, SHOP, do
from support.platforms import inside, kinds

import phonewright
from phonewright.config import load_settings
from phonewright.devices.discovery import open_device
from phonewright.devices.harmony import parse
from phonewright.devices.harmony.parse import parse_size
from phonewright.sim.harmony.server import NETWORK_KEY


@pytest.fixture
def harmony(sim):
    return inside(sim, "hdc:sim")


@pytest.fixture
def phone(harmony):
    with phonewright.connect("hdc:sim", check=False) as session:
        yield session


@pytest.fixture
def attached(harmony, sim_address, monkeypatch):
    monkeypatch.setenv("OHOS_HDC_SERVER_PORT", str(sim_address["hdc"]))


@pytest.mark.parametrize("api", [12, 20])
def test_text_stays_text_in_the_phones_shell(phone, harmony, api):
    harmony.configure(harmony_api=api)
    phone.open_app(BANK)
    for text in ("'; aa force-stop com.example.bank; } '", '$(uitest uiInput keyEvent Home) "[Fail]" 好'):
        assert phone.type_text(text, label="Customer number").status == "done"
        assert harmony.state()["fields"]["customer"] == text
    assert [each for each in harmony.commands() if each[1] == "force-stop" or each[-1] == "Home"] == []


def test_long_text_stays_off_the_clipboard(phone, harmony):
    phone.open_app(BANK)
    assert phone.type_text("correct horse " * 30, label="PIN").status == "done"
    assert "clipboard" not in harmony.state()["settings"]


def test_a_swipe_takes_as_long_as_was_asked_and_may_start_at_the_edge(phone, harmony):
    phone.swipe(start=(0, 2000), end=(0, 1500), seconds=0.5)
    assert [(each["kind"], each["ms"]) for each in harmony.inputs()] == [("swipe", 500)]


def test_a_failure_is_read_from_the_text(phone, harmony):
    phone.observe()
    assert phone.open_app("com.ohos.telephonydataability").error.code == "app_not_found"
    assert phone.long_press("Shop", seconds=5).error.code == "unsupported"
    harmony.fault("empty_screenshot", times=1)
    assert "ScreenCap failed" in phone.screenshot().message
    harmony.fault("automation_taken")
    seen = phone.observe()
    assert ("Hypium" in seen.screen, "com.ohos.sceneboard 1080x2400" in seen.screen) == (True, True)
    assert (phone.key("home").status, harmony.inputs()) == ("unknown", [])


def test_a_failed_dump_is_read_again_and_never_shows_a_blocked_app(phone, harmony):
    harmony.fault("null_root", times=2)
    phone.tap("Settings")
    harmony.fault("null_root")
    assert phone.screenshot().error.code == "app_blocked"


def test_a_command_that_the_server_turned_away_is_sent_once(phone, harmony):
    harmony.fault("hdc_not_ready", "uiInput", 1)
    assert (phone.tap("Shop").status, kinds(harmony)) == ("done", [("tap", "Shop")])


def test_a_command_that_never_ends_is_unknown(harmony, monkeypatch):
    monkeypatch.setenv("PHONEWRIGHT_COMMAND_TIMEOUT", "2")
    harmony.fault("hang", "uiInput")
    with phonewright.connect("hdc:sim", check=False) as phone:
        result = phone.tap("Shop")
    assert (result.status, result.error.code) == ("unknown", "device_timeout")


def test_no_capture_is_left_on_the_phone(phone, harmony):
    phone.observe(screenshot=True)
    assert open_device(load_settings(), "hdc:sim").shell.run("ls", "/data/local/tmp").split() == []


def test_an_old_release_has_no_labels_so_an_app_is_found_by_its_bundle(phone, harmony):
    harmony.configure(harmony_api=12)
    assert phone.open_app("shop").message == f"Opened {SHOP}."


@pytest.mark.parametrize(("state", "remedy"), [("unauthorized", "accept the prompt"), ("offline", "Plug it in")])
def test_a_phone_that_is_not_ready_is_listed_with_the_remedy(cli, attached, phone, harmony, state, remedy):
    harmony.fault(state)
    (row,) = [row for row in do(cli, "devices --json").json if row["serial"] != "sim"]
    assert (row["serial"], row["state"], remedy in row["remedy"]) == ("hdc:sim", state, True)
    assert remedy in cli("doctor", "--device", "hdc:").out
    assert phone.tap("Shop").error.code == "device_unavailable"


def test_connecting_over_the_network(cli, attached):
    serial = f"hdc:{NETWORK_KEY}"
    assert do(cli, f"connect {serial}", f"connect HDC:{NETWORK_KEY} --json").json["serial"] == serial
    do(cli, f"--device {serial} observe")
    assert "Several phones" in cli("--device", "hdc:", "observe").err
    do(cli, f"disconnect {serial}")
    assert "is not connected" in cli("disconnect", serial).err
    assert "Connect failed" in cli("connect", "hdc:192.0.2.8:5555").err
    assert cli("connect", "hdc:192.0.2.7:5555 -remove").code == 2


def test_a_server_that_is_not_running_is_started_with_the_program(cli, closed_port, tmp_path, monkeypatch):
    (program := tmp_path / "hdc").write_text(f'#!/bin/sh\necho "$OHOS_HDC_SERVER_PORT $*" > {tmp_path}/ran\n')
    program.chmod(0o755)
    monkeypatch.setenv("PHONEWRIGHT_HDC", str(program))
    monkeypatch.setenv("OHOS_HDC_SERVER_PORT", str(closed_port))
    assert cli("--device", "hdc:", "observe", "--json").json["error"]["code"] == "device_unavailable"
    assert (tmp_path / "ran").read_text() == f"{closed_port} list targets\n"


def test_in_a_split_screen_the_app_with_the_focus_is_in_front():
    mission = "Mission ID #{}\n bundle name [{}]\n state #{}  start time [1]\n app state #FOREGROUND\n"
    apps = [("a.b.hidden", "BACKGROUND"), ("a.b.left", "FOREGROUND"), ("a.b.right", "FOREGROUND")]
    missions = "".join(mission.format(number, *app) for number, app in enumerate(apps))
    assert [parse.parse_foreground(missions, window) for window in ("right0", "")] == ["a.b.right", "a.b.left"]


@pytest.mark.parametrize(("inner", "size"), [("ON", (2224, 2496)), ("OFF", (1080, 2504))])
def test_the_size_of_a_foldable_is_that_of_the_panel_that_is_on(inner, size):
    def panel(number, power, mode):
        return (
            f"screen[{number}]: id={number * 5}, powerStatus=POWER_STATUS_{power}, backlight=51, isVirtual=false\n"
            f"  supportedMode[0]: {mode}, refreshRate=120\n  activeMode: {mode}, refreshRate=60\n"
        )

    outer = "OFF" if inner == "ON" else "ON"
    assert parse_size(f"-- ScreenInfo\n{panel(0, inner, '2224x2496')}{panel(1, outer, '1080x2504')}") == size
