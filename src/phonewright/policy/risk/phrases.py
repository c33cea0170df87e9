"""Finding phrases in a text, in any script."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from phonewright.screen import tokens

_ACCENTS = re.compile("[\u0300-\u036f]")
_SYLLABLE = re.compile("([\uac00-\ud7a3])")
_LONGEST_PHRASE = 10
_LATIN = re.compile("[a-z]")
_LOOK_ALIKES = str.maketrans("аеорсухіѕјԁοаνрт", "aeopcyxisjdoavpt")


@lru_cache(maxsize=16384)
def terms(text: str) -> tuple[str, ...]:
    """Tokens without accents. Korean goes by syllable, since its endings join the word."""
    if text.isascii():
        return tokens(text)
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
    words = tokens(_SYLLABLE.sub(r" \1 ", bare))
    # A Latin word with a Cyrillic letter slipped into it still reads as that word.
    return tuple(word.translate(_LOOK_ALIKES) if _LATIN.search(word) else word for word in words)


def size(found: Sequence[str]) -> float:
    """A length in words. A word of Chinese, Japanese or Korean is about two terms."""
    return sum(0.5 if len(term) == 1 and term > "\u3000" else 1 for term in found)


class Span(NamedTuple):
    start: int
    end: int


class Pair(NamedTuple):
    """Any of `first` and then any of `then`, as in "cancel" and "subscription"."""

    first: tuple[str, ...]
    then: tuple[str, ...]
    #: The most words that may come between the two.
    gap: int = 3
    #: If given, the only words that may.
    between: tuple[str, ...] = ()


class PhraseSet:
    """Finds any of a list of phrases in a text."""

    def __init__(self, phrases: Iterable[str], pairs: Iterable[Pair] = ()) -> None:
        self._phrases = tuple(phrases)
        self._pairs = [(PhraseSet(pair.first), PhraseSet(pair.then), pair) for pair in pairs]

    @cached_property
    def _by_initial(self) -> dict[str, list[tuple[tuple[str, ...], bool]]]:
        index = defaultdict(list)
        for phrase in self._phrases:
            index[terms(phrase)[0][0]].append((terms(phrase), phrase.endswith("*")))
        return index

    def spans(self, words: Sequence[str]) -> Iterator[Span]:
        for start, word in enumerate(words):
            for phrase, is_stem in self._by_initial.get(word[0], ()):
                if word.startswith(phrase[0]) and _begins(words[start : start + len(phrase)], phrase, is_stem):
                    yield Span(start, start + len(phrase))
        for firsts, thens, pair in self._pairs:
            for first in firsts.spans(words):
                rest = words[first.end : first.end + pair.gap * 2 + _LONGEST_PHRASE]
                for then in thens.spans(rest):
                    if _may_separate(pair, rest[: then.start]):
                        yield Span(first.start, first.end + then.end)

    def within(self, text: str) -> bool:
        return any(self.spans(terms(text)))

    def opens(self, text: str) -> bool:
        return any(span.start == 0 for span in self.spans(terms(text)))

    def closes(self, text: str) -> bool:
        return any(span.end == len(terms(text)) for span in self.spans(terms(text)))


def _begins(words: Sequence[str], phrase: tuple[str, ...], is_stem: bool) -> bool:
    if len(words) < len(phrase) or tuple(words[:-1]) != phrase[:-1]:
        return False
    return words[-1].startswith(phrase[-1]) if is_stem else words[-1] == phrase[-1]


def _may_separate(pair: Pair, words: Sequence[str]) -> bool:
    return size(words) <= pair.gap and (not pair.between or set(words) <= set(terms(" ".join(pair.between))))
