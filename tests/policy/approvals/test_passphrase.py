import io
import sqlite3
import sys
import time
from contextlib import closing

import pytest
import typer.main
from support.platforms import fake_xcode

from phonewright.cli import prompts
from phonewright.cli.app import app
from phonewright.errors import UsageError, WrongPassphrase
from phonewright.policy.approvals import passphrase

PHRASE = "green kettle café"

#: Every owner's command, with arguments, and the input that it reads after the passphrase.
OWNERS = {
    "approve": (["REQUEST"], ""),
    "deny": (["REQUEST"], ""),
    "takeover": ([], ""),
    "handback": ([], ""),
    "passphrase set": ([], "another passphrase"),
    "passphrase remove": ([], ""),
    "notify add": ([], "json://never-sent-to.invalid"),
    "notify remove": (["JSON"], ""),
    "notify clear": ([], ""),
    "apps allow": (["com.example.bank"], ""),
    "apps revoke": (["com.example.bank"], ""),
    "secret set": (["other"], "5820"),
    "secret remove": (["pin"], ""),
    "inbox add": (["-"], "Your code is 771204"),
    "inbox mail": (["--remove"], ""),
    "inbox webhook": (["twilio"], "0123456789abcdef"),
    "panel-link": ([], ""),
    "hermes panel": ([], ""),
    "ios install": (["iPhone 16", "."], ""),
    "otp": ([], ""),
    "identity set": (["--email", "agent@example.com"], ""),
    "policy init": ([], ""),
    "policy refill": ([], ""),
    "resident on": (["--yes"], ""),
    "resident off": ([], ""),
    "routine approve": (["home", "--yes"], ""),
    "routine revoke": (["home"], ""),
    "routine rename": (["home", "away"], ""),
    "routine delete": (["spare", "--yes"], ""),
    "routine revert": (["home", "1", "--yes"], ""),
    "schedule edit": (["home", "--at", "10:00"], ""),
    "schedule add": (["home", "--at", "09:00"], ""),
    "schedule pause": (["home"], ""),
    "schedule resume": (["home"], ""),
    "schedule remove": (["home"], ""),
    "schedule pin set": ([], "2468"),
    "schedule pin retry": ([], ""),
    "schedule pin remove": ([], ""),
}


@pytest.fixture(autouse=True)
def cheap_hash(request, monkeypatch):
    if "real_cost" not in request.node.name:
        monkeypatch.setattr(passphrase, "_COST", {"n": 2, "r": 1, "p": 1})


def commands(group, path=()):
    for name, each in getattr(group, "commands", {}).items():
        yield " ".join([*path, name]), each.help or ""
        yield from commands(each, (*path, name))


def stored(home):
    with closing(sqlite3.connect(home / "phonewright.db")) as database:
        rows = [row for row in database.iterdump() if "'passphrase_failures'" not in row]
    return rows, (home / "policy.toml").exists()


def test_every_command_that_says_it_is_the_owners_is_tried_here():
    marked = {name for name, text in commands(typer.main.get_command(app)) if text.startswith("Owner:")}
    assert marked | {"passphrase set", "passphrase remove"} == OWNERS.keys()


@pytest.mark.parametrize("name", OWNERS)
def test_an_owners_command_does_nothing_without_the_passphrase(name, phone, cli, owned, home, monkeypatch):
    if name == "ios install":
        fake_xcode(monkeypatch)
    request = phone.request_human("Solve the puzzle").handoff_id
    owned.vault.set("pin", "7391")
    cli("inbox", "add", "481516")
    if name == "notify remove":
        owned.notices.add("json://never-sent-to.invalid")
    if name.startswith(("routine", "schedule")):
        for routine in ("home", "spare"):
            cli("routine", "save", routine, "-", stdin='key("home")')
        cli("schedule", "add", "home", "--at", "08:00")
        cli("schedule", "pin", "set", stdin="1357")
    owned.passphrase.set(PHRASE)
    arguments, more = OWNERS[name]
    line = [*name.split(), *(request if each == "REQUEST" else each for each in arguments), "--json"]
    before = stored(home)
    for given in ("", f"not the passphrase\n{more}"):
        answer = cli(*line, stdin=given)
        assert (answer.code, answer.json["error"]["code"]) == (4, "passphrase")
    assert stored(home) == before
    assert cli(*line, stdin=f"{PHRASE}\n{more}").code == 0


def test_a_yes_at_the_agents_own_terminal_needs_it_too(sim, cli, owned, monkeypatch):
    owned.passphrase.set(PHRASE)
    monkeypatch.setattr(prompts, "at_terminal", lambda: True)
    monkeypatch.setattr(prompts, "ask_about", lambda request: True)
    assert cli("shell", "getprop ro.product.brand", stdin="a guess\n").code == 3
    assert ["getprop", "ro.product.brand"] not in sim.commands()
    assert cli("shell", "getprop ro.product.brand", stdin=f"{PHRASE}\n").code == 0


def test_an_agent_works_without_it(sim, cli, owned):
    owned.passphrase.set(PHRASE)
    for line in ("observe", "key home", "approvals", "secret list", "identity", "policy", "trace"):
        assert cli(*line.split()).code == 0


def test_doctor_recommends_one_until_it_is_set_at_its_real_cost(sim, cli, home):
    assert "passphrase set" in cli("doctor").out
    assert cli("passphrase", "set", stdin=PHRASE).code == 0
    assert "passphrase set" not in cli("doctor").out
    assert b"kettle" not in b"".join(path.read_bytes() for path in home.glob("*.db*"))
    assert cli("policy", "refill", stdin="green kettle cafe\u0301\r\n").code == 0


@pytest.mark.parametrize("given", ["", "short", "two lines\nof passphrase", b"\xff\xfe not UTF-8"])
def test_one_that_is_weak_or_could_not_be_given_again_is_not_set(cli, owned, given):
    assert cli("passphrase", "set", stdin=given).code == 2
    assert not owned.passphrase.is_set


def test_a_slip_at_the_second_prompt_is_caught(monkeypatch):
    terminal, typed = io.StringIO(), iter([PHRASE, PHRASE.upper()])
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", terminal)
    monkeypatch.setattr(prompts.getpass, "getpass", lambda prompt: next(typed))
    with pytest.raises(UsageError, match="did not match"):
        prompts.hidden("New passphrase", twice=True)


def test_after_five_wrong_tries_there_is_one_a_minute(owned, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    owned.passphrase.set(PHRASE)
    for wait in (0, 0, 0, 0, 0, 61):
        now += wait
        with pytest.raises(WrongPassphrase, match="not the owner's"):
            owned.passphrase.check("a guess")
    with pytest.raises(WrongPassphrase, match="too many"):
        owned.passphrase.check(PHRASE)
    now += 61
    owned.passphrase.check(PHRASE)
