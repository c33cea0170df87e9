"""Text that leaves the phone by the toolbox is masked as a screen is."""

import re

from phonewright.gate.context import ActionContext
from phonewright.policy.secrets.masking import Scrubber

MOST_CHARACTERS = 32_000
_DIGITS = re.compile(r"\d{3}")


def scrubber_for(ctx: ActionContext, text: str) -> Scrubber:
    """It knows the codes in the phone's messages, and those that this text itself plainly announces."""
    from phonewright.inbox.codes import find_code, is_surely_about_a_code  # its patterns are slow to compile

    ctx.reader.check_messages()
    announcing = (line for line in dict.fromkeys(text.splitlines()) if _DIGITS.search(line))
    return ctx.home.scrubber(filter(None, (find_code(line) for line in announcing if is_surely_about_a_code(line))))


def has_anything_to_hide(ctx: ActionContext) -> bool:
    return bool(ctx.home.vault.values() or ctx.home.inbox.values())
