"""Real captures from iPhones and HarmonyOS phones."""

import codecs
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonewright.errors import UnreadableDump
from phonewright.gate.enforcer import is_permission_dialog
from phonewright.screen.dumps import read_dump
from phonewright.screen.render import render
from phonewright.screen.select.resolve import resolve
from phonewright.screen.select.selector_for import selector_for
from phonewright.screen.tree import Flag


@pytest.fixture(scope="module")
def screens(data):
    files = [file for kind in ("ios", "harmony") for file in (data / kind).iterdir() if file.suffix != ".jsonl"]
    return {file.stem: read_dump(file.read_bytes()) for file in files}


def test_every_control_of_every_capture_has_a_selector_that_finds_it_alone(screens):
    assert len(screens) == 24
    for name, screen in screens.items():
        controls = [element for element in screen.in_front if element.is_control]
        assert controls, name
        assert all(resolve(screen, selector_for(screen, each)).element is each for each in controls), name


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("shirates_settings_keyboards", ['Switch "Auto-Correction" unchecked', 'Item "Text Replacement"']),
        ("shirates_signup_form", ['Field "password1" empty password', 'off screen: "Phone"']),
        ("safari_page_source", ['Button "Logout"', 'Button "Forward" disabled']),
        ("springboard_legacy_wda", ["com.apple.springboard 375x667", 'Button "Maps" @231,65']),
        ("haptest_layout_save_keyboard", ["1344x2772 keyboard", 'Field "密码" empty password focused']),
        ("hmdriver2_hierarchy", ["Switch id=Toggle_switch_true checked", 'Radio "Radio1"']),
        ("agentdevice_current-layout", ["com.ohos.sceneboard 1260x2720 locked"]),
    ],
)
def test_roles_and_states(screens, name, lines):
    assert [line for line in lines if line not in render(screens[name])] == []


def test_what_only_adds_noise_is_left_out(screens):
    assert render(screens["alumnium_duplicated_xcuitest_accessibility_tree"]).count("Welcome to the new") == 1
    assert "battery" not in render(screens["shirates_signup_form"])
    assert "scroll bar" not in render(screens["safari_page_source"])
    assert "华为安全键盘" not in render(screens["haptest_layout_save_keyboard"])


def test_the_one_request_for_a_permission_is_told_from_apps_own_dialogs(screens):
    assert [name for name, screen in screens.items() if is_permission_dialog(screen)] == ["haptest_layout_modalpage"]


def test_the_command_reads_a_dump_however_it_was_saved(cli, data):
    for file in (data / "ios/shirates_calendar_ja.xml", data / "harmony/haptest_layout_login.json"):
        text, clean = file.read_text(encoding="utf-8"), cli("observe", "--from", file).out
        forms = [codecs.BOM_UTF8 + text.encode(), text.replace("\n", "\r\n").encode("utf-16"), f"saved\n{text}\n$ "]
        forms += [json.dumps({"value": text, "sessionId": None})] * (file.suffix == ".xml")
        assert [cli("observe", "--from", "-", stdin=form).out for form in forms] == [clean] * len(forms)
        cut = cli("observe", "--from", "-", stdin=text[: len(text) // 2])
        assert (cut.code, "cut off" in cut.err) == (1, True)


def test_a_password_that_comes_through_in_the_clear_is_masked():
    box = 'x="0" y="0" width="300" height="40"'
    ios = f'<XCUIElementTypeApplication {box}><XCUIElementTypeSecureTextField value="hunter2" {box}/>'
    field = {"type": "TextInput", "id": "loginPassword", "text": "hunter2", "bounds": "[0,0][300,40]"}
    harmony = {"attributes": {"bounds": "[0,0][300,600]"}, "children": [{"attributes": field}]}
    for dump in (f"{ios}</XCUIElementTypeApplication>", json.dumps(harmony)):
        (element,) = read_dump(dump.encode()).elements
        assert (element.value, Flag.PASSWORD in element.flags) == ("•" * 7, True)


KEYS = st.sampled_from("type rect origin x width children value tree attributes bounds text label isVisible".split())
LEAVES = st.none() | st.floats() | st.sampled_from(["Button", "Keyboard", "TextInput", "[0,0][9,9]", "\ud83d", 10**400])


@given(st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=12))
def test_any_json_is_read_or_refused(value):
    for dump in ({"attributes": {}, "children": value}, {"type": "Application", "rect": value, "children": value}):
        try:
            assert render(read_dump(json.dumps(dump).encode())).encode()
        except UnreadableDump as error:
            assert error.remedy


def test_endless_nesting_is_refused():
    for dump in (
        b'{"attributes":{},"children":[' * 5000,
        b"<XCUIElementTypeOther>" * 1500 + b"</XCUIElementTypeOther>" * 1500,
    ):
        with pytest.raises(UnreadableDump):
            read_dump(dump)
