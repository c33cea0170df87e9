"""Device care: the scan, and the owner's own changes."""

from contextlib import closing

from starlette.responses import Response

from phonewright.actions.android import build
from phonewright.care import report
from phonewright.care.changes import BackgroundData, ForceStop, TrimCaches
from phonewright.care.scan import Scan
from phonewright.devices.protocol import Device
from phonewright.errors import PhonewrightError
from phonewright.gate import Action, Gate, Result
from phonewright.server.panel.request import Pages, PanelRequest, checked
from phonewright.units import size_text

pages = Pages("care")


@pages.get("care")
def scan(req: PanelRequest) -> Response:
    serial = req["device"]
    phones = req.phones()
    try:
        serial = (device := req.shown_phone()).serial
        facts = _perform(req, device, Scan()).value
    except PhonewrightError as error:
        return req.page("care.html", scan=None, error=error, serial=serial, phones=phones)
    return req.page("care.html", scan=facts, words=report, size=size_text, serial=serial, phones=phones)


@pages.post("care/force-stop")
def force_stop(req: PanelRequest) -> Response:
    return _change(req, build(ForceStop, package=req["package"]))


@pages.post("care/background-data")
def background_data(req: PanelRequest) -> Response:
    return _change(req, build(BackgroundData, package=req["package"], change=req["change"]))


@pages.post("care/trim-caches")
def trim_caches(req: PanelRequest) -> Response:
    return _change(req, build(TrimCaches, free=req["free"]))


def _change(req: PanelRequest, action: Action) -> Response:
    device = req.named_phone()
    result = _perform(req, device, action)
    return req.done(" ".join([result.message, *result.notes]), "care" if result.touched else None, device=device.serial)


def _perform(req: PanelRequest, device: Device, action: Action) -> Result:
    """The owner need not take the phone over for this, but then waits for it like anyone else."""
    takes_turns = not req.home.store.is_taken_over(device.serial)
    with closing(Gate(req.home, device, viewer="owner", owner=req.owner, takes_turns=takes_turns)) as gate:
        return checked(gate.perform(action), "Reload this page to see.")
