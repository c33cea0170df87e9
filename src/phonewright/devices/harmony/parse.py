"""Parsers of what hdc, `hidumper`, `aa` and `bm` print."""

import json
import re
from typing import Any, NamedTuple

from phonewright.devices.protocol import Listing

_REMEDIES = {
    "unauthorized": "Unlock the phone, and accept the prompt to trust this computer.",
    "offline": "Plug it in again, or run `phonewright connect` again.",
}
_WINDOW = re.compile(r"^(\S.*?) +\d+ +\d+ +(\d+) +(\d+) +\d+ +\d+ +(-?\d+) +\d+ +\[", re.M)
_LIT = re.compile(r"POWER_STATUS_ON\b")
_MAIN_WINDOW = "1"
_KEYBOARD_WINDOW = "2105"
_HOME_ACTIONS = {"action.system.home", "ohos.want.action.home"}


class Windows(NamedTuple):
    #: The name of the one with the focus.
    focused: str
    is_app_window: bool
    keyboard_shown: bool


def parse_targets(text: str) -> list[Listing]:
    """The phones in `list targets -v`. An idle serial port is listed too, as Ready."""
    rows = re.findall(r"^(\S+)\s+(?:USB|TCP|UART|BT)\s+(\w+)", text, re.M)
    listings = []
    for key, state in rows:
        if state == "Connected":
            listings.append(Listing(f"hdc:{key}", "device"))
        elif state != "Ready":
            remedy = _REMEDIES.get(state.lower(), _REMEDIES["offline"])
            listings.append(Listing(f"hdc:{key}", state.lower(), remedy=remedy))
    return listings


def parse_windows(text: str) -> Windows:
    # The windows that are showing come first, above a line of dashes.
    table = text.partition("WindowName")[2]
    showing = _WINDOW.findall(re.split(r"^-{10,}", table, maxsplit=1, flags=re.M)[0])
    keyboard = any(kind == _KEYBOARD_WINDOW and int(order) >= 0 for _, _, kind, order in showing)
    focus = re.search(r"Focus window: *(\d+)", text)
    for name, number, kind, _ in _WINDOW.findall(table):
        if focus and number == focus[1]:
            return Windows(name, kind == _MAIN_WINDOW and not name.startswith("SCB"), keyboard)
    return Windows("", is_app_window=True, keyboard_shown=keyboard)


def parse_foreground(missions: str, window: str = "") -> str:
    """The app in front. In a split screen, the one whose bundle's last part names `window`."""
    blocks = [block for block in missions.split("Mission ID #") if re.search(r"(?<!app) state #FOREGROUND", block)]
    bundles: list[str] = [found[1] for block in blocks if (found := re.search(r"bundle name \[(.+?)\]", block))]
    named = (bundle for bundle in bundles if window.startswith(bundle.rpartition(".")[2][:16]))
    return next(named, bundles[0] if bundles else "")


def parse_awake(power: str) -> bool:
    state = re.search(r"Current State: *(\w+)", power)
    return state is None or state[1] in ("AWAKE", "DIM")


def parse_locked(lock: str) -> bool:
    return bool(re.search(r"screenLocked\W+true", lock))


def parse_size(display: str) -> tuple[int, int] | None:
    """Of the panel that is on, since a foldable lists each of its panels."""
    panels = sorted(re.split(r"^\s*screen\[\d+\]:", display, flags=re.M), key=lambda each: not _LIT.search(each))
    found = re.search(r"activeMode: *(\d+)x(\d+)", "".join(panels))
    return (int(found[1]), int(found[2])) if found else None


def parse_bundles(text: str) -> list[str]:
    return sorted(set(re.findall(r"^[ \t]+(\w+(?:\.\w+)+)\s*$", text, re.M)))


def parse_labels(text: str) -> dict[str, str]:
    rows = _json_in(text, "[")
    rows = [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
    return {str(row.get("bundleName")): str(row["label"]) for row in rows if row.get("label")}


def parse_entry(text: str) -> tuple[str, str] | None:
    """The module and the ability that the app's icon opens."""
    bundle = _json_in(text, "{")
    try:
        modules = sorted(bundle["hapModuleInfos"], key=lambda each: each.get("moduleName") != bundle.get("mainEntry"))
        abilities = [(module, ability) for module in modules for ability in module.get("abilityInfos", [])]
        at_home = [
            (module["moduleName"], ability["name"])
            for module, ability in abilities
            if any(_HOME_ACTIONS.intersection(skill.get("actions", [])) for skill in ability.get("skills", []))
        ]
        mains = [(module["moduleName"], module["mainAbility"]) for module in modules if module.get("mainAbility")]
    except (KeyError, TypeError, AttributeError):
        return None
    return next(iter(at_home + mains), None)


def _json_in(text: str, opening: str) -> Any:
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, text.index(opening))[0]
    except ValueError:
        return None
