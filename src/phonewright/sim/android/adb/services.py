"""The services that a phone's adb daemon offers over either protocol: the shell, `tcpip`, `push` and `pull`."""

import asyncio
import posixpath
import stat
import struct
from collections.abc import Awaitable, Callable
from functools import partial

from bashkit import FileSystem

from phonewright.sim.android import shell
from phonewright.sim.android.phone import AndroidPhone
from phonewright.sim.android.shell import Stream

FEATURES = "shell_v2,cmd"
_STDOUT = 1
_STDERR = 2
_EXIT = 3
# Real clients read each packet into a small fixed buffer.
_PACKET = 4000
_CHUNK = 64 * 1024


Service = Callable[[Stream], Awaitable[None]]
Listen = Callable[[AndroidPhone, int], Awaitable[int]]


def find_service(phone: AndroidPhone, name: str, listen: Listen) -> Service | None:
    head, _, argument = name.partition(":")
    kind, *options = head.split(",")
    if kind in ("shell", "exec") and argument:
        return partial(_command, phone, argument, "v2" in options, kind == "exec" or "pty" in options)
    if kind == "sync":
        return partial(_sync, phone)
    if kind == "tcpip" and argument.isdecimal():
        return partial(_tcpip, phone, int(argument), listen)
    return None


async def _command(phone: AndroidPhone, command: str, framed: bool, has_terminal: bool, stream: Stream) -> None:
    async def send(kind: int, data: bytes) -> None:
        packets = [data[at : at + _PACKET] for at in range(0, len(data), _PACKET)]
        if not cut_after:
            await stream.write(b"".join(struct.pack("<BI", kind, len(p)) + p for p in packets) if framed else data)

    phone.counts["round_trips"] += 1
    if await phone.faults.drops(command):
        return
    cut_after = phone.faults.fires("cut_after", command)
    stdout, stderr = partial(send, _STDOUT), partial(send, _STDERR)
    status = await shell.run(phone, command, stream.reader, stdout, stderr, has_terminal=has_terminal)
    if framed:
        await send(_EXIT, bytes([status & 0xFF]))


async def _tcpip(phone: AndroidPhone, port: int, listen: Listen, stream: Stream) -> None:
    try:
        await listen(phone, port)
    except OSError as error:
        await stream.write(f"error: {error.strerror}\n".encode())
    else:
        await stream.write(f"restarting in TCP mode port: {port}\n".encode())


async def _sync(phone: AndroidPhone, stream: Stream) -> None:
    reader, write = stream
    while True:
        verb, length = struct.unpack("<4sI", await reader.readexactly(8))
        if verb == b"QUIT":
            return
        argument = (await reader.readexactly(length)).decode(errors="replace")
        disk, path = phone.locate(argument)
        try:
            if verb == b"STAT":
                await write(b"STAT" + _status(disk, path))
            elif verb == b"LIST":
                for name in [entry["name"] for entry in disk.read_dir(path)] if disk.exists(path) else []:
                    await write(b"DENT" + _status(disk, posixpath.join(path, name)) + _sized(name.encode()))
                await write(b"DONE" + bytes(16))
            elif verb == b"RECV":
                data = disk.read_file(path)
                await write(b"".join(b"DATA" + _sized(data[at : at + _CHUNK]) for at in range(0, len(data), _CHUNK)))
                await write(b"DONE" + bytes(4))
            elif verb == b"SEND":
                phone.write_file(argument.rpartition(",")[0], await _receive(reader))
                await write(b"OKAY" + bytes(4))
        except RuntimeError as error:  # how the virtual disk reports a missing file or a full one
            await write(b"FAIL" + _sized(str(error).encode()))
            return


def _sized(data: bytes) -> bytes:
    return struct.pack("<I", len(data)) + data


def _status(disk: FileSystem, path: str) -> bytes:
    if not disk.exists(path):
        return bytes(12)
    found = disk.stat(path)
    kind = stat.S_IFDIR if found["file_type"] == "directory" else stat.S_IFREG
    return struct.pack("<3I", kind | found["mode"], found["size"], int(found["modified"]))


async def _receive(reader: asyncio.StreamReader) -> bytes:
    data = bytearray()
    while True:
        verb, length = struct.unpack("<4sI", await reader.readexactly(8))
        if verb != b"DATA":
            return bytes(data)
        data += await reader.readexactly(length)
