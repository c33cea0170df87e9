"""Bringing each kind of control to a value: move it, read it, and go on from what it shows."""

from __future__ import annotations

import re
import time
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import TYPE_CHECKING

from phonewright.actions.reading import read_screen
from phonewright.actions.targets import reach
from phonewright.devices.inputs import Key, Press, Stroke, Touch
from phonewright.errors import UsageError, ValueMismatch
from phonewright.gate import POLL_SECONDS, ActionContext
from phonewright.screen import Element, Flag, Point, Role, Screen, called, fold, quote
from phonewright.screen.widgets import wheel_groups
from phonewright.screen.widgets.calendars import calendar_on, has_chosen
from phonewright.screen.widgets.dates import given_date, given_time
from phonewright.screen.widgets.numbers import Stepper, number_in, slider_value, steppers_on
from phonewright.screen.widgets.settable import same_control
from phonewright.screen.widgets.wheel_groups import ordinal
from phonewright.screen.widgets.wheels import Wheel, wheel_at

if TYPE_CHECKING:
    from phonewright.screen.images.switches import SwitchLooks

_MOST_MOVES = 120
_MOST_SLIDER_TAPS = 14
#: Pixels a second, at which a wheel stops about where the finger lifts.
_WHEEL_SPEED = 400


def tap(ctx: ActionContext, screen: Screen, element: Element, point: Point | None = None) -> Screen:
    ctx.send(Touch(point or reach(screen, element)))
    return _readable(ctx, ctx.settle_on_change(screen))


def set_showing(ctx: ActionContext, screen: Screen, value: str) -> bool:
    """Set the calendar or the one row of wheels. False if there is none."""
    wheels = [each for each in screen.in_front if each.role is Role.WHEEL]
    if calendar_on(screen) and (day := given_date(value)):
        _set_calendar(ctx, screen, day)
    elif len(wheels) == 1 or (wheels and _settings(screen, wheels[0], value)):
        set_wheels(ctx, screen, wheels[0], value)
    else:
        return False
    return True


def set_switch(ctx: ActionContext, screen: Screen, switch: Element, wanted: bool, looks: SwitchLooks | None) -> None:
    """With `looks`, its state is read from a screenshot."""

    def state(now: Screen) -> bool | None:
        if (again := switch if now is screen else same_control(screen, switch, now)) is None:
            return None
        return looks.is_on(ctx.reader.picture(), now, again.box) if looks else Flag.CHECKED in again.flags

    if (was := state(screen)) is None:
        raise ValueMismatch(f"{called(switch)} looks neither on nor off as it was recorded, so it was left alone.")
    if was == wanted:
        return
    if switch.role is Role.RADIO and not wanted:
        raise UsageError(f"{called(switch)} goes off only when another is chosen.", "Set that one to on.")
    ctx.send(Touch(reach(screen, switch)))
    if (now := state(_readable(ctx, ctx.settle(lambda after: state(after) == wanted)))) != wanted:
        how = "can no longer be read" if now is None else f"is still {'on' if now else 'off'}"
        raise ValueMismatch(f"{called(switch)} was tapped once, and {how}.")


def set_wheels(ctx: ActionContext, screen: Screen, wheel: Element, value: str) -> None:
    """A time or a date turns the wheels beside it too."""
    settings = _settings(screen, wheel, value) or [(wheel, value)]
    first = screen
    # The second round only reads, unless one wheel has carried another along.
    for element, wanted in settings * 2:
        screen = _turn_wheel(ctx, screen, _again(first, element, screen), wanted)
    for element, wanted in settings:
        if not _is_value(held := _again(first, element, screen).value, wanted):
            raise ValueMismatch(f"{called(element)} went back to {quote(held)}.")


def set_slider(ctx: ActionContext, screen: Screen, slider: Element, value: str) -> None:
    """One that does not stop at the value is put back."""
    wanted = _number(slider, value)
    was = slider_value(screen, slider)
    if was is None:
        raise ValueMismatch(f"The screen shows no number for {called(slider)}.", "Tap it with a spot, and look.")
    screen, slider = _slide(ctx, screen, slider, wanted)
    if slider_value(screen, slider) != wanted:
        screen, slider = _slide(ctx, screen, slider, was)
        raise ValueMismatch(f"{called(slider)} does not stop at {wanted}. It is at {slider_value(screen, slider)}.")


def _slide(ctx: ActionContext, screen: Screen, slider: Element, wanted: Decimal) -> tuple[Screen, Element]:
    """Its range is not in the tree, so each tap goes where those before it suggest."""
    held = slider_value(screen, slider)
    low = slider.box.left
    high = slider.box.right - 1
    tried: list[tuple[int, Decimal]] = []
    while held not in (wanted, None) and low <= high and len(tried) < _MOST_SLIDER_TAPS:
        x = (low + high) // 2
        if len(tried) > 1 and tried[-1][1] != tried[-2][1]:
            (x0, value0), (x1, value1) = tried[-2:]
            x = min(max(round(x1 + (wanted - value1) * (x1 - x0) / (value1 - value0)), low), high)
        ctx.send(Touch((x, slider.box.centre[1])))
        after = _readable(ctx, ctx.settle(screen.__ne__, ctx.settings.settle_timeout / 2))
        screen, slider = after, _again(screen, slider, after)
        if (held := slider_value(screen, slider)) is not None:
            tried.append((x, held))
            low, high = (x + 1, high) if held < wanted else (low, x - 1)
    return screen, slider


def set_stepper(ctx: ActionContext, screen: Screen, stepper: Stepper, value: str) -> None:
    wanted = _number(stepper.reading, value)
    name = called(stepper.reading)
    passed: set[Decimal] = set()
    while (held := stepper.value) != wanted:
        if held is None or held in passed or len(passed) >= _MOST_MOVES:
            raise ValueMismatch(f"The stepper does not reach {wanted}. It is at {held}.")
        passed.add(held)
        screen = tap(ctx, screen, stepper.more if held < wanted else stepper.less)
        again = [each for each in steppers_on(screen) if each.reading.box.overlap(stepper.reading.box).area]
        if not again:
            raise ValueMismatch(f"The stepper at {name} can no longer be seen.")
        stepper = again[0]


def spin(ctx: ActionContext, screen: Screen, field: Element, value: str) -> bool:
    """Step a field that has the focus to a number, with the arrow keys. False if they do not bring it there."""
    wanted = number_in(value)
    passed: set[Decimal] = set()
    while wanted is not None and (held := number_in(field.value)) is not None and Flag.FOCUSED in field.flags:
        if held == wanted or held in passed or len(passed) >= _MOST_MOVES:
            return held == wanted
        passed.add(held)
        ctx.send(Press(Key.UP if held < wanted else Key.DOWN))
        after = _readable(ctx, ctx.settle(screen.__ne__))
        screen, field = after, _again(screen, field, after)
    return False


def _set_calendar(ctx: ActionContext, screen: Screen, day: date) -> None:
    calendar = calendar_on(screen)
    month = day.replace(day=1)
    passed: set[date] = set()
    while calendar and calendar.month != month:
        away = (month.year - calendar.month.year) * 12 + month.month - calendar.month.month
        arrow = calendar.later if away > 0 else calendar.earlier
        if abs(away) > _MOST_MOVES:
            raise ValueMismatch(f"{day} is more than {_MOST_MOVES} months away.", "Choose its year first.")
        if arrow is None or Flag.DISABLED in arrow.flags or calendar.month in passed:
            raise ValueMismatch(f"The calendar shows {calendar.month:%Y-%m}, and does not go on to {month:%Y-%m}.")
        passed.add(calendar.month)
        calendar = calendar_on(screen := tap(ctx, screen, arrow))
    if calendar is None:
        raise ValueMismatch("The calendar can no longer be seen.")
    if calendar.chosen == day:
        return
    after = tap(ctx, screen, calendar.days[day.day - 1])
    if not has_chosen(screen, after, day):
        raise ValueMismatch(f"{day} was tapped, and the screen does not show it as chosen.")


def _settings(screen: Screen, wheel: Element, value: str) -> list[tuple[Element, str]]:
    moment = given_date(value) or given_time(value)
    parts = wheel_groups.settings_for(screen, wheel_groups.wheels_beside(screen, wheel), moment) if moment else []
    return [(element, str(number)) for element, number in parts]


def _turn_wheel(ctx: ActionContext, screen: Screen, element: Element, wanted: str) -> Screen:
    visited: list[str] = []
    # Values with no order are looked through downwards, and from the end upwards.
    searching = 1
    while (wheel := wheel_at(screen.tree, element.index, screen.box)) and not _is_value(wheel.value, wanted):
        visits = visited.count(wheel.value)
        rows = _rows_to(wheel, wanted)
        if rows is None and visited[-1:] == [wheel.value] and searching > 0:
            searching = -1
            visited = []
            visits = 0
        is_of_another_kind = ordinal(wanted) is None and all(ordinal(value) is not None for value in wheel.values)
        if rows == 0 or is_of_another_kind or visits > 2 or len(visited) >= _MOST_MOVES:
            raise ValueMismatch(f"{called(element)} does not turn to {quote(wanted)}. It is at {quote(wheel.value)}.")
        visited.append(wheel.value)
        ctx.send(_stroke(screen, element, wheel, rows or searching * len(wheel.values), slowness=2**visits))
        after = _readable(ctx, ctx.settle(screen.__ne__, ctx.settings.settle_timeout / 2))
        # A wheel that has not come to rest is not yet known for one.
        deadline = time.monotonic() + ctx.settings.settle_timeout
        while same_control(screen, element, after) is None and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
            after = read_screen(ctx, fresh=True)
        screen, element = after, _again(screen, element, after)
    return screen


def _rows_to(wheel: Wheel, wanted: str) -> int | None:
    """How far down the value lies. None where that cannot be told."""
    if places := [at for at, value in enumerate(wheel.values) if _is_value(value, wanted)]:
        return places[0] - wheel.chosen
    numbers = [number for value in wheel.values if (number := ordinal(value)) is not None]
    goal = ordinal(wanted)
    if goal is None or len(numbers) < len(wheel.values) or len({*map(_unit, [wanted, *wheel.values])} - {""}) > 1:
        return None
    # The smallest, since one of them may be where the wheel comes round.
    step = min((below - above for above, below in pairwise(numbers)), key=abs)
    return round((goal - numbers[wheel.chosen]) / step) if step else None


def _stroke(screen: Screen, element: Element, wheel: Wheel, rows: int, slowness: int) -> Stroke:
    """It starts on the wheel, and may end beyond it."""
    x, y = element.box.at(0.5, 0.85 if rows > 0 else 0.15)
    room = y - screen.size[1] * 0.1 if rows > 0 else screen.size[1] * 0.95 - y
    distance = min(abs(rows), max(1, int(room // wheel.row_height))) * wheel.row_height
    end = min(max(y - distance if rows > 0 else y + distance, 0), screen.size[1] - 1)
    return Stroke((x, y), (x, end), min(max(distance / _WHEEL_SPEED, 0.4) * slowness, 8))


def _is_value(held: str, wanted: str) -> bool:
    is_same_number = ordinal(held) is not None and ordinal(held) == ordinal(wanted)
    return fold(held) == fold(wanted) or (is_same_number and _unit(wanted) in ("", _unit(held)))


def _unit(value: str) -> str:
    """The words beside a number: "hour" in "2 hours". A month's name has none."""
    return re.sub(r"[\d.]|s$", "", fold(value)) if re.search(r"\d", value) else ""


def _number(control: Element, value: str) -> Decimal:
    if (number := number_in(value)) is None:
        raise UsageError(f"{called(control)} takes a number, not {quote(value)}.")
    return number


def _again(old: Screen, control: Element, new: Screen) -> Element:
    if (again := control if new is old else same_control(old, control, new)) is None:
        raise ValueMismatch(f"{called(control)} can no longer be seen.")
    return again


def _readable(ctx: ActionContext, screen: Screen | None) -> Screen:
    if screen is None or screen.unreadable:
        raise ValueMismatch("The screen could not be read, so the value was not read back.")
    return screen
