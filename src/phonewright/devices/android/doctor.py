"""Checks adb and each phone. Every finding that is not fine names its remedy."""

import re
from collections.abc import Iterator

from phonewright.advice import Advice
from phonewright.config import Settings
from phonewright.devices.android import awake, keyboard, observe
from phonewright.devices.android.adb.client import AdbServer
from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.gestures import INJECTION_REMEDY
from phonewright.devices.android.messages import why_texts_are_refused
from phonewright.devices.android.parse.listings import parse_devices
from phonewright.devices.android.resident import doctor as resident
from phonewright.devices.android.resident import helpers
from phonewright.devices.android.resident.device import ResidentDevice
from phonewright.devices.protocol import Finding
from phonewright.errors import DeviceError, PhonewrightError

_OLDEST_API = 24
_ANDROID_16 = 36
#: The API that ADB Keyboard targets since its repair for Android 16. Its version is 2.0 before and after.
_KEYBOARD_TARGET = 33
#: A model can think for longer than this between two commands.
_SHORT_TIMEOUT = 30
_WIRELESS_ADB_FIXED = "2026-05-01"
_PROPERTIES = (
    "ro.build.version.release",
    "ro.build.version.sdk",
    "ro.build.version.security_patch",
    "ro.miui.ui.version.name",
    "persist.security.adbinput",
)


def examine(server: AdbServer, only: str | None, settings: Settings) -> Iterator[Finding]:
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
            yield from _examine_phone(ResidentDevice(Shell(server, listing.serial), settings))
        except PhonewrightError as error:
            yield Finding("problem", listing.serial, error.message, error.remedy)


def _examine_phone(device: ResidentDevice) -> Iterator[Finding]:
    shell = device.shell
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

    screen = device.observe()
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
    yield from _examine_settings(shell)
    if helpers.KEYBOARD not in device.switch.installed() or keyboard.is_selected(shell):
        yield from _examine_keyboard(shell, int(api) if api.isdecimal() else 0)
    yield from resident.examine(device)


def _examine_settings(shell: Shell) -> Iterator[Finding]:
    name = shell.serial
    # The lock screen has a short timeout of its own.
    if (power := awake.read_power(shell)).is_in_use and power.timeout and power.timeout < _SHORT_TIMEOUT:
        detail = f"the screen turns off after {power.timeout:g} s, and between single commands nothing keeps it on"
        yield Finding("warning", name, detail, "Lengthen the screen timeout in the phone's display settings.")
    if services := re.findall(
        r"([\w.]+)/", shell.run("settings", "get", "secure", "enabled_accessibility_services").text
    ):
        detail = f"Android suspends its accessibility services ({', '.join(services)}) while the screen is read"
        yield Finding("warning", name, detail, "If you rely on one, such as TalkBack, give Phonewright another phone.")
    if why := why_texts_are_refused(shell):
        remedy = "Let the messaging app's notifications show their text, or pass codes on by webhook or mail."
        yield Finding("warning", name, why[0].lower() + why[1:].rstrip("."), remedy)


def _examine_keyboard(shell: Shell, api: int) -> Iterator[Finding]:
    name = shell.serial
    if not keyboard.is_installed(shell):
        detail = "only printable ASCII can be typed"
        if keyboard.may_compose(shell):
            detail += ", and a keyboard in a mode such as Pinyin changes even that"
        yield Finding("warning", name, detail, keyboard.INSTALL_REMEDY)
        return
    if api >= _ANDROID_16 and _keyboard_is_old(shell):
        yield Finding("warning", name, "this ADB Keyboard does not work on Android 16", keyboard.UPDATE_REMEDY)
    else:
        yield Finding("ok", name, "ADB Keyboard is installed, so any language can be typed")
    if keyboard.is_selected(shell):
        detail = "ADB Keyboard is the selected keyboard, and while it is, any app can type through it"
        yield Finding("warning", name, detail, "Choose your own keyboard in the phone's keyboard settings.")


def _keyboard_is_old(shell: Shell) -> bool:
    target = re.search(r"\btargetSdk=(\d+)", shell.run("dumpsys", "package", keyboard.PACKAGE).text)
    return target is not None and int(target[1]) < _KEYBOARD_TARGET
