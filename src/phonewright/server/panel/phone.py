"""The live phone: watching it, taking it over, sending input through the gate, and teaching a routine."""

import os
import shutil
import subprocess
import threading
from contextlib import closing
from typing import Any

from starlette.responses import JSONResponse, Response

from phonewright.actions import LongPress, Observe, OpenApp, PressKey, Swipe, Tap, TypeText, parse_action
from phonewright.actions.owner import ByHand
from phonewright.devices.android.backend import adb_server
from phonewright.devices.backends import backend_of
from phonewright.devices.connection import is_loopback
from phonewright.devices.inputs import Input, Key, Launch, Press, Stroke, Text, Touch, Wake
from phonewright.devices.protocol import Capability
from phonewright.errors import DeviceUnavailable, OffScreen, PhonewrightError, RoutineError, UsageError
from phonewright.gate import Action, Gate
from phonewright.gate.enforcer import is_permission_dialog
from phonewright.routines import params
from phonewright.routines.approval import request_approval
from phonewright.routines.record.recorder import recorded_so_far, start_recording, stop_recording
from phonewright.screen import Box, Flag, Point, Role, Screen, element_at
from phonewright.server.address import host_name
from phonewright.server.panel.request import Pages, PanelRequest, checked, holding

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
            action = _as_taught(gate, action)
        elif raw := _raw_input(action):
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
    return req.done(checked(result, "Look before you do it again.").message)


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


def _raw_input(action: Action) -> Input | None:
    """None for a secret or a code, which only the gate knows how to type."""
    match action:
        case Tap(at=(x, y)):
            return Touch((x, y))
        case LongPress(at=(x, y)):
            return Touch((x, y), action.seconds)
        case Swipe(start=(x, y), end=(end_x, end_y)):
            return Stroke((x, y), (end_x, end_y), action.seconds)
        case PressKey():
            return Wake() if action.key is Key.WAKE else Press(action.key)
        case TypeText():
            return Text(action.text)
        case OpenApp():
            return Launch(action.app)
    return None


def _as_taught(gate: Gate, action: Action) -> Action:
    """What a routine should do for this gesture. What no routine may do is sent by hand, and left out of it."""
    if isinstance(action, OpenApp):
        return action.model_copy(update={"fresh": True})
    gate.perform(Observe())
    screen = gate.last_screen
    raw = _raw_input(action)
    if screen and raw and (screen.locked or not screen.awake or is_permission_dialog(screen)):
        return ByHand(what=raw)
    if screen and isinstance(raw, Stroke) and _scrolls(screen, raw):
        return parse_action({"action": "scroll", "direction": "down" if raw.end[1] < raw.start[1] else "up"})
    return action


def _scrolls(screen: Screen, stroke: Stroke) -> bool:
    under = element_at(screen, stroke.start)
    if any(each.role is Role.WHEEL and each.box.holds(stroke.start) for each in screen.in_front):
        return False
    is_in_list = any(Flag.SCROLLABLE in node.flags and node.box.holds(stroke.start) for node in screen.nodes)
    is_vertical = abs(stroke.end[1] - stroke.start[1]) > abs(stroke.end[0] - stroke.start[0]) * 2
    return is_in_list and is_vertical and not (under and under.role is Role.SLIDER)


@pages.post("teach/start")
def start_teaching(req: PanelRequest) -> Response:
    serial = req.home.recognise(req.named_phone())
    with req.home.store.transaction(durable=True):
        start_recording(req.home, serial, "-".join(req["name"].split()))
        req.owner.take_over(serial)
        recording = req.home.recordings.on(serial)
        req.home.store.lessons.set(serial, (recording.name, recording.after_entry) if recording else None)
    return req.done("Recording. Begin by opening the app.", "phone", device=serial)


@pages.get("teach")
def review_lesson(req: PanelRequest) -> Response:
    serial = _taught_on(req)
    try:
        draft = recorded_so_far(req.home, serial)
    except RoutineError:
        return req.page("teach.html", serial=serial, name=holding(req.home, serial).lesson, code="", params={})
    code = draft.content.code
    return req.page("teach.html", serial=serial, name=draft.name, code=code, params=params.defaults(code), draft=draft)


@pages.post("teach/save")
def save_lesson(req: PanelRequest) -> Response:
    names = {old: _as_name(new) for old, new in req.starting_with("name:").items()}
    tapped = {_as_name(name): value for value, name in req.starting_with("tapped:").items() if name.strip()}
    serial = _taught_on(req)
    routine, _ = stop_recording(req.home, serial, tapped, names=names, incomplete=bool(req["incomplete"]))
    _end_lesson(req, serial)
    request_approval(req.home, routine)
    return req.done(f"Saved version {routine.version}. Read it, then approve it.", f"routines/{routine.name}")


@pages.post("teach/discard")
def discard_lesson(req: PanelRequest) -> Response:
    req.home.recordings.end(serial := _taught_on(req))
    _end_lesson(req, serial)
    return req.done("The recording was dropped.", "phone", device=serial)


def _as_name(typed: str) -> str:
    return "_".join(typed.replace("-", " ").split())


def _taught_on(req: PanelRequest) -> str:
    serial = req["device"] or req.named_phone().serial
    if holding(req.home, serial).lesson is None:
        raise RoutineError("Nothing is being taught on this phone.", "Press Record on the Phone page.")
    return serial


def _end_lesson(req: PanelRequest, serial: str) -> None:
    """Unlike handing back, this does not say that the owner has done what an agent asked of them."""
    with req.home.store.transaction(durable=True):
        req.home.store.lessons.set(serial, None)
        req.home.store.end_takeover(serial)
