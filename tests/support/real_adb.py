"""The real adb program, with a server of its own that looks for no phone but the one it is told of."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

from support import need


@dataclass(frozen=True)
class RealAdb:
    program: str
    port: int
    environment: dict

    def __call__(self, *arguments):
        command = [self.program, "-P", str(self.port), *map(str, arguments)]
        return subprocess.run(command, env=self.environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)

    def attach(self, device_port):
        """Connect to a simulated phone's own port, and return its serial."""
        serial = f"127.0.0.1:{device_port}"
        assert b"connected to" in self("connect", serial).stdout
        assert self("-s", serial, "wait-for-device").returncode == 0
        return serial


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def closed_port():
    """A port on which nothing listens, and which nothing else can take meanwhile."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def adb_program():
    program = shutil.which("adb")
    need(program, "adb is not installed")
    return program


def isolation(folder):
    """No USB, no search for emulators or on the network, and not the user's own keys."""
    quiet = {"ADB_USB": "0", "ADB_EMU": "0", "ADB_MDNS": "0", "ADB_LOCAL_TRANSPORT_MAX_PORT": "1"}
    return quiet | dict.fromkeys(("HOME", "ANDROID_SDK_HOME", "ANDROID_USER_HOME", "TMPDIR"), str(folder))


@contextmanager
def adb_server(folder):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("ADB_", "ANDROID_"))}
    adb = RealAdb(adb_program(), free_port(), inherited | isolation(folder))
    with (folder / "server.log").open("wb") as log:
        command = [adb.program, "-P", str(adb.port), "server", "nodaemon"]
        server = subprocess.Popen(command, env=adb.environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    try:
        while not _listens(adb.port):
            assert server.poll() is None, (folder / "server.log").read_text()
            time.sleep(0.02)
        yield adb
    finally:
        server.kill()
        server.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
