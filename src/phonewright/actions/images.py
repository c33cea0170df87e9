"""Actions that go by pixels, for screens that have no tree."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from phonewright.actions import snaps
from phonewright.actions.base import Pressing, Timeout, Verb
from phonewright.actions.reading import read_awake, read_screen
from phonewright.actions.taps import press
from phonewright.actions.targets import Target
from phonewright.errors import Ambiguous, Covered, DeviceError, NotFound, OffScreen
from phonewright.gate import POLL_SECONDS, ActionContext
from phonewright.screen import Box, Screen, element_at, quote
from phonewright.screen.select import Words
from phonewright.screen.select.selector import Fraction

if TYPE_CHECKING:
    from phonewright.screen.images.picture import Picture

_SAME_PLACE = 0.6
_BLACK = "The screenshot is black, because this app blocks capture or the screen is off."


class TapImage(Pressing):
    """Tap the one place that shows an image."""

    action: Literal["tap_image"] = "tap_image"
    image: Words = Field(description="What phone_snap returned")
    spot: tuple[Fraction, Fraction] = (0.5, 0.5)
    timeout: Timeout | None = None

    group = "images"
    positional = ("image",)

    def run(self, ctx: ActionContext) -> str:
        screen, box = _at_rest(ctx, self)
        point = box.at(*self.spot)
        if screen.keyboard and screen.keyboard.holds(point):
            raise Covered(f"The image {quote(self.image)} is on the keyboard.", "Use type_text to type.")
        press(ctx, Target(screen, point, element_at(screen, point)), picture_box=box)
        return "Tapped the image {} at {},{}.".format(quote(self.image), *point)


def _at_rest(ctx: ActionContext, action: TapImage) -> tuple[Screen, Box]:
    """The image's place, and a screen that was read between two sightings of it there.

    A screen read before the only sighting might be the one that a dialog has since covered, and be judged harmless.
    """
    deadline = time.monotonic() + (ctx.settings.find_timeout if action.timeout is None else action.timeout)
    screen = read_awake(ctx)
    before = None
    is_last_look = False
    while True:
        box = _only(action.image, _places(ctx, screen, action.image) or [])
        is_same_window = ctx.reader.last is None or ctx.reader.last.app == screen.app
        if box and before and is_same_window and box.overlap(before).area >= box.area * _SAME_PLACE:
            return screen, box
        is_late = time.monotonic() >= deadline
        if is_late and box is None:
            raise NotFound(
                f"The image {quote(action.image)} is not on the screen, or is dimmed.",
                _BLACK if _photo(ctx) is None else "Look at the screenshot, and cut the image again if it changed.",
            )
        if is_last_look:
            raise NotFound(f"The image {quote(action.image)} keeps moving.", "Wait for it to come to rest.")
        if box is None:
            ctx.hooks.while_waiting()
            time.sleep(POLL_SECONDS)
        screen = read_awake(ctx, fresh=True)
        before = box
        is_last_look = is_late


class FindImage(Verb):
    """The centre of an image, if it is showing."""

    action: Literal["find_image"] = "find_image"
    image: Words = Field(description="What phone_snap returned")

    group = "images"
    writes = False
    positional = ("image",)
    returns = "tuple[int, int] | None"
    value_is_news = True

    @classmethod
    def returned(cls, value: Any) -> Any:
        return value and tuple(value)

    def run(self, ctx: ActionContext) -> str:
        places = _places(ctx, read_screen(ctx), self.image)
        if places is None:
            raise DeviceError(_BLACK, "Whether the image is there cannot be told.")
        if box := _only(self.image, places):
            ctx.value = list(box.centre)
            return "The image {} is at {},{}.".format(quote(self.image), *box.centre)
        return f"The image {quote(self.image)} is not there."


class Snap(Verb):
    """Keep a picture of the screen or of a box. Its value is an image to find or tap, or a changed_from to wait on."""

    action: Literal["snap"] = "snap"
    box: tuple[int, int, int, int] | None = Field(default=None, description="[left, top, right, bottom] in pixels")

    group = "images"
    writes = False
    positional = ("box",)
    returns = "str"
    value_is_news = True

    def run(self, ctx: ActionContext) -> str:
        screen = read_screen(ctx)
        box = self.box and Box(*self.box)
        if box and (not box.area or box.overlap(screen.box) != box):
            raise OffScreen(
                "That box is not within the screen, which is {}x{}.".format(*screen.size),
                "Give it in pixels, as (left, top, right, bottom).",
            )
        ctx.screenshot = ctx.reader.save_picture(ctx.notes)
        ctx.value = snaps.name_of(ctx.screenshot, box, screen.size)
        return "Kept a picture of the screen."


def picture_holds(
    ctx: ActionContext, screen: Screen, image: str | None, changed_from: str | None, *, gone: bool
) -> bool:
    """A black screenshot shows nothing: not that an image has gone, nor that the screen has changed."""
    if image:
        places = _places(ctx, screen, image)
        if places is None or bool(places) == gone:
            return False
    return not changed_from or _has_changed(ctx, screen, changed_from)


def _has_changed(ctx: ActionContext, screen: Screen, handle: str) -> bool:
    from phonewright.screen.images import pixels
    from phonewright.screen.images.compare import has_changed
    from phonewright.screen.images.picture import Picture

    then, box = snaps.opened(ctx.home, handle)
    now = _photo(ctx)
    if now is None or pixels.is_blacked_out(then):
        return False
    before = Picture.of(then)
    box = box and box.overlap(Box(0, 0, *before.size))
    if box and not box.area:
        raise snaps.unknown()
    return has_changed(before, now, box)


def _photo(ctx: ActionContext) -> Picture | None:
    from phonewright.screen.images import pixels
    from phonewright.screen.images.picture import Picture

    png = ctx.reader.picture()
    return None if pixels.is_blacked_out(png) else Picture.of(png)


def _places(ctx: ActionContext, screen: Screen, image: str) -> list[Box] | None:
    """None where the screenshot is black."""
    from phonewright.screen.images.picture import rescaled

    reference = snaps.as_image(ctx.home, image) if snaps.is_snap(image) else ctx.hooks.image(image)
    photo = _photo(ctx)
    if photo is None:
        return None
    # Taking the picture reads again if the window has changed.
    size = (ctx.reader.last or screen).size
    with ctx.reader.timing("image search"):
        return [rescaled(each.box, photo.size, size) for each in reference.find(photo)]


def _only(image: str, places: list[Box]) -> Box | None:
    if len(places) > 1:
        points = [{"element": "at {},{}".format(*box.centre), "use": f"at={box.centre}"} for box in places[:12]]
        raise Ambiguous(
            f"The image {quote(image)} is in {len(places)} places.",
            "Cut a larger image, with something in it that sets it apart.",
            candidates=points,
        )
    return places[0] if places else None
