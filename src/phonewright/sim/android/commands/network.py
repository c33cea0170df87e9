"""`svc`, `cmd netpolicy`, and the dumps of traffic and of data policies."""

import time
from collections.abc import Iterator
from itertools import chain

from phonewright.sim.android.commands.base import Call, Reply, lines
from phonewright.sim.core.phone import Phone
from phonewright.sim.core.state import ALLOW_BACKGROUND, MIB, REJECT_BACKGROUND, VPN_PACKAGE, Usage

_LISTS = {"restrict-background-blacklist": REJECT_BACKGROUND, "restrict-background-whitelist": ALLOW_BACKGROUND}
_POLICY_NAMES = {REJECT_BACKGROUND: "REJECT_METERED_BACKGROUND", ALLOW_BACKGROUND: "ALLOW_METERED_BACKGROUND"}
_WIFI = '{type=1, ratType=COMBINED, wifiNetworkKey="Home"wpa2-psk, metered=false, defaultNetwork=true, transports={1}}'
_MOBILE = "{type=0, ratType=13, subscriberId=310260..., metered=true, defaultNetwork=true, transports={0}}"
_VPN = "{type=17, ratType=COMBINED, metered=false, defaultNetwork=true, transports={1, 4}}"
#: Traffic comes in one bucket for each ten days, the latest of them today's.
_BUCKET_AGES = (41, 21, 11, 0)
_DAYS_IN_A_BUCKET = 10
_HUGE_MIB = 50


async def svc(call: Call) -> Reply:
    match call.args:
        case ["wifi" | "data" as radio, "enable" | "disable" as verb]:
            call.phone.settings["wifi_on" if radio == "wifi" else "mobile_data"] = str(int(verb == "enable"))
            return Reply()
    return lines("Available commands:", "    help     Show information about the subcommands")


async def netpolicy(call: Call) -> Reply:
    system = call.phone.system
    match call.args:
        case ["get", "restrict-background"]:
            return lines(f"Restrict background status: {'enabled' if system.data_saver else 'disabled'}")
        case ["set", "restrict-background", "true" | "false" as state]:
            system.data_saver = state == "true"
        case ["add", name, uid] if name in _LISTS and uid.isdecimal():
            system.policies[int(uid)] = _LISTS[name]  # whatever it was
        case ["remove", name, uid] if name in _LISTS and uid.isdecimal():
            if system.policies.get(int(uid)) != _LISTS[name]:
                return Reply(f"Error: UID {uid} not {name.rpartition('-')[2]}ed\n", status=255)
            del system.policies[int(uid)]
        case _:
            return Reply(f"Unknown command: {call.verb}\n", status=255)
    return Reply()


def dump_policies(phone: Phone) -> list[str]:
    policies = sorted(phone.system.policies.items())
    return [
        "System ready: true",
        f"Restrict background: {str(phone.system.data_saver).lower()}",
        "Policy for UIDs:",
        *(f"  UID={uid} policy={policy} ({_POLICY_NAMES[policy]})" for uid, policy in policies),
        "Power save whitelist app ids:",
        "  UID=2000: true",
    ]


def dump_traffic_controller(phone: Phone) -> list[str]:
    text = ["  TrafficController", "    mAppUidStatsMap status: OK"]
    if phone.build.android == 13:
        text += ["      mAppUidStatsMap::", *_since_boot(phone), "", "      mStatsMapA:"]
    return text


def netstats(call: Call) -> Reply:
    phone = call.phone
    if "--poll" in call.args:
        return lines("Forced poll")
    networks = [("tun0", _VPN), ("wlan0", _WIFI)] if phone.build.vpn else [("wlan0", _WIFI)]
    head = ["Active interfaces:", *(f"  iface={name} ident=[{ident}] " for name, ident in networks)]
    head += ["Xt stats:", "  Complete history:", *_entry(_WIFI, -1, "ALL", 900)]
    counters = ["BPF map content:", "  mAppUidStatsMap:", *_since_boot(phone), "  mStatsMapA:"]
    tail = ["", "BPF map status:", "  mAppUidStatsMap: OK", "", *counters] if phone.build.android >= 14 else []
    if not {"--uid", "detail"} & set(call.args) or phone.faults.armed("no_traffic_history"):
        return lines(*head, *tail)
    head += ["UID stats:", "  Pending bytes: 744", "  Complete history:", *_history(phone)]
    if not phone.faults.armed("huge_traffic_history"):
        return lines(*head, *tail)
    bucket = f"      st={int(time.time())} rb=140000000 rp=100000 tb=20000000 tp=20000 op=0\n".encode()
    filling = (bucket * (MIB // len(bucket) + 1) for _ in range(_HUGE_MIB))
    return Reply(bulk=chain(["\n".join([*head, ""]).encode()], filling, ["\n".join([*tail, ""]).encode()]))


def _usage(phone: Phone) -> dict[int, Usage]:
    return {package.uid: package.usage for package in phone.packages().values()}


def _history(phone: Phone) -> Iterator[str]:
    for uid, usage in _usage(phone).items():
        yield from _entry(_WIFI, uid, "FOREGROUND", usage.wifi)
        yield from _entry(_MOBILE, uid, "FOREGROUND", usage.mobile_foreground)
        yield from _entry(_MOBILE, uid, "DEFAULT", usage.mobile_background)
        if phone.build.vpn:
            yield from _entry(_VPN, uid, "FOREGROUND", usage.wifi)


def _entry(ident: str, uid: int, state: str, daily_mib: int) -> Iterator[str]:
    if size := daily_mib * _DAYS_IN_A_BUCKET * MIB:
        yield f"  ident=[{ident}] uid={uid} set={state} tag=0x0"
        yield "    NetworkStatsHistory: bucketDuration=7200"
        for age in _BUCKET_AGES:
            start = int(time.time() - age * 86400) // 7200 * 7200
            yield f"      st={start} rb={size - size // 8} rp={size // 1400} tb={size // 8} tp={size // 9000} op=0"


def _since_boot(phone: Phone) -> list[str]:
    """A day's traffic. A VPN's app is charged with everyone's once more."""
    sizes = {
        uid: (use.wifi + use.mobile_foreground + use.mobile_background) * MIB for uid, use in _usage(phone).items()
    }
    if phone.build.vpn:
        sizes[phone.system.uid_of(VPN_PACKAGE)] = sum(sizes.values())
    rows = [f"    {uid} {size - size // 8} {size // 1400} {size // 8} 90" for uid, size in sizes.items() if size]
    return ["    uid rxBytes rxPackets txBytes txPackets", *rows]
