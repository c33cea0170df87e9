"""Who put which text where: the secrets and codes that the gate has entered, and what agents have supplied."""

import json
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from phonewright.errors import SecretError
from phonewright.policy.secrets.masking import CODE_MARK, bare, is_guessable
from phonewright.screen import Element, Role, Screen
from phonewright.store import Cipher, Store

#: In place of an app, for text that any may come to show, such as a link or a file.
ANY_APP = ""
#: In place of a field, for characters that were tapped one by one.
KEYS = "keys"
_CODE_SECONDS = 86400
_MOST_SUPPLIED_CHARACTERS = 50_000
_MOST_KEYS = 16
_LONGEST_GUESS = 100
_MOST_ECHOES = 500
_MOST_CACHED = 64


class Entered(NamedTuple):
    value: str
    mark: str
    #: In a browser, where it is known.
    site: str
    field: str
    #: Whether the app may repeat it, as it would not a password.
    is_plain: bool
    #: When it was last known to be in that field.
    at: float

    def __repr__(self) -> str:
        return self.mark


class Supplied(NamedTuple):
    #: Only its letters and digits.
    text: str
    field: str
    #: All of it, if it is short enough to be a guess.
    written: str
    at: float


def field_key(screen: Screen, field: Element | None) -> str:
    """A name for a field that outlasts typing into it, and leaving its page."""
    if field is None:
        return ""
    alike = [e.index for e in screen.elements if e.role is Role.FIELD and (e.id, e.hint) == (field.id, field.hint)]
    place = sum(index < field.index for index in alike)
    return f"{field.id}|{field.hint or ('' if field.id else field.name)}|{place}"


class Origins:
    """Keeps both by app, encrypted. What was entered outlasts its secret, since the app may still show it."""

    def __init__(self, store: Store, cipher: Cipher, kept_days: float) -> None:
        self._store = store
        self._cipher = cipher
        self._kept_seconds = kept_days * 86400
        self._opened: dict[str, list[Any]] = {}

    def entered(self, app: str | None = None) -> list[Entered]:
        """Into this app, or into any."""
        rows = self._store.entered.all().values() if app is None else [self._store.entered.get(app)]
        found = (Entered(*each) for sealed in rows for each in self._open(sealed))
        return [each for each in found if each.mark != CODE_MARK or time.time() - each.at < _CODE_SECONDS]

    def note_entered(self, app: str, new: Entered) -> None:
        with self._store.transaction():
            others = [each for each in self.entered(app) if each[:-1] != new[:-1]]
            self._store.entered.set(app, self._seal([*others, new]))

    def supplied(self, app: str | None) -> list[Supplied]:
        """What this app, or any, may show of what agents have supplied."""
        apps = self._store.supplied.all() if app is None else {app, ANY_APP}
        return [each for name in apps for each in self._supplied_to(name)]

    def note_supplied(self, app: str, text: str, field: str, hidden: Callable[[], Iterable[str]]) -> None:
        """The oldest are forgotten, but none that holds a `hidden` value: it would then be masked, and stand out."""
        written = text.strip() if is_guessable(bare(text)) and len(text) <= _LONGEST_GUESS else ""
        if not (text := bare(text)):
            return
        now = time.time()
        with self._store.transaction():
            earlier = self._supplied_to(app)
            if field == KEYS and earlier and earlier[-1].field == KEYS:
                run = earlier[-1].text
                text = written = run[1 - _MOST_KEYS :] + text
                earlier = earlier[:-1] if len(run) < _MOST_KEYS else earlier
            kept = [Supplied(text, field, written, now)]
            room = _MOST_SUPPLIED_CHARACTERS
            values = None
            for each in reversed(earlier):
                if each[:-1] == kept[0][:-1]:
                    continue
                room -= len(each.text) + len(each.field)
                if room < 0 or now - each.at > self._kept_seconds:
                    values = list(filter(None, map(bare, hidden()))) if values is None else values
                    if not any(value in each.text for value in values):
                        continue
                kept.append(each)
            self._store.supplied.set(app, self._seal(kept[::-1]))

    def held(self, serial: str, app: str) -> dict[str, str]:
        """The fields that still hold what the gate entered, each with its mark."""
        return self._store.held_fields.get(f"{serial} {app}") or {}

    def hold(self, serial: str, app: str, fields: Sequence[str], mark: str | None) -> None:
        """With no mark, they no longer do."""
        earlier = self.held(serial, app)
        held = {key: each for key, each in earlier.items() if key not in fields}
        held |= dict.fromkeys(fields, mark) if mark else {}
        if held != earlier:
            self._store.held_fields.set(f"{serial} {app}", held or None)

    def is_echo(self, app: str, place: object) -> bool:
        return self._cipher.digest(place) in (self._store.echoes.get(app) or ())

    def note_echo(self, app: str, place: object) -> None:
        """A place where the app has shown what the gate entered."""
        if not self.is_echo(app, place):
            known = self._store.echoes.get(app) or []
            self._store.echoes.set(app, [*known[-_MOST_ECHOES:], self._cipher.digest(place)])

    def _supplied_to(self, app: str) -> list[Supplied]:
        return [Supplied(*each) for each in self._open(self._store.supplied.get(app))]

    def _seal(self, rows: Sequence[tuple[object, ...]]) -> str:
        return self._cipher.seal(json.dumps(rows)).decode()

    def _open(self, sealed: str | None) -> list[Any]:
        if sealed and sealed not in self._opened:
            # Each change is sealed anew, so a server would otherwise keep them all.
            if len(self._opened) > _MOST_CACHED:
                self._opened = {}
            # Sealed with a key that has been lost, they must not stop the owner from starting again.
            with suppress(SecretError):
                self._opened[sealed] = rows = json.loads(self._cipher.unseal(sealed.encode()))
                return list(rows)
        return self._opened.get(sealed or "", [])
