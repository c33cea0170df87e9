"""A file that is tried has an agent's rights and no more, and leaves the library as it was."""

import time
from pathlib import Path

import pytest
from support.cli import SHOP, do, install, shop, taps
from support.device_actions import changes
from support.several_phones import BUY, CLAIM

from phonewright.routines.replay.run import Replay

FRESH_BUY = BUY.replace('"Shop"', '"Shop", fresh=True')
SHELL = 'shell("settings put system font_scale 2")\n'


def only(ran):
    (file,) = ran.json["files"]
    return file


def library(cli, home):
    files = {path: path.read_bytes() for path in (home / "routines").rglob("*") if path.is_file()}
    said = [cli("routine", *words, "--json").out for words in (["list"], ["runs", "task"], ["show", "task"])]
    return files, said, do(cli, "approvals --json").json


def test_an_edit_runs_at_once_with_nothing_saved_or_asked(tried, cli, sim):
    assert tried(claim='open_app("Shop")\ntap("Reward")').code == 1
    ran = tried(claim=CLAIM + 'read_text(pattern="* points")')
    assert (ran.code, only(ran)["value"], shop(sim)["claimed_days"]) == (0, "200 points", [1])
    assert (do(cli, "routine list --json").json, do(cli, "approvals --json").json) == ([], [])


@pytest.mark.parametrize("name", ["task", "task.py", "TASK", "export"])
def test_an_approved_routines_name_text_and_consent_give_a_file_nothing(tried, cli, sim, name):
    install(cli, FRESH_BUY)
    do(cli, f"approve {cli('routine', 'run', 'task', '--json').json['approval_id']} --always", "routine run task")
    do(cli, "routine run task", "routine export task export")
    if name != "export":
        Path(name).write_text(Path("export/routine.py").read_text())
    asked = only(cli("routine", "try", name, "--json"))
    assert (asked["status"], len(shop(sim)["orders"])) == ("pending", 2)
    assert cli("approve", asked["approval_id"], "--always").code != 0
    do(cli, f"approve {asked['approval_id']}")
    assert [cli("routine", "try", name).code for _ in range(2)] == [0, 3]
    assert len(shop(sim)["orders"]) == 3


def test_a_command_that_is_written_out_asks_unless_an_approved_routine_runs_it(tried, cli, sim):
    install(cli, SHELL)
    assert (tried(task=SHELL).code, changes(sim)) == (3, [])
    ran = tried(task='run_routine("task")\n' + SHELL)
    assert ([step["status"] for step in only(ran)["steps"]], len(changes(sim))) == (["done", "pending"], 1)


def test_a_called_routine_is_held_to_its_summary_and_has_no_standing_consent(tried, cli, sim):
    install(cli, FRESH_BUY)
    install(cli, 'PARAMS = {"line": "id"}\nshell(PARAMS["line"])', "any")
    do(cli, f"approve {cli('routine', 'run', 'task', '--json').json['approval_id']} --always", "routine run task")
    assert (tried(a='run_routine("task")').code, len(shop(sim)["orders"])) == (3, 1)
    sim.clear_log()
    assert (tried(a='run_routine("any", line="settings put system font_scale 2")').code, changes(sim)) == (3, [])


def test_a_called_routine_that_is_not_approved_or_must_be_resumed_stops_every_file(tried, cli, sim):
    cli("routine", "save", "draft", "-", stdin=CLAIM)
    assert (tried(a=CLAIM, b='run_routine("draft")').code, sim.inputs()) == (3, [])
    install(cli, BUY + 'tap("Nothing")')
    do(cli, f"approve {cli('routine', 'run', 'task', '--json').json['approval_id']}")
    assert cli("routine", "run", "task").code == 5
    sim.clear_log()
    ran = tried(a=CLAIM, b='run_routine("task")')
    assert (ran.json["files"][1]["error"]["code"], sim.inputs()) == ("run_unfinished", [])


def test_the_library_learns_nothing_and_is_offered_no_repair(tried, cli, sim, home):
    install(cli, CLAIM)
    before = library(cli, home)
    assert (tried(task='run_routine("task")').code, library(cli, home)) == (0, before)
    sim.reset()
    do(cli, "routine run task")
    sim.reset(shop_version=2)
    before = library(cli, home)
    ran = only(tried(task='run_routine("task")'))
    assert (ran["status"], ran["run"]["heals"][0]["routine"], library(cli, home)) == ("done", "task", before)
    assert cli("routine", "report", "task", "--run", ran["run"]["id"]).code == 1


def test_a_file_neither_reads_nor_changes_what_is_remembered_and_sends_no_notice(tried, cli, hook):
    code = 'was = recall("n", 0)\nremember("n", was + 1)\nnotify("hello")\nrecall("n")\n'
    install(cli, code)
    do(cli, "routine run task")
    sent = len(hook.notices)
    assert [only(tried(task=code))["value"] for _ in range(2)] == [1, 1]
    assert (len(hook.notices), do(cli, "routine run task --json").json["value"]) == (sent, 2)
    assert only(tried(task='run_routine("task")'))["value"] == 3


@pytest.mark.parametrize("narrowed", [("--mode", "observe"), ("--only-app", "com.example.bank"), ("--preset", "care")])
def test_it_is_held_to_a_narrowed_policy_and_so_is_its_report(tried, cli, sim, narrowed):
    do(cli, "open Shop")
    sim.clear_log()
    assert (tried(*narrowed, "--html", "r.html", a=CLAIM).code, sim.inputs()) == (4, [])
    report = Path("r.html").read_text()
    assert ("Green tea" in report, "<img" in report) == ("observe" in narrowed,) * 2


def test_every_files_mistakes_are_named_before_any_step(tried, cli, sim):
    cli("secret", "set", "long", stdin="tulip-5831-fern")
    mistakes = {
        "syntax": ("tap(", "Line 1"),
        "verb": (CLAIM + 'tapp("x")', "Line 4"),
        "selector": ('tap(pattern="^a")', "regular expression"),
        "secret": ('type_secret("absent")', "absent"),
        "value": ('type_text("tulip-5831-fern")', "value of a secret"),
        "call": ('run_routine("absent")', "no routine absent"),
        "param": ('PARAMS = {"who": None}\ntap(PARAMS["who"])', "who"),
        "image": ('tap_image("play")', "Put it in images"),
        "empty": ("", "empty"),
    }
    ran = tried("absent.py", good=CLAIM, **{name: code for name, (code, _) in mistakes.items()})
    good, *bad, absent = ran.json["files"]
    assert (ran.code, good, sim.inputs(), "cannot be read" in absent["message"]) == (1, {"file": "good.py"}, [], True)
    for file, (_, said) in zip(bad, mistakes.values(), strict=True):
        assert said in f"{file['error']['message']} {file['error']['remedy']}"
    assert "tulip" not in ran.out


def test_a_parameter_goes_to_the_files_that_have_it(tried, sim):
    search = 'PARAMS = {"item": "tea"}\nopen_app("Shop")\ntype_text(PARAMS["item"], id="search")\nkey("enter")'
    assert (tried("-p", "iten=cocoa", a=search, b="1").code, sim.inputs()) == (2, [])
    assert (tried("-p", "item=cocoa", a=search, b="1").code, shop(sim)["query"]) == (0, "cocoa")


def test_files_go_on_after_a_failure_and_not_after_a_question(tried, sim):
    ran = tried(a='tap("Nothing")', b=BUY, c=CLAIM)
    assert [each.get("status") for each in ran.json["files"]] == ["failed", "pending", None]
    assert (ran.code, taps(sim)) == (3, ["Green tea"])
    assert "routine resume" not in ran.out and "routine fix" not in ran.out


def test_the_owners_stop_ends_the_file_and_those_after_it(tried, sim, monkeypatch):
    monkeypatch.setattr(Replay, "sleep", lambda replay, *_: replay._gate.home.store.stops.set("sim", time.time()))
    ran = tried(a="import time\ntime.sleep(1)\n" + CLAIM, b=CLAIM)
    assert ([each.get("status") for each in ran.json["files"]], sim.inputs()) == (["refused", None], [])


def test_a_stop_after_something_risky_is_unknown_and_bars_no_other_try(tried, sim, policy):
    policy('mode = "autonomous"')
    ran = [only(tried(a=FRESH_BUY + 'tap("Nothing")')) for _ in range(2)]
    assert ([each["status"] for each in ran], len(shop(sim)["orders"])) == (["unknown"] * 2, 2)
    assert "would repeat this" in ran[0]["notes"][0]


def test_a_file_has_the_images_beside_it(tried, cli, sim):
    do(cli, "open 'Star Catcher'", "screenshot menu.png", "apps allow com.example.arcade --blind-taps")
    code = 'tap_image("play")\n'
    cli("routine", "save", "stars", "-", "--image", "play=menu.png@400,1390,680,1520", stdin=code)
    do(cli, "routine export stars .")
    Path("images/My logo (2).png").write_bytes(b"not ours")
    assert (tried(stars=code).code, sim.state()["apps"]["com.example.arcade"]["playing"]) == (0, True)


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize("step", ['tap(pattern="Claim")', 'checkpoint("ready", id="claim", enabled=True)'])
def test_a_pattern_or_a_state_is_never_healed(cli, sim, step):
    install(cli, f'open_app("{SHOP}")\ntap("Rewards")\n{step}')
    do(cli, "routine run task")
    sim.reset(shop_version=2)
    assert (cli("routine", "run", "task").code, taps(sim)) == (1, ["Rewards"])
