"""An agent as the tools know it: its phone, its refs and the limits that it has put on itself."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from phonewright.devices.discovery import open_device
from phonewright.errors import UsageError
from phonewright.gate.gate import Gate
from phonewright.gate.home import Home
from phonewright.policy.restrictions import Restrictions


class Caller:
    """One agent: the phone that it has chosen, and its restrictions."""

    def __init__(self, home: Home, device: str | None, restrictions: Restrictions, *, keeps_phone: bool) -> None:
        """One that does not keep the phone has it for a call at a time, so that several clients can share it."""
        self.device, self.restrictions, self.keeps_phone = device, restrictions, keeps_phone
        self.last_heard = time.monotonic()
        self._home, self._viewer = home, secrets.token_hex(8)
        self._kept: Gate | None = None
        self._lock = threading.RLock()

    @contextmanager
    def gate(self, device: str | None = None) -> Iterator[Gate]:
        if not self.keeps_phone:
            with closing(self._open(device)) as gate:
                yield gate
            return
        # Held throughout, so that the phone cannot be released from under a call that is waiting its turn.
        with self._lock:
            self._kept = self._kept or self._open(device)
            if device not in (None, self._kept.serial):
                raise UsageError(f"This session is on {self._kept.serial}.", "Change phones with phone_pick.")
            yield self._kept

    def pick(self, device: str | None) -> str:
        """The phone that it had is let go only once the new one is held."""
        with self._lock:
            gate = self._kept if self._kept and device in (None, self._kept.serial) else self._open(device)
            gate.hold()
            if gate is not self._kept:
                self.release()
            self._kept, self.device = gate, gate.serial
            return gate.serial

    def release(self) -> str | None:
        with self._lock:
            gate, self._kept = self._kept, None
            if gate:
                gate.close()
            return gate.serial if gate else None

    def keep_hold(self) -> None:
        self.last_heard = time.monotonic()
        if gate := self._kept:
            gate.lease.renew()

    def _open(self, device: str | None) -> Gate:
        found = open_device(self._home.settings, device or self.device)
        return Gate(self._home, found, restrictions=self.restrictions, viewer=self._viewer)
