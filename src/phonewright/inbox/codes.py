"""Finds the one-time code in a message: the likeliest token near a keyword that is not plainly something else."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from phonewright.inbox import code_words as words

#: No message keeps its code further in than this.
_MOST_TEXT = 20_000
_BLANK = "\ufffd"
#: How far around a token its label, unit or introduction is looked for.
_CONTEXT = 40
_ENOUGH = 3.0

# The last line of a message that follows the origin-bound one-time code format.
_ORIGIN_BOUND = r"(?m)^@[\w.-]{3,253} #([A-Za-z0-9]{4,10})(?: @[\w.-]{3,253})?$"
# Google's own mark on its codes, which needs no keyword in any language.
_MARKED = r"G-([0-9]{6})(?![A-Za-z0-9-])"
_NOT_CODES = r"""(?ax)
    (?:https?://|www\.)[!-~]+
  | (?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]+
  | (?<![\w.-])[\w.-]{1,63}\.[a-z]{2,24}/[!-~]*
  | (?<!\d)(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4})(?!\d)  # dates
  | (?<!\d)\d\d?[-\ ]?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[-\ ,]{0,2}(?:20\d\d|\d\d)(?!\d)
  | (?<!\d)20[2-9]\d\ ?-\ ?20[2-9]\d(?!\d)  # spans of years
  | (?<!\d)\d\d?:\d\d(?::\d\d)?(?!\d)  # times
  | \+\d(?:[-\ ().]{0,2}\d){6,14}  # phone numbers
  | \(\d{2,4}\)\ ?\d{3,5}[-\ ]?\d{4}
  | (?:(?<![a-z])x{2,16}|[•·]{2,16}|\.{3}|\d\*{1,12})[-\ ]?\d{2,6}(?![\da-z])  # card endings
  | (?<!\*)\*{1,16}\d{2,4}(?![\d*])
  | (?<!\d)\d{1,3}(?:[.,]\d{2,3}){1,5}(?!\d)  # amounts
  | (?<!\d)\d{4,12}[.,]\d\d(?!\d|\ ?(?:min|分))
  | (?<![\w+/])(?=[\w+]{0,10}[+/])[\w+/]{11}$  # the app's hash, for the SMS Retriever API
"""
# A keyword may have lost the space after it.
_TOKEN = r"(?i:is|code|otp|pin)(?=[0-9]{4})|[A-Za-z0-9]+(?:-[A-Za-z0-9]+)*"
_DIGIT_GROUPS = r"(?<![A-Za-z0-9-])[0-9]{1,4}(?:(?: | - )[0-9]{1,4}(?![A-Za-z0-9-]))+"
_SPELT_OUT = r"(?m)^[A-Za-z0-9](?: [A-Za-z0-9]){3,9}$"
_SENTENCE_END = r"[.!?](?:\s|$)|[。\n]"
# "Use code SPRING25": a word and a number, offered with no more ado.
_VOUCHER = r"\b(?:use|using|enter|apply|with) (?:the )?code:? \W?[a-z]{3,}[0-9]{0,4}$"
_OWN_CODE = r" is:? [0-9]{4,8}\b"
_STREET = r" (?:[a-z]{2,20} ){1,2}(?:road|rd|street|st|avenue|ave|boulevard|blvd|lane|parkway)\b"
_OPENERS = " \n\"'“«「『【[(<*#"
#: Scripts that put spaces between words, so that a keyword must not be part of a longer word.
_LETTER = "[a-zß-ɏͰ-ԯא-תء-يٮ-ۓ]"
_MARKS = re.compile("[\u0300-\u036f\u064b-\u065f\u0640\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_VARIANTS = str.maketrans("ıđĐيىك‐‑‒–—−’٫٬\t", "idDییک------'., ")


@dataclass(frozen=True)
class _Token:
    start: int
    end: int
    code: str


@dataclass(frozen=True)
class _Keyword:
    start: int
    end: int
    #: "sure", "loose", "password", "purpose", or "other" for a promo code and the like.
    kind: str


def find_code(text: str) -> str | None:
    text = _fold(text[:_MOST_TEXT])[:_MOST_TEXT]
    if bound := re.search(_ORIGIN_BOUND, text) or re.match(_MARKED, text):
        return bound[1]
    lower = re.sub(_NOT_CODES, lambda found: _BLANK * len(found[0]), text.lower())
    text = "".join(_BLANK if blanked == _BLANK else kept for kept, blanked in zip(text, lower, strict=True))
    keywords = _keywords(lower)
    scored = [(_score(token, lower, keywords), -token.start, token.code) for token in _tokens(text)]
    score, _, code = max(scored, default=(0, 0, ""))
    return code if score >= _ENOUGH else None


def is_surely_about_a_code(text: str) -> bool:
    """Whether the wording is unmistakable, as a bare "code" is not."""
    return bool(_pattern("%s", words.SURE).search(_as_words(text)))


def mentions_code(text: str) -> bool:
    """Whether a field with this label, prompt or id may be asking for a one-time code."""
    text = _as_words(text)
    rest = _pattern("%s", words.OTHER_KINDS).sub(_BLANK, text)
    return bool(_pattern("%s", words.SURE).search(text) or _pattern("%s", words.LOOSE).search(rest))


def _as_words(text: str) -> str:
    """Fold text to lower case, splitting ids such as `otp_input` and `smsCode` into words."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|[_\n]", " ", _fold(text[:_MOST_TEXT]))
    return text.lower()


def _keywords(lower: str) -> list[_Keyword]:
    lists = (words.SURE, words.OTHER_KINDS, words.LOOSE, words.PASSWORDS, words.PURPOSES)
    kinds = ["sure", "other", "loose", "password", "purpose"]
    is_offer = _pattern("%s", words.OFFERS).search(lower) and not _pattern("%s", words.PURPOSES).search(lower)
    keywords = []
    for match in _pattern("(%s)|(%s)|(%s)|(%s)|(%s)", *lists).finditer(lower):
        kind = kinds[(match.lastindex or 1) - 1]
        # An advertisement may be tacked on to a real code, which is then stated outright, in digits.
        if is_offer and kind == "loose" and not re.match(_OWN_CODE, lower[match.end() : match.end() + _CONTEXT]):
            kind = "other"
        keywords.append(_Keyword(*match.span(), kind))
    return keywords


def _tokens(text: str) -> Iterator[_Token]:
    grouped: set[int] = set()
    for match in re.finditer(_DIGIT_GROUPS, text):
        groups = re.findall("[0-9]+", match[0])
        if _is_split_code(groups):
            yield _Token(*match.span(), "".join(groups))
        # Three groups or more are a phone or card number. Two uneven ones may be a code and its neighbour.
        if len(groups) > 2 or len(groups[0]) == len(groups[1]) or len(groups[0]) == 3:
            grouped.update(range(*match.span()))
    for match in re.finditer(_SPELT_OUT, text):
        yield _Token(*match.span(), match[0].replace(" ", ""))
    for match in re.finditer(_TOKEN, text):
        if match.start() not in grouped and (code := _as_code(match[0])):
            yield _Token(*match.span(), code)


def _is_split_code(groups: list[str]) -> bool:
    sizes = [len(group) for group in groups]
    return sizes in ([2, 4], [3, 4]) or (len(set(sizes)) == 1 and 4 <= sum(sizes) <= 9)


def _as_code(token: str) -> str | None:
    parts = token.split("-")
    if token.isdigit():
        return token if 4 <= len(token) <= 10 else None
    if all(part.isdigit() for part in parts):
        return "".join(parts) if _is_split_code(parts) else None
    if len(parts) == 2 and parts[0].isalpha() and parts[1].isdigit() and 4 <= len(parts[1]) <= 8:
        return parts[1]
    if len(parts) == 2 and parts[1].isalpha() and parts[0].isdigit() and len(parts[0]) > 4:
        return parts[0]
    if not 4 <= len("".join(parts)) <= 12 or min(map(len, parts)) < 3:
        return None
    return token if token.isupper() or re.search("[0-9]", token) else None


def _score(token: _Token, lower: str, keywords: list[_Keyword]) -> float:
    before = lower[max(0, token.start - _CONTEXT) : token.start]
    after = lower[token.end : token.end + _CONTEXT]
    place = bisect_left(keywords, token.start, key=lambda keyword: keyword.start)
    earlier = keywords[max(0, place - 3) : place]
    later = keywords[place : place + 3]
    if (earlier and earlier[-1].end > token.start) or (later and later[0].start < token.end and token.code.isalpha()):
        return 0
    if re.match(_STREET, after) and token.code.isdigit() and len(token.code) < 6:
        return 0
    if _is_quantity(before, after) or _pattern("%s", words.STATES).fullmatch(token.code.lower()):
        return 0
    if re.search(_VOUCHER, before + token.code.lower()) and all(near.kind != "purpose" for near in later):
        return 0
    introduced = bool(_pattern(r"(?:[:=]|%s|%s)$", words.IS, words.ENTER).search(before.rstrip(_OPENERS)))
    alone = bool(re.search(r"(?:^|[\n。]|[.!] )$", before) and re.match(r"\.?(?:\n|$)", after))
    claimed = bool(_pattern(r"\W{0,3}%s", words.IS_YOUR).match(after))
    links = [0.0]
    for keyword in earlier:
        gap = lower[keyword.end : token.start]
        if keyword.kind == "other":
            if keyword is earlier[-1] and _is_adjacent(gap):
                return 0
        elif not _is_labelled(gap[-_CONTEXT:], introduced):
            links.append(_link(keyword.kind, gap, pointed=introduced or alone, adjacent=_is_adjacent(gap)))
    if not _is_labelled(before, introduced):
        for keyword in later:
            if keyword.kind == "other":
                break
            gap = lower[token.end : keyword.start]
            adjacent = claimed and len(gap) < _CONTEXT and not re.search(_SENTENCE_END, gap)
            leads = token.start < 6 or introduced or alone or claimed
            links.append(_link(keyword.kind, gap, pointed=leads, adjacent=adjacent) - 0.5)
    return max(links) + _shape(lower[token.start : token.end], token.code)


def _is_quantity(before: str, after: str) -> bool:
    return bool(
        _pattern(r"(?:[$€£¥₹₩₽₺₫©]|%s\.?) ?$", words.CURRENCIES).search(before)
        or _pattern(r" ?(?:[%%$€£₽₺₫]|%s|%s)", words.CURRENCIES, words.UNITS).match(after)
    )


def _is_labelled(before: str, introduced: bool) -> bool:
    """Whether a label such as "account" names the number. In "the code for your account is 1234", it does not."""
    if introduced:
        template = r"(?:%s[ .]{0,2}%s|(?:^|[\n.,;!。(]) ?(?:your |the )?%s)(?: is)?[ :#.]{0,4}$"
        return bool(_pattern(template, words.LABELS, words.NUMBER_WORDS, words.LABELS).search(before))
    return bool(_pattern(r"%s(?:[ .]{0,2}%s){0,2}[ :#.(]{0,4}$", words.LABELS, words.NUMBER_WORDS).search(before))


def _is_adjacent(gap: str) -> bool:
    return bool(_pattern(r"[^\w.!?。\ufffd]{0,6}(?:%s\W{0,6})?", words.IS).fullmatch(gap))


def _link(kind: str, gap: str, *, pointed: bool, adjacent: bool) -> float:
    """How firmly a keyword claims a token that is `gap` away from it."""
    if len(gap) > 300:
        return 0
    weight = {"sure": 4.0, "loose": 2.0, "password": 1.0, "purpose": 1.0}[kind]
    if adjacent and kind != "purpose":
        return weight + 5
    sentences = len(re.findall(_SENTENCE_END, gap))
    if not sentences:
        return weight + (3 if pointed else 1) - len(gap) / 100
    # "Never share your code" closes many a message that has none, so a mere number nearby is not enough.
    return weight + (2 if pointed else -1) - 0.4 * min(sentences, 3) - len(gap) / 100


def _shape(written: str, code: str) -> float:
    """The score for a token's own form. An unlikely one must stand right beside its keyword."""
    if code.isdigit():
        if re.fullmatch(r"(?:19|20)\d\d|\d{2,3}\D+\d{4}", written) or len(code) > 8:
            return -3
        return 0.5 if len(code) == 6 else 0
    return -2 if re.search("[0-9]", code) else -4


def _fold(text: str) -> str:
    """ASCII digits and single spaces, with no accents, invisible marks or variant letters. Case is kept."""
    # The wide comma ends a clause. Narrowed with no space after it, it would pass for a decimal comma.
    text = text.replace("，", ", ")
    # In pieces, because normalising a long run of combining marks takes quadratic time.
    pieces = (unicodedata.normalize("NFKD", piece) for piece in re.findall(r"(?s).{1,500}", text))
    text = "".join(unicodedata.normalize("NFC", _MARKS.sub("", piece)) for piece in pieces).translate(_VARIANTS)
    text = re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


@cache
def _any_of(words: str) -> str:
    """A word list as one expression, for folded text in lower case."""
    spaced: list[str] = []
    unspaced: list[str] = []
    for word in re.split(r", |\n", _fold(words)):
        word = re.sub(r" \??", "[ -]?", word).replace("~", f"{_LETTER}{{0,12}}").replace("(?", "\0")
        is_unspaced = re.search("[\u0900-\u0e7f\u3040-\ud7af]", word)
        (unspaced if is_unspaced else spaced).append(word.replace("(", "(?:").replace("\0", "(?"))
    return "(?:{})".format("|".join([f"(?<!{_LETTER})(?:{'|'.join(spaced)})(?!{_LETTER})", *unspaced]))


@cache
def _pattern(template: str, *lists: str) -> re.Pattern[str]:
    """`template` with a list in place of each `%s`. Compiled on first use, which keeps importing quick."""
    return re.compile(template % tuple(map(_any_of, lists)))
