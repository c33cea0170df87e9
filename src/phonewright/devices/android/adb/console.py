"""An emulator's console: a line protocol on this computer's loopback, apart from adb.

As with adb, `DeviceUnavailable` and `InputRejected` mean that a command did nothing, and `LinkLost` and
`DeviceTimeout` that it may have run.
"""

import re
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from phonewright.config import LOOPBACK_NAMES
from phonewright.devices.android.adb.client import AdbServer
from phonewright.devices.connection import Connection
from phonewright.errors import DeviceTimeout, DeviceUnavailable, InputRejected, LinkLost, Unsupported, UsageError

TOKEN_FILE = ".emulator_console_auth_token"
_MOST_REPLY = 2**20
#: In bytes. The console drops the start of a longer line, and runs the rest as a command.
_LONGEST_LINE = 4095
# `kill` ends with "OK: killing emulator, bye bye".
_LAST_LINE = re.compile(r"^(?:OK(?:: killing.*)?|KO\b:? ?(?P<refusal>.*?))\r?\n", re.MULTILINE)


@dataclass(frozen=True)
class Console:
    """Sends commands to one emulator's console, signing in for each."""

    serial: str
    port: int
    timeout: float
    #: The simulator's. An emulator's is in the user's home folder.
    token: str | None = field(default=None, repr=False)

    def run(self, command: str, timeout: float | None = None) -> str:
        """Send one command, and return the reply without its final OK."""
        if re.search(r"[\x00-\x1f\x7f]", command):
            raise UsageError("A console command is one line, without control characters.")
        if len(command.encode()) > _LONGEST_LINE:
            raise InputRejected("That is longer than the emulator's console takes.", "Send less at a time.")
        timeout = timeout or self.timeout
        with closing(self._open(timeout)) as link:
            try:
                return _exchange(link, command)
            except TimeoutError:
                said = f"The console of {self.serial} timed out: no answer within {timeout:g} s."
                raise DeviceTimeout(said, "Raise PHONEWRIGHT_COMMAND_TIMEOUT.") from None
            except OSError:
                raise LinkLost(f"The link to the console of {self.serial} broke.", "Check that it runs.") from None

    def snapshots(self) -> list[str]:
        return parse_snapshots(self.run("avd snapshot list"))

    def _open(self, timeout: float) -> Connection:
        silent = DeviceUnavailable(f"No console of {self.serial} answers on port {self.port}.", "Check that it runs.")
        try:
            link = Connection(("127.0.0.1", self.port), timeout)
        except OSError:
            raise silent from None
        try:
            greeting = _exchange(link, None)
            if not greeting.startswith("Android Console"):
                raise silent
            if "Authentication required" in greeting:
                _exchange(link, f"auth {self.token or _users_token()}")
        except BaseException as error:
            link.close()
            if isinstance(error, InputRejected):
                said = f"The console of {self.serial} does not accept the token in ~/{TOKEN_FILE}."
                raise DeviceUnavailable(said, "Start the emulator as the user who runs Phonewright.") from None
            raise (silent if isinstance(error, OSError) else error) from None
        return link


def console_of(server: AdbServer, serial: str) -> Console:
    if re.fullmatch(r"sim(-\d+)?", serial):
        port, token = server.query(f"host:sim-console:{serial}").split()
        return Console(serial, int(port), server.timeout, token)
    named = re.fullmatch(r"emulator-(\d{1,5})", serial)
    if not named or int(named[1]) > 0xFFFF:
        said = f"That needs an emulator's console, and {serial} has none."
        raise Unsupported(said, "Use an emulator on this computer, with a serial such as emulator-5554.")
    if server.host not in LOOPBACK_NAMES:
        # The same port here would be another emulator's.
        said = f"The console of {serial} can be reached only on {server.host} itself."
        raise Unsupported(said, "Run Phonewright on that computer.")
    return Console(serial, int(named[1]), server.timeout)


def sms_command(sender: str, text: str) -> str:
    """The console keeps only 16 bits of a character, so an emoji goes as the two halves that a text message has."""

    def in_halves(found: re.Match[str]) -> str:
        units = found[0].encode("utf-16-be").hex()
        return f"\\u{units[:4]}\\u{units[4:]}"

    escaped = text.replace("\\", "\\\\").replace("\n", "\\n").replace("\t", " ")
    return f"sms send {sender} " + re.sub("[\U00010000-\U0010ffff]", in_halves, escaped)


def parse_snapshots(text: str) -> list[str]:
    return re.findall(r"^(?:--|\d+)\s+(\S+)\s.*\d{4}-\d\d-\d\d", text, re.MULTILINE)


def _users_token() -> str:
    # Never the file that the greeting names: whatever holds the port could then ask for any file.
    path = Path.home() / TOKEN_FILE
    try:
        return "".join(path.read_text(encoding="ascii", errors="replace").split()[:1])
    except OSError as error:
        said = f"The emulator's console wants the token in {path}, which cannot be read: {error.strerror}."
        raise DeviceUnavailable(said, "Start the emulator as the user who runs Phonewright.") from None


def _exchange(link: Connection, command: str | None) -> str:
    if command is not None:
        link.send(f"{command}\n".encode())
    received = b""
    while not (last := _LAST_LINE.search(reply := received.decode(errors="replace"))):
        if not (chunk := link.receive(2**16)) or len(received) > _MOST_REPLY:
            raise ConnectionResetError
        received += chunk
    if last["refusal"] is not None:
        raise InputRejected(f"The emulator refused: {last['refusal'].rstrip('.')}.")
    return reply[: last.start()].replace("\r\n", "\n").strip()
