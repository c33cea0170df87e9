"""Plain recommendations from a scan. Each may name the chore that would follow it."""

from collections.abc import Iterator
from typing import Any

from phonewright.units import size_text

Facts = dict[str, Any]

_LOW_FREE_SHARE, _COMFORTABLE_SHARE = 0.10, 0.15
_LOW_BATTERY_PERCENT, _HOT_CELSIUS = 15, 42
_MUCH_IN_BACKGROUND, _MUCH_IN_ALL = 100 * 2**20, 2**30
_MOST_APPS = 3


def recommendations(report: Facts) -> list[Facts]:
    return [*_on_storage(report["storage"]), *_on_battery(report["battery"]), *_on_apps(report["apps"] or [])]


def _advice(text: str, action: str | None = None, **arguments: str) -> Facts:
    return {"text": text, "tool": action, "arguments": arguments}


def _on_storage(storage: Facts | None) -> Iterator[Facts]:
    if storage and storage["free_bytes"] < (usable := storage["used_bytes"] + storage["free_bytes"]) * _LOW_FREE_SHARE:
        said = f"Storage is nearly full, with {size_text(storage['free_bytes'])} free. Trimming caches may help."
        yield _advice(said, "care_trim_caches", free=f"{int(usable * _COMFORTABLE_SHARE) >> 20}M")


def _on_battery(battery: Facts | None) -> Iterator[Facts]:
    if battery is None:
        return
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
            f"{app['package']} used {size_text(app['metered_background_bytes'])} of metered data in the background. "
            "Restrict that, unless you need its messages or syncing away from Wi-Fi."
        )
        yield _advice(said, "care_background_data", package=app["package"], change="restrict")
    for app in [app for app in own if app["metered_bytes"] is None and (app["total_bytes"] or 0) >= _MUCH_IN_ALL][:1]:
        yield _advice(
            f"{app['package']} used {size_text(app['total_bytes'])}. The phone does not say how much of that was "
            "metered, so check in its Settings before restricting it."
        )
