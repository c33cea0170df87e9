"""Using the panel in a browser, as the owner does."""

from playwright.sync_api import expect

from support.server import eventually

expect.set_options(timeout=30_000)


def press(panel, name):
    panel.get_by_role("button", name=name, exact=True).or_(panel.get_by_role("link", name=name, exact=True)).tap()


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
