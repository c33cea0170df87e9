"""Tells the owner, through any service that Apprise knows. The addresses hold tokens, so they are encrypted."""

import json
from collections.abc import Collection
from itertools import count
from pathlib import Path
from typing import Any

from phonewright.errors import NoticeError, SecretError
from phonewright.policy.secrets.vault import Vault

_LONGEST_NAME = 40


class Notices:
    """Each address has a name, the owner's or its service's. Any part of it may be a token, so none is shown."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def addresses(self) -> list[str]:
        stored = self._stored()
        return list(stored.values()) if isinstance(stored, dict) else stored

    def names(self) -> list[str]:
        return list(self._by_name())

    def services(self) -> dict[str, str]:
        """The service behind each name."""
        return {name: _service_name(url) for name, url in self._by_name().items()}

    def add(self, url: str, name: str = "") -> str:
        """Returns its name. Adding an address again only renames it."""
        if _service(url) is None:
            raise NoticeError(
                "That is not an Apprise address.", "Give one at a time, such as ntfys://TOPIC or tgram://TOKEN/CHAT."
            )
        name = " ".join(name.split())
        if len(name) > _LONGEST_NAME or "://" in name or not name.isprintable():
            raise NoticeError(
                f"A name is plain text of up to {_LONGEST_NAME} characters, and not the address.",
                "Say where it arrives, such as My phone.",
            )
        known = self._by_name()
        others = {each: address for each, address in known.items() if address != url}
        if _among(others, name):
            raise NoticeError(f"There is already one named {name}.", "Give another name, or remove that one first.")
        name = name or next((each for each in known if each not in others), _unused_name(url, others))
        self._keep(others | {name: url})
        return name

    def remove(self, name: str) -> str:
        known = self._by_name()
        del known[name := _named(known, name)]
        self._keep(known)
        return name

    def clear(self) -> None:
        self._keep({})

    def send(self, title: str, body: str, picture: Path | None = None) -> list[bool]:
        """Whether each service took it. Never raises for a service: a notice must not cost a request."""
        try:
            return [
                # Some services take no attachment, and the words matter more.
                bool(picture and _send(url, title, body, picture)) or _send(url, title, body)
                for url in self.addresses()
            ]
        except SecretError:
            return [False]

    def send_test(self, name: str | None = None) -> str:
        """Through that one, or each. The notice says its name, so that the owner can see which is which."""
        if not (known := self._by_name()):
            raise NoticeError("No service is set up.", "Add one with `phonewright notify add`.")
        names = list(known) if name is None else [_named(known, name)]
        body = "Requests for your approval will arrive like this. This one is named {}."
        if failed := [each for each in names if not _send(known[each], "Phonewright: a test", body.format(each))]:
            raise NoticeError(
                f"The notice did not go through {', '.join(failed)}.", "Check the address and the network."
            )
        return f"Sent through {', '.join(names)}."

    def _stored(self) -> dict[str, str] | list[str]:
        """An earlier release kept only the addresses."""
        stored: dict[str, str] | list[str] = json.loads(self._vault.credential("notify") or "{}")
        return stored

    def _by_name(self) -> dict[str, str]:
        if isinstance(stored := self._stored(), dict):
            return stored
        named: dict[str, str] = {}
        for url in stored:
            named[_unused_name(url, named)] = url
        return named

    def _keep(self, known: dict[str, str]) -> None:
        self._vault.set_credential("notify", json.dumps(known) if known else None)


def _among(names: Collection[str], name: str) -> str | None:
    return next((each for each in names if each.casefold() == " ".join(name.split()).casefold()), None)


def _named(names: Collection[str], name: str) -> str:
    if (found := _among(names, name)) is None:
        # Not repeated, since it may be an address.
        raise NoticeError("No service has that name.", f"The names are: {', '.join(names)}." if names else "")
    return found


def _unused_name(url: str, taken: Collection[str]) -> str:
    service = _service_name(url)
    names = (f"{service} {number}" if number > 1 else service for number in count(1))
    return next(name for name in names if not _among(taken, name))


def _service_name(url: str) -> str:
    return str(service.service_name) if (service := _service(url)) else "unknown"


def _service(url: str) -> Any:
    import apprise  # slow to import

    return services[0] if url.isprintable() and len(services := apprise.Apprise(url)) == 1 else None


def _send(url: str, title: str, body: str, picture: Path | None = None) -> bool:
    import apprise

    try:
        # Declared as text, so that a service which takes HTML gets the screen's words escaped.
        text = apprise.NotifyFormat.TEXT
        attach = str(picture) if picture else None
        return bool(apprise.Apprise(url).notify(title=title, body=body, body_format=text, attach=attach))
    except Exception:  # plugins raise what they like
        return False
