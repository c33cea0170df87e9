"""A selector's matches, and which of them lie in, right of or below a place."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from phonewright.screen.element import Element
from phonewright.screen.geometry import Box
from phonewright.screen.indexes import ByHeight, grouped


class Match(NamedTuple):
    element: Element
    #: The part of the element that the selector named.
    box: Box
    #: The whole string that matched, where the selector gave only some of its words.
    part_of: str = ""


class Place(NamedTuple):
    node: int
    box: Box


class Matches(tuple[Match, ...]):
    """Equally good matches in reading order, which can be searched by place."""

    def any_in(self, scope: range) -> bool:
        return self._position(scope.start) < self._position(scope.stop)

    def inside(self, scopes: Iterable[range]) -> "Matches":
        """Those in any of these subtrees, which are in order and apart."""
        spans = [range(self._position(scope.start), self._position(scope.stop)) for scope in scopes]
        # No copy, since a list is around the anchor of each of its rows.
        return self if spans == [range(len(self))] else Matches(self[at] for span in spans for at in span)

    def right_of(self, anchor: Place, every: bool) -> list[Match]:
        rows = (row for row in self._rows.level_with(anchor.box) if row[0].box.shares_row(anchor.box))
        return _beyond(rows, _left, anchor.box.centre[0], anchor.node, every)

    def below(self, anchor: Place, every: bool) -> list[Match]:
        columns = (column for column in self._columns if column[0].box.shares_column(anchor.box))
        return _beyond(columns, _top, anchor.box.centre[1], anchor.node, every)

    def _position(self, node: int) -> int:
        return bisect_left(self, node, key=index_of)

    @cached_property
    def _rows(self) -> ByHeight[Sequence[Match]]:
        rows = grouped(((match.box.top, match.box.bottom), match) for match in sorted(self, key=_left))
        return ByHeight((row[0].box, row) for row in rows.values())

    @cached_property
    def _columns(self) -> Iterable[Sequence[Match]]:
        return grouped(((match.box.left, match.box.right), match) for match in sorted(self, key=_top)).values()


def _beyond(
    lanes: Iterable[Sequence[Match]], edge: Callable[[Match], int], least: int, anchor: int, every: bool
) -> list[Match]:
    """The matches whose edge is at `least` or further, in lanes sorted by it. Without `every`, only the nearest."""
    found = []
    for lane in lanes:
        start = bisect_left(lane, least, key=edge)
        first = [match for match in lane[start : start + 2] if index_of(match) != anchor]
        stop = bisect_right(lane, edge(first[0]), key=edge) if first and not every else None
        found += [match for match in lane[start:stop] if index_of(match) != anchor]
    nearest = min(map(edge, found), default=0)
    return [match for match in found if every or edge(match) == nearest]


def index_of(match: Match) -> int:
    return match.element.index


def _left(match: Match) -> int:
    return match.box.left


def _top(match: Match) -> int:
    return match.box.top
