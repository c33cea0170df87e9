"""The skill's examples run, and it names no command of the owner's."""

import json
import re
import shlex
import subprocess
import threading

import pytest
import yaml
from support import ROOT
from support.cli import commands, do, save, shop
from support.server import eventually

from phonewright.config import load_settings
from phonewright.errors import EXIT_CODES
from phonewright.gate import Home, Owner
from phonewright.server.clients import skill

PLUGIN = ROOT / "integrations" / "hermes"


@pytest.fixture
def installed(cli, sim, user_folder):
    do(cli, "connect-info --install claude --device sim")
    return (user_folder / ".claude/skills/phonewright/SKILL.md").read_text(encoding="utf-8")


def approve_the_next():
    with Home(load_settings()) as home:
        Owner(home, str).answer(eventually(home.requests.open)[0].id, yes=True)


def test_its_examples_can_be_followed(installed, cli, sim):
    lines = re.findall(r"(?m)^phonewright (.*)", installed)
    for line in lines:
        if line.startswith("routine run"):
            do(cli, "sim next-day")
        owner = threading.Timer(0.2, approve_the_next if "--wait" in line else str)
        if "--wait" in line:
            owner.start()
        status = re.search(r"# (\w+)", line)
        ran = cli(*shlex.split(line, comments=True))
        assert ran.code == EXIT_CODES[status[1] if status else "done"], f"{line}\n{ran.err}"
    assert [shop(sim)[fact] for fact in ("basket", "orders", "claimed_days")] == [["Mint tea"], ["Mint tea"], [1, 2]]
    assert save(cli, re.search(r"```python\n(.*?)```", installed, re.S)[1]).code == 0
    do(cli, "sim next-day", "routine approve task --yes", "routine run task")
    assert shop(sim)["claimed_days"] == [1, 2, 3]


def test_the_commands_in_its_prose_exist(installed):
    known = {" ".join(words): command for words, command in commands().items()}
    prose = re.sub(r"(?s)```.*?```", "", installed.partition("Start with")[2])
    for said in set(re.findall(r"`(?:phonewright )?([a-z][^`]*)`", prose)) - {*EXIT_CODES, "adb", "phonewright --help"}:
        command = known[re.match(r"[a-z][a-z-]*( [a-z]+)?", said)[0]]
        assert set(re.findall(r"--\w+", said)) <= {flag for each in command.params for flag in each.opts}


def test_the_program_that_it_names_reaches_the_same_phone_from_a_bare_shell(installed, sim, tmp_path):
    program, variables = re.search(r"`phonewright` is `(.*?)`.*\n`(.*?)`", installed).groups()
    subprocess.run(f"{variables} {program} key home", shell=True, env={}, cwd=tmp_path, check=True)
    assert len(sim.inputs()) == 1


def test_both_skills_have_a_heading_that_clients_read_and_name_no_owners_command(installed):
    owners = json.loads((PLUGIN / "tools.json").read_text(encoding="utf-8"))["owners_commands"]
    for name, text in {"phonewright": installed, "phone": skill.for_hermes()}.items():
        head = yaml.safe_load(text.split("---\n")[1])
        assert text.startswith("---\n") and head["name"] == name and 0 < len(head["description"]) <= 1024
        assert re.findall(rf"(?m)(?:`|phonewright )(?:{'|'.join(owners)})\b|`/(?:phone|routines)", text) == []
        assert "ask the owner" in text
