"""How the cost of saving a routine, listing a dump's selectors, and reading or running rows grows with length."""

import os
import tempfile
import time
from unittest import mock

from bench import Row, simulator

from phonewright import connect
from phonewright.config import load_settings
from phonewright.gate import Home, Owner
from phonewright.routines import saving
from phonewright.routines.approval import request_approval
from phonewright.routines.library import Library
from phonewright.screen.dumps import read_dump
from phonewright.screen.select.selector_for import element_to_json

_SIZES = (1000, 10_000)
#: Ten times the input may cost this many times as much, and the growth still be called linear.
_LINEAR = 15


def rows():
    yield _row("`routine save`", "lines", _saving)
    for name, shape in _SHAPES.items():
        yield _row(f"`observe --from --json`, {name}", "nodes", lambda nodes, shape=shape: _listing(shape, nodes))
    yield _row("`read_list` on the simulator", "rows", _reading, (100, 1000))
    yield _row("`routine run --each` on the simulator", "rows", _running_each, (30, 300))


def _row(work, unit, seconds, sizes=_SIZES):
    seconds(sizes[0] // 10)  # what is loaded once is no part of the growth
    small, large = map(seconds, sizes)
    measured = f"{small:.2f} s of CPU at {sizes[0]:,} {unit} and {large:.2f} s at {sizes[1]:,}"
    return Row(work, f"{measured}: {large / small:.1f} times", "Linear", large / small <= _LINEAR)


def _saving(lines):
    code = "".join(f'tap("Item {number}")\n' for number in range(lines))
    with tempfile.TemporaryDirectory() as folder, Home(load_settings(home=folder)) as home:
        started = time.process_time()
        request_approval(home, saving.save(Library(home), "long", code))
        return time.process_time() - started


def _reading(rows):
    with simulator() as bench, mock.patch.dict(os.environ, bench.env, clear=True), connect("sim") as phone:
        bench.sim.configure(statement_rows=rows)
        phone.open_app("Bank")
        phone.type_text("40211873", label="Customer number")
        phone.type_text("739146", label="PIN")
        phone.tap("Log in")
        phone.type_text(bench.sim.state()["apps"]["com.example.bank"]["code"], label="Code")
        phone.tap("Statement")
        started = time.process_time()
        read = phone.read_list(limit=2 * rows)
        assert sum(len(row) > 1 for row in read) == rows
        return time.process_time() - started


def _running_each(rows):
    code = 'PARAMS = {"item": None}\nopen_app("Shop")\ntype_text(PARAMS["item"], id="search")\n'
    with simulator() as bench, mock.patch.dict(os.environ, bench.env, clear=True), Home(load_settings()) as home:
        routine = saving.save(Library(home), "search", code)
        Owner(home, str).approve_routine(routine.name, routine.digest)
        (home.settings.home / "policy.toml").write_text("max_actions = 10000\n")
        with connect("sim") as phone:
            started = time.process_time()
            result = phone.run_routine("search", each=[{"item": f"tea {number}"} for number in range(rows)])
            assert result.status == "done", result
            return time.process_time() - started


def _listing(shape, nodes):
    each = shape(0).count("<node")
    inner = "".join(map(shape, range(nodes // each)))
    dump = f'<hierarchy rotation="0">{_node("ListView", 0, 0, 1000, nodes * 100, inner=inner)}</hierarchy>'
    started = time.process_time()
    screen = read_dump(dump.encode())
    for element in screen.in_front:
        element_to_json(screen, element)
    return time.process_time() - started


def _node(kind, left, top, width, height=100, text="", inner=""):
    bounds = f"[{left},{top}][{left + width},{top + height}]"
    attributes = f'text="{text}" clickable="{str(kind == "Button").lower()}" bounds="{bounds}"'
    return f'<node class="android.widget.{kind}" {attributes}>{inner}</node>'


def _pair(number, left, top):
    return _node("TextView", left, top, 100, text=f"Item {number}") + _node("Button", left + 100, top, 100, text="Add")


_SHAPES = {
    "a flat list": lambda at: _node("Button", 0, at * 100, 1000, text=f"Item {at}"),
    "identical rows": lambda at: _node("Button", 0, at * 100, 1000, text="Item"),
    "nested rows": lambda at: _node("LinearLayout", 0, at * 100, 1000, inner=_pair(at, 0, at * 100)),
    "a grid": lambda at: _pair(at, at % 5 * 200, at // 5 * 100),
}
