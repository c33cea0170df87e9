"""The parsers, on output captured from real phones and on shapes that no capture has."""

import json
import re

import pytest

from phonewright.devices.android import observe
from phonewright.devices.android.adb.client import Output
from phonewright.devices.android.adb.wireless import parse_wifi_address
from phonewright.devices.android.apps import check_start
from phonewright.devices.android.gestures import check_input
from phonewright.devices.android.parse import state
from phonewright.devices.android.parse.listings import (
    parse_components,
    parse_devices,
    parse_media_sessions,
    parse_packages,
)
from phonewright.errors import DeviceError, InputRejected, Unsupported
from phonewright.screen.parse.android_xml import read_android_xml
from phonewright.screen.tree import Flag, Role


def fields(text):
    return [
        {"content_desc": n.description, "value": n.text, "hint": n.hint, "password": Flag.PASSWORD in n.flags}
        for n in read_android_xml(text.encode()).nodes
        if n.role is Role.FIELD
    ]


def playing(text):
    return [
        {"package": each.app, "title": each.title, "artist": each.artist, "position_ms": each.position_ms}
        for each in parse_media_sessions(text)
        if each.state == "playing"
    ]


STATE = {
    "package": lambda text: state.parse_foreground(text).package,
    "activity": lambda text: state.parse_foreground(text).activity,
    "focused_window": lambda text: state.parse_foreground(text).window,
    "has_focus_lines": lambda text: bool(state.parse_foreground(text).window),
    "keyguard_showing": state.parse_locked,
    "keyguard_secure": state.parse_lock_has_pin,
    "screen_on": state.parse_awake,
    "rotation": state.parse_rotation,
    "ime_shown": state.parse_keyboard_shown,
    "wakefulness": lambda text: "Awake" if state.parse_awake(text) else "Asleep",
}
PARSERS = {
    "adb_devices_l": {
        "devices": lambda text: [{"serial": d.serial, "state": d.state, "model": d.model} for d in parse_devices(text)]
    },
    "cmd_package": {"components": parse_components},
    "dumpsys_media_session": {"playing": playing, "stack_size": lambda text: len(parse_media_sessions(text))},
    "pm_list_packages": {"packages": parse_packages},
    "uiautomator_dump": {"fields": fields, "package": lambda text: read_android_xml(text.encode()).app},
    "wm_size": {"effective": lambda text: list(state.parse_size(text))},
} | {
    f"dumpsys_{name}": STATE
    for name in "activity_activities input_method power window window_displays window_policy window_windows".split()
}


def captures(data, folder):
    expected = json.loads((data / "outputs" / "expected.json").read_bytes())
    files = sorted((data / "outputs" / folder).iterdir())
    assert files
    return [(file.read_bytes().decode(errors="replace"), expected[f"{folder}/{file.name}"]) for file in files]


@pytest.mark.parametrize("folder", PARSERS)
def test_the_parsers_agree_with_the_captures(data, folder):
    for text, expected in captures(data, folder):
        wanted = {key: value for key, value in expected.items() if key in PARSERS[folder]}
        assert wanted
        assert {key: PARSERS[folder][key](text) for key in wanted} == wanted


@pytest.mark.parametrize("folder", [folder for folder in PARSERS if folder.startswith("dumpsys_window")])
def test_the_filter_that_runs_on_the_phone_keeps_every_fact(data, folder):
    for text, expected in captures(data, folder):
        kept = "\n".join(line for line in text.split("\n") if re.search(observe.WINDOW_LINES, line))
        wanted = {key: value for key, value in expected.items() if key in STATE}
        assert {key: STATE[key](kept) for key in wanted} == wanted


def test_each_state_of_a_phone_is_listed_with_its_own_remedy():
    rows = parse_devices(
        "* daemon started successfully\r\nList of devices attached\r\n"
        "adb-R5-x (2)._adb-tls-connect._tcp device product:a model:Pixel_8 device:b transport_id:3\r\n"
        "emulator-5562\toffline\r\n0A1 unauthorized usb:1-1\r\n"
        "0B2 no permissions (user in plugdev group; are your udev rules wrong?); see [url] usb:1-2\r\n0C3 recovery\r\n"
    )
    assert [(row.serial, row.state) for row in rows] == [
        ("adb-R5-x (2)._adb-tls-connect._tcp", "device"),
        ("emulator-5562", "offline"),
        ("0A1", "unauthorized"),
        ("0B2", "no permissions"),
        ("0C3", "recovery"),
    ]
    assert len({row.remedy for row in rows}) == len(rows)


@pytest.mark.parametrize(
    "text",
    [
        "mCurrentFocus=Window{a.b:1f u0 a.b/a.b.Main type=1 }",
        "mCurrentFocus=Window{1f u0 PopupWindow:9c}\nmFocusedApp=ActivityRecord{5c u0 a.b/.Main} t12}",
        "mFocusedApp=AppWindowToken{9 token=Token{3 ActivityRecord{5c u0 a.b/.Main t12}}}",
        "mCurrentFocus=null\nmFocusedApp=null\n  topResumedActivity=ActivityRecord{5c u0 a.b/.Main t12}",
    ],
)
def test_the_app_in_front_is_found_in_each_spelling(text):
    found = state.parse_foreground(text)
    assert (found.package, found.activity) == ("a.b", "a.b.Main")


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("inet 100.64.7.2/24 scope global rmnet0\n inet 192.0.2.3/24 brd 192.0.2.255 scope global wlan0\r\n", True),
        ("192.0.2.0/24 dev wlan1 proto kernel scope link src 192.0.2.3", True),
        ("inet 127.0.0.1/8 scope host lo\n inet 100.64.7.2/24 scope global rmnet0", False),
    ],
)
def test_only_a_local_network_gives_the_phones_address(text, address):
    assert parse_wifi_address(text) == ("192.0.2.3" if address else None)


@pytest.mark.parametrize(
    ("check", "said", "status", "error"),
    [
        (check_start, "Error type 3\nError: Activity class {a/.B} does not exist.", 0, InputRejected),
        (check_start, "Error: Activity not started, unable to resolve Intent { }", 1, InputRejected),
        (check_start, "java.lang.SecurityException: Permission Denial", 255, InputRejected),
        (check_start, "Killed", 137, DeviceError),
        (check_input, "Injecting to another application requires INJECT_EVENTS permission", 0, InputRejected),
        (check_input, "Error: Unknown command: draganddrop", 0, Unsupported),
        (check_input, "Exception occurred while executing 'text':", 0, DeviceError),
        (check_input, "", 137, DeviceError),
    ],
)
def test_a_failure_is_seen_on_either_stream_whatever_the_status(check, said, status, error):
    for streams in [(said.encode(), b""), (b"", said.encode())]:
        with pytest.raises(error):
            check(Output(*streams, status))


@pytest.mark.parametrize(
    ("text", "is_awake"),
    [
        ("    mAwake=true mScreenOnEarly=true\n    mShowingDream=false mDreamingLockscreen=false", True),
        ("    mAwake=false mScreenOnEarly=true\n      screenState=SCREEN_STATE_ON", False),
        ("    mAwake=true mScreenOnEarly=true\n    mShowingDream=true mDreamingLockscreen=false", False),
    ],
    ids=["in use", "always-on display", "screen saver"],
)
def test_the_window_dumps_alone_say_whether_the_phone_is_awake(text, is_awake):
    kept = "\n".join(line for line in text.split("\n") if re.search(observe.WINDOW_LINES, line))
    assert state.parse_awake(kept) == is_awake
