"""The owner's input from the live view. It passes the gate like any other, once they have taken over."""

from contextlib import closing
from typing import Any

from starlette.responses import Response

from phonewright.actions.apps import OpenApp
from phonewright.actions.base import parse_action
from phonewright.actions.gestures import Swipe
from phonewright.actions.keys import PressKey
from phonewright.actions.owner import ByHand
from phonewright.actions.reads import Observe
from phonewright.actions.taps import LongPress, Tap
from phonewright.actions.typing import TypeText
from phonewright.devices.inputs import Input, Key, Launch, Press, Stroke, Text, Touch, Wake
from phonewright.errors import OffScreen, OutcomeUnknown, UsageError
from phonewright.gate import Action, Gate
from phonewright.gate.enforcer import is_permission_dialog
from phonewright.screen import Box, Flag, Point, Role, Screen
from phonewright.screen.touch import element_at
from phonewright.server.panel.phones import holding, named_phone
from phonewright.server.panel.request import Pages, PanelRequest

pages = Pages()

_AIMED = ("tap", "long_press", "swipe")
_VERBS = (*_AIMED, "key", "type_text", "type_secret", "wait_for_otp", "open_app")
_CODE_SECONDS = 30


@pages.post("phone/input")
def send(req: PanelRequest) -> Response:
    device = named_phone(req)
    action = _asked(req)
    source = req.panel.frame_sources.of(device)
    with source.hand, closing(Gate(req.home, device, viewer="owner", owner=req.owner)) as gate:
        gate.hold()
        if holding(req.home, device.serial).lesson:
            action = _as_taught(gate, action)
        elif by_hand := _by_hand(action):
            action = ByHand(what=by_hand)
        if req["action"] in _AIMED:
            source.aimed(req.owner, device, req["frame"], _point(req, ""))
        elif req["action"] in ("type_text", "type_secret", "wait_for_otp") or req["key"] == Key.ENTER:
            # These go to whichever window is in front, so only that has to be the same.
            source.aimed(req.owner, device, req["frame"], None)
        try:
            result = gate.perform(action)
        finally:
            source.note_input()
    if result.status == "unknown":
        raise OutcomeUnknown(result.message, "It may have reached the phone. Look before you do it again.")
    if result.error:
        raise result.error
    return req.done(result.message)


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
    frame = req.panel.frame_sources.frame(req["frame"])
    if frame and not Box(0, 0, *frame.seen.size).holds(point):
        raise OffScreen("That point is off the screen.")
    return point


def _by_hand(action: Action) -> Input | None:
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
    by_hand = _by_hand(action)
    if screen and by_hand and (screen.locked or not screen.awake or is_permission_dialog(screen)):
        return ByHand(what=by_hand)
    if screen and isinstance(by_hand, Stroke) and _scrolls(screen, by_hand):
        return parse_action({"action": "scroll", "direction": "down" if by_hand.end[1] < by_hand.start[1] else "up"})
    return action


def _scrolls(screen: Screen, stroke: Stroke) -> bool:
    x, y = stroke.start
    end_x, end_y = stroke.end
    under = element_at(screen, stroke.start)
    if any(each.role is Role.WHEEL and each.box.holds(stroke.start) for each in screen.in_front):
        return False
    is_in_list = any(Flag.SCROLLABLE in node.flags and node.box.holds(stroke.start) for node in screen.nodes)
    return is_in_list and abs(end_y - y) > abs(end_x - x) * 2 and not (under and under.role is Role.SLIDER)
