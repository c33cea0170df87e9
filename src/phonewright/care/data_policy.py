"""Restricting an app's use of metered networks in the background, and undoing that."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from phonewright.actions.android import PackageName, third_party_app
from phonewright.care.action import CareAction, read_back, unconfirmed
from phonewright.devices.android import care_commands
from phonewright.devices.android.parse.health import ALLOW_BACKGROUND, REJECT_BACKGROUND
from phonewright.errors import DeviceError, Refused, Unsupported
from phonewright.gate import ActionContext, ApprovalSpec
from phonewright.policy.rules import any_case

_NAMES = {0: "default", REJECT_BACKGROUND: "restricted", ALLOW_BACKGROUND: "exempt"}
_EFFECTS = {
    "restricted": "On mobile data, it will use the network only while it is open. Its messages may come late.",
    "default": "It may use mobile data in the background again, unless Data Saver is on.",
    "exempt": "It gets back its exemption, and may use mobile data in the background even under Data Saver.",
}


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
