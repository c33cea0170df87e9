"""Versions, their approval, and moving routines between home folders."""

from pathlib import Path

import pytest
from support.cli import do, install, save, shop, taps

from phonewright.routines import saving

pytestmark = pytest.mark.usefixtures("in_person")

REWARDS = 'open_app("Shop", fresh=True)\ntap("Rewards")\n'
CATALOGUE = REWARDS.replace("Rewards", "Catalogue")


def run(cli, *options):
    return cli("routine", "run", "task", "--json", *options)


def listed(cli):
    return [(each["name"], each["version"], each["approved"]) for each in do(cli, "routine list --json").json]


@pytest.fixture
def recorded(cli, sim):
    """The folder of an approved recording."""
    do(cli, "routine record task", "open Shop", "tap Rewards", "tap Claim", "routine stop")
    sim.reset()
    return Path(do(cli, "routine approve task --yes --json").json["path"])


def test_a_routine_waits_for_approval_and_touches_nothing(cli, sim):
    request = save(cli, REWARDS).json["approval_id"]
    waiting = run(cli)
    assert (waiting.code, waiting.json["approval_id"], sim.inputs()) == (3, request, [])
    assert 'tap("Rewards")' in do(cli, f"approvals {request}").out
    do(cli, f"approve {request}")
    assert (run(cli).code, run(cli).code, taps(sim)) == (0, 0, ["Rewards", "Rewards"])


@pytest.mark.parametrize(
    ("code", "limit"), [("back()\n" * 10_001, "10,000"), (f"print('{'é' * 2**19}')", "1 MiB")], ids=["lines", "bytes"]
)
def test_code_past_a_limit_is_neither_saved_nor_imported(cli, tmp_path, code, limit):
    (tmp_path / "routine.py").write_text(code, encoding="utf-8")
    for command in (("save", "task", str(tmp_path / "routine.py")), ("import", str(tmp_path), "--name", "task")):
        refused = cli("routine", *command)
        assert (refused.code, limit in refused.err, "split it" in refused.err) == (1, True, True)
    assert listed(cli) == []


def test_a_stored_routine_past_the_limit_is_still_approved_and_run(cli, sim, monkeypatch):
    monkeypatch.setattr(saving, "MAX_LINES", 2)
    assert save(cli, REWARDS).code == 0
    monkeypatch.setattr(saving, "MAX_LINES", 1)
    do(cli, "routine show task", "routine approve task --yes")
    assert (run(cli).code, taps(sim)) == (0, ["Rewards"])


def test_the_summary_quotes_code_after_wide_characters_and_over_lines(cli):
    save(cli, '# \u2028\x0c\nprint("é"); tap("茶")\ntap("Te" +\n    "a")\n')
    assert 'Taps: "茶"; "Te" + "a"' in do(cli, "routine show task").out


def test_with_no_terminal_approval_takes_yes(cli):
    save(cli, REWARDS)
    asked = cli("routine", "approve", "task", stdin="y\n")
    assert (asked.code, listed(cli)) == (2, [("task", 1, False)])
    assert "--yes" in asked.err


def test_with_a_passphrase_yes_is_not_enough(cli):
    save(cli, REWARDS)
    cli("passphrase", "set", stdin="correct horse")
    assert (cli("routine", "approve", "task", "--yes").code, listed(cli)) == (4, [("task", 1, False)])
    assert cli("routine", "approve", "task", "--yes", stdin="correct horse").code == 0


def test_a_denied_routine_is_refused(cli, sim):
    do(cli, f"deny {save(cli, REWARDS).json['approval_id']}")
    assert (run(cli).code, sim.inputs()) == (4, [])


def test_a_new_version_needs_its_own_approval_and_the_old_one_keeps_its(cli, sim):
    install(cli, REWARDS)
    assert save(cli, CATALOGUE).json["version"] == 2
    assert (run(cli).code, sim.inputs()) == (3, [])
    assert (run(cli, "--version", "1").code, taps(sim)) == (0, ["Rewards"])


def test_a_yes_to_the_version_that_was_shown_does_not_cover_one_saved_since(cli, sim):
    shown = save(cli, REWARDS).json["approval_id"]
    save(cli, CATALOGUE)
    cli("approve", shown)
    assert (run(cli).code, sim.inputs()) == (3, [])


def test_the_same_code_under_another_name_is_not_approved(cli):
    install(cli, REWARDS)
    save(cli, REWARDS, "other")
    assert listed(cli) == [("other", 1, False), ("task", 1, True)]


@pytest.mark.parametrize("file", ["routine.py", "memory.json"])
def test_an_edit_on_the_disk_ends_the_approval(cli, sim, recorded, file):
    approved = (recorded / file).read_bytes()
    (recorded / file).write_bytes(approved.replace(b"Rewards", b"Catalogue"))
    assert (run(cli).code, sim.inputs()) == (3, [])
    (recorded / file).write_bytes(approved)
    assert (run(cli).code, shop(sim)["claimed_days"]) == (0, [1])


def test_revoke_takes_back_every_version(cli, sim):
    install(cli, REWARDS)
    install(cli, CATALOGUE)
    do(cli, "routine revoke task")
    assert (run(cli).code, run(cli, "--version", "1").code, sim.inputs()) == (3, 3, [])


def test_the_same_file_as_windows_saves_it_is_the_same_version(cli, tmp_path):
    install(cli, REWARDS)
    (file := tmp_path / "task.py").write_bytes(REWARDS.replace("\n", "\r\n").encode("utf-8-sig"))
    assert cli("routine", "save", "Task", file).code == 0
    assert listed(cli) == [("task", 1, True)]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (REWARDS.encode("utf-16"), "UTF-8"),
        (REWARDS.encode("utf-16-le"), "UTF-8"),
        ('tap("Café")'.encode("cp1252"), "UTF-8"),
        (b"# to do\n", "empty"),
    ],
    ids=["utf-16", "utf-16 with no mark", "cp1252", "empty"],
)
def test_a_file_that_cannot_be_a_routine_is_explained(cli, tmp_path, content, said):
    (file := tmp_path / "task.py").write_bytes(content)
    saved = cli("routine", "save", "task", file)
    assert (saved.code != 0, listed(cli)) == (True, [])
    assert said in saved.err


@pytest.mark.parametrize("name", ["../up", "a/b", "daily claim", ".hidden", "nul", "x" * 65])
def test_a_name_that_cannot_be_a_folder_everywhere_is_turned_away(cli, tmp_path, name):
    assert save(cli, REWARDS, name).code == 2
    assert list(tmp_path.rglob("routine.py")) == []


def test_a_misspelt_name_or_version_says_what_there_is(cli):
    save(cli, REWARDS, "daily-claim")
    assert "Did you mean daily-claim?" in cli("routine", "show", "daily-clam").err
    assert "It has 1." in cli("routine", "show", "daily-claim", "--version", "7").err


def test_a_routine_that_holds_a_secrets_value_is_not_saved(cli):
    cli("secret", "set", "pin", stdin="tulip-739146")
    saved = save(cli, 'type_text("tulip-739146", label="PIN")')
    assert (saved.code, listed(cli)) == (1, [])
    assert "type_secret" in saved.out
    assert "739146" not in saved.out


def test_the_owner_is_told_what_a_routine_does(cli):
    save(cli, 'open_app("Bank")\ntype_secret("pin", label="PIN")\ntap("Pay now")\nshell("id")\n')
    summary = do(cli, "routine show task").out.partition("   1  ")[0]
    assert all(fact in summary for fact in ('"Bank"', 'Secrets: "pin"', 'Shell commands: "id"', "not approved"))
    assert '"Pay now"' in summary.partition("Risky steps")[2]


def test_diff_shows_the_lines_that_changed(cli):
    save(cli, REWARDS)
    assert cli("routine", "diff", "task").code == 1
    save(cli, CATALOGUE)
    save(cli, CATALOGUE + 'key("home")\n')
    assert do(cli, "routine diff task").out.endswith(' tap("Catalogue")\n+key("home")\n')
    assert '-tap("Rewards")\n+tap("Catalogue")' in do(cli, "routine diff task 1 2 --json").json["diff"]


def test_an_export_runs_in_another_home_once_it_is_approved_there(cli, sim, recorded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    do(cli, "routine export task --whole")
    monkeypatch.setenv("PHONEWRIGHT_HOME", str(tmp_path / "other home"))
    imported = Path(do(cli, "routine import task --json").json["path"])
    assert {file.name: file.read_bytes() for file in imported.iterdir()} == {
        file.name: file.read_bytes() for file in recorded.iterdir()
    }
    assert run(cli).code == 3
    do(cli, "routine approve task --yes", "routine run task")
    assert shop(sim)["claimed_days"] == [1]


def test_an_export_overwrites_nothing(cli, tmp_path):
    save(cli, REWARDS)
    (tmp_path / "routine.py").write_text("mine")
    assert cli("routine", "export", "task", tmp_path).code == 2
    assert (tmp_path / "routine.py").read_text() == "mine"


@pytest.mark.parametrize("memory", ["{", "[]", '{"sightings": 3}'])
def test_an_import_with_a_damaged_memory_names_the_file_and_adds_nothing(cli, tmp_path, memory):
    (tmp_path / "routine.py").write_text(REWARDS)
    (tmp_path / "memory.json").write_text(memory)
    ran = cli("routine", "import", tmp_path, "--name", "task")
    assert (ran.code, listed(cli)) == (1, [])
    assert "memory.json" in ran.err


def test_an_edited_recording_keeps_what_its_targets_looked_like(cli, recorded):
    edited = save(cli, (recorded / "routine.py").read_text() + 'key("home")\n').json
    assert (Path(edited["path"]) / "memory.json").read_bytes() == (recorded / "memory.json").read_bytes()


def test_a_repeated_run_with_the_same_key_sends_nothing(cli, sim):
    install(cli, REWARDS)
    assert [run(cli, "--idempotency-key", "monday").code for _ in range(2)] == [0, 0]
    assert taps(sim) == ["Rewards"]
    assert do(cli, "routine list --json").json[0]["last_run"]["status"] == "done"
