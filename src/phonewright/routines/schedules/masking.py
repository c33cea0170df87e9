"""Takes one-time codes, sign-in links and secrets out of what an event says, before any of it is matched or kept."""

import re
from typing import Any

from phonewright.gate import Home
from phonewright.inbox.links import find_links, host_of
from phonewright.policy.secrets.masking import CODE_MARK, Scrubber, link_mark
from phonewright.policy.secrets.origin_mask import OriginMask
from phonewright.routines.schedules.patterns import visible

LONGEST_TEXT = 20_000
_MOST_CODES = 8
#: Stands for a code during the search for more, which the words of its mark would mislead.
_BLANK = "\ufffc"
_DIGITS = re.compile(r"\d(?:[\W_]{0,3}\d){3,}")


class EventMask:
    """Codes and links are known by their wording. A short secret is masked only in a notification of an app that it
    was entered into, or whoever sends the messages could try out guesses.
    """

    def __init__(self, home: Home) -> None:
        self._long = home.scrubber()
        self._origins = home.origins

    def text(self, text: str, beside: str = "", app: str = "") -> str:
        """`beside` is another text of the same message, such as a title, which may say what this one holds."""
        text = visible(text[:LONGEST_TEXT])
        beside = visible(beside[:LONGEST_TEXT])
        for link in sorted(set(find_links(text, beside)), key=len, reverse=True):
            text = text.replace(link, link_mark(host_of(link)))
        text = _without_codes(self._long.text(text), beside)
        entered = self._origins.entered(app) if app else []
        return OriginMask(self._origins, app, entered, ()).text(text).replace(_BLANK, CODE_MARK)

    def data(self, value: Any) -> Any:
        """The same for every text in a JSON value."""
        if isinstance(value, dict):
            return {self.text(key): self.data(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item) for item in value]
        return self.text(value) if isinstance(value, str) else value


def _without_codes(text: str, beside: str) -> str:
    from phonewright.inbox.codes import find_code  # its patterns are slow to compile

    for _ in range(_MOST_CODES):
        code = find_code(text) or (beside and (find_code(f"{beside}\n{text}") or find_code(f"{text}\n{beside}")))
        if not code:
            return text
        blank = Scrubber({code: _BLANK}).text
        before = text, beside
        text, beside = blank(text), blank(beside)
        if (text, beside) == before:
            # It is written in other digits, or split in some other way.
            text, beside = _DIGITS.sub(_BLANK, text), _DIGITS.sub(_BLANK, beside)
    return _BLANK
