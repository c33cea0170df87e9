"""Routines: their versions, approval, schedules and runs."""

import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from functools import partial
from typing import Any

from starlette.responses import Response

from phonewright.devices.discovery import open_device
from phonewright.devices.protocol import Device
from phonewright.errors import PhonewrightError, RoutineError, SecretError, UsageError
from phonewright.gate import Gate, Home, Result, WaitOptions
from phonewright.gate.lease import Lease
from phonewright.routines import overview, params, saving
from phonewright.routines.library import Library
from phonewright.routines.memory import RecordedTarget
from phonewright.routines.replay.history import Run, Runs
from phonewright.routines.replay.start import DEFAULT_SECONDS, resume_routine, run_routine
from phonewright.routines.routine import Routine
from phonewright.routines.schedules import times, triggers
from phonewright.routines.schedules.timetable import DEFAULT_LATE_MINUTES, Schedules, add_schedule, resume_schedule
from phonewright.screen.images import pixels
from phonewright.screen.select import parse_selector
from phonewright.server.panel.request import Pages, PanelRequest
from phonewright.server.panel.requests import card, diff_lines, review_of
from phonewright.server.panel.templating import link
from phonewright.server.panel.wireframe import wireframe
from phonewright.store.routine_approvals import Consents
from phonewright.store.schedules import Schedule

pages = Pages("routines")

_RUNS_SHOWN = 10
#: The owner has just pressed Run, so they are there to be asked.
_WAIT = WaitOptions(600)
_WORDS_SHOWN = 24


@pages.get("routines")
def listing(req: PanelRequest) -> Response:
    rows = [_row(req.home, name) for name in Library(req.home).names()]
    has_choice = len([each for each in req.phones() if each.ready]) > 1
    return req.page("routines.html", rows=rows, has_choice=has_choice, nonce=secrets.token_hex(8))


@pages.get("routines/{name}")
def one(req: PanelRequest) -> Response:
    library = req.library
    routine = _named_routine(req)
    return req.page(
        "routine.html",
        review=review_of(req, routine),
        versions=[(v, library.is_approved(library.get(routine.name, v))) for v in library.versions(routine.name)[::-1]],
        offered=overview.listing(req.home, routine.name)["repair_on_offer"],
        params=params.defaults(routine.code) or {},
        consents=Consents(req.home.store).of(routine.name, routine.digest),
        schedules=_schedules(req.home, routine.name),
        runs=[(run, _state_of(req.home, run)) for run in Runs(req.home).of(routine.name, _RUNS_SHOWN)],
        phones=[each for each in req.phones() if each.ready],
        serial=req.chosen_serial,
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
    add_schedule(req.owner, draft, _given_params(req))
    return req.done(f"It will run {times.in_words(cron)} ({zone}).", f"routines/{name}")


@pages.post("schedules/{id}")
def change_schedule(req: PanelRequest) -> Response:
    schedules = Schedules(req.home)
    found = schedules.find(str(req.number("id")))
    match req["change"]:
        case "pause":
            schedules.pause(found)
        case "resume":
            resume_schedule(req.owner, found, time.time())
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
    more = {"takes_params": takes_params, "schedules": _schedules(home, name), "state": last and _state_of(home, last)}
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
        words = triggers.when(each)
        listed.append({"it": each, "words": words, "due": due, "params": values, "last": schedules.last(each)})
    return listed


def _named_routine(req: PanelRequest) -> Routine:
    library = req.library
    return library.get(req["name"], req.number("version")) if req["version"] else library.current(req["name"])


def _given_params(req: PanelRequest) -> dict[str, str]:
    """A required parameter that is left empty has no value, rather than an empty one."""
    return req.starting_with("param:") | {name: v for name, v in req.starting_with("needed:").items() if v.strip()}


def _state_of(home: Home, run: Run) -> str:
    """The run's status, or "running"."""
    if run.result:
        return run.status
    if Runs(home).of(run.routine, serial=run.serial)[0].id == run.id and Lease(home.store, run.serial).is_held():
        return "running"
    # It may have ended since it was read.
    return (Runs(home).get(run.id) or run).status


@pages.post("routines/{name}/run")
def start(req: PanelRequest) -> Response:
    routine = _named_routine(req)
    if not req.library.is_approved(routine):
        raise RoutineError(f"Version {routine.version} is not approved.", "Read it, and approve it first.")
    given = _given_params(req)
    run = partial(
        run_routine, routine=routine, given=given, from_the_top=bool(req["restart"]), idempotency_key=_key(req)
    )
    return _launch(req, routine.name, req.named_phone(), run)


@pages.post("runs/{id}/resume")
def resume(req: PanelRequest) -> Response:
    run = _run(req)
    step: Any = req["stopped_step"] or None
    if step not in (None, "retry", "skip"):
        raise UsageError("stopped_step is retry or skip.")

    def go_on(gate: Gate) -> Result:
        return resume_routine(gate, run.routine, stopped_step=step, run_id=run.id, idempotency_key=_key(req))

    req.owner.check_reaches(run.serial)
    return _launch(req, run.routine, open_device(req.home.settings, run.serial), go_on)


@pages.get("runs/{id}")
def follow(req: PanelRequest) -> Response:
    home = req.home
    runs = Runs(home)
    state = _state_of(home, _run(req))
    run = _run(req)
    result = runs.result(run)
    calls = runs.calls(run)
    source: list[str] = []
    with suppress(PhonewrightError):
        source = Library(home).get(run.routine, run.version).code.split("\n")
    facts = result.run or {}
    is_open = state in ("running", "pending")
    asked = [each for each in home.requests.open() if is_open and each.serial == run.serial and each.created >= run.at]
    is_latest = runs.of(run.routine, serial=run.serial)[0].id == run.id
    return req.page(
        "run.html",
        run=run,
        state=state,
        result=result,
        facts=facts,
        calls=[(call, "".join(source[call.line - 1 : call.line]).strip()) for call in calls],
        cards=[card(req, each) for each in asked],
        repair=diff_lines(facts.get("repair", {}).get("diff", "")),
        failure=_failure_view(home, run),
        can_resume=is_latest and bool(calls) and state not in ("done", "running"),
        is_in_doubt=bool(calls) and not calls[-1].is_done and calls[-1].may_have_happened,
        nonce=secrets.token_hex(8) if state != "running" else "",
    )


@pages.get("runs/{id}/expected")
def expected(req: PanelRequest) -> Response:
    if (recorded := _recorded_target(req.home, _run(req))) is None:
        raise RoutineError("Nothing is remembered of that step.")
    mark = recorded.element.box if recorded.element else None
    return Response(wireframe(req.home.scrubber().screen(recorded.screen), mark), media_type="image/svg+xml")


def _run(req: PanelRequest) -> Run:
    if (run := Runs(req.home).get(req["id"])) is None:
        raise RoutineError("That run is no longer kept.")
    return run


def _key(req: PanelRequest) -> str | None:
    """An idempotency key, so that a form that is sent twice runs once."""
    return f"panel {req['name']} {req['nonce']}" if req["nonce"] else None


def _launch(req: PanelRequest, name: str, device: Device, work: Callable[[Gate], Result]) -> Response:
    """Runs `work` in a thread, and waits only to learn that it has begun or why it has not."""
    ended = Future[Result]()
    if Lease(req.home.store, device.serial).is_paused:
        raise UsageError(f"You have paused {device.serial}.", "Resume it first, on the Phone page.")
    before = [run.id for run in Runs(req.home).of(name, serial=device.serial)]

    def carry_out() -> None:
        try:
            with closing(Gate(req.home, device, _WAIT, viewer="owner")) as gate:
                ended.set_result(work(gate))
        except Exception as error:
            ended.set_exception(error)

    threading.Thread(target=carry_out, daemon=True).start()
    while not ended.done():
        if (latest := [run.id for run in Runs(req.home).of(name, serial=device.serial)]) not in (before, []):
            return req.done("", f"runs/{latest[0]}")
        time.sleep(0.05)
    if (result := ended.result()).run:
        return req.done("", f"runs/{result.run['id']}")
    if result.status == "unknown" and before:
        # The form was sent again, and its first run has not ended.
        return req.done("", f"runs/{before[0]}")
    raise result.error or RoutineError(result.message)


def _failure_view(home: Home, run: Run) -> dict[str, Any] | None:
    """What a failed step expected, beside what was on the screen."""
    result = run.result
    if not (result and result.error and result.status in ("failed", "unknown")):
        return None
    digest = next((entry.after for entry in home.trace.of_run(run.id, "routine")[::-1] if entry.after), None)
    screen = home.screens.load(digest)
    picture = link(f"screens/{digest}") if digest else None
    if result.screenshot and result.screenshot.exists() and not pixels.is_blacked_out(result.screenshot.read_bytes()):
        picture = link(f"pictures/{result.screenshot.name}")
    words = dict.fromkeys(each.own_name for each in screen.elements if each.own_name) if screen else ()
    return {
        "expected": str(result.error.details.get("expected", "")),
        "expected_picture": link(f"runs/{run.id}/expected") if _recorded_target(home, run) else None,
        "seen": home.scrubber().data(list(words)[:_WORDS_SHOWN]),
        "seen_app": screen.app if screen else "",
        "seen_picture": picture,
    }


def _recorded_target(home: Home, run: Run) -> RecordedTarget | None:
    """What was recorded of the target of the step that stopped the run."""
    library = Library(home)
    result = run.result
    with suppress(PhonewrightError):
        if result and result.error and result.steps:
            aimed = result.steps[-1].action, parse_selector(result.error.details.get("selector"))
            targets = library.memory(library.get(run.routine, run.version)).targets
            return next((each for each in targets if (each.verb, each.selector) == aimed), None)
    return None
