"""`uitest`, which says on standard output whether it worked."""

import json
import math
from contextlib import suppress

from bashkit import FileSystem

from phonewright.sim.core import touch
from phonewright.sim.harmony.layout import layout
from phonewright.sim.harmony.phone import HarmonyPhone

_KEYS = {
    "Home": "HOME",
    "Back": "BACK",
    "Power": "POWER",
    "1": "HOME",
    "2": "BACK",
    "10": "MEDIA_PLAY_PAUSE",
    "16": "VOLUME_UP",
    "17": "VOLUME_DOWN",
    "18": "POWER",
    "2054": "ENTER",
    "2055": "DEL",
    "2082": "MOVE_END",
}
_SELECT_ALL = ["2072", "2017"]
_LONG_CLICK_MS = 1500
_USUAL_SPEED = 600
_MAX_KEYS = 200
_FIRST_API_WITH_TEXT = 18
_USAGE = "USAGE : uitest uiInput <command> [<args>]"


class _UsageError(Exception):
    pass


def uitest(phone: HarmonyPhone, args: list[str], files: FileSystem) -> str:
    verb, *args = args or [""]
    path = args[1] if args[:1] == ["-p"] and args[1:] else ""
    if verb == "screenCap":
        return _screen_cap(phone, path or "/data/local/tmp/screenCap_1.png", files)
    if phone.faults.fires("automation_taken"):
        return "Can not connect to AAMS, RET_ERR_CONNECTION_EXIST"
    if verb == "dumpLayout":
        phone.counts["tree_reads"] += 1
        if phone.faults.fires("null_root") or not phone.awake:
            return "DumpLayout failed:Get window nodes failed"
        path = path or "/data/local/tmp/layout_1.json"
        files.write_file(path, json.dumps(layout(phone), ensure_ascii=False).encode())
        return f"DumpLayout saved to:{path}"
    try:
        if verb != "uiInput" or not args[1:]:
            raise _UsageError("Missing parameter.")
        _input(phone, args[0], args[1:])
    except _UsageError as error:
        return f"{error} \n\n{_USAGE}"
    return "No Error"


def _screen_cap(phone: HarmonyPhone, path: str, files: FileSystem) -> str:
    phone.counts["screenshots"] += 1
    if phone.faults.fires("empty_screenshot"):
        return "ScreenCap failed: Failed to get display pixelMap"
    files.write_file(path, phone.screenshot())
    return f"ScreenCap saved to {path}"


def _input(phone: HarmonyPhone, verb: str, args: list[str]) -> None:
    if verb in ("click", "doubleClick", "longClick"):
        phone.selected = None
        point = _point(args)
        for _ in range(2 if verb == "doubleClick" else 1):
            touch.swipe(phone, point, point, _LONG_CLICK_MS if verb == "longClick" else 0)
    elif verb in ("swipe", "drag", "fling"):
        start = _point(args[:2])
        end = _point(args[2:4])
        speed = int(args[4]) if args[4:] and args[4].isdecimal() and 200 <= int(args[4]) <= 40000 else _USUAL_SPEED
        milliseconds = round(math.dist(start, end) / speed * 1000)
        if verb == "drag":
            touch.drag(phone, start, end)
        else:
            touch.swipe(phone, start, end, milliseconds)
    elif verb == "keyEvent":
        _key(phone, args)
    elif verb == "inputText" and len(args) == 3:
        touch.tap(phone, *_point(args[:2]))
        _type(phone, args[2])
    elif verb == "text" and len(args) == 1 and phone.build.harmony_api >= _FIRST_API_WITH_TEXT:
        _type(phone, args[0])
    else:
        raise _UsageError("Invalid parameters.")


def _point(args: list[str]) -> touch.Point:
    with suppress(ValueError):
        x, y = map(int, args)
        if min(x, y) > 0:
            return x, y
    raise _UsageError("Please confirm that the coordinate values are correct.")


def _key(phone: HarmonyPhone, codes: list[str]) -> None:
    if not (codes[0] in _KEYS or codes[0].isdecimal()):
        raise _UsageError("Invalid parameters.")
    if codes[0] == "2055":
        _drop_selection(phone)
    phone.selected = phone.focus if codes == _SELECT_ALL else None
    if codes[0] in _KEYS and not codes[1:]:
        touch.press(phone, touch.KEYS[_KEYS[codes[0]]])
    else:
        touch.log(phone, "key", key="+".join(codes))


def _drop_selection(phone: HarmonyPhone) -> None:
    if phone.selected and phone.selected is phone.focus:
        phone.selected.set("")
    phone.selected = None


def _type(phone: HarmonyPhone, text: str) -> None:
    """Long or non-ASCII text is pasted, which leaves it on the clipboard."""
    _drop_selection(phone)
    if is_pasted := not text.isascii() or len(text) > _MAX_KEYS:
        phone.settings["clipboard"] = text
    touch.type_text(phone, text, by_keys=not is_pasted)
