"""The output of `df`, `dumpsys battery`, `dumpsys netpolicy`, `pm list packages -U` and `ps`.

Each gives None for what it cannot read, which must never pass for zero or for "none".
"""

import re
from dataclasses import dataclass

REJECT_BACKGROUND = 1
ALLOW_BACKGROUND = 4
FIRST_APP_UID = 10000
_STATUSES = {2: "charging", 3: "discharging", 4: "not_charging", 5: "full"}
_HEALTH = {2: "good", 3: "overheated", 4: "dead", 5: "over_voltage", 6: "failed", 7: "cold"}


@dataclass(frozen=True)
class Storage:
    total_bytes: int
    used_bytes: int
    #: Less than the rest of the total: some of the disk is reserved.
    free_bytes: int
    used_percent: int


@dataclass(frozen=True)
class Battery:
    percent: int
    status: str | None
    health: str | None
    temperature_c: float | None
    #: Any of "ac", "usb", "wireless" and "dock".
    plugged: tuple[str, ...]


@dataclass(frozen=True)
class DataPolicies:
    data_saver: bool
    #: By uid, for those that have one.
    policies: dict[int, int]


@dataclass(frozen=True)
class Process:
    pid: int
    #: None where the user is not an app's own.
    uid: int | None
    #: Without the part that names a service's process. It is the package, unless the app chose otherwise.
    name: str


def parse_df(text: str) -> Storage | None:
    # Asked for /data, `df` names whichever mount of that disk it likes.
    rows = re.findall(r"^\S*\s+(\d+)\s+(\d+)\s+(\d+)\s+(\d+)%\s+(\S+)", text, re.M)
    rows = rows if len(rows) == 1 else [row for row in rows if row[4] == "/data"]
    if "1K-blocks" not in text or not rows or not int(rows[0][0]):
        return None
    total, used, free, percent = map(int, rows[0][:4])
    return Storage(total * 1024, used * 1024, free * 1024, percent)


def parse_battery(text: str) -> Battery | None:
    # Whole keys, and the first of each: vendors add prose, and sections of their own.
    facts = dict(re.findall(r"^ +([\w ]+): (\S+)\s*$", text, re.M)[::-1])
    numbers = {key: int(value) for key, value in facts.items() if re.fullmatch(r"-?\d+", value)}
    if numbers.get("level", -1) < 0 or numbers.get("scale", 0) <= 0 or facts.get("present") == "false":
        return None
    return Battery(
        round(100 * numbers["level"] / numbers["scale"]),
        _STATUSES.get(numbers.get("status", 0)),
        _HEALTH.get(numbers.get("health", 0)),
        numbers["temperature"] / 10 if "temperature" in numbers else None,
        tuple(way.lower() for way in ("AC", "USB", "Wireless", "Dock") if facts.get(f"{way} powered") == "true"),
    )


def parse_data_saver(text: str) -> bool | None:
    """Whether Data Saver is on, from the dump or from `cmd netpolicy get restrict-background`."""
    said = re.search(r"^Restrict background(?: status)?: (\w+)", text, re.M)
    return said[1] in ("true", "enabled") if said else None


def parse_data_policies(text: str) -> DataPolicies | None:
    if (data_saver := parse_data_saver(text)) is None or "Policy for UIDs:" not in text:
        return None
    rows = re.findall(r"^\s+UID=(\d+) policy=(\d+)", text, re.M)
    return DataPolicies(data_saver, {int(uid): int(policy) for uid, policy in rows})


def parse_package_uids(text: str) -> dict[str, int]:
    # Of several uids, the first is the main user's.
    return {name: int(uid) for name, uid in re.findall(r"^package:([\w.]+) uid:(\d+)", text, re.M)}


def parse_processes(text: str) -> list[Process] | None:
    """The main user's processes. None without `system_server`, since the shell was then shown only some."""
    processes = []
    for user, pid, name in re.findall(r"^(\S+) +(\d+) .* ([^\s:]+)\S*\s*$", text, re.M):
        own = re.fullmatch(r"u0_a(\d+)", user)
        if not re.match(r"u[1-9]\d*_", user):
            processes.append(Process(int(pid), FIRST_APP_UID + int(own[1]) if own else None, name))
    return processes if any(each.name == "system_server" for each in processes) else None
