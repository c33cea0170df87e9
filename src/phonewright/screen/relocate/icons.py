"""Finds a wordless icon again, by its row, its place, its size and its picture."""

import re
import unicodedata
from collections.abc import Callable

from phonewright.screen.element import Element
from phonewright.screen.relocate.alignment import Alignment
from phonewright.screen.relocate.entries import is_in_another_row
from phonewright.screen.relocate.similarity import Likeness, compare
from phonewright.screen.relocate.traits import TraitCounts, Traits, id_words
from phonewright.screen.tree import Role

#: How much an element on the new screen looks like the picture that was kept of the old one, from 0 to 1.
Look = Callable[[Element], float]

LOOKS_DIFFERENT = 0.5
_LOOKS_ALIKE = 0.8
_LOOKS_THE_SAME = 0.9
_LOOK_MARGIN = 0.1
#: Shares of the icon's own size.
_MOST_SLIP = 0.4
_MOST_GROWTH = 1.6
#: The two ways out of a form. A tick and a cross are described by any of these.
_WAYS_OUT = re.compile(r"(ok|confirm|done)\b|确 [定认]|完 成"), re.compile(r"(cancel|discard|dismiss)\b|取 消|放 弃")


def find_icon(alignment: Alignment, old: Traits, look: Look | None) -> Traits | None:
    """Pick an icon by its place, which its picture can veto. Where it has moved, only its picture can pick it."""
    named = {new for each, new in alignment.pairs.items() if each is not old and is_named(each, new)}
    free = [each for each in alignment.new.all if each not in named and _may_be(alignment, old, each)]
    there = _in_place(old, free)
    is_unchanged = there is not None and _is_unchanged(alignment, old, there)
    if look is None or (is_unchanged and old.phrases):
        return there if is_unchanged else None
    if not old.row.is_data:
        # One that stays where another stood is that other, which may well have the same picture.
        others = [e for e in alignment.old.all if e.is_drawn and not e.element.box.shares_row(old.element.box)]
        free = [each for each in free if each is there or not (old.phrases or _in_place(each, others))]
    scores = {each: look(each.element) for each in free}
    best = [each for each in free if scores[each] > max(scores.values()) - _LOOK_MARGIN]
    if there in best:
        return there if scores[there] >= (_LOOKS_ALIKE if old.phrases == there.phrases else _LOOKS_THE_SAME) else None
    return best[0] if len(best) == 1 and scores[best[0]] >= _LOOKS_THE_SAME else None


def find_picker(alignment: Alignment, old: Traits) -> Traits | None:
    """Find a form's picker, a wide blank button, by the label above it, which stays when it shows a value."""

    def label(each: Traits) -> str:
        captions = each.row.captions
        box = each.element.box
        is_picker = each.element.role is Role.BUTTON and box.width > max(each.screen.size[0] / 2, box.height * 4)
        return captions[0].text if is_picker and len(captions) == 1 and captions[0].box.bottom <= box.top else ""

    if old.phrases or not label(old):
        return None
    alike = [each for each in alignment.new.all if label(each) == label(old) and each not in alignment.pairs.values()]
    return alike[0] if len(alike) == 1 else None


def is_named(old: Traits, new: Traits) -> bool:
    """Whether a pair rests on words, ids or a sign, and not on place alone."""
    return bool(old.phrases or new.phrases or old.ids or old.glyphs)


def _may_be(alignment: Alignment, old: Traits, new: Traits) -> bool:
    if not new.is_drawn or old.element.role is not new.element.role:
        return False
    if any(min(pair) * _MOST_GROWTH < max(pair) for pair in zip(_size(old), _size(new), strict=True)):
        return False
    is_opposed = old.phrases and new.phrases and compare(old.phrases[0], new.phrases[0], {})[0] is Likeness.OPPOSED
    if is_opposed and not _is_same_way_out(old, new):
        return False
    if old.ids != new.ids:
        meanings = [frozenset().union(*map(id_words, each.ids)) for each in (old, new)]
        is_still_used = set(old.ids) & alignment.new.ids.keys() or set(new.ids) & alignment.old.ids.keys()
        if is_still_used or (all(meanings) and not meanings[0] & meanings[1]):
            return False
    if new.row.is_entry and not old.row.captions:
        return False
    return not is_in_another_row(old, new, by_figures=True)


def _in_place(icon: Traits, others: list[Traits]) -> Traits | None:
    """The one that stands where it does, if just one does. A wrapper and its content count as one."""
    near = sorted((each for each in others if _slip(icon, each) <= _MOST_SLIP), key=lambda each: _slip(icon, each))
    # A sheet's icon may lie right over the page's.
    near = [each for each in near if each.depth == icon.depth] or near
    if not near:
        return None
    tree = near[0].screen.tree
    first = near[0].element.index
    are_one = all(first in tree.subtree(e.element.index) or e.element.index in tree.subtree(first) for e in near)
    return near[0] if are_one else None


def _slip(old: Traits, new: Traits) -> float:
    """How far its centre has moved, in its own sizes: within its row if it has one, or else on the screen."""
    moved = [(new.place[at] + new.place[at + 2] - old.place[at] - old.place[at + 2]) / 2 for at in (0, 1)]
    if old.row.is_data and new.row.captions:
        tops = [each.row.captions[0].box.top / each.screen.size[0] for each in (old, new)]
        moved[1] -= tops[1] - tops[0]
    return max(abs(distance) / size for distance, size in zip(moved, _size(old), strict=True))


def _is_unchanged(alignment: Alignment, old: Traits, new: Traits) -> bool:
    """Whether the whole line of icons stands as it did. One more or less moves the rest along."""
    before = _line(alignment.old, old)
    after = _line(alignment.new, new)
    if len(before) != len(after) or ((old.phrases or new.phrases) and not _is_same_way_out(old, new)):
        return False
    if any(_slip(*pair) > _MOST_SLIP for pair in zip(before, after, strict=True)):
        return False
    was, now = ({glyph for each in line for glyph in each.glyphs} for line in (before, after))
    # A rebuilt icon font renumbers all its characters. One that changes alone is another icon.
    is_renumbered = len(was) > 1 and not was & now and all(unicodedata.category(each) == "Co" for each in was | now)
    return old.glyphs == new.glyphs or (is_renumbered and old.ids != new.ids)


def _is_same_way_out(old: Traits, new: Traits) -> bool:
    """Whether one is a bare "OK" or "Cancel", and the other the same put another way."""
    if not (old.phrases and new.phrases):
        return False
    said = sorted((" ".join(each.phrases[0]) for each in (old, new)), key=len)
    return any(way.fullmatch(said[0]) and way.match(said[1]) for way in _WAYS_OUT)


def _line(counts: TraitCounts, icon: Traits) -> list[Traits]:
    line = (each for each in counts.all if each.is_drawn and each.element.box.shares_row(icon.element.box))
    # One may have a wrapper more, for its badge.
    return [each for each in line if abs(each.depth - icon.depth) <= 1 and each.row.captions == icon.row.captions]


def _size(traits: Traits) -> tuple[float, float]:
    left, top, right, bottom = traits.place
    return right - left, bottom - top
