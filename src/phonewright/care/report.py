"""A scan and the doctor's findings, in words and tables. The terminal, the tools and the panel share them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from phonewright.screen import printable
from phonewright.units import size_text

Facts = dict[str, Any]

UNAVAILABLE = "unavailable"
SIZES_ARE_DAILY = "Android measures sizes about once a day, while the phone is charging and idle."
_BAR = 12
_LARGEST = 3
_LONGEST_NAME = 30
_NO_HISTORY = {"oversized": "its history is too long to read", "absent": "it gives no history"}


def storage_text(storage: Facts | None) -> str:
    if storage is None:
        return UNAVAILABLE
    free = size_text(storage["free_bytes"])
    total = size_text(storage["total_bytes"])
    return f"{storage['used_percent']}% used, {free} free of {total}"


def kinds_text(kinds: dict[str, int] | None) -> str:
    return ", ".join(f"{kind} {size_text(size)}" for kind, size in by_size(kinds)) or UNAVAILABLE


def by_size(kinds: dict[str, int] | None) -> list[tuple[str, int]]:
    return sorted((kinds or {}).items(), key=lambda pair: -pair[1])


def largest_first(apps: list[Facts]) -> list[Facts]:
    return sorted(apps, key=lambda app: -(app["storage_bytes"] or 0))


def app_title(app: Facts) -> str:
    """An app chooses its own name, which may be another's, so its package goes with it."""
    return f"{_short_name(app)} ({app['package']})" if app["name"] else str(app["package"])


def _short_name(app: Facts) -> str:
    name = printable(app["name"] or "")
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def battery_text(battery: Facts | None) -> str:
    if battery is None:
        return UNAVAILABLE
    heat = None if battery["temperature_c"] is None else f"{battery['temperature_c']:g}°C"
    parts = [f"{battery['percent']}%", battery["status"], heat, battery["health"] and f"health {battery['health']}"]
    return ", ".join(filter(None, parts)).replace("_", " ")


def period_text(network: Facts) -> str:
    if network["source"] == "history":
        return f"since {network['since'][:10]}" if network["since"] else "none in these days"
    if network["source"] is None:
        return UNAVAILABLE
    return f"since the phone started, because {_NO_HISTORY[network['no_history']]}"


def saver_text(report: Facts) -> str:
    return {True: "on", False: "off", None: UNAVAILABLE}[report["data_saver"]]


def running_text(app: Facts) -> str:
    return {True: "yes", False: "no", None: UNAVAILABLE}[app["running"]]


def no_apps_text(apps: list[Facts] | None) -> str:
    return f"The list of apps is {UNAVAILABLE}." if apps is None else "There are no third-party apps to show."


def marks(app: Facts) -> list[str]:
    return [mark for mark, key in (("VPN", "vpn_double_count"), ("shared uid", "shared_uid")) if app[key]]


def footnotes(report: Facts) -> Iterator[str]:
    if report["network"]["vpn"]:
        yield "VPN: Android counts traffic through a VPN twice, in the tunnel and outside it. Do not add these up."
    if any(app["shared_uid"] for app in report["apps"] or []):
        yield "Shared uid: such apps have one count and one data policy between them, and each shows the whole."
    if count := report["apps_withheld"]:
        yield f"The policy leaves out {count} {'app' if count == 1 else 'apps'}."


def scan_text(report: Facts, how: Callable[[Facts], str], *, most_apps: int | None, bars: bool) -> str:
    """`how` says how this caller would follow a recommendation."""

    def gauge(name: str, key: str) -> str:
        return f"{_bar(report[name][key] / 100, '░')}  " if bars and report[name] else ""

    lines = [
        f"Storage     {gauge('storage', 'used_percent')}{storage_text(report['storage'])}",
        f"Used by     {kinds_text(report['storage_by_kind'])}",
        f"Largest     {_largest_text(report['apps'] or [])}",
        f"Battery     {gauge('battery', 'percent')}{battery_text(report['battery'])}",
        f"Data Saver  {saver_text(report)}",
        f"Traffic     {period_text(report['network'])}",
        "",
        *_apps(report["apps"], most_apps, bars),
        SIZES_ARE_DAILY,
        *footnotes(report),
        "",
    ]
    for advice in report["recommendations"]:
        lines += [f"- {advice['text']}", *([f"  {how(advice)}"] if advice["tool"] else [])]
    return "\n".join(lines if report["recommendations"] else [*lines, nothing_to_do(report)])


def nothing_to_do(report: Facts) -> str:
    is_whole = all([report["storage"], report["battery"], report["apps"] is not None, report["network"]["source"]])
    if not is_whole:
        return "Nothing that could be read needs attention."
    return "Nothing that is shown here needs attention." if report["apps_withheld"] else "Nothing needs attention."


def findings_text(findings: Sequence[Facts]) -> str:
    lines = []
    for each in findings:
        lines.append(f"{each['level']:8} {each['subject']}: {each['detail']}")
        if each["remedy"]:
            lines.append(f"{'':9}{each['remedy']}")
    return "\n".join(lines)


def _largest_text(apps: list[Facts]) -> str:
    """The table goes by traffic, and may be cut before it reaches these."""
    measured = [app for app in largest_first(apps) if app["storage_bytes"] is not None][:_LARGEST]
    return ", ".join(f"{app_title(app)} {size_text(app['storage_bytes'])}" for app in measured) or UNAVAILABLE


def _apps(apps: list[Facts] | None, most: int | None, bars: bool) -> list[str]:
    if not apps:
        return [no_apps_text(apps)]
    shown = apps[:most]
    largest = apps[0]["total_bytes"] or 1
    rows = [["APP", "NAME", "SIZE", "", "TRAFFIC", "METERED", "RUNNING", "BACKGROUND", ""]]
    for app in shown:
        bar = _bar((app["total_bytes"] or 0) / largest, "") if bars else ""
        sizes = map(size_text, (app["total_bytes"], app["metered_bytes"]))
        policy = app["background_data"] or UNAVAILABLE
        stored = size_text(app["storage_bytes"])
        rows.append(
            [app["package"], _short_name(app), stored, bar, *sizes, running_text(app), policy, ", ".join(marks(app))]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<><>><<<", widths, strict=True) if width)
        for row in rows
    ]
    if hidden := len(apps) - len(shown):
        lines.append(f"... and {hidden} more.")
    return [line.rstrip() for line in lines]


def _bar(share: float, rest: str) -> str:
    """Any share above zero fills at least one cell."""
    filled = min(_BAR, max(share > 0, round(share * _BAR)))
    return "█" * filled + rest * (_BAR - filled)
