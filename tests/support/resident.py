"""What the simulated phone says of the helper apps."""

import io

from phonewright.devices.android import emu_commands
from phonewright.devices.android.adb.shell import TimedShell
from phonewright.devices.android.resident import helpers


def ran(sim, program):
    return [words for words in sim.commands() if words[0] == program]


def helper_runs(sim):
    return [words for words in ran(sim, "am") if words[1] == "instrument"]


def installed(sim):
    return [helper for helper in helpers.BOTH if helper.package in sim.state()["packages"]]


def sideload(device, content):
    """Install an APK, as anyone at the phone could."""
    emu_commands.install(TimedShell(device.shell.server, device.serial, 10), io.BytesIO(content))
