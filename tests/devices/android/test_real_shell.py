"""The driver's own lines, in mksh and toybox, over what real phones printed."""

import json
from contextlib import nullcontext

import pytest
from support import real_shell
from support.dumps import pick

from phonewright.devices.android import care_commands, emu_commands, keyboard
from phonewright.devices.inputs import Text, Touch
from phonewright.errors import CannotType, WindowChanged

pytestmark = pytest.mark.outside

TABLET = "android13-mediatek-tablet"


@pytest.fixture(scope="session")
def sim_address(real_shell_address):
    return real_shell_address


@pytest.fixture
def answer(sim, sim_address, data):
    """Has commands print captures, each given by the words that the command starts with. Returns their labels."""
    labels = json.loads((data / "outputs" / "expected.json").read_bytes())

    def answer(captures):
        real_shell.answer_with(sim_address, {start: data / "outputs" / name for start, name in captures.items()})
        return {key: value for name in captures.values() for key, value in labels.get(name, {}).items()}

    return answer


def named(data, *folders):
    names = [f"{folder}/{file.name}" for folder in folders for file in sorted((data / "outputs" / folder).iterdir())]
    assert names
    return names


def tap(device, point=(5, 5)):
    with device.prepare(Touch(point)) as send:
        send()


def test_the_shell_is_mksh_with_toybox_and_sees_only_the_phone(answer, shell, tmp_path):
    said = shell.script(f"echo $KSH_VERSION $((2147483647 + 1)); grep --version; ls {tmp_path} /etc").text
    assert ("MIRBSD KSH" in said, "-2147483648" in said, "toybox" in said) == (True, True, True)
    assert said.count("No such file") == 2


def test_a_locked_tablet_is_read_from_its_whole_dumps(answer, device):
    labels = answer(
        {
            "dumpsys window": f"dumpsys_window/{TABLET}-locked.txt",
            "dumpsys window displays": f"dumpsys_window_displays/{TABLET}-locked.txt",
            "dumpsys window policy": f"dumpsys_window_policy/{TABLET}-locked.txt",
            "dumpsys activity": f"dumpsys_activity_activities/{TABLET}-locked.txt",
            "dumpsys input_method": f"dumpsys_input_method/{TABLET}-hidden.txt",
            "dumpsys power": f"dumpsys_power/{TABLET}.txt",
            "wm size": "wm_size/older-override.txt",
        }
    )
    screen, focus = device.observe(), device.focus()
    assert (screen.locked, screen.lock_has_pin, screen.awake, screen.keyboard) == (True, False, False, None)
    assert (list(screen.size), focus.window) == (labels["effective"], labels["focused_window"])


def test_the_focus_is_found_and_guards_a_tap_in_each_dump_of_windows(answer, device, sim, data):
    seen = 0
    for name in named(data, "dumpsys_window", "dumpsys_window_displays", "dumpsys_window_windows"):
        if window := answer({"dumpsys window": name}).get("focused_window"):
            seen += 1
            assert device.focus().window == window, name
            sim.clear_log()
            device.observe()
            tap(device)
            device.observe()
            answer({})
            with pytest.raises(WindowChanged):
                tap(device)
            assert len(sim.inputs()) == 1, name
    assert seen >= 5


def test_texts_and_notifications_pass_the_filters_whole(answer, device):
    labels = answer(
        {
            "content query": "content_query_sms/android14-nuu-hex-body.txt",
            "dumpsys notification": "dumpsys_notification/android12-redroid-noredact.txt",
        }
    )
    wanted = [(row["address"], row["body"]) for row in labels["rows"]]
    wanted += [(note["title"], note["text"]) for note in labels["notifications"]]
    assert sorted((each.sender, each.text) for each in device.messages()) == sorted(wanted)


def test_each_battery_disk_and_policy_is_read_by_the_survey(answer, shell, data):
    for name in named(data, "dumpsys_battery"):
        labels, battery = answer({"dumpsys battery": name}), care_commands.survey(shell).battery
        assert (battery.percent, battery.temperature_c) == (labels["level"], labels["temperature_c"]), name
    for name in named(data, "df"):
        free = answer({"df": name})["available_kib"] * 1024
        assert care_commands.survey(shell).storage.free_bytes == emu_commands.read_status(shell)["free_bytes"] == free
    for name in named(data, "dumpsys_netpolicy"):
        labels, policies = answer({"dumpsys netpolicy": name}), care_commands.read_policies(shell).policies
        assert [uid for uid in policies if policies[uid] & 1] == labels["reject_metered_background"], name
        assert [uid for uid in policies if policies[uid] & 4] == labels["allow_metered_background"], name


@pytest.mark.parametrize(
    "captures",
    [
        {"dumpsys netstats": "dumpsys_netstats/android14-xiaomi-hyperos2-short-vpn.txt"},
        {
            "dumpsys netstats": f"dumpsys_netstats/{TABLET}-short.txt",
            "dumpsys connectivity": f"dumpsys_connectivity_trafficcontroller/{TABLET}.txt",
        },
    ],
)
def test_traffic_since_boot_is_found_in_either_service(answer, shell, captures):
    wanted = answer(captures)["since_boot_by_uid"]
    assert set(map(str, care_commands.read_traffic(shell, 0).since_boot)) == set(wanted)


def test_players_and_the_toolboxs_status_are_read(answer, device, shell):
    labels = answer(
        {
            "dumpsys media_session": "dumpsys_media_session/recent-playing.txt",
            "wm density": "wm_density/api37-override.txt",
        }
    )
    assert [each.title for each in device.media() if each.state == "playing"] == [labels["playing"][0]["title"]]
    assert emu_commands.read_status(shell)["density"] == labels["effective"]


@pytest.mark.parametrize("needs_pin", [False, True])
def test_a_keyguard_that_does_not_say_whether_it_is_secure(answer, device, sim, tmp_path, needs_pin):
    """The lines are those of KeyguardServiceDelegate after Android 16's first release, and of TrustManagerService."""
    (policy := tmp_path / "policy").write_text(
        "    KeyguardServiceDelegate\n      showing=true\n      inputRestricted=true\n      occluded=false\n"
        "      trusted=false\n      simSecure=false\n      screenState=SCREEN_STATE_ON\n"
    )
    (trust := tmp_path / "trust").write_text(
        'Trust manager state:\n User "Guest" (id=11, flags=0x404): trustState=UNTRUSTED, deviceLocked=0\n'
        ' User "Ann" (id=0, flags=0x4c13) (current): trustState=UNTRUSTED, trustManaged=0, '
        f"deviceLocked={needs_pin:d}, isActiveUnlockRunning=0, strongAuthRequired=0x0\n"
    )
    answer({"dumpsys window policy": policy, "dumpsys trust": trust})
    screen = device.observe()
    assert (screen.locked, screen.lock_has_pin) == (True, needs_pin)


@pytest.mark.parametrize("is_ours", [True, False])
def test_text_waits_for_the_keyboard_that_serves_the_field(answer, device, sim, start, tmp_path, monkeypatch, is_ours):
    """InputMethodBindingController's newest lines. In a work profile they name that profile's own keyboard."""
    bound = keyboard.ADB_KEYBOARD.ime if is_ours else "com.android.inputmethod.latin/.LatinIME"
    (dump := tmp_path / "dump").write_text(
        f"  UserId=10\n    mBindingController:\n      mSelectedImeId={bound}\n      mCurImeId={bound}\n"
        "    mVisibilityStateComputer:\n      mInputShown=true\n  mCurImeId=null\n"
    )
    start("shop")
    tap(device, pick(device.observe(), id="search").box.centre)
    answer({"dumpsys input_method": dump})
    # A wait that ran out would outlast the test's own limit.
    monkeypatch.setattr(keyboard, "_BINDING_SECONDS", 1000 if is_ours else 0)
    sim.clear_log()
    with device.prepare(Text("你好", erase=3)) as send, nullcontext() if is_ours else pytest.raises(CannotType):
        send()
    assert (sim.state()["fields"]["search"], bool(sim.inputs())) == ("你好" * is_ours, is_ours)
