"""The owner's passphrase, which keeps an agent that has a shell from running the owner's commands."""

import hashlib
import hmac
import secrets
import time
import unicodedata

from phonewright.errors import UsageError, WrongPassphrase
from phonewright.store import Records
from phonewright.store.state import PassphraseHash

_SHORTEST = 8
_COST = {"n": 2**15, "r": 8, "p": 1}
_FREE_TRIES = 5
_LOCKOUT_SECONDS = 60


class Passphrase(Records):
    @property
    def is_set(self) -> bool:
        return self._store.passphrase.get() is not None

    def set(self, phrase: str | None) -> None:
        if phrase is not None and len(phrase.strip()) < _SHORTEST:
            raise UsageError(f"A passphrase needs at least {_SHORTEST} characters.", "A few words do well.")
        salt = secrets.token_hex(16)
        stored = None if phrase is None else PassphraseHash(salt, _COST, _hash(phrase, salt, _COST))
        self._store.passphrase.set("", stored)

    def check(self, phrase: str) -> None:
        stored = self._store.passphrase.get()
        with self._store.transaction():
            count, last = self._store.passphrase_failures.get() or (0, 0)
            if count >= _FREE_TRIES and abs(time.time() - last) < _LOCKOUT_SECONDS:
                raise WrongPassphrase("There have been too many wrong passphrases.", "Wait a minute, then try again.")
            # Counted first, so that killing the process does not make a guess free.
            self._store.passphrase_failures.set("", (count + 1, time.time()))
        if not (stored and hmac.compare_digest(_hash(phrase, stored.salt, stored.cost), stored.hash)):
            raise WrongPassphrase("That is not the owner's passphrase.", "Only the owner can run this command.")
        self._store.passphrase_failures.set("", None)


def _hash(phrase: str, salt: str, cost: dict[str, int]) -> str:
    typed = unicodedata.normalize("NFKC", phrase.strip()).encode()
    return hashlib.scrypt(typed, salt=bytes.fromhex(salt), maxmem=2**27, **cost).hex()
