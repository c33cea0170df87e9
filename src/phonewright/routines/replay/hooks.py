"""A run's memory, lent to the gate: it checks what selectors find, heals when told to, and learns what is new."""

from __future__ import annotations

import dataclasses
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any

from phonewright.actions.apps import OpenApp, OpenUrl
from phonewright.actions.base import Pressing
from phonewright.actions.gestures import Drag
from phonewright.actions.typing import IntoField, TypeText
from phonewright.actions.values import SetValue
from phonewright.actions.waits import Checkpoint, Condition
from phonewright.devices.inputs import Input, Stroke, Touch
from phonewright.errors import Ambiguous, Covered, NotFound, PhonewrightError
from phonewright.gate import Action, ApprovedScope, Hooks
from phonewright.gate.hooks import Cost
from phonewright.policy.risk.inputs import Risk, assess
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.routines import params
from phonewright.routines.heal.conditions import successor
from phonewright.routines.heal.find_target import (
    Photo,
    answers_to,
    as_recorded,
    exactly,
    find_target,
    has_a_picture,
    heal,
    holds_a_value,
    naming,
    thumbnail_of,
)
from phonewright.routines.heal.popups import harmless_dismissal
from phonewright.routines.heal.repairs import Patch, Repair
from phonewright.routines.heal.shortcuts import ONLY_LOOK, finds
from phonewright.routines.memory import Memory, RecordedTarget
from phonewright.routines.replay import checkpoints
from phonewright.routines.replay.adapting import AdaptedMemory
from phonewright.routines.replay.effects import stays_as_it_is
from phonewright.routines.rewrite import Rewriter
from phonewright.routines.routine import Routine
from phonewright.routines.statements import Statement, statements_from
from phonewright.routines.targets import lasting_selector, value_selector
from phonewright.screen import Element, Flag, Screen, called, has_words
from phonewright.screen.effects import has_changed, turned_the_page
from phonewright.screen.images.ocr_overlay import is_recognised, shows_only_pixels
from phonewright.screen.relocate import is_same_screen
from phonewright.screen.select import Accept, Match, Selector, find, shown
from phonewright.screen.select.resolve import resolve

if TYPE_CHECKING:
    from phonewright.screen.images.reference import Reference
    from phonewright.screen.images.switches import SwitchLooks

_MOST_LEARNT_PER_LINE = 3
_MOST_REMEMBERED = 200


@dataclass
class CurrentStep:
    """What is known of the call that is under way."""

    action: Action
    line: int
    #: For each of its selectors, the sightings that it may be: the one for this use first.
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


class ReplayHooks(Hooks):
    """Checks what each selector finds against the routine's memory, heals a miss, and learns new targets."""

    step: CurrentStep

    def __init__(
        self,
        routine: Routine,
        memory: Memory,
        scope: ApprovedScope,
        values: Mapping[str, Any],
        settle_seconds: float,
        *,
        heals: bool,
    ) -> None:
        self.scope = scope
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

    @property
    def doubt(self) -> str:
        if self.step.repairs:
            return "its target has changed since the routine was approved"
        for repair in self.repairs:
            if repair.state == "unconfirmed":
                return f"no checkpoint has yet confirmed the step that was healed on line {repair.line}"
            # A checkpoint shows that the page is right, and not that the right row led to it.
            if repair.kind in ("target", "step") and not self._only_moved(repair):
                return f"the step on line {repair.line} was healed, and the owner has not approved that"
        return ""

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

    def locate(self, screen: Screen, selector: Selector, accept: Accept | None, photo: Callable[[], bytes]) -> Match:
        step = self.step
        step.repairs.pop(selector, None)
        self._left = screen if step.action.writes else self._left
        if step.moved:
            step.repairs[selector] = step.moved[1]
            match = find_target(step.moved[0], screen, accept)
            step.healed = match.element
            return match
        try:
            match = self._by_selector(screen, selector, accept, photo)
        except (NotFound, Ambiguous, Covered):
            step.missed = selector, accept
            if not (step.may_heal and (healed := self.propose(screen, selector, accept, photo))):
                raise
            return healed
        step.seen[selector] = RecordedTarget(
            step.action.action, selector, screen, match.element.index, match.box.centre
        )
        # Another row than the recorded one may well lie further down, and that is no change in the app.
        if step.scrolled and selector in step.expected and not step.expected[selector][0].is_adapted:
            step.healed = match.element
            self._note(selector, step.seen[selector], f"{selector} had moved, and was found by scrolling")
        return match

    def _by_selector(self, screen: Screen, selector: Selector, accept: Accept | None, photo: Photo) -> Match:
        targets = self.step.expected.get(selector, [])
        misses = []
        for recorded in targets:
            try:
                return find_target(recorded, screen, accept, photo)
            except (NotFound, Ambiguous) as miss:
                misses.append(miss)
        if not targets:
            match = resolve(screen, selector, accept)
            if not answers_to(screen, match.element, self._whole(selector)):
                raise NotFound(f"{selector} finds only {called(match.element)}.", "Give all of its words.")
            return match
        # Nothing is remembered of this use, which may well be on another screen.
        if selector in self.step.repeated and screen.app == targets[0].screen.app:
            return find_target(dataclasses.replace(targets[0], node=None), screen, accept)
        raise misses[0]

    def propose(
        self, screen: Screen, selector: Selector, accept: Accept | None, photo: Callable[[], bytes]
    ) -> Match | None:
        """Heal a target, and note the repair."""
        old = self.step.expected.get(selector, [None])[0]
        match = self._heal(screen, selector, accept, photo)
        if old and old.element and match:
            element = match.element
            point = match.box.centre
            look = thumbnail_of(element, screen, photo) if old.look and has_a_picture(element) else None
            values = [str(value) for value in self.values.values() if isinstance(value, str)]
            if holds_a_value(old):
                now = value_selector(screen, element, None, values)
            else:
                now = lasting_selector(screen, element, near=point, values=values, accept=accept)
            now = now.model_copy(update={"checked": selector.checked})
            new = RecordedTarget(old.verb, now, screen, element.index, point, look=look, switch=old.switch)
            self.step.healed = element
            was = called(old.element)
            is_now = called(element)
            self._note(selector, new, f"{was} is now {is_now if is_now != was else f'found by {now}'}")
        return match

    def waits_in_vain(self, screen: Screen) -> bool:
        """The screen has had time to settle, and shows a pop-up or what the target has become."""
        step = self.step
        if time.monotonic() - step.started < self._settle_seconds:
            return False
        can_heal = step.missed and self._heal(screen, *step.missed)
        return bool(can_heal or (step.may_dismiss and harmless_dismissal(screen)))

    def in_view(self, screen: Screen, selector: Selector) -> list[Match]:
        """A scroll's goal is the next step's target, so it is known by that one's memory."""
        targets = self._remembered(None, selector, None)
        # Passing "Ann Smith" on the way is not arriving at "Ann".
        whole = [each for each in targets if as_recorded(each).exact]
        healed = (heal(each, screen, self._keeping_given(screen, selector)) for each in targets)
        return shown(screen, exactly(selector) if whole else selector) or list(filter(None, healed))[:1]

    def holds(self, screen: Screen, selector: Selector, *, gone: bool) -> bool:
        step = self.step
        condition = self.step.action
        assert isinstance(condition, Condition)
        step.repairs.pop(selector, None)
        targets = step.expected.get(selector, [])
        if self._shows_no_effect(screen, targets):
            return False
        if not targets or selector in step.repeated:
            whole = None if condition.gone else self._whole(selector)
            is_reached = super().holds(screen, selector, gone=gone) and (whole is None or bool(find(screen, whole)))
        else:
            is_reached = any(checkpoints.is_reached(each, screen, gone=condition.gone) for each in targets)
        if is_reached and isinstance(condition, Checkpoint):
            step.seen[selector] = RecordedTarget("checkpoint", selector, screen, before=self._left)
        # A screen that is still on its way must not be taken for a changed one.
        if is_reached or time.monotonic() - step.started < min(self._settle_seconds, condition.timeout / 2):
            return is_reached
        if step.may_dismiss and harmless_dismissal(screen):
            raise NotFound(f"A pop-up is in the way of {selector}.")
        if not targets or condition.gone or selector in step.given:
            return False
        after_a_heal = any(each.state == "unconfirmed" and not self._only_moved(each) for each in self.repairs)
        is_reworded = checkpoints.is_reworded(targets[0], screen, self._left, after_a_heal=after_a_heal)
        if not (is_reworded or (not after_a_heal and self._shows_the_next_target(targets[0], screen))):
            return False
        now = checkpoints.new_landmark(targets[0], screen, self._left)
        new = (
            dataclasses.replace(targets[0], selector=now, screen=screen, before=self._left, found_by=None)
            if now
            else None
        )
        self._note(selector, new, f"the screen is the same one, with {now or 'nothing'} in place of {selector}")
        return True

    def exists(self, screen: Screen, selector: Selector, notes: list[str]) -> bool:
        """What was found on earlier runs is healed, so that an update does not send the run down the other branch."""
        step = self.step
        thing = selector.model_copy(update={"checked": None})
        if found := shown(screen, thing):
            step.seen[selector] = RecordedTarget(
                "exists", selector, screen, found[0].element.index, found[0].box.centre
            )
            return bool(shown(screen, selector))
        # What the code goes on to tap says as much as the condition's own memory.
        targets = step.expected.get(selector) or self._remembered("tap", thing, None)
        if not targets or selector in step.given:
            return False
        if (now := successor(targets[0], screen)) is None:
            notes.append(f"{selector} was there on an earlier run, and is not now.")
            return False
        renamed = lasting_selector(screen, now).model_copy(update={"checked": selector.checked})
        new = RecordedTarget("exists", renamed, screen, now.index, now.box.centre)
        was = dataclasses.replace(targets[0], verb="exists", selector=selector)
        if selector not in step.expected:
            self.memory.targets.append(was)
            step.expected[selector] = [was]
        self._note(selector, new, f"{selector} is now {called(now)}")
        if not self._heals:
            raise NotFound(f"{selector} is not there, and {called(now)} is what it has become.")
        return selector.checked in (None, Flag.CHECKED in now.flags)

    def switch_looks(self, selector: Selector) -> SwitchLooks | None:
        return next((each.switch for each in self.step.expected.get(selector, ()) if each.switch), None)

    def check_aim(self, screen: Screen, what: Input, photo: Callable[[], bytes]) -> None:
        self.picture_before = None
        point = what.point if isinstance(what, Touch) else what.start if isinstance(what, Stroke) else None
        if point and shows_only_pixels(screen, point):
            with suppress(PhonewrightError):
                self.picture_before = photo()

    def remembered_risk(self, words: Lexicon) -> Risk | None:
        for repair in self.step.repairs.values():
            old = self.memory.targets[repair.replaces] if repair.replaces is not None else None
            if old and old.point and repair.new and (risk := assess(old.screen, Touch(old.point), words)):
                return Risk(f"when it was recorded, {risk.reason}", self.step.healed)
        return None

    def image(self, name: str) -> Reference:
        return self._routine.image(name)

    def spent(self, cost: Cost, seconds: float) -> None:
        self.step.costs.append((cost, seconds))

    def _remembered(self, verb: str | None, selector: Selector, line: int | None) -> list[RecordedTarget]:
        is_computed = line is None or not set(selector.words) <= self._written(line)
        return self._adapted.of(verb, selector, line, is_computed=is_computed)

    def _shows_the_next_target(self, landmark: RecordedTarget, screen: Screen) -> bool:
        """A page that has lost the words which the recorder happened to choose is still known by what is done on it."""
        if not checkpoints.may_be_passed_over(landmark, screen):
            return False
        ahead = (each for each in self.statements_from(self.step.line)[1:] if each.action.action not in ONLY_LOOK)
        target = next(iter(self.targets(following)), None) if (following := next(ahead, None)) else None
        if target is None or target.element is None:
            return False
        return finds(target, screen) and not (self._left and finds(target, self._left))

    def _shows_no_effect(self, screen: Screen, targets: list[RecordedTarget]) -> bool:
        """The step before changed the screen when it was recorded, and today it has not."""
        did_change = any(each.before and has_changed(each.before, each.screen) for each in targets)
        return did_change and self._awaits_change and self._left is not None and not has_changed(self._left, screen)

    def _heal(
        self, screen: Screen, selector: Selector, accept: Accept | None, photo: Callable[[], bytes] | None = None
    ) -> Match | None:
        targets = self.step.expected.get(selector)
        match = heal(targets[0], screen, self._keeping_given(screen, selector, accept), photo) if targets else None
        if not (targets and match) or not targets[0].element or match.element.name == targets[0].element.name:
            return match
        # What the routine knows as another step's target, such as a form's "Create", is not this one reworded.
        namesakes = (each for each in self.memory.targets if each.element and each.element.name == match.element.name)
        return (
            None if match.element.own_name and any(is_same_screen(each.screen, screen) for each in namesakes) else match
        )

    def place_of(self, recorded: RecordedTarget) -> int:
        """Its place in the memory, though it may have been adapted to the run's values."""
        return self._adapted.place_of(recorded)

    def _keeping_given(self, screen: Screen, selector: Selector, accept: Accept | None = None) -> Accept:
        given = self.step.given.get(selector)
        return lambda element: (accept is None or accept(element)) and answers_to(screen, element, given)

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
        names_a_thing = selector.is_by_name and not selector.nth
        here = sum((each.verb, each.selector, each.line) == (recorded.verb, selector, line) for each in self.learnt)
        has_room = here < _MOST_LEARNT_PER_LINE and len(self.memory.targets) + len(self.learnt) < _MOST_REMEMBERED
        # Words that were computed and are not on the screen have passed no scrubber, and may be a secret.
        if selector in self.step.given and not find(recorded.screen, selector):
            return False
        return bool(
            names_a_thing and has_room and selector not in self.step.expected and not is_recognised(recorded.screen)
        )
