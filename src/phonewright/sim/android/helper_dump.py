"""The screen as XML, as agent-device's snapshot helper writes it: every window, the topmost first."""

from dataclasses import dataclass, replace

from phonewright.sim.android.dump import ESCAPES, HEAD, facts_of
from phonewright.sim.core.phone import Phone
from phonewright.sim.core.ui import FRAME, STATUS_BAR, TEXT, Rect, View, clip, is_empty, system_ui
from phonewright.sim.core.ui.page import NAVIGATION_BAR

_APPLICATION = 1
_KEYBOARD = 2
_SYSTEM = 3
_LEFT_OUT_IF_EMPTY = ("text", "hint", "resource-id", "content-desc", "clickable", "focusable", "focused", "scrollable")


@dataclass(frozen=True)
class _Window:
    package: str
    type: int
    root: View
    #: The area that takes touches.
    bounds: Rect
    is_active: bool = False


def dump_windows(phone: Phone, most_depth: int, most_nodes: int) -> tuple[bytes, bool]:
    """The XML, and whether a limit cut it short."""
    if phone.playback:
        return phone.playback.xml, False
    writer = _Writer(phone, most_depth, most_nodes)
    windows = _windows(phone)
    written = []
    for index, window in enumerate(windows):
        about: dict[str, object] = {
            "window-index": index,
            "window-type": window.type,
            "window-layer": len(windows) - 1 - index,
            "window-active": window.is_active,
            "window-focused": window.is_active,
            "window-bounds": "[{},{}][{},{}]".format(*window.bounds),
        }
        if not phone.faults.armed("helper_lists_no_windows"):
            written.append(writer.node(window.root, window.package, 0, window.root.rect, 0, about))
        elif window.is_active:
            written.append(writer.node(window.root, window.package, 0, window.root.rect, 0, {}))
    xml = f'{HEAD}<hierarchy rotation="0">{"".join(written)}</hierarchy>'
    return xml.encode(errors="replace"), writer.is_truncated


def _windows(phone: Phone) -> list[_Window]:
    width, height = phone.size
    bar = (0, height - NAVIGATION_BAR, width, height)
    windows = [_Window(system_ui.PACKAGE, _SYSTEM, View(FRAME, bar), bar)]
    if not phone.under_system_ui:
        top = (0, 0, width, system_ui.BANNER if phone.faults.armed("banner") else STATUS_BAR)
        status = replace(system_ui.bars(phone.size), rect=top)
        if phone.faults.armed("banner"):
            status.children.append(View(TEXT, (0, STATUS_BAR, width, top[3]), phone.messages[-1].body))
        windows.append(_Window(system_ui.PACKAGE, _SYSTEM, status, top))
    if phone.keyboard and not phone.faults.armed("keyboard_unlisted"):
        keys = system_ui.keyboard(phone.keyboard, is_adb=phone.uses_adb_keyboard)
        package = phone.settings["default_input_method"].partition("/")[0]
        root = View(FRAME, (0, STATUS_BAR, width, height), children=[keys])
        windows.append(_Window(package, _KEYBOARD, root, phone.keyboard))
    active = _active(phone)
    kind = _SYSTEM if phone.under_system_ui else _APPLICATION
    return [*windows, _Window(phone.window_package, kind, active, active.rect, is_active=True)]


def _active(phone: Phone) -> View:
    window = phone.window()
    reads = phone.counts["tree_reads"]
    children = [] if phone.faults.fires("helper_sees_nothing") else list(window.children)
    if phone.faults.fires("sliding_screen"):
        children = [_shifted(child, 150 + reads % 7 * 40) for child in children]
    if phone.faults.fires("carousel"):
        left = 100 + reads % 7 * 40
        children.append(View("android.widget.Button", (left, 1000, left + 400, 1150), "Offer", on_tap=lambda: None))
    if phone.never_idle or phone.faults.fires("not_idle"):
        # Digits differ in width, and so does the view that holds them.
        rect = (0, STATUS_BAR, 8 + reads % 3, STATUS_BAR + 8)
        children.append(View("android.widget.Chronometer", rect, f"0:{reads % 60:02}"))
    return replace(window, children=children)


def _shifted(view: View, down: int) -> View:
    left, top, right, bottom = view.rect
    children = [_shifted(child, down) for child in view.children]
    return replace(view, rect=(left, top + down, right, bottom + down), children=children)


class _Writer:
    def __init__(self, phone: Phone, most_depth: int, most_nodes: int) -> None:
        self._phone = phone
        self._most_depth = most_depth
        self._nodes_left = most_nodes
        self._has_empty_web_views = phone.faults.fires("empty_webview")
        self.is_truncated = False

    def node(self, view: View, package: str, index: int, within: Rect, depth: int, about: dict[str, object]) -> str:
        if view.pixels_only:
            return ""
        if not self._nodes_left or depth > self._most_depth:
            self.is_truncated = True
            return ""
        self._nodes_left -= 1
        rect = clip(view.rect, within)
        attributes = {"index": index, **about, **self._facts(view, rect, package), "drawing-order": index + 1}
        written = " ".join(f'{name}="{_value(value)}"' for name, value in attributes.items())
        children = [] if self._has_empty_web_views and view.kind.endswith("WebView") else view.children
        inner = "".join(self.node(child, package, place, rect, depth + 1, {}) for place, child in enumerate(children))
        return f"<node {written}>{inner}</node>" if inner else f"<node {written} />"

    def _facts(self, view: View, rect: Rect, package: str) -> dict[str, object]:
        """Unlike the stock dump it lists hidden views, and says nothing of long presses."""
        editor = view.editor
        facts = facts_of(view, rect, package, self._phone.focus)
        facts |= {"editable": bool(editor), "visible-to-user": not is_empty(rect)}
        if self._phone.build.android >= 8:
            facts |= {"hint-showing": bool(editor and editor.hint and not editor.value), "hint": editor and editor.hint}
        if view.scroll and view.scroll.limit:
            facts["can-scroll-forward"] = view.scroll.offset < view.scroll.limit
            facts["can-scroll-backward"] = view.scroll.offset > 0
        if not facts.pop("checkable"):
            del facts["checked"]
        del facts["long-clickable"]
        return {name: value for name, value in facts.items() if value or name not in _LEFT_OUT_IF_EMPTY}


def _value(value: object) -> str:
    return value.translate(ESCAPES).replace("'", "&apos;") if isinstance(value, str) else str(value).lower()
