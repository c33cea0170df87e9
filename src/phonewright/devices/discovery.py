"""Which phones there are, and which one is meant. A serial that names no back end is Android's."""

from contextlib import suppress

from phonewright.advice import Advice
from phonewright.config import Settings
from phonewright.devices import simulated
from phonewright.devices.android import backend as android
from phonewright.devices.backends import backend_named, backend_names, backend_of, is_simulated, tidy
from phonewright.devices.protocol import Device, Finding, Listing
from phonewright.errors import DeviceUnavailable, PhonewrightError


def all_phones(settings: Settings, serial: str | None = None) -> list[Listing]:
    """Those of the server that `serial` would be looked for on, and the simulated one if it is running."""
    simulator = simulated.running_server(settings)
    others = _beyond_adb(settings, serial)
    try:
        # Someone who names a phone of another kind has no use for an adb server, which asking would start.
        listings = [] if backend_of(serial) else android.listings(settings, serial)
    except DeviceUnavailable:
        if simulator is None and not others:
            raise
        listings = []
    if simulator and all(row.serial != simulated.SERIAL for row in listings):
        listings += android.listings(settings, simulated.SERIAL)
    return listings + others


def means_simulator(settings: Settings, serial: str | None) -> bool:
    """Whether the phone that is named is the simulator or, with none named, it is running and no other is attached."""
    if serial:
        return is_simulated(serial)
    is_running = simulated.running_server(settings) is not None
    return is_running and all(is_simulated(row.serial) for row in all_phones(settings))


def installed_packages(settings: Settings, serial: str | None = None) -> set[str]:
    """The apps and system surfaces of every phone that is ready and can tell."""
    found: set[str] = set()
    with suppress(PhonewrightError):
        for row in (row for row in all_phones(settings, serial) if row.ready):
            with suppress(PhonewrightError):
                device = open_device(settings, row.serial)
                found |= {app.package for app in device.apps()} | device.system_surfaces()
    return found


def examine_phones(settings: Settings, serial: str | None) -> list[Finding]:
    if serial and backend_of(serial):
        return _examine_with(tidy(serial).partition(":")[0], settings, tidy(serial))
    findings = list(android.examine(settings, serial))
    others = [] if serial else [each for name in backend_names() for each in _examine_with(name, settings, None)]
    # With a phone of another kind, having no Android one is no problem.
    has_other = not serial and any(row.ready for row in _beyond_adb(settings, None))
    return [each for each in findings if not (has_other and each.subject in ("adb", "phone"))] + others


def open_device(settings: Settings, serial: str | None) -> Device:
    """With none named, other back ends are asked only if adb has no phone: asking them can take seconds."""
    serial = serial or settings.serial
    if serial and (backend := backend_of(serial)):
        return backend.open(settings, tidy(serial))
    try:
        return android.open(settings, serial)
    except DeviceUnavailable:
        ready = (
            [] if serial or _adb_has_phones(settings) else [r.serial for r in _beyond_adb(settings, None) if r.ready]
        )
        if not ready:
            raise
    if len(ready) > 1:
        raise DeviceUnavailable(f"Several phones are attached: {', '.join(ready)}.", Advice.PICK_PHONE())
    return open_device(settings, ready[0])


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
        return bool(android.listings(settings))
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
            if all(row.serial != named for row in listings):
                listings.append(Listing(named, "device"))
    return listings
