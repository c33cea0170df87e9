"""Parses XCTest's elements from any of their three forms, and finds the keyboard among them."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lxml import etree

from phonewright.errors import UnreadableDump
from phonewright.screen.geometry import Box, Point
from phonewright.screen.parse.common import parse_json, text_of
from phonewright.screen.words import fold

REMEDY = "Save WebDriverAgent's /source, as XML or JSON, or Appium's page source."
_PREFIX = re.compile("^(XCUIElementType|UIA)")
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
# XCTest gives an element with no place an infinite one.
_FARTHEST = 10**6
_SUGGESTIONS = ("SystemInputAssistantView", "Typing Predictions")
_DONE = frozenset(map(fold, "Done 完成 完了 완료 Fertig Listo Terminé Concluído Готово".split()))
_FIELD_TO_FIELD = frozenset({"previous", "next"})
_FIELDS = ("TextField", "SecureTextField", "SearchField", "TextView")


@dataclass(eq=False)
class View:
    """One XCTest element."""

    kind: str
    box: Box
    name: str
    label: str
    value: str
    #: None where the dump does not tell a field's placeholder from its value.
    placeholder: str | None
    bundle: str
    enabled: bool
    visible: bool
    accessible: bool
    children: list["View"] = field(default_factory=list)

    def walk(self) -> Iterator["View"]:
        pending = [self]
        while pending:
            yield (view := pending.pop())
            pending += reversed(view.children)


def parse_views(source: Any, scale: float) -> View:
    """The application's element, in pixels. `source` is a file's bytes, or the value of WebDriverAgent's answer."""
    if isinstance(source, bytes) and re.match(rb"[^<]*\{", source):
        source = parse_json(source, REMEDY)
    while isinstance(source, dict) and "type" not in source:
        source = source.get("tree", source.get("value"))
    if isinstance(source, str):
        source = text_of(source).encode()
    if not isinstance(source, bytes | dict):
        raise UnreadableDump("This answer of WebDriverAgent holds no tree.", REMEDY)
    root = _xml_root(source) if isinstance(source, bytes) else source
    top: list[View] = []
    pending: list[tuple[Any, list[View]]] = [(root, top)]
    while pending:
        raw, siblings = pending.pop()
        is_json = isinstance(raw, dict)
        siblings.append(view := _view(raw if is_json else {"type": raw.tag, **raw.attrib}, scale))
        children = raw.get("children") if is_json else list(raw.iterchildren("*"))
        children = children if isinstance(children, list) else []
        pending += [(child, view.children) for child in reversed(children) if not is_json or isinstance(child, dict)]
    return top[0]


def pixel_box(rect: Mapping[str, Any], scale: float) -> Box:
    for part in ("origin", "size"):
        rect = {**rect, **rect[part]} if isinstance(rect.get(part), dict) else rect
    x, y, width, height = (_number(rect.get(name)) for name in ("x", "y", "width", "height"))
    return Box(*(round(edge * scale) for edge in (x, y, x + width, y + height)))


def _xml_root(xml: bytes) -> Any:
    # Starting at the first element leaves any DOCTYPE, and so any entity, behind.
    if (start := re.search(rb"<(XCUIElementType\w+)", xml)) is None:
        raise UnreadableDump("This page source holds no element.", REMEDY)
    end = xml.rfind(closing := b"</%s>" % start[1])
    xml = xml[start.start() : end + len(closing)] if end > 0 else xml[start.start() :].partition(b"</AppiumAUT")[0]
    parser = etree.XMLParser(huge_tree=True, resolve_entities=False)
    try:
        return etree.fromstring(_NOT_XML.sub(b".", xml).decode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableDump(f"The dump is cut off, or is not well-formed XML: {error.msg}.", REMEDY) from None


def _view(raw: Mapping[str, Any], scale: float) -> View:
    def flag(name: str, default: bool) -> bool:
        said = raw.get(name, raw.get(f"is{name.title()}"))
        return default if said is None else text_of(said).lower() in ("1", "true")

    rect = raw.get("rect")
    legacy = raw.get("attributes")
    return View(
        kind=_PREFIX.sub("", text_of(raw.get("type"))),
        box=pixel_box(rect if isinstance(rect, dict) else raw, scale),
        name=text_of(raw.get("name")),
        label=text_of(raw.get("label")),
        value=text_of(raw.get("value")),
        placeholder=text_of(raw["placeholderValue"]) if "placeholderValue" in raw else None,
        bundle=text_of(legacy.get("bundleID") if isinstance(legacy, dict) else raw.get("bundleId")),
        enabled=flag("enabled", True),
        visible=flag("visible", True),
        accessible=flag("accessible", False),
    )


def _number(given: Any) -> float:
    try:
        number = float(given)
    except (TypeError, ValueError, OverflowError):
        return 0
    return number if math.isfinite(number) and abs(number) < _FARTHEST else 0


class Keyboard(NamedTuple):
    """The keyboard in an app's tree. Its `parts` are never shown: suggestions can hold a one-time code."""

    box: Box
    #: The button on the bar above it that only puts it away.
    done: Point | None
    parts: frozenset[View]


def find_keyboard(app: View) -> Keyboard | None:
    keys = next((view for view in app.walk() if view.kind == "Keyboard" and view.box.overlap(app.box).area), None)
    if keys is None:
        return None
    # The first window is the app's own; the keyboard and its bars are in later ones.
    around = [view for window in app.children[1:] for view in window.walk()]
    suggestions = [view for view in around if view.name in _SUGGESTIONS]
    top = min(view.box.top for view in [keys, *suggestions] if view.box.overlap(app.box).area)
    done = None
    for bar in (view for view in around if view.kind == "Toolbar" and view.box.area):
        if abs(bar.box.bottom - top) <= bar.box.height / 2 and (done := _done_button(bar)):
            top = min(top, bar.box.top)
            break
    parts = frozenset([keys, *suggestions, *(view for view in around if view.box.top >= top)])
    return Keyboard(app.box._replace(top=top), done, parts)


def _done_button(bar: View) -> Point | None:
    """The bar's Done button, if that is all it offers. Any other bar is the app's, and is judged as such."""
    controls = [view for view in bar.walk() if view.kind in ("Button", *_FIELDS)]
    others = [view for view in controls if view.kind != "Button" or fold(view.label) not in _FIELD_TO_FIELD]
    is_plain = len(others) == 1 and others[0].kind == "Button" and fold(others[0].label) in _DONE
    return others[0].box.centre if is_plain else None
