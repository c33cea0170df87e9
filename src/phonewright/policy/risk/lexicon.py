"""The words that risk is judged by: a file for each language in `words/`, and the owner's own."""

import tomllib
from functools import lru_cache
from importlib.resources import files
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict

from phonewright.policy.risk.phrases import ANY, Pair, PhraseIndex, PhraseSet
from phonewright.policy.risk.spelling import terms


def _has_a_word(phrase: str) -> str:
    if not terms(phrase):
        raise ValueError(f"{phrase!r} has no word in it")
    return phrase


Phrases = tuple[Annotated[str, AfterValidator(_has_a_word)], ...]


class WordLists(BaseModel):
    """Lists of phrases, matched as whole words in any case or accents. A `*` at either end stands for any letters."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    #: On a control, these commit: send, delete.
    risky: Phrases = ()
    #: Risky too, unless they are the subject of a page: "Transfer", but not "Transfer history".
    deals: Phrases = ()
    #: Deals that are verbs only at the start of a label or in a question: "Book", but not "Address book".
    commands: Phrases = ()
    #: Deals whose details the next page asks for, so that a tab or a tile of this name commits nothing: "top up".
    errands: Phrases = ()
    #: Risky, except on a picker of dates or times: "confirm".
    confirms: Phrases = ()
    #: Verbs that make a deal of any of the `stakes` near them: "close", "place".
    acts: Phrases = ()
    #: Things that are harmless to look at and not to act on: "account", "order".
    stakes: Phrases = ()
    #: Phrases that contain a risky one and do not mean it: "post office".
    harmless: Phrases = ()
    #: After a deal, or at the end of a label, these name a page: "history".
    pages: Phrases = ()
    #: Pages that make a page of whatever comes before them, though it is not known: "details", but not "limit".
    topics: Phrases = ()
    #: Before a risky word, these turn it round: "don't".
    negations: Phrases = ()
    #: Joined to a risky word, these say that it is over or not to be done: "済み", "しない".
    endings: Phrases = ()
    #: At the start of a label, these name a page about whatever follows: "riwayat".
    headings: Phrases = ()
    #: After a deal or a price, these report what became of it: "failed", "received".
    outcomes: Phrases = ()
    #: These start a second command within a label: "and".
    links: Phrases = ()
    #: Answers that mean whatever the question meant: "OK".
    bland: Phrases = ()
    #: Bland answers that as a rule only turn a page: "next".
    steps: Phrases = ()
    #: Answers that press on with what was stopped: "try again", "anyway".
    insists: Phrases = ()
    #: Controls that back out.
    declines: Phrases = ()
    #: These back out only as a whole label: "Cancel", but not "Cancel Premium".
    dismisses: Phrases = ()
    #: As a whole label, these may sign out or leave a group as well as a page: "sair".
    exits: Phrases = ()
    #: Declines that are the yes to a question that names them: "skip", "reject".
    refusals: Phrases = ()
    #: Things that can be closed or left at no cost: "app", "tab".
    windows: Phrases = ()
    #: Bland answers that only take note of advice: "got it".
    acknowledges: Phrases = ()
    #: Verbs that store a new value: "save", "change".
    edits: Phrases = ()
    #: What an account is entered or recovered with: "password", "phone number".
    credentials: Phrases = ()
    #: Beside one of the `credentials`, these say that it is being replaced: "new", "change".
    novelties: Phrases = ()
    #: Other words that say that going on replaces something: "already exists".
    overwrites: Phrases = ()
    #: Settings that are risky to store any value of: "limit".
    safeguards: Phrases = ()
    #: Verbs that send one of the `publications` once it is written: "add", "file".
    creates: Phrases = ()
    #: Things that other people receive: "review", "complaint".
    publications: Phrases = ()
    #: As a whole label, these send a draft too: "your story".
    posts: Phrases = ()
    #: These delete what is selected, and are harmless elsewhere. The Russian cart and bin are one word.
    bins: Phrases = ()
    #: An app's own money, which a button spends if it names a number of them: "coins".
    tokens: Phrases = ()
    #: Labels that start with these only lead somewhere: "view", "add to cart".
    browses: Phrases = ()
    #: Verbs that only get something ready, whatever it is called: "choose", "new".
    prepares: Phrases = ()
    #: Other words that commit nothing. A main button asks unless its words are known: "the", "photos", "play".
    plain: Phrases = ()
    #: Plain nouns that are never verbs. Where a command would have its verb, one shows that the label is none.
    things: Phrases = ()
    #: These are plain only as a whole label: "Clear", but not "Clear inbox".
    alone: Phrases = ()
    #: Subjects on which a yes is harmless, where nothing else warns: "language", "welcome".
    calm: Phrases = ()
    #: These say that something is yet to happen: "will".
    futures: Phrases = ()
    #: These make a question without a question mark: "吗".
    questions: Phrases = ()
    #: In the text around a control, these warn that going on has a cost: "cannot be undone".
    warnings: Phrases = ()
    #: In a question or a proposal, these make it dangerous though they are not commands: "lose", "charged".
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
    #: Beside a number, these say that some items are chosen: "selected".
    selections: Phrases = ()
    #: A price is a number beside one of these or a currency sign.
    currencies: Phrases = ()
    #: Next to a sum of money, these say that nobody is charged it: "under $25", "$5 off".
    not_prices: Phrases = ()


class Lexicon:
    """The word lists of all languages and of the owner. A screen does not name its language, so all are tried."""

    def __init__(self, owners: WordLists) -> None:
        self.index = index = PhraseIndex()
        #: The languages in which a command ends with its verb.
        self.verb_last: set[str] = set()
        for file in (files(__package__) / "words").iterdir():
            language = ANY if file.name == "any.toml" else file.name.removesuffix(".toml")
            lists = tomllib.loads(file.read_text(encoding="utf-8"))
            if lists.pop("verb_last", False):
                self.verb_last.add(language)
            _add_language(index, language, lists)
        for name, phrases in owners:
            for phrase in phrases:
                index.add(name, phrase)
        for phrase in owners.risky:
            index.add("owners", phrase)
        index.add_pair(Pair("deals", "acts", "stakes"))
        index.add_pair(Pair("deals", "stakes", "acts"))
        for name, one, other in (("overwrites", "novelties", "credentials"), ("filings", "creates", "publications")):
            index.add_pair(Pair(name, one, other, gap=2))
            index.add_pair(Pair(name, other, one, gap=2))

        self.risky = PhraseSet(index, "risky")
        self.deals = PhraseSet(index, "deals")
        self.commands = PhraseSet(index, "commands")
        self.errands = PhraseSet(index, "errands")
        self.confirms = PhraseSet(index, "confirms")
        self.stakes = PhraseSet(index, "stakes")
        self.harmless = PhraseSet(index, "harmless")
        self.pages = PhraseSet(index, "pages")
        self.headings = PhraseSet(index, "headings")
        self.links = PhraseSet(index, "links")
        self.negations = PhraseSet(index, "negations")
        self.endings = PhraseSet(index, "endings")
        self.outcomes = PhraseSet(index, "outcomes")
        self.bland = PhraseSet(index, "bland")
        self.steps = PhraseSet(index, "steps")
        self.insists = PhraseSet(index, "insists")
        self.declines = PhraseSet(index, "declines")
        self.dismisses = PhraseSet(index, "dismisses")
        self.exits = PhraseSet(index, "exits")
        self.refusals = PhraseSet(index, "refusals")
        self.bins = PhraseSet(index, "bins")
        self.tokens = PhraseSet(index, "tokens")
        self.windows = PhraseSet(index, "windows")
        self.acknowledges = PhraseSet(index, "acknowledges")
        self.edits = PhraseSet(index, "edits")
        self.credentials = PhraseSet(index, "credentials")
        self.novelties = PhraseSet(index, "novelties")
        self.overwrites = PhraseSet(index, "overwrites")
        self.safeguards = PhraseSet(index, "safeguards")
        self.creates = PhraseSet(index, "creates")
        self.filings = PhraseSet(index, "filings")
        self.posts = PhraseSet(index, "posts")
        self.alone = PhraseSet(index, "alone")
        self.browses = PhraseSet(index, "browses")
        self.prepares = PhraseSet(index, "prepares")
        self.plain = PhraseSet(index, "plain")
        self.calm = PhraseSet(index, "calm")
        self.futures = PhraseSet(index, "futures")
        self.questions = PhraseSet(index, "questions")
        self.warnings = PhraseSet(index, "warnings")
        self.totals = PhraseSet(index, "totals")
        self.payees = PhraseSet(index, "payees")
        self.harms = PhraseSet(index, "harms")
        self.authorises = PhraseSet(index, "authorises")
        self.receipts = PhraseSet(index, "receipts")
        self.slides = PhraseSet(index, "slides")
        self.searches = PhraseSet(index, "searches")
        self.messages = PhraseSet(index, "messages")
        self.selections = PhraseSet(index, "selections")
        self.currencies = PhraseSet(index, "currencies")
        self.not_prices = PhraseSet(index, "not_prices")
        #: What the owner calls risky is risky, even where our lists would excuse it.
        self.owners = PhraseSet(index, "owners")


def _add_language(index: PhraseIndex, language: str, lists: dict[str, Any]) -> None:
    """A file has each list as one string, and under `pairs` the phrases that are made of two words."""
    keeps_accents = lists.pop("keeps_accents", False)
    for name, pairs in lists.pop("pairs", {}).items():
        for number, pair in enumerate(pairs):
            first, then = (f"{language} {name} {number} {half}" for half in ("first", "then"))
            lists |= {first: pair.pop("first"), then: pair.pop("then")}
            index.add_pair(Pair(name, first, then, **pair))
    for name, phrases in lists.items():
        index.add_written(name, language, phrases, keeps_accents=keeps_accents)


@lru_cache(maxsize=4)
def _lexicon(owners: WordLists) -> Lexicon:
    return Lexicon(owners)


def lexicon(owners: WordLists | None = None) -> Lexicon:
    return _lexicon(owners or WordLists())
