"""Matching a message's sender and words. A pattern is text with {parts}, so no message can make it backtrack."""

import re
import unicodedata

from phonewright.errors import UsageError

_GAP = re.compile(r"(\{\s*\w[\w-]*\s*\}|\*)")
_REGULAR_EXPRESSION = re.compile(r"\(\?|\\[dwsb.]|\.\+|\[(?:0-9|a-z)|^\^", re.I)
_NUMBER = re.compile(r"\+?[\d\s().-]+")
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
#: Of the scripts that put spaces between words.
_LETTER = "[0-9a-zß-ɏͰ-ԯ]"
_OUTSIDE_A_NUMBER = r"(?!(?<=\d)[.,]\d)"
_LONGEST_PATTERN = 500
_FEWEST_NATIONAL_DIGITS = 7
_LONGEST_COUNTRY_CODE = 3


def visible(text: str) -> str:
    """Without the characters that could hide or reorder what the owner is shown."""
    return _INVISIBLE.sub("", unicodedata.normalize("NFC", text))


def parts_of(pattern: str) -> list[str]:
    return [name for gap in _GAP.findall(pattern) if (name := _name(gap))]


def check_pattern(pattern: str) -> None:
    remedy = 'Write the words as they come, with {NAME} for a parameter and * for anything: "Paid {amount} to *".'
    words = _GAP.split(pattern.strip())[::2]
    if len(pattern) > _LONGEST_PATTERN:
        raise UsageError(f"A pattern has at most {_LONGEST_PATTERN} characters.", remedy)
    if _REGULAR_EXPRESSION.search(pattern):
        raise UsageError(f"{pattern!r} looks like a regular expression, which a pattern is not.", remedy)
    if any("{" in each or "}" in each for each in words):
        raise UsageError(f"{pattern!r} has a brace that is not around a parameter's name.", remedy)
    if not all(words[1:-1]):
        raise UsageError(f"{pattern!r} has two parts with nothing between them.", remedy)


def check_sender(sender: str) -> None:
    if re.search(r"[{}*]", sender) and not (_GAP.fullmatch(sender) and _name(sender)):
        raise UsageError(
            f"{sender!r} is not a sender.", 'Give one whole name or number, or "{NAME}" to fill a parameter from any.'
        )


def match(pattern: str, text: str) -> dict[str, str] | None:
    """The value of each part, or None. Each stretch of words is taken where it is first found."""
    pieces = _GAP.split(visible(pattern).strip())
    words, gaps = pieces[::2], ["*", *pieces[1::2]]
    text = text.strip()
    values = {}
    at = 0
    for number, (gap, wanted) in enumerate(zip(gaps, words, strict=True)):
        name = _name(gap)
        is_last = number == len(words) - 1
        if wanted:
            search = _search(wanted, is_first=not number, is_last=is_last).search
            if (found := search(text, at + bool(name))) is None:
                return None
            start, end = found.span()
        else:
            start = end = len(text) if is_last else 0
        if name:
            values[name] = text[at:start].strip()
        at = end
    return values if all(values.values()) else None


def is_from(wanted: str, sender: str) -> bool:
    """A name must be whole. A number may be written with or without its country code."""
    pair = [" ".join(visible(each).casefold().split()) for each in (wanted, sender)]
    if not all(map(_NUMBER.fullmatch, pair)):
        return pair[0] == pair[1]
    pair = [re.sub(r"^00", "+", re.sub(r"[^\d+]", "", each.replace("(0)", ""))) for each in pair]
    national, whole = sorted(pair, key=lambda each: (each.startswith("+"), len(each)))
    if national == whole or national.startswith("+"):
        return national == whole
    national, whole = national.lstrip("0"), whole.lstrip("+0")
    is_near = len(national) >= _FEWEST_NATIONAL_DIGITS and len(whole) - len(national) <= _LONGEST_COUNTRY_CODE
    return is_near and whole.endswith(national)


def _name(gap: str) -> str:
    return "" if gap == "*" else gap[1:-1].strip()


def _search(words: str, *, is_first: bool, is_last: bool) -> re.Pattern[str]:
    """So that "paid" is not found in "unpaid", nor a full stop in "12.50"."""
    before = f"(?<!{_LETTER})" if is_first and re.match(_LETTER, words[0], re.I) else ""
    # A long run of spaces would otherwise be tried from each of its places.
    before += r"(?<!\s)" if words[0].isspace() else ""
    after = f"(?!{_LETTER}){_OUTSIDE_A_NUMBER}" if is_last and re.match(_LETTER, words[-1], re.I) else ""
    spaced = r"\s++".join(re.sub("['’]", "['’]", re.escape(each)) for each in re.split(r"\s+", words))
    return re.compile(f"{before}{_OUTSIDE_A_NUMBER}{spaced}{after}", re.I)
