"""Each app, with a switch that blocks it in the policy, and what else the owner has allowed in it."""

from contextlib import suppress
from dataclasses import dataclass

from starlette.responses import Response

from phonewright.devices.protocol import App, Capability
from phonewright.devices.simulated import SERIAL
from phonewright.errors import BadPolicy, PhonewrightError, UsageError
from phonewright.gate import owner_setup
from phonewright.policy.rules import SETTINGS_APPS, Policy, Rules, lists
from phonewright.server.panel.policy_words import AppNames, apps_text, mode_text
from phonewright.server.panel.request import Pages, PanelRequest
from phonewright.server.panel.setup_access import need_proof

pages = Pages("setup")


@dataclass(frozen=True)
class Row:
    package: str
    name: str
    #: Whether the policy's lists let agents in, at once or after asking.
    is_on: bool
    state: str
    is_settings: bool
    #: The wildcard that blocks it, which its switch cannot undo.
    pattern: str | None
    asks: bool
    #: Whether the owner has allowed something here that they can take back.
    is_granted: bool


def installed_apps(req: PanelRequest) -> list[App]:
    """The chosen phone's. With none, Setup still works, and shows packages."""
    with suppress(PhonewrightError):
        if Capability.APPS in (device := req.shown_phone()).capabilities:
            return device.apps(named=True)
    return []


def policy_in_force(req: PanelRequest) -> Policy:
    return req.home.policy(_reach(req))


def _reach(req: PanelRequest) -> str:
    """The phone for which this sign-in's grants hold, or none for every phone."""
    return "" if req.owner.is_proven else SERIAL


@pages.get("setup/apps")
def apps(req: PanelRequest) -> Response:
    try:
        policy = policy_in_force(req)
    except BadPolicy:
        return req.page("setup_apps.html", policy=None)
    installed = installed_apps(req)
    return req.page(
        "setup_apps.html",
        policy=policy,
        limit=mode_text(policy) if policy.preset or policy.mode == "observe" else None,
        summary=apps_text(policy, AppNames(installed)),
        rows=_rows(req, policy, installed),
        has_phone=bool(installed),
    )


def _rows(req: PanelRequest, policy: Policy, installed: list[App]) -> list[Row]:
    """An app that the policy names is listed even where it is not installed, so that it can be switched back."""
    present = {app.package.lower() for app in installed}
    absent = [App(each) for each in (*policy.blocked_apps, *(policy.only_apps or ())) if each not in present]
    granted = req.home.apps.allowed(_reach(req))
    rows = []
    for app in owner_setup.app_listing(req.home, _reach(req), [*installed, *absent]):
        package = app["package"]
        if "*" in package or "." not in package:
            continue
        is_on = app["access"] in ("allowed", "unasked")
        is_settings = lists(SETTINGS_APPS, package)
        was_asked = policy.ask_before_apps and not is_settings and not lists(policy.allowed_apps, package)
        pattern = owner_setup.blocking_pattern(policy, package)
        rows.append(
            Row(
                package,
                app["name"] or package,
                is_on,
                f"Blocked with all of {pattern}" if pattern else _state(policy, app["access"], app["blind_taps"]),
                is_settings,
                pattern,
                asks=app["access"] == "unasked" and not policy.preset,
                is_granted=is_on and package.lower() in granted and (was_asked or app["blind_taps"]),
            )
        )
    return sorted(rows, key=lambda row: row.name.casefold())


def _state(policy: Policy, access: str, blind_taps: bool) -> str:
    if access in ("blocked", "excluded"):
        return "Blocked" if access == "blocked" else "Not among the allowed apps"
    if policy.preset:
        return "Device care only"
    if access == "unasked":
        return "Asks you first"
    return "Read only" if policy.mode == "observe" else "Allowed, blind taps too" if blind_taps else "Allowed"


@pages.post("setup/apps")
def change_app(req: PanelRequest) -> Response:
    package = owner_setup.checked_package(req["package"].strip())
    name = AppNames(installed_apps(req)).of(package)
    where = "on every phone" if req.owner.is_proven else "on the simulated phone"
    match req["change"] or "allow":
        case "block":
            owner_setup.block_app(req.owner, package)
            said = f"{name} is blocked on every phone."
        case "unblock":
            need_proof(req, "unblock an app")
            owner_setup.unblock_app(req.owner, package)
            said = f"{name} is no longer blocked, on any phone."
        case "allow" | "blind" as change:
            if Rules(policy_in_force(req)).blocks(package):
                raise UsageError(f"{name} is blocked.", "Switch it on first.")
            req.owner.allow_app(package, blind_taps=change == "blind")
            said = f"{name} is allowed {where}{', blind taps included' if change == 'blind' else ''}."
        case "revoke":
            req.owner.revoke_app(package)
            said = f"What you had allowed in {name} asks again, on every phone."
        case _:
            raise UsageError("The change is one of: block, unblock, allow, blind, revoke.")
    return req.done(said, "setup/apps")


@pages.post("setup/apps/asking")
def change_asking(req: PanelRequest) -> Response:
    if not (asks := req["asks"] != "no"):
        need_proof(req, "let new apps go unasked")
    owner_setup.ask_before_apps(req.owner, asks=asks)
    return req.done(f"New apps {'ask' if asks else 'no longer ask'} first, on every phone.", "setup/apps")
