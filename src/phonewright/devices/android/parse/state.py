"""Foreground app, lock, keyboard and size, from whole or filtered `dumpsys` and `wm` output.

Each fact has several spellings across versions, so every one is looked for, and no version is assumed.
"""

import re
from dataclasses import dataclass

from phonewright.devices.protocol import Focus
from phonewright.screen import Box

_COMPONENT = re.compile(r"(?<![\w.])([A-Za-z][\w.]*)/([\w.$]+)")
_WHOLE_COMPONENT = re.compile(r"(android|[A-Za-z]\w*(?:\.\w+)+)/[\w.]*\.([\w$]+)")
# A display's lines run up to the next display's, or to a line that is not indented.
_OTHER_DISPLAY = re.compile(
    r"^ +Display: mDisplayId=[1-9].*\n(?:(?! +Display: mDisplayId=)(?: .*|\r?)(?:\n|\Z))*", re.M
)
_BOX = r"\[(\d+),(\d+)\]\[(\d+),(\d+)\]"
_PASSWORD_INPUT_TYPES = {0x81, 0x91, 0xE1, 0x12}


@dataclass(frozen=True)
class Foreground:
    package: str
    activity: str
    #: The focused window's title: a component, or a name such as `NotificationShade`.
    window: str
    #: Whether that title names the activity. A dialog's own title can be any words.
    is_activity: bool = False


def on_default_display(text: str) -> str:
    """Without the lines of a cover, rear or virtual display, which may come first. Touches go to display 0."""
    return _OTHER_DISPLAY.sub("", text)


def parse_foreground(text: str) -> Foreground:
    text = on_default_display(text)
    titles = re.findall(r"mCurrentFocus=Window\{\S+ (?:u\d+ )?(.*?)(?: (?:type|paused)=.*)?\}", text)
    records = re.findall(r"mFocusedApp=(.*)", text) + re.findall(r"ResumedActivity[:=](.*)", text)
    # Where the displays are not named, a cover screen's lines may still come first.
    records.sort(key=lambda record: "com.android.systemui/" in record)
    named = next((title for title in titles if _names_an_activity(title, records)), "")
    window = named or next(iter(titles), "")
    for source in [named, *records]:
        if component := _COMPONENT.search(source):
            package, activity = component.groups()
            activity = package + activity if activity.startswith(".") else activity
            return Foreground(package, activity, window, is_activity=bool(named))
    return Foreground("", "", window)


def _names_an_activity(title: str, records: list[str]) -> bool:
    """A title such as "example.com/index.html" has the shape, but neither a class's capital nor a running app."""
    found = _WHOLE_COMPONENT.fullmatch(title)
    return found is not None and (found[2][0].isupper() or any(f" {found[1]}/" in record for record in records))


def parse_focus_elsewhere(text: str) -> bool:
    """Whether only another display has a focused window."""
    return "mCurrentFocus=Window" in text and not parse_foreground(text).window


def parse_locked(text: str) -> bool:
    if delegate := re.search(r"^\s*showing=(true|false)", text, re.M):
        return delegate[1] == "true"
    return bool(re.search(r"\b(isKeyguardShowing|mKeyguardShowing|mShowingLockscreen|mDreamingLockscreen)=true", text))


def parse_lock_has_pin(text: str) -> bool:
    return not re.search(r"^\s*secure=false", text, re.M)


def parse_awake(text: str) -> bool:
    if wakefulness := re.search(r"\bmWakefulness=(\w+)", text):
        return wakefulness[1] == "Awake"
    # An always-on display leaves the screen's state on, and a screen saver leaves the phone awake.
    return not re.search(r"screenState=SCREEN_STATE_OFF|\bmAwake=false|\bmShowingDream=true", text)


def parse_rotation(text: str) -> int | None:
    # Configuration strings hold a stale mRotation in mid-line.
    found = re.search(r"^\s*(?:mCurrentRotation=ROTATION_|mRotation=)(\d+)", text, re.M)
    if not found:
        return None
    turns = int(found[1])
    return turns // 90 if turns > 3 else turns


def parse_size(text: str) -> tuple[int, int] | None:
    """The size before rotation. An override is printed last, and wins."""
    sizes = re.findall(r"^(?:Physical|Override) size: (\d+)x(\d+)", text, re.M)
    return (int(sizes[-1][0]), int(sizes[-1][1])) if sizes else None


def parse_keyboard_shown(text: str) -> bool:
    shown = re.findall(r"\bmInputShown=(true|false)", text) or re.findall(r"\bmIsImeShowing=(true|false)", text)
    return "true" in shown


def parse_keyboard_drawn(text: str) -> bool:
    """Whether keys are on the screen. A hardware keyboard is "shown" too, and Back would then leave the page."""
    views = re.findall(r"\bmIsInputViewShown=(true|false)", text)
    insets = re.findall(r"InsetsSource .*type=(?:ime|ITYPE_IME) .* visible=(true|false)", text)
    signs = views or insets or ["true"]
    return parse_keyboard_shown(text) and ("true" in signs or parse_keyboard_box(text) is not None)


def parse_navigation_bar(text: str) -> Box | None:
    bar = re.search(rf"InsetsSource .*type=(?:navigationBars|ITYPE_NAVIGATION_BAR) frame={_BOX}.* visible=true", text)
    return Box(*map(int, bar.groups())) if bar else None


def parse_system_dialog(text: str) -> str:
    window = parse_foreground(text).window
    return window if window.startswith(("Application Not Responding:", "Application Error:", "Error Dialog")) else ""


def parse_keyboard_box(text: str) -> Box | None:
    inset = re.search(rf"InsetsSource .*type=(?:ime|ITYPE_IME) frame={_BOX}.* visible=true", text)
    window = re.search(
        r"Window #[^\n]* InputMethod\b(?:(?!Window #).)*?region=SkRegion\(\((\d+),(\d+),(\d+),(\d+)\)", text, re.S
    )
    boxes = [Box(*map(int, found.groups())) for found in (inset, window) if found]
    return next((box for box in boxes if box.area), None)


def parse_focus(text: str) -> Focus:
    served = re.search(r"^\s*mServedView=[^\s{]*(?:\{\w+)?", text, re.M)
    # The dump lists past editors too; only current ones go on to name privateImeOptions.
    input_type = re.search(r"inputType=0x(\w+) imeOptions=\w+ privateImeOptions", text)
    names = re.findall(r"hintText=.*|packageName=.* fieldId=-?\d+", text)
    front = parse_foreground(text)
    # What comes before a slash is taken for the window's app.
    is_titled_with_a_slash = "/" in front.window and not front.is_activity
    return Focus(
        window=f"{front.package}/{front.window}" if is_titled_with_a_slash else front.window,
        editor=repr((served and served[0], input_type and input_type[1], names)),
        keyboard_shown=parse_keyboard_shown(text),
        is_password=input_type is not None and int(input_type[1], 16) & 0xFFF in _PASSWORD_INPUT_TYPES,
    )


def parse_active_display(text: str) -> str | None:
    """The id that `screencap -d` wants for the panel in use, from `dumpsys display`."""
    found = re.search(r"isActive=true, displayId=0, uniqueId='local:(\d+)'", text)
    return found[1] if found else None
