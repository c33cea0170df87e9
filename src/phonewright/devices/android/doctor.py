"""Checks adb and each phone. Every finding that is not fine names its remedy."""

import re
from collections.abc import Callable, Iterator

from phonewright.advice import Advice
from phonewright.devices.android import keyboard, observe
from phonewright.devices.android.adb.client import AdbServer
from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.gestures import INJECTION_REMEDY
from phonewright.devices.android.parse.listings import parse_devices
from phonewright.devices.protocol import Finding
from phonewright.errors import DeviceError, PhonewrightError
from phonewright.screen import Screen

_OLDEST_API = 24
_WIRELESS_ADB_FIXED = "2026-05-01"
_PROPERTIES = (
    "ro.build.version.release",
    "ro.build.version.sdk",
    "ro.build.version.security_patch",
    "ro.miui.ui.version.name",
    "persist.security.adbinput",
)


def examine(
    server: AdbServer, only: str | None, read: Callable[[Shell], Screen] = observe.observe
) -> Iterator[Finding]:
    try:
        version = int(server.query("host:version"), 16)
        listings = [row for row in parse_devices(server.query("host:devices-l")) if only in (None, row.serial)]
    except PhonewrightError as error:
        yield Finding("problem", "adb", error.message, error.remedy)
        return
    yield Finding("ok", "adb", f"server version {version} at {server.host}:{server.port}")
    if not listings:
        yield Finding("problem", "phone", f"{only} is not attached" if only else "none is attached", Advice.ATTACH())
    for listing in listings:
        if not listing.ready:
            yield Finding("problem", listing.serial, f"it is {listing.state}", listing.remedy)
            continue
        try:
            yield from _examine_phone(Shell(server, listing.serial), read)
        except PhonewrightError as error:
            yield Finding("problem", listing.serial, error.message, error.remedy)


def _examine_phone(shell: Shell, read: Callable[[Shell], Screen]) -> Iterator[Finding]:
    name = shell.serial
    # The plain service, because phones that are too old have no other.
    answer = shell.server.raw(name, "shell:getprop").decode(errors="replace")
    properties = dict(re.findall(r"^\[(.+?)\]: \[(.*)\]", answer, re.M))
    release, api, patch, miui, miui_input = (properties.get(key, "") for key in _PROPERTIES)
    if api.isdecimal() and int(api) < _OLDEST_API:
        yield Finding("problem", name, f"Android {release} is too old", "Use a phone with Android 7 or later.")
        return
    yield Finding("ok", name, f"Android {release}")
    if api.isdecimal() and 34 <= int(api) <= 36 and patch < _WIRELESS_ADB_FIXED:
        detail = f"at patch level {patch}, wireless debugging accepts computers that were never paired (CVE-2026-0073)"
        yield Finding("warning", name, detail, "Update the phone; until then use USB and keep wireless debugging off.")
    if miui and miui_input != "1":
        yield Finding("problem", name, "Xiaomi's switch for input over adb is off", INJECTION_REMEDY)

    screen = read(shell)
    if screen.locked and screen.lock_has_pin:
        yield Finding("warning", name, "it is locked", "Unlock it before giving it a task.")
    if screen.unreadable and screen.awake:
        remedy = "Go to the home screen, stop other automation tools, and run doctor again."
        yield Finding("problem", name, f"the screen cannot be read: {screen.unreadable}", remedy)
    elif not screen.unreadable:
        yield Finding("ok", name, "the screen can be read ({}x{})".format(*screen.size))
    try:
        observe.capture(shell)
    except DeviceError as error:
        yield Finding("problem", name, error.message, error.remedy)
    else:
        yield Finding("ok", name, "screenshots work")
    if keyboard.is_selected(shell):
        detail = "ADB Keyboard is the selected keyboard, and while it is, any app can type through it"
        yield Finding("warning", name, detail, "Choose your own keyboard in the phone's keyboard settings.")
    elif keyboard.is_installed(shell):
        yield Finding("ok", name, "ADB Keyboard is installed, so any language can be typed")
    else:
        yield Finding("warning", name, "only printable ASCII can be typed", keyboard.INSTALL_REMEDY)
