"""The words that risk is judged by: a file for each language in `words/`, and the owner's own."""

import tomllib
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

from phonewright.policy.risk.phrases import Pair, PhraseSet, terms


def _has_a_word(phrase: str) -> str:
    if not terms(phrase):
        raise ValueError(f"{phrase!r} has no word in it")
    return phrase


Phrases = tuple[Annotated[str, AfterValidator(_has_a_word)], ...]


class WordLists(BaseModel):
    """Lists of phrases, matched as whole words in any case or accents. A final `*` stands for any ending."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    #: On a control, these commit: send, delete.
    risky: Phrases = ()
    #: Risky too, unless they are the subject of a page: "Transfer", but not "Transfer history".
    deals: Phrases = ()
    #: Deals that are verbs only at the start of a label or in a question: "Book", but not "Address book".
    commands: Phrases = ()
    #: Phrases that contain a risky one and do not mean it: "post office".
    harmless: Phrases = ()
    #: After a deal, or at the end of a label, these name a page: "history".
    pages: Phrases = ()
    #: Before a risky word, these turn it round: "don't".
    negations: Phrases = ()
    #: Joined to a risky word, these say that it is over or not to be done: "済み", "しない".
    endings: Phrases = ()
    #: After a deal or a price, these report what became of it: "failed", "received".
    outcomes: Phrases = ()
    #: These start a second command within a label: "and".
    links: Phrases = ()
    #: Answers that mean whatever the question meant: "OK".
    bland: Phrases = ()
    #: Answers that press on with what was stopped: "try again", "anyway".
    insists: Phrases = ()
    #: Controls that back out.
    declines: Phrases = ()
    #: These back out only as a whole label: "Cancel", but not "Cancel Premium".
    dismisses: Phrases = ()
    #: Labels that start with these only lead somewhere: "view", "add to cart".
    browses: Phrases = ()
    #: In the text around a control, these warn that going on has a cost: "cannot be undone".
    warnings: Phrases = ()
    #: In a question, these make it dangerous though they are not commands: "lose", "charged".
    harms: Phrases = ()
    #: With an amount on the screen, these mark a page on which money is about to move: "total".
    totals: Phrases = ()
    #: At the start of a text, these name who is paid: "to", "recipient".
    payees: Phrases = ()
    #: Prompts on which typing the last digit pays: "payment PIN".
    authorises: Phrases = ()
    #: As a page's title, these say that it is over: "payment sent".
    receipts: Phrases = ()
    slides: Phrases = ()
    searches: Phrases = ()
    #: Names of fields whose text goes to other people: "comment".
    messages: Phrases = ()
    #: A price is a number beside one of these or a currency sign.
    currencies: Phrases = ()
    #: Next to a sum of money, these say that nobody is charged it: "under $25", "$5 off".
    not_prices: Phrases = ()


class _Language(WordLists):
    #: Under a list's name, the phrases that are made by putting two words together.
    pairs: dict[str, tuple[Pair, ...]] = {}


class Lexicon:
    """The word lists of all languages and of the owner, merged, since a screen does not name its language."""

    def __init__(self, languages: Sequence[_Language], owners: WordLists) -> None:
        def merged(name: str) -> PhraseSet:
            return PhraseSet(
                [phrase for each in (*languages, owners) for phrase in getattr(each, name)],
                [pair for language in languages for pair in language.pairs.get(name, ())],
            )

        self.risky = merged("risky")
        self.deals = merged("deals")
        self.commands = merged("commands")
        self.harmless = merged("harmless")
        self.pages = merged("pages")
        self.links = merged("links")
        self.negations = merged("negations")
        self.endings = merged("endings")
        self.outcomes = merged("outcomes")
        self.bland = merged("bland")
        self.insists = merged("insists")
        self.declines = merged("declines")
        self.dismisses = merged("dismisses")
        self.browses = merged("browses")
        self.warnings = merged("warnings")
        self.totals = merged("totals")
        self.payees = merged("payees")
        self.harms = merged("harms")
        self.authorises = merged("authorises")
        self.receipts = merged("receipts")
        self.slides = merged("slides")
        self.searches = merged("searches")
        self.messages = merged("messages")
        self.currencies = merged("currencies")
        self.not_prices = merged("not_prices")
        #: What the owner calls risky is risky, even where our lists would excuse it.
        self.owners = PhraseSet(owners.risky)


@cache
def _built_in() -> tuple[_Language, ...]:
    folder = files(__package__) / "words"
    return tuple(_Language(**tomllib.loads(file.read_text(encoding="utf-8"))) for file in folder.iterdir())


@lru_cache(maxsize=4)
def lexicon(owners: WordLists | None = None) -> Lexicon:
    return Lexicon(_built_in(), owners or WordLists())
