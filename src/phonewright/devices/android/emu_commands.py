"""The commands of the emulator toolbox that go through adb."""

import re
import secrets
from collections.abc import Iterator, Sequence
from typing import IO, Any

from phonewright.devices.android.adb import files
from phonewright.devices.android.adb.shell import Shell, TimedShell, line, run_each
from phonewright.devices.android.apps import LINK_INTENT, check_start
from phonewright.devices.android.parse import state
from phonewright.devices.android.parse.health import parse_df
from phonewright.devices.android.parse.listings import parse_components
from phonewright.devices.android.parse.messages import LogLine, parse_log_line
from phonewright.errors import DeviceError, InputRejected, Unsupported

_MOST_LOG_BYTES = 64 * 2**20
_PROPERTIES = ("ro.product.model", "ro.build.version.release", "ro.build.version.sdk", "sys.boot_completed")
_INSTALL_REMEDIES = {
    "UPDATE_INCOMPATIBLE": "It is signed with another key than the app on the phone. Uninstall that first.",
    "VERSION_DOWNGRADE": "The phone has a later version. Uninstall that first.",
    "NO_MATCHING_ABIS": "Build it for this phone's processor.",
    "OLDER_SDK": "It needs a later Android.",
    "MISSING_SPLIT": "It is one part of a bundle. Build a universal APK.",
    "NO_CERTIFICATES": "Sign it first.",
    "INSUFFICIENT_STORAGE": "Make room on the phone.",
}


def read_status(shell: Shell) -> dict[str, Any]:
    """Read the model, version, screen and free space. While Android is starting, some are None."""
    said = run_each(shell, *(line("getprop", name) for name in _PROPERTIES), "wm size", "wm density", "df -k /data")
    model, android, api, booted, size, density, df = (each.strip() for each in said)
    pixels = state.parse_size(size)
    storage = parse_df(df)
    densities = re.findall(r"^(?:Physical|Override) density: (\d+)", density, re.M)
    return {
        "booted": booted == "1",
        "model": model or None,
        "android": android or None,
        "api_level": int(api) if api.isdecimal() else None,
        "screen": list(pixels) if pixels else None,
        "density": int(densities[-1]) if densities else None,
        "free_bytes": storage.free_bytes if storage else None,
    }


def apps_for_link(shell: Shell, url: str) -> list[str]:
    said = shell.run("cmd", "package", "query-activities", "--brief", *LINK_INTENT, "-d", url).text
    return sorted({component.partition("/")[0] for component in parse_components(said)})


def open_link_in(shell: Shell, package: str, url: str) -> None:
    check_start(shell.run("am", "start", "-W", *LINK_INTENT, "-d", url, "-p", package))


def start_activity(shell: Shell, component: str) -> None:
    try:
        check_start(shell.run("am", "start", "-W", "-n", component))
    except InputRejected as error:
        raise InputRejected(error.message, "Check its name, and that the manifest exports it.") from None


def install(shell: TimedShell, apk: IO[bytes]) -> None:
    # -t admits what Android Studio builds. There is no -g: permissions are the owner's to grant.
    path = f"{files.SCRATCH}{secrets.token_hex(4)}.apk"
    _check_outcome("install", files.run_on_copy(shell, apk, path, line("pm", "install", "-r", "-t", path)))


def uninstall(shell: Shell, package: str) -> None:
    _check_outcome("uninstall", shell.run("pm", "uninstall", package).text)


def clear_data(shell: Shell, package: str) -> None:
    said = shell.run("pm", "clear", package).text
    # Some makers' phones, and a device's administrator, forbid it.
    if denial := re.search(r"Security ?exception: (.*)", said, re.I):
        raise InputRejected(f"Android did not clear it: {denial[1][:300]}", "Uninstall it and install it again.")
    # A bare "Failed" does not say how much was deleted.
    _check_outcome("clearing", said)


def _check_outcome(verb: str, said: str) -> None:
    if failure := re.search(r"^Failure \[(.*)", said, re.M):
        remedy = next((remedy for sign, remedy in _INSTALL_REMEDIES.items() if sign in failure[1]), "")
        raise InputRejected(f"Android did not {verb} it: {failure[1].rstrip().removesuffix(']')[:300]}.", remedy)
    if not re.search(r"^Success", said, re.M):
        raise DeviceError(f"Android did not confirm the {verb}: {said.strip()[:300] or 'it said nothing'}")


def read_log(shell: TimedShell, filters: Sequence[str]) -> Iterator[LogLine]:
    """Yield the whole filtered log, since `-t` would count lines before they are filtered."""
    complaint = ""
    is_log = False
    for text in shell.lines(line("logcat", "-d", "-v", "threadtime", "-v", "uid", *filters), _MOST_LOG_BYTES):
        if parsed := parse_log_line(text):
            is_log = True
            yield parsed
        elif not text.startswith("-----"):
            complaint = complaint or text.strip()
    if complaint and not is_log:
        raise DeviceError(f"The log cannot be read: {complaint[:200]}")


def set_radios(shell: Shell, *, wifi: bool, data: bool) -> None:
    verbs = {True: "enable", False: "disable"}
    if said := shell.script(f"svc data {verbs[data]}; svc wifi {verbs[wifi]}").text.strip():
        raise DeviceError(f"Android did not switch the network: {said[:300]}")


def post_notification(shell: Shell, title: str, text: str) -> None:
    # A new tag each time, or it would replace the last. Coming after the tag, the text is never an option.
    tag = f"{files.OWN_PREFIX}{secrets.token_hex(4)}"
    said = shell.run("cmd", "notification", "post", "-S", "bigtext", "-t", title, tag, text).text
    if re.match(r"Unknown command|No shell command|cmd: Can't find", said):
        raise Unsupported("This phone's shell cannot post a notification.", "That needs Android 10 or later.")
    if re.search(r"^(Error|Exception|Permission|usage:|java\.)", said, re.M | re.I):
        raise DeviceError(f"Android did not post it: {said.strip()[:300]}")
