"""Goes on from a later step whose screen is showing already, where an update has dropped the pages on the way."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from phonewright.actions import Condition, Pressing, Tap
from phonewright.devices.inputs import Touch
from phonewright.errors import Ambiguous, Covered, NotFound
from phonewright.policy.risk import wording
from phonewright.policy.risk.inputs import assess
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.routines.heal.find_target import find_target, heal
from phonewright.routines.memory import RecordedTarget
from phonewright.routines.replay import checkpoints
from phonewright.routines.statements import Statement
from phonewright.routines.steps import SCROLLS, WAITS
from phonewright.screen import Role, Screen, has_words, same_words
from phonewright.screen.effects import turned_the_page
from phonewright.screen.navigation import is_back, is_tab, opens_a_menu, says_it_goes_on
from phonewright.screen.relocate import is_same_screen, reports_a_new_failure
from phonewright.screen.relocate.entries import is_data
from phonewright.screen.select import Selector, literal, shown
from phonewright.screen.widgets.settable import is_switch

#: What memory holds for a statement.
Recall = Callable[[Statement], list[RecordedTarget]]

#: These change nothing, so a later step may stand for them.
ONLY_LOOK = (*SCROLLS, *WAITS)
_MOST_SKIPPED = 12


def skippable(ahead: Sequence[Statement], targets: Recall, screen: Screen, words: Lexicon) -> list[Statement]:
    """The statements from the one that missed up to the first whose screen this is. Empty unless all only navigate."""
    taps: list[RecordedTarget] = []
    for at, statement in enumerate(ahead[:_MOST_SKIPPED]):
        seen = next(iter(targets(statement)), None)
        if taps and seen and _is_showing(statement, seen, screen, taps):
            # With no work left after them, those taps were the work.
            has_work = any(each.action.action not in ONLY_LOOK for each in ahead[at:])
            return list(ahead[:at]) if has_work else []
        if statement.params:
            break
        if isinstance(statement.action, Tap):
            later = (each for following in ahead[at + 1 :] for each in targets(following))
            if not (seen and leads_on(seen, next(later, None))) or why_risky(statement, [seen], words):
                break
            taps.append(seen)
        elif statement.action.action not in ONLY_LOOK:
            break
    return []


def leads_on(tap: RecordedTarget, then: RecordedTarget | None) -> bool:
    """Whether the tap did nothing but go to the screen seen next. A page can be reached without "Add to basket"."""
    element = tap.element
    if element is None or then is None or is_switch(element) or not turned_the_page(tap.screen, then.screen):
        return False
    if is_tab(tap.screen, element) or is_back(element) or opens_a_menu(element):
        return True
    if element.role not in (Role.BUTTON, Role.ITEM) or not element.words:
        return False
    label = element.words[0].text
    title = next((each.own_name for each in then.screen.in_front if each.texts), "")
    is_a_link = has_words(title, label) if element.role is Role.ITEM else same_words(title, label)
    return is_a_link or says_it_goes_on(element)


def why_risky(statement: Statement, targets: Sequence[RecordedTarget], words: Lexicon) -> str:
    """As it was recorded or is written. Empty for a statement that is not."""
    action = statement.action
    if isinstance(action, Pressing) and action.sensitive:
        return "it was marked as sensitive"
    risks = (assess(each.screen, Touch(each.point), words) for each in targets if each.point and action.writes)
    text = getattr(getattr(action, "selector", None), "text", None)
    is_worded = isinstance(action, Pressing) and text and wording.commits(words, text, is_button=True)
    return next((risk.reason for risk in risks if risk), f"it was called {literal(text)}" if is_worded else "")


def _is_showing(statement: Statement, seen: RecordedTarget, screen: Screen, taps: list[RecordedTarget]) -> bool:
    if not screen.shows_all or seen.screen.app != screen.app or reports_a_new_failure(seen.screen, screen):
        return False
    # A row's name that stood on the page after it says whose page that is.
    last = taps[-1].element
    name = (
        Selector(text=last.words[0].text, exact=True)
        if last and last.words and is_data(taps[-1].screen, last)
        else None
    )
    if name and shown(seen.screen, name) and not shown(screen, name):
        return False
    if any(is_same_screen(each.screen, screen) and not is_same_screen(seen.screen, screen) for each in taps):
        return False
    if isinstance(condition := statement.action, Condition):
        # An outcome that is showing already is an earlier run's.
        is_a_page = not (condition.gone or condition.changed or any(map(checkpoints.is_outcome, seen.selector.words)))
        is_new = not any(checkpoints.is_reached(seen, each.screen, gone=False) for each in taps)
        return is_a_page and is_new and checkpoints.is_reached(seen, screen, gone=False)
    return finds(seen, screen) and not any(finds(seen, each.screen) for each in taps)


def finds(recorded: RecordedTarget, screen: Screen) -> bool:
    with suppress(NotFound, Ambiguous, Covered):
        return bool(find_target(recorded, screen))
    return heal(recorded, screen) is not None
