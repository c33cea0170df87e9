"""Where a run broke beyond healing: what someone who mends it must be told, and where the replay can go on."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from phonewright.actions import (
    Checkpoint,
    Condition,
    Place,
    Pressing,
    PressKey,
    SetValue,
    TypeSecret,
    TypeText,
    WaitForOtp,
)
from phonewright.errors import Ambiguous, Covered, Disabled, NotFound, RoutineError
from phonewright.gate import Action, Home
from phonewright.policy.risk.lexicon import lexicon
from phonewright.routines.heal.find_target import find_target
from phonewright.routines.heal.recovery import MISSES
from phonewright.routines.heal.shortcuts import ONLY_LOOK, why_risky
from phonewright.routines.library import Library
from phonewright.routines.memory import Memory, RecordedTarget
from phonewright.routines.record import landmarks
from phonewright.routines.replay import checkpoints
from phonewright.routines.replay.history import Run, Runs
from phonewright.routines.replay.resuming import risky_input
from phonewright.routines.routine import Routine
from phonewright.routines.statements import Statement, statements_from
from phonewright.routines.steps import Step
from phonewright.screen import Screen, element_line, fold, has_words, is_stable
from phonewright.screen.navigation import only_leads_on
from phonewright.screen.relocate import is_other_screen, reports_a_new_failure
from phonewright.screen.select import find, literal, shown

#: Healing can do nothing about a disabled control, but someone who mends the step can.
FAILURES = (*MISSES, Disabled)
_MOST_CHECKPOINTS_AHEAD = 3


def is_broken(run: Run) -> bool:
    """Whether it stopped because the screen was not what the routine expected."""
    result = run.result
    # A routine that it called is mended by itself.
    if not (result and result.line and isinstance(result.error, FAILURES)) or "in_routine" in result.error.details:
        return False
    return not any(step.status == "unknown" for step in result.steps)


@dataclass(frozen=True)
class ResumePoint:
    #: The statements that the mending takes the place of. With none, it only makes way for the broken one.
    replaced: list[Statement]
    #: The checkpoint that the replay goes on from, where it is known to hold.
    checkpoint: Statement | None = None


class Failure:
    """A run that stopped because the screen was not what the routine expected."""

    def __init__(self, home: Home, run: Run) -> None:
        assert run.result and run.result.line and run.result.error
        self._home = home
        self.run = run
        self.line = run.result.line
        self._error = run.result.error
        self.routine: Routine = Library(home).get(run.routine, run.version)
        self.values: dict[str, Any] = Runs(home).values(run)
        self.memory: Memory = Library(home).memory(self.routine)
        self._ahead = statements_from(self.routine.code, self.line, self.values)
        entries = home.trace.of_run(run.id, "routine")
        self.last_entry = (entries[-1].id or 0) if entries else 0
        #: Something risky that the run did before it broke.
        self.committed = risky_input(home, run)
        self._passed = [screen for entry in entries if (screen := home.screens.load(entry.after))]

    @property
    def screen(self) -> Screen | None:
        return self._passed[-1] if self._passed else None

    @property
    def brief(self) -> str:
        """The broken step and its goal, and nothing else of the routine."""
        step = next(iter(self._ahead), None)
        goal = self._goal
        source = step.source if step else self.routine.code.split("\n")[self.line - 1].strip()
        lines = [f"A saved routine stopped at this step, because the app has changed: {source}"]
        lines += [
            f"Here PARAMS[{literal(name)}] is {literal(self.values[name])}."
            for name in sorted(step.params if step else ())
        ]
        lines += [f"It used to be: {element_line(each.element)}" for each in self.targets(step)[:1] if each.element]
        lines.append(f"What went wrong: {self._error.message}")
        lines += [f"This is done already, and must not be done again: {self.committed}"] if self.committed else []
        if step is None:
            lines.append("Bring what it looks for onto the screen, and then finish. Do not do the step itself.")
        elif step is goal:
            lines.append("Bring the app to that screen. If this is that screen in other words, finish at once.")
        else:
            lines += [f"It leads towards: {goal.source}"] if goal else []
            lines.append("Do what that one step was for, and then finish. The routine does the rest itself.")
        return self._home.scrubber().text("\n".join(lines))

    @cached_property
    def risk(self) -> str:
        """Why the broken step was risky, so that whatever is tapped in its place asks too."""
        return self._risk_of(self._ahead[0]) if self._ahead else ""

    def targets(self, statement: Statement | None) -> list[RecordedTarget]:
        selector = statement and getattr(statement.action, "selector", None)
        return self.memory.of(statement.action.action, selector, statement.line) if statement and selector else []

    def resume_point(self, screen: Screen) -> ResumePoint | None:
        """Where the screen alone shows that the replay can go on."""
        for at, statement in self._checkpoints_ahead():
            # One that the run has already been through is as well reached by going back, with the step undone.
            earlier = self._passed if at else self._passed[-1:]
            if self._holds(statement, screen) and not any(self._holds(statement, each) for each in earlier):
                return ResumePoint(self._ahead[:at], statement)
        was_there = self.screen is not None and self._finds_its_target(self.screen)
        return ResumePoint([]) if not was_there and self._finds_its_target(screen) else None

    def resume_point_by_word(self, screen: Screen) -> ResumePoint:
        """Where whoever mends it says that the step is done."""
        if way := self.resume_point(screen):
            return way
        done = self._ahead[:1] if self._ahead and self._ahead[0] is not self._goal else []
        if self._goal is None or self._ahead[len(done)] is not self._goal:
            return ResumePoint(done)
        if self._holds(self._goal, screen):
            return ResumePoint(done, self._goal)
        if self._may_be_rewritten(self._goal, screen):
            return ResumePoint([*done, self._goal])
        return ResumePoint(done, self._goal)

    def check_mending(self, way: ResumePoint, steps: list[Step]) -> None:
        """Raises where going on would leave out what the routine types, or do something risky for a second time."""
        for statement in way.replaced:
            if not _was_entered(statement.action, steps):
                raise RoutineError(
                    f"The routine did not go on, because the text of this step was not entered: {statement.source}",
                    "Fix it again, or edit that line.",
                )
        for statement in self._ahead[len(way.replaced) :]:
            if done := next((step for step in steps if step.was_risky and _is_aimed_alike(statement, step)), None):
                raise RoutineError(
                    f"The routine did not go on, because line {statement.line} would repeat this: {done.entry.message}",
                    "Look at the phone, and finish this run by hand.",
                )

    @cached_property
    def _goal(self) -> Statement | None:
        return next((each for each in self._ahead if isinstance(each.action, Condition)), None)

    def _checkpoints_ahead(self) -> list[tuple[int, Statement]]:
        """The broken step's own, and later ones as long as every step before them only finds the way."""
        found = []
        for at, statement in enumerate(self._ahead):
            if isinstance(statement.action, Condition):
                found.append((at, statement))
            elif at and not (self._only_finds_the_way(statement) and self._only_finds_the_way(self._ahead[0])):
                break
        return found[:_MOST_CHECKPOINTS_AHEAD]

    def _only_finds_the_way(self, statement: Statement) -> bool:
        """A page can be reached without "Add to basket" on the way to it, so that is never passed over."""
        if statement.action.action != "tap":
            return statement.action.action in ONLY_LOOK
        leads_on = any(each.element and only_leads_on(each.screen, each.element) for each in self.targets(statement))
        return leads_on and not self._risk_of(statement)

    def _holds(self, statement: Statement, screen: Screen) -> bool:
        condition = statement.action
        assert isinstance(condition, Condition)
        is_elsewhere = condition.app and "." in condition.app and condition.app.lower() != screen.app.lower()
        if screen.unreadable or is_elsewhere or condition.image or condition.changed_from or condition.changed:
            return False
        if targets := self.targets(statement):
            return any(checkpoints.is_reached(each, screen, gone=condition.gone) for each in targets)
        if condition.selector is None:
            return (condition.app or "").lower() == screen.app.lower()
        return bool(shown(screen, condition.selector)) != condition.gone

    def _finds_its_target(self, screen: Screen) -> bool:
        """Only by memory: the words alone may be the title of the page that the step leads to."""
        for recorded in self.targets(next(iter(self._ahead), None)):
            with suppress(NotFound, Ambiguous, Covered):
                return recorded.element is not None and bool(find_target(recorded, screen))
        return False

    def _may_be_rewritten(self, goal: Statement, screen: Screen) -> bool:
        """Only for the remembered page, saying something that it did not say before the step, and no failure."""
        condition = goal.action
        then = next(iter(self.targets(goal)), None)
        if not (isinstance(condition, Checkpoint) and condition.selector and then) or goal.params or screen.gap:
            return False
        # A checkpoint on an amount or a date is a test of that value.
        selector = condition.selector
        if not (selector.may_heal and all(is_stable(words) for words in (selector.text, selector.label) if words)):
            return False
        last_input = self._home.trace.last_input(self.run.serial)
        earlier = [then.before, self._home.screens.load(last_input.before) if last_input else None]
        has_news = landmarks.has_new_words(screen, [each for each in earlier if each])
        return has_news and not (is_other_screen(then.screen, screen) or reports_a_new_failure(then.screen, screen))

    def _risk_of(self, statement: Statement) -> str:
        return why_risky(statement, self.targets(statement), lexicon(self._home.policy().risk))


def _was_entered(action: Action, steps: list[Step]) -> bool:
    """A field may have become a list to choose from. An action that enters nothing leaves nothing out."""
    made = [step.entry.action for step in steps]
    if isinstance(action, TypeText):
        chosen = [element.name for step in steps if step.verb == "tap" and (element := step.element())]
        typed = [each.get("text", "") for each in made if each["action"] == "type_text"]
        return fold(action.text) in map(fold, typed) or any(has_words(name, action.text) for name in chosen)
    if isinstance(action, SetValue):
        return bool(steps)
    if isinstance(action, TypeSecret):
        return any(fold(each.get("name") or each.get("secret") or "") == fold(action.name) for each in made)
    return not isinstance(action, WaitForOtp) or any(each["action"] == action.action for each in made)


def _is_aimed_alike(statement: Statement, step: Step) -> bool:
    action = statement.action
    if isinstance(action, Pressing) and isinstance(action, Place) and action.selector and step.before:
        return any(match.element is step.element() for match in find(step.before, action.selector))
    return isinstance(action, PressKey) and action.key == step.entry.action.get("key")
