"""The options of the commands that ask a model, and how their results are shown."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from phonewright.cli.call import Call, option
from phonewright.errors import UsageError

if TYPE_CHECKING:
    from phonewright.agent.loop import Setup
    from phonewright.gate import Result

MODEL = [
    option("base_url", str | None, "An OpenAI-compatible endpoint.", metavar="URL"),
    option("model", str | None, "The model's name there.", metavar="NAME"),
    option(
        "apikey", str | None, "Its key. PHONEWRIGHT_API_KEY keeps it off the command line.", "--api-key", metavar="KEY"
    ),
    option("dialect", str | None, "autoglm or tools. By default, as the model's name suggests.", metavar="NAME"),
    option("lang", str | None, "The prompt's language: cn or en. By default, the task's.", metavar="LANG"),
    option("system_prompt", Path | None, "Use this file in place of our prompt.", metavar="FILE"),
    option(
        "context_tokens", int | None, "The tokens that the model can hold: 25000 by default.", metavar="N", min=1000
    ),
    option("max_steps", int | None, "The most model calls.", metavar="N", min=1, envvar="PHONE_AGENT_MAX_STEPS"),
    option("quiet", bool, "Show only the outcome.", "-q"),
]


def setup_of(call: Call, max_steps: int) -> Setup:
    from phonewright.agent.console import ConsoleReporter
    from phonewright.agent.listener import Listener
    from phonewright.agent.loop import Setup
    from phonewright.agent.model import Model
    from phonewright.textfile import read_text

    given = call.options.get
    prompt = read_text(file).strip() if (file := given("system_prompt")) else None
    if prompt == "":
        raise UsageError(f"{file} is empty.", "Write the prompt in it, or leave --system-prompt out.")
    model = Model.chosen(
        call.settings,
        base_url=given("base_url"),
        name=given("model"),
        api_key=given("apikey"),
        dialect=given("dialect"),
        lang=given("lang"),
        system_prompt=prompt,
        context_tokens=given("context_tokens", Model.context_tokens),
    )
    return Setup(model, given("max_steps", max_steps), Listener() if given("quiet") else ConsoleReporter())


def show(call: Call, result: Result) -> int:
    if call.output.as_json:
        return call.output.result(result)
    facts = result.task or {}
    is_quiet = call.options.get("quiet")
    notes = list(result.notes)
    if (calls := facts.get("model_calls")) and not is_quiet:
        notes.insert(0, f"{calls} model call{'s' * (calls != 1)} took {facts['model_seconds']:.1f} s.")
    # A model's steps were told as they were made, and a replay's screen is its only answer.
    is_told = result.action == "task" and not is_quiet
    steps = [] if is_told or (is_quiet and result.status == "done") else result.steps
    screen = None if is_quiet or result.action == "task" else result.screen
    code = call.output.result(replace(result, steps=steps, notes=notes, screen=screen))
    if diff := (result.run or {}).get("repair", {}).get("diff"):
        call.output.show(None, f"\n{diff}")
    return code
