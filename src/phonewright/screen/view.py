"""What a caller has been shown: a screen with its refs, which stay with their elements, and its changes."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Literal

from phonewright.errors import StaleRef
from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.render import Refs, element_line, header, render
from phonewright.screen.tree import Role
from phonewright.screen.words import fold, without_clocks

Change = Literal["none", "little", "whole"]

_LITTLE_SHARE = 0.4
# Numbers run on across screens, so that an old ref is an error and not another element. They wrap to stay short.
_WRAP_AFTER = 900
_SMALL_SETTING = 6
_SETTING_KEPT = 0.7
_MOST_NODES_READ = 200


@dataclass(frozen=True)
class View:
    """A screen as it was shown, with the ref given to each element."""

    screen: Screen
    refs: Refs
    next_ref: int

    def element(self, ref: str, now: Screen) -> Element:
        shown = next((e for e in self.screen.in_front if f"e{self.refs[e.index]}" == ref), None)
        if shown is None:
            raise StaleRef(f"{ref} is not on the screen that was last shown.", "Observe again and use a ref from that.")
        if again := find_again(self.screen, shown, now):
            return again
        raise StaleRef(
            f"The screen has changed since {ref} was shown as {element_line(shown)}.",
            "Use a ref from the screen as it is now.",
        )


def advance(old: View | None, screen: Screen, *, whole: bool = False) -> tuple[View, Change, str]:
    """The view of a new screen, how much changed, and the text that says so."""
    paired = pair_elements(old.screen, screen) if old else {}
    before = {e.index: e for e in old.screen.in_front} if old else {}
    paired = {index: element for index, element in paired.items() if index in before and not element.is_behind}
    was = {element.index: before[index] for index, element in paired.items()}
    gone = [element for index, element in before.items() if index not in paired]
    differing = [e for e in screen.in_front if e.index not in was or element_line(e) != element_line(was[e.index])]
    navigated = len(gone) > len(before) * _LITTLE_SHARE

    refs: dict[int, int] = {}
    next_ref = old.next_ref if old else 1
    if navigated and next_ref > _WRAP_AFTER:
        next_ref = 1
    for element in screen.in_front:
        if old and not navigated and element.index in was:
            refs[element.index] = old.refs[was[element.index].index]
        else:
            refs[element.index] = next_ref
            next_ref = next_ref + 1
    view = View(screen, refs, next_ref)

    much = len(differing) > max(2, len(screen.in_front) * _LITTLE_SHARE)
    if old is None or whole or navigated or much or screen.gap or not paired:
        return view, "whole", render(screen, refs)
    if not differing and not gone and header(screen) == header(old.screen):
        return view, "none", f"{header(screen)} (unchanged)"
    lines = [f"{header(screen)} (changes only)"]
    lines += [f"- e{old.refs[element.index]} {element_line(element)}" for element in gone]
    lines += [f"{'~' if e.index in was else '+'} e{refs[e.index]} {element_line(e)}" for e in differing]
    return view, "little", "\n".join(lines)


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
