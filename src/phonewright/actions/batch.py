"""Several actions in a row, with the phone held throughout."""

import secrets
import time
from collections.abc import Sequence

from phonewright.actions.base import Verb, parse_action
from phonewright.errors import UsageError
from phonewright.gate import Action, Gate, Result

_MOST_STEPS = 200


def parse_steps(given: object) -> list[Verb]:
    """All are checked before any is run."""
    if not isinstance(given, list | tuple) or not 0 < len(given) <= _MOST_STEPS:
        raise UsageError(
            f"A batch is a list of 1 to {_MOST_STEPS} actions.", 'One step: {"action": "tap", "text": "OK"}'
        )
    actions = [parse_action(step, f"Step {number}: ") for number, step in enumerate(given, 1)]
    keys = [action.idempotency_key for action in actions if action.idempotency_key]
    if len(set(keys)) < len(keys):
        raise UsageError("Two steps have the same idempotency key.", "Give each its own, or give the batch one.")
    return actions


def run_batch(
    gate: Gate, actions: Sequence[Action], idempotency_key: str | None = None, halted: Result | None = None
) -> Result:
    """Each step finds its target afresh, and the first that is not done halts the batch.

    Repeated with its key, a batch that was pending goes on from the step that waited. So does one that is given
    the result with which it `halted`.
    """

    if idempotency_key is not None and not (isinstance(idempotency_key, str) and idempotency_key):
        raise UsageError("An idempotency key is a text of at least one character.")

    def work(earlier: Result | None) -> Result:
        started = time.monotonic()
        steps = before.steps[:-1] if (before := earlier or halted) else []
        with gate.sequence(f"batch-{secrets.token_hex(4)}", "batch"):
            for action in actions[len(steps) :]:
                steps.append(gate.perform(action))
                if steps[-1].status != "done":
                    break
        result = summarise("batch", steps, f"All {len(steps)} steps were carried out.")
        if result.error:
            result.message = f"Step {len(steps)} of {len(actions)} halted the batch. {carried_out(len(steps) - 1)}"
            result.notes += _how_to_go_on(result, len(steps), is_keyed=idempotency_key is not None)
        result.seconds = time.monotonic() - started
        # A step that looks is answered as it would be on its own.
        result.screenshot = steps[-1].screenshot
        return gate.present(result, whole=actions[len(steps) - 1].shows == "all")

    content = [action.model_dump(mode="json") for action in actions]
    return gate.once("batch", idempotency_key, content, work, writes=any(action.writes for action in actions))


def _how_to_go_on(result: Result, halted_at: int, *, is_keyed: bool) -> list[str]:
    if result.status == "refused":
        return []
    if result.status == "unknown":
        return [f"Step {halted_at} may have happened. Look at the screen before sending it or any other again."]
    if result.status == "pending" and is_keyed:
        return [f"Repeated with the same key, the batch goes on from step {halted_at}."]
    if halted_at == 1:
        return []
    return [f"To go on, send the steps from {halted_at}; sending them all would repeat the earlier ones."]


def summarise(name: str, steps: list[Result], success: str) -> Result:
    last = steps[-1] if steps else Result("done", name, "")
    touched = any(step.touched for step in steps)
    short = [step.message for step in steps if step.cut_short]
    return Result(last.status, name, success, touched, last.error, short, steps=steps, cut_short=bool(short) or None)


def carried_out(count: int) -> str:
    return {0: "Nothing was carried out before it.", 1: "Step 1 was carried out."}.get(
        count, f"Steps 1 to {count} were carried out."
    )
