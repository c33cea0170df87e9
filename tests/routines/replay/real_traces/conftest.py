"""Captured tasks from real apps, played back by the simulator behind the real adb program."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from support.real_adb import adb_server

import phonewright
from phonewright.sim.remote import Remote


@pytest.fixture(scope="package")
def attached(sim_address, tmp_path_factory):
    """The port of a real adb server, and the serial by which it knows the simulated phone."""
    with adb_server(tmp_path_factory.mktemp("adb")) as adb:
        yield adb.port, adb.attach(sim_address["devices"]["sim"])


@dataclass
class Traces:
    folder: Path
    sim: Remote
    serial: str
    cli: object

    def steps(self, trace):
        """What was done in the capture, without the screen that it ends on."""
        steps = json.loads((self.folder / trace / "steps.json").read_bytes())["steps"]
        return [step for step in steps if step["action"] != "end"]

    def play(self, trace):
        """Show the capture's first screen, with an empty log."""
        self.sim.reset(playback=str(self.folder / trace))

    def connect(self):
        return phonewright.connect(self.serial, check=False)

    def record(self, trace, name="task"):
        """Do the task by its captured coordinates, approve the routine that results, and return its code."""
        self.play(trace)
        with self.connect() as phone:
            phone.start_recording(name)
            for step in self.steps(trace):
                result = phone.tap(at=tuple(step["point"])) if step["action"] == "tap" else phone.key(step["action"])
                assert result.status == "done", str(result)
            code = phone.stop_recording()
        approval = self.cli("routine", "approve", name, "--yes")
        assert approval.code == 0, approval.err
        return code

    def replay(self, trace, name="task"):
        """Run a routine from the first screen of this capture, which need not be the one that it was recorded on."""
        self.play(trace)
        with self.connect() as phone:
            return phone.run_routine(name)

    def taps(self):
        """For each tap since `play`: the number of the screen, and whether it hit what the capture hit there."""
        return [(each["screen"], each["expected"]) for each in self.sim.inputs() if each["kind"] == "tap"]


@pytest.fixture
def traces(data, sim, attached, cli, policy, monkeypatch):
    port, serial = attached
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(port))
    # Only the routine changes this phone, so a read stays good however slow the machine is.
    monkeypatch.setenv("PHONEWRIGHT_REUSE_READ_SECONDS", "600")
    # Some of the tasks press "Send SMS" or "Delete".
    policy('mode = "autonomous"')
    return Traces(data / "traces", sim, serial, cli)
