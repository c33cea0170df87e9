"""The routes of WebDriverAgent that touch the phone. They take points."""

import re

from phonewright.sim.core import touch
from phonewright.sim.ios import tree
from phonewright.sim.ios.phone import IPhone
from phonewright.sim.ios.reading import element, open_alert
from phonewright.sim.ios.routing import Body, Failure, Routes

route = Routes()

_PICK_UP_MS, _DRAG_MS = 500, 200
_EDGE_POINTS, _SLOP_POINTS = 12, 10


def _pixels(phone: IPhone, body: Body, x: str = "x", y: str = "y") -> touch.Point:
    return float(body[x]) * phone.scale, float(body[y]) * phone.scale


def _press(phone: IPhone, target: tree.Element) -> None:
    left, top, right, bottom = target.rect
    phone.tap((left + right) / 2, (top + bottom) / 2)


def _stroke(phone: IPhone, start: touch.Point, end: touch.Point, held_ms: float, travel_ms: float) -> None:
    across, down = ((end[axis] - start[axis]) / phone.scale for axis in (0, 1))
    if max(abs(across), abs(down)) < _SLOP_POINTS:
        phone.tap(*start) if held_ms < _PICK_UP_MS else touch.swipe(phone, start, start, int(held_ms))
    elif held_ms >= _PICK_UP_MS:
        touch.drag(phone, start, end)
    elif start[0] < _EDGE_POINTS * phone.scale and across > abs(down):
        # It goes back within an app, and never out of it or out of an alert.
        if touch.log(phone, "edge_swipe") and len(phone.app.stack) > 1 and not (phone.app.dialog or phone.locked):
            phone.soon(phone.app.back)
    else:
        touch.swipe(phone, start, end, int(travel_ms))


@route("POST /wda/tap")
def tap(phone: IPhone, body: Body) -> None:
    phone.tap(*_pixels(phone, body))


@route("POST /wda/doubleTap")
def double_tap(phone: IPhone, body: Body) -> None:
    for _ in range(2):
        tap(phone, body)


@route("POST /wda/touchAndHold")
def hold(phone: IPhone, body: Body) -> None:
    _stroke(phone, _pixels(phone, body), _pixels(phone, body), float(body["duration"]) * 1000, 0)


@route("POST /wda/dragfromtoforduration")
def drag(phone: IPhone, body: Body) -> None:
    """The duration is the hold before moving."""
    start, end = _pixels(phone, body, "fromX", "fromY"), _pixels(phone, body, "toX", "toY")
    _stroke(phone, start, end, float(body["duration"]) * 1000, _DRAG_MS)


@route("POST /actions")
def actions(phone: IPhone, body: Body) -> None:
    (finger,) = body["actions"]
    if finger["actions"][0]["type"] != "pointerMove" or not finger.get("id"):
        raise Failure("invalid argument", "A chain needs an id, and must start with a pointerMove")
    start = here = (0.0, 0.0)
    held = travel = 0.0
    for step in finger["actions"]:
        if step["type"] == "pointerMove":
            here, travel = _pixels(phone, step), travel + step.get("duration", 0)
        elif step["type"] == "pointerDown":
            start, held, travel = here, 0, 0
        elif step["type"] == "pause":
            held += step["duration"] * (not travel)
        else:
            _stroke(phone, start, here, held, travel)


@route("POST /wda/keys")
def keys(phone: IPhone, body: Body) -> None:
    for piece in filter(None, re.split("([\b\x7f])", "".join(body["value"]))):
        if piece in "\b\x7f":
            touch.press(phone, touch.KEYS["DEL"])
        else:
            touch.type_text(phone, piece.replace("\r", "\n"), by_keys=True)


@route(r"POST /element/([\w-]+)/(click|clear|value)")
def on_element(phone: IPhone, body: Body, id: str, verb: str) -> None:
    target = element(phone, id)
    editor = target.view and target.view.editor
    if verb == "click" or editor is not phone.focus:
        _press(phone, target)
    if verb == "value":
        keys(phone, body)
    elif verb == "clear" and editor and touch.log(phone, "clear", target.view):
        editor.value, editor.cursor = "", 0


@route("POST /wda/keyboard/dismiss")
def dismiss_keyboard(phone: IPhone, body: Body) -> None:
    """An iPhone's keyboard has no key for it. Naming Return presses that, with all that follows."""
    if phone.keyboard_shown and "return" in body.get("keyNames", ()):
        touch.press(phone, touch.KEYS["ENTER"])
    if phone.keyboard_shown:
        raise Failure("invalid element state", "Did not know how to dismiss the keyboard.")


@route("POST /wda/homescreen", "never")
def home(phone: IPhone, body: Body) -> None:
    touch.press(phone, touch.KEYS["HOME"])


@route("POST /wda/pressButton")
def press_button(phone: IPhone, body: Body) -> None:
    if (
        key := {"home": "HOME", "volumeup": "VOLUME_UP", "volumedown": "VOLUME_DOWN"}.get(body["name"].lower())
    ) is None:
        raise Failure("unknown error", f"The button '{body['name']}' is unknown.")
    touch.press(phone, touch.KEYS[key])


@route("POST /wda/lock", "optional")
def lock(phone: IPhone, body: Body) -> None:
    touch.press(phone, touch.KEYS["SLEEP"])


@route("POST /wda/unlock", "optional")
def unlock(phone: IPhone, body: Body) -> None:
    if phone.locked:
        touch.press(phone, touch.KEYS["WAKEUP"])
        phone.dismiss_keyguard()
    if phone.locked:
        raise Failure("unknown error", "Timed out while waiting until the screen gets unlocked")


@route("POST /alert/(accept|dismiss)", "optional")
def answer_alert(phone: IPhone, body: Body, verb: str) -> None:
    buttons = [each for each in open_alert(phone).walk() if each.kind == "Button"]
    if not (buttons := [each for each in buttons if body.get("name") in (None, each.label)]):
        raise Failure("invalid element state", f"Failed to find button with label '{body['name']}'")
    _press(phone, buttons[0 if verb == "accept" else -1])


@route("POST /wda/apps/(?:launch|activate)")
def launch(phone: IPhone, body: Body) -> None:
    if (bundle := body["bundleId"]) not in phone.apps:
        raise Failure("unknown error", f'The request to open "{bundle}" failed. Application is unknown to FrontBoard.')
    if phone.locked:
        raise Failure(
            "unknown error", f"Unable to launch {bundle} because the device was not, or could not be, unlocked"
        )
    phone.start(bundle)


@route("POST /wda/apps/terminate")
def terminate(phone: IPhone, body: Body) -> bool:
    if is_installed := body["bundleId"] in phone.apps:
        phone.stop(body["bundleId"])
    return is_installed


@route("POST /url")
def open_url(phone: IPhone, body: Body) -> None:
    if not phone.open_link(body["url"]):
        raise Failure("unknown error", "The operation couldn’t be completed. (OSStatus error -10814.)")
