"""Recording on the live phone: a new routine, a step to replace, or the step that a run stopped at."""

from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from starlette.responses import Response

from phonewright.actions import Observe
from phonewright.devices.protocol import Device
from phonewright.errors import RoutineError
from phonewright.gate import Gate, Home, Result
from phonewright.routines import params
from phonewright.routines.editing import Editor
from phonewright.routines.heal import fixing
from phonewright.routines.heal.failure import Failure
from phonewright.routines.record.one_step import mend_run, replace_step, steps_from
from phonewright.routines.record.recorder import (
    end_recording,
    leave_out,
    recorded_so_far,
    recorded_steps,
    start_recording,
    stop_recording,
)
from phonewright.routines.replay.history import Run, Runs
from phonewright.routines.steps import Step
from phonewright.routines.summary import secrets_in
from phonewright.server.panel.activity import step_in_words
from phonewright.server.panel.request import Pages, PanelRequest, checked, holding
from phonewright.server.panel.routines import as_name, read_version, routine_name, saved
from phonewright.server.panel.runs import broken_run, launch, phone_of
from phonewright.server.panel.step_words import ShownStep, shown_steps, step_at
from phonewright.server.panel.templating import link

pages = Pages("phone")


@pages.post("teach/start")
def start_teaching(req: PanelRequest) -> Response:
    name = routine_name(req["name"])
    if req.library.versions(name) and not req["again"]:
        raise RoutineError(
            f"There is a routine {name} already.", 'Choose another name, or press "Teach it again" on its page.'
        )
    return _begin(req, req.named_phone(), name, "Recording. Begin by opening the app.")


@pages.post("routines/{name}/steps/{line}/show")
def show_step(req: PanelRequest) -> Response:
    routine = read_version(req)
    line = Editor(req.library, routine).step(req.number("line")).lineno
    return _begin(req, req.named_phone(), routine.name, "", replaces=(routine.version, line))


@pages.post("runs/{id}/show")
def show_stopped_step(req: PanelRequest) -> Response:
    broken = broken_run(req)
    run = broken.run
    return _begin(req, phone_of(req, run), run.routine, "", replaces=(run.version, broken.line), mends_run=run.id)


@pages.post("teach/undo")
def leave_step_out(req: PanelRequest) -> Response:
    serial = _taught_on(req)
    steps = [each.entry for each in _steps(req.home, serial, aim_of(req, serial))]
    entry = next((each for each in steps[::-1] if req["entry"] in ("", str(each.id))), None)
    if entry is None or entry.id is None:
        raise RoutineError("There is no such step to take out.")
    leave_out(req.home, serial, entry.id)
    said = "That step is left out. On the phone, it stays done."
    return req.done(said, "teach", device=serial) if req["entry"] else req.done(said)


@pages.get("teach")
def review_lesson(req: PanelRequest) -> Response:
    aim = aim_of(req, serial := _taught_on(req))
    draft = None
    with suppress(RoutineError):
        draft = None if aim else recorded_so_far(req.home, serial)
    scrubber = req.home.scrubber()
    steps = _steps(req.home, serial, aim)
    return req.page(
        "teach.html",
        serial=serial,
        name=holding(req.home, serial).lesson,
        aim=aim,
        steps=[(each.entry.id, step_in_words(scrubber, each.entry), _picture(each)) for each in steps],
        draft=draft,
        params=draft and params.defaults(draft.content.code),
        secrets=sorted(secrets_in(draft.content.code)) if draft else [],
    )


@pages.post("teach/save")
def save_lesson(req: PanelRequest) -> Response:
    home = req.home
    aim = aim_of(req, serial := _taught_on(req))
    if aim and aim.run:
        return _go_on(req, Failure(home, aim.run))
    if aim:
        routine = replace_step(home, serial, aim.editor, aim.step.line)
    else:
        names = {old: as_name(new) for old, new in req.starting_with("name:").items()}
        tapped = {as_name(name): value for value, name in req.starting_with("tapped:").items() if name.strip()}
        routine, _ = stop_recording(home, serial, tapped, names=names, incomplete=bool(req["incomplete"]))
    _end_lesson(req, serial)
    return saved(req, routine)


@pages.post("teach/discard")
def discard_lesson(req: PanelRequest) -> Response:
    had_secrets = bool(req.home.recordings.notes(serial := _taught_on(req)).secrets)
    end_recording(req.home, serial)
    _end_lesson(req, serial)
    said = "The recording was dropped, with the secrets stored for it." if had_secrets else "The recording was dropped."
    return req.done(said, "phone", device=serial)


@dataclass(frozen=True)
class Aim:
    """The one step that the owner is showing, its routine, and the run that stopped at it, if one did."""

    step: ShownStep
    editor: Editor
    run: Run | None


def aim_of(req: PanelRequest, serial: str) -> Aim | None:
    """None where a whole routine is being taught."""
    home = req.home
    notes = home.recordings.notes(serial)
    recording = home.recordings.on(serial)
    if notes.replaces is None or recording is None:
        return None
    version, line = notes.replaces
    editor = Editor(req.library, req.library.get(recording.name, version))
    step = step_at(shown_steps(editor), line)
    return Aim(step, editor, Runs(home).get(notes.mends_run or "")) if step else None


def _steps(home: Home, serial: str, aim: Aim | None) -> list[Step]:
    if aim is None:
        return recorded_steps(home, serial)
    return steps_from(home, serial, Failure(home, aim.run).screen if aim.run else aim.editor.screen_of(aim.step.line))


def _begin(req: PanelRequest, device: Device, name: str, said: str, **aim: Any) -> Response:
    home = req.home
    serial = home.recognise(device)
    with home.store.transaction(durable=True):
        start_recording(home, serial, name)
        home.recordings.note(serial, **aim)
        req.owner.take_over(serial)
        recording = home.recordings.on(serial)
        home.store.lessons.set(serial, (recording.name, recording.after_entry) if recording else None)
    return req.done(said, "phone", device=serial)


def _go_on(req: PanelRequest, broken: Failure) -> Response:
    device = phone_of(req, broken.run)
    with closing(Gate(req.home, device, viewer="owner", owner=req.owner)) as gate:
        gate.hold()
        checked(gate.perform(Observe()), "Try again.")
        assert gate.last_screen
        mended = mend_run(gate, broken, gate.last_screen)
    _end_lesson(req, gate.serial)

    def work(gate: Gate) -> Result:
        gate.hold()
        fixing.check_undisturbed(req.home, broken)
        return fixing.go_on(gate, broken, mended)

    return launch(req, broken.routine.name, device, work)


def _picture(step: Step) -> str | None:
    element = step.element()
    digest = step.entry.before if element else step.entry.after
    return link(f"screens/{digest}", mark=element and ",".join(map(str, element.box))) if digest else None


def _taught_on(req: PanelRequest) -> str:
    serial = req["device"] or req.named_phone().serial
    if holding(req.home, serial).lesson is None:
        raise RoutineError("Nothing is being taught on this phone.", "Press Record on the Phone page.")
    return serial


def _end_lesson(req: PanelRequest, serial: str) -> None:
    with req.home.store.transaction(durable=True):
        req.home.store.lessons.set(serial, None)
        req.home.store.end_takeover(serial)
