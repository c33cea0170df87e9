"""What an owner does in the panel, in a browser and on the live phone."""

from playwright.sync_api import expect

from phonewright.screen.select.resolve import resolve
from phonewright.screen.select.selector import Selector
from support.server import eventually

expect.set_options(timeout=30_000)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).tap()


def shows(page, state):
    expect(page.locator(".heading .pill")).to_have_text(state)


def by_hand(server, action, **fields):
    """An input as the Phone page sends it."""
    frame = server.owner.get("/panel/phone/state").json()["frame"]
    answer = server.press("phone/input", action=action, frame=frame, **fields)
    assert answer["status"] == "done", answer
    return answer["message"]


def tap_by_hand(server, device, *texts):
    for text in texts:
        x, y = resolve(device.observe(), Selector(text=text)).box.centre
        by_hand(server, "tap", x=x, y=y)


def settled(panel, server):
    """Until the page shows the phone as it is now."""
    expect(panel.locator("#glass[aria-busy]")).to_have_count(0)

    def is_current():
        return (
            panel.locator("#glass").get_attribute("data-frame")
            == server.owner.get("/panel/phone/state").json()["frame"]
        )

    eventually(is_current)


def touch(panel, server, x, y):
    settled(panel, server)
    box = panel.locator("#glass").bounding_box()
    with panel.expect_response("**/phone/input") as answer:
        panel.locator("#glass").tap(position={"x": x / 1080 * box["width"], "y": y / 2400 * box["height"]})
    assert answer.value.json()["status"] == "done"


def type_in(panel, server, text):
    settled(panel, server)
    panel.get_by_label("Text to type").fill(text)
    press(panel, "Type")
    expect(panel.get_by_label("Text to type")).to_have_value("")
