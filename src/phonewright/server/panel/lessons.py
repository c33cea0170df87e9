"""Recording on the live phone: a new routine, a step to replace, or the step that a run stopped at."""

from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from starlette.responses import Response

from phonewright.actions import Observe
from phonewright.devices.protocol import Device
from phonewright.errors import RoutineError
from phonewright.gate import Gate, Result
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
from phonewright.routines.replay.history import Runs
from phonewright.routines.steps import Step
from phonewright.routines.summary import secrets_in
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
    said = "Go to that step's screen, and do the step."
    return _begin(req, req.named_phone(), routine.name, said, replaces=(routine.version, line))


@pages.post("runs/{id}/show")
def show_stopped_step(req: PanelRequest) -> Response:
    run = broken_run(req).run
    return _begin(req, phone_of(req, run), run.routine, "Do the step that it stopped at.", mends_run=run.id)


@pages.post("teach/undo")
def leave_step_out(req: PanelRequest) -> Response:
    serial = _taught_on(req)
    steps = [each.entry for each in lesson_on(req, serial).steps]
    entry = next((each for each in steps[::-1] if req["entry"] in ("", str(each.id))), None)
    if entry is None or entry.id is None:
        raise RoutineError("There is no such step to take out.")
    leave_out(req.home, serial, entry.id)
    said = "That step is left out. On the phone, it stays done."
    return req.done(said, "teach", device=serial) if req["entry"] else req.done(said)


@pages.get("teach")
def review_lesson(req: PanelRequest) -> Response:
    lesson = lesson_on(req, serial := _taught_on(req))
    draft = None
    with suppress(RoutineError):
        draft = None if lesson.aim else recorded_so_far(req.home, serial)
    scrubber = req.home.scrubber()
    return req.page(
        "teach.html",
        serial=serial,
        lesson=lesson,
        steps=[(each.entry.id, scrubber.text(each.entry.message), _picture(each)) for each in lesson.steps],
        draft=draft,
        params=draft and params.defaults(draft.content.code),
        secrets=sorted(secrets_in(draft.content.code)) if draft else [],
    )


@pages.post("teach/save")
def save_lesson(req: PanelRequest) -> Response:
    home = req.home
    lesson = lesson_on(req, serial := _taught_on(req))
    if lesson.broken:
        return _go_on(req, lesson.broken)
    if lesson.editor and lesson.aim:
        routine = replace_step(home, serial, lesson.editor, lesson.aim.line)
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
class Lesson:
    """What the owner is recording on a phone."""

    name: str
    steps: list[Step]
    #: Where only one step is being shown: that step, its routine, and the run that stopped at it, if one did.
    aim: ShownStep | None = None
    editor: Editor | None = None
    broken: Failure | None = None


def lesson_on(req: PanelRequest, serial: str) -> Lesson:
    home = req.home
    name = holding(home, serial).lesson or ""
    notes = home.recordings.notes(serial)
    broken = None
    if notes.mends_run and (run := Runs(home).get(notes.mends_run)):
        broken = Failure(home, run)
        version, line = run.version, broken.line
    elif notes.replaces:
        version, line = notes.replaces
    else:
        return Lesson(name, recorded_steps(home, serial))
    editor = Editor(req.library, req.library.get(name, version))
    steps = steps_from(home, serial, broken.screen if broken else editor.screen_of(line))
    return Lesson(name, steps, step_at(shown_steps(editor), line), editor, broken)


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
