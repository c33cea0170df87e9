"""adb's server protocol, so that clients reach the simulated phones with no adb installed."""

import asyncio
import json
import re
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from phonewright.sim import control
from phonewright.sim.android.adb.device import DeviceLink
from phonewright.sim.android.adb.services import FEATURES, find_service
from phonewright.sim.android.console import serve_console
from phonewright.sim.android.phone import MODEL, AndroidPhone
from phonewright.sim.android.shell import Stream
from phonewright.sim.core.phone import Phone
from phonewright.sim.core.state import Build, Emulator

LOOPBACK = "127.0.0.1"
PAIRING_CODE = "482913"
_VERSION = 41
_DISCONNECTS = (ConnectionError, asyncio.IncompleteReadError, TimeoutError, asyncio.CancelledError)


class _RequestError(Exception):
    pass


class AdbServer:
    """Stands in for the adb server, and also takes `Remote`'s requests and boots stand-in emulators."""

    def __init__(self, phones: list[AndroidPhone]) -> None:
        self.id = secrets.token_hex(8)
        self.phones = {phone.serial: phone for phone in phones}
        #: The iPhone and the HarmonyOS phone, which adb does not list.
        self.others: dict[str, Phone] = {}
        self.stopped = asyncio.Event()
        self.last_used = time.monotonic()
        self._listening: dict[str, AndroidPhone] = {}
        self._connected: dict[str, AndroidPhone] = {}
        #: The phones that stand-in emulators have run, by the id of their data.
        self._emulated: dict[str, AndroidPhone] = {}

    async def listen_as_device(self, phone: AndroidPhone, port: int) -> int:
        if self._listening.get(f"{LOOPBACK}:{port}") is not phone:
            port = await listen(partial(self._serve_device, phone), port)
            self._listening[f"{LOOPBACK}:{port}"] = phone
        return port

    async def _listen_as_console(self, phone: AndroidPhone, port: int) -> asyncio.Server:
        listener = await asyncio.start_server(partial(serve_console, phone), LOOPBACK, port)
        phone.emulator.console_port = listener.sockets[0].getsockname()[1]
        return listener

    async def _emulate(self, stream: Stream, avd: str, data: str, port: int, token: str, boot_seconds: float) -> None:
        """The phone is attached until its console kills it, or the program that asked for it ends."""
        serial = f"emulator-{port}"
        now = time.monotonic()
        phone = self._emulated.setdefault(data, AndroidPhone(serial, Build()))
        if phone in self.phones.values():
            raise _RequestError("Running multiple emulators with the same AVD is an experimental feature.")
        phone.serial = serial
        snapshots = phone.emulator.snapshots
        phone.emulator = Emulator(avd, token, port, now + boot_seconds / 2, now + boot_seconds, snapshots)
        try:
            console = await self._listen_as_console(phone, port)
        except OSError:
            raise _RequestError(f"The console port {port} is in use.") from None
        self.phones[serial] = phone
        endings = [asyncio.ensure_future(each) for each in (phone.emulator.killed.wait(), stream.reader.read())]
        try:
            await stream.write(b"OKAY")
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        finally:
            console.close()
            del self.phones[serial]
            for ending in endings:
                ending.cancel()
            await asyncio.gather(*endings, return_exceptions=True)

    async def _serve_device(
        self, phone: AndroidPhone, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        with suppress(*_DISCONNECTS):
            await DeviceLink(phone, self.listen_as_device, writer).serve(reader)
        writer.close()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        async def write(data: bytes) -> None:
            # A command runs to its end even when its client has gone.
            if not writer.is_closing():
                writer.write(data)

        self.last_used = time.monotonic()
        with suppress(*_DISCONNECTS, ValueError, OSError):
            try:
                await self._handle(Stream(reader, write))
            except _RequestError as failure:
                await write(b"FAIL" + _block(str(failure)))
            # Closing with unread input would reset the connection and lose the end of the answer.
            writer.write_eof()
            await asyncio.wait_for(reader.read(), 5)
        writer.close()

    async def _handle(self, stream: Stream) -> None:
        request = await _request(stream.reader)
        if request.startswith("host:sim:"):
            answer = control.handle(self.phones | self.others, request.removeprefix("host:sim:"))
            await stream.write(b"OKAY" + json.dumps(answer).encode())
        elif request.startswith("host:sim-emulator:"):
            await self._emulate(stream, **json.loads(request.removeprefix("host:sim-emulator:")))
        elif request.startswith("host:sim-console:"):
            phone = self._ready(request.removeprefix("host:sim-console:"))
            if not phone.build.emulator:
                raise _RequestError("only an emulator has a console")
            if not phone.emulator.console_port:
                await self._listen_as_console(phone, 0)
            await stream.write(b"OKAY" + _block(f"{phone.emulator.console_port} {phone.emulator.token}"))
        elif request == "host:kill":
            await stream.write(b"OKAY")
            self.stopped.set()
        elif chosen := re.fullmatch(r"host:(tport:(?:serial:|any)|transport[:-](?:any)?)(.*)", request):
            phone = self._ready(chosen[2])
            transport_id = (1).to_bytes(8, "little") if chosen[1].startswith("tport") else b""
            await stream.write(b"OKAY" + transport_id)
            service = find_service(phone, await _request(stream.reader), self.listen_as_device)
            if service is None:
                raise _RequestError("closed")
            await stream.write(b"OKAY")
            await service(stream)
        elif waiting := re.fullmatch(r"host(?:-serial:(.+))?:wait-for-\w+-device", request):
            self._ready(waiting[1] or "")
            await stream.write(b"OKAYOKAY")
        else:
            await stream.write(b"OKAY" + _block(self._answer(request)))

    def _answer(self, request: str) -> str:
        if asked := re.fullmatch(r"host(?:-serial:(.+))?:(features|get-state|get-serialno)", request):
            phone = self._ready(asked[1] or "")
            return {"features": FEATURES, "get-state": "device", "get-serialno": phone.serial}[asked[2]]
        verb, _, argument = request.removeprefix("host:").partition(":")
        if verb in ("devices", "devices-l"):
            rows = enumerate((self.phones | self._connected).items(), 1)
            return "".join(_row(number, serial, phone, long=verb != "devices") for number, (serial, phone) in rows)
        if verb in ("connect", "disconnect", "pair"):
            return self._network(verb, argument)
        if answer := {"version": f"{_VERSION:04x}", "host-features": FEATURES, "sim-id": self.id}.get(verb):
            return answer
        raise _RequestError("unknown host service")

    def _network(self, verb: str, argument: str) -> str:
        """Only this simulator's own phones can be connected; nothing is ever dialled."""
        if verb == "pair":
            code, _, address = argument.partition(":")
            if code == PAIRING_CODE and address in self._listening:
                return f"Successfully paired to {address} [guid=adb-sim]"
            return "Failed: Wrong password or connection was dropped."
        if verb == "connect":
            if argument not in self._listening:
                return f"failed to connect to '{argument}': Connection refused"
            already = "already " if argument in self._connected else ""
            self._connected[argument] = self._listening[argument]
            return f"{already}connected to {argument}"
        if not argument:
            self._connected.clear()
        elif not self._connected.pop(argument, None):
            raise _RequestError(f"no such device '{argument}'")
        return f"disconnected {argument or 'everything'}"

    def _ready(self, serial: str) -> AndroidPhone:
        phones = self.phones | self._connected
        if not serial and len(phones) > 1:
            raise _RequestError("more than one device/emulator")
        phone = phones.get(serial or next(iter(phones)))
        if phone is None:
            raise _RequestError(f"device '{serial}' not found")
        if phone.adb_state != "device":
            raise _RequestError("device offline" if phone.adb_state == "offline" else "device unauthorized.")
        return phone


def _row(number: int, serial: str, phone: AndroidPhone, *, long: bool) -> str:
    if not long:
        return f"{serial}\t{phone.adb_state}\n"
    details = f" product:sim model:{MODEL.replace(' ', '_')} device:sim" if phone.adb_state == "device" else ""
    return f"{serial:<22} {phone.adb_state}{details} transport_id:{number}\n"


async def _request(reader: asyncio.StreamReader) -> str:
    return (await reader.readexactly(int(await reader.readexactly(4), 16))).decode(errors="replace")


def _block(text: str) -> bytes:
    return b"%04x%s" % (len(text.encode()), text.encode())


async def listen(serve: Callable[..., Awaitable[None]], port: int = 0) -> int:
    listener = await asyncio.start_server(serve, LOOPBACK, port)
    return int(listener.sockets[0].getsockname()[1])
