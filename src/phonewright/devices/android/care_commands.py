"""The shell commands behind device care: storage, battery, data use, and stopping apps."""

from contextlib import suppress
from dataclasses import dataclass

from phonewright.devices.android.adb.shell import Shell, TimedShell, TooLong, line, run_each
from phonewright.devices.android.apps import PACKAGE_SCRIPTS, Package, packages_from
from phonewright.devices.android.parse import health
from phonewright.devices.android.parse.diskstats import DiskStats, parse_diskstats
from phonewright.devices.android.parse.health import Battery, DataPolicies, Storage
from phonewright.devices.android.parse.listings import parse_components
from phonewright.devices.android.parse.netstats import Netstats, parse_netstats
from phonewright.errors import DeviceTimeout

MOST_HISTORY_BYTES = 16 * 2**20
_STORAGE = "df -k /data"
_POLICIES = "dumpsys netpolicy | grep -E '^Restrict background:|^Policy for UIDs:|^ *UID=[0-9]+ policy='"
_VPN_APPS = "cmd package query-services --components -a android.net.VpnService"
_CAN_TRIM = "pm help 2>&1 | grep trim-caches"
_TRIM_SECONDS = 100
_SIZES = ("getprop ro.build.version.sdk", "dumpsys diskstats")
_ANDROID_8 = 26


@dataclass(frozen=True)
class Survey:
    """The phone's health at one moment. A part that could not be read is None."""

    clock: int | None
    storage: Storage | None
    sizes: DiskStats | None
    battery: Battery | None
    policies: DataPolicies | None
    packages: dict[str, Package] | None
    vpn_apps: frozenset[str]


@dataclass(frozen=True)
class Build:
    model: str | None
    android: str | None
    api_level: int | None
    can_trim: bool


def survey(shell: Shell) -> Survey:
    """Read the phone's health in one round trip. The poll brings the traffic's history up to date."""
    scripts = ("date +%s", _STORAGE, "dumpsys battery", _POLICIES, _VPN_APPS, "dumpsys netstats --poll")
    clock, df, battery, policies, vpns, _, api, sizes, *packages = run_each(shell, *scripts, *_SIZES, *PACKAGE_SCRIPTS)
    is_before_8 = api.strip().isdecimal() and int(api) < _ANDROID_8
    return Survey(
        int(clock) if clock.strip().isdecimal() else None,
        health.parse_df(df),
        parse_diskstats(sizes, data_includes_cache=not is_before_8),
        health.parse_battery(battery),
        health.parse_data_policies(policies),
        packages_from(*packages),
        frozenset(component.partition("/")[0] for component in parse_components(vpns)),
    )


def read_traffic(shell: Shell, since: int) -> Netstats:
    """Read each app's data use: the history, or else the totals since boot. `is_cut` if the history is too long."""
    is_cut = True
    with suppress(TooLong, DeviceTimeout):
        found = _netstats(shell, "dumpsys netstats --full --uid", since)
        if not (is_cut := found.is_cut) and (found.history or found.since_boot is not None):
            return found if found.history else Netstats(None, found.since_boot, None, found.has_vpn)
    with suppress(TooLong, DeviceTimeout):
        # Android 13 keeps the totals in another service.
        found = _netstats(shell, "dumpsys netstats; dumpsys connectivity trafficcontroller", since)
        return Netstats(None, found.since_boot, None, found.has_vpn, is_cut)
    return Netstats(is_cut=is_cut)


def _netstats(shell: Shell, script: str, since: int) -> Netstats:
    lines = TimedShell(shell.server, shell.serial, shell.server.timeout).lines(script, MOST_HISTORY_BYTES)
    return parse_netstats(lines, since)


def read_build(shell: Shell) -> Build:
    properties = ("ro.product.model", "ro.build.version.release", "ro.build.version.sdk")
    said = run_each(shell, *(line("getprop", name) for name in properties), _CAN_TRIM)
    model, android, api, trimming = (each.strip() for each in said)
    return Build(model or None, android or None, int(api) if api.isdecimal() else None, "trim-caches" in trimming)


def read_storage(shell: Shell) -> Storage | None:
    return health.parse_df(shell.script(_STORAGE).text)


def read_policies(shell: Shell) -> DataPolicies | None:
    return health.parse_data_policies(shell.script(_POLICIES).text)


def read_identity(shell: Shell) -> str:
    """The phone's Android ID. Unlike its serial, it is the same over USB and Wi-Fi, and changes on a wipe."""
    return shell.run("settings", "get", "secure", "android_id").text.strip()


def force_stop(shell: Shell, package: Package) -> str:
    """Stop an app. Like the other changes, returns what Android printed, which is nothing on success."""
    return shell.run("am", "force-stop", "--user", 0, package.name).text


def set_policy(shell: Shell, uid: int, wanted: str) -> str:
    """Set a uid's background-data policy. Adding to either list overwrites it, so one command is enough."""
    verb, kind = {"restricted": ("add", "black"), "exempt": ("add", "white"), "default": ("remove", "black")}[wanted]
    return shell.run("cmd", "netpolicy", verb, f"restrict-background-{kind}list", uid).text


def trim_caches(shell: Shell, free_bytes: int) -> str:
    return shell.script(line("pm", "trim-caches", f"{-(-free_bytes // 1024)}K"), _TRIM_SECONDS).text
