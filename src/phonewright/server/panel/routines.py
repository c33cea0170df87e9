"""Routines: their versions and approval, the editing of their steps, and looking after them."""

import ast
import base64
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from starlette.responses import Response

from phonewright.errors import PhonewrightError, RoutineError, SecretError, UsageError
from phonewright.gate import Home
from phonewright.routines import archive, housekeeping, overview, params, saving
from phonewright.routines.approval import request_approval
from phonewright.routines.editing import Editor
from phonewright.routines.library import Library
from phonewright.routines.replay.history import Run, Runs
from phonewright.routines.routine import Content, Routine, checked_name
from phonewright.routines.schedules.fit import schedules_broken_by
from phonewright.routines.summary import missing_secrets
from phonewright.server.panel.request import Pages, PanelRequest
from phonewright.server.panel.review import review_of
from phonewright.server.panel.run_state import state_of
from phonewright.server.panel.schedules import shown_schedules
from phonewright.server.panel.wireframe import wireframe
from phonewright.store.routine_approvals import Consents
from phonewright.textfile import as_saved

pages = Pages("routines")

_RUNS_SHOWN = 10


@pages.get("routines")
def listing(req: PanelRequest) -> Response:
    rows = [_row(req, name) for name in req.library.names()]
    return req.page("routines.html", rows=rows)


@pages.get("routines/{name}")
def one(req: PanelRequest) -> Response:
    home = req.home
    library = req.library
    routine = named_routine(req)
    name = routine.name
    runs = Runs(home)
    return req.page(
        "routine.html",
        review=review_of(req, routine),
        about=ast.get_docstring(params.parse(routine.code)),
        is_declined=library.is_declined(routine),
        in_use=library.latest_approved(name),
        newer=_waiting_version(library, name),
        versions=[(v, library.is_approved(library.get(name, v))) for v in library.versions(name)[::-1]],
        missing=missing_secrets(home, routine),
        params=params.defaults(routine.code) or {},
        consents=Consents(home.store).of(name, routine.digest),
        schedules=shown_schedules(req, name),
        runs=[
            (run, runs.began(run), state_of(home, run), _values(home, run))
            for run in runs.last_of_each_series(name, _RUNS_SHOWN)
        ],
    )


@pages.get("routines/{name}/targets/{number}")
def target(req: PanelRequest) -> Response:
    for recorded in req.library.memory(named_routine(req)).targets[req.number("number") :][:1]:
        mark = recorded.element.box if recorded.element else None
        return Response(wireframe(req.home.scrubber().screen(recorded.screen), mark), media_type="image/svg+xml")
    raise RoutineError("Nothing is remembered of that step.")


@pages.post("routines/{name}/approve")
def approve(req: PanelRequest) -> Response:
    routine = read_version(req)
    if req["answer"] == "deny":
        req.owner.decline_routine(routine.name, routine.digest)
        return req.done(f"Version {routine.version} will not run.", f"routines/{routine.name}")
    saving.check(routine)
    req.owner.approve_routine(routine.name, routine.digest)
    return req.done(f"Approved version {routine.version}.", f"routines/{routine.name}")


@pages.post("routines/{name}/revoke")
def revoke(req: PanelRequest) -> Response:
    name = req.library.get(req["name"]).name
    Consents(req.home.store).take_back_all(name)
    if req["only"] == "consents":
        return req.done("Every risky step will ask again.", f"routines/{name}")
    req.home.routine_approvals.revoke(name)
    return req.done("No version is approved now.", f"routines/{name}")


@pages.post("routines/{name}/steps/{line}")
def edit_step(req: PanelRequest) -> Response:
    editor = Editor(req.library, read_version(req))
    line = req.number("line")
    match req["change"]:
        case "remove":
            return saved(req, editor.remove(line))
        case "text":
            return saved(req, editor.change_text(line, req["text"]))
        case "parameter":
            return saved(req, editor.make_parameter(line, as_name(req["parameter"])))
    raise UsageError("The change is one of: remove, text, parameter.")


@pages.post("routines/{name}/code")
def edit_code(req: PanelRequest) -> Response:
    old = read_version(req)
    content = Content(as_saved(req["code"]), old.memory_text, old.images)
    return saved(req, saving.save_content(req.library, old.name, content))


@pages.post("routines/{name}/revert")
def revert(req: PanelRequest) -> Response:
    earlier = read_version(req)
    if broken := schedules_broken_by(req.home, earlier, as_newest=True):
        raise RoutineError(f"That version does not fit {'; '.join(broken)}.", "Change or remove the schedule first.")
    restored = housekeeping.revert(req.owner, earlier)
    if not req.library.is_approved(restored):
        return saved(req, restored)
    return req.done(f"Version {earlier.version} is in use again, as {restored.version}.", f"routines/{restored.name}")


@pages.post("routines/{name}/rename")
def rename(req: PanelRequest) -> Response:
    new = routine_name(req["new"])
    callers = housekeeping.rename(req.owner, req["name"], new)
    return req.done(f"Renamed. So are the calls in {', '.join(callers)}." if callers else "Renamed.", f"routines/{new}")


@pages.post("routines/{name}/delete")
def delete(req: PanelRequest) -> Response:
    # A version that cannot be read must not keep the routine from being deleted.
    name = checked_name(req["name"]) if req.library.versions(req["name"]) else req.library.get(req["name"]).name
    housekeeping.delete(req.owner, name)
    return req.done(f"Deleted {name}.", "routines")


@pages.get("routines/{name}/export")
def export(req: PanelRequest) -> Response:
    routine = named_routine(req)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(routine.name)}.zip"}
    return Response(archive.zipped(req.library, routine), media_type="application/zip", headers=headers)


@pages.post("import")
def import_file(req: PanelRequest) -> Response:
    content, file_name = uploaded(req)
    name = routine_name(req["name"].strip() or PurePosixPath(file_name).stem)
    if req.library.versions(name) and not req["again"]:
        raise RoutineError(f"There is a routine {name} already.", "Give another name, or add this as its new version.")
    return saved(req, archive.import_file(req.library, name, content, file_name))


def saved(req: PanelRequest, routine: Routine) -> Response:
    said = f"Saved version {routine.version}. Read it, then approve it."
    if req.library.is_approved(routine):
        said = f"Version {routine.version} is the same as one that you have approved."
    else:
        # The owner has made it themselves, though they may once have said no to the same.
        req.home.store.declined_versions.set(f"{routine.name}/{routine.digest}", None)
        request_approval(req.home, routine)
    return req.done(said, f"routines/{routine.name}", version=routine.version)


def named_routine(req: PanelRequest) -> Routine:
    """Unless a version is named, the one in use: a newer one takes its place only once it is approved."""
    library = req.library
    if req["version"]:
        return library.get(req["name"], req.number("version"))
    return library.latest_approved(req["name"]) or library.current(req["name"])


def read_version(req: PanelRequest) -> Routine:
    """The very version that the page showed."""
    routine = req.library.get(req["name"], req.number("version"))
    if routine.digest != req["digest"]:
        raise RoutineError("It has been edited since this page was loaded.", "Reload, and read it again.")
    return routine


def uploaded(req: PanelRequest) -> tuple[bytes, str]:
    """The page's script sends a chosen file as a field."""
    try:
        content = base64.urlsafe_b64decode(req["file"])
    except ValueError:
        content = b""
    if not content:
        raise UsageError("No file was chosen, or it is empty.", "Choose one.")
    return content, req["file_name"] or "The file"


def routine_name(typed: str) -> str:
    return checked_name("-".join(typed.split()))


def as_name(typed: str) -> str:
    return "_".join(typed.replace("-", " ").split())


def _values(home: Home, run: Run) -> list[object]:
    with suppress(SecretError):
        return (
            [] if run.origin.rows else [each for each in home.scrubber().data(Runs(home).values(run)).values() if each]
        )
    return []


def _waiting_version(library: Library, name: str) -> tuple[int, bool] | None:
    """The newest version, if the owner has yet to answer about it, and whether it is a repair."""
    latest = library.get(name)
    is_answered = library.is_approved(latest) or library.is_declined(latest)
    return None if is_answered else (latest.version, bool(library.repair_of(latest)))


def _row(req: PanelRequest, name: str) -> dict[str, Any]:
    """One routine that cannot be read must not hide the others."""
    library = req.library
    try:
        routine = library.latest_approved(name) or library.current(name)
        last = Runs(req.home).latest(name)
        return overview.standing(req.home, routine) | {
            "problem": None,
            "can_run": library.is_approved(routine),
            "newer": _waiting_version(library, name),
            "takes_params": bool(params.defaults(routine.code)),
            "schedules": shown_schedules(req, name),
            "last": last,
            "state": last and state_of(req.home, last),
        }
    except PhonewrightError as error:
        return {"name": name, "problem": error}
