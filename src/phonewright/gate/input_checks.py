"""Checks on an input, made on the screen as it really is: its risk, and what a field may hold."""

import json
import re
from contextlib import suppress

from phonewright.devices.inputs import Input, Key, Press, Stroke, Text, Touch
from phonewright.errors import ForbiddenNumber, Refused, SecretError
from phonewright.gate.home import Home
from phonewright.gate.screen_reader import ScreenReader
from phonewright.policy import forbidden_numbers
from phonewright.policy.risk.inputs import Risk, assess
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.policy.secrets.masking import is_marked
from phonewright.screen import Element, Flag, Point, Role, Screen
from phonewright.screen.images import ocr

_EDITING_KEYS = (Key.DELETE, Key.LEFT, Key.RIGHT)


def risk_of(shown: Screen, unmasked: Screen, what: Input, words: Lexicon, field: Element | None) -> Risk | None:
    """A secret or a code that happens to read "Send" must not hide that button from the rules."""
    risk = _with_recognised_text(shown, what, words, field)
    if unmasked != shown and (risk is None or risk.blind):
        hidden = _with_recognised_text(unmasked, what, words, twin(field, unmasked))
        # The owner may have allowed blind taps, so being blind must not stand in for a risk that can be seen.
        if hidden and not (risk and hidden.blind):
            return Risk("the words hidden on it are risky", twin(hidden.control, shown), hidden.blind)
    return risk or (_second_tap(shown, what.point) if isinstance(what, Touch) and what.twice else None)


def _second_tap(screen: Screen, point: Point) -> Risk | None:
    """Where one tap does something, the second lands on a screen that nobody has judged."""
    under = [element for element in screen.elements if element.box.holds(point)]
    control = next((each for each in under[::-1] if each.takes_taps and each.role is not Role.FIELD), None)
    if under and control is None:
        return None
    return Risk("its second tap may press whatever the first brings up", control)


def twin(element: Element | None, on: Screen) -> Element | None:
    """The same element, on the masked or the unmasked copy of its screen."""
    return element and next((each for each in on.elements if each.index == element.index), None)


def _with_recognised_text(screen: Screen, what: Input, words: Lexicon, field: Element | None) -> Risk | None:
    """Recognition can miss things, so it only ever adds a reason to ask: without one, the input is still blind."""
    if ocr.is_recognised(screen):
        point = what.point if isinstance(what, Touch) else what.start if isinstance(what, Stroke) else None
        # A word that the rules cannot read is no more than blind, which the owner may have allowed.
        risk = assess(ocr.with_buttons_at(screen, point) if point else screen, what, words, field, doubts_unread=False)
        if risk and not risk.blind:
            # What the owner is shown, and a yes is bound to, is the text as it stands on the screen.
            return Risk(risk.reason, twin(risk.control, screen))
    return assess(ocr.without_text(screen), what, words, field)


class FieldRules:
    """Refuses input that would enter or submit a forbidden number, or edit a secret in place."""

    def __init__(self, home: Home, serial: str, reader: ScreenReader) -> None:
        self._home = home
        self._serial = serial
        self._reader = reader

    def check_typing(self, screen: Screen, field: Element | None, text: str, *, append: bool) -> None:
        """Refuse a forbidden number, whole or as the last of its pieces."""
        if field and append and is_marked(field.value):
            raise _holds_a_secret()
        serial = self._serial
        place = [screen.app, screen.activity]
        stored = self._home.store.sealed_digits.get(serial)
        unseen: dict[str, str] = {}
        # Sealed under a key that has since been lost, it would stop all typing for good.
        with suppress(SecretError):
            then, typed = json.loads(self._home.cipher.unseal(stored.encode())) if stored else (None, {})
            unseen = typed if then == place else {}
        screen = self._reader.unmasked(screen)
        field = twin(field, screen) or field

        def key(element: Element | None) -> str:
            return repr(element and (element.id, element.box.left, element.own_name))

        def content(element: Element | None) -> str:
            """Where the screen cannot show what a field holds, what was typed there stands in."""
            is_hidden = element is None or (Flag.PASSWORD in element.flags and element.value)
            return unseen.get(key(element), "") if is_hidden else element.value if element else ""

        whole = (content(field) if append or field is None else "") + text
        # A customer number and the PIN beneath it are two numbers, though one time in ten they add up to a card's.
        is_password = field is not None and Flag.PASSWORD in field.flags
        alike = [e for e in screen.elements if e.role is Role.FIELD and (Flag.PASSWORD in e.flags) == is_password]
        pieces = [whole if each is field else content(each) for each in alike]
        label = _label(field) if field else ""
        kind = forbidden_numbers.forbidden_kind(text, label) or forbidden_numbers.forbidden_kind(whole, label)
        if kind := kind or (forbidden_numbers.forbidden_in_pieces(pieces) if text else None):
            raise forbidden_numbers.refusal(kind)
        if field is None or Flag.PASSWORD in field.flags:
            unseen[key(field)] = whole[-40:] if re.fullmatch(r"[\d\s-]+", text) else ""
            self._home.store.sealed_digits.set(serial, self._home.cipher.seal(json.dumps([place, unseen])).decode())

    def check_input(self, screen: Screen, what: Input, field: Element | None) -> None:
        focused = screen.focused_field
        if isinstance(what, Press) and what.key in _EDITING_KEYS and focused and is_marked(focused.value):
            raise _holds_a_secret()
        only_focuses = isinstance(what, Touch) and field is not None
        if isinstance(what, Text) or only_focuses or what == Press(Key.BACK):
            return
        # A paste or an app's own keypad cannot be seen coming, so a number that got in is never submitted.
        fields = [element for element in self._reader.unmasked(screen).elements if element.role is Role.FIELD]
        kinds = (forbidden_numbers.forbidden_kind(each.value, _label(each)) for each in fields)
        if kind := forbidden_numbers.forbidden_in_pieces([each.value for each in fields]) or next(
            filter(None, kinds), None
        ):
            raise ForbiddenNumber(
                f"A field on this screen holds {kind}, so nothing here will be pressed.",
                "Clear the field, go back, or ask the owner to finish this screen with request_human.",
            )


def _label(field: Element) -> str:
    return f"{field.name} {field.label} {field.neighbour} {field.id}"


def _holds_a_secret() -> Refused:
    # Changed by a character, the rest of the value would no longer be recognised, and would show.
    return Refused(
        "That field holds a secret or a code, which cannot be edited in place.", "Clear it, or type over it."
    )
