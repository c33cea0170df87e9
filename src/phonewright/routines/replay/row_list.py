"""A list of rows that a routine is working through on one phone, kept so that a stop repeats none of them."""

import json
import re
import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from phonewright.gate import Home
from phonewright.routines.replay.history import Runs
from phonewright.routines.rows_file import MOST_ROWS
from phonewright.screen import quote
from phonewright.store.routine_approvals import Consents
from phonewright.store.state import RowProgress

_APPROVAL_SECONDS = 86400
_WITH_DECIMALS = re.compile(r"\D*\d[\d.,' ]*([.,])\d\d?\D*")

Row = dict[str, Any]


class RowList:
    """As the gate's `ListedRow`, it stands for the row that is next."""

    def __init__(self, home: Home, key: str, rows: Sequence[Row], progress: RowProgress) -> None:
        self._home = home
        self.key = key
        self.rows = rows
        self.progress = progress
        self.id = progress.id
        self._varying = [name for name in rows[0] if any(row.get(name) != rows[0][name] for row in rows)]
        self._marks = {name: _first_decimal_mark(str(row.get(name, "")) for row in rows) for name in self._varying}
        self._begin_row()

    @staticmethod
    def key_for(home: Home, routine: str, serial: str) -> str:
        return f"{routine}/{home.store.main_name(serial)}"

    @classmethod
    def stored(cls, home: Home, key: str) -> Self | None:
        """A list that has lain for a day is approved anew."""
        progress = home.store.row_progress.get(key)
        if progress is None or (sealed := home.store.row_lists.get(key)) is None:
            return None
        found = cls(home, key, json.loads(home.cipher.unseal(sealed.encode())), progress)
        return found.with_rows(found.rows) if time.time() - progress.since > _APPROVAL_SECONDS else found

    @classmethod
    def begin(cls, home: Home, key: str, rows: Sequence[Row], after: RowProgress | None = None) -> Self:
        name = f"list-{secrets.token_hex(4)}"
        progress = RowProgress(name, time.time(), series=name)
        if after:
            progress = replace(progress, done=after.done, run=after.run, series=after.series or name)
        with home.store.transaction(durable=True):
            _forget(home, key)
            home.store.row_lists.set(key, home.cipher.seal(json.dumps(rows)).decode())
            home.store.row_progress.set(key, progress)
        return cls(home, key, rows, progress)

    def with_rows(self, rows: Sequence[Row]) -> Self:
        """As far on as this one, but without its approval."""
        is_the_same_list = self.progress.done or rows == self.rows
        after = self.progress if is_the_same_list else replace(self.progress, series="")
        return self.begin(self._home, self.key, rows, after)

    def finish_row(self) -> None:
        with self._home.store.transaction(durable=True):
            self._save(done=self.progress.done + 1, run=None, used=())
            if self.progress.done == len(self.rows):
                _forget(self._home, self.key)
        self._begin_row()

    @property
    def has_drawn(self) -> bool:
        return bool(self.progress.used)

    def offer(self) -> list[str]:
        done = self.progress.done
        if self.progress.shown_at not in (None, done):
            return []
        self._save(shown_at=done)
        repeated = self._done_lately()
        return [
            f"Row {number}: {_in_words(row)}{' (done once already in the last day)' * (_in_words(row) in repeated)}"
            for number, row in enumerate(self.rows[done:], done + 1)
        ]

    def spend(self, key: str) -> bool:
        is_unused = key not in self.progress.used
        if is_unused:
            self._save(used=(*self.progress.used, key))
        return is_unused

    def _done_lately(self) -> set[str]:
        runs = Runs(self._home)
        since = time.time() - _APPROVAL_SECONDS
        found = runs.of(self.key.partition("/")[0], MOST_ROWS)
        return {_in_words(runs.values(each)) for each in found if each.status == "done" and each.at > since}

    def _begin_row(self) -> None:
        row = self.rows[min(self.progress.done, len(self.rows) - 1)]
        texts = {name: str(row.get(name, "")) for name in self._varying}
        # An app that reads 1.50 as meant may take 1,50 for 150, so a row that is written otherwise asks by itself.
        self.values: Mapping[str, str] = {
            name: text for name, text in texts.items() if _first_decimal_mark([text]) in ("", self._marks[name])
        }
        self.shown: set[str] = set()

    def _save(self, **changes: Any) -> None:
        # A run notes itself there as it begins.
        self.progress = replace(self._home.store.row_progress.get(self.key) or self.progress, **changes)
        self._home.store.row_progress.set(self.key, self.progress)


def _forget(home: Home, key: str) -> None:
    if progress := home.store.row_progress.get(key):
        Consents(home.store).take_back_for_list(progress.id)
    home.store.row_progress.set(key, None)
    home.store.row_lists.set(key, None)


def _first_decimal_mark(texts: Iterable[str]) -> str:
    return next((found[1] for text in texts if (found := _WITH_DECIMALS.fullmatch(text))), "")


def _in_words(row: Row) -> str:
    return ", ".join(f"{name} {quote(str(value))}" for name, value in row.items())
