"""A client of the hdc server's socket. The `hdc` program would show typed text in this computer's list of processes.

`DeviceUnavailable` means that a command was never sent. `LinkLost` and `DeviceTimeout` mean that it may have run.
"""

import re
import secrets
import select
import shutil
import struct
import subprocess
from contextlib import closing, suppress
from dataclasses import dataclass

from phonewright.config import Settings
from phonewright.devices.android.adb.shell import line
from phonewright.devices.connection import MOST_OUTPUT, Connection, start_server
from phonewright.errors import DeviceError, DeviceTimeout, DeviceUnavailable, LinkLost

INSTALL_REMEDY = "Install hdc, from DevEco Studio or its command-line tools, and put it on PATH or in PHONEWRIGHT_HDC."
ATTACH_REMEDY = "Turn on USB debugging in the phone's Developer options and plug it in, or try --device hdc:sim."
_USUAL_PORT = 8710
_BANNER = b"OHOS HDC"
_BANNER_SIZE = 12
_KEY_SIZE = 32
#: The server hands the connection to the phone's thread and does not say when. hdc's own client pauses too.
_HAND_OVER_SECONDS = (0.01, 0.1, 0.5)
_TOO_SOON = "[Fail]ExecuteCommand need connect-key"
#: What the server says in place of passing a command on. Any other failure may have come after it ran.
_NEVER_SENT = re.compile(
    r"\[Fail\](\[E\d+\])?:? ?(Not match target|Device not found|Bind tar\w+ session is dead"
    r"|ExecuteCommand need connect-key|(The )?device unauthorized|Unauthorized)",
    re.I,
)


@dataclass(frozen=True)
class HdcServer:
    """The hdc server on this computer. Each request has a connection of its own."""

    port: int
    timeout: float
    #: Run to start a server when nothing is listening.
    program: str | None = None

    @classmethod
    def find(cls, settings: Settings) -> "HdcServer | None":
        """The configured server. None on a computer with no hdc, where its usual port may be anything's."""
        program = shutil.which(settings.hdc or "hdc")
        is_set_up = program or settings.hdc_port
        return cls(settings.hdc_port or _USUAL_PORT, settings.command_timeout, program) if is_set_up else None

    def query(self, command: str) -> str:
        return self._exchange("", command, self.timeout).strip()

    def shell(self, key: str, script: str, extra_seconds: float = 0) -> str:
        """Run a quoted command line, and return its output. An end mark shows that none of it was cut."""
        end = f"end-{secrets.token_hex(8)}"
        command = f"shell {{ {script}; }} 2>&1; echo {end}"
        for pause in _HAND_OVER_SECONDS:
            # With that answer, the command never left this computer.
            if not (said := self._exchange(key, command, self.timeout + extra_seconds, pause)).startswith(_TOO_SOON):
                break
        output, has_ended, _ = said.partition(end)
        if has_ended:
            return output.replace("\r\n", "\n")
        if refusal := _NEVER_SENT.match(said):
            is_unauthorized = "unauthorized" in refusal[0].lower()
            remedy = "Accept the prompt on the phone." if is_unauthorized else "Check the cable or Wi-Fi."
            raise DeviceUnavailable(f"hdc:{key} cannot be reached: {said.splitlines()[0].rstrip('.')}.", remedy)
        raise LinkLost(f"The link to hdc:{key} broke.", "Check the cable or Wi-Fi.")

    def _exchange(self, key: str, command: str, timeout: float, pause: float = 0) -> str:
        answer = bytearray()
        with closing(self._handshake(key, timeout)) as link:
            try:
                # A refusal comes unasked, and then the command is not sent at all.
                if not select.select([link.socket], [], [], pause)[0]:
                    _send_packet(link, command.encode() + b"\0")
                while True:
                    answer += _read_packet(link)
                    if len(answer) > MOST_OUTPUT:
                        raise DeviceError("The phone sent more than 64 MiB in answer to one command.")
            except TimeoutError:
                message = f"hdc timed out: no answer within {timeout:g} s."
                raise DeviceTimeout(message, "Check the link, or raise PHONEWRIGHT_COMMAND_TIMEOUT.") from None
            except OSError:
                pass  # the server hangs up at the end; what was received says how far it got
        return answer.decode(errors="replace")

    def _handshake(self, key: str, timeout: float) -> Connection:
        if len(key.encode()) > _KEY_SIZE:
            raise DeviceUnavailable(f"hdc cannot address {key}: its name is longer than {_KEY_SIZE} characters.")
        link = self._connect(timeout)
        with suppress(OSError):
            if _read_packet(link).startswith(_BANNER):
                _send_packet(link, _BANNER.ljust(_BANNER_SIZE, b"\0") + key.encode().ljust(_KEY_SIZE, b"\0"))
                return link
        link.close()
        raise self._no_answer()

    def _connect(self, timeout: float) -> Connection:
        try:
            try:
                return Connection(("127.0.0.1", self.port), timeout)
            except ConnectionRefusedError:
                if not self.program:
                    raise
                # Unlike `hdc start`, this returns only when the server that it starts is answering.
                start_server([self.program, "list", "targets"], OHOS_HDC_SERVER_PORT=str(self.port))
                return Connection(("127.0.0.1", self.port), timeout)
        except (OSError, subprocess.SubprocessError):
            raise self._no_answer() from None

    def _no_answer(self) -> DeviceUnavailable:
        remedy = "Check OHOS_HDC_SERVER_PORT, or restart the server with `hdc kill -r`."
        return DeviceUnavailable(f"No hdc server answers at 127.0.0.1:{self.port}.", remedy)


@dataclass(frozen=True)
class Shell:
    """Runs commands on one phone. Every word from outside is quoted by `line`."""

    server: HdcServer
    key: str

    def run(self, *words: object, extra_seconds: float = 0) -> str:
        return self.server.shell(self.key, line(*words), extra_seconds)

    def each(self, *scripts: str) -> list[str]:
        """The output of each of our own scripts, in one round trip. No app can guess the divider."""
        divider = secrets.token_hex(8)
        parts = self.server.shell(self.key, f"; echo {divider}; ".join(scripts)).split(f"{divider}\n")
        return parts[: len(scripts)] + [""] * (len(scripts) - len(parts))


def scratch_file(suffix: str) -> str:
    """A new path on the phone, so that a failed capture cannot leave an old one to be read."""
    return f"/data/local/tmp/phonewright-{secrets.token_hex(4)}{suffix}"


def _send_packet(link: Connection, data: bytes) -> None:
    link.send(struct.pack(">I", len(data)) + data)


def _read_packet(link: Connection) -> bytes:
    if (size := int.from_bytes(link.read(4), "big")) > MOST_OUTPUT:
        raise ConnectionResetError
    return link.read(size)
