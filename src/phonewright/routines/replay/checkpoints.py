"""Whether a replay has reached a checkpoint, as it was recorded or in other words."""

import re

from phonewright.routines.heal.find_target import as_recorded
from phonewright.routines.memory import RecordedTarget
from phonewright.routines.record.landmarks import lasting_texts
from phonewright.screen import Element, Flag, Role, Screen, is_stable, plain, tokens
from phonewright.screen.relocate import is_displaced, is_other_screen, is_same_screen, relocate, reports_a_new_failure
from phonewright.screen.relocate.similarity import Likeness, compare
from phonewright.screen.select import Selector, find, shown
from phonewright.screen.select.selector_for import selector_for

#: Words that say how something ended, as against what a page is called.
_OUTCOME = re.compile(
    r"\b(\w{2,}[^e\W]ed|sent|paid|sold|done|complete|success\w*|thanks?|on its way)\b|成功|完成|完了|已|완료"
)


def is_reached(recorded: RecordedTarget, screen: Screen, *, gone: bool) -> bool:
    """Its words are there, or have gone, and the screen is not plainly another and reports no failure."""
    if reports_a_new_failure(recorded.screen, screen):
        return False
    if gone:
        is_there = bool(shown(screen, recorded.found_by or recorded.selector))
        return not is_there and not is_other_screen(recorded.screen, screen)
    mark = _mark(recorded)
    found = (find if mark and mark.is_behind else shown)(screen, as_recorded(recorded))
    if mark and mark.role is not Role.FIELD:
        # A form that was refused still holds what was typed.
        found = [match for match in found if match.element.role is not Role.FIELD]
    return bool(found) and not is_other_screen(recorded.screen, screen, mark)


def is_reworded(recorded: RecordedTarget, screen: Screen, left: Screen | None, *, after_a_heal: bool) -> bool:
    """Whether the screen is the remembered one without its words. `left` is the screen before today's step.

    Sister pages differ only in their titles, so `after_a_heal` one guess must not vouch for another.
    """
    old = recorded.screen
    mark = _mark(recorded)
    selector = recorded.selector
    # A checkpoint on an amount or a date is a test of that value, and no other will do.
    if mark is None or not all(is_stable(words) for words in (selector.text, selector.label) if words):
        return False
    now = relocate(old, mark, screen)
    if selector.checked is not None:
        return now is not None and (Flag.CHECKED in now.flags) == selector.checked and is_same_screen(old, screen)
    if is_displaced(old, mark, screen):
        return False
    earlier = [each for each in (recorded.before, left) if each and each.nodes != old.nodes]
    is_renamed = now is not None and _may_mean_the_same(mark, now)
    # Where the step stayed on its page, those words were the outcome. Where it went to a new page, that page is.
    is_new_page = not any(is_same_screen(old, each) for each in earlier)
    may_be_retitled = is_new_page and not after_a_heal and not is_outcome(mark.name)
    return (is_renamed or may_be_retitled) and is_same_screen(old, screen, *earlier)


def may_be_passed_over(recorded: RecordedTarget, screen: Screen) -> bool:
    """Whether it only marked a page: it tests no outcome, and nothing else stands where its words stood."""
    old = recorded.screen
    mark = _mark(recorded)
    if not recorded.is_a_landmark or mark is None or is_outcome(mark.name) or reports_a_new_failure(old, screen):
        return False
    return not is_displaced(old, mark, screen)


def new_landmark(recorded: RecordedTarget, screen: Screen, left: Screen | None) -> Selector | None:
    """What the checkpoint should look for from now on: what its words have become, if that will do."""
    mark = _mark(recorded)
    now = mark and relocate(recorded.screen, mark, screen)
    if recorded.selector.checked is not None:
        state = {"checked": recorded.selector.checked}
        return selector_for(screen, now).model_copy(update=state) if now else None
    own = [part.text for part in now.words] if now else []
    choices = (Selector(text=text) for text in sorted(lasting_texts(screen), key=lambda text: text not in own))
    return next((each for each in choices if left is None or not find(left, each)), None)


def is_outcome(text: str) -> bool:
    return bool(_OUTCOME.search(plain(text)))


def _mark(recorded: RecordedTarget) -> Element | None:
    found = (match.element for match in find(recorded.screen, as_recorded(recorded)))
    return min(found, key=lambda element: element.role is Role.FIELD, default=None)


def _may_mean_the_same(old: Element, new: Element) -> bool:
    """The same view with other words altogether may be another outcome: "Open" where it said "Paid"."""
    return old.is_icon or compare(tokens(old.name), tokens(new.name), {})[0] >= Likeness.EXTENDED
