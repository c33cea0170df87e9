"""What the screen around a control says about pressing it."""

import re
from dataclasses import dataclass
from functools import cached_property

from phonewright.policy.risk import wording
from phonewright.policy.risk.languages import is_covered, own_spans
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.policy.risk.shapes import Shapes
from phonewright.policy.risk.spelling import size, terms
from phonewright.screen import Element, Flag, Role, Screen, quote
from phonewright.screen.widgets.secret_entry import keypad_on, secret_prompt

# On a full page, a question belongs only to what is next to it.
_NEARBY_ELEMENTS = 5
_LONGEST_PROPOSAL = 14
_LONGEST_NOTICE = 40
_LONGEST_COUNT = 5
_LONGEST_CAPTION = 3
_LONGEST_TAG = 2
_MASKED_CARD = re.compile(r"[•*·●]{2,} ?\d{4}\b")


@dataclass
class Surroundings:
    """Finds the questions, warnings and payments on a screen that pressing a control could agree to."""

    screen: Screen
    words: Lexicon
    #: Whether a control that the rules cannot read asks.
    doubts_unread: bool = True

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes(self.screen)

    @property
    def is_dialog(self) -> bool:
        return self.shapes.is_dialog

    @cached_property
    def is_foreign(self) -> bool:
        """Whether the screen is in a language that the lists do not cover, so that a warning would go unseen."""
        texts = [part.text for element in self.screen.in_front for part in element.texts + element.descriptions]
        return not is_covered(self.words, texts + [element.hint for element in self.screen.in_front])

    @cached_property
    def _texts(self) -> list[tuple[Element, str]]:
        """What the screen says, as opposed to what its buttons offer."""
        return [
            (element, part.text)
            for element in self.screen.elements
            if element.role is not Role.BUTTON
            or len(element.texts) > 1
            or wording.is_question(self.words, element.own_name)
            for part in element.texts + element.descriptions
        ]

    def question_over(self, control: Element) -> str | None:
        """A dangerous question to which this control is an answer, whatever it is called."""
        questions = [text for text in self.said_near(control) if wording.is_question(self.words, text)]
        return next(filter(self._is_dangerous, questions), None)

    def cost_over(self, control: Element) -> str | None:
        """A warning or a charge beside the control, or the payment that its page is for."""
        for element, text in self._around(control):
            # A bare price is a product's tag; with words it is a charge.
            is_worded = self.is_dialog and not element.takes_taps and wording.length(text) > _LONGEST_TAG
            is_charge = is_worded and not self.is_receipt and wording.quotes_price(self.words, text)
            if is_charge or wording.warns(self.words, text):
                return text
        return self.payment

    def said_near(self, control: Element) -> list[str]:
        """The texts that a control could be an answer to."""
        return [text for element, text in self._around(control) if self.is_dialog or not element.takes_taps]

    def warning_over(self, control: Element) -> str | None:
        """A warning anywhere on the screen."""
        return next((text for element, text in self._warnings if element is not control), None)

    def harm_over(self, control: Element) -> str | None:
        """A doubtful question, or a loss. Advice on what never to do is neither."""
        words = self.words
        for text in self.said_near(control):
            is_advice = own_spans(words, words.negations, text) and not own_spans(words, words.futures, text)
            is_loss = words.harms.within(text) and not is_advice
            if (is_loss or not self._is_statement(text)) and self._is_doubtful(text):
                return text
        return None

    def proposal_over(self, control: Element) -> str | None:
        """Anything risky that a bland control here could be agreeing to."""
        if warning := self.warning_over(control):
            return warning
        for element, text in self._around(control):
            if self.is_dialog and not (self.is_receipt or element.takes_taps) and self._is_dangerous(text):
                return text
        return self.payment

    def attempt_over(self, control: Element) -> str | None:
        """The risky thing that was stopped, and that "Try again" would do after all."""
        lists = (self.words.risky, self.words.deals, self.words.receipts)
        return next((text for _, text in self._around(control) if any(each.within(text) for each in lists)), None)

    def doubt_over(self, control: Element) -> str | None:
        """What a dialog proposes, where that is not known to be harmless. On a form, a yes is for what was entered."""
        is_notice = self.shapes.is_modal and len(self.shapes.controls) == 1
        is_a_link = control.role is Role.ITEM and not self.shapes.is_modal
        if not self.is_dialog or self.shapes.has_inputs or is_notice or is_a_link:
            return None
        said = [text for element, text in self._around(control) if not element.takes_taps]
        if self.words.steps.fills(control.own_name):
            return next((text for text in said if self._is_doubtful(text) and self._is_statement(text)), None)
        if doubt := next(filter(self._is_doubtful, said), None):
            return doubt
        if self.is_receipt or any(map(self._reassures, said)):
            return None
        return next(
            (text for text in said if size([term for term in terms(text) if term[0].isalpha()]) > _LONGEST_CAPTION),
            None,
        )

    @cached_property
    def selection(self) -> str | None:
        """The words that count the chosen items, while a bar's buttons would act on them."""
        chosen = [e for e in self.screen.in_front if e.flags & {Flag.CHECKED, Flag.SELECTED}]
        has_chosen_rows = any(self.screen.tree.scroller(e.index) is not None and e.role is not Role.TAB for e in chosen)
        for element in self.screen.in_front:
            text = element.own_name
            if any(char.isdecimal() and int(char) for char in text) and wording.length(text) <= _LONGEST_COUNT:
                is_title = self.shapes.is_in_top_bar(element) and not element.is_control
                is_count = text.isdigit() or (self.is_foreign and any(term.isdigit() for term in terms(text)))
                if self.words.selections.within(text) or (is_title and has_chosen_rows and is_count):
                    return text
        return None

    @cached_property
    def is_at_rest(self) -> bool:
        """Whether nothing here is waiting to be paid, sent or acted on."""
        fields = [e for e in self.screen.in_front if e.role is Role.FIELD and not self.shapes.is_in_top_bar(e)]
        has_draft = any(field.value and Flag.MAYBE_HINT not in field.flags for field in fields)
        return not (self.shapes.is_modal or has_draft or self.selection or self._charge or self.unread_sum)

    @cached_property
    def has_bare_sum(self) -> bool:
        """Whether it shows a sum of money, and nothing to say that this is a balance."""
        return bool(self._amount) and not any(own_spans(self.words, self.words.not_prices, t) for _, t in self._texts)

    @cached_property
    def payment(self) -> str | None:
        """The words that show money about to move, if this is such a page."""
        return self._charge or next(filter(self._names_payee, self._money_texts), None)

    @cached_property
    def _charge(self) -> str | None:
        if self.is_receipt:
            return None
        for field in self.screen.elements:
            if any(char.isdigit() for char in field.value) and self._names_total(field.name):
                return f"{field.name} {field.value}"
        return next(filter(self._marks_payment, self._money_texts), None)

    @cached_property
    def _amount(self) -> str | None:
        shown = [text for _, text in self._texts] + [element.value for element in self.screen.elements]
        return next((text for text in shown if wording.has_amount(self.words, text)), None)

    @cached_property
    def _money_texts(self) -> list[str]:
        """What a page says, if it has a sum on it that is not paid yet."""
        if self.is_receipt or not self._amount:
            return []
        # A row that can be tapped leads elsewhere, so it counts only if it holds the sum itself.
        return [text for e, text in self._texts if not e.takes_taps or wording.has_amount(self.words, e.own_name)]

    @cached_property
    def authorisation(self) -> str | None:
        """The prompt, if entering a PIN or a code here is what makes a payment."""
        names = [text for _, text in self._texts] + [e.name for e in self.screen.elements if e.role is Role.FIELD]
        if prompt := next((text for text in names if self.words.authorises.within(text)), None):
            return prompt
        if keypad := keypad_on(self.screen):
            asks_for_pin = keypad.is_private
        else:
            asks_for_pin = bool(secret_prompt(self.screen)) and self.screen.focused_field is None
        has_pin_field = any(Flag.PASSWORD in element.flags for element in self.screen.elements)
        return self.payment or self.unread_sum if asks_for_pin or has_pin_field else None

    @cached_property
    def unread_sum(self) -> str | None:
        """A sum of money on a screen that cannot be read, which may be a payment for all that is known."""
        return self._amount if self._amount and self.is_foreign else None

    @cached_property
    def _warnings(self) -> list[tuple[Element, str]]:
        return [(element, text) for element, text in self._texts if wording.warns(self.words, text)]

    @cached_property
    def is_receipt(self) -> bool:
        """Whether its title says that a payment or an order is over."""
        words = self.words
        titles = [text for _, text in self._texts[:2] if not wording.is_question(words, text)]
        return any(own_spans(words, words.receipts, text) for text in titles)

    def _marks_payment(self, text: str) -> bool:
        has_amount = wording.has_amount(self.words, text)
        if wording.length(text) <= (_LONGEST_PROPOSAL if has_amount else _LONGEST_CAPTION) and self._names_total(text):
            return True
        return self.is_dialog and bool(_MASKED_CARD.search(text))

    def _names_payee(self, text: str) -> bool:
        return self.words.payees.opens(text) and wording.length(text) <= _LONGEST_CAPTION * 2

    def _names_total(self, text: str) -> bool:
        """True of "Total" and "Payment", and not of "Total balance" or "Payment history"."""
        words = self.words
        others = {span.start for each in (words.pages, words.not_prices) for span in own_spans(words, each, text)}
        return any(span.end not in others for span in words.totals.spans(text))

    def _is_statement(self, text: str) -> bool:
        return not wording.is_question(self.words, text)

    def _reassures(self, text: str) -> bool:
        """Whether it is about something harmless, reports what is over, or only asks for something to be chosen."""
        words = self.words
        prompts = any(s.start <= 1 or s.end == len(terms(text)) for s in own_spans(words, words.prepares, text))
        return prompts or wording.reports(words, text) or bool(own_spans(words, words.calm, text))

    def _is_doubtful(self, text: str) -> bool:
        words = self.words
        is_calm, has_stakes = (bool(own_spans(words, each, text)) for each in (words.calm, words.stakes))
        if wording.is_question(words, text):
            return not is_calm or has_stakes
        if wording.length(text) > _LONGEST_NOTICE or words.credentials.fills(text):
            return False
        harms = words.harms.within(text)
        if own_spans(words, words.futures, text):
            return harms or not is_calm or wording.has_amount(words, text)
        is_over = self.is_receipt or wording.reports(words, text) or own_spans(words, words.pages, text)
        return (harms or has_stakes) and not (is_calm or is_over)

    def _is_dangerous(self, text: str) -> bool:
        asks = wording.is_question(self.words, text)
        names_price = wording.charges(self.words, text)
        # A long statement, such as a licence, uses these verbs without proposing anything.
        proposes = asks or names_price or wording.length(text) <= _LONGEST_PROPOSAL
        return (
            (asks and (names_price or self.words.harms.within(text)))
            or wording.quotes_price(self.words, text)
            or (proposes and bool(wording.commitments(self.words, text)))
            or wording.warns(self.words, text)
        )

    def _around(self, control: Element) -> list[tuple[Element, str]]:
        if self.is_dialog:
            return [(e, text) for e, text in self._texts if e is not control and e.is_behind == control.is_behind]
        place = self.screen.elements.index(control)
        near = self.screen.elements[max(0, place - _NEARBY_ELEMENTS) : place]
        return [(element, text) for element, text in self._texts if element in near]


def id_words(*ids: str) -> str:
    """The words in ids such as btnSend and ic_delete_24, without those that only name the kind of view."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_\d.-]+", " ", " ".join(ids))
    kinds = r"\b(?:ic|icon|iv|ib|img|image|tv|fab|menu|item|action|view|layout|ll|rl|fl|cta)\b|btn|button"
    return " ".join(re.sub(kinds, " ", spaced.lower()).split())


def field_name(field: Element) -> str:
    return f"{field.own_name} {id_words(field.id)}"


def quoted(text: str, longest: int = 90) -> str:
    return quote(text if len(text) <= longest else text[: longest - 1] + "…")
