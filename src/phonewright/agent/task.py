"""A request in plain language: replayed if a routine answers it, and otherwise given to the model and learnt."""

import secrets
from collections.abc import Callable

from phonewright.agent.history import History
from phonewright.agent.loop import Loop, Setup
from phonewright.agent.progress import Progress
from phonewright.agent.stale_screen import StaleScreenCheck
from phonewright.errors import PhonewrightError, RoutineError, TaskFailed, UsageError
from phonewright.gate import Gate, Result
from phonewright.routines.approval import request_approval
from phonewright.routines.heal.failure import is_broken
from phonewright.routines.library import Library
from phonewright.routines.record import learning
from phonewright.routines.replay.history import Runs
from phonewright.routines.replay.resuming import risky_input
from phonewright.routines.replay.start import resume_routine, run_routine
from phonewright.routines.routine import Routine
from phonewright.routines.steps import first_risky, steps_of
from phonewright.routines.task_pattern import normal
from phonewright.store.recordings import Recording
from phonewright.store.state import TaskCost
from phonewright.textfile import as_saved

_LONGEST_TASK = 4000


def checked_task(text: str) -> str:
    if not (isinstance(text, str) and 0 < len(text.strip()) <= _LONGEST_TASK):
        raise UsageError(f"A task is a text of 1 to {_LONGEST_TASK} characters.", "Say what the phone should do.")
    return as_saved(text).strip()


class Task:
    def __init__(
        self, gate: Gate, text: str, setup: Setup, *, learns: bool = True, replays: bool = True, restart: bool = False
    ) -> None:
        self._gate = gate
        self._setup = setup
        self._learns = learns
        self._replays = replays
        self._restart = restart
        # A stored secret that is written into the task reaches the model as its name.
        self._text = gate.home.scrubber().text(checked_task(text))
        self._notes: list[str] = []
        self.loop: Loop | None = None

    def run(self, idempotency_key: str | None = None) -> Result:
        """Made again while it waits for the owner, the same call goes on from the step that waited."""

        def work(earlier: Result | None) -> Result:
            started = self._start(earlier)
            return self._ended(started, started.run()) if isinstance(started, Loop) else started

        return self._held(work, idempotency_key)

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
            return self._ended(started, result)

        return None if (result := self._held(work, None)) is going_on else result

    def _held(self, work: Callable[[Result | None], Result], key: str | None) -> Result:
        try:
            return self._gate.once("task", key, ["task", self._text], work, writes=True)
        except PhonewrightError as error:
            steps = self.loop.progress.steps if self.loop else []
            return Result(error.status, "task", error.message, any(step.touched for step in steps), error, steps=steps)

    def _start(self, earlier: Result | None) -> Loop | Result:
        gate = self._gate
        key = normal(self._text).casefold()
        progress = Progress.take(gate.home, gate.serial, key)
        if progress and not (self._restart or progress.has_lapsed):
            self._setup.listener.remark("Going on from where this task stopped.")
        elif earlier and earlier.run:
            return self._as_task(resume_routine(gate, earlier.run["routine"], run_id=earlier.run["id"]))
        elif earlier and earlier.touched:
            raise TaskFailed("The task with this key can no longer go on.", "Start it again with another key.")
        elif progress and not self._restart and (risky := first_risky(gate.home.trace.of_run(progress.run, "task"))):
            raise TaskFailed(
                f"This task stopped too long ago to go on, and starting again may repeat this: {risky}",
                "If that is meant, give the task once more.",
            )
        else:
            latest = gate.home.trace.latest(1)
            progress = Progress(
                key, f"task-{secrets.token_hex(4)}", History(self._text), (latest and latest[0].id) or 0
            )
            if learning.asks_for_an_answer(self._text):
                progress.unteachable = "It asks for an answer, which a replay could not give."
            found = learning.routine_for(Library(gate.home), self._text) if self._replays else None
            if found and (replayed := self._replay(*found, progress)):
                return replayed
        will_learn = self._learns and not progress.unteachable
        recording = Recording(gate.serial, progress.run, progress.after_entry) if will_learn else None
        self.loop = Loop(gate, self._setup, progress, StaleScreenCheck(recording))
        return self.loop

    def _replay(self, routine: Routine, values: dict[str, str], progress: Progress) -> Result | None:
        """None where it broke before doing anything risky, and the model is to go on from there."""
        runs = Runs(self._gate.home)
        self._setup.listener.remark(f"Replaying the routine {routine.name}.")
        result = run_routine(self._gate, routine, values, from_the_top=self._restart)
        run = runs.get(result.run["id"]) if result.run else None
        if run is None or not is_broken(run) or risky_input(self._gate.home, run):
            return self._as_task(result)
        self._setup.listener.remark(f"{result.message} The model takes over.")
        self._notes.append(result.message)
        progress.steps = [step for step in result.steps if step.touched]
        if progress.steps:
            done = " ".join(step.message for step in progress.steps)
            progress.told.append(f"This much of the task is done already, so do not repeat it: {done}")
            progress.unteachable = (
                f"A routine did a part of it. `phonewright routine fix {routine.name}` mends that one."
            )
        return None

    def _as_task(self, result: Result) -> Result:
        """A routine's result, with what it saved."""
        name = result.run["routine"] if result.run else None
        result.task = {"model_calls": 0, "model_seconds": 0, "routine": name}
        cost = self._gate.home.store.task_costs.get(name) if name and result.status == "done" else None
        if cost and result.run:
            seconds = round(max(0, cost.seconds - self._seconds_of(result.run["id"])), 1)
            result.task["saved"] = {"model_calls": cost.calls, "seconds": seconds}
            result.notes.append(
                f"That saved {cost.calls} model calls and {seconds:g} s, against the run it was learnt from."
            )
        return result

    def _seconds_of(self, run_id: str) -> float:
        """With those of the runs that it went on from, and without the waits for the owner."""
        run = Runs(self._gate.home).get(run_id)
        if run is None or run.result is None or run.result.run is None:
            return 0
        facts = run.result.run
        return float(
            run.result.seconds - facts["time"]["waiting_for_owner"] + self._seconds_of(facts.get("resumes", ""))
        )

    def _ended(self, loop: Loop, result: Result) -> Result:
        progress = loop.progress
        result.seconds = progress.seconds
        result.notes = self._notes + result.notes
        result.task = {"model_calls": progress.calls, "model_seconds": round(progress.model_seconds, 3)}
        if self._learns and result.status == "done" and result.touched:
            try:
                routine = self._learn(progress)
                request = request_approval(self._gate.home, routine)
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
                    approve = f"phonewright routine approve {routine.name}"
                    result.notes.append(f"Kept as a draft routine. Next time it needs no model, after: {approve}")
        return self._gate.present(result, whole=True)

    def _learn(self, progress: Progress) -> Routine:
        if progress.unteachable:
            raise RoutineError(progress.unteachable)
        entries = self._gate.home.trace.since(self._gate.serial, progress.after_entry)
        if any(
            entry.touched and entry.run != progress.run and entry.action["action"] != "by_hand" for entry in entries
        ):
            raise RoutineError("Something else used the phone while it waited.")
        own = [entry for entry in entries if entry.run == progress.run]
        if sum(entry.touched and not entry.preparatory for entry in own) < sum(step.touched for step in progress.steps):
            raise RoutineError("Its first steps are no longer in the trace.", "Raise PHONEWRIGHT_TRACE_ENTRIES.")
        routine = learning.learn(self._gate, self._text, steps_of(self._gate.home, own))
        self._gate.home.store.task_costs.set(routine.name, TaskCost(progress.calls, progress.seconds))
        return routine
