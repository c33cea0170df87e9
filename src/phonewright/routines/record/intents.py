"""Turns gestures into what they achieved: a field's last text, a control's value, a PIN.

A gesture is replaced only where the recorded screens show the result, which a replay can then read back.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby
from typing import Any

from phonewright.policy.secrets.masking import is_marked
from phonewright.routines.record.image_steps import ScreenshotCache
from phonewright.routines.steps import SCROLLS, WAITS, Step
from phonewright.screen import Element, Flag, Role, Screen, fold
from phonewright.screen.effects import has_changed, turned_the_page
from phonewright.screen.readback import find_field
from phonewright.screen.relocate import reports_a_new_failure
from phonewright.screen.widgets import wheel_groups
from phonewright.screen.widgets.calendars import calendar_on, has_chosen
from phonewright.screen.widgets.numbers import slider_value, steppers_on
from phonewright.screen.widgets.secret_entry import keypad_on, secret_prompt
from phonewright.screen.widgets.settable import is_switch, same_control, switch_for

_GESTURES = ("tap", "swipe", "drag", "scroll", "scroll_until", "type_text")
_WRITES_TEXT = ("type_text", "clear_text")
_EDITING_KEYS = ("delete", "left", "right")
_ONLY_MOVES = (*WAITS, *SCROLLS, "type_secret", "set_value")
#: The shape of a switch, and the most of its row that one takes up.
_SWITCH_SHAPE = (1.3, 2.8)
_SWITCH_SHARE = 0.25


@dataclass(frozen=True)
class Setting:
    #: None for the one calendar, or row of wheels, on the screen.
    control: Element | None
    value: str
    #: More for the trace's note of the target.
    details: tuple[tuple[str, Any], ...] = ()


def as_intents(steps: list[Step], screenshots: ScreenshotCache, tapped_values: Collection[str] = ()) -> list[Step]:
    """A day among the `tapped_values` stays a tap, since it is to be a parameter as it was tapped."""
    lifted: list[Step] = []
    at = 0
    while at < len(steps):
        if found := _drop_down(steps[at:]) or _calendar(steps[at:], tapped_values):
            settings = [found[0]]
            count = found[1]
        else:
            settings, count = _moved(steps[at:], screenshots)
        span = steps[at : at + count]
        lifted += [_as_step(span, each) for each in settings] or span
        at += count
    return _with_last_texts(lifted)


def with_keys_as_secrets(steps: list[Step], digits: dict[float, str]) -> list[Step]:
    """Each PIN that was tapped out, as one step that holds it under `pin`. One that the app refused is dropped."""
    merged: list[Step] = []
    entering: list[Step] = []
    pin = ""
    steps = _without_looks_between_keys(steps)
    for step, following in zip(steps, [*steps[1:], None], strict=False):
        is_key = "private_key" in step.entry.action and step.entry.at in digits and step.entry.status == "done"
        if not (is_key or (entering and _takes_a_key_back(step, following))):
            merged.append(step)
            continue
        entering.append(step)
        pin = pin + digits[step.entry.at] if is_key else pin[:-1]
        before = entering[0].before
        after = step.after
        is_refused = bool(before and after and _is_refusal(before, after))
        goes_on = following and ("private_key" in following.entry.action or _takes_a_key_back(following, None))
        if is_refused or not (goes_on and before and after and secret_prompt(before) == secret_prompt(after)):
            if pin and not (is_refused and goes_on):
                action = {"action": "type_secret", "pin": pin}
                merged.append(Step(replace(step.entry, action=action, targets=[]), before, step.reads))
            entering = []
            pin = ""
    return merged


def _without_looks_between_keys(steps: list[Step]) -> list[Step]:
    runs = [list(run) for _, run in groupby(steps, lambda step: step.verb in (*WAITS, "read_text"))]
    kept: list[Step] = []
    for run, following in zip(runs, [*runs[1:], []], strict=False):
        around = [*kept[-1:], *following[:1]]
        is_between = len(around) == 2 and all("private_key" in step.entry.action for step in around)
        if not (is_between and run[0].verb in (*WAITS, "read_text")):
            kept += run
    return kept


def _is_refusal(before: Screen, after: Screen) -> bool:
    """The keypad is still there, with a failure over it and nothing entered."""
    keypad = keypad_on(after)
    return keypad is not None and not keypad.dots and reports_a_new_failure(before, after)


def _takes_a_key_back(step: Step, following: Step | None) -> bool:
    """A wordless key is known by the dot that goes, or by more digits coming after it."""
    before, after = (each and keypad_on(each) for each in (step.before, step.after))
    key = step.element()
    if not (step.verb == "tap" and before and after and key and before.box.holds(key.box.centre)):
        return False
    is_followed = following is None or "private_key" in following.entry.action
    return key is before.delete or after.dots == before.dots - 1 or (key.is_icon and is_followed and not before.dots)


def _as_step(span: list[Step], setting: Setting) -> Step:
    first = span[0]
    control = setting.control
    action: dict[str, Any] = {"action": "set_value", "value": setting.value}
    if control is first.element() and "selector" in first.entry.action:
        action["selector"] = first.entry.action["selector"]
    targets = [{"point": control.box.centre, "element": control.index, **dict(setting.details)}] if control else []
    return Step(replace(first.entry, action=action, targets=targets), first.before, span[-1].reads)


def _is_plain(step: Step, *verbs: str) -> bool:
    entry = step.entry
    return step.verb in verbs and entry.status == "done" and "sensitive" not in entry.action and bool(step.before)


def _moved(steps: list[Step], screenshots: ScreenshotCache) -> tuple[list[Setting], int]:
    """The settings that the first steps made, and how many steps that took."""
    first = steps[0]
    if not (_is_plain(first, *_GESTURES) and first.before and first.after):
        return [], 1
    if control := _gauge_of(first):
        # Wheels side by side are one value, and one that was already right today must be set tomorrow.
        span = next(list(same) for _, same in groupby(steps, lambda step: _line_of(_gauge_of(step))))
        after = span[-1].after or first.after
        if settings := _gauge_settings(first.before, control, after):
            return settings, len(span)
    return list(filter(None, [_switch(first) or _drawn_switch(first, screenshots)])), 1


def _gauge_of(step: Step) -> Element | None:
    """The wheel, slider or stepper that a step worked."""
    before = step.before
    after = step.after
    if not (_is_plain(step, *_GESTURES) and before and after):
        return None
    if control := step.is_on(Role.WHEEL) or step.is_on(Role.SLIDER):
        return control
    if step.verb == "tap":
        return next((each.reading for each in steppers_on(before) if step.element() in (each.less, each.more)), None)
    wheels = ((each, same_control(before, each, after)) for each in before.in_front if each.role is Role.WHEEL)
    return next((wheel for wheel, again in wheels if again and again.value != wheel.value), None)


def _line_of(control: Element | None) -> object:
    return control and (control.role, control.box.centre[1])


def _gauge_settings(before: Screen, control: Element, after: Screen) -> list[Setting]:
    if control.role is Role.WHEEL:
        wheels = wheel_groups.wheels_beside(before, control)
        turned = [again for each in wheels if (again := same_control(before, each, after))]
        if len(turned) < len(wheels):
            return []
        if (moment := wheel_groups.value_of(after, turned)) is None:
            return [Setting(wheel, again.value) for wheel, again in zip(wheels, turned, strict=True)]
        are_all = len(wheels) == sum(each.role is Role.WHEEL for each in before.in_front)
        return [Setting(None if are_all else wheels[0], moment.isoformat()[: 10 if isinstance(moment, date) else 5])]
    if control.role is Role.SLIDER:
        again = same_control(before, control, after)
        value = again and slider_value(after, again)
    else:
        value = next((each.value for each in steppers_on(after) if each.reading.box.overlap(control.box).area), None)
    return [] if value is None else [Setting(control, str(value))]


def _switch(step: Step) -> Setting | None:
    before = step.before
    after = step.after
    tapped = step.element()
    switch = switch_for(before, tapped) if before and tapped and step.verb == "tap" else None
    if not (before and after and switch) or switch.role in (Role.RADIO, Role.ITEM):
        return None
    again = same_control(before, switch, after)
    if again is None or Flag.CHECKED not in again.flags ^ switch.flags:
        return None
    return Setting(tapped, "on" if Flag.CHECKED in again.flags else "off")


def _drawn_switch(step: Step, screenshots: ScreenshotCache) -> Setting | None:
    """A wordless control, or the end of a row, that only its picture shows to have turned."""
    before = step.before
    after = step.after
    tapped = step.element()
    if not (step.verb == "tap" and before and after and tapped) or step.is_on_pixels or is_switch(tapped):
        return None
    pictures = [png for which in ("photo", "photo_after") if (png := screenshots.png(step.entry.targets[0], which))]
    is_shaped = _SWITCH_SHAPE[0] <= tapped.box.width / tapped.box.height <= _SWITCH_SHAPE[1] and tapped.is_icon
    again = same_control(before, tapped, after)
    if len(pictures) < 2 or again is None or again.box != tapped.box or tapped.role is Role.FIELD:
        return None
    if turned_the_page(before, after) or (has_changed(before, after) and not is_shaped):
        return None
    from phonewright.screen.images.switches import looks_from

    looks = looks_from(pictures[0], pictures[1], before, tapped.box)
    if looks is None or not (tapped.is_icon or looks.part[2] - looks.part[0] <= _SWITCH_SHARE):
        return None
    return Setting(tapped, "on" if looks.is_on(pictures[1], after, tapped.box) else "off", (("switch", looks),))


def _drop_down(steps: list[Step]) -> tuple[Setting, int] | None:
    """It is opened, perhaps scrolled, and an option is tapped, which it then shows."""
    first = steps[0]
    control = steps[0].element()
    if not (_is_plain(first, "tap") and first.before and control and control.role is Role.DROPDOWN):
        return None
    count, last = next(((at, each) for at, each in enumerate(steps[1:], 2) if not _only_looks(each)), (1, first))
    option = last.element() if last is not first and _is_plain(last, "tap") and not last.was_risky else None
    again = same_control(first.before, control, last.after) if option and last.after else None
    shown = {fold(part.text) for part in again.words} if again else set()
    value = next((part.text for part in option.words if fold(part.text) in shown), None) if option else None
    return (Setting(control, value), count) if value else None


def _only_looks(step: Step) -> bool:
    return _is_plain(step, "scroll", "scroll_until", "swipe", "wait_for")


def _calendar(steps: list[Step], tapped_values: Collection[str]) -> tuple[Setting, int] | None:
    """Its arrows, and then a day."""
    for count, step in enumerate(steps, 1):
        calendar = step.before and calendar_on(step.before)
        tapped = step.element()
        if not (_is_plain(step, "tap") and calendar and tapped and step.before and step.after):
            return None
        if day := calendar.date_of(tapped):
            is_lifted = has_chosen(step.before, step.after, day) and str(day.day) not in tapped_values
            return (Setting(None, day.isoformat()), count) if is_lifted else None
        if tapped not in (calendar.earlier, calendar.later):
            return None
    return None


def _with_last_texts(steps: list[Step]) -> list[Step]:
    """A field that was corrected before anything else was done is typed into once, with what it held at the end."""
    steps = list(steps)
    for at in range(len(steps)):
        while at < len(steps) and steps[at].verb in _WRITES_TEXT and (later := _next_edit(steps, at)):
            if (merged := _merged(steps[at], steps[later])) is None:
                break
            steps[later] = merged
            del steps[at]
    return steps


def _next_edit(steps: list[Step], at: int) -> int | None:
    first = steps[at]
    field = steps[at].element()
    for later, step in enumerate(steps[at + 1 :], at + 1):
        if not (first.before and step.before):
            return None
        is_key = step.entry.action.get("key") in _EDITING_KEYS
        edited = step.before.focused_field if is_key else step.element()
        is_same = find_field(first.before, field, step.before) is edited if field else edited is None
        if (is_key or step.verb in _WRITES_TEXT) and is_same and (edited or not field):
            return later
        is_focusing = step.verb == "tap" and edited is not None and edited.role is Role.FIELD
        if not (is_key or is_focusing or step.verb in (*_WRITES_TEXT, *_ONLY_MOVES)):
            return None
    return None


def _merged(first: Step, later: Step) -> Step | None:
    if later.verb in _WRITES_TEXT and not later.entry.action.get("append"):
        return later
    field = first.element()
    if not (field and first.before and later.before and later.after) or first.entry.action.get("append"):
        return None
    edited, last = (find_field(first.before, field, each) for each in (later.before, later.after))
    if not (edited and last) or Flag.PASSWORD in last.flags or is_marked(last.value) or later.entry.status != "done":
        return None
    asked = {name: value for name, value in first.entry.action.items() if name == "selector"}
    action = {"action": "type_text", "text": last.value, **asked}
    targets = [{"point": edited.box.centre, "element": edited.index}]
    return Step(replace(later.entry, action=action, targets=targets), later.before, later.reads)
