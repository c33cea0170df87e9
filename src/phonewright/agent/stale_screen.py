"""The model takes seconds to think, so its input is sent only if its target is still there."""

from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO

from PIL import Image, ImageChops, ImageFilter

from phonewright.actions import Place, WaitForOtp
from phonewright.agent.conversation import Observation
from phonewright.devices.inputs import Input, Key, Press, Stroke, Text, Touch
from phonewright.errors import ScreenChanged
from phonewright.gate import Action, Hooks
from phonewright.policy.risk import evidence
from phonewright.screen import Point, Screen, element_at, tap_point
from phonewright.screen.images import pixels
from phonewright.screen.images.ocr import shows_only_pixels, without_text
from phonewright.screen.select import find
from phonewright.store import Recording

#: The patch under a finger, as a share of the screen's shorter side, and in cells.
_REACH = 0.06
_CELLS = 16
_CHANGED_BY = 24
_MOVES_BY = 1
_CHANGED_SHARE = 0.15


@dataclass
class StaleScreenCheck(Hooks):
    """Gate hooks that stop an input if the screen has changed since the model saw it."""

    recording: Recording | None
    doubt: str = ""
    #: If given, each of the model's taps is taken as sensitive, for this reason.
    caution: str = ""
    #: The action that is about to be made, and the observation that it was chosen on, if any.
    chosen: tuple[Observation, Action] | None = None

    def check_aim(self, screen: Screen, what: Input, photo: Callable[[], bytes]) -> None:
        has_target = isinstance(what, Touch | Stroke | Text) or (isinstance(what, Press) and what.key is not Key.HOME)
        if self.chosen is None or not has_target:
            return
        observation, action = self.chosen
        change = _change(observation, action, screen, what, photo)
        # The picture is taken after the tree is read, so it may have shown the model what the tree only now does.
        then = observation.png if observation.screen.app == screen.app else None
        if change and not (then and _is_same_picture(then, photo())):
            raise ScreenChanged(f"Nothing was sent, because {change} while the model was thinking.", "Look again.")


def _change(observation: Observation, action: Action, now: Screen, what: Input, photo: Callable[[], bytes]) -> str:
    then = observation.screen
    if then.app != now.app:
        return "another app came to the front"
    # A ref is checked by the gate, and a code is waited for on a page that may still be on its way.
    if isinstance(action, WaitForOtp) or (isinstance(action, Place) and action.ref):
        return ""
    if isinstance(action, Place) and action.selector:
        matches = find(then, action.selector)
        point = tap_point(then, matches[0].element, matches[0].box) if len(matches) == 1 else None
        is_same = point is None or not isinstance(what, Touch) or _under(then, point) == _under(now, what.point)
        return "" if is_same else "the control changed"
    if (then.activity, then.size) != (now.activity, now.size):
        return "the page changed"
    if isinstance(what, Touch) and shows_only_pixels(then, what.point) and shows_only_pixels(now, what.point):
        has_changed = observation.png and _has_changed(observation.png, photo, what.point, now)
        return "the picture there changed" if has_changed else ""
    if isinstance(what, Touch):
        return "" if _under(then, what.point) == _under(now, what.point) else "the control there changed"
    goes_to_a_field = isinstance(what, Text) and not (isinstance(action, Place) and action.is_given)
    has_moved = evidence.which(then, then.focused_field) != evidence.which(now, now.focused_field)
    return "the focus moved" if has_moved and (goes_to_a_field or what == Press(Key.ENTER)) else ""


def _under(screen: Screen, point: Point) -> list[object]:
    return evidence.which(bare := without_text(screen), element_at(bare, point))


def _is_same_picture(one: bytes, other: bytes) -> bool:
    return not pixels.is_blacked_out(one) and pixels.bands(one) == pixels.bands(other)


def _has_changed(then: bytes, photo: Callable[[], bytes], point: Point, screen: Screen) -> bool:
    """Whether the patch under the finger is another, and now at rest. What still moves is a video."""
    now = _patch(photo(), point, screen)
    changed = _differing(_patch(then, point, screen), now, _CHANGED_BY)
    if _share(changed) <= _CHANGED_SHARE:
        return False
    moving = _differing(now, _patch(photo(), point, screen), _MOVES_BY).filter(ImageFilter.MaxFilter(5))
    return _share(ImageChops.subtract(changed, moving)) > _CHANGED_SHARE


def _patch(png: bytes, point: Point, screen: Screen) -> Image.Image:
    image = Image.open(BytesIO(png)).convert("RGB")
    x, y = (round(point[axis] * image.size[axis] / screen.size[axis]) for axis in (0, 1))
    reach = round(min(image.size) * _REACH)
    return image.crop((x - reach, y - reach, x + reach, y + reach)).resize((_CELLS, _CELLS), Image.Resampling.BOX)


def _differing(one: Image.Image, other: Image.Image, by: int) -> Image.Image:
    red, green, blue = ImageChops.difference(one, other).split()
    return ImageChops.lighter(ImageChops.lighter(red, green), blue).point(lambda level: 255 if level > by else 0)


def _share(mask: Image.Image) -> float:
    return mask.histogram()[255] / _CELLS**2
