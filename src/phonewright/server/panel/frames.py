"""The live view's frames. They are taken only while someone looks, shared between viewers, and kept in memory."""

import secrets
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from functools import reduce
from io import BytesIO
from itertools import pairwise

from PIL import Image, ImageChops

from phonewright.devices.inputs import Stroke
from phonewright.devices.protocol import Device
from phonewright.errors import StaleFrame
from phonewright.gate import Owner
from phonewright.gate.live_view import LiveFrame, live_frame
from phonewright.screen import Box, Point, Screen, element_at, element_line
from phonewright.server.panel.wireframe import wireframe

_FRAMES_KEPT = 20
_LONGEST_SIDE = 1400
_LEAST_REST_SECONDS = 0.25
#: While agents may be at work, taking frames gets a quarter of the phone's time at most.
_REST_PER_SECOND_SPENT = 3
#: Frames are compared as cells of this many to the shorter side, each by its brightness.
_CELLS = 72
_CHANGED_BY = 12
_FINGER_CELLS = 5
_VIDEO_FRAMES = 4
_ROW_HEIGHT = 0.2
_FINGER_SHARE = 0.06
_ROW_SHARE = 0.02
_SCREEN_SHARE = 0.25
#: A swipe that comes this soon after another goes on with it.
_SWIPING_SECONDS = 2


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture of the phone, ready to send and to compare."""

    seen: LiveFrame
    picture: bytes
    media_type: str
    cells: Image.Image
    #: When the owner took over, if they have, and how many inputs they have sent.
    epoch: tuple[float | None, int]
    id: str = field(default_factory=lambda: secrets.token_hex(8))


class FrameSource:
    """Takes one phone's frames at a limited rate, and keeps the latest to check the owner's input against."""

    def __init__(self) -> None:
        #: Held by whoever sends the owner's input, so that it goes in the order that it came.
        self.input_lock = threading.Lock()
        self._lock = threading.Lock()
        self._frames: deque[Frame] = deque(maxlen=_FRAMES_KEPT)
        self._rests_until = 0.0
        self._inputs = 0
        #: If the owner's last input was a swipe: whether it went across, when it ended, and the frame before it.
        self._swiping: tuple[bool, float, Frame] | None = None
        self._checked: Frame | None = None
        #: The wait for a one-time code that the owner last cancelled. That can come before the wait has begun.
        self.cancelled_wait = ""

    def latest(self, owner: Owner, device: Device) -> Frame:
        with self._lock:
            is_resting = time.monotonic() < self._rests_until and self._frames[-1].epoch == self._epoch(owner, device)
            return self._frames[-1] if is_resting else self._take(owner, device)

    def frame(self, frame_id: str) -> Frame | None:
        return next((frame for frame in list(self._frames) if frame.id == frame_id), None)

    def note_input(self, swipe: Stroke | None) -> None:
        self._inputs += 1
        self._swiping = (_goes_across(swipe), time.monotonic(), self._checked) if swipe and self._checked else None

    def check_swipe(self, owner: Owner, device: Device, frame_id: str, swipe: Stroke) -> None:
        """Quick swipes along one line outrun their pictures, so those after the first need only the same window."""
        across, ended, before = self._swiping or (None, 0.0, None)
        if across == _goes_across(swipe) and time.monotonic() - ended < _SWIPING_SECONDS:
            self._check(owner, device, before, None)
        else:
            self.check_unchanged(owner, device, frame_id, swipe.start)

    def check_unchanged(self, owner: Owner, device: Device, frame_id: str, point: Point | None) -> None:
        """Raises unless the phone still shows, there and on the whole, what that frame did."""
        self._check(owner, device, self.frame(frame_id), point)

    def _check(self, owner: Owner, device: Device, then: Frame | None, point: Point | None) -> None:
        with self._lock:
            earlier = list(self._frames)
            now = self._checked = self._take(owner, device)
        lead_up = earlier[: earlier.index(then) + 1][-_VIDEO_FRAMES:] if then and then in earlier else []
        if then is None or not _still_shows(then, now, point, lead_up):
            raise StaleFrame("The screen has changed since that picture, so nothing was sent.", "Look, and try again.")

    def _take(self, owner: Owner, device: Device) -> Frame:
        started = time.monotonic()
        epoch = self._epoch(owner, device)
        seen = live_frame(owner, device)
        if not self._frames or (self._frames[-1].seen, self._frames[-1].epoch) != (seen, epoch):
            self._frames.append(_encoded(seen, epoch))
        owed = 0 if epoch[0] else (time.monotonic() - started) * _REST_PER_SECOND_SPENT
        self._rests_until = time.monotonic() + max(_LEAST_REST_SECONDS, owed)
        return self._frames[-1]

    def _epoch(self, owner: Owner, device: Device) -> tuple[float | None, int]:
        store = owner.home.store
        return max(filter(None, map(store.takeovers.get, store.names_of(device.serial))), default=None), self._inputs


def _goes_across(swipe: Stroke) -> bool:
    return abs(swipe.end[0] - swipe.start[0]) > abs(swipe.end[1] - swipe.start[1])


def _encoded(seen: LiveFrame, epoch: tuple[float | None, int]) -> Frame:
    image = Image.open(BytesIO(seen.png)).convert("RGB")
    cells = image.reduce(max(1, min(image.size) // _CELLS)).convert("L")
    if seen.layout:
        return Frame(seen, wireframe(seen.layout).encode(), "image/svg+xml", cells, epoch)
    image.reduce(-(-max(image.size) // _LONGEST_SIDE)).save(jpeg := BytesIO(), "JPEG", quality=80)
    return Frame(seen, jpeg.getvalue(), "image/jpeg", cells, epoch)


def _still_shows(then: Frame, now: Frame, point: Point | None, lead_up: list[Frame]) -> bool:
    def setting(frame: Frame) -> object:
        return frame.epoch[0], frame.seen.window, frame.seen.size, frame.cells.size, bool(frame.seen.layout)

    if setting(then) != setting(now):
        return False
    if point is None:
        return True
    if then.seen.layout and now.seen.layout:
        return _row_of(then.seen.layout, point) == _row_of(now.seen.layout, point)
    changed = _changed(then, now)
    is_undisturbed = all((each.epoch, setting(each)) == (then.epoch, setting(then)) for each in lead_up)
    if len(lead_up) == _VIDEO_FRAMES and is_undisturbed and (video := _always_moving(lead_up)).area:
        changed.paste(0, video)
    x, y = (point[axis] * changed.size[axis] // then.seen.size[axis] for axis in (0, 1))
    # A wide button's words, or the item that a small one belongs to, can be far from the finger.
    row = changed.crop((0, y - _FINGER_CELLS, changed.width, y + _FINGER_CELLS + 1))
    finger = row.crop((x - _FINGER_CELLS, 0, x + _FINGER_CELLS + 1, row.height))
    return _share(finger) <= _FINGER_SHARE and _share(row) <= _ROW_SHARE and _share(changed) <= _SCREEN_SHARE


def _row_of(layout: Screen, point: Point) -> list[str]:
    """What a tap there would hit, and the words of whatever is level with it and no taller than a row."""
    hit = element_at(layout, point)
    most = layout.size[1] * _ROW_HEIGHT
    level = (each for each in layout.elements if each.box.top <= point[1] < each.box.bottom and each.box.height <= most)
    return [element_line(hit) if hit else "", *(each.name for each in level)]


def _always_moving(frames: list[Frame]) -> Box:
    """What changed from each frame to the next, with no input to change it, is a video."""
    return reduce(Box.overlap, (Box(*_changed(*pair).getbbox() or (0, 0, 0, 0)) for pair in pairwise(frames)))


def _changed(one: Frame, other: Frame) -> Image.Image:
    return ImageChops.difference(one.cells, other.cells).point(lambda step: 255 if step > _CHANGED_BY else 0)


def _share(mask: Image.Image) -> float:
    return mask.histogram()[255] / (mask.width * mask.height)
