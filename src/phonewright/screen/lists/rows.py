"""The part of a list that one screen shows, as rows of texts."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from phonewright.screen.geometry import Box
from phonewright.screen.lists.finding import is_list
from phonewright.screen.model import Screen
from phonewright.screen.tree import Flag, Node, Role
from phonewright.screen.words import plain

#: A row takes this share of its list's width.
_WIDE = 0.7
#: A row is this much taller than its tallest text. A line within a row is not.
_PADDED = 1.6
#: A block that takes this share of the list's height holds rows, and is not one.
_TALL = 0.6
#: A text is cut off if it has less than this share of the height of its like.
_CUT = 0.8
_LOADING = re.compile(
    r"(loading|fetching|cargando|chargement|carregando|wird geladen|загрузка)"
    r"( more|( \w+){0,3} ?(…|\.\.\.))?|(正在加载|加载中)\W*"
)
_ICON_GLYPHS = re.compile(r"[\s\ue000-\uf8ff\U000f0000-\U0010ffff]+")


class Cell(NamedTuple):
    """One text, and where it shows."""

    text: str
    left: int
    top: int
    bottom: int
    #: It is a description, such as an icon's, and is not drawn.
    is_label: bool = False

    def moved(self, down: int) -> "Cell":
        return self._replace(top=self.top + down, bottom=self.bottom + down)


class Row(NamedTuple):
    cells: tuple[Cell, ...]
    #: False for a row that is on the same page as the list that was asked for, and not in it.
    is_wanted: bool = True

    @property
    def texts(self) -> list[str]:
        """With no drawn text, its descriptions. Flutter gives a whole row as one, with a line for each text."""
        drawn = [cell.text for cell in self.cells if not cell.is_label]
        return drawn or [line.strip() for cell in self.cells for line in cell.text.splitlines() if line.strip()]

    def without(self, cells: Container[Cell]) -> "Row":
        return self._replace(cells=tuple(cell for cell in self.cells if cell not in cells))

    def moved(self, down: int) -> "Row":
        return self._replace(cells=tuple(cell.moved(down) for cell in self.cells))


@dataclass(frozen=True)
class Page:
    """The rows that show, from the top down."""

    rows: tuple[Row, ...]
    box: Box
    #: Where a spinner, or a word such as "Loading", holds the place of rows that are on their way.
    loading_at: int | None = None

    @cached_property
    def cells(self) -> list[Cell]:
        return [cell for row in self.rows for cell in row.cells]

    @cached_property
    def has_rows_alike(self) -> bool:
        return len({tuple(row.texts) for row in self.rows}) < len(self.rows)

    @property
    def ends_in_a_cut_text(self) -> bool:
        """Whether a text at its foot is shorter than every whole one in its column, so that there is more below."""
        for cell in (each for each in self.cells if each.bottom >= self.box.bottom and not each.is_label):
            column = [each.bottom - each.top for each in self.cells if each.left == cell.left and self.is_whole(each)]
            if column and cell.bottom - cell.top < min(column) * _CUT:
                return True
        return False

    def without(self, cells: Container[Cell]) -> "Page":
        return replace(self, rows=tuple(kept for row in self.rows if (kept := row.without(cells)).cells))

    def is_whole(self, cell: Cell) -> bool:
        """A dump cuts a box off at the edge of its list."""
        return self.box.top < cell.top and cell.bottom < self.box.bottom


def page_of(screen: Screen, index: int, only: Node | None = None) -> Page:
    """With `only`, the wanted rows are those in a list like that one."""
    nodes = screen.nodes
    box = nodes[index].box.overlap(screen.box)
    grouping = _Grouping(screen, box)
    rows = []
    loading = []
    in_rows: set[int] = set()
    for group in sorted(grouping.rows_in(index, is_outermost=True), key=lambda each: nodes[each[0]].box.top):
        holders = ((nodes[at].kind, nodes[at].id) for at in screen.tree.lineage(group[0]))
        row = Row(
            tuple(cell for at in group for cell in grouping.cells(at)), not only or (only.kind, only.id) in holders
        )
        if _LOADING.fullmatch(plain(" ".join(row.texts))):
            loading.append(nodes[group[0]].box.top)
        else:
            rows.append(row)
            in_rows.update(*map(screen.tree.subtree, group))
    # A row may show its own progress, and a thin bar may be a gauge.
    spinners = (
        node.box for at, node in enumerate(nodes) if node.role is Role.PROGRESS and node.visible and at not in in_rows
    )
    last = max((cell.bottom for row in rows for cell in row.cells), default=box.top)
    loading += [each.top for each in spinners if box.holds(each.centre) and each.height * 12 > each.width]
    return Page(tuple(rows), box, min((top for top in loading if top >= min(last, box.centre[1])), default=None))


class _Grouping:
    """Tells the nodes that are rows from those that hold rows, such as a section with its heading."""

    def __init__(self, screen: Screen, box: Box) -> None:
        self._screen = screen
        self._nodes = screen.nodes
        self._box = box
        self.cells = cache(self._cells)
        self._holds_rows = cache(self._find_rows)

    def rows_in(self, index: int, *, is_outermost: bool = False) -> Iterator[list[int]]:
        """The nodes of each row. Most rows are one node."""
        children = self._children(index)
        is_adapter = self._nodes[index].role is Role.LIST
        is_wrapped = is_outermost and len(children) == 1 and not is_adapter and not self._is_pressed(children[0])
        if is_wrapped and self._children(children[0]):
            yield from self.rows_in(children[0], is_outermost=True)
            return
        for group in [[child] for child in children] if is_adapter else self._by_line(children):
            if len(group) == 1 and self._holds_rows(group[0]):
                yield from self.rows_in(group[0])
            else:
                yield group

    def _cells(self, index: int) -> tuple[Cell, ...]:
        node = self._nodes[index]
        inner = tuple(cell for child in self._screen.tree.children(index) for cell in self.cells(child))
        box = node.box.overlap(self._box)
        text = "" if _ICON_GLYPHS.fullmatch(node.text) else node.text.strip()
        if not (node.visible and box.area) or any(cell.text == text for cell in inner):
            return inner
        if text or (node.description.strip() and all(cell.is_label for cell in inner)):
            return Cell(text or node.description.strip(), box.left, box.top, box.bottom, not text), *inner
        return inner

    def _children(self, index: int) -> list[int]:
        return [child for child in self._screen.tree.children(index) if self.cells(child)]

    def _is_pressed(self, index: int) -> bool:
        return Flag.CLICKABLE in self._nodes[index].flags or self._nodes[index].role is Role.ITEM

    def _find_rows(self, index: int) -> bool:
        node = self._nodes[index]
        children = self._children(index)
        if not children or node.text.strip():
            return False
        like_rows = [child for child in children if self._is_like_a_row(child)]
        is_in_adapter = self._nodes[node.parent].role is Role.LIST
        is_tall = node.box.height > self._box.height * _TALL
        if self._is_pressed(index) and not is_tall:
            return False
        if is_list(self._screen, index) or any(map(self._holds_rows, children)):
            return True
        if is_in_adapter or self._is_pressed(index):
            # These are rows by the platform's word, unless several of their parts can be pressed as rows are.
            like_rows = list(filter(self._is_pressed, like_rows))
        elif (is_tall and len(children) > 2) or (like_rows == children[1:] != [] and len(self.cells(children[0])) == 1):
            return True
        shapes = Counter((each.kind, each.id, each.box.left) for each in (self._nodes[at] for at in like_rows))
        return max(shapes.values(), default=0) > 1

    def _is_like_a_row(self, index: int) -> bool:
        node = self._nodes[index]
        cells = self.cells(index)
        if node.box.width < self._box.width * _WIDE:
            return False
        if self._is_pressed(index):
            return len(cells) > 1 or node.role not in (Role.BUTTON, Role.TEXT, Role.FIELD)
        if len(children := self._children(index)) == 1 and self._is_pressed(children[0]):
            return self._is_like_a_row(children[0])
        return len(cells) > 1 and node.box.height >= _PADDED * max(cell.bottom - cell.top for cell in cells)

    def _by_line(self, children: list[int]) -> list[list[int]]:
        """Compose and the web may give a row no node of its own. Its texts then lie side by side, or close together."""
        nodes = self._nodes
        loose = {at for at in children if nodes[at].role is Role.TEXT and not self._is_pressed(at)}
        boxes = [nodes[at].box for at in children if at in loose]
        has_gaps = sum(b.top - a.bottom >= 0.8 * min(a.height, b.height) for a, b in pairwise(boxes)) > 1
        groups: list[list[int]] = []
        for child in children:
            box = nodes[child].box
            last = groups[-1] if groups else []
            is_beside = any(box.shares_row(nodes[at].box) and not box.shares_column(nodes[at].box) for at in last)
            are_tiles = is_beside and all(self._is_pressed(at) and len(self.cells(at)) > 1 for at in (child, *last))
            is_close = (
                has_gaps and child in loose and any(_lies_close_under(box, nodes[at].box) for at in loose & {*last})
            )
            if (is_beside and not are_tiles) or is_close:
                last.append(child)
            else:
                groups.append([child])
        return groups


def _lies_close_under(box: Box, other: Box) -> bool:
    return box.top >= other.top and box.top - other.bottom < 0.4 * min(box.height, other.height)
