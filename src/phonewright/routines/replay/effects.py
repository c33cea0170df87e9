"""Finds the input of a run whose effect was never seen, so that the run does not say `done`."""

from collections.abc import Sequence

from phonewright.gate.enforcer import SYSTEM_KEYS
from phonewright.gate.redaction import NOT_KEPT
from phonewright.routines.steps import OPENING, PRESSES, SCROLLS, TYPING, WAITS, Step
from phonewright.screen import Element, Flag, Role, Screen
from phonewright.screen.effects import has_changed, turned_the_page
from phonewright.screen.navigation import is_tab
from phonewright.screen.relocate import reports_a_new_failure
from phonewright.screen.widgets.secret_entry import keypad_on, secret_prompt

#: These only move about, so the input before them is still the one that did the work.
_MOVING = (*SCROLLS, *OPENING)
_LEAVING_KEYS = ("back", "recents", *SYSTEM_KEYS)


def unseen_input(steps: Sequence[Step]) -> Step | None:
    """The last input that did some work, or any risky one, after which the screen showed nothing or a failure."""
    inputs = [at for at, step in enumerate(steps) if step.entry.touched and step.entry.status == "done"]
    working = [at for at in inputs if not _only_moves(steps[at])]
    for at in reversed(inputs):
        following = next((later for later in inputs if later > at), len(steps))
        is_due = at in (inputs[-1], *working[-1:]) or steps[at].was_risky
        if is_due and not _is_seen(steps[at], steps[at + 1 : following]):
            return steps[at]
    return None


def stays_as_it_is(screen: Screen, element: Element) -> bool:
    """Whether a tap on it is right to change nothing: a tab that may be the open one, a chosen option, a field."""
    is_chosen = Flag.SELECTED in element.flags or (element.role is Role.RADIO and Flag.CHECKED in element.flags)
    return is_chosen or element.role is Role.FIELD or is_tab(screen, element)


def _only_moves(step: Step) -> bool:
    return step.verb in _MOVING or step.entry.action.get("key") in _LEAVING_KEYS


def _is_turned_down(step: Step, before: Screen, reads: Sequence[Screen]) -> bool:
    """The app reports a failure, if only for a moment on the same page, or asks for the PIN afresh."""
    last = reads[-1]
    keypad = keypad_on(reads[-1])
    if before.app != last.app:
        return False
    if step.verb in TYPING and keypad and not keypad.dots and secret_prompt(last) == secret_prompt(before) != "":
        return True
    return any(reports_a_new_failure(before, each) for each in ([last] if turned_the_page(before, last) else reads))


def _is_seen(step: Step, looks: Sequence[Step]) -> bool:
    """`looks` are the steps between this input and the next."""
    before = step.before
    reads = [screen for each in (step, *looks) for screen in each.reads if not screen.unreadable]
    passed = [each for each in looks if each.verb in WAITS]
    # The system takes its own keys, which change nothing on the screen.
    if step.needs_no_check or step.entry.action.get("key") in SYSTEM_KEYS:
        return True
    if any(each.entry.action.keys() & {"image", "changed_from"} for each in passed):
        return True
    if step.verb == "open_app":
        return any(screen.app == step.entry.action["app"] for each in (step, *looks) for screen in each.reads)
    if before is None or not reads:
        return False
    is_checked = any("selector" in each.entry.action for each in passed)
    if not (is_checked or _only_moves(step)) and _is_turned_down(step, before, reads):
        return False
    element = step.element()
    # A field is read back, and so is a hidden one unless it is private.
    if step.verb in TYPING and (element or step.entry.action.get("text", NOT_KEPT) != NOT_KEPT):
        return True
    if step.verb in PRESSES and element and not step.was_risky and stays_as_it_is(before, element):
        is_marked = bool(element.flags & {Flag.SELECTED, Flag.CHECKED}) or element.role is Role.FIELD
        if is_marked or passed:
            return True
    return (step.verb == "open_url" and bool(passed)) or any(has_changed(before, screen) for screen in reads)
