"""Chooses what a checkpoint looks for: something that its step changed, and that will be so on any day."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from phonewright.policy.secrets.masking import is_marked
from phonewright.routines.targets import value_selector
from phonewright.screen import Element, Flag, Role, Screen, fold, has_words, is_stable, plain
from phonewright.screen.effects import has_changed, turned_the_page
from phonewright.screen.element import Part
from phonewright.screen.relocate import says_failure
from phonewright.screen.relocate.entries import is_data
from phonewright.screen.relocate.rows import Rows
from phonewright.screen.select import Selector, shown
from phonewright.screen.select.selector_for import selector_for
from phonewright.screen.view import pair_elements
from phonewright.screen.widgets.settable import switch_for

_LONGEST_TEXT = 48
#: An empty list, a wait, or the way out of an error.
_OF_A_PASSING_STATE = re.compile(
    r"^(no|nothing|there (are|is) no)\b|\b(empty|yet|offline|retry|try again)\b|(…|\.\.\.)$"
    r"|暂无|没有|无.*记录|为空|重试"
)
#: As a share of the screen's height, from the top of the page or the sheet.
_TITLE_BAND = 0.05
_TITLE, _FIELD, _CONTROL, _TEXT, _IN_A_LIST = range(5)

Parts = dict[str, Any]


def landmark(
    before: Screen | None,
    after: Screen,
    values: Collection[str] = (),
    also_on: Screen | None = None,
    tapped: Element | None = None,
) -> Parts:
    """The arguments of a checkpoint that holds on `after` and did not on `before`. Empty where there is none.

    `values` are the parameters'. Text that is `also_on` another read of the same place is less likely to be a toast.
    """
    where = {"app": after.app} if after.app and (before is None or before.app != after.app) else {}
    if before is None or where or is_a_new_page(before, after):
        choices = _of_a_new_page(before, after, values, also_on, tapped)
    else:
        choices = _on_the_same_page(before, after, values, tapped)
    if found := next(choices, None) or where:
        return found | where
    # A tap on plain text is mostly made to take the focus away, which may enable something or not.
    is_idle = before and tapped and not tapped.is_control and before.by_words.keys() == after.by_words.keys()
    return {"changed": True} if before and after.shows_all and has_changed(before, after) and not is_idle else {}


def row_that_went(before: Screen, tapped: Element | None, after: Screen) -> Parts:
    """A checkpoint on the row that was tapped, if its page is showing again without it."""
    row = Rows(before).of(tapped) if tapped and not is_a_new_page(before, after) else None
    title = row.captions[0].text if row and row.is_entry and row.captions else ""
    is_gone = fold(title) and after.shows_all and not shown(after, Selector(text=title))
    return {"text": title, "gone": True} if is_gone else {}


def is_a_new_page(before: Screen, after: Screen) -> bool:
    """Much may change on one page, so its title must be another too."""
    titles = [[text for kind, text, _ in _ranked(each, ())[:1] if kind == _TITLE] for each in (before, after)]
    return turned_the_page(before, after) and not (titles[0] and titles[0] == titles[1])


def lasting_texts(screen: Screen, values: Collection[str] = ()) -> list[str]:
    """Words that should be there on any day, the most title-like first."""
    return list(dict.fromkeys(text for _, text, _ in _ranked(screen, values)))


def has_new_words(screen: Screen, earlier: Collection[Screen]) -> bool:
    return any(not any(shown(each, Selector(text=text)) for each in earlier) for text in lasting_texts(screen))


def _of_a_new_page(
    before: Screen | None, after: Screen, values: Collection[str], also_on: Screen | None, tapped: Element | None
) -> Iterator[Parts]:
    ranked = [each for each in _ranked(after, values) if each[0] < _IN_A_LIST]
    ranked.sort(key=lambda each: each[0] > _TITLE and also_on is not None and not _shows(also_on, {"text": each[1]}))
    news = [{"text": text} for _, text, _ in ranked if before is None or not _shows(before, {"text": text})]
    # A page is often called what the row that led to it was. For a person or a thing, that says whose page it is.
    titles: list[Parts] = [
        {"text": text, "changed": True}
        for kind, text, _ in ranked[:1]
        if kind == _TITLE and tapped and any(fold(part.text) == fold(text) for part in tapped.words)
    ]
    is_theirs = any(each["text"] in values for each in titles) or (before and tapped and is_data(before, tapped))
    yield from titles + news if is_theirs else news + titles
    if before is not None:
        if _shows(after, {"role": "field"}) and not _shows(before, {"role": "field"}):
            yield {"role": "field"}
        yield from _new_ids(before, after)
        yield from _gone(before, after, values)


def _on_the_same_page(
    before: Screen, after: Screen, values: Collection[str], tapped: Element | None
) -> Iterator[Parts]:
    paired = pair_elements(before, after)
    for old in before.in_front:
        new = paired.get(old.index)
        if new and Flag.CHECKED in old.flags ^ new.flags and (old is tapped or Flag.CHECKED in new.flags):
            yield selector_for(after, new).to_json() | {"checked": Flag.CHECKED in new.flags}
    # What was entered, or the row that was acted on, may well be on the page from an earlier run.
    row = Rows(before).of(tapped) if tapped else None
    title = [part.text for part in row.captions[:1]] if row and row.is_entry else []
    for text in [*title, *reversed(list(values))]:
        selector = Selector(text=text) if fold(text) and "\n" not in text and len(text) <= _LONGEST_TEXT * 2 else None
        if selector and text not in title and _stays_in_place(before, after, selector):
            continue
        if selector and (text in values or is_stable(text)) and has_changed(before, after, selector):
            if any(match.element.role is not Role.FIELD for match in shown(after, selector)):
                yield {"text": text, "changed": True}
            elif text in title and not shown(after, selector):
                yield {"text": text, "gone": True}
    # Words that say how it went are better than a control that has changed with it.
    news = sorted(_ranked(after, values), key=lambda each: each[2].is_control)
    yield from ({"text": text} for kind, text, _ in news if kind < _IN_A_LIST and not _shows(before, {"text": text}))
    yield from _gone(before, after, values)
    for new in after.in_front:
        is_entered = any(has_words(new.own_name, value) for value in values)
        is_a_count = new.role is Role.TEXT and any(char.isdigit() for char in new.own_name)
        if is_a_count and not is_entered and fold(new.own_name) not in before.by_words:
            counter = value_selector(after, new, None)
            is_lasting = not counter.nth and all(map(is_stable, counter.words)) and bool(shown(before, counter))
            if is_lasting and has_changed(before, after, counter):
                yield counter.to_json() | {"changed": True}


def _stays_in_place(before: Screen, after: Screen, value: Selector) -> bool:
    """A value that is only written another way, as when its field loses the focus, shows no effect that will last."""
    then, now = ([(match.element.role, match.box.top) for match in shown(each, value)] for each in (before, after))
    return then == now


def _new_ids(before: Screen, after: Screen) -> Iterator[Parts]:
    rows = Rows(after)
    for element in after.in_front:
        is_fixed = element.takes_taps and is_stable(element.id) and not rows.of(element).is_entry
        if is_fixed and not _shows(before, {"id": element.id}):
            yield {"id": element.id}


def _gone(before: Screen, after: Screen, values: Collection[str]) -> Iterator[Parts]:
    for kind, text, _ in _ranked(before, values) if after.shows_all else ():
        if kind < _TEXT and text not in values and not shown(after, Selector(text=text)):
            yield {"text": text, "gone": True}


def _shows(screen: Screen, parts: Parts) -> bool:
    return bool(shown(screen, Selector(**parts, exact=True)))


def _ranked(screen: Screen, values: Collection[str]) -> list[tuple[int, str, Element]]:
    own = [each for each in screen.in_front if each.words and screen.nodes[each.index].package in (screen.app, "")]
    top = min((each.words[0].box.top for each in own), default=0)
    rows = Rows(screen)
    ranked = []
    for element in own:
        kind = _kind(screen, element, rows, top)
        for part in (*element.texts, *element.descriptions, Part(element.hint, element.box)):
            is_value = kind == _TITLE and part.text and any(fold(part.text) == fold(value) for value in values)
            if is_value or (_lasts(part.text) and not any(has_words(part.text, value) for value in values)):
                # A description is often "Navigate up", and a very short text says little.
                is_weak = (part in element.descriptions and part not in element.texts) or len(part.text) < 2
                is_weak = is_weak or (element.is_control and len(part.text.split()) > 3)
                order = (max(kind, _CONTROL * is_weak), is_weak, -part.box.height * (kind == _TITLE), *part.box[1::-1])
                ranked.append((order, part.text, element))
    return [(order[0], text, element) for order, text, element in sorted(ranked, key=lambda each: each[0])]


def _kind(screen: Screen, element: Element, rows: Rows, top: int) -> int:
    tree = screen.tree
    holders = [at for at in tree.lineage(element.index) if tree.nodes[at].parent >= 0]
    scrolls = any(Flag.SCROLLABLE in tree.nodes[at].flags for at in holders[1:])
    is_small = [at for at in holders if tree.nodes[at].box.height * 4 <= screen.size[1]]
    # A feed's text may stand alone in its row, and a page that scrolls as a whole has its bars in the scroller too.
    is_content = scrolls and (not element.takes_taps or any(map(tree.is_row, is_small)))
    if element.role is Role.FIELD:
        return _FIELD
    # A drop-down's words are its choice, a box's label is as often an option, and a split sentence has values in it.
    if (
        element.role is Role.DROPDOWN
        or (element.takes_taps and switch_for(screen, element))
        or element.index in screen.sentences
    ):
        return _IN_A_LIST
    is_entry = element.takes_taps and (rows.of(element).is_entry or _is_one_of_a_column(screen, element))
    if element.role is Role.ITEM or is_content or is_entry:
        return _IN_A_LIST
    if element.is_control:
        return _CONTROL
    return _TITLE if element.box.top <= top + screen.size[1] * _TITLE_BAND else _TEXT


def _is_one_of_a_column(screen: Screen, element: Element) -> bool:
    """A list that fits its page does not say that it scrolls."""

    def shape(each: Element) -> object:
        return each.role, each.id, each.box.left, each.box.right, len(each.texts)

    return sum(shape(each) == shape(element) for each in screen.in_front) > 1


def _lasts(text: str) -> bool:
    is_plain = is_stable(text) and len(text) <= _LONGEST_TEXT and "\n" not in text and not is_marked(text)
    return is_plain and not (says_failure(text) or _OF_A_PASSING_STATE.search(plain(text)))
