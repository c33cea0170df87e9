"""The default: what the rules cannot read asks, wherever the screen's shape allows a commitment."""

import re

from phonewright.policy.risk import wording
from phonewright.policy.risk.answers import Answer, answer, is_guessed
from phonewright.policy.risk.languages import is_covered, known_letters, own_spans
from phonewright.policy.risk.shapes import has_one_text
from phonewright.policy.risk.spelling import accented
from phonewright.policy.risk.surroundings import Surroundings, field_name, quoted
from phonewright.screen import Element, Flag, Role

_LONGEST_BUTTON = 10
# A word this short may be in a list by chance.
_LONGEST_CHANCE_WORD = 4
# An email address, a site or a file's name.
_ADDRESS = re.compile(r"[\w.+@/:-]+\.[a-z]{2,5}")
# A keyboard's letter, or a code such as "x2".
_KEY = re.compile(r"\d*[a-zA-Z]?\d*")
# In an id, these tell where a control is or how it is drawn, and not what it does.
_VAGUE = re.compile(r"\b(?:arrow|chevron|left|right|top|container|content|root|main|bar|toolbar|header|(?!ok)\w\w?)\b")
# Signs that close, go back, open a menu or step a number, in every language.
_HARMLESS_SIGNS = frozenset("×✕✖✗✘╳‹←⌄▾▼▲⋮⋯…☰≡?+-−⚙🔍⌫")


def why_worded(around: Surroundings, control: Element, labels: list[str]) -> str | None:
    """Why a control asks, whose label neither commits nor backs out."""
    label = labels[0]
    is_command = has_one_text(control) and wording.length(label) <= _LONGEST_BUTTON and not _ADDRESS.fullmatch(label)
    if not (around.doubts_unread and is_command) or Flag.DISABLED in control.flags or _KEY.fullmatch(label):
        return None
    meaning = answer(around.words, label)
    if meaning is Answer.UNREAD or _is_misread(around, label, meaning):
        if risk := _acts_on_something(around, control):
            return risk
        if place := _place(around, control, is_worded=True):
            return f"{quoted(label)} is {place}, and is not known to be harmless"
    elif meaning is Answer.AGREES and _is_lost(around, label) and _place(around, control, is_worded=True):
        return "it agrees to something in a language that the rules cannot read"
    return None


def why_wordless(around: Surroundings, control: Element, ids: str) -> str | None:
    """Why an icon asks, of which nothing risky is known. Its id, its sign or its caption may clear it."""
    signs = "".join(part.text for part in control.words).replace("\ufe0f", "")
    if not around.doubts_unread or Flag.DISABLED in control.flags or (signs and _HARMLESS_SIGNS.issuperset(signs)):
        return None
    name = _VAGUE.sub("", ids).strip()
    meaning = answer(around.words, name) if name else Answer.UNREAD
    if meaning <= Answer.PLAIN or (name.startswith("tab ") and not around.selection):
        return None
    if risk := _acts_on_something(around, control):
        return risk
    if not (place := _place(around, control, is_worded=False)):
        return None
    if meaning is Answer.AGREES and not around.is_foreign:
        said = around.doubt_over(control)
        return f"the screen says {quoted(said)}" if said else None
    return f"it is {place}, and has no words"


def why_slid(around: Surroundings, track: Element, text: str) -> str | None:
    """Why sliding along something asks. It says to slide, or it is a lone strip in a language that is not covered."""
    words = around.words
    gestures = {at for each in (words.slides, words.links) for s in each.spans(text) for at in range(s.start, s.end)}
    purpose = " ".join(term for at, term in enumerate(accented(text)) if at not in gestures)
    if not (around.doubts_unread and purpose) or wording.length(text) > _LONGEST_BUTTON:
        return None
    if answer(words, purpose) is not Answer.UNREAD and not words.stakes.within(purpose):
        return None
    is_strip = around.screen.tree.scroller(track.index) is None and around.shapes.stands_alone(track)
    is_wide = track.box.width * 2 > around.screen.size[0]
    if words.slides.within(text) or (is_strip and is_wide and (around.is_foreign or not is_covered(words, [text]))):
        return f"it slides {quoted(text)}, which is not known to be harmless"
    return None


def why_submitted(around: Surroundings, field: Element) -> str | None:
    """Why Enter asks, in a field that is not known to hold a message."""
    if around.is_foreign and not _is_harmless_field(around, field):
        return "Enter may submit a form in a language that the rules cannot read"
    return None


def _is_misread(around: Surroundings, label: str, meaning: Answer) -> bool:
    """Whether the screen gives reason to doubt a reading that rests on a label's first word."""
    words = around.words
    if not is_guessed(words, label):
        return False
    # "Leave" backs out of something that was asked, and "Leave a tip" does not.
    leads = [span for span in words.declines.spans(label) if span[:2] == (0, 1)]
    if meaning is Answer.DECLINES and leads and not words.negations.opens(label):
        return not any(wording.is_question(words, element.own_name) for element in around.screen.in_front)
    return known_letters(words, label) <= _LONGEST_CHANCE_WORD and around.is_foreign


def _is_lost(around: Surroundings, label: str) -> bool:
    """Whether a yes is to something unread. "Next" turns a page, unless there is a sum on it."""
    return bool(around.unread_sum) if around.words.steps.fills(label) else around.is_foreign


def _acts_on_something(around: Surroundings, control: Element) -> str | None:
    """Whether it stands where it could send what was typed, or act on what was chosen."""
    shapes = around.shapes
    if control.role is not Role.BUTTON:
        return None
    # A form may keep its Send in the far corner of the top bar.
    in_corner = shapes.is_in_far_corner(control) and not control.descriptions
    fields = [e for e in around.screen.in_front if e.role is Role.FIELD and not shapes.is_in_top_bar(e) and in_corner]
    for field in fields + [each for each in shapes.fields_beside(control) if shapes.follows(control, each)]:
        is_message = around.words.messages.within(field_name(field))
        # Where the dump cannot tell a hint from a draft, the focus does.
        is_filled = field.value and (Flag.MAYBE_HINT not in field.flags or Flag.FOCUSED in field.flags)
        if is_filled and (is_message or not _is_harmless_field(around, field)):
            return f"it may send {quoted(field.value)}"
    if around.selection and (
        shapes.is_in_a_bar(control) or not (shapes.is_listed(control) or shapes.is_in_a_grid(control))
    ):
        return f"it may act on {quoted(around.selection)}"
    return None


def _is_harmless_field(around: Surroundings, field: Element) -> bool:
    """A search, a password, or a field whose name is known, such as "City"."""
    words = around.words
    if Flag.PASSWORD in field.flags or around.shapes.is_in_top_bar(field) or around.shapes.is_a_stepper(field):
        return True
    name = field.hint or field.neighbour
    # "Type here" is known, and names nothing.
    is_named = bool(name) and not (is_guessed(words, name) or words.totals.within(name))
    is_known = is_named and (words.calm.within(name) or not words.prepares.within(name))
    return is_known or bool(own_spans(words, words.searches, field_name(field)))


def _place_among_unread(around: Surroundings, control: Element) -> str | None:
    """With no word to go by, "Delete" looks like "Rename", so only what plainly leads somewhere passes."""
    shapes = around.shapes
    if shapes.is_a_choice(control):
        return None
    if shapes.is_modal:
        return "a dialog's button"
    is_tile = shapes.is_tile(control) and not shapes.is_in_a_bar(control)
    leads_on = is_tile or shapes.is_listed(control) or shapes.is_beside_chosen(control)
    is_back = shapes.is_where_back_goes(control)
    return "a button" if control.role is Role.BUTTON and not (leads_on or is_back) else None


def _place(around: Surroundings, control: Element, *, is_worded: bool) -> str | None:
    """What the control is on its screen, if that is something from which apps commit."""
    shapes = around.shapes
    if is_worded and around.is_foreign and (place := _place_among_unread(around, control)):
        return place
    if control.role is not Role.BUTTON or shapes.is_in_top_bar(control) or shapes.is_content(control):
        return None
    beside = [e for e in shapes.controls if e.box.shares_row(control.box)] if shapes.stands_alone(control) else []
    if any(around.words.dismisses.fills(each.own_name) for each in beside + shapes.column(control)):
        return "a dialog's button"
    if not shapes.stands_alone(control) or shapes.is_an_option(control):
        return None
    if shapes.is_modal and shapes.is_dialog:
        return "a dialog's button"
    is_one_of_few = is_worded and control.texts and shapes.is_dialog and not shapes.has_tabs
    # What has other things on it is a pane or a banner.
    is_main = shapes.ends_the_page(control) and not shapes.holds_others(control)
    return "a main button" if is_main or is_one_of_few else None
