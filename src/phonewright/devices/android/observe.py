"""Reads the tree and the phone's state in one round trip, and takes screenshots."""

import dataclasses
import re
import secrets
import time
from collections.abc import Callable
from functools import partial

from phonewright.devices.android.adb.shell import Shell, line
from phonewright.devices.android.parse import state as dumpsys
from phonewright.devices.android.parse.state import parse_active_display
from phonewright.devices.protocol import Focus
from phonewright.errors import DeviceError, UnreadableDump
from phonewright.screen import Box, Screen, quote
from phonewright.screen.parse.android_xml import read_android_xml

# Filtered on the phone: unfiltered, these dumps reach a megabyte.
WINDOW_LINES = (
    "mCurrentFocus=|mFocusedApp=|^ *(mCurrentRotation|mRotation|mAwake|showing|secure|screenState)=|Lockscreen="
    "|KeyguardShowing=|mIsImeShowing=|type=(ime|ITYPE_IME|navigationBars|ITYPE_NAVIGATION_BAR) |^ *Window #"
    "|touchable region=|Display: mDisplayId="
)
# Never bare `dumpsys window`: after an app has frozen, that begins with the windows as they were then.
_POLICY, _DISPLAYS, _WINDOWS = (
    f"dumpsys window {part} | {line('grep', '-E', WINDOW_LINES)}" for part in ("policy", "displays", "windows")
)
_FOCUS_LINES = "mInputShown=|^ *mServedView=|privateImeOptions=|^ *hintText=|^ *packageName=.* fieldId="


def _both(printed: str, name: str, kept: str) -> str:
    """Run two commands at once. The second's output waits in a variable, so that their lines cannot mix."""
    return f"{{ {printed}; }} & {name}=$({kept}); wait; printf '%s\\n.\\n' \"${name}\""


def _displays_have(pattern: str) -> str:
    return f"printf '%s\\n' \"$displays\" | {line('grep', '-qE', pattern)}"


# From Android 11, two calls say everything until a keyboard shows. The others are made only for what those lack.
_KEYBOARD_IS_AWAY = (
    f"{_displays_have('mIsImeShowing=|type=(ime|ITYPE_IME) ')} && "
    f"! {_displays_have('mIsImeShowing=true|type=(ime|ITYPE_IME) .*visible=true')}"
)
_IN_FRONT = (
    f"{_both(_POLICY, 'displays', _DISPLAYS)}; windows=; "
    f"if {_KEYBOARD_IS_AWAY} && {_displays_have('mCurrentFocus=')}; then :; else "
    + _both("dumpsys input_method | grep -E 'mInputShown=|mIsInputViewShown='", "windows", _WINDOWS)
    + '; fi; case "$displays$windows" in *mFocusedApp=*ActivityRecord*) ;; '
    "*) dumpsys activity activities | grep -E 'ResumedActivity|KeyguardShowing=';; esac"
)
#: Prints all that `with_state` needs.
STATE = f"wm size; {_IN_FRONT}"
#: The app, rotation and lock, for a reader that finds the size, the keyboard and the bars itself.
WINDOW_STATE = f'{_both(_POLICY, "displays", _DISPLAYS)}; case "$displays" in *mCurrentFocus=*) ;; *) {_WINDOWS};; esac'
_FOCUS = (
    _both(f"dumpsys input_method | {line('grep', '-E', _FOCUS_LINES)}", "displays", _DISPLAYS)
    + f'; case "$displays" in *mCurrentFocus=*) ;; *) {_WINDOWS};; esac'
)
# With auto-rotate off, Android ends each automation connection by locking the rotation as it then is. After a read of
# a landscape app, the owner's other apps would be in landscape too.
_NOTE_ROTATION = "turned=$(settings get system user_rotation)"
_RESTORE_ROTATION = (
    '[ "$(settings get system user_rotation)" = "$turned" ] || settings put system user_rotation "${turned/null/0}"'
)

RESTLESS = (
    "it never stops changing (a timer, a video or an animation), "
    "and only the resident path reads such screens (the owner can run `phonewright resident on`)"
)
TAKEN = "another tool, such as Appium, uiautomator2 or a UI test, holds Android's one automation connection"
NO_WINDOW = "Android reported no window, as it does between screens"
_FAILURES = {
    "could not get idle state": RESTLESS,
    "null root node": NO_WINDOW,
    "Illegal character": "Android's dump crashed on a character that XML cannot hold, usually an emoji",
    "already registered": TAKEN,
    "Killed": TAKEN,
}
_ATTEMPTS = 3
_PAUSE_BETWEEN_ATTEMPTS = 0.2
#: Where the keyboard's own frame is not reported, it is taken to cover this much of the height.
_ASSUMED_KEYBOARD_SHARE = 0.5
# The signature has line ends in it so that damage to them shows.
_SIGNATURE = re.compile(rb"\x89PNG\r+\n\x1a(\r*)\n")
_END = b"IEND\xaeB`\x82"


def observe(shell: Shell, note_state: Callable[[str], object] = str, *, compressed: bool = False) -> Screen:
    """Read the screen, with a few retries where they can help. `note_state` is given what dumpsys printed."""
    read = partial(_read, shell, note_state, *["--compressed"] * compressed)
    screen = read()
    for _ in range(_ATTEMPTS - 1):
        # A dump of a restless screen takes ten seconds to fail.
        if screen.unreadable in ("", RESTLESS) or not screen.awake:
            break
        time.sleep(_PAUSE_BETWEEN_ATTEMPTS)
        screen = read()
    # Asking is what makes a web view build its tree, so a second read often has it.
    return read() if screen.has_empty_web_view else screen


def without_tree(shell: Shell, why: str, note_state: Callable[[str], object] = str) -> Screen:
    """The app, lock, keyboard and size alone."""
    note_state(state := shell.script(STATE).stdout.decode(errors="replace"))
    return with_state(Screen((), (0, 0), unreadable=why), state)


def run_with_state(shell: Shell, reader: str) -> tuple[bytes, str]:
    """Run a script that reads the tree. Returns its output, and the phone's state for `with_state`.

    What an input cannot change is asked for meanwhile. What is in front is asked for afterwards, because the tree is
    taken at the end of the reader's wait.
    """
    divider = secrets.token_hex(8)  # no app can guess it
    script = (
        # Should this process die, the phone still finishes the script, and so puts the rotation back.
        f"trap '' HUP PIPE; {{ {reader}; }} & {_NOTE_ROTATION}; size=$(wm size); wait; "
        f'{{ {_RESTORE_ROTATION}; }} >/dev/null 2>&1 & echo {divider}; echo "$size"; {_IN_FRONT}'
    )
    output, _, state = shell.script(script).stdout.partition(divider.encode())
    return output, state.decode(errors="replace")


def keeping_rotation(reader: str) -> str:
    """A script that runs `reader`, and puts back the rotation that its automation connection locks."""
    return f"trap '' HUP PIPE; {reader} & {_NOTE_ROTATION}; wait; {{ {_RESTORE_ROTATION}; }} >/dev/null 2>&1"


def focus(shell: Shell) -> Focus:
    return dumpsys.parse_focus(shell.script(_FOCUS).text)


def _read(shell: Shell, note_state: Callable[[str], object], *flags: str) -> Screen:
    # A new name each time: a failed dump leaves the old file in place. No app can guess the divider.
    divider = secrets.token_hex(8)
    path = f"/data/local/tmp/phonewright-{secrets.token_hex(4)}.xml"
    dump = line("uiautomator", "dump", *flags, path)
    output, state = run_with_state(shell, f"{{ {dump}; }} 2>&1; echo $?; echo {divider}; cat {path}; rm -f {path}")
    said, _, xml = output.partition(divider.encode())
    note_state(state)
    return with_state(_tree(said.decode(errors="replace"), xml), state)


def _tree(said: str, xml: bytes) -> Screen:
    if xml.strip():
        try:
            return read_android_xml(xml)
        except UnreadableDump as error:
            fallback = error.message[0].lower() + error.message[1:].rstrip(".")
    else:
        fallback = TAKEN if said.split()[-1:] == ["137"] else "uiautomator wrote no dump"
    return Screen((), (0, 0), unreadable=next((why for sign, why in _FAILURES.items() if sign in said), fallback))


def with_state(tree: Screen, state: str) -> Screen:
    is_focused_elsewhere = dumpsys.parse_focus_elsewhere(state)
    state = dumpsys.on_default_display(state)
    rotation = (dumpsys.parse_rotation(state) or 0) if tree.unreadable else tree.rotation
    width, height = tree.size
    if upright := dumpsys.parse_size(state):
        width, height = upright[::-1] if rotation % 2 else upright
    keyboard = None
    if dumpsys.parse_keyboard_drawn(state):
        assumed = Box(0, int(height * (1 - _ASSUMED_KEYBOARD_SHARE)), width, height)
        keyboard = dumpsys.parse_keyboard_box(state) or assumed
    foreground = dumpsys.parse_foreground(state)
    is_of_another_app = tree.app and foreground.package not in {node.package for node in tree.nodes}
    if is_of_another_app and is_focused_elsewhere:
        tree = Screen((), tree.size, unreadable="the input focus is on another display")
    elif is_of_another_app and foreground.is_activity:
        # Acting on this tree would touch another app than the one that it shows.
        tree = Screen((), tree.size, unreadable="another app came to the front while it was being read")
    elif tree.app not in ("", "android") and (dialog := dumpsys.parse_system_dialog(state)):
        tree = Screen((), tree.size, unreadable=f"Android shows its dialog {quote(dialog)} over the app")
    # The tree's own package is what would be touched, as when the shade or a system dialog lies over an app.
    app = tree.app or foreground.package
    return dataclasses.replace(
        tree,
        app=app,
        activity=foreground.activity if app == foreground.package else "",
        size=(width, height),
        rotation=rotation,
        keyboard=keyboard,
        navigation_bar=dumpsys.parse_navigation_bar(state),
        awake=dumpsys.parse_awake(state),
        locked=dumpsys.parse_locked(state),
        lock_has_pin=dumpsys.parse_lock_has_pin(state),
    )


def capture(shell: Shell) -> bytes:
    sent = shell.exec_out("screencap", "-p")
    if b"Multiple displays" in sent[:200]:
        # The default may be the panel that is folded away.
        active = parse_active_display(shell.script("dumpsys display | grep DisplayViewport").text)
        sent = shell.exec_out("screencap", "-p", "-d", active) if active else sent
    return extract_png(sent)


def extract_png(sent: bytes) -> bytes:
    signature = _SIGNATURE.search(sent)
    if signature is None:
        said = sent[:200].decode(errors="replace").strip()
        raise DeviceError(
            f"The phone gave no screenshot{f': {said}' if said else ''}.",
            "The app may forbid capture; the tree can still be read with `observe`.",
        )
    png = sent[signature.start() :]
    if added := signature[1]:
        png = png.replace(added + b"\n", b"\n")
    if _END not in png:
        raise DeviceError("The screenshot was cut off in transfer.", "Check the link, and try again.")
    return png[: png.rindex(_END) + len(_END)]
