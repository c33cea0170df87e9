"""Questions for the owner, shared between processes through the store."""

import json
import math
import secrets
import sqlite3
import time
from dataclasses import dataclass
from typing import Any, Literal

from phonewright.advice import Advice
from phonewright.errors import RequestError
from phonewright.store.state import Records

Kind = Literal["action", "app", "routine", "handoff"]
State = Literal["open", "approved", "denied", "used", "withdrawn", "expired"]

_OPEN_ACTION_SECONDS = 3600
# A caller words these itself, so one in a loop could otherwise pile them up for ever.
_MOST_OPEN_HANDOFFS = 20


@dataclass(frozen=True)
class Question:
    kind: Kind
    serial: str
    #: What it is about, such as one control. A new question on a subject withdraws the older ones.
    subject: str
    #: A digest of what the owner is shown. An answer holds only while this stays the same.
    binding: str
    title: str


@dataclass(frozen=True)
class Request(Question):
    """A question as it is stored, with its answer so far."""

    id: str
    details: dict[str, Any]
    state: State
    created: float
    expires: float | None
    notified: bool
    #: The owner's last word, which is kept after it has ceased to hold.
    answer: Literal["yes", "no"] | None
    answered: float | None

    @property
    def is_standing(self) -> bool:
        """Whether it is still open, or its answer still holds. A denial keeps its state, but holds only for a time."""
        return self.state in ("open", "approved", "denied") and (self.expires is None or self.expires > time.time())

    @property
    def is_lasting(self) -> bool:
        """Whether a yes is a grant that is kept, and not an approval that one action uses up."""
        return self.kind in ("app", "routine") or "_use" in self.details

    def to_json(self) -> dict[str, Any]:
        shown = {name: value for name, value in self.details.items() if not name.startswith("_")}
        facts = {"id": self.id, "kind": self.kind, "state": self.state, "device": self.serial, "title": self.title}
        return {**facts, **shown, "created": self.created, "expires": self.expires}

    def lines(self) -> list[str]:
        """What the owner needs in order to answer, for a terminal or a notice."""
        labels = {"app": "App", "control": "Control", "command": "Command", "reason": "Why", "again": "Again"}
        lines = [f"{label}: {self.details[key]}" for key, label in labels.items() if self.details.get(key)]
        lines += self.details.get("summary", ())
        return lines + [f"Near it: {text}" for text in self.details.get("nearby", ())]


class Requests(Records):
    """Stores questions and answers, and lets each yes be used once."""

    def get(self, request_id: str) -> Request:
        if found := self._select("id = ?", request_id.strip().lower()):
            return found[0]
        raise RequestError(f"There is no request {request_id!r}.", Advice.LIST_REQUESTS())

    def open(self) -> list[Request]:
        return [request for request in self._select("state = 'open'") if request.state == "open"]

    def standing(self, question: Question) -> Request | None:
        """The same question, if it is still open or its answer still holds."""
        asked = self._select(
            "kind = ? AND serial = ? AND subject = ? AND binding = ?",
            *(question.kind, question.serial, question.subject, question.binding),
        )
        return next((each for each in asked[::-1] if each.is_standing), None)

    def is_withheld(self, request_id: str) -> bool:
        """Whether the owner has said no, or nothing yet."""
        return any(each.is_standing and each.state != "approved" for each in self._select("id = ?", request_id))

    def is_action_unused(self, serial: str, since: float) -> bool:
        """Whether an action was asked about since then, and has not gone ahead."""
        asked = self._select("kind = 'action' AND serial = ? AND created >= ?", serial, since)
        return any(each.is_standing for each in asked)

    def closed(self, count: int, before: float | None = None) -> list[Request]:
        """Those that wait no longer, the last to be answered first."""
        condition = "(state != 'open' OR expires <= ?) AND coalesce(answered, created) < ?"
        order = "coalesce(answered, created) DESC LIMIT ?"
        return self._select(condition, time.time(), math.inf if before is None else before, count, order=order)

    def add(self, question: Question, details: dict[str, Any]) -> Request:
        request_id = f"r{secrets.token_hex(4)}"
        now = time.time()
        about = (question.kind, question.serial, question.subject)
        expires = now + _OPEN_ACTION_SECONDS if question.kind == "action" else None
        with self._store.transaction(durable=True):
            self.withdraw(*about)
            values = (request_id, *about, question.binding, question.title, json.dumps(details), now, expires)
            self._store.change(
                "INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, 'open', ?, ?, 0, NULL, NULL)", *values
            )
            self._store.change(
                """UPDATE requests SET state = 'withdrawn' WHERE id IN (
                    SELECT id FROM requests WHERE kind = 'handoff' AND serial = ? AND state = 'open'
                    ORDER BY rowid DESC LIMIT -1 OFFSET ?)""",
                *(question.serial, _MOST_OPEN_HANDOFFS),
            )
        return self.get(request_id)

    def answer(self, request_id: str, *, yes: bool, lasts_seconds: float) -> Request:
        """A no may be changed to a yes, and a yes to a no until it has been used."""
        with self._store.transaction(durable=True):
            request = self.get(request_id)
            if not request.is_standing or request.state == ("approved" if yes else "denied"):
                fate = {"withdrawn": "was withdrawn, because what it asked about changed", "expired": "has expired"}
                raise RequestError(
                    f"Request {request.id} {fate.get(request.state, f'was already {request.state}')}.",
                    Advice.LIST_REQUESTS(),
                )
            now = time.time()
            values = (*(("approved", "yes") if yes else ("denied", "no")), now, now + lasts_seconds, request.id)
            self._store.change(
                "UPDATE requests SET state = ?, answer = ?, answered = ?, expires = ? WHERE id = ?", *values
            )
        return self.get(request.id)

    def keep_open(self, request: Request, until: float) -> None:
        """A question does not lapse while its caller is still waiting for the answer."""
        sql = "UPDATE requests SET expires = max(expires, ?) WHERE id = ? AND state = 'open' AND expires > ?"
        self._store.change(sql, until + _OPEN_ACTION_SECONDS, request.id, time.time())

    def use(self, request: Request) -> bool:
        """Spend an answer. Of any number of callers, one gets True."""
        sql = "UPDATE requests SET state = 'used' WHERE id = ? AND state = ? AND expires > ?"
        return self._store.change(sql, request.id, request.state, time.time()).rowcount == 1

    def withdraw(self, kind: Kind, serial: str | None, subject: str) -> None:
        self._store.change(
            """UPDATE requests SET state = 'withdrawn'
            WHERE kind = ? AND serial = coalesce(?, serial) AND subject = ? AND state IN ('open', 'approved')""",
            *(kind, serial, subject),
        )

    def withdraw_all(self, serial: str) -> None:
        """A yes that was given about a phone as it was does not hold for what takes its place."""
        self._store.change(
            """UPDATE requests SET state = 'withdrawn'
            WHERE serial = ? AND kind IN ('action', 'handoff') AND state IN ('open', 'approved')""",
            serial,
        )

    def mark_notified(self, request: Request) -> None:
        self._store.change("UPDATE requests SET notified = 1 WHERE id = ?", request.id)

    def _select(self, condition: str, *values: object, order: str = "rowid") -> list[Request]:
        rows = self._store.rows(f"SELECT * FROM requests WHERE {condition} ORDER BY {order}", *values)
        return [_request(row, self._store.parsed(row["details"])) for row in rows]


def _request(row: sqlite3.Row, details: dict[str, Any]) -> Request:
    lapsed = row["state"] in ("open", "approved") and row["expires"] and row["expires"] <= time.time()
    stored = dict(row)
    stored.update(details=details, state="expired" if lapsed else row["state"], notified=bool(row["notified"]))
    return Request(**stored)
