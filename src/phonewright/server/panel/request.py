"""What every page of the panel is built on: the request, the phone that it is about, and the routing."""

import hmac
import logging
import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from phonewright.advice import Advice
from phonewright.devices.discovery import all_phones, means_simulator, open_device
from phonewright.devices.protocol import Device, Listing
from phonewright.errors import DeviceUnavailable, InternalError, OutcomeUnknown, PhonewrightError, Refused, UsageError
from phonewright.gate import Home, Owner, Result
from phonewright.gate.lease import Lease
from phonewright.routines.library import EVERY_PHONE, Library
from phonewright.server.address import Address
from phonewright.server.middleware import bearer_token
from phonewright.server.panel.frames import Frame, FrameSource
from phonewright.server.panel.keys import PanelKeys
from phonewright.server.panel.templating import in_panel_terms, link, render

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Panel:
    """What all the panel's pages share."""

    home: Home
    address: Address
    #: The phone that is shown first.
    device: str | None
    keys: PanelKeys
    frame_sources: dict[str, FrameSource] = field(default_factory=lambda: defaultdict(FrameSource))

    def frame(self, frame_id: str) -> Frame | None:
        return next(filter(None, (source.frame(frame_id) for source in list(self.frame_sources.values()))), None)


class PanelRequest:
    """One request of the signed-in owner's: its fields, its phone, and the ways to answer it."""

    def __init__(self, panel: Panel, tab: str, request: Request, body: bytes) -> None:
        self.panel = panel
        self.tab = tab
        self.home = panel.home
        self.request = request
        #: A form's fields, or else the query's; and the parts of the path.
        self.fields = form_fields(body) if request.method == "POST" else dict(request.query_params)
        self.fields |= request.path_params
        self.cookie = request.cookies.get(panel.keys.cookie_name, "")

    @cached_property
    def owner(self) -> Owner:
        return Owner.signed_in(self.home, is_proven=self.panel.keys.is_proof(self.cookie, bearer_token(self.request)))

    @cached_property
    def library(self) -> Library:
        """Where there are other phones, what was approved only for the simulator must not pass for approved."""
        is_for_simulator = not self.owner.is_proven or means_simulator(self.home.settings, self.panel.device)
        return Library(self.home, "" if is_for_simulator else EVERY_PHONE)

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def number(self, name: str) -> int:
        if not re.fullmatch(r"\d{1,15}", self[name].strip(), re.ASCII):
            raise UsageError(f"{name.replace('_', ' ').capitalize()} must be a whole number.")
        return int(self[name])

    def starting_with(self, prefix: str) -> dict[str, str]:
        return {name.removeprefix(prefix): value for name, value in self.fields.items() if name.startswith(prefix)}

    def phones(self) -> list[Listing]:
        with suppress(DeviceUnavailable):
            return [row for row in all_phones(self.home.settings, self.panel.device) if self.owner.reaches(row.serial)]
        return []

    def named_phone(self) -> Device:
        """The phone to act on, which is never one of several by default."""
        serial = self["device"] or self.panel.device
        if serial is None and len(ready := [each.serial for each in self.phones() if each.ready]) == 1:
            serial = ready[0]
        device = open_device(self.home.settings, serial)
        self.owner.check_reaches(device.serial)
        return device

    def shown_phone(self) -> Device:
        if self["device"] or self.panel.device:
            return self.named_phone()
        if not (phones := self.phones()):
            raise DeviceUnavailable("No phone is attached.", Advice.ATTACH())
        return open_device(self.home.settings, max(phones, key=lambda each: each.ready).serial)

    def page(self, template: str, /, http_status: int = 200, **values: Any) -> Response:
        common = {"csrf": self.panel.keys.csrf(self.cookie), "waiting": len(self.home.requests.open())}
        return HTMLResponse(render(template, tab=self.tab, **common, **values), http_status)

    def done(self, message: str, page: str | None = None, **query: object) -> Response:
        """Goes on to `page`. With none, this page stays and shows the message."""
        location = None if page is None else link(page, **query)
        if wants_json(self.request):
            return JSONResponse({"status": "done", "message": message, "location": location})
        if location:
            return RedirectResponse(location, 303)
        return self.page("message.html", title="Done", message=message, remedy="")

    def failed(self, error: PhonewrightError) -> Response:
        status = 403 if error.status == "refused" else 400 if self.request.method == "POST" else 404
        if wants_json(self.request):
            said = " ".join(filter(None, [error.message, in_panel_terms(error.remedy)]))
            return JSONResponse({"status": error.status, "message": said, "code": error.code}, status)
        title = "Nothing was changed" if self.request.method == "POST" else "This cannot be shown"
        title = "It may have happened" if error.status == "unknown" else title
        return self.page("message.html", status, title=title, message=error.message, remedy=error.remedy)


Handler = Callable[[PanelRequest], Response]


@dataclass
class Pages:
    """The handlers of one tab. Each is run in a thread, and each POST is checked for forgery first."""

    tab: str = ""
    _handlers: list[tuple[str, str, Handler]] = field(default_factory=list)

    def get(self, path: str) -> Callable[[Handler], Handler]:
        return partial(self._add, "GET", path)

    def post(self, path: str) -> Callable[[Handler], Handler]:
        return partial(self._add, "POST", path)

    def routes(self, panel: Panel) -> list[Route]:
        async def serve(handler: Handler, request: Request) -> Response:
            return await run_in_threadpool(
                _serve, handler, PanelRequest(panel, self.tab, request, await request.body())
            )

        return [Route(path, partial(serve, handler), methods=[method]) for method, path, handler in self._handlers]

    def _add(self, method: str, path: str, handler: Handler) -> Handler:
        self._handlers.append((method, f"/panel/{path}", handler))
        return handler


def checked(result: Result, advice: str) -> Result:
    """Raises its error, if any. `advice` is for an unknown outcome."""
    if result.status == "unknown":
        raise OutcomeUnknown(result.message, f"It may have reached the phone. {advice}")
    if result.error:
        raise result.error
    return result


def form_fields(body: bytes) -> dict[str, str]:
    return dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))


def wants_json(request: Request) -> bool:
    return "application/json" in request.headers.get("accept", "")


def _serve(handler: Handler, req: PanelRequest) -> Response:
    keys = req.panel.keys
    try:
        is_from_our_page = hmac.compare_digest(req["csrf"].encode(), keys.csrf(req.cookie).encode())
        # A browser adds a cookie by itself, but never a token.
        if req.request.method == "POST" and not (is_from_our_page or keys.is_token(bearer_token(req.request))):
            raise Refused("This page is from before you last signed in.", "Reload it, and try again.")
        return handler(req)
    except PhonewrightError as error:
        return req.failed(error)
    except Exception as error:
        _log.exception("The panel failed")
        response = req.failed(InternalError.of(error))
        response.status_code = 500
        return response


@dataclass(frozen=True)
class Holding:
    """Who has a phone now."""

    #: "teaching", "yours", "paused", "agent" or "idle"
    mode: str
    #: The name of the routine that is being taught, even if the phone has since been handed back.
    lesson: str | None


def holding(home: Home, serial: str) -> Holding:
    recording = home.recordings.on(serial)
    lease = Lease(home.store, serial)
    is_taught = recording is not None and home.store.lessons.get(serial) == (recording.name, recording.after_entry)
    lesson = recording.name if recording and is_taught else None
    if home.store.is_taken_over(serial):
        return Holding("teaching" if lesson else "yours", lesson)
    return Holding("paused" if lease.is_paused else "agent" if lease.is_held() else "idle", lesson)
