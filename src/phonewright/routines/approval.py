"""Asking the owner to approve a version: one that was saved, or a repair that a run offers."""

import difflib
from collections.abc import Sequence
from typing import Any

from filelock import FileLock

from phonewright.advice import Advice
from phonewright.errors import Denied, Pending
from phonewright.gate import Gate, Home
from phonewright.routines.heal.repairs import Repair, repaired
from phonewright.routines.library import Library
from phonewright.routines.memory import Memory
from phonewright.routines.routine import Content, Routine
from phonewright.routines.schedules.fit import BROKEN_SCHEDULES, schedules_broken_by
from phonewright.routines.summary import Summary, summarise
from phonewright.screen import element_line
from phonewright.store import Question


def request_approval(home: Home, routine: Routine, serial: str = "") -> str | None:
    """The id of the request to approve this version; None if it is approved already, for any phone that is named."""
    library = Library(home, serial)
    if library.is_approved(routine):
        return None
    mends = library.repair_of(routine)
    title = f"Approve version {routine.version} of the routine {routine.name}{', a repair' if mends else ''}"
    question = Question("routine", "", routine.name, routine.digest, title)
    # Runs on several phones get here together, and each new request would withdraw the one before.
    with FileLock(home.store.folder("locks") / f"ask-{routine.name}"):
        request = home.requests.standing(question)
        broken = schedules_broken_by(home, routine)
        is_outdated = request and request.state == "open" and request.details.get("_broken", []) != broken
        if request is None or request.state == "approved" or is_outdated:
            summary = summary_for_owner(home, routine).lines()
            changes = changes_in_repair(library, routine).splitlines()
            details = {"routine": routine.name, "version": routine.version, "code": routine.code, "_broken": broken}
            request = home.ask(question, details | {"summary": summary + changes})
    return request.id


def summary_for_owner(home: Home, routine: Routine) -> Summary:
    """What it does, after any schedules that it would break."""
    broken = schedules_broken_by(home, routine)
    return Summary(({BROKEN_SCHEDULES: broken} if broken else {}) | summarise(routine, home.policy()).sections)


def await_approval(gate: Gate, routine: Routine) -> None:
    while request_id := request_approval(gate.home, routine, gate.serial):
        which = f"version {routine.version} of {routine.name}"
        if gate.home.requests.get(request_id).state == "denied":
            raise Denied(f"The owner said no to {which}.", approval_id=request_id)
        remedy = Advice.APPROVE_AND_REPEAT(request=request_id)
        pending = Pending(f"The owner has not approved {which} as it now stands.", remedy, approval_id=request_id)
        if not gate.wait_for_owner(pending):
            raise pending


def offer_repair(home: Home, routine: Routine, memory: Memory, repairs: Sequence[Repair]) -> dict[str, Any]:
    """Save the repairs as a version that awaits approval. The owner is asked once, however often they recur."""
    library = Library(home)
    code, mended = repaired(routine.code, memory, repairs)
    gist = home.cipher.digest(code, sorted({f"{each.line} {each.new and each.new.selector}" for each in repairs}))
    added = {name: png for each in repairs if each.patch for name, png in each.patch.images.items()}
    with FileLock(home.store.folder("locks") / f"repair-{routine.name}"):
        offered, is_new = library.offer(routine, Content(code, mended.dumps(), {**routine.images, **added}), gist)
        asked = (each.id for each in home.requests.open() if each.binding == offered.digest)
        request_id = request_approval(home, offered) if is_new else next(asked, None)
    return {"version": offered.version, "approval_id": request_id, "diff": changes_in_repair(library, offered)}


def changes_in_repair(library: Library, routine: Routine) -> str:
    """Empty for a version that is not a repair."""
    mends = library.repair_of(routine)
    if mends not in library.versions(routine.name):
        return ""
    base = library.get(routine.name, mends)
    return describe_changes(base, routine, library.memory(base))


def describe_changes(old: Routine, new: Routine, old_memory: Memory | None = None) -> str:
    names = (f"{old.name} version {old.version}", f"{new.name} version {new.version}")
    lines = list(difflib.unified_diff(old.code.splitlines(), new.code.splitlines(), *names, lineterm=""))
    targets = difflib.ndiff(_targets(old_memory or old.memory), _targets(new.memory))
    if changed := [line for line in targets if line[0] in "+-"]:
        lines += ["", "Remembered targets:", *changed]
    elif old.memory_text != new.memory_text:
        lines += ["", "The targets are the same; the screens remembered around them differ."]
    images = [
        f"{name} was {'added' if name not in old.images else 'removed' if name not in new.images else 'replaced'}"
        for name in sorted({*old.images, *new.images})
        if old.images.get(name) != new.images.get(name)
    ]
    return "\n".join(lines + (["", f"Images: {', '.join(images)}."] if images else [])).strip()


def _targets(memory: Memory) -> list[str]:
    return [
        (element_line(each.element) if each.element else f"checkpoint {each.found_by}")
        + (f" in place of {each.selector}" if each.found_by else "")
        for each in memory.targets
        if each.element or each.found_by
    ]
