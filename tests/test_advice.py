"""Advice is data, so each front end words it for its own reader, even after it has been stored."""

import json
import string

import pytest

from phonewright.advice import Advice, edited
from phonewright.errors import RoutineError
from phonewright.gate import Result
from phonewright.server.panel.wording import in_panel_terms
from phonewright.tools.reply import as_json, in_tool_terms


@pytest.mark.parametrize("advice", Advice)
def test_every_front_end_can_word_it(advice):
    remedy = advice(**{name: "x" for _, name, _, _ in string.Formatter().parse(advice.value) if name})
    assert "{" not in remedy + in_tool_terms(remedy) + in_panel_terms(remedy)


def test_it_outlasts_masking_and_the_store():
    remedy = edited(Advice.GIVE_PARAM(name="4711"), lambda text: text.replace("4711", "[secret]"))
    result = Result.of_error("routine", RoutineError("It stopped.", remedy))
    result.notes = [Advice.RESUME(routine="task")]
    again = Result.from_stored(json.loads(json.dumps(result.to_stored())))
    for_an_agent = as_json(again, str)
    assert (again.error.remedy, in_panel_terms(again.error.remedy)) == (
        "Pass --param [secret]=VALUE.",
        "Fill in [secret].",
    )
    assert for_an_agent["error"]["remedy"] == "Give [secret] in params."
    assert for_an_agent["notes"] == ["phone_routine_resume goes on from here."]
