"""What keeps a single command quick, by name and not by the clock."""

import subprocess
import sys

import pytest
from support.resident import helper_runs

HEAVY = {"PIL", "adbutils", "apprise", "httpx2", "numpy", "openai", "pydantic_monty", "temporalio"}


@pytest.mark.parametrize(
    ("line", "modules"),
    [
        ("--help", ""),
        ("obsreve", ""),
        ("observe -h", "observe"),
        ("--json -d tap routine run -h", "routines runs housekeeping trying"),
    ],
)
def test_only_the_module_of_the_command_that_is_run_is_imported(line, modules):
    probe = f"import sys; from phonewright.cli import run; run({line.split()}); print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stderr.split()
    ours = {name.rpartition(".")[2] for name in loaded if name.startswith("phonewright.cli.commands.")}
    assert ours == set(modules.split())
    assert not HEAVY.difference({"pydantic_monty"}) & set(loaded)


def test_an_unknown_command_is_still_compared_with_all(cli):
    assert "observe" in cli("obsreve", "tap").err


def test_a_read_loads_nothing_heavy_on_the_resident_path_either(really_on, sim):
    probe = "import sys; from phonewright.cli import run; run(['observe']); print(*sys.modules, file=sys.stderr)"
    ran = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True)
    assert "Shop" in ran.stdout and not HEAVY & set(ran.stderr.split()) and helper_runs(sim)
