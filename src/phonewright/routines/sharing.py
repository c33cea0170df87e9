"""A routine's memory without its owner's data, for a copy that leaves the home folder.

Healing goes by an app's own words, on its controls. Amounts, names and messages stand in its texts, lists and fields.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from phonewright.routines.heal.find_target import holds_a_value
from phonewright.routines.memory import Memory, RecordedTarget
from phonewright.screen import FORM_ROLES, Element, Node, Role, Screen, fold, tokens
from phonewright.screen.navigation import is_tab
from phonewright.screen.relocate.rows import Rows
from phonewright.screen.select import find

#: It keeps a text's place, and is no word that anything could match.
_LEFT_OUT = "…"
_LONGEST_LABEL = 5
_ADDRESS = re.compile(r"\S*@\S+|\S+://\S+")
_WORD = re.compile(r"[^\W\d_]+")


def stripped(memory: Memory, code: str) -> Memory:
    """It keeps the words that `code` has anyway, those of its targets, and the labels of the controls around them."""
    screens = list(dict.fromkeys(screen for each in memory.targets for screen in (each.before, each.screen) if screen))
    public = set(tokens(" ".join([code, *(str(each.found_by or each.selector) for each in memory.targets)])))
    labels = {screen: set(_labels(screen)) for screen in screens}
    needed = {fold(text) for each in memory.targets for text in _needed(each)}
    # A name that is on a button is likely to be in a text or a list as well.
    data = (text for screen in screens for text in (*(_texts(screen) - labels[screen]), *_entries(screen)))
    names = {word for text in data for word in _WORD.findall(text) if word.istitle()}
    shared = {screen: _stripped(screen, public, needed, labels[screen], names) for screen in screens}
    return Memory([replace(t, screen=shared[t.screen], before=t.before and shared[t.before]) for t in memory.targets])


def _stripped(
    screen: Screen, public: set[str], needed: Collection[str], labels: Collection[str], names: Collection[str]
) -> Screen:
    def shown(text: str) -> str:
        if set(tokens(text)) <= public:
            return text
        plain = re.sub(r"\d+", lambda found: found[0] if found[0] in public else "0", _ADDRESS.sub(_LEFT_OUT, text))
        if fold(text) in needed or not _WORD.search(plain):
            return plain
        words = _WORD.findall(text)
        is_a_full_name = len(words) > 1 and all(word.istitle() and word.lower() not in public for word in words)
        if text not in labels or is_a_full_name:
            return _LEFT_OUT

        def word(found: re.Match[str]) -> str:
            may_be_a_name = found[0].istitle() and (found.start() > 0 or found[0] in names)
            return _LEFT_OUT if may_be_a_name and not set(tokens(found[0])) <= public else found[0]

        return _WORD.sub(word, plain)

    def node(old: Node) -> Node:
        return old._replace(text=shown(old.text), description=shown(old.description), hint=shown(old.hint))

    return replace(screen, nodes=tuple(map(node, screen.nodes)))


def _labels(screen: Screen) -> Iterator[str]:
    """The short words on controls that are not entries of a list, and the captions of a form."""
    rows = Rows(screen)
    for element in (each for each in screen.elements if each.is_control and each.role is not Role.LIST):
        texts = [element.hint, *([element.neighbour] if element.role in FORM_ROLES else [])]
        is_chosen = element.role in (Role.DROPDOWN, Role.WHEEL)
        if not (is_chosen or _is_in_a_list(screen, element) or rows.of(element).is_entry):
            texts += [part.text for part in element.texts[:1] + element.descriptions]
        yield from (text for text in texts if len(tokens(text)) <= _LONGEST_LABEL)


def _entries(screen: Screen) -> Iterator[str]:
    in_lists = (node for at, node in enumerate(screen.nodes) if node.text and screen.tree.scroller(at) is not None)
    return (node.text for node in in_lists if node.role is not Role.BUTTON)


def _is_in_a_list(screen: Screen, element: Element) -> bool:
    return element.role is Role.ITEM and not is_tab(screen, element)


def _needed(recorded: RecordedTarget) -> Iterable[str]:
    """What a target is called, and the title of its row. What was read from it is the owner's."""
    screen = recorded.screen
    selector = recorded.found_by or recorded.selector
    named = [match.element for each in selector.anchors for match in find(screen, each)]
    element = recorded.element
    if element is None:
        named += [match.element for match in find(screen, selector)]
    elif not holds_a_value(recorded):
        named.append(element)
    texts = [part.text for each in named for part in each.texts[:1] + each.descriptions[:1]]
    texts += [each.neighbour for each in named if not each.words]
    row = element and Rows(screen).of(element)
    return texts + [part.text for part in row.captions[:1]] if row and row.is_data else texts


def _texts(screen: Screen) -> set[str]:
    return {text for node in screen.nodes for text in (node.text, node.description)}
