"""How strongly one old element and one new element look like the same thing."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from phonewright.screen.relocate.similarity import Likeness, compare
from phonewright.screen.relocate.traits import Phrase, TraitCounts, Traits, id_words
from phonewright.screen.tree import Role
from phonewright.screen.words import tokens

_WORDS = {Likeness.SAME: 1.0, Likeness.RECOUNTED: 0.6, Likeness.EXTENDED: 0.5, Likeness.OVERLAPPING: 0.25}
_ID = 0.4
_ROLE = 0.15
_SETTING = 0.45
_PLACE = 0.15
_DETAIL = 0.2
_IN_PLACE = 0.15
_LEAST_SHARE = {Likeness.EXTENDED: 0.25, Likeness.OVERLAPPING: 0.2}


class Evidence(NamedTuple):
    score: float
    #: Enough by itself. Otherwise the neighbours must bear it out.
    is_firm: bool


class PairScorer:
    """Scores an old and a new element by their words, ids, role, surroundings and place."""

    def __init__(self, old: TraitCounts, new: TraitCounts) -> None:
        self._old = old
        self._new = new
        self._word_counts = Counter(old.words) | Counter(new.words)
        self._words = cache(self._compare_words)

    def weigh(self, old: Traits, new: Traits) -> Evidence | None:
        """The evidence that they are one element. None where they conflict, or nothing links them."""
        if self.conflict(old, new):
            return None
        likeness, share = self._words(old, new)
        same_id = self._id(old, new)
        are_twins = self._old.has_twins(old) or self._new.has_twins(new)
        has_words = bool(old.phrases and new.phrases)
        score = _ID * same_id + (_ROLE if old.element.role is new.element.role else 0)
        if likeness is Likeness.SAME or not (old.phrases or new.phrases):
            # Place tells equals apart. It must never choose between two that are merely similar.
            score += _PLACE * closeness(old, new)
        if are_twins:
            score += _SETTING * _overlap(old.setting, new.setting)
        if likeness in _WORDS and share >= _LEAST_SHARE.get(likeness, 0):
            score += _WORDS[likeness] + (0 if likeness is Likeness.SAME else share / 4)
            score += _DETAIL * _overlap(frozenset(old.phrases[1:]), frozenset(new.phrases[1:]))
            if likeness is not Likeness.OVERLAPPING or same_id >= 0.75:
                return Evidence(score, is_firm=True)
            # With a word swapped it is a reworded command, or else another product or person. Those have numbers.
            score += _IN_PLACE if _is_one_word_swapped(old.phrases[0], new.phrases[0]) else 0
            has_numbers = any(word[0].isdigit() for phrase in new.phrases for word in phrase)
            is_built_alike = (old.element.role, old.element.id) == (new.element.role, new.element.id)
            return Evidence(score, is_firm=False) if is_built_alike and not has_numbers else None
        if same_id == 1 or (same_id >= 0.75 and not has_words):
            return Evidence(score + (0.1 if has_words else 0.5), is_firm=True)
        if old.phrases or new.phrases:
            says_id = _id_repeats_words(old, new) or _id_repeats_words(new, old)
            return Evidence(score + 0.4, is_firm=True) if says_id and not has_words else None
        if (old.element.role, old.ids, old.glyphs) != (new.element.role, new.ids, new.glyphs):
            return None
        in_same_setting = are_twins and bool(old.setting) and old.setting == new.setting
        # Icons stand closer together than fields do.
        is_firm = old.ids or old.glyphs or in_same_setting or closeness(old, new) > (0.9 if old.is_drawn else 0.75)
        return Evidence(score + 0.5, is_firm=True) if is_firm else None

    def conflict(self, old: Traits, new: Traits) -> bool:
        """Whether something shows that they are different things."""
        if (old.element.role is Role.FIELD) != (new.element.role is Role.FIELD):
            return True
        if old.element.takes_taps and not new.element.takes_taps and not set(old.ids) & set(new.ids):
            return True
        if self._words(old, new)[0] is Likeness.OPPOSED:
            return True
        if old.row.is_entry and new.row.is_entry:
            was, now = (tokens(each.row.captions[0].text) for each in (old, new))
            return compare(was, now, {})[0] < Likeness.EXTENDED
        # One of several alike is known only by what stands beside it.
        are_twins = self._old.has_twins(old) and (old.ids, old.phrases) == (new.ids, new.phrases)
        return are_twins and bool(old.setting and new.setting) and not _overlap(old.setting, new.setting)

    def _compare_words(self, old: Traits, new: Traits) -> tuple[Likeness, float]:
        # Titles decide. A row's second line is often the same in every row.
        if not (old.phrases and new.phrases):
            return Likeness.UNRELATED, 0
        titles = compare(old.phrases[0], new.phrases[0], self._word_counts)
        # A title may have moved down a line, or from the text to the description.
        moved = old.phrases[0] in new.phrases or new.phrases[0] in old.phrases or _is_described(old, new)
        return (Likeness.EXTENDED, 0.9) if moved and titles[0] < Likeness.EXTENDED else titles

    def _id(self, old: Traits, new: Traits) -> float:
        """Score their ids: 1 for the same unique one, less for a respelt one, a little for a common one."""
        # A list of one has unique ids too, and they say nothing about its content.
        is_bare_row = old.element.role is Role.ITEM and not old.element.id
        best = 0.0
        for before in old.ids:
            for after in new.ids:
                is_unique = self._old.ids[before] == 1 == self._new.ids[after]
                words = id_words(before), id_words(after)
                if before == after:
                    best = max(best, 1 if is_unique and words[0] and not is_bare_row else 0.4)
                elif is_unique and before not in self._new.ids and after not in self._old.ids:
                    best = max(best, 0.8 * _overlap(*words))
        return best


def closeness(old: Traits, new: Traits) -> float:
    """1 in the very same place, falling to 0 at about a finger's width away."""
    if old.element.box == new.element.box:
        return 1
    distance = max(abs(a - b) for a, b in zip(old.place, new.place, strict=True))
    return max(0, 1 - distance / 0.12)


def _id_repeats_words(worded: Traits, wordless: Traits) -> bool:
    # As when a text button has become an icon.
    return bool(worded.phrases) and any(id_words(name) == frozenset(worded.phrases[0]) for name in wordless.ids)


def _is_one_word_swapped(old: Phrase, new: Phrase) -> bool:
    return len(old) == len(new) and sum(a != b for a, b in zip(old, new, strict=True)) == 1


def _is_described(old: Traits, new: Traits) -> bool:
    # A description is often several joined together, such as a title and "Navigate up".
    clauses = (clause for part in old.element.descriptions for clause in part.text.split(", "))
    return len(new.phrases[0]) > 1 and new.phrases[0] in map(tokens, clauses)


def _overlap(first: frozenset[object], second: frozenset[object]) -> float:
    return len(first & second) / len(first | second) if first and second else 0
