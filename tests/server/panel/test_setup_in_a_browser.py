"""Setup, Care and the first steps in Chromium, at phone size."""

import json
import re

import pytest
from playwright.sync_api import expect
from support.cli import BANK, SHOP, do, install
from support.device_actions import GAME, changes
from support.notifier import TOKEN

from phonewright.policy.file import load_policy
from phonewright.sim.android.adb.server import PAIRING_CODE

expect.set_options(timeout=30_000)
SETTINGS = "com.android.settings"
PAGES = "policy apps secrets identity inbox phones agent?client=claude notices passphrase".split()
#: Whatever sticks out of the window, or out of its card.
OVERFLOWING = """() => [...document.querySelectorAll("main *")].filter((each) => {
  const box = each.getBoundingClientRect();
  const room = each.parentElement.closest(".card, .note, main").getBoundingClientRect();
  const sticksOut = box.right > Math.min(room.right, innerWidth) + 1 || box.left < room.left - 1;
  return each.checkVisibility() && box.width && sticksOut;
}).map((each) => each.outerHTML.slice(0, 100))"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).tap()


def visit(page, server, path):
    page.goto(f"{server.url}/panel/{path}")


def flip(page, name, *, to):
    page.get_by_role("switch", name=name, exact=True).tap()
    expect(page.get_by_role("switch", name=name, exact=True)).to_be_checked(checked=to)


@pytest.fixture
def questions(panel):
    asked = []

    def note(dialog):
        asked.append(dialog.message)

    panel.on("dialog", note)
    yield asked
    panel.remove_listener("dialog", note)


def test_setup_says_what_the_policy_allows(panel, server, policy):
    for text, said in [(f'only_apps = ["{SHOP}"]', "Only Shop"), ('preset = "care"', "No app can be opened or read")]:
        policy(text)
        for page in ("setup", "setup/policy", "setup/apps"):
            visit(panel, server, page)
            expect(panel.get_by_text(said, exact=True)).to_be_visible()
        assert server.call("open_app", app=BANK)["status"] == "refused"
    expect(panel.locator("#apps")).not_to_contain_text("Allowed")


def test_a_switch_blocks_an_app_and_keeps_the_comments(panel, server, sim, policy, home, questions):
    policy(text := "# Mine\nblocked_apps = []  # none yet\n")
    visit(panel, server, "setup/apps")
    flip(panel, "Bank", to=False)
    assert (home / "policy.toml").read_text() == text.replace("[]", f'["{BANK}"]')
    assert (server.call("open_app", app=BANK)["error"]["code"], sim.inputs(), questions) == ("app_blocked", [], [])
    flip(panel, "Bank", to=True)
    assert ((home / "policy.toml").read_text(), "on every phone" in questions[0]) == (text, True)
    assert server.call("open_app", app=SETTINGS)["error"]["code"] == "app_blocked"
    flip(panel, "Settings", to=True)
    server.do("open_app", app=SETTINGS)
    assert (load_policy(home).allowed_apps, sim.state()["foreground"].startswith(SETTINGS)) == ((SETTINGS,), True)
    flip(panel, "Ask me before a new app", to=True)
    assert server.call("open_app", app=SHOP)["status"] == "pending"
    press(panel, "Allow Shop")
    expect(panel.get_by_role("button", name="Ask again in Shop")).to_be_visible()
    server.do("open_app", app=SHOP)


def test_a_long_list_is_searched_and_a_wildcard_holds_its_switch(panel, server, policy):
    policy(f"blocked_apps = {json.dumps([*(f'org.gone.app{n}' for n in range(12)), '*.bank'])}")
    visit(panel, server, "setup/apps")
    panel.get_by_role("searchbox").fill(" BANK")
    expect(panel.locator("#apps > li:visible")).to_have_text(re.compile(r"Blocked with all of \*\.bank"))
    expect(panel.get_by_role("switch", name="Bank")).to_be_disabled()


def test_the_editor_marks_the_line_of_a_mistake_as_it_is_typed(panel, server, home):
    visit(panel, server, "setup/policy")
    box = panel.get_by_label("policy.toml")
    box.fill(start := f"# {'a long comment ' * 30}\n\n" * 4 + "mode = observe\n")
    expect(panel.locator("#mistake")).to_contain_text("Line 9: mode: ")
    expect(panel.locator(".lines > :nth-child(9).wrong")).to_have_text("mode = observe")
    # The numbers stand beside their lines only if both wrap alike.
    assert box.evaluate("box => box.scrollHeight") == pytest.approx(
        panel.locator(".lines").bounding_box()["height"], abs=2
    )
    press(panel, "Check and save")
    expect(panel.locator("#mistake")).to_contain_text(re.compile('"text in straight quotes".*It was not saved'))
    press(panel, "Go to the line")
    expect(panel.locator(".wrong")).to_be_in_viewport()
    assert (box.evaluate("box => box.selectionStart"), (home / "policy.toml").exists()) == (start.index("mode"), False)


def test_notices_are_told_apart_tested_and_removed_singly(panel, server, hook):
    visit(panel, server, "setup/notices")
    panel.get_by_label("Address").fill(f"{hook.url}2")
    panel.get_by_label("Name").fill("Work")
    press(panel, "Add")
    press(panel, "Send a test to Work")
    expect(panel.get_by_role("status")).to_have_text("Sent through Work.")
    assert (len(hook.notices), TOKEN in panel.content()) == (1, False)
    press(panel, "Remove JSON")
    expect(panel.locator(".rows b")).to_have_text(["Work"])
    assert server.home.notices.addresses() == [f"{hook.url}2"]


def test_the_first_steps_are_ticked_as_they_are_done_and_then_go(panel, server, sim, cli, hook, in_person):
    server.home.notices.clear()
    sim.fault("unauthorized")
    ticked = panel.locator(".ticked b")
    expect(panel.get_by_text("0 of 5 done")).to_be_visible()
    panel.get_by_role("link", name="Attach a phone").tap()
    expect(panel.locator("#attached")).to_contain_text("Not ready")
    sim.reset()
    expect(panel.locator("#attached .pill")).to_have_text("Ready")

    visit(panel, server, "")
    panel.get_by_role("link", name="Set a passphrase").tap()
    install(cli, 'key("home")\n')
    for label in ("New passphrase", "The same again"):
        panel.get_by_label(label).fill("four plain words here")
    press(panel, "Set the passphrase")
    expect(panel.get_by_text("A passphrase is set.")).to_be_visible()
    press(panel, "On to the other first steps")
    expect(ticked).to_have_text(["Attach a phone", "Set a passphrase", "Teach a first routine"])
    server.home.passphrase.check("four plain words here")

    panel.get_by_role("link", name="Connect an agent").tap()
    press(panel, "Claude Code")
    settings = json.loads(panel.locator("#settings").text_content())["mcpServers"]["phone"]
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "phone_devices", "arguments": {}}}
    headers = settings["headers"] | {"Accept": "application/json, text/event-stream"}
    assert server.client(headers).post(settings["url"], json=call).json()["result"]["isError"] is False
    expect(panel.get_by_text("An agent first got through")).to_be_visible()

    visit(panel, server, "")
    expect(panel.get_by_text("4 of 5 done")).to_be_visible()
    server.home.notices.add(hook.url)
    expect(panel.get_by_text("First steps")).to_have_count(0)
    sim.fault("offline")
    panel.reload()
    expect(panel.get_by_text("First steps")).to_have_count(0)


def test_the_first_steps_come_after_a_request_and_can_be_hidden(panel, server):
    server.call("shell", command="id")
    expect(card := panel.get_by_role("article")).to_be_in_viewport()
    assert card.bounding_box()["y"] < panel.locator(".first-steps").bounding_box()["y"]
    press(panel, "Hide these steps")
    expect(panel.locator(".first-steps")).to_have_count(0)
    visit(panel, server, "setup")
    press(panel, "Show the first steps again")
    expect(panel.locator(".first-steps")).to_be_visible()


def test_a_phone_is_paired_and_connected(panel, server, sim_address, cli):
    address = f"127.0.0.1:{sim_address['devices']['sim']}"
    visit(panel, server, "setup/phones")
    panel.get_by_text("over Wi-Fi").tap()
    panel.get_by_label("Address in that dialog").fill(address)
    for code, said in [("000000", "Wrong password"), (PAIRING_CODE, "Paired")]:
        panel.get_by_label("Pairing code").fill(code)
        press(panel, "Pair")
        expect(panel.locator("[data-outcome]")).to_contain_text(said)
    panel.get_by_label("Address on the Wireless").fill(address)
    press(panel, "Connect")
    expect(panel.locator("#attached")).to_contain_text(address)
    do(cli, f"disconnect {address}")


def test_care_shows_the_owner_a_blocked_app_with_its_size_and_restores_it(panel, server, sim, policy, questions):
    policy(f'blocked_apps = ["{GAME}"]')
    visit(panel, server, "care")
    largest = panel.locator(".usage details").first
    expect(largest.locator("summary")).to_contain_text(re.compile(r"Star Catcher\s*4.2 GiB.*Hidden from agents", re.S))
    panel.locator(".advice").get_by_role("button").tap()
    expect(largest.locator(".pill.done")).to_have_text("Restricted")
    assert sim.state()["packages"][GAME]["policy"] == 1
    largest.locator("summary").tap()
    press(panel, "Restore background data")
    expect(panel.get_by_role("status")).to_have_text("On sim, Star Catcher may use mobile data in the background.")
    assert sim.state()["packages"][GAME]["policy"] == 0
    assert [bool(re.search(r"\bsim\b.*Star Catcher", each, re.S)) for each in questions] == [True, True]
    seen_by_agent = server.agent.post("/v1/care_scan", json={}).text
    assert (SHOP in seen_by_agent, GAME in seen_by_agent, "Star Catcher" in seen_by_agent) == (True, False, False)


def test_care_comes_back_with_its_phone(panel, server, sim):
    sim.fault("offline")
    visit(panel, server, "care")
    expect(panel.get_by_text("sim is offline")).to_be_visible()
    sim.reset()
    expect(panel.get_by_text("What uses storage")).to_be_visible()


def test_care_offers_a_phone_that_an_idle_agent_holds(panel, server, sim):
    visit(panel, server, "care")
    session = server.do("pick")["value"]["session"]
    panel.locator(".advice").get_by_role("button").tap()
    expect(panel.get_by_text("Nothing was changed. An agent is using sim.")).to_be_visible()
    assert changes(sim) == []
    press(panel, "Take over")
    expect(panel.get_by_role("button", name="Hand back")).to_be_visible()
    assert server.call("key", key="home", session=session)["error"]["code"] == "device_busy"
    panel.locator(".advice").get_by_role("button").tap()
    expect(panel.locator(".usage .pill.done")).to_have_text("Restricted")
    press(panel, "Hand back")
    expect(panel.get_by_role("button", name="Hand back")).to_have_count(0)
    server.do("key", key="home", session=session)
    assert sim.state()["packages"][GAME]["policy"] == 1


def test_no_page_overflows_or_names_a_command(panel, server, policy, hook):
    policy(f'blocked_apps = ["com.example.{"long" * 12}"]\nask_before_apps = true')
    server.home.vault.set("a_secret_with_a_long_name", "tulip-5831", apps=[BANK])
    server.do("pick")
    panel.set_viewport_size({"width": 320, "height": 640})
    for page in ("", "care", "setup", *(f"setup/{each}" for each in PAGES)):
        visit(panel, server, page)
        panel.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        assert not re.search(r"phonewright \w|`|\\[n\"]", panel.locator("main").inner_text()), page
        for size in ("100%", "200%"):
            panel.evaluate("size => (document.documentElement.style.fontSize = size)", size)
            assert panel.evaluate(OVERFLOWING) == [], (page, size)
