"""How a task ends. The model's word that it is done counts only if the gate does not know better."""

from itertools import takewhile

from phonewright.agent.progress import Progress
from phonewright.errors import PhonewrightError, Status, TaskFailed
from phonewright.gate import Home, Result
from phonewright.routines.steps import OPENING, PRESSES, TYPING, first_risky
from phonewright.screen import quote

#: A task that tried one of these was not a question, so it cannot be done with nothing sent.
_DEEDS = (*PRESSES, *TYPING, *OPENING)


def finished(home: Home, progress: Progress, closing: str, *, says_done: bool) -> Result:
    closing = home.scrubber().text(closing)
    steps = progress.steps
    if error := _last_grave_error(steps) or (says_done and _failure_with_nothing_sent(steps)):
        result = stopped(home, progress, error)
        result.notes.append(f"The model then said: {quote(closing)}")
        return result
    if not says_done:
        return stopped(home, progress, TaskFailed(f"The model gave up: {closing}"))
    result = ended(progress, "done", closing)
    if steps and steps[-1].error:
        progress.unteachable = "Its last step failed."
        result.notes.append(f"That is the model's word, and its last step had failed: {steps[-1].message}")
    elif not result.touched:
        result.notes.append("That is the model's word: nothing was sent to the phone.")
    result.notes += [f"On the way, a step was {step.status}: {step.message}" for step in steps if _is_grave(step)]
    return result


def stopped(home: Home, progress: Progress, error: PhonewrightError) -> Result:
    writes = [step for step in progress.steps if step.touched]
    is_in_doubt = error.status == "failed" and bool(writes) and writes[-1].status == "unknown"
    result = ended(progress, "unknown" if is_in_doubt else error.status, error.message)
    result.error = error
    if is_in_doubt:
        result.notes.append("The last input may have happened. Look at the screen before acting again.")
    if risky := first_risky(home.trace.of_run(progress.run, progress.kind)):
        result.notes.append(f"Before it stopped, it did this: {risky}")
    return result


def ended(progress: Progress, status: Status, message: str) -> Result:
    steps = list(progress.steps)
    return Result(status, "task", message, any(step.touched for step in steps), steps=steps)


def _is_grave(step: Result) -> bool:
    return step.status in ("refused", "unknown")


def _last_grave_error(steps: list[Result]) -> PhonewrightError | None:
    """Unless the model has got on since. Going back or home is not getting on."""
    latest = takewhile(lambda step: step.error or step.action == "key" or not step.touched, reversed(steps))
    return next((step.error for step in latest if _is_grave(step)), None)


def _failure_with_nothing_sent(steps: list[Result]) -> PhonewrightError | None:
    if any(step.touched for step in steps):
        return None
    return next((step.error for step in reversed(steps) if step.error and step.action in _DEEDS), None)
