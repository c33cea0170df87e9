"""A request that asks a trigger to run: whether it may, and the values that it gives."""

import hmac
import math
import time
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from phonewright.errors import KeyReused, Refused, UsageError
from phonewright.gate import Home
from phonewright.routines import params
from phonewright.routines.schedules.events import REMEMBERED_SECONDS, Events
from phonewright.routines.schedules.masking import LONGEST_TEXT, EventMask
from phonewright.routines.schedules.timetable import Schedules, version_to_run
from phonewright.routines.schedules.triggers import digest_of
from phonewright.store.schedules import Schedule


def path_of(schedule: int | str) -> str:
    return f"/webhooks/schedules/{schedule}"


def accept(home: Home, number: str, token: str, key: str, body: bytes) -> int:
    """Queues a run, unless its idempotency `key` is known. Returns 0, or the seconds until the rate limit has room."""
    schedule = _opened_by(home, number, token)
    values = _values(home, schedule, body)
    events = Events(home)
    seen = [home.cipher.digest("webhook", key), home.cipher.digest("webhook", key, body.hex())] if key else []
    with home.store.transaction(durable=True):
        now = time.time()
        schedule = _opened_by(home, number, token)
        events.forget_seen(schedule, now - REMEMBERED_SECONDS)
        if key and events.seen_at(schedule, seen[0]):
            if not events.seen_at(schedule, seen[1]):
                raise KeyReused("That idempotency key was used for another body.", "Give each event its own.")
            return 0
        if schedule.paused:
            raise Refused("This trigger is paused.", f"The owner can run `phonewright schedule resume {schedule.id}`.")
        if wait := events.seconds_until_room(schedule, now):
            return math.ceil(wait)
        events.note_seen(schedule, seen, now)
        events.queue(schedule, now, now, "A webhook", values)
    return 0


def _opened_by(home: Home, number: str, token: str) -> Schedule:
    """A stranger is not told which numbers exist."""
    for each in Schedules(home).all():
        if str(each.id) == number and each.trigger and hmac.compare_digest(each.trigger.token_digest, digest_of(token)):
            return each
    raise Refused("The token is missing or wrong.", "Send `Authorization: Bearer TOKEN`, with the trigger's own token.")


def _values(home: Home, schedule: Schedule, body: bytes) -> dict[str, Any]:
    """Only the fields that the owner named. They are checked unmasked, so that the answer confirms no guess."""
    assert schedule.trigger
    if not (fields := schedule.trigger.fields):
        return {}
    sent = None
    with suppress(ValueError):
        sent = from_json(body.decode("utf-8-sig"), allow_inf_nan=False)
    if not isinstance(sent, dict):
        raise UsageError("The body is not a JSON object in UTF-8.", f"Send one with: {', '.join(fields)}.")
    values = {name: sent[name] for name in fields if sent.get(name) is not None}
    if len(str(values)) > LONGEST_TEXT:
        raise UsageError(f"The values are longer than {LONGEST_TEXT:,} characters.")
    params.bind(version_to_run(home, schedule).code, Schedules(home).params(schedule) | values)
    mask = EventMask(home)
    return {name: mask.data(value) for name, value in values.items()}
