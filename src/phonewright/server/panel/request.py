"""What every page of the panel is built on: the request, the phone that it is about, and the routing."""

import hmac
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any
from urllib.parse import parse_qsl, quote, unquote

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
from phonewright.server.panel.keys import COOKIE_SECONDS, PanelKeys
from phonewright.server.panel.phone_list import PhoneList
from phonewright.server.panel.templating import link, render
from phonewright.server.panel.wording import cause_of, in_words, plain

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Panel:
    """What all the panel's pages share."""

    home: Home
    address: Address
    #: The phone that is shown until the owner chooses another.
    device: str | None
    keys: PanelKeys
    frame_sources: dict[str, FrameSource] = field(default_factory=lambda: defaultdict(FrameSource))
    phone_list: PhoneList = field(default_factory=PhoneList)

    @cached_property
    def choice_cookie(self) -> str:
        """Its name. A server that is started for another phone shows that one first."""
        return f"{self.keys.cookie_name}_phone_{self.home.cipher.digest(self.device)[:6]}"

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

    @cached_property
    def listed_phones(self) -> dict[str, Listing]:
        """As `phones`, but never slow, and so perhaps out of date."""
        rows = self.panel.phone_list.latest(self.home.settings, self.panel.device)
        return {row.serial: row for row in rows if self.owner.reaches(row.serial)}

    @cached_property
    def chosen_serial(self) -> str:
        """The phone that this page is about. Empty if there is none."""
        remembered = unquote(self.request.cookies.get(self.panel.choice_cookie, ""))
        if serial := self["device"] or remembered or self.panel.device:
            return serial
        return _first_ready(self.listed_phones.values())

    def named_phone(self) -> Device:
        """The phone to act on. Every form names the one that its page showed, so this is never one of several."""
        serial = self["device"] or self.panel.device
        if serial is None and len(ready := [each.serial for each in self.phones() if each.ready]) == 1:
            serial = ready[0]
        return self._open(serial)

    def shown_phone(self) -> Device:
        """The phone that the owner has chosen, for a page to show."""
        # The quick list is empty while adb starts.
        self.chosen_serial = self.chosen_serial or _first_ready(self.phones())
        if not self.chosen_serial:
            raise DeviceUnavailable("No phone is attached.", Advice.ATTACH())
        return self._open(self.chosen_serial)

    def page(self, template: str, /, http_status: int = 200, **values: Any) -> Response:
        common = {
            "tab": self.tab,
            "csrf": self.panel.keys.csrf(self.cookie),
            "waiting": len(self.home.requests.open()),
            "chosen_phone": self.chosen_serial,
            "phone_modes": self._phone_modes(),
        }
        return self._remembering_phone(HTMLResponse(render(template, **common, **values), http_status))

    def done(self, message: str, page: str | None = None, **query: object) -> Response:
        """Goes on to `page`. With none, this page stays and shows the message."""
        location = None if page is None else link(page, **query)
        if wants_json(self.request):
            answer = JSONResponse({"status": "done", "message": message, "location": location})
            return self._remembering_phone(answer) if location else answer
        if location:
            return self._remembering_phone(RedirectResponse(location, 303))
        return self.page("message.html", title="Done", message=message)

    def failed(self, error: PhonewrightError) -> Response:
        status = 403 if error.status == "refused" else 400 if self.request.method == "POST" else 404
        said = in_words(error)
        if wants_json(self.request):
            return JSONResponse({"status": error.status, "message": said, "code": error.code}, status)
        is_form = self.request.method == "POST"
        title = "Nothing was changed" if is_form else "This cannot be shown"
        title = "It may have happened" if error.status == "unknown" else title
        return self.page("message.html", status, title=title, message=said, may_pass=not is_form)

    def _open(self, serial: str | None) -> Device:
        device = open_device(self.home.settings, serial)
        self.owner.check_reaches(device.serial)
        return device

    def _phone_modes(self) -> dict[str, str]:
        """Who has each phone. The chosen one is there even if it has gone, so that the choice never changes unseen."""
        listed = self.listed_phones
        return {
            serial: holding(self.home, serial).mode if serial in listed and listed[serial].ready else "offline"
            for serial in filter(None, [*listed, self.chosen_serial])
        }

    def _remembering_phone(self, response: Response) -> Response:
        """The one of several that is shown first counts as chosen. A refresh does not, or tabs would take turns."""
        is_a_choice = self["device"] or len(self.listed_phones) > 1
        if is_a_choice and not self["live"] and self.chosen_serial in self.listed_phones:
            serial = quote(self.chosen_serial, safe="")
            response.set_cookie(self.panel.choice_cookie, serial, COOKIE_SECONDS, path="/panel", httponly=True)
        return response


def _first_ready(rows: Collection[Listing]) -> str:
    return max(rows, key=lambda row: row.ready).serial if rows else ""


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
        raise OutcomeUnknown(
            cause_of(result.error) if result.error else plain(result.message),
            f"It may have reached the phone. {advice}",
        )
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
