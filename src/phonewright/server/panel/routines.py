"""Routines: their versions, approval and schedules."""

import secrets
import time
from contextlib import suppress
from typing import Any

from starlette.responses import Response

from phonewright.errors import PhonewrightError, RoutineError, SecretError, UsageError
from phonewright.gate import Home
from phonewright.routines import overview, params, saving
from phonewright.routines.library import Library
from phonewright.routines.replay.history import Runs
from phonewright.routines.replay.start import DEFAULT_SECONDS
from phonewright.routines.schedules import times
from phonewright.routines.schedules.timetable import DEFAULT_LATE_MINUTES, Schedules, add_schedule
from phonewright.server.panel.request import Pages, PanelRequest
from phonewright.server.panel.requests import review_of
from phonewright.server.panel.runs import given_params, named_routine, state_of
from phonewright.store.routine_approvals import Consents
from phonewright.store.schedules import Schedule

pages = Pages()

_RUNS_SHOWN = 10


@pages.get("routines")
def listing(req: PanelRequest) -> Response:
    rows = [_row(req.home, name) for name in Library(req.home).names()]
    has_choice = len([each for each in req.phones() if each.ready]) > 1
    return req.page("routines.html", rows=rows, has_choice=has_choice, nonce=secrets.token_hex(8))


@pages.get("routines/{name}")
def one(req: PanelRequest) -> Response:
    library = Library(req.home)
    routine = named_routine(req)
    return req.page(
        "routine.html",
        review=review_of(req.home, routine),
        versions=[(v, library.is_approved(library.get(routine.name, v))) for v in library.versions(routine.name)[::-1]],
        offered=overview.listing(req.home, routine.name)["repair_on_offer"],
        params=params.defaults(routine.code) or {},
        consents=Consents(req.home.store).of(routine.name, routine.digest),
        schedules=_schedules(req.home, routine.name),
        runs=[(run, state_of(req.home, run)) for run in Runs(req.home).of(routine.name, _RUNS_SHOWN)],
        phones=[each for each in req.phones() if each.ready],
        serial=req.panel.device,
        nonce=secrets.token_hex(8),
    )


@pages.post("routines/{name}/approve")
def approve(req: PanelRequest) -> Response:
    routine = Library(req.home).get(req["name"], req.number("version"))
    if routine.digest != req["digest"]:
        raise RoutineError("It has been edited since this page was loaded.", "Reload, and read it again.")
    saving.check(routine)
    req.owner.approve_routine(routine.name, routine.digest)
    return req.done(f"Approved version {routine.version}.", f"routines/{routine.name}")


@pages.post("routines/{name}/revoke")
def revoke(req: PanelRequest) -> Response:
    name = Library(req.home).get(req["name"]).name
    Consents(req.home.store).take_back_all(name)
    if req["only"] == "consents":
        return req.done("Every risky step will ask again.", f"routines/{name}")
    req.home.routine_approvals.revoke(name)
    return req.done("No version is approved now.", f"routines/{name}")


@pages.post("routines/{name}/schedules")
def schedule(req: PanelRequest) -> Response:
    name = Library(req.home).get(req["name"]).name
    days = list(req.starting_with("day:"))
    if not days:
        raise UsageError("Choose at least one day.")
    cron = times.cron_at(req["at"], ",".join(days))
    zone = times.zone_named(req["zone"].strip() or None)
    draft = Schedule(
        *(0, name, cron, zone, req.named_phone().serial, b"", bool(req["heal"])),
        *(DEFAULT_LATE_MINUTES, DEFAULT_SECONDS, False, time.time()),
    )
    add_schedule(req.owner, draft, given_params(req))
    return req.done(f"It will run {times.in_words(cron)} ({zone}).", f"routines/{name}")


@pages.post("schedules/{id}")
def change_schedule(req: PanelRequest) -> Response:
    schedules = Schedules(req.home)
    found = schedules.find(str(req.number("id")))
    match req["change"]:
        case "pause":
            schedules.pause(found)
        case "resume":
            schedules.resume(found, time.time())
        case "remove":
            schedules.remove(found)
        case _:
            raise UsageError("The change is one of: pause, resume, remove.")
    return req.done(f"The schedule is {req['change']}d.", f"routines/{found.routine}")


def _row(home: Home, name: str) -> dict[str, Any]:
    """One routine that cannot be read must not hide the others."""
    try:
        facts = overview.listing(home, name)
        last = Runs(home).latest(name)
        takes_params = bool(params.defaults(Library(home).current(name).code))
    except PhonewrightError as error:
        return {"name": name, "problem": error.message}
    more = {"takes_params": takes_params, "schedules": _schedules(home, name), "state": last and state_of(home, last)}
    return facts | more | {"problem": None}


def _schedules(home: Home, name: str) -> list[dict[str, Any]]:
    schedules = Schedules(home)
    listed = []
    for each in (each for each in schedules.all() if each.routine == name):
        due = None
        values = {}
        with suppress(LookupError, SecretError):
            due = schedules.next_due(each, time.time())
            values = schedules.params(each)
        words = times.in_words(each.cron)
        listed.append({"it": each, "words": words, "due": due, "params": values, "last": schedules.last(each)})
    return listed
