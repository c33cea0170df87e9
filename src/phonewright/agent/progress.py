"""How far a task has got, and the result that it ends with."""

import json
import time
from dataclasses import asdict, dataclass, field, replace
from itertools import takewhile
from typing import Any, Self

from pydantic import TypeAdapter

from phonewright.actions import parse_action
from phonewright.agent.conversation import Claim, History, Observation
from phonewright.agent.effects import Walk
from phonewright.agent.goal import ends_with_signing_in
from phonewright.agent.questions import told_of
from phonewright.errors import PhonewrightError, RunUnfinished, Status, TaskFailed
from phonewright.gate import Action, Gate, Home, Result
from phonewright.routines.steps import OPENING, PRESSES, TYPING, first_risky, steps_of
from phonewright.screen import Screen, quote
from phonewright.store import RunKind
from phonewright.store.state import PausedTask

#: As long as the request that it waits on stays open.
_PAUSE_SECONDS = 3600
#: Until then, the same call is more likely a late answer than the next day's.
_SAME_CALL_SECONDS = 12 * 3600
#: A task that tried one of these was not a question, so it cannot be done with nothing sent.
_INPUTS = (*PRESSES, *TYPING, *OPENING, "routine")


@dataclass
class Progress:
    """A task's state. It is stored while the task waits or is held up, so that the same call goes on from there."""

    #: What the same call finds it by.
    key: str
    #: The name under which its actions are traced.
    run: str
    history: History
    after_entry: int
    kind: RunKind = "task"
    steps: list[Result] = field(default_factory=list)
    #: What the model is to be told with the next screen.
    told: list[str] = field(default_factory=list)
    #: The actions of the latest move that are still to be made, and the screen that the first was chosen on.
    due: list[Action] = field(default_factory=list)
    due_on: Observation | None = None
    #: The call of a routine that is still to be made, or that waits for the owner.
    due_routine: tuple[str, dict[str, Any]] | None = None
    #: The model's question, while the user has not answered it.
    question: str = ""
    #: A claim of success has gone back to the model.
    was_doubted: bool = False
    calls: int = 0
    model_seconds: float = 0
    #: Without the waits for the owner.
    seconds: float = 0
    #: Why it will not become a routine.
    unteachable: str = ""
    #: Its last entry in the trace reads the answer to its question.
    ends_with_a_read: bool = False
    #: It was kept too long ago to go on.
    has_lapsed: bool = False

    @property
    def touched(self) -> bool:
        return any(step.touched for step in self.steps)

    def begin(self, home: Home, serial: str, *, restart: bool) -> None:
        """Marks the task as under way. Raises if its last attempt sent something risky and did not finish."""
        table = home.store.unfinished_tasks
        key = home.cipher.digest(serial, self.key)
        for each, (at, run) in table.all().items():
            if time.time() - at > _SAME_CALL_SECONDS:
                table.set(each, None)
            elif each == key and not restart and (risky := _risky_in(home, run, self.kind)):
                raise RunUnfinished(
                    f"The last attempt at this task did not finish, and starting again may repeat this: {risky}",
                    "Look at the phone. If that is meant, give the task with --restart, or restart=True in Python.",
                )
        table.set(key, (time.time(), self.run))

    def note_routine(self, home: Home, serial: str, run: str) -> None:
        """A routine's input is traced under its own run. If any was risky, starting the task again would repeat it."""
        if first_risky(home.trace.of_run(run, "routine")):
            home.store.unfinished_tasks.set(home.cipher.digest(serial, self.key), (time.time(), run))

    def mark_finished(self, home: Home, serial: str) -> None:
        home.store.unfinished_tasks.set(home.cipher.digest(serial, self.key), None)

    def hear(self, home: Home, answer: str) -> None:
        self.question = ""
        self.unteachable = "It depended on an answer from the user."
        self.told.append(told_of(home, answer))

    def walk(self, gate: Gate, last: Screen) -> Walk:
        """Its own steps, with those of its routines and of the owner."""
        entries = gate.home.trace.since(gate.serial, self.after_entry)
        own = [each for each in entries if each.run == self.run or each.run_kind == "routine" or each.verb == "by_hand"]
        walk = Walk(steps_of(gate.home, own), last, installed=gate.apps())
        return replace(walk, counts_signing_in=ends_with_signing_in(self.history.task, walk.seen))

    def overruled(self, home: Home, claim: Claim) -> Result | None:
        """How the task ends where the model gave up, or the gate knows better than its claim."""
        said = home.scrubber().text(claim.message)
        if error := _last_grave_error(self.steps) or (
            claim.is_success and not self.touched and _last_failed_input(self.steps)
        ):
            result = self.stopped(home, error)
            result.notes.append(f"The model then said: {quote(said)}")
            return result
        return None if claim.is_success else self.stopped(home, TaskFailed(f"The model gave up: {said}"))

    def finished(self, home: Home, claim: Claim, *, is_checked: bool) -> Result:
        steps = self.steps
        result = self.ended("done", home.scrubber().text(claim.message))
        if is_checked and claim.evidence:
            result.task = {
                "evidence": home.scrubber().text(claim.evidence),
                **({"gone": True} if claim.is_gone else {}),
            }
        if steps and steps[-1].error:
            self.unteachable = "Its last step failed."
            result.notes.append(f"That is the model's word, and its last step had failed: {steps[-1].message}")
        elif not (result.touched or is_checked):
            result.notes.append("That is the model's word: nothing was sent to the phone.")
        result.notes += [f"On the way, a step was {step.status}: {step.message}" for step in steps if _is_grave(step)]
        return result

    def stopped(self, home: Home, error: PhonewrightError) -> Result:
        writes = [step for step in self.steps if step.touched]
        is_in_doubt = error.status == "failed" and bool(writes) and writes[-1].status == "unknown"
        result = self.ended("unknown" if is_in_doubt else error.status, error.message)
        result.error = error
        if is_in_doubt:
            result.notes.append("The last input may have happened. Look at the screen before acting again.")
        if risky := first_risky(home.trace.of_run(self.run, self.kind)):
            result.notes.append(f"Before it stopped, it did this: {risky}")
        return result

    def ended(self, status: Status, message: str) -> Result:
        return Result(status, "task", message, self.touched, steps=list(self.steps))

    def keep(self, home: Home, serial: str) -> None:
        stored = vars(self) | {
            "history": asdict(self.history),
            "steps": [step.to_stored() for step in self.steps],
            "due": [action.model_dump(mode="json", exclude_none=True) for action in self.due],
            "due_on": self.due_on and home.screens.keep(self.due_on.screen),
        }
        # It holds whatever the model has typed.
        sealed = home.cipher.seal(json.dumps(stored)).decode()
        home.store.paused_tasks.set(home.cipher.digest(serial, self.key), PausedTask(time.time(), sealed))

    @classmethod
    def take(cls, home: Home, serial: str, key: str) -> Self | None:
        """Removes and returns the one that is kept under this key for this phone."""
        with home.store.transaction():
            paused = home.store.paused_tasks.all()
            key = home.cipher.digest(serial, key)
            old = {each for each in paused if time.time() - paused[each].at > _SAME_CALL_SECONDS}
            for each in {key, *old}:
                home.store.paused_tasks.set(each, None)
        if key not in paused.keys() - old:
            return None
        stored = json.loads(home.cipher.unseal(paused[key].sealed.encode()))
        screen = home.screens.load(stored["due_on"])
        progress = cls(**stored)
        progress.history = TypeAdapter(History).validate_python(stored["history"])
        progress.steps = list(map(Result.from_stored, stored["steps"]))
        progress.due = list(map(parse_action, stored["due"]))
        progress.due_on = Observation(screen) if screen else None
        if stored["due_on"] and screen is None:
            progress.due = []
            progress.told.append("That was not carried out. Look again.")
        progress.has_lapsed = time.time() - paused[key].at > _PAUSE_SECONDS
        return progress


def _risky_in(home: Home, run: str, kind: RunKind) -> str:
    return first_risky([*home.trace.of_run(run, kind), *home.trace.of_run(run, "routine")])


def _is_grave(step: Result) -> bool:
    return step.status in ("refused", "unknown")


def _last_grave_error(steps: list[Result]) -> PhonewrightError | None:
    """Unless the model has got on since. Going back or home is not getting on."""
    latest = takewhile(lambda step: step.error or step.action == "key" or not step.touched, reversed(steps))
    return next((step.error for step in latest if _is_grave(step)), None)


def _last_failed_input(steps: list[Result]) -> PhonewrightError | None:
    return next((step.error for step in reversed(steps) if step.error and step.action in _INPUTS), None)
