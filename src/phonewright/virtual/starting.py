"""Making and starting a virtual phone. Each step checks first, so it can be repeated, interrupted or run twice."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from phonewright.advice import Advice
from phonewright.devices.android.adb.console import console_of
from phonewright.devices.android.backend import adb_server, list_devices
from phonewright.devices.sdk import packages
from phonewright.devices.sdk.emulator import check_acceleration, launch, running_emulators
from phonewright.devices.sdk.images import Image
from phonewright.devices.sdk.locate import Sdk, find_sdk
from phonewright.devices.sdk.parse import Licence
from phonewright.errors import Pending, PhonewrightError, UsageError
from phonewright.gate import ApprovalSpec, Owner, Result
from phonewright.store import Decision
from phonewright.virtual.machine import Machine, machine_named
from phonewright.virtual.manager import EmulatorManager, Operation
from phonewright.virtual.registry import PORTS, Record, Registry, checked_name, serial_on

DEFAULT_NAME = "phone"
#: How many phones there may be before an agent must ask for another, even in autonomous mode.
_UNASKED_PHONES = 3
_TERMS = "https://developer.android.com/studio/terms"


@dataclass(frozen=True)
class EmulatorSpec:
    """Which Android a caller wants, and how to start it."""

    android: str | None = None
    image: str | None = None
    window: bool = False
    cold: bool = False
    #: Set when the owner has accepted the SDK's licences in advance.
    licensee: Owner | None = None

    def of(self, image: Image) -> Image:
        return image.but(self.android, self.image)


def up(manager: EmulatorManager, name: str | None, spec: EmulatorSpec) -> Result:
    def work(operation: Operation) -> str:
        meant = name_for_up(manager, name)
        with operation.lock_phone(meant, patient=True):
            record = _record_for(operation, meant, spec, is_agent=manager.is_agent)
            machine = Machine(operation.home, record)
            if not machine.is_running:
                machine = start(operation, record, spec)
            elif spec.window or spec.cold:
                operation.notes.append(Advice.STOP_EMULATOR(name=meant))
        # Outside the lock, so that `down` can end a start that hangs.
        machine.await_boot(operation.watch)
        operation.ctx.value = asdict(machine.describe())
        with suppress(PhonewrightError):
            if len(list_devices(adb_server(operation.home.settings))) > 1:
                operation.notes.append(Advice.SEVERAL_PHONES())
        return f"{meant} is ready, as {machine.serial}."

    return manager.perform("up", work)


def name_for_up(manager: EmulatorManager, given: str | None) -> str:
    names = [record.name for record in Registry(manager.home.store).all()]
    if given is None and (not names or DEFAULT_NAME in names):
        return DEFAULT_NAME
    if given is None or re.fullmatch(r"\s*emulator-\d+\s*", given, re.IGNORECASE):
        return machine_named(manager.home, given).name
    return checked_name(given, "virtual phone")


def start(operation: Operation, record: Record, spec: EmulatorSpec) -> Machine:
    """With the phone's lock held. Returns once its console answers, so that the next call cannot miss it."""
    avd = operation.registry.avd(record)
    server = adb_server(operation.home.settings)
    try:
        sdk = find_sdk(operation.home.settings)
        # Raises if the adb server is on another computer, which would never see this phone.
        console_of(server, serial_on(PORTS[0]))
        record = _make_if_needed(operation, sdk, record, spec)
    except PhonewrightError as error:
        if not (record.is_made or record.port or isinstance(error, Pending)):
            avd.erase()
            operation.registry.drop(record)
        raise
    # Asking also starts the adb server, to which the emulator announces itself.
    attached = {row.serial for row in list_devices(server)}
    attached |= {serial_on(each.port) for each in running_emulators() if each.port}
    operation.commit()
    before = record.port
    record = operation.registry.with_port(record, attached)
    assert record.port
    if before and before != record.port:
        operation.notes.append(f"It was {serial_on(before)}, whose port is now taken. Schedules do not follow it.")
    warning = "" if before else " The first start is slow."
    operation.watch.tell(f"Starting {record.name} as {serial_on(record.port)}.{warning}")
    process = launch(sdk, avd, record.port, server.port, operation.watch, window=spec.window, cold=spec.cold)
    machine = Machine(operation.home, record, [process])
    machine.await_boot(operation.watch, until=machine.console)
    return machine


def _record_for(operation: Operation, name: str, spec: EmulatorSpec, *, is_agent: bool) -> Record:
    old = operation.registry.get(name)
    image = spec.of(old.image if old else Image.default())
    if old and old.image == image:
        return old
    if old and (old.is_made or old.port):
        raise UsageError(f"{name} has {old.image}, not {image}.", Advice.RENAME_OR_DESTROY(name=name))
    missing = packages.missing_for(find_sdk(operation.home.settings), image)
    grant = None
    if is_agent:
        summary = (str(image), *([f"Downloads from Google: {', '.join(missing)}"] if missing else []))
        is_costly = missing or len(operation.registry.all()) >= _UNASKED_PHONES
        title = f"Making the virtual phone {name}"
        reason = "it takes gigabytes of disk and of memory"
        grant = operation.consent(ApprovalSpec(title, reason, "always" if is_costly else "guarded", summary))
    operation.commit(grant)
    # Kept before anything is made, so that nothing is ever on the disk that `destroy` does not know of.
    return operation.registry.keep(replace(old, image=image) if old else Record(name, image))


def _make_if_needed(operation: Operation, sdk: Sdk, record: Record, spec: EmulatorSpec) -> Record:
    avd = operation.registry.avd(record)
    # If it can be, this is checked before gigabytes are downloaded.
    if had_emulator := sdk.has("emulator"):
        check_acceleration(sdk, operation.watch)
    _install(operation, sdk, record.image, spec.licensee)
    if not had_emulator:
        check_acceleration(sdk, operation.watch)
    if record.is_made and avd.content.exists():
        return record
    operation.commit()
    if record.is_made:
        operation.notes.append("Its files had been deleted, so it starts as new.")
    operation.watch.tell(f"Making {record.name}, with {record.image}.")
    operation.registry.keep(replace(record, is_made=False))
    avd.create(sdk, record.image, operation.watch)
    return operation.registry.keep(replace(record, is_made=True))


def _install(operation: Operation, sdk: Sdk, image: Image, licensee: Owner | None) -> None:
    if not packages.missing_for(sdk, image):
        return
    # In the SDK, which other home folders share.
    with operation.locked(sdk.root / ".phonewright.lock", "the SDK", patient=True):
        accepted = [packages.ANY_LICENCE] if licensee else []
        if missing := packages.missing_for(sdk, image):
            operation.commit()
            if licensee:
                operation.ctx.entry.log(Decision("licences accepted", "by the owner's own command"))
            operation.watch.tell(f"Needed from Google: {', '.join(missing)}.")
        while missing and (unaccepted := packages.install(sdk, missing, accepted, operation.watch)):
            operation.commit(operation.consent(_acceptance(unaccepted, missing)))
            accepted += unaccepted


def _acceptance(licences: Sequence[Licence], wanted: Sequence[str]) -> ApprovalSpec:
    if packages.ANY_LICENCE in licences:
        title = "Accepting the Android SDK's licences"
        reading = f"This SDK shows no text. Google's terms: {_TERMS}"
    else:
        title = "Accepting " + " and ".join(licence.name for licence in licences)
        reading = "To read it at a terminal: phonewright approvals ID"
    return ApprovalSpec(
        title,
        "it is an agreement between you and Google",
        "always",
        (f"For: {', '.join(wanted)}", reading),
        bound_to=" ".join(licence.digest for licence in licences),
        full_text="\n\n".join(f"{licence.name}\n\n{licence.text}" for licence in licences if licence.text),
    )
