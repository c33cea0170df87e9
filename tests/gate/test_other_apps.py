"""The shade and Recents show nothing of an app that is not allowed."""

import shutil

import pytest
from PIL import Image
from support.dumps import WHOLE, node
from support.phone_state import SHOP, must, point_of

from phonewright.gate.system_screens import WITHHELD

PAINT = (0x3A, 0x3F, 0x4B)


def colour(result, point):
    return Image.open(result.screenshot).convert("RGB").getpixel(tuple(point))


def open_shade(phone):
    return phone.swipe(start=(540, 10), end=(540, 1500)).screen


@pytest.fixture
def messages(sim, device):
    sim.sms("Dana", "The results came back from the clinic")
    return next(each.app for each in device.messages() if each.app)


@pytest.mark.parametrize("rule", ['blocked_apps = ["{}"]', f'only_apps = ["{SHOP}"]', "ask_before_apps = true"])
def test_a_notification_is_neither_read_nor_pictured_nor_pressed(phone, sim, policy, messages, rule):
    point = point_of(open_shade(phone), "Dana")
    policy(rule.format(messages))
    sim.clear_log()
    seen = phone.observe(screenshot=True)
    assert (WITHHELD in seen.screen, "Dana" in seen.screen, "clinic" in seen.screen) == (True, False, False)
    assert (colour(seen, point), phone.exists("clinic")) == (PAINT, False)
    assert (phone.tap(at=point).error.code, sim.inputs()) == ("app_blocked", [])


def test_an_allowed_apps_notification_stays(phone, policy, messages):
    policy('blocked_apps = ["com.example.bank"]')
    assert "clinic" in open_shade(phone)


def test_a_banner_that_is_in_no_tree_is_painted_out(phone, policy, messages):
    must(phone.open_app(SHOP))
    assert colour(phone.screenshot(), (540, 200)) != PAINT
    policy(f'blocked_apps = ["{messages}"]')
    assert colour(phone.screenshot(), (540, 200)) == PAINT


def test_on_a_real_shade_a_row_that_names_no_app_is_withheld_once_any_is_blocked(phone, sim, policy, data, tmp_path):
    shutil.copy(data / "screens/com.android.systemui/01.xml", tmp_path / "0.xml")
    sim.reset(playback=str(tmp_path))
    assert "Set a screen lock" in phone.observe().screen
    policy('blocked_apps = ["com.example.bank"]')
    shown = phone.observe().screen
    assert ("Set a screen lock" in shown, "added security" in shown, "Silent" in shown) == (False, False, True)


@pytest.mark.parametrize(("name", "rest_is_painted"), [("snapshot", False), ("card_picture", True)])
def test_thumbnails_in_recents_are_painted_out(phone, sim, tmp_path, name, rest_is_painted):
    card = node("android.view.View", (200, 400, 800, 1500), id=name, label="Harbour Bank", clickable=True)
    recents = node("FrameLayout", WHOLE, node("android.widget.ListView", WHOLE, card, id="overview_panel"))
    dump = f"<hierarchy>{recents}</hierarchy>".replace("com.example", "com.google.android.apps.nexuslauncher")
    (tmp_path / "0.xml").write_text(dump)
    sim.reset(playback=str(tmp_path))
    shot = phone.screenshot()
    assert (colour(shot, (500, 900)), colour(shot, (100, 900)) == PAINT) == (PAINT, rest_is_painted)
