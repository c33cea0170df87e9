"""Whether care can work on this phone."""

from dataclasses import asdict
from typing import Literal

from phonewright.care.action import CareAction
from phonewright.devices.android import care_commands
from phonewright.devices.protocol import Finding
from phonewright.gate import ActionContext

_FIRST_API_WITH_UIDS = 26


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
