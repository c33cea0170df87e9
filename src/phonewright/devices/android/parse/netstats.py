"""Sums `dumpsys netstats` a line at a time. Nothing of a line is kept: they hold the names of Wi-Fi networks."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

_ENTRY = re.compile(r"ident=(.*) uid=(-?\d+) +set=(\w+) tag=(\w+)$")
_BUCKET = re.compile(r"(?:st=(\d+)|bucketStart=(\d+)\d{3}) .*?(?:rb|rxBytes)=(\d+) .*?(?:tb|txBytes)=(\d+)")
_MAP_ROW = re.compile(r"(-?\d+) (\d+) \d+ (\d+) \d+")
_VPN = re.compile(r"[\[{]type=(17|VPN),")
# Anyone can name a network `x", metered=false`.
_NETWORK_NAME = re.compile(r'".*"')


@dataclass(slots=True)
class Usage:
    received: int = 0
    sent: int = 0
    #: None unless every network that it used says whether it is metered.
    metered: int | None = 0
    metered_in_background: int | None = 0
    #: Counted on a VPN. The network beneath counts the same bytes, for this app or for the VPN's.
    through_vpn: int = 0


@dataclass
class Netstats:
    """Data use by uid. `history` and `since_boot` are None where the dump lacks that section."""

    history: dict[int, Usage] | None = None
    since_boot: dict[int, Usage] | None = None
    #: The start of the earliest bucket that was counted.
    earliest: int | None = None
    has_vpn: bool = False
    #: dumpsys gave up on the service part of the way.
    is_cut: bool = False


@dataclass(frozen=True)
class _Entry:
    usage: Usage
    is_metered: bool | None
    is_vpn: bool
    in_background: bool

    def add(self, received: int, sent: int) -> None:
        usage = self.usage
        size = received + sent
        usage.received += received
        usage.sent += sent
        if self.is_vpn:
            usage.through_vpn += size
        elif self.is_metered is None:
            usage.metered = usage.metered_in_background = None
        elif self.is_metered and usage.metered is not None and usage.metered_in_background is not None:
            usage.metered += size
            usage.metered_in_background += size if self.in_background else 0


def parse_netstats(lines: Iterable[str], since: int = 0) -> Netstats:
    """Sum each uid's traffic from `since` on. Also reads `dumpsys connectivity trafficcontroller`."""
    found = Netstats()
    section = ""
    entry = None
    for raw in lines:
        line = raw.strip()
        if section == "history" and raw.startswith(" "):
            if bucket := _BUCKET.match(line):
                if entry and (start := int(bucket[1] or bucket[2])) >= since:
                    entry.add(int(bucket[3]), int(bucket[4]))
                    found.earliest = min(start, found.earliest or start)
                    found.has_vpn |= entry.is_vpn
            elif line.startswith("ident=") and found.history is not None:
                entry = _entry(line, found.history)
        elif section == "map" and (row := _MAP_ROW.fullmatch(line)) and found.since_boot is not None:
            found.since_boot[int(row[1])] = Usage(int(row[2]), int(row[3]), None, None)
        elif line == "UID stats:":
            section = "history"
            found.history = defaultdict(Usage)
        elif line in ("mAppUidStatsMap:", "mAppUidStatsMap::"):
            section = "map heading"
        elif section == "map heading" and line.startswith("uid rxBytes"):
            section = "map"
            found.since_boot = {}
        else:
            section = ""
            found.has_vpn |= line.startswith("iface=") and bool(_VPN.search(_NETWORK_NAME.sub("", line)))
            found.is_cut |= line.startswith("***") and "DUMP TIMEOUT" in line
    found.history = None if found.history is None else dict(found.history)
    return found


def _entry(line: str, history: dict[int, Usage]) -> _Entry | None:
    """Start a history entry. None for one that repeats others: a tag's share, or a VPN's debugging set."""
    head = _ENTRY.match(line)
    if head is None or head[4] != "0x0" or head[3] not in ("DEFAULT", "FOREGROUND"):
        return None
    network = _NETWORK_NAME.sub("", head[1])
    is_metered = "metered=true" in network if "metered=" in network else None
    return _Entry(history[int(head[2])], is_metered, bool(_VPN.search(network)), head[3] == "DEFAULT")
