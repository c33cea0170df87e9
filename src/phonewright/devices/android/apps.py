"""Lists apps and packages, and starts apps. Never `monkey`, which turns the owner's auto-rotate on."""

import re
from dataclasses import dataclass
from itertools import takewhile

from phonewright.advice import Advice
from phonewright.devices.android.adb.client import Output
from phonewright.devices.android.adb.shell import Shell, line, run_each
from phonewright.devices.android.parse.health import FIRST_APP_UID, Process, parse_package_uids, parse_processes
from phonewright.devices.android.parse.listings import parse_components, parse_packages
from phonewright.devices.inputs import Launch, OpenLink
from phonewright.errors import AppNotFound, DeviceError, InputRejected

LAUNCHER_INTENT = ("-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER")
# BROWSABLE limits a link to what a web page could open too. `am start` matches only DEFAULT activities, and from
# Android 12 a query without that category finds the browser where `am start` would open the link's own app.
LINK_INTENT = (
    *("-a", "android.intent.action.VIEW"),
    *("-c", "android.intent.category.BROWSABLE", "-c", "android.intent.category.DEFAULT"),
)
_AS_FROM_LAUNCHER = "0x10200000"  # NEW_TASK | RESET_TASK_IF_NEEDED
_FROM_FIRST_SCREEN = "0x10008000"  # NEW_TASK | CLEAR_TASK
_SYSTEM_PACKAGES = frozenset(
    """
    android com.android.systemui com.android.intentresolver com.lbe.security.miui
    com.android.permissioncontroller com.google.android.permissioncontroller
    com.android.packageinstaller com.google.android.packageinstaller
    """.split()
)
# Android 7 has no -U, and its `ps` lists everything only without -A.
PACKAGE_SCRIPTS = (
    "pm list packages --user 0",
    "pm list packages -3 --user 0",
    "pm list packages -U --user 0",
    "ps -A; ps",
)


def launcher_entries(shell: Shell, *package: str) -> list[str]:
    return _activities(shell, "query-activities", *LAUNCHER_INTENT, *package)


def system_surfaces(shell: Shell) -> frozenset[str]:
    """Android's own dialogs and shade, and whichever app is the home screen."""
    intent = ("-a", "android.intent.action.MAIN", "-c", "android.intent.category.HOME")
    return _SYSTEM_PACKAGES | {entry.partition("/")[0] for entry in _activities(shell, "resolve-activity", *intent)}


def app_for_link(shell: Shell, url: str) -> str | None:
    entries = _activities(shell, "resolve-activity", *LINK_INTENT, "-d", url)
    return entries[0].partition("/")[0] if entries else None


def _activities(shell: Shell, command: str, *intent: str) -> list[str]:
    return parse_components(shell.run("cmd", "package", command, "--brief", *intent).text)


def start_script(shell: Shell, what: Launch | OpenLink) -> str:
    if isinstance(what, OpenLink):
        return line("am", "start", "-W", *LINK_INTENT, "-d", what.url)
    entries = [entry for entry in launcher_entries(shell, what.app) if entry.startswith(f"{what.app}/")]
    if not entries:
        raise AppNotFound(f"{what.app} is not installed, or has no screen to open.", Advice.LIST_APPS())
    flags = _FROM_FIRST_SCREEN if what.fresh else _AS_FROM_LAUNCHER
    return line("am", "start", "-W", *LAUNCHER_INTENT, "-f", flags, "-n", max(entries, key=_shared_prefix))


def _shared_prefix(entry: str) -> int:
    """Count the name parts that an activity shares with its package. A library's icon has a name of its own."""
    package, _, activity = entry.partition("/")
    class_name = package + activity if activity.startswith(".") else activity
    pairs = zip(package.split("."), class_name.split("."), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def check_start(output: Output) -> None:
    """Raise if `am start` failed. Old versions exit 0 on failure, so the text decides."""
    said = output.text
    if re.search(r"^Error.*unable to resolve Intent", said, re.M):
        raise InputRejected("No app on the phone opens that link.", "Install one that does, such as a browser.")
    if refusal := re.search(r"^(Error: .*|(java\.lang\.)?Security ?[Ee]xception.*)", said, re.M):
        raise InputRejected(f"Android did not start it: {refusal[0].strip()}", "Open it from its icon instead.")
    if output.status:
        raise DeviceError(f"Android's `am start` failed with status {output.status}.")


@dataclass(frozen=True)
class Package:
    name: str
    is_third_party: bool
    uid: int | None
    #: The other packages that have its uid, and so its traffic and its data policy.
    shares_uid_with: tuple[str, ...]
    #: None where the phone does not list processes.
    pids: tuple[int, ...] | None

    @property
    def is_running(self) -> bool | None:
        return None if self.pids is None else bool(self.pids)

    @property
    def is_ordinary_app(self) -> bool:
        """Third-party and not running as the system, as an app signed with the system's key may."""
        return self.is_third_party and (self.uid is None or self.uid >= FIRST_APP_UID)


def read_packages(shell: Shell) -> dict[str, Package]:
    packages = packages_from(*run_each(shell, *PACKAGE_SCRIPTS))
    if packages is None:
        raise DeviceError("The phone did not list its packages.", "If it is still starting, wait and try again.")
    return packages


def packages_from(everything: str, third_party: str, with_uids: str, running: str) -> dict[str, Package] | None:
    names = parse_packages(everything)
    own = set(parse_packages(third_party))
    if not names or (third_party.strip() and not own):
        return None
    uids = parse_package_uids(with_uids)
    processes = parse_processes(running)
    by_uid: dict[int | None, list[str]] = {}
    for name, uid in uids.items():
        by_uid.setdefault(uid, []).append(name)
    packages = {}
    for name in sorted(names):
        others = tuple(sorted(set(by_uid.get(uids.get(name), ())) - {name}))
        pids = None if processes is None else _pids(processes, name, None if others else uids.get(name))
        packages[name] = Package(name, name in own, uids.get(name), others, pids)
    return packages


def _pids(processes: list[Process], name: str, sole_uid: int | None) -> tuple[int, ...]:
    return tuple(each.pid for each in processes if each.name == name or (sole_uid and each.uid == sole_uid))
