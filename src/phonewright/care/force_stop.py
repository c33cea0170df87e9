"""Stopping one third-party app."""

import time
from typing import Literal

from phonewright.actions.android import PackageName, third_party_app
from phonewright.care.action import CareAction, read_back, unconfirmed
from phonewright.devices.android import care_commands
from phonewright.devices.android.packages import read_packages
from phonewright.gate import POLL_SECONDS, ActionContext, ApprovalSpec

_STATES = {True: "running", False: "not running", None: "unavailable"}


class ForceStop(CareAction):
    """Stop one third-party app. Its data is kept. Each call waits for the owner."""

    action: Literal["care_force_stop"] = "care_force_stop"
    package: PackageName

    def work(self, ctx: ActionContext) -> str:
        app = third_party_app(ctx, self.package)
        effects = ("Its alarms and notifications stop until it is opened again.", "Its data is kept.")
        change = ApprovalSpec(f"Force-stop {app.name}", "whatever the app has not saved is lost", "always", effects)
        said = ctx.change(lambda: care_commands.force_stop(ctx.shell(), app), change)
        running = _is_running_after_a_moment(ctx, app.name)
        ctx.value = {"package": app.name, "before": {"running": app.is_running}, "after": {"running": running}}
        if said.strip():
            raise unconfirmed(f"{app.name} may not have been stopped", said)
        if running:
            ctx.notes.append("Android starts some apps again at once, such as a keyboard or an always-on VPN.")
        verb = "Force-stopped" if running is False else "Sent a force-stop to"
        return f"{verb} {app.name}. Before: {_STATES[app.is_running]}. After: {_STATES[running]}."


def _is_running_after_a_moment(ctx: ActionContext, name: str) -> bool | None:
    deadline = time.monotonic() + ctx.settings.settle_timeout
    while True:
        app = (read_back(ctx, read_packages) or {}).get(name)
        if not (app and app.is_running) or time.monotonic() >= deadline:
            return app.is_running if app else None
        time.sleep(POLL_SECONDS)
