"""A version of a routine, as the owner reads it before approving."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from phonewright.routines.approval import changes_in_repair, describe_changes, summary_for_owner
from phonewright.routines.editing import Editor
from phonewright.routines.routine import Routine
from phonewright.server.panel.request import PanelRequest
from phonewright.server.panel.step_words import ShownStep, shown_steps

_DIFF_KINDS = {"+": "added", "-": "removed", "@": "gap"}


@dataclass(frozen=True)
class Review:
    routine: Routine
    is_approved: bool
    summary: dict[str, list[str]]
    #: The version that `changes` start from: the one that it repairs, or else the last approved before it.
    base: int | None
    changes: list[tuple[str, str]]
    steps: list[ShownStep]
    #: Of those changes, the steps that were added and removed, in plain words.
    changed_steps: list[tuple[str, ShownStep]]


def review_of(req: PanelRequest, routine: Routine) -> Review:
    home = req.home
    library = req.library
    base = library.repair_of(routine)
    changes = changes_in_repair(library, routine)
    if not changes:
        earlier = (library.get(routine.name, each) for each in library.versions(routine.name)[::-1])
        approved = next((r for r in earlier if r.version < routine.version and library.is_approved(r)), None)
        base = approved.version if approved else None
        changes = describe_changes(approved, routine) if approved else ""
    summary = {heading: items for heading, items in summary_for_owner(home, routine).sections.items() if items}
    steps = shown_steps(Editor(library, routine))
    changed = _changed(shown_steps(Editor(library, library.get(routine.name, base))), steps) if base and changes else []
    return Review(routine, library.is_approved(routine), summary, base, diff_lines(changes), steps, changed)


def _changed(old: list[ShownStep], new: list[ShownStep]) -> list[tuple[str, ShownStep]]:
    changed = []
    matcher = SequenceMatcher(None, [each.code for each in old], [each.code for each in new])
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            changed += [("removed", each) for each in old[old_start:old_end]]
            changed += [("added", each) for each in new[new_start:new_end]]
    return changed


def diff_lines(diff: str) -> list[tuple[str, str]]:
    """Each line of a diff with its kind, less the two that name the versions."""
    lines = diff.splitlines()[2 if diff.startswith("--- ") else 0 :]
    return [(_DIFF_KINDS.get(line[:1], "same"), line) for line in lines]
