"""What a gesture on the live phone becomes: the owner's own input, or a step of a routine."""

from phonewright.actions import LongPress, Observe, OpenApp, PressKey, Swipe, Tap, TypeText, parse_action
from phonewright.actions.owner import ByHand, OnKeyboard
from phonewright.devices.inputs import Input, Key, Launch, Press, Stroke, Text, Touch, Wake
from phonewright.gate import Action, Gate
from phonewright.gate.enforcer import is_permission_dialog
from phonewright.screen import Flag, Point, Role, Screen, element_at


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
