"""Calls to the server, each on a connection of its own and never repeated, and the input that they send."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.gestures import INJECTION_REMEDY, KEY_CODES
from phonewright.devices.android.keyboard import INSTALL_REMEDY
from phonewright.devices.connection import MOST_OUTPUT
from phonewright.devices.inputs import Press, Stroke, Touch
from phonewright.devices.sending import in_turn
from phonewright.errors import CannotType, DeviceError, DeviceUnavailable, InputRejected, LinkLost, PhonewrightError

#: Not uiautomator2's usual 9008, so that a server which someone else started is never used or ended.
PORT = 9018
# Longer than a frame, for games that look once in each.
_TAP_MS = 20
# Android takes two taps less than 40 ms apart for a bounce.
_DOUBLE_TAP_GAP = 0.06
# The least that a step of a swipe takes. On a busy phone it can be several times as long.
_STEP_SECONDS = 0.005
_SLOWEST = 5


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


def gesture(shell: Shell, what: Touch | Stroke | Press) -> None:
    match what:
        case Touch(point, hold_seconds) if hold_seconds:
            _inject(shell, "click", *point, round(hold_seconds * 1000), lasts=hold_seconds)
        case Touch(point, twice=twice):
            tap = partial(_inject, shell, "click", *point, _TAP_MS)
            in_turn([tap, partial(time.sleep, _DOUBLE_TAP_GAP), tap] if twice else [tap])
        case Stroke(start, end, seconds, picks_up):
            steps = max(round(seconds / _STEP_SECONDS), 2)
            _inject(shell, "drag" if picks_up else "swipe", *start, *end, steps, lasts=seconds * _SLOWEST)
        case Press(key):
            _inject(shell, "pressKeyCode", KEY_CODES[key])


def paste(shell: Shell, text: str, make_room: Callable[[], object]) -> None:
    """Type by way of the clipboard. What it held is not put back: the server would log it, password or not."""
    try:
        _copy(shell, text)
        in_turn([make_room, partial(call, shell, "pasteClipboard")])
    finally:
        with suppress(PhonewrightError):
            # The app answers this only after it has handled the keys, and so has taken the text.
            call(shell, "dumpWindowHierarchy", False, 1, True)
            call(shell, "setClipboard", None, "")


def _copy(shell: Shell, text: str) -> None:
    """Set the clipboard and check it. Some phones ignore the call, and the owner's last copy would be pasted."""
    with suppress(PhonewrightError):
        call(shell, "setClipboard", None, text)
        if call(shell, "getClipboard") == text:
            return
    raise CannotType("The text could not be put on the phone's clipboard, so nothing was typed.", INSTALL_REMEDY)


def _inject(shell: Shell, method: str, *params: object, lasts: float = 0) -> None:
    # False tells of the last event alone, so the finger may well have come down.
    if call(shell, method, *params, extra_seconds=lasts) is not True:
        raise DeviceError("Android did not confirm the input.")
