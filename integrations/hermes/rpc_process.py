"""A `phonewright` command that stays running, and answers JSON-RPC a line at a time."""

import itertools
import json
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import program
from .program import PluginError

_IDLE_SECONDS = 1800
_POLL_SECONDS = 0.2


class RpcProcess:
    """Sends requests to one such process. It ends on `close`, after a long idle time, or with Hermes."""

    def __init__(self, *arguments: str, first_line: str | None = None, folder: Path | None = None) -> None:
        # Not a pipe, which would fill up.
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = program.start("--json", *arguments, stdin=subprocess.PIPE, stderr=self._errors, cwd=folder)
        self._numbers = itertools.count(1)
        self._lock = threading.RLock()
        self._awaited: dict[int, Future[dict[str, Any]]] = {}
        self._last_used = time.monotonic()
        self._ended = threading.Event()
        self._why_it_ended = PluginError("The phonewright program has ended.")
        self.is_open = True
        if first_line is not None:
            self._write(first_line)
        for job in (self._read, self._close_when_idle):
            threading.Thread(target=job, daemon=True).start()

    def ask(self, method: str, params: dict[str, Any], gives_up: Callable[[], bool] = lambda: False) -> dict[str, Any]:
        """Send a request once, and wait. After a `PluginError`, it may or may not have been carried out."""
        number = next(self._numbers)
        answer = Future[dict[str, Any]]()
        self._awaited[number] = answer
        try:
            self._send(id=number, method=method, params=params)
            while not wait([answer], _POLL_SECONDS).done:
                if self._ended.is_set() and not answer.done():
                    raise self._why_it_ended
                if gives_up():
                    self.tell("notifications/cancelled", requestId=number)
                    raise PluginError("The call was interrupted.", "interrupted")
        finally:
            del self._awaited[number]
            self._last_used = time.monotonic()
        if "result" not in (said := answer.result()):
            raise PluginError(said["error"]["message"])
        return dict(said["result"])

    def tell(self, method: str, **params: object) -> None:
        self._send(method=method, params=params)

    def close(self) -> None:
        with self._lock, suppress(OSError):
            self.is_open = False
            assert self._process.stdin
            self._process.stdin.close()

    def _send(self, **message: object) -> None:
        self._write(json.dumps({"jsonrpc": "2.0", **message}))

    def _write(self, line: str) -> None:
        # If it has ended, the reader finds out why.
        with self._lock, suppress(OSError, ValueError):
            print(line, file=self._process.stdin, flush=True)

    def _read(self) -> None:
        line = ""
        with self._process, self._errors:
            for line in self._process.stdout or ():
                with suppress(ValueError, LookupError, TypeError):
                    said = json.loads(line)
                    self._awaited[said["id"]].set_result(said)
            self.close()
            self._errors.seek(0)
            self._why_it_ended = PluginError.of(line, self._errors.read().decode(errors="replace"))
            self._ended.set()

    def _close_when_idle(self) -> None:
        while not self._ended.wait(60):
            if not self._awaited and time.monotonic() - self._last_used > _IDLE_SECONDS:
                self.close()
