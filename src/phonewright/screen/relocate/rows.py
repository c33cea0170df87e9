"""The row that a control is in. Many trees have no List, and a list may have only one row."""

from collections import Counter, defaultdict
from itertools import takewhile
from typing import NamedTuple

from phonewright.screen.element import Element, Part
from phonewright.screen.model import Screen
from phonewright.screen.tree import Flag, Role
from phonewright.screen.words import is_stable, tokens

#: Shares of the screen's height. Anything taller is a section of the page, unless it is repeated.
_TALLEST_ROW = 0.25
_DOCKED_BELOW = 0.75
_ROUNDING = 4


class Row(NamedTuple):
    """The texts around an element, the title first."""

    captions: tuple[Part, ...] = ()
    #: They say what it acts on. A title bar's or a player's only happen to be near.
    is_data: bool = False
    #: It is an entry of a list, and not just a line of the page.
    is_entry: bool = False


class Rows:
    """Finds the row around each element of one screen."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._tree = screen.tree
        self._nodes = screen.nodes
        self._worded = {
            index: Part(node.text, node.box)
            for index, node in enumerate(screen.nodes)
            if node.role is not Role.FIELD and len("".join(tokens(node.text))) > 1
        }
        self._texts = Counter((node.text, node.box.left) for node in screen.nodes)
        self._top = min((part.box.bottom for e in screen.elements for part in e.texts), default=0)
        self._columns: dict[object, list[Element]] = defaultdict(list)
        self._strips: dict[tuple[int, int], list[Element]] = defaultdict(list)
        for element in screen.elements:
            self._columns[_column(element)].append(element)
            if element.takes_taps:
                self._strips[element.box.top, element.box.bottom].append(element)

    def of(self, element: Element) -> Row:
        chain = list(self._tree.lineage(element.index))
        small = list(takewhile(lambda at: self._nodes[at].box.height <= self._screen.size[1] * _TALLEST_ROW, chain))
        listed = next(filter(self._is_listed, small), None)
        repeated = self._repeated(element, chain)
        entry = listed or repeated
        holder = element.index
        captions = tuple[Part, ...]()
        for at in [*(at for at in small if at > entry), entry] if entry else small:
            if found := self._captions(at, element, is_entry=at == entry):
                holder = at
                captions = found
                # "Reply" or "12 likes" may stand in every row.
                if is_stable(found[0].text) and self._texts[found[0].text, found[0].box.left] == 1:
                    break
        if not captions or (listed and not repeated and self._is_in_header(element, listed, captions)):
            return Row()
        if entry:
            return Row(captions, is_data=True, is_entry=True)
        is_pressed = any(Flag.CLICKABLE in self._nodes[at].flags for at in small[1:])
        is_data = element.role is Role.BUTTON and self._is_a_lone_row(element, holder, captions, is_pressed=is_pressed)
        return Row(captions, is_data, is_entry=is_data and is_pressed)

    def _is_a_lone_row(self, element: Element, holder: int, captions: tuple[Part, ...], *, is_pressed: bool) -> bool:
        if element.texts and element.box.left < captions[0].box.left and not any(is_stable(p.text) for p in captions):
            return False  # it is itself the title, and the rest are its figures
        scrolls = self._tree.scroller(holder) is not None
        top = self._nodes[holder].box.top
        is_bar = not scrolls and (top < self._top or top > self._screen.size[1] * _DOCKED_BELOW)
        if is_bar and not (is_pressed and element.texts and not element.is_icon):
            return False
        return (is_pressed and scrolls) or any(part.box.overlap(element.box).height for part in captions)

    def _is_in_header(self, element: Element, entry: int, captions: tuple[Part, ...]) -> bool:
        # A list's first child is often a tall header, with a bar of icons above whatever it says.
        node = self._nodes[entry]
        first, *rest = self._tree.children(node.parent)
        if entry != first or len(rest) < 2 or Flag.CLICKABLE in node.flags or not element.is_icon:
            return False
        is_tall = all(self._nodes[at].box.height * 2 < node.box.height for at in rest)
        return is_tall and all(element.box.centre[1] < part.box.top for part in captions)

    def _is_listed(self, index: int) -> bool:
        parent = self._nodes[index].parent
        return parent >= 0 and self._nodes[parent].role is Role.LIST

    def _repeated(self, element: Element, chain: list[int]) -> int | None:
        """The smallest part of the tree that is built again above or below, with the like of this element in it."""
        peers = self._columns[_column(element)]
        place = peers.index(element)
        found = []
        for peer in peers[max(0, place - 2) : place] + peers[place + 1 : place + 3]:
            theirs = list(self._tree.lineage(peer.index))
            if len(chain) == len(theirs):
                parted = [(own, other) for own, other in zip(chain, theirs, strict=True) if own != other]
                own, other = (self._nodes[at] for at in parted[-1])
                above, below = ((element.box[at] - own.box[at]) - (peer.box[at] - other.box[at]) for at in (1, 3))
                is_level = min(abs(above), abs(below), abs(above + below)) <= _ROUNDING
                if is_level and own.box.left == other.box.left and not own.box.shares_row(other.box):
                    found.append(parted[-1][0])
        return max(found, default=None)

    def _captions(self, index: int, element: Element, *, is_entry: bool) -> tuple[Part, ...]:
        # A button's words name a row only where nothing else does. Those of the next tab on a strip never do.
        own = self._tree.subtree(element.index)
        worded = [at for at in self._tree.subtree(index) if at in self._worded and at not in own]
        if not is_entry:
            strip = (self._tree.subtree(each.index) for each in self._strips[element.box.top, element.box.bottom])
            tabs = {at for each in strip if len(each) == len(own) for at in each}
            worded = [at for at in worded if at not in tabs]
        plain = [at for at in worded if self._nodes[at].role is not Role.BUTTON]
        is_whole_row = is_entry or Flag.CLICKABLE in self._nodes[index].flags
        return tuple(self._worded[at] for at in (worded if is_whole_row and not plain else plain))


def _column(element: Element) -> object:
    return element.role, element.id, element.own_name, element.box.right
