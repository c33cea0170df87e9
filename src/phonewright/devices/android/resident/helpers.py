"""The two helper apps: which files they are, and putting them on a phone, checking them and taking them off."""

import hashlib
import io
import re
import secrets
from dataclasses import dataclass

from phonewright.devices.android.adb import files
from phonewright.devices.android.adb.shell import Shell, TimedShell, line
from phonewright.errors import DeviceError

VERSION = "0.21.36"
RELEASE = f"agent-device@{VERSION}"
#: Some phones ask their owner before they install.
_INSTALL_SECONDS = 120
_ALLOW_INSTALLS = (
    'Unlock the phone, turn on "Install via USB" in Developer options if it is there, run `phonewright resident on` '
    "again, and accept any prompt on the phone."
)


@dataclass(frozen=True)
class Helper:
    name: str
    package: str
    #: Where its APK is in the npm package.
    member: str


def _member(kind: str) -> str:
    return f"package/android/{kind}-helper/dist/agent-device-android-{kind}-helper-{VERSION}.apk"


SNAPSHOT = Helper("snapshot helper", "com.callstack.agentdevice.snapshothelper", _member("snapshot"))
KEYBOARD = Helper("keyboard helper", "com.callstack.agentdevice.imehelper", _member("ime"))
BOTH = (SNAPSHOT, KEYBOARD)
SHA256 = {
    SNAPSHOT: "1cd408c9a561e62f82a92e6faee2180e340d7a9283190d38d33703c8897b8328",
    KEYBOARD: "ae67e8f61a4f5161fb080de3f2dc045e2d70abc4fa804b68f234dd08e1f7d398",
}


class Unusable(DeviceError):
    """A helper cannot do its work, and the stock commands may."""


def is_pinned(helper: Helper, apk: bytes) -> bool:
    return hashlib.sha256(apk).hexdigest() == SHA256[helper]


def check(shell: Shell, helper: Helper) -> None:
    """Raise `Unusable` unless the installed file is the pinned one.

    The signing key is public, so anyone's APK can replace a helper, and `am instrument` would give it the shell's
    powers. The file is small, and is hashed here because Android 7 has no sha256sum. An added split fails the `cat`.
    """
    found = shell.script(f'apk=$({line("pm", "path", helper.package)}); echo "${{#apk}}"; cat "${{apk#package:}}"')
    length, _, apk = found.stdout.partition(b"\n")
    if not is_pinned(helper, apk):
        why = "is not installed" if length.strip() == b"0" else "on the phone is not the file that was installed"
        raise Unusable(f"The {helper.name} {why}.", "The owner can put it back with `phonewright resident on`.")


def install(shell: Shell, helper: Helper, apk: bytes) -> None:
    """Raise `Unusable` if the phone refuses it."""
    try:
        return check(shell, helper)
    except Unusable:
        # Another version or another signature would stand in the way.
        remove(shell, helper)
    path = f"{files.SCRATCH}{secrets.token_hex(4)}.apk"
    timed = TimedShell(shell.server, shell.serial, _INSTALL_SECONDS, _ALLOW_INSTALLS)
    said = files.run_on_copy(timed, io.BytesIO(apk), path, line("pm", "install", "-r", path))
    if not re.search(r"^Success", said, re.M):
        why = " ".join(said.split())[:200] or "it gave no reason"
        raise Unusable(f"The phone refused the {helper.name}: {why}.", _ALLOW_INSTALLS)
    return check(shell, helper)


def remove(shell: Shell, helper: Helper) -> None:
    said = shell.run("pm", "uninstall", helper.package).text
    if "Success" not in said and "package:" in shell.run("pm", "path", helper.package).text:
        raise Unusable(f"The phone did not remove the {helper.name}.", f"Uninstall {helper.package} in its settings.")
