"""The read that would give a question's answer again, so that the question can become a routine."""

from phonewright.actions.reads import ReadText
from phonewright.agent.claims import ClaimCheck, figures_in
from phonewright.agent.goal import needs_working_out
from phonewright.routines.targets import value_selector
from phonewright.screen import Element, Role, has_words, is_stable
from phonewright.screen.relocate.rows import Rows


def read_of_the_answer(check: ClaimCheck) -> ReadText | None:
    """None unless the answer is one element's text, in a place that does not depend on what it says."""
    screen = check.walk.last
    figures = figures_in(check.claim.message) - figures_in(check.task)
    # AutoGLM names no evidence, but its figures may stand in only one place.
    candidates = check.found if check.evidence else screen.in_front if figures else ()
    holders = [each for each in candidates if _is_the_answer(each, figures, check)]
    if len(holders) != 1:
        return None
    element = holders[0]
    row = Rows(screen).of(element)
    titles = element.texts if element.role is Role.ITEM else row.captions if row.is_entry else ()
    # Tomorrow another row is the latest or the cheapest.
    is_chosen = any(not has_words(check.task, title.text) for title in titles[:1]) or _was_chosen(check)
    if is_chosen or (needs_working_out(check.task) and not figures):
        return None
    selector = value_selector(screen, element, None)
    names_itself = any(has_words(words, check.evidence or element.own_name) for words in selector.words)
    if selector.nth or names_itself or not all(map(is_stable, selector.words)):
        return None
    return ReadText(selector=selector)


def _is_the_answer(element: Element, figures: set[str], check: ClaimCheck) -> bool:
    if figures:
        return figures <= figures_in(element.own_name)
    return has_words(check.claim.message, check.evidence) and not has_words(check.task, check.evidence)


def _was_chosen(check: ClaimCheck) -> bool:
    """Whether the way here led through a row of the model's own choosing, for a question that compares."""
    rows = (each for step in check.walk.steps if (each := step.element()) and each.role is Role.ITEM and each.texts)
    return needs_working_out(check.task) and any(not has_words(check.task, each.texts[0].text) for each in rows)
