"""The risk rules, applied to the screen as it really is and not only as the caller sees it."""

from phonewright.devices.inputs import Input, Stroke, Touch
from phonewright.policy.risk.inputs import Risk, assess
from phonewright.policy.risk.lexicon import Lexicon
from phonewright.screen import Element, Point, Role, Screen
from phonewright.screen.images import ocr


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
        risk = assess(ocr.with_buttons_at(screen, point) if point else screen, what, words, field)
        if risk and not risk.blind:
            # What the owner is shown, and a yes is bound to, is the text as it stands on the screen.
            return Risk(risk.reason, twin(risk.control, screen))
    return assess(ocr.without_text(screen), what, words, field)
