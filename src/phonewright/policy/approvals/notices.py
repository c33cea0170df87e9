"""Tells the owner, through any service that Apprise knows. The addresses hold tokens, so they are encrypted."""

import json
from pathlib import Path
from typing import Any

from phonewright.errors import NoticeError, SecretError
from phonewright.policy.secrets.vault import Vault


class Notices:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def addresses(self) -> list[str]:
        return list(json.loads(self._vault.credential("notify") or "[]"))

    def described(self) -> list[str]:
        """Each service by name, with nothing that would let anyone use it."""
        return [str(service.service_name) if (service := _service(url)) else "unknown" for url in self.addresses()]

    def add(self, url: str) -> None:
        if _service(url) is None:
            raise NoticeError(
                "That is not an Apprise address.", "Give one at a time, such as ntfys://TOPIC or tgram://TOKEN/CHAT."
            )
        self._vault.set_credential("notify", json.dumps(list(dict.fromkeys([*self.addresses(), url]))))

    def clear(self) -> None:
        self._vault.set_credential("notify", None)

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

    def send_test(self) -> str:
        sent = self.send("Phonewright: a test", "Requests for your approval will arrive like this.")
        if not sent:
            raise NoticeError("No service is set up.", "Add one with `phonewright notify add`.")
        if failed := ", ".join(name for name, went in zip(self.described(), sent, strict=True) if not went):
            raise NoticeError(f"The notice did not go through {failed}.", "Check the address and the network.")
        return f"Sent through {', '.join(self.described())}."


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
