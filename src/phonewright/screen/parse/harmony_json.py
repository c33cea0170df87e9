"""Reads the JSON of HarmonyOS's `uitest dumpLayout`."""

import re
from collections.abc import Iterator
from typing import Any

from phonewright.errors import UnreadableDump
from phonewright.screen.geometry import Box
from phonewright.screen.model import Screen
from phonewright.screen.parse.common import PASSWORD_WORDS, as_utf8, lasting_id, parse_bounds, parse_json, text_of
from phonewright.screen.tree import Flag, Node, Role
from phonewright.screen.words import fold

SCENE_BOARD = "com.ohos.sceneboard"
_KINDS = {
    Role.BUTTON: "Button SaveButton PasteButton LocationButton Hyperlink button link",
    Role.ITEM: "MenuItem Option",
    Role.FIELD: "TextInput TextArea SearchField RichEditor textField searchBox",
    Role.SWITCH: "Toggle switch",
    Role.CHECKBOX: "Checkbox CheckboxGroup checkBox",
    Role.RADIO: "Radio radioButton",
    Role.SLIDER: "Slider Rating slider",
    Role.DROPDOWN: "Select comboBoxSelect",
    Role.LIST: "List Grid WaterFlow",
    Role.PROGRESS: "Progress LoadingProgress",
    Role.WEB: "Web",
    Role.IMAGE: "Image SymbolGlyph image",
    Role.TEXT: "Text Span TextClock staticText paragraph heading",
}
_ROLES = {kind: role for role, kinds in _KINDS.items() for kind in kinds.split()}
_FLAGS = {
    "clickable": Flag.CLICKABLE,
    "longClickable": Flag.LONG_CLICKABLE,
    "scrollable": Flag.SCROLLABLE,
    "checkable": Flag.CHECKABLE,
    "checked": Flag.CHECKED,
    "selected": Flag.SELECTED,
    "focused": Flag.FOCUSED,
}
_ASKING_APPS = re.compile(r"com\.(ohos|huawei)\.[\w.]*(permissionmanager|privacycenter|notificationdialog)")
_ALLOW = re.compile("允许|允許|allow")
_KEYBOARD_IDS = ("inputMethodPanel", "CanvasKeyboard", "KeyCanvasKeyboard")
#: The status and navigation bars are windows no taller than this share of the screen.
_BAR_SHARE = 0.08
_REMEDY = "Save a dump with `hdc shell uitest dumpLayout`, and fetch it with `hdc file recv`."


class _View:
    def __init__(self, raw: dict[str, Any]) -> None:
        attributes = raw.get("attributes")
        children = raw.get("children")
        self._attributes = attributes if isinstance(attributes, dict) else {}
        self._children = children if isinstance(children, list) else []
        self.children: list[_View] = []
        self.box = parse_bounds(self["bounds"])

    def __getitem__(self, name: str) -> str:
        return text_of(self._attributes.get(name))

    def is_(self, name: str) -> bool:
        return self[name].lower() == "true"

    def with_descendants(self) -> "_View":
        for view in self.walk():
            view.children = [_View(child) for child in view._children if isinstance(child, dict)]
        return self

    def walk(self) -> Iterator["_View"]:
        pending = [self]
        while pending:
            yield (view := pending.pop())
            pending += reversed(view.children)


def read_harmony_json(dump: bytes) -> Screen:
    parsed = parse_json(as_utf8(dump, _REMEDY), _REMEDY)
    if not isinstance(parsed, dict) or not isinstance(parsed.get("attributes"), dict):
        raise UnreadableDump('This is not a HarmonyOS layout: it has no "attributes".', _REMEDY)
    root = _View(parsed).with_descendants()
    every = [root] if root["bundleName"] else root.children
    screen = Box(0, 0, *(max(view.box[edge] for view in [root, *every]) for edge in (2, 3)))
    keyboards = [window for window in every if _is_keyboard(window)]
    windows = [window for window in every if window not in keyboards and not _is_bar(window, screen)]
    front = max(windows, key=lambda window: (window.is_("focused"), window.box.area), default=root)
    nodes: list[Node] = []
    for window in windows:
        pending = [(window, -1)]
        while pending:
            view, parent = pending.pop()
            nodes.append(_node(view, parent, window["bundleName"]))
            pending += [(child, len(nodes) - 1) for child in reversed(view.children)]
    return Screen(
        tuple(nodes),
        (screen.right, screen.bottom),
        front["bundleName"],
        activity=front["pagePath"].rpartition("/")[2] or front["abilityName"],
        keyboard=screen._replace(top=min(window.box.top for window in keyboards)) if keyboards else None,
        locked=any(node.id == "ScreenLockRootComponent" and node.package == SCENE_BOARD for node in nodes),
    )


def _is_keyboard(window: _View) -> bool:
    # A keyboard's suggestions can hold a one-time code, so none of it is shown.
    if window.is_("focused"):
        return False
    is_named = re.search(r"inputmethod|\.input(_|\.|$)", window["bundleName"])
    return bool(is_named) or any(view["id"] in _KEYBOARD_IDS for view in window.walk())


def _is_bar(window: _View, screen: Box) -> bool:
    # The clock would make every read differ from the last.
    reach = screen.height * _BAR_SHARE
    is_at_edge = window.box.bottom <= reach or window.box.top >= screen.bottom - reach
    return is_at_edge and window["bundleName"] in (SCENE_BOARD, "com.ohos.systemui")


def _node(view: _View, parent: int, package: str) -> Node:
    role = _ROLES.get(view["type"], Role.LAYOUT)
    text = view["text"]
    flags = {flag for name, flag in _FLAGS.items() if view.is_(name)}
    # Every container above the focused control calls itself focused too.
    if Flag.FOCUSED in flags and role in (Role.LAYOUT, Role.LIST, Role.WEB):
        flags.remove(Flag.FOCUSED)
    holds = {
        Flag.DISABLED: view["enabled"].lower() == "false",
        Flag.HIDDEN: view["visible"].lower() == "false",
        Flag.PASSWORD: role is Role.FIELD and _is_password(view),
        Flag.PERMISSION: _asks_permission(view),
    }
    flags |= {flag for flag, is_set in holds.items() if is_set}
    if Flag.PASSWORD in flags:
        text = "•" * len(text)
    elif text and role is not Role.FIELD and (role is Role.WEB or _repeats_its_children(view)):
        text = ""
    layer = view["zIndex"]
    return Node(
        parent,
        role,
        view["type"],
        view.box,
        text,
        view["description"],
        hint=view["hint"] if role is Role.FIELD else "",
        id=lasting_id(view["id"] or view["key"]),
        package=package,
        flags=frozenset(flags),
        layer=int(layer) if re.fullmatch(r"-?[0-9]{1,10}", layer) else 0,
    )


def _repeats_its_children(view: _View) -> bool:
    inner = [fold(each["text"]) for each in view.walk() if each is not view and each["text"]]
    return bool(inner) and all(piece in "".join(inner) for piece in map(fold, view["text"].split(", ")))


def _is_password(field: _View) -> bool:
    # The dump has no flag for it, so its mask, its wording or its button for showing the text must tell.
    if field["type"] == "TextArea":
        return False
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", f"{field['hint']} {field['description']} {field['id']}")
    # With text in the field, the same shape may be a button that clears it.
    has_eye = not field["text"] and [each["type"] for each in field.walk()][1:] == ["Stack", "Image"]
    return bool(has_eye or re.fullmatch(r"[*•●]+|[*•●]{2,}.", field["text"]) or PASSWORD_WORDS.search(words))


def _asks_permission(view: _View) -> bool:
    # The system draws its request inside the window of the app that asks.
    if view["type"] == "UIExtensionComponent":
        return any(
            each["type"] == "Dialog" or (each["type"] == "Button" and _ALLOW.search(fold(each["text"])))
            for each in view.walk()
        )
    return bool(_ASKING_APPS.fullmatch(view["bundleName"]))
