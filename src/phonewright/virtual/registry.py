"""The virtual phones that this home folder has made. No other emulator is ever touched."""

import re
import secrets
import socket
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from phonewright.devices.sdk.avd import OwnAvd
from phonewright.devices.sdk.images import Image
from phonewright.errors import DeviceUnavailable, UsageError
from phonewright.store import Store
from phonewright.store.schedules import ScheduleStore
from phonewright.store.state import Table

#: Android Studio counts up from 5554, and an adb server that restarts looks no higher than 5584.
PORTS = (*range(5584, 5553, -2), *range(5586, 5683, 2))


def _new_id() -> str:
    return secrets.token_hex(6)


@dataclass(frozen=True)
class Record:
    """What is stored about one virtual phone."""

    name: str
    image: Image
    #: In the AVD's name, so that a namesake, or this phone once it is wiped, is another phone.
    id: str = field(default_factory=_new_id)
    #: Whether its AVD is whole.
    is_made: bool = False
    #: Kept from one start to the next, since schedules know a phone by its serial. None until the first.
    port: int | None = None

    def afresh(self) -> "Record":
        return replace(self, id=_new_id(), is_made=False)


def serial_on(port: int) -> str:
    return f"emulator-{port}"


def checked_name(given: str, of: str) -> str:
    """In lower case, because it names a folder. A snapshot's may not be a number, which QEMU takes for an id."""
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,23}", name := given.strip().lower()):
        raise UsageError(
            f"{given[:60]!r} cannot be the name of a {of}.",
            "Start with a letter, and use up to 24 letters, digits, dashes and underscores.",
        )
    return name


class Registry:
    """Stores the records, and gives each phone its AVD and its port."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._records = Table(store, "virtual_phone", Record)

    def all(self) -> list[Record]:
        return list(self._records.all().values())

    def get(self, name: str) -> Record | None:
        return self._records.get(name)

    def keep(self, record: Record) -> Record:
        with self._store.transaction(durable=True):
            self._records.set(record.name, record)
        return record

    def drop(self, record: Record) -> None:
        self._records.set(record.name, None)

    def avd(self, record: Record) -> OwnAvd:
        return OwnAvd(f"phonewright-{record.name}-{record.id}", self._store.home / "virtual" / record.id)

    def with_port(self, record: Record, attached: Collection[str]) -> Record:
        """Keeps the record's port if it is free, or picks another. `attached` are other emulators' serials."""
        with self._store.transaction(durable=True):
            spoken_for = {serial_on(each.port) for each in self.all() if each.port} | self.scheduled()
            fresh = (port for port in PORTS if serial_on(port) not in spoken_for)
            for port in (*filter(None, [record.port]), *fresh):
                if serial_on(port) not in attached and is_free(port):
                    return self.keep(replace(record, port=port))
        raise DeviceUnavailable("No port is free for another emulator.", "Stop or destroy one that is not needed.")

    def scheduled(self) -> set[str]:
        """The serials that schedules name. A new phone must not take one, or it would run those schedules."""
        return {schedule.serial for schedule in ScheduleStore(self._store).all()}


def is_free(port: int) -> bool:
    """The console has the even port of a pair, and adb the odd one."""
    try:
        with ExitStack() as stack:
            for each in (port, port + 1):
                stack.enter_context(socket.create_server(("127.0.0.1", each)))
    except OSError:
        return False
    return True
