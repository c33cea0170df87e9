"""Passing the lock screen for a scheduled run. Wrong PINs can lock or wipe a phone, so there is one try."""

import time
from collections.abc import Callable
from typing import Literal

from phonewright.devices.inputs import Key, Press, Text, Wake
from phonewright.errors import DeviceBusy, Interrupted, Locked, NotDelivered
from phonewright.gate import POLL_SECONDS, Action, ActionContext
from phonewright.gate.lock_pin import LockPin
from phonewright.screen import Flag, Screen
from phonewright.screen.widgets.secret_entry import keypad_on

#: Digits that someone left in the prompt would make the PIN a wrong one.
_MOST_LEFT_OVER = 16
_ENTRIES = ("pinEntry", "passwordEntry")
#: By the id of its entry. A SIM card's keypad looks like the phone's, and three wrong PINs lock the card.
_OTHER_LOCKS = {"simPinEntry": "its SIM card's PIN", "pukEntry": "its SIM card's PUK", "lockPatternView": "a pattern"}


class Unlock(Action):
    """Wake and unlock the phone. It is no `Verb`, so only a schedule can ask for it."""

    action: Literal["unlock"] = "unlock"

    def run(self, ctx: ActionContext) -> str:
        screen = ctx.reader.read()
        if screen.awake and not screen.locked:
            return "The phone was awake and unlocked."
        pin = LockPin(ctx.home, ctx.serial)
        if screen.locked and screen.lock_has_pin and (problem := pin.problem()):
            raise Locked(f"The phone is locked, and {problem[0]}.", problem[1])
        # As after the Wake key, the app that shows was left open: the work has not arrived in it.
        ctx.entry.action |= {"key": Key.WAKE}
        ctx.glance()
        ctx.send(Wake())
        now = _watch(ctx, lambda now: now.awake and (now.lock_has_pin or not now.locked))
        if now.awake and not now.locked:
            return "Woke the phone."
        if not (now.awake and now.lock_has_pin):
            raise Locked("The phone did not wake up, or stayed on its lock screen.", "Unlock it by hand.")
        if problem := pin.problem():
            raise Locked(f"The phone is locked, and {problem[0]}.", problem[1])
        if not _await_prompt(ctx, now).locked:
            return "Woke the phone."
        is_tried = _enter(ctx, pin)
        if not _watch(ctx, lambda now: not now.locked).locked:
            pin.allow_another_try()
            return "Unlocked the phone."
        if is_tried:
            raise Locked(f"The phone stayed locked, so {pin.FAILED[0]}.", pin.FAILED[1])
        raise Locked("The lock screen was not in front, as when an alarm rings, so the PIN was not tried.")


def _watch(ctx: ActionContext, until: Callable[[Screen], bool]) -> Screen:
    """Unlike settling, it goes on when there is no tree, which is usual while the lock screen comes or goes."""
    deadline = time.monotonic() + ctx.settings.find_timeout
    while not until(screen := ctx.reader.read()) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return screen


def _await_prompt(ctx: ActionContext, screen: Screen) -> Screen:
    """Raises unless the phone asks for its own PIN or password, is unlocked, or shows no tree to tell by."""

    def is_settled(now: Screen) -> bool:
        return not now.locked or bool(_other_lock(now)) or _asks_for_pin(now)

    if not is_settled(screen) and not is_settled(screen := _watch(ctx, is_settled)) and not screen.unreadable:
        # A request for the prompt can be lost while the phone is still waking.
        ctx.send(Wake())
        screen = _watch(ctx, is_settled)
    if screen.locked and (other := _other_lock(screen)):
        raise Locked(f"The phone asks for {other}, so the PIN was not tried.", "Unlock it by hand.")
    if not (is_settled(screen) or screen.unreadable):
        raise Locked("The lock screen did not ask for a PIN, as when an alarm rings, so the PIN was not tried.")
    return screen


def _other_lock(screen: Screen) -> str:
    return next((_OTHER_LOCKS[node.id] for node in screen.nodes if node.id in _OTHER_LOCKS), "")


def _asks_for_pin(screen: Screen) -> bool:
    has_entry = any(node.id in _ENTRIES or Flag.PASSWORD in node.flags for node in screen.nodes)
    return has_entry or keypad_on(screen) is not None


def _enter(ctx: ActionContext, pin: LockPin) -> bool:
    """Whether the PIN was typed."""
    with ctx.sending(Text(pin.value(), erase=_MOST_LEFT_OVER), judged=True) as type_it:
        # The owner's finger may have unlocked it since the read, and the PIN would then go into an app.
        if not _lock_screen_has_focus(ctx):
            return False
        pin.spend_try()
        try:
            type_it()
        except (NotDelivered, DeviceBusy, Interrupted):
            pin.allow_another_try()
            raise
    # Some phones unlock at the last digit, and Enter would then press something in an app.
    deadline = time.monotonic() + ctx.settings.settle_timeout / 2
    while time.monotonic() < deadline and _lock_screen_has_focus(ctx):
        time.sleep(POLL_SECONDS)
    with ctx.sending(Press(Key.ENTER), judged=True) as press:
        if _lock_screen_has_focus(ctx):
            press()
    return True


def _lock_screen_has_focus(ctx: ActionContext) -> bool:
    """An app's window is named after its activity, or is a pop-up; the lock screen's has one of the system's names."""
    window = ctx.focus().window
    return "/" not in window and any(
        name in window for name in ("NotificationShade", "StatusBar", "Keyguard", "Bouncer")
    )
