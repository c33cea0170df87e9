"""What one piece of text says: that it commits, backs out, names a price, or asks."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from itertools import accumulate, combinations, takewhile

from phonewright.policy.risk.lexicon import Lexicon
from phonewright.policy.risk.phrases import Span, size, terms

_PAUSE = re.compile(r"[,.:](?!\d)|[;!?&+·•|/()（），。：；！？、—–\n]| - ")
_NUMBER_SIGN = re.compile(r"#(?=\d)")
_QUESTION = re.compile(r"[?？]|吗|嗎|是否|ますか|ですか|습니까|까요|나요|겠어요|래요")
_DECIMAL = re.compile(r"(?<![\d.,])\d[\d,. ]{0,20}[.,]\d\d(?![.,]?\d| ?%)")
# Beyond these lengths a text is a sentence that mentions the word, unless it starts or ends with it.
_SHORT_LABEL = 5
_LONGEST_LABEL = 14


class Answer(Enum):
    """What a label that does not itself commit says to whatever the screen proposes."""

    AGREES = auto()
    DECLINES = auto()
    BROWSES = auto()
    UNKNOWN = auto()


def length(text: str) -> float:
    return size(terms(text))


def commitments(words: Lexicon, text: str) -> list[Span]:
    """The risky phrases in a text that nothing around them takes back."""
    found = terms(text)
    pauses = _terms_after(_PAUSE, text)
    risky = [*words.risky.spans(found), *_deals(words, text)]
    if not risky:
        return []
    # A pause cuts the tie: "No, delete it" is not negated.
    negated = {span.end for span in words.negations.spans(found)} - pauses
    ended = {span.start for span in words.endings.spans(found)} - pauses
    harmless = _sub_spans([*words.harmless.spans(found), *words.browses.spans(found)])
    kept = [span for span in risky if span not in harmless and span.start not in negated and span.end not in ended]
    return kept + list(words.owners.spans(found))


def commits(words: Lexicon, label: str, *, is_button: bool) -> bool:
    """Whether pressing something with this label would commit. Rows are content more often than commands."""
    spans = commitments(words, label)
    found = terms(label)
    if size(found) <= (_LONGEST_LABEL if is_button else _SHORT_LABEL):
        return bool(spans)
    # Japanese and Korean put a short ending after the verb.
    last = len(found) - 3 if found[-1] > "\u3000" else len(found)
    at_an_end = any(span.start == 0 or span.end >= last for span in spans)
    return at_an_end and (is_button or size(found) <= _LONGEST_LABEL)


def answer(words: Lexicon, label: str) -> Answer:
    """Classify a label. Its first clause decides, unless a later one agrees, as in "No problem, continue"."""
    found = terms(label)
    starts = sorted(_clause_starts(words, label))
    first, *later = (_opening(words, found[start : start + _LONGEST_LABEL]) for start in starts)
    if words.insists.within(label) or Answer.AGREES in later:
        return Answer.AGREES
    if Span(0, len(found)) in words.dismisses.spans(found):
        return Answer.DECLINES
    if first is not Answer.UNKNOWN:
        return first
    # German, Japanese and Korean say it last.
    if not later and (words.declines.closes(label) or words.endings.closes(label)):
        return Answer.DECLINES
    if words.pages.closes(label):
        return Answer.BROWSES
    return Answer.AGREES if words.bland.closes(label) else Answer.UNKNOWN


def charges(words: Lexicon, text: str) -> bool:
    """Whether it names a price to be paid, as opposed to a balance, a discount or a limit."""
    excuses = list(words.not_prices.spans(terms(text)))
    starts = {span.start for span in excuses}
    ends = {span.end for span in excuses}
    return any(price.start not in ends and price.end not in starts for price in _prices(words, text))


def quotes_price(words: Lexicon, text: str) -> bool:
    """Whether a sentence names a price that is still to be paid."""
    return bool(_prices(words, text)) and not (words.not_prices.within(text) or words.outcomes.within(text))


def has_amount(words: Lexicon, text: str) -> bool:
    return bool(_prices(words, text) or _DECIMAL.search(text))


def warns(words: Lexicon, text: str) -> bool:
    found = terms(text)
    warnings = set(words.warnings.spans(found))
    return bool(warnings and warnings - _sub_spans(words.harmless.spans(found)))


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text))


def _opening(words: Lexicon, found: Sequence[str]) -> Answer:
    # The longest opening phrase decides: "Go" agrees and "Go back" declines.
    meanings = [
        (words.bland, Answer.AGREES),
        (words.declines, Answer.DECLINES),
        (words.negations, Answer.DECLINES),
        (words.browses, Answer.BROWSES),
    ]
    openings = [(span.end, meaning) for phrases, meaning in meanings for span in phrases.spans(found) if not span.start]
    return max(openings, key=lambda each: each[0], default=(0, Answer.UNKNOWN))[1]


def _deals(words: Lexicon, text: str) -> list[Span]:
    """The words that can be verbs or nouns, where they are verbs."""
    found = terms(text)
    starts = _clause_starts(words, text)
    asks = is_question(text)
    # "Slide to order" and "Yes post it" lead with the verb just as "Order" does.
    leads = starts | {span.end for span in words.bland.spans(found)}
    deals = list(words.deals.spans(found))
    # 付 is a command, but not where it only begins 付款.
    taken = {span.start for span in (*deals, *words.risky.spans(found))}
    deals += [span for span in words.commands.spans(found) if (asks or span.start in leads) and span.start not in taken]
    pages = {span.start for span in words.pages.spans(found)} - _terms_after(_PAUSE, text)
    # "Transfer pending" reports, and "Transfer pending funds" commands.
    reports = {span.start for span in words.outcomes.spans(found) if span.end in starts or span.end == len(found)}
    # What "View" is followed by is a noun, as far as the "and" of "View and transfer".
    viewed = {
        at
        for span in words.browses.spans(found)
        if span.start in starts and size(found[span.start : span.end]) <= 1 and not asks
        for at in takewhile(lambda at: at not in starts, range(span.end, len(found)))
    }
    nouns_end = pages | reports | _terms_after(_NUMBER_SIGN, text)
    return [span for span in deals if span.start not in viewed and span.end not in nouns_end]


def _sub_spans(spans: Iterable[Span]) -> set[Span]:
    return {Span(*ends) for span in spans for ends in combinations(range(span.start, span.end + 1), 2)}


def _prices(words: Lexicon, text: str) -> list[Span]:
    """Each number that has a currency beside it, together with that currency."""
    found = terms(text)
    numbers = {at for at, term in enumerate(found) if term[0].isdigit()}
    if not numbers:
        return []
    signs = [Span(at, at + 1) for at, term in enumerate(found) if unicodedata.category(term[0]) == "Sc"]
    return [
        Span(unit.start, unit.end + 1) if unit.end in numbers else Span(unit.start - 1, unit.end)
        for unit in (*signs, *words.currencies.spans(found))
        if numbers & {unit.end, unit.start - 1}
    ]


def _terms_after(mark: re.Pattern[str], text: str) -> set[int]:
    return set(accumulate(len(terms(piece)) for piece in mark.split(text))) - {len(terms(text))}


def _clause_starts(words: Lexicon, text: str) -> set[int]:
    return {0} | _terms_after(_PAUSE, text) | {span.end for span in words.links.spans(terms(text))}
