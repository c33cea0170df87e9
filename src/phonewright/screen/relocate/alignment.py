"""Matches a whole old screen against a new one, so that what is known to be one thing is never taken for another."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from phonewright.screen.model import Screen
from phonewright.screen.relocate.evidence import Evidence, PairScorer
from phonewright.screen.relocate.traits import TraitCounts, Traits, id_words

#: A pair must beat every rival for either of its elements by this much.
_MARGIN = 0.1


class Alignment:
    """Pairs the elements of two screens, the strongest evidence first."""

    def __init__(self, before: Screen, after: Screen) -> None:
        self.old = TraitCounts(before)
        self.new = TraitCounts(after)
        self.scorer = PairScorer(self.old, self.new)
        self.pairs: dict[Traits, Traits] = {}
        #: For each old element that is left over, the new ones that it might be.
        self.doubts: dict[Traits, list[Traits]] = defaultdict(list)
        weighed = [(e, old, new) for old, new in self._candidates() if (e := self.scorer.weigh(old, new))]
        weighed.sort(key=lambda each: -each[0].score)
        self._settle([each for each in weighed if each[0].is_firm])
        claimed = {*self.pairs, *self.pairs.values(), *self.doubts}.union(*self.doubts.values())
        weak = [(e, old, new) for e, old, new in weighed if not e.is_firm and not {old, new} & claimed]
        for _, old, new in weak:
            self.doubts[old].append(new)
        # One that is not borne out still stands in the way of a rival that is.
        borne_out = {(old, new) for _, old, new in weak if self._is_borne_out(old, new)}
        firm = set(self.pairs)
        self._settle(weak)
        self.pairs = {old: new for old, new in self.pairs.items() if old in firm or (old, new) in borne_out}

    def _candidates(self) -> Iterator[tuple[Traits, Traits]]:
        """Only pairs that have something in common, which keeps the work near linear."""
        index: dict[str, list[Traits]] = defaultdict(list)
        for new in self.new.all:
            for key in _keys(new, self.new):
                index[key].append(new)
        for old in self.old.all:
            for new in dict.fromkeys(new for key in sorted(_keys(old, self.old)) for new in index.get(key, ())):
                yield old, new

    def _settle(self, ranked: list[tuple[Evidence, Traits, Traits]]) -> None:
        """Take the strongest pairs first. Elements in a close contest stay unpaired."""
        rivals: dict[Traits, list[tuple[float, Traits]]] = defaultdict(list)
        for evidence, old, new in ranked:
            rivals[old].append((evidence.score, new))
            rivals[new].append((evidence.score, old))
        taken: set[Traits] = set()
        contested: set[Traits] = set()
        for evidence, old, new in ranked:
            if old in taken or new in taken:
                continue
            is_close = any(
                score > evidence.score - _MARGIN and other not in taken and other not in (old, new)
                for score, other in rivals[old] + rivals[new]
            )
            if is_close or old in contested or new in contested:
                contested |= {old, new}
                self.doubts[old].append(new)
            else:
                taken |= {old, new}
                self.pairs[old] = new

    def _is_borne_out(self, old: Traits, new: Traits) -> bool:
        # A weak likeness counts only where everything beside it is accounted for, so that it can be nothing else.
        before = _neighbours(self.old, old)
        after = _neighbours(self.new, new)
        return bool(before and after) and set(before) <= self.pairs.keys() and set(after) <= set(self.pairs.values())


def _keys(traits: Traits, counts: TraitCounts) -> set[str]:
    words = {word.rstrip("s") for phrase in traits.phrases for word in phrase} | {"".join(p) for p in traits.phrases}
    unique = [name for name in traits.ids if counts.ids[name] == 1]
    ids = {f"#{name}" for name in unique} | {word.rstrip("s") for name in unique for word in id_words(name)}
    return words | ids | ({f"wordless {traits.element.role}"} if not traits.phrases else set())


def _neighbours(counts: TraitCounts, traits: Traits) -> list[Traits]:
    peers = [each for each in counts.all if each.element.role is traits.element.role]
    place = peers.index(traits)
    return peers[max(0, place - 1) : place] + peers[place + 1 : place + 2]


@lru_cache(maxsize=4)
def align(old: Screen, new: Screen) -> Alignment:
    return Alignment(old, new)
