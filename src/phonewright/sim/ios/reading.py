"""The routes of WebDriverAgent that change nothing on the phone."""

import base64
import re
import uuid
from typing import Any

from phonewright.sim.ios import tree
from phonewright.sim.ios.phone import IPhone
from phonewright.sim.ios.routing import Body, Failure, Routes

route = Routes()

_VERSION = "18.6"
_W3C_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
_CLASS_CHAIN = re.compile(r"\*\*/XCUIElementType(\w+)(?:\[`(.*)`\])?")
_CONDITION = re.compile(r"(name|label|value) (==|CONTAINS) '(.*)'")


@route("GET /status", "never")
def status(phone: IPhone, body: Body) -> Body:
    ios = {"ip": None, **({"simulatorVersion": _VERSION} if phone.build.emulator else {})}
    said = {"ready": True, "message": "WebDriverAgent is ready to accept commands", "state": "success"}
    return said | {"os": {"name": "iOS", "version": _VERSION}, "ios": ios, "device": "iphone"}


@route("POST /session", "never")
def new_session(phone: IPhone, body: Body) -> Body:
    phone.session, phone.wda_settings = None, {}
    if not isinstance(body.get("capabilities"), dict):
        raise Failure("invalid argument", "'capabilities' is mandatory to create a new session")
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
        raise Failure("stale element reference", "The previously found element is not present in the current view")
    app = tree.application(phone)
    if body.get("format") == "json":
        return app.to_json(phone.scale)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{app.to_xml(phone.scale)}'


@route("GET /screenshot", "optional")
def screenshot(phone: IPhone, body: Body) -> str:
    phone.counts["screenshots"] += 1
    if phone.faults.fires("empty_screenshot"):
        raise Failure("unknown error", "Cannot take a screenshot")
    data = phone.screenshot(phone.done_bar) if phone.done_bar else phone.screenshot()
    return base64.b64encode(data).decode()


@route("GET /window/size", "optional")
def window_size(phone: IPhone, body: Body) -> Body:
    return dict(zip(("width", "height"), (round(side / phone.scale) for side in phone.size), strict=True))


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
    """One that is not installed is only not running."""
    return 4 if body["bundleId"] == phone.active_bundle else 1


@route("GET /wda/locked", "optional")
def locked(phone: IPhone, body: Body) -> bool:
    return phone.locked


def open_alert(phone: IPhone) -> tree.Element:
    if (alert := tree.alert(phone)) is None:
        raise Failure("no such alert", "An attempt was made to operate on a modal dialog when one was not open")
    return alert


@route("GET /alert/text", "optional")
def alert_text(phone: IPhone, body: Body) -> str:
    return "\n".join(each.label for each in open_alert(phone).walk() if each.kind == "StaticText")


@route("GET /wda/alert/buttons")
def alert_buttons(phone: IPhone, body: Body) -> list[str]:
    return [each.label for each in open_alert(phone).walk() if each.kind == "Button"]


@route("GET /element/active")
def active_element(phone: IPhone, body: Body) -> Body:
    for each in tree.application(phone).walk():
        if phone.focus and each.view and each.view.editor is phone.focus:
            return _reference(phone, each)
    raise Failure("no such element", "An element could not be located on the page using the given search parameters")


@route("POST /elements")
def elements(phone: IPhone, body: Body) -> list[Body]:
    """By id, or by a class chain of one link whose conditions are all on its words."""
    kind, conditions = "Any", [("name", "==", body["value"])]
    if body["using"] not in ("id", "name", "accessibility id"):
        chain = _CLASS_CHAIN.fullmatch(body["value"])
        parts = [_CONDITION.fullmatch(part) for part in chain[2].split(" AND ")] if chain and chain[2] else []
        if not (chain and all(parts)):
            raise Failure("invalid selector", "The simulator does not know that kind of selector")
        kind, conditions = chain[1], [(part[1], part[2], part[3]) for part in parts if part]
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
    raise Failure("stale element reference", "The previously found element is not present in the current view anymore")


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
