"""Replays an approved routine. Each verb goes through the gate, and the first that is not done ends the run."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from phonewright.actions import Observe, Verb
from phonewright.actions.batch import summarise
from phonewright.actions.verbs import Verbs
from phonewright.advice import Advice
from phonewright.errors import CodeFailed, OutcomeUnknown, PhonewrightError, RoutineError, UsageError
from phonewright.gate import POLL_SECONDS, Action, Gate, Result
from phonewright.gate.hooks import ListedRow
from phonewright.gate.redaction import scrub_result
from phonewright.gate.results import noting_store_errors
from phonewright.routines import params, sandbox
from phonewright.routines.builtins import BUILTINS, RUN_ROUTINE, Builtin, Notify, parse_builtin
from phonewright.routines.heal.failure import FAILURES
from phonewright.routines.replay.effects import unseen_input
from phonewright.routines.replay.frames import Frame, Plan
from phonewright.routines.replay.history import Origin, Runs
from phonewright.routines.replay.hooks import ReplayHooks
from phonewright.routines.replay.lessons import learn, report_repairs
from phonewright.routines.replay.reports import Stopwatch
from phonewright.routines.replay.resuming import Resumption, entries_of, risky_input
from phonewright.routines.replay.stopping import StopCheck
from phonewright.routines.routine import checked_name
from phonewright.routines.steps import steps_of
from phonewright.routines.summary import approved_scope
from phonewright.units import counted

_MOST_PRINTED = 4000
_MOST_NOTICES = 20


class _Halt(Exception):
    """A step was not done."""


class Replay(Verbs):
    """One run: it answers the sandbox's calls, stores each as it goes, and reports what was healed."""

    def __init__(
        self,
        gate: Gate,
        plan: Plan,
        values: Mapping[str, Any],
        origin: Origin,
        resumed: Resumption | None = None,
        row: ListedRow | None = None,
    ) -> None:
        self._gate = gate
        self._plan = plan
        self._routine = routine = plan.routine
        self._seconds = plan.seconds
        self._origin = resumed.run.origin if resumed and resumed.run.origin.is_outside else origin
        self._resumed = resumed
        self._runs = Runs(gate.home)
        calls = tuple(each.digest for each in plan.called.values())
        self._scope = replace(approved_scope(routine), calls=calls, takes_consent=not self._origin.is_outside, row=row)
        self._all_hooks: list[ReplayHooks] = []
        #: Each call so far, and those that are under way, the innermost last.
        self._frames = [Frame(gate, plan, routine, values, self._scope, self._all_hooks)]
        self._stack = self._frames[:]
        self._started = time.monotonic()
        self._waited_before = gate.waited
        self._stopwatch = Stopwatch()
        self._earlier_seconds = 0.0
        self._steps: list[Result] = []
        self._past = [*resumed.done, *filter(None, [resumed.skipped])] if resumed else []
        is_same_version = resumed is not None and resumed.run.version == routine.version
        self._patches = list(resumed.patches) if resumed and is_same_version else []
        self._frame.bridged = list(resumed.bridged) if resumed else []
        self._id = ""
        self._calls = 0
        self._notices = 0
        self._printed = ""

    @property
    def _frame(self) -> Frame:
        return self._stack[-1]

    @property
    def _hooks(self) -> ReplayHooks:
        return self._frame.hooks

    @property
    def _line(self) -> int:
        """In the routine that was started."""
        return self._stack[0].line

    def run(self) -> Result:
        gate = self._gate
        resumed = self._resumed
        values = self._hooks.values
        kept = len(resumed.done) if resumed else 0
        self._id = self._runs.begin(
            self._routine, gate.serial, values, self._origin, resumed.run if resumed else None, kept
        )
        value = None
        crash: PhonewrightError | None = None
        try:
            approved = [*self._plan.called.values(), *([] if self._plan.is_trial else [self._routine])]
            stop_check = StopCheck(gate, self._plan.last_stop, approved)
            with gate.sequence(self._id, "routine"), gate.hooked(stop_check), gate.hooked(self._hooks):
                value = sandbox.run(self._routine.code, values, self, self._seconds)
                crash = self._doubt_about_the_end() if self._calls >= len(self._past) else None
        except _Halt:
            pass
        except PhonewrightError as error:
            crash = error
        if self._calls < len(self._past):
            # Nothing was sent, and the run that stopped is still the one to resume.
            self._runs.discard(self._id)
            result = Result.of_error("routine", crash or self._diverged())
            self._warn_of_risky_input(result)
            return result
        result = self._outcome(value, crash)
        with noting_store_errors(result):
            self._warn_of_risky_input(result)
        with noting_store_errors(result):
            report_repairs(gate.home, self._frames, result, heals=self._plan.heals)
        with noting_store_errors(result):
            learn(gate.home, self._frames, result)
        result.seconds = time.monotonic() - self._started
        facts = {"id": self._id, "routine": self._routine.name, "version": self._routine.version}
        facts |= {"skip": True} if resumed and resumed.was_told_to_skip else {}
        facts |= (
            {"calls": {name: each.version for name, each in self._plan.called.items()}} if self._plan.called else {}
        )
        result.seconds += self._earlier_seconds
        report = self._stopwatch.report(result.seconds, gate.waited - self._waited_before)
        result.run = facts | ({"resumes": resumed.run.id} if resumed else {}) | (result.run or {}) | {"time": report}
        with noting_store_errors(result):
            scrub_result(result, gate.home.scrubber())
        gate.present(result, whole=True, with_picture=result.status in ("failed", "unknown"))
        with noting_store_errors(result):
            self._runs.end(self._id, result)
        return result

    def call(self, verb: str, args: tuple[Any, ...], kwargs: dict[str, Any], line: int) -> Any:
        self._frame.line = line
        self._check_time(0)
        try:
            if verb == RUN_ROUTINE:
                return self._run_called(*args, **kwargs)
            outcome = (
                self._do_builtin(parse_builtin(verb, args, kwargs))
                if verb in BUILTINS
                else getattr(self, verb)(*args, **kwargs)
            )
        except (TypeError, UsageError) as error:
            raise CodeFailed(f"Line {line}: {error}", line=line) from None
        return outcome.value if isinstance(outcome, Result) else outcome

    def sleep(self, seconds: float, line: int) -> None:
        self._frame.line = line
        if self._calls >= len(self._past):
            self._check_time(seconds)
            self._gate.sleep(seconds)
            self._stopwatch.add("sleep", line, seconds)

    def print(self, text: str) -> None:
        self._printed = (self._printed + text)[:_MOST_PRINTED]

    def _run_called(self, name: str, /, **given: Any) -> Any:
        """Its calls join this run's, so that resuming goes on inside it. A stop leaves its frame on the stack."""
        if (routine := self._plan.called.get(checked_name(name))) is None or any(
            each.routine is routine for each in self._stack
        ):
            raise UsageError(f"The approved code does not name {name} as a routine that it calls.")
        values = params.bind(routine.code, given)
        self._frames.append(Frame(self._gate, self._plan, routine, values, self._scope, self._all_hooks))
        self._stack.append(self._frames[-1])
        with self._gate.hooked(self._hooks):
            value = sandbox.run(routine.code, values, self, self._seconds)
        picture = self._stack.pop().hooks.picture_before
        self._hooks.picture_before = picture
        return value

    def _do_builtin(self, action: Builtin) -> Result:
        self._notices += isinstance(action, Notify)
        if self._notices > _MOST_NOTICES:
            raise UsageError(f"A run may send {_MOST_NOTICES} notices.", "Join them into one.")
        if self._calls < len(self._past):
            return self._as_before(action)
        call = self._runs.begin_call(self._id, self._calls, action, self._line)
        self._calls += 1
        result = self._carry_out(action)
        result.line = self._line
        self._steps.append(result)
        self._runs.end_call(call, [result], [])
        if result.status != "done":
            raise _Halt
        return result

    def _carry_out(self, action: Builtin) -> Result:
        return action.carry_out(self._gate.home, self._frame.routine.name, self._gate.serial)

    def _do(self, action: Verb) -> Result:
        number = self._calls
        frame = self._frame
        step = self._hooks.begin(action, frame.line, self._gate.last_screen)
        if number < len(self._past):
            return self._as_before(action)
        self._calls += 1
        call = self._runs.begin_call(self._id, number, action, self._line)
        patches = self._patches
        self._patches = []
        self._frames[0].hooks.repairs += patches
        if frame.bridged[:1] == [frame.line]:
            frame.bridged.pop(0)
            self._steps.append(_replaced(action, self._line))
            self._runs.end_call(call, self._steps[-1:], patches)
            return self._steps[-1]
        if (timeout := getattr(action, "timeout", 0)) and timeout > self._time_left():
            action = action.model_copy(update={"timeout": max(0, self._time_left())})
        time_left = self._time_left()
        results = frame.recovery.carry_out(action)
        if step.shortcut and step.shortcut.patch:
            patches = [*patches, step.shortcut]
            self._hooks.repairs.append(step.shortcut)
            if self._plan.heals:
                step.shortcut.state = "unconfirmed"
                frame.bridged = step.shortcut.patch.replaces[1:]
                results[-1] = _replaced(action, self._line)
        last = results[-1]
        if last.touched:
            self._hooks.after_input(self._gate.last_screen)
        if not step.shortcut:
            self._hooks.end(is_done=last.status == "done")
        last.over_budget = self._stopwatch.add(action.action, self._line, time_left - self._time_left(), step.costs)
        for result in results:
            result.line = self._line
        self._steps += results
        with noting_store_errors(last):
            self._runs.end_call(call, results, [*patches, *step.repairs.values()])
        if last.status != "done":
            raise _Halt
        return last

    def _doubt_about_the_end(self) -> OutcomeUnknown | None:
        """A slow app is given time to show the effect of the last input."""
        gate = self._gate
        deadline = time.monotonic() + self._gate.home.settings.find_timeout
        earlier = entries_of(gate.home, self._resumed.run) if self._resumed else []
        while True:
            steps = steps_of(gate.home, [*earlier, *gate.home.trace.of_run(self._id, "routine")])
            if (unseen := unseen_input(steps)) is None:
                return None
            is_last = unseen is next(each for each in reversed(steps) if each.entry.touched)
            if is_last and self._picture_has_changed():
                return None
            if not is_last or time.monotonic() >= deadline or gate.perform(Observe()).error:
                return OutcomeUnknown(
                    f"The screen did not show that this worked: {unseen.entry.message}",
                    "Look at the phone before running it again.",
                )
            time.sleep(POLL_SECONDS)

    def _picture_has_changed(self) -> bool:
        if self._hooks.picture_before is None:
            return False
        from phonewright.screen.images.compare import has_changed
        from phonewright.screen.images.picture import Picture

        with suppress(PhonewrightError):
            return has_changed(Picture.of(self._hooks.picture_before), Picture.of(self._gate.reader.picture()))
        return False

    def _as_before(self, action: Action | Builtin) -> Result:
        """A call that the resumed run has made already gets the answer that it got then."""
        assert self._resumed
        number = self._calls
        call = self._past[self._calls]
        if call.fingerprint != self._runs.fingerprint(action):
            raise self._diverged()
        self._calls += 1
        result = Result("done", call.verb, "Skipped, and taken as done.", value=call.answer, line=self._line)
        if call is self._resumed.skipped:
            result.passed_over = "skipped"
            self._runs.end_call(self._runs.begin_call(self._id, number, action, self._line), [result], [])
            self._steps.append(result)
            return result
        # The report is of the whole run, and not only of what came after the wait.
        self._steps += call.results
        seconds = sum(each.seconds for each in call.results)
        self._stopwatch.add(call.verb, call.line, seconds)
        self._earlier_seconds += seconds
        if isinstance(action, Builtin):
            return result
        # A checkpoint that was passed over confirms nothing.
        if not call.results[-1].passed_over:
            self._hooks.end(is_done=True)
        run = self._resumed.run
        versions = ((run.result and run.result.run) or {}).get("calls", {}) | {run.routine: run.version}
        repairs = self._runs.repairs(run, number)
        if versions.get(self._frame.routine.name) == self._frame.routine.version:
            self._hooks.repairs += repairs
        elif repairs and self._frame.routine.name not in versions:
            self._hooks.earlier_doubt = f"a step of {self._frame.routine.name} was healed before the run was stopped"
        return result

    def _diverged(self) -> RoutineError:
        call = self._past[self._calls]
        return RoutineError(
            f"The run cannot be resumed: where it made a {call.verb} call on line {call.line}, it now does otherwise.",
            "The code has changed before the stop, or goes by the time or by chance. It can only be started again.",
        )

    def _outcome(self, value: Any, crash: PhonewrightError | None) -> Result:
        count = counted(len(self._steps), "step")
        result = summarise("routine", self._steps, f"{self._routine.name} finished: {count}, with no model.")
        if self._resumed and (done := len(self._resumed.done)):
            result.notes.append(f"Went on from step {done + 1} of {self._resumed.run.id}, repeating nothing before it.")
        try:
            result.value = json.loads(json.dumps(value, default=str, skipkeys=True, allow_nan=False))
        except (ValueError, RecursionError):
            result.notes.append("The routine's last value cannot be written as JSON, so it is left out.")
        for step in (each for each in self._steps if each.action in BUILTINS):
            # A caller that shows only the run's value must still pass these on.
            result.notes, step.notes = result.notes + step.notes, []
        result.notes += [f"printed: {line}" for line in self._printed.splitlines()]
        if crash:
            result.status = crash.status
            result.error = crash
        if result.error:
            self._frame.line = (crash.details.get("line") if crash else None) or self._frame.line
            self._describe_stop(result, result.error)
        return result

    def _warn_of_risky_input(self, result: Result) -> None:
        """`failed` would say that the run can safely be made again."""
        runs = self._runs.unfinished(self._routine.name, self._gate.serial)
        chain = runs if self._resumed else islice(runs, 1)
        if result.status == "failed" and (risky := risky_input(self._gate.home, *chain)):
            result.status = "unknown"
            result.notes.append(f"Starting again from the top would repeat this: {risky}")

    def _describe_stop(self, result: Result, error: PhonewrightError) -> None:
        frame = self._frame
        source = frame.source(frame.line)
        result.line = self._line or None
        error.details.setdefault("expected", source)
        error.details["source"] = source
        if self._steps and self._steps[-1].error is error and self._steps[-1].action not in BUILTINS:
            step = self._hooks.step
            selector = step.missed[0] if step.missed else next(iter(step.expected), None)
            error.details |= {"selector": selector.to_json()} if selector else {}
        within = "".join(f", in {each.routine.name} at line {each.line}" for each in self._stack[1:])
        if within:
            error.details["in_routine"] = frame.routine.name
        result.message = (
            f"{self._routine.name} stopped{f' at line {self._line}{within}: {source}' if self._line else '.'}"
        )
        # Given the same answers, code that failed would fail again.
        if self._calls > 1 and result.status != "refused" and not isinstance(error, OutcomeUnknown | CodeFailed):
            result.notes.append(Advice.RESUME(routine=self._routine.name))
        if isinstance(error, FAILURES) and not any(each.patch for each in self._hooks.repairs):
            result.notes.append(Advice.FIX(routine=frame.routine.name))

    def _time_left(self) -> float:
        return self._seconds - (time.monotonic() - self._started - (self._gate.waited - self._waited_before))

    def _check_time(self, needed: float) -> None:
        if self._time_left() <= needed:
            raise sandbox.out_of_time(self._seconds)


def _replaced(action: Action, line: int) -> Result:
    return Result("done", action.action, "Done another way.", line=line, passed_over="replaced")
