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
from phonewright.devices.inputs import Key, Stroke
from phonewright.devices.protocol import Capability
from phonewright.errors import DeviceUnavailable, Interrupted, OffScreen, PhonewrightError, UsageError
from phonewright.gate import Action, Gate
from phonewright.gate.hooks import Cancellable
from phonewright.routines.record.recorder import recorded_steps
from phonewright.screen import Box, Point
from phonewright.server.address import host_name
from phonewright.server.panel.activity import step_in_words
from phonewright.server.panel.lessons import aim_of
from phonewright.server.panel.request import Pages, PanelRequest, checked, holding
from phonewright.server.panel.requests import Card, card
from phonewright.server.panel.teaching import as_taught, raw_input
from phonewright.server.panel.wording import absence_in_words, in_words

pages = Pages("phone")

_STEPS_SHOWN = 6
_AT_A_POINT = ("tap", "long_press", "swipe")
_VERBS = (*_AT_A_POINT, "key", "type_text", "type_secret", "wait_for_otp", "open_app")
_CODE_SECONDS = 30


@pages.get("phone")
def live_view(req: PanelRequest) -> Response:
    try:
        device = req.shown_phone()
    except DeviceUnavailable:
        return _absent(req, req.chosen_serial)
    return req.page(
        "phone.html",
        serial=device.serial,
        holding=(held := holding(req.home, device.serial)),
        aim=aim_of(req, device.serial) if held.lesson else None,
        can={each.value for each in device.capabilities},
        keys={each.value for each in device.keys},
        secrets=req.home.vault.all(),
        cards=_asked_for(req, device.serial),
        code_seconds=_CODE_SECONDS,
        has_scrcpy=_scrcpy(req) is not None and backend_of(device.serial) is None,
    )


def _absent(req: PanelRequest, serial: str) -> Response:
    listing = req.listed_phones.get(serial)
    problem, remedy = absence_in_words(serial, listing.state if listing else None)
    held = holding(req.home, serial) if serial else None
    cards = _asked_for(req, serial)
    return req.page("no_phone.html", problem=problem, remedy=remedy, serial=serial, holding=held, cards=cards)


def _asked_for(req: PanelRequest, serial: str) -> list[Card]:
    """What agents have asked the owner to do on this phone."""
    return [card(req, each) for each in req.owner.handoffs(serial)]


@pages.get("phone/state")
def state(req: PanelRequest) -> Response:
    device = req.named_phone()
    held = holding(req.home, device.serial)
    recording = req.home.recordings.on(device.serial)
    entries = req.home.trace.latest(_STEPS_SHOWN * 4, device.serial)
    if held.lesson and recording:
        entries = [each for each in entries if each.id and each.id > recording.after_entry and not each.preparatory]
        if req.home.recordings.notes(device.serial).left_out:
            entries = [each.entry for each in recorded_steps(req.home, device.serial)]
    made = [each for each in entries if each.touched and each.seconds is not None][-_STEPS_SHOWN:]
    scrubber = req.home.scrubber()
    facts = {"mode": held.mode, "steps": [step_in_words(scrubber, each) for each in made]}
    try:
        frame = req.panel.frame_sources[device.serial].latest(req.owner, device)
    except PhonewrightError as error:
        return JSONResponse(facts | {"frame": None, "note": in_words(error)})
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
    return req.done(f"{serial} is yours. No agent can use or see it.", "phone", device=serial)


@pages.post("phone/hand-back")
def hand_back(req: PanelRequest) -> Response:
    # A phone that has gone away can still be handed back.
    serial = req["device"] or req.named_phone().serial
    if lesson := holding(req.home, serial).lesson:
        raise UsageError(f"{lesson} is still being recorded.", "Save or discard it first.")
    req.owner.hand_back(serial)
    return req.done(f"Agents may use {serial} again.", "phone", device=serial)


@pages.post("phone/pause")
def pause(req: PanelRequest) -> Response:
    req.owner.pause(serial := req.home.recognise(req.named_phone()), paused=True)
    return req.done(f"Paused {serial}. An action that has begun will finish.", "phone", device=serial)


@pages.post("phone/resume")
def resume(req: PanelRequest) -> Response:
    req.owner.pause(serial := req["device"] or req.named_phone().serial, paused=False)
    return req.done(f"Resumed {serial}.", "phone", device=serial)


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
        raise UsageError("scrcpy did not start.", "Its reason is in Phonewright's log.")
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
    raw = raw_input(action)
    swipe = raw if isinstance(raw, Stroke) else None
    source = req.panel.frame_sources[device.serial]

    def check_wanted() -> None:
        if req["wait"] and req["wait"] == source.cancelled_wait:
            raise Interrupted("The owner cancelled it.")

    with source.input_lock, closing(Gate(req.home, device, viewer="owner", owner=req.owner)) as gate:
        gate.hold()
        if holding(req.home, device.serial).lesson:
            action = as_taught(gate, action)
        elif raw:
            action = ByHand(what=raw)
        if swipe:
            source.check_swipe(req.owner, device, req["frame"], swipe)
        elif req["action"] in _AT_A_POINT:
            source.check_unchanged(req.owner, device, req["frame"], _point(req, ""))
        elif req["action"] in ("type_text", "type_secret", "wait_for_otp") or req["key"] == Key.ENTER:
            # These go to whichever window is in front, so only that has to be the same.
            source.check_unchanged(req.owner, device, req["frame"], None)
        try:
            with gate.hooked(Cancellable(check_wanted)):
                result = gate.perform(action)
        finally:
            source.note_input(swipe)
    checked(result, "Look before you do it again.")
    # The picture shows what an input did, so only a doubt, or a secret that was stored, is worth a message.
    return req.done(" ".join(result.notes) if req["action"] == "type_text" else "")


@pages.post("phone/cancel-code")
def cancel_code(req: PanelRequest) -> Response:
    req.panel.frame_sources[req.named_phone().serial].cancelled_wait = req["wait"]
    return req.done("")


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
