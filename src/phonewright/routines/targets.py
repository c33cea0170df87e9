"""The selector that a routine keeps for an element: one that will find it on another day, and with other values."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from phonewright.screen import Element, Flag, Point, Role, Screen, fold, has_words, is_stable
from phonewright.screen.relocate.rows import Rows
from phonewright.screen.select import Accept, Selector, find
from phonewright.screen.select.match import pressable
from phonewright.screen.select.selector_for import anchor_texts, selector_for
from phonewright.screen.widgets.settable import is_switch

#: A day of a month or a time of day, which is a name though it is a figure.
_NUMBER_AS_NAME = re.compile(r"\d\d?(:\d\d)?")
_ICON_WIDTH = 0.3


def lasting_selector(
    screen: Screen,
    element: Element,
    *,
    asked: Selector | None = None,
    near: Point | None = None,
    values: Collection[str] = (),
    accept: Accept | None = None,
) -> Selector:
    """The caller's own words where they will do. Where it or its row shows one of the `values`, it goes by that."""
    selector = _own(screen, element, asked, accept) or _described(screen, element, near, accept)
    if element.role is Role.FIELD or any(has_words(words, value) for words in selector.words for value in values):
        return selector
    wanted = {fold(value) for value in values}
    named = [{"text": part.text} for part in element.words if fold(part.text) in wanted]
    row = Rows(screen).of(element) if wanted else None
    captions = [part.text for part in row.captions if fold(part.text) in wanted] if row else []
    kept = {key: part for key, part in selector.to_json().items() if key not in ("inside", "right_of", "below", "nth")}
    role = {"role": element.role.lower()}
    choices = [*named, *(each | role for each in named), *(kept | {"inside": caption} for caption in captions)]
    return _first_that_finds(screen, element, choices, accept) or selector


def value_selector(screen: Screen, element: Element, asked: Selector | None, values: Collection[str] = ()) -> Selector:
    """For what is read or set, whose own text is its value and will be another."""
    if is_switch(element) and fold(element.own_name) not in ("on", "off"):
        return lasting_selector(screen, element, asked=asked, values=values)
    held = [element.value] if element.role in (Role.FIELD, Role.WHEEL) else [part.text for part in element.texts]
    # In a row such as "Balance | $5", the first text is a caption.
    held = held[1:] if len(held) > 1 and is_stable(held[0]) else held
    says_value = asked is not None and any(fold(words) in map(fold, held) for words in asked.words)
    if asked and not (says_value or asked.nth) and all(is_stable(each) or each in values for each in asked.words):
        return asked
    role: dict[str, Any] = {"role": element.role.lower()}
    names = [element.hint, element.neighbour, *(part.text for part in element.descriptions + element.texts)]
    labels = [{"label": name} for name in names if is_stable(name) and name not in held]
    captions = [each for each in anchor_texts(screen, element) if each in values or _is_a_caption(screen, each)]
    captions.sort(key=lambda caption: caption not in values)
    places: list[dict[str, Any]] = [
        role | {relation: caption} for caption in captions for relation in ("right_of", "below", "inside")
    ]
    # A note's text has no caption, and is known by how far under the note's title it comes.
    places += [
        role | {"below": {"text": value, "role": "text"}, "nth": nth}
        for value in values
        if fold(value)
        for nth in (1, 2, 3)
    ]
    choices = [*([{"id": element.id}] if element.id else []), *labels, *(each | role for each in labels), *places]
    return _first_that_finds(screen, element, choices, None) or selector_for(screen, element)


def _is_a_caption(screen: Screen, text: str) -> bool:
    """Lasting words that are not a button, such as a tag or a link, unless it is only a label that takes taps."""
    owners = screen.by_words.get(fold(text), ())
    return is_stable(text) and any(
        not each.takes_taps or len(text.split()) > 1 or text.endswith(":") for each in owners
    )


def is_small_icon(screen: Screen, element: Element) -> bool:
    is_nameless = element.is_icon and element.role in (Role.BUTTON, Role.ITEM, Role.TAB)
    return is_nameless and element.box.width <= screen.size[0] * _ICON_WIDTH


def _own(screen: Screen, element: Element, asked: Selector | None, accept: Accept | None) -> Selector | None:
    """If it names the element whole, and not by a count, a sum, or what a field holds."""
    if asked is None or asked.nth or (asked.text and element.role is Role.FIELD):
        return None
    if is_small_icon(screen, element) and asked.is_by_name and not (asked.id or element.texts):
        return None  # those words are only near it
    exactly = find(screen, asked.model_copy(update={"exact": True}), accept or pressable(screen, asked))
    if [match.element for match in exactly] != [element]:
        return None
    passing = [words for words in (asked.text, asked.label) if words and not is_stable(words)]
    if all(map(_NUMBER_AS_NAME.fullmatch, passing)):
        return asked
    is_figure = not any(char.isalpha() for words in passing for char in words)
    plain = selector_for(screen, element, accept=accept)
    return None if is_figure or (plain.to_json().keys() <= {"id", "label", "role"} and not plain.nth) else asked


def _described(screen: Screen, element: Element, near: Point | None, accept: Accept | None) -> Selector:
    title = element.texts[0].text if element.texts and not element.descriptions else ""
    if _NUMBER_AS_NAME.fullmatch(title) and (found := _first_that_finds(screen, element, [{"text": title}], accept)):
        return found
    selector = selector_for(screen, element, near, accept)
    is_counted = selector.nth is not None and element.is_icon and element.takes_taps
    if element.role is Role.FIELD or not (is_counted or (is_small_icon(screen, element) and not selector.is_by_name)):
        return selector
    x, y = element.box.centre
    place = {"icon": (round(x / screen.size[0], 3), round(y / screen.size[1], 3))}
    row = Rows(screen).of(element)
    is_listed = row.is_entry or any(
        Flag.SCROLLABLE in screen.nodes[at].flags for at in screen.tree.lineage(element.index)
    )
    in_row = [place | {"inside": part.text} for part in row.captions[:2]] if row.is_data and is_listed else []
    return _first_that_finds(screen, element, [*in_row, place], accept) or selector


def _first_that_finds(
    screen: Screen, element: Element, choices: Iterable[dict[str, Any]], accept: Accept | None
) -> Selector | None:
    selectors = (Selector(**parts) for parts in choices if parts)
    return next((each for each in selectors if [m.element for m in find(screen, each, accept)] == [element]), None)
