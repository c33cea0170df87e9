"""Which element of one screen is the same element on the next."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.tree import Role
from phonewright.screen.words import fold, without_clocks

_SMALL_SETTING = 6
_SETTING_KEPT = 0.7
_MOST_NODES_READ = 200


def pair_elements(old: Screen, new: Screen) -> dict[int, Element]:
    """Map each old element's index to the same element on the new screen. Doubt leaves it unpaired."""
    if (old.app, old.activity) != (new.app, new.activity):
        return {}
    paired: dict[int, Element] = {}
    later = _group(new.elements, lambda element: element.identity)
    for identity, befores in _group(old.elements, lambda element: element.identity).items():
        afters = later.get(identity, [])
        if len(befores) == len(afters) == 1:
            paired[befores[0].index] = afters[0]
            continue
        # Twins, such as a button in every row, are told apart by their row's words, then by their place.
        rows = _group(afters, lambda element: setting(new, element))
        for row, twins in _group(befores, lambda element: setting(old, element)).items():
            others = rows.get(row, [])
            places = _group(others, lambda element: element.box)
            for twin in twins:
                same = others if len(twins) == len(others) == 1 else places.get(twin.box)
                if same:
                    paired[twin.index] = same.pop(0)
    return paired


def find_again(old: Screen, element: Element, new: Screen) -> Element | None:
    """The same element among the same words. An "OK" under another question is not the same "OK"."""
    again = pair_elements(old, new).get(element.index)
    if again is None:
        return None
    before, after = (setting(*each, without_clocks) for each in ((old, element), (new, again)))
    needed = len(before) if len(before) <= _SMALL_SETTING else len(before) * _SETTING_KEPT
    return again if len(before & after) >= needed else None


def setting(screen: Screen, element: Element, key: Callable[[str], str] = fold) -> frozenset[str]:
    """The words of the smallest container that has any besides the element's own and other buttons'."""
    tree = screen.tree
    own = screen.tree.subtree(element.index)
    for index in tree.lineage(element.index):
        if index != element.index and tree.nodes[index].role is Role.LIST and element.words:
            break  # a row that has words is not defined by the rows around it
        stop = min(tree.subtree(index).stop, own.stop + _MOST_NODES_READ)
        near = range(max(index, own.start - _MOST_NODES_READ), stop)
        words = frozenset(
            key(node.text or node.description)
            for inner in near
            if inner not in own and (node := tree.nodes[inner]).role not in (Role.FIELD, Role.BUTTON) and node.has_words
        )
        if words:
            return words
    return frozenset()


def _group(elements: Iterable[Element], key: Callable[[Element], Hashable]) -> dict[Hashable, list[Element]]:
    groups = defaultdict(list)
    for element in elements:
        groups[key(element)].append(element)
    return groups
