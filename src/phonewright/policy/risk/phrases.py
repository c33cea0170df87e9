"""Finding the phrases of many lists and languages in a text, in one pass."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from phonewright.policy.risk.spelling import accented, bare, has_same_accents, is_only_vietnamese, size, terms

#: The language of the owner's phrases, and of names and signs, which hold in every language.
ANY = ""

# Phrases are filed under their first letters, and are split into terms only when a word begins with those.
_KEY = re.compile(r",[ \n']*([a-z\u0370-\u06ff]{1,3}|[^,]?)")
# Arabic and Hebrew join "and", "to", "in" and the like to the next word.
_CLITIC = re.compile(r"[\u0648\u0641\u0628\u0644\u05d5\u05d4\u05d1\u05dc\u05e9](?=\w{3})")


class Span(NamedTuple):
    """Some of a text's terms, which are a phrase of one language."""

    start: int
    end: int
    language: str

    def agrees_with(self, other: "Span") -> bool:
        """Whether the two can be read together. "No" turns an English verb round, and not a Portuguese one."""
        return self.language == other.language or ANY in (self.language, other.language)

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end and self.agrees_with(other)


class Pair(NamedTuple):
    """A phrase of the list `first` and then one of `then`, which together count as one of the list `name`."""

    name: str
    first: str
    then: str
    #: The most words that may come between the two.
    gap: int = 3
    #: If given, the only words that may.
    between: str = ""


class _Source(NamedTuple):
    name: str
    language: str
    keeps_accents: bool


class PhraseIndex:
    """Named lists of phrases. A `*` at either end of a phrase stands for any letters."""

    def __init__(self) -> None:
        self._filed: dict[str, list[tuple[str, _Source]]] = defaultdict(list)
        self._pairs: dict[str, list[Pair]] = defaultdict(list)
        self._entries = lru_cache(maxsize=None)(self._split)
        #: The spans of a text under the name of each list that has any. Nothing may be added after the first call.
        self.find = lru_cache(maxsize=4096)(self._find)

    def add_written(self, name: str, language: str, phrases: str, *, keeps_accents: bool = False) -> None:
        """Add lower-case phrases that commas separate. This is quick enough for every start."""
        source = _Source(name, language, keeps_accents)
        for phrase, key in zip(phrases.split(","), _KEY.findall("," + bare(phrases.casefold())), strict=True):
            self._filed[key].append((phrase, source))

    def add(self, name: str, phrase: str) -> None:
        """Add a phrase of any language, however it is written."""
        key = "*" if phrase.startswith("*") else terms(phrase)[0][0]
        self._filed[key].append((phrase, _Source(name, ANY, keeps_accents=False)))

    def add_pair(self, pair: Pair) -> None:
        self._pairs[pair.first].append(pair)

    def _split(self, key: str) -> list[tuple[tuple[str, ...], str, _Source]]:
        return [(terms(phrase.strip()), phrase.strip(), source) for phrase, source in self._filed[key]]

    def _find(self, text: str) -> Mapping[str, Sequence[Span]]:
        found: dict[str, list[Span]] = defaultdict(list)
        for name, span in self._phrases(text):
            found[name].append(span)
        words = terms(text)
        for pair in [pair for name in found for pair in self._pairs.get(name, ()) if pair.then in found]:
            found[pair.name] += [
                Span(first.start, then.end, first.language)
                for first in found[pair.first]
                for then in found[pair.then]
                if 0 <= then.start - first.end <= pair.gap * 4 and first.agrees_with(then)
                if _may_separate(pair, words[first.end : then.start])
            ]
        return dict(found)

    def _phrases(self, text: str) -> Iterator[tuple[str, Span]]:
        words = terms(text)
        joined = " ".join(words)
        inner = [entry for entry in self._entries("*") if entry[0][0] in joined]
        for start, whole in enumerate(words):
            for word in (whole, whole[1:]) if _CLITIC.match(whole) else (whole,):
                keys = {word[:1], word[:2], word[:3]} & self._filed.keys()
                entries = [entry for key in keys for entry in self._entries(key) if word.startswith(entry[0][0])]
                for wanted, phrase, source in entries + [entry for entry in inner if entry[0][0] in word]:
                    end = start + len(wanted)
                    is_there = _matches((word, *words[start + 1 : end]), wanted, phrase)
                    if is_there and _is_spelt(accented(text)[start:end], phrase, source):
                        yield source.name, Span(start, end, source.language)


def _matches(words: Sequence[str], wanted: tuple[str, ...], phrase: str) -> bool:
    if len(words) < len(wanted):
        return False
    text, sought = " ".join(words), " ".join(wanted)
    if phrase[0] == "*":
        return sought in text if phrase[-1] == "*" else text.endswith(sought)
    return text.startswith(sought) if phrase[-1] == "*" else text == sought


def _is_spelt(words: Sequence[str], phrase: str, source: _Source) -> bool:
    """In Vietnamese the accents tell "sell" from "you", and both from the English "ban"."""
    if source.keeps_accents:
        return all(map(has_same_accents, words, accented(phrase)))
    return source.language == ANY or not any(map(is_only_vietnamese, words))


def _may_separate(pair: Pair, words: Sequence[str]) -> bool:
    return size(words) <= pair.gap and (not pair.between or set(words) <= set(terms(pair.between)))


class PhraseSet(NamedTuple):
    """One of an index's lists."""

    phrases: PhraseIndex
    name: str

    def spans(self, text: str) -> Sequence[Span]:
        return self.phrases.find(text).get(self.name, ())

    def within(self, text: str) -> bool:
        return bool(self.spans(text))

    def opens(self, text: str) -> bool:
        return any(span.start == 0 for span in self.spans(text))

    def closes(self, text: str) -> bool:
        return any(span.end == len(terms(text)) for span in self.spans(text))

    def fills(self, text: str) -> bool:
        return any((span.start, span.end) == (0, len(terms(text))) for span in self.spans(text))
