"""A text as the terms that phrases are matched by, whatever its script, accents or digits."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from phonewright.screen import tokens

# Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, the Arabic stretch and the Indic dot.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\u093c\u09bc\u0a3c]+")
_SYLLABLE = re.compile("([\uac00-\ud7a3])")
_LATIN = re.compile("[a-z]")
_LOOK_ALIKES = str.maketrans("аеорсухіѕјԁοаνрт", "aeopcyxisjdoavpt")
# Arabic, Persian and Urdu write the same letters in several ways, as Hindi does its nasal.
_VARIANTS = dict(zip("\u0649\u06cc\u06a9\u0629\u0901\u0131", "\u064a\u064a\u0643\u0647\u0902i", strict=True))
# The Arabic article, with any "and", "by" or "for" that is joined to it.
_ARTICLE = re.compile(r"\b(?:[\u0648\u0628]?\u0627\u0644|\u0644\u0644)(?:\u0627\u0644)?(?=\w\w)")
_ONLY_VIETNAMESE = re.compile("[\u01a1\u01b0\u1ea0-\u1ef9]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")


def bare(text: str) -> str:
    """Lower-case text without the accents, articles and variant letters that leave a word the same."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    for variant, usual in _VARIANTS.items():
        text = text.replace(variant, usual)
    return _ARTICLE.sub("", text) if "\u0644" in text else text


@lru_cache(maxsize=16384)
def accented(text: str) -> tuple[str, ...]:
    """The terms as they are spelt. Korean goes by syllable, since its endings join the word."""
    return tokens(text if text.isascii() else _SYLLABLE.sub(r" \1 ", unicodedata.normalize("NFC", text)))


@lru_cache(maxsize=16384)
def terms(text: str) -> tuple[str, ...]:
    return tokens(text) if text.isascii() else tuple(map(_term, accented(text)))


def size(found: Sequence[str]) -> float:
    """A length in words. A word is about two terms in Chinese, Japanese or Korean, and four in Thai or Khmer."""
    return sum(0.5 if len(term) == 1 and term > "\u3000" else 0.25 if _is_thai_like(term) else 1 for term in found)


def has_same_accents(one: str, other: str) -> bool:
    """Vietnamese may put a word's tone on either of two vowels."""
    return sorted(unicodedata.normalize("NFD", one)) == sorted(unicodedata.normalize("NFD", other))


def is_only_vietnamese(word: str) -> bool:
    return bool(_ONLY_VIETNAMESE.search(word))


def runs_right_to_left(text: str) -> bool:
    return bool(_RIGHT_TO_LEFT.search(text))


def _term(word: str) -> str:
    # A Latin word with a Cyrillic letter slipped into it still reads as that word.
    term = bare(word) or word
    return term.translate(_LOOK_ALIKES) if _LATIN.search(term) else term


def _is_thai_like(term: str) -> bool:
    return "\u0e00" <= term < "\u10a0" or "\u1780" <= term < "\u1800"
