"""Labels that are harmless as a rule, and the screens on which they are not."""

from phonewright.policy.risk import wording
from phonewright.policy.risk.answers import Answer, answer, says_yes
from phonewright.policy.risk.languages import languages_of, own_spans
from phonewright.policy.risk.phrases import PhraseSet
from phonewright.policy.risk.spelling import size, terms
from phonewright.policy.risk.surroundings import Surroundings, quoted
from phonewright.screen import Element, Flag, Role

_LONGEST_VERB = 2
_LONGEST_TITLE = 4
_LONGEST_COMMAND = 6
_LONGEST_PROMPT = 10
# The letters of a verb that are kept, and that may be dropped, to find its other forms.
_STEM = 3


def why_here(around: Surroundings, control: Element, label: str) -> str | None:
    """Why a label that does not itself commit, such as "Close" or "Save", does so on this screen."""
    words = around.words
    if wording.length(label) > _LONGEST_COMMAND:
        return None
    if words.bins.fills(label) and around.selection:
        return f"it may delete {quoted(around.selection)}"
    if _may_sign_out(around, control, label):
        return f"{quoted(label)} may sign out, or leave a group"
    # A web view or an action sheet does not call its buttons buttons.
    if control.role is not Role.BUTTON and not (around.is_dialog and control.takes_taps):
        return None
    if question := _echoed(around, control, label):
        return f"it answers {quoted(question)}"
    if control.role is not Role.BUTTON:
        return None
    if wording.spends_tokens(words, label):
        return f"it shows a price, {quoted(label)}"
    stores = any(_has_verb(around, each, label) for each in (words.edits, words.creates))
    goes_on = stores or (says_yes(words, label) and not words.acknowledges.fills(label))
    if said := (goes_on and replaced(around, label)) or _object_of(around, control, label):
        return f"the screen says {quoted(said)}"
    return f"{quoted(label)} may publish what is on the screen" if _publishes(around, control, label) else None


def _may_sign_out(around: Surroundings, control: Element, label: str) -> bool:
    """Many languages have one word for leaving a page, a group and an account."""
    words = around.words
    if not words.exits.fills(label) or around.shapes.is_where_back_goes(control):
        return False
    questions = [text for text in around.said_near(control) if wording.is_question(words, text)]
    if questions:
        return not all(_is_about_a_window(around, text) for text in questions) or bool(around.warning_over(control))
    return not (around.payment or around.is_receipt)


def _echoed(around: Surroundings, control: Element, label: str) -> str | None:
    """What the label says yes to by repeating its verb: "Close", under "Close your account?"."""
    words = around.words
    is_way_out = answer(words, label) is Answer.DECLINES
    may_echo = words.dismisses.fills(label) or words.refusals.fills(label)
    may_echo = may_echo or (not is_way_out and _is_bare_verb(around, label))
    if _has_another_yes(around, control) if is_way_out else not may_echo:
        return None
    for text in around.said_near(control):
        found = terms(text)
        proposals = [found[span.start : span.end] for span in wording.commitments(words, text)]
        # A noun such as "Отмена" is the no, even where the question has its verb.
        is_proposed = any(_repeats(label, each) if may_echo else set(terms(label)) <= set(each) for each in proposals)
        if wording.is_question(words, text):
            if is_proposed or (may_echo and _repeats(label, found) and not _is_slight(around, text)):
                return text
        elif is_proposed and may_echo and around.is_dialog and not wording.reports(words, text):
            return text
    return None


def _has_another_yes(around: Surroundings, control: Element) -> bool:
    """Under "Cancel your order?", "Cancel" is the no only if another button is the yes, and none is a no."""
    words = around.words
    others = [e.own_name for e in around.shapes.controls if e.role is Role.BUTTON and e.texts and e is not control]
    commit = [each for each in others if wording.commitments(words, each)]
    if any(answer(words, each) is Answer.DECLINES for each in others if each not in commit):
        return False
    return bool(commit) or any(says_yes(words, each) for each in others)


def _repeats(label: str, said: tuple[str, ...]) -> bool:
    """Whether the label's first word is among these terms, in any of its forms."""
    found = terms(label)
    word = next((found[:end] for end in range(1, len(found)) if size(found[:end]) >= 1), found)
    if len(word) > 1:
        return "".join(word) in "".join(said)
    if len(word[0]) < _STEM:
        return word[0] in said
    stem = word[0][: max(_STEM + 1, len(word[0]) - _STEM)]
    return any(stem in term if len(stem) > _STEM else term.startswith(stem) for term in said)


def _is_slight(around: Surroundings, question: str) -> bool:
    words = around.words
    if _has_stakes(around, question):
        return False
    return _is_about_a_window(around, question) or bool(own_spans(words, words.calm, question))


def _is_about_a_window(around: Surroundings, question: str) -> bool:
    return bool(own_spans(around.words, around.words.windows, question)) and not _has_stakes(around, question)


def _has_stakes(around: Surroundings, text: str) -> bool:
    words = around.words
    guards_account = words.safeguards.within(text) or words.credentials.within(text)
    return guards_account or any(own_spans(words, each, text) for each in (words.stakes, words.harms))


def replaced(around: Surroundings, label: str = "") -> str | None:
    """The words that show that submitting this form would replace a password, a limit or a file."""
    words = around.words
    edits = _has_verb(around, words.edits, label)
    fields = [e for e in around.screen.in_front if e.role is Role.FIELD]
    # Without a field, only a page as bare as a dialog can be the form.
    if around.is_receipt or not (fields or around.is_dialog):
        return None
    captions = [e.own_name for e in around.screen.in_front if not e.takes_taps]
    for text in [*captions, *(name for e in fields for name in (e.hint, e.name))]:
        if wording.length(text) > _LONGEST_PROMPT or wording.reports(words, text):
            continue
        # "New here? Email" changes nothing.
        cuts = wording.pauses(text)
        if any(cuts.isdisjoint(range(span.start + 1, span.end)) for span in words.overwrites.spans(text)):
            return text
        is_on_topic = (words.novelties.within(text) and not cuts) or (words.credentials.within(text) and not edits)
        if (is_on_topic and words.overwrites.within(label)) or (edits and words.safeguards.within(text)):
            return text
    return None


def _object_of(around: Surroundings, control: Element, label: str) -> str | None:
    """A title that makes a risky command of a bare verb: "Clear", under "Browsing history"."""
    words = around.words
    if not (around.is_dialog and _is_bare_verb(around, label)):
        return None
    is_verb_last = not words.verb_last.isdisjoint(languages_of(words, label))
    for title in around.said_near(control):
        is_a_name = wording.length(title) <= _LONGEST_TITLE and not wording.commitments(words, title)
        if is_a_name and wording.commitments(words, f"{title} {label}" if is_verb_last else f"{label} {title}"):
            return title
    return None


def _publishes(around: Surroundings, control: Element, label: str) -> bool:
    """Whether it is something like "Add review", where that does more than open an empty form."""
    words = around.words
    if not (words.filings.within(label) or words.posts.fills(label)):
        return False
    fields = [e for e in around.screen.in_front if e.role is Role.FIELD]
    has_draft = any(e.value and (Flag.MAYBE_HINT not in e.flags or Flag.FOCUSED in e.flags) for e in fields)
    # A preview shows the draft as plain text.
    return has_draft or around.is_dialog or around.shapes.ends_the_page(control)


def _is_bare_verb(around: Surroundings, label: str) -> bool:
    words = around.words
    verbs = any(_has_verb(around, each, label) for each in (words.edits, words.creates)) or words.alone.fills(label)
    return verbs and wording.length(label) <= _LONGEST_VERB and not says_yes(words, label)


def _has_verb(around: Surroundings, verbs: PhraseSet, label: str) -> bool:
    """Whether one of these is where its language puts the verb. An ending may follow it."""
    return any(
        span.start == 0 or (span.language in around.words.verb_last and size(terms(label)[span.end :]) <= 1)
        for span in verbs.spans(label)
    )
