"""What Android keeps about apps besides their screens: uids, processes, traffic, data policies, caches and the log."""

from __future__ import annotations

import time
import zlib
from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from phonewright.sim.phone import Phone

KEYBOARD_PACKAGE, VPN_PACKAGE = "com.android.adbkeyboard", "com.example.tunnel"
SYSTEM_UID, SHELL_UID, SYSTEM_SERVER_PID = 1000, 2000, 612
REJECT_BACKGROUND, ALLOW_BACKGROUND = 1, 4
MIB = 2**20
DISK, RESERVED, _DATA = 65536 * MIB, 128 * MIB, 51200 * MIB
_PLATFORM = ("android", "com.android.settings")
#: MiB a day on Wi-Fi, and on mobile data in the foreground and in the background; then MiB of cache.
_HABITS = {
    "com.example.shop": (30, 6, 1, 900),
    "com.example.bank": (2, 1, 0, 40),
    "com.example.arcade": (12, 3, 21, 2100),
    "com.example.clock": (0, 0, 0, 0),
    "com.example.wallet": (1, 0, 0, 0),
    KEYBOARD_PACKAGE: (0, 0, 0, 0),
    VPN_PACKAGE: (1, 0, 1, 0),
}


@dataclass(frozen=True)
class Package:
    name: str
    uid: int
    is_system: bool

    @property
    def habits(self) -> tuple[int, int, int, int]:
        seed = zlib.crc32(self.name.encode())
        return _HABITS.get(self.name, (seed % 7, seed % 3, seed % 2, seed % 11))


@dataclass(frozen=True)
class LogLine:
    time: float
    uid: int
    pid: int
    priority: str
    tag: str
    text: str


@dataclass
class Recorder:
    """A `screenrecord` that runs in the background."""

    pid: int
    words: list[str]
    ends: float


@dataclass
class Ledger:
    uids: dict[str, int] = field(default_factory=dict)
    removed: set[str] = field(default_factory=set)
    running: set[str] = field(default_factory=lambda: {"com.example.arcade", VPN_PACKAGE})
    #: By uid.
    policies: dict[int, int] = field(default_factory=dict)
    data_saver: bool = False
    trimmed: set[str] = field(default_factory=set)
    log: deque[LogLine] = field(default_factory=lambda: deque(maxlen=5000))
    recorders: list[Recorder] = field(default_factory=list)

    def uid_of(self, package: str) -> int:
        # The first two of the extra apps share one.
        owner = "com.example.extra1" if package == "com.example.extra2" else package
        return SYSTEM_UID if package in _PLATFORM else self.uids.setdefault(owner, 10100 + len(self.uids))

    def write_log(self, uid: int, pid: int, priority: str, tag: str, text: str) -> None:
        self.log.extend(LogLine(time.time(), uid, pid, priority, tag, line) for line in text.split("\n"))


def pid_of(package: str) -> int:
    return 3000 + zlib.crc32(package.encode()) % 29000


def installed(phone: Phone) -> dict[str, Package]:
    """The apps with screens, and those that are only packages."""
    build, ledger = phone.build, phone.ledger
    bare = [KEYBOARD_PACKAGE] * build.adb_keyboard + [VPN_PACKAGE] * build.vpn
    bare += [f"com.example.extra{number + 1}" for number in range(build.extra_apps)]
    is_system = {app.package: app.is_system for app in phone.apps.values()} | {"android": True}
    is_system |= {name: False for name in bare if name not in ledger.removed}
    return {name: Package(name, ledger.uid_of(name), flag) for name, flag in is_system.items()}


def used_bytes(phone: Phone) -> int:
    return (
        _DATA + sum(each.habits[3] for each in installed(phone).values() if each.name not in phone.ledger.trimmed) * MIB
    )


def free_bytes(phone: Phone) -> int:
    return DISK - RESERVED - used_bytes(phone)
