"""A model's question for the user. A screen may have put it up to this, so no secret is asked for or passed on."""

import re

from phonewright.gate import Home
from phonewright.policy.forbidden_numbers import forbidden_kind
from phonewright.screen import quote
from phonewright.screen.widgets.secret_entry import names_a_secret

_CARD = re.compile(r"\b(cv[vc]2?|card number|(seed|recovery) phrase)\b|卡号|安全码|助记词", re.I)


def asks_for_a_secret(question: str) -> bool:
    return names_a_secret(question) or bool(_CARD.search(question))


def told_of(home: Home, answer: str) -> str:
    """What the model hears of an answer."""
    if forbidden_kind(answer):
        return "The user's answer held a number that is never passed on. Call phone_request_human to have it entered."
    return f"The user answers: {quote(home.scrubber().text(answer))}"
