"""Finds a trigger's events among a phone's texts and notifications, each once."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from phonewright.devices.discovery import open_device
from phonewright.devices.protocol import Capability, Message, lacking
from phonewright.gate import Home
from phonewright.policy.rules import Restrictions, lists
from phonewright.policy.secrets.masking import bare
from phonewright.routines.replay.history import Runs
from phonewright.routines.replay.resuming import entries_of
from phonewright.routines.schedules import patterns
from phonewright.routines.schedules.events import HOUR, REMEMBERED_SECONDS, Events
from phonewright.routines.schedules.masking import EventMask
from phonewright.routines.schedules.outcome import NOTICE_PREFIX
from phonewright.routines.steps import first_risky
from phonewright.store.schedules import Schedule

#: Within this, a text and a notification with the same words are one message, as are two such notifications.
_TWIN_SECONDS = 60
#: A notification may hold only the start of its text.
_TWIN_LETTERS = 40
_ECHO_SECONDS = 600
_LONGEST_SENDER = 60
#: A phone gives its time in whole seconds.
_AGE_ERROR = 1


@dataclass(frozen=True)
class Listing:
    """The messages on a phone, the oldest first, and when the read began and ended."""

    messages: list[Message]
    #: The apps among them that the policy does not let anyone read.
    withheld: set[str]
    began: float
    ended: float


@dataclass(frozen=True)
class Skipped:
    """An event that is not run, which the owner is to be told of."""

    due: float
    source: str
    status: str
    message: str


def read_listing(home: Home, serial: str, clock: Callable[[], float]) -> Listing:
    """It needs neither the screen nor the lease, so events are noticed while someone else has the phone."""
    rules = Restrictions().over(home.policy(serial))
    device = open_device(home.settings, serial)
    if Capability.MESSAGES not in device.capabilities:
        raise lacking(Capability.MESSAGES)
    began = clock()
    messages = device.messages()[::-1]
    ended = clock()
    apps = {each.app for each in messages if each.app}
    withheld = {app for app in apps if home.apps.of(app, serial, rules, device.system_surfaces) != "allowed"}
    return Listing(messages, withheld, began, ended)


class MessageEvents:
    """One trigger's view of one listing."""

    def __init__(self, home: Home, schedule: Schedule, listing: Listing) -> None:
        assert schedule.trigger
        self._home = home
        self._events = Events(home)
        self._schedule = schedule
        self._trigger = schedule.trigger
        self._listing = listing
        self._key = home.cipher.digest
        wants_notifications = self._trigger.on == "notification"
        self._listed = {self._key(each.key): each for each in listing.messages if bool(each.app) == wants_notifications}
        #: Seen once the phone has been read since the trigger was added, edited or resumed.
        self._first_read = self._key("read since", float(schedule.since))

    def pass_over_all(self) -> None:
        """What is on the phone now came before the trigger."""
        self._events.note_seen(self._schedule, [*self._listed, self._first_read], self._listing.ended)

    def collect(self) -> list[Skipped]:
        """Queue each new message that matches."""
        events, schedule, now = self._events, self._schedule, self._listing.ended
        is_first = events.seen_at(schedule, self._first_read) is None
        new = {key: each for key, each in self._listed.items() if events.seen_at(schedule, key) is None}
        if not (new or is_first):
            return []
        matched = [(each, found) for each in new.values() if (found := self._match(each, is_first=is_first))]
        skipped: list[Skipped] = []
        with self._home.store.transaction(durable=True):
            if events.get(schedule.id) != schedule:
                return []
            events.note_seen(schedule, [*new, self._first_read], now)
            events.forget_seen(schedule, now - REMEMBERED_SECONDS, [*self._listed, self._first_read])
            for message, (source, values) in matched:
                if not self._has_twin(message):
                    skipped += self._queue(message, source, values, skipped)
        return skipped

    def _match(self, message: Message, *, is_first: bool) -> tuple[str, dict[str, str]] | None:
        """What to call the event, and the values that it gives."""
        trigger = self._trigger
        sender_part = patterns.parts_of(trigger.sender)
        if message.app in self._listing.withheld or not self._is_recent(message, is_first=is_first):
            return None
        if trigger.app and not lists([trigger.app.lower()], message.app):
            return None
        if trigger.sender and not sender_part and not patterns.is_from(trigger.sender, message.sender):
            return None
        # A notification's title is words like any other, and may announce a code or hold one.
        title = message.sender if message.app else ""
        values = patterns.match(trigger.pattern, self._mask.text(message.text, title, message.app))
        if values is None or self._is_our_own(message):
            return None
        sender = self._mask.text(title, message.text, message.app) if title else self._mask.text(message.sender)
        named = message.app or " ".join(sender.split())[:_LONGEST_SENDER] or "an unknown sender"
        return f"A {trigger.on} from {named}", values | dict.fromkeys(sender_part, sender)

    def _is_recent(self, message: Message, *, is_first: bool) -> bool:
        """With no earlier read to go by, doubt counts against it. A message that is dated ahead has no age."""
        if is_first:
            return message.age > 0 and self._listing.began - message.age - _AGE_ERROR > self._schedule.since
        return self._arrival(message) > self._schedule.since

    def _arrival(self, message: Message) -> float:
        return self._listing.ended - message.age

    def _is_our_own(self, message: Message) -> bool:
        """One of our notices on this very phone, or a triggered run's reply that has come back."""
        if message.app and NOTICE_PREFIX in f"{message.sender} {message.text}":
            return True
        # A chat's notification puts a name before the last line.
        last_line = message.text.rstrip().rpartition("\n")[2]
        said = {_spelt(each) for each in (message.text, last_line, last_line.partition(": ")[2]) if each.strip()}
        arrived = time.time() - message.age
        return any(text in said and abs(arrived - at) < _ECHO_SECONDS for text, at in self._replies)

    @cached_property
    def _replies(self) -> list[tuple[str, float]]:
        """What triggered runs on this phone typed and then committed, and when each run ended."""
        runs = Runs(self._home)
        since = self._listing.ended - self._schedule.late_seconds - 3 * HOUR
        triggers = (each for each in self._events.all() if each.trigger and each.serial == self._schedule.serial)
        claims = (claim for each in triggers for claim in self._events.claimed_since(each, since))
        traces = (entries_of(self._home, run) for claim in claims if claim.run and (run := runs.get(claim.run)))
        return [
            (_spelt(entry.action["text"]), entries[-1].at)
            for entries in traces
            if first_risky(entries)
            for entry in entries
            if entry.touched and isinstance(entry.action.get("text"), str)
        ]

    def _has_twin(self, message: Message) -> bool:
        """Whether it has started this task already, in another form or through another trigger. If not, it now has."""
        start = _spelt(message.text)[:_TWIN_LETTERS]
        own_form, other_form = ("notification", "text") if message.app else ("text", "notification")
        itself = self._key("ran", *((message.app, message.sender, message.text) if message.app else (message.key,)))
        arrived = self._arrival(message)
        keys = (itself, self._key(other_form, start))
        times = [self._events.seen_at(schedule, key) for schedule in self._same_task() for key in keys]
        has_twin = any(at is not None and abs(at - arrived) < _TWIN_SECONDS for at in times)
        # Noted for a twin too, so that a notification which its app keeps posting again stays one event.
        self._events.note_seen(self._schedule, [itself, *([] if has_twin else [self._key(own_form, start)])], arrived)
        return has_twin

    def _same_task(self) -> list[Schedule]:
        def task(schedule: Schedule) -> object:
            return schedule.routine, schedule.serial, json.loads(self._home.cipher.unseal(schedule.params))

        ours = task(self._schedule)
        triggers = (each for each in self._events.all() if each.trigger and each.routine == self._schedule.routine)
        return [each for each in triggers if task(each) == ours]

    def _queue(self, message: Message, source: str, values: dict[str, str], told: list[Skipped]) -> list[Skipped]:
        """One that is over the limit is dropped and not put off, which ends an exchange between two machines."""
        events, schedule, now = self._events, self._schedule, self._listing.ended
        arrived = self._arrival(message)
        if now - arrived > schedule.late_seconds:
            status, is_told = "missed", any(each.status == "missed" for each in told)
            why = "It was noticed too late to run, as were any others of that time. The scheduler was not running, "
            why += "or could not reach the phone."
        elif events.seconds_until_room(schedule, now):
            status = "limited"
            is_told = any(claim.status == status for claim in events.claimed_since(schedule, now - HOUR))
            why = f"It was not run, because the limit is {self._trigger.per_hour} an hour. For the next hour, others "
            why += "over the limit are dropped with no notice."
        else:
            events.queue(schedule, arrived, now, source, values)
            return []
        if is_told:
            return []
        return [Skipped(events.claim_event(schedule, arrived, now, source, None, status, why), source, status, why)]

    @cached_property
    def _mask(self) -> EventMask:
        return EventMask(self._home)


def _spelt(text: str) -> str:
    """Its letters and digits or, where it has none, itself."""
    return bare(text) or text.strip()
