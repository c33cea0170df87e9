"""What a run knows as it goes: the step under way, what is remembered of its targets, its repairs and its lessons."""

from __future__ import annotations

import dataclasses
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from phonewright.actions import Condition, Drag, OpenApp, OpenUrl, Pressing, SetValue, TypeText
from phonewright.actions.typing import IntoField
from phonewright.gate import Action
from phonewright.gate.hooks import Cost
from phonewright.routines import params
from phonewright.routines.heal.find_target import naming
from phonewright.routines.heal.repairs import Patch, Repair
from phonewright.routines.memory import Memory, RecordedTarget
from phonewright.routines.replay.adapting import AdaptedMemory
from phonewright.routines.replay.effects import stays_as_it_is
from phonewright.routines.rewrite import Rewriter
from phonewright.routines.routine import Routine
from phonewright.routines.statements import Statement, statements_from
from phonewright.routines.targets import lasting_selector
from phonewright.screen import Element, Screen, called, has_words
from phonewright.screen.effects import turned_the_page
from phonewright.screen.images.ocr import is_recognised
from phonewright.screen.select import Accept, Selector, find

_MOST_LEARNT_PER_LINE = 3
_MOST_REMEMBERED = 200


@dataclass
class CurrentStep:
    """What is known of the call that is under way."""

    action: Action
    line: int
    #: For each of its selectors, the recorded targets that it may be: the one for this use first.
    expected: dict[Selector, list[RecordedTarget]]
    #: Selectors that are used more often than was recorded, as in a loop.
    repeated: set[Selector]
    #: The parts of its selectors that the code computes or has typed. Those are data, and are never reworded.
    given: dict[Selector, Selector] = field(default_factory=dict)
    started: float = field(default_factory=time.monotonic)
    #: The selector that was last not found.
    missed: tuple[Selector, Accept | None] | None = None
    may_heal: bool = False
    may_dismiss: bool = True
    scrolled: str | None = None
    #: Where a later step's screen is showing, the repair that leaves out the steps up to it.
    shortcut: Repair | None = None
    #: A target that was found behind a menu: how it is known there, and the repair that opens the menu.
    moved: tuple[RecordedTarget, Repair] | None = None
    #: The element that a selector was healed to.
    healed: Element | None = None
    seen: dict[Selector, RecordedTarget] = field(default_factory=dict)
    repairs: dict[Selector, Repair] = field(default_factory=dict)
    costs: list[tuple[Cost, float]] = field(default_factory=list)


class RunState:
    """Matches each call of a run with the routine's memory, and collects what the run repairs and learns."""

    step: CurrentStep

    def __init__(
        self, routine: Routine, memory: Memory, values: Mapping[str, Any], settle_seconds: float, *, heals: bool
    ) -> None:
        self.memory = memory
        self._heals = heals
        #: The run's values of the parameters.
        self.values = values
        #: Whether something has been typed or set since the page last turned.
        self.has_entered = False
        #: On a screen with no tree, its picture just before the latest input.
        self.picture_before: bytes | None = None
        self._adapted = AdaptedMemory(memory, params.defaults(routine.code) or {}, values)
        self.repairs: list[Repair] = []
        self.learnt: list[RecordedTarget] = []
        self._routine = routine
        self._settle_seconds = settle_seconds
        self._uses: Counter[tuple[str, Selector, int | None]] = Counter()
        self._written = cache(Rewriter(routine.code).strings)
        self._typed: set[str] = set()
        #: The screen on which the latest input was aimed.
        self._left: Screen | None = None
        #: Whether that input should have changed the screen.
        self._awaits_change = False

    def begin(self, action: Action, line: int, screen: Screen | None) -> CurrentStep:
        places = (action.source, action.destination) if isinstance(action, Drag) else (action,)
        self.step = CurrentStep(action, line, {}, set())
        for selector in filter(None, (getattr(place, "selector", None) for place in places)):
            if given := naming(selector, lambda words: self._is_given(words, line)):
                self.step.given[selector] = given
            if targets := self._remembered(action.action, selector, line):
                key = (action.action, selector, targets[0].line)
                self._uses[key] += 1
                due = targets[min(self._uses[key], len(targets)) - 1]
                self.step.expected[selector] = sorted(targets, key=lambda each: each is not due)
                self.step.repeated |= {selector} if self._uses[key] > len(targets) else set()
        if isinstance(action, TypeText):
            self._typed.add(action.text)
        if action.writes:
            self._awaits_change = False
            # Where a run starts is not known, so what was showing before an app opened says nothing.
            self._left = None if isinstance(action, OpenApp | OpenUrl) else screen
        return self.step

    def end(self, *, is_done: bool) -> None:
        step = self.step
        if isinstance(step.action, Condition):
            for repair in self.repairs:
                if repair.state == "unconfirmed":
                    repair.state = "confirmed" if is_done else "doubted"
        for repair in step.repairs.values():
            if is_done:
                repair.state = "confirmed" if repair.kind == "checkpoint" else "unconfirmed"
            self.repairs.append(repair)
        if is_done:
            new = filter(self._is_worth_learning, step.seen.values())
            self.learnt += [dataclasses.replace(recorded, line=step.line) for recorded in new]

    def after_input(self, screen: Screen | None) -> None:
        """Told when the step's own input has been sent, and of the screen after it."""
        action = self.step.action
        seen = next(iter(self.step.seen.values()), None)
        is_idle = seen is not None and seen.element is not None and stays_as_it_is(seen.screen, seen.element)
        self._awaits_change = isinstance(action, Pressing) and not is_idle
        is_new_page = bool(self._left and screen and turned_the_page(self._left, screen))
        self.has_entered = (self.has_entered or isinstance(action, IntoField | SetValue)) and not is_new_page

    def statements_from(self, line: int) -> list[Statement]:
        return statements_from(self._routine.code, line, self.values)

    def targets(self, statement: Statement) -> list[RecordedTarget]:
        selector = getattr(statement.action, "selector", None)
        return self._remembered(statement.action.action, selector, statement.line) if selector else []

    def found_behind(self, selector: Selector, screen: Screen, element: Element, opener: str, patch: Patch) -> None:
        old = self.step.expected[selector][0]
        new = RecordedTarget(old.verb, lasting_selector(screen, element), screen, element.index, element.box.centre)
        self._note(selector, new, f"{called(element)} is now behind {opener}")
        self.step.repairs[selector].patch = patch
        self.step.moved = new, self.step.repairs[selector]

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For an input that only makes way for the step, and is no part of the routine."""
        step = self.step
        left = self._left
        self.step = CurrentStep(step.action, step.line, {}, set(), costs=step.costs)
        try:
            yield
        finally:
            self.step = step
            self._left = left
            step.started = time.monotonic()

    def _remembered(self, verb: str | None, selector: Selector, line: int | None) -> list[RecordedTarget]:
        if not selector.may_heal:
            return []
        is_computed = line is None or not set(selector.words) <= self._written(line)
        return self._adapted.of(verb, selector, line, is_computed=is_computed)

    def place_of(self, recorded: RecordedTarget) -> int:
        """Its place in the memory, though it may have been adapted to the run's values."""
        return self._adapted.place_of(recorded)

    def _is_given(self, words: str, line: int) -> bool:
        return words not in self._written(line) or any(has_words(words, typed) for typed in self._typed)

    def _whole(self, selector: Selector) -> Selector | None:
        """A value that is new to this step must be matched whole, if another that it was given before was."""
        step = self.step
        parts = selector.to_json().keys()
        for each in self.memory.targets if selector in step.given else ():
            is_alike = (each.verb, each.selector.to_json().keys()) == (step.action.action, parts)
            if is_alike and each.line in (None, step.line) and self._was_given_whole(each):
                return step.given[selector]
        return None

    def _was_given_whole(self, recorded: RecordedTarget) -> bool:
        name = naming(recorded.selector, lambda words: words not in self._written(recorded.line))
        return bool(name and find(recorded.screen, name))

    def _only_moved(self, repair: Repair) -> bool:
        old = None if repair.replaces is None else self.memory.targets[repair.replaces]
        return bool(repair.scrolled and old and repair.new and repair.new.selector == old.selector)

    def _note(self, selector: Selector, new: RecordedTarget | None, message: str) -> None:
        step = self.step
        old = step.expected[selector][0]
        place = self._adapted.place_of(old)
        new = new and self._adapted.for_the_defaults(new, old)
        step.repairs[selector] = Repair(
            "checkpoint" if old.verb == "checkpoint" else "target", step.line, message, place, new, step.scrolled
        )

    def _is_worth_learning(self, recorded: RecordedTarget) -> bool:
        """Not "the first row": memory would follow yesterday's row to wherever it has gone."""
        selector = recorded.selector
        line = self.step.line
        names_a_thing = selector.is_by_name and selector.may_heal and not selector.nth
        here = sum((each.verb, each.selector, each.line) == (recorded.verb, selector, line) for each in self.learnt)
        has_room = here < _MOST_LEARNT_PER_LINE and len(self.memory.targets) + len(self.learnt) < _MOST_REMEMBERED
        # Words that were computed and are not on the screen have passed no scrubber, and may be a secret.
        if selector in self.step.given and not find(recorded.screen, selector):
            return False
        return bool(
            names_a_thing and has_room and selector not in self.step.expected and not is_recognised(recorded.screen)
        )
