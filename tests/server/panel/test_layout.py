"""In Chromium, on small screens and with big text: nothing is cut, broken or out of reach."""

import pytest
from playwright.sync_api import expect
from support.cli import do, install
from support.server import SEND

FAULTS = """() => {
  const root = document.documentElement;
  const faults = root.scrollWidth > root.clientWidth ? ["it scrolls sideways"] : [];
  for (const each of document.querySelectorAll(".tabs a, button, .button, .pill, input, select")) {
    const [box, holder] = [each, each.closest(".card, .tabs") ?? document.body].map((it) => it.getBoundingClientRect());
    if (!box.width) continue;
    if (box.left < holder.left - 1 || box.right > holder.right + 1) faults.push(`${each.innerText} leaves its place`);
    const texts = document.createTreeWalker(each, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      for (const { 0: word, index } of texts.currentNode.data.matchAll(/\\w+/g)) {
        const range = new Range();
        range.setStart(texts.currentNode, index);
        range.setEnd(texts.currentNode, index + word.length);
        if (range.getClientRects().length > 1) faults.push(`${word} is broken`);
      }
    }
  }
  return faults;
}"""
PAGES = ("", "phone", "routines", "routines/task", "activity", "activity/2", "care", "setup", "setup/apps", "nowhere")


@pytest.mark.parametrize(("width", "height", "text"), [(320, 568, 100), (320, 568, 200)])
def test_every_tab_fits(panel, server, cli, sim, width, height, text):
    install(cli, 'key("home")')
    do(cli, "routine run task", "schedule add task --at 08:00")
    server.reach_send()
    server.call("tap", **SEND)
    server.press("phone/take-over")
    panel.set_viewport_size({"width": width, "height": height})

    def visit(path):
        panel.goto(f"{server.url}/panel/{path}")
        panel.evaluate(f"document.documentElement.style.fontSize = '{text}%'")

    faults = {}
    for path in PAGES:
        visit(path)
        faults[path] = panel.evaluate(FAULTS)
    assert {path: found for path, found in faults.items() if found} == {}

    tabs_top = height - 76
    visit("phone")
    box = panel.get_by_label("Text to type").bounding_box()
    assert box["y"] + box["height"] < tabs_top
    sim.fault("offline")
    expect(panel.get_by_role("heading", name="sim is offline")).to_be_in_viewport(ratio=1)
