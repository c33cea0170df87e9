"""What the measures of speed share: a row of the table, and a simulator in a home folder of its own."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from phonewright.sim.remote import Remote

PROGRAM = [sys.executable, "-m", "phonewright"]
DATA = Path(os.environ.get("PHONEWRIGHT_TEST_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
AGENT_DEVICE = Path(
    os.environ.get("PHONEWRIGHT_TEST_AGENT_DEVICE") or Path(__file__).resolve().parents[1] / ".venv" / "agent-device"
)


class Missing(Exception):
    """Something that a row needs is not on this computer."""


@dataclass(frozen=True)
class Row:
    work: str
    measured: str
    target: str = ""
    is_met: bool | None = None


@dataclass(frozen=True)
class Bench:
    sim: Remote
    env: dict

    def run(self, *command, stdin=""):
        ran = subprocess.run(command, input=stdin, env=self.env, capture_output=True, encoding="utf-8")
        if ran.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{ran.stdout}{ran.stderr}")
        return ran.stdout


@contextmanager
def simulator():
    """Nothing that is run here sees the user's own phones, settings or adb server."""
    with tempfile.TemporaryDirectory() as home:
        # An installed package has its bytecode, so this one may write it.
        theirs = ("PHONEWRIGHT_", "ANDROID_", "ADB_", "PHONE_HARNESS_", "PYTHONDONTWRITEBYTECODE")
        env = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
        env |= {"PHONEWRIGHT_HOME": home, "ANDROID_SERIAL": "sim"}
        with subprocess.Popen([*PROGRAM, "sim", "--json"], env=env, stdout=subprocess.PIPE) as process:
            try:
                port = json.loads(process.stdout.readline())["port"]
                yield Bench(Remote(port), env | {"ANDROID_ADB_SERVER_PORT": str(port)})
            finally:
                process.terminate()
