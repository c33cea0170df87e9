"""A client of the adb server's socket that knows whether a failed command was ever sent.

`DeviceUnavailable` means that it was not. `LinkLost` and `DeviceTimeout` mean that it may have run.
"""

import re
import struct
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from phonewright.config import LOOPBACK_NAMES
from phonewright.devices.android.parse.listings import remedy_for
from phonewright.devices.connection import MOST_OUTPUT, Connection, start_server
from phonewright.errors import DeviceError, DeviceTimeout, DeviceUnavailable, LinkLost

_STDOUT = 1
_STDERR = 2
_EXIT = 3
_RESTART_SECONDS = 3

_LONGEST_REQUEST = 0xFFFF
_NOT_ADB = "it does not speak adb's protocol"
_INSTALL_ADB = "Install Android's platform-tools, or set PHONEWRIGHT_ADB to the adb program."


@dataclass(frozen=True)
class Output:
    stdout: bytes
    stderr: bytes
    status: int

    @property
    def text(self) -> str:
        """Both streams as text, since Android's commands do not agree on where an error goes."""
        return (self.stdout + self.stderr).decode(errors="replace")


class _Refusal(Exception):
    """The server answered FAIL."""


@dataclass(frozen=True)
class AdbServer:
    """The adb server at one address. Each request has a connection of its own, and is sent once."""

    host: str
    port: int
    timeout: float
    program: Path | None = None
    #: Whether to run `adb start-server` when nothing is listening.
    starts: bool = True

    def query(self, request: str) -> str:
        with closing(self._connect(self.timeout)) as connection:
            try:
                _request(connection, request)
                return _read_block(connection)
            except _Refusal as refusal:
                raise DeviceError(f"adb refused: {refusal}.", "Run `phonewright doctor`.") from None
            except OSError:
                raise self._no_answer() from None

    def restart(self) -> None:
        with closing(self._connect(self.timeout)) as connection, suppress(_Refusal, OSError):
            _request(connection, "host:kill")
            # It hangs up as it exits.
            connection.receive(1)
        # For a moment more its port may take a connection, and drop it.
        deadline = time.monotonic() + _RESTART_SECONDS
        while time.monotonic() < deadline:
            with suppress(DeviceUnavailable):
                self.query("host:version")
                return
            time.sleep(0.1)
        self.query("host:version")

    def shell(self, serial: str, command: str, timeout: float | None = None) -> Output:
        """Run a command line that is already quoted, keeping its streams and its status apart."""
        streams = {_STDOUT: bytearray(), _STDERR: bytearray()}
        with self.service(serial, f"shell,v2,raw:{command}", timeout) as connection:
            while True:
                kind, length = struct.unpack("<BI", connection.read(5))
                stream = streams.get(kind, bytearray())
                _check_size(len(stream) + length)
                stream += connection.read(length)
                if kind == _EXIT and stream:
                    return Output(bytes(streams[_STDOUT]), bytes(streams[_STDERR]), stream[0])

    def raw(self, serial: str, service: str) -> bytes:
        """Return all that a service such as `exec:` or `tcpip:` sends before it closes."""
        data = bytearray()
        with self.service(serial, service, None) as connection:
            while chunk := connection.receive(MOST_OUTPUT):
                data += chunk
                _check_size(len(data))
        return bytes(data)

    def find_program(self) -> str:
        if self.program:
            return str(self.program)
        import adbutils  # slow to import, and wanted only when no server is running

        try:
            return str(adbutils.adb_path())
        except adbutils.AdbError:
            raise DeviceUnavailable("The adb program was not found.", _INSTALL_ADB) from None

    @contextmanager
    def service(self, serial: str, service: str, timeout: float | None) -> Iterator[Connection]:
        timeout = timeout or self.timeout
        if len(service.encode()) > _LONGEST_REQUEST:
            raise DeviceUnavailable("The command is longer than adb can carry.", "Send it in smaller parts.")
        with closing(self._connect(timeout)) as connection:
            try:
                _request(connection, f"host:transport:{serial}")
            except _Refusal as refusal:
                reason = str(refusal).partition("\n")[0].rstrip(".")
                raise DeviceUnavailable(f"{serial} cannot be reached: {reason}.", remedy_for(reason)) from None
            except OSError:
                raise self._no_answer() from None
            try:
                _request(connection, service)
                yield connection
            except TimeoutError:
                message = f"{serial} timed out: no answer within {timeout:g} s."
                raise DeviceTimeout(message, "Check the link, or raise PHONEWRIGHT_COMMAND_TIMEOUT.") from None
            except (OSError, _Refusal):
                raise LinkLost(f"The link to {serial} broke.", "Check the cable or Wi-Fi.") from None

    def _connect(self, timeout: float) -> Connection:
        try:
            try:
                return Connection((self.host, self.port), timeout)
            except ConnectionRefusedError:
                if not self.starts or self.host not in LOOPBACK_NAMES:
                    raise
                self._start()
                return Connection((self.host, self.port), timeout)
        except (OSError, UnicodeError):
            raise self._no_answer() from None

    def _start(self) -> None:
        command = [self.find_program(), "start-server"]
        try:
            start_server(command, ANDROID_ADB_SERVER_PORT=str(self.port)).check_returncode()
        except (OSError, subprocess.SubprocessError) as error:
            raise DeviceUnavailable(f"The adb server did not start: {error}", _INSTALL_ADB) from None

    def _no_answer(self) -> DeviceUnavailable:
        remedy = "Check ANDROID_ADB_SERVER_PORT, or restart the server with `adb kill-server`."
        if not self.starts:
            remedy = "The simulator has stopped. Connect again to start a new one."
        return DeviceUnavailable(f"No adb server answers at {self.host}:{self.port}.", remedy)


def _request(connection: Connection, text: str) -> None:
    encoded = text.encode()
    connection.send(b"%04x%s" % (len(encoded), encoded))
    if (answer := connection.read(4)) != b"OKAY":
        raise _Refusal(_read_block(connection) if answer == b"FAIL" else _NOT_ADB)


def _read_block(connection: Connection) -> str:
    if not re.fullmatch(rb"[0-9a-fA-F]{4}", length := connection.read(4)):
        raise _Refusal(_NOT_ADB)
    return connection.read(int(length, 16)).decode(errors="replace")


def _check_size(size: int) -> None:
    if size > MOST_OUTPUT:
        raise DeviceError("The phone sent more than 64 MiB in answer to one command.", "Ask for less at a time.")
