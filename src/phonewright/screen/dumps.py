"""Reads a saved dump, whichever platform it is from."""

import re

from phonewright.errors import UnreadableDump
from phonewright.screen.model import Screen
from phonewright.screen.parse.android_xml import read_android_xml
from phonewright.screen.parse.common import as_utf8
from phonewright.screen.parse.harmony_json import read_harmony_json
from phonewright.screen.parse.ios_screen import read_ios_source

MAX_NODES = 20_000
_REMEDY = (
    "Save one with `adb exec-out uiautomator dump /dev/tty`, `uitest dumpLayout`, WebDriverAgent's /source,"
    " or Appium's page source."
)
# The first sign decides, since a screen's own text can hold any of them.
_SIGNS = re.compile(
    rb'(?P<android><hierarchy)|(?P<harmony>\{\s*"attributes"\s*:)'
    rb'|(?P<ios><AppiumAUT|<XCUIElementType|"(?:rect|isEnabled|rawIdentifier)"\s*:)'
)


def read_dump(dump: bytes) -> Screen:
    """The screen in a saved dump. The limit on nodes is here so that it never applies to a phone's own screen."""
    screen = _read(dump)
    if len(screen.nodes) > MAX_NODES:
        raise UnreadableDump(
            f"The dump has {len(screen.nodes):,} nodes, and the limit is {MAX_NODES:,}.",
            "Cut it down to the part that you need, or use `phonewright observe` on the phone itself.",
        )
    return screen


def _read(dump: bytes) -> Screen:
    dump = as_utf8(dump, _REMEDY)
    if (sign := _SIGNS.search(dump)) is None:
        raise UnreadableDump("This is not a screen dump of Android, iOS or HarmonyOS.", _REMEDY)
    if sign.lastgroup == "android":
        return read_android_xml(dump)
    # The earliest WebDriverAgent has "attributes" too, and a "rect" beside them.
    is_harmony = sign.lastgroup != "ios" and b'"rect"' not in dump
    return read_harmony_json(dump) if is_harmony else read_ios_source(dump)
