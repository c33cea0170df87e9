"""What is known of a routine, as plain data for every front end."""

from typing import Any

from phonewright.gate import Home
from phonewright.routines.approval import changes_in_repair, summary_for_owner
from phonewright.routines.library import Library
from phonewright.routines.replay.history import Runs
from phonewright.routines.routine import Routine
from phonewright.store.routine_approvals import Consents


def standing(home: Home, routine: Routine) -> dict[str, Any]:
    facts = {"name": routine.name, "version": routine.version, "approved": Library(home).is_approved(routine)}
    if facts["approved"] and not home.routine_approvals.holds(routine.name, routine.digest, everywhere=True):
        facts["only_on_simulator"] = True
    return facts


def listing(home: Home, name: str) -> dict[str, Any]:
    """Of the version that a run would use."""
    library = Library(home)
    current = library.current(name)
    latest = library.get(name)
    ran = Runs(home).latest(name)
    return standing(home, current) | {
        "repair_on_offer": latest.version if library.is_on_offer(latest) else None,
        "last_run": ran and {"id": ran.id, "status": ran.status, "at": ran.at},
    }


def review(home: Home, routine: Routine) -> dict[str, Any]:
    """All that the owner should read before approving it."""
    return standing(home, routine) | {
        "summary": summary_for_owner(home, routine).sections,
        "standing_consents": [consent.shown for consent in Consents(home.store).of(routine.name, routine.digest)],
        "repair": changes_in_repair(Library(home), routine) or None,
        "code": routine.code,
    }


def review_text(facts: dict[str, Any]) -> str:
    head = f"{facts['name']}, version {facts['version']}: {'approved' if facts['approved'] else 'not approved'}"
    head += " on the simulator only" if "only_on_simulator" in facts else ""
    said = [f"{heading}: {'; '.join(items)}" for heading, items in facts["summary"].items() if items]
    said += [f"Standing consent: {'; '.join(shown)}" for shown in facts["standing_consents"]]
    numbered = [f"{number:4}  {line}".rstrip() for number, line in enumerate(facts["code"].rstrip().split("\n"), 1)]
    repair = [facts["repair"], ""] if facts["repair"] else []
    return "\n".join([head, *(f"  {line}" for line in said), "", *numbered, "", *repair])


def last_run(home: Home, name: str) -> dict[str, Any] | None:
    kept = Runs(home)
    for run in kept.of(name):
        return {"id": run.id, "version": run.version, "device": run.serial, "at": run.at, **kept.result(run).to_json()}
    return None
