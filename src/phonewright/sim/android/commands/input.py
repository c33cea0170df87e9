"""`input` and `ime`."""

import asyncio

from phonewright.sim.android.commands.base import Call, Reply, lines
from phonewright.sim.core import touch
from phonewright.sim.core.phone import ADB_KEYBOARD, HELPER_KEYBOARD, PINYIN_KEYBOARD, STOCK_KEYBOARD
from phonewright.sim.core.state import KEYBOARD_HELPER

_CTRL = "113"
_SOURCES = ("touchscreen", "keyboard", "mouse")
_UNMAPPED = "java.lang.NullPointerException: Attempt to get length of null array"
INJECTION_DENIED = (
    "java.lang.SecurityException: Injecting input events requires the caller (or the source of the instrumentation,"
    " if any) to have the INJECT_EVENTS permission."
)


def _exception(verb: str, message: str) -> Reply:
    return Reply(err=f"\nException occurred while executing '{verb}':\n{message}\n", status=255)


async def input_(call: Call) -> Reply:
    phone = call.phone
    verb, *args = call.args[1:] if call.verb in _SOURCES else call.args or ["help"]
    await phone.wait(phone.latency.input)
    if phone.faults.fires("inject_denied"):
        return _exception(verb, INJECTION_DENIED)
    try:
        if verb == "tap":
            touch.tap(phone, float(args[0]), float(args[1]))
        elif verb == "swipe" or (verb == "draganddrop" and phone.build.android >= 8):
            start = (float(args[0]), float(args[1]))
            end = (float(args[2]), float(args[3]))
            milliseconds = int(args[4]) if args[4:] else 300
            await asyncio.sleep(milliseconds / 1000 if phone.latency.input else 0)
            if verb == "swipe":
                touch.swipe(phone, start, end, milliseconds)
            else:
                touch.drag(phone, start, end)
        elif verb == "keyevent":
            for key in (arg for arg in args if not arg.startswith("--")):
                touch.press(phone, int(key) if key.isdecimal() else touch.KEYS.get(key.removeprefix("KEYCODE_"), 0))
        elif verb == "keycombination" and phone.build.android >= 12:
            # Android 12 presses the keys together, but does not mark the second as modified.
            touch.press(phone, int(args[1]), with_ctrl=args[0] == _CTRL and phone.build.android >= 13)
        elif verb == "text":
            # Only the first argument counts, and one unmapped character spoils all of it.
            if not all(" " <= char <= "~" or char in "\n\t" for char in args[0]):
                return _exception(verb, _UNMAPPED)
            touch.type_text(phone, args[0].replace("%s", " "), by_keys=True)
        else:
            return lines(f"Unknown command: {verb}")
    except (IndexError, ValueError):
        return Reply(err=f"Error: Invalid arguments for command: {verb}\n")
    return Reply()


async def ime(call: Call) -> Reply:
    phone = call.phone
    settings = call.phone.settings
    verb, name = [*call.args, "", ""][:2]
    if phone.faults.fires("ime_denied"):
        reason = "java.lang.SecurityException: uid 2000 does not have android.permission.WRITE_SECURE_SETTINGS."
        return _exception(verb, reason)
    enabled = settings["enabled_input_methods"].split(":")
    has_adb_keyboard = phone.build.adb_keyboard and not phone.faults.armed("ime_unknown")
    known = [STOCK_KEYBOARD, PINYIN_KEYBOARD, *[ADB_KEYBOARD] * has_adb_keyboard]
    known += [HELPER_KEYBOARD] if KEYBOARD_HELPER in phone.system.helpers else []
    if verb == "list":
        return lines(*(known if "-a" in call.args else enabled))
    if name not in (enabled if verb == "set" else known):
        outcome = "selected" if verb == "set" else "enabled"
        return Reply(err=f"Unknown input method {name} cannot be {outcome} for user #0\n")
    if verb == "set":
        settings["default_input_method"] = name
        return lines(f"Input method {name} selected for user #0")
    others = [each for each in enabled if each != name]
    settings["enabled_input_methods"] = ":".join([*others, name] if verb == "enable" else others)
    return lines(f"Input method {name}: now {verb}d for user #0")
