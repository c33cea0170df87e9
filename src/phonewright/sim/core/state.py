"""The records that make up a phone's state."""

import asyncio
import secrets
import time
import zlib
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

KEYBOARD_PACKAGE = "com.android.adbkeyboard"
SNAPSHOT_HELPER = "com.callstack.agentdevice.snapshothelper"
KEYBOARD_HELPER = "com.callstack.agentdevice.imehelper"
VPN_PACKAGE = "com.example.tunnel"
SYSTEM_UID = 1000
SHELL_UID = 2000
SYSTEM_SERVER_PID = 612
REJECT_BACKGROUND = 1
ALLOW_BACKGROUND = 4
MIB = 2**20
DISK = 65536 * MIB
RESERVED = 128 * MIB
_USER_DATA = 51200 * MIB
_PLATFORM = ("android", "com.android.settings")
#: The fields of `Usage`.
_USAGE = {
    "com.example.shop": (30, 6, 1, 900, 140, 260),
    "com.example.bank": (2, 1, 0, 40, 180, 30),
    "com.example.arcade": (12, 3, 21, 2100, 1500, 700),
    "com.example.clock": (0, 0, 0, 0, 12, 1),
    "com.example.wallet": (1, 0, 0, 0, 95, 20),
    KEYBOARD_PACKAGE: (0, 0, 0, 0, 1, 0),
    VPN_PACKAGE: (1, 0, 1, 0, 25, 2),
}
API_LEVELS = {7: 24, 8: 26, 9: 28, 10: 29, 11: 30, 12: 31, 13: 33, 14: 34, 15: 35, 16: 36}
BATTERY_STATUSES = ("unknown", "charging", "discharging", "not-charging", "full")


@dataclass
class Build:
    """What kind of phone this is. Any of it can be changed while the phone runs."""

    android: int = 14
    latency: str = "none"
    shop_version: int = 1
    rating_prompt: bool = False
    #: The bank's code goes in six boxes, which may or may not pass the focus on.
    split_code: Literal["", "advancing", "separate"] = ""
    #: How many earlier payments the bank's statement has. With none, the bank offers no statement.
    statement_rows: Annotated[int, Field(ge=0, le=10_000)] = 0
    clock_version: int = 1
    #: The present time on the first day, at which a new alarm's wheels start.
    clock_time: Annotated[str, Field(pattern=r"^([01]?[0-9]|2[0-3]):[0-5][0-9]$")] = "16:25"
    #: Only the picture shows whether an alarm is on.
    mute_switches: bool = False
    #: The wallet's keys change places never, at each showing, or after every key.
    keypad: Literal["plain", "shuffled", "reshuffled"] = "plain"
    #: Whether the wallet's hidden field brings the keyboard up.
    amount_keyboard: bool = True
    adb_keyboard: bool = True
    lock_pin: str = ""
    security_patch: str = "2026-10-05"
    emulator: bool = True
    #: Third-party packages without screens, of which the first two share a uid.
    extra_apps: int = 0
    vpn: bool = False
    playback: str = ""
    #: Pixels to a point on `ios:sim`, and the API level of `hdc:sim`.
    ios_scale: float = 3
    harmony_api: int = 20


@dataclass(frozen=True)
class Sms:
    address: str
    body: str
    time: float
    outgoing: bool = False


@dataclass(frozen=True)
class Notification:
    package: str
    title: str
    text: str
    time: float
    tag: str = "null"


@dataclass(frozen=True)
class Snapshot:
    state: dict[str, Any]
    time: float


@dataclass
class Emulator:
    """The emulator that runs a phone: its AVD, console, boot progress and snapshots."""

    avd: str
    token: str = field(default_factory=lambda: secrets.token_urlsafe(12))
    console_port: int = 0
    #: By the monotonic clock: when adb can reach the phone, and when Android is up.
    online_at: float = 0
    booted_at: float = 0
    snapshots: dict[str, Snapshot] = field(default_factory=dict)
    killed: asyncio.Event = field(default_factory=asyncio.Event)


class Usage(NamedTuple):
    """An app's daily traffic, and the sizes of its cache, its code and the rest of its data, in MiB."""

    wifi: int
    mobile_foreground: int
    mobile_background: int
    cache: int
    code: int
    data: int


@dataclass(frozen=True)
class Package:
    name: str
    uid: int
    is_system: bool

    @property
    def usage(self) -> Usage:
        seed = zlib.crc32(self.name.encode())
        return Usage(*_USAGE.get(self.name, (seed % 7, seed % 3, seed % 2, seed % 11, 1 + seed % 60, seed % 17)))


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
    argv: list[str]
    ends: float


@dataclass
class SystemState:
    """What Android tracks about apps: uids, processes, data policies, caches and the log."""

    uids: dict[str, int] = field(default_factory=dict)
    removed: set[str] = field(default_factory=set)
    #: Those of agent-device's helpers that are installed, and the path of each one's APK.
    helpers: dict[str, str] = field(default_factory=dict)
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

    def packages(self, apps: dict[str, bool], build: Build) -> dict[str, Package]:
        """Adds the build's screenless packages to `apps`, which says of each app whether it is a system one."""
        optional = {KEYBOARD_PACKAGE: build.adb_keyboard, VPN_PACKAGE: build.vpn}
        screenless = [name for name, is_present in optional.items() if is_present]
        screenless += [f"com.example.extra{number + 1}" for number in range(build.extra_apps)]
        is_system = apps | {"android": True} | {name: False for name in screenless if name not in self.removed}
        is_system |= dict.fromkeys(self.helpers, False)
        return {name: Package(name, self.uid_of(name), flag) for name, flag in is_system.items()}

    def free_bytes(self, packages: Iterable[Package]) -> int:
        caches = sum(each.usage.cache for each in packages if each.name not in self.trimmed)
        return DISK - RESERVED - _USER_DATA - caches * MIB

    def record_launch(self, package: str, label: str) -> None:
        self.running.add(package)
        self.write_log(SYSTEM_UID, SYSTEM_SERVER_PID, "I", "ActivityTaskManager", f"Displayed {package}/.Main")
        self.write_log(self.uid_of(package), pid_of(package), "D", label, "onResume")

    def write_log(self, uid: int, pid: int, priority: str, tag: str, text: str) -> None:
        self.log.extend(LogLine(time.time(), uid, pid, priority, tag, line) for line in text.split("\n"))


def pid_of(package: str) -> int:
    return 3000 + zlib.crc32(package.encode()) % 29000


@dataclass
class Hardware:
    """What an emulator's console can change: the battery, the location and the network."""

    battery_level: int = 82
    battery_status: str = "discharging"
    on_mains: bool = False
    #: As last fixed: longitude, latitude and altitude.
    place: dict[str, float] = field(default_factory=dict)
    network_speed: str = "full"
    network_delay: str = "none"
