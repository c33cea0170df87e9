"""What a label that does not itself commit says to whatever the screen proposes."""

from collections.abc import Mapping, Sequence
from enum import IntEnum, auto
from itertools import pairwise

from phonewright.policy.risk import wording
from phonewright.policy.risk.languages import languages_of
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.policy.risk.phrases import ANY, Span
from phonewright.policy.risk.spelling import terms

# A label made only of these says nothing new. Risky words are here because the caller has found them taken back.
_UNDERSTOOD = (
    *("plain", "things", "calm", "stakes", "pages", "headings", "browses", "prepares", "bland", "insists", "declines"),
    *("negations", "endings", "outcomes", "links", "harmless", "slides", "searches", "selections", "currencies"),
    *("payees", "risky", "deals", "errands", "confirms"),
)
# Two letters mean something in too many languages to vouch for words that are not known.
_SHORTEST_LEAD = 3


class Answer(IntEnum):
    """From the most harmless to the least."""

    DECLINES = auto()
    BROWSES = auto()
    #: Its words are known, and neither commit nor agree.
    PLAIN = auto()
    AGREES = auto()
    #: It has words that could mean anything.
    UNREAD = auto()


_OPENINGS = {
    "bland": Answer.AGREES,
    "declines": Answer.DECLINES,
    "negations": Answer.DECLINES,
    "browses": Answer.BROWSES,
    "headings": Answer.BROWSES,
    "prepares": Answer.PLAIN,
}
_CLOSINGS = {
    "declines": Answer.DECLINES,
    "endings": Answer.DECLINES,
    "pages": Answer.BROWSES,
    "bland": Answer.AGREES,
    "prepares": Answer.PLAIN,
}


def answer(words: Lexicon, label: str) -> Answer:
    """Classify a label, in each language that it may be in. Words of two languages never make one reading."""
    readings = [_Reading(words, label, language) for language in languages_of(words, label) or {ANY}]
    whole = [reading.answer() for reading in readings if reading.is_whole]
    if whole:
        # "Tak" is yes in Polish and no in Malay.
        return Answer.AGREES if Answer.AGREES in whole else min(whole)
    return max(reading.answer() for reading in readings)


def is_guessed(words: Lexicon, label: str) -> bool:
    """Whether some of its words are unknown, so that the rest may be another language's by chance."""
    return not any(_Reading(words, label, language).is_whole for language in languages_of(words, label))


def says_yes(words: Lexicon, label: str) -> bool:
    """Whether it goes ahead, though it may not be known with what: "Accept", and also "Accept the quote"."""
    found = answer(words, label)
    leads = words.bland.opens(label) or words.bland.closes(label) or words.insists.within(label)
    return found is Answer.AGREES or (found is Answer.UNREAD and leads)


class _Reading:
    """A label as one language reads it."""

    def __init__(self, words: Lexicon, label: str, language: str) -> None:
        self._terms = terms(label)
        self._is_verb_last = language in words.verb_last
        self._lists: Mapping[str, Sequence[Span]] = {
            name: [span for span in spans if span.language in (language, ANY)]
            for name, spans in words.index.find(label).items()
        }
        # "Turn off" is harmless where its object is.
        known = self._spans(*_UNDERSTOOD, *(["acts"] if self._spans("calm") else []))
        self._known = {at for span in known for at in range(span.start, span.end)}
        self._known |= {at for at, term in enumerate(self._terms) if not term[0].isalpha()}
        links = {span.end for span in self._spans("links")}
        leads = self._spans("declines", "browses", "negations", "harmless", "bland", "pages")
        # The "to" of "Back to" starts no clause.
        links -= {at for span in leads if span.end - span.start > 1 for at in range(span.start + 1, span.end + 1)}
        self._starts = sorted({0, *links, *wording.pauses(label)} - {len(self._terms)})
        self._dismisses = self._is_one_of("dismisses")
        if self._is_one_of("alone"):
            self._known = set(range(len(self._terms)))
        elif len(self._terms) == 1 and len(label) <= _SHORTEST_LEAD and label.isascii() and language not in ("en", ANY):
            # The Spanish "del" is the Danish for "share".
            self._known -= {span.start for span in self._spans("plain")}
        self.is_whole = self._dismisses or len(self._known) == len(self._terms)

    def answer(self) -> Answer:
        """The first clause decides, unless a later one agrees or is unread: "No problem, continue"."""
        if self._dismisses:
            return Answer.DECLINES
        clauses = [self._clause(*ends) for ends in pairwise([*self._starts, len(self._terms)])] or [Answer.PLAIN]
        if self._spans("insists"):
            return Answer.AGREES if self.is_whole else Answer.UNREAD
        return max(clauses) if max(clauses) >= Answer.AGREES else clauses[0]

    def _clause(self, start: int, end: int) -> Answer:
        """The longest phrase at either end decides: "Go" agrees and "Go back" declines."""
        is_known = self._known.issuperset(range(start, end))
        # Unknown words are let through only as the object of a known verb, so the verb's end must be read.
        openings = [
            (span.end, meaning)
            for name, meaning in _OPENINGS.items()
            for span in self._spans(name)
            if span.start == start
            if is_known or (self._can_vouch(span) and (not self._is_verb_last or name == "declines"))
        ]
        is_headed = start in self._known or any(span.start == start for span in self._spans("commands", "harms"))
        closings = [
            (-span.start, -order, meaning)
            for order, (name, meaning) in enumerate(_CLOSINGS.items())
            for span in self._spans(name)
            if span.end == end
            if is_known
            or (self._can_vouch(span) and (self._is_verb_last or is_headed or span in self._spans("topics")))
        ]
        ends = [max(openings)[1]] if openings else []
        ends += [max(closings)[2]] if closings else []
        found = next((meaning for meaning in ends if meaning is not Answer.PLAIN), None)
        if is_known:
            return found or Answer.PLAIN
        if found:
            return Answer.UNREAD if found is Answer.AGREES else found
        nouns = [span for span in self._spans("things") if self._can_vouch(span)]
        is_a_thing = any(span.end == end if self._is_verb_last else span.start == start for span in nouns)
        is_prepared = any(meaning is Answer.PLAIN for *_, meaning in (closings if self._is_verb_last else openings))
        return Answer.PLAIN if is_a_thing or is_prepared else Answer.UNREAD

    def _is_one_of(self, name: str) -> bool:
        return any(span[:2] == (0, len(self._terms)) for span in self._spans(name))

    def _can_vouch(self, span: Span) -> bool:
        phrase = "".join(self._terms[span.start : span.end])
        is_long = len(phrase) >= (_SHORTEST_LEAD if phrase.isascii() else _SHORTEST_LEAD - 1)
        return is_long or len(self._known) * 2 > len(self._terms)

    def _spans(self, *names: str) -> list[Span]:
        return [span for name in names for span in self._lists.get(name, ())]
