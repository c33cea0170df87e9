"""Tapping an element or a point: once, twice, or for a while."""

from contextlib import suppress
from typing import Literal

from phonewright.actions.apps import OpenApp, app_of_recorded_icon
from phonewright.actions.base import Duration, Place, Pressing
from phonewright.actions.keypads import press_private_key
from phonewright.actions.targets import Target, aim, note_target
from phonewright.devices.inputs import Touch
from phonewright.errors import PhonewrightError
from phonewright.gate import ActionContext
from phonewright.policy.secrets.origins import KEYS
from phonewright.screen import Box
from phonewright.screen.effects import turned_the_page
from phonewright.screen.images.ocr import shows_only_pixels
from phonewright.screen.widgets.secret_entry import private_keypad_at


class Tap(Pressing, Place):
    """Tap one element, by selector or ref, or else a point.

    An ambiguous selector taps nothing and lists matches. Paying, sending and deleting come back pending, for
    the owner.
    """

    action: Literal["tap"] = "tap"

    group = "core"
    positional = ("text",)

    def run(self, ctx: ActionContext) -> str:
        target = aim(ctx, self)
        if not self.sensitive and (package := app_of_recorded_icon(ctx, target)):
            ctx.entry.action = {"action": "open_app", "from_icon": True}
            return OpenApp(app=package).run(ctx)
        return _touch(ctx, target, "Tapped")


class DoubleTap(Pressing, Place):
    """Tap twice."""

    action: Literal["double_tap"] = "double_tap"

    positional = ("text",)

    def run(self, ctx: ActionContext) -> str:
        return _touch(ctx, aim(ctx, self), "Double-tapped", twice=True)


class LongPress(Pressing, Place):
    """Press and hold."""

    action: Literal["long_press"] = "long_press"
    seconds: Duration = 0.8

    positional = ("text",)

    def run(self, ctx: ActionContext) -> str:
        return _touch(ctx, aim(ctx, self), "Long-pressed", self.seconds)


def _touch(ctx: ActionContext, target: Target, done: str, held: float = 0, *, twice: bool = False) -> str:
    if keypad := private_keypad_at(target.screen, target.point):
        return press_private_key(ctx, target.screen, keypad, Touch(target.point, held, twice))
    press(ctx, target, held, twice=twice)
    return f"{done} {target}."


def press(
    ctx: ActionContext, target: Target, held: float = 0, *, twice: bool = False, picture_box: Box | None = None
) -> None:
    screen = target.screen
    element = target.element
    is_drawn = bool(picture_box) or shows_only_pixels(screen, target.point)
    is_icon = element is not None and (element.is_icon or not element.texts)
    # A row may hold a switch that only its picture shows. A model's every tap would be too many pictures.
    is_row = element is not None and element.box.width * 2 > screen.size[0] and ctx.home.recordings.on(ctx.serial)
    photo = _photo_for_recording(ctx) if is_drawn or is_icon or is_row else None
    with ctx.sending(Touch(target.point, held, twice)) as send:
        note_target(ctx, target, photo=photo, box=picture_box)
        if element and len(key := element.own_name.partition(" ")[0].strip(",")) == 1:
            ctx.note_supplied(screen.app, key * (1 + twice), KEYS)
        send()
    after = ctx.settle_on_change(screen)
    if photo and (is_drawn or (after and not turned_the_page(screen, after))):
        ctx.entry.targets[-1]["photo_after"] = _photo_for_recording(ctx)


def _photo_for_recording(ctx: ActionContext) -> str | None:
    """The name of a screenshot taken now. A tap goes ahead without one, and is then recorded with less."""
    if ctx.recording:
        with suppress(PhonewrightError):
            return ctx.reader.save_picture([]).name
    return None
