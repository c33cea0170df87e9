"""The changes that device care can make: stopping an app, trimming caches, and limiting an app's background data."""

import time
from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from phonewright.actions.android import PackageName, refuse_if_limited_to_apps, third_party_app
from phonewright.care.action import CareAction, read_back, unconfirmed
from phonewright.devices.android import care_commands
from phonewright.devices.android.apps import read_packages
from phonewright.devices.android.parse.health import ALLOW_BACKGROUND, REJECT_BACKGROUND
from phonewright.errors import DeviceError, Refused, Unsupported
from phonewright.gate import POLL_SECONDS, ActionContext, ApprovalSpec
from phonewright.policy.rules import any_case
from phonewright.units import parse_size, size_text

_STATES = {True: "running", False: "not running", None: "unavailable"}
_NAMES = {0: "default", REJECT_BACKGROUND: "restricted", ALLOW_BACKGROUND: "exempt"}
_EFFECTS = {
    "restricted": "On mobile data, it will use the network only while it is open. Its messages may come late.",
    "default": "It may use mobile data in the background again, unless Data Saver is on.",
    "exempt": "It gets back its exemption, and may use mobile data in the background even under Data Saver.",
}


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


def _size(given: Any) -> str:
    """A number in JSON or in Python is bytes, as a scan gives them."""
    size = parse_size(f"{given}B" if type(given) is int else str(given)) or 0
    if size < 2**20:
        raise ValueError("give the free space to reach, from 1M up and with its unit, such as 500M or 12.5G")
    return f"{size}B"


class TrimCaches(CareAction):
    """Have Android delete apps' caches until some space is free. No app's data is removed.

    Each call waits for the owner.
    """

    action: Literal["care_trim_caches"] = "care_trim_caches"
    free: Annotated[str, BeforeValidator(_size)] = Field(
        description="The free space to reach, such as 12G, and not an amount to delete"
    )

    def work(self, ctx: ActionContext) -> str:
        refuse_if_limited_to_apps(ctx, "a trim of every app's cache")
        target = parse_size(self.free) or 0
        before = care_commands.read_storage(ctx.shell())
        if before is None:
            raise DeviceError("The phone does not say how much space is free, so a trim cannot be bounded.")
        if target >= (usable := before.used_bytes + before.free_bytes):
            said = f"{size_text(target)} can never be free: the phone's storage holds {size_text(usable)}."
            raise Refused(said, f"Give the free space to reach. It is {size_text(before.free_bytes)} now.")
        ctx.value = {"target_bytes": target, "before": asdict(before), "after": asdict(before)}
        if target <= before.free_bytes:
            ctx.notes.append("The size is the free space to reach, and not an amount to delete.")
            return f"Nothing was sent: {size_text(before.free_bytes)} is free already."
        if not care_commands.read_build(ctx.shell()).can_trim:
            raise Unsupported("This phone cannot trim caches.", "Clear them in the phone's Settings instead.")
        ctx.value["after"] = None
        # The free space is left out of the question: it never stays the same for long enough to be approved.
        effects = ("Android picks the caches, from any app.", "No app's data, accounts or files are removed.")
        title = f"Trim caches until {size_text(target)} is free"
        change = ApprovalSpec(title, "apps will have to fetch what is deleted again", "always", effects, str(target))
        said = ctx.change(lambda: care_commands.trim_caches(ctx.shell(), target), change)
        if after := read_back(ctx, care_commands.read_storage):
            ctx.value["after"] = asdict(after)
        if said.strip():
            raise unconfirmed("The caches may not have been trimmed", said)
        if after and after.free_bytes < target:
            ctx.notes.append(f"{size_text(target)} was not reached: Android found no more cache to delete.")
        free = size_text(after.free_bytes if after else None)
        return f"Trimmed caches. Free before: {size_text(before.free_bytes)}. After: {free}."


def policy_name(policy: int) -> str:
    """Some vendors add policies of their own."""
    return _NAMES.get(policy, "other")


class BackgroundData(CareAction):
    """Keep one third-party app off metered data in the background, or undo that. Each call waits for the owner."""

    action: Literal["care_background_data"] = "care_background_data"
    package: PackageName
    change: Annotated[Literal["restrict", "restore"], BeforeValidator(any_case)]

    def work(self, ctx: ActionContext) -> str:
        name, uid = self._sole_owner(ctx)
        before = _policy_of(ctx, uid)
        store = ctx.home.store
        ctx.value = {"package": name, "uid": uid, "before": {"background_data": before}}
        if (before == "restricted") == (self.change == "restrict"):
            ctx.value["after"] = ctx.value["before"]
            already = " already" if before == "restricted" else ""
            return f"Nothing was sent: the background data of {name} is {before}{already}."
        key = ctx.home.cipher.digest(care_commands.read_identity(ctx.shell()), name, uid)
        unrestricted = "exempt" if store.data_saver_exemptions.get(key) else "default"
        wanted = "restricted" if self.change == "restrict" else unrestricted

        def send() -> str:
            if wanted == "restricted":
                # Android forgets an exemption when the app is restricted.
                with store.transaction(durable=True):
                    store.data_saver_exemptions.set(key, before == "exempt" or None)
            return care_commands.set_policy(ctx.shell(), uid, wanted)

        title = f"{self.change.title()} the background data of {name}"
        summary = (f"Now: {before}. Then: {wanted}.", _EFFECTS[wanted])
        reason = "it changes when the app may use the network"
        said = ctx.change(send, ApprovalSpec(title, reason, "always", summary, str(uid)))
        policies = read_back(ctx, care_commands.read_policies)
        after = policy_name(policies.policies.get(uid, 0)) if policies else None
        ctx.value["after"] = {"background_data": after}
        if after != wanted:
            raise unconfirmed(f"The background data of {name} is {after or 'unavailable'}, not {wanted}", said)
        if wanted != "restricted":
            store.data_saver_exemptions.set(key, None)
        verb = "Restricted" if wanted == "restricted" else "Restored"
        return f"{verb} the background data of {name}. Before: {before}. After: {after}."

    def _sole_owner(self, ctx: ActionContext) -> tuple[str, int]:
        app = third_party_app(ctx, self.package)
        if app.uid is None:
            raise Unsupported(f"The phone does not give the uid of {app.name}.", "That needs Android 8 or later.")
        if count := len(app.shares_uid_with):
            said = f"{app.name} shares its uid with {count} other {'app' if count == 1 else 'apps'}"
            raise Refused(f"{said}, and a data policy holds for a whole uid.", "Change it in the phone's Settings.")
        return app.name, app.uid


def _policy_of(ctx: ActionContext, uid: int) -> str:
    if (policies := care_commands.read_policies(ctx.shell())) is None:
        raise DeviceError("The phone does not list its data policies, so a change could not be undone.")
    if (name := policy_name(policies.policies.get(uid, 0))) == "other":
        said = "That app has a data policy of the phone's maker's own, which a change would overwrite."
        raise Refused(said, "Change it in the phone's Settings.")
    return name
