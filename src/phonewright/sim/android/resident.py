"""uiautomator2's on-phone server: its JSON-RPC methods (except those with a selector), HTTP port and process."""

import asyncio
import base64
import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from io import BytesIO
from typing import Any

from phonewright.sim.android.commands.input import INJECTION_DENIED
from phonewright.sim.android.dump import dump_windows
from phonewright.sim.android.shell import Stream
from phonewright.sim.core import touch
from phonewright.sim.core.phone import Phone
from phonewright.sim.core.screenshot import picture
from phonewright.sim.core.state import API_LEVELS, SHELL_UID

_STEP_MS = 5
_PID = 30911
_MAX_BODY = 2**20
#: A whole command line. It bypasses the interpreter, which cannot tell a program that its client has hung up.
LAUNCH = re.compile(r"CLASSPATH=/data(\S+) (app_process / com\.wetest\.uia2\.Main -p (\d+))")
_TAKEN = (
    b"java.lang.IllegalStateException: UiAutomationService IAccessibilityServiceClient@5deffd5already registered!\n"
)
_POLL_SECONDS = 0.02


class JavaError(Exception):
    pass


async def _dump(phone: Phone, compressed: bool, depth: int = 50, active_only: bool = False) -> str:
    phone.counts["tree_reads"] += 1
    await phone.wait(phone.latency.resident_read)
    return dump_windows(phone, depth, active_only=active_only)


async def _screenshot(phone: Phone, scale: float, quality: int) -> str | None:
    phone.counts["screenshots"] += 1
    await phone.wait(phone.latency.resident_read)
    if not phone.awake or phone.faults.armed("secure_window") or phone.faults.armed("empty_screenshot"):
        return None
    picture(phone).save(jpeg := BytesIO(), "JPEG", quality=quality)
    return base64.encodebytes(jpeg.getvalue()).decode()


async def _inject(phone: Phone, milliseconds: int = 0) -> None:
    """Waits as long as the gesture lasts, since the real call returns only when the finger has lifted."""
    if phone.faults.fires("inject_denied"):
        raise JavaError(INJECTION_DENIED)
    await phone.wait(phone.latency.resident_input + milliseconds / 1000 if phone.latency.resident_input else 0)


async def _send(phone: Phone, milliseconds: int, action: Callable[..., None], *arguments: object) -> bool:
    await _inject(phone, milliseconds)
    action(phone, *arguments)
    return not phone.faults.fires("unconfirmed_input")


async def _click(phone: Phone, x: int, y: int, milliseconds: int = 100) -> bool:
    return await _send(phone, milliseconds, touch.swipe, (x, y), (x, y), milliseconds)


async def _swipe(phone: Phone, x1: int, y1: int, x2: int, y2: int, steps: int) -> bool:
    return await _send(phone, steps * _STEP_MS, touch.swipe, (x1, y1), (x2, y2), steps * _STEP_MS)


async def _drag(phone: Phone, x1: int, y1: int, x2: int, y2: int, steps: int) -> bool:
    return await _send(phone, steps * _STEP_MS, touch.drag, (x1, y1), (x2, y2))


async def _press_code(phone: Phone, code: int, meta: int = 0) -> bool:
    return await _send(phone, 0, touch.press, code)


async def _press(phone: Phone, key: str) -> bool:
    return key.upper() in touch.KEYS and await _press_code(phone, touch.KEYS[key.upper()])


async def _set_clipboard(phone: Phone, label: str | None, text: str) -> None:
    if not phone.faults.fires("clipboard_ignored"):
        phone.resident.clipboard = text


async def _get_clipboard(phone: Phone) -> str:
    return phone.resident.clipboard


async def _paste(phone: Phone) -> None:
    await _inject(phone)
    touch.type_text(phone, phone.resident.clipboard, by_keys=False)


async def _device_info(phone: Phone) -> dict[str, Any]:
    return {
        "currentPackageName": phone.window_package,
        "displayWidth": phone.size[0],
        "displayHeight": phone.size[1],
        "displayRotation": phone.rotation,
        "screenOn": phone.awake,
        "sdkInt": API_LEVELS[phone.build.android],
    }


_METHODS: dict[str, Callable[..., Awaitable[Any]]] = {
    "click": _click,
    "deviceInfo": _device_info,
    "drag": _drag,
    "dumpWindowHierarchy": _dump,
    "getClipboard": _get_clipboard,
    "pasteClipboard": _paste,
    "pressKey": _press,
    "pressKeyCode": _press_code,
    "setClipboard": _set_clipboard,
    "swipe": _swipe,
    "takeScreenshot": _screenshot,
}


async def serve_http(phone: Phone, stream: Stream) -> None:
    """Like the real server, it has no authentication and writes each request to the phone's log."""
    with suppress(ValueError, asyncio.IncompleteReadError, asyncio.LimitOverrunError):
        head = (await stream.reader.readuntil(b"\r\n\r\n")).decode("latin-1")
        method, path, _ = head.partition("\r\n")[0].split(" ")
        length = re.search(r"^content-length: *(\d+)", head, re.I | re.M)
        body = (await stream.reader.readexactly(min(int(length[1]), _MAX_BODY) if length else 0)).decode()
        phone.counts["round_trips"] += 1
        _log(phone, "UIAutomatorStub", f"URI: {path}, Method: {method}, params, {{}}, files: {{postData={body}}}")
        if await phone.faults.drops(body):
            return
        status, text = await _answer(phone, path, body)
        if phone.faults.fires("resident_dies", body):
            phone.resident.end()
        elif not phone.faults.fires("cut_after", body):
            head = f"HTTP/1.1 {status} \r\nConnection: close\r\nContent-Length: {len(text.encode())}"
            await stream.write(f"{head}\r\n\r\n{text}".encode())


async def _answer(phone: Phone, path: str, body: str) -> tuple[str, str]:
    if path == "/ping":
        return "200 OK", "pong"
    if path != "/jsonrpc/0":
        return "404 Not Found", "Not Found!!!"
    request = json.loads(body)
    clipboard = phone.resident.clipboard
    outcome: dict[str, Any]
    try:
        method = request["method"]
        params = request.get("params") or []
        phone.commands.append(["jsonrpc", method, *map(str, params)])
        phone.catch_up()
        outcome = {"result": await _METHODS[method](phone, *params)}
    except JavaError as error:
        outcome = {"error": {"code": -32001, "message": str(error).partition(":")[0], "data": str(error)}}
    except (LookupError, TypeError):
        outcome = {"error": {"code": -32601, "message": "method not found"}}
    if phone.resident.clipboard != clipboard:
        _log(phone, "uidumper", f"clipboard changes to:{phone.resident.clipboard}")
    return "200 OK", json.dumps({"jsonrpc": "2.0", "id": request.get("id")} | outcome, ensure_ascii=False)


def _log(phone: Phone, tag: str, text: str) -> None:
    phone.system.write_log(SHELL_UID, _PID, "D", tag, text)


async def run_server(phone: Phone, launch: re.Match[str], stream: Stream) -> None:
    resident = phone.resident
    phone.commands.append(launch[2].split())
    if not phone.disks["/data"].exists(launch[1]) or phone.faults.fires("resident_aborts"):
        await stream.write(b"Aborted\n")
        return
    await stream.write(b"[server] INFO: [UiAutomator2Server] Starting Server\n")
    await asyncio.sleep(phone.latency.resident_start)
    if resident.words or phone.dumping or phone.faults.fires("automation_taken"):
        await stream.write(_TAKEN)
        return
    resident.words = launch[2]
    resident.port = int(launch[3])
    resident.run = resident.run + 1
    run = resident.run
    await stream.write(f"[server] INFO: http server listening on *:{resident.port}\n".encode())
    while phone.resident is resident and resident.words and resident.run == run:
        if stream.reader.at_eof() or stream.reader.exception():
            if not phone.faults.fires("resident_outlives"):
                resident.end()
            return
        await asyncio.sleep(_POLL_SECONDS)
