"""Teaching by showing: the owner's own gestures on the live view become a routine."""

from starlette.responses import Response

from phonewright.errors import RoutineError
from phonewright.routines import params
from phonewright.routines.approval import request_approval
from phonewright.routines.record.recorder import recorded_so_far, start_recording, stop_recording
from phonewright.server.panel.phones import holding, named_phone
from phonewright.server.panel.request import Pages, PanelRequest
from phonewright.server.panel.templating import link

pages = Pages()


@pages.post("teach/start")
def start(req: PanelRequest) -> Response:
    home = req.home
    serial = named_phone(req).serial
    with home.store.transaction(durable=True):
        start_recording(home, serial, "-".join(req["name"].split()))
        req.owner.take_over(serial)
        recording = home.recordings.on(serial)
        home.store.lessons.set(serial, (recording.name, recording.after_entry) if recording else None)
    return req.done("Recording. Begin by opening the app.", link("phone", device=serial))


@pages.get("teach")
def review(req: PanelRequest) -> Response:
    serial = _taught_on(req)
    try:
        draft = recorded_so_far(req.home, serial)
    except RoutineError:
        return req.page("teach.html", serial=serial, name=holding(req.home, serial).lesson, code="", params={})
    code = draft.content.code
    return req.page("teach.html", serial=serial, name=draft.name, code=code, params=params.defaults(code), draft=draft)


@pages.post("teach/save")
def save(req: PanelRequest) -> Response:
    names = {old: _as_name(new) for old, new in req.starting_with("name:").items()}
    tapped = {_as_name(name): value for value, name in req.starting_with("tapped:").items() if name.strip()}
    serial = _taught_on(req)
    routine, _ = stop_recording(req.home, serial, tapped, names=names, incomplete=bool(req["incomplete"]))
    _end_lesson(req, serial)
    request_approval(req.home, routine)
    return req.done(f"Saved version {routine.version}. Read it, then approve it.", link(f"routines/{routine.name}"))


@pages.post("teach/discard")
def discard(req: PanelRequest) -> Response:
    req.home.recordings.end(serial := _taught_on(req))
    _end_lesson(req, serial)
    return req.done("The recording was dropped.", link("phone", device=serial))


def _as_name(typed: str) -> str:
    return "_".join(typed.replace("-", " ").split())


def _taught_on(req: PanelRequest) -> str:
    serial = req["device"] or named_phone(req).serial
    if holding(req.home, serial).lesson is None:
        raise RoutineError("Nothing is being taught on this phone.", "Press Record on the Phone page.")
    return serial


def _end_lesson(req: PanelRequest, serial: str) -> None:
    """Unlike handing back, this does not say that the owner has done what an agent asked of them."""
    with req.home.store.transaction(durable=True):
        req.home.store.lessons.set(serial, None)
        req.home.store.takeovers.set(serial, None)
