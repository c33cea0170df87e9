"""The panel in Chromium, at phone size."""

import re

from playwright.sync_api import expect
from support.browser import DESKTOP_SIZE, PHONE_SIZE
from support.cli import do, install, shop, taps
from support.owner import press, settled, shows, touch, type_in
from support.server import SEND, TRANSFER, transfers

MARKUP = "<img src=x onerror=alert(1)><b id=planted>"


def test_teach_approve_and_run(panel, server, sim):
    press(panel, "Routines")
    press(panel, "Teach one")
    panel.get_by_label("Name").fill("Find things")
    press(panel, "Start recording")
    expect(panel.locator("#mode")).to_have_text("Recording")
    assert server.call("key", key="home")["error"]["code"] == "device_busy"
    panel.get_by_label("App", exact=True).select_option(label="Shop")
    press(panel, "Open")
    expect(panel.locator("#steps")).to_contain_text("Opened")
    touch(panel, server, 540, 360)
    type_in(panel, server, "cocoa")
    settled(panel, server)
    press(panel, "Enter")
    expect(panel.locator("#steps")).to_contain_text("enter", ignore_case=True)
    press(panel, "Finish")
    panel.get_by_label("Name for “cocoa”").fill("item")
    press(panel, "Save the routine")

    shows(panel, "Not approved")
    expect(panel.get_by_role("button", name="Run")).to_have_count(0)
    expect(panel.locator(".numbered")).to_contain_text(re.compile(r'PARAMS\["item"\], label=.*checkpoint\(', re.S))
    assert "not approved" in server.press("routines/find-things/run")["message"]
    press(panel, "Approve version 1")
    panel.locator("#run").get_by_label("item").fill("syrup")
    press(panel, "Run")
    expect(panel.locator(".heading .pill")).to_have_text("Done")
    expect(panel.locator(".timeline")).to_contain_text("Typed “syrup”")
    expect(panel.get_by_text("Where the time went")).to_be_visible()
    assert shop(sim)["query"] == "syrup"


def test_a_run_is_followed_live_and_its_risky_step_is_approved_on_its_page(panel, cli, sim):
    install(cli, 'open_app("Shop")\ntap("Green tea")\ntap("Buy now")\ncheckpoint("ordered", text="Order placed")\n')
    press(panel, "Routines")
    press(panel, "Run")
    expect(panel.locator(".heading .pill")).to_have_text("Waiting")
    expect(panel.locator(".timeline li")).to_have_text([re.compile(each) for each in ("Opened", "Tapped", "Under way")])
    assert shop(sim)["orders"] == []
    press(panel, "Approve")
    expect(panel.locator(".heading .pill")).to_have_text("Done")
    assert shop(sim)["orders"] == ["Green tea"]


def test_a_missed_checkpoint_shows_what_was_expected_beside_what_was_seen(panel, server, cli, sim):
    do(cli, "open Shop", "routine record claim", "tap Rewards", "tap Claim", "routine stop")
    code = do(cli, "routine show claim --json").json["code"]
    install(cli, re.sub(r"(checkpoint\(.*)\)", r"\1, timeout=0.5)", code), "claim")
    sim.next_day()
    do(cli, "open Shop --fresh")
    sim.fault("lost_input")
    press(panel, "Routines")
    press(panel, "Run")
    expect(panel.locator(".heading .pill")).to_have_text("Stopped")
    expected, seen = panel.locator(".miss > div").all()
    expect(expected).to_contain_text("Daily rewards")
    expect(seen).to_contain_text("Corner Shop")
    for side in (expected, seen):
        expect(side.get_by_role("img")).to_have_js_property("naturalWidth", 1080)
    assert expected.bounding_box()["y"] == seen.bounding_box()["y"]
    sim.clear_faults()
    server.do("tap", text="Rewards")
    press(panel, "Try that step again")
    expect(panel.locator(".heading .pill")).to_have_text("Done")
    assert shop(sim)["claimed_days"] == [1, 2]


def test_take_over_for_a_handoff_and_hand_back(panel, server, sim):
    server.do("open_app", app="Shop")
    request = server.call("request_human", reason="Pick a tea for me")["handoff_id"]
    press(panel, "Open the phone")
    press(panel, "Take over")
    expect(panel.locator("#mode")).to_have_text("You have it")
    assert server.call("observe")["error"]["code"] == "device_busy"
    touch(panel, server, 540, 360)
    type_in(panel, server, "mint & <tea>")
    assert sim.state()["fields"]["search"] == "mint & <tea>"
    for key in ("Back", "Recents", "Home"):
        with panel.expect_response("**/phone/input"):
            press(panel, key)
    settled(panel, server)
    box = panel.locator("#glass").bounding_box()
    panel.mouse.move(box["x"] + 100, box["y"] + 400)
    panel.mouse.down()
    panel.mouse.move(box["x"] + 100, box["y"] + 200)
    with panel.expect_response("**/phone/input"):
        panel.mouse.up()
    assert [each["kind"] for each in sim.inputs()][-5:] == ["text", "key", "key", "key", "swipe"]
    server.press(f"requests/{request}", answer="approve")
    expect(panel.locator("#mode")).to_have_text("Idle")
    server.do("wait_for_approval", id=request)
    server.do("observe")


def test_a_notices_link_is_answered_by_keyboard_alone(tab, server, sim):
    server.reach_send()
    request = server.call("tap", **SEND)["approval_id"]

    def reach(text):
        for _ in range(30):
            tab.keyboard.press("Tab")
            if tab.evaluate("text => document.activeElement.matches(text) ", text):
                return
        raise AssertionError(text)

    tab.goto(f"{server.url}/panel/requests/{request}")
    reach("[name=token]")
    with tab.expect_navigation(url=f"**/requests/{request}"):
        tab.keyboard.type(server.token("operator") + "\n")
    reach("[value=approve]")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    server.do("tap", **SEND)
    assert transfers(sim) == [TRANSFER]

    server.press("phone/take-over")
    tab.goto(f"{server.url}/panel/phone")
    settled(tab, server)
    reach("#glass")
    sim.clear_log()
    with tab.expect_response("**/phone/input"):
        for key in ("ArrowUp", "Space"):
            tab.keyboard.press(key)
    assert len(taps(sim)) == 1


def test_a_request_that_is_answered_elsewhere_moves_no_other(panel, server):
    first, _ = (server.call("shell", command=command)["approval_id"] for command in ("id", "date"))
    cards = panel.get_by_role("article")
    expect(cards).to_have_count(2)
    place = cards.last.bounding_box()
    server.press(f"requests/{first}", answer="deny")
    expect(cards.first.get_by_role("button", name="Approve")).to_be_disabled()
    assert cards.last.bounding_box() == place


def test_a_policy_with_a_mistake_is_named_and_not_lost(panel, server, home):
    panel.goto(f"{server.url}/panel/setup/policy")
    panel.get_by_label("policy.toml").fill(text := '# </textarea>\nmdoe = "observe"\n')
    press(panel, "Check and save")
    expect(panel.get_by_role("alert")).to_contain_text(re.compile("Line 2.*did you mean mode"))
    expect(panel.get_by_label("policy.toml")).to_have_value(text)
    assert not (home / "policy.toml").exists()
    panel.get_by_label("policy.toml").fill(text := text.replace("mdoe", "mode"))
    press(panel, "Check and save")
    expect(panel.get_by_text("agents can only read")).to_be_visible()
    expect(panel.get_by_label("policy.toml")).to_have_value(text)
    assert server.call("key", key="home")["status"] == "refused"


def test_every_page_fits_keeps_text_as_text_and_loads_nothing_from_elsewhere(panel, server, cli):
    install(
        cli, f'PARAMS = {{"{MARKUP}": "{MARKUP}"}}\nopen_app("Shop")\ntype_text("{MARKUP}", id="search")\n{MARKUP!r}\n'
    )
    do(cli, "routine run task", "schedule add task --at 08:00")
    server.do("routine_save", name="task", code=f"# \u202e{MARKUP}{'x' * 200}\nkey('home')")
    server.call("request_human", reason=MARKUP)
    server.call("shell", command=f"echo '{MARKUP}'")
    fetched, seen, queue = [], set(), ["/panel/"]
    panel.on("response", fetched.append)
    sizes = [PHONE_SIZE, DESKTOP_SIZE]
    while queue:
        panel.goto(server.url + queue.pop())
        assert panel.locator("#planted").count() == 0 and "\u202e" not in panel.content(), panel.url
        for size in sizes:
            panel.set_viewport_size(size)
            assert panel.evaluate("document.documentElement.scrollWidth") <= size["width"], panel.url
        # The next page starts at the size that this one ended at.
        sizes.reverse()
        links = panel.eval_on_selector_all("a[href^='/panel/']", "all => all.map(a => a.pathname + a.search)")
        queue += (new := {link for link in links if not re.search("/(pictures/|screens/|export)", link)} - seen)
        seen |= new
    assert len(seen) > 18
    assert [each.url for each in fetched if not (each.ok and each.url.startswith(server.url))] == []


def test_a_page_that_has_just_come_takes_no_click_on_its_forms(panel, server):
    request = server.call("shell", command="id")["approval_id"]
    # Time stands still for animations, so the click below is as quick as the second of a double click.
    (devtools := panel.context.new_cdp_session(panel)).send("Animation.setPlaybackRate", {"playbackRate": 0})
    panel.reload()
    box = panel.get_by_role("button", name="Approve").first.bounding_box()
    panel.mouse.click(box["x"] + 20, box["y"] + 20)
    devtools.send("Animation.setPlaybackRate", {"playbackRate": 1})
    assert panel.locator("form[aria-busy]").count() == 0
    assert server.home.requests.get(request).state == "open"
