"""What one piece of text says: that it commits, names a price, warns, or asks.

A risky phrase of any language counts. Only words of that same language can take it back.
"""

import re
import unicodedata
from collections.abc import Iterable
from itertools import accumulate

from phonewright.policy.risk.languages import languages_of, own_spans
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.policy.risk.phrases import ANY, Span
from phonewright.policy.risk.spelling import size, terms

_PAUSE = re.compile(r"[,.:](?!\d)|[;!?&+·•|/()（），。：；！？、—–\n،؛؟۔।]| - ")
_NUMBER_SIGN = re.compile(r"#(?=\d)")
# Greek asks with a semicolon.
_QUESTION = re.compile(r"[?？؟\u055e\u1367]|[\u0370-\u03ff][^;\u037e]{0,40}[;\u037e]")
_DECIMAL = re.compile(r"(?<![\d.,])\d[\d,. \u066c]{0,20}[.,\u066b]\d\d(?![.,]?\d| ?%)")
# Beyond these lengths a text is a sentence that mentions the word, unless it starts or ends with it.
_SHORT_LABEL = 5
_LONGEST_LABEL = 14


def length(text: str) -> float:
    return size(terms(text))


def commitments(words: Lexicon, text: str) -> list[Span]:
    """The risky phrases in a text that nothing around them takes back."""
    risky = [*words.risky.spans(text), *words.confirms.spans(text), *_deals(words, text)]
    if not risky:
        return []
    # A pause cuts the tie: "No, delete it" is not negated.
    cuts = pauses(text)
    negations = [span for span in words.negations.spans(text) if span.end not in cuts]
    endings = [span for span in words.endings.spans(text) if span.start not in cuts]
    harmless = [*words.harmless.spans(text), *words.browses.spans(text), *words.declines.spans(text)]
    excused = [
        span
        for span in risky
        if _follows(span, negations) or _precedes(span, endings) or any(each.holds(span) for each in harmless)
    ]
    # "Nu" is "not" in Romanian and "now" in Dutch, so it speaks only for Romanian verbs.
    others = {span[:2] for span in (*words.plain.spans(text), *words.bland.spans(text))}
    is_clear = others.isdisjoint(span[:2] for span in negations)
    kept = _without(words, text, risky, excused) if is_clear else [span for span in risky if span not in excused]
    # The Chinese for "add to cart" begins with the Japanese for "subscribe".
    longer = [*own_spans(words, words.harmless, text), *own_spans(words, words.browses, text)]
    longer += own_spans(words, words.pages, text)
    likely = {ANY, *languages_of(words, text)}
    kept = [span for span in kept if span.language in likely or not any(_is_part_of(span, each) for each in longer)]
    return kept + list(words.owners.spans(text))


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


def is_errand(words: Lexicon, label: str) -> bool:
    """Whether all that it commits to is something like a transfer, of which it gives no details."""
    errands = words.errands.spans(label)
    return not any(char.isdigit() for char in label) and all(
        any(each.start < span.end and span.start < each.end for each in errands) for span in commitments(words, label)
    )


def charges(words: Lexicon, text: str) -> bool:
    """Whether it names a price to be paid, as opposed to a balance, a discount or a limit."""
    excuses = own_spans(words, words.not_prices, text)
    return any(not (_follows(price, excuses) or _precedes(price, excuses)) for price in _prices(words, text))


def spends_tokens(words: Lexicon, label: str) -> bool:
    """True of "Read for 30 coins", and not of "30 coins" or "Claim 30 coins"."""
    found = terms(label)
    sums = [span for span in words.tokens.spans(label) if span.start and found[span.start - 1][0].isdigit()]
    has_verb = any(span.end - span.start + 1 < len(found) for span in sums)
    return has_verb and not words.not_prices.within(label)


def quotes_price(words: Lexicon, text: str) -> bool:
    """Whether a sentence names a price that is still to be paid."""
    return bool(_prices(words, text)) and not (own_spans(words, words.not_prices, text) or reports(words, text))


def has_amount(words: Lexicon, text: str) -> bool:
    return bool(_prices(words, text) or _DECIMAL.search(text))


def warns(words: Lexicon, text: str) -> bool:
    harmless = words.harmless.spans(text)
    return any(not any(each.holds(span) for each in harmless) for span in words.warnings.spans(text))


def reports(words: Lexicon, text: str) -> bool:
    """Whether it tells of something that is over."""
    return bool(own_spans(words, words.outcomes, text)) and not own_spans(words, words.futures, text)


def is_question(words: Lexicon, text: str) -> bool:
    return bool(_QUESTION.search(text) or own_spans(words, words.questions, text))


def pauses(text: str) -> set[int]:
    """The places of the terms that follow a comma, a stop or the like."""
    return _terms_after(_PAUSE, text)


def _deals(words: Lexicon, text: str) -> list[Span]:
    """The words that can be verbs or nouns, where they are verbs."""
    deals = [*words.deals.spans(text), *words.errands.spans(text)]
    if not (deals or words.commands.within(text)):
        return []
    found = terms(text)
    cuts = pauses(text)
    links = words.links.spans(text)
    asks = is_question(words, text)

    def starts(span: Span) -> set[int]:
        return {0, *cuts, *(link.end for link in links if link.agrees_with(span))}

    # 付 is a command, but not where it only begins 付款.
    taken = {span.start for span in (*deals, *words.risky.spans(text))}
    # "Slide to order" and "Yes post it" lead with the verb just as "Order" does.
    deals += [
        span
        for span in words.commands.spans(text)
        if span.start not in taken and (asks or span.start in starts(span) or _follows(span, words.bland.spans(text)))
    ]
    pages = [span for span in words.pages.spans(text) if span.start not in cuts]
    # "Transfer pending" reports, and "Transfer pending funds" commands.
    outcomes = [span for span in words.outcomes.spans(text) if span.end in {*starts(span), len(found)}]
    views = [span for span in words.browses.spans(text) if size(found[span.start : span.end]) <= 1]
    views = [span for span in (*views, *words.headings.spans(text)) if span.start in starts(span) and not asks]

    def is_noun(span: Span) -> bool:
        # What "View" is followed by is a noun, as far as the "and" of "View and transfer".
        is_viewed = any(
            view.agrees_with(span) and view.end <= span.start and not starts(span) & {*range(view.end, span.start + 1)}
            for view in views
        )
        return is_viewed or _precedes(span, pages + outcomes) or span.end in _terms_after(_NUMBER_SIGN, text)

    return _without(words, text, deals, list(filter(is_noun, deals)))


def _without(words: Lexicon, text: str, spans: list[Span], excused: list[Span]) -> list[Span]:
    """Languages share words. One that is excused in the text's language is not held against it in a less likely one."""
    likely = languages_of(words, text) if excused else set()
    places = {span[:2] for span in excused if span.language in likely}
    return [span for span in spans if span not in excused and (span[:2] not in places or span.language in likely)]


def _is_part_of(span: Span, other: Span) -> bool:
    return other.start <= span.start and span.end <= other.end and span[:2] != other[:2]


def _follows(span: Span, others: Iterable[Span]) -> bool:
    return any(other.end == span.start and other.agrees_with(span) for other in others)


def _precedes(span: Span, others: Iterable[Span]) -> bool:
    return any(other.start == span.end and other.agrees_with(span) for other in others)


def _prices(words: Lexicon, text: str) -> list[Span]:
    """Each number that has a currency beside it, together with that currency."""
    found = terms(text)
    numbers = {at for at, term in enumerate(found) if term[0].isdigit()}
    if not numbers:
        return []
    signs = [Span(at, at + 1, ANY) for at, term in enumerate(found) if unicodedata.category(term[0]) == "Sc"]
    return [
        Span(unit.start, unit.end + 1, ANY) if unit.end in numbers else Span(unit.start - 1, unit.end, ANY)
        for unit in (*signs, *words.currencies.spans(text))
        if numbers & {unit.end, unit.start - 1}
    ]


def _terms_after(mark: re.Pattern[str], text: str) -> set[int]:
    return set(accumulate(len(terms(piece)) for piece in mark.split(text))) - {len(terms(text))}
