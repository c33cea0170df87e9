"""How the cost of saving a routine, and of listing a dump's selectors, grows with its length."""

import tempfile
import time

from bench import Row

from phonewright.config import load_settings
from phonewright.gate.home import Home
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


def _row(work, unit, seconds):
    seconds(100)  # what is loaded once is no part of the growth
    small, large = map(seconds, _SIZES)
    measured = f"{small:.2f} s of CPU at {_SIZES[0]:,} {unit} and {large:.2f} s at {_SIZES[1]:,}"
    return Row(work, f"{measured}: {large / small:.1f} times", "Linear", large / small <= _LINEAR)


def _saving(lines):
    code = "".join(f'tap("Item {number}")\n' for number in range(lines))
    with tempfile.TemporaryDirectory() as folder, Home(load_settings(home=folder)) as home:
        started = time.process_time()
        request_approval(home, saving.save(Library(home), "long", code))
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
