"""`uiautomator` and `screencap`."""

import asyncio
import struct

from phonewright.sim.android.commands.base import Call, Reply
from phonewright.sim.android.dump import dump_active_window
from phonewright.sim.core.phone import Phone
from phonewright.sim.core.screenshot import picture, png

#: A foldable's panels: the first is folded away.
DISPLAYS = ("4619827259835644672", "4619827551948147201")
_SEVERAL_DISPLAYS = (
    "[Warning] Multiple displays were found, but no display id was specified! Defaulting to the first display found,"
    " however this default is not guaranteed to be consistent across captures.\n"
)


async def uiautomator(call: Call) -> Reply:
    phone = call.phone
    faults = call.phone.faults
    if call.verb != "dump":
        return Reply(err="Usage: uiautomator <subcommand> [options]\n")
    phone.counts["tree_reads"] += 1
    if phone.dumping or faults.fires("automation_taken"):
        return Reply(err="Killed\n", status=137)
    busy = phone.never_idle or faults.fires("not_idle")
    busy = busy or ("--compressed" not in call.args and faults.fires("not_idle_unless_compressed"))
    phone.dumping = True
    try:
        await asyncio.sleep(phone.latency.idle_timeout if busy else phone.latency.dump)
    finally:
        phone.dumping = False
    phone.catch_up()
    end_automation(phone)
    # These two exit 0 and leave any earlier file where it is.
    if busy:
        return Reply(err="ERROR: could not get idle state.\n")
    if faults.fires("null_root"):
        return Reply(err="ERROR: null root node returned by UiTestAutomationBridge.\n")
    if faults.fires("emoji_crash"):
        return Reply(err="java.lang.IllegalArgumentException: Illegal character (d83d)\nKilled\n", status=137)
    path = next((arg for arg in call.args[1:] if not arg.startswith("-")), "/sdcard/window_dump.xml")
    xml = dump_active_window(phone)
    message = f"UI hierchary dumped to: {path}\n".encode()
    if path == "/dev/tty":
        return Reply(xml + message if call.has_terminal else message)
    if call.files.exists(path.rpartition("/")[0] or "/"):
        call.files.write_file(path, xml)
    return Reply(message)


def end_automation(phone: Phone) -> None:
    """As the connection ends, a locked rotation is locked again as the display then is."""
    if phone.settings["accelerometer_rotation"] == "0" and not phone.playback:
        phone.settings["user_rotation"] = str(phone.rotation)


async def screencap(call: Call) -> Reply:
    phone = call.phone
    faults = call.phone.faults
    phone.counts["screenshots"] += 1
    await phone.wait(phone.latency.screenshot)
    if faults.fires("empty_screenshot"):
        return Reply(status=1)
    display = call.option("-d")
    foldable = faults.armed("two_displays")
    dark = not phone.awake or faults.fires("secure_window") or (foldable and display != DISPLAYS[1])
    path = next((arg for arg in call.args if arg.startswith("/")), "")
    if "-p" in call.args or path.endswith(".png"):
        data = png(phone, dark=dark)
    else:
        image = picture(phone, dark=dark)
        header = [*image.size, 1, 1] if phone.build.android >= 9 else [*image.size, 1]
        data = struct.pack(f"<{len(header)}I", *header) + image.convert("RGBA").tobytes()
    if faults.fires("crlf_screenshot"):
        data = data.replace(b"\n", b"\r" * int(faults.number("crlf_screenshot", 1)) + b"\n")
    warning = _SEVERAL_DISPLAYS.encode() if foldable and not display else b""
    if path:
        call.files.write_file(path, data)
    return Reply(warning if path else warning + data)
