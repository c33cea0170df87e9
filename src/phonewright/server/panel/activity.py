"""The trace as timelines, and the screens and pictures that every page shows."""

import re
from contextlib import suppress
from dataclasses import replace

from starlette.responses import Response

from phonewright.care.scan import Scan
from phonewright.errors import RequestError, UsageError
from phonewright.gate import Home
from phonewright.policy.secrets.masking import Scrubber
from phonewright.routines.replay.history import Runs
from phonewright.screen import Box
from phonewright.screen.render import render
from phonewright.server.panel.request import Pages, PanelRequest
from phonewright.server.panel.templating import link
from phonewright.server.panel.wireframe import wireframe
from phonewright.server.panel.wording import in_words
from phonewright.store import Decision, Entry

pages = Pages("activity")

_PAGE = 60
#: A longer silence than this starts a new timeline.
_GAP_SECONDS = 300
_MARKER = 60


@pages.get("activity")
def timelines(req: PanelRequest) -> Response:
    before = req.number("before") if req["before"] else None
    # Each look at the Care page is a scan.
    entries = req.home.trace.page(_PAGE + 1, before, without=Scan().action)
    older = entries[_PAGE - 1].id if len(entries) > _PAGE else None
    scrubber = req.home.scrubber()
    stretches = [
        (Runs(req.home).get(_routine_run(stretch[0]) or ""), [_shown(req.home, scrubber, entry) for entry in stretch])
        for stretch in _stretches(entries[:_PAGE])
    ]
    return req.page("activity.html", stretches=stretches, older=older, is_latest=not req["before"])


@pages.get("activity/{entry}")
def step(req: PanelRequest) -> Response:
    home = req.home
    if (entry := home.trace.entry(req.number("entry"))) is None:
        raise UsageError("That step is no longer kept.")
    screens = [
        (moment, link(f"screens/{digest}", mark=mark), home.scrubber().text(render(screen)))
        for moment, digest, mark in (("Before", entry.before, _target_box(home, entry)), ("After", entry.after, ""))
        if (screen := home.screens.load(digest))
    ]
    return req.page(
        "step.html", entry=_shown(home, home.scrubber(), entry), screens=screens, run=Runs(home).get(entry.run or "")
    )


@pages.get("screens/{digest}")
def drawing(req: PanelRequest) -> Response:
    if (screen := req.home.screens.load(req["digest"])) is None:
        raise UsageError("That screen is no longer kept.")
    edges = re.fullmatch(",".join([r"(-?\d{1,6})"] * 4), req["mark"], re.ASCII)
    mark = Box(*map(int, edges.groups())) if edges else None
    return Response(wireframe(req.home.scrubber().screen(screen), mark), media_type="image/svg+xml")


@pages.get("pictures/{name}")
def picture(req: PanelRequest) -> Response:
    file = req.home.store.folder("screenshots") / req["name"]
    if not (re.fullmatch(r"[0-9a-f-]{1,40}\.png", req["name"]) and file.exists()):
        raise UsageError("That screenshot is no longer kept.")
    return Response(file.read_bytes(), media_type="image/png")


def _stretches(latest_first: list[Entry]) -> list[list[Entry]]:
    """Groups entries into timelines. The latest comes first, among them and in each."""
    stretches: list[list[Entry]] = []
    open_on: dict[str, list[Entry]] = {}
    for entry in latest_first:
        later = open_on.get(entry.serial)
        if later and _routine_run(later[-1]) == _routine_run(entry) and later[-1].at - entry.at < _GAP_SECONDS:
            later.append(entry)
        else:
            open_on[entry.serial] = [entry]
            stretches.append(open_on[entry.serial])
    return stretches


def _routine_run(entry: Entry) -> str | None:
    return entry.run if entry.run_kind == "routine" else None


def _shown(home: Home, scrubber: Scrubber, entry: Entry) -> dict[str, object]:
    """An entry for a template, scrubbed again because a value may have been made a secret since."""
    decisions = [
        (each.kind, in_words(each._replace(detail=scrubber.text(each.detail))))
        for each in entry.decisions
        if each != Decision("allowed") and each.kind not in ("asked", "approved")
    ]
    requests = []
    for request_id in sorted(entry.details_of("asked") | entry.details_of("approved")):
        with suppress(RequestError):
            requests.append(home.requests.get(request_id))
    plain = {name: getattr(entry, name) for name in ("id", "at", "serial", "status", "seconds", "after", "touched")}
    return plain | {
        "verb": entry.verb,
        "message": step_in_words(scrubber, entry),
        "decisions": decisions,
        "requests": requests,
    }


def step_in_words(scrubber: Scrubber, entry: Entry) -> str:
    """Scrubbed first, since a secret is known by its exact characters."""
    action = scrubber.data(entry.action) | {"action": entry.verb}
    return in_words(replace(entry, message=scrubber.text(entry.message), action=action))


def _target_box(home: Home, entry: Entry) -> str:
    if not entry.targets or (screen := home.screens.load(entry.before)) is None:
        return ""
    x, y = entry.targets[0]["point"]
    index = entry.targets[0]["element"]
    around = Box(x - _MARKER, y - _MARKER, x + _MARKER, y + _MARKER)
    return ",".join(map(str, next((each.box for each in screen.elements if each.index == index), around)))
