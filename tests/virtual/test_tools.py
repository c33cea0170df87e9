"""Virtual phones as an agent has them."""

import json

import pytest
from support.cli import SHOP, do

from phonewright.config import load_settings
from phonewright.gate.home import Home
from phonewright.policy.rules import Restrictions
from phonewright.tools.dispatcher import Dispatcher
from phonewright.tools.reply import as_json, as_text
from phonewright.tools.table import tools_in

pytestmark = pytest.mark.usefixtures("in_person")


@pytest.fixture
def agent(sim):
    """Makes an agent with a connection of its own, as over stdio."""
    with Home(load_settings()) as home:
        desks = []

        def connect():
            desks.append(dispatcher := Dispatcher(home, None, Restrictions(), is_shared=False))
            return lambda tool, /, **arguments: dispatcher.call(tool, arguments)

        yield connect
        for dispatcher in desks:
            dispatcher.sessions.close()


def test_they_are_a_group_of_their_own_and_none_can_say_yes():
    tools = tools_in("virtual")
    assert len(tools) == 9 and all(tool.name.startswith("virtual_") for tool in tools)
    assert not [tool for tool in tools_in("default") if tool in tools]
    assert {name for tool in tools for name in tool.arguments.model_fields} == set(
        "name android image cold timeout snapshot".split()
    )


def test_an_agent_asks_to_download_and_its_call_need_not_outlast_that(bare_sdk, agent, cli, policy):
    policy('mode = "autonomous"')
    call = agent()
    asked = call("virtual_up", idempotency_key="k")
    assert (asked.status, bare_sdk.calls()) == ("pending", [])
    assert "Downloads from Google" in do(cli, f"approve {asked.approval_id}").out
    licence = call("virtual_up", idempotency_key="k")
    assert "android-sdk-license" in licence.message and bare_sdk.licences() == []
    do(cli, f"approve {licence.approval_id}")
    bare_sdk.quirk("slow_download")
    while "42%" not in (waiting := call("virtual_up", timeout=0, idempotency_key="k")).message:
        assert waiting.error.code == "wait_timed_out"
    bare_sdk.mend("slow_download")
    assert [call("virtual_up", idempotency_key="k").value["serial"]] == bare_sdk.attached()
    assert len(bare_sdk.calls("sdkmanager")) == 3


def test_a_new_phone_is_asked_for_in_guarded_mode_and_beyond_a_few(sdk, agent, policy, monkeypatch):
    monkeypatch.setattr("phonewright.virtual.starting._UNASKED_PHONES", 1)
    monkeypatch.setattr("phonewright.virtual.snapshots._UNASKED_SNAPSHOTS", 1)
    call = agent()
    assert (call("virtual_up").status, sdk.calls()) == ("pending", [])
    policy('mode = "autonomous"')
    assert [call("virtual_up", name=name, android=14).status for name in "ab"] == ["done", "pending"]
    assert [call("virtual_snapshot_save", snapshot=name).status for name in "xy"] == ["done", "pending"]
    assert (call("virtual_snapshots").value, len(call("virtual_list").value)) == (["x"], 1)


def test_an_agent_may_stop_the_phone_that_it_holds_and_no_other_agent_may(sdk, serial, agent, cli):
    holder, other = agent(), agent()
    holder("phone_pick", device=serial)
    holder("virtual_snapshot_save", snapshot="clean")
    holder("phone_open_app", app=SHOP)
    do(cli, f"approve {holder('virtual_snapshot_load', snapshot='clean').approval_id}")
    assert holder("virtual_snapshot_load", snapshot="clean").status == "done"
    assert not sdk.inside(serial).state()["foreground"].startswith(SHOP)
    assert other("virtual_down").error.code == "device_busy"
    assert holder("virtual_down", device="sim").status == "failed"
    assert (holder("virtual_down").status, sdk.attached()) == ("done", [])
    assert other("virtual_up").value["serial"] == serial
    assert other("phone_key", key="home", device=serial).status == "done"


def test_what_is_destructive_waits_and_a_narrowing_holds(sdk, serial, agent, cli):
    call = agent()
    call("virtual_snapshot_save", snapshot="clean")
    asked = [call(f"virtual_snapshot_{verb}", snapshot="clean") for verb in ("load", "delete")]
    asked += [call("virtual_wipe"), call("virtual_destroy")]
    assert {each.status for each in asked} == {"pending"}
    do(cli, f"approve {asked[-1].approval_id}")
    call("phone_narrow", mode="observe")
    assert {call(f"virtual_{verb}").error.code for verb in ("destroy", "down", "up")} == {"observe_only"}
    call("phone_release")
    assert (sdk.attached(), agent()("virtual_destroy").status, sdk.attached()) == ([serial], "done", [])


def test_an_agent_is_told_no_path_of_this_computer(sdk, agent, policy, tmp_path, monkeypatch):
    policy('mode = "autonomous"')
    sdk.quirk("full_disk")
    call = agent()
    failed, stopped = call("virtual_up"), call("virtual_snapshots")
    assert failed.error.code == "sdk" and "Call virtual_up first" in as_text(stopped)
    assert str(tmp_path) not in as_text(failed) + json.dumps(as_json(failed, str))
