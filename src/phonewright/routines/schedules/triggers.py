"""What a trigger is made of: whether its parts go together, the parameters that it fills, and how it reads."""

import hashlib
import re
import secrets
from dataclasses import replace

from phonewright.advice import Advice
from phonewright.errors import UsageError
from phonewright.routines.schedules import patterns, times
from phonewright.store.schedules import Schedule, Trigger

#: Fewer than the claims that are kept, by which they are counted.
MOST_PER_HOUR = 600


def check_trigger(trigger: Trigger) -> None:
    if trigger.on == "webhook" and (trigger.sender or trigger.app or trigger.pattern):
        raise UsageError("A webhook has no sender, app or words to match.", "Name each of its fields with --field.")
    if trigger.on != "webhook" and trigger.fields:
        raise UsageError("--field is only for a webhook.", 'Fill a parameter from a message with --match "... {NAME}".')
    if trigger.on == "text" and trigger.app:
        raise UsageError("A text message has no app.", "Use --on notification for what an app shows.")
    if trigger.app and not re.fullmatch(r"[\w*]+(?:\.[\w*]+)+|android", trigger.app):
        raise UsageError(f"{trigger.app!r} is not a package.", Advice.LIST_APPS())
    patterns.check_sender(trigger.sender)
    patterns.check_pattern(trigger.pattern)


def filled_by(trigger: Trigger | None) -> list[str]:
    """The parameters whose values come with each event."""
    return [*patterns.parts_of(trigger.sender), *patterns.parts_of(trigger.pattern), *trigger.fields] if trigger else []


def with_new_token(trigger: Trigger) -> tuple[Trigger, str]:
    """Only the token's digest is kept."""
    token = f"pw_trigger_{secrets.token_urlsafe(32)}"
    return replace(trigger, token_digest=digest_of(token)), token


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def when(schedule: Schedule) -> str:
    """As in "at 08:00 every day" or "on a text from Ann"."""
    if (trigger := schedule.trigger) is None:
        return times.in_words(schedule.cron)
    sender = f"anyone (as {trigger.sender})" if patterns.parts_of(trigger.sender) else trigger.sender
    parts = {"of": trigger.app, "from": sender, "that says": trigger.pattern and f'"{trigger.pattern}"'}
    parts["with"] = ", ".join(trigger.fields)
    return " ".join([f"on a {trigger.on}", *(f"{word} {part}" for word, part in parts.items() if part)])
