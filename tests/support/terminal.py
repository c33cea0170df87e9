"""The program at a real pseudo-terminal."""

import os
import subprocess
from contextlib import contextmanager, suppress

import pytest

from support.cli import PROGRAM

pty = pytest.importorskip("pty", reason="Windows has no pseudo-terminals", exc_type=ImportError)


class Terminal:
    def __init__(self, process, descriptor):
        self.process, self._descriptor, self._shown = process, descriptor, b""

    def _read(self):
        with suppress(OSError):
            self._shown += (more := os.read(self._descriptor, 4096))
            return more
        return b""

    def wait_for(self, prompt):
        while prompt.encode() not in self._shown:
            assert self._read(), self._shown.decode()

    def answer(self, prompt, line):
        self.wait_for(prompt)
        os.write(self._descriptor, f"{line}\n".encode())

    def end(self):
        while self._read():
            pass
        return self.process.wait(), self._shown.decode()


@contextmanager
def terminal(*arguments):
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [*PROGRAM, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    )
    os.close(theirs)
    try:
        yield Terminal(process, ours)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
