"""A read-only look at storage, battery and each third-party app. What the phone does not say is None."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from phonewright.actions.android import is_off_limits
from phonewright.care.action import CareAction
from phonewright.care.advice import recommendations
from phonewright.care.data_policy import policy_name
from phonewright.devices.android import care_commands
from phonewright.devices.android.packages import Package
from phonewright.devices.android.parse.netstats import Netstats, Usage
from phonewright.gate.context import ActionContext


class Scan(CareAction):
    action: Literal["care_scan"] = "care_scan"
    #: Android keeps 90 days.
    days: Annotated[int, Field(ge=1, le=90)] = 30

    writes = False

    def work(self, ctx: ActionContext) -> str:
        survey = care_commands.survey(ctx.shell())
        since = survey.clock - self.days * 86400 if survey.clock else 0
        third_party = [each for each in (survey.packages or {}).values() if each.is_third_party]
        has_uids = any(each.uid is not None for each in (survey.packages or {}).values())
        traffic = care_commands.read_traffic(ctx.shell(), since) if has_uids else Netstats()
        apps = [_app(ctx, each, survey, traffic) for each in third_party if not is_off_limits(ctx, each.name)]
        apps.sort(key=lambda app: (-(app["total_bytes"] or 0), app["package"]))
        report = {
            "device": ctx.serial,
            "storage": survey.storage and asdict(survey.storage),
            "battery": survey.battery and asdict(survey.battery),
            "data_saver": survey.policies and survey.policies.data_saver,
            "network": _network(traffic),
            "apps": None if survey.packages is None else apps,
            "apps_withheld": len(third_party) - len(apps),
        }
        ctx.value = report | {"recommendations": recommendations(report)}
        return f"Scanned {ctx.serial}."


def _network(traffic: Netstats) -> dict[str, Any]:
    source = "history" if traffic.history else None if traffic.since_boot is None else "since_boot"
    since = datetime.fromtimestamp(traffic.earliest, UTC).isoformat() if traffic.earliest else None
    no_history = None if traffic.history else "oversized" if traffic.is_cut else "absent"
    return {"source": source, "since": since, "no_history": no_history, "vpn": traffic.has_vpn}


def _app(ctx: ActionContext, package: Package, survey: care_commands.Survey, traffic: Netstats) -> dict[str, Any]:
    uid, counted = package.uid, traffic.history or traffic.since_boot
    # Android lists only the uids that have used the network.
    unused = Usage() if traffic.history else Usage(0, 0, None, None)
    usage = None if uid is None or counted is None else counted.get(uid, unused)
    is_doubled = traffic.has_vpn and (package.name in survey.vpn_apps or bool(usage and usage.through_vpn))
    return {
        "package": package.name,
        "uid": uid,
        "running": package.is_running,
        "background_data": survey.policies and uid and policy_name(survey.policies.policies.get(uid, 0)),
        "total_bytes": usage and usage.received + usage.sent,
        "received_bytes": usage and usage.received,
        "sent_bytes": usage and usage.sent,
        "metered_bytes": usage and usage.metered,
        "metered_background_bytes": usage and usage.metered_in_background,
        "is_vpn": package.name in survey.vpn_apps,
        "vpn_double_count": is_doubled,
        "shared_uid": None if uid is None else bool(package.shares_uid_with),
        "shares_uid_with": [name for name in package.shares_uid_with if not is_off_limits(ctx, name)],
    }
