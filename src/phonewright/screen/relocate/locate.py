"""Where a remembered element is now."""

from collections import Counter

from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.relocate.alignment import Alignment, align
from phonewright.screen.relocate.entries import is_another_choice, is_another_entry, is_in_another_row
from phonewright.screen.relocate.icons import LOOKS_DIFFERENT, Look, find_icon, find_picker, is_named
from phonewright.screen.relocate.similarity import Likeness, compare
from phonewright.screen.relocate.traits import TraitCounts, Traits
from phonewright.screen.words import is_stable

_KEPT_FOR_A_TARGET = 0.2


def relocate(old: Screen, element: Element, new: Screen, look: Look | None = None) -> Element | None:
    """Find an element of the old screen on the new one; None where that is in any doubt."""
    alignment = align(old, new)
    traits = alignment.old.of(element)
    if traits is None or old.app != new.app:
        return None
    found = _partner(alignment, traits, look)
    if found is None or _share_kept(alignment, besides=traits) < _KEPT_FOR_A_TARGET:
        return None
    if is_another_entry(traits, found) or is_in_another_row(traits, found, by_figures=True):
        return None
    if _has_gained_a_double(alignment, traits, found):
        return None
    # The alignment may be a remembered one, of an equal screen with elements of its own.
    return next(each for each in new.elements if each.index == found.element.index)


def rules_out(old: Screen, element: Element, new: Screen, hit: Element, *, by_place: bool = False) -> bool:
    """Whether memory shows that what a selector found is not what it found when it was recorded.

    A target with figures in its name is recorded `by_place`, and then the selector vouches for nothing.
    """
    alignment = align(old, new)
    before = alignment.old.of(element)
    after = alignment.new.of(hit)
    if before is None or after is None:
        return False
    if is_in_another_row(before, after, by_figures=False):
        return True
    if before.is_drawn and not (before.phrases or before.ids or before.glyphs):
        return _partner(alignment, before, None) is not after
    if by_place and is_another_choice(before, after, alignment.old):
        return True
    if alignment.pairs.get(before) is after:
        return False
    is_spoken_for = before in alignment.pairs or after in alignment.pairs.values()
    return is_spoken_for or alignment.scorer.conflict(before, after)


def is_displaced(old: Screen, element: Element, new: Screen) -> bool:
    """Whether its opposite, or another name or figure, stands where it stood."""
    alignment = align(old, new)
    before = alignment.old.of(element)
    if before is None or not before.phrases:
        return False
    known = {partner for each, partner in alignment.pairs.items() if each is not before}
    there = (e for e in alignment.new.all if e is alignment.pairs.get(before) or e.element.box.shares_row(element.box))
    return any(
        compare(before.phrases[0], each.phrases[0], {})[0] is Likeness.OPPOSED or is_another_entry(before, each)
        for each in there
        if each.phrases and each not in known
    )


def _has_gained_a_double(alignment: Alignment, old: Traits, new: Traits) -> bool:
    """Whether a second "Ann" has come, so that only its place says which is the first."""
    alike = [(each.element.role, each.ids, each.phrases, each.setting) for each in (new, *alignment.new.all)]
    return bool(new.phrases) and not alignment.old.has_twins(old) and alike[1:].count(alike[0]) > 1


def _share_kept(alignment: Alignment, besides: Traits) -> float:
    """The share of the smaller screen that was found on the other. With nothing else to go by, all of it."""

    def share(before: list[Traits], after: list[Traits]) -> float:
        count = min(len(before), len(after)) - before.count(besides)
        return sum(each in alignment.pairs and each is not besides for each in before) / count if count > 0 else -1

    sides = alignment.old, alignment.new
    whole = share(*([each for each in screen.all if each.phrases] for screen in sides))
    # An icon is looked for on every run, and on any day the whole list under it may be new.
    return 1 if whole < 0 else max(whole, share(*map(_fixed_parts, sides)) if besides.is_drawn else 0)


def _fixed_parts(screen: TraitCounts) -> list[Traits]:
    """What is left of a screen without its figures, and without what is repeated down a column."""
    columns = [(each.element.role, each.element.box.left, each.element.box.height) for each in screen.all]
    counts = Counter(columns)
    alone = (each for each, column in zip(screen.all, columns, strict=True) if counts[column] == 1)
    return [each for each in alone if is_stable(each.title)]


def _partner(alignment: Alignment, old: Traits, look: Look | None) -> Traits | None:
    found = alignment.pairs.get(old)
    if not old.is_drawn:
        return found
    if found is None or not is_named(old, found):
        return find_picker(alignment, old) or find_icon(alignment, old, look)
    is_sure = old.phrases or found.phrases or set(old.ids) & set(found.ids)
    return found if is_sure or look is None or look(found.element) >= LOOKS_DIFFERENT else None
