"""Teaching a routine on the live phone, and saving it."""

from starlette.responses import Response

from phonewright.actions import LongPress, Observe, OpenApp, PressKey, Swipe, Tap, TypeText, parse_action
from phonewright.actions.owner import ByHand, OnKeyboard
from phonewright.devices.inputs import Input, Key, Launch, Press, Stroke, Text, Touch, Wake
from phonewright.errors import RoutineError
from phonewright.gate import Action, Gate
from phonewright.gate.enforcer import is_permission_dialog
from phonewright.routines import params
from phonewright.routines.approval import request_approval
from phonewright.routines.record.recorder import recorded_so_far, start_recording, stop_recording
from phonewright.screen import Flag, Point, Role, Screen, element_at
from phonewright.server.panel.request import Pages, PanelRequest, holding

pages = Pages("phone")


def raw_input(action: Action) -> Input | None:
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


def as_taught(gate: Gate, action: Action) -> Action:
    """What a routine should do for this gesture. What no routine may do is sent by hand, and left out of it."""
    if isinstance(action, OpenApp):
        return action.model_copy(update={"fresh": True})
    gate.perform(Observe())
    screen = gate.last_screen
    raw = raw_input(action)
    if screen and raw and (screen.locked or not screen.awake or is_permission_dialog(screen)):
        return ByHand(what=raw)
    if screen and screen.keyboard and isinstance(raw, Touch | Stroke) and screen.keyboard.holds(_start(raw)):
        return OnKeyboard(what=raw)
    if screen and isinstance(raw, Stroke) and _scrolls(screen, raw):
        return parse_action({"action": "scroll", "direction": "down" if raw.end[1] < raw.start[1] else "up"})
    return action


def _start(gesture: Touch | Stroke) -> Point:
    return gesture.point if isinstance(gesture, Touch) else gesture.start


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
