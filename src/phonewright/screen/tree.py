"""The view tree in a form that no platform owns. A dump reader's whole job is to produce these nodes."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from phonewright.screen.geometry import Box

#: A view that takes the taps on this much of its window shuts off what is drawn before it.
_OVERLAY_SHARE = 0.8


class Role(StrEnum):
    LAYOUT = "Layout"
    TEXT = "Text"
    IMAGE = "Image"
    PROGRESS = "Progress"
    WEB = "Web"
    LIST = "List"
    BUTTON = "Button"
    ITEM = "Item"
    TAB = "Tab"
    FIELD = "Field"
    CHECKBOX = "Checkbox"
    RADIO = "Radio"
    SWITCH = "Switch"
    SLIDER = "Slider"
    DROPDOWN = "Dropdown"
    WHEEL = "Wheel"


class Flag(StrEnum):
    CLICKABLE = "clickable"
    LONG_CLICKABLE = "long-clickable"
    SCROLLABLE = "scrollable"
    CHECKABLE = "checkable"
    CHECKED = "checked"
    SELECTED = "selected"
    FOCUSED = "focused"
    DISABLED = "disabled"
    PASSWORD = "password"
    HIDDEN = "hidden"
    #: The dump does not say whether this field's text is its value or its hint.
    MAYBE_HINT = "maybe-hint"
    #: The system is asking for a permission here, which only the owner may answer.
    PERMISSION = "permission"


class Node(NamedTuple):
    """One view. `parent` is a position in document order, -1 for a window; a field's `text` is its value."""

    parent: int
    role: Role
    kind: str
    box: Box
    text: str = ""
    description: str = ""
    hint: str = ""
    id: str = ""
    package: str = ""
    flags: frozenset[Flag] = frozenset()
    #: Drawing order among siblings or among windows, 0 where the dump has none.
    layer: int = 0

    @property
    def visible(self) -> bool:
        return self.box.area > 0 and Flag.HIDDEN not in self.flags

    @property
    def has_words(self) -> bool:
        return bool(self.text.strip() or self.description.strip() or self.hint.strip())


def _shape(node: Node) -> Hashable:
    """What the rows of one column share."""
    return node.parent, node.kind, node.id, node.box.left, node.box.right


class Tree:
    """Nodes in document order, so that every subtree is a range and nothing needs recursion."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self._ends = list(range(1, len(nodes) + 1))
        for index in reversed(range(len(nodes))):
            if (parent := nodes[index].parent) >= 0:
                self._ends[parent] = max(self._ends[parent], self._ends[index])

    def subtree(self, index: int) -> range:
        return range(index, self._ends[index])

    @cached_property
    def windows(self) -> Sequence[int]:
        return [index for index, node in enumerate(self.nodes) if node.parent < 0]

    def children(self, index: int) -> Iterator[int]:
        child = index + 1
        while child < self._ends[index]:
            yield child
            child = self._ends[child]

    def lineage(self, index: int) -> Iterator[int]:
        """The node, then each of its ancestors."""
        while index >= 0:
            yield index
            index = self.nodes[index].parent

    def scroller(self, index: int) -> int | None:
        """The nearest scrollable node at or above this one."""
        return next((at for at in self.lineage(index) if Flag.SCROLLABLE in self.nodes[at].flags), None)

    def is_row(self, index: int) -> bool:
        """Whether the node is one of several alike, stacked in a list or a column."""
        node = self.nodes[index]
        if node.parent < 0 or self.nodes[node.parent].role is Role.LIST:
            return True
        return len(self.subtree(index)) > 1 and len(self._boxes_by_shape[_shape(node)]) > 1

    @cached_property
    def _boxes_by_shape(self) -> Mapping[Hashable, set[Box]]:
        boxes: dict[Hashable, set[Box]] = {}
        for node in self.nodes:
            boxes.setdefault(_shape(node), set()).add(node.box)
        return boxes

    def drawn_over(self, upper: int, lower: int) -> bool:
        """Whether `upper` gets a touch first, where both lie under the finger."""
        if upper in self.subtree(lower) or lower in self.subtree(upper):
            return upper > lower
        # Compare the two branches at the point where they part.
        upper_branch = [index for index in self.lineage(upper) if lower not in self.subtree(index)][-1]
        lower_branch = [index for index in self.lineage(lower) if upper not in self.subtree(index)][-1]
        first = self.nodes[upper_branch]
        second = self.nodes[lower_branch]
        if first.parent < 0:
            # Where windows have no layers, bars and pop-ups are the smaller ones.
            return (first.layer, -first.box.area) > (second.layer, -second.box.area)
        if (drawer := self.open_drawers.get(first.parent)) in (upper_branch, lower_branch):
            return drawer == upper_branch
        return (first.layer, upper_branch) > (second.layer, lower_branch)

    @cached_property
    def open_drawers(self) -> Mapping[int, int]:
        """The panel that each DrawerLayout has slid over its content. A dump may list either of them first."""
        drawers = {}
        for index, node in enumerate(self.nodes):
            if node.kind.endswith("DrawerLayout"):
                shown = {child: self.nodes[child].box for child in self.children(index) if self.nodes[child].visible}
                is_covering = any(box.width == node.box.width for box in shown.values())
                for child, box in shown.items():
                    is_panel = node.box.width / 4 < box.width < node.box.width and box.height * 2 > node.box.height
                    if is_covering and is_panel:
                        drawers[index] = child
        return drawers

    @cached_property
    def behind(self) -> frozenset[int]:
        """The nodes that lie under a sheet, an open drawer, or a page that was laid over theirs."""
        covered = {
            index
            for layout, drawer in self.open_drawers.items()
            for index in self.subtree(layout)[1:]
            if index not in self.subtree(drawer)
        }
        for window in self.windows:
            least = self.nodes[window].box.area * _OVERLAY_SHARE
            for index in self.subtree(window)[:0:-1]:
                node = self.nodes[index]
                if Flag.CLICKABLE in node.flags and node.visible and node.box.area >= least and index not in covered:
                    covered.update(self._under(index))
        return frozenset(covered)

    def _under(self, overlay: int) -> list[int]:
        """The nodes that an overlay hides. A lone control on either side is more likely a floating button."""
        under: list[int] = []
        over = list(self.subtree(overlay))
        for branch in self.lineage(overlay):
            parent = self.nodes[branch].parent
            for sibling in self.children(parent) if parent >= 0 else ():
                if sibling != branch:
                    (under if self.drawn_over(branch, sibling) else over).extend(self.subtree(sibling))
        under = [index for index in under if self.nodes[overlay].box.holds(self.nodes[index].box.centre)]
        worded = (sum(self.nodes[at].visible and self.nodes[at].has_words for at in side) for side in (under, over))
        return under if min(worded) > 1 else []
