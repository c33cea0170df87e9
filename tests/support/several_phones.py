"""A simulator with several phones, and waiting for what happens beside a test."""

import json
import subprocess
import time
from contextlib import contextmanager

from phonewright.sim.remote import Remote
from support.cli import PROGRAM

CLAIM = 'open_app("Shop")\ntap("Rewards")\ntap("Claim")\n'
BUY = 'open_app("Shop")\ntap("Green tea")\ntap("Buy now")\n'


@contextmanager
def simulator(count, env):
    """Gives its address, and the inside of each phone by its serial."""
    command = [*PROGRAM, "sim", "--phones", str(count), "--json"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as process:
        try:
            address = json.loads(process.stdout.readline())
            yield address, {serial: Remote(address["port"], serial) for serial in address["devices"]}
        finally:
            process.terminate()


def until(found, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := found()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def statuses(ran):
    return {each["device"]: each["status"] for each in ran.json["phones"]}
