"""A version of a routine, as the owner reads it before approving."""

from dataclasses import dataclass

from phonewright.gate import Home
from phonewright.routines.approval import changes_in_repair, describe_changes
from phonewright.routines.library import Library
from phonewright.routines.routine import Routine
from phonewright.routines.summary import summarise

_KINDS = {"+": "added", "-": "removed", "@": "gap"}


@dataclass(frozen=True)
class Review:
    routine: Routine
    is_approved: bool
    summary: dict[str, list[str]]
    #: The version that `changes` start from: the one that it repairs, or else the last approved before it.
    base: int | None
    changes: list[tuple[str, str]]


def review_of(home: Home, routine: Routine) -> Review:
    library = Library(home)
    base = library.repair_of(routine)
    changes = changes_in_repair(library, routine)
    if not changes:
        earlier = (library.get(routine.name, each) for each in library.versions(routine.name)[::-1])
        approved = next((r for r in earlier if r.version < routine.version and library.is_approved(r)), None)
        base, changes = (approved.version, describe_changes(approved, routine)) if approved else (None, "")
    summary = {heading: items for heading, items in summarise(routine, home.policy()).sections.items() if items}
    return Review(routine, library.is_approved(routine), summary, base, diff_lines(changes))


def diff_lines(diff: str) -> list[tuple[str, str]]:
    """Each with its kind, less the two that name the versions."""
    lines = diff.splitlines()[2 if diff.startswith("--- ") else 0 :]
    return [(_KINDS.get(line[:1], "same"), line) for line in lines]
