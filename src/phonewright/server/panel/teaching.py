"""Teaching by showing: the owner's own gestures on the live view become a routine."""

from starlette.responses import Response

from phonewright.errors import RoutineError
from phonewright.routines import params
from phonewright.routines.approval import request_approval
from phonewright.routines.recorder import recorded_so_far, start_recording, stop_recording
from phonewright.server.panel.phones import holding, named_phone
from phonewright.server.panel.templating import link
from phonewright.server.panel.visit import Pages, Visit

pages = Pages()


@pages.post("teach/start")
def start(visit: Visit) -> Response:
    home, serial = visit.home, named_phone(visit).serial
    with home.store.transaction(durable=True):
        start_recording(home, serial, "-".join(visit["name"].split()))
        visit.owner.take_over(serial)
        recording = home.recordings.on(serial)
        home.store.set_fact("teaching", serial, recording and [recording.name, recording.after_entry])
    return visit.done("Recording. Begin by opening the app.", link("phone", device=serial))


@pages.get("teach")
def review(visit: Visit) -> Response:
    serial = _taught_on(visit)
    try:
        draft = recorded_so_far(visit.home, serial)
    except RoutineError:
        return visit.page("teach.html", serial=serial, name=holding(visit.home, serial).lesson, code="", params={})
    code = draft.content.code
    return visit.page(
        "teach.html", serial=serial, name=draft.name, code=code, params=params.defaults(code), draft=draft
    )


@pages.post("teach/save")
def save(visit: Visit) -> Response:
    names = {old: _as_name(new) for old, new in visit.starting_with("name:").items()}
    tapped = {_as_name(name): value for value, name in visit.starting_with("tapped:").items() if name.strip()}
    serial = _taught_on(visit)
    routine, _ = stop_recording(visit.home, serial, tapped, names=names, incomplete=bool(visit["incomplete"]))
    _end_lesson(visit, serial)
    request_approval(visit.home, routine)
    return visit.done(f"Saved version {routine.version}. Read it, then approve it.", link(f"routines/{routine.name}"))


@pages.post("teach/discard")
def discard(visit: Visit) -> Response:
    visit.home.recordings.end(serial := _taught_on(visit))
    _end_lesson(visit, serial)
    return visit.done("The recording was dropped.", link("phone", device=serial))


def _as_name(typed: str) -> str:
    return "_".join(typed.replace("-", " ").split())


def _taught_on(visit: Visit) -> str:
    serial = visit["device"] or named_phone(visit).serial
    if holding(visit.home, serial).lesson is None:
        raise RoutineError("Nothing is being taught on this phone.", "Press Record on the Phone page.")
    return serial


def _end_lesson(visit: Visit, serial: str) -> None:
    """Unlike handing back, this does not say that the owner has done what an agent asked of them."""
    with visit.home.store.transaction(durable=True):
        for topic in ("teaching", "takeover"):
            visit.home.store.set_fact(topic, serial, None)
