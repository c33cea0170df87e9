"""Virtual phones from Python."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

from phonewright.config import load_settings
from phonewright.devices.sdk.programs import Watch
from phonewright.gate import Home, Result, WaitOptions
from phonewright.virtual import snapshots, starting, stopping
from phonewright.virtual.machine import VirtualPhone
from phonewright.virtual.manager import EmulatorManager

_log = logging.getLogger("phonewright.virtual")


class VirtualPhones:
    """The phones that Phonewright has made. Where `name` is left out, the only one is meant.

    What needs approval waits up to `wait_for_owner` seconds for it, and then raises `Pending`. Progress is logged.
    """

    def __init__(self, *, wait_for_owner: float = 0, home: str | PathLike[str] | None = None) -> None:
        self._settings = load_settings(**({"home": home} if home else {}))
        self._wait_options = WaitOptions(wait_for_owner)

    def up(
        self,
        name: str | None = None,
        *,
        android: str | float | None = None,
        image: str | None = None,
        window: bool = False,
        cold: bool = False,
    ) -> VirtualPhone:
        """Make it if there is none, start it if it is stopped, and wait until it is ready."""
        spec = starting.EmulatorSpec(None if android is None else str(android), image, window, cold)
        with self._manager() as manager:
            result = starting.up(manager, name, spec)
        for note in result.notes:
            _log.info("%s", note)
        return VirtualPhone(**result.value)

    def all(self) -> list[VirtualPhone]:
        with self._manager() as manager:
            return manager.phones()

    def down(self, name: str | None = None) -> Result:
        """Stop it. It keeps its data."""
        with self._manager() as manager:
            return stopping.down(manager, name)

    def wipe(self, name: str | None = None) -> Result:
        """Delete its data and snapshots, once the owner agrees. One that was running is started again."""
        with self._manager() as manager:
            return stopping.wipe(manager, name)

    def destroy(self, name: str | None = None) -> Result:
        """Stop it and delete it, once the owner agrees."""
        with self._manager() as manager:
            return stopping.destroy(manager, name)

    def snapshots(self, name: str | None = None) -> list[str]:
        with self._manager() as manager:
            return snapshots.snapshots(manager, name)

    def save_snapshot(self, snapshot: str, name: str | None = None) -> Result:
        with self._manager() as manager:
            return snapshots.save(manager, name, snapshot)

    def load_snapshot(self, snapshot: str, name: str | None = None) -> Result:
        """Take it back to that state, once the owner agrees."""
        with self._manager() as manager:
            return snapshots.load(manager, name, snapshot)

    def delete_snapshot(self, snapshot: str, name: str | None = None) -> Result:
        """Once the owner agrees."""
        with self._manager() as manager:
            return snapshots.delete(manager, name, snapshot)

    @contextmanager
    def _manager(self) -> Iterator[EmulatorManager]:
        with Home(self._settings) as home:
            yield EmulatorManager(home, wait_options=self._wait_options, watch=Watch(_log.info))
