"""Virtual phones from Python."""

import logging
from collections.abc import Callable
from os import PathLike
from typing import TypeVar

from phonewright.config import load_settings
from phonewright.devices.sdk.programs import Watch
from phonewright.gate import Home, Result, WaitOptions
from phonewright.virtual import snapshots, starting, stopping
from phonewright.virtual.machine import VirtualPhone
from phonewright.virtual.manager import EmulatorManager

Outcome = TypeVar("Outcome")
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
        result = self._run(starting.up, name, spec)
        for note in result.notes:
            _log.info("%s", note)
        return VirtualPhone(**result.value)

    def all(self) -> list[VirtualPhone]:
        return self._run(EmulatorManager.phones)

    def down(self, name: str | None = None) -> Result:
        """Stop it. It keeps its data."""
        return self._run(stopping.down, name)

    def wipe(self, name: str | None = None) -> Result:
        """Delete its data and snapshots, once the owner agrees. One that was running is started again."""
        return self._run(stopping.wipe, name)

    def destroy(self, name: str | None = None) -> Result:
        """Stop it and delete it, once the owner agrees."""
        return self._run(stopping.destroy, name)

    def snapshots(self, name: str | None = None) -> list[str]:
        return self._run(snapshots.snapshots, name)

    def save_snapshot(self, snapshot: str, name: str | None = None) -> Result:
        return self._run(snapshots.save, name, snapshot)

    def load_snapshot(self, snapshot: str, name: str | None = None) -> Result:
        """Take it back to that state, once the owner agrees."""
        return self._run(snapshots.load, name, snapshot)

    def delete_snapshot(self, snapshot: str, name: str | None = None) -> Result:
        """Delete it, once the owner agrees."""
        return self._run(snapshots.delete, name, snapshot)

    def _run(self, operation: Callable[..., Outcome], *args: object) -> Outcome:
        with Home(self._settings) as home:
            return operation(EmulatorManager(home, wait_options=self._wait_options, watch=Watch(_log.info)), *args)
