"""The server's JSON-RPC methods, except those that take a selector."""

import base64
from collections.abc import Awaitable, Callable
from io import BytesIO
from typing import Any

from phonewright.sim.android.commands.input import INJECTION_DENIED
from phonewright.sim.android.dump import dump_windows
from phonewright.sim.android.phone import API_LEVELS
from phonewright.sim.core import touch
from phonewright.sim.core.phone import Phone
from phonewright.sim.core.screenshot import picture

_STEP_MS = 5


class JavaError(Exception):
    pass


async def invoke(phone: Phone, method: str, params: list[Any]) -> Any:
    phone.commands.append(["jsonrpc", method, *map(str, params)])
    phone.catch_up()
    return await _METHODS[method](phone, *params)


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
