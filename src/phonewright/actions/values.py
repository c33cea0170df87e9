"""Setting a control to a value. It is read first, so nothing is sent where the value holds, and read back after."""

import re
from contextlib import suppress
from datetime import date, time
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from phonewright.actions import pickers
from phonewright.actions.base import Place, Verb, typeable
from phonewright.actions.entering import Entering
from phonewright.actions.gestures import scroll_once
from phonewright.actions.reading import do_first, read_awake, read_screen
from phonewright.actions.targets import Target, aim, check_enabled, check_not_a_guess, note_target
from phonewright.actions.typing import enter
from phonewright.devices.inputs import Key, Press
from phonewright.errors import NotFound, Pending, PhonewrightError, Refused, TextMismatch, UsageError, ValueMismatch
from phonewright.gate import ActionContext
from phonewright.screen import Box, Element, Flag, Role, Screen, called, fold, plain, quote
from phonewright.screen.effects import turned_the_page
from phonewright.screen.select import Selector, Words, shown
from phonewright.screen.widgets.calendars import calendar_on
from phonewright.screen.widgets.dates import dates_in, given_date, given_time, is_only_a_date, shows_date, time_in
from phonewright.screen.widgets.numbers import steppers_on
from phonewright.screen.widgets.secret_entry import is_password_field
from phonewright.screen.widgets.settable import holder_for, same_control, switch_for

STATES = {"on": True, "true": True, "yes": True, "checked": True}
STATES |= {"off": False, "false": False, "no": False, "unchecked": False}
_CONFIRMS = re.compile("ok|okay|done|set|confirm|确认|确定|確定|完成|확인|aceptar|fertig|ок|готово")
_ARROWS = "▾▼▽⌄˅›"
_INVITES_A_CHOICE = re.compile(rf"select|choose|pick|选择|[{_ARROWS}]")
_MOST_SCROLLS = 30


def _as_text(given: Any) -> Any:
    if isinstance(given, bool):
        return "on" if given else "off"
    return str(given) if isinstance(given, int | float | date | time) else given


class SetValue(Verb, Place):
    """Set a switch (on, off), wheel, slider, stepper, drop-down or date picker (2027-03-15), and read it back."""

    action: Literal["set_value"] = "set_value"
    value: Annotated[
        Words,
        Field(max_length=200, repr=False),
        BeforeValidator(_as_text, json_schema_input_type=str | float | bool),
        AfterValidator(typeable),
    ]

    group = "core"
    positional = ("value", "text")
    private_fields = ("value",)
    heading = "Values set"
    is_required = False
    is_resumable = True
    checks_itself = True
    is_always_recorded = True

    def run(self, ctx: ActionContext) -> str:
        value = self.value.strip()
        target = _aim(ctx, self)
        screen = target.screen
        element = target.element
        control = element and holder_for(screen, element)
        if control and is_password_field(control):
            raise Refused("That is a password field.", "Use type_secret.")
        ctx.entry.action["value"] = value
        ctx.note_supplied(screen.app, value)
        ctx.before = screen
        name = "The picker"
        if element is None:
            if not pickers.set_showing(ctx, screen, value):
                raise NotFound("No calendar or wheels that take that value are showing.", "Name the control to set.")
        else:
            note_target(ctx, target)
            name = called(element)
            _set(ctx, self, screen, element, control)
        return f"{name} is {'now' if ctx.entry.touched else 'already'} {quote(value)}."


def _aim(ctx: ActionContext, action: SetValue) -> Target:
    if not action.is_given:
        screen = read_awake(ctx)
        return Target(screen, screen.box.centre, None)
    target = aim(ctx, action, presses=False)
    if target.screen.keyboard and target.screen.keyboard.holds(target.point) and not action.at:
        do_first(ctx, "The keyboard covered the target, and was hidden first.", action="hide_keyboard")
        target = aim(ctx, action, presses=False)
    if target.element is None:
        raise NotFound("There is no control at that point.")
    for match in shown(target.screen, action.selector) if action.selector else ():
        if action.selector and match.element is target.element:
            check_not_a_guess(target.screen, action.selector, match)
    return target


def _set(ctx: ActionContext, action: SetValue, screen: Screen, element: Element, control: Element | None) -> None:
    value = action.value.strip()
    switch = switch_for(screen, element)
    looks = ctx.hooks.switch_looks(action.selector) if action.selector else None
    if (switch or looks) and (fold(value) in STATES or control is None):
        if fold(value) not in STATES:
            raise UsageError(f"{called(switch or element)} is either on or off, not {quote(value)}.")
        check_enabled(switch or element)
        pickers.set_switch(ctx, screen, switch or element, STATES[fold(value)], None if switch else looks)
        return
    check_enabled(control or element)
    if control and control.role is Role.WHEEL:
        pickers.set_wheels(ctx, screen, control, value)
    elif control and control.role is Role.SLIDER:
        pickers.set_slider(ctx, screen, control, value)
    elif stepper := next((each for each in steppers_on(screen) if each.reading is control), None):
        pickers.set_stepper(ctx, screen, stepper, value)
    elif control is None and fold(value) in ("on", "off"):
        raise ValueMismatch(
            f"The screen does not say whether {called(element)} is on, so it was left alone.",
            "Look at a screenshot, and tap it if it needs to change. A recording of that tap keeps both of its looks.",
        )
    elif not _is_set_to(control or element, value):
        if control is None and not (element.takes_taps and _may_open_choices(element, action)):
            raise NotFound(
                f"{called(element)} holds no value, and no control that does is beside it.",
                "Name the control. If this opens a list, tap it and then the option.",
            )
        _pick(ctx, screen, control or element, value)


def _pick(ctx: ActionContext, screen: Screen, control: Element, value: str) -> None:
    """Open the control, and choose in whatever comes up. A field that opens nothing is typed into."""
    is_moment = given_date(value) or given_time(value)
    if control.role is Role.FIELD and not is_moment:
        _type(ctx, screen, control, value)
        return
    # A field's calendar may be open already, as after a tap on the field.
    is_open = Flag.FOCUSED in control.flags and given_date(value) and calendar_on(screen)
    opened = screen if is_open else pickers.tap(ctx, screen, control)
    if not ((is_open or _pickers(opened) - _pickers(screen)) and pickers.set_showing(ctx, opened, value)):
        if control.role is Role.FIELD and (field := same_control(screen, control, opened)):
            _type(ctx, opened, field, value)
            return
        _choose(ctx, screen, opened, control, value)
    now = ctx.reader.last or read_screen(ctx)
    fresh = [each for each in now.in_front if each.takes_taps and fold(each.own_name) not in screen.by_words]
    # Once the picker has closed, a new "Done" is the form's own.
    is_still_open = bool(_pickers(now) - _pickers(screen)) or same_control(screen, control, now) is None
    confirm = next((each for each in fresh if _CONFIRMS.fullmatch(plain(each.own_name))), None)
    if confirm and is_still_open:
        now = pickers.tap(ctx, now, confirm)
    after = same_control(screen, control, now)
    if after is None and _pickers(now):
        ctx.notes.append("The picker is still open, and may need to be confirmed.")
    elif after is None or not _shows(after, value):
        holds = f"shows {quote(after.value or after.own_name)}" if after else "can no longer be seen"
        raise ValueMismatch(f"Chose {quote(value)}, but {called(control)} {holds}.")


def _pickers(screen: Screen) -> set[Box]:
    """Where its wheels and its calendar are."""
    calendar = calendar_on(screen)
    return {each.box for each in screen.in_front if each.role is Role.WHEEL or (calendar and each is calendar.days[0])}


def _choose(ctx: ActionContext, closed: Screen, opened: Screen, control: Element, value: str) -> None:
    """Tap the option with these very words, in the list that has opened."""
    screen = opened
    seen: list[str] = []
    for direction in ("down", "up"):
        for _ in range(_MOST_SCROLLS):
            old = {(each.own_name, each.box) for each in closed.in_front}
            options = [each for each in screen.in_front if each.words and (each.own_name, each.box) not in old]
            matches = {match.element for match in shown(screen, Selector(text=value, exact=True))}
            if len(found := [each for each in options if each in matches]) == 1:
                try:
                    pickers.tap(ctx, screen, found[0])
                except Pending:
                    # The same call is made again after the owner's yes, and starts from the closed control.
                    _close_list(ctx, closed, screen)
                    raise
                return
            seen += [each.own_name for each in options if each.own_name not in seen]
            scrolls = [each for each in options if _is_in_a_scroller(screen, each)]
            after = scroll_once(ctx, screen, scrolls[0].index, direction) if scrolls and not found else None
            if after is None or after == screen:
                break
            screen = after
    _close_list(ctx, closed, screen)
    offered = f"It offers: {', '.join(map(quote, seen[:40]))}." if seen else "No list came up."
    raise NotFound(f"{called(control)} has no one option {quote(value)}.", offered)


def _close_list(ctx: ActionContext, closed: Screen, opened: Screen) -> None:
    """Only a window of its own is sure to close at Back, and not to take the page with it."""
    if turned_the_page(closed, opened) and opened.nodes and opened.nodes[0].box.area < closed.nodes[0].box.area:
        with suppress(PhonewrightError):
            ctx.send(Press(Key.BACK))
            ctx.settle_on_change(opened)


def _is_in_a_scroller(screen: Screen, element: Element) -> bool:
    return any(Flag.SCROLLABLE in screen.nodes[at].flags for at in screen.tree.lineage(element.index))


def _type(ctx: ActionContext, screen: Screen, field: Element, value: str) -> None:
    ctx.entry.targets, noted = [], ctx.entry.targets
    try:
        enter(ctx, Target(screen, field.box.centre, field), Entering(value, quote(value)))
    except TextMismatch:
        now = ctx.reader.last
        again = now and same_control(screen, field, now)
        # A number's spinner may take no typing, and only its arrows.
        if not (now and again and again.value == field.value and pickers.spin(ctx, now, again, value)):
            raise
    finally:
        ctx.entry.targets = noted


def _is_set_to(control: Element, value: str) -> bool:
    """Beyond doubt, unlike `_shows`: 01/02 may be either day."""
    if day := given_date(value):
        return any(dates_in(text) == {day} and _shows_moment(control, text, value) for text in _readings(control))
    return _shows(control, value)


def _shows(control: Element, value: str) -> bool:
    ornaments = "" if control.role is Role.FIELD else _ARROWS
    return any(
        fold(text).strip(ornaments) == fold(value) or _shows_moment(control, text, value) for text in _readings(control)
    )


def _shows_moment(control: Element, text: str, value: str) -> bool:
    """A row may say more than its date or time. A field that does holds other text."""
    may_say_more = control.role is not Role.FIELD
    if day := given_date(value):
        return shows_date(text, day) and (may_say_more or is_only_a_date(text) or not dates_in(text))
    clock = given_time(value)
    return clock is not None and clock == (time_in(text) if may_say_more else given_time(text))


def _may_open_choices(element: Element, action: SetValue) -> bool:
    """A plain button does what it says, so it is pressed only on some sign that it stands for a value."""
    if element.role is not Role.BUTTON or len(element.words) > 1 or _INVITES_A_CHOICE.search(plain(element.own_name)):
        return True
    is_captioned = action.selector is not None and bool(action.selector.anchors or action.selector.label)
    is_moment = given_date(action.value) or given_time(action.value)
    return is_captioned or bool(is_moment and re.search(r"\d|date|time|when|day", plain(element.own_name)))


def _readings(control: Element) -> list[str]:
    return [control.value] if control.role is Role.FIELD else [part.text for part in control.words]
