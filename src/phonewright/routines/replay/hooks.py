"""What a run lends the gate: it finds targets and checks conditions by the routine's memory."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from phonewright.actions import Checkpoint, Condition
from phonewright.devices.inputs import Input, Stroke, Touch
from phonewright.errors import Ambiguous, Covered, NotFound, PhonewrightError
from phonewright.gate import Hooks
from phonewright.gate.hooks import Cost
from phonewright.policy.risk.inputs import Risk, assess
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.routines.heal.find_target import (
    Photo,
    answers_to,
    as_recorded,
    exactly,
    find_target,
    has_a_picture,
    heal,
    holds_a_value,
    successor,
    thumbnail_of,
)
from phonewright.routines.heal.shortcuts import ONLY_LOOK, finds
from phonewright.routines.memory import RecordedTarget
from phonewright.routines.replay import checkpoints
from phonewright.routines.replay.state import RunState
from phonewright.routines.targets import lasting_selector, value_selector
from phonewright.screen import Flag, Screen, called
from phonewright.screen.effects import has_changed
from phonewright.screen.images.ocr import shows_only_pixels
from phonewright.screen.navigation import harmless_dismissal
from phonewright.screen.relocate import is_same_screen
from phonewright.screen.select import Accept, Match, Selector, find, shown
from phonewright.screen.select.resolve import resolve

if TYPE_CHECKING:
    from phonewright.screen.images.reference import Reference
    from phonewright.screen.images.switches import SwitchLooks


class ReplayHooks(RunState, Hooks):
    """Checks what each selector finds against the routine's memory, and heals a miss when told to."""

    #: These, and those of each other routine that has taken part in the run.
    whole_run: Sequence[ReplayHooks] = ()
    #: Why the steps that a resumed run made earlier are in doubt, where their repairs cannot be kept.
    earlier_doubt = ""

    @property
    def doubt(self) -> str:
        if self.step.repairs:
            return "its target has changed since the routine was approved"
        return next(filter(None, (each.doubt_from_repairs() for each in self.whole_run)), "")

    def doubt_from_repairs(self) -> str:
        for repair in self.repairs:
            if repair.state == "unconfirmed":
                return f"no checkpoint has yet confirmed the step that was healed on line {repair.line}"
            # A checkpoint shows that the page is right, and not that the right row led to it.
            if repair.kind in ("target", "step") and not self._only_moved(repair):
                return f"the step on line {repair.line} was healed, and the owner has not approved that"
        return self.earlier_doubt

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

    def _keeping_given(self, screen: Screen, selector: Selector, accept: Accept | None = None) -> Accept:
        given = self.step.given.get(selector)
        return lambda element: (accept is None or accept(element)) and answers_to(screen, element, given)
