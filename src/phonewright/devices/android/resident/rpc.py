"""One JSON-RPC call to the server, over a connection of its own, and never a second attempt.

The server writes every request to the phone's log, so nothing private may be among a call's arguments.
"""

import json
from typing import Any

from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.gestures import INJECTION_REMEDY
from phonewright.devices.connection import MOST_OUTPUT
from phonewright.errors import DeviceError, DeviceUnavailable, InputRejected, LinkLost, PhonewrightError

#: Not uiautomator2's usual 9008, so that a server which someone else started is never used or ended.
PORT = 9018


class Absent(DeviceUnavailable):
    """No server took the connection, so not a byte of the request left this computer."""

    def __init__(self) -> None:
        super().__init__("The resident server is not running.", "Try again.")


def call(shell: Shell, method: str, *params: object, extra_seconds: float = 0) -> Any:
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    try:
        answer = json.loads(_exchange(shell, "POST /jsonrpc/0", body, extra_seconds))
    except ValueError:
        raise LinkLost(f"The resident server on {shell.serial} gave no whole answer.", "Check the link.") from None
    if isinstance(answer, dict) and "result" in answer:
        return answer["result"]
    if "INJECT_EVENTS" in str(answer):
        raise InputRejected("The phone refuses input from adb.", INJECTION_REMEDY)
    # Its own words are left out because they can quote the screen.
    raise DeviceError(f"The resident server failed at {method}.")


def is_listening(shell: Shell) -> bool:
    try:
        _exchange(shell, "GET /ping")
    except Absent:
        return False
    return True


def _exchange(shell: Shell, request: str, body: str = "", extra_seconds: float = 0) -> bytes:
    # With no Accept-Encoding the server leaves out gzip, which leaks its memory.
    headers = f"Host: localhost\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    answer = bytearray()
    is_connected = False
    try:
        with shell.server.service(shell.serial, f"tcp:{PORT}", shell.server.timeout + extra_seconds) as connection:
            is_connected = True
            connection.send(f"{request} HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode())
            while len(answer) < MOST_OUTPUT and (chunk := connection.receive(MOST_OUTPUT)):
                answer += chunk
    except PhonewrightError:
        if is_connected:
            raise
        raise Absent from None
    return bytes(answer.partition(b"\r\n\r\n")[2])
