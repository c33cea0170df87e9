"""Works out how far a list moved between two reads, and joins its pages into one run of rows.

Rows are told apart by where they lie in the list and never by their words, so rows that are alike are all kept.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from phonewright.screen.indexes import grouped
from phonewright.screen.lists.rows import Cell, Page, Row

#: Pixels by which rounding moves an edge.
ROUNDING = 3
#: A heading sticks within this share of a list's height, from its top.
_STICKY_SHARE = 0.25
#: Two pages must have this share of their height in common.
_LEAST_OVERLAP = 0.2
#: Outside the expected range, or where some texts differ, this many must agree for each that does.
_AGREEING = 6
#: An age, which may tick on between two reads.
_AGE = re.compile(r"\bago\b|\bnow\b|^\d+ ?(s|m|sec|min)$|^(hace|il y a|vor|há) |назад$|前$|刚刚|전$", re.I)


class Overlap:
    """Two pages of one list. A shift is how far its rows moved up from the old page to the new one."""

    def __init__(self, old: Page, new: Page) -> None:
        self.old = old
        self.new = new
        self._olds = grouped((cell.text, cell) for cell in old.cells)
        self._news = grouped((cell.text, cell) for cell in new.cells)

    def shift(self, least: float, most: float) -> int | None:
        """The one shift that the pages allow. None where there is none, or there are several."""
        exact = self.exact_shifts(least, most)
        if exact:
            return exact[0] if len(exact) == 1 else None
        return self.shift_by_landmarks()

    def shift_by_landmarks(self) -> int | None:
        """By the texts that each page has once. It holds where a time has ticked on, or the list has jumped."""
        once = (
            cell for cell in self.old.cells if len(self._olds[cell.text]) == len(self._news.get(cell.text, ())) == 1
        )
        votes = _tally(self._shifts_of(cell for cell in once if cell not in self._unmoved))
        for shift, count in votes.most_common(1):
            agreeing, lost = self._compare(shift)
            differing = sum(not _AGE.search(cell.text) for cell in lost)
            # Where a whole column differs, these are other rows with the same names, as on a statement.
            is_borne_out = agreeing >= _AGREEING * max(differing, count == 1)
            if count * 2 > votes.total() and is_borne_out:
                return shift
        return None

    def exact_shifts(self, least: float, most: float) -> list[int]:
        """Those in the range under which the part that the pages share is the same on both."""
        furthest = self.old.box.bottom - self.new.box.top - self.new.box.height * _LEAST_OVERLAP
        least, most = max(least, -furthest), min(most, furthest)
        shifts = (each for each in _tally(self._shifts_of(self.old.cells)) if least - ROUNDING <= each <= most)
        return [shift for shift in shifts if not self._compare(shift)[1]]

    def floating(self, shift: int) -> set[Cell]:
        """What stays where it is while the rows move, such as a button over them or a bar under them."""
        low = (cell for cell in self._unmoved if not self._is_high(cell, self.new) and abs(shift) > ROUNDING)
        return {cell for cell in low if self._is_lost(cell, -shift, self.new) or self._is_lost(cell, shift, self.old)}

    def is_stuck(self, cell: Cell, shift: int) -> bool:
        """Whether a text of the new page is a heading that is held at the top, out of its place."""
        return self._is_high(cell, self.new) and self._is_lost(cell, shift, self.old)

    @cached_property
    def _unmoved(self) -> set[Cell]:
        """The texts that are in the same place on both pages, unless the list itself has not moved."""
        same = set(self.old.cells) & set(self.new.cells)
        box = self.new.box
        middle = [cell for cell in self.new.cells if abs(cell.top - box.centre[1]) * 4 < box.height] or self.new.cells
        return same if sum(cell in same for cell in middle) * 2 < len(middle) else set()

    def _shifts_of(self, cells: Iterable[Cell]) -> Iterator[int]:
        for old in cells:
            for new in self._news.get(old.text, ()):
                if abs(old.left - new.left) > ROUNDING:
                    continue
                if old.top > self.old.box.top and new.top > self.new.box.top:
                    yield old.top - new.top
                elif old.bottom < self.old.box.bottom and new.bottom < self.new.box.bottom:
                    yield old.bottom - new.bottom

    def _compare(self, shift: int) -> tuple[int, list[Cell]]:
        """How many texts are on both pages, and those that are missing from one where they should be."""
        agreeing = sum(self._shows(self.new, cell.moved(-shift)) for cell in self.old.cells)
        gone = [cell for cell in self.old.cells if self._is_lost(cell, -shift, self.new)]
        come = [cell for cell in self.new.cells if self._is_lost(cell, shift, self.old)]
        if abs(shift) <= ROUNDING:
            return agreeing, gone + come
        # Headings that stick move by other distances than the rows. A row that took another's place is no heading.
        stuck = {cell.text for cell in come if self._is_high(cell, self.new) and len(self._news[cell.text]) == 1}
        if agreeing > 2 * len(gone):
            stuck |= {cell.text for cell in gone if self._is_high(cell, self.old) and len(self._olds[cell.text]) == 1}
        gone = [cell for cell in gone if not (cell.text in stuck and len(self._olds[cell.text]) == 1)]
        come = [cell for cell in come if not (cell.text in stuck and self._is_high(cell, self.new))]
        return agreeing, [cell for cell in gone + come if cell not in self._unmoved]

    def _is_lost(self, cell: Cell, down: int, other: Page) -> bool:
        """Whether the other page lacks it, in a place where that page would show the whole of it."""
        own = self.old if other is self.new else self.new
        there = cell.moved(down)
        is_inside = other.box.top + ROUNDING < there.top and there.bottom + ROUNDING < (
            other.loading_at or other.box.bottom
        )
        return own.is_whole(cell) and is_inside and not self._shows(other, there)

    def _shows(self, page: Page, cell: Cell) -> bool:
        namesakes = (self._news if page is self.new else self._olds).get(cell.text, ())
        return any(_is_at(cell, each) for each in namesakes)

    @staticmethod
    def _is_high(cell: Cell, page: Page) -> bool:
        return cell.top < page.box.top + page.box.height * _STICKY_SHARE


def is_telling(page: Page, reach: int) -> bool:
    """Whether any move up to `reach` could be measured, by what would be left of this page."""
    reach += 2 * ROUNDING
    if reach > page.box.height * (1 - _LEAST_OVERLAP):
        return False
    moved = (cell.moved(-reach) for cell in page.cells)
    left = tuple(cell for cell in moved if cell.top > page.box.top)
    rest = Page((Row(left),), page.box._replace(bottom=(page.loading_at or page.box.bottom) - reach))
    return len(Overlap(page, rest).exact_shifts(0, reach + ROUNDING)) == 1


class JoinedRows:
    """The rows of the pages so far. Their cells are placed as on the first page, had it been tall enough."""

    def __init__(self, first: Page) -> None:
        self.page = first
        self._rows = list(first.rows)
        #: For each row, how far the list had moved when it was read.
        self._offsets = [0] * len(first.rows)
        self._wanted = sum(row.is_wanted for row in first.rows)

    def __len__(self) -> int:
        return self._wanted

    @property
    def texts(self) -> list[list[str]]:
        return [row.texts for row in self._rows if row.is_wanted]

    @property
    def last_words(self) -> str:
        return " ".join(self._rows[-1].texts) if self._rows else ""

    @property
    def offset(self) -> int:
        """How far the last page lies below the first."""
        return self._offsets[-1] if self._offsets else 0

    def as_one_page(self) -> Page:
        """All the rows, placed as on the last page, had it gone up far enough."""
        box = self.page.box
        return Page(tuple(row.moved(-self.offset) for row in self._rows), box._replace(top=box.top - self.offset))

    def remove(self, floating: set[Cell]) -> None:
        """Takes out what has turned out not to move with the list."""
        pairs = zip(self._rows, self._offsets, strict=True)
        left = [(row.without({cell.moved(offset) for cell in floating}), offset) for row, offset in pairs]
        self._rows = [row for row, _ in left if row.cells]
        self._offsets = [offset for row, offset in left if row.cells]
        self._wanted = sum(row.is_wanted for row in self._rows)
        self.page = self.page.without(floating)

    def add(self, overlap: Overlap, shift: int) -> bool:
        """Joins a page on, in place of the rows from there down. False where it has no row in common with those so far.

        The pages meet at a row in the middle of what they share, because near its edges a page has rows that are cut
        off, and headings and bars that are out of their places.
        """
        offset = self.offset + shift
        stuck = {cell for cell in overlap.new.cells if abs(shift) > ROUNDING and overlap.is_stuck(cell, shift)}
        new = [row.moved(offset) for row in overlap.new.rows if not stuck.issuperset(row.cells)]
        start = max(0, len(self._rows) - 2 * len(overlap.old.rows))
        known = grouped(
            (cell.text, (cell, at)) for at in range(start, len(self._rows)) for cell in self._rows[at].cells
        )
        box = overlap.new.box
        old_box = overlap.old.box
        middle = offset + (max(box.top, old_box.top - shift) + min(box.bottom, old_box.bottom - shift)) / 2
        shared = [
            (self._rows[old_at].texts != row.texts, abs(cell.top - middle), old_at, new_at)
            for new_at, row in enumerate(new)
            for cell in row.cells
            for other, old_at in known.get(cell.text, ())
            if _is_at(cell, other)
        ]
        if not shared:
            return False
        *_, old_at, new_at = min(shared)
        replaced = self._rows[old_at:]
        added = [_completed(replaced[0], new[new_at]), *new[new_at + 1 :]]
        self._rows[old_at:] = added
        self._offsets[old_at:] = [offset] * len(added)
        self._wanted += sum(row.is_wanted for row in added) - sum(row.is_wanted for row in replaced)
        self.page = overlap.new
        return True


def _completed(upper: Row, lower: Row) -> Row:
    """One row from two views of it, each of which may lack some of its texts."""
    if upper.texts == lower.texts:
        return lower
    cells = list(upper.cells)
    place = len(cells)
    for cell in reversed(lower.cells):
        same = (at for at, each in enumerate(cells) if _is_same_text(each, cell))
        if (found := next(same, None)) is None:
            cells.insert(place, cell)
        else:
            place = found
            cells[place] = cell
    return lower._replace(cells=tuple(cells))


def _is_at(cell: Cell, other: Cell) -> bool:
    """One of the two may be cut off at its top or its bottom."""
    has_an_edge = abs(cell.top - other.top) <= ROUNDING or abs(cell.bottom - other.bottom) <= ROUNDING
    return has_an_edge and abs(cell.left - other.left) <= ROUNDING


def _is_same_text(cell: Cell, other: Cell) -> bool:
    """Its words may have changed, or both its edges be cut off."""
    overlaps = cell.top < other.bottom and other.top < cell.bottom and cell.left == other.left
    return cell.is_label == other.is_label and (_is_at(cell, other) or (overlaps and cell.text == other.text))


def _tally(shifts: Iterable[int]) -> Counter[int]:
    """Shifts that differ only by rounding count as the commonest of them."""
    merged: Counter[int] = Counter()
    for shift, count in Counter(shifts).most_common():
        near = (each for each in range(shift - ROUNDING, shift + ROUNDING + 1) if each in merged)
        merged[next(near, shift)] += count
    return merged
