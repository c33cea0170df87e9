"""adb's device protocol: what a real adb server speaks after `adb connect`."""

import asyncio
import itertools
import struct
from contextlib import suppress
from dataclasses import dataclass, field

from phonewright.sim.android.adb.services import FEATURES, Listen, Service, find_service
from phonewright.sim.android.phone import MODEL, AndroidPhone
from phonewright.sim.android.shell import Stream

_VERSION = 0x01000001
_MAX_DATA = 256 * 1024
_HEADER = struct.Struct("<4s5I")


@dataclass
class _Channel:
    remote: int
    reader: asyncio.StreamReader = field(default_factory=asyncio.StreamReader)
    acknowledged: asyncio.Event = field(default_factory=asyncio.Event)
    closed: bool = False

    def close(self) -> None:
        self.closed = True
        self.reader.feed_eof()
        self.acknowledged.set()


class DeviceLink:
    """One connection from an adb server, carrying many streams. Each write waits for the other side's OKAY."""

    def __init__(self, phone: AndroidPhone, listen: Listen, writer: asyncio.StreamWriter) -> None:
        self._phone = phone
        self._listen = listen
        self._writer = writer
        self._channels: dict[int, _Channel] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._ids = itertools.count(1)
        self._most_data = _MAX_DATA

    async def serve(self, reader: asyncio.StreamReader) -> None:
        try:
            while True:
                verb, first, second, length, _, _ = _HEADER.unpack(await reader.readexactly(_HEADER.size))
                if length > 4 * _MAX_DATA:
                    return
                self._handle(verb, first, second, await reader.readexactly(length))
        finally:
            for channel in self._channels.values():
                channel.close()

    def _handle(self, verb: bytes, first: int, second: int, data: bytes) -> None:
        if verb == b"CNXN":
            self._most_data = min(second, _MAX_DATA)
            banner = f"device::ro.product.name=sim;ro.product.model={MODEL};ro.product.device=sim;features={FEATURES}"
            self._send(b"CNXN", _VERSION, self._most_data, banner.encode())
        elif verb == b"OPEN":
            self._open(first, data.rstrip(b"\0").decode(errors="replace"))
        elif (channel := self._channels.get(second)) and not channel.closed:
            if verb == b"WRTE":
                channel.reader.feed_data(data)
                self._send(b"OKAY", second, first)
            elif verb == b"OKAY":
                channel.acknowledged.set()
            elif verb == b"CLSE":
                channel.close()

    def _open(self, remote: int, name: str) -> None:
        service = find_service(self._phone, name, self._listen)
        if service is None:
            self._send(b"CLSE", 0, remote)
            return
        local = next(self._ids)
        self._channels[local] = _Channel(remote)
        self._send(b"OKAY", local, remote)
        task = asyncio.create_task(self._run(local, service))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _run(self, local: int, service: Service) -> None:
        channel = self._channels[local]

        async def write(data: bytes) -> None:
            for at in range(0, len(data), self._most_data):
                if not channel.closed:
                    channel.acknowledged.clear()
                    self._send(b"WRTE", local, channel.remote, data[at : at + self._most_data])
                    await channel.acknowledged.wait()

        with suppress(asyncio.IncompleteReadError):
            await service(Stream(channel.reader, write))
        self._send(b"CLSE", local, channel.remote)
        del self._channels[local]

    def _send(self, verb: bytes, first: int, second: int, data: bytes = b"") -> None:
        magic = int.from_bytes(verb, "little") ^ 0xFFFFFFFF
        # Only the greeting is summed: the version that it agrees on has no checksums.
        checksum = sum(data) if verb == b"CNXN" else 0
        if not self._writer.is_closing():
            self._writer.write(_HEADER.pack(verb, first, second, len(data), checksum, magic) + data)
