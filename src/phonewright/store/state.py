"""Every kind of small record that the store keeps, each with its type."""

import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from pydantic import TypeAdapter, ValidationError

from phonewright.screen import Box
from phonewright.store.database import Database

Value = TypeVar("Value")


class Table(Generic[Value]):
    """Values of one type by key, checked as they are read. Setting None removes one."""

    def __init__(self, database: Database, topic: str, kind: type[Value]) -> None:
        self._database = database
        self._topic = topic
        self._kind: Any = kind

    def get(self, key: str = "") -> Value | None:
        row = self._database.row("SELECT value FROM facts WHERE topic = ? AND key = ?", self._topic, key)
        return self._read(row["value"]) if row else None

    def all(self) -> dict[str, Value]:
        rows = self._database.rows("SELECT key, value FROM facts WHERE topic = ? ORDER BY key", self._topic)
        return {row["key"]: self._read(row["value"]) for row in rows}

    def set(self, key: str, value: Value | None) -> None:
        if value is None:
            self._database.change("DELETE FROM facts WHERE topic = ? AND key = ?", self._topic, key)
        else:
            stored = _adapter(self._kind).dump_json(value).decode()
            self._database.change("REPLACE INTO facts VALUES (?, ?, ?)", self._topic, key, stored)

    def _read(self, stored: str) -> Value:
        try:
            value: Value = _adapter(self._kind).validate_json(stored)
        except ValidationError:
            raise self._database.damaged("a stored value cannot be read") from None
        return value


_adapter = cache(TypeAdapter[Any])


@dataclass
class Usage:
    """How much of a budget a stretch of work has spent."""

    started: float
    last: float
    actions: int = 0
    #: The end of the latest wait that was taken off the minutes.
    excused: float = 0


@dataclass(frozen=True)
class AllowedApp:
    blind_taps: bool


class AllowedUse(NamedTuple):
    """The owner's yes to typing a secret, or a sender's codes, into an app or a site."""

    kind: Literal["secret", "code"]
    #: The secret's name, or the sender.
    name: str
    app: str
    site: str
    on_simulator: bool
    #: The simulator tells anyone what it was typed, so a real value goes there only with the owner's own yes.
    needs_proof: bool = False

    @property
    def key(self) -> str:
        return json.dumps(self)

    @property
    def place(self) -> str:
        return f"{self.site} in {self.app}" if self.site else self.app


@dataclass(frozen=True)
class AppPause:
    app: str
    request: str
    since: float


@dataclass(frozen=True)
class PrivateBoxes:
    app: str
    boxes: list[Box]


@dataclass(frozen=True)
class PassphraseHash:
    salt: str
    cost: dict[str, int]
    hash: str


@dataclass(frozen=True)
class OfferedRepair:
    #: The version that it mends.
    of: int
    digest: str
    #: That version's digest, and a digest of what the repair changes.
    gist: tuple[str, str]


@dataclass(frozen=True)
class RunningServer:
    url: str
    is_public: bool


@dataclass(frozen=True)
class Helpers:
    #: The helper apps that were installed on the phone.
    packages: list[str]
    #: What has been said about them, and is not said again.
    told: list[str] = field(default_factory=list)


class Video(NamedTuple):
    since: float
    #: The trace's last entry before it began.
    after: int


class PausedTask(NamedTuple):
    at: float
    sealed: str


@dataclass
class RowProgress:
    #: Names the list, and the owner's approval of it.
    id: str
    since: float
    #: How many rows are done, and the latest run of the next.
    done: int = 0
    run: str | None = None
    #: The row at which the owner was shown the list.
    shown_at: int | None = None
    #: The approvals that the next row has drawn on. Each is good once in a row.
    used: tuple[str, ...] = ()
    #: The list's first id, which it keeps when it is approved anew.
    series: str = ""


@dataclass(frozen=True)
class RecordingNotes:
    """What is known of a recording, besides its stretch of the trace."""

    #: The entries that the owner has taken out.
    left_out: tuple[int, ...] = ()
    #: The secrets that were stored for it, each with a digest by which a later change to it shows.
    secrets: dict[str, str] = field(default_factory=dict)
    #: Where the owner shows only one step: its version and line, and the run that stopped at it, if one did.
    replaces: tuple[int, int] | None = None
    mends_run: str | None = None


class TaskCost(NamedTuple):
    calls: int
    seconds: float


def is_announced(serial: str) -> bool:
    """Whether it is the name that a phone announces for wireless debugging."""
    return "._adb" in serial


class Store(Database):
    """The database of a home folder. Unless a comment says otherwise, a table's key is a phone's serial."""

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self.takeovers = Table(self, "takeover", float)
        self.last_takeovers = Table(self, "last_takeover", float)
        #: For a phone that is reached over the network: its serial on a cable.
        self.cable_serials = Table(self, "cable_serial", str)
        self.pauses = Table(self, "paused", float)
        #: The recording that the owner is making in the panel: its name, and the entry that it starts after.
        self.lessons = Table(self, "teaching", tuple[str, int])
        self.recording_notes = Table(self, "recording_notes", RecordingNotes)
        #: When the owner last asked the run on that phone to stop.
        self.stops = Table(self, "stop", float)
        #: The run that a model was last asked to mend from the panel, and what came of that: nothing yet, if empty.
        self.model_fixes = Table(self, "model_fix", tuple[str, str])
        self.usage = Table(self, "usage", Usage)
        self.app_pauses = Table(self, "app_pause", AppPause)
        self.private_boxes = Table(self, "private_boxes", PrivateBoxes)
        self.sealed_digits = Table(self, "typed_digits", str)
        self.unlock_tried = Table(self, "unlock_tried", bool)
        self.helpers = Table(self, "helpers", Helpers)
        #: Where an earlier release ran a server on the phone, until the owner has turned the helpers on or off.
        self.old_resident_phones = Table(self, "resident", bool)
        self.videos = Table(self, "filming", Video)
        #: By package.
        self.allowed_apps = Table(self, "allowed_app", AllowedApp)
        self.simulator_apps = Table(self, "simulator_app", AllowedApp)
        #: By credential: the mailbox and the webhooks whose codes are only for the simulator.
        self.simulator_sources = Table(self, "simulator_source", bool)
        #: By package: what the gate entered and what agents supplied, both sealed, and digests of where it is echoed.
        self.entered = Table(self, "entered", str)
        self.supplied = Table(self, "supplied", str)
        self.echoes = Table(self, "echo", list[str])
        #: By serial and package.
        self.held_fields = Table(self, "held_field", dict[str, str])
        #: By a digest of its content: when a file was pushed.
        self.pushed_files = Table(self, "pushed_file", float)
        #: By its key.
        self.allowed_uses = Table(self, "allowed_use", AllowedUse)
        #: By name: the secrets that were stored with no proof of the owner, and never allowed on a real phone.
        self.unproven_secrets = Table(self, "unproven_secret", bool)
        #: By "number" and "email".
        self.identity = Table(self, "identity", str)
        #: By routine: NAME/VERSION, NAME/DIGEST and NAME.
        self.offered_repairs = Table(self, "repair", OfferedRepair)
        self.learnt_targets = Table(self, "learnt", str)
        #: By NAME/DIGEST: the versions that the owner said no to.
        self.declined_versions = Table(self, "declined", bool)
        #: By routine, and sealed: what it has remembered on each phone.
        self.remembered = Table(self, "remembered", str)
        #: By routine and phone: a list of rows that is under way, sealed, and how far it has got.
        self.row_lists = Table(self, "row_list", str)
        self.row_progress = Table(self, "row_progress", RowProgress)
        self.task_costs = Table(self, "task_cost", TaskCost)
        #: Those whose keys are NAME or start with NAME/. They follow a renamed routine, and go with a deleted one.
        self.by_routine: list[Table[Any]] = [self.offered_repairs, self.learnt_targets, self.task_costs]
        self.by_routine += [self.remembered, self.row_lists, self.row_progress, self.declined_versions]
        #: By schedule: the latest error, and the due time that was last claimed then.
        self.schedule_troubles = Table(self, "schedule_trouble", tuple[str, float | None])
        #: By schedule: a digest of the value that the owner was last told.
        self.reported_values = Table(self, "reported_value", str)
        #: By a digest or a random name. A link's and a cookie's value is when it expires.
        self.paused_tasks = Table(self, "paused_task", PausedTask)
        self.unfinished_tasks = Table(self, "unfinished_task", tuple[float, str])
        self.data_saver_exemptions = Table(self, "data_saver_exemption", bool)
        self.webhook_deliveries = Table(self, "delivered", float)
        self.panel_links = Table(self, "panel_link", float)
        self.panel_cookies = Table(self, "panel_cookie", float)
        #: By "owner" or "simulator", the two kinds of sign-in: how the panel's first steps came to an end.
        self.first_steps = Table(self, "first_steps", str)
        self.servers = Table(self, "server", RunningServer)
        #: Each of these has one value, under the empty key. The failures are a count, and the time of the last.
        self.passphrase = Table(self, "passphrase", PassphraseHash)
        self.passphrase_failures = Table(self, "passphrase_failures", tuple[int, float])
        self.known_packages = Table(self, "known_packages", list[str])
        self.origins_unknown = Table(self, "origins_unknown", bool)
        self.first_agent_call = Table(self, "first_agent_call", float)
        self.pruned_at = Table(self, "pruned", float)

    def names_of(self, serial: str) -> set[str]:
        """Every serial that this phone is known by. Two bare addresses stay apart: clones share a serial number."""
        known = self.cable_serials.all()
        own = known.get(serial, serial)
        twins = [name for name in known if known[name] == own]
        return {serial, own, *(name for name in twins if serial == own or is_announced(serial) or is_announced(name))}

    def main_name(self, serial: str) -> str:
        """The one of a phone's serials that what is kept for it goes under."""
        own = self.cable_serials.get(serial)
        return own if own and is_announced(serial) else serial

    def is_taken_over(self, serial: str) -> bool:
        return any(map(self.takeovers.get, self.names_of(serial)))

    def end_takeover(self, serial: str) -> None:
        for name in self.names_of(serial):
            self.takeovers.set(name, None)


class Records:
    """The base of each class that owns one kind of record."""

    def __init__(self, store: Store) -> None:
        self._store = store
