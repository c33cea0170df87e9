"""Touches and keys, as `input` commands, and what their failures look like."""

import re
from dataclasses import dataclass

from phonewright.devices.android.adb.client import Output
from phonewright.devices.android.adb.shell import line
from phonewright.devices.android.parse.state import on_default_display
from phonewright.devices.inputs import HideKeyboard, Key, Press, Stroke, Touch, Wake
from phonewright.errors import DeviceError, InputRejected, Unsupported, WindowChanged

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
_VETO = "phonewright-window-changed"
_LINES = line("grep", "-E", "mCurrentFocus=|^ *(mCurrentRotation|mRotation)=")
# Another display's rotation must not pass for this one's.
_OWN_ROTATION = line("sed", "/Display: mDisplayId=[1-9]/,/Display: mDisplayId=0/{/Rotation=/d;}")
# Up to Android 9 these lines are in the longer dump.
_LOOK = (
    f'now=$(dumpsys window displays | {_OWN_ROTATION} | {_LINES}); case "$now" in *mCurrentFocus=Window*) ;; '
    f'*) now="$now $(dumpsys window windows | {_LINES})";; esac'
)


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
            # With no keys on the screen, as beside a hardware keyboard, Back would leave the page.
            return (
                "case \"$(dumpsys input_method | grep -E 'mInputShown=|mIsInputViewShown=')\" in "
                f"*mIsInputViewShown=false*) ;; *mInputShown=true*) {_press(Key.BACK)};; esac"
            )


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


@dataclass(frozen=True)
class Seen:
    """The focused window and the rotation at the time of a read."""

    #: For each fact, the key that reports it and all that it said.
    facts: tuple[tuple[str, str], ...] = ()

    @classmethod
    def in_state(cls, state: str) -> "Seen":
        # The word after the brace is the window's own id, so a dialog differs from the page under it.
        # While one window gives way to another the value is null, and input would go to the one that comes.
        windows = re.finditer(r"(mCurrentFocus=)Window\{\S+ ", state)
        # Both, because up to Android 9 the first is in a dump that the check does not ask for.
        own = on_default_display(state)
        rotations = (re.search(rf"^ *({key})\w+", own, re.M) for key in ("mCurrentRotation=", "mRotation="))
        return cls(tuple((found[1], found[0].strip()) for found in (*windows, *rotations) if found))

    @property
    def has_window(self) -> bool:
        """Whether any window had the focus."""
        return any(key == "mCurrentFocus=" for key, _ in self.facts)

    def before(self, script: str) -> str:
        """Prefix a script with the check. Only another value stops it, so an unknown format still works."""
        checks = [
            f'case "$now" in *{line(said)}*) ;; *{line(key)}*) echo {_VETO}; exit;; esac' for key, said in self.facts
        ]
        return "; ".join([_LOOK, *checks, script]) if checks else script


def check_window(output: Output) -> Output:
    if output.stdout.strip() == _VETO.encode():
        raise WindowChanged(
            "Another window came to the front, or the phone was turned, just before the input. It was not sent.",
            "Observe, and go by what is on the screen.",
        )
    return output
