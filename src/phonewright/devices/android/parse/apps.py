"""The output of `cmd package`, `pm` and `dumpsys media_session`."""

import re

from phonewright.devices.protocol import MediaSession

_PLAYBACK_STATES = {0: "none", 1: "stopped", 2: "paused", 3: "playing", 6: "buffering", 7: "error"}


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
