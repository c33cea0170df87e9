"""For someone with a phone: `pytest -m hardware`, with it unlocked and, among several, named by ANDROID_SERIAL.

These tests press Home, open Settings and type into its search field. They change no setting.
"""

import pytest
from PIL import Image

import phonewright
from phonewright.config import load_settings
from phonewright.devices.android import keyboard
from phonewright.devices.android.backend import open_shell
from phonewright.devices.android.doctor import examine
from phonewright.devices.discovery import open_device
from phonewright.screen.select.resolve import resolve
from phonewright.screen.select.selector_for import selector_for
from phonewright.screen.tree import Role

pytestmark = pytest.mark.hardware

SETTINGS = "com.android.settings"


@pytest.fixture
def shell():
    return open_shell(load_settings(), None)


@pytest.fixture
def device():
    return open_device(load_settings(), None)


@pytest.fixture
def phone(policy):
    # Settings is the one app that every phone has. Only this test's own home folder unblocks it.
    policy('allowed_apps = ["com.android.settings"]')
    with phonewright.connect() as session:
        session.key("home")
        yield session
        session.key("home")


@pytest.fixture
def searching(phone, device):
    """The phone, with the focus in the search field of Settings."""
    phone.open_app(SETTINGS, fresh=True)
    screen = device.observe()
    entrances = [e for e in screen.elements if any("search" in part.lower() for part in (e.id, e.name))]
    if not entrances:
        pytest.skip("Settings shows no way into its search")
    phone.tap(**selector_for(screen, entrances[0]).to_json())
    phone.wait_for(role="field")
    return phone


def test_doctor_finds_no_problem(phone, shell):
    assert [
        finding for finding in examine(shell.server, shell.serial, load_settings()) if finding.level == "problem"
    ] == []


def test_the_tree_and_the_screenshot_agree_on_the_size(phone, device):
    screen = device.observe()
    assert screen.app in device.system_surfaces()
    assert Image.open(phone.screenshot().screenshot).size == screen.size


def test_apps_have_names_and_messages_and_players_can_be_listed(device):
    assert next(app for app in device.apps(named=True) if app.package == SETTINGS).names
    assert all(message.key for message in device.messages())
    assert all(player.app for player in device.media())


def test_an_app_opens_and_each_of_its_controls_has_a_selector(phone, device):
    phone.open_app(SETTINGS, fresh=True)
    screen = device.observe()
    controls = [element for element in screen.elements if element.is_control]
    assert (screen.app, bool(controls)) == (SETTINGS, True)
    assert [resolve(screen, selector_for(screen, control)).element for control in controls] == controls


@pytest.mark.parametrize("text", ["a$a 'b' \"c\" #d %s & `e`", "café 你好"])
def test_text_arrives_intact_and_the_keyboard_is_put_back(searching, device, shell, text):
    if not (text.isascii() or keyboard.is_installed(shell)):
        pytest.skip("ADB Keyboard is not installed")
    was_selected = keyboard.is_selected(shell)
    searching.type_text(text, role="field")
    assert [element.value for element in device.observe().elements if element.role is Role.FIELD] == [text]
    assert keyboard.is_selected(shell) == was_selected
    searching.hide_keyboard()
    assert device.observe().keyboard is None
