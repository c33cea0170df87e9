"""Carries out one step of a routine and, where it misses, tries what is safe to try."""

from contextlib import suppress

from phonewright.actions import Scroll, Tap
from phonewright.errors import Ambiguous, CheckpointMissed, Covered, NotFound, WaitTimedOut
from phonewright.gate import Action, Gate, Result
from phonewright.policy.risk.lexicon import lexicon
from phonewright.routines.heal.find_target import as_recorded, exactly
from phonewright.routines.heal.menus import look_behind
from phonewright.routines.heal.repairs import Patch, Repair
from phonewright.routines.heal.shortcuts import leads_on, skippable
from phonewright.routines.memory import Memory, RecordedTarget
from phonewright.routines.replay.hooks import ReplayHooks
from phonewright.routines.script import call
from phonewright.screen import Element, Flag, Screen, called, quote
from phonewright.screen.effects import has_changed
from phonewright.screen.navigation import harmless_dismissal
from phonewright.screen.relocate import is_other_screen
from phonewright.screen.select import Accept, Selector, find
from phonewright.screen.select.selector_for import selector_for

MISSES = (NotFound, Ambiguous, Covered, CheckpointMissed, WaitTimedOut)
_MOST_POP_UPS = 3
#: Down first; then up, past where the search began.
_SCROLLS = (("down", 8), ("up", 16))


class Recovery:
    """Unless it `heals`, it works out the repair and leaves the step undone."""

    def __init__(self, gate: Gate, hooks: ReplayHooks, *, heals: bool) -> None:
        self._gate = gate
        self._hooks = hooks
        self._heals = heals
        self._dismissed = 0

    def carry_out(self, action: Action) -> list[Result]:
        """What was done to make way for the step, and last the step's own result or whatever stopped it."""
        step = self._hooks.step
        results: list[Result] = []
        is_closing = False
        while True:
            step.may_dismiss = self._dismissed < _MOST_POP_UPS and not is_closing
            result = self._gate.perform(action)
            screen = self._gate.last_screen
            if result.touched or screen is None or not isinstance(result.error, MISSES):
                return [*results, result]
            if step.may_dismiss and (button := harmless_dismissal(screen)):
                goes_on = self._dismiss(screen, button, results)
                # If it goes just as a second tap is sent, that tap lands on whatever lay beneath.
                is_closing = not ((after := self._gate.last_screen) and has_changed(screen, after))
            else:
                goes_on = not step.may_heal and self._search(screen, results) and self._heals
                step.may_heal = goes_on
            if results and results[-1].status != "done":
                return results
            if not goes_on:
                return [*results, result]

    def _dismiss(self, screen: Screen, button: Element, results: list[Result]) -> bool:
        step = self._hooks.step
        selector = selector_for(screen, button)
        if not self._heals:
            message = f"a pop-up is in the way, which {quote(button.name)} would close"
            step.repairs[selector] = Repair("pop-up", step.line, message, None, RecordedTarget("tap", selector, screen))
            return False
        self._dismissed += 1
        self._aside(Tap(selector=exactly(selector)), results, "A harmless pop-up was in the way.")
        results[-1].heal = "pop-up"
        return True

    def _search(self, screen: Screen, results: list[Result]) -> bool:
        """Whether the target, or what it has become, is now in view. What needs no input is tried first."""
        step = self._hooks.step
        selector, accept = step.missed if step.missed and step.missed[0] in step.expected else (None, None)
        # On a later step's screen, whatever is like the target is something else.
        if self._skip_ahead(screen) or selector is None:
            return False
        if self._hooks.propose(screen, selector, accept, self._gate.reader.picture):
            return True
        old = step.expected[selector][0]
        # With two in view, moving one of them away would only hide the doubt.
        if len(find(screen, as_recorded(old, accept), accept)) > 1:
            return False
        may_scroll = _scrolls(screen) and not is_other_screen(old.screen, screen, old.element)
        if may_scroll and self._scroll_to(screen, selector, accept, results):
            return True
        is_undisturbed = all(each.status == "done" for each in results)
        return self._heals and is_undisturbed and self._open_menus(selector, results)

    def _skip_ahead(self, screen: Screen) -> bool:
        step = self._hooks.step
        words = lexicon(self._gate.home.policy().risk)
        ahead = self._hooks.statements_from(step.line)
        if not (skipped := skippable(ahead, self._hooks.targets, screen, words)):
            return False
        # A selector that is used on another line too keeps its memory.
        forgets = [self._hooks.place_of(seen[0]) for each in skipped if len(seen := self._hooks.targets(each)) == 1]
        taps = "; ".join(each.source for each in skipped if isinstance(each.action, Tap))
        patch = Patch([each.line for each in skipped], [], Memory(), {}, forgets)
        step.shortcut = Repair("step", step.line, f"the app now goes on without {taps}", None, None, patch=patch)
        return True

    def _scroll_to(self, screen: Screen, selector: Selector, accept: Accept | None, results: list[Result]) -> bool:
        step = self._hooks.step
        place = 0
        for direction, most in _SCROLLS:
            for _ in range(most):
                now = self._aside(Scroll.model_validate({"direction": direction}), results, f"Looking for {selector}.")
                if now is None:
                    return False
                if now == screen:
                    break
                screen = now
                place = place + (1 if direction == "down" else -1)
                step.scrolled = "down" if place > 0 else "up"
                with suppress(NotFound, Ambiguous, Covered):
                    self._hooks.locate(screen, selector, accept, self._gate.reader.picture)
                    return True
                if self._hooks.propose(screen, selector, accept, self._gate.reader.picture):
                    return True
        step.scrolled = None
        return False

    def _open_menus(self, selector: Selector, results: list[Result]) -> bool:
        step = self._hooks.step
        screen = self._gate.last_screen
        if screen is None or selector in step.given:
            return False
        missing = step.expected[selector][0]
        words = lexicon(self._gate.home.policy().risk)
        later = (seen for each in self._hooks.statements_from(step.line)[1:] for seen in self._hooks.targets(each))
        found = look_behind(
            missing,
            screen,
            words,
            lambda action: self._aside(action, results, f"Looking for {selector}."),
            # Leaving a page may drop what was entered on it.
            in_tabs=not self._hooks.has_entered,
            is_a_way_in=leads_on(missing, next(later, None)),
        )
        if found is None or found.opener.element is None:
            return False
        opening = call("tap", **found.opener.selector.to_json())
        patch = Patch([], [opening], Memory([found.opener]), {}, [])
        self._hooks.found_behind(selector, found.screen, found.target, called(found.opener.element), patch)
        return True

    def _aside(self, action: Action, results: list[Result], note: str) -> Screen | None:
        """An input that is no part of the routine. Gives the screen after it, if it was done."""
        with self._hooks.aside():
            results.append(self._gate.perform(action))
        results[-1].notes = [note]
        return self._gate.last_screen if results[-1].status == "done" else None


def _scrolls(screen: Screen) -> bool:
    return any(Flag.SCROLLABLE in node.flags for node in screen.nodes)
