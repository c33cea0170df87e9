"""Comparing and quoting the words on a screen, and telling which will still be there tomorrow."""

import json
import re
import unicodedata
from functools import lru_cache

# Turkish has two letters i, which change places with the usual ones in capitals.
_PLAIN_CHARACTERS = str.maketrans("‘’“”‐‑–—−\u0131", "''\"\"-----i")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese.
_UNSPACED = "\u0e00-\u0eff\u1000-\u1049\u1050-\u109f\u1780-\u17d3\u3040-\u30ff\u3400-\u9fff"
# Accents and vowel signs belong to the letter before them, though `\w` leaves them out.
_MARKS = "".join(char for char in map(chr, range(0x300, 0x1800)) if unicodedata.category(char) in ("Mn", "Mc"))
_CURRENCY_SIGNS = "$¢-¥\u058f\u060b\u09f3\u0af1\u0bf9\u17db\u20a0-\u20c0"
# Numbers stay whole and currency signs count, so that "$1.50" is like neither "$150" nor "€1.50".
_TOKEN = re.compile(
    rf"\d+(?:[.,:\u066b\u066c]\d+)*|[{_UNSPACED}][{_MARKS}]*|(?:[^\W\d_{_UNSPACED}]+[{_MARKS}]*)+|[{_CURRENCY_SIGNS}]"
)
_TICKING = re.compile(r"\d{1,2}(?::\d\d)+|\d{1,3}(?= ?(?:%|(?:s|secs?|seconds?|mins?|minutes?)\b|秒|分钟))")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_OF_THE_MOMENT = re.compile(
    r"\d|\b(yesterday|today|tomorrow|ago|just now|good (morning|afternoon|evening|night)|loading|please wait"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july|august"
    r"|(septem|octo|novem|decem)ber)\b|^(am|pm|now|may)$|[昨今明]天|刚刚|加载中|(星期|周)[一二三四五六日天]|[早上中下晚][上午]好"
)


def plain(text: str) -> str:
    """Lower case, with one width for each character and none of the invisible ones."""
    if text.isascii():
        return text.lower()
    normal = unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_CHARACTERS).replace("i\u0307", "i")
    return "".join(char for char in normal if unicodedata.category(char) != "Cf")


@lru_cache(maxsize=16384)
def fold(text: str) -> str:
    """What two texts share when they differ only in case, width or spacing."""
    return "".join(plain(text).split())


@lru_cache(maxsize=16384)
def tokens(text: str) -> tuple[str, ...]:
    """Words and numbers, without punctuation or emoji. In scripts with no spaces, each letter is a word."""
    return tuple(_TOKEN.findall(plain(text)))


def same_words(text: str, wanted: str) -> bool:
    return bool(tokens(wanted)) and "".join(tokens(text)) == "".join(tokens(wanted))


def has_words(text: str, wanted: str) -> bool:
    """Whether `wanted` stands in `text` as whole words: "Claim" is in "Claim now", and not in "Claimed"."""
    return bool(tokens(wanted)) and f" {' '.join(tokens(wanted))} " in f" {' '.join(tokens(text))} "


def as_whole_words(value: str) -> str:
    """A pattern by which "5" is not in "12.50", nor "tea" in "steam". Chinese has no spaces to go by."""
    inside = r"[0-9A-Za-z\u00c0-\u052f@]"
    return rf"(?<!{inside})(?<!\d[.,:]){re.escape(value)}(?!{inside}|[.,:]\d)"


def without_clocks(text: str) -> str:
    """Folded, without the numbers that tick by themselves. An amount or a count still tells two texts apart."""
    return fold(_TICKING.sub("#", plain(text)))


def printable(text: str) -> str:
    """The text with anything that could steer a terminal, or reorder a line, written as an escape."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def quote(text: str) -> str:
    """One line, valid as JSON and as Python, that cannot forge another line or steer a terminal."""
    return printable(json.dumps(text, ensure_ascii=False))


def is_stable(text: str) -> bool:
    """False for clocks, dates, counts, balances and greetings, and for text with no words in it."""
    return bool(tokens(text)) and not _OF_THE_MOMENT.search(plain(text))
