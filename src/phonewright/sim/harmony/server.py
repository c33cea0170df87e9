"""hdc's server protocol: packets with their length in front, a greeting, one command, and text in answer."""

import asyncio
from contextlib import suppress

from bashkit import Bash, CommandContext, ExecutionProfile

from phonewright.sim.harmony.phone import HarmonyPhone
from phonewright.sim.harmony.system import PROGRAMS
from phonewright.sim.harmony.uitest import uitest

#: The one address at which the phone can be "connected". Nothing is ever dialled.
NETWORK_KEY = "192.0.2.7:5555"
_KEY = "sim"
_BANNER = b"OHOS HDC".ljust(12, b"\0")
_PACKET = 2**15
_MAX_REQUEST = 2**16


class HdcServer:
    """Stands in for the hdc server of one phone: lists it, connects it and runs its shell."""

    def __init__(self, phone: HarmonyPhone) -> None:
        self._phone = phone

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        async def receive() -> bytes:
            return await reader.readexactly(min(int.from_bytes(await reader.readexactly(4), "big"), _MAX_REQUEST))

        def send(data: bytes) -> None:
            for piece in (data[at : at + _PACKET] for at in range(0, len(data), _PACKET)):
                writer.write(len(piece).to_bytes(4, "big") + piece)

        with suppress(OSError, EOFError, asyncio.CancelledError):
            send(_BANNER + (7).to_bytes(4, "big").ljust(32, b"\0"))
            if (greeting := await receive()).startswith(_BANNER[:8]):
                key = _text(greeting[len(_BANNER) :])
                # A phone that cannot be reached is refused before any command is read.
                send(self._refusal(key).encode() or await self._answer(key, _text(await receive())))
            # Closing with unread input would reset the connection and lose the answer.
            writer.write_eof()
            await asyncio.wait_for(reader.read(), 5)
        writer.close()

    @property
    def _keys(self) -> list[str]:
        return [_KEY, NETWORK_KEY] if self._phone.is_on_network else [_KEY]

    def _refusal(self, key: str) -> str:
        if key not in ("", "any", *self._keys):
            return "[Fail]Not match target founded, check connect-key please\r\n"
        if key and self._phone.adb_state == "unauthorized":
            return "[Fail][E000002]:The device unauthorized.\r\n"
        return "[Fail][E001005] Device not found or connected\r\n" if key and self._phone.adb_state != "device" else ""

    async def _answer(self, key: str, command: str) -> bytes:
        phone = self._phone
        if not command.startswith("shell "):
            answer = self._host_command(command)
            return (answer if answer.endswith("\n") else f"{answer}\r\n").encode()
        phone.counts["round_trips"] += 1
        if not key or phone.faults.fires("hdc_not_ready", command):
            return b"[Fail]ExecuteCommand need connect-key? please confirm a device by help info\r\n"
        if await phone.faults.drops(command):
            return b""
        output = await self._shell(command.removeprefix("shell "))
        return b"" if phone.faults.fires("cut_after", command) else output

    def _host_command(self, command: str) -> str:
        phone = self._phone
        state = self._phone.adb_state.title().replace("Device", "Connected")
        match command.split():
            case ["list", "targets"]:
                return "".join(f"{key}\n" for key in self._keys) if state == "Connected" else "[Empty]"
            case ["list", "targets", "-v"]:
                rows = [f"{key}\t\t{'USB' if key == _KEY else 'TCP'}\t{state}\tlocalhost\thdc" for key in self._keys]
                return "\n".join([*rows, "COM1\t\tUART\tReady\tunknown...\thdc\n"])
            case ["tconn", address, "-remove"]:
                if address not in self._keys[1:]:
                    return "[Fail]No target available"
                phone.is_on_network = False
                return ""
            case ["tconn", address]:
                if address != NETWORK_KEY:
                    return "[Fail]Connect failed"
                was_connected = phone.is_on_network
                phone.is_on_network = True
                return "[Info]Target is connected, repeat operation" if was_connected else "Connect OK"
        return "[Fail]Unknown command..."

    async def _shell(self, command: str) -> bytes:
        """As with hdc, stdout and stderr come merged, with no exit status."""
        output = bytearray()

        async def collect(data: bytes) -> None:
            output.extend(data)

        shell = Bash(username="shell", cwd="/", profile=ExecutionProfile.Interactive)
        shell.mount("/data", self._phone.disks["/data"])
        for name in (*PROGRAMS, "uitest"):
            shell.add_command(name, self._invoke)
        result = await shell.execute(command, stdout=collect, stderr=collect, capture=0)
        return bytes(output) + (f"/bin/sh: {result.error}\n".encode() if result.error else b"")

    async def _invoke(self, context: CommandContext) -> int:
        phone = self._phone
        name = context.name
        args = list(context.argv)
        phone.commands.append([name, *args])
        phone.catch_up()
        output = uitest(phone, args, context.fs) if name == "uitest" else PROGRAMS[name](phone, args)
        await context.stdout.write(f"{output}\n".encode())
        return 0


def _text(data: bytes) -> str:
    return data.partition(b"\0")[0].decode(errors="replace")
