"""The agents behind one connection or one token, each with its phone, its refs and its restrictions."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from phonewright.devices.discovery import open_device
from phonewright.errors import DeviceBusy, NoSession, UsageError
from phonewright.gate import Gate, Home
from phonewright.policy.rules import Restrictions
from phonewright.tools.pending_calls import PendingCalls

_MOST_SESSIONS = 200


class Caller:
    """One agent: the phone that it has chosen, and its restrictions."""

    def __init__(self, home: Home, device: str | None, restrictions: Restrictions, *, keeps_phone: bool) -> None:
        """Without `keeps_phone`, it holds the phone for one call at a time, so that clients can share it."""
        self.device = device
        self.restrictions = restrictions
        self.keeps_phone = keeps_phone
        self.last_heard = time.monotonic()
        self.pending_calls = PendingCalls()
        self._home = home
        self._viewer = secrets.token_hex(8)
        self._kept: Gate | None = None
        self._lock = threading.RLock()

    @contextmanager
    def gate(self, device: str | None = None) -> Iterator[Gate]:
        if not self.keeps_phone:
            with closing(self._open(device)) as gate:
                yield gate
            return
        # Held throughout, so that the phone cannot be released from under a call that is waiting for it.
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
            self._kept = gate
            self.device = gate.serial
            return gate.serial

    def release(self) -> str | None:
        with self._lock:
            gate = self._kept
            self._kept = None
            if gate:
                self.pending_calls.drop()
                gate.close()
            return gate.serial if gate else None

    def keep_hold(self) -> None:
        self.last_heard = time.monotonic()
        if gate := self._kept:
            gate.lease.renew()

    def _open(self, device: str | None) -> Gate:
        found = open_device(self._home.settings, device or self.device)
        return Gate(self._home, found, restrictions=self.restrictions, viewer=self._viewer)


class Sessions:
    """Finds the caller for a session handle. Over stdio there is one client, which needs no handle."""

    def __init__(self, home: Home, device: str | None, ceiling: Restrictions, *, is_shared: bool) -> None:
        self._home = home
        self.is_shared = is_shared
        self._unnamed = Caller(home, device, Restrictions(ceiling), keeps_phone=not is_shared)
        self._named: dict[str, Caller] = {}
        self._lock = threading.Lock()

    def caller(self, handle: str | None) -> Caller:
        unnamed = self._unnamed
        # A server runs for months, and one task's restrictions must not bind every later one.
        if self.is_shared and any(unnamed.restrictions) and self._is_idle(unnamed):
            unnamed.restrictions.lift()
        caller = unnamed if handle is None else self._named.get(handle)
        if caller is None:
            raise NoSession(
                "That session has ended: it was released, or the server was restarted or given a new token.",
                "Call phone_pick for a new one, and observe before acting.",
            )
        caller.last_heard = time.monotonic()
        unnamed.last_heard = caller.last_heard
        return caller

    def device_of(self, handle: str | None) -> str | None:
        """Asking is not a sign that the caller is at work."""
        return (self._named.get(handle or "") or self._unnamed).device

    def begin(self, device: str | None) -> tuple[str, str]:
        """A new caller's handle, and the phone that it now holds."""
        if len(named := dict(self._named)) >= _MOST_SESSIONS:
            if (oldest := next(filter(self._is_idle, named.values()), None)) is None:
                raise DeviceBusy(f"{_MOST_SESSIONS} sessions are open.", "End one with phone_release.")
            self.end(oldest)
        caller = Caller(self._home, self._unnamed.device, Restrictions(self._unnamed.restrictions), keeps_phone=True)
        serial = caller.pick(device)
        handle = f"s{secrets.token_hex(12)}"
        with self._lock:
            self._named[handle] = caller
        return handle, serial

    def end(self, caller: Caller) -> str | None:
        """Ends a session, and returns the serial that it held."""
        with self._lock:
            self._named = {handle: each for handle, each in self._named.items() if each is not caller}
        serial = caller.release()
        # A call of its own that was still on its way must not take the phone for good.
        caller.keeps_phone = not self.is_shared
        return serial

    def close(self) -> None:
        for caller in [self._unnamed, *self._named.values()]:
            self.end(caller)

    def _is_idle(self, caller: Caller) -> bool:
        return time.monotonic() - caller.last_heard > self._home.policy().idle_minutes * 60
