"""An SDK of stand-in programs, whose emulators attach to the shared simulator."""

import os
import socket
import time
from contextlib import ExitStack, suppress

import psutil
import pytest
from support import fake_sdk

from phonewright.devices.android.adb.client import AdbServer
from phonewright.devices.sdk.emulator import running_emulators
from phonewright.devices.sdk.images import Image
from phonewright.sim.remote import Remote
from phonewright.virtual import VirtualPhones, registry


class StandInSdk:
    def __init__(self, root, adb_port):
        self.root, self.adb_port = root, adb_port
        for name in ("sdkmanager", "avdmanager"):
            fake_sdk.put_program(root, "cmdline-tools/latest/bin", name)
        self.jar = root / "cmdline-tools/latest/lib/sdkmanager-classpath.jar"
        fake_sdk.write(self.jar, "")

    def install(self):
        for package in ("emulator", "platform-tools", Image.default().package):
            fake_sdk.unpack(self.root, package)

    def become_version_23(self):
        self.jar.unlink()
        fake_sdk.put_program(self.root, "cmdline-tools/latest/bin", "android")

    def quirk(self, name, value=""):
        (self.root / f"quirk-{name}").write_text(str(value))

    def mend(self, name):
        (self.root / f"quirk-{name}").unlink()

    def stalled(self, name):
        """The process, if one is."""
        pid = fake_sdk.read(self.root / f"stalled-{name}")
        return int(pid) if pid else None

    def calls(self, start=""):
        return [line for line in (fake_sdk.read(self.root / "calls") or "").splitlines() if line.startswith(start)]

    def licences(self):
        return sorted(path.name for path in self.root.glob("licenses/*"))

    def attached(self):
        rows = AdbServer("127.0.0.1", self.adb_port, 10, starts=False).query("host:devices").splitlines()
        return [row.split()[0] for row in rows if row.startswith("emulator-")]

    def inside(self, serial):
        return Remote(self.adb_port, serial)

    def processes(self):
        """Those of this SDK's emulator."""
        found = []
        for each in running_emulators():
            with suppress(psutil.Error):
                found += [each.process] * (str(self.root / "emulator/emulator") in each.process.cmdline())
        return found

    def until(self, condition):
        while not (value := condition()):
            time.sleep(0.01)
        return value

    def pull_the_plug(self):
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()
        self.until(lambda: not self.attached() and not self.processes())


@pytest.fixture
def ports(monkeypatch):
    """Pairs that the system has just given out, and not those that someone's own emulators would take."""
    found = []
    with ExitStack() as stack:
        while len(found) < 4:
            with suppress(OSError):
                port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                stack.enter_context(socket.create_server(("127.0.0.1", port + 1)))
                found.append(port)
    monkeypatch.setattr(registry, "PORTS", found)
    return found


@pytest.fixture
def bare_sdk(sim, ports, tmp_path, monkeypatch):
    """Only the command-line tools."""
    if os.name == "nt":
        pytest.skip("a script cannot stand in for emulator.exe")
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("PHONEWRIGHT_SDK", str(tmp_path / "Android SDK"))
    sdk = StandInSdk(tmp_path / "Android SDK", sim.port)
    yield sdk
    sdk.pull_the_plug()


@pytest.fixture
def sdk(bare_sdk):
    bare_sdk.install()
    return bare_sdk


@pytest.fixture
def serial(sdk):
    """Of the virtual phone "phone", which is ready."""
    return VirtualPhones().up().serial
