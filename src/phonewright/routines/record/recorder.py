"""Starts and stops a recording, which makes a routine of a stretch of the trace."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from phonewright.actions import VERBS, Kind
from phonewright.actions.typing import secret_name
from phonewright.advice import Advice
from phonewright.errors import RoutineError, UsageError
from phonewright.gate import Home
from phonewright.inbox.codes import mentions_code
from phonewright.routines.library import Library
from phonewright.routines.record.intents import with_keys_as_secrets
from phonewright.routines.record.writer import Writer
from phonewright.routines.routine import Content, Routine, checked_name
from phonewright.routines.script import Param, Script
from phonewright.routines.steps import READS, TYPING, Step, steps_of
from phonewright.routines.summary import secrets_in
from phonewright.screen import fold, quote
from phonewright.screen.effects import turned_the_page
from phonewright.screen.widgets.secret_entry import secret_prompt
from phonewright.store import Entry, Recording

_LONGEST_REASON = 400
_SHORTEST_PIN = 4
#: These are worth a routine though they may send nothing.
_AIMS = (*READS, "set_value")


@dataclass(frozen=True)
class Draft:
    name: str
    content: Content
    #: Where a replay may not do what was done.
    warnings: list[str]
    #: The steps that were tried, and are not known to have happened.
    missing: list[str]
    #: The names, files and days that were tapped, any of which can be made a parameter.
    tapped: list[str]


def start_recording(home: Home, serial: str, name: str) -> None:
    home.recordings.start(serial, checked_name(name))


def stop_recording(
    home: Home,
    serial: str,
    params: Mapping[str, str] | None = None,
    *,
    names: Mapping[str, str] | None = None,
    incomplete: bool = False,
) -> tuple[Routine, list[str]]:
    """The routine, and the warnings about it. The recording goes on if it cannot be saved, so that nothing is lost.

    `params` makes parameters of values that were typed, set or tapped, and `names` renames the others.
    An `incomplete` one is saved too, and asks the owner to do each missing step by hand.
    """
    draft = recorded_so_far(home, serial, params, names)
    if draft.missing and not incomplete:
        raise RoutineError(
            f"The recording of {draft.name} lacks a step, so it was not saved. {' '.join(draft.missing)}",
            Advice.FINISH_STEP(),
            missing=draft.missing,
        )
    draft = recorded_so_far(home, serial, params, names, keeps_pins=True)
    routine = Library(home).add(draft.name, draft.content)
    end_recording(home, serial, routine.code)
    return routine, [*(f"Each run leaves a step to the owner. {each}" for each in draft.missing), *draft.warnings]


def end_recording(home: Home, serial: str, code: str = "") -> None:
    """The secrets that were stored for it go too, unless the `code` that came of it types them."""
    with home.store.transaction(durable=True):
        stored = home.recordings.notes(serial).secrets
        for secret in home.vault.all():
            is_its_own = stored.get(secret.name) == home.cipher.digest(secret.sealed.decode())
            if is_its_own and secret.name not in secrets_in(code):
                home.vault.remove(secret.name)
        home.recordings.end(serial)


def leave_out(home: Home, serial: str, entry: int) -> None:
    """Take a step out of the recording. The phone stays as it is."""
    with home.store.transaction():
        home.recordings.note(serial, left_out=(*home.recordings.notes(serial).left_out, entry))


def recorded_steps(home: Home, serial: str) -> list[Step]:
    """Less those that were left out, and the presses of Back that only return from one of those."""
    left_out = home.recordings.notes(serial).left_out
    kept = []
    pages_away = 0
    for step in steps_of(home, home.trace.since(serial, _recording(home, serial).after_entry), with_reads=True):
        turns = bool(left_out and step.before and step.after and turned_the_page(step.before, step.after))
        is_back = step.entry.action.get("key") == "back"
        if is_back and pages_away:
            pages_away -= turns
        elif step.entry.id in left_out:
            pages_away += turns and not is_back
        else:
            pages_away = 0
            kept.append(step)
    return kept


def replayable(home: Home, serial: str, steps: list[Step], *, keeps_pins: bool) -> list[Step]:
    """With each PIN that was tapped out as one step, which types a secret."""
    steps = with_keys_as_secrets(_without_icon_search(steps), home.vault.noted_keys(serial))
    return [_as_secret(home, step, keeps=keeps_pins) if "pin" in step.entry.action else step for step in steps]


def _recording(home: Home, serial: str) -> Recording:
    if (recording := home.recordings.on(serial)) is None:
        raise RoutineError(f"{serial} is not recording.", Advice.START_RECORDING())
    return recording


def recorded_so_far(
    home: Home,
    serial: str,
    params: Mapping[str, str] | None = None,
    names: Mapping[str, str] | None = None,
    *,
    keeps_pins: bool = False,
) -> Draft:
    """Only one that `keeps_pins` stores those that were tapped out as secrets."""
    recording = _recording(home, serial)
    left_out = home.recordings.notes(serial).left_out
    entries = [each for each in home.trace.since(serial, recording.after_entry) if each.id not in left_out]
    steps = recorded_steps(home, serial)
    if not any(step.entry.status == "done" and (step.entry.touched or step.verb in _AIMS) for step in steps):
        raise RoutineError(
            f"Nothing has been done on {serial} since the recording of {recording.name} began.",
            Advice.RECORD_SOMETHING(),
        )
    steps = replayable(home, serial, steps, keeps_pins=keeps_pins)
    keypads = [step.before for step in steps if "tapped_out" in step.entry.action and step.before]
    lacking = _lacking(entries, steps)
    by_hand = [Step(replace(each, status="done", action=_by_hand(each), targets=[]), None, []) for each in lacking]
    done = [step for step in steps if step.entry.status == "done" and "private_key" not in step.entry.action]
    writer = Writer(home, Script(names=names or {}, chosen=_checked(params or {})))
    writer.write(sorted([*done, *by_hand], key=lambda step: step.entry.id or 0))
    _check_names(writer.script)
    tapped = [each.selector for each in writer.memory.targets if each.verb not in (*TYPING, "checkpoint")]
    values = {fold(value) for value in writer.script.params.values()}
    words = list(dict.fromkeys(text for each in tapped for text in each.words if fold(text) not in values))
    _check_used(writer.script, words)
    if not all(map(secret_prompt, keypads)):
        writer.warnings.append("Digits on a keypad that does not say what it is for are kept as a secret.")
    if any(entry.verb == "by_hand" for entry in entries):
        writer.warnings.append("What the owner did by hand is left out.")
    content = Content(str(writer.script), writer.memory.dumps(), writer.images)
    warnings = [each[0].upper() + each[1:] for each in writer.warnings]
    return Draft(recording.name, content, warnings, [_why_missing(each) for each in lacking], words)


def _lacking(entries: Sequence[Entry], steps: list[Step]) -> list[Entry]:
    """The steps that waited for the owner or were not confirmed, unless the very next one made them good."""
    lacking = [step.entry for step in steps if "private_key" in step.entry.action]
    inputs = [each for each in entries if not each.preparatory and _is_a_step(each)]
    for entry, following in zip(inputs, [*inputs[1:], None], strict=False):
        is_tried_again = following is not None and _is_alike(entry, following)
        if entry.status != "done" and not is_tried_again and entry not in lacking:
            lacking.append(entry)
    return lacking


def _is_a_step(entry: Entry) -> bool:
    """A scroll that found nothing is only a look, and what failed or was refused outright did nothing."""
    verb = VERBS.get(entry.verb)
    if verb is None or verb.kind is Kind.SCROLL:
        return False
    return (verb.writes or verb.runs_during_takeover) and entry.status in ("done", "pending", "unknown")


def _is_alike(entry: Entry, following: Entry) -> bool:
    """The same call. One that had to wait may also come back by another selector, with the owner's yes."""
    verbs = {entry.verb, following.verb}
    if verbs <= {*TYPING, "set_value"}:
        aims = [(each.action.get("selector"), [t["element"] for t in each.targets]) for each in (entry, following)]
        return aims[0][0] == aims[1][0] or (bool(aims[0][1]) and aims[0][1] == aims[1][1])
    is_approved = bool(entry.details_of("asked") & following.details_of("approved"))
    return len(verbs) == 1 and (is_approved or entry.action.items() <= following.action.items() or "open_app" in verbs)


def _why_missing(entry: Entry) -> str:
    how = "waited for the owner, and was never made" if entry.status == "pending" else "was sent, and not confirmed"
    return f"A {entry.verb} {how}: {entry.message}"


def _by_hand(entry: Entry) -> dict[str, str]:
    return {
        "action": "request_human",
        "reason": f"Do the step that the recording lacks. {entry.message}"[:_LONGEST_REASON],
    }


def _without_icon_search(steps: list[Step]) -> list[Step]:
    """An app that was opened by its icon is opened by name, with no paging through the launcher."""
    kept: list[Step] = []
    for step in steps:
        while "from_icon" in step.entry.action and kept and kept[-1].verb in ("swipe", "scroll", "scroll_until"):
            kept.pop()
        kept.append(step)
    return kept


def _is_pin(step: Step) -> bool:
    """Fewer digits are a count or part of a PIN."""
    return len(step.entry.action.get("pin", "")) >= _SHORTEST_PIN


def _as_secret(home: Home, step: Step, *, keeps: bool) -> Step:
    assert step.before
    pin = step.entry.action["pin"]
    name = secret_name(step.before, None)
    by_owner = bool(home.store.lessons.get(step.entry.serial))
    # An agent that is not given codes must not learn that it has guessed one.
    may_know = by_owner or home.policy().reveal_codes
    if may_know and pin in home.inbox.values() and mentions_code(secret_prompt(step.before)):
        action = {"action": "wait_for_otp", "enter": True}
    elif not _is_pin(step):
        action = (
            {"action": "tap", "private_key": True}
            if secret_prompt(step.before)
            else {"action": "type_text", "text": pin}
        )
    else:
        name = home.adopt_secret(step.entry.serial, name, pin, step.before.app, by_owner=by_owner) if keeps else name
        action = {"action": "type_secret", "name": name, "tapped_out": True}
    return replace(step, entry=replace(step.entry, action=action))


def _checked(params: Mapping[str, str]) -> dict[str, str]:
    chosen = {name.strip(): str(value) for name, value in params.items()}
    for name, value in chosen.items():
        if not fold(value):
            raise UsageError(f"The parameter {name} has no value.", "Give the text that was typed, set or tapped.")
        if [fold(each) for each in chosen.values()].count(fold(value)) > 1:
            raise UsageError(f"Two parameters have the value {quote(value)}.", "Record it with a value for each.")
    return chosen


def _check_used(script: Script, tapped: list[str]) -> None:
    code = "\n".join(line for line in script.lines if not line.startswith("checkpoint("))
    for name, value in script.chosen.items():
        if repr(Param(name)) not in code and f"PARAMS['{name}']" not in code:
            others = [each for key, each in script.params.items() if key not in script.chosen]
            has = ", ".join(map(quote, [*others, *tapped])) or "nothing else"
            raise UsageError(f"No step of the recording typed, set or tapped {quote(value)}.", f"It has: {has}.")


def _check_names(script: Script) -> None:
    if unknown := script.names.keys() - script.params.keys():
        has = ", ".join(script.params) or "none"
        raise UsageError(f"The recording has no parameter {min(unknown)!r}.", f"It has: {has}.")
    chosen = [name for each in script.params if (name := script.names.get(each, each))]
    for name in chosen:
        if not re.fullmatch(r"\w{1,200}", name):
            raise UsageError(f"{name!r} cannot name a parameter.", "Use letters, digits and underscores.")
        if [each.casefold() for each in chosen].count(name.casefold()) > 1:
            raise UsageError(f"Two parameters are called {name}.", "Give each a name of its own.")
