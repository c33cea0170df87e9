"""Reads the XML of `uiautomator dump`, of agent-device's snapshot helper, of uiautomator2 and of Appium."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from lxml import etree

from phonewright.errors import UnreadableDump
from phonewright.screen.model import Screen
from phonewright.screen.parse import common
from phonewright.screen.parse.android_windows import Window, arranged
from phonewright.screen.tree import Flag, Node, Role

_REFERENCES = re.compile(r"(?:&#(?:\d{1,7}|x[0-9a-fA-F]{1,5});)+")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ROLES = {
    Role.FIELD: "EditText|AutoCompleteTextView|SearchAutoComplete",
    Role.CHECKBOX: "CheckBox$",
    Role.RADIO: "RadioButton$",
    Role.SWITCH: "(Switch|SwitchCompat|SwitchMaterial|ToggleButton)$",
    Role.SLIDER: "(SeekBar|RatingBar|Slider)$",
    Role.DROPDOWN: "Spinner$",
    Role.TAB: r"\$Tab$",
    Role.ITEM: "(CheckedTextView|MenuItem)$",
    Role.BUTTON: "Button$",
    Role.LIST: "(ListView|GridView|RecyclerView|AdapterView)$",
    Role.PROGRESS: "ProgressBar$",
    Role.WEB: "WebView$",
    Role.IMAGE: "(ImageView|Image)$",
    Role.TEXT: "TextView$",
}
#: Each is set by the attribute of the same name.
_FLAGS = "clickable long-clickable scrollable checkable checked selected focused password".split()
_REMEDY = "Save a dump with `adb exec-out uiautomator dump /dev/tty`, or Appium's page source, as UTF-8."


def read_android_xml(dump: bytes) -> Screen:
    """The screen in a dump. Text around the XML is ignored; of several dumps in a log, the last is read."""
    dump = common.as_utf8(dump, _REMEDY)
    start = dump.rfind(b"<hierarchy")
    end = dump.rfind(b"</hierarchy>")
    if start < 0:
        raise UnreadableDump("This is not an Android screen dump: it has no <hierarchy> element.", _REMEDY)
    empty = re.match(rb"<hierarchy[^<>]*/>", dump[start:])
    if end < start and not empty:
        raise UnreadableDump("The dump is cut off before its </hierarchy>.", _REMEDY)
    # Starting at the root element also leaves any DOCTYPE, and so any entity, behind.
    xml = (empty[0] if empty else dump[start:end] + b"</hierarchy>").decode(errors="replace")
    builder = _Builder(tells_hints=any(f" {name}=" in xml for name in ("hint", "showing-hint", "hint-showing")))
    parser = etree.XMLParser(target=builder, huge_tree=True, resolve_entities=False)  # type: ignore[arg-type]
    try:
        etree.fromstring(_NOT_XML.sub(".", _REFERENCES.sub(_mend_references, xml)), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableDump(f"The dump is not well-formed XML: {error.msg}.", _REMEDY) from None
    return builder.screen()


def _mend_references(run: re.Match[str]) -> str:
    # Old Appium writes an emoji as two surrogate references, and some writers let control codes through.
    codes = [int(code[1:], 16) if code[0] == "x" else int(code) for code in re.findall(r"#(\w+);", run[0])]
    mended = common.text_of("".join(chr(min(code, 0x10FFFF)) for code in codes))
    return "".join(f"&#{ord(char)};" for char in _NOT_XML.sub(".", mended))


@lru_cache(maxsize=1024)
def _role_of(kind: str) -> Role:
    return next((role for role, pattern in _ROLES.items() if re.search(pattern, kind)), Role.LAYOUT)


class _Builder:
    """An lxml parser target: it builds nodes as the XML streams past, and can stop at once."""

    def __init__(self, *, tells_hints: bool) -> None:
        self._tells_hints = tells_hints
        self._root: dict[str, str] = {}
        self._nodes: list[Node] = []
        self._open: list[int] = []
        self._windows: list[Window] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > common.MAX_DEPTH:
            raise common.too_deep(_REMEDY)
        parent = self._open[-1] if self._open else -1
        if not self._open:
            self._root = dict(attributes)
        elif "bounds" in attributes or "class" in attributes:
            if parent < 0 and "window-layer" in attributes:
                self._windows.append(Window.of(len(self._nodes), attributes))
            self._nodes.append(self._node(parent, attributes.get("class", tag), attributes))
            parent = len(self._nodes) - 1
        self._open.append(parent)

    def end(self, tag: str) -> None:
        if self._open:
            self._open.pop()

    def close(self) -> None:
        pass

    def _node(self, parent: int, kind: str, attributes: Mapping[str, str]) -> Node:
        def get(name: str) -> str:
            # With entities left unresolved, libxml2 hands a target every ampersand as a reference.
            return attributes.get(name, "").replace("&#38;", "&")

        flags = {Flag(name) for name in _FLAGS if attributes.get(name) == "true"}
        if "checked" in attributes and "checkable" not in attributes and "editable" in attributes:
            # The snapshot helper writes `checked` only where it can be.
            flags.add(Flag.CHECKABLE)
        if get("enabled") == "false":
            flags.add(Flag.DISABLED)
        if "false" in (get("displayed"), get("visible-to-user")):
            flags.add(Flag.HIDDEN)
        role = _role_of(kind)
        text = get("text")
        hint = get("hint")
        if Flag.PASSWORD in flags:
            role = Role.FIELD
        elif role in (Role.LAYOUT, Role.TEXT) and parent >= 0 and self._nodes[parent].kind.endswith("ListView"):
            # The list takes the tap for its rows, which do not call themselves clickable.
            role = Role.ITEM
        if role is Role.FIELD:
            shows_hint = get("showing-hint") or get("hint-showing")
            if shows_hint == "true" or (text == hint and shows_hint != "false"):
                text, hint = "", hint or text
            elif not self._tells_hints and Flag.PASSWORD in flags and common.is_password_prompt(text):
                text, hint = "", text
            elif not self._tells_hints and text and "•" not in text:
                flags.add(Flag.MAYBE_HINT)
        if Flag.PASSWORD in flags:
            # The last character typed, or a revealed password, comes through in the clear.
            text = "•" * len(text)
        return Node(
            parent=parent,
            role=role,
            kind=kind,
            box=common.parse_bounds(get("bounds")),
            text=text,
            description=get("content-desc"),
            hint=hint,
            id=common.lasting_id(get("resource-id")),
            package=get("package"),
            flags=frozenset(flags),
            layer=common.parse_number(get("drawing-order")),
        )

    def screen(self) -> Screen:
        windows = [node for node in self._nodes if node.parent < 0]
        areas: Counter[str] = Counter()
        for window in windows:
            areas[window.package] += window.box.area
        # Appium's height leaves out the system bars, and a dialog's dump is only as large as the dialog.
        width = max([common.parse_number(self._root.get("width", "")), *(window.box.right for window in windows)])
        height = max([common.parse_number(self._root.get("height", "")), *(window.box.bottom for window in windows)])
        whole = Screen(
            nodes=tuple(self._nodes),
            size=(width, height),
            app=areas.most_common(1)[0][0] if areas else "",
            rotation=common.parse_number(self._root.get("rotation", "")) % 4,
        )
        return arranged(whole, self._windows) if self._windows else whole
