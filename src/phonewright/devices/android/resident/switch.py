"""Which phones the owner has turned the path on for, turning it on and off, and what they have been told."""

import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from phonewright.devices.android import keyboard
from phonewright.devices.android.adb import files
from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.resident import helpers
from phonewright.devices.android.resident.helpers import Helper, Unusable
from phonewright.store import Store
from phonewright.store.state import Helpers

OLD_PATH_GONE = "The old resident path, which opened a port on the phone, is gone"
OLD_PATH_REMEDY = (
    "The owner can run `phonewright resident on` for the new one, which opens none, or `phonewright resident off`."
)
_MOST_TOLD = 50


class Switch:
    """One phone's record in the store. It is read at each use, so a server that is running follows the owner."""

    def __init__(self, shell: Shell, home: Path) -> None:
        self._shell = shell
        self._home = home

    def installed(self) -> list[Helper]:
        with self._record() as (_, _, record):
            return [helper for helper in helpers.BOTH if helper.package in record.packages]

    def had_old_path(self) -> bool:
        with closing(Store(self._home)) as store:
            return bool(store.old_resident_phones.get(self._shell.serial))

    def is_news(self, note: str) -> bool:
        """True the first time that any process asks about this note, since the path was last turned on."""
        with self._record() as (store, serial, record):
            if note not in record.told:
                store.helpers.set(serial, dataclasses.replace(record, told=[*record.told, note][-_MOST_TOLD:]))
            return note not in record.told

    @contextmanager
    def _record(self) -> Iterator[tuple[Store, str, Helpers]]:
        """The record is under whichever of the phone's names it had when the path was turned on."""
        with closing(Store(self._home)) as store:
            own = self._shell.serial
            found = {name: record for name in sorted(store.names_of(own)) if (record := store.helpers.get(name))}
            serial = max(found, key=lambda name: len(found[name].packages), default=own)
            yield store, serial, found.get(serial, Helpers([]))


def phones_on(store: Store) -> list[str]:
    return [serial for serial, record in store.helpers.all().items() if record.packages]


def turn_on(store: Store, shell: Shell, apks: Mapping[Helper, bytes]) -> dict[Helper, Unusable]:
    """Install what the phone will take, and return its refusals."""
    _tidy(shell)
    refusals = {}
    for helper in helpers.BOTH:
        try:
            helpers.install(shell, helper, apks[helper])
        except Unusable as refusal:
            refusals[helper] = refusal
    packages = [helper.package for helper in helpers.BOTH if helper not in refusals]
    forget(store, shell.serial)
    store.helpers.set(shell.serial, Helpers(packages) if packages else None)
    return refusals


def uninstall(shell: Shell) -> None:
    _tidy(shell)
    for helper in helpers.BOTH:
        helpers.remove(shell, helper)


def _tidy(shell: Shell) -> None:
    # Android would choose a keyboard itself, if the one in use were removed.
    keyboard.restore_owners_keyboard(shell)
    # The old path's server. The brackets keep the pattern from matching the shell that runs it.
    shell.run("pkill", "-f", "[c]om.wetest.uia2.Main -p 9018")
    files.remove(shell, f"{files.SCRATCH}u2.jar")


def forget(store: Store, serial: str) -> None:
    for name in store.names_of(serial):
        store.helpers.set(name, None)
        store.old_resident_phones.set(name, None)
