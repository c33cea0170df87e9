"""The policy, apps, secrets, identity, notices and inbox. Nothing that is stored in secret is ever shown again."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from markupsafe import escape
from starlette.responses import Response

from phonewright.devices.discovery import installed_packages
from phonewright.devices.protocol import App
from phonewright.devices.simulated import SERIAL
from phonewright.errors import BadPolicy, PhonewrightError, UsageError
from phonewright.gate import Home, owner_setup
from phonewright.inbox.mail import Mailbox
from phonewright.inbox.webhooks import READERS
from phonewright.policy.file import policy_text, save_policy
from phonewright.server.panel.request import Pages, PanelRequest

pages = Pages("setup")


@pages.get("setup")
def index(req: PanelRequest) -> Response:
    home = req.home
    states: dict[str, Callable[[], str]] = {
        "policy": lambda: f"{home.policy().mode.capitalize()} mode",
        "apps": lambda: "New apps ask first" if home.policy().ask_before_apps else "Any app that is not blocked",
        "secrets": lambda: f"{len(home.vault.all()) or 'None'} stored",
        "identity": lambda: ", ".join(home.store.identity.all().values()) or "Not set",
        "notices": lambda: ", ".join(home.notices.described()) or "Off",
        "inbox": lambda: ", ".join(["The phone's own texts", *_sources(home)]),
    }
    url = req.panel.address.as_reached(req.request.headers["host"])
    return req.page("setup.html", states={name: _or_trouble(state) for name, state in states.items()}, url=url)


@pages.get("setup/policy")
def policy(req: PanelRequest) -> Response:
    text = policy_text(req.home.settings.home)
    try:
        in_force = req.home.policy()
        problem = None
        warnings = owner_setup.unknown_packages(req.home, lambda: installed_packages(req.home.settings))
    except BadPolicy as error:
        in_force = None
        problem = error.message
        warnings = []
    was = req.home.cipher.digest(text)
    # Escaped here, so that it is not also rewritten for reading, and then saved that way.
    return req.page(
        "setup_policy.html", policy=in_force, problem=problem, warnings=warnings, text=escape(text), was=was
    )


@pages.post("setup/policy")
def change_policy(req: PanelRequest) -> Response:
    req.owner.check_reaches()
    if req["was"] != req.home.cipher.digest(policy_text(req.home.settings.home)):
        raise UsageError("The file has been changed since this page was loaded.", "Copy your edit, and reload.")
    try:
        save_policy(req.home.settings.home, req["text"].removeprefix("\ufeff"))
    except BadPolicy as error:
        raise UsageError(error.message, "It was not saved.") from None
    return req.done("Saved. It holds from the next action.", "setup/policy")


@pages.post("setup/refill")
def refill(req: PanelRequest) -> Response:
    req.owner.refill_budgets()
    return req.done("The budgets are full again.")


@pages.get("setup/apps")
def apps(req: PanelRequest) -> Response:
    serial = "" if req.owner.is_proven else SERIAL
    listed = owner_setup.app_listing(req.home, serial, _installed(req))
    asks = req.home.policy().ask_before_apps
    listed.sort(key=lambda app: (app["name"] or app["package"]).casefold())
    return req.page("setup_apps.html", apps=listed, asks=asks, granted=req.home.apps.allowed(serial))


@pages.post("setup/apps")
def change_app(req: PanelRequest) -> Response:
    package = req["package"].strip()
    if req["change"] == "revoke":
        return req.done(owner_setup.revoke_app(req.owner, package), "setup/apps")
    return req.done(owner_setup.allow_app(req.owner, package, blind_taps=req["change"] == "blind"), "setup/apps")


@pages.get("setup/secrets")
def secrets(req: PanelRequest) -> Response:
    return req.page("setup_secrets.html", secrets=req.home.vault.all(), apps=_installed(req))


@pages.post("setup/secrets")
def change_secret(req: PanelRequest) -> Response:
    name = req["name"].strip()
    if req["change"] == "remove":
        req.home.vault.remove(name)
        return req.done("Removed.", "setup/secrets")
    bound = [owner_setup.checked_package(each) for each in re.findall(r"[^\s,]+", req["apps"])]
    req.home.vault.set(name, value := req["value"], apps=bound, totp=bool(req["totp"]))
    if value != value.strip() and req.home.vault.get(name).kind != "totp":
        return req.done("Stored. It starts or ends with a space, which will be typed too.", "setup/secrets")
    return req.done("Stored.", "setup/secrets")


@pages.get("setup/identity")
def identity(req: PanelRequest) -> Response:
    return req.page("setup_identity.html", identity=req.home.store.identity.all())


@pages.post("setup/identity")
def change_identity(req: PanelRequest) -> Response:
    owner_setup.set_identity(req.owner, {name: req[name] for name in ("number", "email") if name in req.fields})
    return req.done("Saved.", "setup/identity")


@pages.get("setup/notices")
def notices(req: PanelRequest) -> Response:
    return req.page("setup_notices.html", services=req.home.notices.described(), url=req.panel.address.public)


@pages.post("setup/notices")
def change_notices(req: PanelRequest) -> Response:
    if req["change"] == "test":
        return req.done(req.home.notices.send_test())
    if req["change"] == "clear":
        req.home.notices.clear()
        return req.done("No notices will be sent.", "setup/notices")
    req.home.notices.add(req["url"].strip())
    return req.done("Added. Send a test to be sure.", "setup/notices")


@pages.get("setup/inbox")
def inbox(req: PanelRequest) -> Response:
    stored = json.loads(req.home.vault.credential("mailbox") or "{}")
    mailbox = {name: value for name, value in stored.items() if name != "password"}
    return req.page("setup_inbox.html", mailbox=mailbox, sources=_sources(req.home), url=req.panel.address.url)


@pages.post("setup/inbox/message")
def pass_on(req: PanelRequest) -> Response:
    if not owner_setup.pass_on_message(req.owner, req["text"], req["sender"].strip()):
        raise UsageError("That holds no one-time code, so nothing was kept.")
    return req.done("Added its code.", "setup/inbox")


@pages.post("setup/inbox/mail")
def change_mailbox(req: PanelRequest) -> Response:
    if req["change"] == "remove":
        owner_setup.set_mailbox(req.owner, None)
        return req.done("No mailbox is read now.", "setup/inbox")
    security: Any = req["security"]
    host, user, folder = (req[name].strip() for name in ("host", "user", "folder"))
    mailbox = Mailbox(host, user, req["password"], req.number("port"), folder or "INBOX", security)
    owner_setup.set_mailbox(req.owner, mailbox)
    return req.done("Signed in. Codes will be read from there.", "setup/inbox")


@pages.post("setup/inbox/webhook")
def change_webhook(req: PanelRequest) -> Response:
    if (service := next((each for each in READERS if each == req["service"]), None)) is None:
        raise UsageError(f"The service is one of: {', '.join(READERS)}.")
    if req["change"] != "remove" and service == "sms":
        return req.done(f"Copy this token now. It is not shown again: `{owner_setup.new_forwarder_token(req.owner)}`")
    owner_setup.set_webhook(req.owner, service, None if req["change"] == "remove" else req["key"])
    return req.done("Removed." if req["change"] == "remove" else "Stored.", "setup/inbox")


def _installed(req: PanelRequest) -> list[App]:
    with suppress(PhonewrightError):
        return req.shown_phone().apps(named=True)
    return []


def _sources(home: Home) -> list[str]:
    purposes = {"mail": "mailbox", "Twilio": "webhook:twilio", "Telnyx": "webhook:telnyx", "a forwarder": "webhook:sms"}
    return [name for name, purpose in purposes.items() if home.vault.credential(purpose)]


def _or_trouble(state: Callable[[], str]) -> str:
    try:
        return state()
    except PhonewrightError:
        return "Needs attention"
