"""Starting a run, and following it."""

import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing, suppress
from typing import Any

from starlette.responses import Response

from phonewright.devices.discovery import open_device
from phonewright.devices.protocol import Device
from phonewright.errors import PhonewrightError, RoutineError, UsageError
from phonewright.gate import Gate, Home, Result, WaitOptions
from phonewright.gate.lease import Lease
from phonewright.routines.library import Library
from phonewright.routines.memory import RecordedTarget
from phonewright.routines.replay.history import Run, Runs
from phonewright.routines.replay.start import resume_routine, run_routine
from phonewright.routines.routine import Routine
from phonewright.screen.images import pixels
from phonewright.server.panel.request import Pages, PanelRequest
from phonewright.server.panel.requests import card, diff_lines
from phonewright.server.panel.templating import link
from phonewright.server.panel.wireframe import wireframe

pages = Pages()

#: The owner has just pressed Run, so they are there to be asked.
_WAIT = WaitOptions(600)
_WORDS_SHOWN = 24


def named_routine(req: PanelRequest) -> Routine:
    library = Library(req.home)
    return library.get(req["name"], req.number("version")) if req["version"] else library.current(req["name"])


def given_params(req: PanelRequest) -> dict[str, str]:
    """A required parameter that is left empty has no value, rather than an empty one."""
    return req.starting_with("param:") | {name: v for name, v in req.starting_with("needed:").items() if v.strip()}


def state_of(home: Home, run: Run) -> str:
    """The run's status, or "running"."""
    if run.result:
        return run.status
    if Runs(home).of(run.routine, serial=run.serial)[0].id == run.id and Lease(home.store, run.serial).is_held():
        return "running"
    # It may have ended since it was read.
    return (Runs(home).get(run.id) or run).status


@pages.post("routines/{name}/run")
def start(req: PanelRequest) -> Response:
    routine = named_routine(req)
    if not Library(req.home).is_approved(routine):
        raise RoutineError(f"Version {routine.version} is not approved.", "Read it, and approve it first.")
    given = given_params(req)
    key = _key(req)
    device = req.named_phone()
    return _launch(req, routine.name, device, lambda gate: run_routine(gate, routine, given, idempotency_key=key))


@pages.post("runs/{id}/resume")
def resume(req: PanelRequest) -> Response:
    run = _run(req)
    step: Any = req["stopped_step"] or None
    if step not in (None, "retry", "skip"):
        raise UsageError("stopped_step is retry or skip.")

    def go_on(gate: Gate) -> Result:
        return resume_routine(gate, run.routine, stopped_step=step, run_id=run.id, idempotency_key=_key(req))

    return _launch(req, run.routine, open_device(req.home.settings, run.serial), go_on)


@pages.get("runs/{id}")
def follow(req: PanelRequest) -> Response:
    home = req.home
    runs = Runs(home)
    state = state_of(home, _run(req))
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
        cards=[card(home, each) for each in asked],
        repair=diff_lines(facts.get("repair", {}).get("diff", "")),
        failure=_failure_view(home, run),
        can_resume=is_latest and bool(calls) and state in ("failed", "unknown", "pending"),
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
            said = f"{result.error.message} {result.error.details.get('expected')}"
            targets = library.memory(library.get(run.routine, run.version)).targets
            named = [each for each in targets if each.verb == result.steps[-1].action and str(each.selector) in said]
            return max(named, key=lambda each: len(str(each.selector)), default=None)
    return None
