"""Touches and keys, as `input` commands, and what their failures look like."""

from phonewright.devices.android.adb.client import Output
from phonewright.devices.android.adb.shell import line
from phonewright.devices.inputs import HideKeyboard, Key, Press, Stroke, Touch, Wake
from phonewright.errors import DeviceError, InputRejected, Unsupported

# Numbers, because `input` takes a misspelt name for key 0 and says nothing.
KEY_CODES = {
    Key.HOME: 3,
    Key.BACK: 4,
    Key.UP: 19,
    Key.DOWN: 20,
    Key.LEFT: 21,
    Key.RIGHT: 22,
    Key.VOLUME_UP: 24,
    Key.VOLUME_DOWN: 25,
    Key.POWER: 26,
    Key.TAB: 61,
    Key.ENTER: 66,
    Key.DELETE: 67,
    Key.MENU: 82,
    Key.NOTIFICATIONS: 83,
    Key.SEARCH: 84,
    Key.PLAY_PAUSE: 85,
    Key.NEXT: 87,
    Key.PREVIOUS: 88,
    Key.PAGE_UP: 92,
    Key.PAGE_DOWN: 93,
    Key.ESCAPE: 111,
    Key.MUTE: 164,
    Key.RECENTS: 187,
    Key.SLEEP: 223,
    Key.WAKE: 224,
}
INJECTION_REMEDY = 'In Developer options, turn on "USB debugging (Security settings)", then restart the phone.'


def gesture_script(what: Touch | Stroke | Press | Wake | HideKeyboard) -> str:
    match what:
        case Touch(point, hold_seconds) if hold_seconds:
            return line("input", "swipe", *point, *point, round(hold_seconds * 1000))
        case Touch(point, twice=True):
            # One `input` can take longer to start than a double tap may last, so the two overlap.
            tap = line("input", "tap", *point)
            return f"{tap} & sleep 0.1; {tap}; wait"
        case Touch(point):
            return line("input", "tap", *point)
        case Stroke(start, end, seconds, picks_up):
            return line("input", "draganddrop" if picks_up else "swipe", *start, *end, round(seconds * 1000))
        case Press(key):
            return _press(key)
        case Wake():
            return f"{_press(Key.WAKE)} && wm dismiss-keyguard"
        case HideKeyboard():
            # With no keyboard showing, Back would leave the screen.
            return f"if dumpsys input_method | grep -q mInputShown=true; then {_press(Key.BACK)}; fi"


def _press(key: Key) -> str:
    return line("input", "keyevent", KEY_CODES[key])


def check_input(output: Output) -> None:
    """Raise if `input` failed. It prints nothing when it works, and often exits 0 when it does not."""
    said = output.text
    if "INJECT_EVENTS" in said:
        raise InputRejected("The phone refuses input from adb.", INJECTION_REMEDY)
    if "Unknown command" in said or "Invalid arguments for command" in said:
        raise Unsupported("This Android version's `input` lacks that gesture.", "Try a slow swipe instead.")
    if output.status or "Exception" in said:
        # The output is left out because it can quote the text that was being typed.
        raise DeviceError(f"Android's `input` command failed with status {output.status}.")
