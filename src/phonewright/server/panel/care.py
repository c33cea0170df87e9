"""Device care: the scan, and the owner's own changes."""

from contextlib import closing
from typing import Any

from starlette.responses import Response

from phonewright.actions.android import build
from phonewright.care import report
from phonewright.care.changes import BackgroundData, ForceStop, TrimCaches
from phonewright.care.scan import Scan
from phonewright.devices.protocol import Device
from phonewright.errors import PhonewrightError, Refused, UsageError
from phonewright.gate import Action, Gate, Result
from phonewright.policy.rules import Rules
from phonewright.server.panel.policy_words import AppNames
from phonewright.server.panel.request import Pages, PanelRequest, checked, holding
from phonewright.server.panel.setup_apps import installed_apps
from phonewright.server.panel.wording import absence_in_words
from phonewright.units import size_text

pages = Pages("care")

Change = ForceStop | BackgroundData | TrimCaches

_IN_THE_WAY = {"agent": "An agent is using {}.", "paused": "{} is paused."}
_BACKGROUND_DATA = {"restrict": "is kept off mobile data", "restore": "may use mobile data"}


@pages.get("care")
def scan(req: PanelRequest) -> Response:
    serial = req.chosen_serial
    listing = req.listed_phones.get(serial)
    held = holding(req.home, serial).mode
    frame: dict[str, Any] = {
        "serial": serial,
        "absence": None if listing and listing.ready else absence_in_words(serial, listing.state if listing else None),
        "in_the_way": _IN_THE_WAY.get(held, "").format(serial),
        "is_yours": held == "yours",
    }
    # A page that refreshes itself follows who has the phone, and does not scan it every second.
    if req["live"]:
        return req.page("care.html", scan=None, error=None, **frame)
    try:
        facts = _perform(req, req.shown_phone(), Scan()).value
        rules = Rules(req.home.policy(serial))
    except PhonewrightError as error:
        return req.page("care.html", scan=None, error=error, **frame)
    apps = facts["apps"] or []
    by_size = req["by"] != "traffic" and any(app["storage_bytes"] is not None for app in apps)
    return req.page(
        "care.html",
        scan=facts,
        apps=report.largest_first(apps) if by_size else apps,
        by_size=by_size,
        hidden={app["package"] for app in apps if rules.blocks(app["package"]) or rules.excludes(app["package"])},
        words=report,
        size=size_text,
        **frame,
    )


@pages.post("care/force-stop")
def force_stop(req: PanelRequest) -> Response:
    return _change(req, build(ForceStop, package=req["package"]))


@pages.post("care/background-data")
def background_data(req: PanelRequest) -> Response:
    return _change(req, build(BackgroundData, package=req["package"], change=req["change"]))


@pages.post("care/trim-caches")
def trim_caches(req: PanelRequest) -> Response:
    return _change(req, build(TrimCaches, free=req["free"]))


@pages.post("care/take-over")
def take_over(req: PanelRequest) -> Response:
    req.owner.take_over(serial := req.home.recognise(req.named_phone()))
    return req.done(f"{serial} is yours until you hand it back.")


@pages.post("care/hand-back")
def hand_back(req: PanelRequest) -> Response:
    serial = req["device"] or req.named_phone().serial
    if holding(req.home, serial).lesson:
        raise UsageError(f"A routine is being recorded on {serial}.", "Finish or discard it first.")
    req.owner.hand_back(serial)
    return req.done(f"Agents may use {serial} again.")


def _change(req: PanelRequest, action: Change) -> Response:
    device = req.named_phone()
    serial = req.home.recognise(device)
    # An agent may hold a phone for many idle minutes, so the owner is offered the phone and not made to wait.
    if obstacle := _IN_THE_WAY.get(holding(req.home, serial).mode):
        raise Refused(f"Nothing was changed. {obstacle.format(serial)}", "Take over first.")
    result = _perform(req, device, action)
    said = " ".join([_outcome(req, action, result, serial), *result.notes])
    return req.done(said, "care" if result.touched else None, device=serial, by=req["by"])


def _outcome(req: PanelRequest, action: Change, result: Result, serial: str) -> str:
    after = result.value["after"] or {}
    if isinstance(action, TrimCaches):
        did = "Trimmed the caches on" if result.touched else "There was no need to trim the caches on"
        return f"{did} {serial}." + (f" {size_text(after['free_bytes'])} is free." if after else "")
    name = AppNames(installed_apps(req)).of(action.package)
    if isinstance(action, BackgroundData):
        return f"On {serial}, {name} {_BACKGROUND_DATA[action.change]} in the background."
    if after["running"] is False:
        return f"Stopped {name} on {serial}."
    state = "It is running again." if after["running"] else "The phone does not say whether it did."
    return f"Told {serial} to stop {name}. {state}"


def _perform(req: PanelRequest, device: Device, action: Action) -> Result:
    """The owner need not take over a phone that is free."""
    takes_turns = not req.home.store.is_taken_over(device.serial)
    with closing(Gate(req.home, device, viewer="owner", owner=req.owner, takes_turns=takes_turns)) as gate:
        return checked(gate.perform(action), "Reload this page to see.")
