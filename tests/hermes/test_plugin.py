"""The plugin's contract with any Hermes, and with the program that it calls."""

import ast
import json
import re
import runpy
import subprocess
import sys
from importlib.metadata import version
from string import Formatter
from unittest.mock import Mock

import pytest
import yaml
from support import ROOT

from phonewright.routines import saving
from phonewright.routines.routine import Content
from phonewright.tools.reply import _NEXT
from phonewright.tools.table import TOOLS

PLUGIN = ROOT / "integrations" / "hermes"
MANIFEST = yaml.safe_load((PLUGIN / "plugin.yaml").read_text(encoding="utf-8"))


@pytest.fixture
def ctx(package, tmp_path, monkeypatch):
    """A host that has every newer feature, and what the plugin has registered with it."""
    monkeypatch.setattr(package.host, "home", lambda: tmp_path)
    host = Mock(settings={})
    host.get_config = host.settings.get
    package.register(host)
    host.tools = {each.kwargs["name"]: each.kwargs["handler"] for each in host.register_tool.call_args_list}
    return host


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Makes the program some lines of Python."""

    def write(code):
        (file := tmp_path / "program").write_text(f"#!{sys.executable} -S\nimport json, os, sys\n{code}")
        file.chmod(0o755)
        monkeypatch.setenv("PHONEWRIGHT_PROGRAM", str(file))

    return write


def test_the_schemas_have_not_drifted_from_the_tool_table():
    for file, wanted in runpy.run_path(ROOT / "scripts" / "generate.py")["files"]().items():
        assert file.read_text(encoding="utf-8") == wanted, "run scripts/generate.py"


def test_it_meets_the_rules_for_validation(package, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    package.register(ctx := Mock())
    assert (MANIFEST["name"], MANIFEST["version"]) == ("phonewright", version("phonewright"))
    assert json.loads((PLUGIN / "dashboard" / "manifest.json").read_bytes())["version"] == MANIFEST["version"]
    assert MANIFEST["description"]
    assert "manifest_version" not in MANIFEST
    assert [each.kwargs["name"] for each in ctx.register_tool.call_args_list] == MANIFEST["provides_tools"]
    assert [each.args[0] for each in ctx.register_hook.call_args_list] == MANIFEST["provides_hooks"]
    kinds = {name: each["type"] for name, each in MANIFEST["config_schema"].items()}
    assert kinds == {"ask_before_apps": "bool", "allowed_apps": "list"}


def test_it_imports_only_the_standard_library_and_the_dashboards_own_router():
    nodes = [node for file in PLUGIN.rglob("*.py") for node in ast.walk(ast.parse(file.read_bytes()))]
    names = {each.name for node in nodes if isinstance(node, ast.Import) for each in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    assert {name.partition(".")[0] for name in names} - sys.stdlib_module_names == {"fastapi"}


def test_the_blueprint_has_a_slot_for_each_blank(ctx):
    [(key,), blueprint] = ctx.register_automation_blueprint.call_args
    blanks = {name for _, name, _, _ in Formatter().parse(blueprint["prompt_template"]) if name}
    assert (key, {each["name"] for each in blueprint["slots"]}) == ("daily-routine", {*blanks, "time"})


def test_the_skill_names_real_tools_and_its_routine_is_valid():
    skill = (PLUGIN / "skills" / "phone" / "SKILL.md").read_text(encoding="utf-8")
    assert set(re.findall(r"\b(?:phone|care|emu)_\w+", skill)) <= TOOLS.keys()
    saving.check(Content(re.search(r"```python\n(.*?)```", skill, re.S)[1]))


def test_a_missing_program_is_met_with_how_to_install_it(ctx, package, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    said = ctx.tools["phone_tap"]({"ref": "e1"}, task_id="one")
    assert said.startswith("failed: The phonewright program is not on the PATH.")
    page = package.pane.Pane().relay({"path": "/panel/", "opens": True})["page"]
    assert all("pipx install" in each for each in (said, package.Commands().phone(""), page))


def test_no_credential_is_passed_on(package, stand_in, monkeypatch):
    held = ["OPENAI_API_KEY", "TELEGRAM_BOT_TOKEN", "x_secret", "SUDO_PASSWORD", "AWS_ACCESS_KEY_ID", "PYTHONPATH"]
    for name in [*held, "ANDROID_SERIAL", "ADB_VENDOR_KEYS"]:
        monkeypatch.setenv(name, "x")
    stand_in("print(json.dumps(list(os.environ)))")
    passed = set(package.program.value())
    assert passed >= {"ANDROID_SERIAL", "ADB_VENDOR_KEYS", "PHONEWRIGHT_HOME"}
    assert not passed & set(held)


def test_a_call_that_the_program_dies_in_is_unknown_and_is_not_sent_again(ctx, stand_in, tmp_path):
    stand_in(f"""
for line in sys.stdin:
    asked = json.loads(line)
    if asked["method"] == "initialize":
        print(json.dumps({{"id": asked["id"], "result": {{}}}}), flush=True)
    elif asked["method"] == "tools/call":
        print(asked["params"]["name"], file=open({str(tmp_path / "calls")!r}, "a"))
        sys.exit("Out of memory")
""")
    assert ctx.tools["phone_tap"]({"ref": "e1"}, task_id="one").startswith("unknown: Out of memory")
    assert ctx.tools["phone_observe"]({}, task_id="one").startswith("failed: Out of memory")
    assert (tmp_path / "calls").read_text().split() == ["phone_tap", "phone_observe"]


def test_a_setting_that_cannot_be_understood_stops_every_call(ctx):
    ctx.settings["ask_before_apps"] = "sometimes"
    assert ctx.tools["phone_tap"]({}).startswith("failed: The plugin's setting ask_before_apps is 'sometimes'")


@pytest.mark.parametrize(
    ("tool", "text", "is_stopped"),
    [
        ("terminal", "cd /tmp && ~/.local/bin/phonewright --json -d sim approve r1", True),
        ("terminal", "python -m phonewright routine \\\n approve x --yes", True),
        ("terminal", "phonewright token operator", True),
        ("terminal", "phonewright destroy phone -y", True),
        ("terminal", "phonewright up --accept-licence", True),
        ("terminal", "phonewright up; apt-get install -y adb", False),
        ("execute_code", "subprocess.run(['phonewright', 'apps', 'allow', 'a.b'])", True),
        ("terminal", "phonewright approvals; phonewright doctor | grep approve", False),
        ("terminal", "cd phonewright && git commit -m 'approve'", False),
        ("write_file", "Run phonewright approve ID.", False),
    ],
)
def test_the_owners_commands_are_fenced_off(ctx, tool, text, is_stopped):
    hook = dict(each.args for each in ctx.register_hook.call_args_list)["pre_tool_call"]
    assert bool(hook(tool_name=tool, args={"text": text, "timeout": 5})) == is_stopped


@pytest.mark.parametrize(
    ("platform", "line", "is_asked"),
    [
        ("", 'Taps: "Claim"', True),
        ("", "a long summary " * 40, False),
        ("telegram", "a long summary " * 40, True),
        ("discord", "a long summary " * 20, False),
        ("discord", 'Shell commands: "[ls](x; rm -r /sdcard)"', False),
        ("api_server", 'Taps: "Claim"', False),
        ("", 'Shell commands: "REDACTED=$(rm -r /sdcard)"', False),
    ],
)
def test_a_prompt_that_would_hide_part_of_the_summary_is_not_used(package, monkeypatch, platform, line, is_asked):
    ask = Mock(return_value={"approved": True})
    parts = {"request_tool_approval": ask, "redact_sensitive_text": lambda text: re.sub("REDACTED=.*", "***", text)}
    monkeypatch.setattr(package.host, "find", lambda path: parts.get(path.rpartition(".")[2]))
    for name, value in {"HERMES_SESSION_PLATFORM": platform, "COLUMNS": "80", "LINES": "24"}.items():
        monkeypatch.setenv(name, value)
    request = package.approvals.Request("r1", "routine", "open", "", "Approve", [line], "", False, False, False)
    assert (package.prompt.put("phone_routine_save", request), ask.called) == ("none", is_asked)


def test_a_home_folder_that_would_move_with_the_working_folder_is_refused(ctx, monkeypatch, tmp_path):
    monkeypatch.setenv("PHONEWRIGHT_HOME", "state")
    assert ctx.tools["phone_observe"]({}).startswith("failed: PHONEWRIGHT_HOME is state. Give its full path")
    assert not list(tmp_path.rglob("state"))


@pytest.mark.parametrize("sign", ["`````", "Media:/a.png", "![", "<img", "[[as_document]]"])
def test_nothing_in_a_request_can_end_its_fence_or_be_cut_out_by_hermes(package, sign):
    inside = package.chat.fenced(sign).removeprefix("```\n").removesuffix("\n```")
    assert (inside.replace(" ", ""), sign in inside, "```" in inside) == (sign, False, False)


def test_a_model_that_must_end_its_turn_is_not_also_told_to_wait(package):
    reply = package.sessions.Reply(f"pending: a\nnext: {_NEXT['pending']}", {"status": "pending"}, [])
    assert "phone_wait_for_approval" not in package.calls._with_note(reply, "owner: b").text
