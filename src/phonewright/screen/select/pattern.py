"""A whole text in which * stands for anything. It is matched in one pass, so no pattern or screen can make it hang."""

import re
from functools import lru_cache

from phonewright.screen.words import plain

_LONGEST = 500
_REGULAR_EXPRESSION = re.compile(r"\(\?|\\[dwsb.$(*]|\.\+|\[(?:0-9|a-z)|^\^|(?<![\d.])\.\*", re.I)


def checked_pattern(pattern: str) -> str:
    if len(pattern) > _LONGEST:
        raise ValueError(f"it has more than {_LONGEST} characters")
    if _REGULAR_EXPRESSION.search(pattern):
        raise ValueError('it is not a regular expression: write the whole text with * for anything, as in "Order *"')
    return pattern


def fits(text: str, pattern: str) -> bool:
    text = _spaced(text)
    first, *rest = _pieces(pattern)
    if not rest:
        return text == first
    at = len(first)
    end = len(text) - len(rest[-1])
    if not (text and at <= end and text.startswith(first) and text.endswith(rest[-1])):
        return False
    # The first place of each piece leaves the most room for the others.
    for piece in rest[:-1]:
        if (found := text.find(piece, at, end)) < 0:
            return False
        at = found + len(piece)
    return True


@lru_cache(maxsize=64)
def _pieces(pattern: str) -> list[str]:
    return re.split(r"\*+", _spaced(pattern))


def _spaced(text: str) -> str:
    return " ".join(plain(text).split())
