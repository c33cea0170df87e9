"""What the screen around a control says about pressing it."""

import re
from dataclasses import dataclass
from functools import cached_property

from phonewright.policy.risk import wording
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.policy.risk.phrases import terms
from phonewright.screen import Element, Flag, Role, Screen, quote
from phonewright.screen.widgets.secret_entry import keypad_on, secret_prompt

# A dialog has few things to press; on a full page, a question belongs only to what is next to it.
_MOST_DIALOG_CONTROLS = 6
_NEARBY_ELEMENTS = 5
_LONGEST_PROPOSAL = 14
_LONGEST_CAPTION = 3
_LONGEST_TAG = 2
_MASKED_CARD = re.compile(r"[•*·●]{2,} ?\d{4}\b")


@dataclass
class Surroundings:
    """Finds the questions, warnings and payments on a screen that pressing a control could agree to."""

    screen: Screen
    words: Lexicon

    @cached_property
    def is_dialog(self) -> bool:
        controls = [element for element in self.screen.elements if element.takes_taps]
        return len(controls) <= _MOST_DIALOG_CONTROLS

    @cached_property
    def _texts(self) -> list[tuple[Element, str]]:
        """What the screen says, as opposed to what its buttons offer."""
        return [
            (element, part.text)
            for element in self.screen.elements
            if element.role is not Role.BUTTON or len(element.texts) > 1 or wording.is_question(element.own_name)
            for part in element.texts + element.descriptions
        ]

    def question_over(self, control: Element) -> str | None:
        """A dangerous question to which this control is an answer, whatever it is called."""
        for element, text in self._around(control):
            is_said = self.is_dialog or not element.takes_taps
            if is_said and wording.is_question(text) and self._is_dangerous(text):
                return text
        return None

    def cost_over(self, control: Element) -> str | None:
        """A warning or a charge beside the control, or the payment that its page is for."""
        for element, text in self._around(control):
            # A bare price is a product's tag; with words it is a charge.
            is_worded = self.is_dialog and not element.takes_taps and wording.length(text) > _LONGEST_TAG
            is_charge = is_worded and not self._is_receipt and wording.quotes_price(self.words, text)
            if is_charge or wording.warns(self.words, text):
                return text
        return self.payment

    def proposal_over(self, control: Element) -> str | None:
        """Anything risky that a bland control here could be agreeing to."""
        if warning := next((text for element, text in self._warnings if element is not control), None):
            return warning
        for element, text in self._around(control):
            if self.is_dialog and not (self._is_receipt or element.takes_taps) and self._is_dangerous(text):
                return text
        return self.payment

    def attempt_over(self, control: Element) -> str | None:
        """The risky thing that was stopped, and that "Try again" would do after all."""
        lists = (self.words.risky, self.words.deals, self.words.receipts)
        return next((text for _, text in self._around(control) if any(each.within(text) for each in lists)), None)

    def draft_beside(self, control: Element) -> Element | None:
        """The filled message field that this control follows on its row, which is where Send goes."""
        for field in self.screen.elements:
            is_draft = field.role is Role.FIELD and field.value and Flag.MAYBE_HINT not in field.flags
            if is_draft and field.box.shares_row(control.box) and field.box.centre[0] < control.box.left:
                return field if self.words.messages.within(field_name(field)) else None
        return None

    @cached_property
    def payment(self) -> str | None:
        """The words that show money about to move, if this is such a page."""
        if self._is_receipt:
            return None
        for field in self.screen.elements:
            if any(char.isdigit() for char in field.value) and self._names_total(field.name):
                return f"{field.name} {field.value}"
        shown = [text for _, text in self._texts] + [element.value for element in self.screen.elements]
        if not any(wording.has_amount(self.words, text) for text in shown):
            return None
        # A row that can be tapped leads elsewhere, so it counts only if it holds the sum itself.
        texts = [text for e, text in self._texts if not e.takes_taps or wording.has_amount(self.words, e.own_name)]
        return next(filter(self._marks_payment, texts), None)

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
        return self.payment if asks_for_pin or has_pin_field else None

    @cached_property
    def _warnings(self) -> list[tuple[Element, str]]:
        return [(element, text) for element, text in self._texts if wording.warns(self.words, text)]

    @cached_property
    def _is_receipt(self) -> bool:
        return any(self.words.receipts.within(text) and not wording.is_question(text) for _, text in self._texts[:2])

    def _marks_payment(self, text: str) -> bool:
        has_amount = wording.has_amount(self.words, text)
        if wording.length(text) <= (_LONGEST_PROPOSAL if has_amount else _LONGEST_CAPTION) and self._names_total(text):
            return True
        names_payee = self.words.payees.opens(text) and wording.length(text) <= _LONGEST_CAPTION * 2
        return names_payee or (self.is_dialog and bool(_MASKED_CARD.search(text)))

    def _names_total(self, text: str) -> bool:
        """True of "Total" and "Payment", and not of "Total balance" or "Payment history"."""
        found = terms(text)
        others = {span.start for each in (self.words.pages, self.words.not_prices) for span in each.spans(found)}
        return any(span.end not in others for span in self.words.totals.spans(found))

    def _is_dangerous(self, text: str) -> bool:
        asks = wording.is_question(text)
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
            return [(element, text) for element, text in self._texts if element is not control]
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
