"""Back ends, built in or installed. A phone of the back end NAME has the serial NAME:ID, but for Android's."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Protocol

from phonewright.advice import Advice
from phonewright.config import Settings
from phonewright.devices.protocol import Device, Finding, Listing
from phonewright.errors import DeviceUnavailable

GROUP = "phonewright.backends"
_BUILT_IN = {"ios": "phonewright.devices.ios.backend", "hdc": "phonewright.devices.harmony.backend"}


class Backend(Protocol):
    """A module or an object. Every serial here is whole, with its NAME: in front."""

    def listings(self, settings: Settings) -> Iterable[Listing]:
        """Quick, and empty on a computer that is not set up for this kind of phone."""

    def open(self, settings: Settings, serial: str) -> Device:
        """Raises `DeviceUnavailable`, with the remedy. It sends no input. A bare NAME: means the only phone."""

    def examine(self, settings: Settings, serial: str | None) -> Iterable[Finding]:
        """For `doctor`. With no serial, nothing on a computer that is not set up for this kind of phone."""


def backend_names() -> list[str]:
    return list(_entry_points())


def backend_named(name: str) -> Backend:
    try:
        backend: Backend = _entry_points()[name].load()
    except Exception as error:  # another package's import can raise anything
        said = f"The back end {name} cannot be loaded: {type(error).__name__}: {error}."
        raise DeviceUnavailable(said, "Upgrade or uninstall the package that provides it.") from error
    return backend


def backend_of(serial: str | None) -> Backend | None:
    """None for an adb serial, which may be a HOST:PORT."""
    name, colon, _ = tidy(serial or "").partition(":")
    return backend_named(name) if colon and name in _entry_points() else None


def tidy(serial: str) -> str:
    """A back end's name may be typed in any case. An ID is the back end's own business."""
    name, colon, rest = serial.strip().partition(":")
    return f"{name.lower()}:{rest.strip()}" if colon and name.lower() in _entry_points() else serial


def is_simulated(serial: str) -> bool:
    """These names always lead to the simulator, unlike `is_virtual`, which an emulator with real accounts also is."""
    return bool(re.fullmatch(r"(?:ios:|hdc:)?sim(?:-\d+)?", serial.strip(), re.I))


def choose(listings: Sequence[Listing], serial: str, kind: str, remedy: str) -> Listing:
    """The row that is named or, for a bare NAME:, the only one that is ready. Never one picked from several."""
    attached = ", ".join(f"{row.serial} ({row.state})" for row in listings)
    is_bare = not serial.partition(":")[2]
    named = [row for row in listings if is_bare or row.serial.lower() == serial.lower()]
    meant = [row for row in named if row.ready] or named
    if len(meant) > 1:
        raise DeviceUnavailable(f"Several phones are attached: {attached}.", Advice.PICK_PHONE())
    if not meant:
        said = f"No {kind} is attached." if is_bare else f"No {kind} has the serial {serial!r}."
        raise DeviceUnavailable(said, f"Attached: {attached}." if listings else remedy)
    return meant[0]


@cache
def _entry_points() -> dict[str, EntryPoint]:
    built_in = {name: EntryPoint(name, module, GROUP) for name, module in _BUILT_IN.items()}
    return {each.name.lower(): each for each in entry_points(group=GROUP)} | built_in
