"""The requests that wait for the owner, and the review of a routine that is up for approval."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starlette.responses import JSONResponse, Response

from phonewright.errors import PhonewrightError, RequestError, UsageError
from phonewright.gate import Home
from phonewright.routines.approval import changes_in_repair, describe_changes, summary_for_owner
from phonewright.routines.routine import Routine
from phonewright.server.panel.first_steps import first_steps
from phonewright.server.panel.request import Pages, PanelRequest
from phonewright.server.panel.templating import link
from phonewright.store import Request

pages = Pages("requests")

_ANSWERS = {"approve": (True, False), "always": (True, True), "deny": (False, False)}
_DIFF_KINDS = {"+": "added", "-": "removed", "@": "gap"}


@dataclass(frozen=True)
class Review:
    """A version of a routine, as the owner reads it before approving."""

    routine: Routine
    is_approved: bool
    summary: dict[str, list[str]]
    #: The version that `changes` start from: the one that it repairs, or else the last approved before it.
    base: int | None
    changes: list[tuple[str, str]]


@dataclass(frozen=True)
class Card:
    """A request as the owner is shown it."""

    request: Request
    details: dict[str, Any]
    picture: str | None
    is_drawn: bool
    #: For a routine that is still as it was when this was asked.
    review: Review | None


def card(req: PanelRequest, request: Request) -> Card:
    home = req.home
    details = request.details
    # A value may have been made a secret since this was asked.
    shown = home.scrubber().data({name: details.get(name) for name in ("reason", "control", "command", "nearby")})
    if request.kind == "handoff":
        with suppress(ValueError):
            shown["reason"] = json.loads(shown["reason"])
    return Card(request, details | shown, *_picture(home, details), _review(req, request))


@pages.get("")
def waiting(req: PanelRequest) -> Response:
    home = req.home
    held = dict.fromkeys(home.store.pauses.all(), "paused")
    held |= dict.fromkeys(home.store.takeovers.all(), "yours")
    problem = None
    try:
        home.policy()
    except PhonewrightError as error:
        problem = error.message
    # Nothing is held up by a routine's version, as an agent is by the rest.
    cards = [card(req, request) for request in sorted(home.requests.open(), key=lambda each: each.kind == "routine")]
    return req.page("requests.html", cards=cards, held=held, problem=problem, first_steps=first_steps(req))


@pages.get("waiting")
def count(req: PanelRequest) -> Response:
    return JSONResponse({"waiting": len(req.home.requests.open())})


@pages.get("requests/{id}")
def one(req: PanelRequest) -> Response:
    return req.page("request.html", card=card(req, req.home.requests.get(req["id"])))


@pages.post("requests/{id}")
def answer(req: PanelRequest) -> Response:
    if req["answer"] not in _ANSWERS:
        raise UsageError(f"The answer is one of: {', '.join(_ANSWERS)}.")
    yes, always = _ANSWERS[req["answer"]]
    request = req.home.requests.get(req["id"])
    if yes and request.kind == "routine" and _review(req, request) is None:
        raise RequestError("That version has been edited or removed since this was asked.", "Read it under Routines.")
    req.owner.answer(request.id, yes=yes, always=always)
    # "I have finished" with the phone still taken over would leave the agent shut out.
    if yes and request.kind == "handoff" and not req.home.store.lessons.get(request.serial):
        req.home.store.end_takeover(request.serial)
    said = "Denied." if not yes else "The agent can go on." if request.kind == "handoff" else "Approved."
    return req.done(said, f"runs/{req['run']}" if req["run"].replace("-", "").isalnum() else "")


def _picture(home: Home, details: dict[str, Any]) -> tuple[str | None, bool]:
    name = Path(details.get("screenshot") or "").name
    if name and not details.get("_is_black") and (home.store.folder("screenshots") / name).exists():
        return link(f"pictures/{name}"), False
    if (screen := home.screens.load(details.get("_screen"))) and not screen.is_blank:
        return link(f"screens/{details['_screen']}", mark=",".join(map(str, details["_target"] or ()))), True
    return None, False


def _review(req: PanelRequest, request: Request) -> Review | None:
    """From the files, and not from the request, so that what is read is what would run."""
    with suppress(PhonewrightError):
        if request.kind == "routine":
            routine = req.library.get(request.subject, request.details["version"])
            return review_of(req, routine) if routine.digest == request.binding else None
    return None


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
    return Review(routine, library.is_approved(routine), summary, base, diff_lines(changes))


def diff_lines(diff: str) -> list[tuple[str, str]]:
    """Each line of a diff with its kind, less the two that name the versions."""
    lines = diff.splitlines()[2 if diff.startswith("--- ") else 0 :]
    return [(_DIFF_KINDS.get(line[:1], "same"), line) for line in lines]
