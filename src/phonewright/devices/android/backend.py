"""Finds, opens and checks Android phones. Their serials are adb's own, with no back end's name in front."""

from collections.abc import Collection, Iterator

from phonewright.advice import Advice
from phonewright.config import Settings
from phonewright.devices import simulated
from phonewright.devices.android import doctor
from phonewright.devices.android.adb.client import AdbServer
from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.parse.listings import parse_devices
from phonewright.devices.android.resident.device import ResidentDevice
from phonewright.devices.backends import backend_of
from phonewright.devices.protocol import Device, Finding, Listing, Wireless
from phonewright.errors import DeviceUnavailable, Unsupported
from phonewright.store.state import is_announced


def adb_server(settings: Settings, serial: str | None = None) -> AdbServer:
    if serial == simulated.SERIAL:
        return simulated.ensure_server(settings)
    if serial and serial.startswith(f"{simulated.SERIAL}-") and (simulator := simulated.running_server(settings)):
        return simulator
    return AdbServer(settings.adb_host, settings.adb_port, settings.command_timeout, settings.adb)


def list_devices(server: AdbServer) -> list[Listing]:
    return parse_devices(server.query("host:devices-l"))


def listings(settings: Settings, serial: str | None = None) -> list[Listing]:
    """Those of the server that `serial` would be looked for on."""
    return list_devices(adb_server(settings, serial))


def open(settings: Settings, serial: str | None) -> ResidentDevice:
    return ResidentDevice(open_shell(settings, serial), settings)


def examine(settings: Settings, serial: str | None) -> Iterator[Finding]:
    return doctor.examine(adb_server(settings, serial), serial, settings)


def open_shell(settings: Settings, serial: str | None) -> Shell:
    """The named phone or, with none named, the only one that is ready. Never one picked from several."""
    serial = serial or settings.serial
    if backend_of(serial):
        raise Unsupported(f"That is only for Android phones, and {serial} is not one.")
    server = adb_server(settings, serial)
    rows = list_devices(server)
    meant = [row for row in rows if row.serial == serial] if serial else [row for row in rows if row.ready]
    attached = ", ".join(f"{row.serial} ({row.state})" for row in rows)
    if len(meant) > 1:
        raise DeviceUnavailable(f"Several phones are attached: {attached}.", Advice.PICK_PHONE())
    if not meant and serial:
        remedy = f"Attached: {attached}." if rows else Advice.ATTACH()
        raise DeviceUnavailable(f"No phone has the serial {serial!r}.", remedy)
    if not rows:
        raise DeviceUnavailable("No phone is attached.", Advice.ATTACH())
    chosen = (meant or rows)[0]
    if not chosen.ready:
        raise DeviceUnavailable(f"{chosen.serial} is {chosen.state}.", chosen.remedy)
    return Shell(server, chosen.serial)


def twin_among(device: Device, serials: Collection[str]) -> str | None:
    """adb lists a phone once for each way to it. This is its name on the cable, or else the one that it announces."""
    if len(serials) < 2 or not isinstance(device, Wireless):
        return None
    own = device.cable_serial()
    announced = sorted(each for each in serials if each.startswith(f"adb-{own}-") and is_announced(each))
    first = own if own in serials else next(iter(announced), None)
    return None if first == device.serial else first
