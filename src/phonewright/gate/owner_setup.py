"""The owner's changes to the set-up, with the checks that the command line and the panel share."""

import json
import re
import secrets
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import asdict
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from phonewright.advice import Advice
from phonewright.devices.protocol import App, Message
from phonewright.errors import UsageError
from phonewright.gate.home import Home
from phonewright.gate.owner import Owner
from phonewright.inbox.inbox import ANY_SIMULATED
from phonewright.inbox.webhooks import Service, checked_key
from phonewright.policy.file import edit_policy, load_policy
from phonewright.policy.rules import SETTINGS_APPS, Policy, Rules, lists

if TYPE_CHECKING:
    from phonewright.inbox.mail import Mailbox

_IDENTITY = {"number": (r"\+?[\d\s().-]{5,24}", "a phone number"), "email": (r"[^@\s]+@[^@\s]+\.[^@\s]+", "an address")}


def checked_package(name: str) -> str:
    if "." not in name or not all(char.isalnum() or char in "._-" for char in name):
        raise UsageError(f"{name!r} is not a package name such as com.example.bank.", Advice.LIST_APPS())
    return name.lower()


def app_listing(home: Home, serial: str, installed: Iterable[App]) -> list[dict[str, Any]]:
    """Those apps, and any others that the owner has allowed."""
    rules = Rules(home.policy(serial))
    names = {app.package: "".join(app.names[:1]) for app in installed}
    present = set(map(str.lower, names))
    names |= {app: "" for app in (*home.apps.allowed(serial), *rules.policy.allowed_apps) if app not in present}
    return [
        {
            "package": app,
            "name": name,
            "access": home.apps.of(app, serial, rules, tuple),
            "blind_taps": home.apps.may_tap_blind(app, serial),
        }
        for app, name in sorted(names.items())
    ]


def unknown_packages(home: Home, installed: Callable[[], Collection[str]]) -> list[str]:
    """A sentence for each package in the policy or a binding that no phone has. Misspelt, it would guard nothing."""
    policy = home.policy()
    places = {name: getattr(policy, name) or () for name in ("blocked_apps", "only_apps", "allowed_apps")}
    places |= {f"the secret {secret.name}": secret.apps for secret in home.vault.all()}
    named = [(place, app) for place, apps in places.items() for app in apps if not lists(SETTINGS_APPS, app)]
    known = set(home.store.known_packages.get() or ())
    # A phone that is not attached today is still known.
    if named and (new := {app.lower() for app in installed()} - known):
        known |= new
        home.store.known_packages.set("", sorted(known))
    said = []
    for place, app in named:
        if known and not any(lists([app], each) for each in known):
            nearest = "".join(f" The nearest is {each}." for each in get_close_matches(app, known, 1))
            said.append(f"No known phone has an app {app}, which {place} names.{nearest}")
    return said


def allow_app(owner: Owner, package: str, *, blind_taps: bool) -> str:
    if lists(owner.home.policy().blocked_apps, checked_package(package)):
        raise UsageError(f"{package} is blocked by the policy.", "Take it out of blocked_apps in policy.toml first.")
    owner.allow_app(package, blind_taps=blind_taps)
    return f"{package} is allowed, blind taps included." if blind_taps else f"{package} is allowed."


def revoke_app(owner: Owner, package: str) -> str:
    owner.revoke_app(checked_package(package))
    policy = owner.home.policy()
    if Rules(policy).blocks(package):
        return f"{package} is blocked."
    if lists(policy.allowed_apps, package):
        raise UsageError(f"{package} is still allowed by the policy.", "Take it out of allowed_apps in policy.toml.")
    caution = "" if policy.ask_before_apps else " Agents can still open it, because ask_before_apps is off."
    return f"{package} is no longer on the list.{caution}"


def blocking_pattern(policy: Policy, package: str) -> str | None:
    """The wildcard that blocks this app along with others, so that it cannot be unblocked alone."""
    return next((each for each in policy.blocked_apps if "*" in each and lists([each], package)), None)


def block_app(owner: Owner, package: str) -> None:
    """In the policy file, so on every phone. A settings app is blocked by no longer being allowed by name."""
    package = checked_package(package)
    folder = owner.home.settings.home
    # The store's lock keeps two edits from losing one of them.
    with owner.home.store.transaction(durable=True):
        policy = load_policy(folder)
        if lists(SETTINGS_APPS, package):
            owner.revoke_app(package)
            if package in policy.allowed_apps:
                edit_policy(folder, {"allowed_apps": _without(policy.allowed_apps, package)})
        elif not lists(policy.blocked_apps, package):
            edit_policy(folder, {"blocked_apps": (*policy.blocked_apps, package)})


def unblock_app(owner: Owner, package: str) -> None:
    """Lifts whatever in the policy file keeps agents from this app, and changes nothing for any other."""
    package = checked_package(package)
    folder = owner.home.settings.home
    owner.check_reaches()
    with owner.home.store.transaction():
        policy = load_policy(folder)
        if pattern := blocking_pattern(policy, package):
            raise UsageError(f"{package} is blocked along with all of {pattern}.", "Change that line of the policy.")
        values: dict[str, bool | tuple[str, ...]] = {}
        if package in policy.blocked_apps:
            values["blocked_apps"] = _without(policy.blocked_apps, package)
        if Rules(policy).excludes(package):
            values["only_apps"] = (*(policy.only_apps or ()), package)
        if lists(SETTINGS_APPS, package) and package not in policy.allowed_apps:
            values["allowed_apps"] = (*policy.allowed_apps, package)
        if values:
            edit_policy(folder, values)


def ask_before_apps(owner: Owner, *, asks: bool) -> None:
    if not asks:
        owner.check_reaches()
    with owner.home.store.transaction():
        edit_policy(owner.home.settings.home, {"ask_before_apps": asks})


def _without(apps: tuple[str, ...], package: str) -> tuple[str, ...]:
    return tuple(each for each in apps if each != package)


def set_identity(owner: Owner, given: Mapping[str, str]) -> None:
    """An empty value removes one."""
    for name, value in given.items():
        shape, kind = _IDENTITY[name]
        if value.strip() and not re.fullmatch(shape, value.strip()):
            raise UsageError(f"{value.strip()!r} does not look like {kind}.")
    for name, value in given.items():
        owner.home.store.identity.set(name, value.strip() or None)


def pass_on_message(owner: Owner, text: str, sender: str) -> bool:
    """Whether it held a one-time code. The bare code will do."""
    is_bare = re.fullmatch(r"\s*(?=.*\d)[\w-]{4,10}\s*|[\d\s-]{4,12}", text)
    message = Message(secrets.token_hex(8), sender, f"Verification code: {text}" if is_bare else text, age=0)
    return bool(owner.home.inbox.add([message], ANY_SIMULATED if owner.is_on_simulator else None))


def set_webhook(owner: Owner, service: Service, key: str | None) -> None:
    _set_source(owner, f"webhook:{service}", None if key is None else checked_key(service, key))


def new_forwarder_token(owner: Owner) -> str:
    set_webhook(owner, "sms", token := f"pw_sms_{secrets.token_urlsafe(24)}")
    return token


def set_mailbox(owner: Owner, mailbox: "Mailbox | None") -> None:
    """It is kept only once it has been signed in to."""
    from phonewright.inbox.mail import fetch_mail

    if mailbox:
        fetch_mail(mailbox, max_age=1)
    _set_source(owner, "mailbox", json.dumps(asdict(mailbox)) if mailbox else None)


def _set_source(owner: Owner, source: str, credential: str | None) -> None:
    store = owner.home.store
    with store.transaction(durable=True):
        owner.home.vault.set_credential(source, credential)
        store.simulator_sources.set(source, True if credential and owner.is_on_simulator else None)
