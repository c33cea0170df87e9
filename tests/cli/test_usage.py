"""What holds for every command: help, --json, exit codes, and errors that name the remedy."""

import json
import os
import shlex
import subprocess
import sys
from importlib.metadata import version

import pytest
from support.cli import PROGRAM, commands, do, shop, taps

from phonewright.gate.gate import Gate

PROMISED = {
    "demo": "",
    "doctor": "",
    "devices": "",
    "connect": "",
    "disconnect": "",
    "pair": "",
    "sim": "",
    "observe": "--from",
    "screenshot": "",
    "tap": "--text --label --id --ref --at",
    "type": "--secret --text --label --id --ref --at",
    "swipe": "",
    "key": "",
    "open": "",
    "routine record": "",
    "routine stop": "",
    "routine save": "",
    "routine approve": "--yes",
    "routine run": "--param",
    "routine list": "",
    "routine show": "",
    "routine diff": "",
    "routine export": "",
    "routine import": "",
    "approvals": "",
    "approve": "",
    "deny": "",
    "apps allow": "",
    "apps revoke": "",
    "secret set": "",
    "inbox add": "",
    "otp": "",
    "trace": "",
}


def options(command):
    return {flag for parameter in command.params for flag in parameter.opts}


def test_the_names_that_users_rely_on_exist():
    found = commands()
    for name, flags in PROMISED.items():
        assert set(flags.split()) <= options(found[tuple(name.split())]), name


def test_every_command_says_what_it_does_and_takes_json_and_device():
    for words, command in commands().items():
        assert command.help, words
        assert {"--json", "--device", "-d"} <= options(command), words


@pytest.mark.parametrize("line", ["", "help", "-h", "--help"])
def test_the_help_lists_every_command(cli, line):
    listed = {row.split()[0] for row in do(cli, line).out.splitlines() if row.startswith("  ") and row[2] != " "}
    assert {words[0] for words in commands() if words} <= listed


def test_help_before_a_command_is_that_commands_help(cli):
    assert do(cli, "help routine run").out == do(cli, "routine run --help").out


def test_the_version_is_the_installed_one(cli):
    assert do(cli, "--version").out.strip() == do(cli, "--version --json").json["version"] == version("phonewright")


def test_the_help_loads_nothing_heavy():
    probe = "import sys; from phonewright.cli import run; run(['--help']); print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stderr.split()
    assert not {"pydantic", "lxml", "PIL", "adbutils", "apprise", "pydantic_monty", "sqlite3"} & set(loaded)


@pytest.mark.parametrize("line", ["tap Shop", "routine list", "sim state", "apps list", "policy", "routine show nope"])
def test_json_and_device_may_stand_anywhere_on_the_line(cli, sim, line):
    words, codes = line.split(), set()
    for place in range(len(words) + 1):
        sim.reset()
        ran = cli(*words[:place], "--json", "--device", "sim", *words[place:])
        assert isinstance(ran.json, dict | list)
        codes.add(ran.code)
    assert codes == {1 if "nope" in line else 0}


def test_every_command_given_nothing_but_json_prints_one_value(cli, sim, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The demo has its own test, other tests share the simulator, and the rest run until they are stopped.
    for words in commands().keys() - {("demo",), ("sim", "stop"), ("schedule", "run"), ("serve",), ("mcp",)}:
        ran = cli(*words, "--json")
        assert len(ran.out.splitlines()) == 1, words
        if ran.code:
            assert ran.json["status"] != "done", words
            assert ran.json["error"]["code"] != "internal", words
        cli("handback")


def test_after_two_dashes_json_is_only_text(cli, sim, capsys):
    from phonewright.cli import run

    do(cli, "open Shop")
    assert run(["type", "--id", "search", "--", "--json"]) == 0
    assert capsys.readouterr().out.startswith('Typed "--json"')
    assert sim.state()["fields"]["search"] == "--json"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("tpa", "'tap'"),
        ("routine", "record, stop"),
        ("observe --jsn", "--json"),
        ("tap", "give one target"),
        ("tap Shop --ref e1", "give one target"),
        ("tap Star Catcher", "quotes"),
        ("tap Shop --text Shop", "twice"),
        ("tap e3", "--ref e3"),
        ("tap 171,867", "--at 171,867"),
        ("tap --at 1.5,2", "540,1260"),
        ("tap --at ''", "540,1260"),
        ("tap --ref 3", "e3"),
        ("tap ' '", "blank"),
        ("tap Shop --nth 0", "from 1"),
        ("tap --role buton", "button"),
        ("tap Shop --double --long", "not both"),
        ("tap Shop --seconds 2", "--long"),
        ("tap Shop --checked --unchecked", "not both"),
        ("tap Shop --inside '{\"id\"'", "not valid JSON"),
        ("tap Shop --mode bold", "--mode"),
        ("tap Shop --only-app Shop", "--only-app"),
        ("tap Shop --wait -1", "--wait"),
        ("tap Shop --device ''", "--device is empty"),
        ("tap \udcff", "UTF-8"),
        ("type", "TEXT"),
        ("type a --secret b", "one of"),
        ("type a --sender Bank", "--otp"),
        ("type --clear --append", "TEXT"),
        ("type 'a\x07'", "control character"),
        ("swipe sideways", "'left'"),
        ("swipe 1,2", "two points"),
        ("swipe 540 1800 540 600", "two points"),
        ("scroll --until x --ref e1", "selector"),
        ("key bakc", "'back'"),
        ("wait-for", "what to look for"),
        ("wait-for x --timeout -1", "timeout"),
        ("screenshot shot.jpg", "shot.png"),
        ("batch no-such-file.json", "cannot be read"),
        ("connect", "--tcpip"),
        ("pair 127.0.0.1 123456", "HOST:PORT"),
        ("trace 99", "no entry 99"),
        ("apps allow Shop", "package name"),
        ("sim set shop_version", "KEY=VALUE"),
        ("sim set shop_version=4", "1, 2, 3"),
        ("sim set colour=red", "shop_version"),
        ("sim fault nope", "not_idle"),
        ("sim fault hang --clear", "no name"),
        ("sim --set android=13 reset", "not for `reset`"),
        ("sim state --device pixel", "It has: sim"),
    ],
)
def test_a_mistake_exits_2_says_what_to_do_and_sends_nothing(cli, sim, line, said):
    ran = cli(*shlex.split(line))
    assert (ran.code, ran.out) == (2, "")
    assert said in ran.err
    assert sim.inputs() == []


def test_a_mistake_with_json_is_one_value_with_a_code(cli):
    ran = cli("tpa", "--json")
    assert (ran.code, ran.err) == (2, "")
    assert (ran.json["status"], ran.json["touched"], ran.json["error"]["code"]) == ("failed", False, "usage")


def test_each_status_has_its_exit_code(cli, sim):
    def outcome(*words):
        ran = cli(*words, "--json")
        return ran.json["status"], ran.code, ran.json["touched"]

    assert outcome("open", "Shop") == ("done", 0, True)
    assert outcome("tap", "Nothing like it") == ("failed", 1, False)
    do(cli, "tap 'Green tea'")
    assert outcome("tap", "Buy now") == ("pending", 3, False)
    assert outcome("open", "Settings") == ("refused", 4, False)
    sim.fault("cut_after", "input tap", times=1)
    assert outcome("tap", "Add to basket") == ("unknown", 5, True)
    assert (shop(sim)["basket"], shop(sim)["orders"]) == (["Green tea"], [])


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize("error", [KeyboardInterrupt(), ZeroDivisionError()], ids=["ctrl-c", "bug"])
def test_a_command_that_is_stopped_after_its_input_is_unknown(cli, sim, monkeypatch, error):
    monkeypatch.setattr(Gate, "present", raising(error))
    ran = cli("tap", "Shop", "--json")
    assert (ran.code, ran.json["status"], ran.json["touched"]) == (5, "unknown", True)
    assert taps(sim) == ["Shop"]


@pytest.mark.parametrize(
    ("error", "exit_code", "code"), [(KeyboardInterrupt(), 130, "interrupted"), (ZeroDivisionError(), 1, "internal")]
)
def test_a_command_that_is_stopped_before_any_input_has_failed(cli, sim, monkeypatch, error, exit_code, code):
    do(cli, "key home")
    monkeypatch.setattr(Gate, "perform", raising(error))
    ran = cli("tap", "Shop", "--json")
    assert (ran.code, ran.json["touched"], ran.json["error"]["code"]) == (exit_code, False, code)
    assert taps(sim) == []


def test_a_reader_that_has_gone_does_not_turn_done_into_failed(sim):
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([*PROGRAM, "tap", "Shop"], stdin=subprocess.DEVNULL, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr, taps(sim)) == (0, b"", ["Shop"])


@pytest.mark.skipif(os.name == "nt", reason="closes a descriptor with a POSIX shell")
def test_it_runs_with_standard_input_closed(sim):
    ran = subprocess.run(["sh", "-c", '"$@" <&-', "sh", *PROGRAM, "tap", "Shop", "--json"], capture_output=True)
    assert (json.loads(ran.stdout)["status"], taps(sim)) == ("done", ["Shop"])


def test_output_is_utf_8_whatever_the_console_prefers(cli, sim):
    do(cli, "open Shop", "tap --id search", "type 绿茶")
    ran = subprocess.run([*PROGRAM, "observe"], env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert 'value="绿茶"' in ran.stdout.decode()
