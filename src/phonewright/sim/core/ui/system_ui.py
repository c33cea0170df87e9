"""What the system itself draws: the bars, the keyboard, the lock screen, its PIN prompt and the shade."""

import time
from collections.abc import Callable
from functools import partial

from phonewright.sim.core.state import Notification
from phonewright.sim.core.ui.page import FRAME, IMAGE, NAVIGATION_BAR, STATUS_BAR, TEXT, Page
from phonewright.sim.core.ui.view import MUTED, WHITE, Editor, Handler, Rect, View

PACKAGE = "com.android.systemui"
DELETE_KEY = "Del"
ENTER_KEY = "Go"
#: How far down a notification's banner reaches.
BANNER = 420
NIGHT = ("#1c2452", "#6b3f8f")
_SHORTEST_PIN = 4
_TRIES_BEFORE_PAUSE = 5
_PAUSE_SECONDS = 30


def bars(size: tuple[int, int]) -> View:
    width, height = size
    handle = (width // 2 - 140, height - NAVIGATION_BAR // 2 - 6, width // 2 + 140, height - NAVIGATION_BAR // 2 + 6)
    parts = [
        View(TEXT, (48, 20, 300, STATUS_BAR), time.strftime("%H:%M"), ink=WHITE, size=38, bold=True),
        View(IMAGE, (width - 210, 20, width - 134, STATUS_BAR), icon="signal", ink=WHITE),
        View(IMAGE, (width - 140, 10, width - 44, STATUS_BAR + 10), icon="battery", ink=WHITE),
        View(IMAGE, handle, fill="#9aa1b1", radius=6),
    ]
    return View(FRAME, (0, 0, *size), children=parts)


def keyboard(rect: Rect, *, is_adb: bool) -> View:
    left, top, right, bottom = rect
    board = View(FRAME, rect, "ADB Keyboard {ON}" if is_adb else "", fill="#dfe3ec", ink=MUTED, centred=True)
    rows = [] if is_adb else [list("1234567890"), list("qwertyuiop"), list("asdfghjkl"), list("zxcvbnm"), [" "]]
    for number, keys in enumerate(rows):
        tall = (bottom - top - NAVIGATION_BAR - 24) // len(rows)
        wide = (right - left - 16) // (2 if keys == [" "] else 10)
        start = (left + right - wide * len(keys)) // 2
        y = top + 24 + number * tall
        for place, key in enumerate(keys):
            cap = (start + place * wide + 7, y, start + (place + 1) * wide - 7, y + tall - 20)
            board.children.append(View(TEXT, cap, key, fill=WHITE, radius=16, size=52, centred=True))
        if name := {3: DELETE_KEY, 4: ENTER_KEY}.get(number):
            cap = (right - (right - left) // 7, y, right - 15, y + tall - 20)
            board.children.append(View(TEXT, cap, name, fill="#c3c9d8", radius=16, size=40, centred=True))
    return board


def lock_screen(size: tuple[int, int]) -> View:
    page = Page(size, NIGHT[1])
    page.root.fill = NIGHT
    page.y = page.height // 6
    page.text(time.strftime("%H:%M"), "clock", size=220, ink=WHITE).centred = True
    page.add(View(IMAGE, page.take(160), description="Device locked", icon="lock", ink=WHITE))
    page.y = page.bottom - 160
    page.text("Swipe up to open", "keyguard_indication_text", ink=WHITE).centred = True
    return page.root


def shade(size: tuple[int, int], notifications: list[Notification], launch: Callable[[str], None]) -> View:
    page = Page(size, "#2f6fed")
    page.root.fill = ("#161a26", "#2b3247")
    page.y = STATUS_BAR + 48
    page.text("Notifications", "header", size=58, ink=WHITE, bold=True)
    for note in notifications[::-1][:6]:
        page.row(note.title, note.text, partial(launch, note.package), "chat")
    if not notifications:
        page.text("No notifications", ink=WHITE)
    return page.root


class PinPrompt:
    """The lock screen's PIN pad. It hands each entry to `unlock`, and pauses after too many wrong ones."""

    def __init__(self, unlock: Callable[[str], bool]) -> None:
        self._unlock = unlock
        self.entry = Editor(password=True, on_enter=self._try)
        self._message = ""
        self._paused_until = 0.0
        self.showing = False
        #: Since the phone was new. Android would throttle, and may wipe the phone, after too many.
        self.wrong_pins = 0

    def show(self) -> None:
        self.showing = True
        self._message = "Enter your PIN"

    def hide(self) -> None:
        self.showing = False
        self.entry.set("")

    def window(self, size: tuple[int, int]) -> View:
        page = Page(size, NIGHT[1])
        page.root.fill = NIGHT
        page.y = page.height // 6
        page.left = page.width // 2 - 400
        page.right = page.width // 2 + 400
        page.text(self._message, "bouncer_message_area", size=50, ink=WHITE).centred = True
        page.field(self.entry, "pinEntry").description = "PIN area"
        digits = [(digit, f"key{digit}", "", partial(self.entry.insert, digit)) for digit in "1234567890"]
        delete = ("Delete", "delete_button", "back", partial(self.entry.erase, forwards=False))
        keys: list[tuple[str, str, str, Handler]] = [*digits[:9], delete, digits[9]]
        step = min(280, (page.bottom - page.y) // 4)
        top = (page.y + page.bottom) // 2 - 2 * step
        for place, (name, id, icon, on_tap) in enumerate([*keys, ("Enter", "key_enter", "forward", self._try)]):
            x, y = page.width // 2 + (place % 3 * 2 - 3) * step // 2, top + place // 3 * step
            rect = (x + 20, y + 20, x + step - 20, y + step - 20)
            key = page.add(View("android.view.ViewGroup", rect, id=id, description=name, on_tap=on_tap))
            key.fill = "#6c629f"
            key.radius = step
            key.icon = icon
            key.ink = WHITE
            if not icon:
                key.children.append(View(TEXT, rect, name, "digit_text", ink=WHITE, size=step // 3, centred=True))
        return page.root

    def _try(self) -> None:
        entered = self.entry.value
        self.entry.set("")
        if time.monotonic() >= self._paused_until and not self._unlock(entered) and len(entered) >= _SHORTEST_PIN:
            self.wrong_pins += 1
            self._message = "Wrong PIN"
            if self.wrong_pins % _TRIES_BEFORE_PAUSE == 0:
                self._paused_until = time.monotonic() + _PAUSE_SECONDS
                self._message = f"Try again in {_PAUSE_SECONDS} seconds."
