"""What `exists` answers when what it found on earlier runs is missing."""

from phonewright.errors import NotFound
from phonewright.routines.memory import RecordedTarget
from phonewright.screen import Element, Flag, Screen, called, tokens
from phonewright.screen.relocate import is_other_screen, relocate
from phonewright.screen.relocate.alignment import align
from phonewright.screen.relocate.rows import Rows
from phonewright.screen.relocate.similarity import Likeness, compare


def successor(recorded: RecordedTarget, screen: Screen) -> Element | None:
    """What an update has made of it. None where it is plainly absent, or says the opposite. Raises on doubt."""
    old = recorded.screen
    element = recorded.element
    if element is None or is_other_screen(old, screen, element):
        return None
    found = relocate(old, element, screen)
    if found and (recorded.selector.id or not element.words or _likeness(element, found) >= Likeness.EXTENDED):
        # Other words in a text are another state, as "Not sold out" is. In a control they are its new name.
        is_renamed = element.is_control or recorded.selector.id or _likeness(element, found) is Likeness.SAME
        return found if is_renamed and not found.is_behind else None
    if not element.takes_taps or (not found and Rows(old).of(element).is_entry):
        return None
    known = {each.element.index for each in align(old, screen).pairs.values()}
    newcomers = [each for each in screen.in_front if each.role is element.role and each.index not in known]
    suspects = [found] if found else newcomers
    if any(_likeness(element, each) is Likeness.OPPOSED or Flag.DISABLED in each.flags for each in suspects):
        return None
    if suspects:
        raise NotFound(
            f"{called(element)} was there on earlier runs, and {called(suspects[0])} may be what it has become.",
            "Edit the condition if it is. If it is not, test for that control first.",
        )
    return None


def _likeness(old: Element, new: Element) -> Likeness:
    return compare(tokens(old.name), tokens(new.name), {})[0]
