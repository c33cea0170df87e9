"""Secrets by name, encrypted at rest."""

import json
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from phonewright.advice import Advice
from phonewright.errors import Refused, SecretError, UsageError
from phonewright.policy.forbidden_numbers import refuse_forbidden
from phonewright.policy.rules import lists
from phonewright.policy.secrets.masking import is_guessable
from phonewright.store import Cipher, Store
from phonewright.store.sealed import Secret, SecretKind, SecretTable

if TYPE_CHECKING:
    import pyotp

_NAME = re.compile(r"\w[\w.-]{0,63}")
_SHORTEST_TOTP_KEY = 10


class Vault:
    """Keeps the owner's secrets, and Phonewright's own credentials, and gives each only to the app that it is for."""

    def __init__(self, store: Store, cipher: Cipher) -> None:
        self._store = store
        self._cipher = cipher
        self._table = SecretTable(store)
        self._opened: dict[bytes, str] = {}

    def set(
        self, name: str, value: str, *, apps: Sequence[str] = (), totp: bool = False, by_owner: bool = False
    ) -> None:
        """A new value for a name keeps its kind, and its apps unless others are given.

        `by_owner` says that whoever gives it has proved to be the owner, so that no agent knows it.
        """
        name = checked_name(name)
        old = next((each for each in self.all() if each.name == name), None)
        totp = totp or (old is not None and old.kind == "totp") or value.strip().lower().startswith("otpauth://")
        if not value.strip():
            raise SecretError("The value is empty.", "Type it at the prompt, or pipe it to standard input.")
        if re.search("[\x00-\x1f\x7f-\x9f]", value):
            raise SecretError("The value holds a control character, which cannot be typed.", "Give one line of text.")
        if totp:
            _totp(value)
        else:
            refuse_forbidden(value)
        apps = apps or (old.apps if old else ())
        with self._store.transaction(durable=True):
            self._put(name, "totp" if totp else "text", [app.lower() for app in apps], value)
            self._store.unproven_secrets.set(name, None if by_owner else True)

    def remove(self, name: str) -> None:
        name = self.get(name).name
        with self._store.transaction(durable=True):
            self._table.remove(name)
            self._store.unproven_secrets.set(name, None)
            for key, use in self._store.allowed_uses.all().items():
                if (use.kind, use.name) == ("secret", name):
                    self._store.allowed_uses.set(key, None)

    def all(self) -> list[Secret]:
        return self._table.all()

    def get(self, name: str) -> Secret:
        known = self.all()
        if secret := next((each for each in known if each.name == name.lower()), None):
            return secret
        # The name is not repeated: it may be the value, given by mistake.
        names = ", ".join(each.name for each in known) or "none yet"
        raise SecretError(f"No secret has that name (there are: {names}).", Advice.ADD_SECRET())

    def value_for(self, name: str, app: str) -> str:
        """What to type into this app."""
        secret = self.get(name)
        if secret.apps and not lists(secret.apps, app):
            raise Refused(
                f"The secret {secret.name} is only for {', '.join(secret.apps)}, not {app or 'an unknown app'}.",
                "Open the app that it belongs to.",
            )
        return _totp(self._value(secret)).now() if secret.kind == "totp" else self._value(secret)

    def values(self) -> dict[str, str]:
        """Each value with its name, for hiding them."""
        values = {}
        for secret in self.all():
            value = self._value(secret)
            # Of a setup link, a screen shows only the key.
            values[_totp(value).secret if secret.kind == "totp" else value] = secret.name
        return values

    def adopt(self, wanted: str, value: str, app: str, *, by_owner: bool) -> str:
        """Keep a password that was typed during a recording, for that app alone. Nothing is overwritten.

        An agent is not told that a short one is stored already, since it may have been a guess.
        """
        with self._store.transaction():
            known = self.all()
            for secret in known if by_owner or not is_guessable(value) else ():
                if self._value(secret) == value and (not secret.apps or lists(secret.apps, app)):
                    return secret.name
            taken = {secret.name for secret in known}
            name = next(
                name for n in range(1, len(taken) + 2) if (name := f"{wanted}_{n}" if n > 1 else wanted) not in taken
            )
            self._put(name, "text", [app.lower()] if app else [], value)
            self._store.unproven_secrets.set(name, None if by_owner else True)
        return name

    def note_key(self, serial: str, at: float, digit: str) -> None:
        """Keep a digit that was tapped on a PIN's keypad, until the recording on that phone ends."""
        with self._store.transaction():
            self.set_credential(f"keys {serial}", json.dumps([*self.noted_keys(serial).items(), (at, digit)]))

    def noted_keys(self, serial: str) -> dict[float, str]:
        """By the time of the tap."""
        return dict(json.loads(self.credential(f"keys {serial}") or "[]"))

    def credential(self, purpose: str) -> str | None:
        sealed = self._table.sealed(f":{purpose}")
        return self._open(sealed) if sealed else None

    def set_credential(self, purpose: str, value: str | None) -> None:
        if value is None:
            self._table.remove(f":{purpose}")
        else:
            self._put(f":{purpose}", "credential", (), value)

    def _put(self, name: str, kind: SecretKind, apps: Sequence[str], value: str) -> None:
        self._table.put(Secret(name, kind, tuple(apps), self._cipher.seal(value)))

    def _value(self, secret: Secret) -> str:
        try:
            return self._open(secret.sealed)
        except SecretError as error:
            raise SecretError(f"The secret {secret.name} is unreadable. {error.message}", error.remedy) from None

    def _open(self, sealed: bytes) -> str:
        if sealed not in self._opened:
            self._opened[sealed] = self._cipher.unseal(sealed)
        return self._opened[sealed]


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        # The name is not repeated: it may be NAME=VALUE.
        raise UsageError("That cannot name a secret.", "Use letters, digits, dots, dashes and underscores.")
    return name.lower()


def _totp(seed: str) -> "pyotp.TOTP":
    import pyotp

    # The service chose the key's length, and the owner can do nothing about it.
    warnings.filterwarnings("ignore", r"Loaded a \d+-bit OTP secret")
    with suppress(ValueError):
        # Without its label, which pyotp rejects where a service spells its own name in two ways.
        link = urlsplit(seed.strip())._replace(path="/").geturl()
        maker = pyotp.parse_uri(link) if "://" in seed else pyotp.TOTP(re.sub(r"[\s-]", "", seed))
        # Many a short password is valid base32.
        if isinstance(maker, pyotp.TOTP) and maker.interval > 0 and len(maker.byte_secret()) >= _SHORTEST_TOTP_KEY:
            return maker
    raise SecretError(
        "That is not a TOTP key.",
        "Give the base32 setup key, or the otpauth://totp/ link. To store a password instead, remove the key first.",
    )
