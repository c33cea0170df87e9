"""Finds, connects, opens and checks HarmonyOS phones."""

import re
from collections.abc import Iterator

from phonewright.advice import Advice
from phonewright.config import Settings
from phonewright.devices import simulated
from phonewright.devices.backends import choose
from phonewright.devices.harmony.device import HarmonyDevice
from phonewright.devices.harmony.hdc import ATTACH_REMEDY, INSTALL_REMEDY, HdcServer, Shell
from phonewright.devices.harmony.input import FIRST_API_WITH_TEXT, api_level
from phonewright.devices.harmony.parse import parse_targets
from phonewright.devices.protocol import Finding, Listing
from phonewright.errors import DeviceError, DeviceUnavailable, PhonewrightError, UsageError

_SIMULATED = f"hdc:{simulated.SERIAL}"


def listings(settings: Settings) -> list[Listing]:
    server = HdcServer.find(settings)
    return _targets(server) if server else []


def open(settings: Settings, serial: str) -> HarmonyDevice:
    server = _server(settings, serial)
    chosen = choose(_targets(server), serial, "HarmonyOS phone", ATTACH_REMEDY)
    if not chosen.ready:
        raise DeviceUnavailable(f"{chosen.serial} is {chosen.state}.", chosen.remedy)
    return HarmonyDevice(Shell(server, chosen.serial.removeprefix("hdc:")))


def examine(settings: Settings, serial: str | None) -> Iterator[Finding]:
    if not (serial or HdcServer.find(settings)):
        return
    rows = _targets(_server(settings, serial))
    if serial and (serial != "hdc:" or not rows):
        rows = [choose(rows, serial, "HarmonyOS phone", ATTACH_REMEDY)]
    for row in rows:
        try:
            yield from _examine_phone(open(settings, row.serial))
        except PhonewrightError as error:
            yield Finding("problem", row.serial, error.message, error.remedy)


def connect(settings: Settings, address: str) -> str:
    """Connect over Wi-Fi, and return the phone's serial."""
    said = _server(settings, None).query(f"tconn {(address := _ip_and_port(address))}")
    if not re.search("Connect OK|Target is connected", said):
        remedy = "Check that the phone is on this network, with wireless debugging on."
        raise DeviceUnavailable(f"hdc could not connect to {address}: {said or 'it gave no reason'}", remedy)
    return f"hdc:{address}"


def disconnect(settings: Settings, address: str) -> None:
    if "[Fail]" in _server(settings, None).query(f"tconn {(address := _ip_and_port(address))} -remove"):
        raise DeviceError(f"hdc:{address} is not connected.", Advice.LIST_PHONES())


def _ip_and_port(address: str) -> str:
    found = re.fullmatch(r"(\d{1,3}(?:\.\d{1,3}){3}):(\d{1,5})", address.replace("localhost", "127.0.0.1"), re.ASCII)
    if not (found and 0 < int(found[2]) < 65536):
        raise UsageError(f"{address!r} is not an IP:PORT address.", "Copy it from Wireless debugging on the phone.")
    return found[0]


def _server(settings: Settings, serial: str | None) -> HdcServer:
    if serial and serial.lower() == _SIMULATED:
        return HdcServer(simulated.port_of(settings, "hdc"), settings.command_timeout)
    if server := HdcServer.find(settings):
        return server
    where = f" at {settings.hdc}" if settings.hdc else ""
    raise DeviceUnavailable(f"The hdc program was not found{where}.", INSTALL_REMEDY)


def _targets(server: HdcServer) -> list[Listing]:
    return parse_targets(server.query("list targets -v"))


def _examine_phone(device: HarmonyDevice) -> Iterator[Finding]:
    name = device.serial
    level = api_level(device.shell)
    yield Finding("ok", name, f"HarmonyOS, API level {level or 'unknown'}")
    if level < FIRST_API_WITH_TEXT:
        detail = "this release types one line at a time, and only into a field that is in the tree"
        yield Finding("warning", name, detail, "Update the phone to HarmonyOS 5.1 or later.")
    screen = device.observe()
    if screen.locked:
        yield Finding("warning", name, "it is locked", "Unlock it before giving it a task.")
    if not screen.unreadable:
        yield Finding("ok", name, "the screen can be read ({}x{})".format(*screen.size))
    elif screen.awake:
        remedy = "Go to the home screen, stop other automation tools, and run doctor again."
        yield Finding("problem", name, f"the screen cannot be read: {screen.unreadable}", remedy)
    device.screenshot()
    yield Finding("ok", name, "screenshots work")
    yield Finding("ok", name, "text messages cannot be read, so codes come by webhook, mail or `phonewright inbox add`")
