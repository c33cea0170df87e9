"""From XCTest's elements to a screen."""

import re
from typing import Any

from phonewright.screen.geometry import Box
from phonewright.screen.model import Screen
from phonewright.screen.parse.common import MAX_DEPTH, as_utf8, is_password_prompt, too_deep
from phonewright.screen.parse.ios_views import REMEDY, Keyboard, View, find_keyboard, parse_views
from phonewright.screen.tree import Flag, Node, Role
from phonewright.screen.words import fold

SPRINGBOARD = "com.apple.springboard"
_KINDS = {
    Role.BUTTON: "Button Link Icon MenuButton PopUpButton DisclosureTriangle",
    Role.ITEM: "Cell TableCell CollectionCell MenuItem",
    Role.TAB: "Tab",
    Role.FIELD: "TextField SecureTextField SearchField SearchBar TextView",
    Role.SWITCH: "Switch Toggle",
    Role.CHECKBOX: "CheckBox",
    Role.RADIO: "RadioButton",
    Role.SLIDER: "Slider",
    Role.DROPDOWN: "PickerWheel ComboBox",
    Role.LIST: "Table TableView CollectionView",
    Role.PROGRESS: "ActivityIndicator ProgressIndicator",
    Role.WEB: "WebView",
    Role.IMAGE: "Image",
    Role.TEXT: "StaticText PageIndicator",
}
_ROLES = {kind: role for role, kinds in _KINDS.items() for kind in kinds.split()}
_CHECKABLE = (Role.SWITCH, Role.CHECKBOX, Role.RADIO)
_PRESSABLE = (Role.BUTTON, Role.ITEM, Role.TAB, Role.FIELD, *_CHECKABLE)
#: Processes that draw nothing but a request for a permission, a passcode or a payment.
_ASKING_APPS = re.compile(r"com\.apple\.(ContactsUI\.\w*PromptView|CoreAuthUI|PassbookUIService)", re.I)
_REFUSALS = frozenset(map(fold, ["Don't Allow", "Ask App Not to Track", "不允许", "不允許", "許可しない"]))


def read_ios_source(dump: bytes) -> Screen:
    """Read a saved tree. It does not give the scale, so boxes are in points."""
    app = parse_views(as_utf8(dump, REMEDY), scale=1)
    return screen_of(app, app.bundle or app.name)


def screen_of(app: View, bundle: str, focus: Box | None = None) -> Screen:
    """Convert an app's views to a screen. `focus` is the focused field's box, which the tree does not give."""
    keyboard = find_keyboard(app)
    nodes: list[Node] = []
    pending = [(app, -1, 0)]
    while pending:
        view, parent, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise too_deep(REMEDY)
        # The clock would make every read differ from the last.
        if view.kind == "StatusBar" or _is_scroll_bar(view) or (keyboard and view in keyboard.parts):
            continue
        role = _role(view, nodes[parent] if parent >= 0 else None)
        flags = _flags(view, role, app.box, keyboard)
        if role is Role.FIELD and view.box == focus:
            flags.add(Flag.FOCUSED)
        if _asks_permission(view, bundle):
            flags.add(Flag.PERMISSION)
        words = _field_words(view, flags) if role is Role.FIELD else _words(view, role)
        # The name is the identifier where there is one, and otherwise the label.
        name = "" if view is app or view.name.strip() in (view.label.strip(), words.get("text")) else view.name
        box = view.box.overlap(app.box)
        nodes.append(Node(parent, role, view.kind, box, id=name, package=bundle, flags=frozenset(flags), **words))
        pending += [(child, len(nodes) - 1, depth + 1) for child in reversed(view.children)]
    return Screen(tuple(nodes), (app.box.right, app.box.bottom), bundle, keyboard=keyboard and keyboard.box)


def _role(view: View, parent: Node | None) -> Role:
    role = _ROLES.get(view.kind, Role.LAYOUT)
    if role in (Role.ITEM, Role.SWITCH) and (inner := _inner(view, "Switch")):
        # Only the switch itself takes the tap, not its row.
        inner.label = inner.label or view.label
        return Role.LAYOUT
    if view.kind == "Link" and (inner := _inner(view, "Link")) and inner.label == view.label:
        return Role.LAYOUT
    if view.kind == "TextView" and _inner(view, "Link"):
        return Role.LAYOUT if _inner_label(view) == view.label and not view.value else Role.TEXT
    if view.kind == "Button" and parent and parent.kind in ("TabBar", "SegmentedControl"):
        return Role.TAB
    # React Native and Flutter make a control an unnamed kind of element that VoiceOver stops at.
    is_control = view.kind == "Other" and view.accessible and view.enabled and view.label.strip()
    return Role.BUTTON if is_control else role


def _inner(view: View, kind: str) -> View | None:
    return next((each for each in view.walk() if each.kind == kind and each is not view), None)


def _inner_label(view: View) -> str:
    return next((each.label for each in view.walk() if each is not view and each.label.strip()), "")


def _flags(view: View, role: Role, screen: Box, keyboard: Keyboard | None) -> set[Flag]:
    # XCTest calls what lies under the keyboard invisible, though hiding the keyboard would reach it.
    is_covered = keyboard is not None and keyboard.box.holds(view.box.centre)
    is_on = view.value.lower() in ("1", "true")
    holds = {
        Flag.CLICKABLE: role in _PRESSABLE,
        Flag.SCROLLABLE: role is Role.LIST or view.kind == "ScrollView",
        Flag.CHECKABLE: role in _CHECKABLE,
        Flag.CHECKED: role in _CHECKABLE and is_on,
        Flag.SELECTED: role in (Role.TAB, Role.BUTTON) and is_on,
        Flag.DISABLED: not view.enabled,
        Flag.PASSWORD: view.kind == "SecureTextField",
        Flag.HIDDEN: not (view.visible or is_covered) or not view.box.overlap(screen).area,
    }
    return {flag for flag, is_set in holds.items() if is_set}


def _words(view: View, role: Role) -> dict[str, Any]:
    if view.kind in ("Application", "Window", "Toolbar"):
        return {}
    if role is Role.TEXT:
        label = view.label or view.value or view.name
        return {"text": label, "description": view.value if fold(view.value) != fold(label) else ""}
    if role in (Role.SLIDER, Role.DROPDOWN):
        return {"text": view.value, "description": view.label}
    if role is Role.LAYOUT:
        # A container's label is made of its children's.
        return {} if _inner_label(view) else {"text": view.label}
    if role in _PRESSABLE:
        shown = [each for each in view.walk() if each.kind == "StaticText" and each.visible and each is not view]
        if any(fold(each.label) == fold(view.label) for each in shown):
            return {}
        if shown:
            return {"description": view.label}
        says_more = role is Role.BUTTON and view.value not in ("0", "1", view.label)
        return {"text": view.label, "description": view.value if says_more else ""}
    return {"description": view.label}


def _field_words(view: View, flags: set[Flag]) -> dict[str, Any]:
    # An empty field gives its placeholder as its value.
    text = view.value
    hint = view.placeholder or ""
    if text == hint or (Flag.PASSWORD in flags and view.placeholder is None and is_password_prompt(text)):
        text, hint = "", text
    elif view.placeholder is None and text and "•" not in text:
        flags.add(Flag.MAYBE_HINT)
    return {"text": "•" * len(text) if Flag.PASSWORD in flags else text, "hint": hint, "description": view.label}


def _is_scroll_bar(view: View) -> bool:
    short, long = sorted((view.box.width, view.box.height))
    is_bare = view.kind == "Other" and not view.accessible and short * 5 < long
    return is_bare and bool(re.fullmatch(r"\d+\s?%", view.value))


def _asks_permission(view: View, bundle: str) -> bool:
    if view.kind == "Application":
        return bool(_ASKING_APPS.fullmatch(bundle))
    if view.kind != "Alert" and view.name != "SBTransientOverlayWindow":
        return False
    is_systems = bundle.lower() in (SPRINGBOARD, "springboard")
    return is_systems or any(each.kind == "Button" and fold(each.label) in _REFUSALS for each in view.walk())
