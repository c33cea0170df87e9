"""The screen as XML, in the formats of `uiautomator dump` and of uiautomator2's server."""

import re
from dataclasses import dataclass, replace

from phonewright.sim.core.phone import Phone
from phonewright.sim.core.ui import FRAME, STATUS_BAR, Editor, Rect, View, clip, is_empty, system_ui

_CONTROL_CODES = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_ESCAPES = str.maketrans(_ENTITIES)
_HEAD = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>"


@dataclass(frozen=True)
class _Dumper:
    package: str
    focus: Editor | None
    #: Recent builds add `hint` and `drawing-order`.
    recent: bool
    emoji_as_dots: bool
    empty_web_views: bool

    def node(self, view: View, index: int, within: Rect) -> str:
        left, top, right, bottom = rect = clip(view.rect, within)
        if is_empty(rect) or view.pixels_only:
            return ""
        editor = view.editor
        clickable = bool(view.on_tap or editor)
        attributes: dict[str, object] = {
            "index": index,
            # An empty field reports its hint as its text.
            "text": editor.shown or editor.hint if editor else view.text,
            "resource-id": view.id if ":" in view.id or not view.id else f"{self.package}:id/{view.id}",
            "class": view.kind,
            "package": self.package,
            "content-desc": view.description,
            "checkable": view.checked is not None,
            "checked": bool(view.checked),
            "clickable": clickable,
            "enabled": view.enabled,
            "focusable": clickable,
            "focused": editor is not None and editor is self.focus,
            "scrollable": bool(view.on_turn or (view.scroll and view.scroll.limit)),
            "long-clickable": bool(view.on_long_press or editor),
            "password": bool(editor and editor.password),
            "selected": view.selected,
            "bounds": f"[{left},{top}][{right},{bottom}]",
            **view.reports,
        }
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
        return text.translate(_ESCAPES)


def dump_active_window(phone: Phone) -> bytes:
    """What `uiautomator dump` writes."""
    if phone.playback:
        return phone.playback.xml
    window = phone.window()
    dots = phone.faults.fires("emoji_dots")
    empty = phone.faults.fires("empty_webview")
    dumper = _Dumper(phone.window_package, phone.focus, phone.build.android >= 14, dots, empty)
    return f'{_HEAD}<hierarchy rotation="{phone.rotation}">{dumper.node(window, 0, window.rect)}</hierarchy>'.encode()


def dump_windows(phone: Phone, depth: int, *, active_only: bool) -> str:
    """What uiautomator2's server answers: every window, without waiting for an idle screen."""
    if phone.playback:
        return phone.playback.xml.decode(errors="replace")
    if phone.faults.fires("null_root"):
        return f'{_HEAD}\r\n<hierarchy rotation="{phone.rotation}" />'
    windows = [(phone.window_package, _active(phone))]
    if not active_only:
        width, height = phone.size
        windows.append((system_ui.PACKAGE, replace(system_ui.bars(phone.size), rect=(0, 0, width, STATUS_BAR))))
        if phone.keyboard:
            keys = system_ui.keyboard(phone.keyboard, is_adb=phone.uses_adb_keyboard)
            ime = phone.settings["default_input_method"].partition("/")[0]
            windows.insert(0, (ime, View(FRAME, (0, STATUS_BAR, width, height), children=[keys])))
    is_recent = phone.build.android >= 8
    empty = phone.faults.fires("empty_webview")
    nodes = "".join(
        _Dumper(package, phone.focus, is_recent, False, empty).node(_cut(view, depth), 0, view.rect)
        for package, view in windows
    )
    nodes = re.sub("(?=</?node)", "\r\n  ", nodes.replace('" bounds="', '" visible-to-user="true" bounds="'))
    return f'{_HEAD}\r\n<hierarchy rotation="{phone.rotation}">{nodes}\r\n</hierarchy>'


def _active(phone: Phone) -> View:
    window = phone.window()
    reads = phone.counts["tree_reads"]
    if phone.faults.fires("sliding_screen"):
        window = replace(window, children=[_shifted(child, 150 + reads % 7 * 40) for child in window.children])
    if phone.never_idle or phone.faults.fires("not_idle"):
        timer = View("android.widget.Chronometer", (0, STATUS_BAR, 8, STATUS_BAR + 8), f"0:{reads % 60:02}")
        window = replace(window, children=[*window.children, timer])
    return window


def _shifted(view: View, down: int) -> View:
    left, top, right, bottom = view.rect
    children = [_shifted(child, down) for child in view.children]
    return replace(view, rect=(left, top + down, right, bottom + down), children=children)


def _cut(view: View, depth: int) -> View:
    return replace(view, children=[_cut(child, depth - 1) for child in view.children] if depth > 0 else [])
