"""Decides when the server runs, and shares it among the processes that use one phone.

Android has one automation connection, so while the server runs, every reader must go through it. The process that
started it holds a lock for as long as it runs. A note that outlives that lock marks a server that was left behind.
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
    def __init__(self, shell: Shell, home: Path) -> None:
        #: Whether a server may run. A gate sets it, so nothing else ever starts one.
        self.is_permitted: Callable[[], bool] = lambda: False
        self._shell = shell
        self._note = home / "locks" / f"resident-{hashlib.sha256(shell.serial.encode()).hexdigest()[:16]}"
        self._starter = FileLock(self._note.with_suffix(".starter"), timeout=0, thread_local=False)
        self._user = FileLock(self._note.with_suffix(".user"), timeout=shell.server.timeout)
        self._process: server.Process | None = None
        self._used_at = self._retry_at = 0.0
        self._news: list[str] = []

    @property
    def may_be_running(self) -> bool:
        return self._process is not None or self._note.exists()

    @contextmanager
    def using(self, *, may_start: bool = False) -> Iterator[None]:
        """Nobody stops the server meanwhile. One that fails is ended, so that the stock dump can work again."""
        may_start = may_start and time.monotonic() >= self._retry_at and self.is_permitted()
        if not (may_start or self.may_be_running):
            raise Absent
        with self._alone() as is_alone:
            if not (is_alone and (self._is_kept() or (may_start and self._start()))):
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
        """Stop the server if it was started here."""
        if self._process:
            with self._alone(), suppress(PhonewrightError):
                self._end()

    def evict(self) -> bool:
        """Stop it whoever started it. False if none was running."""
        with self._alone():
            return self._end()

    def clear_stray(self) -> bool:
        """End one that nobody here keeps, such as one that a snapshot brought back. False if there was none."""
        with self._alone() as is_alone:
            return is_alone and not self._is_kept() and self._end()

    def take_news(self) -> list[str]:
        news, self._news = self._news, []
        return news

    @contextmanager
    def _alone(self) -> Iterator[bool]:
        with ExitStack() as stack:
            try:
                self._note.parent.mkdir(mode=0o700, exist_ok=True)
                stack.enter_context(self._user.acquire(poll_interval=_LOCK_POLL_SECONDS))
            except OSError:  # another process is stuck, or the folder cannot be written
                pass
            yield self._user.is_locked

    def _is_kept(self) -> bool:
        """By a live process. A server whose process has died is ended."""
        if self._process:
            return True
        if self._note.exists():
            try:
                with self._starter, suppress(PhonewrightError):
                    server.kill(self._shell)
                    self._note.unlink(missing_ok=True)
            except Timeout:
                return True
        return False

    def _start(self) -> bool:
        try:
            server.local_jar()
            self._starter.acquire()
            self._note.touch()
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
        with self._alone(), suppress(PhonewrightError):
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
        """If the phone cannot be reached, the note stays, and whoever reaches it next does this."""
        process, self._process = self._process, None
        try:
            was_running = server.kill(self._shell)
            with suppress(OSError):
                self._note.unlink()
            return was_running
        finally:
            if process:
                process.hang_up()
            self._starter.release()
