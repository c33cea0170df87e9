"""Getting a screen to act on: waking the phone, and leaving an app that is not allowed."""

import time
from contextlib import suppress
from typing import Any

from phonewright.actions.base import parse_action
from phonewright.advice import Advice
from phonewright.devices.inputs import Input
from phonewright.errors import DeviceTimeout, LinkLost, Locked, PhonewrightError, Refused
from phonewright.gate import POLL_SECONDS, ActionContext
from phonewright.gate.context import may_open_an_app
from phonewright.gate.pipeline import run_action
from phonewright.screen import Screen
from phonewright.store import Entry

#: An app that appears this soon after our input is one that we arrived in, not one that was left open.
_ARRIVAL_SECONDS = 30


def do_first(ctx: ActionContext, note: str, **given: Any) -> None:
    """Take another action through the gate, to make way for this one."""
    action = parse_action(given)
    error = run_action(ctx.session, action, preparatory=True).error
    if isinstance(error, LinkLost | DeviceTimeout):
        ctx.notes.append(f"An input that makes way for this ({action.action}) may have been sent. This was not.")
    if error:
        raise error
    ctx.notes.append(note)


def read_screen(ctx: ActionContext, *, fresh: bool = False) -> Screen:
    """The screen, if its app may be read."""
    screen = ctx.reader.read() if fresh else ctx.reader.current()
    if ctx.enforcer.access(screen.app) == "unasked" and not _arrived_in(ctx, screen.app):
        do_first(ctx, f"{screen.app} was open and is not allowed, so this starts from Home.", action="key", key="home")
        screen = ctx.reader.current()
    try:
        ctx.enforcer.admit(screen.app)
    except Refused:
        if ctx.enforcer.access(screen.app) == "unasked":
            do_first(ctx, f"Left {screen.app} for Home.", action="key", key="home")
        raise
    ctx.aimed_on = screen
    return screen


def read_awake(ctx: ActionContext, *, fresh: bool = False, leaving: bool = False, seen: Screen | None = None) -> Screen:
    """The screen, awake and unlocked. An action that is `leaving` the app in front need not be allowed in it.

    `seen` is a read that the caller has just made.
    """
    if leaving:
        seen = seen or ctx.reader.before_leaving(wants_tree=True)
    screen = seen or (ctx.reader.read() if fresh else ctx.reader.current())
    if not screen.awake or (screen.locked and not screen.lock_has_pin):
        do_first(ctx, "The phone was asleep or locked, and was woken.", action="key", key="wake")
        screen = ctx.reader.last or ctx.reader.read()
    if screen.locked or not screen.awake:
        raise Locked("The phone is locked.", Advice.UNLOCK())
    ctx.aimed_on = screen
    if leaving:
        return screen
    # What was read a moment ago is still the latest, however short the time for reusing a read.
    return screen if ctx.enforcer.access(screen.app) == "allowed" else read_screen(ctx)


def _arrived_in(ctx: ActionContext, app: str) -> bool:
    if ctx.enforcer.approver.paused_since(app, ctx.enforcer.rules.policy):
        return True
    last = ctx.home.trace.last_input(ctx.serial)
    came_from = last and ctx.home.screens.load(last.before)
    is_ours = last is not None and may_open_an_app(last) and ctx.seconds_since_input() < _ARRIVAL_SECONDS
    return bool(is_ours and came_from and came_from.app != app and not _seen_allowed(ctx, last, app))


def _seen_allowed(ctx: ActionContext, last: Entry | None, app: str) -> bool:
    """The app was already in front, and allowed, when that input settled: it has been revoked since."""
    after = ctx.home.screens.load(last.after) if last else None
    return after is not None and after.app == app and ctx.reader.may_see(after)


def leave(ctx: ActionContext, screen: Screen, what: Input) -> None:
    """Send it and, where no tree can show that the app has gone, wait for another window.

    Otherwise a slow phone would seem to have arrived in the very app that it is leaving.
    """
    window = ctx.focus().window if screen.is_blank else None
    ctx.send(what)
    deadline = time.monotonic() + ctx.settings.settle_timeout
    # The read that follows reports a broken link.
    with suppress(PhonewrightError):
        while window and ctx.focus().window == window and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
