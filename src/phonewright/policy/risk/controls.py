"""Whether pressing one control is risky."""

import re

from phonewright.policy.risk import wording
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.policy.risk.phrases import terms
from phonewright.policy.risk.surroundings import Surroundings, id_words, quoted
from phonewright.policy.risk.wording import Answer
from phonewright.screen import Element, Flag, Role

# Choosing or focusing these commits nothing until some button is pressed.
_INERT_ROLES = (Role.FIELD, Role.CHECKBOX, Role.RADIO, Role.DROPDOWN, Role.TAB, Role.LIST, Role.WHEEL, Role.PROGRESS)
# Flutter says in the label that a button is a tab.
_TAB = re.compile(r"\n(?:Tab \d+ of \d+|第 \d+ 个标签)")
_MOST_PARTS_OF_A_BUTTON = 3
_LONGEST_CAPTION = 2
_LONGEST_ANSWER = 6
_LONGEST_PRICE_TAG = 10
# As a share of the screen's width: a page's main button is at least this wide.
_MAIN_BUTTON = 0.3


def why_risky(around: Surroundings, control: Element) -> str | None:
    """Why pressing a control is risky, in words for the owner; None if it is safe."""
    words = around.words
    labels = _labels(control)
    whole = " ".join(labels)
    if control.role is not Role.FIELD and words.owners.within(whole):
        return f"it says {quoted(whole)}"
    if control.role in _INERT_ROLES or _TAB.search(control.own_name):
        return None
    is_button = control.role in (Role.BUTTON, Role.SWITCH) and len(labels) <= _MOST_PARTS_OF_A_BUTTON
    # In a row, what follows the title is a description, unless it is short enough to be a command.
    short = [label for label in labels[1:] if wording.length(label) <= _LONGEST_CAPTION]
    for label in labels if is_button else labels[:1] + short:
        if wording.commits(words, label, is_button=is_button):
            return f"it says {quoted(label)}"
    if _shows_price(around, control, whole, is_button=is_button):
        return f"it shows a price, {quoted(whole)}"
    ids = id_words(control.id, *(part.text for part in control.inner_ids))
    answer = wording.answer(words, whole or ids)
    if labels and answer is Answer.DECLINES:
        return _echoed_question(around, control, whole)
    if labels and answer is Answer.BROWSES:
        return None
    says_little = not labels or (is_button and (answer is Answer.AGREES or _is_main_button(around, control)))
    if control.is_control and says_little and _id_commits(words, ids, has_label=bool(labels)):
        return f"its id is {quoted(control.id or ids)}"
    if answer in (Answer.DECLINES, Answer.BROWSES) or (not labels and words.dismisses.closes(ids)):
        return None
    return _from_surroundings(around, control, whole, answer) if labels else _unlabelled(around, control)


def _labels(control: Element) -> list[str]:
    lines = [line for part in control.words for line in part.text.replace("🗑", " Delete ").splitlines()]
    labels = [line for line in lines if terms(line)]
    if control.role is Role.SWITCH and control.neighbour:
        return [control.neighbour, *labels]
    return labels


def _shows_price(around: Surroundings, control: Element, whole: str, *, is_button: bool) -> bool:
    """Whether it is a button that charges a price. A product's row has one too, and only leads to its page."""
    if not wording.charges(around.words, whole):
        return False
    if is_button:
        return wording.length(whole) <= _LONGEST_PRICE_TAG
    inside = around.screen.tree.subtree(control.index)[1:]
    says_more = any(element.words and element.index in inside for element in around.screen.elements)
    return Flag.CLICKABLE in control.flags and wording.length(whole) <= _LONGEST_CAPTION and not says_more


def _id_commits(words: Lexicon, ids: str, *, has_label: bool) -> bool:
    if re.search(r"\b(?:tab|nav|navigation)\b", ids):
        return False
    if has_label:
        # Developers call every form's button "submit" or "confirm", so beside a label these say nothing.
        return bool(wording.commitments(words, re.sub(r"\b(?:submit|confirm)\b", "", ids)))
    # An id may name the place first, as in toolbar_share.
    ends_in_command = words.commands.closes(ids) and not (words.harmless.closes(ids) or words.browses.opens(ids))
    return ends_in_command or bool(wording.commitments(words, ids))


def _echoed_question(around: Surroundings, control: Element, label: str) -> str | None:
    # Under "Cancel your order?", "Cancel" is the yes if some other button is the no.
    words = around.words
    question = around.question_over(control)
    if question is None or terms(label)[0] not in terms(question):
        return None
    asked = terms(question)
    echoes = any(set(terms(label)[:2]) <= set(asked[slice(*span)]) for span in wording.commitments(words, question))
    others = [e.own_name for e in around.screen.elements if e.role is Role.BUTTON and e.texts and e is not control]
    has_a_no = any(wording.answer(words, other) is Answer.DECLINES for other in others)
    return f"it answers {quoted(question)}" if echoes and has_a_no else None


def _from_surroundings(around: Surroundings, control: Element, label: str, answer: Answer) -> str | None:
    # Whatever a button is called, it goes ahead with what the screen proposes unless it is known not to.
    is_short = wording.length(label) <= _LONGEST_ANSWER
    agrees = answer is Answer.AGREES and (is_short or control.role is Role.BUTTON)
    # A web view or an action sheet does not call its buttons buttons.
    is_option = control.role is Role.BUTTON or (around.is_dialog and control.takes_taps and is_short)
    if (agrees or is_option) and (question := around.question_over(control)):
        return f"it answers {quoted(question)}"
    if re.fullmatch(r"\d( [a-z]{3,4})?", label.lower()):
        return f"it is a key under {quoted(around.authorisation)}" if around.authorisation else None
    said = None
    if agrees:
        said = around.proposal_over(control) or (around.words.insists.within(label) and around.attempt_over(control))
    elif len(control.texts) <= 1 and _is_main_button(around, control):
        said = around.cost_over(control)
    return f"the screen says {quoted(said)}" if said else None


def _unlabelled(around: Surroundings, control: Element) -> str | None:
    if not control.is_control or _is_in_back_corner(around, control):
        return None
    caption = control.neighbour if wording.length(control.neighbour) <= _LONGEST_CAPTION else ""
    if wording.commitments(around.words, caption):
        return f"its caption is {quoted(caption)}"
    if draft := around.draft_beside(control):
        return f"it may send {quoted(draft.value)}"
    if question := around.question_over(control):
        return f"it answers {quoted(question)}"
    said = around.proposal_over(control) if _is_main_button(around, control) or around.is_dialog else None
    return f"the screen says {quoted(said)}" if said else None


def _is_main_button(around: Surroundings, control: Element) -> bool:
    is_wide = control.box.width >= around.screen.size[0] * _MAIN_BUTTON
    return control.role is Role.BUTTON and (around.is_dialog or is_wide)


def _is_in_back_corner(around: Surroundings, control: Element) -> bool:
    width, height = around.screen.size
    return control.box.right <= width / 5 and control.box.bottom <= height / 7
