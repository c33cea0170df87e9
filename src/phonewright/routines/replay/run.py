"""Replays an approved routine. Each verb goes through the gate, and the first that is not done ends the run."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from phonewright.actions import Observe, Verb
from phonewright.actions.batch import summarise
from phonewright.actions.verbs import Verbs
from phonewright.advice import Advice
from phonewright.errors import OutcomeUnknown, PhonewrightError, RoutineError, UsageError
from phonewright.gate import POLL_SECONDS, Action, Gate, Result
from phonewright.gate.redaction import scrub_result
from phonewright.gate.results import noting_store_errors
from phonewright.routines import sandbox
from phonewright.routines.approval import offer_repair
from phonewright.routines.heal.failure import FAILURES
from phonewright.routines.heal.recovery import Recovery
from phonewright.routines.library import Library
from phonewright.routines.replay.effects import unseen_input
from phonewright.routines.replay.history import Runs
from phonewright.routines.replay.hooks import ReplayHooks
from phonewright.routines.replay.reports import Stopwatch
from phonewright.routines.replay.resuming import Resumption, entries_of, risky_input
from phonewright.routines.routine import Routine
from phonewright.routines.steps import steps_of
from phonewright.units import counted

_MOST_PRINTED = 4000
_HEAL_NOTES = {
    "confirmed": "Healed line {line}: {message}.",
    "unconfirmed": "Healed line {line}: {message}. No checkpoint came after it to confirm that.",
    "doubted": "Healed line {line}: {message}. The next checkpoint failed, so that may have been the wrong thing.",
    "proposed": "Line {line} has changed: {message}.",
}


class _Halt(Exception):
    """A step was not done."""


class Replay(Verbs):
    """One run: it answers the sandbox's calls, stores each as it goes, and reports what was healed."""

    def __init__(
        self,
        gate: Gate,
        routine: Routine,
        values: Mapping[str, Any],
        seconds: float,
        *,
        heals: bool,
        resumed: Resumption | None = None,
    ) -> None:
        self._gate = gate
        self._routine = routine
        self._seconds = seconds
        self._heals = heals
        self._resumed = resumed
        self._library = Library(gate.home)
        self._runs = Runs(gate.home)
        memory = self._library.memory(routine)
        settle_seconds = gate.home.settings.settle_timeout
        self._hooks = ReplayHooks(routine, memory, values, settle_seconds, heals=heals)
        self._recovery = Recovery(gate, self._hooks, heals=heals)
        self._started = time.monotonic()
        self._waited_before = gate.waited
        self._stopwatch = Stopwatch()
        self._earlier_seconds = 0.0
        self._steps: list[Result] = []
        self._past = [*resumed.done, *filter(None, [resumed.skipped])] if resumed else []
        is_same_version = resumed is not None and resumed.run.version == routine.version
        self._patches = list(resumed.patches) if resumed and is_same_version else []
        self._bridged = list(resumed.bridged) if resumed else []
        self._id = ""
        self._calls = 0
        self._line = 0
        self._printed = ""

    def run(self) -> Result:
        gate = self._gate
        resumed = self._resumed
        values = self._hooks.values
        kept = len(resumed.done) if resumed else 0
        self._id = self._runs.begin(self._routine, gate.serial, values, resumed.run if resumed else None, kept)
        value = None
        crash: PhonewrightError | None = None
        try:
            with gate.sequence(self._id, "routine"), gate.hooked(self._hooks):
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
            self._report_repairs(result)
        with noting_store_errors(result):
            self._learn(result)
        result.seconds = time.monotonic() - self._started
        facts = {"id": self._id, "routine": self._routine.name, "version": self._routine.version}
        facts |= {"skip": True} if resumed and resumed.was_told_to_skip else {}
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
        self._line = line
        self._check_time(0)
        try:
            outcome = getattr(self, verb)(*args, **kwargs)
        except (TypeError, UsageError) as error:
            raise RoutineError(f"Line {line}: {error}", line=line) from None
        return outcome.value if isinstance(outcome, Result) else outcome

    def sleep(self, seconds: float, line: int) -> None:
        self._line = line
        if self._calls >= len(self._past):
            self._check_time(seconds)
            self._gate.sleep(seconds)
            self._stopwatch.add("sleep", line, seconds)

    def print(self, text: str) -> None:
        self._printed = (self._printed + text)[:_MOST_PRINTED]

    def _do(self, action: Verb) -> Result:
        number = self._calls
        step = self._hooks.begin(action, self._line, self._gate.last_screen)
        if number < len(self._past):
            return self._as_before(action)
        self._calls += 1
        call = self._runs.begin_call(self._id, number, action, self._line)
        patches = self._patches
        self._patches = []
        self._hooks.repairs += patches
        if self._bridged[:1] == [self._line]:
            self._steps.append(_replaced(action, self._bridged.pop(0)))
            self._runs.end_call(call, self._steps[-1:], patches)
            return self._steps[-1]
        if (timeout := getattr(action, "timeout", 0)) and timeout > self._time_left():
            action = action.model_copy(update={"timeout": max(0, self._time_left())})
        time_left = self._time_left()
        results = self._recovery.carry_out(action)
        if step.shortcut and step.shortcut.patch:
            patches = [*patches, step.shortcut]
            self._hooks.repairs.append(step.shortcut)
            if self._heals:
                step.shortcut.state = "unconfirmed"
                self._bridged = step.shortcut.patch.replaces[1:]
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

    def _as_before(self, action: Action) -> Result:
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
        # A checkpoint that was passed over confirms nothing.
        if not call.results[-1].passed_over:
            self._hooks.end(is_done=True)
        if self._resumed.run.version == self._routine.version:
            self._hooks.repairs += self._runs.repairs(self._resumed.run, number)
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
        result.notes += [f"printed: {line}" for line in self._printed.splitlines()]
        if crash:
            result.status = crash.status
            result.error = crash
        if result.error:
            self._describe_stop(result, result.error, (crash.details.get("line") if crash else None) or self._line)
        return result

    def _warn_of_risky_input(self, result: Result) -> None:
        """`failed` would say that the run can safely be made again."""
        runs = self._runs.unfinished(self._routine.name, self._gate.serial)
        chain = runs if self._resumed else islice(runs, 1)
        if result.status == "failed" and (risky := risky_input(self._gate.home, *chain)):
            result.status = "unknown"
            result.notes.append(f"Starting again from the top would repeat this: {risky}")

    def _describe_stop(self, result: Result, error: PhonewrightError, line: int) -> None:
        source = "".join(self._routine.code.split("\n")[line - 1 : line]).strip() if line else ""
        result.line = line or None
        error.details.setdefault("expected", source)
        error.details["source"] = source
        if self._steps and self._steps[-1].error is error:
            step = self._hooks.step
            selector = step.missed[0] if step.missed else next(iter(step.expected), None)
            error.details |= {"selector": selector.to_json()} if selector else {}
        result.message = f"{self._routine.name} stopped{f' at line {line}: {source}' if line else '.'}"
        if self._calls > 1 and result.status != "refused" and not isinstance(error, OutcomeUnknown):
            result.notes.append(Advice.RESUME(routine=self._routine.name))
        if isinstance(error, FAILURES) and not any(each.patch for each in self._hooks.repairs):
            result.notes.append(Advice.FIX(routine=self._routine.name))

    def _report_repairs(self, result: Result) -> None:
        repairs = self._hooks.repairs
        scrubber = self._gate.home.scrubber()
        result.run = {"heals": [each.report() | {"message": scrubber.text(each.message)} for each in repairs]}
        result.notes += dict.fromkeys(_HEAL_NOTES[each.state].format(**each.report()) for each in repairs)
        # A heal that no checkpoint bore out is offered only where the run went on to its end, or never acted on it.
        sound = {"confirmed", "unconfirmed" if result.status == "done" else "", "" if self._heals else "proposed"}
        if offered := [each for each in repairs if each.state in sound and (each.new or each.patch)]:
            offer = result.run["repair"] = offer_repair(self._gate.home, self._routine, self._hooks.memory, offered)
            result.notes.append(
                f"Version {offer['version']} has the repair, and is not used until the owner approves it."
            )

    def _learn(self, result: Result) -> None:
        if result.status == "done" and self._hooks.learnt and not self._hooks.repairs:
            self._library.learn(self._routine, self._hooks.learnt)
            result.notes.append("Learnt what its targets look like, so that it can heal when the app changes.")

    def _time_left(self) -> float:
        return self._seconds - (time.monotonic() - self._started - (self._gate.waited - self._waited_before))

    def _check_time(self, needed: float) -> None:
        if self._time_left() <= needed:
            raise sandbox.out_of_time(self._seconds)


def _replaced(action: Action, line: int) -> Result:
    return Result("done", action.action, "Done another way.", line=line, passed_over="replaced")
