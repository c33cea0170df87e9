"""Encryption at rest, and digests that cannot be guessed from outside, under the home folder's own key."""

import base64
import hmac
import json
import os
import secrets
from functools import cached_property

from phonewright.errors import SecretError
from phonewright.store.state import Store

_KEY_BYTES = 32


class Cipher:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.home / "secret.key"

    def seal(self, text: str) -> bytes:
        from cryptography.fernet import Fernet

        return Fernet(self._derived("seal")).encrypt(text.encode())

    def unseal(self, sealed: bytes) -> str:
        from cryptography.fernet import Fernet, InvalidToken

        try:
            return Fernet(self._derived("seal")).decrypt(sealed).decode()
        except InvalidToken:
            raise SecretError(
                f"What is stored cannot be decrypted with {self._path}.",
                "Restore that file from a backup, or remove each secret and set it again.",
            ) from None

    def digest(self, *parts: object) -> str:
        """Keyed, because a plain hash of a PIN is the PIN."""
        return hmac.new(self._derived("digest"), json.dumps(parts).encode(), "sha256").hexdigest()[:32]

    def _derived(self, purpose: str) -> bytes:
        return base64.urlsafe_b64encode(hmac.digest(self._key, purpose.encode(), "sha256"))

    @cached_property
    def _key(self) -> bytes:
        with self._store.explained():
            if not self._path.exists():
                self._make_key()
            key = self._path.read_bytes()
        if len(key) != _KEY_BYTES:
            raise SecretError(
                f"{self._path} is damaged.", "Restore it from a backup, or delete it and set each secret again."
            )
        return key

    def _make_key(self) -> None:
        # The transaction keeps two processes from each making a key.
        with self._store.transaction():
            if not self._path.exists():
                draft = self._path.with_suffix(".tmp")
                draft.touch(mode=0o600)
                with draft.open("wb") as file:
                    file.write(secrets.token_bytes(_KEY_BYTES))
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(self._path)
