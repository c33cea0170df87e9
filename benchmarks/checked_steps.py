"""Twelve taps, each followed by a wait for the next screen's text: by us, by phone-harness and by uiautomator2.

Each script is a process of its own, on a new simulated phone. The clock runs from before that process starts until it
has ended, so imports and connecting are counted. The phone must have received just those taps.
"""

import shutil
import sys
import time
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from bench import PROGRAM, Missing, Row, simulator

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
PEERS = {"phone-harness": "0.3.2", "uiautomator2": "3.7.1"}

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
PLAIN = """
import uiautomator2
phone = uiautomator2.connect()
for target, expected in STEPS:
    phone.xpath(target).click()
    assert phone.xpath(expected).wait()
"""
#: No pauses, each read used twice, and no check that the screen has stopped moving.
TUNED = """
import uiautomator2
phone = uiautomator2.connect()
source = phone.dump_hierarchy()
for target, expected in STEPS:
    phone.xpath(target, source).click()
    while not phone.xpath(expected, source := phone.dump_hierarchy()).exists:
        pass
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
    _need("uiautomator2")
    theirs, ours, plain, tuned = _harness(), _lap(OURS, is_resident=True), _lap(PLAIN), _lap(TUNED)
    times = theirs.seconds / ours.seconds
    yield Row("The same, resident path", f"{ours}: **{times:.1f} times** phone-harness", "6 times", times >= 6)
    yield Row("Beside a plain uiautomator2 script", _beside(ours, plain), "No slower", ours.seconds <= plain.seconds)
    yield Row("Beside one tuned for speed alone", _beside(ours, tuned))


def slow_resident():
    _need("uiautomator2")
    theirs, ours, plain = _harness(), _lap(OURS, "slow_resident", is_resident=True), _lap(PLAIN, "slow_resident")
    measured = f"{ours}: {theirs.seconds / ours.seconds:.1f} times phone-harness; the plain script {plain}"
    yield Row("Resident path, if a read takes 0.8 s", measured)


def _beside(ours, theirs):
    return f"It takes {theirs}; we take {ours.seconds / theirs.seconds:.2f} times that"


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


def _lap(script, latency="stock", *, is_resident=False, program=("-",)):
    with simulator() as bench:
        bench.env.update(
            PHONE_HARNESS_TELEMETRY="0",
            PHONE_HARNESS_NO_UPDATE_CHECK="1",
            PHONE_HARNESS_PLATFORM="android",
            PHONE_HARNESS_HOME=f"{bench.env['PHONEWRIGHT_HOME']}/harness",
        )
        if is_resident:
            bench.run(*PROGRAM, "resident", "on", "--yes")
        bench.sim.reset(latency=latency)
        started = time.perf_counter()
        bench.run(sys.executable, *program, stdin=f"STEPS = {STEPS}\n{script}")
        seconds = time.perf_counter() - started
        hits = [each["hit"] for each in bench.sim.inputs()]
        assert len(hits) == len(STEPS) and all(step[0] in hit for step, hit in zip(STEPS, hits, strict=True)), hits
        return Lap(seconds, bench.sim.state()["counts"]["tree_reads"])
