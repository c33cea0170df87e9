"""The compact text that an agent reads."""

import re
from collections.abc import Mapping

from phonewright.screen.element import FORM_ROLES, Element
from phonewright.screen.model import Screen
from phonewright.screen.sentences import text_of
from phonewright.screen.tree import Flag, Role
from phonewright.screen.words import fold, quote

#: The number in each element's ref, by the element's index.
Refs = Mapping[int, int]

_OFF_SCREEN_BUDGET = 1500
_SHORT_ID = 8
_STATES = (Flag.PASSWORD, Flag.SELECTED, Flag.FOCUSED, Flag.DISABLED)


def render(screen: Screen, refs: Refs | None = None) -> str:
    refs = refs or {element.index: number for number, element in enumerate(screen.in_front, 1)}
    lines = [header(screen)]
    for element in screen.in_front:
        sentence = screen.sentences.get(element.index)
        if sentence is None:
            lines.append(f"e{refs[element.index]} {element_line(element, with_id=_needs_id(screen, element))}")
        elif element is sentence[0]:
            lines.append(f"e{refs[element.index]} {element.role} {quote(text_of(sentence))}")
    if behind := [quote(part.text) for element in screen.elements if element.is_behind for part in element.words]:
        lines.append(" ".join(["behind, out of reach:", *dict.fromkeys(behind)]))
    if further := [quote(text) for text in off_screen_words(screen)]:
        used = 0
        fits = [text for text in further if (used := used + len(text) + 1) <= _OFF_SCREEN_BUDGET]
        rest = [f"and {len(further) - len(fits)} more"] if len(fits) < len(further) else []
        lines.append(" ".join(["off screen:", *fits, *rest]))
    if screen.gap:
        lines.append(screen.gap)
    return "\n".join(lines)


def _needs_id(screen: Screen, element: Element) -> bool:
    # A long id is worth its room only where nothing else picks the element out.
    if len(element.id) <= _SHORT_ID:
        return True
    if element.role is Role.LIST:
        return element.box.area * 2 < screen.box.area
    namesakes = screen.by_words.get(fold(element.own_name), ())
    return not element.own_name or len(namesakes) > 1


def header(screen: Screen) -> str:
    place = _bare(screen.app) if screen.app else "(unknown app)"
    if screen.activity:
        inside_app = screen.activity.startswith(f"{screen.app}.")
        place += "/" + _bare(screen.activity.removeprefix(screen.app) if inside_app else screen.activity)
    states = {"asleep": not screen.awake, "locked": screen.locked, "keyboard": screen.keyboard is not None}
    return " ".join([place, "{}x{}".format(*screen.size), *(state for state, holds in states.items() if holds)])


def element_line(element: Element, *, with_id: bool = True) -> str:
    parts: list[str] = [element.role]
    if element.name:
        # A wordless icon only stands near those words; it is not called by them.
        borrowed = not element.own_name and element.role not in FORM_ROLES
        parts.append(f"near={quote(element.name)}" if borrowed else quote(element.name))
    if element.label:
        parts.append(f"label={quote(element.label)}")
    if element.role is Role.FIELD:
        # A hint is part of the name, never of the value.
        parts.append(f"value={quote(element.value)}" if element.value else "empty")
        if Flag.MAYBE_HINT in element.flags:
            parts.append("(or its hint)")
    if element.role is Role.WHEEL:
        parts.append(f"value={quote(element.value)}")
    if element.is_control:
        if element.id and with_id:
            parts.append(f"id={_bare(element.id)}")
        if Flag.CHECKABLE in element.flags:
            parts.append("checked" if Flag.CHECKED in element.flags else "unchecked")
        parts += [state for state in _STATES if state in element.flags]
        if element.role is not Role.LIST:
            parts.append("@{},{}".format(*element.box.centre))
    elif Flag.SELECTED in element.flags:
        parts.append(Flag.SELECTED)
    return " ".join(parts)


def off_screen_words(screen: Screen) -> list[str]:
    """The text beyond the edge of the screen, which web pages report with no size."""
    hidden = [node for node in screen.nodes if not node.visible]
    texts = dict.fromkeys(text for node in hidden for raw in (node.text, node.description) if (text := raw.strip()))
    shown = {part.text for element in screen.elements for part in element.texts} if texts else ()
    return [text for text in texts if text not in shown]


def called(element: Element) -> str:
    """A few words for an element, as in `Button "Claim"`."""
    if element.own_name or element.role in FORM_ROLES or not element.neighbour:
        name = element.name or element.id
        return f"{element.role} {quote(name[:60])}" if name else element.role
    return f"{element.role} near {quote(element.neighbour)}"


def _bare(name: str) -> str:
    return name if re.fullmatch(r"[\w.$:-]+", name) else quote(name)
