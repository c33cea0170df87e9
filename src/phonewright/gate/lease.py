"""One writer for each phone, across processes."""

import hashlib
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from phonewright.advice import Advice
from phonewright.errors import DeviceBusy
from phonewright.store import Store
from phonewright.store.processes import Hold, Holds

_POLL_SECONDS = 0.05


class Lease:
    """A holder keeps the phone until it lets go, dies or has been idle for too long.

    The claim is a row in the store. Each holder also locks a file of its own, which the system unlocks
    when the process dies: that is how others tell a crashed holder from a quiet one.
    """

    def __init__(self, store: Store, serial: str, *, taken_over: bool = False) -> None:
        """The lease for a phone that is `taken_over` can be had only then, which is when no other can."""
        self._holds = Holds(store)
        self._is_for_takeover = taken_over
        self._store = store
        self._serial = serial
        self._holder = secrets.token_hex(8)
        self._folder = store.folder("locks")
        self._alive = FileLock(self._folder / f"holder-{self._holder}", thread_local=False)
        self._reading = FileLock(self._folder / f"read-{hashlib.sha256(serial.encode()).hexdigest()[:16]}")

    def claim(self, idle_seconds: float, seconds: float) -> bool:
        """Take or keep the phone. True if someone else may have used it since we last did."""
        deadline = time.monotonic() + seconds
        while True:
            with self._store.explained(), self._store.transaction():
                self.check_takeover()
                held = self._held()
                is_ours = held is not None and held.holder == self._holder
                if held is None or is_ours or time.time() - held.at > idle_seconds or self._is_dead(held.holder):
                    if not is_ours:
                        self._arrive()
                        self.drop_all()
                    self._holds.take(self._serial, self._holder)
                    return not is_ours
            if time.monotonic() >= deadline:
                holder = "another caller" if held.pid == os.getpid() else f"process {held.pid}"
                raise DeviceBusy(
                    f"{self._serial} is being driven by {holder}.",
                    f"Try again when it has finished, or has been idle for {idle_seconds / 60:g} minutes.",
                )
            time.sleep(_POLL_SECONDS)

    def renew(self) -> bool:
        """Show that we are not idle. False if the phone is no longer ours."""
        return self._holds.renew(self._serial, self._holder)

    def confirm(self) -> None:
        self.check_takeover()
        if not self.renew():
            raise DeviceBusy(f"Someone else has had {self._serial} since this work began.", "Observe, then go on.")

    def check_takeover(self) -> None:
        is_taken_over = self._store.is_taken_over(self._serial)
        if is_taken_over and not self._is_for_takeover:
            raise DeviceBusy(f"The owner has taken over {self._serial}.", Advice.WAIT_FOR_HAND_BACK())
        if self._is_for_takeover and not is_taken_over:
            raise DeviceBusy(f"{self._serial} has not been taken over.", "Take over first, so that no agent acts too.")

    @property
    def is_paused(self) -> bool:
        return not self._is_for_takeover and any(map(self._store.pauses.get, self._store.names_of(self._serial)))

    def drop_all(self) -> None:
        """Whoever holds the phone, by any of its names, loses it."""
        for name in self._store.names_of(self._serial):
            self._holds.drop(name)

    def is_held(self) -> bool:
        """By anyone who is still alive."""
        with self._store.explained(), self._store.transaction():
            held = self._held()
            return held is not None and not self._is_dead(held.holder)

    def is_in_use(self, idle_seconds: float) -> bool:
        """Whether the phone is still ours to drive. Asking does not count as using it."""
        held = self._held() if self._alive.is_locked else None
        return held is not None and held.holder == self._holder and time.time() - held.at <= idle_seconds

    def release(self) -> None:
        if self._alive.is_locked:
            # The file goes first: that frees the phone even if the store cannot be written.
            self._alive.release()
            self._remove_file(self._holder)
            self._holds.drop(self._serial, self._holder)

    @contextmanager
    def reading(self, seconds: float) -> Iterator[None]:
        """Anyone may read, one at a time: Android kills a second dump."""
        try:
            self._reading.acquire(seconds, _POLL_SECONDS)
        except Timeout:
            raise DeviceBusy(f"Another process has been reading {self._serial} for too long.", "Try again.") from None
        try:
            yield
        finally:
            self._reading.release()

    def _held(self) -> Hold | None:
        holds = filter(None, map(self._holds.on, self._store.names_of(self._serial)))
        return max(holds, key=lambda hold: hold.at, default=None)

    def _arrive(self) -> None:
        """Only with the store's write lock held, so that nobody takes a file that is about to be locked for stale."""
        for path in self._folder.glob("holder-*"):
            self._is_dead(path.name.removeprefix("holder-"))
        if not self._alive.is_locked:
            self._alive.acquire()

    def _is_dead(self, holder: str) -> bool:
        """A dead holder's file is also cleared away."""
        try:
            with FileLock(self._folder / f"holder-{holder}", timeout=0):
                pass
        except Timeout:
            return False
        self._remove_file(holder)
        return True

    def _remove_file(self, holder: str) -> None:
        with suppress(OSError):
            (self._folder / f"holder-{holder}").unlink()
