"""A tool for each action, and one for a batch of them."""

from typing import Any

from phonewright.actions import snaps
from phonewright.actions.base import VERBS, Verb
from phonewright.actions.batch import parse_steps, run_batch
from phonewright.errors import UsageError
from phonewright.gate import Action, Result
from phonewright.tools.tool import Arguments, Tool, ToolContext


class Batch(Arguments):
    steps: list[dict[str, Any]]


def _without_files(action: Action) -> Action:
    """An agent that is elsewhere must not have this computer's files opened."""
    if (image := getattr(action, "image", None)) and not snaps.is_snap(image):
        raise UsageError("image is not what phone_snap returned.", "Snap a box around the thing, and pass its value.")
    return action


def _perform(context: ToolContext, action: Action) -> Result:
    keyed = _without_files(action).model_copy(update={"idempotency_key": context.key})
    with context.gate() as gate:
        return gate.perform(keyed)


def _batch(context: ToolContext, batch: Batch) -> Result:
    steps = [_without_files(step) for step in parse_steps(batch.steps)]
    with context.gate() as gate:
        return run_batch(gate, steps, context.key)


def _tool(name: str, verb: type[Verb]) -> Tool:
    only_reads = not (verb.writes or verb.runs_during_takeover)
    return Tool(name, verb.group, " ".join((verb.__doc__ or "").split()), verb, _perform, verb.writes, only_reads)


_UNLISTED = ", ".join(name for name, verb in VERBS.items() if verb.group == "more" and not verb.value_is_news)
_STEPS_HINT = """Each is a tool's arguments, with its name less phone_: {"action":"tap","text":"OK"}. Also: """
_BATCH = Tool(
    "batch",
    "core",
    "Several actions, halting at the first that is not done. After the first, use selectors and not refs.",
    Batch,
    _batch,
    sends_input=True,
    hints={"steps": _STEPS_HINT + _UNLISTED},
)
# A model reads the list from the top, and the other tools refer to the tap's description of a selector.
TOOLS = [*(_tool(name, VERBS[name]) for name in dict.fromkeys(["observe", "tap", *VERBS])), _BATCH]
