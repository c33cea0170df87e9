"""Finds or starts the simulated phone of a home folder. It is another process, reached only by its socket."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from phonewright.config import Settings
from phonewright.devices.android.adb.client import AdbServer
from phonewright.errors import DeviceUnavailable, PhonewrightError

SERIAL = "sim"
_START_SECONDS = 30
_DETACHED_PROCESS = 0x8


def address_file(settings: Settings) -> Path:
    return settings.home / "sim.json"


def running_server(settings: Settings) -> AdbServer | None:
    try:
        address = json.loads(address_file(settings).read_bytes())
        # A dead simulator leaves its file behind, and its port may since have gone to something else.
        probe = AdbServer("127.0.0.1", address["port"], timeout=5, starts=False)
        if probe.query("host:sim-id") != address["id"]:
            return None
    except (OSError, ValueError, KeyError, TypeError, PhonewrightError):
        return None
    return AdbServer("127.0.0.1", address["port"], settings.command_timeout, starts=False)


def ensure_server(settings: Settings) -> AdbServer:
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(settings.home / "sim.lock"):
            return running_server(settings) or _start(settings)
    except OSError as error:
        raise DeviceUnavailable(
            f"The simulated phone cannot start in {settings.home}: {error.strerror}.",
            "Set PHONEWRIGHT_HOME to a folder that you can write to.",
        ) from None


def port_of(settings: Settings, protocol: str) -> int:
    """Where the simulator, started if need be, answers as `wda` or as `hdc`."""
    ensure_server(settings)
    try:
        return int(json.loads(address_file(settings).read_bytes())[protocol])
    except (OSError, ValueError, KeyError):
        raise DeviceUnavailable("The simulator has no such phone.", "End it with `phonewright sim stop`.") from None


def stop_server(settings: Settings) -> None:
    """Returns once it has gone, so that the next command starts a new one."""
    if server := running_server(settings):
        with suppress(PhonewrightError):  # it closes the connection instead of answering
            server.query("host:kill")
        deadline = time.monotonic() + _START_SECONDS
        while address_file(settings).exists() and time.monotonic() < deadline:
            time.sleep(0.02)


def _start(settings: Settings) -> AdbServer:
    log = settings.home / "sim.log"
    command = [
        sys.executable,
        "-P",
        "-m",
        "phonewright.sim",
        str(address_file(settings)),
        str(settings.sim_idle_seconds),
    ]
    with log.open("wb") as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            creationflags=_DETACHED_PROCESS if sys.platform == "win32" else 0,
        )
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if server := running_server(settings):
            # It outlives us on purpose; this keeps Python from warning that it was never waited for.
            process.returncode = 0
            return server
        time.sleep(0.02)
    process.kill()
    raise DeviceUnavailable("The simulated phone did not start.", f"See {log} for the reason.")
