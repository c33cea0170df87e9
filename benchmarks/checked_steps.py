"""Twelve taps, each followed by a wait for the next screen's text: by us and by phone-harness.

Each script is a process of its own, on a new simulated phone. The clock runs from before that process starts until it
has ended, so imports and connecting are counted. The phone must have received just those taps.
"""

import shutil
import sys
import time
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from bench import AGENT_DEVICE, PROGRAM, Missing, Row, simulator

from phonewright.devices.android.resident.helpers import VERSION

STEPS = [
    ("Shop", "Corner Shop"),
    ("Catalogue", "All products"),
    ("Green cocoa", "Product details"),
    ("Navigate up", "All products"),
    ("Rewards", "Daily rewards"),
    ("Claim", "Reward claimed"),
    ("Home", "Corner Shop"),
    ("Green tea", "Product details"),
    ("Navigate up", "Corner Shop"),
    ("Catalogue", "All products"),
    ("Rewards", "Daily rewards"),
    ("Home", "Corner Shop"),
]
PEERS = {"phone-harness": "0.3.2"}

OURS = """
from phonewright import connect
phone = connect()
for target, expected in STEPS:
    phone.tap(target)
    phone.wait_for(expected)
"""
HARNESS = """
for target, expected in STEPS:
    tap_text(target, exact=True)
    assert wait_for_text(expected, exact=True)
"""


@dataclass(frozen=True)
class Lap:
    seconds: float
    reads: int

    def __str__(self):
        return f"{self.seconds:.1f} s and {self.reads} reads"


def stock():
    theirs, ours = _harness(), _lap(OURS)
    times = theirs.seconds / ours.seconds
    measured = f"{ours}; phone-harness {theirs}: **{times:.2f} times as fast**"
    is_met = times >= 1.65 and ours.reads == 13
    yield Row("12 checked steps, stock path", measured, "1.65 times, with 13 reads", is_met)


def resident():
    theirs, ours, ticking = _harness(), _lap(OURS, is_resident=True), _lap(OURS, is_resident=True, ticks=True)
    for work, lap in (("The same, resident path", ours), ("With a ticking clock on every screen", ticking)):
        times = theirs.seconds / lap.seconds
        yield Row(work, f"{lap}: **{times:.2f} times** phone-harness on still screens", "3.5 times", times >= 3.5)


def slow_resident():
    theirs, ours = _harness(), _lap(OURS, "slow_resident", is_resident=True)
    yield Row(
        "Resident path, if a read takes 0.8 s", f"{ours}: {theirs.seconds / ours.seconds:.1f} times phone-harness"
    )


def _helpers():
    if not (package := AGENT_DEVICE / f"agent-device-{VERSION}.tgz").exists():
        raise Missing(f"run `npm pack agent-device@{VERSION}` in {AGENT_DEVICE}")
    return str(package)


@cache
def _harness():
    _need("phone-harness")
    if not shutil.which("adb"):
        raise Missing("phone-harness needs adb on the PATH")
    return _lap(HARNESS, program=("-m", "phone_harness.run"))


def _need(peer):
    try:
        is_there = version(peer) == PEERS[peer]
    except PackageNotFoundError:
        is_there = False
    if not is_there:
        raise Missing(f"run `pip install {peer}=={PEERS[peer]}`")


def _lap(script, latency="stock", *, is_resident=False, ticks=False, program=("-",)):
    with simulator() as bench:
        bench.env.update(
            PHONE_HARNESS_TELEMETRY="0",
            PHONE_HARNESS_NO_UPDATE_CHECK="1",
            PHONE_HARNESS_PLATFORM="android",
            PHONE_HARNESS_HOME=f"{bench.env['PHONEWRIGHT_HOME']}/harness",
        )
        if is_resident:
            bench.run(*PROGRAM, "resident", "on", "--yes", "--from", _helpers())
        bench.sim.configure(latency=latency)
        bench.sim.clear_log()
        if ticks:
            bench.sim.fault("not_idle")
        started = time.perf_counter()
        bench.run(sys.executable, *program, stdin=f"STEPS = {STEPS}\n{script}")
        seconds = time.perf_counter() - started
        hits = [each["hit"] for each in bench.sim.inputs()]
        assert len(hits) == len(STEPS) and all(step[0] in hit for step, hit in zip(STEPS, hits, strict=True)), hits
        # The helper listens only if it is given a port.
        assert not any("sessionPort" in words for words in bench.sim.commands())
        return Lap(seconds, bench.sim.state()["counts"]["tree_reads"])
