"""The windows as the JSON that `uitest dumpLayout` writes. It has every window, and every value is a string."""

import time
from typing import Any

from phonewright.sim.core.ui import STATUS_BAR, Rect, View, clip, is_empty, system_ui
from phonewright.sim.harmony.phone import ABILITY, HarmonyPhone

Json = dict[str, Any]

_TYPES = {
    "Button": "Button",
    "ImageButton": "Image",
    "ImageView": "Image",
    "TextView": "Text",
    "EditText": "TextInput",
    "Switch": "Toggle",
    "CheckBox": "Checkbox",
    "SeekBar": "Slider",
    "ListView": "List",
    "RecyclerView": "List",
    "WebView": "Web",
    "SurfaceView": "XComponent",
    "LinearLayout": "Row",
}
_FLAGS = ("checkable", "checked", "clickable", "focused", "longClickable", "scrollable", "selected")


def layout(phone: HarmonyPhone) -> Json:
    width, height = phone.size
    area = (0, STATUS_BAR, width, height)
    if phone.under_system_ui:
        name = "ScreenLockRootComponent" if phone.locked else "NotificationPanel"
        front = _node("WindowScene", area, [_node("Stack", area, _nodes(phone, phone.window(), area), id=name)])
    else:
        front = _node("root", area, [*_nodes(phone, phone.app.window(), area), *_dialog(phone, area)])
        front["attributes"] |= {"abilityName": ABILITY, "pagePath": f"pages/{phone.app.activity[1:]}"}
    front["attributes"] |= {"bundleName": phone.window_package, "focused": "true", "hostWindowId": str(phone.window_id)}
    strip = (0, 0, width, STATUS_BAR)
    clock = _node("TextClock", (48, 20, 300, STATUS_BAR), text=time.strftime("%H:%M:%S"))
    bar = _node("WindowScene", strip, [_node("Stack", strip, [clock], id="StatusBarBox")], bundleName=phone.home)
    windows = [front, bar]
    if phone.keyboard:
        keys = _nodes(phone, system_ui.keyboard(phone.keyboard, is_adb=False), phone.keyboard)
        windows.append(_node("root", phone.keyboard, keys, bundleName="com.huawei.hmos.inputmethod"))
    root = _node("", (0, 0, width, height), windows)
    root["attributes"] |= dict.fromkeys([*_FLAGS, "enabled", "visible"], "")
    return root


def _dialog(phone: HarmonyPhone, area: Rect) -> list[Json]:
    """The dialog, above the page. Only the nodes around it tell a system request from an app's own."""
    if phone.app.dialog is None:
        return []
    dialog = _node("Dialog", area, _nodes(phone, phone.app.dialog, area), clickable=True, focused=True)
    if phone.app.dialog_owner:
        return [_node("ModalPage", area, [_node("UIExtensionComponent", area, [dialog])])]
    return [dialog]


def _nodes(phone: HarmonyPhone, view: View, within: Rect) -> list[Json]:
    if is_empty(rect := clip(view.rect, within)) or view.pixels_only:
        return []
    editor = view.editor
    children = [each for child in view.children for each in _nodes(phone, child, rect)]
    # Nothing says that a field is for a password. It has a button for showing it, and its text is masked.
    if editor and editor.password:
        eye = (rect[2] - (rect[3] - rect[1]), *rect[1:])
        children.append(_node("Stack", eye, [_node("Image", eye)], clickable=True))
    holds_focus = phone.focus is not None and any(each.editor is phone.focus for each in view.walk())
    node = _node(
        _TYPES.get(view.short_kind, "Stack"),
        rect,
        children,
        text=editor.shown.replace("•", "*") if editor else view.text,
        hint=editor.hint if editor else "",
        description=view.description,
        id=view.own_id,
        key=view.own_id,
        enabled=view.enabled,
        checkable=view.checked is not None,
        checked=bool(view.checked),
        clickable=bool(view.on_tap or editor),
        longClickable=bool(view.on_long_press or editor),
        scrollable=bool(view.scroll or view.on_turn),
        selected=view.selected,
        focused=holds_focus,
    )
    return [node]


def _node(kind: str, rect: Rect, children: list[Json] | None = None, **given: str | bool) -> Json:
    attributes = dict.fromkeys(("description", "hint", "id", "key", "text"), "") | dict.fromkeys(_FLAGS, False)
    merged = attributes | {"enabled": True, "visible": True, "zIndex": "0", "type": kind} | given
    merged["bounds"] = "[{},{}][{},{}]".format(*rect)
    written = {name: str(value).lower() if isinstance(value, bool) else value for name, value in sorted(merged.items())}
    return {"attributes": written, "children": children or []}
