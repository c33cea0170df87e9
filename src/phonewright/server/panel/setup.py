"""Setup's first page, and secrets, identity, notices and the inbox. What is stored in secret is never shown again."""

import json
import re
from collections.abc import Callable
from typing import Any

from starlette.responses import Response

from phonewright.errors import PhonewrightError, UsageError
from phonewright.gate import Home, owner_setup
from phonewright.inbox.mail import Mailbox
from phonewright.inbox.webhooks import READERS
from phonewright.server.panel import first_steps
from phonewright.server.panel.policy_words import AppNames, apps_text, mode_text
from phonewright.server.panel.request import Pages, PanelRequest
from phonewright.server.panel.setup_apps import installed_apps, policy_in_force
from phonewright.server.panel.setup_phones import phones_text

pages = Pages("setup")


@pages.get("setup")
def index(req: PanelRequest) -> Response:
    home = req.home
    states: dict[str, Callable[[], str]] = {
        "policy": lambda: mode_text(home.policy()),
        "apps": lambda: apps_text(policy_in_force(req), AppNames(installed_apps(req))),
        "secrets": lambda: f"{len(home.vault.all()) or 'None'} stored",
        "identity": lambda: ", ".join(home.store.identity.all().values()) or "Not set",
        "inbox": lambda: ", ".join(["The phone's own texts", *_sources(home)]),
        "phones": lambda: phones_text(req.listed_phones.values()),
        "agent": lambda: "An agent has connected" if home.store.first_agent_call.get() else "None has connected yet",
        "notices": lambda: ", ".join(home.notices.names()) or "Off",
        "passphrase": lambda: "Set" if home.passphrase.is_set else "Not set",
    }
    shown = {name: _or_trouble(state) for name, state in states.items()}
    return req.page("setup.html", states=shown, hid_first_steps=first_steps.are_hidden(req))


@pages.get("setup/secrets")
def secrets(req: PanelRequest) -> Response:
    apps = installed_apps(req)
    return req.page("setup_secrets.html", secrets=req.home.vault.all(), apps=apps, names=AppNames(apps))


@pages.post("setup/secrets")
def change_secret(req: PanelRequest) -> Response:
    name = req["name"].strip()
    if req["change"] == "remove":
        req.home.vault.remove(name)
        return req.done("Removed.", "setup/secrets")
    bound = [owner_setup.checked_package(each) for each in re.findall(r"[^\s,]+", req["apps"])]
    req.home.vault.set(name, value := req["value"], apps=bound, totp=bool(req["totp"]), by_owner=req.owner.is_proven)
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
    return req.page(
        "setup_notices.html",
        services=req.home.notices.services(),
        url=req.panel.address.public,
        is_a_step=first_steps.are_shown(req),
    )


@pages.post("setup/notices")
def change_notices(req: PanelRequest) -> Response:
    if req["change"] == "test":
        return req.done(req.home.notices.send_test(req["name"] or None))
    if req["change"] == "remove":
        return req.done(f"Removed {req.home.notices.remove(req['name'])}.", "setup/notices")
    name = req.home.notices.add(req["url"].strip(), req["name"])
    return req.done(f"Added {name}. Send a test to be sure.", "setup/notices")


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


def _sources(home: Home) -> list[str]:
    purposes = {"mail": "mailbox", "Twilio": "webhook:twilio", "Telnyx": "webhook:telnyx", "a forwarder": "webhook:sms"}
    return [name for name, purpose in purposes.items() if home.vault.credential(purpose)]


def _or_trouble(state: Callable[[], str]) -> str | None:
    try:
        return state()
    except PhonewrightError:
        return None
