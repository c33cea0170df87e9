"""What each of the panel's forms changes."""

import html
import json
import re

import pytest
from support.cli import BANK, SHOP, do, install, shop
from support.server import eventually


def test_a_secret_can_be_written_and_never_read(server, sim):
    assert "package" in server.press("setup/secrets", name="pin", value="tulip-5831", apps="Bank")["message"]
    server.press("setup/secrets", name=" PIN ", value="tulip-5831", apps=f"{BANK}, {SHOP}")
    page = server.owner.get("/panel/setup/secrets").text
    assert "Only for Bank and Shop" in page and "tulip" not in page
    server.do("open_app", app="Shop")
    server.do("type_secret", name="pin", id="search")
    assert sim.state()["fields"]["search"] == "tulip-5831"
    assert "tulip" not in "".join(server.owner.get(f"/panel/activity{each}").text for each in ("", "/2"))
    server.press("setup/secrets", name="pin", change="remove")
    assert server.do("secrets")["value"] == []


@pytest.mark.usefixtures("in_person")
def test_apps_identity_and_codes(server, policy, cli):
    policy("ask_before_apps = true")
    assert server.call("open_app", app=SHOP)["status"] == "pending"
    assert "New app" in server.owner.get("/panel/").text
    server.press("setup/apps", package=SHOP)
    server.do("open_app", app=SHOP)
    server.press("setup/apps", package=SHOP, change="revoke")
    assert server.call("open_app", app=SHOP)["status"] == "pending"
    assert "does not look like" in server.press("setup/identity", number="soon", email="a@example.com")["message"]
    server.press("setup/identity", number="", email="a@example.com")
    assert server.do("identity")["value"] == {"email": "a@example.com"}
    server.press("setup/inbox/message", text="481 516")
    assert do(cli, "otp").out == "481516\n"
    token = re.search("`(.*)`", server.press("setup/inbox/webhook", service="sms")["message"])[1]
    assert token not in server.owner.get("/panel/setup/inbox").text
    assert server.client({"Authorization": token}).post("/webhooks/sms", json={"text": "Code: 7712"}).json()["has_code"]


def test_a_notice_links_to_its_request_and_holds_no_key(server, hook):
    assert server.press("setup/notices", change="test")["status"] == "done"
    request = server.call("request_human", reason="Help")["handoff_id"]
    assert hook.notices[-1].endswith(f"\n{server.url}/panel/requests/{request}")
    assert hook.url.rpartition("/")[2] not in server.owner.get("/panel/setup/notices").text


def test_a_policy_that_was_edited_meanwhile_is_not_overwritten(server, policy, home):
    was = re.search(r'name="was" value="(\w+)"', server.owner.get("/panel/setup/policy").text)[1]
    policy("mode = observe")
    assert "has been changed" in server.press("setup/policy", was=was, text="")["message"]
    assert (home / "policy.toml").read_text() == "mode = observe"
    assert "Agents are stopped" in server.owner.get("/panel/").text
    assert "Line 1: mode" in server.owner.get("/panel/setup/policy").text


def test_only_the_code_that_was_shown_is_approved(server, home):
    request = server.do("routine_save", name="task", code='key("home")\n')["value"]["approval_id"]
    digest = re.search(r'name="digest" value="(\w+)"', server.owner.get("/panel/routines/task").text)[1]
    (home / "routines/task/1/routine.py").write_text('shell("id")\n')
    assert "edited" in server.press("routines/task/approve", version=1, digest=digest)["message"]
    assert "edited" in server.press(f"requests/{request}", answer="approve")["message"]
    assert not server.do("routine_list")["value"][0]["approved"]


def test_a_repair_is_asked_for_as_a_diff(server, cli, sim):
    do(cli, "routine record claim", "open https://shop.example.com/rewards", "tap Claim", "routine stop")
    sim.next_day()
    sim.configure(shop_version=2)
    do(cli, "routine approve claim --yes", "routine run claim")
    page = server.owner.get("/panel/").text
    assert 'removed">-tap(&#34;Claim&#34;)' in page and 'added">+tap(&#34;Claim reward&#34;)' in page


def test_a_run_form_that_is_sent_twice_runs_once(server, cli, sim):
    install(cli, 'PARAMS = {"item": None}\nopen_app("Shop")\ntap("Add", inside=PARAMS["item"])\n')
    assert "needs a value for item" in server.press("routines/task/run", **{"needed:item": " "})["message"]
    form = {"nonce": "n", "needed:item": "Green tea"}
    page = server.press("routines/task/run", **form)["location"]
    eventually(lambda: "ran to its end" in server.owner.get(page).text)
    assert server.press("routines/task/run", **form)["location"] == page
    assert shop(sim)["basket"] == ["Green tea"]


def test_a_schedule_is_added_paused_and_removed(server, cli):
    install(cli, 'key("home")')
    form = {"at": "07:30", "zone": "asia/shanghai", "day:Sat": "on", "day:Sun": "on"}
    server.press("routines/task/schedules", **form)
    assert "already runs" in server.press("routines/task/schedules", **form)["message"]
    server.press("schedules/1", change="pause")
    [listed] = do(cli, "schedule list --json").json
    assert (listed["cron"], listed["tz"], listed["paused"]) == ("30 7 * * sat,sun", "Asia/Shanghai", True)
    server.press("schedules/1", change="remove")
    server.press("routines/task/revoke")
    assert (do(cli, "schedule list --json").json, cli("routine", "run", "task").code) == ([], 3)


def test_advice_names_what_the_panel_has_and_no_option_of_a_command(server, cli):
    install(cli, 'PARAMS = {"item": None}\nkey("home")')
    form = {"at": "08:00", "zone": "UTC", "day:Mon": "on"}
    for wrong in ({"at": "soon"}, {"zone": "Mars"}, {}):
        answer = server.press("routines/task/schedules", **form | wrong)
        assert answer["status"] == "failed" and "--" not in answer["message"]
    for button, advice in (("pause", "Resume it first"), ("hand-back", None), ("take-over", "Hand it back first")):
        server.press(f"phone/{button}")
        assert advice is None or advice in server.press("routines/task/run", **{"needed:item": "tea"})["message"]


def test_the_policy_page_reports_a_misspelt_package(server, policy):
    policy('blocked_apps = ["com.exmaple.bank"]')
    assert f"The nearest is {BANK}" in server.owner.get("/panel/setup/policy").text


def test_a_run_that_paid_and_stopped_is_made_again_only_with_the_box_ticked(server, cli, sim):
    install(cli, 'open_app("Shop", fresh=True)\ntap("Green tea")\ntap("Buy now")\nwait_for("Never", timeout=0)')
    do(cli, f"approve {cli('routine', 'run', 'task', '--json').json['approval_id']} --always")
    assert cli("routine", "run", "task").code == 5
    assert "Start again" in server.press("routines/task/run", nonce="a")["message"]
    assert 'name="restart"' in server.owner.get("/panel/routines/task").text
    assert shop(sim)["orders"] == ["Green tea"]
    page = server.press("routines/task/run", nonce="b", restart="on")["location"]
    eventually(lambda: "Unconfirmed" in server.owner.get(page).text)
    assert shop(sim)["orders"] == ["Green tea"] * 2


def test_a_list_parameters_default_can_be_sent_back_as_it_is_shown(server, cli):
    install(cli, 'PARAMS = {"items": ["tea", "it\'s"]}\nPARAMS["items"]\n')
    shown = re.search(r'name="param:items" value="([^"]*)"', server.owner.get("/panel/routines/task").text)[1]
    assert json.loads(html.unescape(shown)) == ["tea", "it's"]
