"""What docs/architecture.md says of the source is so."""

import ast
import graphlib
import json
import os
import re
import shutil
import subprocess
import sys

from support import ROOT

SOURCE = ROOT / "src" / "phonewright"
USING_A_NEW_VERB = """
import json, phonewright
from phonewright.config import load_settings
from phonewright.gate import Home
from phonewright.routines import saving
from phonewright.routines.library import Library
from phonewright.routines.summary import summarise
from phonewright.tools.table import tool_named

with phonewright.connect("sim") as phone, Home(load_settings()) as home:
    phone.open_app("Shop")
    phone.batch([{"action": "refresh"}])
    phone.start_recording("task")
    phone.refresh()
    routine = saving.save(Library(home), "task", phone.stop_recording())
    print(json.dumps([summarise(routine, home.policy()).lines(), tool_named("phone_refresh").description]))
"""


def modules():
    return {
        ".".join(file.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__"): file
        for file in SOURCE.rglob("*.py")
    }


def test_a_verb_is_one_new_file(sim, tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text("utf-8"), re.S)[1]
    copy = shutil.copytree(SOURCE, tmp_path / "src" / "phonewright")
    (copy / "actions" / "refresh.py").write_text(example, "utf-8")
    environment = os.environ | {"PYTHONPATH": str(copy.parent)}
    ran = subprocess.run([sys.executable, "-c", USING_A_NEW_VERB], env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout) == [["Other input: refresh()"], "Pull the page down, to load it again."]
    assert [each["kind"] for each in sim.inputs()].count("swipe") == 2


def test_no_modules_import_each_other():
    """Imports that are only for type checkers, or that stand within a function, count too."""
    known, imports = modules(), {}
    for name, file in known.items():
        found = (node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.ImportFrom))
        pairs = [(node.module, f"{node.module}.{each.name}") for node in found for each in node.names]
        imports[name] = {inner if inner in known else outer for outer, inner in pairs} & known.keys()
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(known)


def test_only_the_store_runs_sql():
    sql = re.compile(r"\bstore\.(rows?|change)\(|\bsqlite3\b")
    users = [name for name, file in modules().items() if sql.search(file.read_text("utf-8"))]
    assert users and [name for name in users if name.split(".")[1] not in ("store", "sim")] == []
