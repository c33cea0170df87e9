"""One run of the snapshot helper. It is never given `sessionPort`, with which it would listen on the phone."""

import base64
import binascii
import dataclasses
import re
from dataclasses import dataclass

from phonewright.devices.android import observe
from phonewright.devices.android.adb.shell import Shell, line
from phonewright.devices.android.resident.helpers import SNAPSHOT, Unusable
from phonewright.errors import DeviceTimeout, UnreadableDump
from phonewright.screen import Screen
from phonewright.screen.parse import android_windows
from phonewright.screen.parse.android_xml import read_android_xml
from phonewright.screen.parse.common import parse_number

RUNNER = f"{SNAPSHOT.package}/.SnapshotInstrumentation"
PROTOCOL = "android-snapshot-helper-v1"
_LIMITS = ("-e", "maxDepth", 500, "-e", "maxNodes", 20_000)
_AT_ONCE = ("-e", "waitForIdleTimeoutMs", 0)
_AFTER_A_PAUSE = ("-e", "waitForIdleTimeoutMs", 500, "-e", "waitForIdleQuietMs", 300)


@dataclass(frozen=True)
class Snapshot:
    tree: Screen
    #: Whether the tree's windows tell the screen's size, the keyboard and the navigation bar.
    has_layers: bool = False


class TooLarge(Unusable):
    """This screen has more than the helper was asked to read."""


def take(shell: Shell, *, pauses: bool = False) -> Snapshot:
    """A pause gives time to an app that builds its tree only once a reader has connected, as web views do."""
    run = line("am", "instrument", "-w", *(_AFTER_A_PAUSE if pauses else _AT_ONCE), *_LIMITS, RUNNER)
    try:
        said = shell.script(observe.keeping_rotation(run)).text
    except DeviceTimeout:
        # It holds Android's one automation connection, which the stock dump needs.
        shell.run("am", "force-stop", SNAPSHOT.package)
        raise Unusable("The snapshot helper did not answer.") from None
    return parse(said)


def parse(said: str) -> Snapshot:
    result = _fields(said, "RESULT")
    if result.get("errorType", "").endswith("$IncompleteCaptureException"):
        return Snapshot(Screen((), (0, 0), unreadable=observe.NO_WINDOW))
    if (result.get("agentDeviceProtocol"), result.get("ok")) != (PROTOCOL, "true"):
        raise Unusable(_why_it_failed(said, result))
    if result.get("truncated") != "false":
        raise TooLarge("The snapshot helper could read only part of a screen.")
    try:
        tree = read_android_xml(_xml(said))
    except (UnreadableDump, binascii.Error, KeyError):
        raise Unusable("The snapshot helper's answer was damaged.") from None
    if not tree.nodes:
        tree = dataclasses.replace(tree, unreadable=observe.NO_WINDOW)
    width, height = (parse_number(result.get(name, "")) for name in ("displayWidth", "displayHeight"))
    if not (width and height):
        return Snapshot(tree)
    lacks_keyboard = android_windows.KEYBOARD in result.get("missingRootWindowTypes", "").split(",")
    has_layers = result.get("captureMode") == "interactive-windows" and not lacks_keyboard
    return Snapshot(dataclasses.replace(tree, size=(width, height)), has_layers)


def _fields(record: str, kind: str) -> dict[str, str]:
    return dict(re.findall(rf"^INSTRUMENTATION_{kind}: (\w+)=([^\r\n]*)", record, re.M))


def _xml(said: str) -> bytes:
    records = [_fields(record, "STATUS") for record in said.split("INSTRUMENTATION_STATUS_CODE")]
    chunks = {each.get("chunkIndex"): each for each in records if "payloadBase64" in each}
    indexes = range(parse_number(chunks["0"]["chunkCount"]))
    return b"".join(base64.b64decode(chunks[str(index)]["payloadBase64"], validate=True) for index in indexes)


def _why_it_failed(said: str, result: dict[str, str]) -> str:
    if "already registered" in said:
        return f"The snapshot helper could not start: {observe.TAKEN}."
    if "INSTRUMENTATION_FAILED" in said or not result:
        return "The phone did not start the snapshot helper."
    # Its own message is left out because it can quote the screen.
    return f"The snapshot helper failed ({result.get('errorType', 'it crashed').rpartition('.')[2]})."
