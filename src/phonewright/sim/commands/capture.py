"""`uiautomator` and `screencap`."""

import asyncio
import struct
from io import BytesIO

from PIL import Image

from phonewright.sim import system_ui
from phonewright.sim.commands.base import Call, Reply
from phonewright.sim.dump import Dumper
from phonewright.sim.paint import looks, paint
from phonewright.sim.phone import Phone
from phonewright.sim.view import View

#: A foldable's panels: the first is folded away.
DISPLAYS = ("4619827259835644672", "4619827551948147201")
_SEVERAL_DISPLAYS = (
    "[Warning] Multiple displays were found, but no display id was specified! Defaulting to the first display found,"
    " however this default is not guaranteed to be consistent across captures.\n"
)
_MOST_PNGS = 64
_PNGS: dict[object, bytes] = {}


async def uiautomator(call: Call) -> Reply:
    phone, faults = call.phone, call.phone.faults
    if call.args[:1] != ["dump"]:
        return Reply(err="Usage: uiautomator <subcommand> [options]\n")
    phone.counts["tree_reads"] += 1
    if phone.dumping or phone.resident.words or faults.strikes("automation_taken"):
        return Reply(err="Killed\n", status=137)
    restless = (phone.app.is_restless and not phone.under_system_ui) or faults.strikes("not_idle")
    restless = restless or ("--compressed" not in call.args and faults.strikes("not_idle_unless_compressed"))
    phone.dumping = True
    try:
        await asyncio.sleep(phone.latency.idle_timeout if restless else phone.latency.dump)
    finally:
        phone.dumping = False
    phone.catch_up()
    # These two exit 0 and leave any earlier file where it is.
    if restless:
        return Reply(err="ERROR: could not get idle state.\n")
    if faults.strikes("null_root"):
        return Reply(err="ERROR: null root node returned by UiTestAutomationBridge.\n")
    if faults.strikes("emoji_crash"):
        return Reply(err="java.lang.IllegalArgumentException: Illegal character (d83d)\nKilled\n", status=137)
    path = next((arg for arg in call.args[1:] if not arg.startswith("-")), "/sdcard/window_dump.xml")
    xml, said = _xml(phone), f"UI hierchary dumped to: {path}\n".encode()
    if path == "/dev/tty":
        return Reply(xml + said if call.has_terminal else said)
    if call.files.exists(path.rpartition("/")[0] or "/"):
        call.files.write_file(path, xml)
    return Reply(said)


def _xml(phone: Phone) -> bytes:
    if phone.playback:
        return phone.playback.xml
    dots, empty = phone.faults.strikes("emoji_dots"), phone.faults.strikes("empty_webview")
    dumper = Dumper(phone.window_package, phone.focus, phone.rotation, phone.build.android >= 14, dots, empty)
    return dumper.xml(phone.window())


async def screencap(call: Call) -> Reply:
    phone, faults = call.phone, call.phone.faults
    phone.counts["screenshots"] += 1
    await asyncio.sleep(phone.latency.screenshot)
    phone.catch_up()
    if faults.strikes("empty_screenshot"):
        return Reply(status=1)
    display, foldable = call.option("-d"), faults.armed("two_displays")
    dark = not phone.awake or faults.strikes("secure_window") or (foldable and display != DISPLAYS[1])
    path = next((arg for arg in call.args if arg.startswith("/")), "")
    if "-p" in call.args or path.endswith(".png"):
        data = _png(phone, dark=dark)
    else:
        image = Image.new("RGB", phone.size) if dark else picture(phone)
        header = [*image.size, 1, 1] if phone.build.android >= 9 else [*image.size, 1]
        data = struct.pack(f"<{len(header)}I", *header) + image.convert("RGBA").tobytes()
    if faults.strikes("crlf_screenshot"):
        data = data.replace(b"\n", b"\r" * int(float(faults.value("crlf_screenshot") or 1)) + b"\n")
    warning = _SEVERAL_DISPLAYS.encode() if foldable and not display else b""
    if path:
        call.files.write_file(path, data)
    return Reply(warning if path else warning + data)


def picture(phone: Phone) -> Image.Image:
    if phone.playback:
        return phone.playback.picture()
    image = Image.new("RGB", phone.size)
    for view in _layers(phone):
        paint(image, view, phone.focus)
    return image


def _layers(phone: Phone) -> list[View]:
    behind = [phone.app.window()] if phone.app.dialog and not phone.under_system_ui else []
    keyboard = [system_ui.keyboard(phone.keyboard, is_adb=phone.uses_adb_keyboard)] if phone.keyboard else []
    return [*behind, phone.window(), *keyboard, system_ui.bars(phone.size)]


def _png(phone: Phone, *, dark: bool) -> bytes:
    """Drawing and compressing are most of the simulator's work, and the same screens come again and again."""
    key = (phone.size, *(() if dark else (looks(view, phone.focus) for view in _layers(phone))))
    if key not in _PNGS or phone.playback:
        buffer = BytesIO()
        (Image.new("RGB", phone.size) if dark else picture(phone)).save(buffer, "PNG", compress_level=1)
        if phone.playback:
            return buffer.getvalue()
        if len(_PNGS) >= _MOST_PNGS:
            del _PNGS[next(iter(_PNGS))]
        _PNGS[key] = buffer.getvalue()
    return _PNGS[key]
