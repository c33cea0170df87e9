"""What waits for the owner."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starlette.responses import JSONResponse, Response

from phonewright.errors import PhonewrightError, RequestError, UsageError
from phonewright.gate import Home
from phonewright.routines.library import Library
from phonewright.server.panel.request import Pages, PanelRequest
from phonewright.server.panel.reviewing import Review, review_of
from phonewright.server.panel.templating import link
from phonewright.store.requests import Request

pages = Pages()

_ANSWERS = {"approve": (True, False), "always": (True, True), "deny": (False, False)}


@dataclass(frozen=True)
class Card:
    request: Request
    details: dict[str, Any]
    picture: str | None
    is_drawn: bool
    #: For a routine that is still as it was when this was asked.
    review: Review | None


def card(home: Home, request: Request) -> Card:
    details = request.details
    # A value may have been made a secret since this was asked.
    shown = home.scrubber().data({name: details.get(name) for name in ("reason", "control", "command", "nearby")})
    if request.kind == "handoff":
        with suppress(ValueError):
            shown["reason"] = json.loads(shown["reason"])
    picture, is_drawn = _picture(home, details)
    return Card(request, details | shown, picture, is_drawn, _review(home, request))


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
    cards = [card(home, request) for request in sorted(home.requests.open(), key=lambda each: each.kind == "routine")]
    return req.page("requests.html", cards=cards, held=held, problem=problem)


@pages.get("waiting")
def count(req: PanelRequest) -> Response:
    return JSONResponse({"waiting": len(req.home.requests.open())})


@pages.get("requests/{id}")
def one(req: PanelRequest) -> Response:
    return req.page("request.html", card=card(req.home, req.home.requests.get(req["id"])))


@pages.post("requests/{id}")
def answer(req: PanelRequest) -> Response:
    if req["answer"] not in _ANSWERS:
        raise UsageError(f"The answer is one of: {', '.join(_ANSWERS)}.")
    yes, always = _ANSWERS[req["answer"]]
    request = req.home.requests.get(req["id"])
    if yes and request.kind == "routine" and _review(req.home, request) is None:
        raise RequestError("That version has been edited or removed since this was asked.", "Read it under Routines.")
    req.owner.answer(request.id, yes=yes, always=always)
    # "I have finished" with the phone still taken over would leave the agent shut out.
    if yes and request.kind == "handoff" and not req.home.store.lessons.get(request.serial):
        req.home.store.takeovers.set(request.serial, None)
    said = "Denied." if not yes else "The agent can go on." if request.kind == "handoff" else "Approved."
    return req.done(said, link(f"runs/{req['run']}" if req["run"].replace("-", "").isalnum() else ""))


def _picture(home: Home, details: dict[str, Any]) -> tuple[str | None, bool]:
    name = Path(details.get("screenshot") or "").name
    if name and not details.get("_is_black") and (home.store.folder("screenshots") / name).exists():
        return link(f"pictures/{name}"), False
    if (screen := home.screens.load(details.get("_screen"))) and not screen.is_blank:
        return link(f"screens/{details['_screen']}", mark=",".join(map(str, details["_target"] or ()))), True
    return None, False


def _review(home: Home, request: Request) -> Review | None:
    """From the files, and not from the request, so that what is read is what would run."""
    with suppress(PhonewrightError):
        if request.kind == "routine":
            routine = Library(home).get(request.subject, request.details["version"])
            return review_of(home, routine) if routine.digest == request.binding else None
    return None
