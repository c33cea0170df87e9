"""A run is followed to its end on one page, and the owner has ways to go on when it stops."""

import re

import pytest
from playwright.sync_api import expect
from support.cli import do, install, shop, taps
from support.examples import EXAMPLES, install_examples
from support.fake_model import scripted
from support.owner import by_hand, press, shows, tap_by_hand
from support.schedules import BUY
from support.server import eventually, transfers

from phonewright.routines.schedules.scheduler import Scheduler
from phonewright.routines.schedules.timetable import Schedules


@pytest.fixture
def tick(server):
    """Makes a schedule for every minute fall due once."""

    def a_minute_after_it_was_added():
        return Schedules(server.home).find("task").since + 60

    return lambda: [each.status for each in Scheduler(server.home, a_minute_after_it_was_added).tick()]


@pytest.fixture
def stopped(impatient, panel, server, cli, sim):
    """On the page of a run that stopped, because the shop has moved its rewards."""
    do(cli, "routine record claim", "open Shop", "tap Rewards", "tap Claim", "routine stop")
    do(cli, "routine approve claim --yes")
    sim.next_day()
    sim.configure(shop_version=3)
    panel.goto(server.url + server.press("routines/claim/run")["location"])
    shows(panel, "Stopped")
    sim.clear_log()
    return panel


def test_a_scheduled_payment_is_one_run_from_its_request_to_its_end(panel, server, cli, sim, tick):
    install(cli, BUY)
    do(cli, "schedule add task --cron '* * * * *'")
    assert tick() == ["pending"]
    panel.goto(f"{server.url}/panel/routines/task")
    panel.locator("#runs a").tap()
    shows(panel, "Waiting")
    press(panel, "Approve")
    expect(panel.get_by_text("Its schedule goes on with it")).to_be_visible()
    expect(panel.get_by_role("button", name="Resume")).to_have_count(0)
    assert (shop(sim)["orders"], tick()) == ([], ["done"])
    shows(panel, "Done")
    press(panel, "The routine")
    expect(panel.locator("#runs li .pill")).to_have_text(["Done"])
    assert shop(sim)["orders"] == ["Green tea"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("deny", "You said no"),
        ("approve", "It has not gone on yet"),
        ("lapse", "It waited for your answer, and that time has passed"),
        ("run again", "has run again since"),
    ],
)
def test_a_run_that_waited_says_what_has_happened_since(server, cli, sim, change, said):
    install(cli, BUY)
    waiting = cli("routine", "run", "task", "--json").json
    if change == "lapse":
        server.home.store.change("UPDATE requests SET expires = 1")
    elif change == "run again":
        cli("routine", "run", "task", "--restart")
    else:
        do(cli, f"{change} {waiting['approval_id']}")
    page = server.owner.get(f"/panel/runs/{waiting['run']['id']}").text
    assert said in page and ">Waiting<" not in page
    assert shop(sim)["orders"] == []


def test_showing_it_how_finishes_the_run_and_offers_a_repair(stopped, server, cli, sim, device):
    press(stopped, "Show it how")
    expect(stopped.locator("#mode")).to_have_text("Recording")
    press(stopped, "Finish")
    press(stopped, "Go on with the run")
    expect(stopped.get_by_role("alert").filter(has_text="Nothing has been done")).to_be_visible()
    tap_by_hand(server, device, "Account", "Loyalty club")
    stopped.reload()
    press(stopped, "Go on with the run")
    shows(stopped, "Done")
    assert (taps(sim), shop(sim)["claimed_days"]) == (["Account", "Loyalty club", "Claim"], [1, 2])
    expect(stopped.locator(".changed .added").first).to_contain_text("Tap “Account”")
    page = stopped.url

    press(stopped, "Read version 2")
    press(stopped, "Approve version 2")
    shows(stopped, "Approved")
    expect(stopped.locator("#runs li")).to_have_count(1)
    stopped.goto(page)
    expect(stopped.get_by_text("which you approved")).to_be_visible()
    assert "on offer" not in stopped.content() + server.owner.get("/panel/routines").text
    sim.next_day()
    do(cli, "routine run claim")
    assert shop(sim)["claimed_days"] == [1, 2, 3]


def test_a_model_mends_the_step_and_its_repair_stays_denied(stopped, server, cli, sim, device, monkeypatch):
    expect(stopped.get_by_role("button", name="Let the model try")).to_have_count(0)
    with scripted(device) as model:
        monkeypatch.setenv("PHONE_AGENT_BASE_URL", model.url)
        press(stopped, "Let the model try")
        expect(stopped.get_by_text("The model did not mend it")).to_be_visible()
        model.will(model.taps("Account"), model.taps("Loyalty club"))
        press(stopped, "Let the model try")
        shows(stopped, "Done")
    assert shop(sim)["claimed_days"] == [1, 2]
    page = stopped.url
    press(stopped, "Read version 2")
    press(stopped, "Deny")
    shows(stopped, "Approved")
    server.home.store.change("DELETE FROM requests")
    for each in (page, "/panel/routines", "/panel/routines/claim"):
        assert not re.search("on offer|has a repair", server.owner.get(each).text)
    assert do(cli, "routine list --json").json[0]["repair_on_offer"] is None


def test_a_run_is_resumed_with_the_corrected_version(stopped, cli, sim):
    code = do(cli, "routine show claim --json").json["code"]
    install(cli, code.replace('tap("Rewards")', 'tap("Account")\ntap("Loyalty club")'), "claim")
    press(stopped, "Resume with version 2")
    shows(stopped, "Done")
    assert [each["kind"] for each in sim.inputs()] == ["tap"] * 3 and shop(sim)["claimed_days"] == [1, 2]


def test_a_step_is_skipped(stopped, server, sim):
    for text in ("Account", "Loyalty club"):
        server.do("tap", text=text)
    press(stopped, "Skip the step")
    shows(stopped, "Done")
    assert shop(sim)["claimed_days"] == [1, 2]


@pytest.mark.parametrize("waits", ['wait_for("Never", timeout=200)', "import time\ntime.sleep(200)", 'tap("Buy now")'])
def test_stop_ends_a_run_before_its_next_input(panel, server, cli, sim, waits):
    install(cli, f'open_app("Shop")\ntap("Green tea")\n{waits}\ntap("Add to basket")\n')
    panel.goto(server.url + server.press("routines/task/run")["location"])
    expect(panel.locator(".timeline")).to_contain_text("Tapped")
    expect(panel.get_by_role("article")).to_have_count(int("Buy" in waits))
    press(panel, "Stop")
    shows(panel, "Stopped by you")
    assert (taps(sim), server.home.requests.open()) == (["Green tea"], [])
    install(cli, 'open_app("Shop")', "other")
    eventually(lambda: cli("routine", "run", "other").code == 0)


def test_a_rows_file_is_approved_once_and_followed_as_one_run(panel, server, cli, sim, tmp_path):
    install_examples(cli, "pay")
    panel.goto(f"{server.url}/panel/routines/pay")
    panel.get_by_text("each row of a spreadsheet").tap()
    (wrong := tmp_path / "wrong.csv").write_text("Recipient;Amount\nAda;1,50\nBob;\n")
    panel.get_by_label("Rows").set_input_files(wrong)
    panel.wait_for_function("document.querySelector('#run [name=file]').value")
    press(panel, "Run each row")
    expect(panel.get_by_role("alert").filter(has_text="Line 3 of wrong.csv has no amount")).to_be_visible()
    assert sim.inputs() == []

    panel.get_by_label("Rows").set_input_files(EXAMPLES / "payments.csv")
    expect(panel.locator("#run [name=file_name]")).to_have_value("payments.csv")
    press(panel, "Run each row")
    expect(panel.get_by_role("article")).to_contain_text("Landlord", timeout=90_000)
    press(panel, "Approve")
    expect(panel.get_by_text("It finished all 3 rows")).to_be_visible(timeout=90_000)
    assert [each["amount"] for each in transfers(sim)] == ["25.00", "7.50", "900.00"]
    press(panel, "The routine")
    expect(panel.locator("#runs li .pill")).to_have_text(["Done"])


def test_the_way_back_to_the_stopped_step_is_no_part_of_the_repair(stopped, server, cli, sim, device):
    press(stopped, "Show it how")
    expect(stopped.locator("#mode")).to_have_text("Recording")
    server.press("teach/discard")
    server.do("key", key="home")
    run = do(cli, "routine runs claim --json").json[0]["id"]
    server.press(f"runs/{run}/show")
    by_hand(server, "open_app", app="com.example.shop")
    tap_by_hand(server, device, "Account", "Loyalty club")
    stopped.goto(server.url + server.press("teach/save")["location"])
    shows(stopped, "Done")
    assert do(cli, "routine show claim --version 2 --json").json["code"].count("open_app") == 1


def test_another_list_does_not_take_on_a_denied_ones_page(server, cli, sim, tmp_path):
    install(cli, 'PARAMS = {"item": None}\nopen_app("Shop", fresh=True)\ntap(PARAMS["item"])\ntap("Buy now")\n')
    waiting = []
    for item in ("Green tea", "Green cocoa"):
        (tmp_path / "rows.csv").write_text(f"item\n{item}\n")
        waiting.append(cli("routine", "run", "task", "--each", tmp_path / "rows.csv", "--json").json)
        do(cli, f"{'deny' if item == 'Green tea' else 'approve'} {waiting[-1]['approval_id']}")
    do(cli, "routine resume task")
    denied, done = (server.owner.get(f"/panel/runs/{each['run']['id']}").text for each in waiting)
    assert ("You said no" in denied, "It finished" in done, shop(sim)["orders"]) == (True, True, ["Green cocoa"])


def test_a_waiting_run_follows_a_changed_answer_and_ends_with_its_approval(panel, server, cli, sim):
    install(cli, BUY)
    panel.goto(server.url + server.press("routines/task/run")["location"])
    press(panel, "Deny")
    shows(panel, "Denied")
    server.press(f"requests/{server.home.requests.closed(1)[0].id}", answer="approve")
    shows(panel, "Approved")
    install(cli, 'open_app("Shop", fresh=True)\ntap("Green cocoa")\ntap("Buy now")\n', "other")
    panel.goto(server.url + server.press("routines/other/run")["location"])
    shows(panel, "Waiting")
    server.press("routines/other/revoke")
    shows(panel, "Stopped by you")
    assert (server.home.requests.open(), shop(sim)["orders"]) == ([], [])


def test_a_payment_that_was_not_confirmed_is_never_said_not_to_have_happened(impatient, panel, server, cli, sim):
    install(cli, BUY)
    panel.goto(server.url + server.press("routines/task/run")["location"])
    shows(panel, "Waiting")
    sim.fault("cut_after", "input tap", times=1)
    press(panel, "Approve")
    press(panel, "It did not: retry")
    expect(panel.locator(".choices")).to_contain_text("Something risky has been sent")
    expect(panel.get_by_text("A tap that may have gone through: it says “Buy now")).to_be_visible()
    assert shop(sim)["orders"] == ["Green tea"]
