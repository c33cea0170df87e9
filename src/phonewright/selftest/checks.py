"""What the self-test checks beyond the conformance suite."""

import tempfile
from pathlib import Path
from unittest import SkipTest

from phonewright.config import load_settings
from phonewright.devices.conformance import Rig, await_screen, expect, send_input
from phonewright.devices.discovery import examine_phones
from phonewright.devices.inputs import HideKeyboard, Launch, Text, Touch
from phonewright.devices.protocol import Capability
from phonewright.errors import CannotType
from phonewright.gate import Gate, Home, Owner
from phonewright.phone import Phone
from phonewright.routines.library import Library
from phonewright.screen import Element, Screen
from phonewright.screen.select.selector_for import selector_for
from phonewright.selftest.settings_app import await_way_to_search, open_search, search_button, search_field

_ROUTINE = "self-test"
# Words that find no setting, and that no keyboard corrects.
_TAUGHT = "orange river"
_REPLAYED = "purple meadow"
_BEYOND_ASCII = "café 你好"


def doctor_finds_no_problem(rig: Rig) -> None:
    findings = examine_phones(load_settings(), rig.serial)
    expect(all(each.level != "problem" for each in findings), "`phonewright doctor` finds no problem with the phone")


def messages_and_players_can_be_listed(rig: Rig) -> None:
    device = rig.device
    if not {Capability.MESSAGES, Capability.MEDIA} <= device.capabilities:
        raise SkipTest("the phone lacks messages or media")
    expect(all(each.key and each.age >= 0 for each in device.messages()), "each message has a key and an age")
    expect(all(each.app for each in device.media()), "each player names its app")


def settings_has_a_search_field(rig: Rig) -> None:
    """Also tells the rig which package shows the field."""
    send_input(rig, Launch(rig.app, fresh=True))
    rig.form_app = open_search(rig).app


def text_beyond_ascii_arrives(rig: Rig) -> None:
    _focus_the_search(rig)
    try:
        send_input(rig, Text(_BEYOND_ASCII))
    except CannotType:
        raise SkipTest("the phone has no way to type it") from None
    await_screen(rig, lambda now: _value(now) == _BEYOND_ASCII, "text in any language arrives as it was given")


def the_keyboard_is_seen_and_can_be_hidden(rig: Rig) -> None:
    screen = _focus_the_search(rig)
    if not rig.device.focus().keyboard_shown and not screen.keyboard:
        raise SkipTest("no keyboard came up")
    if not (keyboard := rig.device.observe().keyboard):
        raise SkipTest("the keyboard draws no keys")
    expect(not keyboard.holds(_field(screen).box.centre), "the keyboard does not cover the field that is typed in")
    send_input(rig, HideKeyboard())
    after = await_screen(rig, lambda now: now.keyboard is None, "a keyboard that was hidden is no longer reported")
    expect(search_field(after), "hiding the keyboard does not leave the screen")


def a_routine_is_taught_and_replayed(rig: Rig) -> None:
    """Through the gate, in a home folder of its own, so that the owner's routines and policy stay as they are."""
    with tempfile.TemporaryDirectory(prefix="phonewright-self-test-", ignore_cleanup_errors=True) as folder:
        apps = ", ".join(f'"{app}"' for app in (rig.app, rig.form_app))
        Path(folder, "policy.toml").write_text(f"only_apps = [{apps}]\nallowed_apps = [{apps}]\n", encoding="utf-8")
        with Home(load_settings(home=folder, ocr=False)) as home, Phone(Gate(home, rig.device)) as phone:
            _teach(rig, phone)
            Owner.signed_in(home, is_proven=True).approve_routine(_ROUTINE, Library(home).get(_ROUTINE).digest)
            phone.key("home")
            replay = phone.run_routine(_ROUTINE, {"words": _REPLAYED})
    await_screen(rig, lambda now: _value(now) == _REPLAYED, "a replay that is done has typed its parameter")
    expect(not (replay.run or {}).get("heals"), "a replay on an unchanged app has nothing to heal")


def _teach(rig: Rig, phone: Phone) -> None:
    phone.key("home")
    phone.start_recording(_ROUTINE)
    phone.open_app(rig.app, fresh=True)
    screen = await_way_to_search(rig)
    if search_field(screen) is None and (button := search_button(screen)):
        phone.tap(**selector_for(screen, button).to_json())
        screen = await_screen(rig, search_field, "a tap through the gate opens the search")
    phone.type_text(_TAUGHT, **selector_for(screen, _field(screen)).to_json())
    phone.stop_recording({"words": _TAUGHT})


def _focus_the_search(rig: Rig) -> Screen:
    send_input(rig, Launch(rig.app, fresh=True))
    send_input(rig, Touch(_field(open_search(rig)).box.centre))
    return await_screen(rig, lambda now: search_field(now) and now.focused_field, "a touch focuses the search field")


def _field(screen: Screen) -> Element:
    field = search_field(screen)
    assert field
    return field


def _value(screen: Screen) -> str | None:
    field = search_field(screen)
    return field.value if field else None
