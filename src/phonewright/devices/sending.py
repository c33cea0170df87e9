"""What drivers share in sending input."""

import re
from collections.abc import Callable, Iterable

from phonewright.devices.inputs import Input, Key, Press, Stroke, Touch
from phonewright.devices.protocol import CommandOutput, Send
from phonewright.errors import CannotType, InputRejected, LinkLost, NotDelivered, PhonewrightError, WindowChanged

# Control codes, and the private characters that stand for Apple's function keys.
_KEYS_IN_DISGUISE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\uf700-\uf8fe]")


class LastLook:
    """A dialog, a call or another app can come between a read and its tap. `look` says what is in front now."""

    def __init__(self, look: Callable[[], str]) -> None:
        self._look = look
        #: What was in front at the latest read, until input has been sent. Empty if that is not known.
        self.seen = ""

    def before(self, what: Input, send: Send) -> Send:
        is_aimed = isinstance(what, Touch | Stroke) or what in (Press(Key.ENTER), Press(Key.BACK))

        def checked() -> CommandOutput | None:
            seen = self.seen
            self.seen = ""
            if is_aimed and seen and self._now() != seen:
                raise WindowChanged(
                    "Another window came to the front just before the input. It was not sent.",
                    "Observe, and go by what is on the screen.",
                )
            return send()

        return checked

    def _now(self) -> str:
        try:
            return self._look()
        except PhonewrightError as error:
            raise InputRejected(f"{error.message} The input was not sent.", error.remedy) from None


def in_turn(parts: Iterable[Callable[[], object]]) -> None:
    """Send the parts of one input. Once a part has gone, the phone can no longer be called untouched."""
    for number, part in enumerate(parts):
        try:
            part()
        except NotDelivered as error:
            if not number:
                raise
            raise LinkLost(f"Only part of the input was sent. {error.message}", error.remedy) from None


def check_typable(text: str) -> None:
    """A carriage return would press Enter, unseen by the rules that judge a new line."""
    if _KEYS_IN_DISGUISE.search(text):
        raise CannotType("The text holds a control character, which this phone would take for a key.", "Leave it out.")
