"""Each kind of input as `uitest` commands. They exit with 0 whatever happens, so the text decides."""

import math
import re
from collections.abc import Callable
from functools import partial

from phonewright.advice import Advice
from phonewright.devices.harmony import observe, parse
from phonewright.devices.harmony.hdc import Shell
from phonewright.devices.inputs import HideKeyboard, Key, Launch, OpenLink, Press, Stroke, Text, Touch, Wake
from phonewright.devices.protocol import App, Send, lacking_key
from phonewright.devices.sending import check_typable, in_turn
from phonewright.errors import AppNotFound, CannotType, DeviceError, InputRejected, PhonewrightError, Unsupported
from phonewright.screen import Box, Point
from phonewright.screen.parse.harmony_json import SCENE_BOARD

_KEY_CODES: dict[Key, object] = {
    Key.HOME: "Home",
    Key.BACK: "Back",
    Key.POWER: "Power",
    Key.SEARCH: 9,
    Key.PLAY_PAUSE: 10,
    Key.NEXT: 12,
    Key.PREVIOUS: 13,
    Key.VOLUME_UP: 16,
    Key.VOLUME_DOWN: 17,
    Key.MUTE: 22,
    Key.UP: 2012,
    Key.DOWN: 2013,
    Key.LEFT: 2014,
    Key.RIGHT: 2015,
    Key.TAB: 2049,
    Key.ENTER: 2054,
    Key.DELETE: 2055,
    Key.MENU: 2067,
    Key.PAGE_UP: 2068,
    Key.PAGE_DOWN: 2069,
    Key.ESCAPE: 2070,
}
KEYS = frozenset({*_KEY_CODES, Key.WAKE, Key.SLEEP})
_CONTROL = 2072
_A = 2017
_MOVE_END = 2082
_SLOWEST = 200
_FASTEST = 40000
_LONG_CLICK_SECONDS = 1.5
#: Anything longer goes by way of the clipboard, and stays there.
_LONGEST_PIECE = 200
_SECONDS_PER_KEY = 0.06
FIRST_API_WITH_TEXT = 18
_BAD_ARGUMENTS = re.compile(r"(Invalid|Missing|Too many) parameters?|Please confirm that|The number of parameters")
SURFACES = frozenset({SCENE_BOARD, "com.ohos.systemui", "com.ohos.launcher", "com.ohos.permissionmanager"})
#: The app for each scheme, since HarmonyOS cannot be asked.
LINK_APPS = {
    **dict.fromkeys(("http", "https"), "com.huawei.hmos.browser"),
    "sms": "com.ohos.mms",
    "tel": "com.ohos.contacts",
}


def sender(shell: Shell, what: Touch | Stroke | Press | Text | Wake | HideKeyboard) -> Send:
    match what:
        case Touch(_, hold_seconds) if hold_seconds > _LONG_CLICK_SECONDS:
            raise Unsupported(f"HarmonyOS holds a press for {_LONG_CLICK_SECONDS} s, and no longer.", "Ask for less.")
        case Touch(point, hold_seconds) if hold_seconds:
            return partial(_input, shell, "longClick", *_nonzero(point), lasts=hold_seconds)
        case Touch(point, twice=twice):
            return partial(_input, shell, "doubleClick" if twice else "click", *_nonzero(point))
        case Stroke(start, end, seconds, picks_up):
            # It takes a speed, and puts its own in the place of one that is out of range.
            distance = math.dist(start, end)
            speed = min(max(round(distance / max(seconds, 0.001)), _SLOWEST), _FASTEST)
            ends = (*_nonzero(start), *_nonzero(end))
            return partial(_input, shell, "drag" if picks_up else "swipe", *ends, speed, lasts=distance / speed)
        case Wake() | Press(Key.WAKE):
            return partial(_wake, shell)
        case Press(Key.SLEEP):
            return partial(_power, shell, "suspend")
        case Press(key):
            if key not in _KEY_CODES:
                raise lacking_key(key, KEYS)
            return _press(shell, _KEY_CODES[key])
        case Text():
            check_typable(what.text)
            return partial(_type, shell, what, by_position=api_level(shell) < FIRST_API_WITH_TEXT)
        case HideKeyboard():
            return partial(_hide_keyboard, shell)


def api_level(shell: Shell) -> int:
    level = shell.run("param", "get", "const.ohos.apiversion").strip()
    return int(level) if level.isdecimal() else 0


def _nonzero(point: Point) -> Point:
    # `uitest` refuses a coordinate of 0.
    return max(point[0], 1), max(point[1], 1)


def _input(shell: Shell, *words: object, lasts: float = 0) -> None:
    said = shell.run("uitest", "uiInput", *words, extra_seconds=lasts).strip()
    if _BAD_ARGUMENTS.match(said):
        raise InputRejected(f"This phone's uitest does not take `{words[0]}` like that.", "Update the phone.")
    if said and not said.endswith("No Error"):
        # Its words are left out where they could quote the text that was being typed.
        reason = "" if words[0] in ("text", "inputText") else f": {' '.join(said.split())[:120].rstrip('.')}"
        raise DeviceError(f"HarmonyOS's uitest failed{reason}.", "Stop any other automation tool on the phone.")


def _press(shell: Shell, *codes: object) -> Callable[[], None]:
    return partial(_input, shell, "keyEvent", *codes)


def _power(shell: Shell, verb: str) -> None:
    if not re.search("is called|^$", said := shell.run("power-shell", verb).strip()):
        raise DeviceError(f"HarmonyOS's power-shell failed: {said[:120]}")


def _wake(shell: Shell) -> None:
    def swipe_up() -> None:
        lock, display = shell.each(observe.LOCK, observe.DISPLAY)
        # With no lock screen, the swipe would land in an app.
        if parse.parse_locked(lock) and (size := parse.parse_size(display)):
            sender(shell, Stroke(Box(0, 0, *size).at(0.5, 0.8), Box(0, 0, *size).at(0.5, 0.3), 0.2))()

    in_turn([partial(_power, shell, "wakeup"), swipe_up])


def _hide_keyboard(shell: Shell) -> None:
    try:
        is_shown = observe.focus(shell).keyboard_shown
    except PhonewrightError as error:
        raise InputRejected(f"{error.message} Nothing was pressed.", error.remedy) from None
    # With no keyboard showing, Back would leave the screen.
    if is_shown:
        _press(shell, _KEY_CODES[Key.BACK])()


def _type(shell: Shell, what: Text, *, by_position: bool) -> None:
    if by_position and (re.search("[\n\t]", what.text) or len(what.text) > _LONGEST_PIECE):
        raise CannotType(
            "Before HarmonyOS 5.1, only one line of up to 200 characters can be typed.", "Update the phone."
        )
    verb = ("inputText", *_focused_point(shell)) if by_position and what.text else ("text",)
    erase = [_press(shell, _CONTROL, _A), _press(shell, _KEY_CODES[Key.DELETE])]
    parts = erase if what.erase else [_press(shell, _MOVE_END)]
    for piece in re.findall(rf"[\n\t]|[^\n\t]{{1,{_LONGEST_PIECE}}}", what.text):
        key = {"\n": Key.ENTER, "\t": Key.TAB}.get(piece)
        write = partial(_input, shell, *verb, piece, lasts=len(piece) * _SECONDS_PER_KEY)
        parts.append(_press(shell, _KEY_CODES[key]) if key else write)
    in_turn(parts)


def _focused_point(shell: Shell) -> Point:
    """Where to tap the focused field, since an older `uitest` types only after a tap of its own."""
    try:
        screen, _ = observe.observe(shell)
    except PhonewrightError as error:
        raise CannotType(f"{error.message} Nothing was typed.", error.remedy) from None
    field = screen.focused_field
    if field is None or (screen.keyboard and screen.keyboard.holds(field.box.centre)):
        raise CannotType("Before HarmonyOS 5.1, text goes only into a field that can be seen.", "Tap one first.")
    return _nonzero(field.box.centre)


def installed(shell: Shell, *, named: bool) -> list[App]:
    # `bm` lists services too. Only asking about each would tell them from apps.
    listed, *labelled = shell.each("bm dump -a", "bm dump -a -l") if named else shell.each("bm dump -a")
    labels = parse.parse_labels("".join(labelled))
    bundles = parse.parse_bundles(listed)
    if not bundles:
        raise DeviceError("The phone listed no apps.", "Unlock it, and try again.")
    return [App(each, (labels[each],) if each in labels else ()) for each in bundles if each not in SURFACES]


def launcher(shell: Shell, what: Launch | OpenLink) -> Send:
    if isinstance(what, OpenLink):
        return partial(_start, shell, "-A", "ohos.want.action.viewData", "-U", what.url)
    is_name = re.fullmatch(r"\w+(\.\w+)+", what.app)
    if not (entry := is_name and parse.parse_entry(shell.run("bm", "dump", "-n", what.app))):
        raise AppNotFound(f"{what.app} is not installed, or has no screen to open.", Advice.LIST_APPS())
    start = partial(_start, shell, "-b", what.app, "-m", entry[0], "-a", entry[1])
    return partial(in_turn, [partial(shell.run, "aa", "force-stop", what.app), start]) if what.fresh else start


def _start(shell: Shell, *words: str) -> None:
    said = " ".join(shell.run("aa", "start", *words).split())
    if said.startswith("error: failed to start ability"):
        raise InputRejected(f"HarmonyOS did not start it: {said[:200].rstrip('.')}.", "Open it from its icon instead.")
    if "start ability successfully" not in said:
        raise DeviceError(f"HarmonyOS's `aa start` failed: {said[:200].rstrip('.')}.")
