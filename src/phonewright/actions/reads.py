"""Actions that only read the screen."""

import time

from phonewright.actions.apps import package_for
from phonewright.actions.base import Checkpoint, Condition, Exists, Observe, ReadText, Screenshot, WaitFor
from phonewright.actions.images import picture_holds
from phonewright.actions.targets import aim, note_target
from phonewright.errors import CheckpointMissed, DeviceError, NotFound, WaitTimedOut
from phonewright.gate.context import POLL_SECONDS, ActionContext
from phonewright.screen.effects import has_changed
from phonewright.screen.element import Element
from phonewright.screen.model import Screen
from phonewright.screen.render import called
from phonewright.screen.select.match import shown
from phonewright.screen.select.selector import Selector
from phonewright.screen.sentences import text_of
from phonewright.screen.tree import Role
from phonewright.screen.words import quote


def observe(ctx: ActionContext, action: Observe) -> str:
    ctx.screen(fresh=True)
    if action.screenshot:
        ctx.screenshot = ctx.reader.save_picture(ctx.notes)
    return "Read the screen."


def screenshot(ctx: ActionContext, action: Screenshot) -> str:
    # The tree says whose screen this is, and what on it must be painted out.
    ctx.screen(fresh=True)
    ctx.screenshot = ctx.reader.save_picture(ctx.notes)
    return "Took a screenshot."


def wait_for(ctx: ActionContext, action: WaitFor) -> str:
    if not _comes_true(ctx, action, ctx.screen()):
        raise WaitTimedOut(f"Waited {action.timeout:g} s in vain for {_expected(action)}.", expected=_expected(action))
    return f"Saw {_expected(action)}."


def checkpoint(ctx: ActionContext, action: Checkpoint) -> str:
    if not _comes_true(ctx, action, ctx.screen() if ctx.enforcer.rules.mode == "observe" else ctx.ready()):
        raise CheckpointMissed(
            f"Checkpoint {quote(action.name)} was not reached: waited {action.timeout:g} s for {_expected(action)}.",
            expected=_expected(action),
        )
    return f"Reached {quote(action.name)}."


def exists(ctx: ActionContext, action: Exists) -> str:
    screen = ctx.screen()
    deadline = time.monotonic() + ctx.settings.settle_timeout
    while not (screen.shows_all or shown(screen, action.selector)):
        if screen.unreadable or time.monotonic() >= deadline:
            raise DeviceError(screen.gap or "The phone is asleep or locked.", "Whether it is there cannot be told.")
        time.sleep(POLL_SECONDS)
        screen = ctx.screen(fresh=True)
    ctx.value = ctx.hooks.exists(screen, action.selector, ctx.notes)
    return f"{action.selector} is {'there' if ctx.value else 'not there'}."


def read_text(ctx: ActionContext, action: ReadText) -> str:
    target = aim(ctx, action, presses=False, wakes=False)
    screen, element = target.screen, target.element
    if element is None or not ((text := _words_of(screen, element, action.selector)) or element.role is Role.FIELD):
        raise NotFound(f"{called(element) if element else 'That point'} has no text.", "Observe the screen.")
    ctx.value, ctx.before = text, screen
    note_target(ctx, target)
    return f"Read {quote(ctx.value)}."


def _words_of(screen: Screen, element: Element, selector: Selector | None) -> str:
    if element.role in (Role.FIELD, Role.WHEEL):
        return element.value
    if sentence := screen.sentences.get(element.index):
        # To the right of a caption, the caption is not wanted.
        return text_of(sentence[sentence.index(element) :] if selector and selector.right_of else sentence)
    if element.own_name and element.role is not Role.LIST:
        return element.own_name
    inside = (each for each in screen.in_front if each.index in screen.tree.subtree(element.index))
    return "\n".join(filter(None, (each.value or each.own_name for each in inside)))


def _comes_true(ctx: ActionContext, condition: Condition, screen: Screen) -> bool:
    app = condition.app
    if app and app != screen.app and "." not in app:
        app = package_for(ctx, app)
    deadline = time.monotonic() + condition.timeout
    while not _holds(ctx, condition, app, screen):
        if time.monotonic() >= deadline:
            return False
        time.sleep(POLL_SECONDS)
        screen = ctx.screen(fresh=True)
    ctx.before = screen
    return True


def _holds(ctx: ActionContext, condition: Condition, app: str | None, screen: Screen) -> bool:
    if app and app.lower() != screen.app.lower():
        return False
    # What cannot be read is not known to have gone, or to have changed.
    needs_all = condition.changed or (condition.selector and condition.gone)
    if (needs_all and not screen.shows_all) or (condition.selector and screen.unreadable):
        return False
    if condition.selector and not ctx.hooks.holds(screen, condition.selector, condition):
        return False
    if condition.changed:
        last = ctx.home.trace.last_input(ctx.serial)
        before = ctx.home.screens.load(last.before) if last else None
        # Words that have healed into others are not found, and then the whole screen is compared.
        selector = condition.selector if condition.selector and shown(screen, condition.selector) else None
        if before is None or not has_changed(before, screen, selector):
            return False
    return picture_holds(ctx, condition, screen)


def _expected(condition: Condition) -> str:
    sights = [condition.selector, condition.image and f"the image {quote(condition.image)}"]
    parts = [f"{sight}{' to go' * condition.gone}" for sight in sights if sight]
    parts += ["a change since the last input"] * condition.changed
    parts += ["a change in the picture"] * bool(condition.changed_from)
    return " in ".join(filter(None, [" and ".join(parts), condition.app]))
