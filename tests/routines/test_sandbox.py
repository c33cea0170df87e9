"""A routine has the verbs and nothing else, and ends at the first step that is not done."""

import socket
from pathlib import Path

import pytest
from support.cli import SHOP, do, install, save, shop, taps


def run(cli, code, *options):
    install(cli, code)
    return cli("routine", "run", "task", "--json", *options)


def attempt(cli, code):
    """Code that is not allowed may be turned away when it is saved, or when it is run."""
    saved = save(cli, code)
    return saved if saved.code else run(cli, code)


def test_plain_python_steers_the_verbs(cli, sim):
    ran = run(
        cli,
        """import re
def price(name):
    return float(re.findall(r"[\\d.]+", read_text(name))[0])
open_app("Shop")
cheap = [name for name in ("Green tea", "Green coffee", "Green biscuits") if exists(name) and price(name) < 5]
for name in cheap:
    tap("Add", inside=name)
print(len(cheap), "added")
{"added": cheap}
""",
    )
    assert ran.json["value"] == {"added": ["Green tea", "Green biscuits"]} == {"added": shop(sim)["basket"]}
    assert "printed: 2 added" in ran.json["notes"]
    assert [step["line"] for step in ran.json["steps"] if step["action"] == "tap"] == [7, 7]


@pytest.mark.parametrize(
    "code",
    [
        "open(FILE).read()",
        "open(FILE, 'w').write('x')",
        "from pathlib import Path\nPath(FILE).read_text()",
        "from pathlib import Path\nPath(FILE).write_text('x')",
        "from pathlib import Path\nPath(FILE).unlink()",
        "from pathlib import Path\nlist(Path(FILE).parent.iterdir())",
        "import os\nos.getenv('MARKER')",
        "import os\nos.environ['MARKER']",
    ],
)
def test_files_and_the_environment_are_out_of_reach(cli, sim, tmp_path, monkeypatch, code):
    (file := tmp_path / "file.txt").write_text("private words")
    monkeypatch.setenv("MARKER", "private words")
    ran = attempt(cli, code.replace("FILE", repr(str(file))))
    assert ran.code == 1
    assert "private words" not in ran.out + ran.err
    assert file.read_text() == "private words"


@pytest.mark.parametrize("module", ["subprocess", "urllib.request", "ctypes", "importlib", "phonewright"])
def test_other_modules_cannot_be_imported(cli, module):
    saved = save(cli, f'key("home")\nimport {module}')
    assert (saved.code, saved.json["error"]["line"]) == (1, 2)
    assert module in saved.json["message"]


@pytest.mark.parametrize("how", ["import socket  # type: ignore", "socket = __import__('socket')  # type: ignore"])
def test_there_is_no_network_even_for_code_that_gets_past_the_type_check(cli, sim, how):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        assert attempt(cli, f"{how}\nsocket.create_connection({listener.getsockname()!r})").code == 1
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize("call", ["_do({'action': 'key', 'key': 'home'})", "run_routine('task')", "tap.__globals__"])
def test_only_the_verbs_are_there(cli, sim, call):
    assert attempt(cli, f"{call}  # type: ignore").code == 1
    assert sim.inputs() == []


def test_saving_a_routine_runs_none_of_it(cli, sim):
    assert save(cli, 'open_app("Shop")\nwhile True:\n    pass').code == 0
    assert sim.commands() == []


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("while True:\n    pass", "limit of 0.5 s"),
        (
            "while True:\n    try:\n        while True:\n            pass\n    except BaseException:\n        pass",
            "limit",
        ),
        ("while True:\n    exists('Shop')", "limit of 0.5 s"),
        ("import time\ntime.sleep(3600)", "limit of 0.5 s"),
    ],
    ids=["loop", "loop that catches", "reads", "sleep"],
)
def test_a_run_ends_at_its_time_limit(cli, sim, code, said):
    ran = run(cli, code, "--timeout", "0.5")
    assert ran.code == 1
    assert said in ran.json["error"]["message"]


@pytest.mark.parametrize(
    ("code", "said"), [("'x' * 10**9", "Memory"), ("def again():\n    again()\nagain()", "Recursion")]
)
def test_memory_and_depth_are_bounded(cli, sim, code, said):
    ran = run(cli, code)
    assert ran.code == 1
    assert said in ran.json["error"]["message"]


def test_what_is_printed_is_bounded_and_cannot_steer_the_terminal(cli, sim):
    install(cli, 'print("\\x1b[2J" + "x" * 10**6)')
    shown = do(cli, "routine run task").out
    assert "\x1b" not in shown
    assert len(shown) < 10_000


def test_a_loop_of_input_is_held_to_the_owners_budget(cli, sim, policy):
    policy("max_actions = 3")
    ran = run(cli, 'open_app("Shop")\nwhile True:\n    tap("Add", nth=1)')
    assert (ran.code, ran.json["error"]["code"], len(shop(sim)["basket"])) == (4, "budget_spent", 2)


@pytest.mark.parametrize(
    ("step", "status"),
    [('open_app("Settings")', "refused"), ('tap("Buy now")', "pending"), ('tap("Nowhere")', "failed")],
)
def test_a_step_that_is_not_done_cannot_be_caught(cli, sim, step, status):
    handlers = 'except BaseException:\n    tap("Add to basket")\nfinally:\n    tap("Add to basket")'
    ran = run(cli, f'open_app("Shop")\ntap("Green tea")\ntry:\n    {step}\n{handlers}')
    assert (ran.json["status"], ran.json["line"], taps(sim)) == (status, 4, ["Green tea"])


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        ('tap("OK", lable="x")', "lable"),
        ("tap(3)", "str"),
        ('tpa("OK")', "tpa"),
        ('phone.tap("OK")', "phone"),
        ("type_text()", "value"),
        ('tap("OK"', "never closed"),
        ("tap(“OK”)", "“"),
        ('type_text(PARAMS["itme"])', "itme"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_nothing_is_saved(cli, mistake, said):
    saved = save(cli, f'PARAMS = {{\n    "item": "绿茶",\n}}\nopen_app("Shop")\n{mistake}\n')
    assert (saved.code, saved.json["error"]["line"]) == (1, 5)
    assert saved.json["message"].startswith("Line 5: ")
    assert said in saved.json["message"]
    assert do(cli, "routine list --json").json == []


@pytest.mark.parametrize("mistake", ['key("bakc")', "tap()"])
def test_a_call_that_can_never_run_is_turned_away_when_it_is_saved(cli, mistake):
    saved = save(cli, f'open_app("Shop")\n{mistake}')
    assert (saved.code, saved.json.get("error", {}).get("line")) == (1, 2)


def test_an_exception_names_its_line_and_the_steps_before_it(cli, sim):
    ran = run(cli, '# 绿茶 🍵\nopen_app("Shop")\nint(read_text("Green tea"))\ntap("Rewards")')
    assert (ran.code, ran.json["line"], ran.json["touched"], taps(sim)) == (1, 3, True, [])
    assert "ValueError" in ran.json["error"]["message"]
    assert [step["action"] for step in ran.json["steps"]] == ["open_app", "read_text"]


def test_a_miss_keeps_the_line_the_expectation_the_visible_text_and_a_screenshot(cli, sim):
    missed = 'checkpoint("paid", text="Thank you", timeout=0)'
    ran = run(cli, f'open_app("Shop")\ntap("Rewards")\n{missed}\ntap("Claim")')
    assert (ran.code, taps(sim)) == (1, ["Rewards"])
    for kept in (ran.json, do(cli, "routine show task --json").json["last_run"]):
        assert (kept["line"], kept["error"]["source"]) == (3, missed)
        assert "Thank you" in kept["error"]["expected"]
        assert kept["screen"].startswith(f"{SHOP}/.Rewards")
        assert "Day 4 of your streak" in kept["screen"]
        assert Path(kept["screenshot"]).read_bytes().startswith(b"\x89PNG")
    shown = do(cli, "routine show task").out
    assert all(part in shown for part in ("stopped at line 3", "Day 4 of your streak", ran.json["screenshot"]))
