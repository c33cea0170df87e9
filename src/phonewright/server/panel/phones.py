"""Which phone a page is about, and who has it."""

from contextlib import suppress
from dataclasses import dataclass

from phonewright.advice import Advice
from phonewright.devices.discovery import all_phones, open_device
from phonewright.devices.protocol import Device, Listing
from phonewright.errors import DeviceUnavailable
from phonewright.gate import Home
from phonewright.gate.lease import Lease
from phonewright.server.panel.request import PanelRequest


@dataclass(frozen=True)
class Holding:
    #: "teaching", "yours", "paused", "agent" or "idle"
    mode: str
    #: The name of the routine that is being taught, even if the phone has since been handed back.
    lesson: str | None


def attached(req: PanelRequest) -> list[Listing]:
    with suppress(DeviceUnavailable):
        return all_phones(req.home.settings, req.panel.device)
    return []


def named_phone(req: PanelRequest) -> Device:
    """For anything that acts: never one of several by default."""
    serial = req["device"] or req.panel.device
    if serial is None and len(ready := [each.serial for each in attached(req) if each.ready]) == 1:
        serial = ready[0]
    return open_device(req.home.settings, serial)


def shown_phone(req: PanelRequest) -> Device:
    if req["device"] or req.panel.device:
        return named_phone(req)
    if not (phones := attached(req)):
        raise DeviceUnavailable("No phone is attached.", Advice.ATTACH())
    return open_device(req.home.settings, max(phones, key=lambda each: each.ready).serial)


def holding(home: Home, serial: str) -> Holding:
    recording = home.recordings.on(serial)
    lease = Lease(home.store, serial)
    is_taught = recording is not None and home.store.lessons.get(serial) == (recording.name, recording.after_entry)
    lesson = recording.name if recording and is_taught else None
    if home.store.takeovers.get(serial):
        return Holding("teaching" if lesson else "yours", lesson)
    return Holding("paused" if lease.is_paused else "agent" if lease.is_held() else "idle", lesson)
