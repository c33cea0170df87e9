"""What every back end must do, as checks that any test runner can call. They send input with no gate in the way.

@pytest.mark.parametrize("check", CHECKS)
def test_my_back_end(check):
    check(Rig("farm:7", app="com.example.login", field="User name", password_field="Password"))
"""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeVar
from unittest import SkipTest

from phonewright.config import load_settings
from phonewright.devices.discovery import all_phones, examine_phones, open_device
from phonewright.devices.inputs import Command, HideKeyboard, Input, Key, Launch, Press, Stroke, Text, Touch, Wake
from phonewright.devices.protocol import Capability, Device
from phonewright.errors import CannotType, DeviceUnavailable, NotDelivered, PhonewrightError, Unsupported
from phonewright.screen import Element, Flag, Role, Screen, fold, screen_from_json, screen_to_json
from phonewright.screen.images.pixels import size_of

__all__ = ["CHECKS", "Rig"]

Hook = TypeVar("Hook")
Raised = TypeVar("Raised", bound=PhonewrightError)

_AWKWARD_TEXTS = ("""a'b"c $HOME `id` $(id); x & y | z > w""", "-p 100%s #1 \\n *", "Zoë 你好 🙂")


class BrokenPromise(AssertionError):
    """A check failed. The message is made of our words and the rig's, and quotes nothing from the phone."""


@dataclass
class Rig:
    """A phone to check, and an app on it whose first screen has a text field."""

    serial: str
    app: str
    #: What those fields are called. A `field` of None is whichever comes first.
    field: str | None
    password_field: str | None = None
    #: How many touches the phone has received, by its own count.
    touches: Callable[[], int] | None = None
    #: Inside it, the next touch reaches the phone and its answer is lost.
    losing_the_answer: Callable[[], AbstractContextManager[object]] | None = None
    #: Inside it, the phone cannot be reached.
    unplugged: Callable[[], AbstractContextManager[object]] | None = None
    #: Seconds to wait for the screen to change.
    patience: float = 10
    #: Where the fields are not on the first screen: it leads there from a fresh launch.
    to_the_form: Callable[[], object] | None = None
    #: The package that shows the fields, where that is not `app`.
    form_app: str = ""

    def __post_init__(self) -> None:
        self.form_app = self.form_app or self.app

    @cached_property
    def device(self) -> Device:
        return open_device(load_settings(), self.serial)


CHECKS: list[Callable[[Rig], None]] = []


def _check(function: Callable[[Rig], None]) -> Callable[[Rig], None]:
    CHECKS.append(function)
    return function


def expect(holds: object, promise: str) -> None:
    if not holds:
        raise BrokenPromise(promise)


def _raised(kind: type[Raised], call: Callable[[], object], promise: str) -> Raised:
    try:
        call()
    except kind as error:
        return error
    raise BrokenPromise(promise)


def _given(hook: Hook | None, name: str) -> Hook:
    if hook is None:
        raise SkipTest(f"the rig has no {name}")
    return hook


def _need(rig: Rig, *capabilities: Capability) -> None:
    if missing := [each for each in capabilities if each not in rig.device.capabilities]:
        raise SkipTest(f"the phone lacks {', '.join(missing)}")


def send_input(rig: Rig, what: Input) -> None:
    with rig.device.prepare(what) as send:
        send()


def await_screen(rig: Rig, holds: Callable[[Screen], object], promise: str) -> Screen:
    deadline = time.monotonic() + rig.patience
    while not holds(screen := rig.device.observe()):
        expect(time.monotonic() < deadline, promise)
        time.sleep(0.1)
    return screen


def _find(screen: Screen, name: str | None) -> Element | None:
    named = screen.in_front if name is None else screen.by_words.get(fold(name), ())
    return next((each for each in named if each.role is Role.FIELD), None)


def _at_the_form(rig: Rig, name: str | None) -> Element:
    _need(rig, Capability.TREE, Capability.INPUT, Capability.APPS)
    send_input(rig, Launch(rig.app, fresh=True))
    if rig.to_the_form:
        rig.to_the_form()
    promise = f"a fresh launch shows {rig.form_app} with a field{f' called {name}' if name else ''}"
    found = _find(await_screen(rig, lambda screen: screen.app == rig.form_app and _find(screen, name), promise), name)
    assert found
    return found


def _in_the_field(rig: Rig, name: str | None) -> None:
    send_input(rig, Touch(_at_the_form(rig, name).box.centre))
    promise = "a touch at the centre of a field's box focuses it, and the tree says so"
    await_screen(rig, lambda screen: screen.focused_field and screen.focused_field is _find(screen, name), promise)


def _await_value(rig: Rig, value: str, promise: str) -> None:
    def holds(screen: Screen) -> bool:
        field = screen.focused_field
        return field is not None and (field.value == value or (not value and Flag.MAYBE_HINT in field.flags))

    await_screen(rig, holds, promise)


@_check
def it_is_listed_and_examined(rig: Rig) -> None:
    settings = load_settings()
    serial = rig.device.serial
    expect(open_device(settings, serial).serial == serial, "its own serial opens it")
    expect(serial in [row.serial for row in all_phones(settings, serial)], "it is listed")
    findings = examine_phones(settings, serial)
    expect(findings and all(each.remedy for each in findings if each.level != "ok"), "each trouble has a remedy")


@_check
def a_phone_that_is_not_there_is_unavailable(rig: Rig) -> None:
    promise = "opening an unknown serial raises DeviceUnavailable, with a remedy"
    error = _raised(DeviceUnavailable, lambda: open_device(load_settings(), f"{rig.device.serial}-none"), promise)
    expect(error.remedy, promise)


@_check
def what_it_lacks_is_refused_by_name(rig: Rig) -> None:
    device = rig.device
    uses: dict[Capability, Callable[[], object]] = {
        Capability.SCREENSHOT: device.screenshot,
        Capability.INPUT: lambda: send_input(rig, Touch((1, 1))),
        Capability.APPS: device.apps,
        Capability.MEDIA: device.media,
        Capability.MESSAGES: device.messages,
        Capability.SHELL: lambda: send_input(rig, Command("true")),
    }
    for capability in uses.keys() - device.capabilities:
        promise = f"without {capability}, using it raises Unsupported and names it"
        expect(capability in _raised(Unsupported, uses[capability], promise).message, promise)
    for key in set(Key) - device.keys:
        _raised(Unsupported, partial(send_input, rig, Press(key)), f"{key} is not in keys, so it is Unsupported")


@_check
def the_tree_is_whole_and_can_be_stored(rig: Rig) -> None:
    _at_the_form(rig, rig.field)
    screen = await_screen(rig, lambda now: _find(now, rig.field), "a field that was read can be read again")
    field = _find(screen, rig.field)
    assert field
    expect(all(node.parent < index for index, node in enumerate(screen.nodes)), "a parent comes before its children")
    expect(screen.nodes[field.index].package == rig.form_app, "a node names its app, to which secrets are tied")
    expect(screen.box.holds(field.box.centre), "boxes lie within the screen's size")
    expect(screen.awake and not screen.locked, "an unlocked phone says so")
    expect(screen_from_json(screen_to_json(screen)) == screen, "a screen can be stored")
    await_screen(rig, lambda now: now == rig.device.observe(), "a still screen reads the same twice")


@_check
def a_screenshot_has_the_shape_of_the_tree_and_belongs_to_its_app(rig: Rig) -> None:
    _need(rig, Capability.SCREENSHOT)
    _at_the_form(rig, rig.field)
    png = rig.device.screenshot()
    width, height = rig.device.observe().size
    expect(png.startswith(b"\x89PNG"), "a screenshot is a PNG")
    across, down = size_of(png)
    expect(abs(across / down - width / height) < 0.01, "boxes can be painted out of the screenshot")
    expect(rig.device.focus().window.startswith(f"{rig.form_app}/"), "the focused window is named APP/ANYTHING")


@_check
def apps_are_listed_and_one_that_is_missing_is_not_opened(rig: Rig) -> None:
    _at_the_form(rig, rig.field)
    if Capability.APP_LIST in rig.device.capabilities:
        expect(rig.app in [app.package for app in rig.device.apps(named=True)], "an installed app is listed")
    expect(rig.app not in rig.device.system_surfaces(), "an app is not a system surface, which every list allows")
    _raised(PhonewrightError, lambda: send_input(rig, Launch("com.example.not.installed")), "a missing app is an error")
    expect(rig.device.observe().app == rig.form_app, "a launch that failed leaves the screen as it was")


@_check
def home_leads_to_a_system_surface(rig: Rig) -> None:
    _at_the_form(rig, rig.field)
    send_input(rig, Press(_given(Key.HOME if Key.HOME in rig.device.keys else None, "Home key")))
    await_screen(rig, lambda screen: screen.app in rig.device.system_surfaces(), "the home screen is a system surface")


@_check
def text_arrives_exactly_or_not_at_all(rig: Rig) -> None:
    _in_the_field(rig, rig.field)
    held = ""
    for text in _AWKWARD_TEXTS:
        try:
            send_input(rig, Text(text, erase=len(held)))
            held = text
        except CannotType:
            expect(not text.isascii(), "any printable ASCII can be typed")
        _await_value(rig, held, f"after typing {text!r}, the field holds {held!r}")
    send_input(rig, Text("", erase=len(held)))
    _await_value(rig, "", "erasing empties the field")
    for piece in ("ab", "cd"):
        send_input(rig, Text(piece))
    _await_value(rig, "abcd", "text without erasing is added")


@_check
def text_goes_where_the_focus_is_when_it_is_sent(rig: Rig) -> None:
    field = _at_the_form(rig, rig.field)
    with rig.device.prepare(Text("late")) as type_it:
        send_input(rig, Touch(field.box.centre))
        await_screen(rig, lambda screen: screen.focused_field, "a touch can be sent while text is prepared")
        type_it()
    _await_value(rig, "late", "the gate prepares text, taps the field, and only then sends")


@_check
def a_password_is_flagged_and_never_read(rig: Rig) -> None:
    _in_the_field(rig, _given(rig.password_field, "password_field"))
    expect(Flag.PASSWORD in getattr(rig.device.observe().focused_field, "flags", ()), "a password field is flagged")
    send_input(rig, Text("Tr0ub4dor"))
    screen = rig.device.observe()
    expect("ub4d" not in repr(screen.nodes), "no node holds a password")
    expect(Flag.PASSWORD in getattr(screen.focused_field, "flags", ()), "it is still flagged when it is filled")


@_check
def hiding_no_keyboard_does_nothing(rig: Rig) -> None:
    _at_the_form(rig, rig.field)
    if rig.device.observe().keyboard:
        raise SkipTest("the app brings up the keyboard by itself")
    inputs: list[Input] = [HideKeyboard(), Wake()] if Key.WAKE in rig.device.keys else [HideKeyboard()]
    for harmless in inputs:
        send_input(rig, harmless)
        expect(_find(rig.device.observe(), rig.field), f"with nothing to do, {harmless} leaves the screen as it was")


@_check
def input_is_sent_once_and_only_when_asked(rig: Rig) -> None:
    touches = _given(rig.touches, "touches")
    box = _at_the_form(rig, rig.field).box
    for what in (Stroke(box.at(0.8, 0.5), box.at(0.2, 0.5), 0.3), Touch(box.centre)):
        before = touches()
        with rig.device.prepare(what) as send:
            rig.device.observe()
            rig.device.focus()
            expect(touches() == before, "reading and preparing send nothing")
            send()
        expect(touches() == before + 1, f"{what} is sent once")


@_check
def a_lost_answer_is_doubt_and_is_not_sent_again(rig: Rig) -> None:
    touches = _given(rig.touches, "touches")
    losing = _given(rig.losing_the_answer, "losing_the_answer")
    point = _at_the_form(rig, rig.field).box.centre
    before = touches()
    with rig.device.prepare(Touch(point)) as send, losing():
        error = _raised(PhonewrightError, send, "a lost answer is an error")
    expect(not isinstance(error, NotDelivered), "NotDelivered is only for what certainly did not happen")
    expect(touches() == before + 1, "input is never retried")
    expect(rig.device.observe().app == rig.form_app, "the phone can be read afterwards")


@_check
def an_unreachable_phone_is_an_error_and_never_an_old_screen(rig: Rig) -> None:
    unplugged = _given(rig.unplugged, "unplugged")
    point = _at_the_form(rig, rig.field).box.centre
    with unplugged():
        _raised(PhonewrightError, rig.device.observe, "reading an unreachable phone is an error")
        _raised(PhonewrightError, rig.device.screenshot, "a screenshot that failed is an error")
        _raised(PhonewrightError, lambda: send_input(rig, Touch(point)), "input to an unreachable phone is an error")
    expect(rig.device.observe().focused_field is None, "input that failed is not kept for later")
