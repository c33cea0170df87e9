"""What the first release told by a sentence or by a name's prefix is read back as a field."""

import json
import sqlite3
from contextlib import closing

from phonewright.config import load_settings
from phonewright.gate import Home
from phonewright.routines.replay.history import Runs
from phonewright.store.schema import MIGRATIONS
from phonewright.store.trace import Decision


def first_release(home, *rows):
    home.mkdir()
    with closing(sqlite3.connect(home / "phonewright.db", isolation_level=None)) as database:
        for statement in (*MIGRATIONS[0], "PRAGMA user_version = 1"):
            database.execute(statement)
        for table, *values in rows:
            database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", values)
    return Home(load_settings())


def entry(run, *decisions, said=""):
    return "trace", None, "sim", 1, 1, "{}", "done", 1, said, None, json.dumps(decisions), "[]", None, None, run, 0


def test_decisions_and_the_kind_of_work_become_fields(home):
    paid = entry("run-1a", 'risky: it says "Pay: now"', "approved: r1")
    rows = [paid, entry("fix-run-1a", "allowed"), entry("task-2b"), entry("batch-3c"), entry(None, "by the owner")]
    with first_release(home, *rows) as opened:
        entries = opened.trace.latest(10)
    assert [(each.run, each.run_kind, each.was_risky) for each in entries] == [
        ("run-1a", "routine", True),
        ("run-1a", "fix", False),
        ("task-2b", "task", False),
        ("batch-3c", "batch", False),
        (None, None, False),
    ]
    assert entries[0].decisions == [Decision("risky", 'it says "Pay: now"'), Decision("approved", "r1")]
    assert (entries[1].remarks, entries[4].remarks) == ([], ["by the owner"])


def test_a_miss_loses_the_heading_of_a_list_that_was_not_kept(home):
    with first_release(home, entry(None, said='Nothing matches text="Claim". The nearest:')) as opened:
        assert [each.message for each in opened.trace.latest(1)] == ['Nothing matches text="Claim".']


def test_a_step_that_was_not_made_says_so_in_a_field(home):
    said = ["Done another way.", "Skipped, and taken as done.", 'Read "Done another way.".']
    steps = [{"status": "done", "action": "tap", "message": each, "touched": False} for each in said]
    run = "runs", "run-1a", "task", 1, "sim", 1, b"", json.dumps(steps[0] | {"message": "", "steps": steps})
    calls = [
        ("run_steps", "run-1a", at, "", "tap", 1, 1, json.dumps([step]), None, None) for at, step in enumerate(steps)
    ]
    with first_release(home, run, *calls) as opened:
        stored = Runs(opened).get("run-1a")
        assert [step.passed_over for step in stored.result.steps] == ["replaced", "skipped", None]
        assert [call.results[0].passed_over for call in Runs(opened).calls(stored)] == ["replaced", "skipped", None]


def test_every_kind_of_small_record_is_read(home):
    records = [
        ("passphrase", "failures", [5, 1.5], "passphrase_failures", ""),
        ("filming", "sim", {"since": 1.5, "after": 3}, "videos", "sim"),
        ("paused_task", "key", {"at": 1.5, "sealed": "x"}, "paused_tasks", "key"),
        ("task_cost", "task", {"calls": 3, "seconds": 1.5}, "task_costs", "task"),
        ("teaching", "sim", ["task", 3], "lessons", "sim"),
        ("schedule_trouble", "1", ["No.", None], "schedule_troubles", "1"),
        ("private_boxes", "sim", {"app": "a.b", "boxes": [[0, 0, 9, 9]]}, "private_boxes", "sim"),
        ("app_pause", "sim", {"app": "a.b", "request": "r1", "since": 1.5}, "app_pauses", "sim"),
        ("server", "name", {"url": "http://127.0.0.1:1", "is_public": False}, "servers", "name"),
    ]
    with first_release(
        home, *(("facts", topic, key, json.dumps(value)) for topic, key, value, *_ in records)
    ) as opened:
        assert [table for *_, table, key in records if getattr(opened.store, table).get(key) is None] == []
        assert (opened.store.task_costs.get("task").calls, opened.passphrase.is_set) == (3, False)


def test_runs_that_went_on_from_each_other_become_one_series(home):
    def run(name, result):
        return "runs", name, "task", 1, "sim", 1, b"", result

    def resumes(name):
        return json.dumps({"status": "done", "action": "routine", "message": "", "run": {"resumes": name}})

    rows = [run("a", None), run("b", resumes("a")), run("c", resumes("b")), run("d", resumes("pruned")), run("e", "{")]
    with first_release(home, *rows) as opened:
        assert [row["series"] for row in opened.store.rows("SELECT series FROM runs ORDER BY id")] == [*"aaade"]


def test_an_answer_that_has_lapsed_is_still_known(home):
    states = ["denied", "approved", "used", "open"]
    rows = [("requests", state, "action", "sim", "", "", "", "{}", state, 1, 2, 0) for state in states]
    with first_release(home, *rows) as opened:
        found = [opened.requests.get(state) for state in states]
    assert [(each.state, each.answer) for each in found] == [
        ("denied", "no"),
        ("expired", "yes"),
        ("used", "yes"),
        ("expired", None),
    ]
    assert not any(each.is_standing for each in found)
