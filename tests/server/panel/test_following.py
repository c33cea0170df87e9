"""In Chromium at phone size: pages follow the store, say when they cannot, and keep to the chosen phone."""

import json
import os
import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from support.cli import SHOP, do, install, shop
from support.owner import press, settled, touch
from support.server import Server, eventually
from support.several_phones import simulator

from phonewright.config import load_settings
from phonewright.gate import Home
from phonewright.server.address import Address
from phonewright.server.agents import ToolConfig
from phonewright.server.running import serving


def visit(tab, server, path):
    """The page is marked, so that a reload can be told."""
    tab.goto(f"{server.url}/panel/{path}")
    tab.evaluate("window.isSamePage = true")


def was_reloaded(tab):
    return not tab.evaluate("window.isSamePage")


def ask(server, command):
    return server.call("shell", command=command)["approval_id"]


@contextmanager
def server_on(port):
    with (
        Home(load_settings()) as home,
        serving(home, Address("127.0.0.1", port), ToolConfig(), tunnels=False, tell=print) as (address, _),
    ):
        yield Server(address.local, home)


def test_a_stopped_server_is_warned_of_and_the_page_recovers(tab, sim, cli):
    with server_on(0) as server:
        tab.goto(server.link())
        visit(tab, server, "")
        expect(tab.get_by_text("Nothing is waiting")).to_be_visible()
    expect(tab.get_by_text("Not connected")).to_be_in_viewport()
    expect(tab.get_by_text("Nothing is waiting")).to_be_hidden()
    assert cli("shell", "id").code == 3
    with server_on(int(server.url.rpartition(":")[2])):
        expect(tab.get_by_role("button", name="Approve")).to_be_visible()
        expect(tab.get_by_text("Not connected")).to_be_hidden()
        assert (tab.title()[:3], was_reloaded(tab)) == ("(1)", False)


def test_a_stalled_poll_is_given_up_and_its_old_frame_is_not_shown_as_live(panel, server, sim):
    server.do("open_app", app="Shop")
    visit(panel, server, "phone")
    settled(panel, server)
    old = panel.locator("#glass").get_attribute("data-frame")
    stalled = []
    polls = re.compile(r"/phone/state|live=1")
    panel.route(polls, lambda route: stalled.append(route))
    try:
        server.do("key", key="home")
        expect(panel.locator(".glass.stale #frame-note")).to_contain_text("Not live")
        expect(panel.locator("#frame-note")).to_be_in_viewport()
        expect(panel.get_by_text("Not connected")).to_be_visible()
        panel.route(polls, lambda route: route.continue_())
        expect(panel.locator(".glass.stale")).to_have_count(0)
        expect(panel.get_by_text("Not connected")).to_be_hidden()
    finally:
        for route in stalled:
            route.abort()
        panel.unroute_all(behavior="ignoreErrors")
    assert panel.locator("#glass").get_attribute("data-frame") != old and not was_reloaded(panel)


def test_the_phone_goes_and_comes_back_and_a_request_for_a_hand_shows_either_way(panel, server, sim):
    server.do("open_app", app="Shop")
    server.press("phone/take-over")
    visit(panel, server, "phone")
    panel.get_by_label("Text to type").fill("half a word")
    request = server.call("request_human", reason='Pick the "green" one')["handoff_id"]
    expect(panel.locator(".request blockquote")).to_have_text('Pick the "green" one')
    expect(panel.get_by_label("Text to type")).to_have_value("half a word")
    expect(panel.get_by_label("Text to type")).to_be_focused()

    sim.fault("offline")
    expect(panel.get_by_role("heading", name="sim is offline")).to_be_in_viewport()
    expect(panel.locator(".request blockquote")).to_be_visible()
    sim.clear_faults()
    expect(panel.locator("#frame")).to_be_visible()
    touch(panel, server, 540, 360)
    assert sim.inputs()[-1]["id"] == "search" and not was_reloaded(panel)
    assert server.home.requests.get(request).state == "open"
    press(panel, "I have done it")
    expect(panel.locator("#mode")).to_have_text("Idle")
    server.do("wait_for_approval", id=request)


def test_banners_and_the_count_follow_the_store_on_any_page(panel, server):
    visit(panel, server, "")
    server.press("phone/pause")
    expect(panel.locator("#banners")).to_contain_text("sim is paused")
    server.press("phone/resume")
    expect(panel.locator("#banners .note")).to_have_count(0)
    visit(panel, server, "setup/identity")
    ask(server, "id")
    server.press("phone/take-over")
    expect(panel.locator("#waiting")).to_have_text("1")
    expect(panel.locator("#phones")).to_contain_text("You have it")
    assert not was_reloaded(panel)


def test_a_refresh_keeps_what_the_owner_has_opened_and_typed(panel, server, cli):
    install(cli, 'PARAMS = {"item": "tea"}\nkey("home")\n')
    visit(panel, server, "routines/task")
    panel.locator("#run").get_by_label("item").fill("cocoa")
    do(cli, "routine run task")
    expect(panel.locator("#runs li")).to_have_count(1)
    expect(panel.locator("#run").get_by_label("item")).to_have_value("cocoa")

    request = server.do("routine_save", name="other", code='key("back")')["value"]["approval_id"]
    visit(panel, server, f"requests/{request}")
    panel.locator("details:not([open]) > summary").first.tap()
    opened = panel.locator("details[open]").count()
    server.press(f"requests/{request}", answer="deny")
    expect(panel.get_by_text("You denied this")).to_be_visible()
    assert panel.locator("details[open]").count() == opened > 0
    assert not was_reloaded(panel)


def test_the_inbox_follows_and_keeps_the_token_that_it_shows_once(panel, server):
    visit(panel, server, "setup/inbox")
    forwarder = panel.locator("details", has_text="SMS forwarder")
    forwarder.locator("summary").tap()
    press(panel, "Make a new token")
    expect(forwarder.locator(".pill")).to_have_text("On")
    token = forwarder.locator("[data-outcome] code").inner_text()
    assert server.client({"Authorization": token}).post("/webhooks/sms", json={"text": "Code: 7712"}).json()["has_code"]


def test_activity_is_live_newest_first_and_without_scans(panel, server):
    server.do("open_app", app="Shop")
    visit(panel, server, "activity")
    assert "Storage" in server.owner.get("/panel/care").text
    server.do("tap", text="Catalogue")
    assert server.call("tap", text="Add")["error"]["code"] == "ambiguous"
    steps = [re.compile("^Tap “Add”: .*more than once"), re.compile("^Tapped .*“Catalogue”"), f"Opened {SHOP}."]
    expect(panel.locator(".timeline p")).to_have_text(steps)
    assert not was_reloaded(panel)


def test_dead_cards_go_but_never_from_under_a_finger(panel, server):
    dead = [ask(server, command) for command in ("id", "date", "uptime")]
    live = ask(server, "pwd")
    cards = panel.get_by_role("article")
    expect(cards).to_have_count(4)
    for request in dead:
        server.press(f"requests/{request}", answer="deny")
    expect(panel.locator(".request.gone")).to_have_count(3)
    panel.mouse.move(5, 300)
    panel.mouse.down()
    place = cards.last.bounding_box()
    panel.wait_for_timeout(6000)
    assert cards.last.bounding_box() == place

    # Time stands still for animations, so the click below is as quick as one that was already on its way.
    (devtools := panel.context.new_cdp_session(panel)).send("Animation.setPlaybackRate", {"playbackRate": 0})
    panel.mouse.up()
    expect(cards).to_have_count(1)
    approve = cards.get_by_role("button", name="Approve")
    expect(approve).to_be_in_viewport()
    box = approve.bounding_box()
    panel.mouse.click(box["x"] + 20, box["y"] + 20)
    assert panel.locator("form[aria-busy]").count() == 0
    devtools.send("Animation.setPlaybackRate", {"playbackRate": 1})
    assert server.home.requests.get(live).state == "open"
    approve.tap()
    eventually(lambda: server.home.requests.get(live).state == "approved")


@pytest.fixture
def two(home, monkeypatch, tmp_path):
    """A server for two simulated phones, and the inside of each."""
    with simulator(2, os.environ | {"PHONEWRIGHT_HOME": str(tmp_path / "two")}) as (address, sims):
        home.mkdir(exist_ok=True)
        (home / "sim.json").write_text(json.dumps(address))
        monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(address["port"]))
        with server_on(0) as server:
            yield server, sims


def test_the_chosen_phone_lasts_is_named_and_a_form_keeps_to_the_one_that_it_showed(tab, two, cli):
    server, sims = two
    first, second = sims
    install(cli, 'open_app("Shop")\ntap("Add", inside="Green tea")\n')
    tab.goto(server.link())
    chosen = tab.locator("#phones [aria-current] span").first
    expect(chosen).to_have_text(first)
    sims[first].fault("offline")
    press(tab, "Phone")
    expect(tab.get_by_role("heading", name=f"{first} is offline")).to_be_visible()
    sims[first].clear_faults()
    press(tab, second)
    for name in ("Phone", "Activity", "Setup", "Care"):
        press(tab, name)
        expect(tab.locator(".tabs [aria-current]")).to_contain_text(name)
        expect(chosen).to_have_text(second)
    tab.locator("[name=free]").fill("60G")
    with tab.expect_event("dialog") as question, tab.expect_navigation():
        press(tab, "Trim")
    assert second in question.value.message

    visit(tab, server, "routines/task")
    other = tab.context.new_page()
    other.goto(f"{server.url}/panel/phone?device={first}")
    other.close()
    for _ in range(2):
        tab.wait_for_event("response", lambda response: "live=1" in response.url)
    expect(chosen).to_have_text(second)
    press(tab, f"Run on {second}")
    eventually(lambda: shop(sims[second])["basket"] == ["Green tea"])
    assert sims[first].inputs() == []
