"""The toolbox as tools, and what holds for every verb of it."""

import pytest
from support.cli import SHOP, do, taps
from support.device_actions import GAME, changes, dispatcher, on_phone

from phonewright.config import load_settings
from phonewright.devices.android.device import AndroidDevice
from phonewright.devices.protocol import Capability
from phonewright.gate.home import Home
from phonewright.tools.reply import as_text
from phonewright.tools.table import TOOLS

READS = {"status": {}, "screenshot": {}, "packages": {}, "pull": {"remote": "/sdcard/a"}, "logcat": {}}
CALLS = READS | {
    "launch": {"app": "Shop"},
    "type": {"selector": {"id": "search"}, "text": "tea"},
    "key": {"key": "back"},
    "swipe": {"direction": "up"},
    "deeplink": {"url": "shop://rewards"},
    "tap": {"selector": {"text": "Claim"}},
    "install": {"file": "app.apk"},
    "clear_data": {"package": GAME},
    "uninstall": {"package": GAME},
    "push": {"remote": "/sdcard/b", "text": "b"},
    "gps": {"latitude": 1, "longitude": 2},
    "battery": {"level": 5},
    "network": {"profile": "slow"},
    "sms": {"sender": 5550100, "text": "a"},
    "notify": {"text": "a"},
    "record_start": {},
    "record_stop": {},
    "shell": {"command": "id"},
}


@pytest.fixture
def opened(sim, apk):
    apk()
    on_phone("echo hello > /sdcard/a")
    with Home(load_settings()) as home:
        yield home


@pytest.fixture
def call(opened):
    agent = dispatcher(opened)
    yield lambda verb, **more: agent.call(f"emu_{verb}", CALLS[verb] | more)
    agent.sessions.close()


def test_every_tool_works(call, sim, policy):
    policy('mode = "autonomous"')
    assert {f"emu_{verb}" for verb in CALLS} == {name for name in TOOLS if name.startswith("emu_")}
    results = {verb: call(verb) for verb in CALLS}
    assert {verb: each.message for verb, each in results.items() if each.status != "done"} == {}
    assert (taps(sim)[-1], on_phone("cat /sdcard/b"), GAME in sim.state()["packages"]) == ("Claim", "b", False)
    assert (as_text(results["pull"]).endswith("\nhello\n"), SHOP in as_text(results["packages"])) == (True, True)
    assert (results["tap"].action, results["screenshot"].screen) == ("tap", None)


def test_a_real_phone_is_refused_until_the_owner_allows_it(cli, call, sim, policy):
    policy('mode = "autonomous"')
    sim.configure(emulator=False)
    assert {call(verb).message for verb in CALLS} == {"sim is not an emulator."}
    assert {words[0] for words in sim.commands()} == {"getprop"}
    policy("allow_physical = true")
    assert (call("launch").status, call("status").value["emulator"]) == ("done", False)


def test_so_are_the_ordinary_actions_on_the_command_line_and_in_python(cli, phone, sim):
    sim.configure(emulator=False)
    calls = {"tap": "Shop", "swipe": "up", "type": "a", "key": "home", "shell": "ls"}
    assert {cli("emu", *call).code for call in calls.items()} == {4}
    assert {getattr(phone.emu, verb)(argument).status for verb, argument in calls.items()} == {"refused"}
    assert changes(sim) == []


def test_another_kind_of_phone_has_no_toolbox_and_no_care(phone, call, sim, monkeypatch, policy):
    policy("allow_physical = true")
    monkeypatch.setattr(AndroidDevice, "capabilities", frozenset(Capability) - {Capability.UPKEEP})
    assert {phone.care.scan().error.code, *(call(verb).error.code for verb in CALLS)} == {"unsupported"}
    assert sim.commands() == []


def test_observe_mode_only_reads(call, sim, policy):
    policy('mode = "observe"')
    statuses = {verb: call(verb).status for verb in CALLS}
    assert statuses == dict.fromkeys(CALLS, "refused") | dict.fromkeys(READS, "done")
    assert (changes(sim), on_phone("ls /sdcard | grep -x b")) == ([], "")


def test_nothing_is_read_while_the_owner_has_the_phone(cli, call, sim):
    do(cli, "takeover")
    assert ({call(verb).error.code for verb in CALLS}, sim.commands()) == ({"device_busy"}, [])


def test_a_risky_tap_and_a_shell_command_wait_as_they_always_do(call, sim):
    call("launch")
    call("tap", selector={"text": "Green tea"})
    sim.clear_log()
    assert (call("tap", selector={"text": "Buy now"}).status, call("shell").status) == ("pending", "pending")
    assert (call("shell", command="input tap 1 1").status, changes(sim)) == ("refused", [])


def test_a_caller_over_http_can_name_no_file(opened, sim, work, policy):
    policy('mode = "autonomous"')
    remote = dispatcher(opened, is_shared=True)
    with_files = [verb for verb in CALLS if "file" in TOOLS[f"emu_{verb}"].arguments.model_fields]
    for verb in with_files:
        result = remote.call(f"emu_{verb}", CALLS[verb] | {"file": "app.apk", "text": None})
        assert (result.status, str(work) in as_text(result)) == ("refused", False)
    assert (len(with_files), sim.commands(), [path.name for path in work.iterdir()]) == (5, [], ["app.apk"])
    assert [remote.call(f"emu_{verb}", CALLS[verb]).status for verb in ("push", "pull")] == ["done", "done"]


def test_a_recording_keeps_the_ordinary_actions_and_says_what_it_left_out(phone, emu):
    phone.start_recording("task")
    emu.launch("Shop"), emu.gps(1, 2), emu.tap("Rewards")
    code = phone.stop_recording()
    assert ('tap("Rewards"' in code, "open_app(" in code, "emu_gps is left out" in code) == (True, True, True)
