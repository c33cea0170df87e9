"""The requests that wait for the owner, and the history of those that wait no longer."""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starlette.responses import JSONResponse, Response

from phonewright.errors import PhonewrightError, RequestError, UsageError
from phonewright.gate import Home
from phonewright.gate.lease import Lease
from phonewright.routines.replay.history import Runs
from phonewright.server.panel.first_steps import first_steps
from phonewright.server.panel.request import Pages, PanelRequest, holding
from phonewright.server.panel.review import Review, review_of
from phonewright.server.panel.templating import link
from phonewright.store import Request
from phonewright.store.routine_approvals import Consents, StandingConsent

pages = Pages("requests")

_ANSWERS = {"approve": (True, False), "always": (True, True), "deny": (False, False)}
_ANSWERED_SHOWN = 5
_HISTORY_PAGE = 50


@dataclass(frozen=True)
class Card:
    """A request as the owner is shown it."""

    request: Request
    details: dict[str, Any]
    picture: str | None
    is_drawn: bool
    #: For a routine that is still as it was when this was asked.
    review: Review | None
    #: Whether its yes still lets a routine's step, or the rest of a list, go ahead.
    still_holds: bool


@dataclass(frozen=True)
class Answered:
    """A line of the history."""

    request: Request
    #: What stood around the control, such as a payee and an amount.
    nearby: list[str]
    still_holds: bool


def card(req: PanelRequest, request: Request) -> Card:
    home = req.home
    details = request.details
    # A value may have been made a secret since this was asked.
    shown = home.scrubber().data({name: details.get(name) for name in ("reason", "control", "command", "nearby")})
    if request.kind == "handoff":
        with suppress(ValueError):
            shown["reason"] = json.loads(shown["reason"])
    return Card(request, details | shown, *_picture(home, details), _review(req, request), _still_holds(home, request))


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
    answered = _as_answered(home, home.requests.closed(_ANSWERED_SHOWN))
    return req.page(
        "requests.html", cards=cards, held=held, problem=problem, answered=answered, first_steps=first_steps(req)
    )


@pages.get("history")
def history(req: PanelRequest) -> Response:
    found = req.home.requests.closed(_HISTORY_PAGE + 1, req.number("before") / 1000 if req["before"] else None)
    older = math.ceil((found[-1].answered or found[-1].created) * 1000) if len(found) > _HISTORY_PAGE else None
    return req.page("history.html", answered=_as_answered(req.home, found[:_HISTORY_PAGE]), older=older)


@pages.get("waiting")
def count(req: PanelRequest) -> Response:
    return JSONResponse({"waiting": len(req.home.requests.open())})


@pages.get("requests/{id}")
def one(req: PanelRequest) -> Response:
    request = req.home.requests.get(req["id"])
    entries = req.home.trace.about_request(request.id)
    used_by = next((each for each in entries[::-1] if request.id in each.details_of("approved") and each.touched), None)
    run = next((each.run for each in entries[::-1] if each.run_kind in ("routine", "fix")), None)
    return req.page("request.html", card=card(req, request), used_by=used_by, run=Runs(req.home).get(run or ""))


@pages.post("requests/{id}")
def answer(req: PanelRequest) -> Response:
    if req["answer"] not in _ANSWERS:
        raise UsageError(f"The answer is one of: {', '.join(_ANSWERS)}.")
    yes, always = _ANSWERS[req["answer"]]
    request = req.home.requests.get(req["id"])
    if yes and request.kind == "routine" and _review(req, request) is None:
        raise RequestError("That version has been edited or removed since this was asked.", "Read it under Routines.")
    if not yes and request.state != "approved" and (consent := _consent_from(req.home, request)):
        Consents(req.home.store).take_back(consent)
    else:
        req.owner.answer(request.id, yes=yes, always=always)
    then = req["then"] if re.fullmatch(r"[\w/-]*", req["then"]) else ""
    if request.kind == "handoff":
        return _after_handoff(req, request.serial, "Done." if yes else "Declined.", then, gives_back=yes)
    return req.done("Approved." if yes else "Taken back." if request.answer == "yes" else "Denied.", then)


def _after_handoff(req: PanelRequest, serial: str, said: str, then: str, *, gives_back: bool) -> Response:
    """A phone that stayed taken over would leave the agent shut out, so it goes back unless it is still needed."""
    store = req.home.store
    is_needed = bool(req.owner.handoffs(serial) or holding(req.home, serial).lesson)
    if gives_back and not is_needed:
        store.end_takeover(serial)
    if store.is_taken_over(serial):
        why = ", since more is left to do on it" if is_needed else ""
        return req.done(f"{said} You still have the phone{why}. Agents wait for it.", "phone", device=serial)
    if Lease(store, serial).is_paused:
        return req.done(
            f"{said} The phone is still paused, so agents wait until you resume it.", "phone", device=serial
        )
    return req.done(f"{said} The agent can go on." if gives_back else said, then)


def _as_answered(home: Home, requests: list[Request]) -> list[Answered]:
    scrubber = home.scrubber()
    return [
        Answered(each, scrubber.data(each.details.get("nearby", [])), _still_holds(home, each)) for each in requests
    ]


def _still_holds(home: Home, request: Request) -> bool:
    return _consent_from(home, request) is not None


def _consent_from(home: Home, request: Request) -> StandingConsent | None:
    if request.answer != "yes" or "_standing" not in request.details:
        return None
    routine, digest, key = request.details["_standing"]
    return next((each for each in Consents(home.store).of(routine, digest) if each.key == key), None)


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
