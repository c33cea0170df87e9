"""Decides when the server runs, and shares it among the processes that use one phone.

Android has one automation connection, so while the server runs, every reader must go through it. The process that
started it holds a lock for as long as it runs. A marker that outlives that lock marks a server that was left behind.
"""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.resident import server
from phonewright.devices.android.resident.rpc import Absent
from phonewright.errors import CannotType, InputRejected, PhonewrightError, WindowChanged

#: An agent that has gone quiet without releasing the phone must not leave the port open.
IDLE_SECONDS = 60
#: After a failure, the stock path is used for this long.
RETRY_SECONDS = 60
WATCH_SECONDS = 1.0
_LOCK_POLL_SECONDS = 0.01


class Keeper:
    """Starts, watches and stops the resident server on one phone."""

    def __init__(self, shell: Shell, home: Path) -> None:
        #: Whether a server may run. A gate sets it, so nothing else ever starts one.
        self.is_permitted: Callable[[], bool] = lambda: False
        self._shell = shell
        self._marker = home / "locks" / f"resident-{hashlib.sha256(shell.serial.encode()).hexdigest()[:16]}"
        self._starter_lock = FileLock(self._marker.with_suffix(".starter"), timeout=0, thread_local=False)
        self._use_lock = FileLock(self._marker.with_suffix(".user"), timeout=shell.server.timeout)
        self._process: server.Process | None = None
        self._used_at = self._retry_at = 0.0
        self._news: list[str] = []

    @property
    def may_be_running(self) -> bool:
        return self._process is not None or self._marker.exists()

    @contextmanager
    def using(self, *, may_start: bool = False) -> Iterator[None]:
        """Hold the server for a call, or raise `Absent`. One that fails is ended, so the stock dump can work."""
        may_start = may_start and time.monotonic() >= self._retry_at and self.is_permitted()
        if not (may_start or self.may_be_running):
            raise Absent
        with self._exclusive() as has_lock:
            if not (has_lock and (self._has_live_starter() or (may_start and self._start()))):
                raise Absent
            try:
                yield
            except (InputRejected, CannotType, WindowChanged):  # the phone's doing, and not the server's
                raise
            except PhonewrightError:
                self._fall_back("The resident server has stopped.")
                raise
            finally:
                self._used_at = time.monotonic()

    def release(self) -> None:
        if self._process:
            with self._exclusive(), suppress(PhonewrightError):
                self._end()

    def evict(self) -> bool:
        """Stop the server, whoever started it. False if none was running."""
        with self._exclusive():
            return self._end()

    def clear_stray(self) -> bool:
        """End a server that no process here started, as after a snapshot. False if there was none."""
        with self._exclusive() as has_lock:
            return has_lock and not self._has_live_starter() and self._end()

    def take_news(self) -> list[str]:
        news = self._news
        self._news = []
        return news

    @contextmanager
    def _exclusive(self) -> Iterator[bool]:
        with ExitStack() as stack:
            try:
                self._marker.parent.mkdir(mode=0o700, exist_ok=True)
                stack.enter_context(self._use_lock.acquire(poll_interval=_LOCK_POLL_SECONDS))
            except OSError:  # another process is stuck, or the folder cannot be written
                pass
            yield self._use_lock.is_locked

    def _has_live_starter(self) -> bool:
        """Whether the process that started the server still runs. If not, the server is ended."""
        if self._process:
            return True
        if self._marker.exists():
            try:
                with self._starter_lock, suppress(PhonewrightError):
                    server.kill(self._shell)
                    self._marker.unlink(missing_ok=True)
            except Timeout:
                return True
        return False

    def _start(self) -> bool:
        try:
            server.local_jar()
            self._starter_lock.acquire()
            self._marker.touch()
            server.kill(self._shell)
            self._process = server.Process(self._shell)
        except (PhonewrightError, OSError) as error:
            why = f"{error.message} {error.remedy}" if isinstance(error, PhonewrightError) else f"{error}."
            self._fall_back(f"The resident server did not start. {why}".strip())
            return False
        self._used_at = time.monotonic()
        threading.Thread(target=self._watch, args=(self._process,), name="resident-server", daemon=True).start()
        return True

    def _watch(self, process: server.Process) -> None:
        with suppress(PhonewrightError):  # with its store closed, nobody is left to want it
            while process.outlasts(WATCH_SECONDS) and time.monotonic() - self._used_at < IDLE_SECONDS:
                if not self.is_permitted():
                    break
        with self._exclusive(), suppress(PhonewrightError):
            if self._process is not process:
                return
            if process.outlasts(_LOCK_POLL_SECONDS) or not self.is_permitted():
                self._end()
            else:
                self._fall_back("The resident server has stopped.")

    def _fall_back(self, why: str) -> None:
        self._retry_at = time.monotonic() + RETRY_SECONDS
        self._news = [f"{why} The slower stock path is in use."]
        with suppress(PhonewrightError):
            self._end()

    def _end(self) -> bool:
        # If the phone cannot be reached, the marker stays, and whoever reaches it next does this.
        process = self._process
        self._process = None
        try:
            was_running = server.kill(self._shell)
            with suppress(OSError):
                self._marker.unlink()
            return was_running
        finally:
            if process:
                process.hang_up()
            self._starter_lock.release()
