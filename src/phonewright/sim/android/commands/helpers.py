"""agent-device's two helper apps: `am instrument` for the snapshot helper, and the keyboard helper's broadcasts."""

import base64
import binascii
import re
from collections.abc import Mapping

from phonewright.sim.android.commands.base import Call, Reply
from phonewright.sim.android.commands.capture import end_automation
from phonewright.sim.android.helper_dump import dump_windows
from phonewright.sim.core import touch
from phonewright.sim.core.phone import Phone
from phonewright.sim.core.state import KEYBOARD_HELPER, SNAPSHOT_HELPER

_RUNNER = f"{SNAPSHOT_HELPER}/.SnapshotInstrumentation"
_PROTOCOL = {
    "agentDeviceProtocol": "android-snapshot-helper-v1",
    "helperApiVersion": 2,
    "outputFormat": "uiautomator-xml",
}
_DEFAULTS = {
    "waitForIdleTimeoutMs": 500,
    "waitForIdleQuietMs": 100,
    "timeoutMs": 8000,
    "maxDepth": 128,
    "maxNodes": 5000,
}
_CHUNK = 2048
_LONGEST_TEXT = 32_000
_TAKEN = "UiAutomationService IAccessibilityServiceClient$Stub$Proxy@2b6f0b5already registered!"


async def instrument(call: Call) -> Reply:
    phone = call.phone
    runner = call.args[-1]
    if runner != _RUNNER or SNAPSHOT_HELPER not in phone.system.helpers:
        missing = f"Unable to find instrumentation info for: ComponentInfo{{{runner}}}"
        said = _record("STATUS", {"Error": missing, "id": "ActivityManagerService"}, -1)
        return Reply(said, f"android.util.AndroidException: INSTRUMENTATION_FAILED: {runner}\n", 1)
    given = _extras(call, "-e")
    options = {name: int(given[name]) if given.get(name, "").isdecimal() else each for name, each in _DEFAULTS.items()}
    if "sessionPort" in given or given.get("mode", "snapshot") != "snapshot":
        return _failure(options, "java.lang.IllegalArgumentException", "Only one-shot snapshots are simulated")
    phone.counts["tree_reads"] += 1
    if phone.dumping or phone.faults.fires("automation_taken"):
        return _failure(options, "java.lang.IllegalStateException", _TAKEN)
    is_busy = phone.never_idle or phone.faults.armed("not_idle")
    idle_ms = min(options["waitForIdleTimeoutMs"], 10**9 if is_busy else options["waitForIdleQuietMs"])
    phone.dumping = True
    try:
        await phone.wait(phone.latency.helper_read and phone.latency.helper_read + idle_ms / 1000)
    finally:
        phone.dumping = False
    end_automation(phone)
    if phone.faults.fires("helper_crashes"):
        return Reply(_record("RESULT", {"shortMsg": "Process crashed."}, 0))
    if phone.faults.fires("null_root"):
        error = f"{SNAPSHOT_HELPER}.AccessibilityCaptureStabilizer$IncompleteCaptureException"
        return _failure(options, error, "Android accessibility capture remained incomplete after 500 ms")
    return _snapshot(phone, options) if "-w" in call.args else Reply()


def _snapshot(phone: Phone, options: dict[str, int]) -> Reply:
    xml, is_truncated = dump_windows(phone, options["maxDepth"], options["maxNodes"])
    pieces = [base64.b64encode(xml[at : at + _CHUNK]).decode() for at in range(0, len(xml), _CHUNK)]
    chunks = [
        _record("STATUS", _PROTOCOL | {"chunkIndex": index, "chunkCount": len(pieces), "payloadBase64": piece}, 1)
        for index, piece in enumerate(pieces)
    ]
    windows = len(re.findall(rb"<node [^<>]*window-index=", xml))
    result = {
        "ok": "true",
        "rootPresent": "true",
        "cacheInvalidated": str(phone.build.android >= 14).lower(),
        "captureMode": "interactive-windows" if windows else "active-window",
        "windowCount": windows or 1,
        "missingRootWindowTypes": "2" if phone.keyboard and phone.faults.armed("keyboard_unlisted") else "",
        "nodeCount": xml.count(b"<node "),
        "truncated": str(is_truncated).lower(),
        "elapsedMs": round(phone.latency.helper_read * 1000),
        "pixelDensity": 2.625,
        "displayWidth": phone.size[0],
        "displayHeight": phone.size[1],
    }
    return Reply("".join(chunks) + _record("RESULT", {**_PROTOCOL, **options, **result}, 0))


def _failure(options: dict[str, int], error: str, message: str) -> Reply:
    return Reply(_record("RESULT", {**_PROTOCOL, **options, "ok": "false", "errorType": error, "message": message}, 1))


def _record(kind: str, fields: Mapping[str, object], code: int) -> str:
    end = "INSTRUMENTATION_STATUS_CODE" if kind == "STATUS" else "INSTRUMENTATION_CODE"
    return "".join(f"INSTRUMENTATION_{kind}: {key}={fields[key]}\n" for key in sorted(fields)) + f"{end}: {code}\n"


def _extras(call: Call, flag: str) -> dict[str, str]:
    args = call.args
    return {args[at + 1]: args[at + 2] for at in range(len(args) - 2) if args[at] == flag}


def receive_broadcast(call: Call) -> None:
    """The keyboard helper listens only while it is the selected keyboard, and drops what it cannot use."""
    phone = call.phone
    extras = _extras(call, "--es")
    is_heard = phone.uses_helper_keyboard and call.option("-p") in ("", KEYBOARD_HELPER)
    if not (is_heard and phone.focus) or extras.get("protocol", "android-ime-helper-v1") != "android-ime-helper-v1":
        return
    text = extras.get("text", "")
    match call.option("-a").partition(f"{KEYBOARD_HELPER}.")[2]:
        case "ACTION_CLEAR_TEXT":
            phone.focus.set("")
        case "ACTION_INPUT_TEXT":
            touch.type_text(phone, text[:_LONGEST_TEXT], by_keys=False)
        case "ACTION_INPUT_TEXT_B64" if 0 < len(text) <= _LONGEST_TEXT * 2:
            try:
                decoded = base64.b64decode(text).decode(errors="replace")
            except binascii.Error:
                return
            touch.type_text(phone, decoded[:_LONGEST_TEXT], by_keys=False)
