"""The pane in Chromium, inside the real `hermes dashboard`; and the Desktop module there too, under stubs."""

import re
import subprocess

import httpx2
import pytest
from playwright.sync_api import expect
from support.cli import SHOP, do, install, shop, taps
from support.server import eventually

pytestmark = pytest.mark.hermes

ROUTE, PHRASE = "/api/plugins/phonewright/panel", "green kettle café"
#: Desktop's three modules and its `ctx`, over the dashboard's React. What is registered replaces the page.
AS_DESKTOP = """async (source) => {
  const { React, fetchJSON } = window.__HERMES_PLUGIN_SDK__;
  const stubs = {
    "@hermes/plugin-sdk": "export const host = {}, TRANSCRIPT_DIRECTIVE_AREA = 'transcript.directives';",
    react: "export const { useEffect, useRef, useState } = window.__HERMES_PLUGIN_SDK__.React;",
    "react/jsx-runtime": "export const jsx = window.__HERMES_PLUGIN_SDK__.React.createElement, jsxs = jsx;",
  };
  const url = (code) => `data:text/javascript,${encodeURIComponent(code)}`;
  const module = await import(url(source.replace(/ from "(.+)";/g, (_, name) => ` from "${url(stubs[name])}";`)));
  const areas = {};
  const headers = { "Content-Type": "application/json" };
  module.default.register({
    register: (contribution) => (areas[contribution.area] = contribution),
    rest: (path, { method, body }) => {
      return fetchJSON(`/api/plugins/${module.default.id}${path}`, { method, headers, body: JSON.stringify(body) });
    },
  });
  const card = (name) => areas["transcript.directives"].data.render({ attrs: { name }, streaming: false });
  const parts = [areas["statusBar.right"].render(), card("carded"), card("../setup"), areas.panes.render()];
  window.__HERMES_PLUGINS__.register("phonewright", () => React.createElement("div", { id: "desktop" }, ...parts));
}"""


@pytest.fixture(scope="module")
def dashboard(installed):
    line = ["-m", "hermes_cli.main", "dashboard", "--port", "0", "--no-open", "--skip-build"]
    with installed.start(*line, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        try:
            port = next(found[1] for said in process.stdout if (found := re.search(r"READY port=(\d+)", said)))
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def window(browser, dashboard):
    page = browser.new_page(viewport={"width": 1030, "height": 640})
    page.set_default_timeout(60_000)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{dashboard}/phone")
    yield page
    page.close()


@pytest.fixture
def tab(window, hermes):
    """A script's error, or anything that the content security policy stops, fails the test."""
    expect.set_options(timeout=30_000)
    complaints = []
    window.on("pageerror", lambda error: complaints.append(error))
    window.on("console", lambda said: "Content Security Policy" in said.text and complaints.append(said.text))
    yield window
    assert complaints == []


def press(pane, name):
    pane.get_by_role("button", name=name, exact=True).or_(pane.get_by_role("link", name=re.compile(f"^{name}"))).click()


def test_the_pane_drives_the_phone_allows_an_app_and_follows_a_run(tab, hermes, sim, cli):
    pane = tab.frame_locator("iframe")
    press(pane, "Take over")
    expect(pane.locator("#mode")).to_have_text("You have it")
    expect(pane.locator("#glass[data-frame]")).to_be_visible()
    box = pane.locator("#glass").bounding_box()
    pane.locator("#glass").click(position={"x": 171 / 1080 * box["width"], "y": 867 / 2400 * box["height"]})
    eventually(lambda: tab.wait_for_timeout(50) or taps(sim))
    assert taps(sim) == ["Shop"]
    press(pane, "Home")
    eventually(lambda: tab.wait_for_timeout(50) or sim.inputs()[-1]["kind"] == "key")
    press(pane, "Hand back")
    expect(pane.locator("#mode")).to_have_text("Idle")

    (hermes.phonewright_home / "policy.toml").write_text("ask_before_apps = true")
    install(cli, f'open_app("{SHOP}", fresh=True)\ntap("Green tea")\ntap("Buy now")\n', "tea")
    assert cli("open", SHOP).code == 3
    press(pane, "Requests")
    press(pane, "Allow")
    expect(pane.locator("#toast")).to_have_text("Approved.")
    press(pane, "Routines")
    press(pane.locator(".routine", has_text="tea"), "Run")
    expect(pane.locator(".timeline")).to_contain_text("Green tea")
    expect(pane.locator(".request img")).to_have_attribute("src", re.compile("^data:image/png"))
    assert shop(sim)["orders"] == []
    press(pane, "Approve")
    expect(pane.locator(".note.good")).to_contain_text("It ran to its end")
    assert shop(sim)["orders"] == ["Green tea"]
    do(cli, f"apps revoke {SHOP}")


def test_the_frame_cannot_reach_the_dashboard_or_its_token(tab):
    expect(tab.frame_locator("iframe").locator("main")).to_be_visible()
    reach = "() => { try { return parent.__HERMES_SESSION_TOKEN__; } catch (error) { return error.name; } }"
    assert tab.frames[-1].evaluate(reach) == "SecurityError"


def test_nobody_gets_in_whom_the_dashboard_would_not_admit(dashboard, hermes, shared):
    asked = {"method": "POST", "path": "/panel/phone/take-over"}
    for headers in ({}, {"X-Hermes-Session-Token": "a guess"}):
        assert httpx2.post(dashboard + ROUTE, json=asked, headers=headers, trust_env=False).status_code == 401
    assert (shared.store.takeovers.get("sim"), shared.servers.url()) == (None, None)


def test_the_desktop_module_under_stubs(tab, hermes, shared, sim, cli):
    install(cli, 'key("back")', "carded")
    assert cli("shell", "id").code == 3
    expect(tab.frame_locator("iframe").locator("main")).to_be_visible()
    tab.evaluate(AS_DESKTOP, (hermes.home / "plugins/phonewright/desktop/plugin.js").read_text(encoding="utf-8"))
    desktop = tab.locator("#desktop")
    expect(desktop.get_by_role("button", name=f"Phone: {len(shared.requests.open())} waiting")).to_be_visible()
    expect(desktop.frame_locator("iframe").locator("#glass[data-frame]")).to_be_attached()
    expect(desktop.locator("strong")).to_have_text(["Routine carded"])
    press(desktop, "Read, approve or run")
    card = desktop.locator("iframe").first.content_frame
    expect(card.locator("h1")).to_have_text("carded")
    expect(card.get_by_role("button", name="Run")).to_be_enabled()
    assert sim.inputs() == []
    # This gives the dashboard its own page back.
    tab.add_script_tag(url="/dashboard-plugins/phonewright/index.js")


def test_a_passphrase_locks_the_pane_for_all_but_the_browser_that_gave_it(tab, dashboard, shared):
    pane = tab.frame_locator("iframe")
    expect(pane.locator("main")).to_be_visible()
    shared.passphrase.set(PHRASE)
    pane.get_by_label("Passphrase").fill("not the passphrase")
    press(pane, "Unlock")
    expect(pane.get_by_role("alert")).to_contain_text("not the owner's passphrase")
    pane.get_by_label("Passphrase").fill(PHRASE)
    press(pane, "Unlock")
    expect(pane.locator("main")).to_be_visible()

    admitted = {"X-Hermes-Session-Token": tab.evaluate("window.__HERMES_SESSION_TOKEN__")}
    asked = {"method": "POST", "path": "/panel/phone/take-over", "key": "a guess"}
    assert httpx2.post(dashboard + ROUTE, json=asked, headers=admitted, trust_env=False).json()["status"] == 401
    assert shared.store.takeovers.get("sim") is None
