"""Entering digits on an app's own keypad. Of a secret, neither the digits nor where the finger went are kept."""

from collections.abc import Callable

from phonewright.actions.targets import reach
from phonewright.devices.inputs import Text, Touch
from phonewright.errors import CannotType, TextMismatch
from phonewright.gate import ActionContext
from phonewright.screen import Element, Screen
from phonewright.screen.readback import figure_on
from phonewright.screen.widgets.numbers import number_in
from phonewright.screen.widgets.secret_entry import Keypad, keypad_on
from phonewright.store import Request

_MOST_LEFT_OVER = 16


def enter_on_keypad(
    ctx: ActionContext,
    screen: Screen,
    text: str,
    shown: str,
    before_sending: Callable[[], None] | None,
    grant: Request | None,
) -> None:
    """The whole text is judged once. The screen is read after each key, since a keypad may shuffle itself or close."""
    keypad = keypad_on(screen)
    assert keypad
    if not set(text) <= keypad.keys.keys():
        raise CannotType(
            f"This keypad lacks a key for some of {shown}.", "It has only digits, and no field is in sight."
        )
    if _holds_some(screen, keypad) and keypad.delete is None:
        raise CannotType("Something has been entered on this keypad already.", "Take it back, or open the page anew.")
    grant = ctx.judge(Text(text), None, shown) or grant
    if before_sending:
        before_sending()
    for _ in range(_MOST_LEFT_OVER):
        if not (keypad and keypad.delete and _holds_some(screen, keypad)):
            break
        earlier = screen
        screen, keypad = _tap(ctx, screen, keypad.delete, grant)
        grant = None
        if screen == earlier:
            break
    lost = TextMismatch(f"The keypad did not take all of {shown}.", "Look at the screen before trying again.")
    figure = _figure(screen)
    for number, character in enumerate(text):
        # Once a page has shown a dot for one key, a missing dot is a lost key, and the rest would be a wrong PIN.
        if keypad is None or (keypad.is_private and keypad.dots not in (0, number)) or character not in keypad.keys:
            raise lost
        if keypad.is_private and _figure(screen) != figure:
            raise TextMismatch(f"The page shows its keys as an amount, so the rest of {shown} was not entered.")
        screen, keypad = _tap(ctx, screen, keypad.keys[character], grant)
        grant = None
    if keypad and keypad.is_private and 0 < keypad.dots < len(text):
        raise lost


def press_private_key(ctx: ActionContext, screen: Screen, keypad: Keypad, touch: Touch) -> str:
    """A digit that is tapped by hand. Only a recording keeps it, encrypted, until it is saved as a secret."""
    ctx.entry.action = {"action": "tap", "private_key": True}
    with ctx.sending(touch) as send:
        if ctx.home.recordings.on(ctx.serial):
            ctx.home.vault.note_key(ctx.serial, ctx.entry.at, keypad.character_at(touch.point) or "")
        send()
    ctx.settle(lambda now: now != screen, ctx.settings.settle_timeout / 4)
    return "Tapped a key of the keypad."


def _holds_some(screen: Screen, keypad: Keypad) -> bool:
    if keypad.is_private:
        return bool(keypad.dots)
    figure = figure_on(screen)
    return bool(figure and number_in(figure.own_name))


def _figure(screen: Screen) -> str:
    figure = figure_on(screen)
    return figure.own_name if figure else ""


def _tap(ctx: ActionContext, screen: Screen, key: Element, grant: Request | None) -> tuple[Screen, Keypad | None]:
    with ctx.sending(Touch(reach(screen, key)), grant=grant, judged=True) as send:
        send()
    before = keypad_on(screen)
    is_echoed = before is not None and (before.dots or not before.is_private)
    after = ctx.settle(lambda now: now != screen, None if is_echoed else 0)
    return (after, keypad_on(after)) if after and after.app == screen.app else (screen, None)
