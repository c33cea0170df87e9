"""Tells a reworded command from another entry: a person, product or amount with other words is another one."""

import re

from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.relocate.traits import Phrase, TraitCounts, Traits, id_words
from phonewright.screen.tree import Role
from phonewright.screen.words import is_stable, plain, tokens

_COUNT = re.compile(r"[(\[]\d{1,3}\+?[)\]]|\b\d+\+? (?:new|unread|items?|notifications?|messages?)\b|\b\d+ of \d+\b")
_SUM = re.compile(r"[$¢-¥\u20a0-\u20bf] ?\d+|\d+ ?[$¢-¥\u20a0-\u20bf元円]|\d[.,]\d\d\b")
#: A price, an address, or the number of a phone or an account.
_PARTICULARS = re.compile(rf"{_SUM.pattern}|@\w|\d(?:[ -]?\d){{3}}")
_SERIAL_NUMBER = re.compile(r"(?!20\d\d$)\d{4,}")
_OF_A_DATE = re.compile(
    r"jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|mon|tues?|wed|thu|thurs|fri|sat|sun|today|tomorrow|st|nd|rd|th"
    r"|(?:second|sec|minute|min|hour|hr|day|week)s?|[a-z]|[年月日时分秒今昨天上下午前]"
)
_PEOPLE = re.compile(
    r"\b(?:contacts?|recipients?|payees?|beneficiar\w+|friends?|people|members?|chats?|conversations?|messages"
    r"|who|whom|pay|transfers?|send (?:money|to)|share with|contactos?|contatos?|destinat\w+|kontakte?|empfänger"
    r"|bénéficiaires?|контакт\w*|получател\w+)\b|^to:?$|联系人|通讯录|收款|转账|好友|聊天|連絡先|宛先|送金|연락처|송금"
)
_PERSON_IDS = frozenset("contact recipient payee beneficiary friend person member sender avatar".split())


def is_another_entry(old: Traits, new: Traits) -> bool:
    """Whether two elements that are alike may stand for different things, as "Ann" and "Ann Smith" do."""
    if _figures(old.title) - _figures(new.title):
        return True
    changed = _words(old.title) ^ _words(new.title)
    if not (changed and old.title and new.title) or old.element.role is Role.FIELD:
        return False
    if any(id_words(name) & _PERSON_IDS for name in old.ids) and (
        old.element.role is not Role.BUTTON or _is_persons_name(old)
    ):
        return True
    if old.element.role is not Role.BUTTON:
        return _has_particulars(old) or _is_about_people(old.screen)
    # A button's first word is its verb, unless it is one of a set of names.
    first = 0 if _is_persons_name(old) else 1
    named = {word for each in (old, new) for word in _capitalised(each.title)[first:]}
    return "@" in old.title or (bool(changed & named) and _is_about_people(old.screen))


def is_data(screen: Screen, element: Element) -> bool:
    """Whether a row stands for a thing or a person, and is not an entry of a menu."""
    return not all(is_stable(part.text) for part in element.words) or _is_about_people(screen)


def is_another_choice(old: Traits, new: Traits, counts: TraitCounts) -> bool:
    """Whether what is found by its place alone is something else, and not the same thing with today's figures."""
    if _names(old.title) - _names(new.title):
        return True
    lost = _figures(old.title) - _figures(new.title)
    peers = (each for each in counts.all if each is not old and each.element.role is old.element.role and each.title)
    is_one_of_a_series = any(_words(each.title) == _words(old.title) for each in peers)
    return bool(lost) and (is_one_of_a_series or any(map(_SERIAL_NUMBER.fullmatch, lost - _sums(old.title))))


def is_in_another_row(old: Traits, new: Traits, *, by_figures: bool) -> bool:
    """Whether a control that is known by its row, such as "Pay", now stands beside other words.

    A row with only a date or a sum to its name may be today's or another, and counts `by_figures`.
    """
    if not (old.row.captions and (old.row.is_data or new.row.is_data)):
        return False
    before, after = ([part.text for part in each.row.captions] for each in (old, new))
    if not (old.row.is_entry or new.row.is_entry):
        # A line of the page has figures that move on, as in "Streak: 5 days".
        return bool(_names(before[0])) and _names(before[0]) not in map(_names, after)
    # Two songs can share a title, so the second line counts too. A switch's only tells its state.
    lines = 2 if old.element.role is Role.BUTTON else 1
    names = [text for text in before[:lines] if is_stable(_label(text))]
    names = names or [text for text in before if is_stable(_label(text))][:1]
    if by_figures or _names(before[0]):
        names.append(before[0])
    return not set(map(_label, names)) <= set(map(_label, after))


def _label(text: str) -> str:
    """Its words and figures, less those that move on by themselves. A bare sum is all that its row is called."""
    return " ".join(_uncounted(_SUM.sub("", text) if _names(text) else text))


def _uncounted(text: str) -> Phrase:
    return tokens(_COUNT.sub("", plain(text)))


def _figures(text: str) -> set[str]:
    return {word for word in _uncounted(text) if not word[0].isalpha()}


def _words(text: str) -> set[str]:
    return {word for word in _uncounted(text) if word[0].isalpha()}


def _sums(text: str) -> set[str]:
    return {figure for found in _SUM.finditer(plain(text)) for figure in tokens(found[0])}


def _names(text: str) -> set[str]:
    return {word for word in _words(text) if is_stable(word) and not _OF_A_DATE.fullmatch(word)}


def _capitalised(text: str) -> list[str]:
    return [plain(word) for word in re.findall(r"[^\W\d_]+", text) if word.istitle()]


def _is_persons_name(traits: Traits) -> bool:
    return traits.title.istitle() and not _PEOPLE.search(plain(traits.title))


def _has_particulars(traits: Traits) -> bool:
    return any(_PARTICULARS.search(part.text) for part in traits.element.words)


def _is_about_people(screen: Screen) -> bool:
    # Only headings and fields count: a menu that has "Contacts" in it is still a menu.
    return any(_PEOPLE.search(plain(e.name)) for e in screen.elements if not e.takes_taps or e.role is Role.FIELD)
