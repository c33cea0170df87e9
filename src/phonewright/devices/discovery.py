"""Which phones there are, and which one is meant."""

from collections.abc import Collection
from contextlib import suppress

from phonewright.config import Settings
from phonewright.devices import simulated
from phonewright.devices.android import doctor
from phonewright.devices.android.adb.client import AdbServer
from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.doctor import ATTACH_REMEDY
from phonewright.devices.android.parse.devices import parse_devices
from phonewright.devices.android.resident.device import ResidentDevice
from phonewright.devices.backends import PICK_ONE, backend_named, backend_names, backend_of, tidy
from phonewright.devices.protocol import Device, Finding, Listing
from phonewright.errors import DeviceUnavailable, PhonewrightError, Unsupported


def adb_server(settings: Settings, serial: str | None = None) -> AdbServer:
    if serial == simulated.SERIAL:
        return simulated.ensure_server(settings)
    if serial and serial.startswith(f"{simulated.SERIAL}-") and (simulator := simulated.running_server(settings)):
        return simulator
    return AdbServer(settings.adb_host, settings.adb_port, settings.command_timeout, settings.adb)


def list_devices(server: AdbServer) -> list[Listing]:
    return parse_devices(server.query("host:devices-l"))


def all_phones(settings: Settings, serial: str | None = None) -> list[Listing]:
    """Those of the server that `serial` would be looked for on, and the simulated one if it is running."""
    simulator = simulated.running_server(settings)
    others = _beyond_adb(settings, serial)
    try:
        # Someone who names a phone of another kind has no use for an adb server, which asking would start.
        listings = [] if backend_of(serial) else list_devices(adb_server(settings, serial))
    except DeviceUnavailable:
        if simulator is None and not others:
            raise
        listings = []
    if simulator and all(row.serial != simulated.SERIAL for row in listings):
        listings += list_devices(simulator)
    return listings + others


def examine_phones(settings: Settings, serial: str | None) -> list[Finding]:
    if serial and backend_of(serial):
        return _examine_with(tidy(serial).partition(":")[0], settings, tidy(serial))
    server = adb_server(settings, serial)
    findings = list(doctor.examine(server, serial, lambda shell: ResidentDevice(shell, settings).observe()))
    others = [] if serial else [each for name in backend_names() for each in _examine_with(name, settings, None)]
    # With a phone of another kind, having no Android one is no problem.
    has_other = not serial and any(row.ready for row in _beyond_adb(settings, None))
    return [each for each in findings if not (has_other and each.subject in ("adb", "phone"))] + others


def open_shell(settings: Settings, serial: str | None) -> Shell:
    """The named phone or, with none named, the only one that is ready. Never one picked from several."""
    serial = serial or settings.serial
    if backend_of(serial):
        raise Unsupported(f"That is only for Android phones, and {serial} is not one.")
    server = adb_server(settings, serial)
    listings = list_devices(server)
    meant = [row for row in listings if row.serial == serial] if serial else [row for row in listings if row.ready]
    attached = ", ".join(f"{row.serial} ({row.state})" for row in listings)
    if len(meant) > 1:
        raise DeviceUnavailable(f"Several phones are attached: {attached}.", PICK_ONE)
    if not meant and serial:
        remedy = f"Attached: {attached}." if listings else ATTACH_REMEDY
        raise DeviceUnavailable(f"No phone has the serial {serial!r}.", remedy)
    if not listings:
        raise DeviceUnavailable("No phone is attached.", ATTACH_REMEDY)
    chosen = (meant or listings)[0]
    if not chosen.ready:
        raise DeviceUnavailable(f"{chosen.serial} is {chosen.state}.", chosen.remedy)
    return Shell(server, chosen.serial)


def open_device(settings: Settings, serial: str | None) -> Device:
    """With none named, other back ends are asked only if adb has no phone: asking them can take seconds."""
    serial = serial or settings.serial
    if serial and (backend := backend_of(serial)):
        return backend.open(settings, tidy(serial))
    try:
        return ResidentDevice(open_shell(settings, serial), settings)
    except DeviceUnavailable:
        ready = (
            [] if serial or _adb_has_phones(settings) else [r.serial for r in _beyond_adb(settings, None) if r.ready]
        )
        if not ready:
            raise
    if len(ready) > 1:
        raise DeviceUnavailable(f"Several phones are attached: {', '.join(ready)}.", PICK_ONE)
    return open_device(settings, ready[0])


def twin_among(device: Device, serials: Collection[str]) -> str | None:
    """adb lists a phone once for each way to it. This is its name on the cable, or else the one that it announces."""
    if (
        len(serials) < 2
        or not isinstance(device, ResidentDevice)
        or not (":" in device.serial or "._adb" in device.serial)
    ):
        return None
    own = device.shell.run("getprop", "ro.serialno").text.strip()
    announced = sorted(each for each in serials if each.startswith(f"adb-{own}-") and "._adb" in each)
    first = own if own in serials else next(iter(announced), None)
    return None if first == device.serial else first


def _examine_with(name: str, settings: Settings, serial: str | None) -> list[Finding]:
    findings: list[Finding] = []
    try:
        findings.extend(backend_named(name).examine(settings, serial))
    except PhonewrightError as error:
        findings.append(Finding("problem", name, error.message, error.remedy))
    except Exception as error:  # another package's code can raise anything
        said = f"the back end failed: {type(error).__name__}: {error}"
        findings.append(Finding("problem", name, said, "Upgrade or uninstall the package that provides it."))
    return findings


def _adb_has_phones(settings: Settings) -> bool:
    with suppress(DeviceUnavailable):
        return bool(list_devices(adb_server(settings)))
    return False


def _beyond_adb(settings: Settings, serial: str | None) -> list[Listing]:
    """A back end that is broken hides no other's phones, and `doctor` says why."""
    listings: list[Listing] = []
    for name in backend_names():
        with suppress(Exception):
            listings += backend_named(name).listings(settings)
    with suppress(Exception):
        # A phone may be listed only when it is named, as the simulator's are.
        if serial and (backend := backend_of(serial)) and all(row.serial != tidy(serial) for row in listings):
            named = backend.open(settings, tidy(serial)).serial
            listings += [Listing(named, "device")] * all(row.serial != named for row in listings)
    return listings
