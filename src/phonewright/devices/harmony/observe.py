"""Reads the tree and the phone's state in one round trip, and takes screenshots."""

import base64
import dataclasses
import time

from phonewright.devices.android.observe import extract_png
from phonewright.devices.harmony import parse
from phonewright.devices.harmony.hdc import Shell, scratch_file
from phonewright.devices.protocol import Focus
from phonewright.errors import DeviceError, UnreadableDump
from phonewright.screen import Screen
from phonewright.screen.parse.harmony_json import SCENE_BOARD, read_harmony_json

WINDOWS = "hidumper -s WindowManagerService -a -a"
LOCK = "hidumper -s ScreenlockService -a -all"
DISPLAY = "hidumper -s RenderService -a screen"
_POWER = "hidumper -s PowerManagerService -a -s"
_MISSIONS = "aa dump -l"
_ATTEMPTS = 3
_PAUSE_BETWEEN_ATTEMPTS = 0.2


def observe(shell: Shell) -> tuple[Screen, str]:
    """Read the screen and the focused window's name, with a few retries where they can help."""
    for _ in range(_ATTEMPTS - 1):
        screen, window = _read(shell)
        if not (screen.unreadable and screen.awake):
            return screen, window
        time.sleep(_PAUSE_BETWEEN_ATTEMPTS)
    return _read(shell)


def focused_window(shell: Shell) -> str:
    return parse.parse_windows(shell.each(WINDOWS)[0]).focused


def focus(shell: Shell) -> Focus:
    # Only the tree says which field has the focus, so the gate reads it before typing anything private.
    table, missions = shell.each(WINDOWS, _MISSIONS)
    windows = parse.parse_windows(table)
    app = parse.parse_foreground(missions, windows.focused) if windows.is_app_window else ""
    name = windows.focused.replace("/", " ")
    return Focus(f"{app}/{name}" if app else name, "", windows.keyboard_shown, is_password=False)


def screenshot(shell: Shell) -> bytes:
    path = scratch_file(".png")
    said, encoded = shell.each(f"uitest screenCap -p {path}", f"base64 {path} 2>/dev/null; rm -f {path}")
    try:
        return extract_png(base64.b64decode(encoded) or said.encode())
    except ValueError:
        raise DeviceError("The screenshot was damaged in transfer.", "Check the link, and try again.") from None


def _read(shell: Shell) -> tuple[Screen, str]:
    path = scratch_file(".json")
    # The lock comes first: were it to open during the dump, its screen would pass for an unlocked one.
    lock, said, dump, power, table, missions = shell.each(
        LOCK, f"uitest dumpLayout -p {path}", f"cat {path} 2>/dev/null; rm -f {path}", _POWER, WINDOWS, _MISSIONS
    )
    windows = parse.parse_windows(table)
    front = parse.parse_foreground(missions, windows.focused) if windows.is_app_window else ""
    try:
        screen = read_harmony_json(dump.encode())
        why = "" if screen.nodes else "HarmonyOS reported no window, as it does between screens"
    except UnreadableDump:
        why = _why_no_dump(said)
    if not why and front and windows.focused and front not in {node.package for node in screen.nodes}:
        # Acting on this tree would touch another app than the one that it shows.
        why = "another app came to the front while it was being read"
    if why:
        app = front or (SCENE_BOARD if windows.focused.startswith("SCB") else parse.parse_foreground(missions))
        screen = Screen((), parse.parse_size(shell.each(DISPLAY)[0]) or (0, 0), app, unreadable=why)
    if windows.keyboard_shown and not screen.keyboard:
        # One that the tree lacks, or that is not known for a keyboard, is taken to cover half of the screen.
        screen = dataclasses.replace(screen, keyboard=screen.box._replace(top=screen.size[1] // 2))
    is_locked = screen.locked or parse.parse_locked(lock)
    return dataclasses.replace(screen, awake=parse.parse_awake(power), locked=is_locked), windows.focused


def _why_no_dump(said: str) -> str:
    if "connect" in said.lower() and "AAMS" in said:
        return "another tool, such as Hypium or hmdriver2, holds the phone's one automation connection"
    return f"uitest wrote no layout ({' '.join(said.split())[:120].rstrip('.') or 'and gave no reason'})"
