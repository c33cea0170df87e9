"""In Chromium at phone size: the owner's swipes, wheel, typing and codes, as the simulated phone receives them."""

import pytest
from playwright.sync_api import expect
from support.cli import BANK, do, shop
from support.owner import press, settled, touch
from support.server import PIN, eventually

from phonewright.sim.core.ui.system_ui import DELETE_KEY, ENTER_KEY, keyboard

BOARD = keyboard((0, 1488, 1080, 2400), is_adb=False)
KEYS = {key.text: ((key.rect[0] + key.rect[2]) / 2, (key.rect[1] + key.rect[3]) / 2) for key in BOARD.children}


def take_over(panel, server, sim):
    server.press("phone/take-over")
    panel.goto(f"{server.url}/panel/phone")
    settled(panel, server)
    sim.clear_log()
    return panel.locator("#glass").bounding_box()


@pytest.fixture
def catalogue(panel, server, sim):
    server.do("open_app", app="Shop")
    server.do("tap", text="Catalogue")
    return take_over(panel, server, sim)


def test_quick_swipes_all_arrive(panel, sim, catalogue):
    x, y = catalogue["x"] + catalogue["width"] / 2, catalogue["y"] + catalogue["height"] * 0.7
    sim.configure(latency="stock")
    for _ in range(4):
        panel.mouse.move(x, y)
        panel.mouse.down()
        panel.mouse.move(x, y - 60)
        panel.mouse.up()
    expect(panel.locator("#glass[aria-busy]")).to_have_count(0)
    assert [each["kind"] for each in sim.inputs()] == ["swipe"] * 4


def test_the_wheel_scrolls_the_phone_both_ways_and_never_taps(panel, server, sim, catalogue):
    panel.mouse.move(catalogue["x"] + 100, catalogue["y"] + 250)
    for turn in (150, 5, -150):
        panel.mouse.wheel(0, turn)
        panel.wait_for_timeout(100)
        settled(panel, server)
    assert [(each["kind"], each["end"][1] < each["start"][1]) for each in sim.inputs()] == [
        ("swipe", True),
        ("swipe", False),
    ]
    assert panel.evaluate("scrollY") == 0


def test_typing_with_no_field_selected_says_so_and_keeps_the_text(panel, server, sim):
    server.do("open_app", app="Shop")
    take_over(panel, server, sim)
    panel.get_by_label("Text to type").fill("cocoa")
    press(panel, "Type")
    expect(panel.locator("#toast")).to_contain_text("No text field is selected")
    expect(panel.get_by_label("Text to type")).to_have_value("cocoa")
    assert sim.inputs() == []

    # A field keeps the focus when its keyboard is put away.
    touch(panel, server, 540, 360)
    with panel.expect_response("**/phone/input"):
        press(panel, "Back")
    settled(panel, server)
    press(panel, "Type")
    eventually(lambda: sim.state()["fields"].get("search") == "cocoa")


def test_the_phones_own_keyboard_is_taught_as_typed_text(panel, server, sim, cli):
    server.press("teach/start", name="find")
    server.press("phone/input", action="open_app", app="com.example.shop")
    panel.goto(f"{server.url}/panel/phone")
    touch(panel, server, 540, 360)
    for key in ("t", "e", "x", DELETE_KEY, "a", ENTER_KEY):
        touch(panel, server, *KEYS[key])
    assert shop(sim)["query"] == "tea"
    assert server.press("teach/save")["status"] == "done"
    code = do(cli, "routine show find --json").json["code"]
    assert (code.count("type_text("), code.count('key("enter")'), code.count("tap(")) == (1, 1, 0), code
    sim.reset()
    do(cli, "routine approve find --yes", "routine run find")
    assert shop(sim)["query"] == "tea"


@pytest.mark.parametrize(
    ("field", "held", "advice"), [("PIN", "", "Type secret"), ("Customer number", "41111111", "box")]
)
def test_no_password_or_long_number_is_tapped_out_while_teaching(server, sim, field, held, advice):
    server.do("open_app", app=BANK)
    server.do("type_text", label=field, text=held)
    server.press("teach/start", name="pin")
    sim.clear_log()
    frame = server.owner.get("/panel/phone/state").json()["frame"]
    x, y = map(int, KEYS["7"])
    assert advice in server.press("phone/input", action="tap", frame=frame, x=x, y=y)["message"]
    assert sim.inputs() == []


def test_the_wait_for_a_code_shows_and_can_be_cancelled(panel, server, sim):
    server.do("open_app", app="Shop")
    server.do("tap", id="search")
    take_over(panel, server, sim)
    sign = panel.get_by_text("for a one-time code")
    for way_out in ("Cancel", "Delete"):
        press(panel, "Type the code")
        expect(sign).to_be_in_viewport()
        with panel.expect_response("**/phone/input") as answer:
            press(panel, way_out)
        assert answer.value.json()["code"] == "interrupted"
        expect(sign).to_be_hidden()
    eventually(lambda: panel.wait_for_timeout(50) or sim.inputs())
    assert [each["kind"] for each in sim.inputs()] == ["key"]

    press(panel, "Type the code")
    expect(sign).to_be_visible()
    server.press("setup/inbox/message", text=f"Your code is {PIN}")
    expect(sign).to_be_hidden()
    assert sim.state()["fields"]["search"] == PIN
