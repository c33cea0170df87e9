"""The live phone: watching it, taking it over, and sending input through the gate."""

import os
import shutil
import subprocess
import threading
from contextlib import closing
from typing import Any

from starlette.responses import JSONResponse, Response

from phonewright.actions import parse_action
from phonewright.actions.owner import ByHand
from phonewright.devices.android.backend import adb_server
from phonewright.devices.backends import backend_of
from phonewright.devices.connection import is_loopback
from phonewright.devices.inputs import Key
from phonewright.devices.protocol import Capability
from phonewright.errors import DeviceUnavailable, OffScreen, PhonewrightError, UsageError
from phonewright.gate import Action, Gate
from phonewright.screen import Box, Point
from phonewright.server.address import host_name
from phonewright.server.panel.request import Pages, PanelRequest, checked, holding
from phonewright.server.panel.teaching import as_taught, raw_input

pages = Pages("phone")

_STEPS_SHOWN = 6
_AT_A_POINT = ("tap", "long_press", "swipe")
_VERBS = (*_AT_A_POINT, "key", "type_text", "type_secret", "wait_for_otp", "open_app")
_CODE_SECONDS = 30


@pages.get("phone")
def live_view(req: PanelRequest) -> Response:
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
    req.owner.take_over(serial := req.home.recognise(req.named_phone()))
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
    req.owner.pause(serial := req.home.recognise(req.named_phone()), paused=True)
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


@pages.post("phone/input")
def send(req: PanelRequest) -> Response:
    device = req.named_phone()
    action = _asked(req)
    source = req.panel.frame_sources[device.serial]
    with source.input_lock, closing(Gate(req.home, device, viewer="owner", owner=req.owner)) as gate:
        gate.hold()
        if holding(req.home, device.serial).lesson:
            action = as_taught(gate, action)
        elif raw := raw_input(action):
            action = ByHand(what=raw)
        if req["action"] in _AT_A_POINT:
            source.check_unchanged(req.owner, device, req["frame"], _point(req, ""))
        elif req["action"] in ("type_text", "type_secret", "wait_for_otp") or req["key"] == Key.ENTER:
            # These go to whichever window is in front, so only that has to be the same.
            source.check_unchanged(req.owner, device, req["frame"], None)
        try:
            result = gate.perform(action)
        finally:
            source.note_input()
    said = checked(result, "Look before you do it again.").message
    return req.done(" ".join([said, *result.notes]))


def _asked(req: PanelRequest) -> Action:
    verb = req["action"]
    if verb not in _VERBS:
        raise UsageError(f"The action is one of: {', '.join(_VERBS)}.")
    given: dict[str, Any] = {name: req[name] for name in ("key", "text", "name", "app") if name in req.fields}
    if verb in ("tap", "long_press"):
        given["at"] = _point(req, "")
    elif verb == "swipe":
        given |= {"start": _point(req, ""), "end": _point(req, "to_"), "seconds": req["seconds"] or 0.3}
    elif verb == "wait_for_otp":
        given |= {"enter": True, "timeout": _CODE_SECONDS}
    return parse_action(given | {"action": verb})


def _point(req: PanelRequest, prefix: str) -> Point:
    point = (req.number(f"{prefix}x"), req.number(f"{prefix}y"))
    frame = req.panel.frame(req["frame"])
    if frame and not Box(0, 0, *frame.seen.size).holds(point):
        raise OffScreen("That point is off the screen.")
    return point
