"""Waiting for something to show on the screen."""

import time
from operator import not_
from typing import Literal, Self

from pydantic import Field, model_validator

from phonewright.actions.apps import package_for
from phonewright.actions.base import Kind, Selecting, Timeout, Verb
from phonewright.actions.images import picture_holds
from phonewright.actions.reading import read_awake, read_screen
from phonewright.errors import CheckpointMissed, WaitTimedOut
from phonewright.gate import POLL_SECONDS, ActionContext
from phonewright.screen import Screen, quote
from phonewright.screen.effects import has_changed
from phonewright.screen.select import Words, shown


class Condition(Verb, Selecting):
    """Something to wait for. All the parts that are given must hold."""

    app: Words | None = None
    image: Words | None = None
    #: What a `snap` returned.
    changed_from: Words | None = None
    gone: bool = False
    #: What the selector finds, or else the screen, must read otherwise than before the last input.
    changed: bool = Field(default=False, exclude_if=not_)
    timeout: Timeout = 10

    kind = Kind.WAIT
    writes = False
    is_always_recorded = True

    @model_validator(mode="after")
    def _something_to_see(self) -> Self:
        if not (self.selector or self.image or ((self.app or self.changed_from or self.changed) and not self.gone)):
            raise ValueError("say what to look for: a selector (text, label, id, role), an image or an app")
        return self


class WaitFor(Condition):
    """Wait until an element is there (or gone), or an app in front."""

    action: Literal["wait_for"] = "wait_for"

    group = "core"
    positional = ("text",)

    def run(self, ctx: ActionContext) -> str:
        if not _comes_true(ctx, self, read_screen(ctx)):
            raise WaitTimedOut(f"Waited {self.timeout:g} s in vain for {_expected(self)}.", expected=_expected(self))
        return f"Saw {_expected(self)}."


class Checkpoint(Condition):
    """A named wait that says where the task should have got to. A recording keeps it."""

    action: Literal["checkpoint"] = "checkpoint"
    name: Words

    positional = ("name",)

    def run(self, ctx: ActionContext) -> str:
        if not _comes_true(ctx, self, read_screen(ctx) if ctx.enforcer.rules.mode == "observe" else read_awake(ctx)):
            raise CheckpointMissed(
                f"Checkpoint {quote(self.name)} was not reached: waited {self.timeout:g} s for {_expected(self)}.",
                expected=_expected(self),
            )
        return f"Reached {quote(self.name)}."


def _comes_true(ctx: ActionContext, condition: Condition, screen: Screen) -> bool:
    app = condition.app
    if app and app != screen.app and "." not in app:
        app = package_for(ctx, app)
    deadline = time.monotonic() + condition.timeout
    while not _holds(ctx, condition, app, screen):
        if time.monotonic() >= deadline:
            return False
        ctx.hooks.while_waiting()
        time.sleep(POLL_SECONDS)
        screen = read_screen(ctx, fresh=True)
    ctx.before = screen
    return True


def _holds(ctx: ActionContext, condition: Condition, app: str | None, screen: Screen) -> bool:
    if app and app.lower() != screen.app.lower():
        return False
    # What cannot be read is not known to have gone, or to have changed.
    needs_all = condition.changed or (condition.selector and condition.gone)
    if (needs_all and not screen.shows_all) or (condition.selector and screen.unreadable):
        return False
    if condition.selector and not ctx.hooks.holds(screen, condition.selector, gone=condition.gone):
        return False
    if condition.changed:
        last = ctx.home.trace.last_input(ctx.serial)
        before = ctx.home.screens.load(last.before) if last else None
        # Words that have healed into others are not found, and then the whole screen is compared.
        selector = condition.selector if condition.selector and shown(screen, condition.selector) else None
        if before is None or not has_changed(before, screen, selector):
            return False
    return picture_holds(ctx, screen, condition.image, condition.changed_from, gone=condition.gone)


def _expected(condition: Condition) -> str:
    sights = [condition.selector, condition.image and f"the image {quote(condition.image)}"]
    parts = [f"{sight} to go" if condition.gone else str(sight) for sight in sights if sight]
    if condition.changed:
        parts.append("a change since the last input")
    if condition.changed_from:
        parts.append("a change in the picture")
    return " in ".join(filter(None, [" and ".join(parts), condition.app]))
