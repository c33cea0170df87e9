"""Whether pressing one control is risky."""

import re

from phonewright.policy.risk import answers, context, unread, wording
from phonewright.policy.risk.answers import Answer
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.policy.risk.shapes import has_one_text
from phonewright.policy.risk.spelling import terms
from phonewright.policy.risk.surroundings import Surroundings, field_name, id_words, quoted
from phonewright.screen import Element, Flag, Role

# Choosing or focusing these commits nothing until some button is pressed.
_INERT_ROLES = (Role.FIELD, Role.CHECKBOX, Role.RADIO, Role.DROPDOWN, Role.TAB, Role.LIST, Role.WHEEL, Role.PROGRESS)
# Flutter says in the label that a button is a tab.
_TAB = re.compile(r"\n(?:Tab \d+ of \d+|第 \d+ 个标签)")
_MOST_PARTS_OF_A_BUTTON = 3
_LONGEST_CAPTION = 2
_LONGEST_ANSWER = 6
_LONGEST_PRICE_TAG = 10


def why_risky(around: Surroundings, control: Element) -> str | None:
    """Why pressing a control is risky, in words for the owner; None if it is safe."""
    words = around.words
    labels = _labels(control)
    whole = " ".join(labels)
    if control.role is not Role.FIELD and words.owners.within(whole):
        return f"it says {quoted(whole)}"
    if control.role in _INERT_ROLES or _TAB.search(control.own_name):
        return None
    if around.shapes.is_section(control):
        return None
    if labels and _only_leads_on(around, control, whole):
        return None
    if words.confirms.fills(whole) and _closes_a_picker(around, control):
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
    answer = answers.answer(words, whole or ids)
    if labels and answer <= Answer.BROWSES:
        return context.why_here(around, control, whole) or unread.why_worded(around, control, labels)
    agrees = answers.says_yes(words, whole)
    says_little = not labels or (is_button and (agrees or around.shapes.is_main_button(control)))
    if control.is_control and says_little and _id_commits(words, ids, has_label=bool(labels)):
        return f"its id is {quoted(control.id or ids)}"
    if answer in (Answer.DECLINES, Answer.BROWSES) or (not labels and words.dismisses.closes(ids)):
        return None
    if labels:
        reason = _from_surroundings(around, control, whole, agrees=agrees) or context.why_here(around, control, whole)
        return reason or unread.why_worded(around, control, labels)
    if control not in around.shapes.controls or around.shapes.is_where_back_goes(control):
        return None
    if reason := _unlabelled(around, control):
        return reason
    reason = unread.why_wordless(around, control, ids)
    return None if reason and not around.shapes.fields_beside(control) and _closes_a_picker(around, control) else reason


def _only_leads_on(around: Surroundings, control: Element, label: str) -> bool:
    """Whether it is a tab or a tile such as "Transfer", on a page that holds nothing to transfer."""
    words, shapes = around.words, around.shapes
    if not (words.errands.within(label) and wording.is_errand(words, label)):
        return False
    # "Pay Mum" has its payee already.
    if not words.errands.closes(label) and answers.answer(words, label) is Answer.UNREAD:
        return False
    # Under a sum, a mere row of buttons may be a bill's.
    is_sure = shapes.is_beside_chosen(control) or shapes.is_in_a_grid(control)
    is_likely = (shapes.is_tab(control) or shapes.is_tile(control)) and not around.has_bare_sum
    return (is_sure or is_likely) and around.is_at_rest and not around.question_over(control)


def _closes_a_picker(around: Surroundings, control: Element) -> bool:
    """A page with a calendar on it may book the day. A picker can be left, and has no other subject."""
    words, shapes = around.words, around.shapes
    beside = [e.own_name for e in shapes.controls if e.box.shares_row(control.box)]
    if not (shapes.has_picker and (shapes.is_modal or any(map(words.dismisses.fills, beside)))):
        return False
    said = [e.own_name for e in around.screen.in_front if e is not control]
    subjects = (words.stakes, words.harms, words.risky, words.deals, words.commands, words.errands, words.warnings)
    return not any(
        wording.has_amount(words, text)
        or any(each.within(text) for each in subjects)
        or (wording.length(text) > _LONGEST_ANSWER and not any(map(str.isdigit, text)))
        for text in said
    )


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


def _from_surroundings(around: Surroundings, control: Element, label: str, *, agrees: bool) -> str | None:
    # Whatever a button is called, it goes ahead with what the screen proposes unless it is known not to.
    is_short = wording.length(label) <= _LONGEST_ANSWER
    agrees = agrees and (is_short or control.role is Role.BUTTON)
    # A web view or an action sheet does not call its buttons buttons.
    is_option = control.role is Role.BUTTON or (around.is_dialog and control.takes_taps and is_short)
    if (agrees or is_option) and (question := around.question_over(control)):
        return f"it answers {quoted(question)}"
    if re.fullmatch(r"\d( [a-z]{3,4})?", label.lower()):
        return f"it is a key under {quoted(around.authorisation)}" if around.authorisation else None
    said = None
    if around.words.acknowledges.fills(label):
        said = around.warning_over(control) or around.cost_over(control) or around.harm_over(control)
    elif agrees:
        attempt = around.attempt_over(control) if around.words.insists.within(label) else None
        said = around.proposal_over(control) or attempt or around.doubt_over(control)
    elif has_one_text(control) and _may_be_the_main_button(around, control, label):
        said = around.cost_over(control)
    return f"the screen says {quoted(said)}" if said else None


def _may_be_the_main_button(around: Surroundings, control: Element, label: str) -> bool:
    # A bar of three may hold tabs or buttons, so there it takes known words to make a tab.
    shapes = around.shapes
    in_a_bar = control.role is Role.BUTTON and shapes.is_wide(control) and shapes.is_tab(control)
    return shapes.is_main_button(control) or (in_a_bar and answers.answer(around.words, label) is Answer.UNREAD)


def _unlabelled(around: Surroundings, control: Element) -> str | None:
    caption = control.neighbour if wording.length(control.neighbour) <= _LONGEST_CAPTION else ""
    if wording.commitments(around.words, caption):
        return f"its caption is {quoted(caption)}"
    if any(map(around.words.messages.within, map(field_name, around.shapes.fields_beside(control)))):
        # What stands above a message field is the conversation, which proposes nothing.
        return None
    if question := around.question_over(control):
        return f"it answers {quoted(question)}"
    is_main = around.shapes.is_main_button(control)
    said = around.proposal_over(control) if is_main or around.is_dialog else None
    # A form's tick is in the far corner. An eye that shows the password is beside its field.
    if (is_main or around.shapes.is_in_far_corner(control)) and not around.shapes.fields_beside(control):
        said = said or context.replaced(around)
    return f"the screen says {quoted(said)}" if said else None
