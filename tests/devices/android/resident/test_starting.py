"""What keeps a single command quick, by name and not by the clock."""

import subprocess
import sys

import pytest
import typer

from phonewright.cli.app import app, app_for

HEAVY = {"PIL", "adbutils", "apprise", "httpx2", "numpy", "openai", "pydantic_monty", "temporalio", "uiautomator2"}


@pytest.mark.parametrize(
    ("line", "built"), [("observe", "observe"), ("--json -d tap routine run x", "routine"), ("inbox add 1234", "inbox")]
)
def test_only_the_command_that_is_run_is_built(line, built):
    assert list(typer.main.get_command(app_for(line.split())).commands) == [built]


def test_the_help_is_built_without_options_and_reads_the_same(cli, capsys):
    outlined = cli("--help").out
    app(["--help"], prog_name="phonewright", standalone_mode=False)
    assert outlined == capsys.readouterr().out
    assert typer.main.get_command(app_for(["-h"])).commands["tap"].params == []


def test_an_unknown_command_is_still_compared_with_all(cli):
    assert "observe" in cli("obsreve", "tap").err


def test_a_read_loads_nothing_heavy_on_the_resident_path_either(turned_on):
    probe = "import sys; from phonewright.cli import run; run(['observe']); print(*sys.modules, file=sys.stderr)"
    ran = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True)
    assert "Shop" in ran.stdout and not HEAVY & set(ran.stderr.split())
