"""What someone who comes from Open-AutoGLM brings: flags, variables and scripts."""

import codecs
import dataclasses
import io
import runpy

import pytest
from support import ROOT
from support.cli import do, shop, taps
from support.fake_model import FINISH, does
from support.real_adb import adb_server
from support.terminal import terminal

from phonewright.autoglm import ADBConnection, AgentConfig, ModelConfig, PhoneAgent, list_devices
from phonewright.devices import app_names

LAUNCH = does("Launch", app="Shop")


def agent_for(model, *callbacks, **config):
    return PhoneAgent(ModelConfig(model.url), AgentConfig(verbose=False, **config), *callbacks)


def buying(model):
    return [model.taps("Green tea"), model.taps("Buy now")]


def test_flags_outrank_variables_and_a_prompt_file_is_sent_as_it_is(cli, sim, model, tmp_path, monkeypatch):
    for name, value in {"MODEL": "autoglm-phone", "API_KEY": "from-env", "LANG": "EN", "DEVICE_ID": "sim"}.items():
        monkeypatch.setenv(f"PHONE_AGENT_{name}", value)
    (tmp_path / "prompt.txt").write_bytes(codecs.BOM_UTF8 + "你是助手。\r\n{today}\r\n".encode())
    model.will(FINISH, FINISH)
    assert cli("do", "打开商店").code == 0
    given = ["--model", "AutoGLM-2", "--apikey", "k", "--base-url", f"{model.url}/chat/completions/"]
    assert cli(
        "do", *given, "--system-prompt", tmp_path / "prompt.txt", "-d", "sim", "-q", "open", "it"
    ).out.startswith("It is done.")
    sent = [
        (each["model"], head["authorization"], head["path"])
        for each, head in zip(model.requests, model.heads, strict=True)
    ]
    assert sent == [
        ("autoglm-phone", "Bearer from-env", "/v1/chat/completions"),
        ("AutoGLM-2", "Bearer k", "/v1/chat/completions"),
    ]
    assert model.requests[0]["messages"][0]["content"].startswith("Today's date is")
    assert model.requests[1]["messages"][0]["content"] == "你是助手。\n{today}" and model.told().startswith("open it\n")


@pytest.mark.parametrize(("kind", "serial"), [("ios", "ios:sim"), ("HDC", "hdc:sim")])
def test_the_device_type_picks_the_kind_of_phone(cli, sim, model, task, kind, serial):
    model.will(LAUNCH, FINISH)
    assert task("open the shop", "--device-type", kind, "--device-id", "sim", "--no-learn")["status"] == "done"
    assert model.told().endswith('{"current_app": "Shop"}')
    assert serial in do(cli, "trace --json").out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "no terminal"),
        (["  "], "A task is a text"),
        (["x", "--lang", "fr"], "cn or en"),
        (["x", "--dialect", "glm"], "autoglm or tools"),
        (["x", "--base-url", "localhost:8000"], "http or https"),
        (["x", "--apikey", "sk 密钥"], "Copy it again"),
        (["x", "--max-steps", "0"], "--max-steps"),
        (["x", "--system-prompt", "missing.txt"], "cannot be read"),
        (["x", "--device-type", "android"], "adb, hdc or ios"),
        (["x", "--enable-tcpip"], "not a port"),
        (["--wda-status"], "phonewright doctor"),
        (["x", "--list-apps"], "one or the other"),
    ],
)
def test_a_wrong_call_says_why_and_asks_nobody(cli, sim, model, arguments, said):
    ran = cli("do", *arguments)
    assert (ran.code, said in ran.err, model.requests, sim.inputs()) == (2, True, [], [])


def test_an_iphone_is_reached_at_its_wda_url_under_its_device_id(cli, sim, sim_address, model, task, monkeypatch):
    url = f"http://127.0.0.1:{sim_address['wda']}"
    monkeypatch.setenv("PHONE_AGENT_DEVICE_TYPE", "ios")
    model.will(does("Home"), FINISH, does("Home"), FINISH)
    assert task("go home", "--wda-url", url, "--device-id", "my-phone", "--no-learn")["status"] == "done"
    monkeypatch.setattr("phonewright.cli.commands.agent._WDA_URL", url)
    assert task("go home", "--no-learn")["status"] == "done"
    assert all(serial in do(cli, "trace --json").out for serial in ("ios:my-phone", f"ios:{url[7:]}"))


def test_the_flags_for_phones_and_apps(cli, sim, sim_address, model, task):
    assert [each["serial"] for each in do(cli, "do --list-devices --json").json] == ["sim"]
    apps = do(cli, "do --list-apps --json").json
    assert {"package": "com.tencent.mm", "names": ["WeChat", "微信", "Weixin"]} in apps
    assert sum(not each["names"][1].isascii() for each in apps) >= 100
    address = f"127.0.0.1:{sim_address['devices']['sim']}"
    model.will(LAUNCH, FINISH)
    assert task("open the shop", "--connect", address, "--no-learn")["status"] == "done"
    assert address in do(cli, "trace --json").out
    assert [each["serial"] for each in do(cli, f"do --disconnect {address}", "devices --json").json] == ["sim"]


def test_no_name_stands_for_two_apps():
    names = [name.casefold() for each in app_names.known().values() for name in set(each)]
    assert len(names) == len(set(names))


def test_thinking_action_and_timing_are_told_and_cannot_steer_the_terminal(cli, sim, model):
    model.will('Open it.\x1b[2J\nApprove? [y]es\ndo(action="Launch", app="Shop")', FINISH)
    ran = cli("do", "open the shop")
    lines = ran.err.splitlines()
    assert lines[:2] == ["  1  | Open it.\\u001b[2J", "     | Approve? [y]es"]
    assert lines[2].startswith('     > do(action="Launch", app="Shop")  (') and "Opened com.example.shop." in lines[3]
    assert ran.out.startswith("It is done.\nnote: 2 model calls took") and "routine open-the-shop" in ran.out


def test_with_no_task_it_asks_for_tasks_and_for_approval(cli, sim, model):
    do(cli, "open Shop")
    model.will(*buying(model), FINISH)
    with terminal("do") as screen:
        screen.answer("task>", "buy Green tea")
        screen.answer("Approve?", "y")
        screen.answer("Kept as the draft", "quit")
        assert screen.end()[0] == 0
    assert shop(sim)["orders"] == ["Green tea"]


@pytest.mark.parametrize("name", [each.stem for each in sorted((ROOT / "examples").glob("*.py"))])
def test_the_examples_run(cli, sim, model, capsys, monkeypatch, name):
    do(cli, "open Shop", *["tap Rewards"] * (name in ("basic", "single_step")))
    claim = [model.taps("Claim"), FINISH]
    script, fact, value = {
        "basic": (claim, "claimed_days", [sim.state()["day"]]),
        "single_step": (claim, "claimed_days", [sim.state()["day"]]),
        "batch": (
            [model.taps("Add", inside="Green tea"), FINISH, model.taps("Rewards"), *claim],
            "basket",
            ["Green tea"],
        ),
        "callbacks": ([does("Take_over", message="Sign in"), *buying(model), FINISH], "orders", ["Green tea"]),
    }[name]
    model.will(*script)
    monkeypatch.setattr("sys.stdin", io.StringIO("\ny\n"))
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"))
    assert (shop(sim)[fact], model.script, capsys.readouterr().out.endswith("It is done.\n")) == (value, [], True)


def test_stepping_gives_what_open_autoglm_gives(cli, sim, model):
    agent = PhoneAgent(
        ModelConfig(model.url, temperature=0.1, extra_body={"seed": 1}), AgentConfig(3, "sim", verbose=False)
    )
    with pytest.raises(ValueError, match="Task is required"):
        agent.step()
    model.will(LAUNCH, "Hm.", does("Launch", app="Nothing"))
    launch = {"_metadata": "do", "action": "Launch", "app": "Shop"}
    assert dataclasses.astuple(agent.step("open the shop")) == (True, False, launch, "Next comes Launch.", None)
    assert [each["role"] for each in agent.context] == ["system", "user", "assistant"]
    do(cli, "key volume_up")
    assert [(each.success, each.finished) for each in (agent.step(), agent.step())] == [(False, False)] * 2
    assert (agent.step().message, agent.step_count, agent.result.status) == ("Max steps reached", 3, "failed")
    assert (model.requests[0]["temperature"], model.requests[0]["seed"]) == (0.1, 1)
    agent.reset()
    assert (agent.context, agent.step_count) == ([], 0)
    assert agent.run("anything").startswith("Model error: ")


def test_a_callback_can_say_no_and_cannot_say_yes_once_there_is_a_passphrase(cli, sim, model):
    do(cli, "open Shop", "tap 'Green tea'")
    model.will(model.taps("Buy now"), model.taps("Buy now"))
    asked = []
    assert agent_for(model, asked.append).run("buy it") == "User cancelled sensitive operation"
    assert "Buy now $3.50" in asked[0]
    do(cli, "key back", "tap 'Green coffee'")
    assert cli("passphrase", "set", stdin="only the owner knows").code == 0
    assert agent_for(model, lambda _: True).run("buy it").startswith("Task pending: ")
    assert (shop(sim)["orders"], taps(sim)) == ([], ["Green tea", "Green coffee"])


@pytest.mark.outside
def test_adb_connection_works_through_the_real_adb(sim, sim_address, tmp_path, monkeypatch, closed_port):
    address = f"127.0.0.1:{sim_address['devices']['sim']}"
    with adb_server(tmp_path) as adb:
        for name, value in (adb.environment | {"ANDROID_ADB_SERVER_PORT": str(adb.port)}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.delenv("PHONEWRIGHT_ADB")
        link = ADBConnection(adb.program)
        assert (link.connect(f"127.0.0.1:{closed_port}")[0], link.connect(address)[0]) == (False, True)
        adb("wait-for-device")
        [found] = list_devices()
        assert (found.device_id, found.status, found.connection_type.value) == (address, "device", "remote")
        assert link.is_connected() and link.get_device_info(address) == found and link.get_device_ip()
        try:
            assert (link.restart_server()[0], link.list_devices(), link.disconnect(address)[0]) == (True, [], False)
        finally:
            # The new server is not the process that `adb_server` ends.
            adb("kill-server")
