"""Ways to reach a few things on a screen without going through them all."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, TypeVar

from phonewright.screen.geometry import Box
from phonewright.screen.words import fold, tokens

Key = TypeVar("Key")
Thing = TypeVar("Thing")


def grouped(pairs: Iterable[tuple[Key, Thing]]) -> Mapping[Key, Sequence[Thing]]:
    """The things under each key, in the order given."""
    groups = defaultdict(list)
    for key, thing in pairs:
        groups[key].append(thing)
    return dict(groups)


class ByWord(Generic[Thing]):
    """Things under the words of their texts."""

    def __init__(self, things: Iterable[tuple[Iterable[str], Thing]]) -> None:
        self._things = grouped((key, thing) for texts, thing in things for key in self._keys(texts))

    def equal(self, wanted: str) -> Sequence[Thing]:
        """At least those with a text that folds to the same."""
        return self._things.get(fold(wanted), ())

    def same_words(self, wanted: str) -> Sequence[Thing]:
        """At least those with a text of the same words."""
        return self._things.get("".join(tokens(wanted)), ())

    def has_words(self, wanted: str) -> Sequence[Thing]:
        """At least those with a text that holds all the words."""
        return min((self._things.get(word, ()) for word in tokens(wanted)), key=len, default=())

    @staticmethod
    def _keys(texts: Iterable[str]) -> set[str]:
        return {key for text in texts if text for key in (fold(text), "".join(tokens(text)), *tokens(text))}


class ByHeight(Generic[Thing]):
    """Things by how far down the screen they lie."""

    def __init__(self, things: Iterable[tuple[Box, Thing]]) -> None:
        placed = sorted((box.top, order, box.height, thing) for order, (box, thing) in enumerate(things))
        # Each size is kept apart, so that one tall thing does not widen the search among the short ones.
        self._sizes = grouped((2 ** each[2].bit_length(), each) for each in placed)

    def level_with(self, box: Box) -> list[Thing]:
        """At least those that share some of the box's height, in the order given."""
        near = {
            order: thing
            for size, placed in self._sizes.items()
            for _, order, _, thing in placed[
                bisect_left(placed, (box.top - size,)) : bisect_left(placed, (box.bottom,))
            ]
        }
        return [near[order] for order in sorted(near)]
