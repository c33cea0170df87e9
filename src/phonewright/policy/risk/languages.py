"""Which language a text is in, and whether that is one that the word lists cover."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from phonewright.policy.risk.lexicon import Lexicon
from phonewright.policy.risk.phrases import ANY, PhraseSet, Span
from phonewright.policy.risk.spelling import terms

# Of a screen's letters. Names and content are never known, and a few short words of any language are, by chance.
_LEAST_KNOWN = 0.25
# The ends of the scripts that tell the language: Greek, Hebrew, Gurmukhi and Gujarati, South Indian, Thai, East Asian.
_OWN_SCRIPTS = ("\u0370\u03ff", "\u05d0\u05ea", "\u0a00\u0aff", "\u0b80\u0d7f", "\u0e01\u0e44", "\u3040\ud7a3")
# These lists hold a word without telling what a label that has it does, so they must not win it for their language.
_SUBJECTS = (
    *("edits", "creates", "credentials", "novelties", "overwrites", "safeguards", "publications", "filings"),
    *("windows", "tokens"),
)


def languages_of(words: Lexicon, text: str) -> set[str]:
    """The languages that know the most of a text. Several may know as much."""
    known = _letters_by_language(words, text)
    return {language for language, letters in known.items() if letters == max(known.values())}


def known_letters(words: Lexicon, text: str) -> int:
    return max(_letters_by_language(words, text).values(), default=0)


def own_spans(words: Lexicon, phrases: PhraseSet, text: str) -> list[Span]:
    """The phrases that are there in the text's own language. "Will" foretells nothing in German."""
    return [span for span in phrases.spans(text) if span.language in {ANY, *languages_of(words, text)}]


def is_covered(words: Lexicon, texts: Iterable[str]) -> bool:
    """Whether one language's lists know enough of these texts for a warning among them to be noticed."""
    known: Counter[str] = Counter()
    letters = sure = 0
    for text in texts:
        known.update(_letters_by_language(words, text))
        letters += sum(len(term) for term in terms(text) if term[0].isalpha())
        sure += sum(len(term) for term in terms(text) for ends in _OWN_SCRIPTS if ends[0] <= term[0] <= ends[1])
    return max([sure, *known.values()]) >= letters * _LEAST_KNOWN


@lru_cache(maxsize=4096)
def _letters_by_language(words: Lexicon, text: str) -> dict[str, int]:
    places: dict[str, set[int]] = defaultdict(set)
    for name, spans in words.index.find(text).items():
        for span in () if name in _SUBJECTS else spans:
            places[span.language].update(range(span.start, span.end))
    found = terms(text)
    return {language: sum(len(found[at]) for at in own | places.get(ANY, own)) for language, own in places.items()}
