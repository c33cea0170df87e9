"""What the owner is shown about a risky action, and what a yes is bound to."""

import re

from phonewright.policy.risk import wording
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.policy.risk.surroundings import quoted
from phonewright.screen import Element, Flag, Point, Role, Screen
from phonewright.screen.view import setting

_MOST_NEARBY = 10
_LONGEST_LINE = 240
_CHOSEN = frozenset({Flag.CHECKED, Flag.SELECTED})
# Only what is plainly a clock or a countdown may change under a grant. Swedish writes a price as 12:50 kr.
_TICKING = re.compile(
    r"(?<![\d$€£¥])(?<![\d][.,])\d{1,2}(?::\d\d){1,2}(?![.,]?\d| ?kr)(?: ?[ap]m\b)?"
    r"|(?<![\w.,$€£¥@#-])\d+ ?(?:s|secs?|seconds?|m(?= ?\d+ ?s\b)|mins?|minutes?|sek|seg|сек|мин)\b"
    r"|\d+ ?(?:秒|分钟|分鐘|分(?= ?\d+ ?秒)|초|분(?= ?\d+ ?초))",
    re.IGNORECASE,
)


def nearby(screen: Screen, point: Point, control: Element | None, words: Lexicon) -> list[str]:
    """Pick the lines to show the owner: filled fields, payees and amounts first, then the closest words."""
    ranked = []
    follows_caption = False
    for element in screen.elements:
        names_payee = words.payees.opens(element.name)
        if element is not control and (line := _line(element, words)):
            if element.role is Role.FIELD or names_payee or follows_caption:
                weight = 0.1
            else:
                weight = 1 if wording.has_amount(words, line) else 3
            ranked.append(((abs(element.box.centre[1] - point[1]) + screen.size[1] / 10) * weight, element.index, line))
        # "To" may stand alone, with the name in the next element.
        follows_caption = names_payee and words.payees.closes(element.name)
    return [line for _, _, line in sorted(sorted(ranked)[:_MOST_NEARBY], key=lambda each: each[1])]


def shown(screen: Screen, control: Element | None) -> list[object]:
    """What a yes is bound to: the control, and the whole screen, since an amount or a name can be anywhere."""
    content = [
        (e.role, [_without_clocks(part.text) for part in e.texts + e.descriptions], e.value, bool(e.flags & _CHOSEN))
        for e in screen.elements
        if e.words or e.value or Flag.CHECKABLE in e.flags or e.flags & _CHOSEN
    ]
    return [screen.app, screen.activity, content, which(screen, control)]


def which(screen: Screen, control: Element | None) -> list[object]:
    if control is None:
        return []
    twins = [element for element in screen.elements if element.identity == control.identity]
    row = sorted(map(_without_clocks, setting(screen, control))) if len(twins) > 1 else []
    return [control.role, control.id, _without_clocks(control.name), twins.index(control), row]


def _line(element: Element, words: Lexicon) -> str:
    if element.role is Role.FIELD:
        return f"{quoted(element.name)} = {quoted(element.value, _LONGEST_LINE)}" if element.value else ""
    name = element.own_name
    is_chosen = bool(element.flags & _CHOSEN)
    tells = is_chosen or len(element.texts) > 1 or wording.has_amount(words, name) or words.payees.opens(name)
    if not name or (element.role is Role.BUTTON and not tells):
        return ""
    return quoted(name, _LONGEST_LINE) + (" (chosen)" if is_chosen else "")


def _without_clocks(text: str) -> str:
    return " ".join(_TICKING.sub("", text).split())
