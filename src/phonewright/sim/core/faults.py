"""What can be made to go wrong, and how slow the phone is."""

import asyncio
from dataclasses import dataclass, replace

FAULTS = {
    "not_idle": "the dump cannot get an idle state",
    "not_idle_unless_compressed": "the same, but --compressed works",
    "null_root": "the dump finds no window and leaves the old file",
    "automation_taken": "another tool holds UiAutomation, so the dump is killed",
    "emoji_crash": "the dump crashes on a surrogate",
    "emoji_dots": "the dump writes each emoji as two dots",
    "empty_webview": "a web view reports no content",
    "two_displays": "a foldable: a warning before the PNG, a dark default panel, null focus lines first",
    "crlf_screenshot": "each LF in a screenshot gains VALUE carriage returns (default 1)",
    "secure_window": "screenshots are black",
    "empty_screenshot": "screencap sends nothing",
    "no_focus_lines": "dumpsys window names no focused window",
    "no_foreground": "no dumpsys names the app in front",
    "inject_denied": "input is refused, as on Xiaomi",
    "ime_denied": "the ime command lacks WRITE_SECURE_SETTINGS",
    "ime_unknown": "ADB Keyboard cannot be enabled",
    "old_adb_keyboard": "ADB Keyboard is a build that never listens on Android 16",
    "landscape_app": "the app in front keeps the display in landscape",
    "doubled_text": "the first character typed arrives twice",
    "lost_input": "input succeeds and nothing receives it",
    "sms_denied": "the shell may not read text messages",
    "no_hex_projection": "the text messages' provider accepts only plain columns, so not hex(body)",
    "no_traffic_history": "dumpsys netstats has no history for each uid",
    "huge_traffic_history": "that history is 50 MiB long",
    "sizes_unmeasured": "Android's daily measurement of storage has not run yet",
    "no_trim": "pm has no trim-caches",
    "no_encoder": "screenrecord cannot start",
    "denied": "a program whose words contain VALUE is denied permission, and exits with 0",
    "ignored": "a program whose words contain VALUE does nothing, and says nothing",
    "slow_screen": "the screen takes VALUE seconds to react (default 3)",
    "hang": "a command line that contains VALUE never finishes",
    "cut_before": "the link breaks before a command line that contains VALUE runs",
    "cut_after": "the link breaks after a command line that contains VALUE has run",
    "offline": "adb lists the phone as offline",
    "unauthorized": "adb lists the phone as unauthorized",
    "install_refused": "pm refuses to install a package whose name contains VALUE",
    "helper_crashes": "agent-device's snapshot helper crashes",
    "helper_sees_nothing": "it finds nothing in the app's window, where the stock dump does",
    "helper_lists_no_windows": "it falls back to the active window",
    "keyboard_unlisted": "it cannot read the keyboard's window",
    "sliding_screen": "it reads a screen that is still moving",
    "carousel": "it reads a screen on which one button keeps moving",
    "banner": "a notification's banner lies over the top of the screen",
    "slow_tree": "WebDriverAgent takes VALUE seconds over the tree, and answers nothing meanwhile (default 15)",
    "evicted": "another client takes the WebDriverAgent session just before a request that contains VALUE",
    "alert_not_in_tree": "WebDriverAgent gives the tree of the app beneath a system alert",
    "no_done_button": "the iPhone's keyboard has no Done button above it",
    "hdc_not_ready": "the hdc server turns away a command line that contains VALUE, as it does one that comes too soon",
}
_NUMERIC = ("slow_screen", "slow_tree", "crlf_screenshot")
_HANG_SECONDS = 60


class Faults:
    """The faults that are armed on one phone, each with its value and how many more times it fires."""

    def __init__(self) -> None:
        self._armed: dict[str, tuple[str, int | None]] = {}

    def arm(self, name: str, value: str = "", times: int | None = None) -> None:
        if name not in FAULTS:
            raise ValueError(f"there is no fault {name!r}; the faults are {', '.join(FAULTS)}")
        if value and name in _NUMERIC and not value.replace(".", "", 1).isdecimal():
            raise ValueError(f"the value of {name} is a number")
        self._armed[name] = (value, times)

    def clear(self) -> None:
        self._armed.clear()

    def number(self, name: str, default: float) -> float:
        return float(self._armed[name][0] or default)

    def armed(self, name: str) -> bool:
        return name in self._armed and self._armed[name][1] != 0

    def fires(self, name: str, request: str | None = None) -> bool:
        """Whether the fault happens now, which uses up one of its times. A request must contain the fault's value."""
        if not self.armed(name):
            return False
        value, times = self._armed[name]
        if request is not None and value not in request:
            return False
        if times is not None:
            self._armed[name] = (value, times - 1)
        return True

    async def drops(self, request: str) -> bool:
        """Whether a request hangs, or loses its link, before it runs."""
        if self.fires("hang", request):
            await asyncio.sleep(_HANG_SECONDS)
            return True
        return self.fires("cut_before", request)


@dataclass(frozen=True)
class Latency:
    """Seconds. The stock profile is modelled on published figures, not measured here."""

    dump: float = 0
    idle_timeout: float = 0
    input: float = 0
    screenshot: float = 0
    screen_change: float = 0
    #: For each call. An assumption.
    dumpsys: float = 0
    #: A run of agent-device's snapshot helper.
    helper_read: float = 0


_STOCK = Latency(2.0, 10.0, 0.226, 0.7, 0.3, 0.05, helper_read=0.3)
LATENCIES = {"none": Latency(), "stock": _STOCK, "slow_resident": replace(_STOCK, helper_read=0.8)}
