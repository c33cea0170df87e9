"""Lists and starts apps. Never `monkey`, which turns the owner's auto-rotate on."""

import re
from itertools import takewhile

from phonewright.advice import Advice
from phonewright.devices.android.adb.client import Output
from phonewright.devices.android.adb.shell import Shell, line
from phonewright.devices.android.parse.apps import parse_components
from phonewright.devices.inputs import Launch, OpenLink
from phonewright.errors import AppNotFound, DeviceError, InputRejected

LAUNCHER_INTENT = ("-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER")
# BROWSABLE limits a link to what a web page could open too.
LINK_INTENT = ("-a", "android.intent.action.VIEW", "-c", "android.intent.category.BROWSABLE")
_AS_FROM_LAUNCHER = "0x10200000"  # NEW_TASK | RESET_TASK_IF_NEEDED
_FROM_FIRST_SCREEN = "0x10008000"  # NEW_TASK | CLEAR_TASK
_SYSTEM_PACKAGES = frozenset(
    {
        "android",
        "com.android.systemui",
        "com.android.intentresolver",
        "com.android.permissioncontroller",
        "com.google.android.permissioncontroller",
        "com.android.packageinstaller",
        "com.google.android.packageinstaller",
        "com.lbe.security.miui",
    }
)


def launcher_entries(shell: Shell, *package: str) -> list[str]:
    query = ("cmd", "package", "query-activities", "--brief", *LAUNCHER_INTENT, *package)
    return parse_components(shell.run(*query).text)


def system_surfaces(shell: Shell) -> frozenset[str]:
    """Android's own dialogs and shade, and whichever app is the home screen."""
    intent = ("-a", "android.intent.action.MAIN", "-c", "android.intent.category.HOME")
    home = parse_components(shell.run("cmd", "package", "resolve-activity", "--brief", *intent).text)
    return _SYSTEM_PACKAGES | {entry.partition("/")[0] for entry in home}


def app_for_link(shell: Shell, url: str) -> str | None:
    query = ("cmd", "package", "resolve-activity", "--brief", *LINK_INTENT, "-d", url)
    return next((entry.partition("/")[0] for entry in parse_components(shell.run(*query).text)), None)


def start_script(shell: Shell, what: Launch | OpenLink) -> str:
    if isinstance(what, OpenLink):
        return line("am", "start", "-W", *LINK_INTENT, "-d", what.url)
    entries = [entry for entry in launcher_entries(shell, what.app) if entry.startswith(f"{what.app}/")]
    if not entries:
        raise AppNotFound(f"{what.app} is not installed, or has no screen to open.", Advice.LIST_APPS())
    flags = _FROM_FIRST_SCREEN if what.fresh else _AS_FROM_LAUNCHER
    return line("am", "start", "-W", *LAUNCHER_INTENT, "-f", flags, "-n", max(entries, key=_kinship))


def _kinship(entry: str) -> int:
    """How much of its package's name an activity's class shares. A library that adds an icon has a name of its own."""
    package, _, activity = entry.partition("/")
    names = package.split("."), (package + activity if activity.startswith(".") else activity).split(".")
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(*names, strict=False)))


def check_start(output: Output) -> None:
    """Old versions exit 0 on failure, and a warning that the app was already running is a success."""
    said = output.text
    if re.search(r"^Error.*unable to resolve Intent", said, re.M):
        raise InputRejected("No app on the phone opens that link.", "Install one that does, such as a browser.")
    if refusal := re.search(r"^(Error: .*|(java\.lang\.)?Security ?[Ee]xception.*)", said, re.M):
        raise InputRejected(f"Android did not start it: {refusal[0].strip()}", "Open it from its icon instead.")
    if output.status:
        raise DeviceError(f"Android's `am start` failed with status {output.status}.")
