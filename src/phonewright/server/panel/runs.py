"""Starting a run, following it to its end, and what the owner can do when it stops."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from functools import partial
from typing import Any

from starlette.responses import Response

from phonewright.actions import VERBS
from phonewright.agent.fix import MOST_STEPS_TO_MEND, fix_routine
from phonewright.agent.loop import Setup
from phonewright.agent.model import DEFAULT_NAME, DEFAULT_URL, Model
from phonewright.devices.discovery import open_device
from phonewright.devices.protocol import Device
from phonewright.errors import InternalError, PhonewrightError, RoutineError, UsageError
from phonewright.gate import Gate, Home, Result, WaitOptions
from phonewright.gate.lease import Lease
from phonewright.routines import params
from phonewright.routines.editing import Editor
from phonewright.routines.heal.failure import Failure, is_broken
from phonewright.routines.heal.fixing import check_undisturbed
from phonewright.routines.replay.history import Call, Run, Runs
from phonewright.routines.replay.resuming import risky_input
from phonewright.routines.replay.start import resume_routine, run_routine
from phonewright.routines.replay.stopping import StopCheck, last_stop
from phonewright.routines.rows_file import rows_in
from phonewright.routines.schedules.timetable import Schedules
from phonewright.screen.images import pixels
from phonewright.server.panel.request import Pages, PanelRequest
from phonewright.server.panel.requests import card
from phonewright.server.panel.review import review_of
from phonewright.server.panel.routines import named_routine, uploaded
from phonewright.server.panel.run_state import UNDER_WAY, awaited, later_run, state_of
from phonewright.server.panel.schedules import given_params
from phonewright.server.panel.step_words import ShownStep, shown_steps, step_at
from phonewright.server.panel.templating import link
from phonewright.server.panel.wording import cause_of
from phonewright.store import Request
from phonewright.textfile import text_of

pages = Pages("routines")

_log = logging.getLogger(__name__)
#: The owner has just pressed a button, so they are there to be asked.
_WAIT = WaitOptions(600)
_WORDS_SHOWN = 24
_PARTS_SHOWN = 100


@pages.post("routines/{name}/run")
def start(req: PanelRequest) -> Response:
    routine = named_routine(req)
    if not req.library.is_approved(routine):
        raise RoutineError(f"Version {routine.version} is not approved.", "Read it, and approve it first.")
    rows = None
    if "file" in req.fields:
        content, name = uploaded(req)
        rows = rows_in(text_of(content, name), name, params.defaults(routine.code) or {})
    # A form that is sent twice runs once.
    key = f"panel {routine.name} {req['nonce']}" if req["nonce"] else None
    run = partial(run_routine, routine=routine, given=given_params(req), each=rows, idempotency_key=key)
    return launch(req, routine.name, req.named_phone(), partial(run, from_the_top=bool(req["restart"])))


@pages.post("runs/{id}/resume")
def resume(req: PanelRequest) -> Response:
    run = named_run(req)
    step: Any = req["stopped_step"] or None
    if step not in (None, "retry", "skip"):
        raise UsageError("stopped_step is retry or skip.")
    if Runs(req.home).last_part(run).id != run.id:
        return req.done("It has gone on already.", f"runs/{run.id}")
    version = req.number("version") if req["version"] else run.version
    if not req.library.is_approved(req.library.get(run.routine, version)):
        raise RoutineError(f"Version {version} is not approved.", "Read it, and approve it first.")
    go_on = partial(resume_routine, name=run.routine, version=version, stopped_step=step, run_id=run.id)
    return launch(req, run.routine, phone_of(req, run), go_on)


@pages.post("runs/{id}/stop")
def stop(req: PanelRequest) -> Response:
    home = req.home
    run = Runs(home).last_part(named_run(req))
    if state_of(home, run) not in UNDER_WAY:
        return req.done("It had ended already.", f"runs/{run.id}")
    req.owner.stop_run(run.serial)
    return req.done("Stopping. A step that has begun will finish.", f"runs/{run.id}")


@pages.post("runs/{id}/fix")
def fix(req: PanelRequest) -> Response:
    home = req.home
    run = broken_run(req).run
    if (model := _model(home)) is None:
        raise UsageError("No model is set up.", "Show it how instead.")
    gate = Gate(home, phone_of(req, run), _WAIT, viewer="owner")
    gate.hold()
    home.store.model_fixes.set(run.serial, (run.id, ""))

    def mend() -> None:
        with closing(gate), gate.hooked(StopCheck(gate, known)):
            try:
                result = fix_routine(gate, run.routine, {}, Setup(model, MOST_STEPS_TO_MEND))
            except Exception as error:
                _log.exception("A model's fix failed")
                result = Result.of_error("routine", InternalError.of(error))
            said = cause_of(result.error) if result.error else result.message
            home.store.model_fixes.set(run.serial, None if result.status == "done" else (run.id, said))

    known = last_stop(gate)
    threading.Thread(target=mend, daemon=True).start()
    return req.done("", f"runs/{run.id}")


@pages.get("runs/{id}")
def follow(req: PanelRequest) -> Response:
    """Whichever part of a run is asked for, the page is of the whole."""
    home = req.home
    runs = Runs(home)
    series = runs.series(named_run(req), _PARTS_SHOWN)
    state = state_of(home, series[-1])
    run = runs.get(series[-1].id) or series[-1]
    result = runs.result(run)
    calls = runs.calls(run)
    steps: list[ShownStep] = []
    repair = None
    facts = result.run or {}
    with suppress(PhonewrightError):
        steps = shown_steps(Editor(req.library, req.library.get(run.routine, run.version)))
    with suppress(PhonewrightError):
        if offer := facts.get("repair"):
            repair = review_of(req, req.library.get(offer.get("routine", run.routine), offer["version"]))
    is_open = state in (*UNDER_WAY, "pending")
    stopped_at = step_at(steps, result.line)
    fixes = home.store.model_fixes.get(run.serial)
    return req.page(
        "run.html",
        run=run,
        began=runs.began(run),
        state=state,
        result=result,
        facts=facts,
        calls=[(call, step_at(steps, call.line)) for call in calls],
        rows=_rows(home, series),
        cards=[card(req, each) for each in _asked_by(home, run)] if is_open else [],
        awaited=awaited(home, run),
        later=later_run(home, run),
        sent=state not in (*UNDER_WAY, "done", "halfway")
        and risky_input(home, *(each for each in series if _is_same_row(each, run))),
        repair=repair,
        is_on_offer=bool(repair and req.library.is_on_offer(repair.routine)),
        stopped_at=stopped_at,
        failure=_failure_view(home, run) if state in ("failed", "unknown") else None,
        model_said=fixes[1] if fixes and fixes[0] in {each.id for each in series} and state != "done" else "",
        choices=_choices(req, run, state, calls),
    )


def named_run(req: PanelRequest) -> Run:
    if (run := Runs(req.home).get(req["id"])) is None:
        raise RoutineError("That run is no longer kept.")
    return run


def broken_run(req: PanelRequest) -> Failure:
    run = named_run(req)
    if not is_broken(run) or later_run(req.home, run):
        raise RoutineError("That run has no step to mend any more.", "Reload the page.")
    broken = Failure(req.home, run)
    try:
        check_undisturbed(req.home, broken)
    except RoutineError as error:
        raise RoutineError(error.message, "Try that step again first.") from None
    return broken


def phone_of(req: PanelRequest, run: Run) -> Device:
    req.owner.check_reaches(run.serial)
    check_not_paused(req.home, run.serial)
    return open_device(req.home.settings, run.serial)


def check_not_paused(home: Home, serial: str) -> None:
    if Lease(home.store, serial).is_paused:
        raise UsageError(f"You have paused {serial}.", "Resume it first, on the Phone page.")


def launch(req: PanelRequest, name: str, device: Device, work: Callable[[Gate], Result]) -> Response:
    """Runs `work` in a thread, and waits only to learn that it has begun or why it has not."""
    ended = Future[Result]()
    check_not_paused(req.home, device.serial)
    runs = Runs(req.home)
    before = runs.latest(name, device.serial)

    def carry_out() -> None:
        try:
            with closing(Gate(req.home, device, _WAIT, viewer="owner")) as gate:
                ended.set_result(work(gate))
        except Exception as error:
            ended.set_exception(error)

    threading.Thread(target=carry_out, daemon=True).start()
    while not ended.done():
        latest = runs.latest(name, device.serial)
        # One that resumes may yet find that it cannot, and is then dropped.
        if latest and (before is None or latest.id != before.id) and _has_begun(req.home, latest):
            return req.done("", f"runs/{latest.id}")
        time.sleep(0.05)
    if (result := ended.result()).run:
        return req.done("", f"runs/{result.run['id']}")
    if result.status == "unknown" and before and before.result is None:
        # The form was sent again, and its first run has not ended.
        return req.done("", f"runs/{before.id}")
    raise result.error or RoutineError(result.message)


def _has_begun(home: Home, run: Run) -> bool:
    calls = Runs(home).calls(run)
    return run.series == run.id or any(not each.results for each in calls) or bool(home.trace.of_run(run.id, "routine"))


def _asked_by(home: Home, run: Run) -> list[Request]:
    own = awaited(home, run)
    asked = (each for each in home.requests.open() if each.serial == run.serial)
    # A run that resumes may come to a question that its earlier part asked.
    named = {each for entry in home.trace.of_run(run.id, "routine")[-1:] for each in entry.details_of("asked")}
    return [each for each in asked if each.created >= run.at or each.id in named or each == own]


def _is_same_row(one: Run, other: Run) -> bool:
    return one.origin.row == other.origin.row


def _rows(home: Home, series: list[Run]) -> list[tuple[Run, dict[str, Any]]]:
    """For a list, the last run of each row so far, with its values."""
    last = {each.origin.row: each for each in series if each.origin.rows}
    return [(each, home.scrubber().data(Runs(home).values(each))) for each in last.values()]


def _choices(req: PanelRequest, run: Run, state: str, calls: list[Call]) -> dict[str, Any]:
    """The ways in which a run that has stopped can go on. A schedule goes on with its own by itself."""
    home = req.home
    if state in (*UNDER_WAY, "done", "pending", "superseded") or later_run(home, run) or not calls:
        return {}
    schedules = Schedules(home)
    if state == "approved" and any(
        claim.run == run.id for each in schedules.all() if not each.paused for claim in schedules.unsettled(each)
    ):
        return {}
    stopped = None if calls[-1].is_done else calls[-1]
    verb = stopped and VERBS.get(stopped.verb)
    newest = req.library.latest_approved(run.routine)
    return {
        "is_in_doubt": bool(stopped and stopped.may_have_happened),
        "can_skip": bool(verb and not verb.returns) and state in ("failed", "unknown"),
        "can_show": is_broken(run),
        "can_fix": is_broken(run) and _model(home) is not None,
        "version": newest.version if newest and newest.version > run.version else None,
    }


def _model(home: Home) -> Model | None:
    """None where the owner has named neither a model nor its address."""
    with suppress(UsageError):
        model = Model.chosen(home.settings)
        return None if (model.base_url, model.name) == (DEFAULT_URL, DEFAULT_NAME) else model
    return None


def _failure_view(home: Home, run: Run) -> dict[str, Any] | None:
    """What was on the screen when a step failed."""
    result = run.result
    if not (result and result.error):
        return None
    digest = next((entry.after for entry in home.trace.of_run(run.id, "routine")[::-1] if entry.after), None)
    screen = home.screens.load(digest)
    picture = link(f"screens/{digest}") if digest else None
    if result.screenshot and result.screenshot.exists() and not pixels.is_blacked_out(result.screenshot.read_bytes()):
        picture = link(f"pictures/{result.screenshot.name}")
    words = dict.fromkeys(each.own_name for each in screen.elements if each.own_name) if screen else ()
    return {"seen": home.scrubber().data(list(words)[:_WORDS_SHOWN]), "picture": picture}
