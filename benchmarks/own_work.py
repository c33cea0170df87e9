"""What a step costs with no phone to wait for, and what healing one target costs."""

import statistics
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from bench import DATA, Missing, Row

from phonewright.actions.base import parse_action
from phonewright.config import load_settings
from phonewright.devices.protocol import Capability, Device
from phonewright.gate.gate import Gate
from phonewright.gate.home import Home
from phonewright.screen.parse.android_xml import read_android_xml
from phonewright.screen.relocate import relocate
from phonewright.screen.relocate.alignment import align
from phonewright.screen.tree import Flag

_TRIES = 5
#: A tenth of the nodes may cost this much less for each, and the growth still be called linear.
_LINEAR = 1.5


class Dumps(Device):
    """Shows one dump until it is tapped, and then another."""

    serial, capabilities, keys = "dumps", frozenset({Capability.TREE, Capability.INPUT}), frozenset()
    shown = next = b""

    def observe(self):
        return read_android_xml(self.shown)

    def system_surfaces(self):
        return frozenset()

    @contextmanager
    def prepare(self, what):
        yield lambda: setattr(self, "shown", self.next)


@contextmanager
def timed_taps():
    """Yields a function that times a whole tap through the gate, or gives None if it was not carried out."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "policy.toml").write_text('allowed_apps = ["com.android.settings"]\nmax_actions = 100000')
        settings = load_settings(home=folder, find_timeout=0, settle_timeout=0, reuse_read_seconds=60, ocr=False)
        with Home(settings) as home, closing(Gate(home, phone := Dumps())) as gate:

            def tap(before, text, after):
                phone.shown, phone.next = before, after
                gate.hold()
                # As the step before would have left it.
                gate.perform(parse_action({"action": "observe"}))
                started = time.perf_counter()
                result = gate.perform(parse_action({"action": "tap", "selector": {"text": text}}))
                return (time.perf_counter() - started) * 1000 if result.status == "done" else None

            yield tap


def step():
    dumps, times = [path.read_bytes() for path in _captures("screens")], []
    with timed_taps() as tap:
        for before, after in zip(dumps, [*dumps[1:], dumps[0]], strict=True):
            names = [e.own_name for e in read_android_xml(before).elements if e.own_name and Flag.CLICKABLE in e.flags]
            times += [next(filter(None, (tap(before, name, after) for name in names[:_TRIES])), None)]
        small, large = (_per_list(tap, nodes) for nodes in (500, 5000))
    times = sorted(filter(None, times))
    median, worst_tenth = statistics.median(times), times[len(times) * 9 // 10]
    measured = f"Median **{median:.1f} ms**, 90th percentile {worst_tenth:.1f} ms, over {len(times)} real screens"
    yield Row("Our own work in a step", measured, "Median under 15 ms", median < 15)
    growth = f"{small:.0f} ms at 500 nodes and {large:.0f} ms at 5,000: {large / small:.1f} times"
    yield Row("The same, on a long list", growth, "Linear", large / small <= 10 * _LINEAR)


def healing():
    dump = max((path.read_bytes() for path in _captures("")), key=lambda dump: dump.count(b" bounds="))
    # Every id has changed, so that nothing is found by the quick way.
    changed, times = dump.replace(b":id/", b":id/new_"), []
    for place in range(_TRIES):
        old, new = read_android_xml(dump), read_android_xml(changed)
        align.cache_clear()
        started = time.perf_counter()
        relocate(old, old.elements[len(old.elements) * place // _TRIES], new)
        times.append((time.perf_counter() - started) * 1000)
    median = statistics.median(times)
    work = f"`relocate` on the largest real screen, of {len(old.nodes):,} nodes"
    yield Row(work, f"**{median:.0f} ms**", "Under 100 ms", median < 100)


def _captures(folder):
    if not (paths := [path for path in sorted((DATA / folder).rglob("*.xml")) if "ios" not in path.parts]):
        raise Missing(f"the captures are not in {DATA}; PHONEWRIGHT_TEST_DATA can name their folder")
    return paths


def _per_list(tap, nodes):
    return statistics.median(
        tap(_long_list(nodes, 2 * run), "Item 7", _long_list(nodes, 2 * run + 1)) for run in range(_TRIES)
    )


def _long_list(nodes, edition):
    """Rows of five nodes, each with a button. Each edition has other prices."""

    def node(kind, box, inner="", text="", clickable=False):
        bounds = "[{},{}][{},{}]".format(*box)
        attributes = f'text="{text}" package="com.example.list" clickable="{str(clickable).lower()}" bounds="{bounds}"'
        return f'<node class="android.widget.{kind}" {attributes}>{inner}</node>'

    def row(number):
        top, bottom = number * 120, number * 120 + 120
        parts = [
            node("ImageView", (0, top, 120, bottom)),
            node("TextView", (140, top, 600, bottom), text=f"Item {number}"),
            node("TextView", (620, top, 800, bottom), text=f"{number + edition} left"),
            node("Button", (820, top, 1080, bottom), text="More", clickable=True),
        ]
        return node("LinearLayout", (0, top, 1080, bottom), "".join(parts), clickable=True)

    rows = nodes // 5
    column = node("LinearLayout", (0, 0, 1080, rows * 120), "".join(map(row, range(rows))))
    return f'<hierarchy rotation="0">{column}</hierarchy>'.encode()
