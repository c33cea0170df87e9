"""What follows a model's claim of success: it goes back once, or ends the task and decides what can be learnt."""

from phonewright.agent.answers import read_of_the_answer
from phonewright.agent.claims import ClaimCheck
from phonewright.agent.goal import Goal, asks_for_a_list
from phonewright.agent.progress import Progress
from phonewright.errors import ClaimUnconfirmed
from phonewright.gate import Gate, Home, Result
from phonewright.screen import quote

_AGAIN = (
    "If work remains, do it, but repeat nothing that was sent. If it is done, bring what shows that onto the screen, "
    "and finish with those words as evidence. If it cannot be done, or was so already, say that with success=false."
)
_REPHRASE = (
    'The task was taken to ask for a change. If it asks for less, word it as a question ("what is ...?"), as '
    '"search for ...", or as "open ..." with the name that the screen gives that page.'
)


def doubt(home: Home, progress: Progress, check: ClaimCheck) -> str:
    """What the model is told of a claim that fails. Raises if it has been told once already."""
    scrubbed = home.scrubber().text
    if not (objection := scrubbed(check.objection())):
        return ""
    if progress.was_doubted:
        may_ask_less = Goal.CHANGE in check.goals and not check.walk.acts
        raise ClaimUnconfirmed(
            f"The model said {quote(scrubbed(check.claim.message))}, but {objection}.",
            "Look at the phone before you rely on that, or try again." + (f" {_REPHRASE}" if may_ask_less else ""),
        )
    progress.was_doubted = True
    return f"That finish was not accepted: {objection}. {_AGAIN}"


def accepted(gate: Gate, progress: Progress, check: ClaimCheck, *, is_checked: bool, learns: bool) -> Result:
    has_no_effect = not is_checked and check.shows_no_effect()
    if has_no_effect:
        progress.unteachable = progress.unteachable or "None of its steps showed an effect."
    if learns and Goal.ANSWER in check.goals and progress.touched and not progress.unteachable:
        _read_the_answer(gate, progress, check)
    result = progress.finished(gate.home, check.claim, is_checked=is_checked)
    if has_no_effect and result.touched:
        result.notes.append("That is the model's word: no step showed that the task was done.")
    return result


def _read_the_answer(gate: Gate, progress: Progress, check: ClaimCheck) -> None:
    """A routine can answer a question only by a read, so the task ends with one."""
    verbs = [step.action for step in progress.steps]
    if "read_list" in verbs:
        is_read = asks_for_a_list(check.task) and verbs.index("read_list") == len(verbs) - 1
    else:
        read = read_of_the_answer(check)
        is_read = progress.ends_with_a_read = read is not None and gate.perform(read).status == "done"
    if not is_read:
        progress.unteachable = "Its answer is not one text in a lasting place, so a replay could not give it."
