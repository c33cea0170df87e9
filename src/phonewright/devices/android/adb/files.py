"""Files on the phone, through adb's file service."""

import posixpath
import re
import secrets
import struct
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from phonewright.devices.android.adb.shell import Shell, TimedShell, line, run_each
from phonewright.devices.connection import Connection
from phonewright.errors import DeviceError, InputRejected, PhonewrightError

#: What our own files on the phone are called. Screens and recordings are in them, unmasked.
OWN_PREFIX = "phonewright-"
SCRATCH = f"/data/local/tmp/{OWN_PREFIX}"
_CHUNK = 64 * 1024
_READABLE_FILE = 0o100644
_TIDYING_SECONDS = 3


@dataclass(frozen=True)
class Located:
    #: With its links followed, where it exists.
    path: str
    #: "file", "directory", "other", or "" if nothing is there.
    kind: str
    size: int


def locate(shell: Shell, path: str) -> Located:
    resolve = line("readlink", "-f", path)
    real, status = run_each(shell, resolve, f"real=$({resolve}) && stat -c '%s %F' \"$real\"")
    path = real.removesuffix("\n") if real.startswith("/") else path
    if not (found := re.fullmatch(r"(\d+) (regular|directory)?.*\n", status)):
        return Located(path, "", 0)
    return Located(path, {"regular": "file", "directory": "directory"}.get(found[2], "other"), int(found[1]))


def pull(shell: TimedShell, path: str, most_bytes: int) -> bytes:
    content = bytearray()
    with shell.service("sync:") as connection:
        connection.send(_packet(b"RECV", path.encode()))
        while (head := _read_header(connection))[0] == b"DATA":
            if len(content) + head[1] > most_bytes:
                raise DeviceError(f"{path} is larger than {most_bytes >> 20} MiB.", "Use `adb pull` for it.")
            content += connection.read(head[1])
        if head[0] != b"DONE":
            raise DeviceError(f"{path} cannot be read on the phone: {_reason(connection, head[1])}.")
    return bytes(content)


def push(shell: TimedShell, source: IO[bytes], path: str) -> None:
    """Copy a file to the phone, under another name first so that a broken transfer leaves the old one."""
    draft = posixpath.join(posixpath.dirname(path), f"{OWN_PREFIX}{secrets.token_hex(4)}.part")
    moved = run_on_copy(shell, source, draft, line("mv", "-f", draft, path))
    if moved.strip():
        raise DeviceError(f"{path} could not be put in place: {moved.strip()[:300]}")


def run_on_copy(shell: TimedShell, source: IO[bytes], path: str, script: str) -> str:
    """Copy a file to the phone, run our own script, and remove the copy. Returns what the script said."""
    try:
        _send(shell, source, path)
    except PhonewrightError as error:
        remove(shell, path)
        # Without the script, nothing has changed.
        raise InputRejected(error.message, error.remedy) from None
    return shell.script(f"{script}; {line('rm', '-f', path)}").text


def remove(shell: Shell, path: str) -> None:
    """Delete a file if possible, even when the shell's deadline has passed."""
    with suppress(PhonewrightError):
        shell.server.shell(shell.serial, line("rm", "-f", path), _TIDYING_SECONDS)


def _send(shell: TimedShell, source: IO[bytes], path: str) -> None:
    source.seek(0)
    with shell.service("sync:") as connection:
        connection.send(_packet(b"SEND", f"{path},{_READABLE_FILE}".encode()))
        while chunk := source.read(_CHUNK):
            connection.send(_packet(b"DATA", chunk))
        connection.send(struct.pack("<4sI", b"DONE", int(time.time())))
        if (head := _read_header(connection))[0] != b"OKAY":
            raise DeviceError(f"The phone did not take the file: {_reason(connection, head[1])}.")


def _packet(verb: bytes, data: bytes) -> bytes:
    return struct.pack("<4sI", verb, len(data)) + data


def _read_header(connection: Connection) -> tuple[bytes, int]:
    verb, length = struct.unpack("<4sI", connection.read(8))
    return verb, length


def _reason(connection: Connection, length: int) -> str:
    return connection.read(min(length, 300)).decode(errors="replace").rstrip(". \n")
