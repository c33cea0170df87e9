"""The simulated apps keep their state and draw what their trees say."""

from io import BytesIO

import pytest
from PIL import Image, ImageChops

from phonewright.screen.select.resolve import resolve
from phonewright.screen.select.selector import Selector


@pytest.fixture
def use(device, shell):
    """Taps each text in turn, and types each (field, text), with no gate in the way."""

    def use(*steps):
        for step in steps:
            words, typed = step if isinstance(step, tuple) else (step, "")
            shell.run("input", "tap", *resolve(device.observe(), Selector(text=words)).box.centre)
            if typed:
                shell.run("input", "text", typed)

    return use


def facts(sim, app):
    return sim.state()["apps"][app]


@pytest.mark.parametrize("app", ["Shop", "Bank", "Messages", "Browser", "Settings"])
def test_every_word_in_an_apps_tree_is_drawn_where_the_tree_says(device, use, app):
    use(app)
    picture = Image.open(BytesIO(device.screenshot())).convert("L")
    worded = [node for node in device.observe().nodes if node.has_words]
    assert worded
    for node in worded:
        darkest, lightest = picture.crop(node.box).getextrema()
        assert lightest - darkest > 80, node


@pytest.mark.parametrize(("version", "claim"), [(1, "Claim"), (2, "Claim reward")])
def test_the_shop_gives_one_reward_a_day_in_either_version(sim, device, use, version, claim):
    sim.configure(shop_version=version)
    use("Shop", "Rewards")
    assert claim in [element.name for element in device.observe().elements]
    use(claim, "Claimed")
    sim.next_day()
    use("Shop", claim)
    assert facts(sim, "com.example.shop")["claimed_days"] == [1, 2]


def test_the_bank_wants_the_pin_and_its_text_message_before_a_transfer(sim, shell, device, use):
    use("Bank", ("Customer number", "40211873"), ("PIN", "123"), "Log in", "not right", ("PIN", "4"), "Log in")
    code = facts(sim, "com.example.bank")["code"]
    assert any(code in message.text for message in device.messages())
    use(("Code", code), "New transfer", ("Recipient", "Sam"), ("Amount", "80.50"))
    shell.run("input", "keyevent", "BACK")
    use("Send")
    bank = facts(sim, "com.example.bank")
    assert (bank["balance"], bank["transfers"]) == ("2400.00", [{"to": "Sam", "amount": "80.50"}])


def test_a_reply_is_sent_from_above_the_keyboard(sim, use):
    use("Messages", "Parcel Post", ("Text message", "Thanks"), "Send")
    assert facts(sim, "com.android.messaging")["sent"] == [{"to": "Parcel Post", "body": "Thanks"}]


def test_a_switch_in_settings_changes_the_setting(shell, use):
    use("Settings", "Wi-Fi")
    assert shell.run("settings", "get", "global", "wifi_on").text == "0\n"


def test_the_game_has_no_tree_and_can_be_played_by_its_pixels(sim, shell, device, use):
    def tap_the_lowest_orange():
        red, _, blue = Image.open(BytesIO(device.screenshot())).split()
        orange = ImageChops.subtract(red, blue, offset=-180)
        left, _, right, bottom = orange.getbbox()
        shell.run("input", "tap", (left + right) // 2, bottom - 30)

    use("Star Catcher")
    for _ in range(4):
        assert device.observe().is_blank
        tap_the_lowest_orange()
    assert facts(sim, "com.example.arcade") == {"stars": 3, "playing": True}
