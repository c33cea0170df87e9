import secrets
from collections.abc import Callable
from dataclasses import dataclass

from phonewright.agent.conversation import History
from phonewright.agent.loop import Loop, Setup
from phonewright.agent.progress import Progress
from phonewright.agent.stale_screen import StaleScreenCheck
from phonewright.errors import PhonewrightError, RoutineError, TaskFailed, UsageError
from phonewright.gate import Gate, Result
from phonewright.gate.results import noting_store_errors
from phonewright.routines.approval import request_approval
from phonewright.routines.heal.failure import is_broken
from phonewright.routines.library import Library
from phonewright.routines.record import learning
from phonewright.routines.replay.history import Runs
from phonewright.routines.replay.resuming import risky_input
from phonewright.routines.replay.start import resume_routine, run_routine
from phonewright.routines.routine import Routine
from phonewright.routines.steps import steps_of
from phonewright.routines.task_pattern import normal
from phonewright.screen import tokens
from phonewright.store import Recording
from phonewright.store.state import TaskCost
from phonewright.textfile import as_saved
from phonewright.tools.routine_tools import RoutineTool, routine_tools

_LONGEST_TASK = 4000
_MOST_ROUTINES = 30


def checked_task(text: str) -> str:
    if not (isinstance(text, str) and 0 < len(text.strip()) <= _LONGEST_TASK):
        raise UsageError(f"A task is a text of 1 to {_LONGEST_TASK} characters.", "Say what the phone should do.")
    return as_saved(text).strip()


@dataclass
class Task:
    """Replays the routine that answers a request, or else gives the request to the model and learns a routine."""

    gate: Gate
    text: str
    setup: Setup
    learns: bool = True
    replays: bool = True
    restart: bool = False
    loop: Loop | None = None

    def __post_init__(self) -> None:
        # A stored secret that is written into the task reaches the model as its name.
        self.text = self.gate.home.scrubber().text(checked_task(self.text))
        self._notes: list[str] = []

    def run(self, idempotency_key: str | None = None) -> Result:
        """Made again while it waits for the owner, the same call goes on from the step that waited."""

        def work(earlier: Result | None) -> Result:
            started = self._start(earlier)
            return self._ended(started.progress, started.run()) if isinstance(started, Loop) else started

        return self._once(work, idempotency_key)

    def step(self) -> Result | None:
        """One move of the model's. Returns a result once the task has ended, or waits for the owner."""
        going_on = Result("done", "task", "")

        def work(_: Result | None) -> Result:
            started = self.loop or self._start(None)
            if not isinstance(started, Loop):
                return started
            if (result := started.step()) is None:
                return going_on
            started.close()
            return self._ended(started.progress, result)

        return None if (result := self._once(work, None)) is going_on else result

    def _once(self, work: Callable[[Result | None], Result], key: str | None) -> Result:
        try:
            return self.gate.once("task", key, ["task", self.text], work, writes=True)
        except PhonewrightError as error:
            steps = self.loop.progress.steps if self.loop else []
            return Result(error.status, "task", error.message, any(step.touched for step in steps), error, steps=steps)

    def _start(self, earlier: Result | None) -> Loop | Result:
        gate = self.gate
        key = normal(self.text).casefold()
        progress = Progress.take(gate.home, gate.serial, key)
        if progress and not (self.restart or progress.has_lapsed):
            self.setup.listener.remark("Going on from where this task stopped.")
        elif earlier and earlier.run:
            return self._as_task(resume_routine(gate, earlier.run["routine"], run_id=earlier.run["id"]))
        elif earlier and earlier.touched:
            raise TaskFailed("The task with this key can no longer go on.", "Start it again with another key.")
        else:
            after_entry = next((entry.id or 0 for entry in gate.home.trace.latest(1)), 0)
            progress = Progress(key, f"task-{secrets.token_hex(4)}", History(self.text), after_entry)
            progress.begin(gate.home, gate.serial, restart=self.restart)
            if learning.asks_for_an_answer(self.text):
                progress.unteachable = "It asks for an answer, which a replay could not give."
            found = learning.routine_for(Library(gate.home, gate.serial), self.text) if self.replays else None
            if found and (replayed := self._replay(*found, progress)):
                return replayed
        will_learn = self.learns and not progress.unteachable
        recording = Recording(gate.serial, progress.run, progress.after_entry) if will_learn else None
        self.loop = Loop(gate, self.setup, progress, StaleScreenCheck(recording), routines=self._routines())
        return self.loop

    def _routines(self) -> list[RoutineTool]:
        """Each request pays for all of them, so of many, those that have the most words of the task."""
        if not self.replays or self.setup.model.dialect != "tools":
            return []
        words = set(tokens(self.text))
        tools = routine_tools(self.gate.home, lambda: self.gate.serial)
        tools.sort(key=lambda tool: -len(words & set(tokens(f"{tool.routine} {tool.description}"))))
        return tools[:_MOST_ROUTINES]

    def _replay(self, routine: Routine, values: dict[str, str], progress: Progress) -> Result | None:
        """None where it broke before doing anything risky, and the model is to go on from there."""
        self.setup.listener.remark(f"Replaying the routine {routine.name}.")
        result = run_routine(self.gate, routine, values, from_the_top=self.restart)
        run = Runs(self.gate.home).get(result.run["id"]) if result.run else None
        if run is None or not is_broken(run) or risky_input(self.gate.home, run):
            return self._as_task(result)
        self.setup.listener.remark(f"{result.message} The model takes over.")
        self._notes.append(result.message)
        progress.steps = [step for step in result.steps if step.touched]
        if progress.steps:
            done = " ".join(step.message for step in progress.steps)
            progress.told.append(f"This much of the task is done already, so do not repeat it: {done}")
            fix = f"phonewright routine fix {routine.name}"
            progress.unteachable = f"A routine did a part of it. `{fix}` mends that one."
        return None

    def _as_task(self, result: Result) -> Result:
        """A routine's result, with the model calls and time that it saved."""
        name = result.run["routine"] if result.run else None
        result.task = {"model_calls": 0, "model_seconds": 0, "routine": name}
        cost = self.gate.home.store.task_costs.get(name) if name and result.status == "done" else None
        if cost and result.run:
            seconds = round(max(0, cost.seconds - self._seconds_of(result.run["id"])), 1)
            result.task["saved"] = {"model_calls": cost.calls, "seconds": seconds}
            saved = f"{cost.calls} model calls and {seconds:g} s"
            result.notes.append(f"That saved {saved}, against the run it was learnt from.")
        return result

    def _seconds_of(self, run_id: str) -> float:
        """A run's time, with that of the runs it resumed and without the waits for the owner."""
        run = Runs(self.gate.home).get(run_id)
        if run is None or run.result is None or run.result.run is None:
            return 0
        waited: float = run.result.run["time"]["waiting_for_owner"]
        return run.result.seconds - waited + self._seconds_of(run.result.run.get("resumes", ""))

    def _ended(self, progress: Progress, result: Result) -> Result:
        if result.status == "done":
            with noting_store_errors(result):
                progress.mark_finished(self.gate.home, self.gate.serial)
        result.seconds = progress.seconds
        result.notes = self._notes + result.notes
        result.task = {"model_calls": progress.calls, "model_seconds": round(progress.model_seconds, 3)}
        if self.learns and result.status == "done" and result.touched:
            try:
                routine = self._learn(progress)
                request = request_approval(self.gate.home, routine, self.gate.serial)
            except PhonewrightError as error:
                result.notes.append(f"It was not kept as a routine. {error.message} {error.remedy}".strip())
            else:
                result.task["draft"] = {
                    "name": routine.name,
                    "version": routine.version,
                    "approval_id": request,
                    "code": routine.code,
                }
                if request:
                    result.notes.append(
                        f"Kept as the draft routine {routine.name}. Once the owner approves it, it needs no model."
                    )
        return self.gate.present(result, whole=True)

    def _learn(self, progress: Progress) -> Routine:
        if progress.unteachable:
            raise RoutineError(progress.unteachable)
        entries = self.gate.home.trace.since(self.gate.serial, progress.after_entry)
        if any(each.touched and each.run != progress.run and each.action["action"] != "by_hand" for each in entries):
            raise RoutineError("Something else used the phone while it waited.")
        own = [entry for entry in entries if entry.run == progress.run]
        if sum(entry.touched and not entry.preparatory for entry in own) < sum(step.touched for step in progress.steps):
            raise RoutineError("Its first steps are no longer in the trace.", "Raise PHONEWRIGHT_TRACE_ENTRIES.")
        routine = learning.learn(self.gate, self.text, steps_of(self.gate.home, own))
        self.gate.home.store.task_costs.set(routine.name, TaskCost(progress.calls, progress.seconds))
        return routine
