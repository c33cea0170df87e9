"""Whether a field holds what was typed into it."""

import re
from decimal import Decimal

from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.sentences import text_of
from phonewright.screen.tree import Flag, Role
from phonewright.screen.words import fold

_CURRENCY = r"[$¢-¥\u20a0-\u20bf￥]"
_AMOUNT = re.compile(
    rf"(?:[A-Z]{{0,2}}{_CURRENCY}|[A-Z]{{2,3}} |R[ps]\.?)?\s?(?P<whole>\d{{1,3}}(?:,\d{{3}})+|\d+)(?P<cents>\.\d*)?"
    rf"(?P<unit>\s?(?:{_CURRENCY}|[%元円])|\s[^\W\d]{{1,3}}|)"
)
_COUNTRY_CODE = re.compile(r"^\(?\+\d{1,3}[\s()-]+")
_FIXED_START = re.compile(r"^(?:[@#$]|https?://)")


def find_field(old: Screen, field: Element, new: Screen) -> Element | None:
    """The same field after typing, which can move it, and can take away the hint that named it."""
    if (old.app, old.activity) != (new.app, new.activity):
        return None
    before, after = ([e for e in screen.elements if e.role is Role.FIELD and e.id == field.id] for screen in (old, new))
    named = [each for each in after if each.name == field.name]
    if len(named) == 1 and sum(each.name == field.name for each in before) == 1:
        return named[0]
    if len(before) == len(after):
        same_place = after[before.index(field)]
        return same_place if field.id or not (same_place.own_name and field.own_name) or same_place in named else None
    return next((each for each in after if each.box[:2] == field.box[:2] and each in named), None)


def holds_text(field: Element, now: str, typed: str, old: str, *, append: bool) -> bool:
    # Where hints and values look alike, what was there before may have been only a hint.
    may_be_hint = Flag.MAYBE_HINT in field.flags
    wanted = [old + typed] if append else [typed]
    if may_be_hint:
        wanted.append(typed)
    if Flag.PASSWORD in field.flags:
        return any(len(now) in (len(text), len(text.encode("utf-16-le")) // 2) for text in wanted)
    if not typed and not append:
        return not now or may_be_hint
    # A value that equals the hint is dumped exactly as an empty field is.
    return any(_same_but_for_format(now, text) or (not now and text == field.hint) for text in wanted)


def _same_but_for_format(now: str, typed: str) -> bool:
    """Whether texts differ only in case, padding, separators, sign or unit. "12.50" and "1250" do not."""
    if now in (typed, re.sub("[\U00010000-\U0010ffff]", "..", typed)):
        return True
    amounts = [_AMOUNT.fullmatch(text.strip()) for text in (now, typed)]
    if amounts[0] and amounts[1] and not (now.isdigit() and typed.isdigit()):
        if amounts[1]["unit"] and fold(amounts[0]["unit"]) != fold(amounts[1]["unit"]):
            return False
        first, second = (Decimal(each["whole"].replace(",", "") + (each["cents"] or "")) for each in amounts if each)
        return first == second
    if re.fullmatch(r"\+?[\d\s()/-]+", typed) and not typed.startswith("-"):
        # One point or comma would make it another amount. Two make it a date or a phone's number.
        layout = r"[\s()/:_.-]" if now.count(".") > 1 else r"[\s()/:_-]"
        spellings = (now, _COUNTRY_CODE.sub("", now))
        return not now.startswith("-") and re.sub(layout, "", typed) in (re.sub(layout, "", each) for each in spellings)
    layout = r"[\s/:_-]" if typed.isalnum() else r"\s"
    held, wanted = (re.sub(layout, "", text).casefold() for text in (now, typed))
    return wanted in (held, _FIXED_START.sub("", held))


def figure_on(screen: Screen) -> Element | None:
    """The amount that a page shows by itself and in large print, as it does for a field that it hides."""
    texts = [element for element in screen.in_front if element.role is Role.TEXT and element.texts]
    figures = [each for each in texts if _AMOUNT.fullmatch(_sentence_text(screen, each).lstrip("-−+ "))]
    largest = max(figures, key=lambda each: each.box.height, default=None)
    heights = sorted(each.box.height for each in texts if each not in figures)
    return largest if largest and heights and largest.box.height > heights[len(heights) // 2] else None


def echo_of(typed: str, before: Screen, after: Screen) -> Element | None:
    """The text that shows what a hidden field now holds: one that is new, or the page's large figure."""
    old = {(each.own_name, each.box) for each in before.in_front}
    figure = figure_on(after)
    for element in after.in_front:
        if element.role is Role.TEXT and (element is figure or (element.own_name, element.box) not in old):
            said = _sentence_text(after, element)
            # An expense is shown with a minus, which is the page's and was not typed.
            if any(_same_but_for_format(each, typed) for each in (said, said.lstrip("-−+ "))):
                return element
    return None


def _sentence_text(screen: Screen, element: Element) -> str:
    return text_of(screen.sentences.get(element.index, [element]))
