"""The live phone: watching it, pausing agents, taking over and handing back."""

import os
import shutil
import subprocess
import threading

from starlette.responses import JSONResponse, Response

from phonewright.devices.android.backend import adb_server
from phonewright.devices.backends import backend_of
from phonewright.devices.connection import is_loopback
from phonewright.devices.protocol import Capability
from phonewright.errors import DeviceUnavailable, PhonewrightError, UsageError
from phonewright.server.address import host_name
from phonewright.server.panel.request import Pages, PanelRequest, holding

pages = Pages()

_STEPS_SHOWN = 6


@pages.get("phone")
def phone(req: PanelRequest) -> Response:
    try:
        device = req.shown_phone()
    except DeviceUnavailable as error:
        return req.page("no_phone.html", error=error, phones=req.phones(), serial=req["device"])
    return req.page(
        "phone.html",
        serial=device.serial,
        phones=req.phones(),
        holding=holding(req.home, device.serial),
        can={each.value for each in device.capabilities},
        keys={each.value for each in device.keys},
        secrets=req.home.vault.all(),
        asked=[each for each in req.home.requests.open() if each.kind == "handoff" and each.serial == device.serial],
        has_scrcpy=_scrcpy(req) is not None and backend_of(device.serial) is None,
    )


@pages.get("phone/state")
def state(req: PanelRequest) -> Response:
    device = req.named_phone()
    held = holding(req.home, device.serial)
    recording = req.home.recordings.on(device.serial)
    entries = req.home.trace.latest(_STEPS_SHOWN * 4, device.serial)
    if held.lesson and recording:
        entries = [each for each in entries if each.id and each.id > recording.after_entry and not each.preparatory]
    steps = [each.message for each in entries if each.touched and each.seconds is not None][-_STEPS_SHOWN:]
    facts = {"mode": held.mode, "steps": req.home.scrubber().data(steps)}
    try:
        frame = req.panel.frame_sources[device.serial].latest(req.owner, device)
    except PhonewrightError as error:
        return JSONResponse(facts | {"frame": None, "note": f"{error.message} {error.remedy}"})
    note = ""
    if frame.seen.layout:
        note = "This app blocks screenshots, so its layout is drawn instead."
    elif frame.seen.is_black:
        note = "The screen is off, or this app blocks screenshots."
    return JSONResponse(facts | {"frame": frame.id, "size": frame.seen.size, "note": note})


@pages.get("phone/apps")
def apps(req: PanelRequest) -> Response:
    device = req.named_phone()
    installed = device.apps(named=True) if Capability.APPS in device.capabilities else []
    named = sorted((next(iter(app.names), app.package), app.package) for app in installed)
    return JSONResponse([{"name": name, "package": package} for name, package in named])


@pages.get("frames/{frame}")
def picture(req: PanelRequest) -> Response:
    if (frame := req.panel.frame(req["frame"])) is None:
        raise UsageError("That frame is no longer kept.")
    return Response(frame.picture, media_type=frame.media_type)


@pages.post("phone/take-over")
def take_over(req: PanelRequest) -> Response:
    req.owner.take_over(serial := req.named_phone().serial)
    return req.done("The phone is yours. No agent can use or see it.", "phone", device=serial)


@pages.post("phone/hand-back")
def hand_back(req: PanelRequest) -> Response:
    # A phone that has gone away can still be handed back.
    serial = req["device"] or req.named_phone().serial
    if lesson := holding(req.home, serial).lesson:
        raise UsageError(f"{lesson} is still being recorded.", "Save or discard it first.")
    req.owner.hand_back(serial)
    return req.done("Agents may use the phone again.", "phone", device=serial)


@pages.post("phone/pause")
def pause(req: PanelRequest) -> Response:
    req.owner.pause(serial := req.named_phone().serial, paused=True)
    return req.done("Paused. An action that has begun will finish.", "phone", device=serial)


@pages.post("phone/resume")
def resume(req: PanelRequest) -> Response:
    req.owner.pause(serial := req["device"] or req.named_phone().serial, paused=False)
    return req.done("Resumed.", "phone", device=serial)


@pages.post("phone/pop-out")
def pop_out(req: PanelRequest) -> Response:
    serial = req.named_phone().serial
    program = _scrcpy(req)
    if program is None or backend_of(serial):
        raise UsageError("That needs an Android phone, scrcpy, and a browser on the server's own computer.")
    server = adb_server(req.home.settings, serial)
    ours = {name: value for name, value in os.environ.items() if not name.startswith("PHONEWRIGHT_")}
    process = subprocess.Popen(
        [program, f"--serial={serial}"],
        env=ours | {"ADB_SERVER_SOCKET": f"tcp:{server.host}:{server.port}"},
        stdin=subprocess.DEVNULL,
    )
    try:
        has_failed = process.wait(1) != 0
    except subprocess.TimeoutExpired:
        has_failed = False
        threading.Thread(target=process.wait, daemon=True).start()
    if has_failed:
        raise UsageError("scrcpy did not start.", "Its reason is in the server's terminal.")
    return req.done("scrcpy is opening in a window of its own.")


def _scrcpy(req: PanelRequest) -> str | None:
    """Its window opens on the server's screen, which is of no use to someone elsewhere."""
    client = req.request.client
    is_here = client and is_loopback(client.host) and is_loopback(host_name(req.request.headers["host"]))
    return shutil.which("scrcpy") if is_here else None
