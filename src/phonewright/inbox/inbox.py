"""The codes and sign-in links that have arrived. They are kept encrypted, and the message around them never is."""

import json
import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from phonewright.devices.backends import is_simulated
from phonewright.devices.protocol import Message
from phonewright.errors import SecretError
from phonewright.inbox.links import find_links, host_of, whole
from phonewright.screen import plain
from phonewright.store import Cipher, Store
from phonewright.store.sealed import CodeTable, StoredCode

FRESH_SECONDS = 300
LINK_SECONDS = 3600
#: A code stays hidden on screens for this long, and is then forgotten.
KEPT_SECONDS = 86400
# Two clocks, and a notification that follows its message, never agree exactly.
_CLOCK_SLACK = 3
#: In place of a serial, for a code that no real phone may use.
ANY_SIMULATED = "any simulated phone"


@dataclass(frozen=True)
class Code:
    value: str = field(repr=False)
    sender: str
    received: float
    signature: str = ""
    #: It came for no phone in particular, by mail or webhook or from the owner.
    is_shared: bool = False

    @property
    def source(self) -> str:
        """Who sent it, spelt the same way each time. Empty if that is not known."""
        return f"【{self.signature}】" if self.signature else re.sub(r"[\s()-]+(?=\d)", "", plain(self.sender)).strip()


class Inbox:
    """Finds the one-time codes in messages, hands each out once, and lists those that screens must hide."""

    def __init__(self, store: Store, cipher: Cipher) -> None:
        self._codes = CodeTable(store)
        self._cipher = cipher

    def add(self, messages: Iterable[Message], serial: str | None = None) -> int:
        """Take in messages, from one phone or for any. Returns how many new codes and links they held."""
        from phonewright.inbox.codes import find_code  # its patterns are slow to compile

        added = 0
        now = time.time()
        for message in messages:
            key = self._cipher.digest(serial, message.key)
            if message.age > KEPT_SECONDS or self._codes.has(key):
                continue
            # The first is filed under the message's own key, which marks the message as read.
            for number, value in enumerate(
                filter(None, [find_code(message.text), *map(whole, find_links(message.text))])
            ):
                received = now - max(0, message.age)
                sealed = self._cipher.seal(json.dumps([value, _signature(message.text)]))
                # One text arrives twice, as an SMS and as its notification. Using either uses both.
                slack = _CLOCK_SLACK if serial not in (None, ANY_SIMULATED) else 0
                sender = message.sender.replace(value, "")
                stored = StoredCode(
                    f"{key}{number or ''}", serial, sender, self._cipher.digest(value), sealed, received
                )
                added += self._codes.add(stored, same_since=received - slack)
        if added:
            self._codes.drop_before(now - KEPT_SECONDS)
        return added

    def newest(self, serial: str | None, sender: str | None = None, *, shared: bool = True) -> Code | None:
        """The latest fresh code, unless it has been used: a service's new code cancels its earlier ones."""
        spent: set[str] = set()
        for row, value, signature in self._opened(self._rows_for(serial, FRESH_SECONDS, shared=shared)):
            if _is_link(value):
                continue
            if row.used:
                spent.add(row.sender)
            elif not (row.sender and row.sender in spent) and _is_from(sender, row.sender, signature):
                return Code(value, row.sender, row.received, signature, is_shared=row.serial is None)
        return None

    def newest_link(self, serial: str, host: str | None) -> Code | None:
        """Of a message's links, the first."""
        for row, value, _ in self._opened(self._rows_for(serial, LINK_SECONDS)):
            if _is_link(value) and host in (None, host_of(value)):
                return None if row.used else Code(value, row.sender, row.received)
        return None

    def use(self, code: Code) -> bool:
        """Of any number of callers, one gets True."""
        return self._codes.use(self._cipher.digest(code.value))

    def values(self) -> set[str]:
        """Every code that screens must not show, used or not."""
        return {value for value in self._kept() if not _is_link(value)}

    def links(self) -> set[str]:
        return set(filter(_is_link, self._kept()))

    def add_link(self, link: str, serial: str) -> None:
        """One that a screen shows."""
        digest = self._cipher.digest(link)
        if not self._codes.has(key := f"shown:{serial}:{digest}"):
            sealed = self._cipher.seal(json.dumps([link, ""]))
            self._codes.add(StoredCode(key, serial, "", digest, sealed, time.time()), same_since=0)

    def remember(self, value: str) -> None:
        """Hide a code that did not come in a message, such as one made from a TOTP key."""
        sealed = self._cipher.seal(json.dumps([value, ""]))
        now = time.time()
        digest = self._cipher.digest(value)
        self._codes.replace(StoredCode(f"made:{digest}", None, "", digest, sealed, now, now))

    def arrived_within(self, seconds: float) -> bool:
        return bool(self._codes.since(time.time() - seconds))

    def _kept(self) -> Iterator[str]:
        rows = {row.digest: row for row in reversed(self._codes.since(time.time() - KEPT_SECONDS))}.values()
        return (value for _, value, _ in self._opened(rows))

    def _rows_for(self, serial: str | None, seconds: float, *, shared: bool = True) -> list[StoredCode]:
        wanted = {serial, *([None] if shared else []), *([ANY_SIMULATED] if is_simulated(serial or "") else [])}
        return [row for row in self._codes.since(time.time() - seconds) if not serial or row.serial in wanted]

    def _opened(self, rows: Iterable[StoredCode]) -> Iterator[tuple[StoredCode, str, str]]:
        """Codes sealed with a key that has been lost are passed over; those on the phone are simply read again."""
        for row in rows:
            try:
                value, signature = json.loads(self._cipher.unseal(row.sealed))
            except SecretError:
                continue
            yield row, value, signature


def _is_link(value: str) -> bool:
    return "://" in value


def _signature(text: str) -> str:
    """Chinese services send from changing numbers, and name themselves in brackets instead."""
    return text.partition("【")[2].partition("】")[0][:40]


def _is_from(wanted: str | None, sender: str, signature: str) -> bool:
    if wanted is None:
        return True
    if "@" in sender and "." in (address := wanted.strip().lower().removeprefix("@")):
        # An address or a domain is meant whole: bank.example is not bank.example.test.
        return bool(re.search(rf"{'^' if '@' in address else '[@.]'}{re.escape(address)}$", sender.lower()))
    plain_wanted, plain_sender, plain_signature = (
        re.sub(r"[\W_]", "", plain(text)) for text in (wanted, sender, signature)
    )
    if plain_wanted.isdigit():
        # The same number, with or without its country code.
        is_long = len(plain_wanted) > 6
        return plain_sender.endswith(plain_wanted.lstrip("0")) if is_long else plain_sender == plain_wanted
    return bool(plain_wanted) and (plain_wanted in plain_sender or plain_wanted == plain_signature)
