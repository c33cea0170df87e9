"""What of an action, and of its result, may be stored or shown."""

import re
from typing import Any
from urllib.parse import unquote_plus

from phonewright.advice import edited
from phonewright.gate.action import Action
from phonewright.gate.results import Result
from phonewright.policy.forbidden_numbers import forbidden_kind
from phonewright.policy.secrets.masking import Scrubber

NOT_KEPT = "[not kept]"


def journal_form(action: Action) -> dict[str, Any]:
    """Typed text is left out until its handler knows that it was neither a password nor refused."""
    form = {"action": action.action} | action.model_dump(
        mode="json", exclude_defaults=True, exclude={"idempotency_key"}
    )
    form |= dict.fromkeys(action.private_fields, NOT_KEPT)
    return {name: _kept(value) for name, value in form.items()}


def _kept(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _kept(item) for name, item in value.items()}
    return NOT_KEPT if isinstance(value, str) and _is_forbidden(value) else value


def _is_forbidden(text: str) -> bool:
    return bool(forbidden_kind(text) or forbidden_kind(unquote_plus(text)))


def scrub_result(result: Result, scrubber: Scrubber, *, keeps_value: bool = False) -> None:
    """Screens are scrubbed as they are read. This is for what the caller itself said, and for a command's output."""

    def sentence(text: str) -> str:
        text = scrubber.text(text)
        return re.sub(r"\d", "#", text) if forbidden_kind(text) else text

    result.message = sentence(result.message)
    result.notes = [edited(note, scrubber.text) for note in result.notes]
    if not keeps_value:
        result.value = scrubber.data(result.value)
    if result.run and "repair" in result.run:
        result.run["repair"]["diff"] = scrubber.text(result.run["repair"]["diff"])
    if error := result.error:
        error.message = sentence(error.message)
        # A request's id must stay usable, even if a PIN happens to be part of it.
        said = {name: value for name, value in error.details.items() if not name.endswith("_id")}
        if len(said) == len(error.details):
            error.remedy = edited(error.remedy, scrubber.text)
        error.details |= scrubber.data(said)
        error.args = (error.message,)
        error.__cause__ = None
        error.__context__ = None
        # Its frames hold the typed text, and crash reporters print their variables.
        error.__traceback__ = None
