"""The packages of the phone's main user, with their uids and processes."""

from dataclasses import dataclass

from phonewright.devices.android.adb.shell import Shell
from phonewright.devices.android.adb.streams import run_each
from phonewright.devices.android.parse.apps import parse_packages
from phonewright.devices.android.parse.health import FIRST_APP_UID, Process, parse_package_uids, parse_processes
from phonewright.errors import DeviceError

# Android 7 has no -U, and its `ps` lists everything only without -A.
PACKAGE_SCRIPTS = (
    "pm list packages --user 0",
    "pm list packages -3 --user 0",
    "pm list packages -U --user 0",
    "ps -A; ps",
)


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
