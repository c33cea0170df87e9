"""The read-only looks at a phone: a scan with its recommendations, and whether care can work there."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from phonewright.actions.android import is_off_limits
from phonewright.care.action import CareAction
from phonewright.care.changes import policy_name
from phonewright.care.report import Facts, app_title
from phonewright.devices.android import care_commands
from phonewright.devices.android.apps import Package
from phonewright.devices.android.parse.netstats import Netstats, Usage
from phonewright.devices.protocol import Finding
from phonewright.errors import DeviceError, DeviceTimeout
from phonewright.gate import ActionContext
from phonewright.units import size_text

_LOW_FREE_SHARE = 0.10
_COMFORTABLE_SHARE = 0.15
_LOW_BATTERY_PERCENT = 15
_HOT_CELSIUS = 42
_MUCH_IN_BACKGROUND = 100 * 2**20
_MUCH_IN_ALL = 2**30
_MOST_APPS = 3
_FIRST_API_WITH_UIDS = 26


class Scan(CareAction):
    """Storage, battery, and third-party apps' sizes and network use, with recommendations.

    Start here. It changes nothing. What is unavailable is not zero.
    """

    action: Literal["care_scan"] = "care_scan"
    days: int = Field(default=30, ge=1, le=90, description="Of traffic, up to 90")

    writes = False

    def work(self, ctx: ActionContext) -> str:
        survey = care_commands.survey(ctx.shell())
        since = survey.clock - self.days * 86400 if survey.clock else 0
        third_party = [each for each in (survey.packages or {}).values() if each.is_third_party]
        has_uids = any(each.uid is not None for each in (survey.packages or {}).values())
        traffic = care_commands.read_traffic(ctx.shell(), since) if has_uids else Netstats()
        shown = [each for each in third_party if not is_off_limits(ctx, each.name)]
        names = _names(ctx) if shown else {}
        apps = [_app(ctx, each, names.get(each.name), survey, traffic) for each in shown]
        apps.sort(key=lambda app: (-(app["total_bytes"] or 0), app["package"]))
        report = {
            "device": ctx.serial,
            "storage": survey.storage and asdict(survey.storage),
            "storage_by_kind": survey.sizes and survey.sizes.kinds,
            "battery": survey.battery and asdict(survey.battery),
            "data_saver": survey.policies and survey.policies.data_saver,
            "network": _network(traffic),
            "apps": None if survey.packages is None else apps,
            "apps_withheld": len(third_party) - len(apps),
        }
        ctx.value = report | {"recommendations": recommendations(report)}
        return f"Scanned {ctx.serial}."


def _names(ctx: ActionContext) -> dict[str, str]:
    """What the launcher calls each app. A scan is of use without them."""
    with suppress(DeviceError, DeviceTimeout):
        return {app.package: app.names[0] for app in ctx.apps(named=True) if app.names}
    return {}


def _network(traffic: Netstats) -> Facts:
    source = "history" if traffic.history else None if traffic.since_boot is None else "since_boot"
    since = datetime.fromtimestamp(traffic.earliest, UTC).isoformat() if traffic.earliest else None
    no_history = None if traffic.history else "oversized" if traffic.is_cut else "absent"
    return {"source": source, "since": since, "no_history": no_history, "vpn": traffic.has_vpn}


def _app(
    ctx: ActionContext, package: Package, name: str | None, survey: care_commands.Survey, traffic: Netstats
) -> Facts:
    uid = package.uid
    counted = traffic.history or traffic.since_boot
    # Android lists only the uids that have used the network.
    unused = Usage() if traffic.history else Usage(0, 0, None, None)
    usage = None if uid is None or counted is None else counted.get(uid, unused)
    is_vpn = package.name in survey.vpn_apps
    size = survey.sizes.apps.get(package.name) if survey.sizes else None
    return {
        "package": package.name,
        "name": name,
        "storage_bytes": size and size.total_bytes,
        "cache_bytes": size and size.cache_bytes,
        "uid": uid,
        "running": package.is_running,
        "background_data": survey.policies and uid and policy_name(survey.policies.policies.get(uid, 0)),
        "total_bytes": usage and usage.received + usage.sent,
        "received_bytes": usage and usage.received,
        "sent_bytes": usage and usage.sent,
        "metered_bytes": usage and usage.metered,
        "metered_background_bytes": usage and usage.metered_in_background,
        "is_vpn": is_vpn,
        "vpn_double_count": traffic.has_vpn and (is_vpn or bool(usage and usage.through_vpn)),
        "shared_uid": None if uid is None else bool(package.shares_uid_with),
        "shares_uid_with": [each for each in package.shares_uid_with if not is_off_limits(ctx, each)],
    }


def recommendations(report: Facts) -> list[Facts]:
    storage = _on_storage(report["storage"]) if report["storage"] else ()
    battery = _on_battery(report["battery"]) if report["battery"] else ()
    return [*storage, *battery, *_on_apps(report["apps"] or [])]


def _advice(text: str, action: str | None = None, **arguments: str) -> Facts:
    return {"text": text, "tool": action, "arguments": arguments}


def _on_storage(storage: Facts) -> Iterator[Facts]:
    if storage["free_bytes"] < (usable := storage["used_bytes"] + storage["free_bytes"]) * _LOW_FREE_SHARE:
        said = f"Storage is nearly full, with {size_text(storage['free_bytes'])} free. Trimming caches may help."
        yield _advice(said, "care_trim_caches", free=f"{int(usable * _COMFORTABLE_SHARE) >> 20}M")


def _on_battery(battery: Facts) -> Iterator[Facts]:
    if (battery["temperature_c"] or 0) >= _HOT_CELSIUS:
        yield _advice(f"The battery is hot, at {battery['temperature_c']:g}°C. Unplug the phone and let it rest.")
    if battery["health"] in ("dead", "over_voltage", "failed"):
        yield _advice("Android reports a fault in the battery. Have it checked.")
    if battery["percent"] <= _LOW_BATTERY_PERCENT and not battery["plugged"]:
        yield _advice(f"The battery is at {battery['percent']}%. Plug the phone in before giving it a task.")


def _on_apps(apps: list[Facts]) -> Iterator[Facts]:
    """Never about a VPN's app, which carries the others' traffic, or about figures that several apps share."""
    own = [app for app in apps if not (app["is_vpn"] or app["shared_uid"] or app["background_data"] == "restricted")]
    costly = [app for app in own if (app["metered_background_bytes"] or 0) >= _MUCH_IN_BACKGROUND]
    for app in sorted(costly, key=lambda app: -app["metered_background_bytes"])[:_MOST_APPS]:
        said = (
            f"{app_title(app)} used {size_text(app['metered_background_bytes'])} of metered data in the background. "
            "Restrict that, unless you need its messages or syncing away from Wi-Fi."
        )
        yield _advice(said, "care_background_data", package=app["package"], change="restrict")
    for app in [app for app in own if app["metered_bytes"] is None and (app["total_bytes"] or 0) >= _MUCH_IN_ALL][:1]:
        yield _advice(
            f"{app_title(app)} used {size_text(app['total_bytes'])}. The phone does not say how much of that was "
            "metered, so check in its Settings before restricting it."
        )


class Doctor(CareAction):
    """Check adb, the phone, its Android version, and whether it can trim caches."""

    action: Literal["care_doctor"] = "care_doctor"

    writes = False

    def work(self, ctx: ActionContext) -> str:
        version = int(ctx.shell().server.query("host:version"), 16)
        build = care_commands.read_build(ctx.shell())
        android = Finding("ok", "android", f"{build.android or 'unavailable'} (API {build.api_level or 'unavailable'})")
        if build.api_level and build.api_level < _FIRST_API_WITH_UIDS:
            limit = "Before Android 8, a scan shows neither traffic nor data policies, and none can be changed."
            android = Finding("warning", "android", android.detail, limit)
        findings = [
            Finding("ok", "adb", f"server version {version}"),
            Finding("ok", "phone", f"{ctx.serial} ({build.model})" if build.model else ctx.serial),
            android,
            Finding("ok", "cache trimming", "supported")
            if build.can_trim
            else Finding("warning", "cache trimming", "not supported", "Clear caches in the phone's Settings instead."),
        ]
        ctx.value = {"device": ctx.serial, **asdict(build), "findings": list(map(asdict, findings))}
        is_whole = all(finding.level == "ok" for finding in findings)
        return f"{'All' if is_whole else 'Part'} of device care works on {ctx.serial}."
