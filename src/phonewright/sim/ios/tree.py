"""A window's views as XCTest's elements, in whole points."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.sax.saxutils import quoteattr

from phonewright.sim.core.ui import Rect, View, clip, is_empty, system_ui
from phonewright.sim.ios.phone import IPhone

_KINDS = {
    "Button": "Button",
    "ImageButton": "Button",
    "Switch": "Switch",
    "SeekBar": "Slider",
    "ListView": "Table",
    "RecyclerView": "Table",
    "WebView": "WebView",
    "ImageView": "Image",
    "TextView": "StaticText",
}
_SUGGESTION_HEIGHT = 120


@dataclass
class Element:
    kind: str
    rect: Rect
    label: str = ""
    identifier: str = ""
    value: str = ""
    visible: bool = True
    view: View | None = None
    children: list["Element"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.identifier or self.label

    @property
    def is_enabled(self) -> bool:
        return self.view is None or self.view.enabled

    @property
    def is_accessible(self) -> bool:
        return bool(self.label) and self.kind not in ("Application", "Alert", "NavigationBar")

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def points(self, scale: float) -> dict[str, int]:
        left, top, right, bottom = (round(edge / scale) for edge in self.rect)
        return {"x": left, "y": top, "width": right - left, "height": bottom - top}

    def to_json(self, scale: float) -> dict[str, Any]:
        node: dict[str, Any] = {
            "type": self.kind,
            "rawIdentifier": self.identifier or None,
            "name": self.name or None,
            "label": self.label or None,
            "value": self.value or None,
            "rect": self.points(scale),
            "isEnabled": str(int(self.is_enabled)),
            "isVisible": str(int(self.visible)),
            "isAccessible": str(int(self.is_accessible)),
            # That is tvOS's focus, and never the keyboard's.
            "isFocused": "0",
        }
        if self.view and self.view.editor:
            node["placeholderValue"] = self.view.editor.hint or None
        return node | ({"children": [child.to_json(scale) for child in self.children]} if self.children else {})

    def to_xml(self, scale: float) -> str:
        tag = f"XCUIElementType{self.kind}"
        hint = self.view.editor.hint if self.view and self.view.editor else ""
        words = {"value": self.value, "name": self.name, "label": self.label, "placeholderValue": hint}
        flags = {"enabled": self.is_enabled, "visible": self.visible, "accessible": self.is_accessible}
        attributes = {"type": tag, **{name: text for name, text in words.items() if text}}
        attributes |= {name: str(value).lower() for name, value in (flags | self.points(scale)).items()}
        written = " ".join(f"{name}={quoteattr(value)}" for name, value in attributes.items())
        return f"<{tag} {written}>{''.join(child.to_xml(scale) for child in self.children)}</{tag}>"


def application(phone: IPhone) -> Element:
    """Only the active app's elements, so a system alert and the app beneath it are never in one tree."""
    screen = (0, 0, *phone.size)
    bundle = phone.active_bundle
    window = Element("Window", screen)
    if phone.under_system_ui:
        window.children = _elements(phone.window(), screen)
    elif bundle == phone.app.package:
        is_dimmed = phone.app.dialog is not None and not phone.has_system_alert
        reach = (0, 0, 0, 0) if is_dimmed else (0, 0, screen[2], (phone.keyboard or (0, screen[3]))[1])
        window.children = _elements(phone.app.window(), reach, is_home=bundle == phone.home)
    if (shown := alert(phone)) and (bundle == phone.home or not phone.has_system_alert):
        window.children.append(shown)
    label = " " if bundle == phone.home else phone.app.label
    return Element("Application", screen, label, children=[window, *_keyboard(phone, screen)])


def alert(phone: IPhone) -> Element | None:
    if (dialog := phone.dialog) is None:
        return None
    inside = [each for child in dialog.children for each in _elements(child, dialog.rect)]
    return Element("Alert", dialog.rect, dialog.label, children=inside)


def _elements(view: View, within: Rect, parent: str = "", *, is_home: bool = False) -> list[Element]:
    """What is scrolled out of sight keeps its place in the tree, and is called invisible."""
    if view.pixels_only:
        return []
    kind = _kind(view, parent, is_home=is_home)
    reach = clip(view.rect, within)
    is_visible = not is_empty(reach) and reach[1] <= (view.rect[1] + view.rect[3]) // 2 < reach[3]
    element = Element(kind, view.rect, view.description or view.text, view.own_id, "", is_visible, view)
    element.visible |= kind in ("Other", "Table") and not is_empty(reach) and not element.label
    if view.editor:
        # An empty field gives its placeholder as its value.
        element.value = view.editor.shown or view.editor.hint
    elif view.checked is not None or view.selected:
        element.value = str(int(view.selected or bool(view.checked)))
    elif kind == "StaticText":
        element.value = element.label
    element.children = [each for child in view.children for each in _elements(child, reach, kind, is_home=is_home)]
    if kind in ("Cell", "Button") and not element.label:
        element.label = view.label
    return [element]


def _kind(view: View, parent: str, *, is_home: bool) -> str:
    if view.editor:
        return "SecureTextField" if view.editor.password else "TextField"
    if view.on_tap and view.reports.get("clickable", True):
        return "Icon" if is_home else "Cell" if parent == "Table" and view.children else "Button"
    return {"toolbar": "NavigationBar", "tabs": "TabBar"}.get(view.id) or _KINDS.get(view.short_kind, "Other")


def _keyboard(phone: IPhone, screen: Rect) -> list[Element]:
    if not (rect := phone.keyboard) or phone.under_system_ui:
        return []
    left, top, right, bottom = rect
    caps = system_ui.keyboard(rect, is_adb=False).children
    keys = [Element("Key", cap.rect, cap.text) for cap in caps if cap.rect[1] >= top + _SUGGESTION_HEIGHT]
    # iOS offers the code from the latest text message above the keys.
    latest = [word.strip(".") for word in phone.messages[-1].body.split() if word.strip(".").isdecimal()]
    strip = (left, top, right, top + _SUGGESTION_HEIGHT)
    offers = [Element("Other", strip, f"From Messages, {code}") for code in latest[:1]]
    parts = [
        Element("Other", strip, identifier="SystemInputAssistantView", children=offers),
        Element("Keyboard", (left, strip[3], right, bottom), children=keys),
    ]
    if bar := phone.done_bar:
        parts.append(Element("Toolbar", bar.rect, "Toolbar", children=_elements(bar.children[0], bar.rect)))
    return [Element("Window", screen, children=parts)]
