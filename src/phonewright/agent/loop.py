"""The one loop of both dialects: look, ask the model, and take its move to the gate."""

import json
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from phonewright.actions import Observe, Pressing
from phonewright.agent import finishing
from phonewright.agent.claims import ClaimCheck
from phonewright.agent.console import Listener
from phonewright.agent.conversation import (
    Claim,
    EndpointDown,
    Exchange,
    Move,
    Observation,
    Reply,
    TakesNoPictures,
    TooLong,
    Unusable,
    tokens_in,
)
from phonewright.agent.dialects.autoglm import AutoGlmDialect
from phonewright.agent.dialects.tools import ToolDialect
from phonewright.agent.model import Model
from phonewright.agent.observer import NO_PICTURES, Observer
from phonewright.agent.progress import Progress
from phonewright.agent.stale_screen import StaleScreenCheck
from phonewright.errors import (
    DeviceBusy,
    DeviceUnavailable,
    ModelError,
    Pending,
    PhonewrightError,
    QuestionOpen,
    RoutineError,
    TaskFailed,
    UsageError,
)
from phonewright.gate import Action, Gate, Result
from phonewright.screen import Screen, element_at, element_line, quote
from phonewright.screen.images import pixels
from phonewright.tools.routine_tools import RoutineTool
from phonewright.tools.tool import checked
from phonewright.units import counted

if TYPE_CHECKING:
    from phonewright.agent.endpoint import Endpoint

#: Nothing that the model could do next would get past these.
_FATAL_CODES = (
    *("pending", "denied", "observe_only", "budget_spent", "bad_policy"),
    *("device_unavailable", "device_busy", "store", "internal", "idempotency_key_reused"),
)
#: These pass: the owner hands the phone back, the cable is plugged in again, the endpoint comes back.
_HOLD_UPS = (DeviceBusy, DeviceUnavailable, EndpointDown)
_MOST_UNUSABLE = 3
_MOST_REFUSALS = 3
_MOST_SHRINKINGS = 12
#: How often a move is made on one screen before the model is warned. Next time, the task ends.
_MOST_REPEATS = 2
_MOST_WAITS = 6
_CLOCK = re.compile(r"\d{1,2}(:\d\d)+")
_GRID = 60


@dataclass(frozen=True)
class Setup:
    """The model that a task uses, its most steps, and who is told of its progress."""

    model: Model
    max_steps: int = 100
    listener: Listener = field(default_factory=Listener)
    #: Puts the model's question to the user. With no answer, the task waits for one.
    ask: Callable[[str], str | None] = lambda _: None

    def __post_init__(self) -> None:
        if not (isinstance(self.max_steps, int) and self.max_steps >= 1):
            raise UsageError(f"The most steps is {self.max_steps!r}.", "Give a whole number, from 1 up.")


@dataclass
class Loop:
    """Looks at the screen, asks the model for a move, and takes it to the gate, until the task ends."""

    gate: Gate
    setup: Setup
    progress: Progress
    stale_check: StaleScreenCheck
    #: Where this says so, the task is over without the model's word.
    has_arrived: Callable[[Screen], bool] | None = None
    routines: Sequence[RoutineTool] = ()
    #: The latest step's move, and whether all of it was carried out.
    move: Move | None = None
    went_well: bool = False

    def __post_init__(self) -> None:
        model = self.setup.model
        # A secret that is written into a prompt file reaches the model as its name, as one in the task does.
        prompt = model.system_prompt and self.gate.home.scrubber().text(model.system_prompt)
        dialect = AutoGlmDialect if model.dialect == "autoglm" else ToolDialect
        secret_names = [secret.name for secret in self.gate.home.vault.all()]
        model = replace(model, system_prompt=prompt)
        self.dialect = dialect(model, self.progress.history, secret_names, self.routines, self.has_arrived is not None)
        self._observer = Observer(self.gate, self.dialect, self._perform)
        self._loop_detector = LoopDetector()
        self._tokens = model.context_tokens
        self._unusable = 0

    def run(self) -> Result:
        with closing(self):
            while (result := self.step()) is None:
                pass
        return result

    def close(self) -> None:
        if "_endpoint" in vars(self):
            vars(self).pop("_endpoint").close()

    def messages(self) -> list[dict[str, Any]]:
        """The conversation so far, without its pictures."""
        return list(self.dialect.request(Observation(Screen((), (0, 0))), self._tokens)["messages"])

    def step(self) -> Result | None:
        """One move. Returns a result once the task has ended, or waits for the owner. The gate must be held."""
        started = time.monotonic()
        waited = self.gate.waited
        try:
            with self.gate.sequence(self.progress.run, self.progress.kind), self.gate.hooked(self.stale_check):
                result = self._step()
        except PhonewrightError as error:
            result = self.progress.stopped(self.gate.home, error)
        self.progress.seconds += time.monotonic() - started - (self.gate.waited - waited)
        if result:
            self._keep_if_it_can_go_on(result)
        return result

    def _keep_if_it_can_go_on(self, result: Result) -> None:
        """Stores a task that waits or was held up. Started afresh, it would repeat what it has sent."""
        if result.touched and result.status == "failed" and isinstance(result.error, _HOLD_UPS):
            self.progress.due = []
            self.progress.due_routine = None
            self.progress.told.append("The task was held up here, so look at the screen afresh.")
            result.notes.append("Within an hour, the same command goes on from here; --restart starts again.")
        elif not isinstance(result.error, Pending | QuestionOpen):
            return
        self.progress.keep(self.gate.home, self.gate.serial)

    def _step(self) -> Result | None:
        progress = self.progress
        wants_picture = bool(self.move and self.move.wants_picture)
        self.went_well = False
        if progress.question:
            self._put_the_question()
        if not (progress.due or progress.due_routine):
            if progress.calls >= self.setup.max_steps:
                message = f"The task was not finished in {progress.calls} steps."
                raise TaskFailed(message, "Raise --max-steps, or split it.", max_steps=progress.calls)
            observation = self._observer.look(progress.told, wants_picture=wants_picture)
            move = self._next_move(observation)
            self.move = move
            if move is None or self._is_repeating(observation, move):
                # What is painted out of the next picture goes by the tree, which is as old as the model's thinking.
                self._perform(Observe())
                return None
            if move.claim:
                return self._finish(move.claim, observation.screen)
            progress.question = move.question
            progress.due = list(map(self._with_caution, move.actions))
            progress.due_on = observation
            progress.due_routine = move.routine
            progress.told += filter(None, [move.remark])
            # This also makes the gate read the screen again before it acts.
            self.gate.sleep(move.wait_seconds)
            if not (move.actions or move.routine):
                self._perform(Observe())
        self.went_well = self._run_routine(*progress.due_routine) if progress.due_routine else self._perform_due()
        screen = self.gate.last_screen
        has_arrived = self.has_arrived and self.went_well and screen and self.has_arrived(screen)
        return progress.ended("done", "The routine can go on.") if has_arrived else None

    def _put_the_question(self) -> None:
        progress = self.progress
        question = self.gate.home.scrubber().text(progress.question)
        if not (answer := (self.setup.ask(question) or "").strip()):
            raise QuestionOpen(
                f"The model asks: {quote(question)}",
                "Within an hour, give the same task with --answer TEXT, or answer= in Python.",
                question=question,
            )
        progress.hear(self.gate.home, answer)
        self._perform(Observe())

    def _finish(self, claim: Claim, screen: Screen) -> Result | None:
        """None where the claim goes back to the model."""
        progress = self.progress
        if overruled := progress.overruled(self.gate.home, claim):
            return overruled
        if self.has_arrived:
            # The routine that goes on from here checks the step.
            return progress.finished(self.gate.home, claim, is_checked=False)
        walk = progress.walk(self.gate, screen)
        check = ClaimCheck(progress.history.task, claim, walk, progress.steps)
        if self.dialect.names_evidence and (doubt := finishing.doubt(self.gate.home, progress, check)):
            self._tell(doubt)
            self._perform(Observe())
            return None
        learns = self.stale_check.recording is not None
        return finishing.accepted(self.gate, progress, check, is_checked=self.dialect.names_evidence, learns=learns)

    def _next_move(self, observation: Observation) -> Move | None:
        progress = self.progress
        exchange = Exchange(self.dialect.shown(observation), "\n".join(progress.told))
        progress.history.exchanges.append(exchange)
        try:
            reply = self._ask(observation)
        except ModelError:
            progress.history.exchanges.pop()
            raise
        progress.told = []
        exchange.answer = self.dialect.answer(reply)
        try:
            move = self.dialect.move(reply, observation)
        except Unusable as unusable:
            self.setup.listener.answered(reply, None)
            self._tell(str(unusable))
            self._unusable += 1
            if self._unusable < _MOST_UNUSABLE:
                return None
            model = self.setup.model
            last = quote((reply.rejection or exchange.answer["content"])[:200])
            raise ModelError(
                f"{self._unusable} replies in a row could not be used. The last was {last}.",
                f"Check that {model.name} speaks the {model.dialect} dialect; --dialect picks one.",
            ) from None
        self._unusable = 0
        exchange.said = move.said
        self.setup.listener.answered(reply, move)
        return move

    def _ask(self, observation: Observation) -> Reply:
        heard = ""
        shrinkings = 0

        def on_text(reasoning: str, text: str) -> None:
            nonlocal heard
            now = (f"{reasoning}\n" if reasoning and text else reasoning) + self.dialect.thinking(text)
            if now.startswith(heard) and now != heard:
                self.setup.listener.thinking(now[len(heard) :])
                heard = now

        self.setup.listener.asking(self.progress.calls + 1)
        while True:
            request = self.dialect.request(observation, self._tokens)
            try:
                reply = self._endpoint.ask(request, on_text, self.setup.listener.remark)
            except TooLong:
                while shrinkings < _MOST_SHRINKINGS and self.dialect.request(observation, self._tokens) == request:
                    self._tokens = self._tokens * 2 // 3
                    shrinkings += 1
                if self.dialect.request(observation, self._tokens) == request:
                    raise
                self.setup.listener.remark("That was too long for the model, so the history is cut shorter.")
            except TakesNoPictures:
                if self.dialect.needs_pictures or observation.png is None:
                    raise
                self._observer.model_takes_pictures = False
                observation = replace(observation, png=None)
                exchange = self.progress.history.exchanges[-1]
                exchange.told = f"{exchange.told}\n{NO_PICTURES}".strip()
                self.setup.listener.remark("The model takes no pictures, so it goes by the text alone.")
            else:
                self.progress.calls += 1
                self.progress.model_seconds += reply.seconds
                return reply

    @cached_property
    def _endpoint(self) -> "Endpoint":
        # Its client takes most of a second to import, which a replay should not pay.
        from phonewright.agent.endpoint import Endpoint

        return Endpoint(self.setup.model)

    def _is_repeating(self, observation: Observation, move: Move) -> bool:
        most = _MOST_WAITS if move.wait_seconds else _MOST_REPEATS
        beyond = self._loop_detector.times_made(observation, move) - most
        if beyond > 1:
            raise TaskFailed(f"The model kept repeating {move.said[:200]}, to no effect.", "Word the task another way.")
        if beyond > 0:
            self._tell("That was not sent: you have done it on this screen already, to no effect. Try another way.")
        return beyond > 0

    def _with_caution(self, action: Action) -> Action:
        is_marked = isinstance(action, Pressing) and self.stale_check.caution and not action.sensitive
        return action.model_copy(update={"sensitive": self.stale_check.caution}) if is_marked else action

    def _perform_due(self) -> bool:
        progress = self.progress
        while progress.due:
            result = self._perform(progress.due[0], progress.due_on)
            if isinstance(result.error, Pending) and not result.touched:
                raise result.error
            progress.told += filter(None, [self._report(result)])
            if result.error:
                if left := len(progress.due) - 1:
                    progress.told.append(f"The {counted(left, 'step')} after it did not run.")
                progress.due = []
                self._stop_if_hopeless(result.error)
                return False
            # The Enter after a text may wait for the owner, and belongs to the screen that the text went to.
            screen = self.gate.last_screen
            progress.due = progress.due[1:]
            progress.due_on = Observation(screen) if screen else None
        return True

    def _run_routine(self, name: str, arguments: dict[str, Any]) -> bool:
        """Made again after a wait for the owner, the same call goes on from the step that waited."""
        progress = self.progress
        self.stale_check.chosen = None
        try:
            if (tool := next((each for each in self.routines if each.name == name), None)) is None:
                raise RoutineError(f"{name} is no longer approved.")
            result = tool.replay(self.gate, checked(tool.arguments, name, arguments))
        except (RoutineError, UsageError) as error:
            result = Result.of_error("routine", error)
        if result.run:
            progress.note_routine(self.gate.home, self.gate.serial, result.run["id"])
            progress.unteachable = "A routine did it, or a part of it."
        if progress.steps and (progress.steps[-1].action, progress.steps[-1].status) == ("routine", "pending"):
            result.touched |= progress.steps.pop().touched
        progress.steps.append(result)
        self.setup.listener.acted(result)
        if isinstance(result.error, Pending):
            raise result.error
        progress.due_routine = None
        progress.told.append(self._report(result))
        if result.error:
            self._stop_if_hopeless(result.error)
        return result.error is None

    def _stop_if_hopeless(self, error: PhonewrightError) -> None:
        refusals = sum(step.status == "refused" for step in self.progress.steps)
        if error.code in _FATAL_CODES or refusals >= _MOST_REFUSALS:
            raise error

    def _perform(self, action: Action, chosen_on: Observation | None = None) -> Result:
        self.stale_check.chosen = (chosen_on, action) if chosen_on else None
        result = self.gate.perform(action)
        if not isinstance(action, Observe):
            # An action that waited for the owner is one step, however often it was tried.
            last = self.progress.steps[-1] if self.progress.steps else None
            if last and last.status == "pending" and not last.touched:
                self.progress.steps.pop()
            self.progress.steps.append(result)
            self.setup.listener.acted(result)
        return result

    def _report(self, result: Result) -> str:
        """AutoGLM was trained on the bare screen, so it is told only what went wrong."""
        if result.status == "done" and self.dialect.needs_pictures:
            return ""
        value = [] if result.value is None else [self._fitted(result.value)]
        return "\n".join([f"{result.status}: {result.error or result.message}", *result.notes, *value])

    def _fitted(self, value: object) -> str:
        """A long list takes at most a third of the context."""
        text = json.dumps(value, ensure_ascii=False)
        most = len(text) * self._tokens // 3 // max(tokens_in(text), 1)
        if len(text) <= most:
            return f"value: {text}"
        share = most * 100 // len(text)
        return f"value: {text[:most]}\nThat is only {share}% of it, so give no total or count of the whole."

    def _tell(self, text: str) -> None:
        self.progress.told.append(text)
        self.setup.listener.remark(text)


class LoopDetector:
    """Counts each move on each screen. A screen that was never seen before is progress, and clears the counts."""

    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._made: Counter[tuple[int, str]] = Counter()

    def times_made(self, observation: Observation, move: Move) -> int:
        """How often this move has been made on this screen, this time included."""
        screen = observation.screen
        drawn = pixels.bands(observation.png) if observation.png and screen.gap else []
        look = hash((screen.app, screen.activity, *(_CLOCK.sub("", element_line(e)) for e in screen.elements), *drawn))
        if look not in self._seen:
            self._seen.add(look)
            self._made.clear()
        gist = "wait" if move.wait_seconds else " ".join(_gist(observation, each) for each in move.actions) or move.said
        self._made[look, gist] += 1
        return self._made[look, gist]


def _gist(observation: Observation, action: Action) -> str:
    """A few pixels to one side is the same tap."""
    given = action.model_dump(exclude={"sensitive", "seconds"})
    for name in ("at", "start", "end"):
        if point := given.get(name):
            control = element_at(observation.screen, point) if name == "at" and not observation.screen.gap else None
            given[name] = control.index if control else [each // _GRID for each in point]
    return repr(given)
