"""WebDriverAgent's routes: first those that read, then those that touch the phone. They measure in points."""

import base64
import re
import uuid
from collections.abc import Callable
from typing import Any, Literal

from phonewright.sim.core import touch
from phonewright.sim.ios import tree
from phonewright.sim.ios.phone import IPhone

Body = dict[str, Any]
Handler = Callable[..., Any]
Session = Literal["needed", "optional", "never"]

_ROUTES: list[tuple[str, re.Pattern[str], Session, Handler]] = []
_STATUSES = {"invalid argument": 400, "invalid element state": 400, "invalid selector": 400, "unknown error": 500}
_VERSION = "18.6"
_W3C_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
_CLASS_CHAIN = re.compile(r"\*\*/XCUIElementType(\w+)(?:\[`(.*)`\])?")
_CONDITION = re.compile(r"(name|label|value) (==|CONTAINS) '(.*)'")
_PICK_UP_MS = 500
_DRAG_MS = 200
_BUTTONS = {"home": "HOME", "volumeup": "VOLUME_UP", "volumedown": "VOLUME_DOWN"}
_EDGE_POINTS = 12
_SLOP_POINTS = 10


class WdaError(Exception):
    def __init__(self, error: str, message: str) -> None:
        self.status = _STATUSES.get(error, 404)
        self.value = {"error": error, "message": message, "traceback": ""}


def route(request: str, session: Session = "needed") -> Callable[[Handler], Handler]:
    """Registers a handler, which gets the phone, the body with the query in it, and the path's groups."""
    method, _, path = request.partition(" ")

    def register(handler: Handler) -> Handler:
        _ROUTES.append((method, re.compile(path), session, handler))
        return handler

    return register


def dispatch(phone: IPhone, method: str, path: str, body: Body) -> Any:
    scoped = re.fullmatch("/session/([^/]+)(.*)", path.rstrip("/"))
    for route_method, pattern, session, handler in _ROUTES:
        found = pattern.fullmatch(scoped[2] if scoped else path.rstrip("/"))
        if found and route_method == method and session != ("never" if scoped else "needed"):
            if scoped and scoped[1] != phone.session:
                raise WdaError("invalid session id", "Session does not exist")
            return handler(phone, body, *found.groups())
    raise WdaError("unknown command", f"Unhandled endpoint: {path}")


@route("GET /status", "never")
def status(phone: IPhone, body: Body) -> Body:
    ios = {"ip": None, **({"simulatorVersion": _VERSION} if phone.build.emulator else {})}
    ready = {"ready": True, "message": "WebDriverAgent is ready to accept commands", "state": "success"}
    return ready | {"os": {"name": "iOS", "version": _VERSION}, "ios": ios, "device": "iphone"}


@route("POST /session", "never")
def new_session(phone: IPhone, body: Body) -> Body:
    phone.session = None
    phone.wda_settings = {}
    if not isinstance(body.get("capabilities"), dict):
        raise WdaError("invalid argument", "'capabilities' is mandatory to create a new session")
    if (bundle := body["capabilities"].get("alwaysMatch", {}).get("bundleId")) in phone.apps:
        phone.stop(bundle)
        phone.start(bundle)
    phone.session = str(uuid.uuid4()).upper()
    return dict(session(phone, body))


@route("GET ")
def session(phone: IPhone, body: Body) -> Body:
    return {"sessionId": phone.session, "capabilities": {"device": "iphone", "sdkVersion": _VERSION}}


@route("DELETE ")
def end_session(phone: IPhone, body: Body) -> None:
    phone.session = None


@route("GET /appium/settings")
@route("POST /appium/settings")
def settings(phone: IPhone, body: Body) -> Body:
    phone.wda_settings |= body.get("settings", {})
    return phone.wda_settings


@route("GET /source", "optional")
def source(phone: IPhone, body: Body) -> Body | str:
    phone.counts["tree_reads"] += 1
    if phone.faults.fires("null_root"):
        raise WdaError("stale element reference", "The previously found element is not present in the current view")
    app = tree.application(phone)
    if body.get("format") == "json":
        return app.to_json(phone.scale)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{app.to_xml(phone.scale)}'


@route("GET /screenshot", "optional")
def screenshot(phone: IPhone, body: Body) -> str:
    phone.counts["screenshots"] += 1
    if phone.faults.fires("empty_screenshot"):
        raise WdaError("unknown error", "Cannot take a screenshot")
    data = phone.screenshot(phone.done_bar) if phone.done_bar else phone.screenshot()
    return base64.b64encode(data).decode()


@route("GET /window/size", "optional")
def window_size(phone: IPhone, body: Body) -> Body:
    return {"width": round(phone.size[0] / phone.scale), "height": round(phone.size[1] / phone.scale)}


@route("GET /wda/screen", "optional")
def screen(phone: IPhone, body: Body) -> Body:
    """Under Display Zoom, this scale is not the ratio of the screenshot to the window."""
    size = window_size(phone, body)
    return {"screenSize": size, "statusBarSize": size | {"height": 32}, "scale": round(phone.scale)}


@route("GET /orientation", "optional")
def orientation(phone: IPhone, body: Body) -> str:
    return "LANDSCAPE" if phone.rotation % 2 else "PORTRAIT"


@route("GET /wda/device/info", "optional")
def device_info(phone: IPhone, body: Body) -> Body:
    return {"name": "iPhone", "model": "iPhone", "userInterfaceIdiom": 0, "isSimulator": phone.build.emulator}


@route("GET /wda/activeAppInfo", "optional")
def active_app(phone: IPhone, body: Body) -> Body:
    return {"bundleId": phone.active_bundle, "name": "", "pid": 400 + list(phone.apps).index(phone.active_bundle)}


@route("POST /wda/apps/state")
def app_state(phone: IPhone, body: Body) -> int:
    """4 is in front; 1 is not running, which is also the answer for an app that is not installed."""
    return 4 if body["bundleId"] == phone.active_bundle else 1


@route("GET /wda/locked", "optional")
def locked(phone: IPhone, body: Body) -> bool:
    return phone.locked


def _in_alert(phone: IPhone, kind: str) -> list[tree.Element]:
    if (alert := tree.alert(phone)) is None:
        raise WdaError("no such alert", "An attempt was made to operate on a modal dialog when one was not open")
    return [each for each in alert.walk() if each.kind == kind]


@route("GET /alert/text", "optional")
def alert_text(phone: IPhone, body: Body) -> str:
    return "\n".join(each.label for each in _in_alert(phone, "StaticText"))


@route("GET /wda/alert/buttons")
def alert_buttons(phone: IPhone, body: Body) -> list[str]:
    return [each.label for each in _in_alert(phone, "Button")]


@route("GET /element/active")
def active_element(phone: IPhone, body: Body) -> Body:
    for each in tree.application(phone).walk():
        if phone.focus and each.view and each.view.editor is phone.focus:
            return _reference(phone, each)
    raise WdaError("no such element", "An element could not be located on the page using the given search parameters")


@route("POST /elements")
def elements(phone: IPhone, body: Body) -> list[Body]:
    """Finds by id, or by a one-link class chain with conditions on the name, label or value."""
    kind = "Any"
    conditions = [("name", "==", body["value"])]
    if body["using"] not in ("id", "name", "accessibility id"):
        chain = _CLASS_CHAIN.fullmatch(body["value"])
        parts = [_CONDITION.fullmatch(part) for part in chain[2].split(" AND ")] if chain and chain[2] else []
        if not (chain and all(parts)):
            raise WdaError("invalid selector", "The simulator does not know that kind of selector")
        kind = chain[1]
        conditions = [(part[1], part[2], part[3]) for part in parts if part]
    return [
        _reference(phone, each)
        for each in tree.application(phone).walk()
        if kind in ("Any", each.kind)
        and all(
            text == getattr(each, name) if how == "==" else text in getattr(each, name)
            for name, how, text in conditions
        )
    ]


@route(r"GET /element/([\w-]+)/(rect|text|name|enabled|displayed|attribute/(?:name|label|value))")
def attribute(phone: IPhone, body: Body, id: str, name: str) -> Any:
    found = element(phone, id)
    known = {"rect": found.points(phone.scale), "text": found.value or found.label, "displayed": found.visible}
    known |= {"name": f"XCUIElementType{found.kind}", "enabled": found.is_enabled}
    return known[name] if name in known else getattr(found, name.removeprefix("attribute/")) or None


def element(phone: IPhone, id: str) -> tree.Element:
    if found := next((each for each in tree.application(phone).walk() if _id(phone, each) == id), None):
        return found
    raise WdaError("stale element reference", "The previously found element is not present in the current view anymore")


def _id(phone: IPhone, element: tree.Element) -> str:
    place = element.rect[0] if element.identifier else element.rect
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr((phone.component, element.kind, element.name, place)))).upper()


def _reference(phone: IPhone, element: tree.Element) -> Body:
    reference: Body = dict.fromkeys(("ELEMENT", _W3C_ELEMENT), _id(phone, element))
    if phone.wda_settings.get("shouldUseCompactResponses", True):
        return reference
    known = {"type": f"XCUIElementType{element.kind}", "label": element.label, "rect": element.points(phone.scale)}
    wanted = str(phone.wda_settings.get("elementResponseAttributes", "type,label")).split(",")
    return reference | {name: known[name] for name in wanted if name in known}


def _pixels(phone: IPhone, body: Body, x: str = "x", y: str = "y") -> touch.Point:
    return float(body[x]) * phone.scale, float(body[y]) * phone.scale


def _press(phone: IPhone, target: tree.Element) -> None:
    left, top, right, bottom = target.rect
    phone.tap((left + right) / 2, (top + bottom) / 2)


def _stroke(phone: IPhone, start: touch.Point, end: touch.Point, held_ms: float, travel_ms: float) -> None:
    across, down = ((end[axis] - start[axis]) / phone.scale for axis in (0, 1))
    is_still = max(abs(across), abs(down)) < _SLOP_POINTS
    if is_still and held_ms < _PICK_UP_MS:
        phone.tap(*start)
    elif is_still:
        touch.swipe(phone, start, start, int(held_ms))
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
    start = _pixels(phone, body, "fromX", "fromY")
    end = _pixels(phone, body, "toX", "toY")
    _stroke(phone, start, end, float(body["duration"]) * 1000, _DRAG_MS)


@route("POST /actions")
def actions(phone: IPhone, body: Body) -> None:
    (finger,) = body["actions"]
    if finger["actions"][0]["type"] != "pointerMove" or not finger.get("id"):
        raise WdaError("invalid argument", "A chain needs an id, and must start with a pointerMove")
    start = here = (0.0, 0.0)
    held = travel = 0.0
    for step in finger["actions"]:
        if step["type"] == "pointerMove":
            here = _pixels(phone, step)
            travel = travel + step.get("duration", 0)
        elif step["type"] == "pointerDown":
            start = here
            held = 0
            travel = 0
        elif step["type"] == "pause":
            held += 0 if travel else step["duration"]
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
        editor.value = ""
        editor.cursor = 0


@route("POST /wda/keyboard/dismiss")
def dismiss_keyboard(phone: IPhone, body: Body) -> None:
    """An iPhone's keyboard has no dismiss key. Naming Return presses it, which may submit the form."""
    if phone.keyboard_shown and "return" in body.get("keyNames", ()):
        touch.press(phone, touch.KEYS["ENTER"])
    if phone.keyboard_shown:
        raise WdaError("invalid element state", "Did not know how to dismiss the keyboard.")


@route("POST /wda/homescreen", "never")
def home(phone: IPhone, body: Body) -> None:
    touch.press(phone, touch.KEYS["HOME"])


@route("POST /wda/pressButton")
def press_button(phone: IPhone, body: Body) -> None:
    if (key := _BUTTONS.get(body["name"].lower())) is None:
        raise WdaError("unknown error", f"The button '{body['name']}' is unknown.")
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
        raise WdaError("unknown error", "Timed out while waiting until the screen gets unlocked")


@route("POST /alert/(accept|dismiss)", "optional")
def answer_alert(phone: IPhone, body: Body, verb: str) -> None:
    buttons = [each for each in _in_alert(phone, "Button") if body.get("name") in (None, each.label)]
    if not buttons:
        raise WdaError("invalid element state", f"Failed to find button with label '{body['name']}'")
    _press(phone, buttons[0 if verb == "accept" else -1])


@route("POST /wda/apps/(?:launch|activate)")
def launch(phone: IPhone, body: Body) -> None:
    if (bundle := body["bundleId"]) not in phone.apps:
        raise WdaError("unknown error", f'The request to open "{bundle}" failed. Application is unknown to FrontBoard.')
    if phone.locked:
        reason = "the device was not, or could not be, unlocked"
        raise WdaError("unknown error", f"Unable to launch {bundle} because {reason}")
    phone.start(bundle)


@route("POST /wda/apps/terminate")
def terminate(phone: IPhone, body: Body) -> bool:
    if is_installed := body["bundleId"] in phone.apps:
        phone.stop(body["bundleId"])
    return is_installed


@route("POST /url")
def open_url(phone: IPhone, body: Body) -> None:
    if not phone.open_link(body["url"]):
        raise WdaError("unknown error", "The operation couldn’t be completed. (OSStatus error -10814.)")
