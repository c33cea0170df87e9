"""What a run leaves to later ones: the repairs that it offers, and the targets that it has learnt."""

from collections.abc import Sequence

from phonewright.gate import Home, Result
from phonewright.routines.approval import offer_repair
from phonewright.routines.library import Library
from phonewright.routines.replay.frames import Frame

_HEAL_NOTES = {
    "confirmed": "Healed {place}: {message}.",
    "unconfirmed": "Healed {place}: {message}. No checkpoint came after it to confirm that.",
    "doubted": "Healed {place}: {message}. The next checkpoint failed, so that may have been the wrong thing.",
    "proposed": "{place} has changed: {message}.",
}


def report_repairs(home: Home, frames: Sequence[Frame], result: Result, *, heals: bool) -> None:
    """A routine that was called is repaired itself, once for all that call it."""
    scrubber = home.scrubber()
    result.run = {"heals": []}
    # A heal that no checkpoint bore out is offered only where the run went on to its end, or never acted on it.
    sound = {"confirmed", "unconfirmed" if result.status == "done" else "", "" if heals else "proposed"}
    for frame in _one_for_each_routine([each for each in frames if each.hooks.repairs]):
        called = {} if frame is frames[0] else {"routine": frame.routine.name}
        of = f" of {frame.routine.name}" if called else ""
        for repair in frame.hooks.repairs:
            result.run["heals"].append(repair.report() | {"message": scrubber.text(repair.message)} | called)
            note = _HEAL_NOTES[repair.state].format(place=f"line {repair.line}{of}", message=repair.message)
            if (note := note[0].upper() + note[1:]) not in result.notes:
                result.notes.append(note)
        if frame.is_trial:
            continue
        if offered := [each for each in frame.hooks.repairs if each.state in sound and (each.new or each.patch)]:
            offer = offer_repair(home, frame.routine, frame.hooks.memory, offered)
            result.run.setdefault("repair", offer | called)
            result.notes.append(
                f"Version {offer['version']}{of} has the repair, and is not used until the owner approves it."
            )


def learn(home: Home, frames: Sequence[Frame], result: Result) -> None:
    if result.status != "done" or any(each.hooks.repairs or each.is_trial for each in frames):
        return
    if taught := _one_for_each_routine([each for each in frames if each.hooks.learnt]):
        for frame in taught:
            Library(home).learn(frame.routine, frame.hooks.learnt)
        result.notes.append("Learnt what its targets look like, so that it can heal when the app changes.")


def _one_for_each_routine(frames: Sequence[Frame]) -> list[Frame]:
    """One that is called in a loop meets the same change each time."""
    first: dict[str, Frame] = {}
    for frame in frames:
        first.setdefault(frame.routine.name, frame)
    return list(first.values())
