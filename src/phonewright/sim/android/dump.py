"""The screen as XML, as `uiautomator dump` writes it."""

import re
from dataclasses import dataclass

from phonewright.sim.core.phone import Phone
from phonewright.sim.core.ui import Editor, Rect, View, clip, is_empty

_CONTROL_CODES = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
ESCAPES = str.maketrans(_ENTITIES)
HEAD = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>"


def facts_of(view: View, rect: Rect, package: str, focus: Editor | None) -> dict[str, object]:
    """What accessibility knows of a view, under the names that the stock dump gives."""
    editor = view.editor
    clickable = bool(view.on_tap or editor)
    return {
        # An empty field reports its hint as its text.
        "text": editor.shown or editor.hint if editor else view.text,
        "resource-id": view.id if ":" in view.id or not view.id else f"{package}:id/{view.id}",
        "class": view.kind,
        "package": package,
        "content-desc": view.description,
        "checkable": view.checked is not None,
        "checked": bool(view.checked),
        "clickable": clickable,
        "enabled": view.enabled,
        "focusable": clickable,
        "focused": editor is not None and editor is focus,
        "scrollable": bool(view.on_turn or (view.scroll and view.scroll.limit)),
        "long-clickable": bool(view.on_long_press or editor),
        "password": bool(editor and editor.password),
        "selected": view.selected,
        "bounds": "[{},{}][{},{}]".format(*rect),
        **view.reports,
    }


@dataclass(frozen=True)
class _Dumper:
    package: str
    focus: Editor | None
    #: Recent builds add `hint` and `drawing-order`.
    recent: bool
    emoji_as_dots: bool
    empty_web_views: bool

    def node(self, view: View, index: int, within: Rect) -> str:
        rect = clip(view.rect, within)
        if is_empty(rect) or view.pixels_only:
            return ""
        editor = view.editor
        attributes = {"index": index, **facts_of(view, rect, self.package, self.focus)}
        if self.recent:
            attributes |= {"drawing-order": index + 1, "hint": editor.hint if editor else ""}
        written = " ".join(f'{name}="{self._value(value)}"' for name, value in attributes.items())
        children = [] if self.empty_web_views and view.kind.endswith("WebView") else view.children
        inner = "".join(self.node(child, place, rect) for place, child in enumerate(children))
        return f"<node {written}>{inner}</node>" if inner else f"<node {written} />"

    def _value(self, value: object) -> str:
        if not isinstance(value, str):
            return str(value).lower()
        text = _CONTROL_CODES.sub(".", value)
        if self.emoji_as_dots:
            text = "".join(".." if ord(char) > 0xFFFF else char for char in text)
        return text.translate(ESCAPES)


def dump_active_window(phone: Phone) -> bytes:
    """What `uiautomator dump` writes."""
    if phone.playback:
        return phone.playback.xml
    window = phone.window()
    dots = phone.faults.fires("emoji_dots")
    empty = phone.faults.fires("empty_webview")
    dumper = _Dumper(phone.window_package, phone.focus, phone.build.android >= 14, dots, empty)
    return f'{HEAD}<hierarchy rotation="{phone.rotation}">{dumper.node(window, 0, window.rect)}</hierarchy>'.encode()
