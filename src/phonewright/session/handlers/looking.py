"""Actions that only read the screen."""

import time

from phonewright.errors import CheckpointMissed, DeviceError, NotFound, WaitTimedOut
from phonewright.screen.effects import has_changed
from phonewright.screen.element import Element
from phonewright.screen.match import shown
from phonewright.screen.model import Screen
from phonewright.screen.render import called
from phonewright.screen.selector import Selector
from phonewright.screen.sentences import text_of
from phonewright.screen.tree import Role
from phonewright.screen.words import quote
from phonewright.session.actions import Checkpoint, Condition, Exists, Observe, ReadText, Screenshot, WaitFor
from phonewright.session.handlers.aiming import aim, note_target
from phonewright.session.handlers.apps import package_for
from phonewright.session.handlers.pictures import picture_holds
from phonewright.session.turn import POLL_SECONDS, Turn


def observe(turn: Turn, action: Observe) -> str:
    turn.screen(fresh=True)
    if action.screenshot:
        turn.screenshot = turn.lens.save_picture(turn.notes)
    return "Read the screen."


def screenshot(turn: Turn, action: Screenshot) -> str:
    # The tree says whose screen this is, and what on it must be painted out.
    turn.screen(fresh=True)
    turn.screenshot = turn.lens.save_picture(turn.notes)
    return "Took a screenshot."


def wait_for(turn: Turn, action: WaitFor) -> str:
    if not _comes_true(turn, action, turn.screen()):
        raise WaitTimedOut(f"Waited {action.timeout:g} s in vain for {_expected(action)}.", expected=_expected(action))
    return f"Saw {_expected(action)}."


def checkpoint(turn: Turn, action: Checkpoint) -> str:
    if not _comes_true(turn, action, turn.screen() if turn.warden.rules.mode == "observe" else turn.ready()):
        raise CheckpointMissed(
            f"Checkpoint {quote(action.name)} was not reached: waited {action.timeout:g} s for {_expected(action)}.",
            expected=_expected(action),
        )
    return f"Reached {quote(action.name)}."


def exists(turn: Turn, action: Exists) -> str:
    screen = turn.screen()
    deadline = time.monotonic() + turn.settings.settle_timeout
    while not (screen.shows_all or shown(screen, action.selector)):
        if screen.unreadable or time.monotonic() >= deadline:
            raise DeviceError(screen.gap or "The phone is asleep or locked.", "Whether it is there cannot be told.")
        time.sleep(POLL_SECONDS)
        screen = turn.screen(fresh=True)
    turn.value = turn.guide.exists(screen, action.selector, turn.notes)
    return f"{action.selector} is {'there' if turn.value else 'not there'}."


def read_text(turn: Turn, action: ReadText) -> str:
    target = aim(turn, action, presses=False, wakes=False)
    screen, element = target.screen, target.element
    if element is None or not ((text := _words_of(screen, element, action.selector)) or element.role is Role.FIELD):
        raise NotFound(f"{called(element) if element else 'That point'} has no text.", "Observe the screen.")
    turn.value, turn.before = text, screen
    note_target(turn, target)
    return f"Read {quote(turn.value)}."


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


def _comes_true(turn: Turn, condition: Condition, screen: Screen) -> bool:
    app = condition.app
    if app and app != screen.app and "." not in app:
        app = package_for(turn, app)
    deadline = time.monotonic() + condition.timeout
    while not _holds(turn, condition, app, screen):
        if time.monotonic() >= deadline:
            return False
        time.sleep(POLL_SECONDS)
        screen = turn.screen(fresh=True)
    turn.before = screen
    return True


def _holds(turn: Turn, condition: Condition, app: str | None, screen: Screen) -> bool:
    if app and app.lower() != screen.app.lower():
        return False
    # What cannot be read is not known to have gone, or to have changed.
    needs_all = condition.changed or (condition.selector and condition.gone)
    if (needs_all and not screen.shows_all) or (condition.selector and screen.unreadable):
        return False
    if condition.selector and not turn.guide.holds(screen, condition.selector, condition):
        return False
    if condition.changed:
        last = turn.home.trace.last_input(turn.serial)
        before = turn.home.screens.load(last.before) if last else None
        # Words that have healed into others are not found, and then the whole screen is compared.
        selector = condition.selector if condition.selector and shown(screen, condition.selector) else None
        if before is None or not has_changed(before, screen, selector):
            return False
    return picture_holds(turn, condition, screen)


def _expected(condition: Condition) -> str:
    sights = [condition.selector, condition.image and f"the image {quote(condition.image)}"]
    parts = [f"{sight}{' to go' * condition.gone}" for sight in sights if sight]
    parts += ["a change since the last input"] * condition.changed
    parts += ["a change in the picture"] * bool(condition.changed_from)
    return " in ".join(filter(None, [" and ".join(parts), condition.app]))
