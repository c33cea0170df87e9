"""Moving a finger: swipes, drags and scrolling."""

import math
import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from phonewright.actions.base import Direction, Duration, Kind, Place, Selecting, Verb
from phonewright.actions.keypads import press_private_key
from phonewright.actions.reading import read_awake, read_screen
from phonewright.actions.targets import aim, aim_on, note_target, on_screen
from phonewright.devices.inputs import Stroke, Touch
from phonewright.errors import Covered, NotFound
from phonewright.gate import ActionContext
from phonewright.screen import Box, Flag, Point, Role, Screen, bar_over, covers, element_at
from phonewright.screen.select import Match, Selector
from phonewright.screen.select.resolve import not_found, resolve
from phonewright.screen.widgets.secret_entry import Keypad, private_keypad_at
from phonewright.units import counted

_OPPOSITE = {"up": "down", "down": "up", "left": "right", "right": "left"}
# Short, so that the fling which follows skips no row.
_SCROLL_SHARE = 0.44
#: Under the time of a long press, which a web page takes a stroke for if its list can go no further.
SCROLL_SECONDS = 0.35
# Short of the edges, where a swipe is the system's Back or Home.
_SCREEN_SWIPE_SHARE = 0.6
_ELEMENT_SWIPE_SHARE = 0.84
_KEEPS_STROKES = re.compile("MapView|TextureView|SurfaceView|XComponent|TypeMap")
_MOVED_BY_A_STROKE = (Role.WHEEL, Role.SLIDER, Role.SWITCH)
_SLIVER = 0.015


class Swipe(Verb, Place):
    """Swipe the screen or an element in a direction, or from start to end."""

    action: Literal["swipe"] = "swipe"
    direction: Direction | None = None
    start: tuple[int, int] | None = None
    end: tuple[int, int] | None = None
    seconds: Duration = 0.3

    group = "core"
    kind = Kind.STROKE
    positional = ("direction",)
    is_required = False

    @model_validator(mode="after")
    def _one_path(self) -> Self:
        by_points = self.start and self.end and not (self.direction or self.is_given)
        if not by_points and not (self.direction and not (self.start or self.end)):
            raise ValueError("give a direction, or else a start and an end")
        return self

    def run(self, ctx: ActionContext) -> str:
        target = aim(ctx, self) if self.is_given else None
        screen = target.screen if target else read_awake(ctx)
        if self.start and self.end:
            start = on_screen(screen, self.start)
            end = on_screen(screen, self.end)
        elif target and target.element and not self.at:
            start, end = _across(_uncovered(screen, target.element.box), self.direction or "", _ELEMENT_SWIPE_SHARE)
        else:
            start, end = _across(_uncovered(screen, screen.box), self.direction or "", _SCREEN_SWIPE_SHARE)
            if target:
                x, y = target.point
                edge = screen.box.at(1, 1)
                start, end = (
                    (x, y),
                    (min(max(x + end[0] - start[0], 0), edge[0]), min(max(y + end[1] - start[1], 0), edge[1])),
                )
        if screen.keyboard and screen.keyboard.holds(start):
            raise Covered("The swipe would start on the keyboard, and type.", "Hide it with hide_keyboard first.")
        if keypad := _keypad_under(screen, start, end):
            return press_private_key(ctx, screen, keypad, Touch(start))
        with ctx.sending(Stroke(start, end, self.seconds)) as send:
            if target:
                note_target(ctx, target)
            send()
        ctx.settle_on_change(screen)
        return "Swiped from {},{} to {},{}.".format(*start, *end)


class Drag(Verb):
    """Pick up the source and drop it on the destination. Each has a selector, a ref or at."""

    action: Literal["drag"] = "drag"
    source: Place
    destination: Place
    seconds: Duration = 1

    kind = Kind.STROKE
    positional = ("source", "destination")

    def run(self, ctx: ActionContext) -> str:
        source = aim(ctx, self.source)
        destination = aim_on(ctx, source.screen, self.destination, presses=bool(self.destination.spot))
        if keypad := _keypad_under(source.screen, source.point, destination.point):
            return press_private_key(ctx, source.screen, keypad, Touch(source.point))
        with ctx.sending(Stroke(source.point, destination.point, self.seconds, picks_up=True)) as send:
            note_target(ctx, source)
            note_target(ctx, destination)
            send()
        ctx.settle_on_change(source.screen)
        return f"Dragged {source} to {destination}."


def _keypad_under(screen: Screen, start: Point, end: Point) -> Keypad | None:
    """A stroke that stays on one key of a private keypad presses it."""
    keypad = private_keypad_at(screen, start)
    return keypad if keypad and keypad.character_at(start) == keypad.character_at(end) else None


class Scroll(Verb, Place):
    """Scroll most of a screen. "down" shows what is below."""

    action: Literal["scroll"] = "scroll"
    direction: Direction = "down"

    group = "core"
    kind = Kind.SCROLL
    positional = ("direction",)
    is_required = False

    def run(self, ctx: ActionContext) -> str:
        target = aim(ctx, self, presses=False) if self.is_given else None
        screen = target.screen if target else read_awake(ctx)
        if target:
            note_target(ctx, target)
        inner = target.element.index if target and target.element else None
        if scroll_once(ctx, screen, inner, self.direction) == screen and not screen.is_blank:
            ctx.notes.append("Nothing moved, so this is the end in that direction.")
        return f"Scrolled {self.direction}."


class ScrollUntil(Verb, Selecting):
    """Scroll an element into view."""

    action: Literal["scroll_until"] = "scroll_until"
    selector: Selector
    direction: Direction = "down"
    within: Selector | None = None
    max_scrolls: Annotated[int, Field(ge=1, le=200)] = 30

    group = "core"
    kind = Kind.SCROLL
    positional = ("text",)
    is_resumable = True
    is_always_recorded = True

    def run(self, ctx: ActionContext) -> str:
        screen = read_awake(ctx)
        count = 0
        after: Screen | None = screen
        while not (found := _in_view(ctx, screen, self)) and count < self.max_scrolls and not screen.is_blank:
            inner = resolve(screen, self.within).element.index if self.within else None
            after = scroll_once(ctx, screen, inner, self.direction)
            count += 1
            if after is None or after == screen:
                break
            screen = after if ctx.reader.may_see(after) else read_screen(ctx)
        # A match at the very edge will do once the list can go no further.
        if found or ctx.hooks.in_view(screen, self.selector):
            return f"{self.selector} is in view after {counted(count, 'scroll')}."
        miss = not_found(screen, self.selector)
        is_unread = after is None or bool(after.unreadable)
        limit = (
            "where the screen could not be read"
            if is_unread
            else "the limit"
            if count == self.max_scrolls
            else "the end"
        )
        raise NotFound(
            f"Scrolled {self.direction} {counted(count, 'time')}, to {limit}. {miss.message}",
            miss.remedy,
            **miss.details,
        )


def _in_view(ctx: ActionContext, screen: Screen, action: ScrollUntil) -> bool:
    return any(_is_clear(screen, match) for match in ctx.hooks.in_view(screen, action.selector))


def _is_clear(screen: Screen, match: Match) -> bool:
    """Not under the keyboard or a bar, and not a sliver at the edge of its list."""
    element = match.element
    middle = match.box.centre
    bars = (screen.keyboard, screen.navigation_bar, bar_over(screen, element, covers(screen, element)))
    area = _scrolling_area(screen, element.index)
    is_cut_off = area != element.box and (element.box.top <= area.top or element.box.bottom >= area.bottom)
    is_sliver = is_cut_off and element.box.height < screen.size[1] * _SLIVER
    return not is_sliver and not any(bar and bar.holds(middle) for bar in bars)


def scroll_once(ctx: ActionContext, screen: Screen, inner: int | None, direction: str) -> Screen | None:
    area = _uncovered(screen, _scrolling_area(screen, inner))
    return _scroll(ctx, screen, area, _across(area, _OPPOSITE[direction], _SCROLL_SHARE), SCROLL_SECONDS)


def scroll_by(ctx: ActionContext, screen: Screen, box: Box, down: int, seconds: float) -> Screen | None:
    """Moves a finger by that many pixels, to show what is below or, if they are negative, above."""
    area = _uncovered(screen, box)
    path = _across(area, "up" if down > 0 else "down", min(abs(down) / area.height, _ELEMENT_SWIPE_SHARE))
    return _scroll(ctx, screen, area, _off_one_control(screen, area, *path), seconds)


def _off_one_control(screen: Screen, area: Box, start: Point, end: Point) -> tuple[Point, Point]:
    """The same stroke, moved up or down so that it does not lift on the control where it lands, as a press does."""
    room = int(area.height * _ELEMENT_SWIPE_SHARE - abs(end[1] - start[1])) // 2
    for down in sorted(range(-room, room + 1, max(1, screen.size[0] // 40)), key=abs):
        path = (start[0], start[1] + down), (end[0], end[1] + down)
        if (under := element_at(screen, path[0])) is None or not under.box.holds(path[1]):
            return path
    return start, end


def _scroll(ctx: ActionContext, screen: Screen, area: Box, path: tuple[Point, Point], seconds: float) -> Screen | None:
    ctx.send(Stroke(*_on_the_page(screen, area, *path), seconds))
    # A list follows the finger, so it has moved by now or never will.
    return ctx.settle(lambda _: True)


def _on_the_page(screen: Screen, area: Box, start: Point, end: Point) -> tuple[Point, Point]:
    """The same stroke, moved along so as not to start on a map, a wheel or a slider, which would keep it for itself."""
    keepers = [node.box for node in screen.nodes if _KEEPS_STROKES.search(node.kind) and node.box.area < area.area]
    # A finger is wider than a point, and a slider jumps to wherever one comes down.
    margin = screen.size[0] // 20
    movable = (each.box for each in screen.in_front if each.role in _MOVED_BY_A_STROKE and each.box.area < area.area)
    keepers += [Box(box.left - margin, box.top - margin, box.right + margin, box.bottom + margin) for box in movable]
    edges = area.at(0.04, 0.04), area.at(0.96, 0.96)
    dx, dy = end[0] - start[0], end[1] - start[1]
    spots = [area.at(across / 20, down / 20) for across in (10, 1, 19) for down in range(1, 20)]
    for x, y in [start, *sorted(spots, key=lambda spot: math.dist(spot, start))]:
        to = (min(max(x + dx, edges[0][0]), edges[1][0]), min(max(y + dy, edges[0][1]), edges[1][1]))
        if not any(box.holds((x, y)) for box in keepers) and math.dist((x, y), to) * 3 >= math.hypot(dx, dy):
            return (x, y), to
    return start, end


def _scrolling_area(screen: Screen, inner: int | None) -> Box:
    """What scrolls around the given node or, with none given, the largest thing that does."""
    indexes = range(len(screen.nodes)) if inner is None else list(screen.tree.lineage(inner))
    nodes = [screen.nodes[index] for index in indexes if index == inner or index not in screen.tree.behind]
    boxes = [node.box for node in nodes if Flag.SCROLLABLE in node.flags and node.role is not Role.DROPDOWN]
    if inner is not None:
        return boxes[0] if boxes else nodes[0].box
    return max(boxes, key=lambda box: box.area, default=screen.box)


def _uncovered(screen: Screen, box: Box) -> Box:
    free = box.overlap(screen.box._replace(bottom=screen.keyboard.top) if screen.keyboard else screen.box)
    if not free.area:
        raise Covered("The keyboard covers the area to move in.", "Hide it with hide_keyboard first.")
    return free


def _across(box: Box, direction: str, share: float) -> tuple[Point, Point]:
    near = 0.5 - share / 2
    far = 0.5 + share / 2
    ends = (
        (box.at(near, 0.5), box.at(far, 0.5))
        if direction in ("left", "right")
        else (box.at(0.5, near), box.at(0.5, far))
    )
    return ends if direction in ("right", "down") else ends[::-1]
