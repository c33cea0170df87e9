"""What a consent that outlasts one request is bound to: a screen, less what may differ from one time to the next."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from phonewright.policy.risk import evidence, wording
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.screen import Element, Flag, Role, Screen, as_whole_words, plain

_CHOSEN = {Flag.CHECKED, Flag.SELECTED}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_DAY = r"(?<![\d.,$€£¥])[0-3]?\d(?:st|nd|rd|th)?"
#: "To Jan 25 kr" is a name and a price, and Swedish writes a price as 12:50 kr.
_NOT_MONEY = r"(?! ?(?:[$€£¥₹₽₩元円]|(?:kr|zł|sek|nok|dkk|usd|eur|gbp|chf|dollars?|euros?|pounds?)\b))"
_MOMENT = re.compile(
    rf"\b(?:{_DAY} {_MONTH}|{_MONTH} {_DAY})(?:,? 20\d\d)?(?![\w]|[.,]\d){_NOT_MONEY}"
    r"|(?<![\d-])20\d\d-[01]\d-[0-3]\d(?![\d-])|(?<![\d./])[0-3]?\d([./])[0-3]?\d\1(?:20)\d\d(?![\d./])"
    r"|(?:20\d\d年)?[01]?\d月[0-3]?\d日"
    rf"|(?<![\d.,$€£¥])(?<!kr )\d{{1,2}}(?::\d\d){{1,2}}(?![\d.,]){_NOT_MONEY}(?: ?[ap]m\b)?"
    r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b"
)
_BALANCE_WORDS = r"balance|saldo|solde|kontostand|баланс|余额|残高|잔액"
#: Alone, these may say that something is in stock, with its price after them.
_AVAILABLE = r"available|disponible|verfügbar|доступно|可用"
#: A line that says nothing but that it is the balance. On a bill, the "new balance" or "balance due" is what is paid.
_BALANCE = re.compile(rf"(?:(?:your|current|account|after|账户|当前|{_AVAILABLE}|{_BALANCE_WORDS}) ?)+")
_PAYS_IT_ALL = re.compile(rf"{_BALANCE_WORDS}|{_AVAILABLE}|\b(?:all|full|max|off|settle|cash out)\b|全部|全额")
_NOT_THE_AMOUNT = re.compile(r"\b(?:fees?|min|minimum|max|maximum|limit|interest|up to)\b|手续费|限额|最低")
_NUMBER = r"(?<![\w.,])(?<!\d[:/-])\d+(?:[.,'\u00a0\u202f]\d+)*(?![\w]|[:/-]\d)"
_PLAIN_AMOUNT = re.compile(r"(0|[1-9]\d*|[1-9]\d{0,2}(?:[.,'\u00a0\u202f]\d{3})+)(?:[.,](\d\d?))?")


def terms(screen: Screen, control: Element | None, words: Lexicon, row: "RowValues | None" = None) -> list[object]:
    """An amount or a name can be anywhere, so whatever is not known to change by itself counts.

    With a `row`, its values are replaced by their columns' names.
    """
    general = row.generalised if row else str
    balances = [element for element in screen.elements if _is_balance(screen, element, words)]
    rest = [element for element in screen.elements if element not in balances]
    chosen = [*filter(None, [control]), *(element for element in rest if element.flags & _CHOSEN)]
    # With no other sum on the screen, the balance may be the very amount.
    has_amount = any(_states_a_sum(e, words) and not _NOT_THE_AMOUNT.search(_label(screen, e)) for e in rest)
    if not has_amount or any(_PAYS_IT_ALL.search(plain(e.name)) for e in chosen):
        rest = list(screen.elements)
    content = [
        (
            e.role,
            [_MOMENT.sub("", general(plain(p.text))) for p in e.texts + e.descriptions],
            general(e.value),
            bool(e.flags & _CHOSEN),
        )
        for e in rest
        if e.words or e.value or e.flags & {Flag.CHECKABLE, Flag.SELECTED}
    ]
    return [screen.app, content, _generalised(evidence.which(screen, control), general)]


def _is_balance(screen: Screen, element: Element, words: Lexicon) -> bool:
    if element.is_control or not wording.has_amount(words, element.name):
        return False
    label = _label(screen, element)
    return bool(_BALANCE.fullmatch(label) and re.search(_BALANCE_WORDS, label))


def _label(screen: Screen, element: Element) -> str:
    place = screen.elements.index(element)
    return _letters(element.name) or (_letters(screen.elements[place - 1].name) if place else "")


def _letters(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", plain(text)))


def _states_a_sum(element: Element, words: Lexicon) -> bool:
    if element.role is Role.FIELD:
        return bool(re.fullmatch(r"\W*[\d.,]*[1-9][\d.,]*\W*", element.value))
    return wording.has_amount(words, element.name) and bool(re.search("[1-9]", element.name))


class RowValues:
    """Finds one row's values on a screen, an amount however the app has written it."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = {name: plain(value) for name, value in values.items() if plain(value)}
        longest_first = sorted(self._values.values(), key=len, reverse=True)
        # A number is matched whole, so that 25 is not found in 25.90.
        words = [as_whole_words(value) for value in longest_first if not re.fullmatch(_NUMBER, value)]
        self._pattern = re.compile("|".join([*words, _NUMBER]), re.I)
        #: The columns that have been found so far.
        self.found: set[str] = set()

    def generalised(self, text: str) -> str:
        def replaced(match: re.Match[str]) -> str:
            names = [name for name, value in self._values.items() if _is_same(value, plain(match[0]))]
            self.found.update(names)
            # No screen can show a NUL, so none can imitate this.
            return f"\0{names}\0" if names else match[0]

        return self._pattern.sub(replaced, text)


def _is_same(given: str, shown: str) -> bool:
    # "1.500" is one and a half to some apps, and fifteen hundred to others.
    is_ambiguous = bool(re.fullmatch(r"\d{1,3}[.,]\d{3}", given))
    return given == shown or (not is_ambiguous and (amount := _amount(given)) is not None and amount == _amount(shown))


def _amount(text: str) -> Decimal | None:
    found = _PLAIN_AMOUNT.fullmatch(text)
    return Decimal(f"{re.sub(r'[^0-9]', '', found[1])}.{found[2] or 0}") if found else None


def _generalised(value: Any, general: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_generalised(each, general) for each in value]
    return general(value) if type(value) is str else value
