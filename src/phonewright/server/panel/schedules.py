"""A routine's times and triggers: adding, changing, pausing and removing them."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any, get_args

from starlette.responses import Response

from phonewright.errors import SecretError, UsageError
from phonewright.routines import params
from phonewright.routines.library import Library
from phonewright.routines.replay.history import Runs
from phonewright.routines.replay.start import DEFAULT_SECONDS
from phonewright.routines.schedules import times, triggers, webhook
from phonewright.routines.schedules.timetable import (
    DEFAULT_LATE_MINUTES,
    Schedules,
    add_schedule,
    edit_schedule,
    resume_schedule,
    version_to_run,
)
from phonewright.server.panel.request import Pages, PanelRequest
from phonewright.server.panel.run_state import state_of
from phonewright.store.schedules import Report, Schedule, Source, Trigger

pages = Pages("routines")


def shown_schedules(req: PanelRequest, name: str) -> list[dict[str, Any]]:
    schedules = Schedules(req.home)
    runs = Runs(req.home)
    listed = []
    for each in (each for each in schedules.all() if each.routine == name):
        due = None
        values = {}
        with suppress(LookupError, SecretError):
            due = schedules.next_due(each, time.time())
            values = schedules.params(each)
        last = schedules.last(each)
        run = runs.get(last.run) if last and last.run else None
        run = run and runs.last_part(run)
        facts = {"it": each, "words": triggers.when(each), "due": due, "params": values, "last": last, "run": run}
        listed.append(facts | {"state": run and state_of(req.home, run), "can_run": _can_run(req, each)})
    return listed


def given_params(req: PanelRequest) -> dict[str, str]:
    """A required parameter that is left empty has no value, rather than an empty one."""
    return req.starting_with("param:") | {name: v for name, v in req.starting_with("needed:").items() if v.strip()}


@pages.get("routines/{name}/schedules")
def new(req: PanelRequest) -> Response:
    return _form(req, _blank(req), {})


@pages.get("schedules/{id}")
def one(req: PanelRequest) -> Response:
    return _form(req, found := _found(req), Schedules(req.home).params(found))


@pages.post("routines/{name}/schedules")
def add(req: PanelRequest) -> Response:
    draft, given = _filled_in(req, replace(_blank(req), serial=req["phone"] or req.named_phone().serial))
    if draft.trigger and draft.trigger.on == "webhook":
        # Nobody is shown this token. The owner makes theirs on the next page.
        draft = replace(draft, trigger=triggers.with_new_token(draft.trigger)[0])
        return req.done("Added. Now make its token.", f"schedules/{add_schedule(req.owner, draft, given).id}")
    return _saved(req, add_schedule(req.owner, draft, given))


@pages.post("schedules/{id}")
def change(req: PanelRequest) -> Response:
    schedules = Schedules(req.home)
    found = _found(req)
    match req["change"]:
        case "pause":
            schedules.pause(found)
        case "resume":
            resume_schedule(req.owner, found, time.time())
        case "remove":
            schedules.remove(found)
        case "edit":
            draft, given = _filled_in(req, replace(found, serial=req["phone"] or found.serial))
            if draft.trigger and draft.trigger.on == "webhook" and draft.serial != found.serial:
                # Whoever was given a token for one phone is not thereby given another.
                draft = replace(draft, trigger=triggers.with_new_token(draft.trigger)[0])
            return _saved(req, edit_schedule(req.owner, found, draft, given, time.time()))
        case "token" if found.trigger and found.trigger.on == "webhook":
            trigger, token = triggers.with_new_token(found.trigger)
            edit_schedule(req.owner, found, replace(found, trigger=trigger), schedules.params(found), time.time())
            return req.done(f"Copy it now, since it is not shown again: `{token}`")
        case _:
            raise UsageError("The change is one of: pause, resume, remove, edit and, for a webhook, token.")
    return req.done(f"The schedule is {req['change']}d.", f"routines/{found.routine}")


def _found(req: PanelRequest) -> Schedule:
    if (found := Schedules(req.home).get(req.number("id"))) is None:
        raise UsageError("That schedule has been removed.")
    return found


def _blank(req: PanelRequest) -> Schedule:
    source: Any = req["on"]
    if source and source not in get_args(Source):
        raise UsageError(f"A trigger is one of: {', '.join(get_args(Source))}.")
    name = req.library.get(req["name"]).name
    limits = DEFAULT_LATE_MINUTES, DEFAULT_SECONDS
    cron, trigger = ("", Trigger(source)) if source else ("0 8 * * *", None)
    return Schedule(0, name, cron, "", req.chosen_serial, b"", False, *limits, False, time.time(), trigger=trigger)


def _form(req: PanelRequest, schedule: Schedule, given: dict[str, Any]) -> Response:
    declared = params.defaults(version_to_run(req.home, schedule).code) or {}
    values = {key: value for name, value in given.items() for key in params.named(declared, name)}
    url = req.panel.address.as_reached(req.request.headers["host"]) + webhook.path_of(schedule.id)
    return req.page(
        "schedule.html",
        it=schedule,
        daily=times.time_and_days(schedule.cron) if schedule.cron else None,
        params=declared | values,
        filled=triggers.filled_by(schedule.trigger),
        can_run=_can_run(req, schedule),
        serials=list(dict.fromkeys([*filter(None, [schedule.serial]), *req.listed_phones])),
        url=url,
    )


def _filled_in(req: PanelRequest, old: Schedule) -> tuple[Schedule, dict[str, str]]:
    report: Any = req["report"] or old.report
    if report not in get_args(Report):
        raise UsageError(f"When to report is one of: {', '.join(get_args(Report))}.")
    zone = times.zone_named(req["zone"].strip() or None)
    draft = replace(old, zone=zone, heals=bool(req["heal"]), report=report)
    if req["late_minutes"]:
        draft = replace(draft, late_minutes=_between_one_and(req, "late_minutes", 1440))
    if req["timeout"]:
        draft = replace(draft, timeout=req.number("timeout"))
    if old.trigger:
        texts: dict[str, Any] = {name: req[name].strip() for name in ("sender", "app", "pattern")}
        per_hour = _between_one_and(req, "per_hour", triggers.MOST_PER_HOUR)
        fields = tuple(req.starting_with("field:"))
        draft = replace(draft, trigger=replace(old.trigger, **texts, fields=fields, per_hour=per_hour))
    elif req["cron"].strip():
        draft = replace(draft, cron=times.checked_cron(req["cron"]))
    elif days := list(req.starting_with("day:")):
        draft = replace(draft, cron=times.cron_at(req["at"], ",".join(days)))
    else:
        raise UsageError("Choose at least one day.")
    filled = triggers.filled_by(draft.trigger)
    return draft, {name: value for name, value in given_params(req).items() if not params.named(filled, name)}


def _between_one_and(req: PanelRequest, name: str, most: int) -> int:
    if not 1 <= (number := req.number(name)) <= most:
        raise UsageError(f"{name.replace('_', ' ').capitalize()} must be from 1 to {most}.")
    return number


def _can_run(req: PanelRequest, schedule: Schedule) -> bool:
    library = Library(req.home, schedule.serial) if schedule.serial else req.library
    return library.latest_approved(schedule.routine) is not None


def _saved(req: PanelRequest, schedule: Schedule) -> Response:
    when = triggers.when(schedule) + ("" if schedule.trigger else f" ({schedule.zone})")
    said = f"It will run {when} on {schedule.serial}"
    unless = ", once you resume it" if schedule.paused else "" if _can_run(req, schedule) else ", once you approve it"
    return req.done(f"{said}{unless}.", f"routines/{schedule.routine}")
