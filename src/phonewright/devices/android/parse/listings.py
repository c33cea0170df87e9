"""What `adb devices`, `cmd package`, `pm` and `dumpsys media_session` list."""

import re

from phonewright.advice import Advice
from phonewright.devices.protocol import Listing, MediaSession

_PLAYBACK_STATES = {0: "none", 1: "stopped", 2: "paused", 3: "playing", 6: "buffering", 7: "error"}
_REMEDIES = {
    "unauthorized": 'Unlock the phone and accept "Allow USB debugging?". No prompt? Unplug it and plug it in again.',
    "authorizing": 'Accept "Allow USB debugging?" on the phone, then try again.',
    "connecting": "Wait a moment, then try again.",
    "offline": "Plug the phone in again or, over Wi-Fi, run `phonewright connect ADDRESS` again.",
    "permissions": "Give your user access to USB: add a udev rule for the phone and join the plugdev group.",
    "not found": Advice.LIST_PHONES(),
}
_STATES = "device|offline|unauthorized|authorizing|connecting|no permissions|recovery|rescue|sideload|bootloader|host"
# A serial from wireless debugging can hold spaces, so the state is what ends it.
_ROW = re.compile(rf"^(?P<serial>[^*\s].*?)[ \t]+(?P<state>{_STATES}|unknown|detached)(?=\s|$)(?P<rest>.*)", re.M)


def parse_components(text: str) -> list[str]:
    """Each `package/activity` that `resolve-activity` or `query-activities` printed with `--brief`."""
    return re.findall(r"^\s*([\w.]+/[\w.$]+)\s*$", text, re.M)


def parse_packages(text: str) -> list[str]:
    # With `-f` a path comes first, and may itself hold an equals sign.
    return re.findall(r"^package:(?:\S*=)?([\w.]+)(?:\s|$)", text, re.M)


def parse_media_sessions(text: str) -> list[MediaSession]:
    stack = text.partition("Sessions Stack")[2]
    sessions = []
    for block in re.split(r"^\s*package=", stack, flags=re.M)[1:]:
        playback = re.search(r"state=PlaybackState \{state=(?:[A-Z_]+\()?(\d+)\)?, position=(-?\d+)", block)
        described = re.search(r"metadata: ?size=\d+, description=(.*)", block)
        # The three parts are joined by unescaped commas; a title is the likeliest to hold one.
        parts = [*(described[1].strip().rsplit(", ", 2) if described else []), "null", "null"]
        title, artist = (None if part == "null" else part for part in parts[:2])
        state = _PLAYBACK_STATES.get(int(playback[1]), "other") if playback else "none"
        sessions.append(MediaSession(block.split()[0], state, title, artist, int(playback[2]) if playback else None))
    return sessions


def parse_devices(text: str) -> list[Listing]:
    listings = []
    for row in _ROW.finditer(text):
        model = re.search(r"\bmodel:(\S+)", row["rest"])
        remedy = "" if row["state"] == "device" else remedy_for(row["state"])
        listings.append(Listing(row["serial"], row["state"], model[1] if model else None, remedy))
    return listings


def remedy_for(state: str) -> str:
    fallback = "Start the phone into Android, then run `phonewright devices`."
    return next((remedy for sign, remedy in _REMEDIES.items() if sign in state), fallback)
