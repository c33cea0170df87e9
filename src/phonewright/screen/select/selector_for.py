"""The plainest selector that picks one given element."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from phonewright.screen.element import FORM_ROLES, Element
from phonewright.screen.geometry import Point
from phonewright.screen.model import Screen
from phonewright.screen.select.match import Accept, finds_only
from phonewright.screen.select.selector import Selector
from phonewright.screen.tree import Flag, Role
from phonewright.screen.words import fold, is_stable

_LONGEST_TEXT = 60
_ANCHORS_TRIED = 4
_MOST_COUNTED = 12


def selector_for(screen: Screen, element: Element, near: Point | None = None, accept: Accept | None = None) -> Selector:
    """Build a selector for an element: by lasting words, an id, a relation or, as a last resort, a position.

    With `near`, the selector names the part of the element at that point where it can.
    """
    for parts in _candidates(screen, element, near):
        selector = Selector(**parts)
        if finds_only(screen, selector, element, accept):
            return selector
    alike = screen.in_front_by_role.get(element.role, ())
    alike = list(filter(accept, alike)) if accept else alike
    # One that is behind a sheet cannot be counted to, and this finds nothing.
    return Selector(role=element.role.lower(), nth=_position(alike, element) + 1)


def _position(elements: Sequence[Element], element: Element) -> int:
    """Its place among elements in reading order; past the last if it is not one of them."""
    at = bisect_left(elements, element.index, key=lambda each: each.index)
    return at if element in elements[at : at + 1] else len(elements)


def element_to_json(screen: Screen, element: Element) -> dict[str, Any]:
    named = {key: getattr(element, key) for key in ("name", "label", "id", "value", "hint")}
    return {
        "role": element.role.lower(),
        **{key: text for key, text in named.items() if text},
        "states": sorted(element.flags),
        "bounds": element.box,
        "selector": selector_for(screen, element).to_json(),
    }


def _candidates(screen: Screen, element: Element, near: Point | None) -> Iterator[dict[str, Any]]:
    role = {"role": element.role.lower()}
    lasting, passing = _names(element, near)
    yield from lasting
    for name in lasting:
        yield name | role
        if element.id:
            yield name | {"id": element.id}
    bases = [*lasting[:2], role]
    for anchor in anchor_texts(screen, element):
        for base in bases:
            yield from (base | {relation: anchor} for relation in ("inside", "right_of", "below"))
    for name in passing:
        yield name
        yield name | role
    for base in (lasting + passing)[:1]:
        yield from (base | role | {"nth": nth} for nth in range(1, _MOST_COUNTED + 1))


def _names(element: Element, near: Point | None) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Ways to name the element: those that should last, and those that hold a count, a date or a value."""
    own = [("text", part.text, part.box) for part in element.texts]
    own += [("label", part.text, part.box) for part in element.descriptions]
    if element.role is Role.FIELD:
        labels = [element.name, element.hint, *(text for _, text, _ in own)]
        own = [("label", text, element.box) for text in labels]
    elif element.role in FORM_ROLES:
        own.append(("label", element.neighbour, element.box))
    ids = [("id", element.id, element.box)] + [("id", part.text, part.box) for part in element.inner_ids]
    # A drop-down's text is its current choice.
    names = [name for name in (ids + own if element.role is Role.DROPDOWN else own + ids) if fold(name[1])]
    if near is not None and element.role not in FORM_ROLES:
        names.sort(key=lambda name: not name[2].holds(near) or name[2] == element.box)
    lasting: list[dict[str, Any]] = []
    passing: list[dict[str, Any]] = []
    for key, text, _ in names:
        lasts = key == "id" or (is_stable(text) and len(text) <= _LONGEST_TEXT)
        (lasting if lasts else passing).append({key: text})
    if fold(element.possible_hint) and Flag.PASSWORD not in element.flags:
        passing.append({"label": element.value})
    return lasting, passing


def anchor_texts(screen: Screen, element: Element) -> list[str]:
    position = _position(screen.elements, element)
    around = screen.elements[max(0, position - 6) : position + 4]
    x, y = element.box.centre
    scored = []
    for other in around:
        if other is element or other.is_behind != element.is_behind:
            continue
        for text, box in other.texts + other.descriptions:
            owners = (e for e in screen.by_words.get(fold(text), ()) if fold(e.neighbour) != fold(text))
            if len(list(islice(owners, 2))) == 1 and len(text) <= _LONGEST_TEXT:
                distance = abs(box.centre[1] - y) * 8 + abs(box.centre[0] - x)
                scored.append((not is_stable(text), distance, text))
    return [text for _, _, text in sorted(scored)[:_ANCHORS_TRIED]]
